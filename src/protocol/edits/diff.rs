//! Unified diffs: with true line numbers, or with none.

use std::time::Duration;

use similar::udiff::UnifiedHunkHeader;
use similar::{ChangeTag, TextDiff};

use crate::model::{CellChange, FileChange, FileEdit, limits};
use crate::text;

const CONTEXT_LINES: usize = 3;
/// After this long, the search for the shortest diff gives way to a longer one.
const TIME_LIMIT: Duration = Duration::from_millis(200);
/// Longer texts are not searched for the lines that they share. That takes many times their size, and no
/// card could show them.
const LONGEST_COMPARED: usize = 2 * limits::PAUSE;
/// The head of a hunk whose place in its file is not known.
const UNPLACED_HUNK: &str = "@@ line numbers unknown @@\n";
const NO_LAST_NEWLINE: &str = "\\ No newline at end of file\n";

/// The difference between two whole texts.
pub struct WholeDiff {
    pub text: String,
    pub old_lines: usize,
    pub new_lines: usize,
    pub lost_lines: usize,
}

/// Returns the diff from all of `old` to all of `new`.
pub fn whole(path: &str, old: &str, new: &str) -> WholeDiff {
    let changes_ending =
        !old.is_empty() && !new.is_empty() && old.ends_with('\n') != new.ends_with('\n');

    // Only LF ends a line, as for an editor or `patch`.
    let old: Vec<&str> = old.split_inclusive('\n').collect();
    let new: Vec<&str> = new.split_inclusive('\n').collect();
    let old_as_shown = text::hide_in_file(&old);

    let diff = TextDiff::configure()
        .timeout(TIME_LIMIT)
        .diff_slices(&old, &new);

    let mut text = header(path, path);
    let mut lost_lines = 0;

    for hunk in diff.grouped_ops(CONTEXT_LINES) {
        text += &format!("{}\n", UnifiedHunkHeader::new(&hunk));

        for change in hunk.iter().flat_map(|op| diff.iter_changes(op)) {
            let line = match change.old_index() {
                Some(place) => old_as_shown[place].as_ref(),
                None => change.value(),
            };

            push_line(&mut text, change.tag(), line);
            lost_lines += usize::from(change.tag() == ChangeTag::Delete);

            if changes_ending && !change.value().ends_with('\n') {
                text += NO_LAST_NEWLINE;
            }
        }
    }

    WholeDiff {
        text,
        old_lines: old.len(),
        new_lines: new.len(),
        lost_lines,
    }
}

/// Returns what the edit itself says of the change. It has line numbers only if the agent gave them.
pub fn without_file(edit: &FileEdit) -> String {
    let path = &edit.path;

    let hunks = match &edit.change {
        FileChange::Delete(old) => return whole(path, old, "").text,
        FileChange::Patch { hunks, moved_to } => {
            let header = header(path, moved_to.as_ref().unwrap_or(path));

            return format!("{header}{}\n", hunks.trim_end());
        }
        FileChange::ReplaceInTurn(replacements) | FileChange::ReplaceAtOnce(replacements) => {
            let hunks = replacements.iter();

            hunks.map(|it| unplaced_hunk(&it.old, &it.new)).collect()
        }
        FileChange::Write(new)
        | FileChange::Cell(CellChange::Insert { source: new })
        | FileChange::Cell(CellChange::Replace { source: new, .. }) => unplaced_hunk("", new),
        FileChange::Cell(CellChange::Delete { .. }) => String::new(),
    };

    header(path, path) + &hunks
}

fn unplaced_hunk(old: &str, new: &str) -> String {
    let mut hunk = UNPLACED_HUNK.to_owned();

    if old.len() + new.len() > LONGEST_COMPARED {
        for (tag, text) in [(ChangeTag::Delete, old), (ChangeTag::Insert, new)] {
            for line in text.split_inclusive('\n') {
                push_line(&mut hunk, tag, line);
            }
        }

        return hunk;
    }

    let diff = TextDiff::configure()
        .timeout(TIME_LIMIT)
        .diff_lines(old, new);

    for change in diff.iter_all_changes() {
        push_line(&mut hunk, change.tag(), change.value());
    }

    hunk
}

fn header(old_path: &str, new_path: &str) -> String {
    format!("--- {old_path}\n+++ {new_path}\n")
}

fn push_line(diff: &mut String, tag: ChangeTag, line: &str) {
    diff.push(match tag {
        ChangeTag::Equal => ' ',
        ChangeTag::Delete => '-',
        ChangeTag::Insert => '+',
    });
    diff.push_str(line.strip_suffix('\n').unwrap_or(line));
    diff.push('\n');
}
