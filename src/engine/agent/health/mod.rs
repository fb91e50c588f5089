//! What the causes need to know of an agent's past, and that outlives a supervisor.

mod effort;

use crate::engine::runs::SUMMARY_BYTES;
use crate::engine::uptime::Uptime;
use crate::model::{
    AgentRow, Amount, Denied, Effort, Failure, Fault, FindingId, FindingRow, FindingState,
    HealthHistory, RateLimit, Repeat, Span, TickStart, Time, Unmoved, limits, words,
};

pub use self::effort::wrap_up_time;

/// A finding that comes again sooner than this is being updated, and begins no tick.
const SHORTEST_TICK: Span = Span::minutes(1);

/// How long a model's refusal counts as a rate limit, while the agent retries by itself.
const RETRYING_FOR: Span = Span::minutes(1);

/// An agent's health history. It only records; the causes judge.
pub struct Health {
    history: HealthHistory,
    last_event_at: Option<Time>,
}

impl Health {
    pub fn load(row: &AgentRow) -> Self {
        Self {
            history: row.health.clone(),
            last_event_at: row.last_event_at,
        }
    }

    pub fn history(&self) -> &HealthHistory {
        &self.history
    }

    pub fn last_event_at(&self) -> Option<Time> {
        self.last_event_at
    }

    /// Until when a rate limit holds it back.
    pub fn limited_until(&self) -> Option<Time> {
        self.history.rate_limit.as_ref()?.until
    }

    /// How many runs in a row have met a rate limit.
    pub fn limits_in_a_row(&self) -> u32 {
        let limit = self.history.rate_limit.as_ref();

        limit.map_or(0, |limit| limit.in_a_row)
    }

    /// The finding whose action failed last, if that failure still stands.
    pub fn failed_finding(&self) -> Option<&FindingId> {
        self.history.failure.as_ref()?.finding.as_ref()
    }

    /// Records that something came from the agent at `at`.
    pub fn record_activity(&mut self, at: Time) {
        self.last_event_at = self.last_event_at.max(Some(at));
    }

    /// Records that a probe or a scan of ours has just brought news of it.
    pub fn record_own_reading(&mut self, now: Time) {
        self.last_event_at = Some(now);
    }

    // Effort and progress

    /// Records that it ran an action, stepped or spent.
    pub fn record_effort(&mut self, at: Time, spin_after: Span, uptime: &Uptime) {
        effort::record(&mut self.history.effort, at, spin_after, uptime);
    }

    pub fn count_step(&mut self) {
        self.history.effort.steps += 1;
    }

    pub fn count_run(&mut self) {
        self.history.effort.runs += 1;
    }

    pub fn record_spend(&mut self, unit: &str, amount: Amount) {
        let spend = &mut self.history.effort.spend;

        *spend.entry(unit.to_owned()).or_default() += amount;
    }

    /// Leaves a wait that has just ended, on a pause or a hold, out of its time without progress.
    pub fn discount_wait(&mut self, waited: Span, now: Time) {
        effort::postpone(&mut self.history.effort, waited, now);
    }

    /// Records a reading that changed nothing. Its time without progress counts from the first.
    pub fn record_flat_reading(&mut self, at: Time) {
        self.history.effort.since.get_or_insert(at);
    }

    /// Records that a metric moved, whichever way.
    pub fn record_movement(&mut self, metric: &str) {
        self.history.unmoved.remove(metric);
    }

    /// Records an outcome, which starts every count of barren work again.
    pub fn record_progress(&mut self, at: Time) {
        if self.history.moved_at > Some(at) {
            return;
        }

        self.history.moved_at = Some(at);
        self.history.report_rounds = 0;
        self.history.report_ticks = 0;
        self.history.effort = Effort {
            since: Some(at),
            ..Effort::default()
        };
    }

    /// Records that an action succeeded, and left the metric that it should move where it was.
    pub fn record_unmoved(&mut self, metric: &str, action: &str, at: Time) {
        let unmoved = &mut self.history.unmoved;
        if unmoved.len() >= limits::METRICS_PER_AGENT {
            return;
        }

        let before = unmoved.get(metric).map_or(0, |known| known.count);
        let latest = Unmoved {
            action: action.to_owned(),
            count: before + 1,
            at,
        };
        unmoved.insert(metric.to_owned(), latest);
    }

    // Findings that are only reported

    /// Records that a finding was done or reported.
    pub fn record_handled(&mut self, at: Time) {
        self.history.handled_at = Some(at);
    }

    pub fn count_report_round(&mut self) {
        self.history.report_rounds += 1;
    }

    pub fn clear_report_rounds(&mut self) {
        self.history.report_rounds = 0;
    }

    /// Records that a finding which was reported at `before` was reported again within its cooldown.
    pub fn record_repeat(&mut self, finding: &FindingId, before: Time, at: Time) {
        let so_far = self.history.repeated.as_ref();

        self.history.repeated = Some(Repeat {
            finding: finding.clone(),
            before,
            at,
            count: so_far.map_or(0, |repeat| repeat.count) + 1,
        });
    }

    /// Counts the ticks of a watched queue that brought only reports.
    ///
    /// A watched agent does not announce its ticks. One begins after a result, or when a finding
    /// comes round again.
    pub fn count_report_tick(
        &mut self,
        finding: &FindingRow,
        state: Option<FindingState>,
        at: Time,
    ) {
        let history = &mut self.history;

        let is_worked_on = matches!(state, Some(FindingState::Running | FindingState::Done));
        if finding.is_actionable() || is_worked_on {
            history.report_ticks = 0;
            history.tick_began = None;
            return;
        }

        let is_found = matches!(state, None | Some(FindingState::Queued));
        let begins_tick = match &history.tick_began {
            Some(began) => began.finding == finding.id && at - began.at >= SHORTEST_TICK,
            None => true,
        };

        if is_found && begins_tick {
            let finding = finding.id.clone();
            history.report_ticks += 1;
            history.tick_began = Some(TickStart { finding, at });
        }
    }

    /// Has the next finding of a watched queue begin a tick, since a run has ended.
    pub fn end_report_tick(&mut self) {
        self.history.tick_began = None;
    }

    // The model, and how runs end

    /// Records that the model is answering, so the agent is logged in and not held back.
    pub fn record_model_reply(&mut self) {
        self.history.auth = None;

        if let Some(limit) = &mut self.history.rate_limit {
            limit.until = None;
        }
    }

    /// Records that the model refused a request. The agent retries by itself, which for a bad login
    /// can take minutes, and the operator need not wait that long to hear of it.
    pub fn record_model_error(&mut self, text: &str, fault: Fault, at: Time) {
        let what = words::line(text, SUMMARY_BYTES);

        match fault {
            Fault::Auth => self.history.auth = Some(what),
            Fault::RateLimit => {
                self.history.rate_limit = Some(RateLimit {
                    until: Some(at + RETRYING_FOR),
                    what,
                    in_a_row: self.limits_in_a_row(),
                });
            }
            Fault::OutOfCredit | Fault::ProviderDown | Fault::Budget | Fault::Interrupted => {}
        }
    }

    /// Records a run that succeeded, with the tools that it was not allowed.
    pub fn record_success(&mut self, denied: Vec<String>, run_started_at: Time) {
        self.history.failure = None;
        self.history.auth = None;
        self.history.rate_limit = None;

        self.history.denied = if denied.is_empty() {
            None
        } else {
            Some(Denied {
                tools: denied,
                run_started_at,
            })
        };
    }

    /// Records a failure, which stands until the next success.
    pub fn record_failure(&mut self, failure: Failure) {
        self.history.failure = Some(failure);
    }

    pub fn clear_failure(&mut self) {
        self.history.failure = None;
    }

    /// Records that a run failed because the agent is not logged in.
    pub fn record_auth_failure(&mut self, summary: Option<String>) {
        let what = summary.unwrap_or_else(|| "the agent says so".to_owned());

        self.history.auth = Some(what);
    }

    /// Records that a run met a rate limit at `at`. Time held back by it is not time wasted.
    pub fn record_rate_limit(&mut self, what: String, at: Time, until: Time) {
        self.history.rate_limit = Some(RateLimit {
            until: Some(until),
            what,
            in_a_row: self.limits_in_a_row() + 1,
        });

        let effort = &mut self.history.effort;
        effort::postpone(effort, until - at, until);
        effort.last = effort.last.max(Some(until));
    }

    pub fn clear_rate_limit(&mut self) {
        self.history.rate_limit = None;
    }

    // Scanners

    pub fn record_scan_failure(&mut self, scanner: &str, failure: Failure) {
        self.history
            .failed_scans
            .insert(scanner.to_owned(), failure);
    }

    /// Clears the failure of each scanner whose name passes the test.
    pub fn clear_scan_failures(&mut self, is_cleared: impl Fn(&str) -> bool) {
        self.history
            .failed_scans
            .retain(|scanner, _| !is_cleared(scanner));
    }
}
