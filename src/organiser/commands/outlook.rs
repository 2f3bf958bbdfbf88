//! What `status`, `collect` and `unblind` all say: the work that is in no figure, and the splits.

use itertools::Itertools;

use crate::base::words::{count, list};
use crate::organiser::session::Status;
use crate::reviewer::{Location, Phase, WhyUncounted};

/// Whole lines, or nothing if there is nothing to say.
pub fn outlook(status: &Status, location: &Location) -> String {
    uncounted(status, location) + &splits(status, location)
}

fn uncounted(status: &Status, location: &Location) -> String {
    if status.uncounted.is_empty() {
        return String::new();
    }
    let mut said = "Kept, but in no figure:\n".to_owned();
    let by_reviewer = status.uncounted.iter().into_group_map_by(|work| &work.reviewer);
    for (reviewer, work) in by_reviewer.into_iter().sorted_by_key(|(reviewer, _)| *reviewer) {
        let kinds = work.into_iter().map(|work| (work.standing, &work.pair)).unique();
        let kinds = kinds.counts_by(|(why, _)| why).into_iter().sorted().map(|(why, pairs)| {
            let what = match why {
                WhyUncounted::Unconfirmed => "unconfirmed work",
                WhyUncounted::Diverged => "conflicting verdicts",
                WhyUncounted::Late => "late work",
                WhyUncounted::Superseded => "superseded work",
            };
            format!("{what} on {}", count(pairs, "pair"))
        });
        said += &format!("  {reviewer} has {}\n", list(kinds));
    }
    let is_drafted = status.uncounted.iter().any(|work| work.standing == WhyUncounted::Unconfirmed);
    if is_drafted && status.phase == Phase::Verdicts {
        said += "  Unconfirmed work counts once its reviewer confirms a verdict on that pair.\n";
    }
    if status.unblinded && !location.is_packet() {
        said += &format!("  To read it: blindpair export {} uncounted\n", location.argument());
    }
    said
}

fn splits(status: &Status, location: &Location) -> String {
    let Some(splits @ 1..) = status.splits else {
        return String::new();
    };
    let (splits, session) = (count(splits, "split"), location.argument());
    if status.phase == Phase::Discussion || status.is_discussed {
        return format!("The verdicts had {splits}, reopened for discussion.\n");
    }
    let how = if status.unblinded { "no longer blind" } else { "still blind" };
    format!("The verdicts have {splits}. To talk them over, {how}: blindpair discuss {session}\n")
}
