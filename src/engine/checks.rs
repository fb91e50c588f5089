//! Health checks, and their `heal`.

use std::collections::BTreeMap;

use super::effect::Purpose;
use super::exit::Status;
use super::jump::Jump;
use super::outbox::{Change, Outbox};
use super::processes::{EndedProcess, ProcessErrand};
use super::table::Table;
use crate::config::{Check, Config, Settings};
use crate::model::{AgentName, Changes, CheckRow, Fact, Time};

/// What one run of a check found.
pub struct CheckResult {
    pub ok: bool,
    pub detail: String,
}

/// How often a failing check has been healed, and when it may be again.
struct Heals {
    count: u32,
    allowed_at: Time,
}

/// What is going on for one check.
#[derive(Default)]
struct CheckState {
    /// When it is next run. None until the config has been started, and once it has left it.
    due: Option<Time>,
    is_running: bool,
    /// None while it passes.
    heals: Option<Heals>,
    /// How many of its heals are running. One from an earlier failure may be the server itself.
    running_heals: u32,
}

/// The checks of the config. A check never overlaps with itself, and a heal is not tried again
/// while one is running.
pub struct Checks {
    configured: BTreeMap<String, Check>,
    rows: Table<String, CheckRow>,
    states: BTreeMap<String, CheckState>,
    /// In a replay, the agent under whose name each check was logged.
    logged_agents: BTreeMap<String, AgentName>,
}

impl Checks {
    pub fn load(stored: Vec<CheckRow>) -> Self {
        let mut rows = Table::default();
        for row in stored {
            rows.load(row.name.clone(), row);
        }

        Self {
            configured: BTreeMap::new(),
            rows,
            states: BTreeMap::new(),
            logged_agents: BTreeMap::new(),
        }
    }

    pub fn get(&self, name: &str) -> Option<&CheckRow> {
        self.rows.get(name)
    }

    pub fn all(&self) -> impl Iterator<Item = &CheckRow> {
        self.rows.rows()
    }

    pub fn failing(&self) -> impl Iterator<Item = &CheckRow> {
        self.all().filter(|check| check.ok == Some(false))
    }

    /// The agent that a check bears on.
    pub fn agent_of(&self, check: &str) -> Option<&AgentName> {
        let logged = self.logged_agents.get(check);

        logged.or_else(|| self.configured.get(check)?.agent.as_ref())
    }

    /// When the next check is due that is not running.
    pub fn deadline(&self) -> Option<Time> {
        let resting = self.states.values().filter(|state| !state.is_running);

        resting.filter_map(|state| state.due).min()
    }

    /// Takes up what the config says of each check. None is run until [`Checks::schedule_all`].
    pub fn configure(&mut self, config: &Config) {
        self.configured = config.checks.clone();

        for state in self.states.values_mut() {
            state.due = None;
        }
    }

    /// Gives each check of the config a row, and drops the rows of those that have left it.
    pub fn list_configured(&mut self, config: &Config) {
        // A supervisor that has been given no config file says nothing of what has left it.
        if config.path.is_some() {
            let has_left = |row: &CheckRow| !config.checks.contains_key(&row.name);
            self.rows.remove_all(self.rows.keys_where(has_left));
        }

        for name in config.checks.keys() {
            if !self.rows.contains(name) {
                self.rows.insert(name.clone(), new_row(name));
            }
        }
    }

    /// Makes every check due, and lets every heal run again, since the config may have mended them.
    pub fn schedule_all(&mut self, now: Time) {
        for name in self.configured.keys() {
            let state = self.states.entry(name.clone()).or_default();
            state.due = Some(now);

            if let Some(heals) = &mut state.heals {
                heals.allowed_at = now;
            }
        }
    }

    /// Returns the checks that are due, and takes it that they are started.
    pub fn start_due(&mut self, now: Time) -> Vec<ProcessErrand> {
        let mut errands = Vec::new();

        for (name, check) in &self.configured {
            let Some(state) = self.states.get_mut(name) else {
                continue;
            };
            if state.is_running || state.due.is_none_or(|at| at > now) {
                continue;
            }

            state.is_running = true;
            state.due = Some(now + check.every);

            let purpose = Purpose::Check(name.clone());
            errands.push(ProcessErrand::new(purpose, name, check.task.clone()));
        }

        errands
    }

    /// Records how a check went, and returns its heal if that is to be started.
    pub fn check_ended(
        &mut self,
        name: &str,
        ended: &EndedProcess,
        out: &mut Outbox,
    ) -> Option<ProcessErrand> {
        self.states.get_mut(name)?.is_running = false;
        if !self.configured.contains_key(name) {
            return None;
        }

        let ok = ended.succeeded();
        let detail = if ok && !ended.process().is_request() {
            "passed".to_owned()
        } else {
            ended.describe()
        };
        self.record(name, CheckResult { ok, detail }, out);

        if ok {
            self.states.get_mut(name)?.heals = None;
            None
        } else {
            self.heal(name, out)
        }
    }

    /// Keeps a check's result, and logs it if it differs from the last.
    pub fn record(&mut self, name: &str, result: CheckResult, out: &mut Outbox) {
        let CheckResult { ok, detail } = result;
        let agent = self.agent_of(name).cloned();
        let row = self.rows.edit_or_insert(name.to_owned(), || new_row(name));

        let before = row.ok.replace(ok);
        row.detail = Some(detail.clone());
        row.checked_at = Some(out.now());

        if ok {
            row.failing_since = None;
            row.heal_fault = None;
        } else {
            row.failing_since.get_or_insert(out.now());
        }

        if before != Some(ok) {
            tracing::info!(check = name, ok, "a check changed");
            let name = name.to_owned();
            out.dated_fact(agent.as_ref(), Fact::Check { name, ok, detail }, out.now());
        }

        // A first pass is no news.
        let is_news = before.unwrap_or(true) != ok;
        match agent {
            Some(agent) => out.wake(&agent),
            None if is_news => out.announce(Change::Check(name.to_owned())),
            None => {}
        }
    }

    /// Records that a notice has arrived which showed a check as `told`.
    pub fn record_told(&mut self, told: &CheckRow) {
        if let Some(row) = self.rows.edit(&told.name) {
            row.told_failing = told.ok == Some(false);
        }
    }

    /// Takes a log's word for whom a check bears on.
    pub fn replay_agent(&mut self, check: &str, agent: &AgentName) {
        self.logged_agents.insert(check.to_owned(), agent.clone());
    }

    /// The heal of a check that has failed. One that did not help is tried ever less often.
    fn heal(&mut self, name: &str, out: &mut Outbox) -> Option<ProcessErrand> {
        let check = self.configured.get(name)?;
        let command = check.heal.clone()?;
        let state = self.states.get_mut(name)?;
        let mut count = 1;

        if let Some(heals) = &state.heals {
            let fault = "was started, and the check still fails".to_owned();
            self.rows.edit(name)?.heal_fault.get_or_insert(fault);

            if heals.allowed_at > out.now() || state.running_heals > 0 {
                return None;
            }
            count += heals.count;
        }

        let settings = Settings {
            timeout: None,
            backoff: check.every,
            ..check.task.settings.clone()
        };
        let allowed_at = out.now() + settings.backoff_after(count);

        state.heals = Some(Heals { count, allowed_at });
        state.running_heals += 1;

        let text = format!("check {name} failed, so its heal is run");
        out.note(check.agent.as_ref(), text);

        let purpose = Purpose::Heal(name.to_owned());
        Some(ProcessErrand {
            agent: check.agent.clone(),
            ..ProcessErrand::command(purpose, &format!("heal {name}"), command, settings)
        })
    }

    /// Records a heal that failed, while its check still does.
    pub fn heal_ended(&mut self, name: &str, ended: &EndedProcess, out: &mut Outbox) {
        if let Some(state) = self.states.get_mut(name) {
            state.running_heals = state.running_heals.saturating_sub(1);
        }

        let status = &ended.exit().status;
        let has_failed = !status.is_success() && *status != Status::Lost;

        if has_failed
            && let Some(row) = self.rows.edit(name)
            && row.ok == Some(false)
        {
            row.heal_fault = Some(ended.describe());
        }

        if let Some(agent) = self.agent_of(name) {
            out.wake(agent);
        }
    }

    /// Moves every wait with a clock that was set.
    pub fn follow_clock(&mut self, jump: Jump) {
        for state in self.states.values_mut() {
            jump.follow(&mut state.due);
            jump.follow(state.heals.as_mut().map(|heals| &mut heals.allowed_at));
        }

        for row in self.rows.edit_all() {
            jump.follow(&mut row.checked_at);
            jump.follow(&mut row.failing_since);
        }
    }

    pub fn mark_all_changed(&mut self) {
        self.rows.mark_all_changed();
    }

    pub fn save(&mut self, changes: &mut Changes) {
        self.rows
            .save(&mut changes.rows.checks, &mut changes.removed.checks);
    }
}

fn new_row(name: &str) -> CheckRow {
    CheckRow {
        name: name.to_owned(),
        ..CheckRow::default()
    }
}
