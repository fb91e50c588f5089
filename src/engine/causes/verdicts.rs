//! Each agent's verdict: its rules' causes, weighed against what it is doing.

use std::collections::BTreeMap;
use std::mem;

use super::case::Case;
use super::occupation::{self, Occupation};
use super::rules::{self, Basis, Entry};
use crate::engine::mask::Mask;
use crate::engine::observation::Observation;
use crate::engine::outbox::{Change, Outbox};
use crate::model::{AgentName, Cause, CauseCode, Fact, Origin, Span, Verdict};

/// Evidence quotes ages, so it is rewritten this often.
const REFRESH: Span = Span::minutes(1);

/// A verdict and its causes, the worst first.
#[derive(Debug)]
pub struct Judgement {
    pub verdict: Verdict,
    pub causes: Vec<Cause>,
    /// It is idle in spite of recent progress, because nothing more will be run for it.
    pub has_come_to_rest: bool,
}

impl Judgement {
    /// Whether it is a pause that the agent waits on, and not a cause.
    pub fn is_waiting_on_a_pause(&self) -> bool {
        let worst = self.causes.first().and_then(|cause| cause.verdict);

        self.verdict == Verdict::Waiting && worst != Some(Verdict::Waiting)
    }

    /// Whether no run can start until the operator has mended something.
    pub fn is_at_dead_end(&self) -> bool {
        self.causes.iter().any(|cause| {
            let bars_runs = matches!(
                cause.code,
                CauseCode::BudgetSpent
                    | CauseCode::SpendUnknown
                    | CauseCode::GoalCheckBroken
                    | CauseCode::SessionUnavailable
            );

            bars_runs && cause.verdict == Some(Verdict::Blocked)
        })
    }

    /// The first cause by which a budget keeps the agent from starting a run.
    pub fn budget_hindrance(&self) -> Option<&Cause> {
        self.causes.iter().find(|cause| {
            let is_about_budget = matches!(
                cause.code,
                CauseCode::BudgetSpent | CauseCode::SpendUnknown | CauseCode::CostExceedsLimit
            );

            is_about_budget && cause.verdict.is_some()
        })
    }
}

/// What stands for an agent until it is first judged.
const UNJUDGED: Judgement = Judgement {
    verdict: Verdict::Idle,
    causes: Vec::new(),
    has_come_to_rest: false,
};

/// What is kept for one agent.
struct VerdictRecord {
    rules: Vec<Entry>,
    judgement: Judgement,
    /// In a replay: the causes that the log's own supervisor last gave.
    causes_from_log: Vec<Cause>,
    /// In a replay: that supervisor last called it idle, and no run has begun since.
    is_idle_in_log: bool,
}

impl VerdictRecord {
    fn new() -> Self {
        Self {
            rules: rules::all(),
            judgement: UNJUDGED,
            causes_from_log: Vec::new(),
            is_idle_in_log: false,
        }
    }
}

/// Every agent's rules and latest judgement. A change that is news is logged.
#[derive(Default)]
pub struct Verdicts {
    records: BTreeMap<AgentName, VerdictRecord>,
}

impl Verdicts {
    pub fn of(&self, agent: &str) -> &Judgement {
        static STAND_IN: Judgement = UNJUDGED;

        match self.records.get(agent) {
            Some(record) => &record.judgement,
            None => &STAND_IN,
        }
    }

    /// What one of the agent's rules says now, without waiting for its next judgement.
    pub fn evidence(&self, code: &CauseCode, case: &Case) -> Option<String> {
        let record = self.records.get(case.agent.name())?;
        let entry = record.rules.iter().find(|entry| entry.code == *code)?;
        let first = entry.rule.judge(case).into_iter().next()?;

        Some(first.into_text())
    }

    /// Tells each of the agent's rules.
    pub fn observe(&mut self, agent: &AgentName, observation: &Observation) {
        let record = self.record(agent);

        for entry in &mut record.rules {
            entry.rule.observe(observation);
        }

        if let Observation::RunStarted = observation {
            record.is_idle_in_log = false;
        }
    }

    /// Applies the agent's rules, and weighs what they find.
    pub fn judge(&self, case: &Case, mask: &Mask) -> Judgement {
        let record = self.records.get(case.agent.name());
        let causes = match record {
            Some(record) => find_causes(record, case, mask),
            None => find_causes(&VerdictRecord::new(), case, mask),
        };

        let is_idle_in_log = record.is_some_and(|record| record.is_idle_in_log);
        let occupation = match occupation::of(case) {
            Occupation::BetweenRuns if is_idle_in_log => Occupation::AtRest,
            seen => seen,
        };
        let verdict = verdict_for(&causes, occupation, case);

        if !causes.is_empty() && case.duty.acts() {
            case.alarm.ring_at(case.now() + REFRESH);
        }

        Judgement {
            verdict,
            causes,
            has_come_to_rest: verdict == Verdict::Idle && case.has_moved_lately(),
        }
    }

    /// Keeps an agent's new judgement.
    pub fn update(&mut self, agent: &AgentName, judgement: Judgement, out: &mut Outbox) {
        let verdict = judgement.verdict;
        let record = self.record(agent);
        let before = mem::replace(&mut record.judgement, judgement);

        if is_worth_logging(&before, &record.judgement) {
            let causes = record.judgement.causes.clone();
            let first_code = causes.first().map(|cause| cause.code.as_str());

            tracing::info!(%agent, %verdict, cause = first_code, "a verdict changed");
            out.fact(agent, Fact::Verdict { verdict, causes });
        }
        if before.verdict != verdict || fault_codes(&before).ne(fault_codes(&record.judgement)) {
            out.announce(Change::Verdict(agent.clone()));
        }
    }

    /// Keeps the judgement that a replayed log gives an agent.
    pub fn replay_judgement(&mut self, agent: &AgentName, verdict: Verdict, causes: Vec<Cause>) {
        let record = self.record(agent);

        record.causes_from_log = causes;
        record.is_idle_in_log = verdict == Verdict::Idle;
    }

    /// Drops the causes from a replayed log, since the supervisor that saw them has gone.
    pub fn forget_logged_causes(&mut self) {
        for record in self.records.values_mut() {
            record.causes_from_log.clear();
        }
    }

    pub fn forget_agent(&mut self, agent: &AgentName) {
        self.records.remove(agent);
    }

    fn record(&mut self, agent: &AgentName) -> &mut VerdictRecord {
        self.records
            .entry(agent.clone())
            .or_insert_with(VerdictRecord::new)
    }
}

/// Every cause that holds, the worst first.
fn find_causes(record: &VerdictRecord, case: &Case, mask: &Mask) -> Vec<Cause> {
    let mut causes = Vec::new();

    for entry in record.rules.iter().filter(|entry| applies(entry, case)) {
        for evidence in entry.rule.judge(case) {
            causes.push(evidence.into_cause(entry.code.clone(), entry.verdict, mask));
        }
    }

    let is_unseen = |logged: &&Cause| {
        let is_same = |it: &Cause| it.code == logged.code && it.rank() <= logged.rank();
        let is_found = causes.iter().any(is_same);

        !is_found && only_a_supervisor_sees(logged, record, case)
    };
    let unseen = record.causes_from_log.iter().filter(is_unseen);
    let unseen: Vec<Cause> = unseen.cloned().collect();

    causes.extend(unseen);
    causes.sort_by_key(Cause::rank);
    causes
}

/// A person is at a discovered session, and judges its progress. One that has ended has no faults.
fn applies(entry: &Entry, case: &Case) -> bool {
    let lifecycle = case.agent.lifecycle();

    match lifecycle.origin() {
        Origin::Discovered => lifecycle.is_listed() && entry.verdict != Verdict::Spinning,
        Origin::Config | Origin::Run | Origin::Watch | Origin::Seen => true,
    }
}

fn only_a_supervisor_sees(logged: &Cause, record: &VerdictRecord, case: &Case) -> bool {
    // Only the config tells that an agent is watched by its metrics, and so need not be at work.
    // Only the disk tells that its files were stale from the start.
    if logged.code == CauseCode::NoProgress {
        let is_short_of_goal = case.agent.metrics().goals_met() == Some(false);

        return case.history().effort.last.is_none()
            || case.history().moved_at.is_none()
            || (is_short_of_goal && !case.has_moved_lately());
    }

    let gives_it = |entry: &&Entry| {
        entry.code == logged.code && logged.verdict.is_none_or(|it| it == entry.verdict)
    };

    let mut rules = record.rules.iter().filter(gives_it);
    rules.any(|entry| entry.basis == Basis::Supervisor)
}

/// The first verdict that applies.
fn verdict_for(causes: &[Cause], occupation: Occupation, case: &Case) -> Verdict {
    if case.is_waiting() {
        return Verdict::Waiting;
    }
    if case.agent.lifecycle().is_held() {
        return Verdict::Held;
    }
    if let Some(verdict) = causes.first().and_then(|cause| cause.verdict) {
        return verdict;
    }

    match occupation {
        Occupation::Busy | Occupation::BetweenRuns if case.has_moved_lately() => Verdict::Working,
        Occupation::Busy => Verdict::Active,
        Occupation::BetweenRuns | Occupation::AtRest => Verdict::Idle,
        Occupation::Finished => Verdict::Done,
    }
}

/// The codes of the causes that need attention.
fn fault_codes(judgement: &Judgement) -> impl Iterator<Item = &CauseCode> {
    let faults = judgement.causes.iter().filter(|it| it.needs_attention());

    faults.map(|cause| &cause.code)
}

/// Whether a new judgement is worth a line in the log.
///
/// Busy and idle alternate all day, and the log already tells of each run and pause.
fn is_worth_logging(before: &Judgement, after: &Judgement) -> bool {
    let codes_before = before.causes.iter().map(|cause| &cause.code);
    let codes_after = after.causes.iter().map(|cause| &cause.code);
    if codes_before.ne(codes_after) {
        return true;
    }

    // Nothing else in the log would keep a replay from calling it working.
    if after.has_come_to_rest && !before.has_come_to_rest {
        return true;
    }

    let is_routine = |verdict| matches!(verdict, Verdict::Active | Verdict::Idle);
    let is_about_a_pause = before.verdict == Verdict::Waiting || after.verdict == Verdict::Waiting;
    let stays_routine = is_routine(before.verdict) && is_routine(after.verdict);

    before.verdict != after.verdict && !is_about_a_pause && !stays_routine
}
