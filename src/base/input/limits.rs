//! How much input is accepted. `docs/sources.md` states the same figures.

use anyhow::{Result, ensure};

const MIB: u64 = 1 << 20;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Limit {
    FileBytes,
    OutputBytes,
    UnpackedBytes,
    OutputFiles,
    FolderDepth,
    Pairs,
}

impl Limit {
    pub const fn most(self) -> u64 {
        match self {
            Self::FileBytes => 512 * MIB,
            Self::OutputBytes => 16 * MIB,
            Self::UnpackedBytes => 1024 * MIB,
            Self::OutputFiles => 2_000,
            Self::FolderDepth => 32,
            Self::Pairs => 100_000,
        }
    }

    /// Refuses an amount past the limit, and names the limit.
    pub fn check(self, amount: impl TryInto<u64>) -> Result<()> {
        let most = self.most();
        let (figure, unit, advice) = match self {
            Self::FileBytes => (most / MIB, "MiB for a file", "export fewer cases"),
            Self::OutputBytes => (most / MIB, "MiB of text in one output", SLIM_DOWN),
            Self::UnpackedBytes => (most / MIB, "MiB for an unpacked archive", "split it"),
            Self::OutputFiles => (most, "files in one output", SLIM_DOWN),
            Self::FolderDepth => (most, "levels of nested folders", SLIM_DOWN),
            Self::Pairs => (most, "pairs in a session", "split the study"),
        };
        ensure!(
            amount.try_into().is_ok_and(|amount| amount <= most),
            "past the limit of {figure} {unit}; {advice}"
        );
        Ok(())
    }
}

const SLIM_DOWN: &str = "take out what reviewers need not read";

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_limit_admits_its_own_figure_and_names_itself_past_it() {
        assert!(Limit::Pairs.check(100_000).is_ok());
        let refusal = Limit::Pairs.check(100_001).unwrap_err().to_string();
        assert!(refusal.contains("limit of 100000 pairs"), "{refusal}");
    }
}
