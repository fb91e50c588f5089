//! The live tail.

use ansi_to_tui::IntoText;
use ratatui::buffer::Buffer;
use ratatui::layout::{Rect, Size};
use ratatui::style::{Color, Modifier, Style};
use ratatui::text::Span;

use super::border::{Border, draw_placeholder, padded};
use super::row::{Row, put};
use super::times;
use crate::api::{View, contains};
use crate::console::stderr_tail::{LongLines, StderrTail};
use crate::console::theme::{ACCENT, CAUTION, PLAIN, QUIET};
use crate::model::{TailLine, words};
use crate::text;

/// From this width, each line has its time.
const SHOWS_TIME_FROM: u16 = 50;
/// The cells of the widest character. Nothing is wrapped into less room than this.
const WIDEST_CHARACTER: usize = 2;

pub fn draw(tail: &StderrTail, view: &View, border: Border, area: Rect, buffer: &mut Buffer) {
    let inner = border.with_note(note(tail)).draw(area, buffer);
    let text_area = padded(inner);
    let rows = last_rows(tail, view, text_area.as_size());

    if !rows.is_empty() {
        put(rows, text_area, buffer);
    } else if tail.search().is_empty() {
        let text = "Nothing yet. What the agent writes to stderr appears here.";
        draw_placeholder(text, inner, buffer);
    } else {
        draw_placeholder("No line matches.", inner, buffer);
    }
}

/// Says which run's lines these are, what is searched for, and how far they are scrolled.
fn note(tail: &StderrTail) -> String {
    let mut parts = Vec::new();

    if let Some(run) = tail.run() {
        parts.push(format!("run {run}"));
    }
    if !tail.search().is_empty() {
        parts.push(format!("/{}", tail.search()));
    }

    if tail.is_following() {
        parts.push("following".to_owned());
    } else {
        parts.push(format!("{} up", words::count(tail.lines_back(), "line")));
    }

    parts.join(" · ")
}

/// Returns the end of the tail, or of its matching lines, as far back as it is scrolled.
pub fn last_rows(tail: &StderrTail, view: &View, size: Size) -> Vec<Row> {
    let height = usize::from(size.height);
    let search = tail.search();

    let is_match =
        |line: &&TailLine| search.is_empty() || contains(&text::plain(&line.text), search);
    let latest_first = tail.lines().iter().rev().filter(is_match);

    // Scrolling stops where the first line reaches the top. A tail that follows is not searched to its start.
    let lines_back = if tail.is_following() {
        0
    } else {
        let furthest = latest_first.clone().count().saturating_sub(height);
        tail.lines_back().min(furthest)
    };

    let mut rows = Vec::new();
    for line in latest_first.skip(lines_back) {
        if rows.len() >= height {
            break;
        }

        let line_rows = line_rows(line, tail.long_lines(), view, size.width);
        rows.extend(line_rows.into_iter().rev());
    }

    rows.truncate(height);
    rows.reverse();
    rows
}

/// Returns the rows of one line, after one that counts the lines dropped before it, if any were.
pub fn line_rows(line: &TailLine, long_lines: LongLines, view: &View, width: u16) -> Vec<Row> {
    let mut rows = Vec::new();

    if line.dropped > 0 {
        let dropped = words::count(line.dropped, "line");
        rows.push(Row::of(&format!("── {dropped} dropped ──"), CAUTION));
    }

    let edge = usize::from(width);
    let wraps = long_lines == LongLines::Wrap && edge >= WIDEST_CHARACTER;
    let mut row = time_and_source(line, view, width);

    for span in coloured(&line.text) {
        let mut rest: &str = &span.content;

        while wraps && row.width() + text::width(rest) > edge {
            let head = start_that_fits(rest, edge.saturating_sub(row.width()));
            rows.push(row.add(head, span.style));

            row = Row::new();
            rest = &rest[head.len()..];
        }

        row = row.rest(rest, width, span.style);
    }

    rows.push(row);
    rows
}

fn time_and_source(line: &TailLine, view: &View, width: u16) -> Row {
    let mut row = Row::new();

    if width >= SHOWS_TIME_FROM {
        row = row.add(&(times::to_the_second(line.at, view) + " "), QUIET);
    }
    if !line.source.is_empty() {
        let source = text::fit(&text::plain(&line.source), usize::from(width / 4));
        row = row.add(&(source + " "), ACCENT);
    }

    row
}

/// Returns the start of a text that goes on a row with this much room left.
fn start_that_fits(text: &str, room: usize) -> &str {
    if room < WIDEST_CHARACTER {
        return "";
    }

    text::wrap(text, room).next().unwrap_or_default()
}

/// Splits a line where its style changes.
fn coloured(line: &str) -> Vec<Span<'static>> {
    let stripped = |text: &str, style: Style| Span::styled(text::plain(text).into_owned(), style);

    if line.contains('\x1b')
        && let Ok(parsed) = line.into_text()
    {
        let spans = parsed.lines.into_iter().flat_map(|line| line.spans);

        return spans
            .map(|span| stripped(&span.content, legible(span.style)))
            .collect();
    }

    vec![stripped(line, PLAIN)]
}

/// Keeps only the colour and weight of an agent's style, so that it cannot blink, or hide its text in the background.
fn legible(style: Style) -> Style {
    let could_be_background =
        |colour: &Color| matches!(colour, Color::Black | Color::White | Color::Gray);

    Style {
        fg: style.fg.filter(|colour| !could_be_background(colour)),
        add_modifier: style.add_modifier & (Modifier::BOLD | Modifier::DIM),
        ..PLAIN
    }
}
