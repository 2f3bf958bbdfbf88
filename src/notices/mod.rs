//! The notices that are owed for other people's code and data in the binary.

const HEAD: &str = "\
# What blindpair carries

## Crates

Each has its licence by SPDX name, and the copyright notices of its licence files. The terms are at
<https://spdx.org/licenses/>, and a release's archive has every licence file whole.

Four crates bundle more than Rust: libsqlite3-sys has SQLite (public domain), onig_sys has Oniguruma
(BSD-2-Clause), zstd-sys has Zstandard (BSD-3-Clause), and pdf-inspector has Adobe's character maps
(BSD-3-Clause).

";

/// Written by `scripts/notices.py`.
const CRATES: &str = include_str!("crates.md");

/// The notices, as Markdown.
pub fn text() -> String {
    let mut notices = format!("{HEAD}{CRATES}\n## Syntax definitions\n\n");
    for licence in two_face::acknowledgement::listing().for_syntaxes() {
        licence.write_md(&mut notices);
    }
    notices
}
