//! The engine's whole state, as `status --json` prints it.

use super::entries;
use super::{agents, budgets, findings, metrics, own_plan, pauses};
use crate::api::{CheckEntry, RunEntry, Snapshot, SupervisorEntry};
use crate::engine::Engine;
use crate::model::{CheckRow, RunRow};

/// Everything that `status --json` prints. `pid` is the supervisor's, if one runs.
pub fn snapshot(engine: &Engine, pid: Option<u32>) -> Snapshot {
    let mut snapshot = summary(engine, pid);

    for agent in engine.roster().listed() {
        snapshot.findings.extend(own_plan::entries(agent));
        snapshot.findings.extend(findings::entries(agent));
    }

    snapshot
}

/// The snapshot without its findings, which are most of it.
pub fn summary(engine: &Engine, pid: Option<u32>) -> Snapshot {
    let mut snapshot = Snapshot {
        supervisor: pid.map(|pid| SupervisorEntry { pid }),
        now: engine.now(),
        calendar: engine.config().calendar,
        budgets: budgets::all_entries(engine),
        runs: engine.runs().all().map(run_entry).collect(),
        warnings: warnings(engine),
        ..Snapshot::default()
    };

    for agent in engine.roster().listed() {
        snapshot.agents.push(agents::entry(agent, engine));

        for row in agent.metrics().all() {
            snapshot.metrics.push(metrics::entry(row, agent, engine));
        }
    }

    for row in engine.pauses().all() {
        snapshot.pauses.push(pauses::entry(row, engine));
    }
    for row in engine.checks().all() {
        snapshot.checks.push(check_entry(row, engine));
    }

    snapshot
}

/// A snapshot with nothing but one agent's pending pauses.
pub fn pending_pauses(engine: &Engine, agent: &str) -> Snapshot {
    let pending = engine.pauses().pending_of(agent);

    Snapshot {
        now: engine.now(),
        pauses: pending.map(|row| pauses::entry(row, engine)).collect(),
        ..Snapshot::default()
    }
}

pub fn run_entry(row: &RunRow) -> RunEntry {
    RunEntry {
        id: row.id,
        agent: row.agent.clone(),
        finding: row.finding.clone(),
        pid: row.pid,
        started_at: row.started_at,
        ended_at: row.ended_at,
        ok: row.ok,
        summary: row.summary.clone(),
        spend: row.spend.clone(),
        spend_estimated: row.spend_marks().is_estimated,
        spend_unknown: row.spend_marks().is_unknown,
        exit_code: row.exit_code,
        ended_by: row.ended_by,
        outcome: row.outcome,
        session: row.session.clone(),
        identity: row.identity.clone(),
    }
}

fn check_entry(row: &CheckRow, engine: &Engine) -> CheckEntry {
    CheckEntry {
        name: row.name.clone(),
        ok: row.ok,
        detail: row.detail.clone(),
        agent: engine.checks().agent_of(&row.name).cloned(),
        checked_at: row.checked_at,
    }
}

/// A sentence for each trouble that belongs to no one agent.
pub fn warnings(engine: &Engine) -> Vec<String> {
    let mut warnings = own_troubles(engine);

    for check in engine.checks().failing() {
        if engine.checks().agent_of(&check.name).is_none() {
            warnings.push(describe_failing(check));
        }
    }

    for cause in engine.stray_flaws() {
        warnings.push(entries::cause_sentence(&cause));
    }

    warnings.extend(engine.roster().name_warnings(engine.config()));
    warnings
}

/// A sentence for each trouble of the supervisor's own.
pub fn own_troubles(engine: &Engine) -> Vec<String> {
    let mut troubles = Vec::new();

    if let Some(fault) = engine.troubles().store_fault() {
        troubles.push(format!("the store cannot be written: {}", fault.error));
    }

    troubles.extend(engine.troubles().warnings().cloned());
    troubles
}

fn describe_failing(check: &CheckRow) -> String {
    let detail = check.detail.as_deref().unwrap_or_default();
    let failure = format!("check {} fails: {detail}", check.name);

    match &check.heal_fault {
        Some(fault) => format!("{failure}; its heal {fault}"),
        None => failure,
    }
}
