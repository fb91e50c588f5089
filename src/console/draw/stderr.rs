//! The live tail.

use ansi_to_tui::IntoText;
use ratatui::style::{Color, Style};

use super::*;

impl Console {
    pub(super) fn draw_stderr(&self, area: Rect, buffer: &mut Buffer) {
        let pane = &self.stderr;
        let run = pane.run.map(|run| format!("run {run}"));
        let search = Some(&pane.search)
            .filter(|search| !search.is_empty())
            .map(|search| format!("/{search}"));
        let place = if pane.back == 0 {
            "following".into()
        } else {
            format!("{} up", words::count(pane.back, "line"))
        };
        let note: Vec<String> = run.into_iter().chain(search).chain([place]).collect();
        let room = self.pane_frame(Pane::Stderr, &note.join(" · "), area, buffer);
        let inner = padded(room);
        let rows = self.last_stderr_rows(inner);
        if rows.is_empty() {
            let text = if pane.search.is_empty() {
                "Nothing yet. What the agent writes to stderr appears here."
            } else {
                "No line matches."
            };
            hint(buffer, room, text);
        }
        put(buffer, inner, rows);
    }

    /// The end of the tail, or of its matching lines, as far back as it is scrolled.
    pub(super) fn last_stderr_rows(&self, area: Rect) -> Vec<Row> {
        let pane = &self.stderr;
        let matching = || {
            pane.tail.lines.iter().rev().filter(|line| {
                pane.search.is_empty() || contains(&text::plain(&line.text), &pane.search)
            })
        };
        let back = if pane.back == 0 {
            0
        } else {
            pane.back
                .min(matching().count().saturating_sub(area.height.into()))
        };
        let rows = matching().skip(back).flat_map(|line| {
            self.stderr_rows(line, area.width, pane.wrap)
                .into_iter()
                .rev()
        });
        let mut rows: Vec<Row> = rows.take(area.height.into()).collect();
        rows.reverse();
        rows
    }

    pub(super) fn stderr_rows(&self, line: &TailLine, width: u16, wrap: bool) -> Vec<Row> {
        let mut rows = Vec::from_iter((line.dropped > 0).then(|| {
            Row::of(
                &format!("── {} dropped ──", words::count(line.dropped, "line")),
                CAUTION,
            )
        }));
        let mut row = if width >= 50 {
            Row::of(&(self.seconds(line.at) + " "), QUIET)
        } else {
            Row::new()
        };
        if !line.source.is_empty() {
            row = row.add(
                &(text::fit(&text::plain(&line.source), usize::from(width / 4)) + " "),
                ACCENT,
            );
        }
        for (text, style) in coloured(&line.text) {
            let mut rest = text.as_str();
            while wrap && row.width + text::width(rest) > width.into() && width > 1 {
                let room = usize::from(width).saturating_sub(row.width);
                let head = text::wrap(rest, room)
                    .next()
                    .filter(|_| room > 1)
                    .unwrap_or_default();
                rows.push(std::mem::take(&mut row).add(head, style));
                rest = &rest[head.len()..];
            }
            row = row.rest(rest, width, style);
        }
        rows.push(row);
        rows
    }
}

/// Only colour and weight are taken from the agent: it cannot blink, or hide its text.
fn coloured(line: &str) -> Vec<(String, Style)> {
    let Some(parsed) = line
        .contains('\x1b')
        .then(|| line.into_text().ok())
        .flatten()
    else {
        return vec![(text::plain(line).into(), PLAIN)];
    };
    let piece = |piece: ratatui::text::Span<'_>| {
        let add_modifier = piece.style.add_modifier
            & (ratatui::style::Modifier::BOLD | ratatui::style::Modifier::DIM);
        let fg = piece
            .style
            .fg
            .filter(|colour| !matches!(colour, Color::Black | Color::White | Color::Gray));
        (
            text::plain(&piece.content).into_owned(),
            Style {
                fg,
                add_modifier,
                ..PLAIN
            },
        )
    };
    parsed
        .lines
        .into_iter()
        .flat_map(|line| line.spans)
        .map(piece)
        .collect()
}
