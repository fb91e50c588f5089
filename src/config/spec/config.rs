//! The whole config.

use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::Arc;

use chrono::NaiveTime;

use super::agent::AgentSpec;
use super::budget::Budget;
use super::check::Check;
use super::console::ConsoleOptions;
use super::endpoint::Endpoint;
use super::fleet::Fleet;
use super::notify::{Notify, Recipient};
use super::prices::Prices;
use super::task::Task;
use crate::model::{Calendar, RuleTerms, Span};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Config {
    /// The file that it was read from, if there was one.
    pub path: Option<PathBuf>,
    /// Where relative paths start: the file's folder, or else the home folder.
    pub folder: PathBuf,
    pub calendar: Calendar,
    /// How long events, runs, pauses and the data for `diff` are kept.
    pub retention: Span,
    /// Variables to mask, beside those whose names give them away.
    pub secrets: Vec<String>,
    /// Whether this user's other sessions are listed, as by `dogwatch discover`.
    pub discover: bool,
    pub report_at: Option<NaiveTime>,
    pub report_command: Option<Task>,
    pub report_url: Option<Recipient>,
    pub notify: Option<Notify>,
    pub budgets: BTreeMap<String, Budget>,
    pub prices: Prices,
    /// In the order of the file.
    pub agents: Vec<Arc<AgentSpec>>,
    pub checks: BTreeMap<String, Check>,
    /// As they are written. Those in force are the engine's.
    pub rules: Vec<RuleTerms>,
    pub console: ConsoleOptions,
    /// The keys for each of the console's actions, as written. The console checks them.
    pub keys: BTreeMap<String, Vec<String>>,
    pub fleet: Option<Fleet>,
    /// Where the metrics are served.
    pub prometheus: Option<SocketAddr>,
}

impl Config {
    pub fn agent(&self, name: &str) -> Option<&Arc<AgentSpec>> {
        self.agents.iter().find(|agent| agent.name == name)
    }

    /// Returns its own file and every pinned one. No rule lets an agent edit these.
    pub fn guarded_files(&self) -> Vec<PathBuf> {
        let pins = self.agents.iter().flat_map(|agent| &agent.pins);

        self.path.iter().chain(pins).cloned().collect()
    }

    /// Returns all that is sent notices or reports, each under the name of its table.
    pub fn own_tasks(&self) -> impl Iterator<Item = (&'static str, &Task)> {
        let notify = self.notify.iter().map(|it| &it.recipient.task);
        let report_url = self.report_url.iter().map(|it| &it.task);
        let report = self.report_command.iter().chain(report_url);

        let notify = notify.map(|task| ("[notify]", task));
        notify.chain(report.map(|task| ("[report]", task)))
    }

    /// Returns the topic to which the phone's buttons post.
    pub fn replies(&self) -> Option<&Endpoint> {
        self.notify.as_ref()?.replies.as_ref()
    }
}
