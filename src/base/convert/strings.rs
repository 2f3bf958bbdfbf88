//! All that a copy says, shown or not, for blinding to search.

use std::collections::BTreeSet;

#[derive(Default)]
pub struct Strings(BTreeSet<String>);

impl Strings {
    pub fn add(&mut self, text: &str) {
        for line in text.lines().map(str::trim) {
            if line.contains(char::is_alphabetic) && !self.0.contains(line) {
                self.0.insert(line.to_owned());
            }
        }
    }

    /// Adds the runs of letters in bytes of an unknown format, in ASCII or UTF-16.
    pub fn add_printable(&mut self, bytes: &[u8]) {
        // Shorter runs turn up by chance in any compressed data.
        const SHORTEST_RUN: usize = 6;
        let narrow: Vec<u8> = bytes.iter().copied().filter(|&byte| byte != 0).collect();
        let runs = narrow.split(|byte| !matches!(byte, b' '..=b'~'));
        for run in runs.filter(|run| run.len() >= SHORTEST_RUN) {
            self.add(&String::from_utf8_lossy(run));
        }
    }

    pub fn absorb(&mut self, mut other: Self) {
        self.0.append(&mut other.0);
    }

    pub fn into_lines(self) -> String {
        Vec::from_iter(self.0).join("\n")
    }
}
