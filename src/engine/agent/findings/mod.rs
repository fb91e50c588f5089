//! An agent's findings: those of our scanners, which we queue and act on, and those of an agent that
//! works its own queue, which we only follow.

mod action;
mod obstacles;
mod ranking;
mod row;
mod rows;
mod scan;
mod summary;
mod task;

pub use self::action::filled_action;
pub use self::obstacles::{Obstacle, Obstacles};
pub use self::row::{Followed, is_in_queue, queue_order};
use self::rows::FindingRows;
pub use self::scan::Scanned;
use self::summary::Summary;
pub use self::task::TaskMove;
use crate::config::Settings;
use crate::engine::dropped::Dropped;
use crate::engine::jump::Jump;
use crate::engine::outbox::Outbox;
use crate::engine::refusal::CommandRefusal;
use crate::model::{
    AgentName, Changes, Fact, FindingId, FindingRow, FindingState, FindingUpdate, REPORT, Span,
    Time, limits,
};

/// How long a resolved finding stays in view once its rest is over.
const RESOLVED_KEPT: Span = Span::days(7);

/// When the table is full, up to this many settled findings make way at once.
const DROPPED_AT_ONCE: usize = limits::FINDINGS_PER_AGENT / 10;

/// How a try at a finding came to nothing.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FindingSetback {
    /// Its action ran, and failed.
    Failed,
    /// Its `before` command turned it away.
    Refused,
}

/// At most [`limits::FINDINGS_PER_AGENT`] findings. Only a success is ever filed as handled, and
/// every move that we make in our own queue is logged.
pub struct Findings {
    agent: AgentName,
    rows: FindingRows,
    summary: Summary,
    /// An obstacle may have come or gone since the summary was made.
    is_summary_outdated: bool,
    /// The table is full, and nothing in it could go when that was last tried.
    is_crowded: bool,
}

impl Findings {
    pub fn load(agent: &AgentName, stored: Vec<FindingRow>) -> Self {
        Self {
            agent: agent.clone(),
            rows: FindingRows::load(stored),
            summary: Summary::default(),
            is_summary_outdated: false,
            is_crowded: false,
        }
    }

    pub fn get(&self, id: &str) -> Option<&FindingRow> {
        self.rows.table().get(id)
    }

    /// In the order of their ids.
    pub fn all(&self) -> impl Iterator<Item = &FindingRow> {
        self.rows.table().rows()
    }

    /// Those that the operator sees, in the order of their ids.
    pub fn shown(&self) -> impl Iterator<Item = &FindingRow> {
        self.all().filter(|row| !row.is_past_task())
    }

    pub fn ids_where(&self, is_wanted: impl Fn(&FindingRow) -> bool) -> Vec<FindingId> {
        self.rows.table().keys_where(is_wanted)
    }

    /// A number that rises whenever a finding changes.
    pub fn version(&self) -> u64 {
        self.rows.table().version()
    }

    /// The counts as of the last [`Findings::summarise`].
    pub fn summary(&self) -> &Summary {
        &self.summary
    }

    /// The next in the queue, whether or not its backoff is over.
    pub fn next(&self) -> Option<&FindingRow> {
        self.get(self.summary.next()?)
    }

    /// The next in the queue, or else the first that is blocked.
    pub fn next_or_blocked(&self) -> Option<&FindingRow> {
        let summary = &self.summary;

        self.get(summary.next().or(summary.first_blocked())?)
    }

    /// The finding of ours to act on now: `first_in_line` if that is ready, or else the queue's first.
    pub fn pick(&self, first_in_line: Option<&FindingId>, now: Time) -> Option<&FindingRow> {
        let is_ready = |row: &&FindingRow| {
            row.is_ours()
                && row.is_actionable()
                && is_in_queue(row)
                && row.not_before.is_none_or(|at| at <= now)
        };

        let first = first_in_line.and_then(|id| self.get(id)).filter(is_ready);
        first.or_else(|| self.all().filter(is_ready).min_by(|a, b| queue_order(a, b)))
    }

    /// The finding in the queue, other than `id`, that has gone longest without a try.
    pub fn longest_untried_besides(&self, id: &FindingId) -> Option<&FindingRow> {
        let others = self.all().filter(|row| {
            row.id != *id && row.is_ours() && row.is_actionable() && is_in_queue(row)
        });

        others.min_by(|a, b| a.tried_at.cmp(&b.tried_at).then(queue_order(a, b)))
    }

    /// Our findings that are only to be reported and have not been, in the queue's order.
    pub fn due_reports(&self) -> Vec<FindingId> {
        let is_due = |row: &&FindingRow| row.is_ours() && !row.is_actionable() && is_in_queue(row);

        let mut due: Vec<&FindingRow> = self.all().filter(is_due).collect();
        due.sort_by(|a, b| queue_order(a, b));

        due.into_iter().map(|row| row.id.clone()).collect()
    }

    /// Has the next [`Findings::summarise`] look again, because an obstacle may have come or gone.
    pub fn invalidate_summary(&mut self) {
        self.is_summary_outdated = true;
    }

    /// Blocks, unblocks and counts the findings that have changed, or all of them if the summary is outdated.
    pub fn summarise(&mut self, obstacles: &Obstacles, out: &mut Outbox) {
        if self.is_summary_outdated {
            self.rows.touch_all();
            self.is_summary_outdated = false;
        }

        for id in self.rows.take_touched() {
            let obstacle = self.hold_against(&id, obstacles, out);
            let row = self.rows.table().get(&id);
            self.summary.update(&id, row, obstacle);

            if row.is_none_or(row::is_settled) {
                self.is_crowded = false;
            }
        }

        // The moves that were just made have been counted.
        self.rows.take_touched();
    }

    /// Blocks or unblocks a finding that waits for a try, and returns its obstacle.
    fn hold_against(
        &mut self,
        id: &str,
        obstacles: &Obstacles,
        out: &mut Outbox,
    ) -> Option<Obstacle> {
        let row = self.get(id)?;
        if !is_in_queue(row) && row.state != FindingState::Blocked {
            return None;
        }

        let obstacle = obstacles.of(row);
        if let Some(change) = summary::blocking(row, obstacle.as_ref(), out) {
            self.refile(id, change.state, change.why, out);
        }

        obstacle
    }

    // What agents and scanners tell us

    /// Applies a `finding` event's fields, but not its state, and returns the finding.
    pub fn update(&mut self, update: FindingUpdate, at: Time) -> Result<FindingRow, Dropped> {
        let mut row = self.known_or_new(&update.id, at)?;
        row::apply(&mut row, update);

        self.rows.insert(row.clone());
        Ok(row)
    }

    /// Follows a move in a queue that is not ours to work. Returns None if it moved nothing.
    ///
    /// `last_handled` is when the agent last finished with any finding.
    pub fn follow(
        &mut self,
        id: &str,
        state: FindingState,
        at: Time,
        last_handled: Option<Time>,
    ) -> Option<Followed> {
        row::follow(self.rows.edit(id)?, state, at, last_handled)
    }

    /// Applies the task file's word on a task, unless a scanner's finding has its id.
    pub fn follow_task(&mut self, update: FindingUpdate, at: Time) -> Result<TaskMove, Dropped> {
        let mut row = self.known_or_new(&update.id, at)?;
        if row.is_ours() {
            return Ok(TaskMove::Neither);
        }

        let known = self.get(&update.id);
        let task_move = task::follow(&mut row, known, update, at);
        self.rows.insert(row);

        Ok(task_move)
    }

    /// Takes a log's word that a finding is in a supervisor's own queue. The log names no scanner.
    pub fn replay_ownership(&mut self, id: &str) {
        if let Some(row) = self.rows.edit(id) {
            row.scanner.get_or_insert_default();
        }
    }

    /// Takes a log's word for the tries and waits of a finding.
    pub fn replay_tries(
        &mut self,
        id: &str,
        attempts: u32,
        why: Option<String>,
        not_before: Option<Time>,
    ) {
        if let Some(row) = self.rows.edit(id) {
            row.attempts = attempts;
            row.why = why;
            row.not_before = not_before;
        }
    }

    /// Takes in a finding of a scan. One that is as it was leaves no trace in the store or the log.
    pub fn take_scanned(&mut self, scanned: Scanned, out: &mut Outbox) -> Result<(), Dropped> {
        let known = self.known_or_new(scanned.id(), out.now())?;
        let Some(merged) = scanned.merge_into(&known, out.now())? else {
            return Ok(());
        };

        if let Some(event) = merged.news {
            out.event(&self.agent, event, out.now());
        }
        if merged.row != known {
            self.rows.insert(merged.row);
        }
        if let Some(state) = merged.comes_back_as {
            self.refile(&known.id, state, None, out);
        }

        Ok(())
    }

    /// The ids of the findings that pass the test, and that a scan may resolve.
    pub fn resolvable(&self, is_gone: impl Fn(&FindingRow) -> bool) -> Vec<FindingId> {
        self.ids_where(|row| !row.is_closed() && row.state != FindingState::Running && is_gone(row))
    }

    /// Deletes the findings that were resolved long ago.
    pub fn prune(&mut self, now: Time) {
        let old = self.ids_where(|row| {
            let rested_at = row.not_before.unwrap_or(row.queued_at);

            row.state == FindingState::Resolved && rested_at + RESOLVED_KEPT < now
        });

        self.rows.remove_all(old);
    }

    /// A copy of the finding of this id, or a new one if there is room for it.
    fn known_or_new(&mut self, id: &str, at: Time) -> Result<FindingRow, Dropped> {
        if let Some(row) = self.get(id) {
            return Ok(row.clone());
        }

        if self.is_full() && !self.is_crowded {
            self.drop_oldest_settled();
        }
        if self.is_full() && self.is_crowded {
            return Err(Dropped::Finding(id.into()));
        }

        Ok(FindingRow {
            agent: self.agent.clone(),
            id: id.into(),
            action: REPORT.to_owned(),
            queued_at: at,
            ..FindingRow::default()
        })
    }

    fn is_full(&self) -> bool {
        self.rows.table().len() >= limits::FINDINGS_PER_AGENT
    }

    /// Makes room.
    fn drop_oldest_settled(&mut self) {
        let mut settled: Vec<&FindingRow> = self.all().filter(|it| row::is_settled(it)).collect();
        settled.sort_by_key(|row| row.queued_at);

        let oldest = settled.iter().take(DROPPED_AT_ONCE);
        let oldest: Vec<FindingId> = oldest.map(|row| row.id.clone()).collect();

        self.is_crowded = oldest.is_empty();
        self.rows.remove_all(oldest);
    }

    // Our own queue

    pub fn mark_running(&mut self, id: &str, out: &mut Outbox) {
        if let Some(row) = self.rows.edit(id) {
            row.attempts += 1;
            row.tried_at = Some(out.now());
            row.failed_at = None;
            row.not_before = None;
        }

        self.refile(id, FindingState::Running, None, out);
    }

    /// Files a finding as done or reported, and lets it rest for `cooldown`.
    pub fn mark_handled(
        &mut self,
        id: &str,
        state: FindingState,
        cooldown: Span,
        out: &mut Outbox,
    ) {
        if let Some(row) = self.rows.edit(id) {
            row.handled_at = Some(out.now());
            row.not_before = Some(out.now() + cooldown);
            row.failed_at = None;
        }

        self.refile(id, state, None, out);
    }

    /// Records on a finding that is done that its success left `metric` where it was. It rests all the
    /// same, since its action may not be safe to repeat.
    pub fn mark_without_effect(&mut self, id: &str, metric: &str, out: &mut Outbox) {
        if self
            .get(id)
            .is_some_and(|row| row.state == FindingState::Done)
        {
            let why = format!("succeeded, but {metric} did not move");

            self.refile(id, FindingState::Done, Some(why), out);
        }
    }

    /// Makes a finding wait before its next try, or parks it if it has had its last.
    pub fn back_off(
        &mut self,
        id: &str,
        setback: FindingSetback,
        why: String,
        settings: &Settings,
        out: &mut Outbox,
    ) {
        let Some(row) = self.rows.edit(id) else {
            return;
        };

        // A run was counted when it started.
        if setback == FindingSetback::Refused {
            row.attempts += 1;
        }
        row.failed_at = Some(out.now());

        if row.attempts >= settings.max_attempts {
            row.not_before = None;
            return self.refile(id, FindingState::Parked, Some(why), out);
        }

        row.not_before = Some(out.now() + settings.backoff_after(row.attempts));
        let state = match setback {
            FindingSetback::Failed => FindingState::Failed,
            FindingSetback::Refused => FindingState::Refused,
        };
        self.refile(id, state, Some(why), out);
    }

    /// Queues a finding again whose run came to nothing through nobody's fault. That try does not
    /// count toward parking it.
    pub fn put_back(&mut self, id: &str, why: String, not_before: Option<Time>, out: &mut Outbox) {
        if let Some(row) = self.rows.edit(id) {
            row.attempts = row.attempts.saturating_sub(1);
            row.failed_at = None;
            row.not_before = not_before;
        }

        self.refile(id, FindingState::Queued, Some(why), out);
    }

    /// Has a finding whose action could not be tried wait, with no attempt counted.
    pub fn put_off(&mut self, id: &str, why: String, not_before: Time, out: &mut Outbox) {
        let Some(row) = self.rows.edit(id).filter(|row| row.state.is_pending()) else {
            return;
        };

        row.not_before = Some(not_before);
        self.refile(id, FindingState::Queued, Some(why), out);
    }

    /// Lets a finding that the operator turned down rest, before it is put to them again.
    pub fn pass_over(&mut self, id: &str, why: &str, cooldown: Span, out: &mut Outbox) {
        let Some(row) = self.rows.edit(id).filter(|row| row.state.is_pending()) else {
            return;
        };

        row.not_before = Some(out.now() + cooldown);
        row.failed_at = None;
        self.refile(id, FindingState::Refused, Some(why.to_owned()), out);
    }

    /// Lets a finding be tried at once, whatever its backoff.
    pub fn end_backoff(&mut self, id: &str) {
        if let Some(row) = self.rows.edit(id) {
            row.not_before = None;
        }
    }

    /// Queues a finding afresh, at the operator's word.
    pub fn retry(&mut self, id: &FindingId, out: &mut Outbox) -> Result<(), CommandRefusal> {
        let row = self.not_running(id)?;

        if !row.is_ours() {
            return Err(CommandRefusal::NotOurQueue(id.clone()));
        }
        if row.state == FindingState::Blocked {
            return Err(CommandRefusal::FindingBlocked {
                id: id.clone(),
                why: row.why.clone().unwrap_or_default(),
            });
        }

        if let Some(row) = self.rows.edit(id) {
            row.attempts = 0;
            row.not_before = None;
            row.failed_at = None;
        }

        self.refile(id, FindingState::Queued, None, out);
        Ok(())
    }

    /// Takes a finding out of the queue, at the operator's word, whatever later scans find.
    pub fn dismiss(&mut self, id: &FindingId, out: &mut Outbox) -> Result<(), CommandRefusal> {
        self.not_running(id)?;

        if let Some(row) = self.rows.edit(id) {
            row.not_before = None;
            row.failed_at = None;
        }

        self.refile(id, FindingState::Dismissed, None, out);
        Ok(())
    }

    /// The finding that the operator means, unless an action of ours is running for it.
    fn not_running(&self, id: &FindingId) -> Result<&FindingRow, CommandRefusal> {
        let Some(row) = self.get(id) else {
            return Err(CommandRefusal::NoSuchFinding(id.clone()));
        };

        if row.state == FindingState::Running && row.is_ours() {
            return Err(CommandRefusal::FindingRunning(id.clone()));
        }

        Ok(row)
    }

    /// Queues a finding again whose action a crash cut off, and is safe to run twice.
    pub fn requeue_after_crash(&mut self, id: &str, out: &mut Outbox) {
        let why = "cut off by a crash; safe to run again".to_owned();

        self.refile(id, FindingState::Queued, Some(why), out);
    }

    /// Parks a finding whose action a crash cut off.
    pub fn park_after_crash(&mut self, id: &str, out: &mut Outbox) {
        let why = "cut off by a crash; the operator decides whether it runs again".to_owned();

        self.refile(id, FindingState::Parked, Some(why), out);
    }

    /// Records that no scanner finds a finding any more.
    pub fn mark_resolved(&mut self, id: &str, out: &mut Outbox) {
        self.refile(id, FindingState::Resolved, None, out);
    }

    /// Moves a finding on our own authority, and says so in the log.
    fn refile(&mut self, id: &str, state: FindingState, why: Option<String>, out: &mut Outbox) {
        let Some(row) = self.rows.edit(id) else {
            return;
        };

        row.state = state;
        row.why = why.map(|why| row::as_kept(why, out.mask()));

        // A replay finds a watched queue's blocks for itself, so only a dismissal there is news.
        if row.is_ours() || state == FindingState::Dismissed {
            let fact = Fact::Finding {
                id: row.id.clone(),
                state,
                attempts: row.attempts,
                why: row.why.clone(),
                not_before: row.not_before,
            };
            out.fact(&self.agent, fact);
        }
    }

    /// Moves each backoff, cooldown and age with a clock that was set.
    pub fn follow_clock(&mut self, jump: Jump) {
        for row in self.rows.edit_all() {
            jump.follow([&mut row.queued_at]);
            jump.follow(&mut row.not_before);
            jump.follow(&mut row.tried_at);
            jump.follow(&mut row.failed_at);
            jump.follow(&mut row.handled_at);
        }
    }

    pub fn mark_all_changed(&mut self) {
        self.rows.mark_all_changed();
    }

    pub fn save(&mut self, changes: &mut Changes) {
        self.rows.save(changes);
    }
}
