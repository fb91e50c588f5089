//! Faults that show in the set-up, before anything runs. `doctor` lists exactly these.

use std::collections::BTreeMap;

use super::case::Case;
use super::rule::Evidence;
use super::{flaws, folders};
use crate::config::{AgentSpec, Task};
use crate::engine::agent::Obstacle;
use crate::engine::budgets::{Need, Shortfall};
use crate::engine::input::Link;
use crate::engine::mask::Mask;
use crate::model::{Cause, CauseCode, Flaw, TASKS_DONE, Verdict, words};

/// The agent's own flaws of this code, and those of the checks that bear on it.
fn flaws_with<'a>(code: CauseCode, case: &'a Case) -> impl Iterator<Item = &'a Flaw> {
    let is_of_own_check =
        |flaw: &&Flaw| flaws::check_of(flaw).is_some_and(|check| case.is_own_check(check));

    let own = case.agent.probes().flaws().iter();
    let of_checks = case.troubles.flaws().iter().filter(is_of_own_check);

    own.chain(of_checks)
        .filter(move |flaw| flaws::code_of(flaw) == code)
}

/// A path in the config is not there, or a run failed on one that is in another folder.
pub fn missing_path(case: &Case) -> Vec<Evidence> {
    let mut found = Vec::new();

    for flaw in flaws_with(CauseCode::MissingPath, case) {
        let mut evidence = flaws::evidence_of(flaw);

        if let Flaw::Missing {
            path,
            found_in: Some(folder),
            ..
        } = flaw
            && let Some(remedy) = folders::remedy_without_going_back(path, folder, case)
        {
            evidence = Evidence::new(evidence.into_text(), remedy);
        }

        // A check that cannot run fails, and says so. The agent itself can go on.
        if flaws::check_of(flaw).is_some() || case.agent.may_yet_mend(flaw) {
            found.push(evidence.into_warning());
        } else {
            found.push(evidence);
        }
    }

    found.extend(folders::wrong_folders(case));
    found
}

/// A credential is unset, empty or a stand-in. It is only a warning while the agent works anyway.
pub fn placeholder_secret(case: &Case) -> Vec<Evidence> {
    let mut found = Vec::new();

    for flaw in flaws_with(CauseCode::PlaceholderSecret, case) {
        let evidence = flaws::evidence_of(flaw);

        if works_anyway(case) {
            found.push(evidence.into_warning());
        } else {
            found.push(evidence);
        }
    }

    found
}

fn works_anyway(case: &Case) -> bool {
    let last_result = case.runs.of_agent(case.agent.name()).find_map(|run| run.ok);
    let is_connected = *case.agent.subscriber().link() == Link::Up;
    let looks_well = case.has_moved_lately() || is_connected || last_result == Some(true);

    let is_failing = case.history().failure.is_some() || case.failing_checks().next().is_some();

    looks_well && !is_failing
}

/// One run or action costs more than a budget ever allows.
pub fn cost_exceeds_limit(case: &Case) -> Vec<Evidence> {
    let spec = case.agent.spec();
    let mut too_dear: BTreeMap<&str, Shortfall> = BTreeMap::new();

    let mut hold_against_budgets = |name, task: &Task| {
        if let Some(shortfall) = case.budgets.never_fits(&Need::declared(&task.settings)) {
            too_dear.insert(name, shortfall);
        }
    };

    for (action, task) in spec.work() {
        hold_against_budgets(action.unwrap_or("A run"), task);
    }
    for (scanner, task) in spec.scanners() {
        if !task.settings.cost.is_empty() {
            hold_against_budgets(scanner, task);
        }
    }

    for (action, blockage) in &case.agent.findings().summary().blocked {
        if let Obstacle::Cost(shortfall) = &blockage.obstacle {
            too_dear.insert(action, shortfall.clone());
        }
    }

    too_dear
        .iter()
        .map(|(name, shortfall)| never_runs(name, shortfall, case))
        .collect()
}

fn never_runs(name: &str, shortfall: &Shortfall, case: &Case) -> Evidence {
    let Shortfall {
        budget,
        unit,
        window,
        limit,
        cost,
        frees_at: _,
    } = shortfall;

    let costs = if cost.is_positive() {
        format!("costs {}", words::quantity(*cost, unit).trim_end())
    } else {
        "needs room".to_owned()
    };
    let allows = format!("{} {}", words::bare(*limit, unit), shortfall.per_window());
    let text = format!("{name} {costs} but {budget} allows {allows}, so it can never run");

    let remedy = if !cost.is_positive() {
        format!("Raise per_{window}.")
    } else if case.budgets.get(budget).is_some() {
        format!("Raise per_{window} to {cost}.")
    } else {
        let needed = words::bare(*cost, unit);
        format!("Raise the agent's own limit to {needed}.")
    };

    Evidence::new(text, remedy)
}

/// Warnings for `doctor` alone. Without `moves`, a success that changed nothing cannot be told from
/// one that did.
pub fn unmeasured_actions(spec: &AgentSpec, mask: &Mask) -> Vec<Cause> {
    let mut warnings = Vec::new();

    for (action, task) in spec.work() {
        let evidence = match &task.moves {
            Some(metric) => undeclared_metric(metric, spec),
            None if task.settings.audit => None,
            None => action.map(names_no_metric),
        };

        if let Some(evidence) = evidence {
            let warning = evidence.into_warning();
            warnings.push(warning.into_cause(CauseCode::NoMetric, Verdict::Spinning, mask));
        }
    }

    warnings
}

fn names_no_metric(action: &str) -> Evidence {
    Evidence::new(
        format!(
            "Action {action} names no metric, so a success that changes nothing would go unseen"
        ),
        "Set `moves` to the metric that it should move.",
    )
}

fn undeclared_metric(metric: &str, spec: &AgentSpec) -> Option<Evidence> {
    let counts_tasks = metric == TASKS_DONE && spec.files.task_file().is_some();
    if spec.metrics.is_empty() || spec.metrics.contains_key(metric) || counts_tasks {
        return None;
    }

    let text = format!("`moves` names {metric}, which is not among its metrics");
    let remedy = match words::nearest(metric, spec.metrics.keys().map(String::as_str)) {
        Some(nearest) => format!("Did you mean {nearest}?"),
        None => "Declare it under `metrics`.".to_owned(),
    };

    Some(Evidence::new(text, remedy))
}
