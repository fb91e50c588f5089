//! Changes to files: read from a tool's input, and drawn as a unified diff.
//!
//! An adapter cannot read files, so its diff has no line numbers. Whoever passes its pause on reads
//! them, and calls [`draw_edits`].

mod apply;
mod diff;
mod drawing;
mod input;

use self::drawing::Drawing;
pub(super) use self::input::{EditInput, read_any_input, read_input};
use crate::model::{FileContent, FileEdit, Question, limits};

/// Returns the diff of these edits as far as it can be drawn without their files.
pub(super) fn diff_without_files(edits: &[FileEdit]) -> String {
    edits.iter().map(diff::without_file).collect()
}

/// Returns the diff between two whole texts of a file.
pub(super) fn diff_of_texts(path: &str, old: &str, new: &str) -> String {
    diff::whole(path, old, new).text
}

/// Takes the edits out of a pause, if it has any that are still to be drawn.
pub fn take_edits(question: &mut Question) -> Vec<FileEdit> {
    match &mut question.tool_call {
        Some(call) => std::mem::take(&mut call.undrawn_edits),
        None => Vec::new(),
    }
}

/// Makes a pause show its edits against `files`, of which there is one for each edit.
///
/// Its message gains a line for whatever the diff alone does not say. What follows the diff in its
/// detail stays.
pub fn draw_edits(question: &mut Question, edits: &[FileEdit], files: &[FileContent]) {
    let room = limits::DIFF_FROM_FILES / edits.len().max(1);
    let message = question.message.get_or_insert_default();
    let mut detail = String::new();

    for (edit, file) in edits.iter().zip(files) {
        let drawing = Drawing::of(edit, file, room);

        detail += &drawing.diff;
        question.risky |= drawing.is_destructive;

        match drawing.remark {
            Some(remark) if edits.len() > 1 => *message += &format!("\n{}: {remark}", edit.path),
            Some(remark) => *message += &format!("\n{remark}"),
            None => {}
        }
    }

    let undrawn = question.detail.take().unwrap_or_default();
    let after_diff = undrawn.strip_prefix(&diff_without_files(edits));

    question.detail = Some(detail + after_diff.unwrap_or_default());
}
