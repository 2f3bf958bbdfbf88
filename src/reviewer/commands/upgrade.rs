//! Telling a reviewer that their work has put a packet beyond the release that made it.

use anyhow::Result;

use crate::reviewer::{Release, Store};
use crate::terminal::console;

/// `before` is the oldest release that could open the file when the command began.
pub fn note_if_upgraded(store: &Store, before: Release) -> Result<()> {
    let now = store.oldest_release()?;
    if now > before && store.setup().packet_for.is_some() {
        console::note(format_args!(
            "This packet now holds something that {before} cannot read, such as a mark for a leak. \
             Tell the organiser that they need {now} or later to collect it."
        ));
    }
    Ok(())
}
