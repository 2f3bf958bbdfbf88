//! What tests in several modules share.

use std::path::PathBuf;

use proptest::test_runner::{Config, RngSeed};

/// The same cases on every run, so that a failure can be repeated.
pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

/// Other people's data, which lies beside the checkout. Tests that use it are ignored by default.
pub fn shared(path: &str) -> PathBuf {
    PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("../shared/data").join(path)
}

/// Emoji, combining marks, line ends, tabs, escapes and broken Markdown, in any order.
pub fn awkward_text() -> impl proptest::strategy::Strategy<Value = String> {
    use proptest::prelude::*;
    #[rustfmt::skip]
    const PIECES: &[&str] = &[
        "word ", "rate", " ", "\n", "\n", "\n\n", "\r\n", "\r", "\t", "👩‍💻", "❤\u{fe0f}", "e\u{301}", "\u{301}", "세율", "税率", "ｶﾞ",
        "\u{1b}[31m", "\u{202e}", "\u{200b}", "\0", "\u{85}", "# ", "**", "*", "_", "`", "```", "```rust\n", "> ", "- ", "1. ",
        "|", "| a | b |\n|---|---|\n", "---", "[", "](", ")", "<div>", "&amp;", "\\", "    ",
    ];
    let listed = prop::sample::select(PIECES).prop_map(str::to_owned);
    let piece = prop_oneof![9 => listed, 1 => any::<char>().prop_map(String::from)];
    prop::collection::vec(piece, 0..60).prop_map(|pieces| pieces.concat())
}
