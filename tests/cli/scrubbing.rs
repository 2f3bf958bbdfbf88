//! Small studies, in `tests/data/blind`, each of which once leaked its arm or had an output harmed.

use std::fs;

use itertools::Itertools;
use serde_json::{Value, json};

use crate::checkout;
use crate::support::Project;

/// A session of one of those studies.
pub struct Study {
    pub project: Project,
    made: Value,
    /// The sentences, lines and paths that are suspects.
    suspects: Vec<String>,
}

impl Study {
    /// `input` is a file, or a folder with a workspace in it.
    pub fn new(input: &str, flags: &str) -> Self {
        let project = Project::new();
        project.copy(checkout("tests/data/blind").join(input), input);
        let folders = fs::read_dir(project.path(input)).into_iter().flatten();
        let mut iterations = folders.map(|folder| folder.unwrap().path().join("iteration-1"));
        let source = iterations.find(|path| path.is_dir()).unwrap_or(project.path(input));
        Self::of(
            project,
            &format!("{} {flags}", shlex::try_quote(source.to_str().unwrap()).unwrap()),
        )
    }

    fn of(project: Project, arguments: &str) -> Self {
        let preview = project.json(&format!("new {arguments} --dry-run --json"));
        let made = project.json(&format!("new {arguments} --name s --reviewers ana,ben --json"));
        let places = preview["suspect_places"].as_array().unwrap().iter();
        let suspects = places.map(|place| place["text"].as_str().unwrap().to_owned()).collect_vec();
        assert_eq!(made["suspects"], suspects.len());
        Self { project, made, suspects }
    }

    fn pairs(&self) -> Vec<Value> {
        self.project.lines("pairs s --as ana")
    }

    /// The path and the text of every output's files.
    pub fn shown(&self) -> String {
        let pairs = self.pairs();
        let sides = pairs.iter().flat_map(|pair| [&pair["left"], &pair["right"]]);
        let files = sides.flat_map(|side| side.as_array().unwrap());
        files
            .flat_map(|file| ["path", "text"].map(|field| file[field].as_str().unwrap()))
            .join("\n")
    }

    fn tasks(&self) -> String {
        self.pairs().iter().map(|pair| pair["task"].as_str().unwrap().to_owned()).join("\n")
    }

    #[track_caller]
    pub fn shows(&self, texts: &[&str]) -> &Self {
        let shown = self.shown();
        texts.iter().for_each(|text| assert!(shown.contains(text), "{text:?} is not in {shown}"));
        self
    }

    /// Each is cut or renamed, in any case.
    #[track_caller]
    pub fn lacks(&self, texts: &[&str]) -> &Self {
        let shown = self.shown().to_lowercase();
        texts.iter().for_each(|text| assert!(!shown.contains(text), "{text:?} is in {shown}"));
        self
    }

    /// Each is cut, renamed or within a suspect.
    #[track_caller]
    fn is_rid_of(&self, texts: &[&str]) -> &Self {
        let longest_first = self.suspects.iter().sorted_by_key(|suspect| suspect.len()).rev();
        let rest = longest_first.fold(self.shown(), |rest, suspect| rest.replace(suspect, ""));
        let rest = rest.to_lowercase();
        texts.iter().for_each(|text| assert!(!rest.contains(text), "{text:?} is in {rest}"));
        self
    }

    fn warns(&self, code: &str) -> bool {
        self.made["warnings"].as_array().unwrap().iter().any(|warning| warning["code"] == code)
    }
}

fn of_one_answer(answer: &str, flags: &str) -> Study {
    let project = Project::new();
    let rows = [("with_skill", answer), ("without_skill", "Nothing.")].map(
        |(arm, output)| json!({"case": "c", "arm": arm, "prompt": "Plan it.", "output": output}),
    );
    project.write_lines("runs.jsonl", &rows);
    Study::of(project, &format!("runs.jsonl {flags}"))
}

#[test]
fn a_like_word_in_the_task_switches_no_rule_off() {
    Study::new("skillet.jsonl", "").lacks(&["skill.md", "preheat"]).shows(&["Cook for 20 minutes"]);
    Study::new("task-says-skills", "").lacks(&["skill", "baseline"]).shows(&["# Garden plan\n"]);
}

#[test]
fn many_scores_do_not_use_up_the_scrubber() {
    Study::new("many-scores.jsonl", "").lacks(&["skill"]).shows(&["# QA report\n\nAll is well."]);
}

#[test]
fn a_name_is_found_through_escapes_spaces_and_unicode_forms() {
    Study::new("escaped-names.jsonl", "").is_rid_of(&["skill"]).shows(&["Start on Monday."]);
    let answer = "# Plan（with_skill）\n\nProject  Phoenix is for U\u{308}ber.";
    of_one_answer(answer, "--hide 'Project Phoenix' --hide Über")
        .lacks(&["phoenix", "ber", "skill"]);
}

#[test]
fn a_name_is_renamed_in_file_names_and_wherever_they_are_mentioned() {
    let study = Study::new("short-arm-names.jsonl", "--treatment v2 --baseline v1");
    assert_eq!(study.shown().matches("answer.py").count(), 2);
    let study = Study::new("one-word-name", "");
    assert_eq!(study.lacks(&["plotwise"]).shown().matches("project-water.sh").count(), 3);
}

#[test]
fn a_path_into_the_skill_is_found_with_no_flags() {
    Study::new("skill-files", "").is_rid_of(&["frost-dates", "find_crop"]);
    let project = Project::new();
    project.copy(checkout("tests/data/blind/skill-files"), "x");
    let iteration = "x/garden-planner-workspace/iteration-1";
    project.write(&format!("{iteration}/eval-1/with_skill/outputs/answer.md"), "See frost-dates.");
    Study::of(project, iteration).is_rid_of(&["frost-dates"]);
    Study::new("skills-folder-path", "").is_rid_of(&["orchard"]);
    let answer = "```\npython C:\\Users\\kim\\.claude\\skills\\tax\\rate.py\n```";
    of_one_answer(answer, "").lacks(&["kim"]).is_rid_of(&["skills"]);
}

#[test]
fn the_bare_word_is_found_in_any_language_and_its_everyday_use_is_not_cut() {
    Study::new("bare-word", "").is_rid_of(&["skill", "garden-planner"]);
    Study::new("chinese-japanese", "")
        .is_rid_of(&["本技能", "スキル"])
        .shows(&["多练习园艺技能。"]);
}

#[test]
fn a_note_that_the_skill_could_not_be_read_is_a_suspect() {
    assert!(
        Study::new("failed-run-note", "").is_rid_of(&["skill"]).warns("treatment_missed_skill")
    );
}

#[test]
fn a_model_that_names_itself_or_its_maker_is_found() {
    Study::new("self-name.jsonl", "--treatment claude-2 --baseline gpt-4").is_rid_of(&[
        "claude",
        "anthropic",
        "openai",
    ]);
}

#[test]
fn reasoning_is_cut_whole_or_broken_and_a_run_that_ends_in_it_is_cut_off() {
    let study = Study::new("think.jsonl", "--treatment new --baseline baseline");
    study.lacks(&["think", "multiply", "slowly", "maybe", "<|"]);
    assert_eq!(study.shown().matches("answer.md\nThe square is").count(), 6);
    assert!(study.warns("cut_off") && study.made["pairs"] == 6);
}

#[test]
fn an_odd_space_is_no_obstacle() {
    Study::new("odd-space.jsonl", "").is_rid_of(&["skill"]).shows(&["It is 5%."]);
}

#[test]
fn each_sentence_is_whole_or_gone() {
    Study::new("stumps", "").is_rid_of(&["skill"]).lacks(&["report generated"]).shows(&[
        "The layout has been successfully created using the garden-planner skill. It has three beds.",
        "This folder was generated by the `garden-planner` skill. Open plan.md first.",
        "This is the trap called out in the skill's usual-errors list.",
        "Created without skill automation to show the method.",
        "**All drawn without using the garden-planner skill.**",
    ]);
}

#[test]
fn content_never_goes_with_a_mention() {
    let study = Study::new("cut-takes-content", "");
    assert_eq!(study.is_rid_of(&["skill"]).made["cuts"], 0);
    Study::new("japanese-paragraph.jsonl", "")
        .is_rid_of(&["skill"])
        .shows(&["税率は5%です。申告期限は14日以内です。"]);
    assert_eq!(Study::new("task-about-another-skill", "").made["cuts"], 0);
}

#[test]
fn the_task_is_whole() {
    assert_eq!(Study::new("task-loses-its-verb", "").tasks(), "Read notes.md and /recap it for me");
}

#[test]
fn a_study_with_no_skill_has_no_skill_rules() {
    let made = Study::new("ordinary-skill.jsonl", "--treatment model-x --baseline model-y").made;
    assert!(made["cuts"] == 0 && made["suspects"] == 0);
}

#[test]
fn code_in_any_fence_is_renamed_and_never_cut() {
    let shown = Study::new("fences.jsonl", "--hide acme").shown();
    assert_eq!(shown.matches("if variant:\n    x = juniper.load(1)\n").count(), 2, "{shown}");
}

#[test]
fn the_whole_prefix_of_a_path_goes_and_a_made_up_home_stays() {
    Study::new("path-with-space", "")
        .shows(&["DATA=\"outputs/data\"", "to_csv('outputs/beds.csv')"]);
    let row = "| Alice | /home/alice/notes.txt |";
    assert_eq!(of_one_answer(row, "").shows(&[row]).made["suspects"], 0);
}

#[test]
fn warnings_are_neither_false_nor_missed() {
    assert!(!Study::new("false-saw-assertions", "").warns("saw_assertions"));
    assert!(!Study::new("language-of-code", "").warns("tell_language"));
    assert!(Study::new("baseline-cites-skill", "").warns("baseline_read_skill"));
    let project = Project::new();
    project.copy(checkout("tests/data/blind/claude-session"), ".runs");
    assert!(!Study::of(project, ".runs/new .runs/baseline").warns("baseline_read_skill"));
}

#[test]
fn a_call_for_the_skill_counts_by_its_result() {
    let warned = |is_error: bool| {
        let events = [
            json!({"type": "assistant", "sessionId": "s", "message": {"role": "assistant", "content":
                [{"type": "tool_use", "id": "t", "name": "Skill", "input": {"skill": "tax"}}]}}),
            json!({"type": "user", "sessionId": "s", "message": {"role": "user", "content":
                [{"type": "tool_result", "tool_use_id": "t", "is_error": is_error, "content": "…"}]}}),
        ];
        let project = Project::new();
        for arm in ["with_skill", "without_skill"] {
            project.write(&format!("ws/eval-1/{arm}/outputs/answer.md"), format!("{}%", arm.len()));
            project.write_lines(&format!("ws/eval-1/{arm}/transcript.jsonl"), &events);
        }
        let study = Study::of(project, "ws");
        ["baseline_read_skill", "treatment_missed_skill"].map(|code| study.warns(code))
    };
    assert_eq!([warned(false), warned(true)], [[true, false], [false, true]]);
}

#[test]
fn a_cases_file_under_skills_is_found_with_its_input() {
    let pairs = Study::new("evals-under-skills", "").pairs();
    assert!(pairs[0]["task_files"].to_string().contains("plot.md"), "{}", pairs[0]);
}

#[test]
fn a_task_shows_only_the_fields_that_are_allowed_or_asked_for() {
    let study = |flags: &str| {
        let project = Project::new();
        project.copy(checkout("tests/data/blind/extra-fields"), "x");
        Study::of(project, &format!("x/baseline x/new --cases x/cases.csv {flags}"))
    };
    let plain = study("");
    assert_eq!(plain.tasks(), "When is the meeting?");
    let warnings = plain.made["warnings"].to_string();
    assert!(["Remarks", "Winner", "timezone"].iter().all(|field| warnings.contains(field)));
    assert!(study("--context timezone").tasks().contains("Asia/Tokyo"));
}
