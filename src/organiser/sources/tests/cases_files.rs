use super::*;

const PROMPT: &str = "Plan my garden.";

/// A project with one run an arm of a case, in a workspace.
fn project(case: &str, files: &[(&str, &str)]) -> TempDir {
    let folder = folder(files);
    // The search for cases files ends at the root of a repository.
    write(&folder, ".git/HEAD", "");
    for arm in ["with_skill", "without_skill"] {
        write(&folder, &format!("{case}/{arm}/outputs/a.md"), arm);
    }
    folder
}

fn evals(id: u32, prompt: &str) -> String {
    json!({"evals": [{"id": id, "prompt": prompt, "assertions": [format!("Answers {prompt}")]}]})
        .to_string()
}

fn real_path(folder: &TempDir, path: &str) -> PathBuf {
    folder.path().join(path).canonicalize().unwrap()
}

#[test]
fn the_skill_and_its_cases_are_found_wherever_a_project_keeps_them() {
    let own =
        json!({"evals": [{"id": 1, "prompt": PROMPT, "files": ["evals/plot.md"]}]}).to_string();
    for skills in [
        "",
        "skills/",
        ".claude/skills/",
        ".agents/skills/",
        "plugins/home/skills/",
        "skills/outdoor/",
    ] {
        let folder = project("garden-workspace/iteration-1/eval-1", &[]);
        for (path, text) in [
            ("garden/SKILL.md", "Plan."),
            ("garden/evals/evals.json", &own),
            ("garden/evals/plot.md", "Four by six."),
            ("pond/SKILL.md", "Dig."),
            ("pond/evals/evals.json", &evals(1, "Dig a pond.")),
        ] {
            write(&folder, &format!("{skills}{path}"), text);
        }
        let study = Study::at(&folder, &["garden-workspace/iteration-1"]);
        assert_eq!(study.prompts(), [PROMPT], "{skills}");
        assert_eq!(study.cases[0].inputs[0].text(), Some("Four by six."));
        let skill = real_path(&folder, &format!("{skills}garden"));
        assert_eq!(study.about.cases_file, Some(skill.join("evals/evals.json")));
        assert_eq!(study.about.skill_folders, [skill]);
    }
}

#[test]
fn a_number_alone_does_not_choose_between_skills() {
    let files = [
        ("skills/garden/evals/evals.json", &*evals(1, PROMPT)),
        ("skills/pond/evals/evals.json", &*evals(1, "Dig a pond.")),
    ];
    let study = Study::at(project("results/eval-1", &files), &["results"]);
    assert_eq!((study.prompts(), &study.about.cases_file), (vec![""], &None));
    assert!(study.warning("no_task").contains("--cases"));
}

#[test]
fn a_prompt_that_only_points_to_the_cases_file_is_looked_up() {
    let files = [
        ("evals/evals.json", &*evals(1, PROMPT)),
        ("results/spring/eval_metadata.json", r#"{"eval_id": 1, "prompt": "(see evals.json)"}"#),
    ];
    assert_eq!(Study::at(project("results/spring", &files), &["results"]).prompts(), [PROMPT]);
}

#[test]
fn the_prompt_that_a_run_was_given_stands_when_the_case_has_been_rewritten() {
    let files = [
        ("evals/evals.json", &*evals(1, "Plan my orchard.")),
        (
            "results/eval-1/eval_metadata.json",
            &*json!({"eval_id": 1, "prompt": PROMPT}).to_string(),
        ),
    ];
    let study = Study::at(project("results/eval-1", &files), &["results"]);
    assert_eq!((study.prompts(), study.cases[0].facts.assertions.len()), (vec![PROMPT], 0));
}

#[test]
fn a_case_with_no_record_is_known_by_its_assertions_where_only_one_has_them() {
    let grading = r#"{"expectations": [{"text": "Names a month", "passed": true}]}"#;
    for (other, prompt) in [("Names a depth", PROMPT), ("Names a month", "")] {
        let cases = json!({"evals": [
            {"id": 1, "prompt": "Dig a pond.", "expectations": [other]},
            {"id": 2, "prompt": PROMPT, "expectations": ["Names a month"]},
        ]});
        let files = [
            ("evals/evals.json", &*cases.to_string()),
            ("results/spring/with_skill/grading.json", grading),
        ];
        assert_eq!(Study::at(project("results/spring", &files), &["results"]).prompts(), [prompt]);
    }
}

#[test]
fn cases_may_be_in_several_files_or_in_a_folder() {
    let lists = folder(&[
        ("garden/evals.json", &evals(1, PROMPT)),
        ("pond/evals.json", &evals(2, "Dig a pond.")),
    ]);
    let results = folder(&[
        ("new/1.md", "a"),
        ("baseline/1.md", "b"),
        ("new/2.md", "c"),
        ("baseline/2.md", "d"),
    ]);
    let files = ["garden/evals.json", "pond/evals.json"].map(|path| real_path(&lists, path));
    for cases in [files.to_vec(), vec![lists.path().to_owned()]] {
        let study = Study::read(&Request { cases, ..request(&results, &[""]) });
        assert_eq!(study.prompts(), [PROMPT, "Dig a pond."]);
        assert_eq!(study.about.cases_files, files);
    }
}

#[test]
fn a_cases_file_without_prompts_is_refused_with_the_names_that_would_do() {
    let folder =
        folder(&[("new/a.md", "x"), ("baseline/a.md", "y"), ("c.csv", "case,wording\na,When?\n")]);
    let request = Request {
        cases: vec![folder.path().join("c.csv")],
        ..request(&folder, &["new", "baseline"])
    };
    assert!(
        refusal(&request).contains("It has case and wording; call the prompt one of prompt, query")
    );
}

#[test]
fn only_allowed_fields_are_shown_and_the_others_are_named() {
    let cases = "case,prompt,Background,Remarks,Winner,ground_truth,timezone\na,When?,We meet weekly.,terser,new,3 pm,Asia/Tokyo\n";
    let folder = folder(&[("new/a.md", "x"), ("baseline/a.md", "y"), ("cases.csv", cases)]);
    let showing = |fields: &[&str]| Request {
        cases: vec![folder.path().join("cases.csv")],
        context: fields.iter().map(|field| (*field).to_owned()).collect(),
        ..request(&folder, &["new", "baseline"])
    };
    let study = Study::read(&showing(&[]));
    assert_eq!(study.cases[0].context.as_deref(), Some("**Background:** We meet weekly."));
    assert!(study.warning("unshown_fields").contains("Remarks, Winner, ground_truth and timezone"));

    let study = Study::read(&showing(&["TimeZone"]));
    assert!(study.cases[0].context.as_ref().unwrap().ends_with("\n\n**timezone:** Asia/Tokyo"));
    assert!(refusal(&showing(&["zone"])).starts_with("no case has a field zone"));
}

#[test]
fn a_field_on_which_the_runs_differ_is_no_part_of_the_task() {
    let row = |arm: &str, context| json!({"case": "c", "arm": arm, "prompt": "When?", "output": arm, "context": context});
    for other in ["From the web.", ""] {
        let study = Study::of_rows(&[row("new", "From the guide."), row("baseline", other)]);
        assert_eq!(study.cases[0].context, None);
        assert!(study.warning("ignored_field").contains("context"));
    }
}
