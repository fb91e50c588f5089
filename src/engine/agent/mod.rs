//! One agent: its parts, and what one part's news means for the others.

mod activity_feed;
mod attendance;
mod day;
mod documents;
mod file_trouble;
mod file_watch;
mod findings;
mod followed_log;
mod goal;
mod health;
mod job;
mod lifecycle;
mod meter;
mod metrics;
mod notified;
mod own_budgets;
mod pins;
mod probe_parts;
mod probes;
mod run_recipe;
mod seen_ids;
mod session;
mod skips;
mod stored;
mod subscriber;
mod tallies;
mod tick;
mod timetable;
mod turn;

use std::sync::Arc;

pub use self::activity_feed::{ActivityFeed, FeedCall, FeedContent, FeedEntry, FeedPlan, FeedText};
pub use self::attendance::Attendance;
pub use self::day::Day;
pub use self::documents::Documents;
pub use self::file_trouble::FileTrouble;
pub use self::file_watch::FileWatch;
pub use self::findings::{
    FindingSetback, Findings, Obstacle, Obstacles, Scanned, TaskMove, filled_action, is_in_queue,
    queue_order,
};
pub use self::followed_log::FollowedLog;
pub use self::goal::Goal;
pub use self::health::{Health, LASTING_OUTAGE, Patience, Probing, RefusedRun};
pub use self::job::{Audit, Clearance, Job, JobRun, NextStep, Plan, Ran, Sequel};
pub use self::lifecycle::{Life, Lifecycle};
pub use self::meter::{Estimate, SpendMeter};
pub use self::metrics::{Metrics, Movement};
pub use self::notified::{HeldBy, Notified};
pub use self::own_budgets::{LimitUpdate, OwnBudgets, lapses_at};
pub use self::pins::Pins;
pub use self::probe_parts::{PartOut, PartResult, ProbePart, Wait};
pub use self::probes::{Depth, PartStart, Probes};
pub use self::run_recipe::RunRecipe;
pub use self::seen_ids::{SeenIds, Sighting};
pub use self::session::{KeptSession, Reopening, SessionWriter, WriterCheck};
pub use self::skips::Skips;
pub use self::stored::StoredAgent;
pub use self::subscriber::Subscriber;
pub use self::tallies::Tallies;
pub use self::tick::Tick;
pub use self::timetable::Timetable;
pub use self::turn::{Turn, TurnMoment, TurnNews};
use super::budgets::{Budgets, LEAST_AMOUNT, Need};
use super::jump::Jump;
use super::outbox::Outbox;
use super::table::LastSaved;
use super::uptime::Uptime;
use crate::config::{AgentSpec, Kind, Restart, Settings};
use crate::model::{
    AgentName, AgentRow, Amount, Break, Calendar, Changes, ConfigPart, Finish, Flaw, Origin,
    OwnBudgetRow, SessionId, SessionState, SpendMarks, TallyKind, Time,
};

/// A row in the console. Its runs, processes, pauses and verdict have owners of their own.
pub struct Agent {
    name: AgentName,
    spec: Arc<AgentSpec>,
    lifecycle: Lifecycle,
    subscriber: Subscriber,
    timetable: Timetable,
    tick: Tick,
    job: Job,
    goal: Goal,
    findings: Findings,
    metrics: Metrics,
    tallies: Tallies,
    meter: SpendMeter,
    own_budgets: OwnBudgets,
    probes: Probes,
    pins: Pins,
    file_watch: FileWatch,
    documents: Documents,
    log: FollowedLog,
    health: Health,
    day: Day,
    skips: Skips,
    seen_ids: SeenIds,
    feed: ActivityFeed,
    turn: Turn,
    session: KeptSession,
    attendance: Option<Attendance>,
    recipe: RunRecipe,
    notified: Notified,
    saved_row: LastSaved<AgentRow>,
}

impl Agent {
    /// An agent that the store does not have yet. `spec` is what the config says of it, if anything.
    pub fn new(name: AgentName, first_seen: Time, spec: Option<&Arc<AgentSpec>>) -> Self {
        let mut agent = Self::load(StoredAgent::new(AgentRow {
            name,
            first_seen,
            ..AgentRow::default()
        }));

        if let Some(spec) = spec {
            agent.spec = spec.clone();
        }

        agent.saved_row.mark_changed();
        agent
    }

    /// An agent as it was stored. It is only observed until it is given a spec.
    pub fn load(stored: StoredAgent) -> Self {
        let row = stored.row;
        let name = &row.name;

        Self {
            name: name.clone(),
            spec: Arc::new(AgentSpec::observed(name)),
            lifecycle: Lifecycle::load(&row),
            subscriber: Subscriber::load(&row),
            timetable: Timetable::load(&row),
            tick: Tick::default(),
            job: Job::default(),
            goal: Goal::load(&row.goal),
            findings: Findings::load(name, stored.findings),
            metrics: Metrics::load(name, stored.metrics),
            tallies: Tallies::load(name, &stored.tallies),
            meter: SpendMeter::default(),
            own_budgets: OwnBudgets::load(name, stored.own_budgets),
            probes: Probes::load(&row),
            pins: Pins::load(name, stored.pins),
            file_watch: FileWatch::default(),
            documents: Documents::load(name, stored.documents),
            log: FollowedLog::load(name, stored.followed_logs),
            health: Health::load(&row),
            day: Day::load(&row.day),
            skips: Skips::load(&row),
            seen_ids: SeenIds::load(name, stored.event_ids),
            feed: ActivityFeed::default(),
            turn: Turn::default(),
            session: KeptSession::load(&row.session),
            attendance: None,
            recipe: RunRecipe::load(name, stored.recipe),
            notified: Notified::load(row.notified, row.told.clone()),
            saved_row: LastSaved::new(Some(row)),
        }
    }

    pub fn name(&self) -> &AgentName {
        &self.name
    }

    pub fn spec(&self) -> &Arc<AgentSpec> {
        &self.spec
    }

    pub fn lifecycle(&self) -> &Lifecycle {
        &self.lifecycle
    }

    pub fn lifecycle_mut(&mut self) -> &mut Lifecycle {
        &mut self.lifecycle
    }

    pub fn subscriber(&self) -> &Subscriber {
        &self.subscriber
    }

    pub fn subscriber_mut(&mut self) -> &mut Subscriber {
        &mut self.subscriber
    }

    pub fn timetable(&self) -> &Timetable {
        &self.timetable
    }

    pub fn timetable_mut(&mut self) -> &mut Timetable {
        &mut self.timetable
    }

    pub fn tick(&self) -> &Tick {
        &self.tick
    }

    pub fn tick_mut(&mut self) -> &mut Tick {
        &mut self.tick
    }

    pub fn job(&self) -> &Job {
        &self.job
    }

    pub fn job_mut(&mut self) -> &mut Job {
        &mut self.job
    }

    pub fn goal(&self) -> &Goal {
        &self.goal
    }

    pub fn goal_mut(&mut self) -> &mut Goal {
        &mut self.goal
    }

    pub fn findings(&self) -> &Findings {
        &self.findings
    }

    pub fn findings_mut(&mut self) -> &mut Findings {
        &mut self.findings
    }

    pub fn metrics(&self) -> &Metrics {
        &self.metrics
    }

    pub fn metrics_mut(&mut self) -> &mut Metrics {
        &mut self.metrics
    }

    pub fn tallies(&self) -> &Tallies {
        &self.tallies
    }

    pub fn tallies_mut(&mut self) -> &mut Tallies {
        &mut self.tallies
    }

    pub fn own_budgets(&self) -> &OwnBudgets {
        &self.own_budgets
    }

    pub fn meter_mut(&mut self) -> &mut SpendMeter {
        &mut self.meter
    }

    pub fn own_budgets_mut(&mut self) -> &mut OwnBudgets {
        &mut self.own_budgets
    }

    pub fn probes(&self) -> &Probes {
        &self.probes
    }

    pub fn probes_mut(&mut self) -> &mut Probes {
        &mut self.probes
    }

    pub fn pins(&self) -> &Pins {
        &self.pins
    }

    pub fn pins_mut(&mut self) -> &mut Pins {
        &mut self.pins
    }

    pub fn file_watch(&self) -> &FileWatch {
        &self.file_watch
    }

    pub fn file_watch_mut(&mut self) -> &mut FileWatch {
        &mut self.file_watch
    }

    pub fn documents(&self) -> &Documents {
        &self.documents
    }

    pub fn documents_mut(&mut self) -> &mut Documents {
        &mut self.documents
    }

    pub fn log(&self) -> &FollowedLog {
        &self.log
    }

    pub fn log_mut(&mut self) -> &mut FollowedLog {
        &mut self.log
    }

    pub fn health(&self) -> &Health {
        &self.health
    }

    pub fn health_mut(&mut self) -> &mut Health {
        &mut self.health
    }

    pub fn day(&self) -> &Day {
        &self.day
    }

    pub fn day_mut(&mut self) -> &mut Day {
        &mut self.day
    }

    pub fn skips(&self) -> &Skips {
        &self.skips
    }

    pub fn skips_mut(&mut self) -> &mut Skips {
        &mut self.skips
    }

    pub fn seen_ids_mut(&mut self) -> &mut SeenIds {
        &mut self.seen_ids
    }

    pub fn feed(&self) -> &ActivityFeed {
        &self.feed
    }

    pub fn feed_mut(&mut self) -> &mut ActivityFeed {
        &mut self.feed
    }

    pub fn turn(&self) -> &Turn {
        &self.turn
    }

    pub fn turn_mut(&mut self) -> &mut Turn {
        &mut self.turn
    }

    /// Whether a `say` reaches its subscription in dogwatch's own frame, which it may not know.
    pub fn takes_default_say_frame(&self) -> bool {
        let subscription = self.spec.subscription();

        subscription.is_some_and(|it| it.frames.say.is_none())
    }

    pub fn session(&self) -> &KeptSession {
        &self.session
    }

    pub fn session_mut(&mut self) -> &mut KeptSession {
        &mut self.session
    }

    /// What is known of its terminal, while it is a discovered session.
    pub fn attendance(&self) -> Option<&Attendance> {
        self.attendance.as_ref()
    }

    pub fn attendance_mut(&mut self) -> Option<&mut Attendance> {
        self.attendance.as_mut()
    }

    /// Makes it the row of a discovered session. What went wrong in another is forgotten.
    pub fn attend(&mut self, session: SessionId, attendance: Attendance) {
        if self.session.id() != Some(&session) {
            self.session.let_go();
            self.session.adopt(session);
            self.health.forget_faults();
            self.lifecycle.reset();
        }

        self.lifecycle.set_origin(Origin::Discovered);
        self.attendance = Some(attendance);
    }

    /// Gives it an origin, and ends its time as a discovered session.
    pub fn stop_attending(&mut self, origin: Origin) {
        self.lifecycle.set_origin(origin);
        self.attendance = None;
    }

    pub fn recipe(&self) -> &RunRecipe {
        &self.recipe
    }

    pub fn recipe_mut(&mut self) -> &mut RunRecipe {
        &mut self.recipe
    }

    pub fn notified(&self) -> &Notified {
        &self.notified
    }

    pub fn notified_mut(&mut self) -> &mut Notified {
        &mut self.notified
    }

    /// Its session, if a new process could go on with that.
    pub fn resumable_session(&self) -> Option<&SessionId> {
        // An id that could pass for an option is never put on a command line.
        let id = self.session.id().filter(|id| !id.starts_with('-'))?;
        self.spec.own_task()?.check_can_continue().ok()?;

        Some(id)
    }

    /// What broke its last run off, if its settings have the session go on after that.
    pub fn break_to_continue(&self) -> Option<&Break> {
        let wanted = &self.spec.continuity.continue_after;

        self.session
            .last_break()
            .filter(|last| wanted.contains(&last.kind))
    }

    /// Records that its model has replied, which its health and its session both go by.
    pub fn record_model_reply(&mut self) {
        self.health.record_model_reply();
        self.session.record_reply();
    }

    /// Has a conversation wait for its next prompt, and for no limit to lift.
    pub fn await_operator(&mut self) {
        self.timetable.cancel();
        self.session.set_state(SessionState::YourTurn);
        self.health.clear_rate_limit();
    }

    /// Whether its next run has been asked for: by the operator's words, or by its timetable.
    pub fn wants_to_run(&self) -> bool {
        self.timetable.is_wanted() || self.session.has_unsaid()
    }

    /// Whether its next step would be taken, if only its probe were done.
    pub fn is_kept_waiting_by_probe(&self) -> bool {
        let job = &self.job;
        let has_step = if job.is_in_hand() {
            job.awaiting_inspection().is_some() || job.awaiting_reading().is_some()
        } else {
            self.is_run_by_us() && (self.wants_to_run() || self.goal.is_owed())
        };

        has_step && !self.lifecycle.is_held() && !self.probes.are_done()
    }

    /// Whether it has a job in hand, or its scanners or its `until` are running.
    pub fn is_busy(&self) -> bool {
        self.job.is_in_hand() || self.tick.is_scanning() || self.goal.running().is_some()
    }

    /// Whether it lacks the file that its `until` runs, and has not yet had a run in which to write it.
    pub fn may_yet_mend(&self, flaw: &Flaw) -> bool {
        let has_had_its_run = self.goal.is_owed() && !self.job.is_in_hand();

        flaw.broken_check() == Some(&ConfigPart::UntilScript) && !has_had_its_run
    }

    /// Whether its `until` lacks a program or a script, which no run is going to supply.
    pub fn lacks_until(&self) -> bool {
        self.probes.flaws().iter().any(|flaw| {
            let is_of_until = matches!(
                flaw.broken_check(),
                Some(ConfigPart::Until | ConfigPart::UntilScript)
            );

            is_of_until && !self.may_yet_mend(flaw)
        })
    }

    /// Whether it starts no more runs, unstopped, though its `until` is not known to hold.
    pub fn has_ended_short_of_goal(&self) -> bool {
        let has_run_out = matches!(
            self.lifecycle.finished(),
            Some(Finish::Ran | Finish::MaxRuns)
        );

        has_run_out && self.spec.until.is_some()
    }

    /// Whether its loop has ended, and its `until` has failed to the last.
    pub fn has_given_up(&self) -> bool {
        self.has_ended_short_of_goal() && self.goal.is_missed()
    }

    /// The settings of its job, or else its own.
    pub fn present_settings(&self) -> &Settings {
        match self.job.plan() {
            Some(plan) => plan.settings(),
            None => &self.spec.settings,
        }
    }

    /// The settings of the named action, or else its own.
    pub fn settings_of_action(&self, action: &str) -> &Settings {
        match self.spec.action(action) {
            Some(task) => &task.settings,
            None => &self.spec.settings,
        }
    }

    /// Whether dogwatch starts its work: its own task, or its actions.
    pub fn is_run_by_us(&self) -> bool {
        self.spec.is_run_by_us()
    }

    /// Whether we only watch it, and have its task file to go by.
    pub fn is_watched_by_tasks(&self) -> bool {
        self.spec.kind == Kind::Observed && self.spec.files.task_file().is_some()
    }

    /// Whether it is only observed and has met its goals, which is all that it has to do.
    pub fn has_reached_goals(&self) -> bool {
        self.spec.kind == Kind::Observed && self.metrics.goals_met() == Some(true)
    }

    /// Whether its present run is its last.
    pub fn runs_once(&self) -> bool {
        let spec = &self.spec;
        let repeats = spec.schedule.is_some()
            || spec.until.is_some()
            || spec.max_runs.is_some()
            || spec.settings.restart != Restart::Never;

        matches!(spec.kind, Kind::Process(_)) && !repeats && !spec.conversation
    }

    /// What stands in the way of its findings' actions.
    pub fn obstacles<'a>(&'a self, budgets: &'a Budgets) -> Obstacles<'a> {
        Obstacles::new(&self.spec, &self.own_budgets, &self.probes, budgets)
    }

    /// What its own next run draws on, or else the next finding in its queue.
    pub fn next_need(&self, budgets: &Budgets) -> Option<Need> {
        if let Kind::Process(task) = &self.spec.kind {
            return Some(Need::declared(&task.settings));
        }

        let next = self.findings.next()?;
        Some(self.obstacles(budgets).need_of(next))
    }

    /// What its next finding costs in a budget that it keeps itself.
    pub fn next_own_cost(&self, budget: &OwnBudgetRow) -> Option<Amount> {
        let next = self.findings.next_or_blocked()?;

        self.own_budgets.cost_of(next, budget)
    }

    /// The budgets that it keeps itself and that, by its last word, have no room for what comes next.
    pub fn spent_own_budgets(&self) -> impl Iterator<Item = &OwnBudgetRow> {
        self.own_budgets.all().filter(|row| {
            let next = self.next_own_cost(row).unwrap_or(LEAST_AMOUNT);
            let limit = row.budget.limit;

            next <= limit && row.budget.used.is_some_and(|used| used + next > limit)
        })
    }

    /// Gives it a spec, and brings its metrics and findings in line with that.
    pub fn configure(&mut self, spec: Arc<AgentSpec>, now: Time) {
        let was_due = self.is_progress_due();
        self.spec = spec;

        self.metrics.declare(&self.spec.metrics);

        // Another task file's count has nothing to do with the last one's.
        let task_file = self.spec.files.task_file();
        if task_file.is_none_or(|file| self.documents.last_reading(&file.key).is_none()) {
            self.metrics.forget_tasks();
        }
        self.probes.forget_undeclared(&self.spec);
        self.findings.invalidate_summary();

        if !was_due && self.is_progress_due() {
            self.health.begin_afresh(now);
        }
    }

    /// Whether it has a metric to be judged by, and has not met its goals.
    ///
    /// Its time without progress counts from when this becomes true, and not from before.
    pub fn is_progress_due(&self) -> bool {
        self.metrics.has_any_value() && self.metrics.goals_met() != Some(true)
    }

    /// Asks for a probe, if this supervisor runs the agent.
    pub fn request_probe(&mut self, depth: Depth) {
        if self.lifecycle.is_enabled() {
            self.probes.request(depth);
        }
    }

    /// Tells its goal which pinned files the last probe found changed or gone.
    pub fn compare_pins(&mut self) {
        let paths = self.pins.disturbed(&self.spec.pins);

        self.goal.set_changed_pins(paths);
    }

    /// Blocks and unblocks its findings, and counts them, if any has changed.
    pub fn summarise_findings(&mut self, budgets: &Budgets, out: &mut Outbox) {
        let obstacles = Obstacles::new(&self.spec, &self.own_budgets, &self.probes, budgets);

        self.findings.summarise(&obstacles, out);
    }

    /// Records that it ran an action, stepped or spent.
    ///
    /// What it does while its own budget is spent is only waiting, and is left out.
    pub fn record_effort(&mut self, at: Time, uptime: &Uptime) {
        let is_in_force = |budget| lapses_at(budget).is_some_and(|lapse| lapse > at);
        if self.spent_own_budgets().any(is_in_force) {
            return;
        }

        let spin_after = self.spec.settings.spin_after;
        self.health.record_effort(at, spin_after, uptime);
    }

    /// Adds spend to its day, and to what has gone in since its last outcome.
    pub fn record_spend(&mut self, unit: &str, amount: Amount, at: Time, out: &mut Outbox) {
        self.tallies.add(TallyKind::Spend, unit, amount, at, out);
        self.health.record_spend(unit, amount);
    }

    /// What must be said beside what it has spent since its last outcome.
    pub fn effort_marks(&self, calendar: &Calendar, now: Time) -> SpendMarks {
        let moved_at = self.health.history().moved_at;
        let since = moved_at.unwrap_or(self.lifecycle.first_seen());

        self.tallies
            .spend_marks_between(calendar.day_of(since.min(now)), calendar.day_of(now))
    }

    /// Has it start no more runs or actions.
    pub fn finish(&mut self, why: Finish) {
        self.lifecycle.finish(why);
        self.timetable.unwant();
        self.tick.drop_slots();
    }

    /// Gives it a fresh start: past failures and refusals no longer hold it back.
    pub fn reset_failures(&mut self) {
        self.timetable.reset();
        self.health.clear_rate_limit();
        self.health.allow_try();
        self.health.clear_question();
        self.log.forget_errors();
        self.health.clear_stray_error();
    }

    /// Moves the times that it remembers with a clock that was set.
    pub fn follow_clock(&mut self, jump: Jump) {
        self.timetable
            .follow_clock(jump, self.spec.schedule.as_ref());
        self.lifecycle.follow_clock(jump);
        self.tick.follow_clock(jump);
        self.job.follow_clock(jump);
        self.findings.follow_clock(jump);
        self.probes.follow_clock(jump);
        self.metrics.follow_clock(jump);
        self.meter.follow_clock(jump);
        self.own_budgets.follow_clock(jump);
        self.log.follow_clock(jump);
        self.health.follow_clock(jump);
        self.day.follow_clock(jump);
        self.notified.follow_clock(jump);
    }

    /// Has every row written again.
    pub fn mark_all_changed(&mut self) {
        self.saved_row.mark_changed();
        self.recipe.mark_changed();
        self.findings.mark_all_changed();
        self.metrics.mark_all_changed();
        self.own_budgets.mark_all_changed();
        self.pins.mark_all_changed();
        self.documents.mark_all_changed();
        self.log.mark_all_changed();
    }

    /// Hands over what has changed since it was last saved.
    pub fn save(&mut self, changes: &mut Changes) {
        let row = self.row();
        changes.rows.agents.extend(self.saved_row.if_changed(row));

        self.recipe.save(changes);
        self.findings.save(changes);
        self.metrics.save(changes);
        self.own_budgets.save(changes);
        self.pins.save(changes);
        self.documents.save(changes);
        self.log.save(changes);
        self.seen_ids.save(changes);
    }

    /// Its row in the store, put together from its parts.
    fn row(&self) -> AgentRow {
        let last_skip = self.skips.last();

        AgentRow {
            name: self.name.clone(),
            origin: self.lifecycle.origin(),
            first_seen: self.lifecycle.first_seen(),
            held: self.lifecycle.is_frozen(),
            finished: self.lifecycle.finished(),
            watch: self.subscriber.watch().cloned(),
            cursor: self.subscriber.cursor().map(str::to_owned),
            last_tick_at: self.timetable.last_tick_at(),
            not_before: self.timetable.not_before(),
            runs: self.timetable.runs(),
            failures: self.timetable.failures(),
            skipped: self.skips.count(),
            last_skip: last_skip.map(|skip| skip.why.clone()),
            last_skip_subject: last_skip.map(|skip| skip.subject).unwrap_or_default(),
            notified: self.notified.verdict(),
            told: self.notified.row().clone(),
            attached_at: self.lifecycle.attached_at(),
            session: self.session.row().clone(),
            last_event_at: self.health.last_event_at(),
            health: self.health.history().clone(),
            goal: self.goal.row().clone(),
            day: self.day.row().clone(),
            repository: self.probes.repository_name().map(str::to_owned),
        }
    }
}
