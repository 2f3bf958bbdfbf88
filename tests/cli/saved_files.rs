//! The samples in `examples/`, saved again as people really save them.

use std::fs;

use itertools::Itertools;
use serde_json::Value;

use crate::checkout;
use crate::support::{Project, verdict};

fn example(name: &str) -> String {
    fs::read_to_string(checkout(&format!("examples/{name}"))).unwrap()
}

fn in_other_encodings(text: &str) -> Vec<Vec<u8>> {
    let marked = format!("\u{feff}{text}");
    let utf16 = |bytes: fn(u16) -> [u8; 2]| marked.encode_utf16().flat_map(bytes).collect();
    vec![
        marked.clone().into(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
        format!("\n{text}\n\n").into(),
    ]
}

fn as_other_tables(text: &str) -> Vec<Vec<u8>> {
    let mut reader = csv::ReaderBuilder::new().has_headers(false).from_reader(text.as_bytes());
    let rows = reader
        .records()
        .map(|row| row.unwrap().iter().map(str::to_owned).collect_vec())
        .collect_vec();
    let saved = |delimiter: u8, change: &dyn Fn(&mut Vec<Vec<String>>)| {
        let mut rows = rows.clone();
        change(&mut rows);
        let mut writer = csv::WriterBuilder::new()
            .delimiter(delimiter)
            .terminator(csv::Terminator::CRLF)
            .flexible(true)
            .from_writer(Vec::new());
        rows.iter().for_each(|row| writer.write_record(row).unwrap());
        writer.into_inner().unwrap()
    };
    let mut tables = in_other_encodings(text);
    tables.extend([
        format!("```csv\n{text}```\n").into(),
        text.replace(",1,", ",1.0,").into(),
        saved(b',', &|rows| rows[2][0] = rows[2][0].to_uppercase()),
        saved(b'\t', &|_| {}),
        saved(b';', &|rows| {
            rows.iter_mut()
                .flatten()
                .filter(|cell| cell.parse::<f64>().is_ok())
                .for_each(|cell| *cell = cell.replace('.', ","))
        }),
        saved(b',', &|rows| {
            rows[0].iter_mut().for_each(|name| *name = format!(" {} ", name.to_uppercase()))
        }),
        saved(b',', &|rows| rows.insert(0, vec!["Results, spring".to_owned()])),
        saved(b',', &|rows| rows.insert(2, vec![String::new(); rows[0].len()])),
    ]);
    tables
}

/// Names are compared in lower case, since a header's spelling is kept.
fn check(name: &str, copies: Vec<Vec<u8>>, outcome: impl Fn(&Project) -> String) {
    let outcome_of = |bytes: &[u8]| {
        let project = Project::new();
        project.write(name, bytes);
        project.write("clean.jsonl", example("runs.jsonl"));
        outcome(&project).to_lowercase()
    };
    let clean = outcome_of(example(name).as_bytes());
    for (number, copy) in copies.iter().enumerate() {
        assert_eq!(outcome_of(copy), clean, "copy {number} of {name}");
    }
}

fn texts_and_figures(project: &Project, source: &str) -> String {
    project.ok(&format!("new {source} --name s --reviewers ana --seed 1"));
    let pairs = project.lines("pairs s --as ana");
    let texts = pairs
        .iter()
        .map(|pair| format!("{} {} {}", pair["task"], pair["left"], pair["right"]))
        .sorted()
        .join("\n");
    project.ok("unblind s --force");
    texts
        + &project.json("report s --format json")["cost"].to_string()
        + &project.ok("export s lift")
}

#[test]
fn runs_as_json() {
    let text = example("runs.jsonl");
    let rows = text.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()).collect_vec();
    let mut copies = in_other_encodings(&text);
    copies.extend(
        [
            text.replace('\n', "\r\n"),
            format!("{:#}", Value::from(rows)),
            text.replace("\"run\"", r#""extra": NaN, "cut": "\ud83d", "Run ""#),
        ]
        .map(String::into_bytes),
    );
    check("runs.jsonl", copies, |project| texts_and_figures(project, "runs.jsonl"));
}

#[test]
fn runs_as_a_table() {
    check("runs.csv", as_other_tables(&example("runs.csv")), |project| {
        texts_and_figures(project, "runs.csv")
    });
}

#[test]
fn pairs_as_a_table() {
    let source = "pairs.csv --treatment with_guide --baseline baseline";
    check("pairs.csv", as_other_tables(&example("pairs.csv")), |project| {
        texts_and_figures(project, source)
    });
}

#[test]
fn labels() {
    let line = "agree labels.csv --humans first,second --judges judge --json";
    check("labels.csv", as_other_tables(&example("labels.csv")), |project| project.ok(line));
}

#[test]
fn a_judges_verdicts() {
    check("judge.csv", as_other_tables(&example("judge.csv")), |project| {
        project.ok("new clean.jsonl --name s --reviewers ana --seed 1");
        project.ok("judge s --name j --from judge.csv");
        project.review("s", "ana", |pair| verdict(pair, "left"));
        project.ok("unblind s");
        project.json("report s --format json")["judges"][1]["rate"].to_string()
    });
}

#[test]
fn a_checklist() {
    check("planted.csv", as_other_tables(&example("planted.csv")), |project| {
        project.ok("new clean.jsonl --name s --reviewers ana");
        project.ok("checklist s --from planted.csv --force");
        project
            .lines("pairs s --as ana")
            .iter()
            .map(|pair| pair["assertions"].to_string())
            .sorted()
            .join("\n")
    });
}

#[test]
fn verdicts() {
    let project = Project::with_session(1);
    for copy in in_other_encodings(&format!(
        "{}\r\n",
        verdict(&project.lines("pairs s --as ana")[0], " Left ")
    )) {
        project.write("v.jsonl", copy);
        assert!(project.ok("submit s --as ana v.jsonl").contains("Saved 1 line"));
    }
}

#[test]
fn what_is_broken_is_named_by_file_line_and_cause() {
    let project = Project::new();
    for (bytes, cause) in [
        (&b"case,arm,output\n1,baseline,a\n1,new,\"open\n2,new,b\n"[..], "quote"),
        (b"case,run,arm,output\n1,1,baseline,a\n1,1,baseline,b\n1,1,new,c\n", "run"),
        (b"case,arm,output\n1,baseline,a\n1,new,caf\xe9\n", "UTF-8"),
    ] {
        project.write("broken.csv", bytes);
        for part in ["broken.csv", "line 3", cause] {
            project.refuses("new broken.csv", part);
        }
    }
}
