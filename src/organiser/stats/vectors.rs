//! Every figure against values from independent libraries, and against public labels.

use itertools::Itertools;
use serde::Serialize;
use serde_json::{Value, from_value, json};

use super::*;
use crate::organiser::study::{Arm, ByArm};

const DATA: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../shared/data");

/// Expected figures that the report has no use for.
const UNUSED: [&str; 6] =
    ["alpha_ordinal", "fleiss_kappa", "gwet_ac1", "published_index", "agreement", "n_eff"];

/// Compares what `compute` makes of each input of a family with all that is expected of it.
fn check(family: &str, compute: impl Fn(&Value) -> Value) {
    let file = std::fs::read(format!("{DATA}/statistics-vectors.json")).unwrap();
    let all: Value = serde_json::from_slice(&file).unwrap();
    for vector in all["vectors"][family].as_array().unwrap() {
        let found = compute(&vector["input"]);
        for (figure, expected) in vector["expected"].as_object().unwrap() {
            assert!(
                UNUSED.contains(&figure.as_str()) || same(&found[figure], &expected["value"]),
                "{family} {}: {figure} is {}, not {expected}",
                vector["name"],
                found[figure],
            );
        }
    }
}

fn same(found: &Value, expected: &Value) -> bool {
    match expected {
        Value::Number(_) => {
            found.as_f64().is_some_and(|found| (found - number(expected)).abs() < 1e-9)
        }
        Value::Array(items) => {
            items.iter().enumerate().all(|(index, item)| same(&found[index], item))
        }
        Value::Object(fields) => fields
            .iter()
            .all(|(name, field)| UNUSED.contains(&name.as_str()) || same(&found[name], field)),
        _ => found == expected,
    }
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

fn count(value: &Value) -> usize {
    value.as_u64().unwrap() as usize
}

fn numbers(value: &Value) -> Vec<f64> {
    from_value(value.clone()).unwrap()
}

fn cases(input: &Value) -> Scores {
    Scores::of(&from_value::<Vec<Vec<f64>>>(input["cases"].clone()).unwrap())
}

fn value(rate: Option<Rate>) -> Option<f64> {
    rate.map(|rate| rate.value)
}

fn bounds(rate: Option<Rate>) -> Option<[f64; 2]> {
    rate.map(|rate| [rate.low, rate.high])
}

fn full(rate: Option<Rate>) -> impl Serialize {
    rate.map(|_| json!({"estimate": value(rate), "interval": bounds(rate)}))
}

fn winner(lean: Lean) -> &'static str {
    match (lean.is_decisive(), lean.rate.value > 0.5) {
        (false, _) => "none",
        (true, true) => "T",
        (true, false) => "C",
    }
}

/// Numbers for names, in order of first use.
fn numbering() -> impl FnMut(&Value) -> usize {
    let mut seen = std::collections::HashMap::new();
    move |name| {
        let next = seen.len();
        *seen.entry(name.to_string()).or_insert(next)
    }
}

fn names() -> Vec<String> {
    (0..20).map(|rater| rater.to_string()).collect()
}

#[test]
#[ignore = "needs ../shared"]
fn rates_and_tests() {
    check("wilson", |input| {
        let hits = Scores::of_hits(count(&input["successes"]), count(&input["n"]));
        json!({"interval": bounds(hits.pooled())})
    });
    check("case_wilson", |input| {
        let scores = cases(input);
        let rate = if input["pooled"] == true { scores.pooled() } else { scores.per_case() };
        json!({"result": full(rate)})
    });
    check("sign_flip", |input| {
        let scores = numbers(&input["case_scores"]).into_iter().enumerate();
        json!({"p": Lean::of(&scores.collect()).unwrap().p_value})
    });
    check("winner", |input| {
        let lean = Lean::of(&cases(input)).unwrap();
        json!({"win_rate": full(Some(lean.rate)), "p": lean.p_value, "winner": winner(lean)})
    });
    check("blinding", |input| {
        let [right, wrong, unsure] = ["right", "wrong", "dont_know"].map(|key| count(&input[key]));
        let Blind { index, state } = Blind::of_counts(right, wrong, unsure);
        json!({"index": value(index), "interval": bounds(index), "state": state})
    });
}

#[test]
#[ignore = "needs ../shared"]
fn agreement() {
    check("agreement", |input| {
        let (mut case, mut label) = (numbering(), numbering());
        let item = |(index, row): (usize, &Value)| {
            let given = row.as_array().unwrap().iter().enumerate();
            let given = given.filter(|(_, name)| !name.is_null());
            Item::new(
                input["case"].get(index).map_or(index, &mut case),
                given.map(|(rater, name)| (rater, Vote::For(label(name)))).collect(),
            )
        };
        let items = input["ratings"].as_array().unwrap().iter().enumerate().map(item);
        let found = Agreement::of(&items.collect_vec(), &names());
        json!({
            "percent": full(found.percent),
            "alpha_nominal": value(found.alpha),
            "alpha_interval": bounds(found.alpha),
            "cohen_kappa": found.kappa.first().and_then(|kappa| kappa.value),
        })
    });
}

#[test]
#[ignore = "needs ../shared"]
fn gates() {
    check("gate", |input| {
        let threshold: Threshold = input["threshold"].to_string().parse().unwrap();
        let hits = cases(input);
        json!({
            "state": threshold.gate(&hits),
            "rate": full(hits.pooled()),
            "more_cases": threshold.more_cases(&hits),
        })
    });
    check("assertions", |input| {
        let found = Confusion::of_counts(["tp", "fn", "fp", "tn"].map(|key| count(&input[key])));
        let (tpr, tnr) = (found.passes.rate, found.fails.rate);
        json!({
            "tpr": value(tpr), "tnr": value(tnr), "tpr_rate": full(tpr), "tnr_rate": full(tnr),
            "state": found.gate,
        })
    });
}

#[test]
#[ignore = "needs ../shared"]
fn costs() {
    check("t_quantile", |input| json!({"t": difference::t_quantile(number(&input["df"]))}));
    check("cost", |input| {
        let found = Difference::between(
            &numbers(&input["treatment_case_means"]),
            &numbers(&input["control_case_means"]),
        );
        let interval = found.interval.map(|interval| [interval.low, interval.high]);
        json!({"difference": found.mean, "ratio": found.ratio, "interval": interval})
    });
}

/// One case a pair, each with one reviewer who picks the given arm.
fn sample_of(winners: impl IntoIterator<Item = Arm>) -> Sample {
    let pair = |(case, winner)| Pair {
        case,
        longer: None,
        reviews: vec![Review {
            rater: 0,
            left: Arm::Treatment,
            vote: Vote::For(winner),
            guess: None,
        }],
        ..Pair::default()
    };
    Sample(winners.into_iter().enumerate().map(pair).collect())
}

#[test]
#[ignore = "needs ../shared"]
fn a_judges_position() {
    check("position", |input| {
        let judged = |key: &str, pick: fn(Arm) -> Arm| {
            let orders = ByArm::from_fn(|left| Answer::Vote(Vote::For(pick(left))));
            vec![Some(Judgement::BothOrders(orders)); count(&input[key])]
        };
        let judgements = [
            judged("left_twice", |left| left),
            judged("right_twice", Arm::other),
            judged("consistent", |_| Arm::Treatment),
        ]
        .concat();
        let found = sample_of(vec![Arm::Treatment; judgements.len()]).judge_position(&judgements);
        json!({"left_rate": full(found.left_rate), "p": found.p_value})
    });
}

fn study(input: &Value) -> (Sample, Vec<Option<Judgement>>) {
    let arm = |name: &Value| match name.as_str()? {
        "T" => Some(Arm::Treatment),
        "C" => Some(Arm::Baseline),
        _ => None,
    };
    let (mut case, mut rater) = (numbering(), numbering());
    let mut review = |review: &Value| {
        let left = arm(&review["left_arm"]).unwrap();
        let vote = |side: &str| match side {
            "left" => Vote::For(left),
            "right" => Vote::For(left.other()),
            _ => Vote::Tie,
        };
        Review {
            rater: rater(&review["reviewer"]),
            left,
            vote: vote(review["verdict"].as_str().unwrap()),
            guess: review["guess"].as_str().map(vote),
        }
    };
    let pair = |pair: &Value| {
        let lengths = ByArm { treatment: count(&pair["len_T"]), baseline: count(&pair["len_C"]) };
        let answer = pair["judge"].as_str().map(|name| match name {
            "invalid" => Answer::Unreadable,
            _ => Answer::Vote(arm(&pair["judge"]).into()),
        });
        let pair = Pair {
            case: case(&pair["case"]),
            longer: Arm::BOTH.into_iter().find(|&arm| lengths[arm] > lengths[arm.other()]),
            reviews: pair["reviews"].as_array().unwrap().iter().map(&mut review).collect(),
            ..Pair::default()
        };
        (pair, answer.map(Judgement::Once))
    };
    let (pairs, judgements) = input["pairs"].as_array().unwrap().iter().map(pair).unzip();
    (Sample(pairs), judgements)
}

fn matching(sample: &Sample, judgements: &[Option<Judgement>]) -> Matching {
    let items = sample.0.iter().map(Pair::item).collect_vec();
    let answers = judgements.iter().map(|judgement| judgement.map(Judgement::answer));
    Matching::of(&items, answers, Threshold::USUAL)
}

#[test]
#[ignore = "needs ../shared"]
fn whole_studies() {
    check("study", |input| {
        let (sample, judgements) = study(input);
        let lean = Lean::of(&sample.wins()).unwrap();
        let agreement = Agreement::of(&sample.0.iter().map(Pair::item).collect_vec(), &names());
        let (position, blind) = (sample.position(), sample.blind(|_| true));
        let judge = matching(&sample, &judgements);
        let more = judge.more_items.zip(judge.rate);
        json!({
            "win_rate": full(Some(lean.rate)), "p": lean.p_value, "winner": winner(lean),
            "agreement_percent": full(agreement.percent),
            "agreement_alpha_nominal": value(agreement.alpha),
            "agreement_alpha_interval": bounds(agreement.alpha),
            "agreement_cohen_kappa": agreement.kappa[0].value,
            "left_rate": full(position.left_rate), "position_p": position.p_value,
            "human_longer": full(sample.length().longer_rate),
            "judge_excess_length_p": sample.judge_length(&judgements).p_value,
            "judge_human": full(judge.like_for_like),
            "gate_state": judge.match_gate, "gate_rate": full(judge.rate),
            "gate_more_cases": more.map(|(pairs, rate)| pairs * rate.cases / judge.judged),
            "blind_index": value(blind.index), "blind_interval": bounds(blind.index),
            "blind_state": blind.state,
        })
    });
}

#[test]
#[ignore = "needs ../shared"]
fn llmbars_judges_get_their_position_tests_and_gates() {
    let mut file = csv::Reader::from_path(format!("{DATA}/labels/llmbar/labels.csv")).unwrap();
    let rows = file.records().map(Result::unwrap).collect_vec();
    let arm = |label: &str| Some(Arm::BOTH[label.parse::<usize>().ok()? - 1]);
    let answer = |label| arm(label).map_or(Answer::Unreadable, |arm| Answer::Vote(Vote::For(arm)));
    for (set, judge, both_right, p_value, gate) in [
        ("Natural", "GPT-4", 93, 1.0, Gate::Pass),
        ("Natural", "ChatGPT", 67, 0.000_103_7, Gate::Fail),
        ("Natural", "PaLM2", 73, 0.041_39, Gate::Fail),
        ("Neighbor", "GPT-4", 101, 0.5078, Gate::Fail),
        ("Neighbor", "ChatGPT", 7, 6.678e-8, Gate::Fail),
    ] {
        let rows = rows.iter().filter(|row| (&row[0], &row[1]) == (set, judge));
        let sample = sample_of(rows.clone().map(|row| arm(&row[3]).unwrap()));
        let orders =
            rows.map(|row| ByArm { treatment: answer(&row[4]), baseline: answer(&row[5]) });
        let judgements = orders.map(Judgement::BothOrders).map(Some).collect_vec();
        let found = matching(&sample, &judgements);
        assert_eq!((found.matches, found.match_gate), (both_right, gate), "{set} {judge}");
        let found = sample.judge_position(&judgements).p_value.unwrap();
        assert!((found / p_value - 1.0).abs() < 1e-3, "{set} {judge}: {found}");
    }
}
