//! The saved edits of a draft, as a set whose copies can be merged in any order.
//!
//! It is an observed-remove set. Each edit is stamped by the window that made it, and the set
//! remembers the last stamp that it has seen from each window. So an edit that one copy lacks was
//! either taken back there or never seen there, and only the first kind is dropped in a merge.

use std::collections::BTreeMap;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::Edit;
use crate::reviewer::Confirmed;

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct WindowId(String);

impl WindowId {
    const BYTES: usize = 8;

    pub fn random() -> Self {
        Self(hex::encode(rand::random::<[u8; Self::BYTES]>()))
    }
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Stamp {
    /// Higher than any that the set had seen, so that edits sort in the order they were made.
    count: u64,
    window: WindowId,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct EditSet {
    /// In the order of their stamps.
    live: Vec<(Stamp, Edit)>,
    seen: BTreeMap<WindowId, u64>,
}

impl EditSet {
    /// Stamps the edits of a draft that the first release saved, the same way in every copy of it.
    pub fn from_unstamped(edits: Vec<Edit>) -> Result<Self> {
        let mut set = Self::default();
        for edit in edits {
            let hash = Sha256::digest(serde_json::to_vec(&edit)?);
            let window = WindowId(hex::encode(&hash[..WindowId::BYTES]));
            set.seen.insert(window.clone(), 1);
            set.live.push((Stamp { count: 1, window }, edit));
        }
        Ok(set)
    }

    /// The edits that still make a difference, each once. Adding a flaw wins over removing it.
    pub fn pending(&self, confirmed: &Confirmed) -> Vec<Edit> {
        let is_added =
            |flaw| self.iter().any(|edit| matches!(edit, Edit::Add(added) if added == flaw));
        let mut pending = Vec::new();
        for edit in self.iter() {
            let is_overruled = matches!(edit, Edit::Remove(flaw) if is_added(flaw));
            if edit.changes(confirmed) && !is_overruled && !pending.contains(edit) {
                pending.push(edit.clone());
            }
        }
        pending
    }

    pub fn iter(&self) -> impl Iterator<Item = &Edit> {
        self.live.iter().map(|(_, edit)| edit)
    }

    pub fn retain(&mut self, keep: impl Fn(&Edit) -> bool) {
        self.live.retain(|(_, edit)| keep(edit));
    }

    /// Takes in what one window has changed. Edits that it never showed are left alone.
    pub fn update(&mut self, window: &WindowId, before: &[Edit], now: &[Edit]) {
        for edit in before.iter().filter(|edit| !now.contains(edit)) {
            self.forget(edit);
        }
        for edit in now.iter().filter(|edit| !before.contains(edit)) {
            self.forget(edit);
            let count = self.seen.values().max().map_or(1, |last| last.saturating_add(1));
            self.seen.insert(window.clone(), count);
            self.live.push((Stamp { count, window: window.clone() }, edit.clone()));
        }
    }

    /// Drops an edit, and whatever else was said about its flaw.
    fn forget(&mut self, edit: &Edit) {
        match edit.flaw() {
            Some(flaw) => self.retain(|other| other.flaw() != Some(flaw)),
            None => self.retain(|other| other != edit),
        }
    }

    pub fn merge(&mut self, other: &Self) {
        let ours = self.live.iter().filter(|(stamp, _)| !other.has_dropped(stamp));
        let theirs = other.live.iter().filter(|(stamp, _)| !self.has_seen(stamp));
        self.live = ours.chain(theirs).cloned().collect();
        self.live.sort_by(|(one, _), (next, _)| one.cmp(next));
        for (window, &count) in &other.seen {
            let seen = self.seen.entry(window.clone()).or_default();
            *seen = count.max(*seen);
        }
    }

    fn has_seen(&self, stamp: &Stamp) -> bool {
        self.seen.get(&stamp.window).is_some_and(|&last| stamp.count <= last)
    }

    fn has_dropped(&self, stamp: &Stamp) -> bool {
        self.has_seen(stamp) && self.live.iter().all(|(other, _)| other != stamp)
    }
}
