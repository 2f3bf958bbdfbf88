//! Shapes, pictures, charts and diagrams, which all three formats write in the same way.

use itertools::Itertools;
use roxmltree::{Document, Node};

use super::math;
use super::package::{Package, Relations};
use super::runs::{Marks, Runs};
use super::xml::Element;
use crate::base::convert::outline::{Block, join_lines};
use crate::base::document::Gap;

/// Counts of what the text lacks.
#[derive(Default)]
pub struct Unshown {
    pub pictures: usize,
    pub charts: usize,
    pub embedded_files: usize,
    pub results: usize,
    pub damaged_parts: usize,
}

impl Unshown {
    pub fn gaps(&self) -> [Gap; 6] {
        [
            Gap::Layout,
            Gap::Pictures(self.pictures),
            Gap::Charts(self.charts),
            Gap::EmbeddedFiles(self.embedded_files),
            Gap::Results(self.results),
            Gap::DamagedParts(self.damaged_parts),
        ]
    }

    /// A part that the file can be read without. If it is damaged, it is counted.
    pub fn part<'a>(&mut self, package: &'a Package, name: Option<&str>) -> Option<Document<'a>> {
        let part = name.and_then(|name| package.xml(name).ok());
        self.damaged_parts += usize::from(part.is_none());
        part
    }
}

/// Reads the drawings of one part.
pub struct Drawings<'a> {
    pub package: &'a Package,
    pub relations: &'a Relations,
    pub unshown: &'a mut Unshown,
}

impl Drawings<'_> {
    /// All that is drawn in or below `node`, in the order of the file.
    pub fn read(&mut self, node: Node) -> Vec<Block> {
        match node.name() {
            "txBody" | "rich" => self.paragraphs(node),
            "tbl" => {
                let mut row = |row: Node| row.named("tc").map(|cell| self.read(cell)).collect();
                vec![Block::Table(node.named("tr").map(&mut row).collect())]
            }
            "pic" | "imagedata" => {
                self.unshown.pictures += 1;
                vec![Block::labelled("Picture", &join_lines(description(node)))]
            }
            "oleObj" | "OLEObject" | "altChunk" => {
                self.unshown.embedded_files += 1;
                vec![Block::labelled("Embedded file", "")]
            }
            "chart" => self.chart(node),
            "relIds" => self.diagram(node),
            _ => node.content().flat_map(|child| self.read(child)).collect(),
        }
    }

    fn paragraphs(&self, body: Node) -> Vec<Block> {
        let has_bullets =
            body.parent().and_then(placeholder).is_some_and(|it| matches!(it, "body" | "obj"));
        let mut counters = [0; 9];
        let mut blocks = Vec::new();
        for paragraph in body.named("p") {
            let mut runs = Runs::default();
            self.read_runs(paragraph, &mut runs);
            let text = runs.text();
            if text.trim().is_empty() {
                continue;
            }
            let properties = paragraph.child("pPr");
            let property = |name| properties.and_then(|it| it.child(name));
            let depth = properties.and_then(|it| it.number("lvl")).unwrap_or(0_usize).min(8);
            counters[depth + 1..].fill(0);
            blocks.push(if let Some(numbered) = property("buAutoNum") {
                let number =
                    numbered.number::<u16>("startAt").map_or(1, usize::from) + counters[depth];
                counters[depth] += 1;
                Block::item(depth, &format!("{number}."), &text)
            } else if property("buChar").is_some() || has_bullets && property("buNone").is_none() {
                Block::item(depth, "•", &text)
            } else {
                Block::Paragraph(text)
            });
        }
        blocks
    }

    fn read_runs(&self, node: Node, runs: &mut Runs) {
        match node.name() {
            "br" => runs.push(Marks::default(), "\n"),
            "oMath" => runs.push(Marks::default(), &math::linear(node)),
            "r" | "fld" => {
                let properties = node.child("rPr");
                runs.push(properties.map(marks).unwrap_or_default(), &node.run_text());
                let link = properties.and_then(|it| it.child("hlinkClick")?.reference("id"));
                if let Some(address) = self.relations.target(link).filter(|it| it.contains(':')) {
                    runs.push_address(Marks::default(), address);
                }
            }
            _ => node.content().for_each(|child| self.read_runs(child, runs)),
        }
    }

    fn chart(&mut self, reference: Node) -> Vec<Block> {
        self.unshown.charts += 1;
        let name = self.relations.target(reference.reference("id"));
        let Some(chart) = self.unshown.part(self.package, name) else {
            return vec![Block::labelled("Damaged chart", "")];
        };
        let root = chart.root_element();
        let plots = root.all("ser").filter_map(|series| series.parent());
        let kinds = plots.map(|plot| plot.name().trim_end_matches("Chart")).unique().join(", ");
        let mut blocks = vec![Block::labelled("Chart", &kinds)];
        for title in root.all("title") {
            let is_of_axis = title.parent().is_some_and(|parent| parent.name().ends_with("Ax"));
            let label = if is_of_axis { "Axis" } else { "Title" };
            let text = title.all("p").map(Node::run_text).chain(values(title)).join(" ");
            if !text.trim().is_empty() {
                blocks.push(Block::Item(format!("{label}: {text}")));
            }
        }
        blocks.extend(root.all("ser").map(series));
        blocks
    }

    fn diagram(&mut self, reference: Node) -> Vec<Block> {
        self.unshown.pictures += 1;
        let name = self.relations.target(reference.reference("dm"));
        let data = self.unshown.part(self.package, name);
        let paragraphs = data.iter().flat_map(|data| data.root().all("p")).map(Node::run_text);
        vec![Block::labelled("Diagram", &paragraphs.filter(|text| !text.is_empty()).join("; "))]
    }
}

/// The kind of placeholder that a shape fills, such as `title`.
pub fn placeholder<'a>(shape: Node<'a, '_>) -> Option<&'a str> {
    let placeholder = shape.child("nvSpPr")?.child("nvPr")?.child("ph")?;
    Some(placeholder.get("type").unwrap_or("obj"))
}

/// Libraries fill a picture's description with the name of its file, which is no part of the work.
pub fn is_file_name(description: &str) -> bool {
    let extension = description.rsplit_once('.').map_or("", |(_, extension)| extension);
    let known = ["png", "jpg", "jpeg", "gif", "webp", "svg", "bmp", "tif", "tiff", "emf", "wmf"];
    known.iter().any(|known| extension.eq_ignore_ascii_case(known))
}

/// Word keeps it on the frame round the picture.
fn description<'a>(picture: Node<'a, '_>) -> &'a str {
    let frame = picture.ancestors().find_map(|ancestor| ancestor.child("docPr"));
    let mut descriptions =
        frame.into_iter().chain(picture.all("cNvPr")).filter_map(|it| it.get("descr"));
    descriptions.find(|text| !text.is_empty() && !is_file_name(text)).unwrap_or_default()
}

fn marks(properties: Node) -> Marks {
    let script = match properties.number::<i32>("baseline") {
        Some(1..) => Some('^'),
        Some(..0) => Some('_'),
        Some(0) | None => None,
    };
    let is_struck_out = properties.get("strike").is_some_and(|strike| strike != "noStrike");
    Marks { script, is_struck_out, ..Marks::default() }
}

/// `Series Rent: May = 1200; June = 1250`, or the cells that it draws if it stores no values.
fn series(series: Node) -> Block {
    let data = |names: [&str; 2]| names.into_iter().find_map(|name| series.child(name));
    let cells =
        |data: Option<Node>| data.iter().flat_map(|it| it.all("f")).map(Node::own_text).join(" ");
    let (labels, numbers) = (data(["cat", "xVal"]), data(["val", "yVal"]));
    let mut name = series.child("tx").into_iter().flat_map(values).join(" ");
    if name.is_empty() {
        name = cells(series.child("tx"));
    }
    let labels_by_index =
        labels.iter().flat_map(|it| it.all("pt")).into_group_map_by(|it| it.get("idx"));
    let point = |point: Node| {
        let labels = labels_by_index.get(&point.get("idx")).into_iter().flatten();
        let label = labels.flat_map(|label| values(*label)).join(" ");
        let number = values(point).join(" ");
        if label.is_empty() { number } else { format!("{label} = {number}") }
    };
    let mut points = numbers.iter().flat_map(|it| it.all("pt")).map(point).join("; ");
    if points.is_empty() {
        points = [cells(numbers), cells(labels)].iter().filter(|it| !it.is_empty()).join(" by ");
    }
    let sizes = series.named("bubbleSize").flat_map(values).join("; ");
    if !sizes.is_empty() {
        points += &format!(" (sizes: {sizes})");
    }
    Block::Item(format!("{}: {points}", format!("Series {name}").trim_end()))
}

fn values(node: Node) -> impl Iterator<Item = String> {
    node.all("v").map(|value| value.own_text().to_owned())
}
