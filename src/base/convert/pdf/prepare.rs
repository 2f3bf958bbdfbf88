//! Two habits of reportlab that the extractor misreads, rewritten in a copy that only it sees.

use std::sync::LazyLock;

use anyhow::Result;
use lopdf::content::{Content, Operation};
use lopdf::{Dictionary, Document, Object, ObjectId, Stream};

/// The extractor takes text that is raised this far, in points, to be on another line.
const HIGHEST_RISE: f32 = 4.0;
/// The extractor joins text of nearly the same size, and so would make 103 of ten cubed.
const SCRIPT_SCALE: f32 = 0.72;

/// A map from each two-byte code to the character of the same number.
static IDENTITY_MAP: LazyLock<String> = LazyLock::new(|| {
    let range = |high: u8| {
        format!("1 beginbfrange <{high:02x}00> <{high:02x}ff> <{high:02x}00> endbfrange\n")
    };
    let ranges: String = (0..=u8::MAX).map(range).collect();
    format!("begincmap\n1 begincodespacerange <0000> <ffff> endcodespacerange\n{ranges}endcmap")
});

/// `None` if the file can be read as it is.
pub fn for_extraction(document: &Document) -> Result<Option<Vec<u8>>> {
    let fonts = document.objects.iter().filter(|(_, object)| is_coded_in_unicode(object));
    let fonts: Vec<_> = fonts.map(|(id, _)| *id).collect();
    let rewritten = |page| Some((page, with_plain_scripts(document, page)?));
    let pages: Vec<_> = document.page_iter().filter_map(rewritten).collect();
    if fonts.is_empty() && pages.is_empty() {
        return Ok(None);
    }
    let mut document = document.clone();
    let map =
        document.add_object(Stream::new(Dictionary::new(), IDENTITY_MAP.clone().into_bytes()));
    for font in fonts {
        let font = document.get_dictionary_mut(font)?;
        font.set("Encoding", Object::Name(b"Identity-H".to_vec()));
        font.set("ToUnicode", map);
    }
    for (page, content) in pages {
        let content = document.add_object(Stream::new(Dictionary::new(), content));
        document.get_dictionary_mut(page)?.set("Contents", content);
    }
    let mut bytes = Vec::new();
    document.save_to(&mut bytes)?;
    Ok(Some(bytes))
}

/// Chinese, Japanese and Korean fonts with encodings such as `UniJIS-UCS2-H` need no map of their own.
fn is_coded_in_unicode(object: &Object) -> bool {
    let Ok(font) = object.as_dict() else {
        return false;
    };
    let encoding = font.get(b"Encoding").and_then(Object::as_name).unwrap_or_default();
    let encoding = String::from_utf8_lossy(encoding);
    !font.has(b"ToUnicode") && (encoding.contains("-UCS2-") || encoding.contains("-UTF16-"))
}

/// A page's content with its superscripts and subscripts smaller and nearer their line, if it has any.
fn with_plain_scripts(document: &Document, page: ObjectId) -> Option<Vec<u8>> {
    let content = document.get_page_content(page);
    memchr::memmem::find(&content, b" Ts")?;
    let mut operations = Vec::new();
    let (mut state, mut saved) = (TextState::default(), Vec::new());
    for operation in Content::decode_strict(&content).ok()?.operations {
        match (operation.operator.as_str(), &operation.operands[..]) {
            ("q", _) => saved.push(state.clone()),
            ("Q", _) => state = saved.pop().unwrap_or_default(),
            ("Tf", [font, size]) => state.font = Some((font.clone(), size.as_float().ok()?)),
            ("Ts", [rise]) => state.rise = rise.as_float().ok()?,
            ("Tz", [percent]) => state.stretch = percent.as_float().ok()?,
            ("Tj" | "TJ", _) if state.rise != 0.0 => {
                operations.extend(state.as_script().operations()?);
                operations.push(operation);
                operations.extend(state.operations()?);
                continue;
            }
            _ => {}
        }
        operations.push(operation);
    }
    Content { operations }.encode().ok()
}

#[derive(Clone)]
struct TextState {
    /// The font's name and size.
    font: Option<(Object, f32)>,
    rise: f32,
    /// The width of the letters, in percent.
    stretch: f32,
}

impl Default for TextState {
    fn default() -> Self {
        Self { font: None, rise: 0.0, stretch: 100.0 }
    }
}

impl TextState {
    /// The letters are as wide as before, so nothing after them moves.
    fn as_script(&self) -> Self {
        Self {
            font: self.font.clone().map(|(name, size)| (name, size * SCRIPT_SCALE)),
            rise: self.rise.clamp(-HIGHEST_RISE, HIGHEST_RISE),
            stretch: self.stretch / SCRIPT_SCALE,
        }
    }

    fn operations(&self) -> Option<[Operation; 3]> {
        let (name, size) = self.font.clone()?;
        Some([
            Operation::new("Tf", vec![name, size.into()]),
            Operation::new("Ts", vec![self.rise.into()]),
            Operation::new("Tz", vec![self.stretch.into()]),
        ])
    }
}
