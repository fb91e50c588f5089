//! The box, tag or symbol by which a line of Markdown says where its task stands.

use std::sync::LazyLock;

use regex::Regex;

use super::passage::{PassageForm, PlanPassage};
use super::status::{EMOJI_STYLE, TaskStatus, bare_word};

/// Symbols that are open boxes.
const SQUARES: [&str; 5] = ["⬜", "☐", "🔲", "□", "◻"];

/// The boxes that may begin a line of prose, where `[FAILED]` is more often a log's.
const PLAIN_BOXES: [&str; 5] = ["[ ]", "[x]", "[X]", "[~]", "[/]"];

/// What may stand before a box: `T2`, `US-3:`, `1.2`, `Task 4.`
static TASK_ID: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^(Task )?[A-Z#-]*[0-9][0-9.]*[a-z]?[:)]? +").expect("a valid pattern")
});

/// Cells that answer some question other than whether the row is done.
const ANSWERS: [&str; 4] = ["yes", "no", "true", "false"];

/// In a tag or a Status column, this tells what has been added, and not what is open.
const ADDED: &str = "new";

/// How surely a mark makes a task of its line.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum MarkKind {
    /// A box that begins an item, a heading, a cell or a line.
    Checkbox,
    /// Other brackets that hold a status, such as `[PENDING]` at the end of a heading.
    Tag,
    /// A symbol or a word, which may be only ornament.
    Hint,
}

pub struct TaskMark {
    pub kind: MarkKind,
    /// As it is written.
    pub sign: String,
    pub status: TaskStatus,
    /// The rest of its line.
    pub title: String,
}

impl TaskMark {
    pub fn of(passage: &PlanPassage) -> Option<Self> {
        let text = passage.text.as_str();

        let mark = match passage.form {
            PassageForm::Item => first_box(text).or_else(|| in_title(text)),
            PassageForm::Heading(_) => in_heading(text),
            PassageForm::Row | PassageForm::StatusRow => in_row(text, passage.status_column),
            PassageForm::Prose => in_prose(text),
        };

        mark.filter(|mark| !mark.title.is_empty())
    }

    fn new(kind: MarkKind, sign: &str, status: TaskStatus, title: &str) -> Self {
        let title = title.trim_start_matches([':', EMOJI_STYLE]).trim();

        Self {
            kind,
            sign: sign.to_owned(),
            status,
            title: title.to_owned(),
        }
    }

    pub fn is_known(&self) -> bool {
        !matches!(self.status, TaskStatus::Unknown(_))
    }

    pub fn is_square(&self) -> bool {
        SQUARES.contains(&self.sign.as_str())
    }

    /// Whether its title only says what the mark means, as in `[x] Done`.
    pub fn names_itself(&self) -> bool {
        TaskStatus::of_remark(self.title.trim_start_matches("= ")).as_ref() == Some(&self.status)
    }
}

/// Reads `[x] Add the parser` and `⬜ Add the parser`.
fn first_box(text: &str) -> Option<TaskMark> {
    for square in SQUARES {
        if let Some(title) = text.strip_prefix(square) {
            return Some(TaskMark::new(
                MarkKind::Checkbox,
                square,
                TaskStatus::Open,
                title,
            ));
        }
    }

    let (inside, title) = text.strip_prefix('[')?.split_once(']')?;
    let status = TaskStatus::of_box(inside)?;

    Some(TaskMark::new(MarkKind::Checkbox, inside, status, title))
}

/// Returns `T2 ` and the rest of `T2 [ ] Add the parser`. The id may be empty.
fn split_id(text: &str) -> (&str, &str) {
    text.split_at(TASK_ID.find(text).map_or(0, |id| id.end()))
}

/// Reads a first box, perhaps after an id, that surely is one. `[A]`, `[]` and `[NEW]` are not.
fn known_box(text: &str) -> Option<TaskMark> {
    let (id, rest) = split_id(text);
    let mut mark = first_box(rest)?;

    if !mark.is_known() || mark.sign.is_empty() || bare_word(&mark.sign) == ADDED {
        return None;
    }

    mark.title.insert_str(0, id);
    Some(mark)
}

fn in_title(text: &str) -> Option<TaskMark> {
    known_box(text)
        .or_else(|| last_tag(text))
        .or_else(|| end_symbol(text))
}

/// `⬜ Not started` names a section, and no task.
fn in_heading(text: &str) -> Option<TaskMark> {
    in_title(text).filter(|mark| !mark.names_itself())
}

fn in_prose(text: &str) -> Option<TaskMark> {
    let (_, rest) = split_id(text);
    let mut mark = known_box(text)?;

    // `[x] done, [ ] open` explains the marks.
    if mark.is_square() || PLAIN_BOXES.iter().any(|sign| mark.title.contains(sign)) {
        return None;
    }

    if !PLAIN_BOXES.iter().any(|sign| rest.starts_with(sign)) {
        mark.kind = MarkKind::Tag;
    }

    Some(mark)
}

/// Reads `Add the parser [DONE]`.
fn last_tag(text: &str) -> Option<TaskMark> {
    let (title, inside) = text.strip_suffix(']')?.rsplit_once(" [")?;

    // `Return []` has no box.
    if inside.is_empty() || bare_word(inside) == ADDED {
        return None;
    }

    let mark = TaskMark::new(MarkKind::Tag, inside, TaskStatus::of_box(inside)?, title);
    Some(mark).filter(TaskMark::is_known)
}

/// Reads `✅ Add the parser` and `Add the parser ✅`.
fn end_symbol(text: &str) -> Option<TaskMark> {
    let read = |symbol: &str, title: &str| {
        let status = TaskStatus::of_symbol(symbol)?;

        Some(TaskMark::new(MarkKind::Hint, symbol, status, title))
    };

    let (first, after) = text.split_once(' ')?;
    let (before, last) = text.rsplit_once(' ')?;

    read(first, after).or_else(|| read(last, before))
}

/// Reads a row by its boxes, or else its Status column, or else its last cell with a mark.
fn in_row(text: &str, status_column: Option<usize>) -> Option<TaskMark> {
    let cells: Vec<&str> = text.split('\t').map(str::trim).collect();

    let boxes = || cells.iter().filter_map(|cell| box_in_cell(cell));
    let last_mark = || cells.iter().rev().find_map(|cell| in_cell(cell));
    let stated = || in_status_cell(cells.get(status_column?)?, last_mark());
    let is_open = |mark: &TaskMark| mark.is_known() && mark.status.is_owed();

    // A ticked box may answer another question, so whatever says "open" comes first.
    let mut mark = boxes()
        .find(is_open)
        .or_else(|| stated().filter(is_open))
        .or_else(|| boxes().next())
        .or_else(stated)
        .or_else(last_mark)?;

    // In `[ ] Pending` the box has no title beside it.
    if mark.title.is_empty() || TaskStatus::of_known_word(&mark.title).is_some() {
        let is_title = |(column, cell): &(usize, &&str)| {
            Some(*column) != status_column
                && cell.contains(char::is_alphabetic)
                && in_cell(cell).is_none()
        };

        let (_, title) = cells.iter().enumerate().find(is_title)?;
        mark.title = (*title).to_owned();
    }

    Some(mark)
}

fn box_in_cell(cell: &str) -> Option<TaskMark> {
    known_box(cell.trim_start_matches("- "))
}

fn in_cell(cell: &str) -> Option<TaskMark> {
    if ANSWERS.contains(&bare_word(cell).as_str()) {
        return None;
    }

    box_in_cell(cell).or_else(|| {
        let status = TaskStatus::of_known_word(cell)?;

        Some(TaskMark::new(MarkKind::Hint, cell, status, ""))
    })
}

/// Reads `Done (in March)`, `✅ Works` or a word that we do not know.
///
/// `Merged in #4` is read by its first word, if the row's `last_mark` says the same.
fn in_status_cell(cell: &str, last_mark: Option<TaskMark>) -> Option<TaskMark> {
    let first_word = cell.split_whitespace().next()?;
    let last_status = last_mark.map(|mark| mark.status);

    let status = TaskStatus::of_remark(cell)
        .or_else(|| TaskStatus::of_symbol(first_word))
        .or_else(|| last_status.filter(|it| *it == TaskStatus::of_word(first_word)));

    let status = match status {
        Some(status) if bare_word(first_word) != ADDED => status,
        Some(_) | None => TaskStatus::unknown(cell),
    };

    Some(TaskMark::new(MarkKind::Hint, cell, status, ""))
}
