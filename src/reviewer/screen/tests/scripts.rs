//! Outputs, notes and file names in other scripts and for other systems.

use super::*;

#[test]
fn four_chinese_characters_are_a_note() {
    let (_folder, mut review) = review();
    script(&mut review, SIZES[0]).press("\nf答案错\n").shows("Say a little more").press("误\n");
    assert_eq!(review.state.flaws()[0].note.as_str(), "答案错误");
}

#[test]
fn a_direction_mark_in_hebrew_is_not_spelt_out_and_stays_in_the_quote() {
    let hebrew = "שלום \u{200f}עולם (API v2)\u{200f}";
    let files = [Document::new("answer.md", hebrew)];
    let (_folder, store) = store(&files, &files);
    let mut review = open(store);
    let mut script = script(&mut review, SIZES[0]);
    assert!(!script.press("\nf").press(hebrew).shows("API v2").text().contains("200f"));
    assert!(!script.press("\n").shows("1 cited").text().contains("200f"));
    assert_eq!(quotes(&review), [hebrew]);
}

#[test]
fn a_file_with_a_name_that_windows_reserves_is_saved_under_another() {
    let files = ["CON", "src/aux.py"].map(|path| Document::new(path, path));
    let (folder, store) = store(&files, &files);
    let saved = plain_files::save(open(store).state.pair(), folder.path()).unwrap().join("left");
    for name in ["CON", "src/aux.py"] {
        let safe = crate::base::disk::contained(name);
        assert_ne!(safe, std::path::Path::new(name));
        assert_eq!(std::fs::read_to_string(saved.join(safe)).unwrap(), name);
    }
}
