//! Equations, written on one line.

use itertools::Itertools;
use roxmltree::Node;

use super::xml::Element;
use crate::base::convert::outline::{grouped, script};

pub fn linear(node: Node) -> String {
    let part = |name| node.child(name).map(linear).unwrap_or_default();
    let marked = |sign, name| match part(name) {
        text if text.is_empty() => text,
        text => script(sign, &text),
    };
    let properties = node.elements().find(|child| child.name().ends_with("Pr"));
    let sign = |name, usual| properties.and_then(|it| it.value_of(name)).unwrap_or(usual);
    let each = |name, separator| node.named(name).map(linear).join(separator);
    let scripts = || marked('_', "sub") + &marked('^', "sup");
    match node.name() {
        "t" => node.own_text().to_owned(),
        "f" => format!("({}/{})", grouped(&part("num")), grouped(&part("den"))),
        "sSub" | "sSup" | "sSubSup" => part("e") + &scripts(),
        "sPre" => scripts() + &part("e"),
        "rad" => format!("{}√({})", marked('^', "deg"), part("e")),
        "nary" => format!("{}{} {}", sign("chr", "∫"), scripts(), part("e")),
        "d" => [sign("begChr", "("), &each("e", sign("sepChr", "|")), sign("endChr", ")")].concat(),
        "func" => format!("{} {}", part("fName"), part("e")),
        "limLow" => part("e") + &marked('_', "lim"),
        "limUpp" => part("e") + &marked('^', "lim"),
        "acc" => grouped(&part("e")) + sign("chr", "\u{302}"),
        "bar" => grouped(&part("e")) + "\u{305}",
        "m" => format!("[{}]", each("mr", "; ")),
        "mr" => each("e", ", "),
        "eqArr" => each("e", "; "),
        _ => node.elements().map(linear).collect(),
    }
}
