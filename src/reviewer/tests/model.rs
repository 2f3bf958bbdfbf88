//! Seeded random histories of windows, packets, copies of packets and collects.

use std::collections::BTreeSet;

use itertools::Itertools;
use rand::rngs::ChaCha8Rng;
use rand::seq::{IndexedRandom, SliceRandom};
use rand::{RngExt, SeedableRng};

use super::*;

const HISTORIES: u64 = 24;
const STEPS: usize = 70;
const MOST_FILES: usize = 5;
const ORDERS: usize = 3;

struct Model {
    files: Files,
    random: ChaCha8Rng,
    /// The session first, then its packets, each with two windows.
    open: Vec<(String, [ReviewState; 2])>,
    written: usize,
    /// The flaws and half-typed notes that the reviewer took back, by their numbers.
    deleted: BTreeSet<usize>,
}

impl Model {
    fn new(seed: u64) -> Self {
        let (files, random) = (Files::new(), ChaCha8Rng::seed_from_u64(seed));
        let mut model =
            Self { files, random, open: Vec::new(), written: 0, deleted: BTreeSet::new() };
        model.open_windows(SESSION.to_owned());
        model
    }

    fn open_windows(&mut self, name: String) {
        let windows = [(); 2].map(|()| self.files.window(&name));
        self.open.push((name, windows));
    }

    fn step(&mut self) {
        let file = self.random.random_range(0..self.open.len());
        let (name, fresh) = (self.open[file].0.clone(), format!("packet-{}", self.open.len()));
        match self.random.random_range(0..10) {
            0 if self.open.len() < MOST_FILES => {
                if name == SESSION {
                    self.files.pack(&fresh);
                } else {
                    self.files.copy(&name, &fresh);
                }
                self.open_windows(fresh);
            }
            1 if name != SESSION => drop(self.files.collect(&name)),
            _ => self.work_in(file),
        }
    }

    fn work_in(&mut self, file: usize) {
        let random = &mut self.random;
        let window = &mut self.open[file].1[random.random_range(0..2)];
        match random.random_range(0..14) {
            0..4 => {
                cite(window, &[self.written]);
                self.written += 1;
            }
            4 | 5 => match window.draft.typing.take() {
                Some(typing) => cite(window, &[typing.quote.range().start]),
                None if window.resume_waiting_note() => {}
                None => {
                    start_note(window, self.written);
                    self.written += 1;
                }
            },
            6 if !window.flaws().is_empty() => {
                let index = random.random_range(0..window.flaws().len());
                self.deleted.insert(window.flaws_mut().remove(index).quote.range().start);
                window.save().unwrap();
            }
            7..11 if Flaw::count(window.flaws()) >= 2 => {
                let choice = [Choice::Left, Choice::Left, Choice::Tie].choose(random).unwrap();
                if window.confirm(*choice).unwrap() == Decided::Counts && random.random() {
                    window.guess(*[Guess::Left, Guess::Right].choose(random).unwrap()).unwrap();
                }
            }
            11 => drop(skip(window)),
            _ => window.turn_to(usize::from(random.random_ratio(1, 4))).unwrap(),
        }
    }

    /// A copy of the session that has collected every packet, some twice, in a random order.
    fn collect_all(&mut self, copy: &str) -> Store {
        let mut packets = self.open[1..].iter().map(|(name, _)| name).collect_vec();
        packets.extend(packets.choose(&mut self.random).copied());
        packets.shuffle(&mut self.random);
        self.files.copy(SESSION, copy);
        let session = self.files.store(copy);
        for packet in packets {
            session.collect(&self.files.store(packet)).unwrap();
        }
        session
    }
}

/// All that anyone can later read of a session.
#[derive(Debug, PartialEq)]
struct Outcome {
    counted: Vec<(PairId, Decision, Option<Guess>)>,
    uncounted: Vec<Uncounted>,
}

fn outcome(session: &Store) -> Outcome {
    let current = session.current_revisions().unwrap().into_iter();
    let current = current.sorted_by_key(|revision| revision.pair.clone());
    Outcome {
        counted: current.map(|one| (one.pair, one.decision, one.guess)).collect(),
        uncounted: session.uncounted().unwrap(),
    }
}

/// What the reviewer is shown on opening the session. A superseded revision is not enough.
fn shown(session: Store) -> BTreeSet<usize> {
    let mut window = ReviewState::open(session, ann()).unwrap();
    let mut shown = BTreeSet::new();
    for position in 0..2 {
        window.turn_to(position).unwrap();
        shown.extend(numbers(window.flaws()));
        while let Some(typing) = window.draft.typing.take() {
            shown.insert(typing.quote.range().start);
            window.resume_waiting_note();
        }
    }
    shown
}

#[test]
fn no_saved_flaw_is_lost_and_the_order_of_collecting_does_not_matter() {
    let (mut conflicts, mut merges) = (0, 0);
    for seed in 0..HISTORIES {
        let mut model = Model::new(seed);
        (0..STEPS).for_each(|_| model.step());
        let session = model.collect_all("first");
        let expected = outcome(&session);
        for _ in 1..ORDERS {
            assert_eq!(outcome(&model.collect_all("again")), expected, "seed {seed}");
        }
        conflicts += session.diverged_pairs(&ann()).unwrap().len();
        merges += session.current_revisions().unwrap().iter().filter(|it| it.is_merge()).count();

        let shown = shown(session);
        let is_lost = |number: &usize| !model.deleted.contains(number) && !shown.contains(number);
        assert_eq!((0..model.written).filter(is_lost).collect_vec(), [0; 0], "seed {seed}");
    }
    assert!(conflicts > 0 && merges > 0, "{conflicts} conflicts and {merges} merges");
}

#[test]
fn the_latest_revisions_say_what_the_whole_history_says() {
    let (mut shortened, mut branched) = (0, 0);
    let pair = "p1".parse().unwrap();
    for seed in 0..HISTORIES {
        let mut model = Model::new(seed);
        for _ in 0..STEPS {
            model.step();
            for (_, [window, _]) in &model.open {
                let whole = window.store().history(&ann(), &pair, Pass::Verdicts).unwrap();
                let latest = window.store().latest(&ann(), &pair, Pass::Verdicts).unwrap();
                assert_eq!(latest.heads(), whole.heads(), "seed {seed}");
                assert_eq!(latest.current(), whole.current(), "seed {seed}");
                assert_eq!(latest.conflict(), whole.conflict(), "seed {seed}");
                shortened += usize::from(latest.0.len() < whole.0.len());
                branched += usize::from(whole.heads().len() > 1);
            }
        }
    }
    assert!(shortened > 0 && branched > 0, "{shortened} shortened and {branched} branched");
}
