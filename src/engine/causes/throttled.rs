//! The agent is held back by a budget.

use super::case::Case;
use super::rule::Evidence;
use crate::engine::agent::lapses_at;
use crate::engine::budgets::Need;
use crate::model::{BudgetUpdate, OwnBudgetRow, PERCENT, Time, USD, words};

/// A budget has no room for what it would do next.
pub fn budget_spent(case: &Case) -> Vec<Evidence> {
    let found = [configured_budget(case), own_budget(case), reserve(case)];

    found.into_iter().flatten().collect()
}

/// The budget for its whole life is spent, and its work is not done.
pub fn budget_used_up(case: &Case) -> Vec<Evidence> {
    let agent = case.agent;
    let Some(budget) = agent.spec().budget else {
        return Vec::new();
    };

    let has_more_to_do =
        agent.lifecycle().finished().is_none() || case.runs.was_cut_short_by_budget(agent.name());
    let may_be_done = case.run().is_some()
        || agent.goal().is_met()
        || (agent.goal().is_owed() && agent.lifecycle().is_enabled());

    if !has_more_to_do
        || may_be_done
        || case.is_excused()
        || !case.budgets.is_used_up(agent.spec(), case.runs, case.now())
    {
        return Vec::new();
    }

    let text = format!(
        "It has spent the {} of its --budget",
        words::quantity(budget, USD)
    );
    let remedy = if agent.resumable_session().is_some() {
        "To go on, `dogwatch run` it again with a new --budget, and with --session for the same session."
    } else {
        "To go on, `dogwatch run` it again with a new --budget."
    };

    vec![Evidence::new(text, remedy)]
}

pub fn reserve(case: &Case) -> Option<Evidence> {
    let agent = case.agent;
    if case.run().is_some() || agent.lifecycle().finished().is_some() {
        return None;
    }

    let window = agent
        .own_budgets()
        .in_reserve(&agent.spec().reserve, case.now())?;
    let budget = window.budget;

    let text = format!(
        "{}% of the {} window of {} is used, and its reserve keeps {}% for you, so no run starts{}",
        budget.used.unwrap_or_default(),
        budget.window.as_deref().unwrap_or_default(),
        budget.name,
        window.kept,
        until(Some(window.frees_at), case),
    );

    Some(Evidence::new(text, "Wait, or lower `reserve`."))
}

pub fn configured_budget(case: &Case) -> Option<Evidence> {
    if case.budgets.is_empty() {
        return None;
    }

    let shortfall = case.shortfall(&next_need(case)?)?;
    if shortfall.is_forever() {
        return None;
    }

    let lack = if shortfall.cost.is_positive() {
        let cost = words::bare(shortfall.cost, &shortfall.unit);
        format!("has no room for {cost} more")
    } else {
        "is spent".to_owned()
    };

    let text = format!(
        "{} allows {} {}, and {lack}{}",
        shortfall.budget,
        words::quantity(shortfall.limit, &shortfall.unit),
        shortfall.per_window(),
        until(shortfall.frees_at, case),
    );
    let remedy = format!("Wait, or raise per_{}.", shortfall.window);

    Some(Evidence::new(text, remedy))
}

/// The needs whose room decides whether the agent is held back.
pub fn deciding_needs(case: &Case) -> Vec<Need> {
    if case.budgets.is_empty() {
        return Vec::new();
    }

    let mut needs = Vec::from_iter(next_need(case));
    needs.extend(scan_needs(case));

    needs
}

/// What each scanner that declares a cost needs.
fn scan_needs(case: &Case) -> impl Iterator<Item = Need> {
    let scanners = case.agent.spec().scanners();
    let needs = scanners.map(|(_, scanner)| Need::declared(&scanner.settings));

    needs.filter(|need| !need.cost.is_empty())
}

/// What the agent would next ask of its budgets, unless it is in the middle of a job that has room.
fn next_need(case: &Case) -> Option<Need> {
    let agent = case.agent;

    if let Some(claim) = case.budgets.claim_of(agent.name()) {
        return Some(claim.clone());
    }
    if agent.job().is_in_hand() {
        return None;
    }

    if agent.lifecycle().finished().is_none()
        && let Some(need) = agent.next_need(case.budgets)
    {
        return Some(need);
    }

    if let Some(need) = scan_needs(case).find(|need| case.shortfall(need).is_some()) {
        return Some(need);
    }

    if !agent.is_run_by_us() || case.runs.was_cut_short_by_budget(agent.name()) {
        return Some(Need::any_room(&agent.spec().settings));
    }

    None
}

/// A budget that the agent keeps itself, and that is spent for now.
pub fn spent_own_budget<'a>(case: &'a Case) -> Option<&'a BudgetUpdate> {
    let is_in_force =
        |row: &&OwnBudgetRow| lapses_at(row).is_none_or(|at| !case.alarm.has_passed(at));

    Some(&case.agent.spent_own_budgets().find(is_in_force)?.budget)
}

fn own_budget(case: &Case) -> Option<Evidence> {
    let budget = spent_own_budget(case)?;

    let text = format!(
        "It has used {} of {} in its own budget {}{}",
        budget.used.unwrap_or_default(),
        budget.limit,
        budget.name,
        until(budget.resets_at, case),
    );

    // A share in percent is of a plan's window, which nobody can raise.
    let remedy = match budget.unit.as_deref() {
        Some(PERCENT) => "Wait for that window to reset.",
        Some(_) | None => "Wait, or raise the agent's own limit.",
    };

    Some(Evidence::new(text, remedy))
}

/// A clause on when there is room again, or nothing if that is not known.
fn until(frees_at: Option<Time>, case: &Case) -> String {
    let Some(at) = frees_at else {
        return String::new();
    };

    case.alarm.ring_at(at);
    format!(" until {}", case.clock(at))
}
