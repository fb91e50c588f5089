//! An agent's probes of its files and metric commands, and the faults that they last found.

use std::collections::BTreeMap;

use super::probe_parts::{Freshness, PartResult, PartsOut, ProbeOccasion, ProbePart};
use crate::config::{AgentSpec, MetricSource};
use crate::engine::alarm::Alarm;
use crate::engine::jump::Jump;
use crate::model::{AgentRow, ConfigPart, Flaw, PathKind, Problem, RepositoryLook, Span, Time};

/// Metrics are read this many times within `spin_after`, so that no movement is missed.
const READINGS_PER_SPIN_AFTER: i32 = 3;
const SHORTEST_READING_GAP: Span = Span::milliseconds(500);
const LONGEST_READING_GAP: Span = Span::minutes(1);

/// A flaw or an unreadable metric is looked at more often, so that its cause clears soon after it is
/// mended.
const RECHECK_EVERY: Span = Span::seconds(5);

/// A document that is written without pause must not keep a probe out for good, since runs wait for that.
const REST_BETWEEN_PROBES: Span = Span::milliseconds(200);

/// How much a probe looks at.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Depth {
    Files,
    FilesAndCommands,
}

/// What the last probe made of the agent's repository.
#[derive(Default)]
enum RepositorySight {
    #[default]
    NotSeen,
    Read,
    Unreadable(Problem),
}

/// Whether a part of a probe is to be begun.
#[derive(Clone, Copy, PartialEq)]
pub enum PartStart {
    Begin,
    /// It has yet to answer an earlier probe.
    StillOut,
}

/// An agent waits for one probe at a time. A part that takes too long is left out of the next.
#[derive(Default)]
pub struct Probes {
    requested: Option<Depth>,
    parts: PartsOut,
    probed_at: Option<Time>,
    /// When the last probe of the files gave its result.
    files_read_at: Option<Time>,
    /// A document has changed since the last probe was begun.
    has_changed_documents: bool,
    /// When the last probe that ran the commands too was begun.
    measured_at: Option<Time>,
    /// A run has ended, and no probe has followed it yet.
    lags_behind_run: bool,
    flaws: Vec<Flaw>,
    awaits_own_work: bool,
    /// Why each metric could not be read.
    unreadable: BTreeMap<String, Problem>,
    /// Whether its progress is counted from a repository.
    counts_git: bool,
    repository: RepositorySight,
    repository_name: Option<String>,
}

impl Probes {
    pub fn load(row: &AgentRow) -> Self {
        Self {
            repository_name: row.repository.clone(),
            ..Self::default()
        }
    }

    /// Whether no probe is awaited or asked for.
    pub fn are_done(&self) -> bool {
        self.requested.is_none() && !self.parts.is_any_awaited()
    }

    pub fn parts_out(&self) -> &PartsOut {
        &self.parts
    }

    /// Whether what a metric is read from has yet to answer.
    pub fn owes_reading_of(&self, metric: &str) -> bool {
        let command = ProbePart::Command(metric.to_owned());

        self.parts.has(&ProbePart::Files) || self.parts.has(&command)
    }

    /// Whether what the last run changed has yet to be read.
    pub fn lags_behind_run(&self) -> bool {
        self.lags_behind_run
    }

    pub fn flaws(&self) -> &[Flaw] {
        &self.flaws
    }

    pub fn unreadable(&self) -> &BTreeMap<String, Problem> {
        &self.unreadable
    }

    pub fn counts_git(&self) -> bool {
        self.counts_git
    }

    /// Whether the last probe found a repository, even one that it could not read.
    pub fn has_repository(&self) -> bool {
        !matches!(self.repository, RepositorySight::NotSeen)
    }

    /// Why the last probe could not read its repository.
    pub fn git_fault(&self) -> Option<&Problem> {
        match &self.repository {
            RepositorySight::Unreadable(why) => Some(why),
            RepositorySight::NotSeen | RepositorySight::Read => None,
        }
    }

    /// The name of the top folder of the repository that it works in.
    pub fn repository_name(&self) -> Option<&str> {
        self.repository_name.as_deref()
    }

    pub fn set_repository_name(&mut self, name: Option<String>) {
        self.repository_name = name;
    }

    pub fn note_repository(&mut self, look: &RepositoryLook) {
        self.repository = match (&look.git, &look.git_fault) {
            (_, Some(why)) => RepositorySight::Unreadable(why.clone()),
            (Some(_), None) => RepositorySight::Read,
            (None, None) => RepositorySight::NotSeen,
        };
    }

    /// Names a path that this part of the agent needs and lacks. Every part needs the pins, and
    /// its own `before`.
    pub fn missing_for(&self, part: &ConfigPart) -> Option<String> {
        for flaw in &self.flaws {
            if let Flaw::Missing {
                owner,
                kind,
                path,
                unusable,
                ..
            } = flaw
                && (owner == part || owner.is_before_of(part) || *kind == PathKind::Pin)
            {
                return Some(match unusable {
                    Some(why) => format!("the {kind} {path} cannot be used: {why}"),
                    None => format!("the {kind} {path} is missing"),
                });
            }
        }

        None
    }

    /// Whether its `until` lacks a file that its prompt asks it to write.
    pub fn awaits_own_work(&self) -> bool {
        self.awaits_own_work
    }

    pub fn set_awaits_own_work(&mut self, awaits_own_work: bool) {
        self.awaits_own_work = awaits_own_work;
    }

    /// Whether the program or the script of its own task's `before` is missing.
    pub fn lacks_before(&self) -> bool {
        let mut checks = self.flaws.iter().filter_map(Flaw::broken_check);

        checks.any(|check| check.is_before_of(&ConfigPart::Agent))
    }

    /// Asks for another look at the files, if the last is old enough for a fault to have been mended.
    pub fn recheck_if_due(&mut self, alarm: &Alarm) {
        if !self.parts.is_any_awaited() && is_due(self.probed_at, RECHECK_EVERY, alarm) {
            self.request(Depth::Files);
        }
    }

    pub fn request(&mut self, depth: Depth) {
        self.requested = self.requested.max(Some(depth));
    }

    /// Has the files probed soon.
    pub fn documents_changed(&mut self) {
        self.has_changed_documents = true;
    }

    /// How often an agent's metrics are read.
    pub fn reading_gap(spec: &AgentSpec) -> Span {
        let gap = spec.settings.spin_after / READINGS_PER_SPIN_AFTER;

        gap.clamp(SHORTEST_READING_GAP, LONGEST_READING_GAP)
    }

    /// Whether the spec has a metric that we must read, from a file or a command.
    pub fn has_polled_metrics(spec: &AgentSpec) -> bool {
        let mut metrics = spec.metrics.values();

        metrics.any(|metric| metric.source != MetricSource::Events)
    }

    /// Returns the probe that is requested or due, if none is awaited, and takes it that it is begun.
    ///
    /// `read_every` is how often the metrics are read, if there are any to read.
    pub fn begin_if_due(&mut self, read_every: Option<Span>, alarm: &Alarm) -> Option<Depth> {
        if self.parts.is_any_awaited() {
            return None;
        }
        if self.requested.is_none() {
            self.lags_behind_run = false;
        }

        let has_faults = !self.flaws.is_empty() || !self.unreadable.is_empty();
        if read_every.is_some_and(|gap| is_due(self.measured_at, gap, alarm)) {
            self.request(Depth::FilesAndCommands);
        } else if has_faults {
            self.recheck_if_due(alarm);
        }

        if self.has_changed_documents && is_due(self.files_read_at, REST_BETWEEN_PROBES, alarm) {
            self.request(Depth::Files);
        }

        let depth = self.requested.take()?;
        self.has_changed_documents = false;
        self.probed_at = Some(alarm.now());
        if depth == Depth::FilesAndCommands {
            self.measured_at = Some(alarm.now());
        }

        Some(depth)
    }

    /// Makes a part one of the probe that is being begun.
    pub fn add_part(&mut self, part: ProbePart, now: Time) -> PartStart {
        let occasion = if self.lags_behind_run {
            ProbeOccasion::AfterRun
        } else {
            ProbeOccasion::Routine
        };

        if self.parts.has(&part) {
            self.parts.miss(&part, occasion, now);
            return PartStart::StillOut;
        }

        self.parts.begin(part, occasion, now);
        PartStart::Begin
    }

    /// Has runs wait for the files, however long they take.
    pub fn insist_on_files(&mut self) {
        self.parts.insist_on(&ProbePart::Files);
    }

    pub fn follow_clock(&mut self, jump: Jump) {
        self.parts.follow_clock(jump);
    }

    pub fn give_up_if_due(&mut self, alarm: &Alarm) {
        self.parts.give_up_if_due(alarm);
    }

    /// Records that a part has given its result. One that has missed the end of a run is asked again.
    pub fn part_ended(&mut self, part: &ProbePart, result: PartResult) {
        if self.parts.end(part, result) == Freshness::Stale {
            self.request(Depth::FilesAndCommands);
        }
    }

    /// Keeps the flaws that a probe of the files has found.
    pub fn files_read(&mut self, flaws: Vec<Flaw>, now: Time) {
        self.part_ended(&ProbePart::Files, PartResult::Given);
        self.files_read_at = Some(now);
        self.flaws = flaws;
    }

    pub fn set_counts_git(&mut self, counts_git: bool) {
        self.counts_git = counts_git;
    }

    pub fn mark_unreadable(&mut self, metric: &str, why: Problem) {
        self.unreadable.insert(metric.to_owned(), why);
    }

    pub fn mark_readable(&mut self, metric: &str) {
        self.unreadable.remove(metric);
    }

    /// Drops the faults of metrics that have left the spec.
    pub fn forget_undeclared(&mut self, spec: &AgentSpec) {
        self.unreadable
            .retain(|name, _| spec.metrics.contains_key(name));
    }

    pub fn run_ended(&mut self) {
        self.lags_behind_run = true;
        self.parts.run_ended();
    }

    /// Records that no probe will follow the last run, since this supervisor starts none.
    pub fn give_up_on_run(&mut self) {
        self.lags_behind_run = false;
    }
}

/// Whether `gap` has passed since `last`. It has if there was no last time, or the clock was set back.
fn is_due(last: Option<Time>, gap: Span, alarm: &Alarm) -> bool {
    last.is_none_or(|last| last > alarm.now() || alarm.has_passed(last + gap))
}
