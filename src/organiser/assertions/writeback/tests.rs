use std::fs;

use tempfile::TempDir;

use super::*;
use crate::organiser::grading::{Cases, Kind, Pattern, Rule};

fn assertion(wording: &str, pattern: Option<(Kind, &str, Option<&str>)>) -> Assertion {
    Assertion {
        wording: wording.to_owned(),
        rule: pattern.map_or_else(Rule::default, |(kind, value, files)| {
            Rule::Pattern(Pattern::new(kind, value, files).unwrap())
        }),
        cases: Cases::All,
        replaces: None,
        origin: None,
    }
}

fn replacing(old: &str) -> Assertion {
    Assertion { replaces: Some(old.to_owned()), ..assertion("New", None) }
}

fn folder(files: &[(&str, &str)]) -> TempDir {
    let folder = TempDir::new().unwrap();
    files.iter().for_each(|(name, text)| {
        crate::base::disk::replace(&folder.path().join(name), text.as_bytes()).unwrap()
    });
    folder
}

/// Writes to the case "c", whose id is 2 and whose prompt is "Two"; then checks that again is nothing.
fn write(path: &Path, assertion: &Assertion, map: &[(CaseNumber, &str)]) -> Result<()> {
    let case = CaseFacts {
        id: "c".to_owned(),
        source_id: Some("2".to_owned()),
        prompt: "Two".to_owned(),
        ..CaseFacts::default()
    };
    let saved = [Saved { id: AssertionId(1), assertion: assertion.clone() }];
    Plan::of(path, "s", &[&case], &saved, map)?.apply()?;
    assert_eq!(Plan::of(path, "s", &[&case], &saved, map)?.paths().count(), 0);
    Ok(())
}

fn written(name: &str, text: &str, assertion: &Assertion) -> Result<String> {
    let folder = folder(&[(name, text)]);
    write(&folder.path().join(name), assertion, &[])?;
    Ok(fs::read_to_string(folder.path().join(name))?)
}

#[test]
fn evals_json_keeps_its_key_item_shape_and_layout() {
    for (before, after) in [
        (
            r#"[{"prompt": "Two", "assertions": ["Old"]}]"#,
            r#"[{"prompt": "Two", "assertions": ["Old", "New"]}]"#,
        ),
        (
            "\u{feff}{\r\n\t\"prompt\": \"Two\", // why\r\n\t\"n\": 1.10\r\n}",
            "\u{feff}{\r\n\t\"prompt\": \"Two\", // why\r\n\t\"n\": 1.10,\r\n\t\"expectations\": [\"New\"]\r\n}",
        ),
        (
            "{\n \"prompt\": \"Two\",\n \"assertions\": [\n  {\"id\": 4, \"description\": \"Old\", \"check\": \"x\"}\n ]\n}",
            "{\n \"prompt\": \"Two\",\n \"assertions\": [\n  {\"id\": 4, \"description\": \"Old\", \"check\": \"x\"},\n  {\n   \"id\": 5,\n   \"description\": \"New\"\n  }\n ]\n}",
        ),
    ] {
        assert_eq!(written("evals.json", before, &assertion("New", None)).unwrap(), after);
    }
    let before =
        "{\n  \"prompt\": \"Two\",\n  \"expectations\": [\n    \"Old\",\n    \"Other\"\n  ]\n}";
    assert_eq!(
        written("evals.json", before, &replacing("Old")).unwrap(),
        before.replace("Old", "New")
    );
}

#[test]
fn a_case_is_found_by_id_and_prompt_else_a_unique_prompt_else_a_mapping() {
    let new = assertion("New", None);
    let changed = |text: &str| {
        written("evals.json", text, &new)
            .map(|text| text.split("prompt").position(|part| part.contains("New")))
    };
    assert_eq!(
        changed(r#"[{"id": 1, "prompt": "Two"}, {"id": 2, "prompt": "Two"}]"#).unwrap(),
        Some(2)
    );
    assert_eq!(
        changed(r#"[{"id": 1, "prompt": "Two"}, {"id": 2, "prompt": "Reused"}]"#).unwrap(),
        Some(1)
    );
    let reused = r#"[{"id": 2, "prompt": "Reused"}]"#;
    assert!(
        changed(reused)
            .unwrap_err()
            .to_string()
            .contains("--map c=ID, with one of:\n  2 or #1  Reused")
    );
    write(
        &folder(&[("evals.json", reused)]).path().join("evals.json"),
        &new,
        &[(CaseNumber(0), "2")],
    )
    .unwrap();
}

#[test]
fn promptfoo_yaml_gains_only_its_own_lines_in_any_layout() {
    const NOTE: &str = "# blindpair session s, assertion 1: New";
    let new = assertion("New", Some((Kind::NotContains, "a \"b\"", None)));
    for (before, after) in [
        (
            "# Keep\r\n- vars: {q: Two}\r\n  assert:\r\n  - type: is-json # why\r\n\r\n# Next\r\n- vars: {q: no}\r\n".to_owned(),
            format!("# Keep\r\n- vars: {{q: Two}}\r\n  assert:\r\n  - type: is-json # why\r\n  {NOTE}\r\n  - type: not-contains\r\n    value: \"a \\\"b\\\"\"\r\n\r\n# Next\r\n- vars: {{q: no}}\r\n"),
        ),
        (
            "tests:\n  - vars:\n      q: |\n        Two\nprompts: [x]".to_owned(),
            format!("tests:\n  - vars:\n      q: |\n        Two\n    assert:\n      {NOTE}\n      - type: not-contains\n        value: \"a \\\"b\\\"\"\nprompts: [x]"),
        ),
        ("- {vars: {q: Two}, assert: []}".to_owned(), r#"- {vars: {q: Two}, assert: [{type: not-contains, value: "a \"b\""}]}"#.to_owned()),
        ("- {vars: {q: Two}}\n".to_owned(), "- {vars: {q: Two}, assert: [{type: not-contains, value: \"a \\\"b\\\"\"}]}\n".to_owned()),
    ] {
        assert_eq!(written("tests.yaml", &before, &new).unwrap(), after);
    }
    let before = "- vars: {q: Two}\n  assert:\n    - type: llm-rubric\n      value: Old\n    - type: is-json\n";
    assert_eq!(
        written("tests.yaml", before, &replacing("Old")).unwrap(),
        before.replace("Old", "\"New\"")
    );
}

#[test]
fn a_config_leads_to_its_tests_file() {
    let folder = folder(&[
        ("config.yaml", "tests: file://tests.yaml\n"),
        ("tests.yaml", "- vars: {q: Two}\n"),
    ]);
    write(&folder.path().join("config.yaml"), &assertion("Says {{name}}", None), &[]).unwrap();
    assert!(
        fs::read_to_string(folder.path().join("tests.yaml"))
            .unwrap()
            .contains(r#""{% raw %}Says {{name}}{% endraw %}""#)
    );
}

#[test]
fn what_promptfoo_would_read_differently_is_escaped_or_refused() {
    let write = |text, value, files| {
        written("tests.yaml", text, &assertion("New", Some((Kind::Contains, value, files))))
    };
    assert!(
        write("- vars: {q: Two}", "file://x", None).unwrap().contains(r#"value: "file\\x3a//x""#)
    );
    assert!(
        format!("{:#}", write("- vars: {q: Two}", "x", Some("*.sol")).unwrap_err())
            .contains("file filter")
    );
    let shared =
        "- vars: {q: Two}\n  assert: &all\n    - type: is-json\n- vars: {q: One}\n  assert: *all\n";
    assert!(write(shared, "x", None).unwrap_err().to_string().contains("anchor"));
}

#[test]
fn a_plugin_case_gets_one_grader_file_for_each_assertion() {
    let folder = folder(&[
        ("deep/two/prompt.md", "---\nruns: 2\n---\nTwo\n"),
        ("one/case.yaml", "name: one\nexecution: {prompt: One}"),
    ]);
    let grader =
        |name| fs::read_to_string(folder.path().join("deep/two/graders").join(name)).unwrap();
    write(
        folder.path(),
        &assertion("No wildcard", Some((Kind::NotRegex, "(?i)a---", Some("a.sol")))),
        &[],
    )
    .unwrap();
    assert_eq!(
        grader("review-no-wildcard.md"),
        "---\n# blindpair session s, assertion 1: No wildcard\ntype: regex\npattern: \"[Aa]\\x2d\\x2d\\x2d\"\n\
         match: not_contains\ntarget: {source: file, path: \"a.sol\"}\n---\n"
    );
    write(folder.path(), &assertion("Is kind", None), &[]).unwrap();
    assert!(grader("review-is-kind.md").ends_with("type: llm\n---\nIs kind\n"));
    assert!(
        write(folder.path(), &assertion("Any", Some((Kind::Contains, "a", Some("*.sol")))), &[])
            .is_err()
    );
}

#[test]
fn json_lines_are_appended_but_never_to_other_data() {
    assert_eq!(
        written("a.jsonl", "{\"text\": \"Old\"}", &assertion("New", None)).unwrap().lines().count(),
        2
    );
    assert!(written("a.jsonl", "{\"arm\": \"baseline\"}\n", &assertion("New", None)).is_err());
}

#[test]
fn a_file_that_changed_after_the_preview_is_left_alone() {
    let folder = folder(&[("a.json", "old")]);
    let path = folder.path().join("a.json");
    let plan = Plan { edits: vec![Edit::of_file(&path).unwrap()], notes: Vec::new() };
    fs::write(&path, "edited meanwhile").unwrap();
    assert!(plan.apply().is_err());
    assert_eq!(fs::read_to_string(path).unwrap(), "edited meanwhile");
}
