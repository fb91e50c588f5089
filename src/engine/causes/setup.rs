//! Faults that show in the set-up, before anything runs. `doctor` lists exactly these.

use std::collections::BTreeMap;

use super::*;
use crate::config::Task;
use crate::engine::Engine;
use crate::engine::budgets::{Need, Shortfall};
use crate::engine::findings::Obstacle;

impl Case<'_> {
    /// The agent's own, and those of the checks that bear on it.
    fn flaws(&self) -> impl Iterator<Item = &Flaw> {
        let of_checks = self
            .world
            .flaws
            .iter()
            .filter(|flaw| flaw.check().is_some_and(|check| self.is_own_check(check)));
        self.agent.looks.flaws.iter().chain(of_checks)
    }
}

impl Flaw {
    fn check(&self) -> Option<&str> {
        let (Self::Missing { owner, .. } | Self::Credential { owner, .. }) = self;
        if let ConfigPart::Check(name) | ConfigPart::Heal(name) = owner {
            Some(name)
        } else {
            None
        }
    }

    fn code(&self) -> CauseCode {
        if matches!(self, Self::Missing { .. }) {
            CauseCode::MissingPath
        } else {
            CauseCode::PlaceholderSecret
        }
    }

    fn said(&self) -> Said {
        let whose = |owner: &ConfigPart| match owner {
            ConfigPart::Agent => String::new(),
            ConfigPart::Action(name) => format!(" of action {name}"),
            ConfigPart::Scanner(name) => format!(" of scanner {name}"),
            ConfigPart::Check(name) => format!(" of check {name}"),
            ConfigPart::Heal(name) => format!(" that heals {name}"),
            ConfigPart::Other(name) => format!(" of {name}"),
        };
        match self {
            Self::Missing {
                owner,
                kind,
                path,
                found_in,
                install,
            } => said(
                format!(
                    "The {kind} {path}{} is {}",
                    whose(owner),
                    match kind {
                        PathKind::Program if path.contains('/') => "not there, or not executable",
                        PathKind::Program => "not on the PATH",
                        _ => "not there",
                    }
                ),
                match (found_in, install, kind) {
                    (Some(folder), ..) => {
                        format!("It is in {folder}: set cwd to that, or correct the path.")
                    }
                    (_, Some(install), _) => format!("Install it with `{install}`."),
                    (.., PathKind::Program) => {
                        "Install it, make it executable, or give its full path.".into()
                    }
                    _ => "Create it, or correct the path.".into(),
                },
            ),
            Self::Credential { owner, name, fault } => said(
                format!("The credential {name}{} {fault}", whose(owner)),
                "Set it to the real value, then run `dogwatch up`.",
            ),
        }
    }
}

pub fn missing_path(case: &Case) -> Vec<Said> {
    // A check that cannot run fails, and says so. The agent itself can go on.
    let missing = case
        .flaws()
        .filter(|flaw| flaw.code() == CauseCode::MissingPath);
    let missing = missing.map(|flaw| flaw.said().warning_if(flaw.check().is_some()));
    let failures = case
        .signs()
        .failure
        .iter()
        .chain(case.signs().failed_scans.values());
    let misplaced = failures
        .filter_map(|failure| failure.misplaced.as_ref())
        .map(
            |Misplaced {
                 path,
                 cwd,
                 found_in,
             }| {
                said(
                    format!("A run in {cwd} failed on {path}, which is in {found_in}"),
                    format!("Set its cwd to {found_in}."),
                )
            },
        );
    missing.chain(misplaced).collect()
}

pub fn placeholder_secret(case: &Case) -> Vec<Said> {
    let works = || {
        let last_run = case
            .world
            .runs
            .values()
            .rev()
            .find(|run| *run.agent == *case.agent.name && run.ok.is_some());
        let is_heard = case.agent.link == crate::engine::Link::Up;
        let is_failing = case.signs().failure.is_some() || case.failing_checks().next().is_some();
        (case.has_moved_lately() || is_heard || last_run.is_some_and(|run| run.ok == Some(true)))
            && !is_failing
    };
    let credentials = case
        .flaws()
        .filter(|flaw| flaw.code() == CauseCode::PlaceholderSecret);
    credentials
        .map(|flaw| flaw.said().warning_if(works()))
        .collect()
}

pub fn cost_exceeds_limit(case: &Case) -> Vec<Said> {
    let scanners = case
        .agent
        .spec
        .scanners()
        .filter(|(_, task)| !task.settings.cost.is_empty());
    let tasks = case
        .agent
        .spec
        .work()
        .chain(scanners.map(|(name, task)| (Some(name.as_str()), task)));
    let declared = tasks.filter_map(|(name, task)| {
        Some((
            name.unwrap_or("A run"),
            case.world.never_fits(&Need::of(task))?,
        ))
    });
    let found = case
        .agent
        .summary
        .blocked
        .iter()
        .filter_map(|(action, (obstacle, _))| match obstacle {
            Obstacle::Cost(short) => Some((action.as_str(), short.clone())),
            _ => None,
        });
    let too_dear: BTreeMap<&str, Shortfall> = declared.chain(found).collect();
    let explain = |(action, short): (&str, Shortfall)| {
        let Shortfall {
            budget,
            unit,
            window,
            limit,
            cost,
            ..
        } = &short;
        let (limit, needed) = (words::bare(*limit, unit), words::bare(*cost, unit));
        let costs = if cost.is_positive() {
            format!("costs {}", words::quantity(*cost, unit).trim_end())
        } else {
            "needs room".into()
        };
        let remedy = match case.world.config.budgets.contains_key(budget) {
            _ if !cost.is_positive() => format!("Raise per_{window}."),
            true => format!("Raise per_{window} to {cost}."),
            false => format!("Raise the agent's own limit to {needed}."),
        };
        said(
            format!(
                "{action} {costs} but {budget} allows {limit} {}, so it can never run",
                short.per_window()
            ),
            remedy,
        )
    };
    too_dear.into_iter().map(explain).collect()
}

pub fn spend_unknown(case: &Case) -> Vec<Said> {
    let unmeasurable = |(action, task): (Option<&str>, &Task)| {
        let (budget, unit) = case.agent.unmeasurable_unit(task, case.world)?;
        let price = if unit == "usd" && task.protocol.reports("tokens") {
            "a `price` for its tokens, or "
        } else {
            ""
        };
        Some(said(
            format!(
                "{budget} counts {unit}, which {} cannot report over {}",
                action.unwrap_or("it"),
                task.protocol
            ),
            format!("Set {price}a `cost` for each run."),
        ))
    };
    case.agent
        .spec
        .work()
        .filter_map(unmeasurable)
        .chain(uncounted_spend(case))
        .collect()
}

/// A native agent may report any unit, so a budget that none of its spend has reached is only a suspicion.
fn uncounted_spend(case: &Case) -> Option<Said> {
    let agent = case.agent;
    let reported = || {
        agent
            .days
            .keys()
            .filter(|(kind, _)| *kind == TallyKind::Spend)
            .map(|(_, unit)| unit)
    };
    let (other, names) = (reported().next()?, &agent.spec.settings.budgets);
    let mut budgets = names
        .iter()
        .filter_map(|name| Some((name, &case.world.config.budgets.get(name)?.unit)));
    let is_native = agent
        .spec
        .work()
        .all(|(_, task)| task.protocol == Protocol::Native && task.settings.cost.is_empty());
    let (name, unit) = budgets
        .find(|(_, unit)| is_native && agent.run.is_none() && reported().all(|it| it != *unit))?;
    let evidence = format!(
        "{name} counts {unit}, but it has reported spend only in {other}, so that budget limits nothing"
    );
    Some(said(evidence, "Use one unit for both, or set a `cost`.").warning_if(true))
}

/// Without `moves`, a success that changed nothing cannot be told from one that did.
fn unmeasured_actions(case: &Case) -> Vec<Said> {
    let spec = &case.agent.spec;
    let unmeasured = |(action, task): (Option<&str>, &Task)| {
        let names = || spec.metrics.keys().map(String::as_str);
        match (action, task.moves.as_deref()) {
            (Some(action), None) if !task.settings.audit => Some(said(
                format!(
                    "Action {action} names no metric, so a success that changes nothing would go unseen"
                ),
                "Set `moves` to the metric that it should move.",
            )),
            (_, Some(moves)) if !spec.metrics.is_empty() && !spec.metrics.contains_key(moves) => {
                Some(said(
                    format!("`moves` names {moves}, which is not among its metrics"),
                    words::nearest(moves, names())
                        .map_or("Declare it under `metrics`.".into(), |it| {
                            format!("Did you mean {it}?")
                        }),
                ))
            }
            _ => None,
        }
    };
    spec.work().filter_map(unmeasured).collect()
}

impl World {
    /// The flaws that bear on no agent.
    pub fn stray_flaws(&self) -> impl Iterator<Item = Cause> {
        let strays = self.flaws.iter().filter(|flaw| {
            flaw.check()
                .and_then(|check| self.check_agent(check))
                .is_none()
        });
        strays.map(|flaw| flaw.said().cause(flaw.code(), Blocked, self))
    }
}

impl Engine {
    /// The faults of the set-up, once the engine has been shown the flaws.
    pub fn doctor(&self) -> Vec<Diagnosis> {
        let (world, alarm) = (&self.world, &Alarm::at(self.world.now));
        let mut found = Vec::new();
        for agent in self.listed.iter().filter_map(|name| self.agents.get(name)) {
            let unmeasured = unmeasured_actions(&Case {
                agent,
                world,
                alarm,
            });
            let unmeasured = unmeasured.into_iter().map(|said| {
                said.warning_if(true)
                    .cause(CauseCode::NoMetric, Spinning, world)
            });
            let causes = agent.judgement.causes.iter().cloned().chain(unmeasured);
            found.extend(causes.map(|cause| Diagnosis {
                agent: Some(agent.name.clone()),
                cause,
            }));
        }
        found.extend(
            world
                .stray_flaws()
                .map(|cause| Diagnosis { agent: None, cause }),
        );
        found
    }
}
