//! The box, tag or symbol by which a line of Markdown says where its task stands.

use super::passage::{PassageForm, PlanPassage};
use super::status::{EMOJI_STYLE, TaskStatus, bare_word};

const OPEN_BOXES: [&str; 6] = ["[ ]", "⬜", "☐", "🔲", "□", "◻"];
const TICKED_BOXES: [&str; 2] = ["[x]", "[X]"];
const TICKS: [&str; 4] = ["✅", "☑", "✔", "✓"];

/// Cells that answer some question other than whether the row is done.
const ANSWERS: [&str; 4] = ["yes", "no", "true", "false"];

/// In a tag or a Status column, this tells what has been added, and not what is open.
const ADDED: &str = "new";

/// How surely a mark makes a task of its line.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum MarkKind {
    /// A box that begins an item, a heading or a cell.
    Checkbox,
    /// A box elsewhere, a tag such as `[PENDING]`, or a cell of a Status column.
    Label,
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
            PassageForm::Item => first_box(text).or_else(|| within(text)),
            PassageForm::Heading(_) => first_box(text).or_else(|| in_heading(text)),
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

    /// Whether its title only says what the mark means, as in `[x] Done`.
    pub fn names_itself(&self) -> bool {
        TaskStatus::of_remark(&self.title).as_ref() == Some(&self.status)
    }
}

/// Reads `[x] Add the parser`.
fn first_box(text: &str) -> Option<TaskMark> {
    let (inside, title) = text.strip_prefix('[')?.split_once(']')?;
    let status = TaskStatus::of_box(inside)?;

    Some(TaskMark::new(MarkKind::Checkbox, inside, status, title))
}

/// Reads an item or a heading that does not begin with a box.
fn within(text: &str) -> Option<TaskMark> {
    if explains_marks(text) {
        return None;
    }

    any_box(text)
        .or_else(|| last_tag(text))
        .or_else(|| end_symbol(text))
}

/// `⬜ Not started` names a section, and no task.
fn in_heading(text: &str) -> Option<TaskMark> {
    within(text).filter(|mark| !mark.names_itself())
}

fn in_prose(text: &str) -> Option<TaskMark> {
    if explains_marks(text) {
        return None;
    }

    let first = first_box(text).filter(TaskMark::is_known);

    Some(TaskMark {
        kind: MarkKind::Label,
        ..first.or_else(|| any_box(text))?
    })
}

/// Whether it shows both states, as `Change [ ] to [x]` does.
fn explains_marks(text: &str) -> bool {
    let has_any = |signs: &[&str]| signs.iter().any(|sign| find_sign(text, sign).is_some());

    has_any(&OPEN_BOXES) && (has_any(&TICKED_BOXES) || has_any(&TICKS))
}

/// Reads `T2 [ ] Add the parser`.
fn any_box(text: &str) -> Option<TaskMark> {
    let with_status = |signs: &[&str], status: TaskStatus| {
        signs.iter().find_map(|sign| {
            let start = find_sign(text, sign)?;
            let before = text[..start].trim_end();
            let title = format!("{before}{}", &text[start + sign.len()..]);

            Some(TaskMark::new(MarkKind::Label, sign, status.clone(), &title))
        })
    };

    with_status(&OPEN_BOXES, TaskStatus::Open)
        .or_else(|| with_status(&TICKED_BOXES, TaskStatus::Done))
}

/// Returns where a sign first stands outside backticks, and not as the end of a word: `list[x]`.
fn find_sign(text: &str, sign: &str) -> Option<usize> {
    let mut offset = 0;

    for (number, piece) in text.split('`').enumerate() {
        let stands_free =
            |start: &usize| !piece[..*start].ends_with(|it: char| it.is_ascii_alphanumeric());
        let mut starts = piece.match_indices(sign).map(|(start, _)| start);

        let is_code = number % 2 == 1;
        if !is_code && let Some(start) = starts.find(stands_free) {
            return Some(offset + start);
        }

        offset += piece.len() + 1;
    }

    None
}

/// Reads `Add the parser [DONE]`.
fn last_tag(text: &str) -> Option<TaskMark> {
    let (title, inside) = text.strip_suffix(']')?.rsplit_once(" [")?;

    // `Return []` has no box.
    if inside.is_empty() || bare_word(inside) == ADDED {
        return None;
    }

    let mark = TaskMark::new(MarkKind::Label, inside, TaskStatus::of_box(inside)?, title);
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

/// Reads a row by an open box, or else its Status column, or else its last cell with a mark.
fn in_row(text: &str, status_column: Option<usize>) -> Option<TaskMark> {
    let cells: Vec<&str> = text.split('\t').map(str::trim).collect();

    let mut boxes = cells.iter().filter_map(|cell| box_in_cell(cell));
    let open_box = boxes.find(|mark| mark.status == TaskStatus::Open);

    let mut mark = match (open_box, status_column) {
        (Some(mark), _) => mark,
        (None, Some(column)) => in_status_cell(cells.get(column)?)?,
        (None, None) => cells.iter().rev().find_map(|cell| in_cell(cell))?,
    };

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
    let cell = cell.trim_start_matches("- ");

    // A lone `[]` may be a default value.
    let first = first_box(cell).filter(|mark| mark.is_known() && !mark.sign.is_empty());
    if first.is_some() || explains_marks(cell) {
        return first;
    }

    any_box(cell)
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

/// Reads `[x]`, `Done (in March)`, `✅ Works` or a word that we do not know.
fn in_status_cell(cell: &str) -> Option<TaskMark> {
    if let Some(mark) = first_box(cell) {
        return Some(TaskMark::new(mark.kind, &mark.sign, mark.status, ""));
    }

    let first_word = cell.split_whitespace().next()?;
    if bare_word(first_word) == ADDED {
        let status = TaskStatus::unknown(cell);

        return Some(TaskMark::new(MarkKind::Label, cell, status, ""));
    }

    let status = TaskStatus::of_remark(cell)
        .or_else(|| TaskStatus::of_symbol(first_word))
        .unwrap_or_else(|| TaskStatus::unknown(cell));

    Some(TaskMark::new(MarkKind::Label, cell, status, ""))
}
