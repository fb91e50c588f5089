//! Bar charts of days.

use chrono::{Days, NaiveDate};
use ratatui::layout::Size;
use ratatui::style::Style;

use super::row::Row;
use crate::console::theme::QUIET;
use crate::model::Amount;

/// A cell is filled in eighths.
const EIGHTHS: usize = 8;
const BLOCKS: [&str; EIGHTHS + 1] = [" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"];

/// Zero is drawn as the lowest block, so that the day is seen. Anything else is taller.
const ZERO_LEVEL: usize = 1;

/// The width of the figure beside the top row.
const SCALE_WIDTH: usize = 8;
/// A chart grows no further than this on a large screen.
const WIDEST_BAR: usize = 5;
const TALLEST_BAR: usize = 14;
/// The room at the right end of the row of dates: "today", and a space on each side.
const TODAY_WIDTH: usize = 7;

/// Returns one row with a cell for each day.
pub fn sparkline(days: &[Amount], style_of: impl Fn(Amount) -> Style) -> Row {
    bar_row(&bars(days, 1, style_of), 0, 1)
}

/// Returns a chart of as many of the latest days as fit, with its scale and its dates. The last day is `today`.
pub fn chart(
    days: &[Amount],
    today: NaiveDate,
    size: Size,
    in_words: impl Fn(Amount) -> String,
    style_of: impl Fn(Amount) -> Style,
) -> Vec<Row> {
    let room = usize::from(size.width).saturating_sub(SCALE_WIDTH + 1);
    let days = latest(days, room);
    let bar_width = (room / days.len().max(1)).clamp(1, WIDEST_BAR);
    let height = usize::from(size.height).saturating_sub(1).min(TALLEST_BAR);

    let largest = days
        .iter()
        .copied()
        .max_by_key(|day| day.millionths().unsigned_abs());
    let largest = in_words(largest.unwrap_or(Amount::ZERO));
    let bars = bars(days, height, style_of);

    let mut rows = Vec::new();
    for floor in (0..height).rev() {
        let figure = if rows.is_empty() { &largest } else { "" };
        let scale = Row::new().number(figure, SCALE_WIDTH, QUIET);

        rows.push(scale.join(bar_row(&bars, floor, bar_width)));
    }
    rows.push(dates(days.len(), today, bar_width));

    rows
}

/// Returns at most `count` days from the end.
pub fn latest(days: &[Amount], count: usize) -> &[Amount] {
    &days[days.len().saturating_sub(count)..]
}

struct Bar {
    /// Its height, in eighths of a row.
    level: usize,
    style: Style,
}

/// Scales the days so that the largest, of either sign, is `height` rows tall.
fn bars(days: &[Amount], height: usize, style_of: impl Fn(Amount) -> Style) -> Vec<Bar> {
    let size_of = |day: &Amount| day.to_f64().abs();
    let largest = days.iter().map(size_of).fold(0.0, f64::max);
    let top_level = (height * EIGHTHS) as f64;

    let bar = |day: &Amount| {
        if *day == Amount::ZERO {
            return Bar {
                level: ZERO_LEVEL,
                style: QUIET,
            };
        }

        let level = (size_of(day) / largest * top_level).round() as usize;
        Bar {
            level: level.max(ZERO_LEVEL + 1),
            style: style_of(*day),
        }
    };

    days.iter().map(bar).collect()
}

/// Returns the row that is `floor` rows above the bottom. A bar of more than one cell ends with a gap.
fn bar_row(bars: &[Bar], floor: usize, bar_width: usize) -> Row {
    let mut row = Row::new();

    for bar in bars {
        let filled = bar.level.saturating_sub(floor * EIGHTHS).min(EIGHTHS);
        let block = BLOCKS[filled];

        row = if bar_width > 1 {
            row.add(&(block.repeat(bar_width - 1) + " "), bar.style)
        } else {
            row.add(block, bar.style)
        };
    }

    row
}

/// Returns the row under a chart: its first date, and "today".
fn dates(day_count: usize, today: NaiveDate, bar_width: usize) -> Row {
    let first_day = today - Days::new(day_count.saturating_sub(1) as u64);
    let first_date = first_day.format("%b %-d").to_string();
    let date_width = (day_count * bar_width).saturating_sub(TODAY_WIDTH);

    Row::new()
        .number("", SCALE_WIDTH, QUIET)
        .cell(&first_date, date_width, QUIET)
        .add("today", QUIET)
}
