//! Settling suspects: on the screen, all by cutting, and with a model.

use rusqlite::Connection;
use serde_json::Value;

use crate::support::{Project, for_the_treatment, study};
#[cfg(unix)]
use crate::{screen::SIZE, scrubbing::Study, support::terminal::Terminal};

/// No safe rule cuts this sentence.
pub const SUSPECT: &str = "The skill wants a zebra in it.";

/// The session `s`, in which each pair has one suspect.
pub fn with_suspects(pairs: usize) -> Project {
    let mut rows = study(pairs);
    for row in rows.iter_mut().filter(|row| row["arm"] == "with_skill") {
        row["output"] = format!("{}\n{SUSPECT}\n", row["output"].as_str().unwrap()).into();
    }
    Project::with_rows(&rows)
}

pub fn times_in_the_bytes(project: &Project, text: &str) -> usize {
    String::from_utf8_lossy(&project.read("sessions/s/review.db")).matches(text).count()
}

fn decisions(project: &Project) -> String {
    let key = Connection::open(project.path("sessions/s/key.db")).unwrap();
    let sql = "SELECT group_concat(DISTINCT decision || ' by ' || decided_by) FROM vetting";
    key.query_row(sql, [], |row| row.get(0)).unwrap()
}

#[test]
fn cutting_all_leaves_no_byte_of_the_text_and_the_key_can_restore_it() {
    let project = with_suspects(40);
    assert_eq!(project.json("vet s --json")["suspects"], 40);
    let outcome = project.json("vet s --cut-all --json");
    assert!(outcome["suspects"] == 0 && outcome["cut"] == 40);
    assert_eq!(times_in_the_bytes(&project, "zebra"), 0);
    assert_eq!(decisions(&project), "cut by cut_all");
    project.review_and_unblind(for_the_treatment);
    project.ok("assertions add s --text 'Has a zebra' --contains zebra");
    assert_eq!(project.json("report s --format json")["preference"]["treatment"], 80);
}

#[test]
fn a_pair_that_anyone_has_begun_is_left_alone() {
    let submit_one = |project: &Project| {
        project.write_lines("v.jsonl", &[for_the_treatment(&project.lines("pairs s --as ana")[0])]);
        project.ok("submit s --as ana v.jsonl");
    };
    let forget_other_answers = |project: &Project| {
        let pair = &project.lines("pairs s --as ana")[0]["pair"];
        let key = Connection::open(project.path("sessions/s/key.db")).unwrap();
        key.execute("DELETE FROM judge_answer WHERE pair <> ?", [pair.as_str()]).unwrap();
    };
    let project = with_suspects(3);
    project.copy("sessions", "before");
    let left_alone = |begin: &dyn Fn(&Project)| {
        project.copy("before", "sessions");
        begin(&project);
        let outcome = project.json("vet s --cut-all --json");
        assert_eq!(outcome["suspects"], outcome["pairs_left_alone"]);
        assert_eq!(outcome["suspects"], times_in_the_bytes(&project, SUSPECT));
        outcome["suspects"].clone()
    };
    assert_eq!(left_alone(&submit_one), 1);
    assert_eq!(left_alone(&|project| drop(project.ok("pack s --for ana --out packet"))), 3);
    if cfg!(unix) {
        project.write("judge.sh", r#"cat >/dev/null; echo '{"choice": "tie"}'"#);
        let judge_one = |project: &Project| {
            project.ok("judge s --name j --command 'sh judge.sh'");
            forget_other_answers(project);
        };
        assert_eq!(left_alone(&judge_one), 1);
    }
}

#[test]
fn other_commands_give_the_number_and_name_vet_only_while_it_can_act() {
    let project = with_suspects(2);
    for said in [project.ok("new runs.jsonl --name t"), project.ok("status s")] {
        assert!(said.contains("2 unsettled suspects") && said.contains("blindpair vet"), "{said}");
    }
    let packed = project.run("pack s --for ana --out packet").err;
    for said in [packed, project.ok("status s")] {
        assert!(said.contains("2 unsettled suspects") && !said.contains("blindpair vet"), "{said}");
    }
    assert_eq!(project.json("status s --json")["suspects"], 2);
    assert_eq!(project.json("status packet --json")["suspects"], Value::Null);
    assert!(!Project::with_session(1).ok("status s").contains("suspect"));
}

#[test]
fn without_a_terminal_the_screen_is_refused_only_if_there_is_something_to_show() {
    with_suspects(1).refuses("vet s", "--cut-all");
    assert!(Project::with_session(1).ok("vet s").contains("No suspect"));
}

#[cfg(unix)]
fn vet_with_reply(project: &Project, reply: &Value) -> Value {
    project.write("reply.json", reply.to_string());
    project.json("vet s --json --command 'cat >> asked.txt; cat reply.json'")
}

#[cfg(unix)]
#[test]
fn a_model_finds_a_rule_that_the_task_does_not_hold_and_is_not_told_the_arm() {
    let study = Study::new("numbered-rule", "");
    // The search finds the rule that is cited ("根据规则"), and not the two that are only named.
    assert_eq!(study.project.json("vet s --json")["suspects"], 1);
    let outcome =
        vet_with_reply(&study.project, &serde_json::json!({"cut": ["（规则7 + 规则2）"]}));
    assert_eq!(outcome["outputs_read"], 2);
    // In so short an output the text is over a tenth, so it is found and left for a person.
    assert!(outcome["refused"] == 1 && outcome["suspects"] == 2);
    let asked = String::from_utf8(study.project.read("asked.txt")).unwrap();
    assert!(asked.contains("规则7") && !asked.contains("_skill") && !asked.contains("garden"));
    study.project.ok("vet s --cut-all");
    study.lacks(&["规则7"]).shows(&["三月翻土"]);
}

#[cfg(unix)]
#[test]
fn a_model_reads_each_output_once_and_what_it_passes_over_stays_a_suspect() {
    let study = Study::new("stumps", "");
    let before = study.project.json("vet s --json")["suspects"].as_u64().unwrap();
    let reply = serde_json::json!({"cut": ["using the garden-planner skill"]});
    study.project.write("reply.json", "No JSON here.");
    let ran = study.project.run("vet s --command 'cat >> asked.txt; cat reply.json'");
    assert!(ran.err.contains("2 outputs"), "{}", ran.err);
    let outcome = vet_with_reply(&study.project, &reply);
    assert!(outcome["cut"] == 2 && outcome["suspects"] == before - 2, "{outcome}");
    study.shows(&["The layout has been successfully created. It has three beds."]);
    assert_eq!(vet_with_reply(&study.project, &reply)["outputs_read"], 0);
}

#[cfg(unix)]
#[test]
fn the_screen_keeps_cuts_and_leaves_a_pair_out() {
    let vet = |project: &Project, key: &str| {
        let mut terminal = Terminal::open(project, "vet s", SIZE);
        terminal.wait_for("0 of 1 settled").press(key).wait_for("Every suspect is settled");
        assert!(terminal.press("q").wait_for_exit());
        assert_eq!(project.json("vet s --json")["suspects"], 0);
    };
    for (key, times, decision) in [("x", 0, "cut by screen"), ("k", 2, "keep by screen")] {
        let project = with_suspects(2);
        vet(&project, key);
        assert_eq!(
            (times_in_the_bytes(&project, "zebra"), &*decisions(&project)),
            (times, decision)
        );
    }
    let mut rows = study(3);
    rows[0]["output"] = "I could not read the skill, so there is no answer.".into();
    let project = Project::with_rows(&rows);
    vet(&project, "L");
    assert_eq!(times_in_the_bytes(&project, "no answer"), 0);
    assert_eq!(project.json("status s --json")["pairs"], 2);
    project.review_and_unblind(for_the_treatment);
    assert!(project.ok("report s").contains("left out in vetting"));
}
