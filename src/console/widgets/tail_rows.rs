//! Lines of stderr as rows.

use ansi_to_tui::IntoText;
use ratatui::layout::Size;
use ratatui::style::{Color, Modifier, Style};
use ratatui::text::Span;

use super::row::Row;
use super::times;
use crate::api::View;
use crate::console::theme::{ACCENT, CAUTION, PLAIN, QUIET};
use crate::model::{TailLine, words};
use crate::text;

/// From this width, each line has its time.
const SHOWS_TIME_FROM: u16 = 70;
/// Terminals limit the size of a copy.
const MOST_COPIED_LINES: usize = 200;
/// The cells of the widest character. Nothing is wrapped into less room than this.
const WIDEST_CHARACTER: usize = 2;

/// What becomes of a line that is wider than its pane.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum LongLines {
    #[default]
    Cut,
    Wrap,
}

/// Returns as many of the last of these lines as fit.
///
/// A wide pane has each line's time and source before it. A narrow one names each of several sources above its lines.
pub fn last_rows(lines: &[&TailLine], long_lines: LongLines, view: &View, size: Size) -> Vec<Row> {
    let height = usize::from(size.height);
    let mut rows = Vec::new();

    for (place, line) in lines.iter().enumerate().rev() {
        if rows.len() >= height {
            break;
        }

        let line_rows = line_rows(line, long_lines, view, size.width);
        rows.extend(line_rows.into_iter().rev());

        let has_new_source = match lines[..place].last() {
            Some(before) => before.source != line.source,
            None => lines.iter().any(|later| later.source != line.source),
        };
        if size.width < SHOWS_TIME_FROM && has_new_source {
            rows.push(source_heading(&line.source, size.width));
        }
    }

    rows.truncate(height);
    rows.reverse();
    rows
}

/// Returns how many rows [`last_rows`] would give. It makes them only if some line may take several.
pub fn count_rows(lines: &[&TailLine], long_lines: LongLines, view: &View, size: Size) -> usize {
    let has_one_each = long_lines == LongLines::Cut
        && size.width >= SHOWS_TIME_FROM
        && lines.iter().all(|line| line.dropped == 0);

    if has_one_each {
        lines.len().min(size.height.into())
    } else {
        last_rows(lines, long_lines, view, size).len()
    }
}

/// Returns the end of a tail that is not scrolled or searched.
pub fn end_of(tail: &[TailLine], view: &View, size: Size) -> Vec<Row> {
    last_rows(&Vec::from_iter(tail), LongLines::Wrap, view, size)
}

/// Returns the end of a tail as plain text.
pub fn copy(tail: &[TailLine]) -> String {
    let mut copied = String::new();

    for line in &tail[tail.len().saturating_sub(MOST_COPIED_LINES)..] {
        copied.push_str(&text::plain(&line.text));
        copied.push('\n');
    }

    copied
}

fn source_heading(source: &str, width: u16) -> Row {
    let source = if source.is_empty() {
        "the agent"
    } else {
        source
    };

    Row::of("── ", QUIET).rest(source, width, ACCENT)
}

/// Returns the rows of one line, after one that counts the lines dropped before it, if any were.
fn line_rows(line: &TailLine, long_lines: LongLines, view: &View, width: u16) -> Vec<Row> {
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
    if width < SHOWS_TIME_FROM {
        return Row::new();
    }

    let mut row = Row::of(&(times::to_the_second(line.at, view) + " "), QUIET);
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
