use itertools::Itertools;
use proptest::prelude::*;
use ratatui::buffer::CellWidth;

use super::*;
use crate::base::testing::{awkward_text, seeded};

fn styled(path: &str, text: &str, view_mode: ViewMode) -> std::sync::Arc<StyledText> {
    let mut rendering = Rendering::new(path, text.into(), view_mode);
    rendering.finish();
    rendering.styled.into()
}

fn rows(styled: &StyledText, width: usize) -> Vec<Row<'_>> {
    (0..styled.lines.len()).flat_map(|line| styled.rows(line, width)).collect()
}

fn shown(path: &str, text: &str, width: usize) -> Vec<String> {
    let text_of = |row: Row| row.0.iter().map(|glyph| &glyph.symbol).join("").trim_end().to_owned();
    rows(&styled(path, text, ViewMode::Rendered), width).into_iter().map(text_of).collect()
}

#[test]
fn markup_goes_and_content_stays() {
    let text = "## Use `Vec<T>`\n- **Bold** Vec<Token> [site](http://x.y)\n> __init__ is 2*3*4\n\n[unused]: http://z";
    assert_eq!(
        shown("a.md", text, 60),
        [
            "Use Vec<T>",
            "• Bold Vec<Token> [site](http://x.y)",
            "│ __init__ is 2*3*4",
            "",
            "[unused]: http://z"
        ]
    );
}

#[test]
fn every_sign_of_a_formula_or_a_pattern_shows() {
    for text in [
        "Remove *.tmp and *.bak from the folder.",
        "Run rm a*b*c now.",
        "The dual is $f^*(x) = g^*(x)$ here.",
        "Use SELECT COUNT(*) FROM t and SUM(*) too.",
        "Cron: */5 * * * * run",
        "Cost is (a+b)*c*(d+e), or (a)**2+(b)**2, or α*β*γ, or 长*宽*高.",
        "Use x*y for one.\nThen *.log files and *.tmp files.",
        "Match **/tests/** or '*' and '*', and $\\hat{x}_i + \\hat{y}_{j}$.",
        "\\[\ny = 3x\n- 7\n+ 2z\n\\]",
        "$$\ntotal\n- cost *per* unit\n> floor\n$$",
        "Balance:\n+ 500 salary\n- 200 rent",
        "profit = income\n- costs",
        "- £200 rent\n- food",
        "> 5% of cases\n\n# of cases",
    ] {
        assert_eq!(shown("a.md", text, 90).join("\n"), text);
    }
    assert_eq!(shown("a.md", "| P(A|B) | a || b |\n|-|-|-|-|-|", 40)[0], "P(A|B) │ a || b");
}

#[test]
fn emphasis_and_bullets_in_prose_are_still_rendered() {
    let text = "- A *small* (**very** small) ***point***, 这是**重点**。\n\n> A quote";
    assert_eq!(
        shown("a.md", text, 60),
        ["• A small (very small) point, 这是重点。", "", "│ A quote"]
    );
}

#[test]
fn extracted_text_hides_nothing_but_the_bars_of_its_tables() {
    let text = "[Page 1]\n# Costs\n**Due** `now`\n- 7\n| a | b |\n|---|---|\n| 1 | *2* |";
    assert_eq!(
        shown("a.docx", text, 40),
        ["[Page 1]", "# Costs", "**Due** `now`", "- 7", "a │ b", "──┼────", "1 │ *2*"]
    );
}

#[test]
fn a_table_lines_up_wraps_and_keeps_a_surplus_cell() {
    let text = "| Tax | Note |\n|---|---|\n| 5% | due within fourteen days | extra |";
    assert_eq!(
        shown("a.md", text, 28),
        [
            "Tax │ Note           │",
            "────┼────────────────┼──────",
            "5%  │ due within     │ extra",
            "    │ fourteen days  │"
        ]
    );
}

#[test]
fn a_table_that_is_too_wide_becomes_records() {
    let text = "|Mode|Cause|Effect|Fix|\n|-|-|-|-|\n|Timeout|Slow disk|Lost work|Retry it|";
    assert_eq!(
        shown("a.md", text, 30)[2..6],
        ["Mode    Timeout", "Cause   Slow disk", "Effect  Lost work", "Fix     Retry it"]
    );
}

#[test]
fn a_table_splits_no_word_or_number_at_any_width() {
    let text = "| Band | Surcharge | Tax | Note |\n|-|-|-|-|\n\
        | £125,001 to £250,000 | 5% | **£1,234,567.89** | due on completion of the sale |";
    for width in 28..100 {
        let shown = shown("a.md", text, width).join("\n");
        for word in ["Surcharge", "£125,001", "£250,000", "£1,234,567.89", "completion"] {
            assert!(shown.contains(word), "{word} is split at {width}:\n{shown}");
        }
        assert_eq!(shown.contains('│'), width >= 49, "{width}:\n{shown}");
    }
}

#[test]
fn wrapping_follows_words_in_any_script() {
    assert_eq!(shown("a.md", "1. one two three", 11), ["1. one two", "   three"]);
    assert_eq!(shown("a.md", "세율이 틀렸습니다", 12), ["세율이", "틀렸습니다"]);
    assert_eq!(shown("a.md", "税率が違う。👩‍💻", 6), ["税率が", "違う。", "👩‍💻"]);
}

#[test]
fn control_and_direction_characters_are_spelt_out() {
    assert_eq!(
        shown("a.log", "\ta\u{1b}[0m\u{202e}b\u{200b}\r\n", 60),
        [r"    a\u{1b}[0m\u{202e}b\u{200b}"]
    );
}

#[test]
fn a_direction_mark_is_left_alone_only_among_right_to_left_letters() {
    let text = "שלום \u{200f}עולם (API v2)\u{200f}\nplain\u{200f}\nسلام \u{202e}abc";
    assert_eq!(
        shown("a.md", text, 60),
        ["שלום עולם (API v2)", r"plain\u{200f}", r"سلام \u{202e}abc"]
    );
    assert_eq!(
        visible(text),
        "שלום \u{200f}עולם (API v2)\u{200f}\nplain\\u{200f}\nسلام \\u{202e}abc"
    );
}

#[test]
fn a_text_of_very_many_lines_is_plain_and_takes_little_memory() {
    let text = "*a*\n".repeat(300_000);
    let styled = styled("a.md", &text, ViewMode::Rendered);
    assert_eq!(styled.style(0).role, Role::Plain);
    assert!(size_of_val(&styled.lines[..]) <= 12 * 300_000);
    assert!(matches!(diff([text.as_str().into(), "*a*".into()]), Diff::TooLong));
}

#[test]
fn json_is_laid_out() {
    assert_eq!(
        shown("a.json", r#"{"a":[1,"x,\"]"],"b":{}}"#, 40),
        ["{", r#"  "a":["#, "    1,", r#"    "x,\"]""#, "  ],", r#"  "b":{}"#, "}"]
    );
}

#[test]
fn code_is_coloured_by_file_name_or_fence_tag() {
    for (path, text, keyword) in [
        ("Token.sol", "contract Gold {}", "contract"),
        ("page.tsx", "interface Props {}", "interface"),
        ("a.md", "Run:\n```python3\nimport os\n```", "import"),
    ] {
        let role = styled(path, text, ViewMode::Rendered).style(text.find(keyword).unwrap()).role;
        assert_eq!(role, Role::Keyword, "{path}");
    }
}

#[test]
fn a_diff_aligns_lines_and_marks_only_the_words_that_differ() {
    let Diff::Aligned(styled_texts) =
        diff(["same\nthe rate is 5%\nend", "new\nsame\nthe rate is 3%\nend"].map(Into::into))
    else {
        panic!("these are alike");
    };
    use LineKind::{Different, Filler, Text};
    assert_eq!(
        styled_texts[0].lines.iter().map(|line| line.kind).collect_vec(),
        [Filler, Text, Different, Text]
    );
    let marked = styled_texts[0]
        .text
        .char_indices()
        .filter(|(at, _)| styled_texts[0].style(*at).role == Role::Different);
    assert_eq!(marked.map(|(_, c)| c).collect::<String>(), "5");
    assert!(matches!(
        diff(["one thing\n\n", "quite another\n\n"].map(Into::into)),
        Diff::LittleShared
    ));
}

#[test]
fn a_search_reads_through_markup() {
    let (search, text) = (Search::new("due DATE").unwrap(), "**Due** date, due date");
    assert_eq!(search.within(text, 0..text.len()).collect_vec(), [2..12, 14..22]);
    assert_eq!(search.last_before(text, 14), Some(2..12));
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn every_view_fits_hides_no_content_and_maps_back(text in awkward_text(), other in awkward_text(), width in 1usize..90) {
        let json = serde_json::json!({"a": [text, {"b": other}]}).to_string();
        let mut styled_texts = vec![styled("a.md", &text, ViewMode::Rendered), styled("a.md", &text, ViewMode::Raw), styled("a.json", &json, ViewMode::Rendered)];
        if let Diff::Aligned(aligned) = diff([text.as_str().into(), format!("{other}\n{text}").into()]) {
            prop_assert_eq!(aligned[0].lines.len(), aligned[1].lines.len());
            styled_texts.extend(aligned);
        }
        for styled in &styled_texts {
            let mut unseen = styled.text.as_bytes().to_vec();
            for row in rows(styled, width) {
                prop_assert!(row.width() <= width);
                for (column, glyph) in row.source_glyphs() {
                    prop_assert_eq!(visible(&glyph.symbol), &*glyph.symbol);
                    prop_assert_eq!(usize::from(glyph.symbol.cell_width()), glyph.width);
                    prop_assert_eq!(row.source_at(column), Some(glyph.source.clone()));
                    let source = styled.text[glyph.source.clone()].replace('\u{fe0f}', "");
                    let is_stand_in = glyph.style.role == Role::Escape || ["•", "│", "…", " "].contains(&&*glyph.symbol);
                    prop_assert!(is_stand_in || source == glyph.symbol);
                    unseen[glyph.source.clone()].fill(b' ');
                }
            }
            prop_assert!(!String::from_utf8_lossy(&unseen).contains(char::is_alphanumeric));
        }
    }
}
