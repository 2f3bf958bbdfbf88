//! A page as one file that needs no network, with the pairs and their cited places.

mod files;
mod pairs;

use std::collections::BTreeMap;

use anyhow::{Context as _, Result};
use files::Pictures;
use minijinja::Environment;
use pairs::Pair;
use serde::Serialize;

use crate::organiser::report::page::{Line, Page};
use crate::organiser::results::Results;

/// Only this many of the page's quotes are looked up to see whether they are pictures.
const MOST_QUOTES: usize = 200;

#[derive(Serialize)]
struct Context<'a> {
    page: &'a Page,
    session: Line,
    /// The pictures that the page's own quotes cite, by the index of the flaw.
    quoted_pictures: BTreeMap<usize, String>,
    pairs: Vec<Pair>,
    pairs_left_out: usize,
    /// The indices of the flaws that have a place on this page to link to.
    flaws_shown: Vec<usize>,
}

/// Of several sessions, the pairs of the last are shown.
pub fn html(page: &Page, sessions: &[Results]) -> Result<String> {
    let results = sessions.last().context("there is no session to show")?;
    let mut pictures = Pictures::default();
    let mut quoted_pictures = BTreeMap::new();
    for quote in page.quotes().take(MOST_QUOTES) {
        let file = results.quoted(&results.flaws[quote.flaw])?.file;
        if let Some(address) = pictures.cited.embed(&file) {
            quoted_pictures.insert(quote.flaw, address);
        }
    }
    let pairs = Pair::most_telling(results, &mut pictures)?;
    let context = Context {
        page,
        session: Line::new(results.location.name()),
        quoted_pictures,
        flaws_shown: pairs.iter().flat_map(Pair::flaws).collect(),
        pairs_left_out: results.index.pairs().len() - pairs.len(),
        pairs,
    };
    // The name's ending is what turns escaping on.
    let (name, template) = ("report.html", include_str!("report.html"));
    Ok(Environment::new().render_named_str(name, template, minijinja::value::Serde(context))?)
}
