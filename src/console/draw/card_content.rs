//! Everything that one key would approve. Nothing is stripped here: what is hidden is spelt out.

use ratatui::style::Style;
use serde_json::{Value, json};

use super::diff::{self, DiffLine, DiffLineKind};
use super::row::Row;
use crate::api::{Card, PauseEntry, Subject};
use crate::console::drafts::Draft;
use crate::console::pane::PaneSize;
use crate::console::theme::{ACCENT, BAD, GOOD, PLAIN, QUIET, STRONG};
use crate::model::{Gate, ToolAction, words};
use crate::present::pause_fields::{self, ShownField};
use crate::text;

/// Of each text, the dashboard's card lays out this much. It only needs to know that there is more than it can show.
const TILED_TEXT_BYTES: usize = 16 << 10;
/// Of an edit, it lays out this many rows, for the same reason.
const TILED_EDIT_ROWS: usize = 500;
const DETAIL_INDENT: &str = "  ";

/// An agent's own message that starts with one of these is a sentence about that agent.
const SENTENCE_VERBS: &[&str] = &["wants ", "has ", "had ", "is ", "asks "];

/// Returns the rows of a pause, with what the operator has prepared for it.
pub fn rows(card: &Card, draft: &Draft, size: PaneSize, width: u16) -> Vec<Row> {
    let pause = &card.pause;
    let mut content = CardRows::new(size, width);

    add_request(&mut content, card);

    if let Some(detail) = &pause.detail {
        add_detail(&mut content, &card.subject, detail);
    }

    for field in pause_fields::of(pause) {
        content.add_field(&field);
    }

    if pause.risky {
        let warning = Row::of("▲ risky", BAD.bold()).add(": resuming takes a second press", QUIET);
        content.rows.push(warning);
    }

    if let Some(edited) = &draft.input {
        content.add(&format!("edited input: {}", json(edited, size)), ACCENT);
    } else if let Some(input) = &pause.input
        && (size == PaneSize::Zoomed || !detail_stands_for_input(card))
    {
        content.add(&format!("input: {}", json(input, size)), PLAIN);
    }

    if !pause.options.is_empty() {
        content.add(&options(pause, draft, width), ACCENT);
    }

    content.rows
}

/// The rows of a card so far.
struct CardRows {
    rows: Vec<Row>,
    size: PaneSize,
    width: usize,
}

impl CardRows {
    fn new(size: PaneSize, width: u16) -> Self {
        Self {
            rows: Vec::new(),
            size,
            width: width.into(),
        }
    }

    fn add(&mut self, text: &str, style: Style) {
        self.add_lines(text, "", |_| style);
    }

    /// Adds a text, wrapped, with its hidden characters spelt out and a style for each of its lines.
    fn add_lines(&mut self, text: &str, indent: &str, style_of: impl Fn(&str) -> Style) {
        let shown = self.visible(text);
        let room = self.width.saturating_sub(indent.len());

        for line in shown.trim_end_matches('\n').split('\n') {
            let style = style_of(line);

            for part in text::wrap(line, room) {
                self.rows.push(Row::of(indent, PLAIN).add(part, style));
            }
        }
    }

    /// Adds a field. Its further rows are indented, so none can pass for a field.
    fn add_field(&mut self, field: &ShownField) {
        let shown = self.visible(&format!("{}: {}", field.name, field.text));
        let room = self.width.saturating_sub(DETAIL_INDENT.len());
        let mut indent = "";

        for part in shown.split('\n').flat_map(|line| text::wrap(line, room)) {
            self.rows.push(Row::of(indent, PLAIN).add(part, PLAIN));
            indent = DETAIL_INDENT;
        }
    }

    /// Adds the diff of an edit, with each line's number before it.
    fn add_edit(&mut self, unified: &str, named_file: Option<&str>) {
        let mut lines = diff::read(unified, named_file);

        if self.size == PaneSize::Tiled {
            lines = diff::with_least_context(&lines);
        }

        let highest = lines.iter().filter_map(|line| line.number).max();
        let digits = highest.map_or(0, |number| number.to_string().len());

        for line in lines {
            if self.size == PaneSize::Tiled && self.rows.len() > TILED_EDIT_ROWS {
                break;
            }

            self.add_edit_line(line, digits);
        }
    }

    fn add_edit_line(&mut self, line: DiffLine<'_>, digits: usize) {
        let (sign, style) = match line.kind {
            DiffLineKind::Added => ('+', GOOD),
            DiffLineKind::Removed => ('-', BAD),
            DiffLineKind::Context => (' ', PLAIN),
            DiffLineKind::Gap => return self.add_lines("…", DETAIL_INDENT, |_| QUIET),
            DiffLineKind::Other => return self.add_lines(line.text, DETAIL_INDENT, |_| ACCENT),
        };

        let mut number = line.number.map(|it| it.to_string()).unwrap_or_default();
        let shown = self.visible(line.text);
        let margin = DETAIL_INDENT.len() + digits + " + ".len();

        for part in text::wrap(&shown, self.width.saturating_sub(margin)) {
            let gutter = Row::of(&format!("{DETAIL_INDENT}{number:>digits$} "), QUIET);

            self.rows.push(gutter.add(&format!("{sign} {part}"), style));
            number.clear();
        }
    }

    fn visible(&self, text: &str) -> String {
        match self.size {
            PaneSize::Tiled => text::visible(&words::clip(text, TILED_TEXT_BYTES)),
            PaneSize::Zoomed => text::visible(text),
        }
    }
}

fn add_detail(content: &mut CardRows, subject: &Subject, detail: &str) {
    if let Subject::ToolCall(call) = subject
        && let ToolAction::Edit { paths } = &call.action
    {
        // Our own sentence has named the file.
        let named_file = match (&call.title, &paths[..]) {
            (None, [only]) => Some(only.as_str()),
            (Some(_) | None, _) => None,
        };

        content.add_edit(detail, named_file);
    } else if detail_is_diff(subject, detail) {
        content.add_lines(detail, DETAIL_INDENT, diff_line_style);
    } else {
        content.add_lines(detail, DETAIL_INDENT, |_| PLAIN);
    }
}

/// Adds who asks for what: one sentence where the message allows, else a label, the message and the reason.
fn add_request(content: &mut CardRows, card: &Card) {
    let pause = &card.pause;
    let agent = &pause.agent;
    let request = request_words(pause).unwrap_or("is waiting for you");

    if reads_on_from_name(card) {
        content.add(&format!("{agent} {request}"), STRONG);
        return;
    }

    content.add(&format!("{agent}: {request}"), STRONG);

    if pause.message.is_some()
        && let Some(reason) = &pause.reason
    {
        content.add(&format!("reason: {reason}"), QUIET);
    }
}

fn request_words(pause: &PauseEntry) -> Option<&str> {
    pause.message.as_deref().or(pause.reason.as_deref())
}

/// Whether the request makes a sentence with the agent's name before it.
///
/// Those that we write always do, unless they quote the agent's title for its call. Of a message in
/// the agent's own words, only the first word can tell.
fn reads_on_from_name(card: &Card) -> bool {
    match &card.subject {
        Subject::ToolCall(call) => call.title.is_none(),
        Subject::Gate(_) => true,
        Subject::Unstated => request_words(&card.pause).is_none_or(starts_with_verb),
    }
}

fn starts_with_verb(request: &str) -> bool {
    SENTENCE_VERBS.iter().any(|verb| request.starts_with(verb))
}

/// Whether the detail and the other fields show all of the input, so that the dashboard's card need not repeat it.
fn detail_stands_for_input(card: &Card) -> bool {
    let Some(detail) = &card.pause.detail else {
        return false;
    };

    match &card.subject {
        Subject::ToolCall(call) => call.title.is_none(),
        Subject::Gate(_) => false,
        Subject::Unstated => card.pause.input == Some(json!({"command": detail})),
    }
}

/// Whether a detail is coloured as a diff: one that we made of a pinned file, or an agent's text that holds one.
fn detail_is_diff(subject: &Subject, detail: &str) -> bool {
    let is_diff_header = |line: &str| line.starts_with("@@") || line.starts_with("+++ ");

    *subject == Subject::Gate(Gate::Pin) || detail.lines().any(is_diff_header)
}

fn diff_line_style(line: &str) -> Style {
    match line.chars().next() {
        Some('+') => GOOD,
        Some('-') => BAD,
        Some('@') => ACCENT,
        _ => PLAIN,
    }
}

fn json(value: &Value, size: PaneSize) -> String {
    match size {
        PaneSize::Tiled => value.to_string(),
        PaneSize::Zoomed => format!("{value:#}"),
    }
}

/// Returns the options with the chosen ones marked: on one line if they fit, else one to a line.
fn options(pause: &PauseEntry, draft: &Draft, width: u16) -> String {
    let places = 0..pause.options.len();
    let options: Vec<String> = places.filter_map(|it| option(pause, draft, it)).collect();

    let on_one_line = options.join("  ");
    if text::width(&on_one_line) <= width.into() {
        on_one_line
    } else {
        options.join("\n")
    }
}

/// Returns the option at this place, with its mark.
pub fn option(pause: &PauseEntry, draft: &Draft, place: usize) -> Option<String> {
    let label = pause.options.get(place)?;
    let is_chosen = draft.chosen.contains(&place);

    if pause.multiple {
        let cursor = if draft.cursor == place { "▸" } else { " " };
        let mark = if is_chosen { "x" } else { " " };

        Some(format!("{cursor}[{mark}] {label}"))
    } else {
        let mark = if is_chosen { "●" } else { " " };

        Some(format!("({mark}) {label}"))
    }
}
