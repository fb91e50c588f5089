//! Bar charts of days.

use chrono::{Days, NaiveDate};
use ratatui::layout::Size;
use ratatui::style::Style;

use super::list::column_width;
use super::row::Row;
use crate::console::theme::QUIET;
use crate::model::Amount;

/// A cell is filled in eighths.
const EIGHTHS: usize = 8;
pub const BLOCKS: [&str; EIGHTHS + 1] = [" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"];

/// Zero is drawn as the lowest block, so that the day is seen. Anything else is taller.
const ZERO_LEVEL: usize = 1;

/// The rows under the bars: the axis, and its dates.
const AXIS_ROWS: usize = 2;
/// The scale has a figure on every so many rows.
const ROWS_PER_FIGURE: usize = 4;
/// The most cells of a figure on the scale.
const WIDEST_FIGURE: u16 = 10;
/// The cells of a date, such as `Dec 31`, and the gap after it.
const DATE_WIDTH: usize = 9;
/// A day that went down is drawn upwards too, in this shade.
const DECREASE: &str = "▒";

/// Returns one row with a cell for each day.
pub fn sparkline(days: &[Amount], style_of: impl Fn(Amount) -> Style) -> Row {
    bar_row(&bars(days, 1, style_of), 0, 1)
}

/// Returns a chart that fills `size`, of as many of the latest days as fit. The last day is `today`.
pub fn chart(
    days: &[Amount],
    today: NaiveDate,
    size: Size,
    in_words: impl Fn(Amount) -> String,
    style_of: impl Fn(Amount) -> Style,
) -> Vec<Row> {
    let height = usize::from(size.height).saturating_sub(AXIS_ROWS);
    let days = latest(days, size.width.saturating_sub(WIDEST_FIGURE + 2).into());

    let figures = scale(largest(days), height, in_words);
    let scale_width = column_width(&figures, WIDEST_FIGURE).max(1);

    let room = usize::from(size.width).saturating_sub(scale_width + 2);
    let bar_width = (room / days.len().max(1)).max(1);
    let bars = bars(days, height, style_of);

    let mut rows = Vec::new();
    for (figure, floor) in figures.iter().zip((0..height).rev()) {
        let axis = if figure.is_empty() { "│" } else { "┤" };
        let scale = Row::new().number(figure, scale_width, QUIET);

        rows.push(
            scale
                .add(axis, QUIET)
                .join(bar_row(&bars, floor, bar_width)),
        );
    }

    let margin = |figure| Row::new().number(figure, scale_width, QUIET);
    let axis = format!("└{}", "─".repeat(days.len() * bar_width));
    rows.push(margin("0").add(&axis, QUIET));
    rows.push(margin("").add(&dates(days.len(), today, bar_width), QUIET));

    rows
}

/// Returns the figure beside each row from the top, which is what a bar that fills that row stands for.
fn scale(largest: f64, height: usize, in_words: impl Fn(Amount) -> String) -> Vec<String> {
    let figure = |row: usize| {
        let value = largest * (height - row) as f64 / height as f64;

        match Amount::from_f64(value) {
            Some(amount) if row.is_multiple_of(ROWS_PER_FIGURE) && largest > 0.0 => {
                in_words(amount)
            }
            Some(_) | None => String::new(),
        }
    };

    (0..height).map(figure).collect()
}

/// Returns the size of the largest day, of either sign.
fn largest(days: &[Amount]) -> f64 {
    days.iter()
        .map(|day| day.to_f64().abs())
        .fold(0.0, f64::max)
}

/// Returns at most `count` days from the end.
pub fn latest(days: &[Amount], count: usize) -> &[Amount] {
    &days[days.len().saturating_sub(count)..]
}

struct Bar {
    /// Its height, in eighths of a row.
    level: usize,
    is_decrease: bool,
    style: Style,
}

/// Scales the days so that the largest, of either sign, is `height` rows tall.
fn bars(days: &[Amount], height: usize, style_of: impl Fn(Amount) -> Style) -> Vec<Bar> {
    let largest = largest(days);
    let top_level = (height * EIGHTHS) as f64;

    let bar = |day: &Amount| {
        if *day == Amount::ZERO {
            return Bar {
                level: ZERO_LEVEL,
                is_decrease: false,
                style: QUIET,
            };
        }

        let level = (day.to_f64().abs() / largest * top_level).round() as usize;
        Bar {
            level: level.max(ZERO_LEVEL + 1),
            is_decrease: *day < Amount::ZERO,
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
        let block = if bar.is_decrease && filled > 0 {
            DECREASE
        } else {
            BLOCKS[filled]
        };

        row = if bar_width > 1 {
            row.add(&(block.repeat(bar_width - 1) + " "), bar.style)
        } else {
            row.add(block, bar.style)
        };
    }

    row
}

/// Returns the dates under a chart, each ending where its day's bar does.
fn dates(day_count: usize, today: NaiveDate, bar_width: usize) -> String {
    let days_per_date = DATE_WIDTH.div_ceil(bar_width);
    let mut row = String::new();

    for days_ago in (0..day_count).step_by(days_per_date).rev() {
        let date = match days_ago {
            0 => "today".to_owned(),
            _ => (today - Days::new(days_ago as u64))
                .format("%b %-d")
                .to_string(),
        };

        let room = ((day_count - days_ago) * bar_width).saturating_sub(row.len());
        if date.len() <= room {
            row += &format!("{date:>room$}");
        }
    }

    row
}
