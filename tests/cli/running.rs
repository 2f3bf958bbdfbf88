//! `run`, with shell scripts as the agent, the grader and the user.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::{Child, Command, Stdio};
use std::thread::sleep;
use std::time::Duration;

use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use rustix::fs::{Mode, OFlags};
use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};

use crate::support::{BINARY, Project, Ran, side_with, verdict};

const SKILL: &str = "---\nname: notes\n---\n# Notes\n\n## Greeting\nSay ahoy.\n";
const FIRST: &str = "notes-workspace/iteration-1";
const SAYS_AHOY_WITH_SKILL: &str =
    r#"if [ -n "$BLINDPAIR_SKILL" ]; then echo "Well, ahoy."; else echo "Well, hello."; fi"#;

/// A skill, and an agent that notes each start of its own in `starts`.
struct Lab(Project);

impl Lab {
    fn new(cases: Value, agent: &str) -> Self {
        let lab = Self(Project::new());
        lab.0.write("notes/SKILL.md", SKILL);
        lab.0.write("starts", "");
        fs::create_dir(lab.0.path("tmp")).unwrap();
        lab.set_cases(cases);
        lab.set_program("agent", agent);
        lab
    }

    fn with_cases(cases: usize, agent: &str) -> Self {
        let case = |id| {
            let pattern = json!({"text": "Says ahoy", "kind": "contains", "value": "ahoy"});
            json!({"id": id, "prompt": format!("Greet {id}."), "patterns": [pattern]})
        };
        Self::new((1..=cases).map(case).collect(), agent)
    }

    fn set_cases(&self, cases: Value) {
        self.0.write("notes/evals/evals.json", json!({"evals": cases}).to_string());
    }

    fn set_program(&self, name: &str, script: &str) {
        let name = format!("bin/{name}");
        self.0.write(&name, format!("#!/bin/sh\necho \"$PWD\" >> \"$LAB/starts\"\n{script}\n"));
        fs::set_permissions(self.0.path(&name), PermissionsExt::from_mode(0o755)).unwrap();
    }

    fn command(&self, flags: &str) -> Command {
        let agent = if flags.contains("--agent") { "" } else { "--agent agent" };
        self.in_environment(self.0.command(&format!("run notes {agent} {flags}")))
    }

    fn in_environment(&self, mut command: Command) -> Command {
        command
            .env_clear()
            .env("PATH", format!("{}:/usr/bin:/bin", self.0.path("bin").display()))
            .env("BLINDPAIR_SKILL", "inherited")
            .envs(
                [("LAB", ""), ("HOME", "home"), ("TMPDIR", "tmp")]
                    .map(|(name, path)| (name, self.0.path(path))),
            );
        command
    }

    /// With the warnings unwrapped.
    fn run(&self, flags: &str) -> Ran {
        let ran = Ran::from(self.command(flags).output().unwrap());
        Ran { err: ran.err.split_whitespace().collect::<Vec<_>>().join(" "), ..ran }
    }

    #[track_caller]
    fn summary(&self, flags: &str, code: i32) -> (Value, String) {
        let ran = self.run(&format!("{flags} --json"));
        assert_eq!(ran.code, Some(code), "{}", ran.err);
        (serde_json::from_str(&ran.out).unwrap(), ran.err)
    }

    fn text(&self, name: &str) -> String {
        String::from_utf8(self.0.read(name)).unwrap()
    }

    fn starts(&self) -> usize {
        self.text("starts").lines().count()
    }

    fn grades(&self, run: &str) -> Vec<Value> {
        let grading: Value =
            serde_json::from_str(&self.text(&format!("{FIRST}/{run}/grading.json"))).unwrap();
        grading["expectations"].as_array().unwrap().iter().map(|it| it["passed"].clone()).collect()
    }

    fn outputs(&self, run: &str) -> Vec<String> {
        let entries = fs::read_dir(self.0.path(&format!("{FIRST}/{run}/outputs"))).unwrap();
        let mut names: Vec<_> =
            entries.map(|it| it.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }
}

fn counts(done: usize, failed: usize, remaining: usize) -> Value {
    json!({"done": done, "failed": failed, "remaining": remaining})
}

fn iteration_of(summary: &Value) -> &str {
    summary["workspace"].as_str().unwrap().rsplit('/').next().unwrap()
}

#[test]
fn the_arms_differ_only_in_the_skill_and_see_nothing_that_grades() {
    let lab = Lab::new(
        json!([{
            "id": 1, "prompt": "Do it.", "files": ["evals/files/in.txt", "evals/files/kept.txt"],
            "expectations": ["SECRET wording"],
            "checks": [
                {"text": "Edits", "command": "sh test.sh && rm in.txt", "files": ["tests/test.sh"]},
                {"text": "Has its own copy", "command": "test -f in.txt -a ! -f test.sh -a -d node_modules"},
                {"text": "Fails", "command": "exit 1"},
                {"text": "Has the answer", "command": "grep 'Do it' answer-2.md"},
            ],
        }]),
        r#"cat; echo; ls -A; echo "${BLINDPAIR_SKILL+set}"; grep -r SECRET ..
           [ -z "$BLINDPAIR_SKILL" ] || ls -A "$BLINDPAIR_SKILL"
           echo edited >> in.txt; echo 'exit 1' > answer.md; mkdir node_modules; ln -s "$LAB/starts" link"#,
    );
    lab.0.write("notes/evals/files/in.txt", "input\n");
    lab.0.write("notes/evals/files/kept.txt", "input\n");
    lab.0.write("notes/tests/test.sh", "grep edited in.txt # SECRET");
    let (_, warnings) = lab.summary("--runs 1", 0);

    let said = |arm| lab.text(&format!("{FIRST}/eval-1/{arm}/run-1/outputs/answer-2.md"));
    assert_eq!(said("with_skill"), "Do it.\nin.txt\nkept.txt\nset\nSKILL.md\n");
    assert_eq!(said("without_skill"), "Do it.\nin.txt\nkept.txt\n\n");
    assert_eq!(lab.outputs("eval-1/with_skill/run-1"), ["answer-2.md", "answer.md", "in.txt"]);
    assert_eq!(
        lab.grades("eval-1/with_skill/run-1"),
        [json!(true), json!(true), json!(false), json!(true), Value::Null]
    );
    assert!(warnings.contains("Links or unreadable files were left out"), "{warnings}");
    assert!(!lab.text("starts").contains("notes") && !lab.text("starts").contains("skill"));
    assert_eq!(fs::read_dir(lab.0.path("tmp")).unwrap().count(), 0);
}

#[test]
fn the_summary_ends_in_a_command_that_makes_a_session() {
    let lab = Lab::with_cases(
        2,
        &format!("echo \"${{BLINDPAIR_SKILL:+T}}.\" >> $LAB/order; {SAYS_AHOY_WITH_SKILL}"),
    );
    let text = lab.run("--runs 2 --jobs 1").out;
    assert_eq!(lab.text("order").replace('\n', " "), "T. . . T. . T. T. . ");
    let seconds = regex::Regex::new(r"(?s)(Mean of a run).*(  The agent)").unwrap();
    insta::assert_snapshot!(seconds.replace(&text, "$1 …\n$2"));
    let new = text.lines().last().unwrap().trim().strip_prefix("blindpair ").unwrap();
    assert_eq!(lab.0.json(&format!("{new} --json"))["pairs"], 4);
}

#[test]
fn what_a_review_writes_back_grades_the_next_iteration() {
    let lab = Lab::with_cases(1, SAYS_AHOY_WITH_SKILL);
    lab.summary("--runs 1", 0);
    lab.0.ok(&format!("new {FIRST} --name s --reviewers ana,ben"));
    lab.0.review_and_unblind(|pair| verdict(pair, side_with("ahoy", pair)));
    lab.0.ok("assertions add s --text 'No hello' --not-regex 'hel+o'");
    lab.0.ok("assertions add s --text Greets --script 'grep -q ahoy answer.md'");
    lab.0.ok("assertions write s --yes");

    let (summary, warnings) = lab.summary("--runs 1", 0);
    assert_eq!(iteration_of(&summary), "iteration-2");
    for (arm, passed) in [("with_skill", 3), ("without_skill", 0)] {
        let path = format!("notes-workspace/iteration-2/eval-1/{arm}/run-1/grading.json");
        let grading: Value = serde_json::from_str(&lab.text(&path)).unwrap();
        assert_eq!(grading["summary"]["passed"], passed, "{warnings}");
        assert_eq!(grading["summary"]["total"], 3);
    }
}

#[test]
fn failed_runs_are_no_answers_and_the_same_line_repeats_only_them() {
    let script = r#"case "$(cat)$BLINDPAIR_SKILL" in "Greet 2.") echo ahoy, half; echo broken >&2; exit 3;; esac"#;
    let lab = Lab::with_cases(2, &format!("{script}\n{SAYS_AHOY_WITH_SKILL}"));
    let (summary, warnings) = lab.summary("--runs 1", 1);
    assert_eq!(summary["runs"], counts(3, 1, 0));
    assert_eq!(summary["pass_rate"], json!({"treatment": 1.0, "baseline": 0.0}));
    assert!(warnings.contains("eval-2/without_skill/run-1: it ended with exit status: 3: broken"));
    assert!(lab.outputs("eval-2/without_skill/run-1").is_empty());
    assert_eq!(lab.0.json(&format!("new {FIRST} --json"))["pairs"], 1);

    lab.set_program("agent", SAYS_AHOY_WITH_SKILL);
    let (summary, warnings) = lab.summary("--runs 1", 0);
    assert_eq!((iteration_of(&summary), lab.starts()), ("iteration-1", 5));
    assert!(warnings.contains("1 run of without_skill failed at first"), "{warnings}");
    assert_eq!(iteration_of(&lab.summary("--runs 1", 0).0), "iteration-2");
}

#[test]
fn an_agent_that_hangs_says_nothing_or_always_fails_is_stopped() {
    let (summary, warnings) =
        Lab::with_cases(1, "echo ahoy; sleep 600").summary("--runs 1 --timeout 1", 1);
    assert!(summary["runs"] == counts(0, 2, 0) && warnings.contains("still running after 1 s"));
    let (summary, warnings) = Lab::with_cases(5, "true").summary("--jobs 1", 1);
    assert!(summary["runs"] == counts(0, 6, 24) && warnings.contains("printed no answer"));
}

#[test]
fn a_change_starts_a_new_iteration_or_with_out_is_refused() {
    let lab = Lab::with_cases(1, "exit 1");
    lab.summary("--runs 1", 1);
    lab.0.write("notes/SKILL.md", format!("{SKILL}More."));
    assert!(lab.run(&format!("--runs 1 --out {FIRST}")).err.contains("the skill has changed"));
    assert_eq!(iteration_of(&lab.summary("--runs 1", 1).0), "iteration-2");
    lab.set_cases(json!([{"id": 1, "prompt": "Another."}]));
    let (summary, warnings) = lab.summary("--runs 1", 1);
    assert!(iteration_of(&summary) == "iteration-3" && warnings.contains("eval-1 has changed"));
    assert!(lab.run("--out bin").err.contains("did not write"));
    assert_eq!(lab.starts(), 6);
}

#[test]
fn a_dry_run_shows_the_commands_checks_and_lint_and_writes_nothing() {
    let rule = "Always greet the reader with a loud and hearty ahoy.";
    let check = json!({"text": "Passes", "command": "touch $LAB/checked"});
    let lab = Lab::new(json!([{"id": 1, "prompt": rule, "checks": [check]}]), "");
    lab.0.write("notes/SKILL.md", format!("{SKILL}{rule}"));
    let ran = lab.run("--dry-run");
    assert!(ran.out.contains("6 runs") && ran.out.contains("touch $LAB/checked"), "{}", ran.out);
    assert!(ran.out.contains("/skills/notes agent\n") && ran.err.contains("repeats the skill"));
    assert_eq!(lab.summary("--dry-run", 0).0["runs"], counts(0, 0, 6));
    assert!(lab.run("--agent codex:m --dry-run").err.contains("has no description"));
    for refused in ["--max-usd 1", "--max-tokens 9", "--agent codex:m --max-usd 1"] {
        assert!(lab.run(refused).err.contains("cannot be kept"), "{refused}");
    }
    assert!(lab.starts() == 0 && !lab.0.path("notes-workspace").exists());
}

#[test]
fn a_grader_sees_the_blind_output_and_is_asked_again_only_where_it_failed() {
    let lab = Lab::new(
        json!([{"id": 1, "prompt": "Greet.", "expectations": ["Is warm"]}]),
        r#"echo "Ahoy there. ${BLINDPAIR_SKILL:+I used the notes skill for this.}""#,
    );
    lab.0.write("grader.sh", "echo overloaded; exit 1");
    let line = "--runs 1 --jobs 1 --grader 'sh grader.sh'";
    let (summary, warnings) = lab.summary(line, 0);
    assert!(summary["pass_rate"]["treatment"].is_null() && warnings.contains("overloaded"));
    assert_eq!(lab.grades("eval-1/with_skill/run-1"), [Value::Null]);

    lab.0.write("grader.sh", r#"cat >> prompts; echo '{"passed": true}'"#);
    assert_eq!(lab.summary(line, 0).0["pass_rate"], json!({"treatment": 1.0, "baseline": 1.0}));
    lab.summary(&format!("{line} --out {FIRST}"), 0);
    let prompts = lab.text("prompts");
    assert!(!prompts.contains("skill") && !prompts.contains("notes"), "{prompts}");
    assert_eq!((prompts.matches("Ahoy there.").count(), lab.starts()), (2, 2));
}

#[test]
fn calibration_names_the_easy_cases_and_a_full_run_the_identical_ones() {
    let lab =
        Lab::with_cases(2, &format!("grep -q 1 && echo ahoy && exit\n{SAYS_AHOY_WITH_SKILL}"));
    assert!(lab.run("--baseline-only").out.contains("Too easy, with a baseline over 80%: eval-1."));
    assert_eq!(lab.starts(), 6);
    assert!(lab.run("").err.contains("identical outputs in eval-1:"));
}

#[test]
fn against_and_inline_give_each_arm_its_own_version() {
    let lab = Lab::with_cases(1, r#"cat; basename "$BLINDPAIR_SKILL""#);
    lab.0.write("old/SKILL.md", "Say hi.");
    lab.summary("--runs 1 --against old --inline", 0);
    let said = |arm| lab.text(&format!("{FIRST}/eval-1/{arm}/run-1/outputs/answer.md"));
    assert_eq!(said("old_skill"), "Say hi.\n\n---\n\nGreet 1.notes\n");
    assert_eq!(said("with_skill"), "# Notes\n\n## Greeting\nSay ahoy.\n\n---\n\nGreet 1.notes\n");
}

#[test]
fn the_simulated_user_answers_from_the_dossier_up_to_the_limit() {
    let lab = Lab::new(
        json!([{
            "id": 1, "prompt": "Plan it.",
            "patterns": [{"text": "Names it", "kind": "contains", "value": "Postgres"}],
            "dossier": [{"topic": "The database", "answer": "Postgres."}, {"topic": "The port", "answer": "5433."}],
        }]),
        r#"if [ -z "$BLINDPAIR_SKILL" ]; then echo "Which one?"
           elif grep -q Postgres; then test -f asked && echo "Use Postgres."
           else touch asked; echo "Which one?"; fi"#,
    );
    lab.0.write("user.sh", r#"grep -q 'Which one' && echo '{"topics": [1, 9]}' || echo '{"topics": [], "done": true}'"#);
    let (summary, warnings) = lab.summary("--runs 1 --user 'sh user.sh' --max-turns 3", 0);
    assert_eq!(summary["dossier_drawn"], json!({"treatment": 0.5, "baseline": 0.5}));
    assert_eq!(summary["pass_rate"], json!({"treatment": 1.0, "baseline": 0.0}));
    assert!(warnings.contains("still asking at --max-turns in eval-1/without_skill/run-1."));
    assert_eq!(lab.starts(), 2 + 3);
    insta::assert_snapshot!(
        lab.text(&format!("{FIRST}/eval-1/with_skill/run-1/outputs/conversation.md"))
    );
}

#[test]
fn sections_find_the_one_that_matters_in_the_demos_skill() {
    let project = Project::new();
    let demo = project.ok("demo --auto");
    let line = demo.lines().find_map(|line| line.trim().strip_prefix("blindpair run ")).unwrap();
    let summary = project.json(&format!("run {line} --sections --runs 1 --json"));
    let found = summary["sections"].as_array().unwrap().iter();
    let found =
        found.map(|it| json!([it["heading"], it["words"], it["lift"]["value"], it["worse"]]));
    let expected = json!([
        ["Audience", 13, 0.0, []],
        ["Breaking changes", 25, 0.5, ["The first item is the breaking change"]],
        ["Tone", 16, 0.0, []],
    ]);
    assert_eq!(found.collect::<Value>(), expected);
    let without = project.json(&format!("run {line} --without 'breaking changes' --runs 1 --json"));
    assert_eq!(without["pass_rate"], json!({"treatment": 1.0, "baseline": 0.5}));
}

/// Prints Claude Code's stream, at 1,000 tokens and 25 cents a run.
const CLAUDE: &str = r#"
    echo '{"type":"system","subtype":"init","session_id":"s","skills":["'$(cat "$LAB/built-in")'"]}'
    if [ -f "$LAB/status" ]; then
        echo '{"type":"result","subtype":"success","is_error":true,"api_error_status":'$(cat "$LAB/status")',"result":"ahoy"}'
        exit 1
    fi
    if [ -f .claude/skills/notes/SKILL.md ] || [ -f "$LAB/leaks" ]; then
        echo '{"type":"assistant","message":{"content":[{"type":"tool_use","id":"1","name":"Skill","input":{"skill":"notes"}}]}}'
        echo '{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"1","content":"Launching"}]}}'
    fi
    echo '{"type":"result","subtype":"success","result":"ahoy","total_cost_usd":0.25,"usage":{"input_tokens":900,"output_tokens":100}}'
"#;

#[test]
fn a_preset_stops_at_a_cap_a_rate_limit_or_a_failed_login_and_proves_the_skill_loaded() {
    let lab = Lab::with_cases(1, "");
    lab.set_program("claude", CLAUDE);
    let line = "--agent claude:m --jobs 1";
    for cap in ["--max-usd 0.5", "--max-usd 0.5", "--max-tokens 2000"] {
        let (summary, _) = lab.summary(&format!("{line} {cap}"), 1);
        assert_eq!(summary["cost"], json!({"tokens": 2000, "usd": 0.5}));
        assert_eq!((&summary["runs"], lab.starts()), (&counts(2, 0, 4), 2));
    }
    for (status, cause, failed) in [("429", "rate limit", 1), ("401", "login failed", 2)] {
        lab.0.write("status", status);
        let (summary, errors) = lab.summary(line, 1);
        assert!(
            summary["runs"] == counts(2, failed, 4 - failed) && errors.contains(cause),
            "{errors}"
        );
    }
    fs::remove_file(lab.0.path("status")).unwrap();
    lab.0.write("leaks", "");
    let (summary, warnings) = lab.summary(line, 0);
    let loads =
        json!({"treatment": {"loaded": 3, "runs": 3}, "baseline": {"loaded": 2, "runs": 3}});
    assert_eq!(summary["skill_loaded"], loads);
    assert!(warnings.contains("The baseline read the skill in eval-1/without_skill/run-2 and"));
    assert_eq!(lab.outputs("eval-1/with_skill/run-1"), ["answer.md"]);

    lab.0.write("built-in", "notes");
    let (_, warnings) = lab.summary(&format!("{line} --runs 1"), 0);
    assert!(warnings.contains("same name in eval-1/without_skill/run-1,"), "{warnings}");
}

#[test]
fn harbor_tasks_keep_the_checks_from_the_agent() {
    let check = json!({"text": "Passes", "command": "sh test_a.sh", "files": ["evals/test_a.sh"]});
    let lab = Lab::new(
        json!([{"id": 1, "prompt": "Do it.", "files": ["evals/in.txt"], "checks": [check]}]),
        "",
    );
    lab.0.write("notes/evals/in.txt", "input");
    lab.0.write("notes/evals/test_a.sh", "true");
    let text = lab.0.ok("run notes --harbor tasks");
    assert_eq!(text.matches("harbor run --path tasks ").count(), 2);
    assert_eq!(lab.text("tasks/eval-1/instruction.md"), "Do it.\n");
    assert_eq!(lab.text("tasks/eval-1/environment/inputs/in.txt"), "input");
    assert_eq!(lab.text("tasks/eval-1/tests/hidden-0/test_a.sh"), "true");
    assert_eq!(fs::read_dir(lab.0.path("tasks/skills/notes")).unwrap().count(), 1);
    lab.0.refuses("run notes --harbor tasks", "is not empty");
}

#[track_caller]
fn wait_until(holds: impl Fn() -> bool) {
    for _ in 0..6000 {
        sleep(Duration::from_millis(10));
        if holds() {
            return;
        }
    }
    panic!("it never came to pass");
}

/// A command whose first case is done, and whose third run waits for the file `go`.
fn held_at_the_third_run() -> (Lab, Child) {
    let hold = r#"grep -q 2 && until [ -f "$LAB/go" ]; do sleep 0.05; done"#;
    let lab = Lab::with_cases(2, &format!("{hold}\n{SAYS_AHOY_WITH_SKILL}"));
    let mut command = lab.command("--runs 1 --jobs 1 --json");
    let child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    wait_until(|| lab.starts() == 3);
    (lab, child)
}

#[test]
fn a_second_command_is_refused_while_the_first_is_at_work() {
    let (lab, first) = held_at_the_third_run();
    let second = lab.run("--runs 1");
    assert!(second.code == Some(1) && second.err.contains("is at work"), "{}", second.err);
    lab.0.write("go", "");
    let first = Ran::from(first.wait_with_output().unwrap());
    assert_eq!((first.code, lab.starts()), (Some(0), 4), "{}", first.err);
    assert_eq!(fs::read_dir(lab.0.path("notes-workspace")).unwrap().count(), 1);
}

#[test]
fn ctrl_c_prints_the_summary_so_far_and_the_same_line_goes_on() {
    let (lab, child) = held_at_the_third_run();
    kill_process(Pid::from_child(&child), Signal::INT).unwrap();
    let ran = Ran::from(child.wait_with_output().unwrap());
    assert!(ran.code == Some(1) && ran.err.contains("interrupted"), "{}", ran.err);
    assert_eq!(serde_json::from_str::<Value>(&ran.out).unwrap()["runs"], counts(2, 0, 2));
    lab.0.write("go", "");
    let (summary, _) = lab.summary("--runs 1", 0);
    assert_eq!((iteration_of(&summary), lab.starts()), ("iteration-1", 5));
}

#[test]
fn a_full_disk_stops_the_runs_and_leaves_no_half_of_one() {
    let lab = Lab::with_cases(3, &format!("grep -q 2 && seq 20000\n{SAYS_AHOY_WITH_SKILL}"));
    let run_with_room_for = |blocks: u32| {
        let line =
            format!("ulimit -f {blocks}; exec \"$0\" run notes --agent agent --runs 1 --jobs 1");
        let mut command = Command::new("/bin/sh");
        command.args(["-c", &line, BINARY]).current_dir(lab.0.path(""));
        let ran = Ran::from(lab.in_environment(command).output().unwrap());
        assert!(ran.code == Some(1) && ran.err.contains("cannot write"), "{}", ran.err);
    };
    run_with_room_for(0);
    assert_eq!(lab.starts(), 0);
    run_with_room_for(16);
    assert_eq!(lab.starts(), 3);
    assert!(!lab.0.path(&format!("{FIRST}/eval-2/without_skill/run-1")).exists());
    run_with_room_for(0);
    assert_eq!(lab.0.json(&format!("new {FIRST} --json"))["pairs"], 1);

    let (summary, _) = lab.summary("--runs 1", 0);
    assert_eq!((iteration_of(&summary), &summary["runs"]), ("iteration-1", &counts(6, 0, 0)));
    assert_eq!(lab.starts(), 3 + 4);
}

/// Every agent holds a named pipe open, which can be opened to write only while one does.
fn is_an_agent_running(lab: &Lab) -> bool {
    let flags = OFlags::WRONLY | OFlags::NONBLOCK;
    rustix::fs::open(lab.0.path("alive"), flags, Mode::empty()).is_ok()
}

#[test]
fn fifty_kills_repeat_no_finished_run_and_leave_no_agent_running() {
    const RUNS: usize = 240;
    let lab = Lab::new(
        json!([{"id": 1, "prompt": "Do it.", "checks": [{"text": "Passes", "command": "test -f made"}]}]),
        r#"exec 3<> "$LAB/alive"; sleep 600 & sleep 0.1; touch made; echo "$PWD""#,
    );
    assert!(Command::new("mkfifo").arg(lab.0.path("alive")).status().unwrap().success());
    let answers = || {
        let arms = ["with_skill", "without_skill"];
        let runs = (1..=RUNS / 2)
            .flat_map(|run| arms.map(|arm| format!("{FIRST}/eval-1/{arm}/run-{run}")));
        runs.map(|run| fs::read(lab.0.path(&run).join("outputs/answer.md")).ok())
            .collect::<Vec<_>>()
    };
    let line = format!("--runs {}", RUNS / 2);
    let mut draw = ChaCha8Rng::seed_from_u64(1);
    let mut saved = answers();
    for _ in 0..50 {
        let mut child =
            lab.command(&line).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        sleep(Duration::from_millis(draw.random_range(0..400)));
        child.kill().unwrap();
        child.wait().unwrap();
        wait_until(|| !is_an_agent_running(&lab));
        let now = answers();
        assert!(saved.iter().zip(&now).all(|(before, after)| before.is_none() || before == after));
        saved = now;
    }
    let (starts, done) = (lab.starts(), saved.iter().flatten().count());
    let (summary, _) = lab.summary(&format!("{line} --jobs 8"), 0);
    assert_eq!((iteration_of(&summary), &summary["runs"]), ("iteration-1", &counts(RUNS, 0, 0)));
    assert_eq!(summary["pass_rate"], json!({"treatment": 1.0, "baseline": 1.0}));
    assert_eq!(lab.starts() - starts, RUNS - done);
    assert_eq!(fs::read_dir(lab.0.path("tmp")).unwrap().count(), 0);
}
