//! Budgets that an agent keeps itself, and only tells us of.

use crate::config::{BudgetWindow, Reserve};
use crate::engine::budgets::Shortfall;
use crate::engine::dropped::Dropped;
use crate::engine::jump::Jump;
use crate::engine::table::Table;
use crate::model::{
    AgentName, Amount, BudgetUpdate, Changes, FindingRow, OwnBudgetRow, PERCENT, Span, Time, limits,
};

/// What an update did to a budget's limit.
#[derive(Debug, PartialEq)]
pub enum LimitUpdate {
    Same,
    /// It is new or has changed, so other findings may fit it.
    Changed,
}

/// A window of a plan, of which no more than the human's share is left.
pub struct ReservedWindow<'a> {
    pub budget: &'a BudgetUpdate,
    /// That share, in percent.
    pub kept: Amount,
    pub frees_at: Time,
}

/// The agent's last word on each of at most [`limits::BUDGETS_PER_AGENT`] windows.
pub struct OwnBudgets {
    agent: AgentName,
    rows: Table<String, OwnBudgetRow>,
}

impl OwnBudgets {
    pub fn load(agent: &AgentName, stored: Vec<OwnBudgetRow>) -> Self {
        let mut rows = Table::default();
        for row in stored {
            rows.load(row.id.clone(), row);
        }

        Self {
            agent: agent.clone(),
            rows,
        }
    }

    pub fn all(&self) -> impl Iterator<Item = &OwnBudgetRow> {
        self.rows.rows()
    }

    /// What a finding costs in one of these, if it draws on it.
    ///
    /// A finding draws on the budget that it names. If it names none, it draws on the only one.
    pub fn cost_of(&self, finding: &FindingRow, row: &OwnBudgetRow) -> Option<Amount> {
        let name = &row.budget.name;
        let draws_on_it = match &finding.budget {
            Some(named) => named == name,
            None => self.all().all(|other| other.budget.name == *name),
        };
        if !draws_on_it {
            return None;
        }

        let unit = row.budget.unit.as_deref().unwrap_or_default();
        finding.cost.as_ref()?.in_unit(unit)
    }

    /// A limit that the finding's cost alone exceeds.
    pub fn never_fits(&self, finding: &FindingRow) -> Option<Shortfall> {
        self.all().find_map(|row| {
            let budget = &row.budget;
            let cost = self.cost_of(finding, row)?;
            if cost <= budget.limit {
                return None;
            }

            Some(Shortfall {
                budget: budget.name.clone(),
                unit: budget.unit.clone().unwrap_or_default(),
                window: window_of(budget).unwrap_or(BudgetWindow::Run),
                limit: budget.limit,
                cost,
                frees_at: None,
            })
        })
    }

    /// The window of its plan that is used up to the share kept for the human, and that frees last.
    pub fn in_reserve(&self, reserve: &Reserve, now: Time) -> Option<ReservedWindow<'_>> {
        let reached = self.all().filter_map(|row| reserved_window(row, reserve));

        reached
            .filter(|it| it.frees_at > now)
            .max_by_key(|it| it.frees_at)
    }

    /// Keeps the agent's word on a budget. A unit that it leaves out stays as it was.
    pub fn update(&mut self, mut budget: BudgetUpdate, at: Time) -> Result<LimitUpdate, Dropped> {
        let id = id_of(&budget);
        let mut limit = LimitUpdate::Changed;

        if let Some(known) = self.rows.get(&id) {
            budget.unit = budget.unit.or_else(|| known.budget.unit.clone());

            if known.budget.limit == budget.limit && known.budget.unit == budget.unit {
                limit = LimitUpdate::Same;
            }
        } else if self.rows.len() >= limits::BUDGETS_PER_AGENT {
            return Err(Dropped::Budget(budget.name));
        }

        let row = OwnBudgetRow {
            agent: self.agent.clone(),
            id: id.clone(),
            budget,
            updated_at: at,
        };
        self.rows.insert(id, row);

        Ok(limit)
    }

    /// Records that the agent has said again, at `at`, what it last said of a budget.
    pub fn confirm(&mut self, budget: &BudgetUpdate, at: Time) {
        if let Some(row) = self.rows.edit(&id_of(budget)) {
            row.updated_at = row.updated_at.max(at);
        }
    }

    /// Moves their windows with a clock that was set back.
    pub fn follow_clock(&mut self, jump: Jump) {
        for row in self.rows.edit_all() {
            jump.follow([&mut row.updated_at]);
            jump.follow_stated(&mut row.budget.resets_at);
        }
    }

    pub fn mark_all_changed(&mut self) {
        self.rows.mark_all_changed();
    }

    pub fn save(&mut self, changes: &mut Changes) {
        self.rows.save(
            &mut changes.rows.own_budgets,
            &mut changes.removed.own_budgets,
        );
    }
}

fn reserved_window<'a>(row: &'a OwnBudgetRow, reserve: &Reserve) -> Option<ReservedWindow<'a>> {
    let budget = &row.budget;

    let (kept, length) = match (budget.unit.as_deref()?, budget.window.as_deref()?) {
        (PERCENT, "5h") => (reserve.five_hour?, Span::hours(5)),
        (PERCENT, "week") => (reserve.week?, Span::weeks(1)),
        _ => return None,
    };

    if budget.used? + kept < budget.limit {
        return None;
    }

    Some(ReservedWindow {
        budget,
        kept,
        frees_at: budget.resets_at.unwrap_or(row.updated_at + length),
    })
}

fn id_of(budget: &BudgetUpdate) -> String {
    let window = budget.window.as_deref().unwrap_or_default();

    format!("{}/{window}", budget.name)
}

fn window_of(budget: &BudgetUpdate) -> Option<BudgetWindow> {
    budget.window.as_deref()?.parse().ok()
}

/// When the budget's window has passed, so that what the agent last said of it no longer holds.
pub fn lapses_at(row: &OwnBudgetRow) -> Option<Time> {
    if row.budget.resets_at.is_some() {
        return row.budget.resets_at;
    }

    let length = match window_of(&row.budget)? {
        BudgetWindow::Hour => Span::hours(1),
        BudgetWindow::Day => Span::days(1),
        BudgetWindow::Month => Span::days(31),
        BudgetWindow::Run | BudgetWindow::Total => return None,
    };

    Some(row.updated_at + length)
}
