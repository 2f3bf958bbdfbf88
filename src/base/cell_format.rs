//! Numbers as a spreadsheet's cells show them: 12.5%, and not 0.125.

use ssfmt::{DateSystem, FormatOptions, NumberFormat};

/// The end of the year 9999, where a spreadsheet's calendar stops.
const LAST_DAY: f64 = 2_958_466.0;
const LARGEST_EXACT_NUMBER: f64 = 1e15;
/// The formatter overflows on more digits than this in a fraction, or after the seconds.
const MAX_FRACTION_DIGITS: usize = 9;

pub struct CellFormats {
    /// By the index of a cell's style. `None` is the general format.
    formats: Vec<Option<NumberFormat>>,
    options: FormatOptions,
}

impl CellFormats {
    /// Takes the id of each style's format, with its code if the workbook spells that out.
    pub fn new<'a>(
        styles: impl Iterator<Item = (u32, Option<&'a str>)>,
        counts_from_1904: bool,
    ) -> Self {
        let date_system =
            if counts_from_1904 { DateSystem::Date1904 } else { DateSystem::Date1900 };
        Self {
            formats: styles.map(|(id, code)| parse(id, code)).collect(),
            options: FormatOptions { date_system, ..FormatOptions::default() },
        }
    }

    /// `None` for the general format, and for a number that is too large for any other.
    pub fn show(&self, number: f64, style: usize) -> Option<String> {
        let format = self.format(style)?;
        let largest = if format.is_date_format() { LAST_DAY } else { LARGEST_EXACT_NUMBER };
        (number.abs() <= largest).then(|| format.format(number, &self.options).trim().to_owned())
    }

    /// Whether the style shows a date or a time.
    pub fn is_date(&self, style: usize) -> bool {
        self.format(style).is_some_and(NumberFormat::is_date_format)
    }

    fn format(&self, style: usize) -> Option<&NumberFormat> {
        self.formats.get(style)?.as_ref()
    }
}

fn parse(id: u32, own_code: Option<&str>) -> Option<NumberFormat> {
    let code = match id {
        // These two follow the reader's own country, so they are given in a form that all can read.
        14 => "yyyy-mm-dd",
        22 => "yyyy-mm-dd hh:mm",
        _ => own_code.or_else(|| ssfmt::format_code_from_id(id))?,
    };
    let format = NumberFormat::parse(code).ok()?;
    let mut runs_of_digits = code.split(|it| !matches!(it, '0' | '#' | '?'));
    let overflows = (format.is_date_format() || code.contains('/'))
        && runs_of_digits.any(|digits| digits.len() > MAX_FRACTION_DIGITS);
    (!overflows && !code.eq_ignore_ascii_case("general")).then_some(format)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::base::testing::seeded;

    proptest! {
        #![proptest_config(seeded(1000))]

        /// A table of results is read in the main process, so nothing may make that panic.
        #[test]
        fn any_format_shows_any_number(
            code in r#"([0#?.,%/;@_*£ ]|yy|mmm|ddd|hh|ss|\[h\]|\[>1\]|E\+|AM/PM|"é"|0{20}){1,8}"#,
            number in prop_oneof![-1e6..1e7, prop::num::f64::NORMAL],
        ) {
            let formats = CellFormats::new([(164, Some(code.as_str()))].into_iter(), false);
            let shown = formats.show(number, 0);
            prop_assert!(shown.is_some() || number.abs() > LAST_DAY || formats.format(0).is_none());
        }
    }
}
