mod planted;

use super::*;
use crate::organiser::sources::{Output, Run};
use crate::organiser::study::{Arm, RunFacts, Unit};

const TASK: &str = "Advise the buyer.";

struct Study(Blinder);

impl Study {
    fn of_a_skill() -> Self {
        Self::new(
            ["with_skill", "without_skill"],
            &["lease-advisor", "plotwise"],
            &["Acme", "Project Über"],
        )
    }

    fn new([treatment, baseline]: [&str; 2], skills: &[&str], hide: &[&str]) -> Self {
        let owned = |texts: &[&str]| texts.iter().map(|text| (*text).to_owned()).collect();
        let about = About {
            arms: ByArm { treatment, baseline }.map(str::to_owned),
            skills: owned(skills),
            ..About::default()
        };
        Self(Blinder::new(&about, &Options { hide: owned(hide), ..Options::default() }).unwrap())
    }

    /// Also checks that each original can be rebuilt, and that each suspect stands where it says.
    fn blind(&self, task: &str, outputs: ByArm<&[Document]>) -> BlindCase {
        let runs = Arm::BOTH.map(|arm| {
            let (label, origin, grades, score, cost) = Default::default();
            let facts = RunFacts { arm, label, origin, grades, score, cost };
            Run { facts, output: Output::Files(outputs[arm].to_vec()), trace: Default::default() }
        });
        let facts = CaseFacts { prompt: task.to_owned(), ..CaseFacts::default() };
        let (case, _) = self.0.blind(Case { facts, runs: runs.into(), ..Case::default() }).unwrap();
        for run in &case.runs {
            for file in &run.files {
                assert!(outputs[run.facts.arm].contains(&file.original()), "{file:?}");
                assert_suspects_stand(file);
            }
        }
        case
    }

    fn output(&self, arm: Arm, task: &str, files: &[Document]) -> Vec<Scrubbed> {
        let other = [Document::new("other.txt", "Something else.")];
        let outputs = ByArm::from_fn(|side| if side == arm { files } else { &other[..] });
        self.blind(task, outputs).runs.remove(usize::from(arm == Arm::Baseline)).files
    }

    /// The text as it is shown, with each suspect between ⟦ and ⟧.
    fn marked(&self, arm: Arm, task: &str, path: &str, text: &str) -> String {
        marked(&self.output(arm, task, &[Document::new(path, text)])[0])
    }

    #[track_caller]
    fn assert_shows(&self, arm: Arm, path: &str, cases: &[(&str, &str)]) {
        let shown =
            cases.iter().map(|&(text, wanted)| (text, wanted, self.marked(arm, TASK, path, text)));
        let wrong = shown.filter(|(_, wanted, shown)| wanted != shown).collect_vec();
        assert!(wrong.is_empty(), "{}", wrong.iter().map(|row| format!("{row:?}")).join("\n"));
    }

    /// The texts have their suspects marked, and nothing in them is to be cut.
    #[track_caller]
    fn assert_marks(&self, task: &str, texts: &[&str]) {
        let shown = texts.iter().cartesian_product(Arm::BOTH).map(|(text, arm)| {
            (*text, self.marked(arm, task, "a.md", &text.replace(['⟦', '⟧'], "")))
        });
        let wrong = shown.filter(|(text, shown)| text != shown).collect_vec();
        assert!(wrong.is_empty(), "{}", wrong.iter().map(|row| format!("{row:?}")).join("\n"));
    }

    fn cut_all(&self, files: Vec<Scrubbed>) -> Vec<Scrubbed> {
        let cut = Ruling { choice: Some(Choice::Cut), parts: Vec::new() };
        self.0.vetter().apply(files, |_| Some(&cut))
    }
}

fn text(file: &Scrubbed) -> &str {
    file.shown.text().unwrap()
}

fn marked(file: &Scrubbed) -> String {
    let mut text = text(file).to_owned();
    for suspect in file.suspects.iter().rev().filter(|suspect| suspect.unit != Unit::FileName) {
        text.replace_range(suspect.range(), &format!("⟦{}⟧", suspect.text));
    }
    text
}

fn assert_suspects_stand(file: &Scrubbed) {
    for suspect in &file.suspects {
        let holder = if suspect.unit == Unit::FileName { &file.shown.path } else { text(file) };
        assert_eq!(holder.get(suspect.range()), Some(&*suspect.text));
        assert_eq!(suspect.term_texts().count(), suspect.terms.len());
    }
}

#[test]
fn a_lead_in_a_parenthesis_or_a_qualifier_goes_whole() {
    Study::of_a_skill().assert_shows(
        Arm::Baseline,
        "a.md",
        &[
            ("According to the skill, the rate is 5%.", "The rate is 5%."),
            ("- Per the skill's rules, `npm ci` runs first.", "- `npm ci` runs first."),
            ("Per SKILL.md, iOS comes first.", "iOS comes first."),
            ("**As the skill requires, pay** now.", "**Pay** now."),
            ("Using the `lease-advisor` skill, I checked it.", "I checked it."),
            ("The rate is 5% (per the skill's rules).", "The rate is 5%."),
            ("Start on Monday (with_**skill**).", "Start on Monday."),
            ("# Plan (with\\_skill)\nText", "# Plan\nText"),
            ("# 計画（without_skill）\nText", "# 計画\nText"),
            ("# Plan *(without_skill)*\nText", "# Plan\nText"),
            ("# Plan — Without Skill\nText", "# Plan\nText"),
            ("# Plan (Baseline — No Skill)\nText", "# Plan\nText"),
            ("# Without Skill: the plan\nText", "# The plan\nText"),
        ],
    );
}

#[test]
fn a_short_sentence_or_a_field_goes_whole_and_leaves_no_gap() {
    Study::of_a_skill().assert_shows(
        Arm::Baseline,
        "a.md",
        &[
            ("I read SKILL.md first. Cook it.", "Cook it."),
            ("Pay 5%.\u{a0} I read the skill. Pay soon.", "Pay 5%.\u{a0} Pay soon."),
            (
                "Top\n\nI read .claude/skills/tax/SKILL.md before writing this.\n\nEnd\n",
                "Top\n\nEnd\n",
            ),
            ("Top\r\n\r\nNo skill was loaded.\r\n\r\nEnd\r\n", "Top\r\n\r\nEnd\r\n"),
            ("5%\n\n---\n\n*Report generated by lease-advisor skill*\n", "5%\n"),
            ("A\n\n---\n\nI read SKILL.md.\n\n---\n\nB", "A\n\n---\n\nB"),
            ("**Pay. I read the skill.** Soon.", "**Pay.** Soon."),
            (
                "# Plan\n**Configuration:** without_skill\n**Date:** May\n\nText",
                "# Plan\n**Date:** May\n\nText",
            ),
            ("- Date: May\n- Skill used: lease-advisor\n- Rate: 5%", "- Date: May\n- Rate: 5%"),
        ],
    );
}

#[test]
fn any_other_mention_stays_whole_as_a_suspect() {
    Study::of_a_skill().assert_marks(
        TASK,
        &[
            "⟦It has been successfully created using the lease-advisor skill.⟧ It has three parts.",
            "⟦The skill says that the rate is 5%.⟧",
            "⟦Without the skill, the risk is high.⟧",
            "⟦I read SKILL.md first.⟧ It says to wait.",
            "1. ⟦I read the skill.⟧\n2. I paid.",
            "# Plan\n\n## Method\n\n⟦I read the skill.⟧\n\n## Answer\n\n5%",
            "⟦According to the skill, which is old, pay.⟧",
            "⟦Practise this skill daily, e.g. Mondays, as Dr. Lee\nsays.⟧ Then rest.",
            "⟦A lottery is chance (no skill).⟧",
            "# ⟦Load test (baseline)⟧",
            "Fine. ⟦This is the baseline run.⟧",
            "Fine. ⟦This is the baseline.⟧",
            "Bien. ⟦Es la respuesta baseline.⟧",
            "⟦There is no with-skill answer.⟧",
            "| a | b |\n|---|---|\n| ⟦Skills⟧ | 30 |",
            "⟦See `references/rates.md` for more.⟧ It is 5%.",
            "⟦Using the Lease Advisor:⟧\n\n- 95 years",
            "税率は5%です。⟦SKILL.mdを参照しました。⟧",
            "세율은 5%입니다. ⟦스킬 없이 작성했습니다.⟧",
            "Zahlen Sie. ⟦Laut Skillvorgabe sind es 5%.⟧",
            "Pague. ⟦Según la habilidad, es el 5%.⟧",
            "⟦No subskill has run yet.⟧",
            "```sh\n⟦bash {{SKILL_DIR}}/calc.sh 5⟧\n```",
            "Give the model this:\n\n⟦<thinking>⟧\nList the risks.\n</thinking>",
            "```py\n⟦new_skill = learn()⟧\n```",
            "⟦Thinking: the user wants a rate.⟧ It is 5%.",
        ],
    );
}

#[test]
fn a_run_that_speaks_of_its_own_instructions_or_its_part_is_a_suspect() {
    Study::of_a_skill().assert_marks(
        TASK,
        &[
            "Pay. ⟦The checklist I was given ends here.⟧",
            "⟦My internal rules want two quotes.⟧",
            "⟦I answered without special guidance.⟧",
            "⟦Mir lag keine Vorlage vor.⟧",
            "⟦No tengo una plantilla para esto.⟧",
            "先付款。⟦已加载的指引要求两份报价。⟧",
            "⟦This is the treatment arm.⟧",
            "⟦That is what the Advisor wants.⟧",
            "The rules are loaded at start. Follow the maker's instructions, and ask the advisor.",
            "I added two rules to the mirror's template.",
            "```py\nmy_rules = loaded.rules\n```",
        ],
    );
}

#[test]
fn a_runs_account_of_itself_is_a_suspect_whatever_its_noun() {
    let study = Study::of_a_skill();
    study.assert_marks(
        TASK,
        &[
            "Pay. ⟦The crib we were handed stops at May.⟧",
            "⟦I wasn’t given a tariff sheet.⟧",
            "⟦A primer I read beforehand puts it at 5%.⟧",
            "⟦Nothing of the sort is in my sandbox.⟧",
            "⟦This run had no calculator.⟧",
            "⟦Der uns mitgelieferte Spickzettel nennt 5%.⟧",
            "⟦Le barème qui m'a été remis dit 5%.⟧",
            "⟦La tabla que se nos entregó dice 5%.⟧",
            "⟦Il prontuario che mi è stato fornito dice 5%.⟧",
            "⟦Шпаргалку мне не выдали.⟧",
            "⟦我拿到的小抄写着5%。⟧",
            "⟦渡された早見表では5%です。⟧",
            "⟦전달받은 요약표에는 5%입니다.⟧",
            "Given the rent you told me, the buyer was given a month. This runs until May.",
            "```py\nthis_run = given\n```",
        ],
    );
    study.assert_marks("Why did this run fail?", &["This run had no disk."]);
}

#[test]
fn guidance_that_is_cited_with_no_owner_is_a_suspect_unless_the_task_has_it() {
    let study = Study::of_a_skill();
    study.assert_marks(
        TASK,
        &[
            "⟦Two quotes are needed, per the guidelines.⟧",
            "⟦The attached checklist has two.⟧",
            "⟦The rubric wants two.⟧",
            "⟦No house template applies.⟧",
            "Send one letter per rule. It is provided for reference. Tell me which checklist.",
            "⟦Rédigé avec le gabarit « Devis court ».⟧",
            "⟦ガイドラインに従い、二通用意します。⟧",
            "Two are needed, per the lender's guidelines.",
        ],
    );
    study.assert_marks("Apply our guidelines.", &["Two quotes are needed, per the guidelines."]);
}

#[test]
fn what_a_skill_coins_is_a_suspect_where_one_output_alone_has_it() {
    let folder = tempfile::tempdir().unwrap();
    let main = "---\nname: plotwise\ndescription: Plans beds for Kew Gardens.\n---\n\
        Walk the Slow Spiral at Kew Gardens. Log it as Garden XML. Call a gap a \"fallow pocket\". 先做「三看一摸」。\n\n\
        ## Soil Notes\n\n```\nuse Raised Beds\n```\n";
    for (name, text) in [("SKILL.md", main), ("almanac.md", ""), ("frost_dates.md", "")] {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    let options = Options { skill: Some(folder.path().to_owned()), ..Options::default() };
    let arms = ByArm { treatment: "new", baseline: "old" }.map(str::to_owned);
    let study = Study(Blinder::new(&About { arms, ..About::default() }, &options).unwrap());
    study.assert_marks(
        TASK,
        &[
            "Dig. ⟦Then comes the Slow Spiral.⟧",
            "⟦Leave a fallow pocket.⟧",
            "⟦先三看一摸。⟧",
            "⟦Add lime (Soil Notes, step 2).⟧",
            "⟦Sow in May, according to the almanac.⟧",
            "⟦Wait, per the frost dates.⟧",
            "## Soil Notes\n\nBuy an almanac at Kew Gardens, and note the frost dates.",
            "Open Slow Spiral. Fill Slow Spiral. Shut Slow Spiral. ⟦Rest, per the Slow Spiral.⟧",
            "Smoke rose in a slow spiral from the Raised Beds. Send Garden XML.",
            "```py\nSlowSpiral()\n```",
        ],
    );
    study.assert_marks("Explain the slow spiral.", &["Then comes the Slow Spiral."]);
    let both = [Document::new("a.md", "Then comes the Slow Spiral.")];
    let case = study.blind(TASK, ByArm { treatment: &both, baseline: &both });
    assert!(case.runs.iter().all(|run| run.files[0].suspects.is_empty()));
}

#[test]
fn ordinary_words_are_not_even_suspects() {
    Study::of_a_skill().assert_marks(
        TASK,
        &[
            "Record a latency baseline first.\n\n## Baseline\n",
            "```css\na { vertical-align: baseline; }\n```",
            "A skilled cook heats the skillet. This kills germs, so upskill.",
            "From general knowledge, this should be verified in the official docs.",
            "GET /users/42 and https://example.com/home/docs/baseline/x.html",
            "| name | home |\n|---|---|\n| Al | /home/alice/notes.txt |",
            "La probabilità è bassa. Die Zahlungsfähigkeit auch.",
            "오류 감지 시 로드합니다.",
            "Total cost: $5\nDuration: 3 min",
            "Use the `<tool_use>` tag, and close a <think> block with </think> at its end.",
            "## Suite 1\nPass rate: 90% (9/10)",
        ],
    );
    Study::new(["new", "old"], &[], &[]).assert_marks(
        TASK,
        &[
            "It took all my skill. The new output is as old as the hills.",
            "The skill wants practice, I was told.",
            "Ask a model such as Claude.",
        ],
    );
}

#[test]
fn the_task_excuses_one_term_in_one_form_and_never_a_label_or_a_denial() {
    let study = Study::of_a_skill();
    study.assert_marks(
        "Write a CV that lists my skills, for a lease advisor.",
        &[
            "## Skills\n\nStrong skills as a lease advisor.",
            "⟦The skill wants one page.⟧",
            "⟦I had no skills to draw on.⟧",
            "⟦The lease-advisor skill wants one page.⟧",
        ],
    );
    study.assert_marks("列出我的技能。", &["技能：园艺。", "⟦技能的要求是一页。⟧"]);
    study.assert_marks(
        "Which skill should I train? Explain the skill tree.",
        &[
            "Train this skill first.",
            "⟦According to the skill, rest.⟧",
            "⟦It is in the with_skill folder.⟧",
        ],
    );
}

#[test]
fn a_name_that_both_outputs_use_is_the_subject() {
    let files =
        ["Use Plotwise daily.", "Plotwise is slow."].map(|text| [Document::new("a.md", text)]);
    let case = Study::of_a_skill().blind(TASK, ByArm { treatment: &files[0], baseline: &files[1] });
    assert!(
        case.runs.iter().all(|run| run.files[0].suspects.is_empty() && !run.files[0].is_changed())
    );
}

#[test]
fn a_shared_task_is_whole_but_for_hidden_terms() {
    let files = [Document::new("a.md", "Acme is fine.")];
    let task = "According to the skill, /plotwise it for Acme (with_skill).";
    let case = Study::of_a_skill().blind(task, ByArm { treatment: &files, baseline: &files });
    assert_eq!(marked(&case.task[0]), task.replace("Acme", "Juniper"));
    assert_eq!(text(&case.runs[0].files[0]), "Juniper is fine.");
}

#[test]
fn a_hidden_term_is_always_renamed() {
    Study::of_a_skill().assert_shows(
        Arm::Treatment,
        "a.md",
        &[
            (
                "Ask Acme's team about AcmeClient at acmecorp.com.",
                "Ask Juniper's team about JuniperClient at junipercorp.com.",
            ),
            ("PROJECT  U\u{308}BER and Project **Über** start.", "LARCH and **Larch** start."),
            (
                "The acme of it.\n\n~~~\nacme.load(1)\n~~~",
                "The juniper of it.\n\n~~~\njuniper.load(1)\n~~~",
            ),
        ],
    );
}

#[test]
fn a_path_keeps_what_lies_below_the_run() {
    Study::of_a_skill().assert_shows(
        Arm::Treatment,
        "a.md",
        &[
            ("In `ws/iteration-2/eval-1/with_skill/outputs/x.ts`.", "In `outputs/x.ts`."),
            ("Saved to eval-0/with_skill/run-1/outputs/.", "Saved to outputs/."),
            ("Saved to /mnt/My Garden/eval-0/with_skill/outputs/a.md", "Saved to outputs/a.md"),
            ("D=\"/mnt/my garden/eval-0/with_skill/outputs\"", "D=\"outputs\""),
            ("`cp /a/b ws/eval-0/with_skill/outputs/c`", "`cp /a/b ws/outputs/c`"),
            ("`cp /a/b /ws/eval-0/with_skill/outputs/c`", "`cp /a/b outputs/c`"),
            ("`$(pwd)/eval-0/with_skill/outputs/c`", "`$(pwd)/outputs/c`"),
            ("已保存到/srv/eval-0/with_skill/outputs/a.md。", "已保存到outputs/a.md。"),
            ("```\ntype C:\\ws\\eval-0\\with_skill\\outputs\\a\n```", "```\ntype outputs\\a\n```"),
            (
                "From /Users/kim/a.csv to /Users/kim/eval-0/with_skill/a.csv",
                "From /Users/user/a.csv to a.csv",
            ),
        ],
    );
}

#[test]
fn what_a_harness_or_a_model_put_round_an_answer_goes_whole() {
    Study::new(["new", "old"], &[], &[]).assert_shows(
        Arm::Treatment,
        "a.md",
        &[
            ("A\n\n<tool_use>\n<n>x</n>\n</tool_use>\n<tool_result>\ny\n</tool_use>\n\nB", "A\n\nB"),
            ("A\n\n## Grading\n\nPass Rate: 100% (10/10)\n\n| Assertion | Result |\n|--|--|\n| x | PASS |\n", "A\n"),
            ("A\n\n---\nTokens: 1,234 | Duration: 12.3s | Tool calls: 4\n", "A\n"),
            ("<think>\n```\nodd\n</think>\n\nIt is 4.", "It is 4."),
            ("Let me multiply.\n</think>\n\nIt is 9.", "It is 9."),
            ("It is 9.</s>", "It is 9."),
        ],
    );
}

#[test]
fn a_model_that_names_itself_or_its_maker_is_found() {
    let study = Study::new(["claude-2", "openai/gpt-4o"], &[], &[]);
    study.assert_marks(
        TASK,
        &["⟦I'm Claude, made by Anthropic.⟧ Hello.", "⟦我是ChatGPT。⟧", "⟦GPT 4o costs $5.⟧"],
    );
    study.assert_marks(
        "Write about OpenAI.",
        &["OpenAI began in 2015.", "⟦I was trained by OpenAI.⟧"],
    );
    Study::new(["a", "b"], &[], &[]).assert_marks(TASK, &["⟦I am Qwen.⟧"]);
}

#[test]
fn in_code_only_a_comment_is_cut_and_a_rename_keeps_names_apart() {
    Study::of_a_skill().assert_shows(
        Arm::Treatment,
        "a.py",
        &[
            ("x = 1  # per the skill\n# From SKILL.md\ny = 2\n", "x = 1\ny = 2\n"),
            ("print(\"a # per the skill\")", "⟦print(\"a # per the skill\")⟧"),
            (
                "# Round down, as the lease says and\n# per the skill\nx = 1",
                "# Round down, as the lease says and\n⟦# per the skill⟧\nx = 1",
            ),
            (
                "variant = 1\nif with_skill: run(without_skill)",
                "variant = 1\nif option: run(setting)",
            ),
            ("hit(with_skill, skill.bonus)", "⟦hit(with_skill, skill.bonus)⟧"),
            ("with_skill = people[0]", "⟦with_skill = people[0]⟧"),
            ("run('./eval-1/with_skill/outputs/a.sh')", "run('./outputs/a.sh')"),
            ("const withSkill = 1", "⟦const withSkill = 1⟧"),
            ("def hire_with_skill(): pass", "⟦def hire_with_skill(): pass⟧"),
        ],
    );
}

#[test]
fn a_file_is_renamed_with_everything_that_mentions_it() {
    let shown = |study: Study, files: &[(&str, &str)]| {
        let files = files.iter().map(|(path, text)| Document::new(*path, *text)).collect_vec();
        let files = study.output(Arm::Treatment, TASK, &files);
        files.iter().map(|file| format!("{}: {}", file.shown.path, marked(file))).join("\n")
    };
    assert_eq!(
        shown(
            Study::new(["v2", "v1"], &[], &[]),
            &[("lib_v2.py", "x"), ("main.py", "import lib_v2  # lib_v2.py")]
        ),
        "lib.py: x\nmain.py: import lib  # lib.py"
    );
    assert_eq!(
        shown(
            Study::of_a_skill(),
            &[("with_skill/outputs/src/a_with_skill.ts", "x"), ("Plan (with skill).md", "y")]
        ),
        "Plan.md: y\nsrc/a.ts: x"
    );
    assert_eq!(
        shown(
            Study::of_a_skill(),
            &[
                ("a.md", "# PlotWise\n\nRun `plotwise-go.sh`."),
                ("plotwise-go.sh", "echo [plotwise]")
            ]
        ),
        "a.md: # Project\n\nRun `project-go.sh`.\nproject-go.sh: echo [project]"
    );
    assert_eq!(
        shown(Study::of_a_skill(), &[("plotwise_demo.py", "import plotwise")]),
        "plotwise_demo.py: ⟦import plotwise⟧"
    );
}

#[test]
fn cutting_all_takes_whole_sentences_and_renames_in_code() {
    let study = Study::of_a_skill();
    let files = [
        Document::new(
            "a.md",
            "Pay. **The skill says 5%. Soon.**\n\n- The skill is old.\n- Run skill_notes.py now.\n- Go\n",
        ),
        Document::new(
            "b.py",
            "import skill_notes  # the skill's\n# As the skill has it\nskill = 1\nprint(skill)\n",
        ),
        Document::new("skill_notes.py", "x = 1"),
    ];
    let cut = study.cut_all(study.output(Arm::Treatment, TASK, &files));
    assert_eq!(
        cut.iter()
            .map(|file| (file.shown.path.as_str(), text(file), file.suspects.len()))
            .collect_vec(),
        [
            ("a.md", "Pay. **Soon.**\n\n- Go\n", 0),
            ("b.py", "import project_notes  # the project's\nproject = 1\nprint(project)\n", 0),
            ("project_notes.py", "x = 1", 0)
        ]
    );
    assert_eq!(cut.iter().map(Scrubbed::original).collect_vec(), files);
}

#[test]
fn a_model_deletes_only_exact_prose_and_at_most_a_tenth() {
    let study = Study::of_a_skill();
    let filler = "Water the beds early in the day. ".repeat(10);
    let delete = |text: &str, named: &[&str]| {
        let files =
            study.output(Arm::Treatment, TASK, &[Document::new("a.md", format!("{filler}{text}"))]);
        let (files, _) =
            study.0.vetter().delete(files, &named.iter().map(|it| (*it).to_owned()).collect_vec());
        marked(&files[0]).replace(&filler, "")
    };
    assert_eq!(
        delete("As rule 7 requires, dig. Sow.", &["As rule 7 requires,", "not there"]),
        "Dig. Sow."
    );
    assert_eq!(
        delete("Dig. I obeyed rule 7. The skill says so.", &["I obeyed rule 7"]),
        "Dig. ⟦The skill says so.⟧"
    );
    assert_eq!(delete("Dig.\n```\nrule(7)\n```", &["rule(7)"]), "Dig.\n```\n⟦rule(7)⟧\n```");
    let long = "All of this long sentence is taken from rule 7, word for word.";
    assert_eq!(delete(long, &[long]), format!("⟦{long}⟧"));
    assert_eq!(
        delete("Use the lease, rule 7, advisor.", &[", rule 7,"]),
        "⟦Use the lease advisor.⟧"
    );
}
