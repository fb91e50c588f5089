//! Budget headroom, and the burn behind it.

use ratatui::buffer::Buffer;
use ratatui::layout::{Rect, Size};
use ratatui::style::Style;

use super::agents::explanation_text;
use super::pane::{KeyResponse, Pane};
use crate::api::{BudgetEntry, Burn, View};
use crate::config::BudgetWindow;
use crate::console::key_command::KeyCommand;
use crate::console::scene::Scene;
use crate::console::theme::{ACCENT, BAD, CAUTION, GOOD, PLAIN, QUIET};
use crate::console::widgets::border::{Border, MARGINS, draw_placeholder, padded};
use crate::console::widgets::hints::{Hint, hint};
use crate::console::widgets::list::{column_width, list_above_details};
use crate::console::widgets::row::{Row, first_that_fits, height_after, paragraph, put};
use crate::console::widgets::scroll::Scroll;
use crate::console::widgets::{chart, spend, times};
use crate::console::{selected, step};
use crate::model::{PERCENT, Spend, words};
use crate::present::entries;
use crate::text;

/// What would fill the pane, from the longest way to say it to the shortest.
const NO_BUDGETS: &[&str] = &[
    "fills with `--budget`, `budgets` in the config, or its plan's windows",
    "fills with a budget or a plan's limits",
    "fills with a budget",
    "needs a budget",
];

/// From this width, the headroom is shown with its limit.
const SHOWS_LIMIT_FROM: u16 = 56;
/// The cells that a gauge leaves for the outlook and the gaps, unless that would make it too narrow.
const KEPT_FROM_GAUGE: usize = 18;
const NARROWEST_GAUGE: usize = 6;
const WIDEST_GAUGE: usize = 20;
/// With no more than this share left, a budget is nearly spent.
const NEARLY_SPENT: f64 = 0.2;
/// The most agents that are named above the chart.
const MOST_SPENDERS: usize = 12;

#[derive(Default)]
pub struct BudgetsPane {
    gauges: Scroll,
    /// The place of the unit whose chart is shown.
    unit: usize,
}

impl Pane for BudgetsPane {
    fn on_key(&mut self, command: KeyCommand, scene: &Scene) -> KeyResponse {
        let is_paging = matches!(command, KeyCommand::PageUp | KeyCommand::PageDown);
        if !scene.focus.is_zoomed() || is_paging {
            return self.gauges.on_key(command).into();
        }

        let count = selected::burns(scene.view()).len();

        step::of(command, 1)
            .map(|by| step::take(&mut self.unit, by, count))
            .into()
    }

    fn hints(&self, scene: &Scene) -> Vec<Hint> {
        if !scene.focus.is_zoomed() {
            vec![hint(KeyCommand::Open, "chart")]
        } else if selected::burns(scene.view()).len() > 1 {
            vec![hint(KeyCommand::Down, "next unit")]
        } else {
            Vec::new()
        }
    }

    fn copy(&self, scene: &Scene) -> Option<String> {
        explanation_text(scene.view())
    }

    fn change_agent(&mut self) {
        *self = Self::default();
    }

    fn measure(&mut self, scene: &Scene, width: u16) -> usize {
        gauge_rows(scene.view(), width.saturating_sub(MARGINS)).len()
    }

    /// Names the budget that is nearest its end.
    fn summary(&self, scene: &Scene, width: u16) -> Row {
        let budgets = selected::budgets(scene.view()).iter();
        let urgency = |budget: &BudgetEntry| {
            if budget_style(budget) == BAD {
                -1.0
            } else {
                share_left(budget).unwrap_or(0.0)
            }
        };

        let Some(tightest) = budgets.min_by(|a, b| urgency(a).total_cmp(&urgency(b))) else {
            let unfilled = || first_that_fits(NO_BUDGETS, width, QUIET);

            return discovered_days(scene.view(), width).unwrap_or_else(unfilled);
        };

        let left = Row::of(&describe_left(tightest, 0), budget_style(tightest));
        let labelled = left.clone().add(&format!(" · {}", label(tightest)), QUIET);

        if labelled.width() <= width.into() {
            labelled
        } else {
            left
        }
    }

    fn draw(&mut self, scene: &Scene, border: Border, area: Rect, buffer: &mut Buffer) {
        let view = scene.view();
        let inner = border.with_note(spent_today(view)).draw(area, buffer);

        let mut rows = gauge_rows(view, padded(inner).width);
        if rows.is_empty() {
            rows.extend(discovered_days(view, padded(inner).width));
        }
        if rows.is_empty() {
            return draw_placeholder(NO_BUDGETS[0], inner, buffer);
        }

        self.gauges.draw(&rows, padded(inner), area, buffer);
    }

    fn draw_zoomed(&mut self, scene: &Scene, border: Border, area: Rect, buffer: &mut Buffer) {
        let [list, details] = list_above_details(self.measure(scene, area.width), area);

        self.draw(scene, border, list, buffer);
        draw_details(scene.view(), self.unit, details, buffer);
    }
}

/// The widths of the columns.
struct BudgetColumns {
    label: usize,
    gauge: usize,
    left: usize,
}

impl BudgetColumns {
    fn fitting(budgets: &[BudgetEntry], width: u16) -> Self {
        let label = column_width(budgets.iter().map(label), width * 2 / 5);

        let lefts = budgets.iter().map(|budget| describe_left(budget, width));
        let left = column_width(lefts, width / 2);

        let spare = usize::from(width).saturating_sub(label + left + KEPT_FROM_GAUGE);
        let gauge = spare.clamp(NARROWEST_GAUGE, WIDEST_GAUGE);

        Self { label, gauge, left }
    }
}

fn spent_today(view: &View) -> Option<String> {
    let agent = selected::agent(view)?;
    let spend = spend::in_one_unit(&agent.spend_today, agent.spend_marks)?;

    Some(format!("{spend} today"))
}

/// A discovered session draws on no budget, so its days of spend stand in their place.
fn discovered_days(view: &View, width: u16) -> Option<Row> {
    selected::agent(view).filter(|agent| agent.discovered)?;
    let burn = selected::burns(view).first()?;

    let spend = Spend::from([(burn.unit.clone(), burn.days.iter().copied().sum())]);
    let total = spend::in_one_unit(&spend, burn.spend_marks)?;
    let row = Row::of(&format!("{total} in {}d ", burn.days.len()), PLAIN);

    let days = chart::latest(&burn.days, usize::from(width).saturating_sub(row.width()));
    Some(row.join(chart::sparkline(days, |_| ACCENT)))
}

/// Returns a row for each budget, and one more for an outlook that is a warning and does not fit beside it.
fn gauge_rows(view: &View, width: u16) -> Vec<Row> {
    let budgets = selected::budgets(view);
    let columns = BudgetColumns::fitting(budgets, width);

    let mut rows = Vec::new();
    for budget in budgets {
        let style = budget_style(budget);
        let row = Row::new()
            .cell(&label(budget), columns.label, PLAIN)
            .column(gauge(budget, columns.gauge), columns.gauge)
            .cell(&describe_left(budget, width), columns.left, PLAIN);

        // An outlook is shown in a form that fits whole, since half of a time says nothing.
        let room = usize::from(width).saturating_sub(row.width());
        let forms = outlook_forms(budget, view);

        match forms.iter().find(|form| text::width(form) <= room) {
            Some(outlook) => rows.push(row.add(outlook, if style == GOOD { QUIET } else { style })),
            None if style == GOOD => rows.push(row),
            None => {
                let forms: Vec<&str> = forms.iter().map(String::as_str).collect();
                let outlook = first_that_fits(&forms, width.saturating_sub(2), style);

                rows.extend([row, Row::of("  ", PLAIN).join(outlook)]);
            }
        }
    }

    rows
}

/// Returns a gauge that is filled with what is left. Only an empty or unknown budget has none, and only a
/// whole one fills it.
fn gauge(budget: &BudgetEntry, width: usize) -> Row {
    let share = share_left(budget).unwrap_or(0.0);

    let mut filled = (share * width as f64).round() as usize;
    if share > 0.0 && share < 1.0 {
        filled = filled.clamp(1, width - 1);
    }

    Row::of(&"█".repeat(filled), budget_style(budget)).add(&"░".repeat(width - filled), QUIET)
}

/// Returns a budget's name and window. A plan's window needs no program's name, since it is this agent's.
fn label(budget: &BudgetEntry) -> String {
    let window = budget.window.as_deref().unwrap_or_default();

    // Only `run --budget` gives a budget for a whole life, and names it after its agent.
    if window == BudgetWindow::Total.to_string() {
        return window.to_owned();
    }

    match budget.name.split_once(' ') {
        Some((_program, plan)) if is_of_plan(budget) => format!("{plan} {window}"),
        Some(_) | None => format!("{} {window}", budget.name),
    }
}

fn is_of_plan(budget: &BudgetEntry) -> bool {
    budget.unit.as_deref() == Some(PERCENT)
}

/// Returns the ways to say what a budget's headroom means, from the longest to the shortest.
fn outlook_forms(budget: &BudgetEntry, view: &View) -> Vec<String> {
    let mut forms = entries::budget_outlook_forms(budget, &view.calendar, view.now);

    if is_of_plan(budget)
        && let Some(at) = budget.frees_at
    {
        forms.retain(|form| !form.is_empty());
        forms.push(format!("to {}", times::to_the_minute(at, view)));
        forms.push(format!("for {}", times::until(at, view)));
    }

    forms
}

fn describe_left(budget: &BudgetEntry, width: u16) -> String {
    let left = entries::budget_balance(budget, budget.headroom);

    if is_of_plan(budget) && budget.headroom.is_some() {
        format!("{left}% left")
    } else if width >= SHOWS_LIMIT_FROM {
        entries::budget_left(budget)
    } else {
        format!("{left} left")
    }
}

/// Returns the share of a budget that is left, from 0 to 1, if that is known.
fn share_left(budget: &BudgetEntry) -> Option<f64> {
    let limit = budget.limit.to_f64().max(f64::MIN_POSITIVE);

    Some((budget.headroom?.to_f64() / limit).clamp(0.0, 1.0))
}

fn budget_style(budget: &BudgetEntry) -> Style {
    let share = share_left(budget).unwrap_or(1.0);
    let never_fits = budget.next_cost.is_some_and(|cost| cost > budget.limit);

    if never_fits || share <= 0.0 {
        BAD
    } else if budget.spend_marks.is_unknown || budget.buys == Some(0) || share <= NEARLY_SPENT {
        CAUTION
    } else {
        GOOD
    }
}

/// Draws who has spent today, and the chart of the unit at the cursor.
fn draw_details(view: &View, cursor: usize, area: Rect, buffer: &mut Buffer) {
    let burns = selected::burns(view);
    let Some(burn) = burns.get(cursor).or(burns.last()) else {
        return draw_placeholder("It has reported no spend.", area, buffer);
    };

    let title = format!("Burn in {}, {} days", burn.unit, burn.days.len());
    let inner = padded(Border::new(title, QUIET).draw(area, buffer));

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
