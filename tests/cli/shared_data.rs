//! Public results and labels, which lie in `../shared` and are no part of the project.

use std::fs;
use std::process::Command;

use itertools::Itertools;
use regex::Regex;
use rusqlite::Connection;
use serde_json::{Value, json};

use crate::checkout;
use crate::support::{Project, verdict};

const CONVEYANCING: &str = "conveyancing-skills/evals-workspace";
const GKE: &str = "gke-upgrades/workspace/iteration-32";
const AI_PM: &str = "ai-pm-skills/evals/workspace/iteration-1";
const KELET: &str = "kelet-skills/evals/workspace/iteration-1";
const SOCRATES: &str = "socrates-7/skills-workspace/iteration-1";

fn shared(path: &str) -> String {
    shlex::try_quote(checkout("../shared").join(path).to_str().unwrap()).unwrap().into_owned()
}

fn import(arguments: &str) -> (Project, Value) {
    let project = Project::new();
    let made = project.json(&format!("new {arguments} --name s --reviewers ana,ben --json"));
    (project, made)
}

fn workspace(path: &str) -> (Project, Value) {
    import(&shared(&format!("data/workspaces/{path}")))
}

fn every_workspace() -> Vec<String> {
    let conveyancing = [
        "iteration-1",
        "iteration-2",
        "iteration-3",
        "multi-model/claude-haiku",
        "multi-model/claude-sonnet",
        "multi-model/gemini-3-flash",
    ];
    let others = [
        GKE,
        AI_PM,
        KELET,
        SOCRATES,
        "gke-upgrades/workspace/iteration-1",
        "gke-upgrades/workspace/iteration-2",
    ];
    conveyancing
        .iter()
        .map(|set| format!("{CONVEYANCING}/{set}"))
        .chain(others.map(str::to_owned))
        .collect()
}

fn near(value: &Value, expected: f64) -> bool {
    (value.as_f64().unwrap() - expected).abs() < 0.00005
}

#[test]
#[ignore = "needs ../shared"]
fn each_workspace_gives_its_pairs_with_their_tasks() {
    let [sonnet, second] =
        ["multi-model/claude-sonnet", "iteration-2"].map(|set| format!("{CONVEYANCING}/{set}"));
    for (path, pairs, left_out) in [
        (&*sonnet, 19, 0),
        (&second, 8, 0),
        (GKE, 37, 3),
        (AI_PM, 10, 0),
        (KELET, 5, 0),
        (SOCRATES, 4, 0),
    ] {
        let (project, made) = workspace(path);
        assert_eq!(
            (made["pairs"].as_u64(), made["left_out"].as_array().unwrap().len()),
            (Some(pairs), left_out),
            "{path}"
        );
        assert!(project.lines("pairs s --as ana").iter().all(|pair| pair["task"] != ""), "{path}");
    }
    for (folder, sets) in [
        ("gke-upgrades/workspace", "3 sets"),
        (CONVEYANCING, "6 sets"),
        ("bg-skills-plugin-eval", "no answer text"),
    ] {
        Project::new()
            .refuses(&format!("new {}", shared(&format!("data/workspaces/{folder}"))), sets);
    }
}

#[test]
#[ignore = "needs ../shared"]
fn no_output_names_an_arm_or_the_skill_once_its_suspects_are_cut() {
    let tell = Regex::new(r"(?i)with(out)?[_ -]skill|\b(the|this|no|a|my) skill\b|skill\.md|skills?/|스킬 없이|references/|reference file|iteration-\d|/Users/|<tool_use>|lease impact advisor|sdlt-calculator").unwrap();
    for path in every_workspace() {
        let project = workspace(&path).0;
        project.ok("vet s --cut-all");
        let shown = project.lines("pairs s --as ana");
        let shown = shown.iter().flat_map(|pair| [&pair["left"], &pair["right"]]).join("\n");
        assert_eq!(
            tell.find_iter(&shown).map(|found| found.as_str()).collect_vec(),
            [""; 0],
            "{path}"
        );
    }
}

#[test]
#[ignore = "needs ../shared"]
fn scrubbing_leaves_nearly_every_character() {
    for (study, least) in [
        ("gke", 0.99),
        ("conveyancing", 0.99),
        ("ai-pm", 0.99),
        ("kelet", 0.98),
        ("socrates", 0.95),
    ] {
        let (mut cut, mut kept) = (0.0, 0.0);
        for path in every_workspace().iter().filter(|path| path.starts_with(study)) {
            let project = workspace(path).0;
            let key = Connection::open(project.path("sessions/s/key.db")).unwrap();
            let total = |sql| key.query_row(sql, [], |row| row.get::<_, f64>(0)).unwrap();
            cut += total(
                "SELECT total(length(value ->> 'original')) FROM scrubbed_file, json_each(cuts) WHERE value ->> 'kind' <> 'tool_markup'",
            );
            kept += total("SELECT total(characters) FROM run WHERE bundle IS NOT NULL");
        }
        println!("{study}: {:.2}% untouched", 100.0 * kept / (kept + cut));
        assert!(kept / (kept + cut) >= least, "{study}");
    }
}

#[test]
#[ignore = "needs ../shared"]
fn the_warnings_find_the_broken_arms() {
    for (path, code, words) in [
        (SOCRATES, "baseline_read_skill", "1 run"),
        (GKE, "saw_assertions", "37 runs"),
        (GKE, "cut_off", "2 outputs"),
        (AI_PM, "tell_language", "4 of 10"),
    ] {
        let made = workspace(path).1;
        let warning =
            made["warnings"].as_array().unwrap().iter().find(|warning| warning["code"] == code);
        assert!(warning.unwrap()["message"].as_str().unwrap().contains(words), "{code}");
    }
}

#[test]
#[ignore = "needs ../shared"]
fn one_assertion_changes_only_its_own_lines_of_each_cases_file() {
    for path in [&format!("{CONVEYANCING}/iteration-2"), GKE, AI_PM, KELET, SOCRATES] {
        let project = workspace(path).0;
        project.ok("unblind s --force");
        let key = Connection::open(project.path("sessions/s/key.db")).unwrap();
        let sql = "SELECT cases_file, id, prompt FROM study, eval_case ORDER BY number DESC";
        let (file, case, prompt): (String, String, String) =
            key.query_row(sql, [], |row| row.try_into()).unwrap();
        project.copy(&file, "evals.json");
        project.ok(&format!("assertions add s --text 'A new check' --case {case}"));
        project.ok("assertions write s --to evals.json --yes");
        let (before, after) = (
            fs::read_to_string(&file).unwrap(),
            String::from_utf8(project.read("evals.json")).unwrap(),
        );
        let mut rest = after.lines();
        assert!(
            before.lines().all(|old| rest.any(|new| new == old || new == format!("{old},"))),
            "{path}"
        );
        let cases: Value = serde_json::from_str(&after).unwrap();
        let changed = cases["evals"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|case| case.to_string().contains("A new check"));
        assert_eq!(
            changed.map(|case| case["prompt"].as_str().unwrap().trim()).collect_vec(),
            [prompt.trim()]
        );
    }
}

fn banned_by(pattern: &Value) -> regex::Regex {
    assert_eq!(pattern["kind"], "not-regex");
    regex::Regex::new(pattern["value"].as_str().unwrap()).unwrap()
}

#[test]
#[ignore = "needs ../shared"]
fn one_quoted_command_leads_to_a_pattern_for_it() {
    const COMMAND: &str = "gcloud container node-pools upgrade";
    let project = workspace(GKE).0;
    let pairs = project.lines("pairs s --as ana");
    for pair in pairs.iter().filter(|pair| pair["left"].to_string().contains(COMMAND)) {
        let mut line = verdict(pair, "right");
        let text = pair["left"][0]["text"].as_str().unwrap();
        let quote = text.lines().find(|line| line.contains(COMMAND));
        line["flaws"][0] = json!({"side": "left", "quote": quote, "note": "There is no such command", "serious": true});
        project.copy("sessions/s", "sessions/one");
        project.write_lines("v.jsonl", &[line]);
        project.ok("submit one --as ana v.jsonl");
        project.ok("unblind one --force");
        let pattern = &project.lines("findings one --json")[0]["draft"]["pattern"];
        let ban = banned_by(pattern);
        assert!(ban.is_match(&format!("{COMMAND} another-pool")), "{quote:?}");
        assert!(!ban.is_match("gcloud container node-pools update another-pool"), "{quote:?}");
    }
    let tested =
        project.json(&format!("assertions add one --text Uses --contains '{COMMAND}' --json"));
    assert_eq!(
        [&tested["treatment"], &tested["baseline"]],
        [&json!({"passed": 22, "total": 40}), &json!({"passed": 6, "total": 37})]
    );
}

#[test]
#[ignore = "needs ../shared"]
fn planted_defects_come_out_on_top_with_patterns_that_are_right_on_every_run() {
    const PLANTED: [(&str, [&str; 3]); 2] = [
        (
            r#"import "./ERC20.sol";"#,
            ["Wildcard import", "Pulls every symbol into scope", "Should name what it needs"],
        ),
        (
            "formatUnits(value, 18);",
            ["Hard-coded decimals", "Breaks for a six-digit token", "Ought to ask the contract"],
        ),
    ];
    let project = Project::new();
    let mut make = Command::new("python3");
    assert!(
        make.arg(checkout("../shared/tools/make_workspace.py"))
            .arg(project.path("study"))
            .args(["60", "4096", "--runs", "3"])
            .status()
            .unwrap()
            .success()
    );
    project.ok("new study --name s --reviewers ana,ben");
    let turn = std::cell::Cell::new(0);
    project.review_and_unblind(|pair| {
        let cited = ["left", "right"].into_iter().cartesian_product(PLANTED).filter(|(side, (line, _))| pair[side][0]["text"].as_str().unwrap().contains(line));
        let mut flaws = cited.map(|(side, (line, notes))| json!({"side": side, "quote": line, "note": notes[turn.replace(turn.get() + 1) % 3]})).collect_vec();
        if flaws.len() == 1 {
            flaws.push(json!({"side": "left", "quote": "# Result", "note": "A vague title"}));
        }
        if flaws.is_empty() { json!({"pair": pair["pair"], "skip": "No flaws found"}) } else { json!({"pair": pair["pair"], "choice": "tie", "flaws": flaws}) }
    });
    let truth: Vec<Value> = serde_json::from_slice(&project.read("study/truth.json")).unwrap();
    let top = project.lines("findings s --json");
    for (line, notes) in PLANTED {
        let pattern = &top[..2]
            .iter()
            .find(|finding| notes.contains(&finding["note"].as_str().unwrap()))
            .unwrap()["draft"]["pattern"];
        let ban = banned_by(pattern);
        for run in &truth {
            let text = String::from_utf8(
                project.read(&format!("study/{}/outputs/answer.md", run["run"].as_str().unwrap())),
            )
            .unwrap();
            assert_eq!(
                ban.is_match(&text),
                run["defects"].as_array().unwrap().contains(&line.into())
            );
        }
    }
}

#[test]
#[ignore = "needs ../shared"]
fn promptfoos_three_forms_give_the_same_pairs() {
    let texts = ["json", "jsonl", "csv"].map(|form| {
        let project = import(&format!(
            "{} --hide 'the style guide'",
            shared(&format!("data/platforms/promptfoo/results.{form}"))
        ))
        .0;
        let pairs = project.lines("pairs s --as ana");
        pairs
            .iter()
            .flat_map(|pair| {
                // The CSV has no prompts, so it also shows the variable that none of them uses.
                let question = pair["task"].as_str().unwrap().rsplit("**question:** ").next();
                ["left", "right"].map(|side| format!("{question:?} {}", pair[side]))
            })
            .sorted()
            .collect_vec()
    });
    assert_eq!(texts[0].len(), 12);
    assert!(texts.iter().all_equal(), "{texts:#?}");
}

#[test]
#[ignore = "needs ../shared"]
fn pandalm_imports_with_column_flags_alone() {
    let flags = "--treatment response1 --baseline response2 --column prompt=instruction --column prompt=input";
    let made = import(&format!("{} {flags}", shared("data/labels/pandalm/testset-v1.json"))).1;
    let left_out = made["left_out"].as_array().unwrap();
    assert_eq!(left_out.iter().filter(|run| run["reason"] == "nothing to read").count(), 54);
    assert_eq!(2 * made["pairs"].as_u64().unwrap() + left_out.len() as u64, 2 * 999);
}

#[test]
#[ignore = "needs ../shared"]
fn agree_gives_the_published_figures() {
    let project = Project::new();
    let labels = project.json(&format!(
        "agree {} --humans annotator1,annotator2,annotator3 --judges gpt-3.5 --case case --json",
        shared("data/labels/pandalm/labels.csv")
    ));
    let kappas = labels["agreement"]["kappa"].as_array().unwrap();
    assert!(
        kappas
            .iter()
            .zip_eq([0.8520, 0.8789, 0.8617])
            .all(|(kappa, published)| near(&kappa["value"], published))
    );
    assert!(near(&labels["agreement"]["alpha"]["value"], 0.8642));
    let judge = &labels["judges"][0];
    assert_eq!(
        json!([judge["matches"], judge["eligible"], judge["gate"]]),
        json!([692, 894, "fail"])
    );
    assert!(near(&judge["rate"]["low"], 0.7318) && near(&judge["rate"]["high"], 0.8114));
    for (agent, tpr, tnr, low) in [
        ("metagpt", 69.0 / 81.0, 268.0 / 285.0, 0.7585),
        ("gpt-pilot", 142.0 / 163.0, 175.0 / 203.0, 0.7876),
        ("openhands", 140.0 / 157.0, 190.0 / 209.0, 0.8151),
    ] {
        let labels = project.json(&format!(
            "agree {} --humans human --judges judge --case case --json",
            shared(&format!("data/labels/devai/{agent}.csv"))
        ));
        let judge = &labels["judges"][0];
        assert!(
            near(&judge["tpr"]["value"], tpr)
                && near(&judge["tnr"]["value"], tnr)
                && near(&judge["tpr"]["low"], low),
            "{agent}"
        );
        assert_eq!(judge["gate"], "not_enough_data");
    }
}
