//! One entry of a conversation as rows: a gutter that says who or what, and then its words.

use ratatui::style::Style;

use crate::api::{Activity, ActivityKind, ActivityPart, CallProgress, Tone, View};
use crate::console::theme::{self, ACCENT, ASK, BAD, CAUTION, GOOD, PLAIN, QUIET, STRONG};
use crate::console::widgets::row::{Row, paragraph};
use crate::console::widgets::{diff, diff_rows, markdown, times};
use crate::model::{CallState, Span, words};
use crate::text;

/// The width of a time of day, and of the space after it.
const GUTTER: u16 = 6;
/// What stands before each row of a sub-agent's, and of an entry's parts.
const SUB_AGENT_MARGIN: &str = "      │ ";
const PART_MARGIN: &str = "  ";
/// The widths of most verbs, such as `write`, and of most other labels, such as `finding`.
const VERB_WIDTH: usize = 5;
const LABEL_WIDTH: usize = 7;
/// A call that was quicker than this does not say how long it took.
const NOTABLE_DURATION: Span = Span::seconds(2);

/// Whether an entry shows its parts.
#[derive(Clone, Copy, PartialEq)]
pub enum Unfolding {
    Closed,
    Open,
}

/// An entry, laid out.
pub struct EntryRows {
    pub rows: Vec<Row>,
    /// Whether opening it would show more.
    pub has_more: bool,
}

pub fn of(entry: &Activity, unfolding: Unfolding, view: &View, width: u16) -> EntryRows {
    let margin = if entry.is_of_sub_agent {
        SUB_AGENT_MARGIN
    } else {
        ""
    };
    let width = width.saturating_sub(text::width(margin) as u16);
    let text_width = width.saturating_sub(GUTTER);

    let whole = whole_text(entry, text_width);
    let is_cut = whole.len() > 1 && is_one_line(entry);

    let mut body = match (unfolding, &entry.kind) {
        (Unfolding::Closed, ActivityKind::Call(call)) => vec![call_line(entry, call, text_width)],
        (Unfolding::Open, ActivityKind::Call(call)) if !is_cut => {
            vec![call_line(entry, call, text_width)]
        }
        (Unfolding::Closed, ActivityKind::News) if is_cut => {
            vec![headline(entry).cut_to(text_width)]
        }
        (Unfolding::Closed | Unfolding::Open, _) => whole,
    };

    if unfolding == Unfolding::Open {
        for part in &entry.parts {
            body.extend(part_rows(part, text_width));
        }
    }

    let mut gutter = Some(gutter(entry, view));
    let rows = body.into_iter().map(|row| {
        let gutter = gutter.take().unwrap_or_default();

        Row::of(margin, QUIET)
            .column(gutter, usize::from(GUTTER) - 1)
            .join(row)
    });

    EntryRows {
        rows: rows.collect(),
        has_more: is_cut || entry.has_parts || !entry.parts.is_empty(),
    }
}

/// Whether an entry has one line until it is opened. Bad news is never cut.
fn is_one_line(entry: &Activity) -> bool {
    match entry.kind {
        ActivityKind::Prompt | ActivityKind::Prose => false,
        ActivityKind::Call(_) => true,
        ActivityKind::News => !matches!(entry.tone, Tone::Bad | Tone::Ask),
    }
}

fn gutter(entry: &Activity, view: &View) -> Row {
    match &entry.kind {
        ActivityKind::Prompt => Row::of("you", ACCENT.bold()),
        ActivityKind::Prose => Row::new(),
        ActivityKind::Call(call) => {
            let (symbol, style) = call_symbol(call.state);

            Row::of("  ", PLAIN).add(symbol, style)
        }
        ActivityKind::News => {
            let date_of = |at| view.calendar.local(at).date();

            if date_of(entry.at) == date_of(view.now) || view.now - entry.at < Span::days(1) {
                Row::of(
                    &view.calendar.local(entry.at).format("%H:%M").to_string(),
                    QUIET,
                )
            } else {
                Row::of(&format!("-{}", times::since(entry.at, view)), QUIET)
            }
        }
    }
}

fn call_symbol(state: CallState) -> (&'static str, Style) {
    match state {
        CallState::Running => ("◐", ACCENT),
        CallState::Waiting => ("◆", ASK.bold()),
        CallState::Succeeded => ("✓", GOOD),
        CallState::Failed => ("✖", BAD),
        CallState::Cancelled | CallState::Unfinished => ("■", CAUTION),
    }
}

fn whole_text(entry: &Activity, width: u16) -> Vec<Row> {
    match entry.kind {
        ActivityKind::Prompt => paragraph(entry.text.trim(), width, STRONG),
        ActivityKind::Prose => markdown::rows(&entry.text, width.into()),
        ActivityKind::Call(_) | ActivityKind::News => headline(entry).wrapped(width.into()),
    }
}

/// Returns an entry's label and text as one row, however long.
pub fn headline(entry: &Activity) -> Row {
    let style = match entry.kind {
        ActivityKind::Call(_) => PLAIN,
        ActivityKind::Prompt | ActivityKind::Prose | ActivityKind::News => {
            theme::tone_style(entry.tone)
        }
    };
    let label_style = if style == PLAIN || style == QUIET {
        style.patch(ACCENT)
    } else {
        style.bold()
    };

    let narrowest = if entry.kind == ActivityKind::News {
        LABEL_WIDTH
    } else {
        VERB_WIDTH
    };
    let label_width = text::width(&entry.label).max(narrowest);
    let row = Row::new().cell(&entry.label, label_width, label_style);

    if entry.kind == ActivityKind::Prose {
        row.add(&markdown::one_line(&entry.text), style)
    } else {
        row.add(&entry.text, style)
    }
}

/// Returns a call on one row, with what came of it at the right.
fn call_line(entry: &Activity, call: &CallProgress, width: u16) -> Row {
    let style = if call.state == CallState::Failed {
        BAD
    } else {
        QUIET
    };
    let outcome = Row::new().rest(&describe_outcome(call), width / 2, style);

    if outcome.width() == 0 {
        return headline(entry).cut_to(width);
    }

    let room = width.saturating_sub(outcome.width() as u16 + 2);

    headline(entry).cut_to(room).join_at_right(outcome, width)
}

fn describe_outcome(call: &CallProgress) -> String {
    let mut parts = Vec::new();

    if matches!(call.state, CallState::Cancelled | CallState::Unfinished) {
        parts.push(call.state.to_string());
    } else if !call.remark.is_empty() {
        parts.push(call.remark.clone());
    }

    if let Some(took) = call.seconds.and_then(Span::try_seconds)
        && took >= NOTABLE_DURATION
    {
        parts.push(words::age(took));
    }

    parts.join(" · ")
}

/// Returns a part under its name. A diff needs none.
fn part_rows(part: &ActivityPart, width: u16) -> Vec<Row> {
    let inner_width = width.saturating_sub(PART_MARGIN.len() as u16);
    let mut rows = Vec::new();

    let content = if part.name == ActivityPart::DIFF {
        let lines = diff::without_only_header(diff::read(&part.text));

        diff_rows::rows(&lines, inner_width.into(), |path| path)
    } else {
        rows.push(Row::of(&format!("{}:", part.name), QUIET));

        paragraph(
            &part.text.trim_end().replace('\t', "    "),
            inner_width,
            PLAIN,
        )
    };

    rows.extend(
        content
            .into_iter()
            .map(|row| Row::of(PART_MARGIN, PLAIN).join(row)),
    );
    rows
}
