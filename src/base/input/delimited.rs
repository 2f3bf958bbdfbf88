//! CSV and its kin, split into records.
//!
//! The `csv` crate lets an unclosed quote swallow the rows after it without a word,
//! and reads `a, "b, c"` as three cells, so the splitting is done here.

use anyhow::{Result, bail};

pub(super) const SEPARATORS: [char; 4] = [',', ';', '\t', '|'];

/// Yields each record's first line and its cells.
pub(super) struct Records<'a> {
    rest: &'a str,
    separator: char,
    line: usize,
}

impl<'a> Records<'a> {
    pub fn new(text: &'a str, separator: char) -> Self {
        Self { rest: text, separator, line: 1 }
    }

    fn record(&mut self) -> Result<(usize, Vec<String>)> {
        let line = self.line;
        let mut cells = vec![self.cell()?];
        while let Some(rest) = self.rest.strip_prefix(self.separator) {
            self.rest = rest;
            cells.push(self.cell()?);
        }
        let rest = self.rest.strip_prefix('\r').unwrap_or(self.rest);
        self.rest = rest.strip_prefix('\n').unwrap_or(rest);
        self.line += 1;
        Ok((line, cells))
    }

    fn cell(&mut self) -> Result<String> {
        let ends = [self.separator, '\r', '\n'];
        if let Some(opened) = self.rest.trim_start_matches(' ').strip_prefix('"') {
            let (inside, after) = split_at_closing_quote(opened).unzip();
            let after = after.map(|after| after.trim_start_matches(' '));
            match inside.zip(after) {
                Some((inside, after)) if after.is_empty() || after.starts_with(ends) => {
                    self.rest = after;
                    self.line += inside.matches('\n').count();
                    return Ok(inside.replace("\"\"", "\""));
                }
                // A bare cell that opens with a quotation: "Soon," she said.
                Some((inside, _)) if !inside.contains(ends) => {}
                _ => bail!(
                    "line {}: a quote opens a cell and is not closed at its end; \
                     close it, and write a quote inside a cell as \"\"",
                    self.line
                ),
            }
        }
        let (cell, rest) = self.rest.split_at(self.rest.find(ends).unwrap_or(self.rest.len()));
        self.rest = rest;
        Ok(cell.to_owned())
    }
}

fn split_at_closing_quote(text: &str) -> Option<(&str, &str)> {
    let mut from = 0;
    loop {
        let quote = from + text[from..].find('"')?;
        let after = &text[quote + 1..];
        if !after.starts_with('"') {
            return Some((&text[..quote], after));
        }
        from = quote + 2;
    }
}

impl Iterator for Records<'_> {
    type Item = Result<(usize, Vec<String>)>;

    fn next(&mut self) -> Option<Self::Item> {
        (!self.rest.is_empty()).then(|| self.record().inspect_err(|_| self.rest = ""))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn records(text: &str) -> Result<Vec<(usize, Vec<String>)>> {
        Records::new(text, ',').collect()
    }

    #[test]
    fn records_know_the_line_they_start_on() {
        let found = records("a, \"b,\n\"\"c\"\"\"\r\n\"Hi\" she said,\rlast").unwrap();
        assert_eq!(found[0], (1, vec!["a".into(), "b,\n\"c\"".into()]));
        assert_eq!(found[1], (3, vec!["\"Hi\" she said".into(), "".into()]));
        assert_eq!(found[2], (4, vec!["last".into()]));
    }

    #[test]
    fn an_unclosed_quote_is_named_even_when_a_later_quote_would_close_it() {
        for text in ["a,b\n1,\"open\n2,x\n", "a,b\n1,\"open\n2,\"x\"\n"] {
            let refusal = records(text).unwrap_err().to_string();
            assert!(refusal.starts_with("line 2: a quote"), "{refusal}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: prop::test_runner::RngSeed::Fixed(1),
            ..ProptestConfig::with_cases(64)
        })]

        #[test]
        fn what_the_csv_crate_writes_is_read_back(
            rows in prop::collection::vec(prop::collection::vec("[a返\", \r\n]{0,6}", 3), 1..5)
        ) {
            let mut writer = csv::Writer::from_writer(Vec::new());
            rows.iter().for_each(|row| writer.write_record(row).unwrap());
            let text = String::from_utf8(writer.into_inner().unwrap()).unwrap();
            let read: Vec<_> = records(&text).unwrap().into_iter().map(|(_, row)| row).collect();
            prop_assert_eq!(read, rows);
        }
    }
}
