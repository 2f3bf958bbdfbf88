//! The `browse` screen: the pairs of an unblinded session, with the arms named.
//!
//! The treatment is always on the left, whichever side a reviewer saw it on.

mod details;
mod filter;
#[rustfmt::skip]
mod keys;
mod open_pair;
mod outcomes;
#[cfg(test)]
mod tests;
mod update;
mod view;

use anyhow::{Result, ensure};
use filter::Filter;
pub use keys::Action;
use open_pair::OpenPair;
use outcomes::Outcomes;

use crate::organiser::results::{Flaw, Results};
use crate::organiser::study::{CaseNumber, PairNumber};
use crate::reviewer::screen::reader::Preferences;
use crate::terminal::pane::Pane;
use crate::terminal::picker::Picker;

pub struct Browse<'a> {
    results: &'a Results,
    outcomes: Outcomes,
    filter: Filter,
    /// The pairs that pass the filter, in order. The open pair is one of them.
    listed: Vec<PairNumber>,
    open: OpenPair<'a>,
    mode: Mode,
    /// A passage to bring into view, once the panes have the size that they are drawn at.
    wanted_passage: Option<usize>,
    /// It is shown until the next key.
    message: Option<String>,
    areas: view::Areas,
}

enum Mode {
    Reading,
    /// In the list of flaws and cuts, with the chosen one in view.
    Passages(Picker),
    Pairs(Picker),
    /// `None` stands for all the cases.
    Cases(Picker, Vec<Option<CaseNumber>>),
    Details(Box<Pane>),
}

impl<'a> Browse<'a> {
    pub fn new(results: &'a Results) -> Result<Self> {
        ensure!(results.index.pairs().len() > 0, "this session has no pair to show");
        Self::at(results, PairNumber(0))
    }

    /// Opens the pair of a flaw, with the flaw chosen.
    pub fn at_flaw(results: &'a Results, flaw: &Flaw) -> Result<Self> {
        let mut screen = Self::at(results, flaw.pair)?;
        if let Some(index) = screen.open.position_of(flaw) {
            screen.choose_passage(index);
        }
        Ok(screen)
    }

    fn at(results: &'a Results, pair: PairNumber) -> Result<Self> {
        Ok(Self {
            results,
            outcomes: Outcomes::of(results)?,
            filter: Filter::default(),
            listed: results.index.pairs().map(|pair| pair.number).collect(),
            open: OpenPair::load(results, pair, Preferences::default())?,
            mode: Mode::Reading,
            wanted_passage: None,
            message: None,
            areas: view::Areas::default(),
        })
    }

    /// The open pair's index among those that are listed.
    fn position(&self) -> usize {
        self.listed.partition_point(|&pair| pair < self.open.number)
    }

    fn turn_to(&mut self, pair: PairNumber) -> Result<()> {
        if pair != self.open.number {
            self.open = OpenPair::load(self.results, pair, self.open.reader.preferences())?;
        }
        self.mode = Mode::Reading;
        Ok(())
    }

    fn passing(&self, filter: Filter) -> Vec<PairNumber> {
        let pairs = self.results.index.pairs();
        let passing = pairs.filter(|pair| filter.admits(pair.case, &self.outcomes[pair.number]));
        passing.map(|pair| pair.number).collect()
    }

    /// A filter that would leave no pair is refused, so that there is always one to show.
    fn apply(&mut self, filter: Filter) -> Result<()> {
        let listed = self.passing(filter);
        let stays = listed.contains(&self.open.number);
        match listed.first() {
            None => {
                self.mode = Mode::Reading;
                let wanted = filter.describe(self.results, &self.outcomes);
                self.say(format_args!("No pair is like that: {wanted}."));
                return Ok(());
            }
            Some(_) if stays => self.mode = Mode::Reading,
            Some(&first) => self.turn_to(first)?,
        }
        (self.filter, self.listed) = (filter, listed);
        Ok(())
    }

    fn choose_passage(&mut self, index: usize) {
        let list = Picker::new(index, self.open.passages.len());
        if list.length == 0 {
            return self.say("No flaw is cited on this pair, and nothing was cut from it.");
        }
        self.wanted_passage = Some(list.chosen);
        self.mode = Mode::Passages(list);
    }

    pub fn say(&mut self, message: impl ToString) {
        self.message = Some(message.to_string());
    }

    /// Waits for all background work.
    #[cfg(test)]
    pub fn finish(&mut self) {
        self.open.reader.finish();
    }
}
