//! One reviewer at work: the open pair, what they have made of it, and whether that is safe.

use std::collections::HashMap;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use itertools::Itertools;

use super::draft::{Edit, WindowId};
use super::{
    Choice, Confirmed, Decision, Draft, Flaw, Guess, History, Mark, OtherVerdict, Pair, PairId,
    Pass, Progress, Remarks, ReviewerName, RevisionId, Standing, State, Store, Verdict,
};

/// A screen that waits longer than this for a lock seems to have hung.
const LOCK_TIMEOUT: Duration = Duration::from_secs(2);
/// A pace is not worth showing until it rests on this many pairs.
const PAIRS_FOR_A_PACE: usize = 2;

/// What became of a decision.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Decided {
    Counts,
    /// The pass is closed, or the pair was taken back. The decision is kept, in no figure.
    Late,
    /// The pair was decided elsewhere since this window read it. Nothing was recorded, and the
    /// window now shows that decision.
    CaughtUp,
}

pub struct ReviewState {
    store: Store,
    reviewer: ReviewerName,
    window: WindowId,
    pass: Pass,
    queue: Vec<(PairId, State)>,
    /// The store's count of other programs' commits when the queue was read.
    queue_read_at: i64,
    seconds: HashMap<PairId, f64>,
    position: usize,
    pair: Pair,
    others: Vec<OtherVerdict>,
    /// The latest revisions that the reviewer has been shown. Saving a draft does not move them on.
    known_heads: Vec<RevisionId>,
    saved: Saved,
    /// Changed freely. [`ReviewState::save`] commits it.
    pub draft: Draft,
    is_resumed: bool,
}

/// The work on the open pair as the file last held it.
#[derive(Default)]
struct Saved {
    /// Of the open pass, as [`Store::latest`] gives it.
    history: History,
    /// In a discussion that the reviewer has not answered, it is their frozen verdict.
    decision: Option<Decision>,
    confirmed: Confirmed,
    draft: Draft,
    /// The edits that `draft` shows. This window takes back no others.
    shown: Vec<Edit>,
    /// Unfinished flaws from other windows, since a draft shows one at a time.
    waiting: Vec<Edit>,
}

impl ReviewState {
    /// Opens where the reviewer stopped.
    pub fn open(store: Store, reviewer: ReviewerName) -> Result<Self> {
        let pass = store.open_pass()?.context(
            "this session has been unblinded, so its verdicts are frozen; see `blindpair report`",
        )?;
        store.wait_at_most(LOCK_TIMEOUT)?;
        let queue_read_at = store.outside_commits()?;
        let queue = store.queue(&reviewer, pass)?;
        ensure!(!queue.is_empty(), "{reviewer} has no pair to review in this pass");
        // Until a later pass has been started, the bookmark is that of the pass before it.
        let has_started = queue.iter().any(|(_, state)| *state != State::Remaining);
        let bookmark =
            if has_started || pass == Pass::Verdicts { store.bookmark(&reviewer)? } else { None };
        let bookmark = queue.iter().position(|(id, _)| Some(id) == bookmark.as_ref());
        let position = bookmark.unwrap_or(0);
        let mut state = Self {
            window: WindowId::random(),
            seconds: store.pace(&reviewer)?.into_iter().collect(),
            pair: store.pair(&reviewer, &queue[position].0)?,
            others: Vec::new(),
            known_heads: Vec::new(),
            saved: Saved::default(),
            draft: Draft::default(),
            is_resumed: bookmark.is_some(),
            store,
            reviewer,
            pass,
            queue,
            queue_read_at,
            position,
        };
        state.load(position)?;
        if state.state() != State::Remaining && !state.has_unconfirmed_work() {
            let next = match state.next_remaining() {
                Some(next) => Some(next),
                None => state.unconfirmed_positions()?.first().copied(),
            };
            if let Some(next) = next {
                state.load(next)?;
            }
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
        let (pair, others, saved) = self.store.reading(|| {
            let pair = self.store.pair(&self.reviewer, id)?;
            let others = match self.pass {
                Pass::Discussion => self.store.others(&self.reviewer, &pair)?,
                Pass::Verdicts | Pass::Checklist => Vec::new(),
            };
            let saved = self.read(&pair, None)?;
            Ok((pair, others, saved))
        })?;
        (self.position, self.pair, self.others) = (position, pair, others);
        self.show(saved);
        self.catch_up();
        Ok(())
    }

    /// Reads a pair's work. A window that is on the pair already gives its own edits: it then takes
    /// in other windows' flaws but not their text, which would change under the reviewer's hands.
    fn read(&self, pair: &Pair, own: Option<&[Edit]>) -> Result<Saved> {
        let history = self.store.latest(&self.reviewer, &pair.id, self.pass)?;
        let verdicts = self.store.last_word(&self.reviewer, &pair.id)?;
        let confirmed = verdicts.confirmed().unwrap_or_default();
        let decided = if self.pass == Pass::Checklist { &history } else { &verdicts };
        let decision = decided.current().map(|current| current.decision.clone());

        let stored = self.store.draft(&self.reviewer, &pair.id)?;
        let mut pending = stored.edits.pending(&confirmed);
        pending.retain(|edit| edit.fits(pair));
        let (mut waiting, mut shown): (Vec<_>, Vec<_>) =
            pending.into_iter().partition(Edit::is_unfinished);
        match own {
            Some(own) => {
                shown.retain(|edit| edit.flaw().is_some());
                shown.extend(own.iter().filter(|edit| edit.flaw().is_none()).cloned());
                waiting.retain(|edit| !own.contains(edit));
            }
            None => shown.extend(waiting.pop()),
        }
        let draft = stored.draft.with_edits(&shown, &confirmed);
        Ok(Saved { history, decision, confirmed, draft, shown, waiting })
    }

    fn show(&mut self, saved: Saved) {
        self.draft = saved.draft.clone();
        if self.draft.seconds > 0.0 {
            self.seconds.insert(self.pair.id.clone(), self.draft.seconds);
        }
        self.queue[self.position].1 = match saved.history.current() {
            Some(current) => current.decision.state(&self.pair),
            None => State::Remaining,
        };
        self.saved = saved;
    }

    /// Takes the decisions in the file as seen, on this pair and in the queue.
    fn catch_up(&mut self) {
        self.known_heads = self.saved.history.head_ids();
        // The work is safe by now, and a queue that cannot be read is only out of date.
        let _ = self.refresh_queue();
    }

    fn refresh_queue(&mut self) -> Result<()> {
        let commits = self.store.outside_commits()?;
        if commits == self.queue_read_at {
            return Ok(());
        }
        let queue = self.store.reading(|| self.store.queue(&self.reviewer, self.pass))?;
        let states: HashMap<_, _> = queue.into_iter().collect();
        for (id, state) in &mut self.queue {
            *state = states.get(id).copied().unwrap_or(*state);
        }
        self.queue_read_at = commits;
        Ok(())
    }

    pub fn save(&mut self) -> Result<()> {
        let saved = self.store.atomically(|| self.commit(&self.draft, &self.saved.confirmed))?;
        self.show(saved);
        Ok(())
    }

    /// Stores how `draft` differs from `confirmed`, beside what other windows have stored.
    fn commit(&self, draft: &Draft, confirmed: &Confirmed) -> Result<Saved> {
        let edits = draft.edits(confirmed);
        let mut stored = self.store.draft(&self.reviewer, &self.pair.id)?;
        if stored == Default::default() {
            self.store.check_unchanged(&self.reviewer, &self.pair)?;
        }
        stored.edits.update(&self.window, &self.saved.shown, &edits);
        let confirmed = self.store.confirmed(&self.reviewer, &self.pair.id)?;
        stored.draft = draft.with_edits(&stored.edits.pending(&confirmed), &confirmed);
        self.store.save_draft(&self.reviewer, &self.pair.id, &stored)?;
        self.read(&self.pair, Some(&edits))
    }

    /// Whether words that the reviewer wrote are not yet in the file.
    pub fn has_unsaved_work(&self) -> bool {
        let (now, safe) = (&self.draft, &self.saved.draft);
        (&now.flaws, &now.typing, &now.remarks, &now.skip_reason)
            != (&safe.flaws, &safe.typing, &safe.remarks, &safe.skip_reason)
    }

    /// Whether anything at all, such as the position or the time spent, is not yet in the file.
    pub fn has_changed(&self) -> bool {
        self.draft != self.saved.draft
    }

    /// Whether the open pair has a note or an edit that no verdict holds yet.
    pub fn has_unconfirmed_work(&self) -> bool {
        self.pass != Pass::Checklist
            && (self.draft.is_unconfirmed(self.decision()) || self.waiting_notes() > 0)
    }

    /// The finished pairs that have such work, in the order of the queue.
    pub fn unconfirmed_positions(&self) -> Result<Vec<usize>> {
        if self.pass == Pass::Checklist {
            return Ok(Vec::new());
        }
        self.store.reading(|| {
            let drafted = self.store.drafts_with_work()?.into_iter().into_group_map();
            let drafted = drafted.get(&self.reviewer).map_or(&[][..], Vec::as_slice);
            let mut positions = Vec::new();
            for (position, (id, state)) in self.queue.iter().enumerate() {
                let is_unconfirmed = if *state == State::Remaining {
                    false
                } else if position == self.position {
                    self.has_unconfirmed_work()
                } else if drafted.contains(id) {
                    let saved = self.read(&self.store.pair(&self.reviewer, id)?, None)?;
                    saved.draft.is_unconfirmed(saved.decision.as_ref())
                } else {
                    false
                };
                if is_unconfirmed {
                    positions.push(position);
                }
            }
            Ok(positions)
        })
    }

    /// Takes the open pair back to its confirmed work. Notes that are waiting were never shown,
    /// so they stay.
    pub fn drop_unconfirmed(&mut self) -> Result<()> {
        self.draft = self.draft.with_edits(&[], &self.saved.confirmed);
        self.save()
    }

    /// How many half-typed notes on the open pair came from other windows and are not shown.
    pub fn waiting_notes(&self) -> usize {
        self.saved.waiting.len()
    }

    /// Makes one of those the note being typed, unless one is. Returns whether it did.
    pub fn resume_waiting_note(&mut self) -> bool {
        if self.draft.typing.is_some() {
            return false;
        }
        let Some(edit) = self.saved.waiting.pop() else {
            return false;
        };
        self.draft.typing = edit.unfinished_among(self.flaws());
        self.saved.shown.push(edit);
        true
    }

    pub fn flaws(&self) -> &[Flaw] {
        self.draft.flaws.as_deref().unwrap_or(&self.saved.confirmed.flaws)
    }

    pub fn flaws_mut(&mut self) -> &mut Vec<Flaw> {
        self.draft.flaws.get_or_insert_with(|| self.saved.confirmed.flaws.clone())
    }

    pub fn remarks(&self) -> Remarks {
        self.draft.remarks.as_ref().unwrap_or(&self.saved.confirmed.remarks).clone()
    }

    pub fn remarks_mut(&mut self) -> &mut Remarks {
        self.draft.remarks.get_or_insert_with(|| self.saved.confirmed.remarks.clone())
    }

    /// In a discussion that the reviewer has not yet answered, it is their frozen verdict.
    pub fn decision(&self) -> Option<&Decision> {
        self.saved.decision.as_ref()
    }

    pub fn verdict(&self) -> Option<&Verdict> {
        self.decision()?.verdict()
    }

    pub fn marks(&self) -> &[Mark] {
        self.decision().map_or(&[], Decision::marks)
    }

    /// The choices that copies of the reviewer's work made on this pair, if they contradict each
    /// other. [`ReviewState::flaws`] then has the flaws of them all.
    pub fn conflict(&self) -> Vec<Choice> {
        let rivals = self.saved.history.conflict().into_iter();
        rivals.filter_map(|rival| Some(rival.decision.verdict()?.choice())).collect()
    }

    /// In a discussion, the verdicts of the pair's other reviewers.
    pub fn others(&self) -> &[OtherVerdict] {
        &self.others
    }

    pub fn confirm(&mut self, choice: Choice) -> Result<Decided> {
        let minimum = self.store.setup().min_flaws;
        let verdict = Verdict::new(choice, self.flaws().to_vec(), self.remarks(), minimum)?;
        self.decide(Decision::Verdict(verdict))
    }

    /// Confirms the present choice or skip again, with the flaws and remarks as they now are.
    pub fn stand(&mut self) -> Result<Decided> {
        match self.decision().context("this pair has no verdict to stand by")? {
            Decision::Verdict(verdict) => self.confirm(verdict.choice()),
            other => self.decide(other.clone()),
        }
    }

    pub fn mark(&mut self, mark: Mark) -> Result<Decided> {
        let mut marks = self.marks().to_vec();
        mark.put_in(&mut marks);
        self.decide(Decision::Marks(marks))
    }

    /// A skip takes its mark for a leak from the draft's remarks.
    pub fn decide(&mut self, decision: Decision) -> Result<Decided> {
        let decision = match decision {
            Decision::Skip(skip) => Decision::Skip(skip.with_leak(self.remarks().leak)),
            other => other,
        };
        let (decided, saved) = self.store.atomically(|| {
            let decided = self.record(&decision)?;
            let saved = match (decided, &decision) {
                (Decided::Late | Decided::CaughtUp, _) | (_, Decision::Marks(_)) => {
                    self.commit(&self.draft, &self.saved.confirmed)?
                }
                (Decided::Counts, _) => {
                    // What the decision does not hold, such as a skipped pair's flaws, stays.
                    let rest = Draft {
                        flaws: Some(self.flaws().to_vec()),
                        remarks: Some(self.remarks()),
                        skip_reason: String::new(),
                        ..self.draft.clone()
                    };
                    self.commit(&rest, &Confirmed::of(&decision))?
                }
            };
            Ok((decided, saved))
        })?;
        self.show(saved);
        self.catch_up();
        Ok(decided)
    }

    fn record(&self, decision: &Decision) -> Result<Decided> {
        let history = self.store.latest(&self.reviewer, &self.pair.id, self.pass)?;
        if history.head_ids() != self.known_heads {
            return Ok(Decided::CaughtUp);
        }
        // A revised verdict keeps its guess, since a first guess stands.
        let guess = match decision {
            Decision::Verdict(_) => {
                history.heads().iter().filter_map(|head| head.guess).reduce(Guess::merge)
            }
            Decision::Skip(_) | Decision::Marks(_) => None,
        };
        let standing =
            self.store.record(&self.reviewer, &self.pair, self.pass, decision.clone(), guess)?;
        Ok(if standing == Standing::Current { Decided::Counts } else { Decided::Late })
    }

    pub fn wants_guess(&self) -> bool {
        let is_unguessed = self.saved.history.current().is_some_and(|now| now.guess.is_none());
        let is_asked = self.store.setup().asks_guess && self.pass == Pass::Verdicts;
        is_asked && self.verdict().is_some() && is_unguessed
    }

    pub fn guess(&mut self, guess: Guess) -> Result<()> {
        self.saved.history = self.store.atomically(|| {
            self.store.guess(&self.reviewer, &self.pair.id, guess)?;
            self.store.latest(&self.reviewer, &self.pair.id, self.pass)
        })?;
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
