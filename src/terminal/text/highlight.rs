//! Syntax colours, as a few roles that any terminal's own palette can show.

use std::ops::Range;
use std::sync::LazyLock;

use syntect::easy::ScopeRangeIterator;
use syntect::parsing::{ParseState, Scope, ScopeStack, SyntaxSet};

use super::Role;

/// A longer line gets no colours, since a minified one can take seconds.
const MAX_LINE_BYTES: usize = 2048;

static SYNTAXES: LazyLock<SyntaxSet> = LazyLock::new(two_face::syntax::extra_newlines);

static ROLES: LazyLock<Vec<(Scope, Role)>> = LazyLock::new(|| {
    let roles = [
        ("comment", Role::Comment),
        ("string", Role::Literal),
        ("constant", Role::Literal),
        ("keyword.operator", Role::Plain),
        ("keyword", Role::Keyword),
        ("storage", Role::Keyword),
        ("entity.name", Role::Name),
        ("support", Role::Name),
        ("variable.function", Role::Name),
    ];
    roles.into_iter().filter_map(|(scope, role)| Some((Scope::new(scope).ok()?, role))).collect()
});

pub type Colours = Vec<(Range<usize>, Role)>;

/// A stretch of a text in one language.
pub struct Code {
    pub range: Range<usize>,
    /// A fence's tag, a file's extension or a name such as `Makefile`.
    pub language: String,
}

impl Code {
    /// The colours of each line in turn, or of none where the language is unknown.
    pub fn colours<'a>(&self, text: &'a str) -> impl Iterator<Item = Colours> + use<'a> {
        let token = match self.language.as_str() {
            "python3" => "py",
            "shell" | "console" | "shell-session" => "sh",
            "golang" => "go",
            "csharp" => "cs",
            "jsonc" | "json5" | "jsonl" => "json",
            "mjs" | "cjs" => "js",
            other => other,
        };
        let mut parser = SYNTAXES.find_syntax_by_token(token).map(ParseState::new);
        let (mut stack, mut start) = (ScopeStack::new(), self.range.start);
        let lines = text.get(self.range.clone()).unwrap_or_default().split_inclusive('\n');
        lines.map_while(move |line| {
            let offset = start;
            start += line.len();
            let mut colours = Colours::new();
            if line.len() <= MAX_LINE_BYTES {
                let steps = parser.as_mut()?.parse_line(line, &SYNTAXES).ok()?;
                for (range, step) in ScopeRangeIterator::new(&steps, line) {
                    stack.apply(step).ok()?;
                    colours.extend(
                        role(&stack).map(|role| (offset + range.start..offset + range.end, role)),
                    );
                }
            }
            Some(colours)
        })
    }
}

fn role(stack: &ScopeStack) -> Option<Role> {
    let of = |scope: &Scope| ROLES.iter().find(|(prefix, _)| prefix.is_prefix_of(*scope));
    stack.as_slice().iter().rev().find_map(of).map(|(_, role)| *role)
}
