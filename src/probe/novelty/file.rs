//! What the change to one file is worth.

use super::genre::Genre;
use super::memory::Memory;
use super::sequences::{Fingerprint, LowerWords, Numbers, Sequences, fingerprint};
use crate::probe::git::{ChangedText, FileChangeKind, FilePatch};
use crate::text::Pattern;

/// New sequences that prose must add to a file that was touched lately.
const TWO_SENTENCES: usize = 20;

/// New sequences that it needs there if it is dated, or rewords lines that were just written.
const A_PARAGRAPH: usize = 50;

/// A number such as 0.04, and not one such as 1.0.4. It is a setting, where a counter is whole.
static FRACTION: Pattern = Pattern::any_of(&[r"[^.\d]\d+\.\d+[^.\d]"]);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FileWorth {
    /// New work that stands whatever becomes of it: code, or a file that the operator counts.
    Product,
    /// New prose, with this many new sequences.
    Prose(usize),
    /// New prose that follows prose which was thrown away.
    Doubted(usize),
    Nothing,
    /// It is binary, too large, or absent from the repository.
    Unreadable,
}

impl FileWorth {
    pub fn is_new(&self) -> bool {
        matches!(self, Self::Product | Self::Prose(_))
    }
}

/// What is remembered of a recent change to a file.
pub struct Touch {
    /// What it wrote, if that was less than a paragraph.
    remark: Sequences,
    /// The wording of the lines that it added.
    wording: Fingerprint,
}

/// One file of a patch, with its text in sequences.
pub struct ChangedFile<'a> {
    patch: &'a FilePatch,
    genre: Genre,
    added: Sequences,
    removed: Sequences,
    /// What is added and not removed. Git gives whole lines, and a line may be a paragraph.
    written: Sequences,
    /// What is removed and not added.
    discarded: Sequences,
    added_wording: Fingerprint,
    changes_only_numbers: bool,
}

impl<'a> ChangedFile<'a> {
    pub fn read(patch: &'a FilePatch) -> Self {
        let genre = Genre::of(patch);
        let numbers = match genre {
            Genre::Code => Numbers::Kept,
            Genre::Prose | Genre::Entry => Numbers::Dropped,
        };

        let no_text = ChangedText::default();
        let text = patch.text.as_ref().unwrap_or(&no_text);

        let added_words = LowerWords::of(&text.added);
        let removed_words = LowerWords::of(&text.removed);

        let added = added_words.sequences(numbers);
        let removed = removed_words.sequences(numbers);
        let added_wording = added_words.wording();
        let replaces_lines = patch.lines_added > 0 && patch.lines_added == patch.lines_removed;

        Self {
            patch,
            genre,
            written: added.without(&removed),
            discarded: removed.without(&added),
            added,
            removed,
            added_wording,
            changes_only_numbers: replaces_lines && added_wording == removed_words.wording(),
        }
    }

    pub fn path(&self) -> &str {
        &self.patch.path
    }

    pub fn old_path(&self) -> Option<&str> {
        self.patch.old_path.as_deref()
    }

    pub fn added(&self) -> &Sequences {
        &self.added
    }

    pub fn removed(&self) -> &Sequences {
        &self.removed
    }

    pub fn written(&self) -> &Sequences {
        &self.written
    }

    pub fn discarded(&self) -> &Sequences {
        &self.discarded
    }

    /// What it is known by. Prose files that differ only in a number or a date have one name.
    pub fn name(&self) -> Fingerprint {
        match self.genre {
            Genre::Code => fingerprint(self.path()),
            Genre::Prose | Genre::Entry => LowerWords::of(self.path()).wording(),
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

    pub fn touch(&self) -> Touch {
        let remark = if self.written.len() < A_PARAGRAPH {
            self.written.clone()
        } else {
            Sequences::default()
        };

        Touch {
            remark,
            wording: self.added_wording,
        }
    }

    /// `touches` are the file's recent ones, the latest first.
    pub fn guess_worth(&self, memory: &Memory, touches: &[&Touch]) -> FileWorth {
        if memory.has(self.state_after()) {
            return FileWorth::Nothing;
        }

        let new = memory.count_new(&self.written);

        let is_new_work = match (touches.first(), self.genre) {
            (Some(_), _) if self.is_unreadable() => return FileWorth::Unreadable,
            (None, _) if self.is_unreadable() => true,
            (None, Genre::Code) => !self.is_a_new_file() || new > 0,
            (Some(last), Genre::Code) => self.is_more_code(new, last),
            (None, Genre::Prose | Genre::Entry) => self.is_prose_elsewhere(new),
            (Some(_), Genre::Prose | Genre::Entry) => self.is_more_prose(new, touches),
        };

        match self.genre {
            Genre::Code if is_new_work => FileWorth::Product,
            Genre::Prose | Genre::Entry if is_new_work => FileWorth::Prose(new),
            Genre::Code | Genre::Prose | Genre::Entry => FileWorth::Nothing,
        }
    }

    pub fn is_code(&self) -> bool {
        self.genre == Genre::Code
    }

    fn is_a_new_file(&self) -> bool {
        self.patch.kind == FileChangeKind::Added
    }

    fn is_unreadable(&self) -> bool {
        self.patch.text.is_none() && self.patch.kind != FileChangeKind::Deleted
    }

    fn is_more_code(&self, new: usize, last: &Touch) -> bool {
        let text = self.patch.text.as_ref();
        let is_a_bump = self.changes_only_numbers
            && self.added_wording == last.wording
            && !text.is_some_and(|text| FRACTION.is_in(&text.added));

        let is_cut_down = self.discarded.len() > self.written.len()
            && self.patch.lines_removed > self.patch.lines_added
            && self.patch.kind != FileChangeKind::Deleted;

        (new > 0 && !is_a_bump) || is_cut_down
    }

    fn is_prose_elsewhere(&self, new: usize) -> bool {
        if !self.is_a_new_file() {
            return !self.changes_only_numbers;
        }

        let is_only_numbers = self.added.is_empty() && self.patch.lines_added > 0;
        is_only_numbers || self.is_mostly_new(new)
    }

    fn is_more_prose(&self, new: usize, touches: &[&Touch]) -> bool {
        let is_in_these_lines = |touch: &&Touch| touch.remark.are_mostly_in(&self.removed);
        let is_reworded_again = !self.discarded.is_empty() && touches.iter().any(is_in_these_lines);

        let least = if self.genre == Genre::Entry || is_reworded_again {
            A_PARAGRAPH
        } else if self.is_a_revision() {
            1
        } else {
            TWO_SENTENCES
        };

        new >= least && self.is_mostly_new(new)
    }

    /// Whether it rewords text, and does not only add to it.
    fn is_a_revision(&self) -> bool {
        self.discarded.len() * 2 > self.written.len()
    }

    fn is_mostly_new(&self, new: usize) -> bool {
        new * 2 > self.written.len()
    }
}
