//! The steps that need both halves of a session.

mod checklist;
mod create;
pub mod demo;
mod invite;
mod status;

use std::path::PathBuf;

use anyhow::{Result, ensure};
pub use create::{
    Earlier, Plan, Preview, Scope, SessionName, Summary, create, folder_for, preview,
    read_attachments,
};
pub use status::{Share, Status};

use crate::base::words::{count, list, shell_word};
use crate::organiser::key::{Event, Index, Key};
use crate::reviewer::{Location, Pass, Phase, Store};

const KEY_FILE: &str = "key.db";

/// Both halves, known to belong together.
pub struct Session {
    pub location: Location,
    pub store: Store,
    pub key: Key,
    pub index: Index,
}

/// Whether a pass may be frozen while reviews remain.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Unfinished {
    Refuse,
    Freeze,
}

impl Session {
    pub fn open(location: Location) -> Result<Self> {
        let store = location.session_store()?;
        let (key, index) = Key::open(&Self::key_path(&location), store.setup())?;
        Ok(Self { location, store, key, index })
    }

    pub fn key_path(location: &Location) -> PathBuf {
        location.0.join(KEY_FILE)
    }

    /// Logged in the key first, so that no unblinding goes unrecorded.
    pub fn unblind(&self, unfinished: Unfinished) -> Result<()> {
        self.store.atomically(|| {
            if self.store.phase()? == Phase::Unblinded {
                return Ok(());
            }
            let remaining = self.check_finished(unfinished)?;
            self.key.log(Event::Unblind { remaining })?;
            self.store.enter(Phase::Unblinded)
        })
    }

    /// Freezes the open pass and reopens the splits. Asking again while that is open changes nothing.
    pub fn discuss(&self, unfinished: Unfinished) -> Result<()> {
        self.store.atomically(|| {
            if self.store.open_pass()? == Some(Pass::Discussion) {
                return Ok(());
            }
            let remaining = match self.store.phase()? {
                Phase::Verdicts | Phase::Checklist => self.check_finished(unfinished)?,
                Phase::Discussion | Phase::Unblinded => 0,
            };
            self.key.log(Event::Discuss { remaining })?;
            self.store.open_discussion()
        })
    }

    /// How many reviews remain in the open pass.
    fn check_finished(&self, unfinished: Unfinished) -> Result<usize> {
        let pass = self.store.shown_pass()?;
        let behind = self.store.unfinished(pass)?;
        let total = behind.iter().map(|(_, remaining)| remaining).sum();
        let behind = behind
            .iter()
            .map(|(name, remaining)| format!("{name} has {} left", count(*remaining, "pair")));
        ensure!(
            total == 0 || unfinished == Unfinished::Freeze,
            "reviews remain: {}. This freezes the {pass} for good; to go on anyway, add --force{}",
            list(behind),
            self.advice_to_withdraw()?.unwrap_or_default()
        );
        Ok(total)
    }

    /// For a reviewer who has not started, while the team can change and another has started.
    fn advice_to_withdraw(&self) -> Result<Option<String>> {
        let Status { phase, reviewers, .. } = Status::read(&self.store)?;
        let has_started = |share: &Share| share.progress.done + share.progress.skipped > 0;
        if phase != Phase::Verdicts || !reviewers.iter().any(has_started) {
            return Ok(None);
        }
        let idle = reviewers.iter().find(|it| !has_started(it) && it.progress.remaining > 0);
        Ok(idle.map(|share| {
            let name = &share.reviewer.name;
            format!(
                ". If {name} will not take part: blindpair invite {} {} --withdraw",
                self.location.argument(),
                shell_word(name)
            )
        }))
    }
}
