//! Bar charts of days.

use chrono::{Days, NaiveDate};
use ratatui::layout::Size;
use ratatui::style::Style;

use super::list::column_width;
use super::row::Row;
use crate::console::theme::{PLAIN, QUIET};
use crate::model::Amount;

/// A cell is filled in eighths.
const EIGHTHS: usize = 8;
pub const BLOCKS: [&str; EIGHTHS + 1] = [" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"];
/// A day that went down is drawn upwards too, in this shade.
const DECREASE: &str = "▒";

/// The rows under the bars: the axis, and its dates.
const AXIS_ROWS: usize = 2;
/// The figures of the scale are at least this many rows apart.
const ROWS_PER_FIGURE: usize = 3;
/// The most cells of a figure on the scale. The axis and a space follow it.
const WIDEST_FIGURE: u16 = 10;
const AXIS_WIDTH: u16 = 2;
/// The cells of a date, such as `Dec 31`, and the gap after it.
const DATE_WIDTH: usize = 9;

struct Bar {
    /// Its height, in eighths of a row.
    level: usize,
    is_decrease: bool,
    style: Style,
}

impl Bar {
    /// Returns its cell in the row that is `floor` rows above the bottom.
    fn cell(&self, floor: usize) -> &'static str {
        let filled = self.level.saturating_sub(floor * EIGHTHS).min(EIGHTHS);

        if self.is_decrease && filled > 0 {
            DECREASE
        } else {
            BLOCKS[filled]
        }
    }
}

/// Returns one row with a cell for each day. Zero is the lowest block, so that the day is seen.
pub fn sparkline(days: &[Amount], style_of: impl Fn(Amount) -> Style) -> Row {
    let mut row = Row::new();

    for bar in bars(days, 1, style_of) {
        row = match bar.level {
            0 => row.add(BLOCKS[1], QUIET),
            1 if !bar.is_decrease => row.add(BLOCKS[2], bar.style),
            _ => row.add(bar.cell(0), bar.style),
        };
    }

    row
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
    let days = latest(
        days,
        size.width.saturating_sub(WIDEST_FIGURE + AXIS_WIDTH).into(),
    );

    let figures = scale(days, height, in_words);
    let scale_width = column_width(&figures, WIDEST_FIGURE).max(1);
    let margin = |figure: &str| Row::new().number(figure, scale_width, QUIET);

    let width = usize::from(size.width.saturating_sub(AXIS_WIDTH)).saturating_sub(scale_width);
    let bars = bars(days, height, style_of);

    let mut rows = Vec::new();
    for (floor, figure) in figures.iter().enumerate().rev() {
        let axis = if figure.is_empty() { "│" } else { "┤" };

        rows.push(
            margin(figure)
                .add(axis, QUIET)
                .join(bar_row(&bars, floor, width)),
        );
    }

    rows.push(margin("0").add(&format!("└{}", "─".repeat(width)), QUIET));
    rows.push(margin("").add(&format!(" {}", dates(days.len(), today, width)), QUIET));
    rows
}

/// Returns at most `count` days from the end.
pub fn latest(days: &[Amount], count: usize) -> &[Amount] {
    &days[days.len().saturating_sub(count)..]
}

/// Returns the size of the largest day, of either sign.
fn largest(days: &[Amount]) -> f64 {
    days.iter()
        .map(|day| day.to_f64().abs())
        .fold(0.0, f64::max)
}

/// Returns the figure beside each row from the bottom: the largest day at the top, and round ones below it.
fn scale(days: &[Amount], height: usize, in_words: impl Fn(Amount) -> String) -> Vec<String> {
    let largest = largest(days);
    let mut figures = vec![String::new(); height];
    if largest <= 0.0 || height == 0 {
        return figures;
    }

    let mut step = round_up(largest * ROWS_PER_FIGURE as f64 / height as f64);
    if days.iter().all(|day| day.to_f64().fract() == 0.0) {
        step = step.max(1.0);
    }

    let round_values = (1..)
        .map(|steps| f64::from(steps) * step)
        .take_while(|it| *it < largest);
    for value in round_values.chain([largest]) {
        let row = (value / largest * height as f64).ceil() as usize;

        figures[row.clamp(1, height) - 1] =
            Amount::from_f64(value).map(&in_words).unwrap_or_default();
    }

    figures
}

/// Returns the first of 1, 2, 5, 10, 20 and so on, or of their tenths, that is no less than a value.
fn round_up(value: f64) -> f64 {
    let magnitude = 10_f64.powf(value.log10().floor());
    let mut candidates = [1.0, 2.0, 5.0].into_iter().map(|digit| digit * magnitude);

    candidates
        .find(|it| *it >= value)
        .unwrap_or(10.0 * magnitude)
}

/// Scales the days so that the largest is `height` rows tall. Only a day of zero has no height.
fn bars(days: &[Amount], height: usize, style_of: impl Fn(Amount) -> Style) -> Vec<Bar> {
    let largest = largest(days).max(f64::MIN_POSITIVE);
    let top_level = (height * EIGHTHS) as f64;

    let bar = |day: &Amount| Bar {
        level: (day.to_f64().abs() / largest * top_level).ceil() as usize,
        is_decrease: *day < Amount::ZERO,
        style: style_of(*day),
    };

    days.iter().map(bar).collect()
}

/// Returns the row that is `floor` rows above the bottom. The bars are all as wide, and the gaps take the rest.
fn bar_row(bars: &[Bar], floor: usize, width: usize) -> Row {
    let bar_width = (width / bars.len().max(1)).saturating_sub(1).max(1);
    let mut row = Row::new();

    for (day, bar) in (1..).zip(bars) {
        let gap = (day * width / bars.len()).saturating_sub(row.width() + bar_width);

        row = row
            .add(&" ".repeat(gap), PLAIN)
            .add(&bar.cell(floor).repeat(bar_width), bar.style);
    }

    row
}

/// Returns the dates under a chart, each ending where its day's bar does.
fn dates(day_count: usize, today: NaiveDate, width: usize) -> String {
    let days_per_date = (DATE_WIDTH * day_count).div_ceil(width.max(1)).max(1);
    let mut row = String::new();

    for days_ago in (0..day_count).step_by(days_per_date).rev() {
        let date = match days_ago {
            0 => "today".to_owned(),
            _ => (today - Days::new(days_ago as u64))
                .format("%b %-d")
                .to_string(),
        };

        let room = ((day_count - days_ago) * width / day_count).saturating_sub(row.len());
        if date.len() <= room {
            row += &format!("{date:>room$}");
        }
    }

    row
}
