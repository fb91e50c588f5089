//! Health checks and their `heal`.

use std::collections::{BTreeMap, BTreeSet};

use super::process::Process;
use super::table::Table;
use super::world::World;
use super::{Exit, Launch, Purpose, Status};
use crate::config::{Program, Settings, Task};
use crate::model::AgentName;
use crate::model::*;

#[derive(Default)]
pub struct Checks {
    pub rows: Table<String, CheckRow>,
    due: BTreeMap<String, Time>,
    running: BTreeSet<String>,
    /// For a failing check: how often it has been healed, and when it may be again.
    heals: BTreeMap<String, (u32, Time)>,
    /// In a replay, the agent that each check bears on.
    pub replayed: BTreeMap<String, AgentName>,
}

impl Checks {
    pub fn shift(&mut self, by: Span) {
        for at in self
            .due
            .values_mut()
            .chain(self.heals.values_mut().map(|(_, at)| at))
        {
            *at += by;
        }
    }
}

impl World {
    pub fn check_agent(&self, check: &str) -> Option<&str> {
        self.checks
            .replayed
            .get(check)
            .or_else(|| self.config.checks.get(check)?.agent.as_ref())
            .map(AgentName::as_str)
    }

    pub fn configure_checks(&mut self) {
        let config = self.config.clone();
        let gone: Vec<String> = self
            .checks
            .rows
            .keys()
            .filter(|name| !config.checks.contains_key(*name))
            .cloned()
            .collect();
        for name in gone.iter().filter(|_| config.path.is_some()) {
            self.checks.rows.remove(name);
        }
        for name in config
            .checks
            .keys()
            .filter(|name| !self.checks.rows.contains_key(*name))
            .collect::<Vec<_>>()
        {
            self.checks.rows.insert(
                name.clone(),
                CheckRow {
                    name: name.clone(),
                    ..CheckRow::default()
                },
            );
        }
        self.checks.due = config
            .checks
            .keys()
            .filter(|_| self.up)
            .map(|name| (name.clone(), self.now))
            .collect();
        for (_, at) in self.checks.heals.values_mut() {
            *at = self.now;
        }
    }

    pub fn checks_deadline(&self) -> Option<Time> {
        self.checks
            .due
            .iter()
            .filter(|(name, _)| !self.checks.running.contains(*name))
            .map(|(_, at)| *at)
            .min()
    }

    pub fn tend_checks(&mut self) {
        if !self.acts() || self.checks_deadline().is_none_or(|at| at > self.now) {
            return;
        }
        for (name, check) in &self.config.clone().checks {
            if self.checks.due.get(name).is_some_and(|at| *at <= self.now)
                && self.checks.running.insert(name.clone())
            {
                self.checks.due.insert(name.clone(), self.now + check.every);
                self.launch(
                    None,
                    Launch::new(Purpose::Check(name.clone()), name, check.task.clone()),
                );
            }
        }
    }

    pub fn check_ended(&mut self, name: &str, process: &Process, exit: &Exit) {
        self.checks.running.remove(name);
        if !self.acts() || !self.config.checks.contains_key(name) {
            return;
        }
        let ok = process.succeeded(exit);
        self.record_check(
            name,
            ok,
            if ok && !process.is_request {
                "passed".into()
            } else {
                process.epitaph(exit)
            },
        );
        if ok {
            self.checks.heals.remove(name);
        } else {
            self.heal(name);
        }
    }

    pub fn record_check(&mut self, name: &str, ok: bool, detail: String) {
        let agent = self.check_agent(name).map(AgentName::from);
        let row = self.checks.rows.edit_or_insert(name, || CheckRow {
            name: name.into(),
            ..CheckRow::default()
        });
        let before = row.ok.replace(ok);
        if agent.is_none() && before.unwrap_or(true) != ok {
            self.notices.check_changed(name);
        }
        (row.detail, row.checked_at) = (Some(detail.clone()), Some(self.now));
        row.failing_since = row.failing_since.or(Some(self.now)).filter(|_| !ok);
        row.heal_fault.take_if(|_| ok);
        if before != Some(ok) {
            self.fact(
                agent.as_ref(),
                Fact::Check {
                    name: name.into(),
                    ok,
                    detail,
                },
            );
        }
        if let Some(agent) = agent {
            self.touch(&agent);
        }
    }

    /// A heal that did not help is tried again ever less often, and not while its last try is running.
    fn heal(&mut self, name: &str) {
        let Some((check, heal)) = self
            .config
            .checks
            .get(name)
            .and_then(|it| Some((it.clone(), it.heal.clone()?)))
        else {
            return;
        };
        let (count, allowed_at) = self
            .checks
            .heals
            .get(name)
            .copied()
            .unwrap_or((0, self.now));
        let purpose = Purpose::Heal(name.into());
        let is_healing = count > 0
            && self
                .processes
                .values()
                .any(|process| process.purpose == purpose);
        if let Some(row) = self.checks.rows.edit(name).filter(|_| count > 0) {
            row.heal_fault
                .get_or_insert("was started, and the check still fails".into());
        }
        if allowed_at > self.now || is_healing {
            return;
        }
        let settings = Settings {
            timeout: None,
            backoff: check.every,
            ..check.task.settings
        };
        self.checks.heals.insert(
            name.into(),
            (count + 1, self.now + settings.backoff_after(count + 1)),
        );
        self.note(
            check.agent.as_deref().map(Into::into).as_ref(),
            format!("check {name} failed, so its heal is run"),
        );
        self.launch(
            None,
            Launch {
                agent: check.agent,
                ..Launch::new(
                    purpose,
                    format!("heal {name}"),
                    Task::new(Program::Command(heal), settings),
                )
            },
        );
    }

    pub fn heal_ended(&mut self, name: &str, process: &Process, exit: &Exit) {
        let has_failed = !exit.status.is_success() && exit.status != Status::Lost;
        if let Some(row) = self
            .checks
            .rows
            .edit(name)
            .filter(|row| has_failed && row.ok == Some(false))
        {
            row.heal_fault = Some(process.epitaph(exit));
        }
        if let Some(agent) = self.check_agent(name).map(String::from) {
            self.touch(&agent);
        }
    }
}
