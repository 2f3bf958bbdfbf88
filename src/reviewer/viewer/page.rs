//! A web page inside a wrapper that runs no script and lets no request out.
//!
//! The wrapper is made from the blinded source, so it tells no more than that text does.

use std::sync::LazyLock;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use html5gum::{StartTag, Token};
use regex::Regex;

use crate::base::document::{Document, link_target};
use crate::base::html::{attribute, tokens};

const WRAPPER: &str = include_str!("page.html");
/// A page that names one large picture many times gets no more than this.
const MAX_INLINED_BYTES: usize = 64 << 20;

/// The policy stops these elements' requests, but a browser may still connect to their hosts.
/// They are found by text, so that no trick of parsing hides one.
static CONNECTING_TAGS: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r"(?i)<(iframe|frame|link|meta|base|object|embed)([\s/>])").ok());

pub fn is_page(file: &Document) -> bool {
    let extension = file.path.rsplit_once('.').map_or("", |(_, extension)| extension);
    let is_named =
        ["html", "htm", "xhtml", "svg"].iter().any(|it| extension.eq_ignore_ascii_case(it));
    is_named && file.text().is_some() && !file.is_extracted()
}

pub fn wrap(page: &Document, beside: &[Document]) -> String {
    let whole = with_own_files(page, beside);
    // An unknown name with no end tag could swallow the page, and `<wbr>` is empty and unseen.
    let inert = CONNECTING_TAGS.as_ref().map(|tags| tags.replace_all(&whole, "<wbr hidden$2"));
    // The sandbox opens no new window, so a link leads nowhere.
    let framed = format!("<base target=\"_blank\">{}", inert.unwrap_or_default());
    WRAPPER.replacen(
        "PAGE",
        &framed.replace('&', "&amp;").replace('"', "&quot;").replace('<', "&lt;"),
        1,
    )
}

/// The source, with the style sheets and pictures that it takes from its own output put in place,
/// and with links that lead nowhere.
fn with_own_files(page: &Document, beside: &[Document]) -> String {
    let source = page.text().unwrap_or_default();
    let folder = page.path.rsplit_once('/').map_or("", |(folder, _)| folder);
    let own_file = |address: String| {
        let path = link_target(folder, address.split(['?', '#']).next()?);
        beside.iter().find(|file| file.path == path)
    };
    let mut whole = String::new();
    let mut copied = 0;
    for token in tokens(source) {
        if let Token::StartTag(tag) = token
            && whole.len() < MAX_INLINED_BYTES
            && let Some(replacement) = inlined(&tag, own_file).or_else(|| dead_link(&tag, source))
            && let Some(before) = source.get(copied..tag.span.start)
        {
            whole.push_str(before);
            whole.push_str(&replacement);
            copied = tag.span.end;
        }
    }
    whole + source.get(copied..).unwrap_or_default()
}

/// A browser connects to a link's host as soon as it is pressed, even if the sandbox then refuses
/// to follow it. Of two attributes with one name, the first counts.
fn dead_link(tag: &StartTag<usize>, source: &str) -> Option<String> {
    if !matches!(&tag.name[..], b"a" | b"area") {
        return None;
    }
    attribute(tag, "href").or_else(|| attribute(tag, "xlink:href"))?;
    let written = source.get(tag.span.start..tag.span.end)?;
    let (start, attributes) = written.split_at_checked("<".len() + tag.name.len())?;
    Some(format!("{start} href=\"#\"{attributes}"))
}

fn inlined<'a>(
    tag: &StartTag<usize>,
    own_file: impl Fn(String) -> Option<&'a Document>,
) -> Option<String> {
    match &tag.name[..] {
        b"link" if attribute(tag, "rel")?.eq_ignore_ascii_case("stylesheet") => {
            let media = attribute(tag, "media").unwrap_or_default().replace('"', "&quot;");
            let rules = own_file(attribute(tag, "href")?)?.text()?;
            Some(format!("<style media=\"{media}\">{rules}</style>"))
        }
        b"img" => {
            let file = own_file(attribute(tag, "src")?)?;
            let drawing = || Some(("image/svg+xml", file.text()?.as_bytes()));
            let (media_type, bytes) = file.picture().or_else(drawing)?;
            let mut element =
                format!("<img src=\"data:{media_type};base64,{}\"", BASE64_STANDARD.encode(bytes));
            for name in ["id", "class", "style", "width", "height", "alt"] {
                if let Some(value) = attribute(tag, name) {
                    element += &format!(
                        " {name}=\"{}\"",
                        value.replace('&', "&amp;").replace('"', "&quot;")
                    );
                }
            }
            Some(element + ">")
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The page as the browser reads it from the frame's attribute.
    fn framed(source: &str, beside: &[Document]) -> String {
        let wrapper = wrap(&Document::new("site/index.html", source), beside);
        let frames = tokens(&wrapper).filter_map(|token| match token {
            Token::StartTag(tag) if &tag.name[..] == b"iframe" => Some(tag),
            _ => None,
        });
        let [frame] = &frames.collect::<Vec<_>>()[..] else { panic!("one frame: {wrapper}") };
        assert_eq!(attribute(frame, "sandbox").unwrap(), "");
        assert!(wrapper.contains("default-src 'none'"));
        attribute(frame, "srcdoc").unwrap()
    }

    #[test]
    fn a_page_cannot_leave_its_frame() {
        let source = "<p title=\"a\">\"></p><script>go()</script> &amp; PAGE";
        assert!(framed(source, &[]).ends_with(source));
    }

    #[test]
    fn elements_that_connect_are_disarmed_wherever_they_stand() {
        let source =
            "<noscript><META http-equiv=refresh></noscript><iframe/src=x><link\nrel=preconnect>";
        let page = framed(source, &[]).to_lowercase();
        assert!(["<meta", "<iframe", "<link"].iter().all(|tag| !page.contains(tag)), "{page}");
    }

    #[test]
    fn a_link_has_no_host_to_connect_to() {
        let page = framed("<A class=b HREF=//host>Go</a><a id=top>", &[]);
        assert!(page.ends_with("<A href=\"#\" class=b HREF=//host>Go</a><a id=top>"), "{page}");
    }

    #[test]
    fn a_page_keeps_the_styles_and_pictures_of_its_own_output() {
        let beside =
            [Document::new("site/a.css", "p{color:red}"), Document::new("logo.svg", "<svg/>")];
        let page = framed(
            "<link rel=stylesheet href='./a.css?v=2'><img alt=Logo src=../logo.svg>",
            &beside,
        );
        assert!(page.contains("p{color:red}</style>"), "{page}");
        assert!(
            page.contains("<img src=\"data:image/svg+xml;base64,PHN2Zy8+\" alt=\"Logo\">"),
            "{page}"
        );
    }
}
