//! Outputs that are not plain text, from `new` to the report.

use std::io::{Cursor, Read, Write};

use rusqlite::Connection;
use serde_json::{Value, json};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use crate::checkout;
use crate::support::Project;

const ARMS: [&str; 2] = ["with_skill", "without_skill"];

/// Seven cases, in which every file names its arm in its metadata, and the lease in a heading too.
fn workspace() -> Project {
    let project = Project::new();
    project.copy(checkout("tests/data/documents"), "study");
    project
}

fn with_session(project: Project) -> Project {
    project.ok("new study --name s --reviewers ana,ben");
    project
}

/// The file of this name on each side.
fn both(project: &Project, path: &str) -> [Value; 2] {
    let pairs = project.lines("pairs s --as ana");
    ["left", "right"].map(|side| {
        let mut files = pairs.iter().flat_map(|pair| pair[side].as_array().unwrap());
        files.find(|file| file["path"] == path).unwrap_or_else(|| panic!("no {path}")).clone()
    })
}

fn parts(archive: &[u8]) -> Vec<(String, Vec<u8>)> {
    let mut archive = ZipArchive::new(Cursor::new(archive)).unwrap();
    let part = |index| {
        let (mut entry, mut bytes) = (archive.by_index(index).ok()?, Vec::new());
        entry.read_to_end(&mut bytes).unwrap();
        Some((String::from_utf8(entry.name_raw().to_vec()).unwrap(), bytes))
    };
    (0..).map_while(part).collect()
}

/// The archive with these parts replaced or added.
fn with_parts(archive: &[u8], added: &[(&str, &str)]) -> Vec<u8> {
    let mut parts = parts(archive);
    parts.retain(|(name, _)| added.iter().all(|(other, _)| other != name));
    parts.extend(added.iter().map(|&(name, text)| (name.to_owned(), text.into())));
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    let options = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
    for (name, bytes) in parts {
        archive.start_file(name, options).unwrap();
        archive.write_all(&bytes).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

fn names_an_arm(bytes: &[u8]) -> bool {
    // reportlab writes the underscore as an octal escape.
    let names = ARMS.into_iter().chain([r"\137skill"]);
    names.into_iter().any(|name| memchr::memmem::find(bytes, name.as_bytes()).is_some())
        || bytes.starts_with(b"PK") && parts(bytes).iter().any(|(_, part)| names_an_arm(part))
}

/// Each copy in ana's packet, by its path.
fn packed_copies(project: &Project) -> Vec<(String, Vec<u8>)> {
    project.ok("pack s");
    let packet = Connection::open(project.path("s-ana.blindpair")).unwrap();
    let sql = "SELECT path, copy FROM file WHERE copy IS NOT NULL ORDER BY path";
    let mut query = packet.prepare(sql).unwrap();
    query.query_map([], |row| row.try_into()).unwrap().map(Result::unwrap).collect()
}

#[test]
fn every_kind_of_file_is_reviewed_with_what_an_expert_looks_for() {
    let project = with_session(workspace());
    assert_eq!(project.lines("pairs s --as ana").len(), 7);
    for (path, field, expected) in [
        ("lease.docx", "text", "[deleted: ninety][inserted: "),
        ("lease.docx", "text", "[Comment: Check this against clause nine.]"),
        ("lease.docx", "text", "| Total |  | "),
        ("lease.docx", "notice", "Extracted text. Not shown: styles"),
        ("budget.xlsx", "text", "B4: =SUM(B2:B"),
        ("budget.xlsx", "text", ")\nA5: Share | B5: 12.5%"),
        ("budget.xlsx", "notice", "the results of 1 formula"),
        ("talk.pptx", "text", "[Speaker notes: Pause after allotment plan.]\n\n[Slide 2]"),
        ("figures.pdf", "text", "[Page 2]"),
        ("harvest.png", "notice", "has not been blinded"),
        ("index.html", "text", "<h1>Allotment</h1>"),
        ("index.html", "extracted_text", "# Allotment"),
        ("yield.ipynb", "extracted_text", "[Cell 2, code]"),
        ("yield.ipynb", "extracted_text", "[Output]"),
    ] {
        for file in both(&project, path) {
            assert!(file[field].as_str().unwrap().contains(expected), "{expected} in {file}");
        }
    }
}

#[test]
fn a_packet_carries_the_copies_that_had_nothing_to_cut_and_names_no_arm() {
    let project = with_session(workspace());
    assert!(names_an_arm(&project.read("study/eval-budget/with_skill/outputs/budget.xlsx")));
    let copies = packed_copies(&project);
    let paths: Vec<_> = copies.iter().map(|(path, _)| path.as_str()).collect();
    let offered = ["budget.xlsx", "figures.pdf", "harvest.png", "talk.pptx"];
    assert_eq!(paths, offered.map(|path| [path; 2]).concat());
    assert!(!copies.iter().any(|(_, copy)| names_an_arm(copy)));
    assert!(!names_an_arm(&project.read("s-ana.blindpair")));
}

#[test]
fn a_name_where_no_page_shows_it_takes_the_copy_from_both_sides() {
    let project = workspace();
    let deck = "study/eval-slides/with_skill/outputs/talk.pptx";
    let hidden = [("customXml/item1.xml", "<made by='with_skill'/>")];
    project.write(deck, with_parts(&project.read(deck), &hidden));
    let copies = packed_copies(&with_session(project));
    assert!(copies.iter().all(|(path, _)| path != "talk.pptx") && copies.len() == 6);
}

#[test]
fn a_file_that_only_one_side_has_takes_no_copy_from_the_files_that_both_have() {
    let project = workspace();
    let folder = "study/eval-budget/with_skill/outputs";
    project.write(&format!("{folder}/preview.html"), "<p>Totals</p>");
    project.write(&format!("{folder}/cut.pdf"), "%PDF-1.4\n");
    let copies = packed_copies(&with_session(project));
    assert_eq!(copies.iter().filter(|(path, _)| path == "budget.xlsx").count(), 2);
}

#[cfg(unix)]
#[test]
fn a_copy_waits_on_both_sides_until_its_suspect_is_kept_and_goes_if_that_is_cut() {
    use crate::support::terminal::Terminal;

    let project = workspace();
    for (arm, words) in ARMS.into_iter().zip(["As the skill advises, notice is 9 days.", "None."]) {
        let lease = format!("study/eval-lease/{arm}/outputs/lease.docx");
        let body =
            format!("<document><body><p><r><t>{words} Rent is due.</t></r></p></body></document>");
        project.write(&lease, with_parts(&project.read(&lease), &[("word/document.xml", &body)]));
    }
    let project = with_session(project);
    project.copy("sessions", "before");
    let packed_leases = || {
        let copies = packed_copies(&project);
        for reviewer in ["ana", "ben"] {
            std::fs::remove_file(project.path(&format!("s-{reviewer}.blindpair"))).unwrap();
        }
        project.copy("before", "sessions");
        copies.iter().filter(|(path, _)| path == "lease.docx").count()
    };
    assert_eq!(packed_leases(), 0);
    let mut terminal = Terminal::open(&project, "vet s", crate::screen::SIZE);
    assert!(terminal.wait_for("settled").press("a").wait_for("Every").press("q").wait_for_exit());
    assert_eq!(packed_leases(), 2);
    project.ok("vet s --cut-all");
    assert_eq!(packed_leases(), 0);
}

#[test]
fn a_picture_and_a_page_are_places_for_flaws_and_the_report_shows_the_picture() {
    let project = with_session(workspace());
    project.ok("pack s");
    let decide = |pair: &Value| {
        let place = match pair["left"][0]["path"].as_str().unwrap() {
            "harvest.png" => json!({}),
            "figures.pdf" | "talk.pptx" => json!({"page": 2}),
            _ => return json!({"pair": pair["pair"], "skip": "Not my field"}),
        };
        let flaws = ["left", "right"].map(|side| {
            let mut flaw = place.clone();
            (flaw["side"], flaw["note"]) = (side.into(), "The labels are too small".into());
            flaw
        });
        json!({"pair": pair["pair"], "choice": "left", "flaws": flaws})
    };
    let pairs = project.lines("pairs s --as ben");
    let chart = pairs.iter().find(|pair| pair["left"][0]["path"] == "harvest.png").unwrap();
    let mut one_flaw = decide(chart);
    one_flaw["flaws"].as_array_mut().unwrap().pop();
    project.write_lines("one.jsonl", &[one_flaw]);
    project.refuses("submit s --as ben one.jsonl", "2 cited flaws");

    project.review("s-ana.blindpair", "ana", decide);
    project.ok("collect s s-ana.blindpair");
    project.ok("unblind s --force");
    let flaws = project.lines("export s flaws --format jsonl");
    let quoting = |text: &str| flaws.iter().filter(|flaw| flaw["quote"] == text).count();
    assert_eq!(["[The whole file]", "[Page 2]", "[Slide 2]"].map(quoting), [2; 3]);
    assert!(project.ok("report s --format html").contains("data:image/png;base64,iVBOR"));
    assert!(project.ok("feedback s").contains("figures.pdf, page or slide 2"));
}

#[test]
fn different_notes_on_whole_pictures_are_different_findings() {
    let project = workspace();
    project.ok("new study --name s --case eval-chart --reviewers ana");
    project.review("s", "ana", |pair| {
        let flaws = [("left", "The axis has no unit"), ("right", "It names no source")]
            .map(|(side, note)| json!({"side": side, "path": "harvest.png", "note": note}));
        json!({"pair": pair["pair"], "choice": "left", "flaws": flaws})
    });
    project.ok("unblind s");
    assert_eq!(project.lines("findings s --json").len(), 2);
}

#[test]
fn a_bad_file_costs_only_itself() {
    let project = workspace();
    let folder = "study/eval-lease/with_skill/outputs";
    let lease = project.read(&format!("{folder}/lease.docx"));
    let (opened, closed) = ("<a>".repeat(300_000), "</a>".repeat(300_000));
    let deep = format!("<document><body>{opened}{closed}</body></document>");
    project
        .write(&format!("{folder}/deep.docx"), with_parts(&lease, &[("word/document.xml", &deep)]));
    project.write(&format!("{folder}/cut.docx"), &lease[..9000]);
    project.write(&format!("{folder}/huge.pdf"), "%PDF-1.4\n");
    let huge =
        std::fs::File::options().write(true).open(project.path(&format!("{folder}/huge.pdf")));
    huge.unwrap().set_len(65 << 20).unwrap();

    let pairs = with_session(project).lines("pairs s --as ana");
    let sides = pairs.iter().flat_map(|pair| [&pair["left"], &pair["right"]]);
    let files = sides.map(|side| side.as_array().unwrap()).find(|files| files.len() == 4).unwrap();
    let notices: Vec<_> = files.iter().map(|file| file["notice"].as_str().unwrap()).collect();
    let expected = ["is damaged", "Not shown: the ", "past the limit", "Extracted text"];
    assert!(
        notices.iter().zip(expected).all(|(notice, part)| notice.contains(part)),
        "{notices:?}"
    );
}

#[test]
fn environments_and_build_folders_are_passed_over_and_counted() {
    let project = workspace();
    for folder in ["venv", "target", ".next"] {
        for file in 0..1000 {
            let path = format!("study/eval-page/with_skill/outputs/{folder}/{file}.js");
            project.write(&path, "built");
        }
    }
    let pairs = with_session(project).lines("pairs s --as ana");
    let sides = pairs.iter().flat_map(|pair| [&pair["left"], &pair["right"]]);
    let files = sides.flat_map(|side| side.as_array().unwrap());
    let folded = files.filter(|file| file["folded"] == "generated").map(|file| &file["path"]);
    assert_eq!(folded.collect::<Vec<_>>(), [".next", "target", "venv"]);
}

#[test]
fn a_document_that_the_task_gives_is_read_too() {
    let project = workspace();
    let task = json!({"prompt": "Sum up the budget.", "files": ["inputs/given.xlsx"]});
    project.write("study/eval-summary/eval_metadata.json", task.to_string());
    let budget = "study/eval-budget/with_skill/outputs/budget.xlsx";
    project.copy(budget, "study/eval-summary/inputs/given.xlsx");
    let pairs = with_session(project).lines("pairs s --as ana");
    let pair = pairs.iter().find(|pair| pair["left"][0]["path"] == "figures.pdf").unwrap();
    assert!(pair["task_files"][0]["text"].as_str().unwrap().contains("=SUM(B2:B3)"), "{pair}");
}

#[test]
fn a_pattern_is_back_tested_on_extracted_text() {
    let project = with_session(workspace());
    project.ok("unblind s --force");
    let added = project.json("assertions add s --text 'Sums by formula' --contains =SUM --json");
    assert_eq!([&added["treatment"]["passed"], &added["baseline"]["passed"]], [1, 1]);
}

#[cfg(unix)]
#[test]
fn a_judge_gets_the_same_text_and_is_not_asked_about_a_picture() {
    let project = with_session(workspace());
    project.write("judge.sh", r#"cat >>prompts; echo '{"choice": "tie"}'"#);
    let ran = project.run("judge s --name j --command 'sh judge.sh' --jobs 1");
    assert!(ran.out.contains("judged 6 pairs") && ran.err.contains("1 pair"), "{}", ran.err);
    let prompts = String::from_utf8(project.read("prompts")).unwrap();
    for path in ["lease.docx", "budget.xlsx", "talk.pptx", "figures.pdf"] {
        for file in both(&project, path) {
            assert!(
                ["text", "notice"].iter().all(|it| prompts.contains(file[it].as_str().unwrap()))
            );
        }
    }
}

#[test]
fn a_workbook_of_results_gives_its_outputs_as_the_sheet_shows_them() {
    let text = |text: &str| format!("<c t='inlineStr'><is><t>{text}</t></is></c>");
    let number = |value: f64, style: u8| format!("<c s='{style}'><v>{value}</v></c>");
    let row = |case: &str, arm: &str, output: String| {
        format!("<row>{}{}{}{output}{}</row>", text(case), text(case), text(arm), number(12.4, 4))
    };
    let mut rows =
        format!("<row>{}</row>", ["case", "prompt", "arm", "output", "seconds"].map(text).concat());
    for (case, value, style) in [("date", 45356.0, 1), ("time", 14.5 / 24.0, 2), ("part", 0.25, 3)]
    {
        rows += &row(case, "with_skill", number(value, style));
        rows += &row(case, "without_skill", text("Unknown"));
    }
    let styles = [0, 14, 20, 9, 1].map(|id| format!("<xf numFmtId='{id}'/>")).concat();
    let project = workspace();
    let book = with_parts(
        &project.read("study/eval-budget/with_skill/outputs/budget.xlsx"),
        &[
            (
                "xl/worksheets/sheet1.xml",
                &format!("<worksheet><sheetData>{rows}</sheetData></worksheet>"),
            ),
            ("xl/styles.xml", &format!("<styleSheet><cellXfs>{styles}</cellXfs></styleSheet>")),
        ],
    );
    project.write("runs.xlsx", book);
    project.ok("new runs.xlsx --name s --reviewers ana,ben");
    let pairs = project.ok("pairs s --as ana");
    assert!(
        ["\"2024-03-05\"", "\"14:30\"", "\"25%\""].iter().all(|it| pairs.contains(it)),
        "{pairs}"
    );
    // A figure keeps the digits that its format rounds away.
    project.ok("unblind s --force");
    let report = project.ok("report s --format json");
    assert!(report.contains("12.4"), "{report}");
}
