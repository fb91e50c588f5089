//! Everything that one key would approve. Nothing is stripped here: what is hidden is spelt out.

use ratatui::style::Style;
use serde_json::Value;

use super::row::Row;
use crate::api::{Card, PauseEntry, Subject};
use crate::console::drafts::Draft;
use crate::console::pane::PaneSize;
use crate::console::theme::{ACCENT, BAD, GOOD, PLAIN, QUIET, STRONG};
use crate::model::{Gate, ToolAction, words};
use crate::text;

/// Of each text, the dashboard's card lays out this much. It only needs to know that there is more than it can show.
const TILED_TEXT_BYTES: usize = 16 << 10;
const DETAIL_INDENT: &str = "  ";

/// An agent's own message that starts with one of these is a sentence about that agent.
const SENTENCE_VERBS: &[&str] = &["wants ", "has ", "had ", "is ", "asks "];
/// The `reason` by which an agent says that its pause asks leave to use a tool.
const APPROVAL_REASON: &str = "approval";

/// Returns the rows of a pause, with what the operator has prepared for it.
pub fn rows(card: &Card, draft: &Draft, size: PaneSize, width: u16) -> Vec<Row> {
    let pause = &card.pause;
    let mut content = CardRows::new(size, width);

    add_request(&mut content, card);

    if let Some(detail) = &pause.detail {
        if detail_is_diff(&card.subject, detail) {
            content.add_lines(detail, DETAIL_INDENT, diff_line_style);
        } else {
            content.add_lines(detail, DETAIL_INDENT, |_| PLAIN);
        }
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
        let shown = match self.size {
            PaneSize::Tiled => text::visible(&words::clip(text, TILED_TEXT_BYTES)),
            PaneSize::Zoomed => text::visible(text),
        };
        let room = self.width.saturating_sub(indent.len());

        for line in shown.trim_end_matches('\n').split('\n') {
            let style = style_of(line);

            for part in text::wrap(line, room) {
                self.rows.push(Row::of(indent, PLAIN).add(part, style));
            }
        }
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

/// Whether the detail is a tool call's input made readable, so that the dashboard's card need not show both.
fn detail_stands_for_input(card: &Card) -> bool {
    let is_tool_call = match card.subject {
        Subject::ToolCall(_) => true,
        Subject::Gate(_) => false,
        Subject::Unstated => card.pause.reason.as_deref() == Some(APPROVAL_REASON),
    };

    is_tool_call && reads_on_from_name(card) && card.pause.detail.is_some()
}

/// Whether a detail is coloured as a diff: one that we made of an edit or a pinned file, or an agent's text that holds one.
fn detail_is_diff(subject: &Subject, detail: &str) -> bool {
    let is_our_diff = match subject {
        Subject::ToolCall(call) => matches!(call.action, ToolAction::Edit { .. }),
        Subject::Gate(gate) => *gate == Gate::Pin,
        Subject::Unstated => false,
    };
    let is_diff_header = |line: &str| line.starts_with("@@") || line.starts_with("+++ ");

    is_our_diff || detail.lines().any(is_diff_header)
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

/// Returns the options with the chosen one marked: on one line if they fit, else one to a line.
fn options(pause: &PauseEntry, draft: &Draft, width: u16) -> String {
    let mut options = Vec::new();

    for (place, option) in pause.options.iter().enumerate() {
        let is_chosen = draft.option == Some(place);
        let mark = if is_chosen { "●" } else { " " };

        options.push(format!("({mark}) {option}"));
    }

    let on_one_line = options.join("  ");
    if text::width(&on_one_line) <= width.into() {
        on_one_line
    } else {
        options.join("\n")
    }
}
