//! Elements and attributes by their local names, which the strict and the usual Office formats share.

use std::str::FromStr;

use roxmltree::Node;

pub trait Element<'a>: Copy {
    fn name(self) -> &'a str;
    fn elements(self) -> impl Iterator<Item = Self>;
    /// The elements of this name at any depth.
    fn all(self, name: &str) -> impl Iterator<Item = Self>;
    fn get(self, attribute: &str) -> Option<&'a str>;
    /// An attribute that points to another part, such as `r:id`.
    fn reference(self, attribute: &str) -> Option<&'a str>;
    fn own_text(self) -> &'a str;

    fn named(self, name: &str) -> impl Iterator<Item = Self> {
        self.elements().filter(move |element| element.name() == name)
    }

    fn child(self, name: &str) -> Option<Self> {
        self.named(name).next()
    }

    /// The `val` of a child, which is how most properties are written.
    fn value_of(self, child: &str) -> Option<&'a str> {
        self.child(child)?.get("val")
    }

    fn number<T: FromStr>(self, attribute: &str) -> Option<T> {
        self.get(attribute)?.parse().ok()
    }

    fn is_set(self, attribute: &str) -> bool {
        matches!(self.get(attribute), Some("1" | "true"))
    }

    /// The children, but of several renderings of one thing only the first.
    fn content(self) -> impl Iterator<Item = Self> {
        self.elements().take(if self.name() == "AlternateContent" { 1 } else { usize::MAX })
    }

    /// The text of all runs below it.
    fn run_text(self) -> String {
        self.all("t").map(Self::own_text).collect()
    }
}

impl<'a, 'input: 'a> Element<'a> for Node<'a, 'input> {
    fn name(self) -> &'a str {
        self.tag_name().name()
    }

    fn elements(self) -> impl Iterator<Item = Self> {
        self.children().filter(Node::is_element)
    }

    fn all(self, name: &str) -> impl Iterator<Item = Self> {
        self.descendants().filter(move |node| node.name() == name)
    }

    fn get(self, attribute: &str) -> Option<&'a str> {
        self.attributes().find(|it| it.name() == attribute).map(|it| it.value())
    }

    fn reference(self, attribute: &str) -> Option<&'a str> {
        let mut references = self.attributes().filter(is_reference);
        references.find(|it| it.name() == attribute).map(|it| it.value())
    }

    fn own_text(self) -> &'a str {
        self.text().unwrap_or_default()
    }
}

pub fn is_reference(attribute: &roxmltree::Attribute) -> bool {
    attribute.namespace().is_some_and(|namespace| namespace.ends_with("/relationships"))
}
