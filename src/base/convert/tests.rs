use std::io::{Cursor, Read, Write};

use proptest::prelude::*;
use zip::write::SimpleFileOptions;

use super::*;
use crate::base::testing::seeded;

const ARM: &str = "with_skill";

fn sample(case: &str, name: &str) -> Vec<u8> {
    let root = env!("CARGO_MANIFEST_DIR");
    std::fs::read(format!("{root}/tests/data/documents/eval-{case}/{ARM}/outputs/{name}")).unwrap()
}

fn converted(name: &str, bytes: &[u8]) -> Converted {
    let format = FORMATS.iter().find(|format| format.is_named_by(Path::new(name)));
    format.unwrap().convert_here(bytes)
}

fn text(name: &str, bytes: impl AsRef<[u8]>) -> String {
    match converted(name, bytes.as_ref()) {
        Converted { view: View::Text(text), .. } => text,
        other => panic!("no text: {:?}", other.gaps),
    }
}

fn parts(archive: &[u8]) -> Vec<(String, Vec<u8>)> {
    let mut archive = zip::ZipArchive::new(Cursor::new(archive)).unwrap();
    let part = |index| {
        let (mut entry, mut bytes) = (archive.by_index(index).ok()?, Vec::new());
        entry.read_to_end(&mut bytes).unwrap();
        Some((String::from_utf8(entry.name_raw().to_vec()).unwrap(), bytes))
    };
    (0..).map_while(part).collect()
}

/// The archive with one part replaced or added.
fn with_part(archive: &[u8], name: &str, content: impl AsRef<[u8]>) -> Vec<u8> {
    let mut parts = parts(archive);
    parts.retain(|(other, _)| other != name);
    parts.push((name.to_owned(), content.as_ref().to_vec()));
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in parts {
        let options =
            SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
        archive.start_file(name, options).unwrap();
        archive.write_all(&bytes).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

fn word_file(body: &str) -> Vec<u8> {
    let xml = format!("<document><body>{body}</body></document>");
    with_part(&sample("lease", "lease.docx"), "word/document.xml", xml)
}

fn holds(bytes: &[u8], name: &str) -> bool {
    memchr::memmem::find(bytes, name.as_bytes()).is_some()
        || bytes.starts_with(b"PK") && parts(bytes).iter().any(|(_, part)| holds(part, name))
}

const SAMPLES: [(&str, &str); 5] = [
    ("lease", "lease.docx"),
    ("budget", "budget.xlsx"),
    ("slides", "talk.pptx"),
    ("summary", "figures.pdf"),
    ("chart", "harvest.png"),
];

#[test]
fn each_format_keeps_what_an_expert_looks_for() {
    let sources = [("page", "index.html"), ("notebook", "yield.ipynb")];
    for (case, name) in SAMPLES[..4].iter().chain(&sources) {
        insta::assert_snapshot!(*case, text(name, sample(case, name)));
    }
}

#[test]
fn a_copy_loses_its_metadata_and_keeps_its_content() {
    for (case, name) in SAMPLES {
        let original = sample(case, name);
        let first = converted(name, &original);
        let copy = first.copy.unwrap();
        assert!(
            holds(&original, "with_skill agent") || holds(&original, r"with\137skill"),
            "{name}"
        );
        assert!(!holds(&copy, "skill agent") && !first.strings.contains("skill agent"), "{name}");
        assert_eq!(converted(name, &copy).view, first.view);
    }
}

#[test]
fn files_inside_a_document_are_cleaned_too() {
    let deck = with_part(
        &sample("slides", "talk.pptx"),
        "ppt/media/1.png",
        sample("chart", "harvest.png"),
    );
    let deck = with_part(&deck, "ppt/embeddings/1.xlsx", sample("budget", "budget.xlsx"));
    let copy = converted("a.pptx", &deck).copy.unwrap();
    assert!(holds(&copy, "IDAT") && holds(&copy, "SUM(B2:B3)") && !holds(&copy, ARM));
}

#[test]
fn what_no_page_shows_is_still_handed_to_blinding() {
    let file = with_part(
        &word_file("<p/>"),
        "customXml/draft_two.xml",
        "<a xmlns='urn:maker' by='the treatment'><p><t>wi</t><t>th</t></p></a>",
    );
    let strings = converted("a.docx", &file).strings;
    assert!(
        ["the treatment", "with", "urn:maker", "draft_two.xml"]
            .iter()
            .all(|it| strings.lines().any(|line| line == *it))
    );
}

#[test]
fn a_file_that_runs_or_fetches_something_has_text_but_no_copy() {
    let remote = r#"<Relationships><Relationship Id="a" Type="x/attachedTemplate" Target="file://host/a" TargetMode="External"/></Relationships>"#;
    let plain = word_file("<p><r><t>Hello</t></r></p>");
    assert!(converted("a.docx", &plain).copy.is_some());
    for file in [
        with_part(&plain, "word/vbaProject.bin", "macro"),
        with_part(&plain, "word/_rels/settings.xml.rels", remote),
        word_file(
            "<p><r><instrText>DDE</instrText><instrText>AUTO a</instrText><t>Hello</t></r></p>",
        ),
    ] {
        assert!(converted("a.docx", &file).copy.is_none());
        assert!(text("a.docx", &file).contains("Hello"));
    }
}

#[test]
fn word_keeps_marks_that_change_the_meaning() {
    let body = "<p><r><t>10</t></r><r><rPr><vertAlign val='superscript'/></rPr><t>3</t></r>\
        <r><rPr><vanish/></rPr><t>aside</t></r>\
        <oMath><f><num><r><t>a+1</t></r></num><den><r><t>λ</t></r></den></f></oMath></p>\
        <sdt><p><pPr><pStyle val='ListNumber'/></pPr><smartTag><r><t>One</t></r></smartTag></p></sdt>\
        <p><pPr><pStyle val='ListBullet2'/></pPr><r><t>Inner</t></r></p>\
        <p><pPr><pStyle val='ListNumber'/></pPr><r><t>Two</t></r></p>";
    let shown = text("a.docx", word_file(body));
    assert!(
        shown.starts_with("10^3[hidden: aside]((a+1)/λ)\n\n1. One\n  • Inner\n2. Two\n"),
        "{shown}"
    );
}

#[test]
fn a_workbook_shows_shared_formulas_and_no_false_zero() {
    let sheet = "<worksheet><sheetData>\
        <row r='2'><c r='AB2'><f t='shared' si='0'>A2*$C$1</f><v>0</v></c></row>\
        <row hidden='1'><c r='AB3'><f t='shared' si='0'/><v>0.30000000000000004</v></c></row>\
        </sheetData></worksheet>";
    let book = with_part(&sample("budget", "budget.xlsx"), "xl/worksheets/sheet1.xml", sheet);
    let expected = "AB2: =A2*$C$1\n[Hidden row: AB3: =A3*$C$1 [stored: 0.3]]\n";
    assert!(text("a.xlsx", &book).ends_with(expected), "{}", text("a.xlsx", &book));
}

#[test]
fn an_array_formula_names_its_cells_in_place_of_their_false_zeros() {
    let sheet = "<worksheet><sheetData>\
        <row><c><f t='array' ref='A1:A2'>_xlfn.UNIQUE(C1:C2)</f><v>0</v></c></row>\
        <row><c><v>0</v></c><c><v>0</v></c></row><row><c><v>0</v></c></row></sheetData></worksheet>";
    let book = with_part(&sample("budget", "budget.xlsx"), "xl/worksheets/sheet1.xml", sheet);
    let shown = text("a.xlsx", &book);
    assert!(shown.ends_with("A1: =UNIQUE(C1:C2) [fills A1:A2]\nB2: 0\nA3: 0\n"), "{shown}");
}

#[test]
fn a_ticked_box_differs_from_an_empty_one() {
    let body =
        "<p><r><sym char='2612'/><sym font='Wingdings' char='F0A8'/><sym char='F04A'/></r></p>";
    assert!(text("a.docx", word_file(body)).starts_with("☒☐[Symbol]\n"));
}

#[test]
fn the_words_of_the_format_itself_are_not_handed_to_blinding() {
    for (case, name, word) in
        [("slides", "talk.pptx", "slides/"), ("summary", "figures.pdf", "PDF")]
    {
        let original = sample(case, name);
        assert!(holds(&original, word) && !converted(name, &original).strings.contains(word));
    }
}

#[test]
fn a_damaged_slide_is_named_and_the_others_are_read() {
    let deck = with_part(&sample("slides", "talk.pptx"), "ppt/slides/slide1.xml", "<sld><cut");
    assert!(
        text("a.pptx", &deck).starts_with("[Slide 1]\n\n[Damaged slide]\n\n[Slide 2]\n\n# Next")
    );
    let deck = converted("a.pptx", &deck);
    assert!(deck.gaps.contains(&Gap::DamagedParts(1)) && deck.copy.is_none());
}

#[test]
fn a_file_that_cannot_be_read_says_why() {
    let failure = |name, bytes: &[u8]| converted(name, bytes).gaps;
    assert_eq!(failure("a.docx", b"\xd0\xcf\x11\xe0 locked"), [Gap::Whole(Failure::Locked)]);
    for (case, name) in SAMPLES {
        assert_eq!(
            failure(name, &sample(case, name)[..200]),
            [Gap::Whole(Failure::Damaged)],
            "{name}"
        );
    }
}

/// One page in Helvetica as `F1`, and in a Japanese font with no map of its own as `F2`.
fn pdf_file(content: &str) -> Vec<u8> {
    use lopdf::{Object, Stream, dictionary};
    let mut pdf = lopdf::Document::with_version("1.4");
    let latin = pdf.add_object(
        dictionary! {"Type" => "Font", "Subtype" => "Type1", "BaseFont" => "Helvetica"},
    );
    let glyphs =
        dictionary! {"Type" => "Font", "Subtype" => "CIDFontType0", "BaseFont" => "HeiseiMin-W3"};
    let japanese = pdf.add_object(dictionary! {
        "Type" => "Font", "Subtype" => "Type0", "BaseFont" => "HeiseiMin-W3",
        "Encoding" => "UniJIS-UCS2-H", "DescendantFonts" => vec![glyphs.into()],
    });
    let content = pdf.add_object(Stream::new(dictionary! {}, content.into()));
    let pages = pdf.new_object_id();
    let page = pdf.add_object(dictionary! {
        "Type" => "Page", "Parent" => pages, "Contents" => content,
        "MediaBox" => [0, 0, 600, 800].map(Object::from).to_vec(),
        "Resources" => dictionary! {"Font" => dictionary! {"F1" => latin, "F2" => japanese}},
    });
    pdf.set_object(
        pages,
        dictionary! {"Type" => "Pages", "Kids" => vec![page.into()], "Count" => 1},
    );
    let root = pdf.add_object(dictionary! {"Type" => "Catalog", "Pages" => pages});
    pdf.trailer.set("Root", root);
    let mut bytes = Vec::new();
    pdf.save_to(&mut bytes).unwrap();
    bytes
}

#[test]
fn a_pdf_keeps_columns_exponents_and_japanese() {
    let file = pdf_file(
        "BT /F1 10 Tf 50 700 Td (Item) Tj 120 0 Td (Price) Tj 0 -12 Td (4.25) Tj ET \
         BT /F1 10 Tf 50 600 Td (About 10) Tj /F1 8 Tf 5 Ts (3) Tj /F1 10 Tf 0 Ts ( kg) Tj ET \
         BT /F2 10 Tf 50 500 Td <8acb6c42> Tj ET",
    );
    let lines =
        ["Item                Price", "                    4.25", "", "About 10^3 kg", "", "請求"];
    assert_eq!(text("a.pdf", file), format!("[Page 1]\n\n{}\n", lines.join("\n")));
}

#[test]
fn a_long_cell_pushes_no_figure_from_under_its_title() {
    let file = pdf_file(
        "BT /F1 10 Tf 50 700 Td (Item) Tj 90 0 Td (Hours) Tj ET \
         BT /F1 10 Tf 50 688 Td (Survey of the hull) Tj 90 0 Td (7) Tj ET",
    );
    let shown = text("a.pdf", file);
    let column = |word| shown.lines().find_map(|line| line.find(word)).unwrap();
    assert!(column("7").abs_diff(column("Hours")) <= 1, "{shown}");
}

#[test]
fn a_pdf_marks_what_is_struck_out() {
    let file = pdf_file(
        "BT /F1 10 Tf 50 700 Td (ninety) Tj ET 0.5 w 50 703 m 77 703 l S \
         BT /F1 10 Tf 50 680 Td (sixty) Tj ET",
    );
    assert_eq!(text("a.pdf", file), "[Page 1]\n\n[struck out: ninety]\n\nsixty\n");
}

#[test]
fn a_pdf_with_text_that_cannot_be_checked_has_no_copy() {
    let copy = |mode| {
        let content = format!("BT /F1 10 Tf 50 700 Td (Seen) Tj {mode} Tr (More) Tj ET");
        converted("a.pdf", &pdf_file(&content)).copy
    };
    assert!(copy(0).is_some() && copy(3).is_none());
}

#[test]
fn a_photograph_loses_its_comments_and_stays_upright() {
    let mut plain = Vec::new();
    let pixels = image::RgbImage::from_fn(16, 8, |x, y| image::Rgb([x as u8 * 9, y as u8 * 9, 0]));
    pixels.write_to(&mut Cursor::new(&mut plain), image::ImageFormat::Jpeg).unwrap();
    let turned =
        b"\xff\xe1\0\x22Exif\0\0MM\0\x2a\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0";
    let photo =
        [&plain[..2], turned, b"\xff\xfe\0\x0cwith_skill", &plain[2..], b"with_skill"].concat();
    assert_eq!(
        *converted("a.jpg", &photo).copy.unwrap(),
        [&plain[..2], turned, &plain[2..]].concat()
    );
}

#[test]
fn a_page_keeps_its_lists_merged_cells_and_drawn_text() {
    let page = "<style>p{}</style><ol start=3><li><p>with_<b>skill</b><li>10<sup>3</sup> &lt; x</ol>\
        <table><tr><th>A<th>B<th>C<tr><td rowspan=2>1<td colspan=2>2<tr><td>3<td>4</table>\
        <svg><text>May</text></svg><span>Plots</span><span>23</span><pre>a\n  b</pre>";
    let expected = "3. with_skill\n4. 10^3 < x\n\n| A | B | C |\n|---|---|---|\n| 1 | 2 |  |\n|  | 3 | 4 |\n\n\
        May\n\nPlots 23\n\na\n  b\n";
    assert_eq!(text("a.html", page), expected);
    let nested = "<table><td>Total<td><table><td>5<td>kg</table></table>";
    assert_eq!(text("a.html", nested), "| Total | 5; kg |\n|---|---|\n");
    assert_eq!(text("a.html", "<table><td>".repeat(20_000) + "deep"), "deep\n");
}

#[test]
fn a_notebook_shows_errors_without_colours_and_gives_its_pictures() {
    use base64::Engine;
    let chart = base64::prelude::BASE64_STANDARD.encode(sample("chart", "harvest.png")) + "\n";
    let notebook = serde_json::json!({"cells": [{"cell_type": "code", "source": "1/0", "outputs": [
        {"output_type": "error", "ename": "Oops", "evalue": "no", "traceback": ["\u{1b}[0;31mline 1\u{1b}[0m"]},
        {"output_type": "display_data", "data": {"image/png": chart, "text/plain": ["<Figure>"]}},
        {"output_type": "display_data", "data": {"image/svg+xml": "<svg/>"}},
    ]}]});
    let extracted = extract_from_source(&Document::new("a.ipynb", notebook.to_string()));
    let [cells, chart] = &extracted[..] else { panic!("{extracted:?}") };
    assert!(cells.readable().contains("Oops: no\nline 1\n```\n\n[Output: picture 1]"));
    assert_eq!(cells.notice().unwrap(), "Extracted text. Not shown: styles and 1 picture.");
    assert_eq!(chart.path, "a.ipynb (picture 1)");
    assert!(!holds(chart.picture().unwrap().1, ARM));
}

#[test]
fn a_notebook_that_would_not_open_says_so_beside_its_source() {
    let files = with_extracted(vec![Document::new("a.ipynb", "{\"cells\": [")]);
    let failures: Vec<_> = files.iter().map(Document::failure).collect();
    assert_eq!(failures, [None, Some(Failure::Damaged)]);
}

proptest! {
    #![proptest_config(seeded(300))]

    /// Pages are converted in the main process, so nothing may make that panic.
    #[test]
    fn any_jumble_of_tags_keeps_its_words(pieces in prop::collection::vec(
        "</?(table|tr|td|td rowspan=9 colspan=9|ol|li|sup|sub|a|pre|h1|h9|p|br|del)>|é | ", 0..40,
    )) {
        let page = pieces.concat();
        prop_assert_eq!(text("a.html", &page).matches('é').count(), page.matches('é').count());
    }
}
