//! `\d`, `\w`, `\s` and `\b` mean here what they mean in JavaScript, where most patterns end up.

const WORD: &str = "[0-9A-Za-z_]";

/// How an engine spells a boundary between ASCII words.
#[derive(Debug, Clone, Copy)]
pub enum Boundary {
    AsciiFlag,
    LookAround,
    /// As it is, for JavaScript.
    Plain,
}

/// The regular expression with its shorthand classes spelt out.
pub fn spell_out(source: &str, boundary: Boundary) -> String {
    let mut spelt = String::new();
    let mut characters = source.chars();
    while let Some(character) = characters.next() {
        if character != '\\' {
            spelt.push(character);
            continue;
        }
        let escaped = characters.next();
        spelt += &match (escaped, boundary) {
            (Some('d'), _) => "[0-9]".to_owned(),
            (Some('D'), _) => "[^0-9]".to_owned(),
            (Some('w'), _) => WORD.to_owned(),
            (Some('W'), _) => format!("[^{WORD}]"),
            (Some('s'), _) => r"[\s\x{feff}&&[^\x85]]".to_owned(),
            (Some('S'), _) => r"[\S\x85&&[^\x{feff}]]".to_owned(),
            (Some(edge @ ('b' | 'B')), Boundary::AsciiFlag) => format!(r"(?-u:\{edge})"),
            (Some('b'), Boundary::LookAround) => {
                format!("(?:(?<={WORD})(?!{WORD})|(?<!{WORD})(?={WORD}))")
            }
            (Some('B'), Boundary::LookAround) => {
                format!("(?:(?<={WORD})(?={WORD})|(?<!{WORD})(?!{WORD}))")
            }
            _ => ['\\'].into_iter().chain(escaped).collect(),
        };
    }
    spelt
}
