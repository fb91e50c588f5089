//! Whether a change is to code or to prose. Anything can be said again in other words, so prose must show more.

use std::path::Path;

use crate::probe::git::FilePatch;
use crate::text::Pattern;

/// The extensions of prose, logs and records.
const PROSE_EXTENSIONS: [&str; 16] = [
    "adoc", "asciidoc", "csv", "json", "jsonl", "log", "markdown", "md", "mdx", "ndjson", "org",
    "out", "rst", "tex", "tsv", "txt",
];

/// Scripts and Makefiles are full of these, and notes have few.
const SIGNS_OF_CODE: [char; 4] = ['$', '{', '(', '\t'];

/// A dated text of no more lines than this is an entry in a log, whatever file it is in.
const LINES_OF_AN_ENTRY: u64 = 10;

static TIMESTAMP: Pattern = Pattern::any_of(&[r"\d{4}-\d\d-\d\d", r"\b\d\d:\d\d\b"]);

#[derive(Clone, Copy, PartialEq)]
pub enum Genre {
    Code,
    Prose,
    /// Prose with a date or a time in it, as a status or a journal has.
    Entry,
}

impl Genre {
    pub fn of(file: &FilePatch) -> Self {
        let added = file.text.as_ref().map_or("", |text| &text.added);
        let is_prose = match Path::new(&file.path).extension() {
            Some(extension) => {
                let mut known = PROSE_EXTENSIONS.iter();
                known.any(|prose| extension.eq_ignore_ascii_case(prose))
            }
            None => !added.contains(SIGNS_OF_CODE),
        };

        let may_be_an_entry = is_prose || file.lines_added <= LINES_OF_AN_ENTRY;

        if may_be_an_entry && TIMESTAMP.is_in(added) {
            Self::Entry
        } else if is_prose {
            Self::Prose
        } else {
            Self::Code
        }
    }
}
