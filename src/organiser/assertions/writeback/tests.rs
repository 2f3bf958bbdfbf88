use std::fs;

use serde_json::{Value, json};
use tempfile::TempDir;

use super::*;
use crate::base::document::Document;
use crate::organiser::grading::{
    Assertion, AssertionId, Cases, FileFilter, Kind, Pattern, Rule, Script,
};
use crate::organiser::study::CaseFacts;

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

/// A session whose only assertion is written. By default its one case is "c", with the id 2 and
/// the prompt "Two".
struct Session {
    cases: Vec<CaseFacts>,
    /// Every case has these.
    outputs: reviewed::Outputs,
    quoted: Option<&'static str>,
    map: BTreeMap<CaseNumber, &'static str>,
}

fn case(id: &str, source_id: &str, prompt: &str) -> CaseFacts {
    let (id, source_id, prompt) = (id.into(), Some(source_id.into()), prompt.into());
    CaseFacts { id, source_id, prompt, ..CaseFacts::default() }
}

impl Session {
    fn of(cases: Vec<CaseFacts>) -> Self {
        Self { cases, outputs: Vec::new(), quoted: None, map: BTreeMap::new() }
    }

    fn with_runs(runs: &[&[(&str, &str)]]) -> Self {
        let files = |run: &&[(&str, &str)]| {
            run.iter().map(|&(path, text)| Document::new(path, text)).collect()
        };
        Self { outputs: runs.iter().map(files).collect(), ..Self::of(vec![case("c", "2", "Two")]) }
    }

    /// Returns the preview, and checks that a second write would change nothing.
    fn write(&self, path: &Path, assertion: &Assertion) -> Result<String> {
        let quoted = self.quoted.map(|path| (AssertionId(1), [path.to_owned()].into()));
        let reviewed = Reviewed {
            session: "s".to_owned(),
            cases: self.cases.iter().collect(),
            read_outputs: Box::new(|_| Ok(self.outputs.clone())),
            quoted_files: quoted.into_iter().collect(),
        };
        let saved = [Saved { id: AssertionId(1), assertion: assertion.clone() }];
        let plan = || Plan::of(Destination::given(path, &reviewed)?, &reviewed, &saved, &self.map);
        let first = plan()?;
        first.apply()?;
        assert_eq!(plan()?.paths().count(), 0);
        Ok(first.preview())
    }
}

fn write(path: &Path, assertion: &Assertion) -> Result<String> {
    Session::with_runs(&[]).write(path, assertion)
}

fn read(folder: &TempDir, name: &str) -> String {
    fs::read_to_string(folder.path().join(name)).unwrap()
}

#[track_caller]
fn assert_says(outcome: Result<String>, words: &str) {
    let text = outcome.unwrap_or_else(|error| format!("refused: {error:#}"));
    assert!(text.contains(words), "{text}");
}

fn written(name: &str, text: &str, assertion: &Assertion) -> Result<String> {
    let folder = folder(&[(name, text)]);
    write(&folder.path().join(name), assertion)?;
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
fn a_long_list_is_edited_as_a_short_one_is() {
    let prompt = |number: usize| format!("Task {number}");
    let is_reviewed = |number: &usize| !number.is_multiple_of(7);
    let file = |with_new: bool| {
        let entry = |number| match with_new && is_reviewed(&number) {
            true => json!({"prompt": prompt(number), "assertions": ["Old", "New"]}),
            false => json!({"prompt": prompt(number), "assertions": ["Old"]}),
        };
        format!("{:#}\n", json!({"evals": (0..=700).map(entry).collect_vec(), "last": 1}))
    };
    let folder = folder(&[("evals.json", &file(false))]);
    let cases = (0..=700).filter(is_reviewed).map(|number| case("c", "c", &prompt(number)));
    let path = folder.path().join("evals.json");
    Session::of(cases.collect()).write(&path, &assertion("New", None)).unwrap();
    assert_eq!(read(&folder, "evals.json"), file(true));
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
    assert_says(written("evals.json", reused, &new), "--map c=ID");
    assert_says(written("evals.json", reused, &new), "2 or #1  Reused");
    let mapped = Session { map: [(CaseNumber(0), "2")].into(), ..Session::with_runs(&[]) };
    mapped.write(&folder(&[("evals.json", reused)]).path().join("evals.json"), &new).unwrap();
}

#[test]
fn a_shortened_prompt_is_known_by_its_id_but_a_changed_one_is_not() {
    let write = |id: &str, prompt: &str| {
        let file =
            r#"[{"id": 3, "prompt": "Sort the list of names, and keep the order of ties."}]"#;
        let case = CaseFacts { source_id: None, ..case(id, "", prompt) };
        let folder = folder(&[("evals.json", file)]);
        Session::of(vec![case]).write(folder.path(), &assertion("New", None))
    };
    assert_says(write("eval-3-sort", "Sort the list of na..."), "Known by its id");
    assert_says(write("eval-3", ""), "\"New\"");
    assert_says(write("eval-3", "Reverse the list of names"), "refused: cannot place");
    assert_says(write("eval-4", "Sort the list"), "refused: cannot place");
}

#[test]
fn cases_that_cannot_be_placed_are_named_all_at_once() {
    let folder = folder(&[("evals.json", r#"[{"id": 9, "prompt": "Other"}]"#)]);
    let session = Session::of(["a", "b", "c"].map(|id| case(id, "1", id)).into());
    let error = session.write(folder.path(), &assertion("New", None)).unwrap_err().to_string();
    assert!(["a", "b", "c"].iter().all(|id| error.contains(&format!("--map {id}=ID"))), "{error}");
}

#[test]
fn a_file_keeps_its_own_key_and_its_items_their_type() {
    let after = |before: &str| {
        let text = written("evals.json", before, &assertion("New", None)).unwrap();
        serde_json::from_str::<Value>(&text).unwrap()
    };
    assert_eq!(
        after(r#"{"prompt": "Two", "assertions": null}"#),
        json!({"prompt": "Two", "assertions": ["New"]})
    );
    assert_eq!(
        after(r#"{"test_cases": [{"Prompt": "Two"}, {"Prompt": "One", "Assertions": ["Old"]}]}"#)["test_cases"]
            [0],
        json!({"Prompt": "Two", "Assertions": ["New"]})
    );
    let new_type = |items: Value| {
        let case = after(&json!({"prompt": "Two", "assertions": items}).to_string());
        case["assertions"].as_array().unwrap().last().unwrap().clone()
    };
    let typed = |kind: &str| json!({"text": "Old", "type": kind});
    assert_eq!(
        new_type(json!([typed("llm_judge"), typed("code"), typed("code")]))["type"],
        "llm_judge"
    );
    assert_eq!(new_type(json!([typed("content")]))["type"], "content");
    assert_eq!(
        new_type(json!([{"text": "Old", "type": "contains", "value": "x"}])),
        json!({"text": "New", "type": "llm"})
    );
}

#[test]
fn a_pattern_and_a_script_go_where_run_finds_them() {
    let folder = folder(&[("evals.json", "{\n  \"prompt\": \"Two\"\n}\n")]);
    let after = |assertion: &Assertion| {
        write(&folder.path().join("evals.json"), assertion).unwrap();
        serde_json::from_str::<Value>(&read(&folder, "evals.json")).unwrap()
    };
    after(&assertion("Old", Some((Kind::Contains, "first", None))));
    let case = after(&assertion("Old", Some((Kind::NotRegex, r"import \*", Some("*.py")))));
    assert_eq!(case["expectations"], json!(["Old"]));
    assert_eq!(
        case["patterns"],
        json!([{"text": "Old", "kind": "not-regex", "value": r"import \*", "files": "*.py"}])
    );
    let case =
        after(&Assertion { rule: Rule::Script(Script::new("make test")), ..replacing("Old") });
    assert_eq!((&case["expectations"], &case["patterns"]), (&json!(["New"]), &json!([])));
    assert_eq!(case["checks"], json!([{"text": "New", "command": "make test"}]));
}

#[test]
fn a_list_that_only_shares_the_name_of_ours_is_left_alone() {
    let folder = folder(&[("evals.json", r#"[{"prompt": "Two", "patterns": ["observer"]}]"#)]);
    let new = assertion("New", Some((Kind::Contains, "x", None)));
    assert_says(write(folder.path(), &new), "wording alone where `patterns` means something else");
    assert!(read(&folder, "evals.json").contains(r#""patterns": ["observer"]"#));
}

#[test]
fn of_two_cases_files_the_one_that_holds_the_assertions_is_edited() {
    let bare = r#"{"evals": [{"id": 2, "prompt": "Two"}]}"#;
    let full = r#"{"evals": [{"id": 2, "prompt": "Two", "assertions": ["Old"]}]}"#;
    let folder = folder(&[("evals/evals.json", bare), ("evals/evals_with_assertions.json", full)]);
    write(folder.path(), &assertion("New", None)).unwrap();
    assert_eq!(read(&folder, "evals/evals.json"), bare);
    assert!(read(&folder, "evals/evals_with_assertions.json").contains("New"));
}

#[test]
fn each_skill_gets_its_own_cases_though_their_ids_and_prompts_agree() {
    let file = r#"{"evals": [{"id": 1, "prompt": "Help"}]}"#;
    let folder = folder(&[("git/evals/evals.json", file), ("sql/evals/evals.json", file)]);
    let of_sql = CaseFacts { skill: Some("sql".into()), ..case("sql-1", "1", "Help") };
    Session::of(vec![of_sql]).write(folder.path(), &assertion("New", None)).unwrap();
    assert_eq!(read(&folder, "git/evals/evals.json"), file);
    assert!(read(&folder, "sql/evals/evals.json").contains("New"));
}

#[test]
fn a_workspace_has_each_cases_own_files_edited_and_the_rest_named() {
    let (one, two) = (r#"{"prompt": "One"}"#, r#"{"eval_id": 2, "assertions": []}"#);
    let folder = folder(&[
        ("iteration-2/a/eval_metadata.json", one),
        ("iteration-10/a/eval_metadata.json", one),
        ("iteration-10/a/prompt.md", "One"),
        ("iteration-10/b/with_skill/eval_metadata.json", two),
        ("iteration-10/b/with_skill/outputs/eval_metadata.json", two),
        ("iteration-10/b/without_skill/eval_metadata.json", two),
        ("iteration-10/b/without_skill/outputs/answer.md", ""),
    ]);
    let session =
        Session::of(vec![case("a", "1", "One"), case("b", "2", "Two"), case("z", "3", "?")]);
    let new = assertion("New", None);
    let one_case = folder.path().join("iteration-10/a/eval_metadata.json");
    assert_says(session.write(&one_case, &new), "no file here (for b and z).");
    assert_says(session.write(folder.path(), &new), "no file here (for z).");
    for (name, is_edited) in [
        ("iteration-2/a", false),
        ("iteration-10/a", true),
        ("iteration-10/b/with_skill", true),
        ("iteration-10/b/with_skill/outputs", false),
        ("iteration-10/b/without_skill", true),
    ] {
        let text = read(&folder, &format!("{name}/eval_metadata.json"));
        assert_eq!(text.contains("New"), is_edited, "{name}");
    }
}

#[test]
fn cases_in_json_lines_or_yaml_are_edited_in_place() {
    let new = assertion("New", Some((Kind::Contains, "x", None)));
    let before = "{\"prompt\": \"One\"}\r\n\r\n{\"prompt\": \"Two\", \"assertions\": []}\r\n";
    let after = written("cases.jsonl", before, &new).unwrap();
    let lines = after.split("\r\n").collect_vec();
    assert_eq!((lines.len(), lines[0]), (4, "{\"prompt\": \"One\"}"));
    assert_eq!(serde_json::from_str::<Value>(lines[2]).unwrap()["patterns"][0]["value"], "x");

    let before = "evals:\n  - prompt: Two\n    assertions:\n      - Old # why\n  - prompt: One\n";
    let added = "# why\n      - \"New\"\n    patterns:\n      - text: \"New\"\n        \
                 kind: \"contains\"\n        value: \"x\"";
    assert_eq!(written("evals.yaml", before, &new).unwrap(), before.replace("# why", added));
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
    write(&folder.path().join("config.yaml"), &assertion("Says {{name}}", None)).unwrap();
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
    assert_says(write(shared, "x", None), "anchor");
    let script = Assertion { rule: Rule::Script(Script::new("true")), ..assertion("New", None) };
    assert_says(written("tests.yaml", "- vars: {q: Two}", &script), "for a script");
}

#[test]
fn unusual_yaml_is_written_or_its_cause_named() {
    let new = assertion("New", Some((Kind::Contains, "x", None)));
    for before in [
        "- vars: {q: Two}\n  assert: [\n    {type: is-json} # why\n  ]\n",
        "- vars: {q: Two}\n  assert: [\n    {type: is-json}, # why [sic]\n    # and more\n  ]\n",
        "- vars: {q: Two}\n  assert: [ # none yet\n  ]\n",
        "- vars:\n    q: |+\n      Two\n\n\n- vars: {q: One}\n",
        "- vars: {q: Two}\n  assert:\n    - type: contains\n      value: |+\n        a\n\n",
        "---\ntests:\n  - vars: {q: Two}\n---\n",
    ] {
        assert_says(written("tests.yaml", before, &new), "value: \"x\"");
    }
    let two = "- vars: {q: Two}\n---\n- vars: {q: One}\n";
    assert_says(written("tests.yaml", two, &new), "several YAML documents");
}

#[test]
fn promptfoo_matches_an_object_as_the_back_test_did_and_a_threshold_is_pointed_out() {
    let folder = folder(&[("tests.yaml", "- vars: {q: Two}\n  threshold: 0.5\n")]);
    let session = Session::with_runs(&[&[("answer.json", "{\n  \"status\": \"ok\"\n}")]]);
    let new = assertion("New", Some((Kind::Contains, "\"status\": \"ok\"", None)));
    assert_says(
        session.write(&folder.path().join("tests.yaml"), &new),
        "`threshold: 0.5` (for c).",
    );
    assert!(read(&folder, "tests.yaml").contains("JSON.stringify(output, null, 2)"));
}

#[test]
fn a_plugin_grader_reads_the_file_that_matched_or_was_quoted() {
    let grader = |session: &Session, assertion: Assertion| {
        session.write(folder(&[("two/prompt.md", "Two")]).path(), &assertion)
    };
    let run = [("answer.md", "It has a timeout."), ("src/fetch.py", "get(timeout=5)")];
    let mut session = Session::with_runs(&[&run]);
    let regex = |value, files| assertion("New", Some((Kind::Regex, value, files)));
    let [target, focus] =
        ["target", "focus"].map(|key| format!("{key}: {{source: file, path: \"src/fetch.py\"}}"));
    assert_says(grader(&session, regex(r"timeout=\d", None)), &target);
    assert_says(grader(&session, regex("timeout", Some("fetch.py"))), &target);
    assert_says(grader(&session, regex("timeout", Some("*.py"))), &target);
    assert_says(grader(&session, regex("has a", None)), "will read only the last message");
    let several = "could be about answer.md and src/fetch.py";
    assert_says(grader(&session, regex("timeout", None)), several);
    assert_says(grader(&session, assertion("New", None)), several);
    let of_code = Rule::Grader(FileFilter::new(Some("*.py")).unwrap());
    assert_says(grader(&session, Assertion { rule: of_code, ..assertion("New", None) }), &focus);
    session.quoted = Some("src/fetch.py");
    assert_says(grader(&session, assertion("New", None)), &focus);

    let session = Session::with_runs(&[&run, &run[..1]]);
    let ban = assertion("New", Some((Kind::NotContains, "get(", None)));
    assert_says(grader(&session, ban), "fail every run that does not write src/fetch.py");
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
    )
    .unwrap();
    assert_eq!(
        grader("review-no-wildcard.md"),
        "---\n# blindpair session s, assertion 1: No wildcard\ntype: regex\npattern: \"[Aa]\\x2d\\x2d\\x2d\"\n\
         match: not_contains\ntarget: {source: file, path: \"a.sol\"}\n---\n"
    );
    write(folder.path(), &assertion("Is kind", None)).unwrap();
    assert!(grader("review-is-kind.md").ends_with("type: llm\n---\nIs kind\n"));
    assert!(
        write(folder.path(), &assertion("Any", Some((Kind::Contains, "a", Some("*.sol")))))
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
    let plan = Plan { edits: vec![Edit::of_file(&path).unwrap()], notes: Notes::default() };
    fs::write(&path, "edited meanwhile").unwrap();
    assert!(plan.apply().is_err());
    assert_eq!(fs::read_to_string(path).unwrap(), "edited meanwhile");
}
