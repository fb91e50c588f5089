//! What the change to one file is worth.

use std::path::Path;

use super::memory::Memory;
use super::sequences::{Fingerprint, Numbers, Sequences, Words, fingerprint};
use crate::probe::git::{ChangedText, FileChangeKind, FilePatch};

/// The extensions of prose, logs and records. A file with no extension is taken for one too.
const PROSE_EXTENSIONS: [&str; 16] = [
    "adoc", "asciidoc", "csv", "json", "jsonl", "log", "markdown", "md", "mdx", "ndjson", "org",
    "out", "rst", "tex", "tsv", "txt",
];

/// New sequences that prose needs, in a file that was touched lately.
const A_SENTENCE: usize = 10;

/// New sequences that prose needs to replace what the file's last change wrote.
const A_PARAGRAPH: usize = 50;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FileWorth {
    /// New work that stands whatever becomes of it: code, or a file that the operator counts.
    Product,
    /// New prose, with this many new sequences.
    Prose(usize),
    /// New prose under the name of a file that was just thrown away.
    Scratch,
    Nothing,
    /// It is binary, too large, or absent from the repository.
    Unreadable,
}

impl FileWorth {
    pub fn is_new(&self) -> bool {
        matches!(self, Self::Product | Self::Prose(_))
    }
}

/// Anything can be said again in other words, so prose must show more than code.
#[derive(Clone, Copy, PartialEq)]
enum Genre {
    Code,
    Prose,
}

/// What is remembered of a file's recent changes.
pub struct Touch {
    /// A sample of the last text that was written in it.
    written: Sequences,
    /// The wording of the lines that its last change added.
    wording: Fingerprint,
}

/// One file of a patch, with its text in sequences.
pub struct ChangedFile<'a> {
    patch: &'a FilePatch,
    genre: Genre,
    added: Sequences,
    removed: Sequences,
    added_wording: Fingerprint,
    changes_only_numbers: bool,
}

impl<'a> ChangedFile<'a> {
    pub fn read(patch: &'a FilePatch) -> Self {
        let genre = genre_of(&patch.path);
        let numbers = match genre {
            Genre::Code => Numbers::Kept,
            Genre::Prose => Numbers::Dropped,
        };

        let no_text = ChangedText::default();
        let text = patch.text.as_ref().unwrap_or(&no_text);

        let added = Words::of(&text.added);
        let removed = Words::of(&text.removed);
        let replaces_lines = patch.lines_added > 0 && patch.lines_added == patch.lines_removed;

        Self {
            patch,
            genre,
            added: added.sequences(numbers),
            removed: removed.sequences(numbers),
            added_wording: added.wording(),
            changes_only_numbers: replaces_lines && added.wording() == removed.wording(),
        }
    }

    pub fn path(&self) -> &str {
        &self.patch.path
    }

    pub fn old_path(&self) -> Option<&str> {
        self.patch.old_path.as_deref()
    }

    pub fn kind(&self) -> FileChangeKind {
        self.patch.kind
    }

    pub fn added(&self) -> &Sequences {
        &self.added
    }

    pub fn removed(&self) -> &Sequences {
        &self.removed
    }

    /// What it is known by. Prose files that differ only in a number or a date have one name.
    pub fn name(&self) -> Fingerprint {
        match self.genre {
            Genre::Code => fingerprint(self.path()),
            Genre::Prose => Words::of(self.path()).wording(),
        }
    }

    /// Its path and content before the change. A file that is new was in no state.
    pub fn state_before(&self) -> Option<Fingerprint> {
        let path = self.old_path().unwrap_or(self.path());
        let content = self.patch.old_blob.as_ref()?;

        Some(fingerprint((path, Some(content))))
    }

    pub fn state_after(&self) -> Fingerprint {
        fingerprint((self.path(), self.patch.new_blob.as_ref()))
    }

    pub fn sample_of_written(&self) -> Sequences {
        self.added.sample_without(&self.removed)
    }

    /// Returns what to remember of the file, given what was remembered.
    pub fn touch_after(&self, last: Option<&Touch>) -> Touch {
        let mut written = self.sample_of_written();
        if let Some(last) = last
            && written.is_empty()
        {
            written = last.written.clone();
        }

        Touch {
            written,
            wording: self.added_wording,
        }
    }

    /// `last` is the file's last touch, if that was recent.
    pub fn guess_worth(&self, memory: &Memory, last: Option<&Touch>) -> FileWorth {
        if memory.has(self.state_after()) {
            return FileWorth::Nothing;
        }

        let is_unreadable = self.patch.text.is_none() && self.kind() != FileChangeKind::Deleted;
        let new = memory.count_new(&self.added);

        match (self.genre, last) {
            (_, Some(_)) if is_unreadable => FileWorth::Unreadable,
            (Genre::Code, None) => FileWorth::Product,
            (Genre::Code, Some(last)) => self.worth_of_code_again(new, last),
            (Genre::Prose, None) => self.worth_of_prose(new),
            (Genre::Prose, Some(last)) => self.worth_of_prose_again(new, last),
        }
    }

    fn worth_of_code_again(&self, new: usize, last: &Touch) -> FileWorth {
        let is_a_bump = self.changes_only_numbers && self.added_wording == last.wording;

        if new > 0 && !is_a_bump {
            FileWorth::Product
        } else {
            FileWorth::Nothing
        }
    }

    fn worth_of_prose(&self, new: usize) -> FileWorth {
        let is_said_again = self.kind() == FileChangeKind::Added
            && !self.added.is_empty()
            && !self.is_mostly_new(new);

        if is_said_again || self.changes_only_numbers {
            FileWorth::Nothing
        } else {
            FileWorth::Prose(new)
        }
    }

    fn worth_of_prose_again(&self, new: usize, last: &Touch) -> FileWorth {
        let least = if last.written.are_mostly_in(&self.removed) {
            A_PARAGRAPH
        } else {
            A_SENTENCE
        };

        if new >= least && self.is_mostly_new(new) {
            FileWorth::Prose(new)
        } else {
            FileWorth::Nothing
        }
    }

    fn is_mostly_new(&self, new: usize) -> bool {
        new * 2 > self.added.len()
    }
}

fn genre_of(path: &str) -> Genre {
    let Some(extension) = Path::new(path).extension() else {
        return Genre::Prose;
    };

    let mut known = PROSE_EXTENSIONS.iter();
    if known.any(|prose| extension.eq_ignore_ascii_case(prose)) {
        Genre::Prose
    } else {
        Genre::Code
    }
}
