//! One edit, set against its file.

use super::apply::{self, EditMisfit};
use super::diff::{self, WholeDiff};
use crate::model::{
    CellChange, FileChange, FileContent, FileEdit, Replacement, UnreadableFile, words,
};

/// Losing fewer lines than this is an ordinary edit, even if they are most of their file.
const FEWEST_LINES_OF_WORK: usize = 5;

/// How an edit is shown.
pub struct Drawing {
    pub diff: String,
    /// What the diff alone does not say.
    pub remark: Option<String>,
    /// Whether the file, or most of it, is lost.
    pub is_destructive: bool,
}

impl Drawing {
    /// Draws an edit. What the file adds to its diff may take up `room` bytes.
    pub fn of(edit: &FileEdit, file: &FileContent, room: usize) -> Self {
        let edited = EditedFile { edit, file, room };

        match &edit.change {
            FileChange::Write(new) => edited.write(new),
            FileChange::ReplaceInTurn(all) => edited.replace(all, apply::in_turn),
            FileChange::ReplaceAtOnce(all) => edited.replace(all, apply::at_once),
            FileChange::Cell(change) => edited.cell(change),
            FileChange::Delete(_) => edited.as_given("This deletes the file.").destructive(),
            FileChange::Patch { moved_to, .. } => edited.patch(moved_to.as_deref()),
        }
    }

    fn plain(diff: String) -> Self {
        Self {
            diff,
            remark: None,
            is_destructive: false,
        }
    }

    fn remarking(mut self, remark: impl Into<String>) -> Self {
        self.remark = Some(remark.into());
        self
    }

    fn destructive(mut self) -> Self {
        self.is_destructive = true;
        self
    }
}

/// An edit with its file, and the room for its diff.
struct EditedFile<'a> {
    edit: &'a FileEdit,
    file: &'a FileContent,
    room: usize,
}

type Apply = fn(&str, &[Replacement]) -> Result<String, EditMisfit>;

impl EditedFile<'_> {
    fn write(&self, new: &str) -> Drawing {
        match self.file {
            FileContent::Text(old) => self.overwrite(old, new),
            FileContent::Absent => Drawing::plain(self.diff("", new).text),
            FileContent::Unreadable(why) => {
                let why = describe_unreadable(why);

                self.as_given(format!("This overwrites what cannot be shown: {why}."))
                    .destructive()
            }
            FileContent::OutOfReach => self
                .as_given("The file cannot be read from here. If it exists, this overwrites it.")
                .destructive(),
        }
    }

    fn overwrite(&self, old: &str, new: &str) -> Drawing {
        let diff = self.diff(old, new);
        let is_destructive = loses_most(&diff);
        let lines = words::count(diff.old_lines, "line");
        let loss = format!("This overwrites it: {} of {lines} lost", diff.lost_lines);

        let drawing = if self.fits(&diff) {
            Drawing::plain(diff.text).remarking(format!("{loss}."))
        } else {
            self.as_given(format!("{loss}, too many to show."))
        };

        Drawing {
            is_destructive,
            ..drawing
        }
    }

    fn replace(&self, replacements: &[Replacement], apply: Apply) -> Drawing {
        let old = match self.file {
            FileContent::Text(old) => apply::with_line_feeds(old),
            FileContent::Absent => String::new(),
            FileContent::Unreadable(_) | FileContent::OutOfReach => return self.unread(),
        };
        let new = match apply(&old, replacements) {
            Ok(new) => new,
            Err(misfit) => return self.unplaced(misfit),
        };

        let diff = self.diff(&old, &new);
        let is_of_whole_file = matches!(replacements, [only] if only.old == old);
        let has_shrunk = diff.new_lines * 2 < diff.old_lines;

        if loses_most(&diff) && (is_of_whole_file || has_shrunk) {
            self.overwrite(&old, &new)
        } else if self.fits(&diff) {
            Drawing::plain(diff.text)
        } else {
            self.unplaced(EditMisfit::TooLarge)
        }
    }

    fn cell(&self, change: &CellChange) -> Drawing {
        let (id, new) = match change {
            CellChange::Insert { .. } => return self.as_given("This adds a cell."),
            CellChange::Replace { id, source } => (id, source.as_str()),
            CellChange::Delete { id } => (id, ""),
        };
        let FileContent::Text(notebook) = self.file else {
            return self.unread();
        };

        let diff = match apply::cell_source(notebook, id) {
            Ok(old) => self.diff(&old, new),
            Err(misfit) => return self.unplaced(misfit),
        };
        if !self.fits(&diff) {
            return self.unplaced(EditMisfit::TooLarge);
        }

        Drawing::plain(diff.text).remarking("Lines are numbered within the cell.")
    }

    /// Draws the agent's own diff. The file is the one that a move would land on.
    fn patch(&self, moved_to: Option<&str>) -> Drawing {
        let Some(target) = moved_to.filter(|target| *target != self.edit.path) else {
            return Drawing::plain(diff::without_file(self.edit));
        };

        match self.file {
            FileContent::Absent => self.as_given(format!("This moves it to {target}.")),
            FileContent::OutOfReach => {
                self.as_given(format!("This moves it to {target}, over any file there."))
            }
            FileContent::Text(_) | FileContent::Unreadable(_) => self
                .as_given(format!("This moves it over {target}, which is lost."))
                .destructive(),
        }
    }

    fn unread(&self) -> Drawing {
        let why = match self.file {
            FileContent::Unreadable(why) => describe_unreadable(why),
            FileContent::Absent => "it does not exist".into(),
            FileContent::Text(_) | FileContent::OutOfReach => "it cannot be read from here".into(),
        };

        self.as_given(format!("The file is not shown: {why}."))
    }

    fn unplaced(&self, misfit: EditMisfit) -> Drawing {
        if *self.file == FileContent::Absent {
            return self.unread();
        }

        self.as_given(match misfit {
            EditMisfit::NotFound => "What it replaces was not found in the file.",
            EditMisfit::Ambiguous => "What it replaces is in the file more than once.",
            EditMisfit::TooLarge => "The change is too large to show in its file.",
        })
    }

    /// Draws only what the edit itself says.
    fn as_given(&self, remark: impl Into<String>) -> Drawing {
        Drawing::plain(diff::without_file(self.edit)).remarking(remark)
    }

    fn diff(&self, old: &str, new: &str) -> WholeDiff {
        diff::whole(&self.edit.path, old, new)
    }

    /// Whether a diff is short enough. A pause that grew past its bound would be cancelled unseen.
    fn fits(&self, diff: &WholeDiff) -> bool {
        diff.text.len() <= self.room
    }
}

fn loses_most(diff: &WholeDiff) -> bool {
    let is_emptied = diff.new_lines == 0 && diff.old_lines > 0;
    let is_most = diff.lost_lines * 2 > diff.old_lines;

    is_emptied || (is_most && diff.lost_lines >= FEWEST_LINES_OF_WORK)
}

fn describe_unreadable(why: &UnreadableFile) -> String {
    match why {
        UnreadableFile::NotText => "it is not UTF-8 text".into(),
        UnreadableFile::TooBig { bytes } => format!("it is too big ({})", words::size(*bytes)),
        UnreadableFile::NotRegular => "it is not a regular file".into(),
        UnreadableFile::TooSlow => "reading it took too long".into(),
        UnreadableFile::Failed(error) => format!("it cannot be read ({error})"),
    }
}
