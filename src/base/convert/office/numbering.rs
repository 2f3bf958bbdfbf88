//! The numbers that Word gives to clauses and list items, which no paragraph's own text holds.

use std::collections::HashMap;

use roxmltree::Node;

use super::xml::Element;

const LEVELS: usize = 9;

#[derive(Default)]
pub struct Numbering {
    lists: HashMap<String, List>,
    /// Lists that share a definition share its counters.
    counters: HashMap<String, [Option<u32>; LEVELS]>,
}

struct List {
    definition: String,
    levels: [Level; LEVELS],
}

#[derive(Default)]
struct Level {
    style: String,
    /// Such as `%1.%2`.
    pattern: String,
    start: u32,
    /// Whether the list's first item at this level starts the count again.
    restarts: bool,
}

impl Numbering {
    pub fn read(root: Node) -> Self {
        let list = |list: Node| {
            let id = list.value_of("abstractNumId")?;
            let definition =
                root.named("abstractNum").find(|it| it.get("abstractNumId") == Some(id))?;
            let levels = std::array::from_fn(|depth| Level::read(definition, list, depth));
            Some((list.get("numId")?.to_owned(), List { definition: id.to_owned(), levels }))
        };
        Self { lists: root.named("num").filter_map(list).collect(), counters: HashMap::new() }
    }

    /// Counts one more item, and gives its marker.
    pub fn next(&mut self, list: &str, depth: usize) -> Option<String> {
        let list = self.lists.get_mut(list)?;
        let level = list.levels.get_mut(depth)?;
        let counters = self.counters.entry(list.definition.clone()).or_default();
        if std::mem::take(&mut level.restarts) {
            counters[depth] = None;
        }
        counters[depth] = Some(counters[depth].map_or(level.start, |last| last.saturating_add(1)));
        counters[depth + 1..].fill(None);
        if level.style == "bullet" {
            return Some("•".to_owned());
        }
        let mut marker = level.pattern.clone();
        for (index, level) in list.levels.iter().enumerate() {
            let number = spell(counters[index].unwrap_or(level.start), &level.style);
            marker = marker.replace(&format!("%{}", index + 1), &number);
        }
        (!marker.is_empty()).then_some(marker)
    }
}

impl Level {
    fn read(definition: Node, list: Node, depth: usize) -> Self {
        let is_at_depth = |node: &Node| node.number("ilvl") == Some(depth);
        let changes = list.named("lvlOverride").find(is_at_depth);
        let own = changes.and_then(|changes| changes.child("lvl"));
        let Some(level) = own.or_else(|| definition.named("lvl").find(is_at_depth)) else {
            return Self::default();
        };
        let restart = changes.and_then(|changes| changes.value_of("startOverride"));
        let start = restart.or(level.value_of("start")).and_then(|start| start.parse().ok());
        Self {
            style: level.value_of("numFmt").unwrap_or_default().to_owned(),
            pattern: level.value_of("lvlText").unwrap_or_default().to_owned(),
            start: start.unwrap_or(1),
            restarts: restart.is_some(),
        }
    }
}

fn spell(number: u32, style: &str) -> String {
    match (style, number) {
        ("none", _) => String::new(),
        ("decimalZero", _) => format!("{number:02}"),
        ("lowerLetter", 1..4000) => letters(number),
        ("upperLetter", 1..4000) => letters(number).to_uppercase(),
        ("lowerRoman", 1..4000) => roman(number),
        ("upperRoman", 1..4000) => roman(number).to_uppercase(),
        _ => number.to_string(),
    }
}

/// After z, Word goes on with aa, bb and cc.
fn letters(number: u32) -> String {
    let index = number as usize - 1;
    ('a'..='z').nth(index % 26).map(String::from).unwrap_or_default().repeat(index / 26 + 1)
}

fn roman(mut number: u32) -> String {
    let values = [1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1];
    let mut text = String::new();
    for (value, signs) in values.into_iter().zip("m cm d cd c xc l xl x ix v iv i".split(' ')) {
        text.push_str(&signs.repeat((number / value) as usize));
        number %= value;
    }
    text
}
