//! Findings as they are told to us, by a scanner or by an agent that works its own queue.

use std::collections::BTreeMap;

use super::agent::Agent;
use super::budgets::{Need, Shortfall};
use super::world::World;
use crate::config::{Budget, BudgetWindow};
use crate::model::*;

const TITLE_BYTES: usize = 500;
/// A finding that comes again sooner is being updated.
const SHORTEST_TICK: Span = Span::minutes(1);
/// How long a resolved finding stays in view once its rest is over.
const RESOLVED_KEPT: Span = Span::days(7);

/// Why a finding's action can never run as things stand.
#[derive(Clone, Debug, PartialEq)]
pub enum Obstacle {
    Cost(Shortfall),
    UnknownAction,
    /// The action would take the finding's text for an option.
    Misread(String),
    Other(String),
}

/// What the rules and views need to know of all an agent's findings, kept until one of them changes.
#[derive(Default)]
pub struct Summary {
    version: Option<u64>,
    /// The table is full, and nothing in it can go.
    crowded: bool,
    /// Unresolved findings with an action, and those that are only ever reported.
    pub actionable: usize,
    pub reports: usize,
    pub running: usize,
    /// Findings that were parked, or that their own text blocks.
    pub stranded: usize,
    /// By action: the obstacle, and how many findings it blocks.
    pub blocked: BTreeMap<String, (Obstacle, usize)>,
    /// The finding that failed longest ago and has not been tried since.
    pub neglected: Option<String>,
    /// The next in the queue, whether or not its backoff is over.
    pub next: Option<String>,
    first_blocked: Option<String>,
}

impl Summary {
    pub fn invalidate(&mut self) {
        self.version = None;
    }
}

impl FindingRow {
    /// Higher priority first, then age.
    pub(super) fn queue_key(&self) -> (Amount, Time, u32, &str) {
        (-self.priority, self.queued_at, self.place, &self.id)
    }

    pub(super) fn is_in_queue(&self) -> bool {
        matches!(
            self.state,
            FindingState::Queued | FindingState::Failed | FindingState::Refused
        )
    }

    /// A repeat of the id updates the fields that it gives.
    pub(super) fn update(&mut self, update: FindingUpdate) {
        let FindingUpdate {
            action,
            target,
            title,
            priority,
            cost,
            budget,
            moves,
            ..
        } = update;
        self.action = action.unwrap_or(std::mem::take(&mut self.action));
        self.priority = priority.unwrap_or(self.priority);
        self.title = title
            .map(|title| words::clip(&title, TITLE_BYTES))
            .or(self.title.take());
        self.target = target.or(self.target.take());
        self.cost = cost.or(self.cost.take());
        self.budget = budget.or(self.budget.take());
        self.moves = moves.or(self.moves.take());
    }
}

impl Obstacle {
    fn in_brief(&self) -> String {
        match self {
            Self::Cost(it) => format!(
                "cost {} > {}/{}",
                words::bare(it.cost, &it.unit),
                words::bare(it.limit, &it.unit),
                it.window
            ),
            Self::UnknownAction => "the config has no such action".into(),
            Self::Misread(why) | Self::Other(why) => why.clone(),
        }
    }
}

impl Agent {
    /// The finding of this id, made if there is room.
    pub fn finding_row(&mut self, id: &str, at: Time) -> Result<FindingRow, String> {
        if let Some(row) = self.findings.get(id) {
            return Ok(row.clone());
        }
        if self.findings.len() >= limits::FINDINGS_PER_AGENT && !self.make_room() {
            return Err(format!(
                "finding `{id}` was dropped: an agent has at most {} that are pending",
                limits::FINDINGS_PER_AGENT
            ));
        }
        Ok(FindingRow {
            agent: self.name.clone(),
            id: id.into(),
            action: REPORT.into(),
            queued_at: at,
            ..FindingRow::default()
        })
    }

    /// Drops the oldest tenth of what is settled. A scanner's findings stay while it still finds them.
    fn make_room(&mut self) -> bool {
        if self.summary.crowded {
            return false;
        }
        let is_settled = |row: &&FindingRow| {
            row.state == FindingState::Resolved
                || (row.scanner.is_none() && !row.state.is_pending())
        };
        let mut settled: Vec<_> = self
            .findings
            .values()
            .filter(is_settled)
            .map(|row| (row.queued_at, row.id.clone()))
            .collect();
        settled.sort_unstable();
        for (_, id) in settled.iter().take(limits::FINDINGS_PER_AGENT / 10) {
            self.findings.remove(id);
        }
        self.summary.crowded = settled.is_empty();
        !self.summary.crowded
    }

    pub fn prune_findings(&mut self, now: Time) {
        let is_old = |row: &&FindingRow| {
            row.state == FindingState::Resolved
                && row.not_before.unwrap_or(row.queued_at) + RESOLVED_KEPT < now
        };
        let old: Vec<FindingId> = self
            .findings
            .values()
            .filter(is_old)
            .map(|row| row.id.clone())
            .collect();
        for id in &old {
            self.findings.remove(id);
        }
    }

    pub fn finding_heard(
        &mut self,
        update: FindingUpdate,
        at: Time,
        world: &mut World,
    ) -> Result<(), String> {
        let (id, state) = (update.id.clone(), update.state);
        let mut row = self.finding_row(&id, at)?;
        row.update(update);
        let (is_ours, handled_at) = (row.scanner.is_some(), row.handled_at);
        if !is_ours {
            self.count_report_tick(&row, state, at);
        }
        self.findings.insert(id.as_str().into(), row);
        // The queue alone moves a scanner's findings.
        let Some(state) = state.filter(|_| !is_ours) else {
            return Ok(());
        };
        if state == FindingState::Reported {
            self.signs().report_rounds += 1;
            if let Some(before) =
                handled_at.filter(|before| at - *before < self.spec.settings.cooldown)
            {
                let count = self
                    .row
                    .health
                    .repeated
                    .as_ref()
                    .map_or(0, |repeat| repeat.count)
                    + 1;
                self.signs().repeated = Some(Repeat {
                    finding: id.as_str().into(),
                    before,
                    at,
                    count,
                });
            }
        }
        self.finding_moved(&id, state, at, world);
        Ok(())
    }

    /// A watched agent does not announce its ticks. One begins after a result, or when a finding comes round again.
    fn count_report_tick(&mut self, finding: &FindingRow, state: Option<FindingState>, at: Time) {
        let signs = self.signs();
        let is_work = finding.is_actionable()
            || matches!(state, Some(FindingState::Running | FindingState::Done));
        let begins_tick = signs.tick_began.as_ref().is_none_or(
            |TickStart {
                 finding: id,
                 at: then,
             }| *id == finding.id && at - *then >= SHORTEST_TICK,
        );
        if is_work {
            (signs.report_ticks, signs.tick_began) = (0, None);
        } else if begins_tick && matches!(state, None | Some(FindingState::Queued)) {
            (signs.report_ticks, signs.tick_began) = (
                signs.report_ticks + 1,
                Some(TickStart {
                    finding: finding.id.clone(),
                    at,
                }),
            );
        }
    }

    /// Follows a queue that is not ours to work.
    pub fn finding_moved(&mut self, id: &str, state: FindingState, at: Time, world: &mut World) {
        use FindingState::*;
        let last_handled = self.row.health.handled_at;
        let Some(row) = self.findings.edit(id) else {
            return;
        };
        let before = std::mem::replace(&mut row.state, state);
        if before == state && matches!(state, Done | Running) {
            return;
        }
        let is_attempt = state == Running || (matches!(state, Done | Failed) && before != Running);
        let started = if before == Running {
            row.tried_at
        } else {
            last_handled.map(|at| at + Span::milliseconds(1))
        };
        let started = started.unwrap_or(row.queued_at);
        (row.attempts, row.why) = (row.attempts + u32::from(is_attempt), None);
        match state {
            Running => (row.tried_at, row.failed_at) = (Some(at), None),
            Failed | Refused => row.failed_at = Some(at),
            Done => (row.handled_at, row.failed_at) = (Some(at), None),
            Reported => row.handled_at = Some(at),
            Resolved | Dismissed | Parked => row.failed_at = None,
            Queued | Blocked => {}
        }
        let (action, moves) = (row.action.clone(), row.moves.clone());
        if is_attempt {
            self.exerted(at, world);
        }
        if state == Done
            && let Some(metric) = &moves
        {
            self.expect_movement(metric, &action, started.min(at), at);
        }
        self.count_handling(state, &action, at, world);
    }

    pub fn count_handling(
        &mut self,
        state: FindingState,
        action: &str,
        at: Time,
        world: &mut World,
    ) {
        let kind = match state {
            FindingState::Done => TallyKind::Done,
            FindingState::Reported => TallyKind::Reported,
            FindingState::Failed | FindingState::Parked => TallyKind::Failed,
            _ => return,
        };
        self.tally(kind, action, Amount::whole(1), at, world);
        if kind != TallyKind::Failed {
            self.signs().handled_at = Some(at);
        }
    }

    /// What a finding's action draws on. The finding's own cost and budget come before the action's.
    pub fn need_of(&self, finding: &FindingRow, world: &World) -> Need {
        let settings = self
            .spec
            .action(&finding.action)
            .map_or(&self.spec.settings, |task| &task.settings);
        let mut budgets = settings.budgets.clone();
        budgets.extend(
            finding
                .budget
                .clone()
                .filter(|name| !budgets.contains(name) && world.config.budgets.contains_key(name)),
        );
        let is_meant = |name: &&String| {
            finding
                .budget
                .as_ref()
                .is_none_or(|named| named == *name || !budgets.contains(named))
        };
        let meant = budgets
            .iter()
            .filter(is_meant)
            .filter_map(|name| world.config.budgets.get(name));
        let mut cost = settings.cost.clone();
        cost.extend(
            finding
                .cost
                .as_ref()
                .and_then(|cost| Budget::spend_of(cost, meant))
                .into_iter()
                .flatten(),
        );
        Need { budgets, cost }
    }

    /// The budgets that the agent keeps itself and that this finding draws on, each with the finding's cost.
    pub fn own_costs<'a>(
        &'a self,
        finding: &'a FindingRow,
    ) -> impl Iterator<Item = (&'a OwnBudgetRow, Amount)> {
        let names = || self.own_budgets.values().map(|row| &row.budget.name);
        let sole = names()
            .next()
            .filter(|first| names().all(|name| name == *first));
        let meant = self
            .own_budgets
            .values()
            .filter(move |row| finding.budget.as_ref().or(sole) == Some(&row.budget.name));
        meant.filter_map(|row| {
            Some((
                row,
                finding
                    .cost
                    .as_ref()?
                    .in_unit(row.budget.unit.as_deref().unwrap_or_default())?,
            ))
        })
    }

    /// What the next finding costs in a budget that the agent keeps itself.
    pub fn next_own_cost(&self, budget: &OwnBudgetRow) -> Option<Amount> {
        let next = self
            .summary
            .next
            .as_ref()
            .or(self.summary.first_blocked.as_ref())?;
        self.own_costs(self.findings.get(next.as_str())?)
            .find(|(row, _)| row.id == budget.id)
            .map(|(_, cost)| cost)
    }

    fn obstacle(&self, finding: &FindingRow, world: &World) -> Option<Obstacle> {
        let too_dear = |(row, cost): (&OwnBudgetRow, Amount)| {
            let BudgetUpdate {
                name,
                limit,
                unit,
                window,
                ..
            } = row.budget.clone();
            let window = window
                .and_then(|window| window.parse().ok())
                .unwrap_or(BudgetWindow::Run);
            (cost > limit).then(|| Shortfall {
                budget: name,
                unit: unit.unwrap_or_default(),
                window,
                limit,
                cost,
                frees_at: None,
            })
        };
        let cost = || {
            self.own_costs(finding)
                .find_map(too_dear)
                .or_else(|| world.never_fits(&self.need_of(finding, world)))
        };
        match (
            finding.scanner.is_some() && self.spec.scanners().next().is_some(),
            self.spec.action(&finding.action),
        ) {
            _ if !finding.is_actionable() => None,
            (true, None) => Some(Obstacle::UnknownAction),
            (true, Some(task)) => cost()
                .map(Obstacle::Cost)
                .or_else(|| self.hindrance(finding, task, world)),
            (false, _) => cost().map(Obstacle::Cost),
        }
    }

    /// Blocks and unblocks findings, and counts them.
    pub fn summarise(&mut self, world: &mut World) {
        if self.summary.version == Some(self.findings.version) {
            return;
        }
        let mut summary = Summary::default();
        let mut moves = Vec::new();
        for row in self
            .findings
            .values()
            .filter(|row| !matches!(row.state, FindingState::Resolved | FindingState::Dismissed))
        {
            let is_waiting = row.is_in_queue() || row.state == FindingState::Blocked;
            let obstacle = is_waiting.then(|| self.obstacle(row, world)).flatten();
            let why = obstacle.as_ref().map(Obstacle::in_brief);
            let is_misread = matches!(obstacle, Some(Obstacle::Misread(_)));
            // A watched agent's own word on a failure stands beside our view of its cost.
            // A replayed queue was blocked and unblocked by its own supervisor.
            let may_block = match row.scanner {
                Some(_) => world.mode != super::Mode::Replay,
                None => matches!(row.state, FindingState::Queued | FindingState::Blocked),
            };
            if may_block
                && (why.is_some() || row.state == FindingState::Blocked)
                && (row.state != FindingState::Blocked || row.why != why)
            {
                moves.push((row.id.clone(), why));
            }
            if let Some(obstacle) = obstacle {
                summary
                    .first_blocked
                    .get_or_insert_with(|| row.id.to_string());
                summary
                    .blocked
                    .entry(row.action.clone())
                    .or_insert((obstacle, 0))
                    .1 += 1;
            }
            summary.actionable += usize::from(row.is_actionable() && row.state.is_pending());
            summary.reports += usize::from(!row.is_actionable());
            summary.stranded += usize::from(row.state == FindingState::Parked || is_misread);
            summary.running += usize::from(row.state == FindingState::Running);
        }
        for (id, why) in moves {
            self.refile(
                &id,
                if why.is_some() {
                    FindingState::Blocked
                } else {
                    FindingState::Queued
                },
                why,
                world,
            );
        }
        let queue = || {
            self.findings
                .values()
                .filter(|row| row.is_in_queue() && row.is_actionable())
        };
        summary.next = queue()
            .min_by_key(|row| row.queue_key())
            .map(|row| row.id.clone())
            .as_deref()
            .map(String::from);
        let failed = self
            .findings
            .values()
            .filter(|row| row.failed_at.is_some() && (row.scanner.is_none() || row.is_in_queue()));
        summary.neglected = failed
            .min_by_key(|row| row.failed_at)
            .map(|row| row.id.clone())
            .as_deref()
            .map(String::from);
        self.summary = Summary {
            version: Some(self.findings.version),
            ..summary
        };
    }

    /// Moves a finding on our own authority, and says so in the log.
    pub fn refile(
        &mut self,
        id: &str,
        state: FindingState,
        why: Option<String>,
        world: &mut World,
    ) {
        let why = why.map(|why| words::line(&world.masked(why), TITLE_BYTES));
        let Some(row) = self.findings.edit(id) else {
            return;
        };
        (row.state, row.why) = (state, why.clone());
        let fact = Fact::Finding {
            id: id.into(),
            state,
            attempts: row.attempts,
            why,
            not_before: row.not_before,
        };
        if row.scanner.is_some() || state == FindingState::Dismissed {
            self.fact(fact, world);
        }
    }
}
