//! One reviewer at work: the open pair, what they have made of it, and whether that is safe.

use std::collections::HashMap;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use itertools::Itertools;

use super::{
    Choice, Decision, Draft, Flaw, Guess, Mark, Pair, PairId, Pass, Progress, Remarks,
    ReviewerName, Revision, Standing, State, Store, Verdict,
};

/// A screen that waits longer than this for a lock seems to have hung.
const LOCK_TIMEOUT: Duration = Duration::from_secs(2);
/// A pace is not worth showing until it rests on this many pairs.
const PAIRS_FOR_A_PACE: usize = 2;

pub struct ReviewState {
    store: Store,
    reviewer: ReviewerName,
    pass: Pass,
    queue: Vec<(PairId, State)>,
    seconds: HashMap<PairId, f64>,
    position: usize,
    pair: Pair,
    stored: Option<Revision>,
    /// Changed freely. [`ReviewState::save`] commits it.
    pub draft: Draft,
    committed: Draft,
    is_resumed: bool,
}

impl ReviewState {
    /// Opens where the reviewer stopped.
    pub fn open(store: Store, reviewer: ReviewerName) -> Result<Self> {
        let pass = store.phase()?.open_pass().context(
            "this session has been unblinded, so its verdicts are frozen; see `blindpair report`",
        )?;
        store.wait_at_most(LOCK_TIMEOUT)?;
        let queue = store.queue(&reviewer, pass)?;
        ensure!(!queue.is_empty(), "{reviewer} has no pair to review in this pass");
        let started = queue.iter().any(|(_, state)| *state != State::Remaining);
        let bookmark = store.bookmark(&reviewer)?.filter(|_| started || pass == Pass::Verdicts);
        let bookmark = queue.iter().position(|(id, _)| Some(id) == bookmark.as_ref());
        let mut state = Self {
            seconds: store.pace(&reviewer)?.into_iter().collect(),
            pair: store.pair(&reviewer, &queue[bookmark.unwrap_or(0)].0)?,
            position: bookmark.unwrap_or(0),
            is_resumed: bookmark.is_some(),
            stored: None,
            draft: Draft::default(),
            committed: Draft::default(),
            store,
            reviewer,
            pass,
            queue,
        };
        state.load(state.position)?;
        let is_settled = state.state() != State::Remaining && !state.has_unconfirmed_work();
        if let Some(next) = state.next_remaining().filter(|_| is_settled) {
            state.load(next)?;
        }
        Ok(state)
    }

    /// Moves to another pair, once the work on this one is safe.
    pub fn turn_to(&mut self, position: usize) -> Result<()> {
        if self.has_unsaved_work() {
            self.save()?;
        }
        self.load(position)
    }

    fn load(&mut self, position: usize) -> Result<()> {
        let (id, _) = self.queue.get(position).context("there is no such pair")?;
        let pair = self.store.pair(&self.reviewer, id)?;
        let draft = self.stored_draft(&pair)?;
        self.stored = self.store.current(&self.reviewer, id, self.pass)?;
        (self.position, self.pair) = (position, pair);
        (self.committed, self.draft) = (draft.clone(), draft);
        Ok(())
    }

    /// A packet's drafts are untrusted.
    fn stored_draft(&self, pair: &Pair) -> Result<Draft> {
        let mut draft = self.store.draft(&self.reviewer, &pair.id)?;
        draft.typing.take_if(|typing| !pair.holds(&typing.quote));
        if let Some(flaws) = &mut draft.flaws {
            flaws.retain(|flaw| pair.holds(&flaw.quote));
        }
        Ok(draft)
    }

    pub fn save(&mut self) -> Result<()> {
        let saved = self.store.atomically(|| self.commit(self.draft.clone()))?;
        self.note_saved(saved);
        Ok(())
    }

    /// Returns the draft as it was saved, and the decision that stands.
    fn commit(&self, mut draft: Draft) -> Result<(Draft, Option<Revision>)> {
        let stored = self.store.current(&self.reviewer, &self.pair.id, self.pass)?;
        let confirmed = stored.as_ref().map_or(&[][..], |revision| revision.decision.flaws());
        draft.absorb(self.stored_draft(&self.pair)?, &self.committed, confirmed);
        self.store.save_draft(&self.reviewer, &self.pair.id, &draft)?;
        Ok((draft, stored))
    }

    fn note_saved(&mut self, saved: (Draft, Option<Revision>)) {
        (self.draft, self.stored) = saved;
        self.committed = self.draft.clone();
        self.seconds.insert(self.pair.id.clone(), self.draft.seconds);
    }

    /// Whether words that the reviewer wrote are not yet in the file.
    pub fn has_unsaved_work(&self) -> bool {
        let (now, safe) = (&self.draft, &self.committed);
        (&now.flaws, &now.typing, &now.remarks, &now.skip_reason)
            != (&safe.flaws, &safe.typing, &safe.remarks, &safe.skip_reason)
    }

    /// Whether anything at all, such as the place or the time spent, is not yet in the file.
    pub fn has_changed(&self) -> bool {
        self.draft != self.committed
    }

    /// Whether there is a note or an edit that no verdict holds yet.
    pub fn has_unconfirmed_work(&self) -> bool {
        let is_edited = self.verdict().is_some() && self.flaws() != self.confirmed_flaws();
        self.pass == Pass::Verdicts && (self.draft.typing.is_some() || is_edited)
    }

    pub fn flaws(&self) -> &[Flaw] {
        self.draft.flaws.as_deref().unwrap_or(self.confirmed_flaws())
    }

    fn confirmed_flaws(&self) -> &[Flaw] {
        self.decision().map_or(&[], Decision::flaws)
    }

    pub fn flaws_mut(&mut self) -> &mut Vec<Flaw> {
        let confirmed = self.confirmed_flaws().to_vec();
        self.draft.flaws.get_or_insert(confirmed)
    }

    pub fn remarks(&self) -> Remarks {
        self.draft.remarks.clone().unwrap_or_else(|| self.confirmed_remarks())
    }

    fn confirmed_remarks(&self) -> Remarks {
        match self.decision() {
            Some(Decision::Verdict(verdict)) => verdict.remarks().clone(),
            other => Remarks { leak: other.is_some_and(Decision::leak), ..Remarks::default() },
        }
    }

    pub fn remarks_mut(&mut self) -> &mut Remarks {
        let remarks = self.remarks();
        self.draft.remarks.get_or_insert(remarks)
    }

    pub fn decision(&self) -> Option<&Decision> {
        self.stored.as_ref().map(|revision| &revision.decision)
    }

    pub fn verdict(&self) -> Option<&Verdict> {
        self.decision()?.verdict()
    }

    pub fn marks(&self) -> &[Mark] {
        self.decision().map_or(&[], Decision::marks)
    }

    pub fn confirm(&mut self, choice: Choice) -> Result<Standing> {
        let minimum = self.store.setup().min_flaws;
        let verdict = Verdict::new(choice, self.flaws().to_vec(), self.remarks(), minimum)?;
        self.decide(Decision::Verdict(verdict))
    }

    pub fn mark(&mut self, mark: Mark) -> Result<Standing> {
        let mut marks = self.marks().to_vec();
        mark.put_in(&mut marks);
        self.decide(Decision::Marks(marks))
    }

    pub fn decide(&mut self, decision: Decision) -> Result<Standing> {
        let decision = match decision {
            Decision::Skip(skip) => Decision::Skip(skip.with_leak(self.remarks().leak)),
            other => other,
        };
        let mut draft = self.draft.clone();
        let (mut state, mut guess) = (State::Done, None);
        match &decision {
            Decision::Verdict(_) => {
                (draft.flaws, draft.remarks) = (None, None);
                guess = self.stored.as_ref().and_then(|stored| stored.guess);
            }
            Decision::Skip(_) => {
                // The flaws stay, in case the reviewer comes back to the pair.
                draft.flaws = Some(self.flaws().to_vec());
                draft.skip_reason.clear();
                state = State::Skipped;
            }
            Decision::Marks(marks) if marks.len() < self.pair.assertions.len() * 2 => {
                state = State::Remaining;
            }
            Decision::Marks(_) => {}
        }
        let (standing, saved) = self.store.atomically(|| {
            let standing = self.store.record(&self.reviewer, &self.pair, decision, guess)?;
            let draft = if standing == Standing::Current { draft } else { self.draft.clone() };
            Ok((standing, self.commit(draft)?))
        })?;
        self.note_saved(saved);
        if standing == Standing::Current {
            self.queue[self.position].1 = state;
        }
        Ok(standing)
    }

    pub fn wants_guess(&self) -> bool {
        let is_unguessed = self.stored.as_ref().is_some_and(|stored| stored.guess.is_none());
        self.store.setup().asks_guess && self.verdict().is_some() && is_unguessed
    }

    pub fn guess(&mut self, guess: Guess) -> Result<()> {
        if self.store.guess(&self.reviewer, &self.pair.id, guess)?
            && let Some(stored) = &mut self.stored
        {
            stored.guess = Some(guess);
        }
        Ok(())
    }

    /// The reviewer's own notes, the latest first.
    pub fn earlier_notes(&self) -> Vec<String> {
        let here = self.flaws().iter().rev().map(|flaw| flaw.note.as_str().to_owned());
        let elsewhere = self.store.notes(&self.reviewer).unwrap_or_default();
        here.chain(elsewhere).unique().collect()
    }

    /// The first pair still to do after this one, going round the end.
    pub fn next_remaining(&self) -> Option<usize> {
        let mut order = (self.position + 1..self.queue.len()).chain(0..=self.position);
        order.find(|&position| self.queue[position].1 == State::Remaining)
    }

    pub fn progress(&self) -> Progress {
        self.queue.iter().map(|(_, state)| *state).collect()
    }

    /// At the pace of the verdicts that were read on this screen.
    pub fn time_left(&self) -> Option<Duration> {
        let done = self.queue.iter().filter(|(_, state)| *state == State::Done);
        let timed = done.filter_map(|(id, _)| self.seconds.get(id)).take(200).collect_vec();
        let pace = timed.iter().copied().sum::<f64>() / timed.len() as f64;
        let left = Duration::try_from_secs_f64(pace * self.progress().remaining as f64).ok();
        left.filter(|_| self.pass == Pass::Verdicts && timed.len() >= PAIRS_FOR_A_PACE)
    }

    pub fn store(&self) -> &Store {
        &self.store
    }

    pub fn reviewer(&self) -> &ReviewerName {
        &self.reviewer
    }

    pub fn pass(&self) -> Pass {
        self.pass
    }

    pub fn pair(&self) -> &Pair {
        &self.pair
    }

    pub fn queue(&self) -> &[(PairId, State)] {
        &self.queue
    }

    pub fn position(&self) -> usize {
        self.position
    }

    pub fn state(&self) -> State {
        self.queue[self.position].1
    }

    /// Whether the reviewer has been here before.
    pub fn is_resumed(&self) -> bool {
        self.is_resumed
    }
}
