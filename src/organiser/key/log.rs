//! The record of what was done to a session, and when.

use anyhow::Result;

use super::Key;
use crate::reviewer::ReviewerName;

/// `remaining` is the number of reviews that a freeze left unmade.
#[derive(Debug, Clone, Copy, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Event<'a> {
    Invite(&'a ReviewerName),
    InviteTieBreaker(&'a ReviewerName),
    Withdraw(&'a ReviewerName),
    Checklist,
    Discuss { remaining: usize },
    Unblind { remaining: usize },
}

impl Key {
    /// When the last step of the session was logged, in UTC and in the form of RFC 3339.
    pub fn last_logged_at(&self) -> Result<String> {
        self.db.value("SELECT strftime('%Y-%m-%dT%H:%M:%SZ', max(at)) FROM log", [])
    }

    pub fn log(&self, event: Event) -> Result<()> {
        let (reviewer, remaining) = match event {
            Event::Invite(name) | Event::InviteTieBreaker(name) | Event::Withdraw(name) => {
                (Some(name), None)
            }
            Event::Discuss { remaining } | Event::Unblind { remaining } => (None, Some(remaining)),
            Event::Checklist => (None, None),
        };
        let code: &str = event.into();
        self.db
            .insert("log", &[("event", &code), ("reviewer", &reviewer), ("remaining", &remaining)])
    }
}
