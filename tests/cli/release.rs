//! What later releases must keep: stored files, commands, flags and JSON fields.

use itertools::Itertools;
use serde_json::Value;

use crate::checkout;
use crate::migration::format_1;
use crate::support::{Project, for_the_treatment};

#[test]
fn a_session_of_format_1_in_mid_review_opens_whole() {
    let project = format_1();
    insta::assert_snapshot!(
        project.ok("status mid-review --json") + &project.ok("pairs mid-review --as first")
    );
    #[cfg(unix)]
    crate::support::terminal::Terminal::open(
        &project,
        "review mid-review --as first",
        crate::screen::SIZE,
    )
    .wait_for("A half-typed no")
    .press("te\r")
    .wait_for("2 cited");
}

#[test]
fn a_packet_of_format_1_is_collected_whole() {
    let project = format_1();
    project.ok("collect mid-review sessions/second.blindpair");
    project.ok("unblind mid-review --force");
    insta::assert_snapshot!(
        project.ok("export mid-review verdicts") + &project.ok("export mid-review flaws")
    );
}

#[test]
fn an_unblinded_session_of_format_1_opens_whole() {
    let project = format_1();
    let shown =
        ["report unblinded --all", "assertions list unblinded", "findings unblinded --json"]
            .map(|line| project.ok(line));
    insta::assert_snapshot!(shown.join("\n"));
}

fn format_2() -> Project {
    let project = Project::new();
    project.copy(checkout("tests/fixtures/format-2"), "sessions");
    project
}

#[test]
fn a_discussion_of_format_2_opens_whole_and_takes_its_packet() {
    let project = format_2();
    let shown = [
        "status in-discussion --json",
        "pairs in-discussion --as third",
        "collect in-discussion sessions/third.blindpair",
        "unblind in-discussion",
        "export in-discussion flaws",
    ];
    insta::assert_snapshot!(shown.map(|line| project.ok(line)).join("\n"));
}

#[test]
fn a_second_round_of_format_2_opens_whole() {
    let project = format_2();
    let shown = ["report second-round", "export second-round verdicts"];
    insta::assert_snapshot!(shown.map(|line| project.ok(line)).join("\n"));
}

#[test]
fn every_command_keeps_its_help() {
    fn pages(project: &Project, command: &str) -> String {
        let page = project.ok(&format!("{command} --help")).replace("blindpair.exe", "blindpair");
        let listed = page.lines().take_while(|line| !["Arguments:", "Options:"].contains(line));
        let names = listed
            .filter_map(|line| line.strip_prefix("  ")?.split(' ').next())
            .filter(|name| !["", "help"].contains(name));
        page.clone()
            + &names
                .map(|name| format!("\n──── {}", pages(project, &format!("{command} {name}"))))
                .join("")
    }
    insta::assert_snapshot!(pages(&Project::new(), ""));
}

/// Each field's path and type, which stay the same whatever the draw.
fn shape(path: &str, value: &Value) -> Vec<String> {
    match value {
        Value::Object(fields) => fields
            .iter()
            .flat_map(|(name, value)| shape(&format!("{path}.{name}"), value))
            .collect(),
        Value::Array(items) if !items.is_empty() => {
            items.iter().flat_map(|item| shape(&format!("{path}[]"), item)).collect()
        }
        Value::Number(_) => vec![format!("{path}: number")],
        Value::String(_) => vec![format!("{path}: string")],
        Value::Bool(_) => vec![format!("{path}: boolean")],
        other => vec![format!("{path}: {other}")],
    }
}

#[test]
fn every_command_keeps_its_json() {
    let project = Project::new();
    project.write_lines("runs.jsonl", &crate::support::study(9)[1..]);
    project.copy(checkout("examples/labels.csv"), "labels.csv");
    let fields = |line: &str| {
        let fields = project
            .lines(line)
            .iter()
            .flat_map(|value| shape("  ", value))
            .sorted()
            .dedup()
            .join("\n");
        format!("{line}\n{fields}\n")
    };
    let before = [
        "new runs.jsonl --name s --reviewers ana,ben --seed 1 --json",
        "status s --json",
        "pairs s --as ana",
    ]
    .map(fields);
    project.review_and_unblind(for_the_treatment);
    let after = [
        "assertions add s --text Sound --contains sound --json",
        "assertions list s --json",
        "assertions check s runs.jsonl --json",
        "findings s --json",
        "report s --format json",
        "export s verdicts --format jsonl",
        "export s flaws --format jsonl",
        "export s lift --format jsonl",
        "agree labels.csv --humans first,second --judges judge --json",
    ]
    .map(fields);
    insta::assert_snapshot!(before.concat() + &after.concat());
}

#[test]
fn wrong_usage_exits_2_and_completions_name_the_commands() {
    let project = Project::new();
    assert_eq!(project.run("new").code, Some(2));
    assert_eq!(project.run("new runs.jsonl --min-flaws 1").code, Some(2));
    assert!(project.ok("completions bash").contains("unblind"));
}

#[test]
fn the_notices_cover_crates_and_what_they_bundle() {
    let notices = Project::new().ok("notices");
    for covered in ["- ratatui ", "Oniguruma", "Adobe Systems", "Permission is hereby granted"] {
        assert!(notices.contains(covered), "{covered}");
    }
}
