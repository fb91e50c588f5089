//! A replayed repository's busywork: how much there was, where in the history, and each stretch.

use std::cmp::Reverse;
use std::ops::Range;

use chrono::Datelike;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

use crate::api::{BusyworkStretch, HistoryOverview, Playback, View};
use crate::console::theme::{ACCENT, BAD, GOOD, PLAIN, QUIET, STRONG};
use crate::console::widgets::border::{BORDER_ROWS, Border, MARGINS, bordered_height, padded};
use crate::console::widgets::list::{ListMark, column_width};
use crate::console::widgets::row::{Row, height_after, paragraph, put};
use crate::model::{Span, Time, words};

/// The width of `47h`, or of a long stretch in days.
const LENGTH_WIDTH: usize = 4;

/// A history, and the replay's place in it.
#[derive(Clone, Copy)]
pub struct ShownHistory<'a> {
    view: &'a View,
    playback: &'a Playback,
    overview: &'a HistoryOverview,
}

impl<'a> ShownHistory<'a> {
    /// Returns `None` unless the view is of a repository's replay.
    pub fn of(view: &'a View) -> Option<Self> {
        let playback = view.replay.as_ref()?;

        Some(Self {
            view,
            playback,
            overview: playback.history.as_ref()?,
        })
    }

    /// Returns the height that would show every stretch.
    pub fn height(self, width: u16) -> u16 {
        let lead = self.lead(width.saturating_sub(MARGINS));

        bordered_height(lead.len() + self.overview.stretches.len())
    }

    pub fn draw(self, area: Rect, buffer: &mut Buffer) {
        let width = area.width.saturating_sub(MARGINS);
        let mut rows = self.lead(width);

        let room = height_after(&rows, area).saturating_sub(BORDER_ROWS);
        let shown = self.longest_stretches(room.into());
        rows.extend(self.stretch_rows(&shown, width));

        let mut border = Border::new("Busywork", QUIET);
        let total = self.overview.stretches.len();
        if shown.len() < total {
            border = border.with_note(format!("{} of {total} stretches", shown.len()));
        }

        put(rows, padded(border.draw(area, buffer)), buffer);
    }

    /// Returns the summary, the strip and its dates.
    fn lead(self, width: u16) -> Vec<Row> {
        let mut rows = paragraph(&self.summary(), width, STRONG);

        rows.push(self.strip(width.into()));
        rows.push(self.dates(width.into()));
        rows
    }

    fn summary(self) -> String {
        let busywork = self.describe_busywork();

        match self.overview.unjudged {
            0 => busywork,
            unjudged => format!("{busywork} {unjudged} could not be judged."),
        }
    }

    fn describe_busywork(self) -> String {
        let stretches = &self.overview.stretches;
        let all = words::count(self.playback.length, "commit");
        let Some(last) = stretches.last() else {
            return format!("No stretch of busywork in {all}.");
        };

        let commits: usize = stretches.iter().map(|it| it.commits.len()).sum();
        let time: Span = stretches.iter().map(|it| it.to - it.from).sum();
        let how_many = match stretches.len() {
            1 => "1 stretch".to_owned(),
            count => format!("{count} stretches"),
        };

        let time = words::age(time);
        let mut summary = format!("{commits} of {all} were busywork: {time} in {how_many}.");
        if last.commits.end == self.playback.length {
            summary += &format!(" No new work from {} on.", self.moment(last.from));
        }

        summary
    }

    /// Returns the history from left to right, commit by commit.
    fn strip(self, width: usize) -> Row {
        let mut row = Row::new();

        for cell in 0..width {
            let commits = self.commits_of_cell(cell, width);
            let overlaps = |stretch: &BusyworkStretch| {
                stretch.commits.start < commits.end && commits.start < stretch.commits.end
            };

            row = if self.overview.stretches.iter().any(overlaps) {
                row.add("█", BAD)
            } else {
                row.add("▁", GOOD)
            };
        }

        row
    }

    /// Returns the places of the commits that a cell of the strip stands for. It has at least one.
    fn commits_of_cell(self, cell: usize, width: usize) -> Range<usize> {
        let start = cell * self.playback.length / width;
        let end = (cell + 1) * self.playback.length / width;

        start..end.max(start + 1)
    }

    /// Returns the row under the strip: its first and last days, and a mark where the replay stands.
    fn dates(self, width: usize) -> Row {
        let day = |at| self.view.calendar.local(at).format("%b %-d %Y").to_string();
        let first = day(self.overview.from);
        let last = day(self.overview.to);

        let gap = width.saturating_sub(first.len());
        let text = format!("{first}{last:>gap$}");

        let Playback {
            position, length, ..
        } = *self.playback;
        if position == length {
            return Row::of(&text, QUIET);
        }

        let cell = position.saturating_sub(1) * width / length;
        let (before, after) = text.split_at(cell.min(text.len() - 1));

        Row::of(before, QUIET)
            .add("^", ACCENT.bold())
            .add(&after[1..], QUIET)
    }

    /// Returns the stretch that the replay stands in and the longest others, oldest first.
    fn longest_stretches(self, most: usize) -> Vec<&'a BusyworkStretch> {
        let mut stretches: Vec<_> = self.overview.stretches.iter().collect();

        stretches.sort_by_key(|it| Reverse((self.stands_in(it), it.commits.len())));
        stretches.truncate(most);
        stretches.sort_by_key(|it| it.commits.start);

        stretches
    }

    fn stands_in(self, stretch: &BusyworkStretch) -> bool {
        let latest = self.playback.position.checked_sub(1);

        latest.is_some_and(|place| stretch.commits.contains(&place))
    }

    fn stretch_rows(self, stretches: &[&BusyworkStretch], width: u16) -> Vec<Row> {
        let commits = |stretch: &&BusyworkStretch| words::count(stretch.commits.len(), "commit");
        let commits_width = column_width(stretches.iter().map(commits), width);
        let moment_width = column_width(stretches.iter().map(|it| self.moment(it.from)), width);

        let current = stretches.iter().position(|it| self.stands_in(it));
        let mark = current.map_or(ListMark::Hidden, ListMark::FocusedAt);

        let rows = stretches.iter().enumerate().map(|(place, stretch)| {
            mark.row(place, |row| {
                row.cell(&self.moment(stretch.from), moment_width, PLAIN)
                    .number(&words::age(stretch.to - stretch.from), LENGTH_WIDTH, BAD)
                    .number(&commits(stretch), commits_width + 1, PLAIN)
                    .rest(&format!(" {}", name_files(stretch)), width, QUIET)
            })
        });

        rows.collect()
    }

    /// Names the year too, if the history has more than one.
    fn moment(self, at: Time) -> String {
        let calendar = &self.view.calendar;
        let year = |at| calendar.local(at).year();

        let format = if year(self.overview.from) == year(self.overview.to) {
            "%b %-d %H:%M"
        } else {
            "%b %-d %Y %H:%M"
        };

        calendar.local(at).format(format).to_string()
    }
}

fn name_files(stretch: &BusyworkStretch) -> String {
    if stretch.files.is_empty() {
        return "no files".to_owned();
    }

    stretch.files.join(", ")
}
