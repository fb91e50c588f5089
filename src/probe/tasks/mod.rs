//! Reads a loop's task file by its shape: a Markdown checklist, JSON or JSON Lines.

mod entry;
mod json;
mod json_item;
mod json_name;
mod list;
mod mark;
mod markdown;
mod passage;
mod problem;
mod repository;
mod status;
#[cfg(test)]
mod tests;

use std::path::Path;

use crate::text::BYTE_ORDER_MARK;

pub use self::list::TaskList;
pub use self::problem::TaskFileProblem;
pub use self::repository::{progress_files, work_folder};

/// Returns the tasks in a file's text. The path only helps to tell JSON from Markdown.
pub fn read(path: &Path, text: &str) -> Result<TaskList, TaskFileProblem> {
    let text = text.trim_start_matches(BYTE_ORDER_MARK);

    // A file that is being written over can read as NULs.
    if text.trim().is_empty() || text.contains('\0') {
        return Err(TaskFileProblem::Blank);
    }

    let entries = if is_json(path, text) {
        json::entries(text)?
    } else {
        markdown::entries(text)?
    };

    TaskList::new(entries)
}

/// Whether a path ends as a file of JSON or JSON Lines does.
pub fn is_named_as_json(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();

    ["json", "jsonl", "ndjson"]
        .iter()
        .any(|known| extension.eq_ignore_ascii_case(known))
}

fn is_json(path: &Path, text: &str) -> bool {
    let start = text.trim_start();
    let in_array = start.strip_prefix('[').unwrap_or(start).trim_start();
    let first_key = in_array.strip_prefix('{').map(str::trim_start);

    is_named_as_json(path) || first_key.is_some_and(|key| key.starts_with('"'))
}
