//! The task and its input files, beside one output.

use super::*;

fn summaries() -> (TempDir, Review) {
    let lease = "The rent is 900 a month.\n\nThe deposit is 2,700.\n\nNotice is two months.\n";
    let (folder, store) = store_with_task(
        &[Document::new("task.md", "Summarise the lease."), Document::new("lease.txt", lease)],
        &[Document::new("answer.md", "Rent: 900.\n\nThe deposit is 2,500.\n")],
        &[Document::new("answer.md", "Rent and deposit are as usual.\n")],
    );
    (folder, open(store))
}

#[test]
fn an_input_file_stands_beside_either_output_with_a_search_in_both() {
    let frames = SIZES.map(|size| {
        let (_folder, mut review) = summaries();
        let mut script = script(&mut review, size);
        script.press("\n").shows("t task + 1 file").press("t./deposit\n");
        let frame = script.shows("2,700").shows("2,500").text();
        script.press("\t\t").shows("2,700").shows("as usual");
        frame
    });
    insta::assert_snapshot!(frames.join("\n\n"));
}

#[test]
fn a_flaw_is_cited_from_the_input_or_the_output_beside_it() {
    for size in SIZES {
        let (_folder, mut review) = summaries();
        script(&mut review, size)
            .press("\nt.GmNo word of the notice\n\tGfThe deposit is 2,700\n")
            .shows("Notice is two months")
            .press("\ttgmNo figure for the rent\n");
        let flaws = review.state.flaws().iter();
        assert_eq!(
            flaws.map(|flaw| (flaw.against, flaw.quote.path(), flaw.quote.text())).collect_vec(),
            [
                (Against::Left, "lease.txt", "Notice is two months."),
                (Against::Left, "answer.md", "The deposit is 2,500."),
                (Against::Right, "lease.txt", "The rent is 900 a month."),
            ]
        );
    }
}

#[test]
fn the_cursor_stays_in_the_input_after_a_note_and_tab_goes_to_the_match() {
    let (_folder, mut review) = summaries();
    script(&mut review, SIZES[1]).press("\nt./deposit\nmThe right figure is left out\n");
    assert_eq!(review.reader.focus(), Within::Task);
    script(&mut review, SIZES[1]).press("\tfThe deposit is 2,700\n");
    assert_eq!(quotes(&review), ["The deposit is 2,700.", "The deposit is 2,500."]);
}

#[test]
fn esc_brings_back_both_outputs_and_zoom_shows_the_task_alone() {
    let (_folder, mut review) = summaries();
    let mut script = script(&mut review, SIZES[1]);
    script.press("\nt\t⎋").shows("2,500").shows("as usual");
    assert!(!script.press("t.z").shows("2,700").text().contains("2,500"));
}
