//! Numbers as their cells show them: 12.5%, and not 0.125.

use std::collections::HashMap;

use roxmltree::Node;
use ssfmt::{DateSystem, FormatOptions, NumberFormat};

use super::xml::Element;

pub struct CellFormats {
    /// By the index of a cell's style. `None` is the general format.
    formats: Vec<Option<NumberFormat>>,
    options: FormatOptions,
}

impl CellFormats {
    pub fn read(styles: Option<Node>, counts_from_1904: bool) -> Self {
        let list =
            |name| styles.into_iter().flat_map(move |it| it.named(name)).flat_map(Node::elements);
        let own: HashMap<u32, &str> = list("numFmts")
            .filter_map(|it| it.number("numFmtId").zip(it.get("formatCode")))
            .collect();
        let format = |style: Node| {
            let id = style.number("numFmtId")?;
            let code = own.get(&id).copied().or_else(|| built_in(id))?;
            if code.eq_ignore_ascii_case("general") { None } else { NumberFormat::parse(code).ok() }
        };
        let date_system =
            if counts_from_1904 { DateSystem::Date1904 } else { DateSystem::Date1900 };
        Self {
            formats: list("cellXfs").map(format).collect(),
            options: FormatOptions { date_system, ..FormatOptions::default() },
        }
    }

    /// Where the format rounds, the whole value follows, since formulas work on that.
    pub fn show(&self, stored: &str, style: usize) -> String {
        let Some(number) = stored.parse().ok().filter(|number: &f64| number.is_finite()) else {
            return stored.to_owned();
        };
        let plain = plain(number);
        let Some(Some(format)) = self.formats.get(style) else {
            return plain;
        };
        let shown = format.format(number, &self.options).trim().to_owned();
        let digits = |text: &str| text.replace(|it: char| !it.is_ascii_digit(), "");
        let is_whole =
            !shown.is_empty() && digits(&shown).contains(digits(&plain).trim_matches('0'));
        if is_whole || format.is_date_format() { shown } else { format!("{shown} ({plain})") }
    }
}

/// To the 15 digits that a spreadsheet keeps, so that 0.1 + 0.2 is 0.3.
fn plain(number: f64) -> String {
    let rounded: f64 = format!("{number:.14e}").parse().unwrap_or(number);
    let is_extreme = rounded != 0.0 && !(1e-9..1e21).contains(&rounded.abs());
    if is_extreme { format!("{rounded:E}") } else { rounded.to_string() }
}

fn built_in(id: u32) -> Option<&'static str> {
    match id {
        // These two follow the reader's own country, so they are given in a form that all can read.
        14 => Some("yyyy-mm-dd"),
        22 => Some("yyyy-mm-dd hh:mm"),
        id => ssfmt::format_code_from_id(id),
    }
}
