use anyhow::Result;

use super::console;

pub fn run() -> Result<()> {
    let mut notices = "# The syntax definitions that blindpair carries\n\n".to_owned();
    for licence in two_face::acknowledgement::listing().for_syntaxes() {
        licence.write_md(&mut notices);
    }
    console::data(&notices)
}
