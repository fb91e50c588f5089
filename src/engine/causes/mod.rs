//! Verdicts. Each cause is one small rule, and the table below is the only place that lists them.

mod blocked;
mod failing;
mod offline;
mod setup;
mod spinning;
mod stalled;
mod throttled;

use super::agent::Agent;
use super::table::Alarm;
use super::world::World;
use crate::config::Kind;
use crate::model::Verdict::*;
use crate::model::*;

/// Evidence quotes ages, so it is rewritten this often.
const REFRESH: Span = Span::minutes(1);

type Rule = fn(&Case) -> Vec<Said>;

/// Within a verdict, the more specific cause comes first, because the first is the one on screen.
const RULES: &[(CauseCode, Verdict, Rule)] = &[
    (CauseCode::Unreachable, Offline, offline::unreachable),
    (CauseCode::Overdue, Offline, offline::overdue),
    (CauseCode::MissingPath, Blocked, setup::missing_path),
    (
        CauseCode::CostExceedsLimit,
        Blocked,
        setup::cost_exceeds_limit,
    ),
    (CauseCode::SpendUnknown, Blocked, setup::spend_unknown),
    (
        CauseCode::PlaceholderSecret,
        Blocked,
        setup::placeholder_secret,
    ),
    (CauseCode::UnknownAction, Blocked, blocked::unknown_action),
    (CauseCode::QueueStuck, Blocked, blocked::queue_stuck),
    (CauseCode::AuthFailed, Blocked, blocked::auth_failed),
    (
        CauseCode::PermissionDenied,
        Blocked,
        blocked::permission_denied,
    ),
    (CauseCode::StoreFailing, Failing, failing::store_failing),
    (CauseCode::HealBroken, Failing, failing::heal_broken),
    (CauseCode::CheckFailing, Failing, failing::check_failing),
    (CauseCode::RunFailed, Failing, failing::run_failed),
    (
        CauseCode::MetricUnreadable,
        Failing,
        failing::metric_unreadable,
    ),
    (CauseCode::StdinWait, Stalled, stalled::stdin_wait),
    (CauseCode::PipeBlocked, Stalled, stalled::pipe_blocked),
    (CauseCode::Silent, Stalled, stalled::silent),
    (CauseCode::StepLoop, Spinning, spinning::step_loop),
    (
        CauseCode::ProgressNotWritten,
        Spinning,
        spinning::progress_not_written,
    ),
    (
        CauseCode::FailureNotRetried,
        Spinning,
        spinning::failure_not_retried,
    ),
    (CauseCode::ReportOnly, Spinning, spinning::report_only),
    (
        CauseCode::RepeatingReports,
        Spinning,
        spinning::repeating_reports,
    ),
    (CauseCode::NoProgress, Spinning, spinning::no_progress),
    (CauseCode::NoMetric, Spinning, spinning::no_metric),
    (CauseCode::RateLimited, Throttled, throttled::rate_limited),
    (CauseCode::BudgetSpent, Throttled, throttled::budget_spent),
];

#[derive(Default)]
pub struct Judgement {
    pub verdict: Verdict,
    pub causes: Vec<Cause>,
}

/// These rest on what only a supervisor can see: its config, its ticks, the disk and /proc. A replay takes the
/// log's word for them.
const WITNESSED: &[CauseCode] = &[
    CauseCode::MissingPath,
    CauseCode::CostExceedsLimit,
    CauseCode::SpendUnknown,
    CauseCode::PlaceholderSecret,
    CauseCode::UnknownAction,
    CauseCode::QueueStuck,
    CauseCode::StoreFailing,
    CauseCode::HealBroken,
    CauseCode::RunFailed,
    CauseCode::MetricUnreadable,
    CauseCode::StdinWait,
    CauseCode::PipeBlocked,
    CauseCode::ProgressNotWritten,
    CauseCode::ReportOnly,
    CauseCode::BudgetSpent,
];

/// What a rule looks at.
struct Case<'a> {
    agent: &'a Agent,
    world: &'a World,
    alarm: &'a Alarm,
}

/// What a rule has to say.
struct Said {
    evidence: String,
    remedy: Remedy,
    is_warning: bool,
}

fn said(evidence: impl Into<String>, remedy: impl Into<Remedy>) -> Said {
    let mut evidence: String = evidence.into();
    if !evidence.ends_with(['.', '!', '?', '…']) {
        evidence.push('.');
    }
    Said {
        evidence,
        remedy: remedy.into(),
        is_warning: false,
    }
}

impl Said {
    fn warning_if(self, is_warning: bool) -> Self {
        Self { is_warning, ..self }
    }

    fn cause(mut self, code: CauseCode, verdict: Verdict, world: &World) -> Cause {
        if let Some(masker) = &world.masker {
            self.remedy.visit(&**masker);
        }
        let (evidence, remedy) = (world.masked(self.evidence), self.remedy);
        Cause {
            code,
            evidence,
            remedy,
            verdict: (!self.is_warning).then_some(verdict),
        }
    }
}

impl Case<'_> {
    fn signs(&self) -> &HealthHistory {
        &self.agent.row.health
    }

    /// Whether `span` of waking time has passed since then.
    fn has_lasted(&self, since: Time, span: Span) -> bool {
        self.alarm.passed(self.world.awake_deadline(since, span))
    }

    fn age(&self, since: Time) -> String {
        words::age(self.world.now - since)
    }

    fn has_moved_lately(&self) -> bool {
        self.signs()
            .moved_at
            .is_some_and(|at| !self.has_lasted(at, self.agent.spec.settings.spin_after))
    }

    /// Paused, held or stopped: nothing is expected of it.
    fn is_excused(&self) -> bool {
        self.agent.row.held
            || self.agent.is_stopped()
            || self.world.pauses.is_waiting(&self.agent.name)
    }

    fn is_own_check(&self, check: &str) -> bool {
        self.world.check_agent(check) == Some(&self.agent.name)
    }

    fn failing_checks(&self) -> impl Iterator<Item = &CheckRow> {
        self.world
            .checks
            .rows
            .values()
            .filter(|check| check.ok == Some(false) && self.is_own_check(&check.name))
    }

    fn causes(&self) -> Vec<Cause> {
        let apply = |(code, verdict, rule): &'static (CauseCode, Verdict, Rule)| {
            rule(self)
                .into_iter()
                .map(move |said| said.cause(code.clone(), *verdict, self.world))
        };
        let mut causes: Vec<Cause> = RULES.iter().flat_map(apply).collect();
        let is_unseen = |cause: &&Cause| {
            // Only the config tells that an agent which does nothing here is watched by its metrics.
            let rests_on_config =
                cause.code == CauseCode::NoProgress && self.signs().effort.last.is_none();
            (rests_on_config || WITNESSED.contains(&cause.code))
                && causes.iter().all(|own| own.code != cause.code)
        };
        let witnessed: Vec<Cause> = self
            .agent
            .witnessed
            .iter()
            .filter(is_unseen)
            .cloned()
            .collect();
        causes.extend(witnessed);
        causes.sort_by_key(Cause::rank);
        causes
    }

    fn verdict(&self, causes: &[Cause]) -> Verdict {
        let agent = self.agent;
        let is_busy = agent.run.as_ref().is_some_and(|run| run.is_underway())
            || agent.summary.running > 0
            || (agent.work.has_job() && !agent.spec.conversation && agent.run.is_none())
            || (agent.work.wanted && matches!(agent.spec.kind, Kind::Process(_)));
        let has_arrived = agent.spec.kind == Kind::Observed && agent.goals_met() == Some(true);
        let has_answered =
            agent.run.as_ref().is_some_and(|run| run.outcome.is_some()) && agent.runs_once();
        match causes.first().and_then(|cause| cause.verdict) {
            _ if self.world.pauses.is_waiting(&agent.name) => Waiting,
            _ if agent.row.held => Held,
            Some(verdict) => verdict,
            None if self.has_moved_lately() => Working,
            None if is_busy => Active,
            None if agent.row.finished == Some(Finish::Ran)
                && self.signs().rate_limit.is_some() =>
            {
                Idle
            }
            None if agent.row.finished.is_some() || has_arrived || has_answered => Done,
            None => Idle,
        }
    }
}

impl Agent {
    pub fn judge(&mut self, world: &mut World, alarm: &Alarm) {
        let case = Case {
            agent: self,
            world,
            alarm,
        };
        let causes = case.causes();
        let verdict = case.verdict(&causes);
        if !causes.is_empty() && world.acts() {
            alarm.passed(world.now + REFRESH);
        }
        let before = std::mem::replace(&mut self.judgement, Judgement { verdict, causes });
        let codes = |causes: &[Cause]| {
            causes
                .iter()
                .map(|cause| cause.code.clone())
                .collect::<Vec<_>>()
        };
        // Busy and idle alternate all day, and the log already tells of each run and pause.
        let notable =
            |verdict: Verdict| Some(verdict).filter(|it| !matches!(it, Active | Idle | Waiting));
        let is_news = verdict != Waiting
            && notable(before.verdict) != notable(verdict)
            && before.verdict != Waiting;
        if is_news || codes(&before.causes) != codes(&self.judgement.causes) {
            self.fact(
                Fact::Verdict {
                    verdict,
                    causes: self.judgement.causes.clone(),
                },
                world,
            );
        }
        if before.verdict != verdict {
            world.notices.verdict_changed(&self.name);
        }
    }
}
