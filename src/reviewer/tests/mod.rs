//! One reviewer's work in several windows and packets at once.

mod copies;
mod model;

use std::fs;
use std::path::PathBuf;

use tempfile::TempDir;

use super::*;
use crate::base::check::Checked;
use crate::base::document::Document;

const SESSION: &str = "review.db";

/// A session with two pairs for ann, and her packets beside it.
struct Files(TempDir);

fn ann() -> ReviewerName {
    "ann".parse().unwrap()
}

impl Files {
    fn new() -> Self {
        let files = Self(tempfile::tempdir().unwrap());
        let mut writer = Writer::create(&files.path(SESSION)).unwrap();
        let share = ["p1", "p2"].map(|id| {
            let [task, left, right] = ["task", "left", "right"].map(|word| {
                let file = Checked::for_test(Document::new("a.md", word.repeat(200)));
                writer.add([&file]).unwrap()
            });
            let pair = id.parse().unwrap();
            writer.add_pair(&pair, task, [left, right]).unwrap();
            Assignment { pair, left }
        });
        writer.assign(&Reviewer { name: ann(), role: Role::Reviewer }, &share).unwrap();
        let setup = Setup {
            id: String::new(),
            commitment: String::new(),
            min_flaws: MinFlaws::LOWEST,
            asks_guess: true,
            brief: Checked::for_test(""),
            packet_for: None,
        };
        writer.finish(&setup).unwrap();
        files
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn store(&self, name: &str) -> Store {
        Store::open(&self.path(name)).unwrap()
    }

    /// It is on the first pair.
    fn window(&self, name: &str) -> ReviewState {
        let mut window = ReviewState::open(self.store(name), ann()).unwrap();
        window.turn_to(0).unwrap();
        window
    }

    fn pack(&self, name: &str) {
        let reviewer = Reviewer { name: ann(), role: Role::Reviewer };
        self.store(SESSION).pack(&reviewer, &self.path(name)).unwrap();
    }

    fn copy(&self, from: &str, to: &str) {
        fs::copy(self.path(from), self.path(to)).unwrap();
    }

    fn collect(&self, name: &str) -> Collected {
        self.store(SESSION).collect(&self.store(name)).unwrap()
    }
}

/// Each number gives a flaw with a place and a note of its own.
fn flaw(window: &ReviewState, number: usize) -> Flaw {
    Flaw {
        against: Against::Left,
        quote: window.pair().quote(Within::Left, "a.md", number..number + 1).unwrap(),
        note: Note::new(&format!("Wrong at {number}")).unwrap(),
        serious: false,
    }
}

fn cite(window: &mut ReviewState, numbers: &[usize]) {
    for &number in numbers {
        let flaw = flaw(window, number);
        window.flaws_mut().push(flaw);
    }
    window.save().unwrap();
}

fn start_note(window: &mut ReviewState, number: usize) {
    window.draft.typing = Some(flaw(window, number).into());
    window.save().unwrap();
}

fn skip(window: &mut ReviewState) -> Decided {
    window.decide(Decision::Skip(Skip::new("Not my field").unwrap())).unwrap()
}

fn numbers(flaws: &[Flaw]) -> Vec<usize> {
    let mut numbers: Vec<_> = flaws.iter().map(|flaw| flaw.quote.range().start).collect();
    numbers.sort_unstable();
    numbers
}
