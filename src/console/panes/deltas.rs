//! Daily deltas: what changed comes before what there is.

use ratatui::buffer::Buffer;
use ratatui::layout::{Rect, Size};

use super::agents::explanation_text;
use super::pane::{KeyResponse, Pane};
use crate::api::{MetricEntry, Series, View};
use crate::console::key_command::KeyCommand;
use crate::console::pane_id::PaneId;
use crate::console::scene::Scene;
use crate::console::theme::{CAUTION, GOOD, PLAIN, QUIET, change_style};
use crate::console::widgets::border::{Border, draw_placeholder, draw_scrollbar, padded};
use crate::console::widgets::hints::{Hint, hint};
use crate::console::widgets::list::{
    ListMark, MARK_WIDTH, column_width, list_above_details, places_in_view,
};
use crate::console::widgets::row::{Row, first_that_fits, height_after, paragraph, put};
use crate::console::widgets::{chart, spend, times};
use crate::console::{selected, step};
use crate::model::{Amount, Span, words};
use crate::present::entries;

/// What would fill the pane, from the longest way to say it to the shortest.
const NO_METRICS: &[&str] = &[
    "fills with its work in a git repository, `metrics`, or `metric` events",
    "fills with its commits or metrics",
    "fills with commits",
];

const HEADING_ROWS: u16 = 1;
/// A column of figures is at least as wide as its heading: "today", "total".
const FIGURE_WIDTH: usize = 5;
/// The names have a third of the width, but never less than this if they need it.
const NAME_ALLOWANCE: u16 = 8;
const NARROWEST_NAME: usize = 4;

/// The most days in a sparkline, and the least cells in which its heading fits: "14 days".
const SPARKLINE_DAYS: usize = 14;
const SPARKLINE_HEADING_WIDTH: usize = 7;
/// The cells of the mark, of today and yesterday, and of the space after the name, the sparkline and the total.
const FIXED_WIDTH: usize = MARK_WIDTH + 2 * (FIGURE_WIDTH + 1) + 3;
/// The week has a column only where this much is spare: enough for it and for a remark.
const WEEK_NEEDS: usize = 19;

/// The widths of the columns.
struct DeltaColumns {
    name: usize,
    has_week: bool,
    sparkline: usize,
    total: usize,
}

impl DeltaColumns {
    fn fitting(metrics: &[Series], view: &View, width: u16) -> Self {
        let names = metrics.iter().map(|series| &series.metric.name);
        let name = column_width(names, (width / 3).max(NAME_ALLOWANCE)).max(NARROWEST_NAME);

        let totals = metrics
            .iter()
            .map(|series| entries::metric_total(&series.metric));
        let total = column_width(totals, u16::MAX).max(FIGURE_WIDTH);

        let spare = usize::from(width).saturating_sub(name + total + FIXED_WIDTH);

        // The remarks come before the sparkline's second week, and a warning before all of it.
        let has_warning = metrics
            .iter()
            .any(|series| flat_for_long(&series.metric, view).is_some());
        let remarks = metrics
            .iter()
            .filter_map(|series| remark(&series.metric, view));
        let widest_remark = remarks.map(|remark| remark.width()).max().unwrap_or(0);
        let sparkline = match spare.checked_sub(widest_remark) {
            Some(beside_remark) if has_warning || beside_remark >= SPARKLINE_HEADING_WIDTH => {
                beside_remark
            }
            Some(_) | None => spare,
        };
        let sparkline = sparkline.min(SPARKLINE_DAYS);

        Self {
            name,
            has_week: spare - sparkline >= WEEK_NEEDS,
            sparkline,
            total,
        }
    }
}

#[derive(Default)]
pub struct DeltasPane {
    /// The place of the metric whose chart is shown.
    cursor: usize,
}

impl Pane for DeltasPane {
    fn on_key(&mut self, command: KeyCommand, scene: &Scene) -> KeyResponse {
        let count = selected::metrics(scene.view()).len();
        let by = step::of(command, scene.list_page());

        by.map(|by| step::take(&mut self.cursor, by, count)).into()
    }

    fn hints(&self, scene: &Scene) -> Vec<Hint> {
        let mut hints = vec![hint(KeyCommand::Down, "next metric")];

        if !scene.focus.is_zoomed() {
            hints.push(hint(KeyCommand::Open, "chart"));
        }

        hints
    }

    fn copy(&self, scene: &Scene) -> Option<String> {
        explanation_text(scene.view())
    }

    fn change_agent(&mut self) {
        self.cursor = 0;
    }

    fn measure(&mut self, scene: &Scene, _width: u16) -> usize {
        match selected::metrics(scene.view()).len() {
            0 => 0,
            count => count + usize::from(HEADING_ROWS),
        }
    }

    fn summary(&self, scene: &Scene, width: u16) -> Row {
        let metrics = selected::metrics(scene.view());
        if metrics.is_empty() {
            return first_that_fits(NO_METRICS, width, QUIET);
        }

        let mut row = Row::new();
        for Series { metric, .. } in metrics {
            let style = metric
                .today
                .map_or(QUIET, |it| change_style(it, metric.better));
            let change = Row::of(
                &format!("{} {}  ", describe_change(metric.today), metric.name),
                style,
            );

            if row.width() == 0 || row.width() + change.width() <= width.into() {
                row = row.join(change);
            }
        }

        row
    }

    fn draw(&mut self, scene: &Scene, border: Border, area: Rect, buffer: &mut Buffer) {
        let view = scene.view();
        let inner = border.draw(area, buffer);

        let metrics = selected::metrics(view);
        if metrics.is_empty() {
            return draw_placeholder(NO_METRICS[0], inner, buffer);
        }

        let width = inner.width.saturating_sub(1);
        let columns = DeltaColumns::fitting(metrics, view, width);
        let mark = ListMark::if_focused(PaneId::Deltas, self.cursor, scene);

        let mut rows = Vec::new();
        if inner.height > HEADING_ROWS {
            rows.push(heading(&columns));
        }

        let in_view = places_in_view(self.cursor, metrics.len(), height_after(&rows, inner));
        for place in in_view.clone() {
            let series = &metrics[place];

            rows.push(mark.row(place, |row| {
                let row = add_figures(row, series, &columns);
                add_remark(row, &series.metric, view, width)
            }));
        }

        put(rows, inner, buffer);
        draw_scrollbar(in_view, metrics.len(), area, buffer);
    }

    fn draw_zoomed(&mut self, scene: &Scene, border: Border, area: Rect, buffer: &mut Buffer) {
        let [list, details] = list_above_details(self.measure(scene, area.width), area);

        self.draw(scene, border, list, buffer);
        draw_details(scene.view(), self.cursor, details, buffer);
    }
}

fn heading(columns: &DeltaColumns) -> Row {
    let mut row = Row::new()
        .cell("", MARK_WIDTH + columns.name, QUIET)
        .number("today", FIGURE_WIDTH, QUIET)
        .number("yday", FIGURE_WIDTH, QUIET);

    if columns.has_week {
        row = row.number("week", FIGURE_WIDTH, QUIET);
    }

    let days = if columns.sparkline >= SPARKLINE_HEADING_WIDTH {
        format!("{} days", columns.sparkline)
    } else {
        String::new()
    };

    row.cell(&days, columns.sparkline, QUIET)
        .number("total", columns.total, QUIET)
}

fn add_figures(row: Row, series: &Series, columns: &DeltaColumns) -> Row {
    let metric = &series.metric;
    let style =
        |change: Option<Amount>| change.map_or(QUIET, |known| change_style(known, metric.better));

    let today = describe_change(metric.today);
    let yesterday = describe_change(metric.yesterday);
    let mut row = row
        .cell(&metric.name, columns.name, PLAIN)
        .number(&today, FIGURE_WIDTH, style(metric.today).bold())
        .number(&yesterday, FIGURE_WIDTH, style(metric.yesterday));

    if columns.has_week {
        let week = describe_change(metric.week);
        row = row.number(&week, FIGURE_WIDTH, style(metric.week));
    }

    let days = chart::latest(&series.days, columns.sparkline);
    let sparkline = chart::sparkline(days, |day| change_style(day, metric.better));

    row.column(sparkline, columns.sparkline).number(
        &entries::metric_total(metric),
        columns.total,
        PLAIN,
    )
}

/// Adds the remark on a metric, if it has one that fits whole.
fn add_remark(row: Row, metric: &MetricEntry, view: &View, width: u16) -> Row {
    match remark(metric, view) {
        Some(remark) if row.width() + remark.width() <= width.into() => row.join(remark),
        Some(_) | None => row,
    }
}

/// Returns the one thing most worth saying of a metric.
fn remark(metric: &MetricEntry, view: &View) -> Option<Row> {
    if metric.to_goal == Some(Amount::ZERO) {
        return Some(Row::of("goal met", GOOD));
    }

    if let Some(flat) = flat_for_long(metric, view) {
        return Some(Row::of(&format!("flat {}", words::age(flat)), CAUTION));
    }

    let cost = spend::for_each_outcome(&metric.cost_per_outcome, metric.spend_marks)?;

    Some(Row::of(&format!("{cost} each"), QUIET))
}

fn flat_for_long(metric: &MetricEntry, view: &View) -> Option<Span> {
    metric
        .flat_for(view.now)
        .filter(|flat| *flat >= Span::days(1))
}

fn describe_change(change: Option<Amount>) -> String {
    match change {
        Some(change) => words::signed(change),
        None => "·".to_owned(),
    }
}

/// Draws the facts and the chart of the metric at the cursor.
fn draw_details(view: &View, cursor: usize, area: Rect, buffer: &mut Buffer) {
    let Some(Series { metric, days }) = selected::metrics(view).get(cursor) else {
        return;
    };

    let title = format!("{}, {} days", metric.name, days.len());
    let inner = padded(Border::new(title, QUIET).draw(area, buffer));

    let mut rows = paragraph(&describe_standing(metric, view), inner.width, PLAIN);
    rows.extend(paragraph(&describe_week(metric), inner.width, PLAIN));
    rows.push(Row::new());

    let today = view.calendar.day_of(view.now);
    let size = Size::new(inner.width, height_after(&rows, inner));
    let style_of = |day| change_style(day, metric.better);
    rows.extend(chart::chart(days, today, size, words::compact, style_of));

    put(rows, inner, buffer);
}

fn describe_standing(metric: &MetricEntry, view: &View) -> String {
    let total = entries::metric_total(metric);
    let value = match metric.to_goal {
        Some(left) => format!("{total}, {} to the goal", words::compact(left)),
        None => total,
    };

    match metric.changed_at {
        Some(at) => format!("{value}. It last changed {} ago.", times::since(at, view)),
        None => format!("{value}. It has not changed yet."),
    }
}

fn describe_week(metric: &MetricEntry) -> String {
    let change = describe_change(metric.week);
    let cost = entries::cost_per_outcome(&metric.cost_per_outcome, metric.spend_marks);
    let cost = cost.as_deref().unwrap_or("unknown");

    format!("This week: {change}. Cost per unit of progress: {cost}.")
}
