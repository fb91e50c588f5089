//! Budget headroom, and the burn behind it.

use ratatui::buffer::Buffer;
use ratatui::layout::{Rect, Size};
use ratatui::style::Style;

use super::border::{Border, draw_placeholder, padded};
use super::chart;
use super::list::{column_width, places_in_view};
use super::row::{Row, height_after, paragraph, put};
use crate::api::{BudgetEntry, Burn, View};
use crate::console::focus::Focus;
use crate::console::pane::Pane;
use crate::console::selected;
use crate::console::theme::{ACCENT, BAD, CAUTION, GOOD, PLAIN, QUIET};
use crate::model::words;
use crate::present::entries;
use crate::text;

const NO_BUDGETS: &str =
    "No budget. Give the agent `budgets` in the config, or send `budget` events.";

/// From this width, the headroom is shown with its limit.
const SHOWS_LIMIT_FROM: u16 = 56;
/// The cells that a gauge leaves for the outlook and the gaps, unless that would make it too narrow.
const KEPT_FROM_GAUGE: usize = 25;
const NARROWEST_GAUGE: usize = 5;
const WIDEST_GAUGE: usize = 20;
/// From this share used, a budget is nearly spent.
const NEARLY_SPENT: f64 = 0.8;
/// The most agents that are named above the chart.
const MOST_SPENDERS: usize = 12;

/// The widths of the columns.
struct BudgetColumns {
    label: usize,
    gauge: usize,
    left: usize,
}

impl BudgetColumns {
    fn fitting(budgets: &[BudgetEntry], width: u16) -> Self {
        let label = column_width(budgets.iter().map(label), width / 3);

        let lefts = budgets.iter().map(|budget| describe_left(budget, width));
        let left = column_width(lefts, width / 2);

        let spare = usize::from(width).saturating_sub(label + left + KEPT_FROM_GAUGE);
        let gauge = spare.clamp(NARROWEST_GAUGE, WIDEST_GAUGE);

        Self { label, gauge, left }
    }
}

pub fn draw(view: &View, focus: &Focus, border: Border, area: Rect, buffer: &mut Buffer) {
    let inner = border.with_note(spent_today(view)).draw(area, buffer);

    let budgets = selected::budgets(view);
    if budgets.is_empty() {
        return draw_placeholder(NO_BUDGETS, inner, buffer);
    }

    let inner = padded(inner);
    let columns = BudgetColumns::fitting(budgets, inner.width);

    let places = places_in_view(focus.cursor_in(Pane::Budgets), budgets.len(), inner.height);
    let rows = places.map(|place| budget_row(&budgets[place], &columns, view, inner.width));

    put(rows, inner, buffer);
}

fn spent_today(view: &View) -> Option<String> {
    let agent = selected::agent(view)?;
    let spend = words::marked_spend(&agent.spend_today, agent.spend_marks);

    if spend.is_empty() {
        None
    } else {
        Some(format!("{spend} today"))
    }
}

fn budget_row(budget: &BudgetEntry, columns: &BudgetColumns, view: &View, width: u16) -> Row {
    let style = budget_style(budget);
    let used_cells = (share_used(budget) * columns.gauge as f64).ceil() as usize;
    let used_cells = used_cells.min(columns.gauge);

    let row = Row::new()
        .cell(&label(budget), columns.label, PLAIN)
        .add(&"█".repeat(used_cells), style)
        .add(&"░".repeat(columns.gauge - used_cells), QUIET)
        .add(" ", PLAIN)
        .cell(&describe_left(budget, width), columns.left + 1, PLAIN);

    // An outlook is shown in a form that fits whole, since half of a time says nothing.
    let room = usize::from(width).saturating_sub(row.width());
    let forms = entries::budget_outlook_forms(budget, &view.calendar, view.now);
    let Some(outlook) = forms.iter().find(|form| text::width(form) <= room) else {
        return row;
    };

    row.add(outlook, if style == GOOD { QUIET } else { style })
}

fn label(budget: &BudgetEntry) -> String {
    let window = budget.window.as_deref().unwrap_or_default();

    format!("{} {window}", budget.name)
}

fn describe_left(budget: &BudgetEntry, width: u16) -> String {
    if width >= SHOWS_LIMIT_FROM {
        return entries::budget_left(budget);
    }

    format!("{} left", entries::budget_balance(budget, budget.headroom))
}

/// Returns the share of a budget that is gone. Where the headroom is unknown, the gauge is empty.
fn share_used(budget: &BudgetEntry) -> f64 {
    let Some(headroom) = budget.headroom else {
        return 0.0;
    };
    let limit = budget.limit.to_f64().max(f64::MIN_POSITIVE);

    1.0 - headroom.to_f64() / limit
}

fn budget_style(budget: &BudgetEntry) -> Style {
    let share = share_used(budget);
    let never_fits = budget.next_cost.is_some_and(|cost| cost > budget.limit);

    if never_fits || share >= 1.0 {
        BAD
    } else if budget.spend_marks.is_unknown || budget.buys == Some(0) || share >= NEARLY_SPENT {
        CAUTION
    } else {
        GOOD
    }
}

/// Draws who has spent today, and the chart of the unit at the cursor.
pub fn draw_details(view: &View, cursor: usize, area: Rect, buffer: &mut Buffer) {
    let burns = selected::burns(view);
    let Some(burn) = burns.get(cursor).or(burns.last()) else {
        let inner = Border::new("Burn", QUIET).draw(area, buffer);
        return draw_placeholder("It has reported no spend.", inner, buffer);
    };

    let title = format!("Burn in {}, {} days", burn.unit, burn.days.len());
    let mut border = Border::new(title, QUIET);
    if burns.len() > 1 {
        border = border.with_note("j and k change the unit".to_owned());
    }
    let inner = padded(border.draw(area, buffer));

    let spenders = format!("Spent today by: {}\n{}", list_spenders(burn), caveats(burn));
    let mut rows = paragraph(&spenders, inner.width, PLAIN);

    let today = view.calendar.day_of(view.now);
    let size = Size::new(inner.width, height_after(&rows, inner));
    let in_words = |amount| words::bare(amount, &burn.unit);
    rows.extend(chart::chart(&burn.days, today, size, in_words, |_| ACCENT));

    put(rows, inner, buffer);
}

/// Returns a line on how far the figures can be trusted, or nothing if they are all as reported.
fn caveats(burn: &Burn) -> &'static str {
    let marks = burn.spend_marks;

    match (marks.is_estimated, marks.is_unknown) {
        (false, false) => "",
        (true, false) => "Some of these figures are estimates.\n",
        (false, true) => "These figures leave out spend that is unknown.\n",
        (true, true) => "Some of these figures are estimates, and some spend is unknown.\n",
    }
}

fn list_spenders(burn: &Burn) -> String {
    if burn.today_by_agent.is_empty() {
        return "nobody".to_owned();
    }

    let mut spenders = Vec::new();
    for spender in burn.today_by_agent.iter().take(MOST_SPENDERS) {
        let amount = words::bare(spender.amount, &burn.unit);
        spenders.push(format!("{} {amount}", spender.agent));
    }

    spenders.join(", ")
}
