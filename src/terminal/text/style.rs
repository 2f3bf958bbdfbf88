//! How a byte of the source looks.

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct TextStyle {
    pub role: Role,
    pub bold: bool,
    pub italic: bool,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Role {
    #[default]
    Plain,
    /// Markup whose meaning the style shows.
    Hidden,
    /// Markup that stays, and rules.
    Faint,
    Bullet,
    /// The number of a list item.
    Marker,
    QuoteBar,
    Title,
    Heading,
    Code,
    Keyword,
    Literal,
    Name,
    Comment,
    /// A character that would be unseen or obeyed, spelt out.
    Escape,
    /// Words that the other side of a diff lacks.
    Different,
}

impl From<Role> for TextStyle {
    fn from(role: Role) -> Self {
        Self { role, ..Self::default() }
    }
}
