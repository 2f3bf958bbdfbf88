//! How long a review takes, and which flags would bring a long one to about an hour.

use itertools::Itertools;

use super::since::Origin;
use crate::base::words::duration;
use crate::organiser::study::{BlindCase, ByArm, Warning};

/// Reading with care, at about 400 words a minute.
const CHARACTERS_A_MINUTE: usize = 2400;
/// In minutes, as are the next two.
const HOUR: usize = 60;
const ABOUT_AN_HOUR: usize = 75;
const LONG: usize = 90;

#[derive(strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
enum Code {
    LongReview,
}

pub struct Workload {
    reviewers: usize,
    cases: Vec<CaseLoad>,
}

/// The characters that there are to read in one case.
struct CaseLoad {
    task: usize,
    /// `None` stands for a carried pair, which nobody reads.
    pairs: Vec<Option<usize>>,
}

impl Workload {
    pub fn new(reviewers: usize) -> Self {
        Self { reviewers, cases: Vec::new() }
    }

    pub fn add(&mut self, case: &BlindCase, origins: &[Origin]) {
        if case.pairs.is_empty() {
            return;
        }
        let length = |(pair, origin): (&ByArm<usize>, &Origin)| {
            let both = pair.map(|run| case.runs[run].characters());
            (!origin.is_carried()).then_some(both.treatment + both.baseline)
        };
        self.cases.push(CaseLoad {
            task: case.task.first().map_or(0, |prompt| prompt.characters()),
            pairs: case.pairs.iter().zip(origins).map(length).collect(),
        });
    }

    /// For one reviewer to read every pair.
    pub fn minutes(&self) -> usize {
        self.minutes_for_first(usize::MAX)
    }

    pub fn minutes_each(&self) -> usize {
        self.share(self.minutes())
    }

    /// With only the first `runs` pairs of each case, and a minute each for flaws and the verdict.
    fn minutes_for_first(&self, runs: usize) -> usize {
        let (mut characters, mut pairs) = (0, 0);
        for case in &self.cases {
            let lengths = case.pairs.iter().take(runs).flatten().collect_vec();
            if !lengths.is_empty() {
                pairs += lengths.len();
                characters += case.task + lengths.into_iter().sum::<usize>();
            }
        }
        characters.div_ceil(CHARACTERS_A_MINUTE) + pairs
    }

    /// Each pair goes to two reviewers, or to the only one.
    fn share(&self, minutes: usize) -> usize {
        (minutes * 2).div_ceil(self.reviewers.max(2))
    }

    pub fn warning(&self) -> Option<Warning> {
        if self.minutes_each() <= LONG {
            return None;
        }
        let (flags, minutes) = self.shortened()?;
        let message = format!(
            "This is about {} of reading for each reviewer. To bring it to about {}, make the \
             session again with: {flags}",
            duration(self.minutes_each()),
            duration(minutes)
        );
        Some(Warning::new(Code::LongReview, message))
    }

    /// The flags, and the minutes that they leave. Runs go first, since cases tell more.
    fn shortened(&self) -> Option<(String, usize)> {
        let most_runs = self.cases.iter().map(|case| case.pairs.len()).max()?;
        let each = |runs| self.share(self.minutes_for_first(runs));
        let fewer_runs = (1..most_runs).collect_vec();
        // The list counts from 1, so the number of those that fit is also the largest of them.
        let runs = fewer_runs.partition_point(|&runs| each(runs) <= ABOUT_AN_HOUR).max(1);
        let (mut flags, mut minutes) = (Vec::new(), each(runs));
        if runs < most_runs {
            flags.push(format!("--max-runs {runs}"));
        }
        if minutes > ABOUT_AN_HOUR && self.cases.len() > 1 {
            let sample = (self.cases.len() * HOUR / minutes).max(1);
            flags.push(format!("--sample {sample}"));
            minutes = (minutes * sample).div_ceil(self.cases.len());
        }
        (!flags.is_empty()).then(|| (flags.join(" "), minutes))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Every pair takes ten minutes.
    fn workload(reviewers: usize, cases: usize, runs: usize) -> Workload {
        let case = |_| CaseLoad { task: 0, pairs: vec![Some(9 * CHARACTERS_A_MINUTE); runs] };
        Workload { reviewers, cases: (0..cases).map(case).collect() }
    }

    #[test]
    fn runs_are_given_up_before_cases() {
        let shortened = |cases, runs| workload(2, cases, runs).shortened().unwrap();
        assert_eq!(shortened(3, 5), ("--max-runs 2".to_owned(), 60));
        assert_eq!(shortened(12, 3), ("--max-runs 1 --sample 6".to_owned(), 60));
        assert_eq!(shortened(40, 1), ("--sample 6".to_owned(), 60));
    }

    #[test]
    fn a_review_is_long_by_each_reviewers_share() {
        assert!(workload(2, 12, 1).warning().is_some());
        assert!(workload(4, 12, 1).warning().is_none());
    }

    #[test]
    fn carried_pairs_take_no_time() {
        let mut workload = workload(1, 1, 1);
        workload.cases.push(CaseLoad { task: 1_000_000, pairs: vec![None] });
        assert_eq!(workload.minutes(), 10);
    }

    #[test]
    fn one_long_pair_cannot_be_shortened() {
        let case = CaseLoad { task: 0, pairs: vec![Some(200 * CHARACTERS_A_MINUTE)] };
        assert_eq!(Workload { reviewers: 2, cases: vec![case] }.warning(), None);
    }
}
