//! The parts of an Office file, and how they point to each other.

use std::collections::BTreeMap;
use std::io::{Cursor, Read};

use anyhow::{Context, Result, ensure};
use roxmltree::Document;
use zip::ZipArchive;

use super::xml::Element;
use crate::base::convert::MIB;
use crate::base::document::{Failure, link_target};

const MAX_UNPACKED_BYTES: u64 = 256 * MIB;
/// Office keeps an encrypted file in its older container, which starts with these bytes.
const OLD_CONTAINER: &[u8] = b"\xd0\xcf\x11\xe0";

pub struct Package {
    /// By name. A part that could not be unpacked is `None`.
    pub parts: BTreeMap<String, Option<Vec<u8>>>,
}

pub struct Relation {
    pub id: String,
    /// The last word of its type, such as `slide` or `hyperlink`.
    pub kind: String,
    /// The name of a part or, if it is external, an address.
    pub target: String,
    pub is_external: bool,
}

/// The relations of one part.
pub struct Relations(pub Vec<Relation>);

impl Package {
    pub fn open(bytes: &[u8]) -> Result<Self> {
        ensure!(!bytes.starts_with(OLD_CONTAINER), Failure::Locked);
        let mut archive = ZipArchive::new(Cursor::new(bytes))?;
        let mut parts = BTreeMap::new();
        let mut room = MAX_UNPACKED_BYTES;
        for index in 0..archive.len() {
            let entry = archive.by_index(index)?;
            if entry.is_dir() {
                continue;
            }
            let name = String::from_utf8_lossy(entry.name_raw()).replace('\\', "/");
            let size = entry.size();
            room = room.checked_sub(size).ok_or(Failure::TooLarge)?;
            let mut content = Vec::new();
            let is_whole = entry.take(size + 1).read_to_end(&mut content).is_ok();
            parts.insert(name, (is_whole && content.len() as u64 == size).then_some(content));
        }
        Ok(Self { parts })
    }

    pub fn main_part(&self) -> Result<String> {
        let relations = self.relations("");
        let main = relations.of_kind("officeDocument").next();
        Ok(main.context("it names no main part")?.to_owned())
    }

    pub fn xml(&self, part: &str) -> Result<Document<'_>> {
        let bytes = self.parts.get(part).and_then(Option::as_deref).context("a part is missing")?;
        Ok(Document::parse(str::from_utf8(bytes)?)?)
    }

    /// Those of the package itself, for an empty name.
    pub fn relations(&self, part: &str) -> Relations {
        let (folder, name) = part.rsplit_once('/').unwrap_or(("", part));
        let Ok(list) = self.xml(&link_target(folder, &format!("_rels/{name}.rels"))) else {
            return Relations(Vec::new());
        };
        let relations = list.root_element().elements();
        Relations(relations.filter_map(|element| Relation::read(element, folder)).collect())
    }
}

impl Relation {
    /// `folder` is that of the part which has the relation.
    pub fn read(element: roxmltree::Node, folder: &str) -> Option<Self> {
        let is_external = element.get("TargetMode") == Some("External");
        let target = element.get("Target")?;
        Some(Self {
            id: element.get("Id")?.to_owned(),
            kind: element.get("Type")?.rsplit('/').next()?.to_owned(),
            target: if is_external { target.to_owned() } else { link_target(folder, target) },
            is_external,
        })
    }
}

impl Relations {
    pub fn target(&self, id: Option<&str>) -> Option<&str> {
        let relation = self.0.iter().find(|relation| Some(relation.id.as_str()) == id)?;
        Some(&relation.target)
    }

    pub fn of_kind(&self, kind: &str) -> impl Iterator<Item = &str> {
        let relations = self.0.iter().filter(move |relation| relation.kind == kind);
        relations.map(|relation| relation.target.as_str())
    }
}
