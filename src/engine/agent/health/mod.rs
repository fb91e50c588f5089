//! What the causes need to know of an agent's past, and that outlives a supervisor.

mod barren;
mod effort;
mod holdup;
mod times;

use crate::engine::alarm::Alarm;
use crate::engine::jump::Jump;
use crate::engine::runs::{LONGEST_RETRY_DELAY, ProviderRefusal, SUMMARY_BYTES};
use crate::engine::uptime::Uptime;
use crate::model::{
    AgentRow, Amount, Asked, Denied, Effort, Failure, Fault, FindingId, FindingRow, FindingState,
    HealthHistory, Holdup, HoldupKind, ModelError, Repeat, ServerDown, Span, TickStart, Time,
    ToolServer, ToolServerState, Unmoved, lenient, limits, words,
};

use self::barren::Superseded;
pub use self::effort::Patience;
pub use self::holdup::{LASTING_OUTAGE, Probing, RefusedRun};

/// A finding that comes again sooner than this is being updated, and begins no tick.
const SHORTEST_TICK: Span = Span::minutes(1);

/// An agent's health history. It only records; the causes judge.
pub struct Health {
    history: HealthHistory,
    superseded: Superseded,
    last_event_at: Option<Time>,
}

impl Health {
    pub fn load(row: &AgentRow) -> Self {
        Self {
            history: row.health.clone(),
            superseded: Superseded::default(),
            last_event_at: row.last_event_at,
        }
    }

    pub fn history(&self) -> &HealthHistory {
        &self.history
    }

    pub fn last_event_at(&self) -> Option<Time> {
        self.last_event_at
    }

    /// Whether it has made progress, or changed its repository at all, then or since.
    pub fn has_moved_since(&self, at: Time) -> bool {
        self.last_movement() >= Some(at)
    }

    /// Whether it has done either, strictly after then.
    pub fn has_changed_after(&self, at: Time) -> bool {
        self.last_movement() > Some(at)
    }

    /// What a change is worth is a guess, and no run is failed or paused on a guess.
    fn last_movement(&self) -> Option<Time> {
        self.history.moved_at.max(self.history.changed_at)
    }

    /// Whether it has worked for too long with no outcome.
    pub fn is_barren(&self, patience: Patience, alarm: &Alarm) -> bool {
        effort::is_barren(&self.history, patience, alarm)
    }

    /// Until when its provider's refusals keep a run from starting.
    pub fn next_try(&self) -> Option<Time> {
        self.history.holdup.as_ref()?.next_try
    }

    /// How many runs in a row its provider has refused.
    pub fn refusals_in_a_row(&self) -> u32 {
        let holdup = self.history.holdup.as_ref();

        holdup.map_or(0, |holdup| holdup.in_a_row)
    }

    /// The holdup that the model has not yet answered, if the wait for it lasts past `at`.
    pub fn holdup_at(&self, at: Time) -> Option<&Holdup> {
        let holdup = self.history.holdup.as_ref();

        holdup.filter(|holdup| holdup.until > Some(at))
    }

    /// Whether a run only tries if the provider will have it, with no word that it will.
    pub fn is_probing(&self) -> bool {
        self.history.holdup.as_ref().is_some_and(|holdup| {
            let is_early = holdup.next_try < holdup.until;

            holdup.in_a_row > 0 && (is_early || holdup.kind != HoldupKind::RateLimit)
        })
    }

    /// When the run of its last failure began, if that was a timeout and progress has come since.
    pub fn fruitful_timeout(&self) -> Option<Time> {
        let started_at = self.history.failure.as_ref()?.timed_out_run_start;

        started_at.filter(|at| self.has_changed_after(*at))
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

    /// Moves its times with a clock that was set.
    pub fn follow_clock(&mut self, jump: Jump) {
        jump.follow(&mut self.last_event_at);
        times::follow_history(&mut self.history, jump);
        self.superseded.follow_clock(jump);
    }

    // Effort and progress

    /// Records that it ran an action, stepped or spent.
    pub fn record_effort(&mut self, at: Time, spin_after: Span, uptime: &Uptime) {
        effort::record(&mut self.history, at, Patience { spin_after, uptime });
    }

    pub fn count_step(&mut self) {
        self.history.effort.steps += 1;
    }

    /// Counts a run that begins, and so follows any error that came outside one.
    pub fn count_run(&mut self) {
        self.history.stray_error = None;
        self.history.effort.runs += 1;
    }

    pub fn record_spend(&mut self, unit: &str, amount: Amount) {
        let spend = &mut self.history.effort.spend;

        // An estimate from before the last outcome may be taken back after it.
        let total = spend.entry(unit.to_owned()).or_default();
        *total = (*total + amount).max(Amount::ZERO);
    }

    /// Leaves a wait that has just ended, on a pause or a hold, out of its time without progress.
    pub fn discount_wait(&mut self, waited: Span, now: Time) {
        effort::postpone(&mut self.history.effort, waited, now);
    }

    /// Records a reading that changed nothing. Its time without progress counts from the first.
    pub fn record_flat_reading(&mut self, at: Time) {
        effort::start_clock(&mut self.history.effort, at);
    }

    /// Records how long its progress files had stood still when they were first read.
    pub fn record_stale_files(&mut self, age: Span) {
        self.history.effort.flat_before = age;
    }

    /// Gives it the whole of `spin_after` again, though it has made no progress.
    pub fn begin_afresh(&mut self, at: Time) {
        effort::restart_clock(&mut self.history.effort, at);
        self.history.barren = None;
        self.superseded = Superseded::default();
    }

    /// Starts its time without progress again, and leaves its busywork standing.
    pub fn restart_clock(&mut self, at: Time) {
        effort::restart_clock(&mut self.history.effort, at);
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
        self.history.stray_error.take_if(|error| error.at < at);
        self.history.barren = None;
        self.history.report_rounds = 0;
        self.history.report_ticks = 0;
        self.history.effort = Effort {
            flat_since: Some(at),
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

    // New work in its repository

    pub fn record_repository_change(&mut self, at: Time) {
        self.history.changed_at = Some(at);
    }

    /// Records progress that a later change may take back.
    pub fn record_new_work(&mut self, at: Time) {
        self.superseded.keep(&self.history);

        // It counts even if the clock has been set back.
        self.history.moved_at = None;
        self.record_progress(at);
    }

    /// Records that this many of the latest changes that were new have been thrown away.
    pub fn take_back_new_work(&mut self, changes: u32) {
        for _ in 0..(changes as usize).min(limits::RECENT_CHANGES) {
            self.superseded.take_back_one(&mut self.history);
        }
    }

    pub fn record_barren_change(&mut self, files: &[String], at: Time) {
        barren::count_change(&mut self.history, files, at);
    }

    pub fn record_empty_run(&mut self, at: Time) {
        barren::count_empty_run(&mut self.history, at);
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

        if let Some(holdup) = &mut self.history.holdup {
            holdup.until = None;
            holdup.next_try = None;
        }
    }

    /// Records that the model refused a request. The agent retries by itself, which for a bad login
    /// can take minutes, and the operator need not wait that long to hear of it.
    pub fn record_model_error(&mut self, error: &ModelError, at: Time) {
        let what = words::line(&error.text, SUMMARY_BYTES);

        if error.fault == Some(Fault::Auth) {
            self.history.auth = Some(what);
        } else if let Some(kind) = error.fault.and_then(HoldupKind::of) {
            let before = self.history.holdup.as_ref();
            let refusal = ProviderRefusal { kind, what };
            let delay = error.retry_after.map(lenient::seconds).unwrap_or_default();
            let delay = delay.min(LONGEST_RETRY_DELAY);

            self.history.holdup = Some(holdup::while_retrying(before, refusal, at, delay));
        }
    }

    /// Records a run that succeeded, with the tools that it was not allowed.
    pub fn record_success(&mut self, denied: Vec<String>, run_started_at: Time) {
        self.history.failure = None;
        self.history.auth = None;
        self.history.holdup = None;

        let before = self.history.denied.as_ref();
        let is_repeated = before.is_some_and(|it| !self.has_moved_since(it.run_started_at));

        self.history.denied = if denied.is_empty() {
            None
        } else {
            Some(Denied {
                tools: denied,
                run_started_at,
                is_repeated,
            })
        };
    }

    /// Records that an unattended run ended with a question.
    pub fn record_question(&mut self, question: String, run_started_at: Time) {
        let before = self.history.asked.as_ref();
        let is_repeated = before.is_some_and(|it| !self.has_moved_since(it.run_started_at));

        self.history.asked = Some(Asked {
            question,
            run_started_at,
            is_repeated,
        });
    }

    pub fn clear_question(&mut self) {
        self.history.asked = None;
    }

    /// Records a failure, which stands until the next success.
    pub fn record_failure(&mut self, failure: Failure) {
        self.history.failure = Some(failure.after(self.history.failure.as_ref()));
    }

    pub fn clear_failure(&mut self) {
        self.history.failure = None;
    }

    /// Records an error that came outside any run. It stands until the agent next works.
    pub fn record_stray_error(&mut self, what: String, at: Time) {
        self.history.stray_error = Some(Failure {
            at,
            what,
            ..Failure::default()
        });
    }

    pub fn clear_stray_error(&mut self) {
        self.history.stray_error = None;
    }

    /// Records that a run failed because the agent is not logged in.
    pub fn record_auth_failure(&mut self, summary: Option<String>) {
        let what = summary.unwrap_or_else(|| "the agent says so".to_owned());

        self.history.auth = Some(what);
    }

    /// Records that its provider refused a run. Time held back by that is not time wasted.
    pub fn record_refusal(&mut self, run: &RefusedRun) {
        let moved_at = self.last_movement();
        let history = &mut self.history;
        let holdup = holdup::after_run(history.holdup.as_ref(), run, moved_at);

        if let Some(next_try) = holdup.next_try {
            effort::postpone(&mut history.effort, next_try - run.at, next_try);
            history.effort.last = history.effort.last.max(Some(next_try));
        }

        history.holdup = Some(holdup);
    }

    /// Leaves a run that was refused before it did anything out of its effort.
    pub fn discount_run(&mut self, started_at: Time, ended_at: Time) {
        let effort = &mut self.history.effort;

        effort.runs = effort.runs.saturating_sub(1);
        effort::postpone(effort, ended_at - started_at, ended_at);
    }

    /// Lets a run try at once whether an outage is over or an account filled. Its cause stands
    /// until one does.
    pub fn allow_try(&mut self) {
        if let Some(holdup) = &mut self.history.holdup
            && holdup.kind != HoldupKind::RateLimit
        {
            holdup.next_try = None;
        }
    }

    pub fn clear_rate_limit(&mut self) {
        let holdup = &mut self.history.holdup;

        holdup.take_if(|holdup| holdup.kind == HoldupKind::RateLimit);
    }

    /// Forgets what went wrong in a session that has nothing to do with the next.
    pub fn forget_faults(&mut self) {
        self.history.failure = None;
        self.history.stray_error = None;
        self.history.auth = None;
        self.history.holdup = None;
    }

    pub fn clear_holdup(&mut self) {
        self.history.holdup = None;
    }

    // MCP servers

    pub fn record_tool_server(&mut self, server: &ToolServer, at: Time) {
        let down = &mut self.history.servers_down;
        down.remove(&server.name);

        if server.state == ToolServerState::Down && down.len() < limits::SERVERS_DOWN_PER_AGENT {
            let why = server.why.as_deref();
            let why = why.map(|why| words::line(why, SUMMARY_BYTES));

            down.insert(server.name.clone(), ServerDown { at, why });
        }
    }

    /// Forgets the servers that a process which began at `started_at` never named: they are no
    /// longer in the agent's config.
    pub fn forget_tool_servers_before(&mut self, started_at: Time) {
        let down = &mut self.history.servers_down;

        down.retain(|_, server| server.at >= started_at);
    }

    // Scanners

    pub fn record_scan_failure(&mut self, scanner: &str, failure: Failure) {
        let failure = failure.after(self.history.failed_scans.get(scanner));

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
