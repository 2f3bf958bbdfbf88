//! Key tables. One table drives dispatch, the footer, the help page and the docs.
//!
//! A screen declares its [`Group`]s as constants, each over an action type of its own, and joins
//! those that work at the moment into a [`Keymap`].

use itertools::Itertools;

pub use super::key::Key;

/// One row of a key table.
pub struct Binding<A: 'static> {
    keys: &'static [(Key, A)],
    /// Other keys for the same thing, which the footer leaves out.
    aliases: &'static [(Key, A)],
    footer: &'static str,
    help: &'static str,
}

/// A binding whose `footer` is empty is listed only on the help page.
pub const fn bind<A>(
    keys: &'static [(Key, A)],
    footer: &'static str,
    help: &'static str,
) -> Binding<A> {
    Binding { keys, aliases: &[], footer, help }
}

impl<A> Binding<A> {
    pub const fn also(self, aliases: &'static [(Key, A)]) -> Self {
        Self { aliases, ..self }
    }
}

/// Keys that work together. The footer lists them in this order, for as long as it has room.
pub struct Group<A: 'static> {
    pub title: &'static str,
    pub bindings: &'static [Binding<A>],
}

impl<A> Group<A> {
    /// The group as a table, for the help page and the docs.
    pub fn markdown(&self) -> String {
        let row = |binding: &Binding<A>| {
            let keys = binding.keys.iter().chain(binding.aliases);
            let keys = keys.map(|(key, _)| format!("`{key}`")).join(" ");
            format!("| {keys} | {} |\n", binding.help)
        };
        format!("| {} | |\n|---|---|\n{}", self.title, self.bindings.iter().map(row).join(""))
    }
}

/// The keys that work now. Where two groups bind a key, the earlier one has it.
pub struct Keymap<A> {
    entries: Vec<Entry<A>>,
}

struct Entry<A> {
    keys: Vec<(Key, A)>,
    aliases: Vec<(Key, A)>,
    footer: &'static str,
}

/// What the footer says of one binding.
pub struct Hint {
    pub keys: String,
    pub meaning: &'static str,
}

impl<A: Copy> Keymap<A> {
    pub fn empty() -> Self {
        Self { entries: Vec::new() }
    }

    /// `wrap` turns the group's actions into the screen's, and is usually a variant's name.
    pub fn of<B: Copy>(group: &Group<B>, wrap: impl Fn(B) -> A) -> Self {
        let entry = |binding: &Binding<B>| Entry {
            keys: binding.keys.to_vec(),
            aliases: binding.aliases.to_vec(),
            footer: binding.footer,
        };
        Keymap { entries: group.bindings.iter().map(entry).collect() }.map(wrap)
    }

    pub fn with<B: Copy>(self, group: &Group<B>, wrap: impl Fn(B) -> A) -> Self {
        self.chain(Self::of(group, wrap))
    }

    pub fn chain(mut self, later: Self) -> Self {
        self.entries.extend(later.entries);
        self
    }

    pub fn map<B>(self, wrap: impl Fn(A) -> B) -> Keymap<B> {
        let wrap_all = |keys: Vec<(Key, A)>| {
            keys.into_iter().map(|(key, action)| (key, wrap(action))).collect_vec()
        };
        let entry = |entry: Entry<A>| Entry {
            keys: wrap_all(entry.keys),
            aliases: wrap_all(entry.aliases),
            footer: entry.footer,
        };
        Keymap { entries: self.entries.into_iter().map(entry).collect() }
    }

    pub fn action(&self, key: Key) -> Option<A> {
        self.entries.iter().find_map(|entry| entry.action(key))
    }

    /// The bindings that have a word for the footer and a key whose action `is_suggested`.
    pub fn hints(&self, is_suggested: impl Fn(A) -> bool) -> Vec<Hint> {
        let mut hints = Vec::new();
        for (index, entry) in self.entries.iter().enumerate() {
            let is_taken = |key| self.entries[..index].iter().any(|it| it.action(key).is_some());
            let is_useful = |&(key, action): &(Key, A)| !is_taken(key) && is_suggested(action);
            if !entry.footer.is_empty() && entry.keys.iter().any(is_useful) {
                let keys = entry.keys.iter().map(|(key, _)| key).join(" ");
                let keys = keys.replace("↑ ↓", "↑↓").replace("← →", "←→");
                hints.push(Hint { keys, meaning: entry.footer });
            }
        }
        hints
    }
}

impl<A: Copy> Entry<A> {
    fn action(&self, key: Key) -> Option<A> {
        let mut bound = self.keys.iter().chain(&self.aliases);
        bound.find(|(bound, _)| *bound == key).map(|(_, action)| *action)
    }
}
