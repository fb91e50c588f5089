//! What the verdict rules remember of an agent's past.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use crate::model::aliases::{Span, Time};
use crate::model::amount::Spend;
use crate::model::event::Fault;
use crate::model::ids::FindingId;

/// The evidence on which an agent is judged.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct HealthHistory {
    /// When it last made progress.
    pub moved_at: Option<Time>,
    /// When the repository by which it is judged last changed, whatever the change was worth.
    pub changed_at: Option<Time>,
    pub barren: Option<BarrenWork>,
    pub effort: Effort,
    /// Reports, or rounds of scans that brought only reports, since there was work to do.
    pub report_rounds: u32,
    /// Ticks of a watched queue that brought only reports.
    pub report_ticks: u32,
    /// How the last of those ticks began.
    pub tick_began: Option<TickStart>,
    pub repeated: Option<Repeat>,
    /// For each metric, the successes in a row that left it where it was.
    pub unmoved: BTreeMap<String, Unmoved>,
    /// When a finding was last handled.
    pub handled_at: Option<Time>,
    pub failure: Option<Failure>,
    /// An error that it reported outside any run, and that no work has followed.
    pub stray_error: Option<Failure>,
    /// The failure of each scanner whose last scan failed.
    pub failed_scans: BTreeMap<String, Failure>,
    /// What the model said when it refused the agent's credentials.
    pub auth: Option<String>,
    pub holdup: Option<Holdup>,
    pub denied: Option<Denied>,
    pub asked: Option<Asked>,
    /// Its MCP servers that did not start, by name.
    pub servers_down: BTreeMap<String, ServerDown>,
}

/// The changes and runs since its last new work.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct BarrenWork {
    pub first_at: Time,
    pub last_at: Time,
    /// Changes that brought nothing new.
    pub changes: u32,
    /// Runs that changed nothing at all.
    pub empty_runs: u32,
    /// How many of those changes touched each file.
    pub files: BTreeMap<String, u32>,
}

impl BarrenWork {
    /// Returns its files, the most often changed first.
    pub fn most_changed(&self) -> Vec<&str> {
        let mut paths: Vec<&str> = self.files.keys().map(String::as_str).collect();
        paths.sort_by_key(|path| Reverse(self.files.get(*path)));

        paths
    }
}

/// The finding that began a watched queue's tick, and when.
#[derive(Clone, Debug, PartialEq)]
pub struct TickStart {
    pub finding: FindingId,
    pub at: Time,
}

/// What an agent has put in since its last outcome.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Effort {
    /// When its time without progress began, whether or not it has worked since.
    pub flat_since: Option<Time>,
    /// How long its progress files had stood still by then.
    pub flat_before: Span,
    /// When the present stretch of work began.
    pub since: Option<Time>,
    /// When it first worked in that stretch, other than to wrap up its last outcome.
    pub first: Option<Time>,
    /// When it last worked.
    pub last: Option<Time>,
    /// Stretches begun after a rest, with no outcome since.
    pub stretches: u32,
    /// The `spin_after` under which its work was found to be barren, if it was.
    pub barren_under: Option<Span>,
    pub steps: u64,
    pub runs: u64,
    pub spend: Spend,
}

/// A finding that was reported at `before`, and again at `at`.
#[derive(Clone, Debug, PartialEq)]
pub struct Repeat {
    pub finding: FindingId,
    pub before: Time,
    pub at: Time,
    /// How many such repeats there have been.
    pub count: u64,
}

/// Successes of an action, in a row, that left its metric where it was.
#[derive(Clone, Debug, PartialEq)]
pub struct Unmoved {
    pub action: String,
    pub count: u32,
    pub at: Time,
}

/// A run or a scan that failed.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Failure {
    pub at: Time,
    pub finding: Option<FindingId>,
    /// How it ended, with its last lines of stderr.
    pub what: String,
    pub misplaced: Option<Misplaced>,
    /// The folder that it ran in, if it complained of something that the wrong one would explain.
    pub folder: Option<String>,
    /// Another folder in which it had failed so before, with no success since.
    pub earlier_folder: Option<String>,
    /// When the run began, if its timeout ended it.
    pub timed_out_run_start: Option<Time>,
}

impl Failure {
    /// Returns the folder that it ran in, if that may be to blame.
    pub fn ran_in(&self) -> Option<&str> {
        let of_misplaced = self.misplaced.as_ref().map(|it| it.cwd.as_str());

        self.folder.as_deref().or(of_misplaced)
    }

    /// Returns this failure as the one that follows `last`.
    pub fn after(mut self, last: Option<&Self>) -> Self {
        if let Some(last) = last {
            let elsewhere = last.ran_in().filter(|it| Some(*it) != self.ran_in());

            self.earlier_folder = elsewhere
                .or(last.earlier_folder.as_deref())
                .map(String::from);
        }

        self
    }
}

/// A relative path that a run could not find, and the folder that has it.
#[derive(Clone, Debug, PartialEq)]
pub struct Misplaced {
    pub path: String,
    pub cwd: String,
    pub found_in: String,
}

/// The latest refusals of the agent's provider, all of one kind.
#[derive(Clone, Debug, PartialEq)]
pub struct Holdup {
    pub kind: HoldupKind,
    pub what: String,
    /// When the first of them came.
    pub since: Time,
    /// When the wait is over. `None` once the model has replied again.
    pub until: Option<Time>,
    /// No run starts before this. It is before `until` where a long wait is probed.
    pub next_try: Option<Time>,
    /// The runs in a row that it has ended.
    pub in_a_row: u32,
}

/// Why a provider refuses.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum HoldupKind {
    RateLimit,
    Outage,
    NoCredit,
}

impl HoldupKind {
    /// Returns the kind of a fault that is the provider's refusal.
    pub fn of(fault: Fault) -> Option<Self> {
        match fault {
            Fault::RateLimit => Some(Self::RateLimit),
            Fault::ProviderDown => Some(Self::Outage),
            Fault::OutOfCredit => Some(Self::NoCredit),
            Fault::Auth | Fault::Budget | Fault::Interrupted => None,
        }
    }
}

/// Tools that a run was refused without the operator being asked.
#[derive(Clone, Debug, PartialEq)]
pub struct Denied {
    pub tools: Vec<String>,
    pub run_started_at: Time,
    /// The run before it was denied too, and nothing has moved since.
    pub is_repeated: bool,
}

/// The question with which an unattended run ended.
#[derive(Clone, Debug, PartialEq)]
pub struct Asked {
    pub question: String,
    pub run_started_at: Time,
    /// The run before it asked too, and nothing has moved since.
    pub is_repeated: bool,
}

/// The latest report that an MCP server did not start.
#[derive(Clone, Debug, PartialEq)]
pub struct ServerDown {
    pub at: Time,
    pub why: Option<String>,
}
