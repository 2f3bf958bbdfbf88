use std::io::{Cursor, Write};

use super::*;

/// The flags of the command that an error ends with.
fn suggested_flags(request: &Request) -> String {
    let message = refusal(request);
    let (_, flags) =
        message.split_once("\n  blindpair new ").unwrap_or_else(|| panic!("{message}"));
    flags.replace(['\'', '"'], "")
}

#[test]
fn whether_objects_are_files_is_decided_once_for_the_column() {
    let answers = Study::sample(&["json-answer.jsonl"]);
    assert_eq!(Arm::BOTH.map(|arm| answers.cases[0].run(arm).paths()), [["answer.json"]; 2]);

    let row = |case, arm, path: &str| json!({"case": case, "arm": arm, "output": {path: "text"}});
    let files = Study::of_rows(&[
        row(1, "new", "a.py"),
        row(1, "baseline", "LICENSE"),
        row(2, "new", "b.py"),
    ]);
    assert_eq!(files.case("1").run(Baseline).paths(), ["LICENSE"]);
}

#[test]
fn a_suggested_command_makes_pairs_of_answers_and_not_of_ids() {
    let request = request(samples(), &["answer-ids/new.jsonl", "answer-ids/baseline.jsonl"]);
    assert_eq!(suggested_flags(&request), "--column case=question_id --column output=text");
    let study = Study::read(&with_columns(request, &["case=question_id", "output=text"]));
    assert_eq!(study.prompts(), ["Capital of France?"]);
    assert_eq!(study.cases[0].texts(), ["The capital is Paris.", "Paris is the capital."]);
}

#[test]
fn a_dotted_path_reaches_an_answer_in_a_list() {
    let row = |id: &str, answer: &str| {
        json!({"answer_id": id, "question_id": 1, "choices": [{"index": 0, "turns": [answer]}]})
            .to_string()
    };
    let folder = folder(&[
        ("new.jsonl", &row("Zq81n", "It is Paris.")),
        ("baseline.jsonl", &row("Zq81b", "It is Lyon.")),
    ]);
    let request = request(&folder, &["new.jsonl", "baseline.jsonl"]);
    assert_eq!(
        suggested_flags(&request),
        "--column case=question_id --column output=choices.0.turns"
    );
    for path in ["output=choices.0.turns", "output=choices.-1.turns.0"] {
        let study = Study::read(&with_columns(request.clone(), &["case=question_id", path]));
        assert_eq!(study.cases[0].texts(), ["It is Paris.", "It is Lyon."]);
    }
    assert!(
        refusal(&with_columns(request, &["output=choices.1.turns"]))
            .contains("no column choices.1.turns")
    );
}

#[test]
fn no_command_is_suggested_where_none_gives_pairs() {
    for table in ["row_id,hash\n1,a81f\n2,b92e\n", "case,arm\nc,new\nc,baseline\n"] {
        let folder = folder(&[("t.csv", table)]);
        let message = refusal(&request(&folder, &["t.csv"]));
        assert!(message.contains("Its columns are") && !message.contains("blindpair"), "{message}");
    }
}

#[test]
fn a_file_with_a_header_alone_is_named() {
    let folder = folder(&[("new.csv", "case,output\n"), ("baseline.csv", "case,output\nc,a\n")]);
    assert!(refusal(&request(&folder, &["new.csv", "baseline.csv"])).ends_with("new.csv"));
}

#[test]
fn an_answer_in_an_object_in_a_message_is_the_answer() {
    let request = request(samples(), &["nested-answer/new.jsonl", "nested-answer/baseline.jsonl"]);
    let study = Study::read(&with_columns(request, &["case=uid", "output=messages"]));
    assert_eq!(study.case("u1").texts(), ["The capital is Paris.", "Paris is the capital."]);
}

#[test]
fn rows_are_found_under_any_key() {
    let request = request(samples(), &["rows-under-a-key.json"]);
    let flags = "--column prompt=input_text --treatment output_text_a --baseline output_text_b";
    assert_eq!(suggested_flags(&request), flags);
    let request = Request { treatment: Some("output_text_a".to_owned()), ..request };
    let request = with_columns(with_baseline(request, "output_text_b"), &["prompt=input_text"]);
    assert_eq!(Study::read(&request).cases[0].texts(), ["Paris.", "Lyon."]);
}

#[test]
fn a_packed_file_is_named_for_what_it_is() {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    zip.start_file("c/with_skill/outputs/a.md", zip::write::SimpleFileOptions::default()).unwrap();
    zip.write_all(b"x").unwrap();
    let folder = folder(&[]);
    write(&folder, "workspace.zip", zip.finish().unwrap().into_inner());
    write(&folder, "runs.jsonl.gz", b"\x1f\x8b\x08\x00\x00\x00\x00\x00\x00\x03\xab");
    assert!(
        refusal(&request(&folder, &["workspace.zip"]))
            .contains("a zip archive of other files; unpack")
    );
    assert!(refusal(&request(&folder, &["runs.jsonl.gz"])).contains("packed with gzip; unpack"));
}

#[test]
fn lower_is_better_turns_a_score_round_within_its_range() {
    let folder = folder(&[("t.csv", "case,arm,output,edits\nc,new,a,2\nc,baseline,b,9\n")]);
    let turned = |name: &str| Request {
        lower_is_better: vec![name.to_owned()],
        ..with_columns(request(&folder, &["t.csv"]), &["score=edits"])
    };
    let study = Study::read(&turned("edits"));
    assert_eq!(Arm::BOTH.map(|arm| study.cases[0].run(arm).facts.score), [Some(9.0), Some(2.0)]);
    assert_eq!(refusal(&turned("edit")), "there is no score edit; the results have edits");
}

#[test]
fn the_pairs_of_a_table_are_counted_before_any_case_is_read() {
    let rows = "case,arm,output,error\nc,new,a,\nc,new,b,\nc,new,,429\nc,baseline,x,\nc,baseline,y,\nc,baseline,z,\n";
    let folder = folder(&[("t.csv", rows)]);
    let source = read(&request(&folder, &["t.csv"])).unwrap();
    assert_eq!(source.cases[0].pairs, 2);
}
