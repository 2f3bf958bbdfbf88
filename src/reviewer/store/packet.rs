//! One reviewer's share as a file of its own.

use std::collections::HashSet;
use std::path::Path;

use anyhow::{Result, ensure};

use super::release::oldest_release;
use super::revisions::{index_revisions, insert};
use super::{Bundle, Release, Setup, Store, Writer, add_assertions, drafts};
use crate::base::disk;
use crate::reviewer::{History, Pass, Reviewer, ReviewerName};

impl Store {
    /// The reviewer who is named, or else everyone but those whose pairs were all carried over.
    /// A discussion concerns only those with a split.
    pub fn reviewers_to_pack(
        &self,
        name: Option<&ReviewerName>,
        pass: Pass,
    ) -> Result<Vec<Reviewer>> {
        let name = name.map(|name| self.reviewer(Some(name))).transpose()?;
        let mut chosen = Vec::new();
        for reviewer in self.reviewers()? {
            let is_wanted = match &name {
                Some(name) => *name == reviewer.name,
                None => !self.has_only_carried_pairs(&reviewer.name)?,
            };
            if is_wanted
                && (pass != Pass::Discussion || !self.queue(&reviewer.name, pass)?.is_empty())
            {
                chosen.push(reviewer);
            }
        }
        let work = if pass == Pass::Discussion { "split to discuss" } else { "pair to read" };
        ensure!(!chosen.is_empty(), "there is no {work}, so there is nothing to pack");
        Ok(chosen)
    }

    /// Built afresh rather than copied and trimmed, so no freed page holds anyone else's work.
    /// Returns the oldest release that can open it.
    pub fn pack(&self, reviewer: &Reviewer, path: &Path) -> Result<Release> {
        let file = disk::beside(path)?;
        self.note_packed(&reviewer.name)?;
        let packet = Writer::create_packet(file.path())?;
        self.reading(|| self.fill_packet(&packet, reviewer))?;
        let release = oldest_release(&packet.db)?;
        packet.db.finish()?;
        file.as_file().sync_all()?;
        file.persist_noclobber(path).map_err(|refused| refused.error)?;
        disk::sync_folder(disk::folder_of(path))?;
        Ok(release)
    }

    fn fill_packet(&self, packet: &Writer, reviewer: &Reviewer) -> Result<()> {
        let name = &reviewer.name;
        let setup = Setup { packet_for: Some(name.clone()), ..self.setup.clone() };
        packet.describe(&setup, self.phase()?)?;
        packet.fill(Bundle::ATTACHMENTS, &self.checked_files(Bundle::ATTACHMENTS)?)?;
        let assignments = self.assignments(name)?;
        packet.assign(reviewer, &assignments)?;
        self.copy_discussion(name, &packet.db)?;
        self.copy_carried(name, &packet.db)?;

        let held: HashSet<_> = assignments.iter().map(|assignment| &assignment.pair).collect();
        let mut revisions = self.revisions_by_pair(name)?;
        let mut tasks = HashSet::new();
        let sql = "SELECT id, task, first, second FROM pair
                   JOIN assignment ON pair = id WHERE reviewer = ? ORDER BY first";
        for (id, task, first, second) in self.db.tuples(sql, [name])? {
            if !held.contains(&id) {
                continue;
            }
            let (task, outputs) = (Bundle(task), [Bundle(first), Bundle(second)]);
            let pair = self.pair(name, &id)?;
            packet.add_pair(&id, task, outputs)?;
            if tasks.insert(task) {
                packet.fill(task, &self.checked_files(task)?)?;
                let sql = "SELECT text FROM assertion WHERE task = ? ORDER BY id";
                add_assertions(&packet.db, task, &self.db.column(sql, [task.0])?)?;
            }
            for bundle in outputs {
                packet.fill(bundle, &self.checked_files(bundle)?)?;
            }
            let history = History(revisions.remove(&id).unwrap_or_default());
            if !history.conflict().is_empty() {
                // The first release would show neither verdict, and could not settle between them.
                packet.db.migrate()?;
            }
            for revision in &history.0 {
                insert(&packet.db, revision, &pair)?;
            }
            drafts::write(&packet.db, name, &id, &self.draft(name, &id)?)?;
        }
        index_revisions(&packet.db)
    }
}
