//! The suspects in the order shown, what has been decided about each, and how to undo that.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

use rand::Rng;
use rand::seq::SliceRandom;

use crate::organiser::blinding::{Choice, Ruling};
use crate::organiser::study::Suspect;
use crate::organiser::vetting::Rulings;
use crate::terminal::movement::Direction;

pub struct Item {
    pub suspect: Suspect,
    /// How many times it stands in the session.
    pub times: usize,
    pub ruling: Ruling,
}

pub struct Queue {
    items: Vec<Item>,
    /// One past the last item is the page that says how things stand.
    position: usize,
    /// For each decision, the items that it changed with their earlier rulings. The one that was
    /// on the screen is first.
    history: Vec<Vec<(usize, Ruling)>>,
}

impl Item {
    pub fn is_settled(&self) -> bool {
        self.ruling.choice.is_some() || self.terms_left().next().is_none()
    }

    pub fn is_cut(&self, range: &Range<usize>) -> bool {
        self.ruling.parts.iter().any(|part| part.start <= range.start && range.end <= part.end)
    }

    pub fn terms_left(&self) -> impl Iterator<Item = &Range<usize>> {
        self.suspect.terms.iter().filter(|term| !self.is_cut(term))
    }

    fn words(&self) -> BTreeSet<String> {
        self.suspect.term_texts().map(str::to_lowercase).collect()
    }
}

impl Queue {
    /// Equal suspects become one, and the order then says nothing of a case, a side or an arm.
    pub fn new(suspects: Vec<Suspect>, random: &mut impl Rng) -> Self {
        let (mut items, mut positions) = (Vec::<Item>::new(), HashMap::new());
        for suspect in suspects {
            let position =
                *positions.entry((suspect.unit, suspect.text.clone())).or_insert(items.len());
            match items.get_mut(position) {
                Some(item) => {
                    item.times += 1;
                    // A word that one case excuses may count in another.
                    item.suspect.terms.extend(suspect.terms);
                    item.suspect.terms.sort_by_key(|term| (term.start, term.end));
                    item.suspect.terms.dedup();
                }
                None => items.push(Item { suspect, times: 1, ruling: Ruling::default() }),
            }
        }
        items.shuffle(random);
        Self { items, position: 0, history: Vec::new() }
    }

    pub fn items(&self) -> &[Item] {
        &self.items
    }

    pub fn position(&self) -> usize {
        self.position
    }

    pub fn current(&self) -> Option<&Item> {
        self.items.get(self.position)
    }

    pub fn can_undo(&self) -> bool {
        !self.history.is_empty()
    }

    pub fn choose(&mut self, choice: Choice) {
        self.decide(vec![self.position], |ruling| ruling.choice = Some(choice));
    }

    pub fn keep_alike(&mut self) {
        let alike = std::iter::once(self.position).chain(self.others_alike()).collect();
        self.decide(alike, |ruling| ruling.choice = Some(Choice::Keep));
    }

    /// The other unsettled items that have no marked word but those of the current one.
    pub fn others_alike(&self) -> impl Iterator<Item = usize> {
        let words = self.current().map(Item::words).unwrap_or_default();
        (0..self.items.len()).filter(move |&other| {
            let item = &self.items[other];
            other != self.position && !item.is_settled() && item.words().is_subset(&words)
        })
    }

    pub fn cut_part(&mut self, part: &Range<usize>) {
        self.decide(vec![self.position], |ruling| {
            ruling.parts.push(part.clone());
            ruling.choice = None;
        });
    }

    pub fn undo(&mut self) {
        for (position, ruling) in self.history.pop().into_iter().flatten().rev() {
            self.items[position].ruling = ruling;
            self.position = position;
        }
    }

    pub fn go(&mut self, direction: Direction) {
        self.position = match direction {
            Direction::Backward => self.position.saturating_sub(1),
            Direction::Forward => (self.position + 1).min(self.items.len()),
        };
    }

    pub fn rulings(&self) -> Rulings {
        let decided = self.items.iter().filter(|item| item.ruling != Ruling::default());
        decided
            .map(|item| ((item.suspect.unit, item.suspect.text.clone()), item.ruling.clone()))
            .collect()
    }

    /// Moves on to the next item that is unsettled, which may be the same one.
    fn decide(&mut self, positions: Vec<usize>, change: impl Fn(&mut Ruling)) {
        if self.current().is_none() {
            return;
        }
        let earlier = positions.into_iter().map(|position| {
            let earlier = self.items[position].ruling.clone();
            change(&mut self.items[position].ruling);
            (position, earlier)
        });
        let earlier = earlier.collect();
        self.history.push(earlier);
        let mut onward = self.position..self.items.len();
        self.position =
            onward.find(|&next| !self.items[next].is_settled()).unwrap_or(self.items.len());
    }
}
