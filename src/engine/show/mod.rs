//! The engine's state as others see it. Live, offline and replayed consoles all get it from here.

mod activity;
mod budgets;
mod entries;
mod view;

pub use activity::for_feed;
pub use view::Viewer;

use super::Engine;
use super::agent::Agent;
use crate::api::*;
use crate::model::*;

impl Engine {
    fn shown(&self) -> impl Iterator<Item = &Agent> {
        self.listed.iter().filter_map(|name| self.agents.get(name))
    }

    pub fn now(&self) -> Time {
        self.world.now
    }

    pub fn pause(&self, id: PauseId) -> Option<PauseEntry> {
        self.world
            .pauses
            .rows
            .get(&id)
            .map(|pause| self.world.pause_entry(pause))
    }

    /// The pause as its agent must get it back, which for edited input is not how it is shown.
    pub fn pause_row(&self, id: PauseId) -> Option<&PauseRow> {
        self.world.pauses.rows.get(&id)
    }

    /// The run under which this one's stderr is kept.
    pub fn tail_of(&self, run: RunId) -> Option<RunId> {
        self.world.runs.get(&run)?.tail
    }

    /// Each agent's verdict, and the number of pauses there have been: what a replay stops for.
    pub fn moment(&self) -> (PauseId, Vec<Verdict>) {
        (
            self.world.meta.last_pause,
            self.shown().map(|agent| agent.judgement.verdict).collect(),
        )
    }

    pub fn snapshot(&self, pid: Option<u32>) -> Snapshot {
        Snapshot {
            findings: self.shown().flat_map(Agent::finding_entries).collect(),
            ..self.summary(pid)
        }
    }

    /// The snapshot without its findings, which are most of it.
    pub fn summary(&self, pid: Option<u32>) -> Snapshot {
        let world = &self.world;
        let configured = world
            .config
            .budgets
            .keys()
            .flat_map(|name| self.budget_entries(name, None));
        let check = |row: &CheckRow| CheckEntry {
            name: row.name.clone(),
            ok: row.ok,
            detail: row.detail.clone(),
            agent: world
                .check_agent(&row.name)
                .map(String::from)
                .map(Into::into),
            checked_at: row.checked_at,
        };
        Snapshot {
            supervisor: pid.map(|pid| SupervisorEntry { pid }),
            now: world.now,
            calendar: *world.calendar(),
            agents: self.shown().map(|agent| agent.entry(world)).collect(),
            pauses: world
                .pauses
                .rows
                .values()
                .map(|pause| world.pause_entry(pause))
                .collect(),
            findings: Vec::new(),
            budgets: configured
                .chain(
                    self.shown()
                        .flat_map(|agent| agent.own_budget_entries(world.now)),
                )
                .collect(),
            metrics: self
                .shown()
                .flat_map(|agent| {
                    agent
                        .metrics
                        .values()
                        .map(|row| agent.metric_entry(row, world))
                })
                .collect(),
            runs: world.runs.values().map(RunEntry::from).collect(),
            checks: world.checks.rows.values().map(check).collect(),
            warnings: self.warnings(),
            fleet: None,
        }
    }

    fn warnings(&self) -> Vec<String> {
        let world = &self.world;
        let store = world
            .store_fault
            .iter()
            .map(|(error, _)| format!("the store cannot be written: {error}"));
        let stray =
            world.checks.rows.values().filter(|check| {
                check.ok == Some(false) && world.check_agent(&check.name).is_none()
            });
        let checks = stray.map(|check| {
            let heal = check
                .heal_fault
                .as_ref()
                .map_or(String::new(), |fault| format!("; its heal {fault}"));
            format!(
                "check {} fails: {}{heal}",
                check.name,
                check.detail.as_deref().unwrap_or_default()
            )
        });
        store
            .chain(world.warnings.values().cloned())
            .chain(checks)
            .chain(world.stray_flaws().map(|cause| cause.sentence()))
            .collect()
    }
}
