//! HTML as a stream of tags and text, split as a browser splits it.

use html5gum::{DefaultEmitter, StartTag, Token, Tokenizer};

/// Each token has its range in the source. Scripts and styles come as text.
pub fn tokens(source: &str) -> impl Iterator<Item = Token<usize>> {
    let mut emitter = DefaultEmitter::<usize>::new_with_span();
    emitter.naively_switch_states(true);
    Tokenizer::new_with_emitter(source, emitter).flatten()
}

pub fn attribute(tag: &StartTag<usize>, name: &str) -> Option<String> {
    let value = tag.attributes.get(name.as_bytes())?;
    Some(String::from_utf8_lossy(&value.value).into_owned())
}
