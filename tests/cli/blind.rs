//! Nothing that a reviewer holds tells the arm.

use std::collections::BTreeMap;

use itertools::Itertools;
use rusqlite::Connection;
use rusqlite::types::Value as Cell;

use crate::checkout;
use crate::support::{Project, for_the_treatment, side_with};

#[test]
fn no_arm_skill_or_case_is_named_in_a_reviewers_bytes() {
    let project = Project::new();
    project.copy(checkout("examples/demo"), "study");
    project.ok("new study/careful-code-workspace/iteration-1 --name s --reviewers ana,ben");
    project.ok("pack s --for ana --out packet");
    for file in ["sessions/s/review.db", "packet"] {
        let bytes = String::from_utf8_lossy(&project.read(file)).to_lowercase();
        for word in [
            "skill",
            "careful-code",
            "baseline",
            "treatment",
            "iteration",
            "unique-names",
            "removes repeated",
        ] {
            assert!(!bytes.contains(word), "{file} holds {word}");
        }
    }
}

/// No column of an output's row, and no comparison of its place or number with its partner's,
/// picks the treatment in more pairs than chance allows.
#[test]
fn no_field_or_row_order_tells_the_arm() {
    const PAIRS: usize = 400;
    let project = Project::with_session(PAIRS);
    project.ok("pack s --for ana --out packet");
    for file in ["sessions/s/review.db", "packet"] {
        let db = Connection::open(project.path(file)).unwrap();
        let sql = "SELECT one.text LIKE '%sound%', pair.id < 'n', pair.task % 2,
                one.rowid < two.rowid, one.bundle < two.bundle, one.bundle % 2, one.path < two.path,
                coalesce(one.size < two.size, 0), left_bundle = first, position % 2, position < 200
            FROM pair JOIN file one ON one.bundle = first JOIN file two ON two.bundle = second
            JOIN assignment ON assignment.pair = pair.id AND reviewer = 'ana'";
        let mut query = db.prepare(sql).unwrap();
        let width = query.column_count();
        let rows = query.query_map([], |row| {
            (0..width).map(|column| row.get::<_, Cell>(column)).collect::<Result<Vec<_>, _>>()
        });
        let rows = rows.unwrap().map(Result::unwrap).collect_vec();
        assert_eq!(rows.len(), PAIRS);
        for column in 1..width {
            let hits = rows.iter().filter(|row| row[0] == row[column]).count();
            // Six standard deviations: chance passes this once in 500 million.
            assert!(
                hits.abs_diff(PAIRS / 2) < 60,
                "{file}: column {column} tells the arm in {hits}"
            );
        }
    }
}

#[test]
fn sides_are_mirrored_balanced_and_shuffled() {
    let project = Project::with_session(41);
    let [ana, ben] = ["ana", "ben"].map(|name| {
        let pairs = project.lines(&format!("pairs s --as {name}"));
        pairs.iter().map(|pair| (pair["pair"].to_string(), side_with("sound", pair))).collect_vec()
    });
    assert!((20..=21).contains(&ana.iter().filter(|(_, side)| *side == "left").count()));
    assert!(ana.iter().zip(&ben).any(|(hers, his)| hers.0 != his.0));
    let ben = BTreeMap::from_iter(ben);
    assert!(ana.iter().all(|(pair, side)| ben[pair] != *side));
}

#[test]
fn nothing_is_shown_before_unblinding_and_only_its_own_key_opens_a_session() {
    let project = Project::with_session(3);
    project.review("s", "ana", for_the_treatment);
    for line in ["report s", "export s flaws", "findings s --json", "assertions list s"] {
        project.refuses(line, "still blind");
    }
    project.refuses("unblind s", "--force");
    project.ok("new runs.jsonl --name other --reviewers ana,ben");
    project.copy("sessions/s/key.db", "own-key");
    project.copy("sessions/other/key.db", "sessions/s/key.db");
    project.refuses("unblind s --force", "another session");
    project.copy("own-key", "sessions/s/key.db");
    let key = Connection::open(project.path("sessions/s/key.db")).unwrap();
    key.execute("UPDATE study SET treatment = baseline, baseline = treatment", []).unwrap();
    project.refuses("unblind s --force", "altered");
    assert_eq!(project.json("status s --json")["unblinded"], false);
}

#[test]
fn guesses_measure_the_blind() {
    let project = Project::with_session(20);
    project.review_and_unblind(|pair| {
        let mut verdict = for_the_treatment(pair);
        verdict["guess"] = verdict["choice"].clone();
        verdict
    });
    assert_eq!(project.json("report s --format json")["blind"]["state"], "identifiable");
}
