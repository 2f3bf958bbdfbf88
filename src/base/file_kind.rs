//! Whether a file is prose or code, going by its name.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FileKind {
    /// Prose that is shown as Markdown. Models write Markdown in `.txt` files too.
    Markdown,
    /// Prose that is shown as it stands.
    PlainProse,
    /// Prose that is made to be laid out, such as a Word file.
    Typeset,
    /// Source code, data and everything else.
    Code,
}

impl FileKind {
    /// `path` has `/` between its folders, as a document's has.
    pub fn of(path: &str) -> Self {
        let name = path.rsplit('/').next().unwrap_or(path).to_ascii_lowercase();
        match name.rsplit_once('.') {
            Some((_, "md" | "markdown" | "mdx" | "txt")) => Self::Markdown,
            Some((_, "rst" | "adoc" | "log")) => Self::PlainProse,
            Some((_, "docx" | "pptx" | "pdf" | "tex")) => Self::Typeset,
            Some(_) => Self::Code,
            // Makefile, Dockerfile and their like.
            None if name.ends_with("file") => Self::Code,
            None => Self::PlainProse,
        }
    }

    pub fn is_prose(self) -> bool {
        self != Self::Code
    }

    /// Whether the file's own bytes are prose, with nothing to compile or convert.
    pub fn is_plain_text(self) -> bool {
        matches!(self, Self::Markdown | Self::PlainProse)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_last_part_of_a_path_counts_in_any_case() {
        assert_eq!(FileKind::of("docs/Answer.MD"), FileKind::Markdown);
        assert_eq!(FileKind::of("v1.2/README"), FileKind::PlainProse);
        assert_eq!(FileKind::of("lease.docx"), FileKind::Typeset);
        for path in ["notes.md/main.rs", "Dockerfile", ".gitignore"] {
            assert!(!FileKind::of(path).is_prose(), "{path}");
        }
    }
}
