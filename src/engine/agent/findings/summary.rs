//! What the causes and views need to know of all an agent's findings.
//!
//! It is brought up to date one finding at a time, so that an event costs the same among thousands.

use std::collections::{BTreeMap, BTreeSet};

use super::obstacles::Obstacle;
use super::ranking::Ranking;
use super::row::{FindingTurn, as_kept, is_in_queue};
use crate::engine::duty::Mode;
use crate::engine::outbox::Outbox;
use crate::model::{FindingId, FindingRow, FindingState, Time};

/// Counts over the findings that are neither resolved nor dismissed.
#[derive(Default)]
pub struct Summary {
    /// Those with an action that is still owed.
    pub actionable: usize,
    /// Those with an action, owed or not.
    pub with_action: usize,
    /// Those that are only ever reported.
    pub reports: usize,
    /// The open tasks of its task file. They are in no other count.
    pub tasks: usize,
    pub running: usize,
    /// Those that were parked, or that their own text blocks.
    pub stranded: usize,
    /// By action.
    pub blocked: BTreeMap<String, Blockage>,
    /// Those that are done, though their success left their metric where it was.
    pub without_effect: BTreeSet<FindingId>,
    /// What each finding has added to the counts.
    shares: BTreeMap<FindingId, Share>,
    /// The obstacles, by action and then by finding.
    obstacles: BTreeMap<String, BTreeMap<FindingId, Obstacle>>,
    /// The action of each finding that has an obstacle.
    obstructed: BTreeMap<FindingId, String>,
    parked_or_blocked: BTreeSet<FindingId>,
    queue: Ranking<FindingTurn>,
    failures: Ranking<Time>,
    tries: Ranking<Time>,
    tries_of_actions: Ranking<Time>,
    own_actions: Ranking<Time>,
}

/// The first obstacle that an action met, and how many of its findings are blocked.
pub struct Blockage {
    pub obstacle: Obstacle,
    pub count: usize,
}

/// The counts that one finding is in.
#[derive(Clone, Copy, Default)]
struct Share {
    is_owed: bool,
    has_action: bool,
    is_report: bool,
    is_open_task: bool,
    is_running: bool,
    is_stranded: bool,
}

impl Share {
    fn of(row: &FindingRow, obstacle: Option<&Obstacle>) -> Self {
        if row.is_closed() {
            return Self::default();
        }
        if row.is_task() {
            return Self {
                is_open_task: row.state.is_pending(),
                ..Self::default()
            };
        }

        let is_misread = matches!(obstacle, Some(Obstacle::Misread(_)));

        Self {
            is_owed: row.is_actionable() && row.state.is_pending(),
            has_action: row.is_actionable(),
            is_report: !row.is_actionable(),
            is_open_task: false,
            is_running: row.state == FindingState::Running,
            is_stranded: row.state == FindingState::Parked || is_misread,
        }
    }
}

/// A finding that is to be blocked or unblocked.
pub struct Blocking {
    pub state: FindingState,
    pub why: Option<String>,
}

impl Summary {
    /// The next in the queue, whether or not its backoff is over.
    pub fn next(&self) -> Option<&FindingId> {
        self.queue.first_id()
    }

    /// The first that has an obstacle.
    pub fn first_blocked(&self) -> Option<&FindingId> {
        self.obstructed.keys().next()
    }

    pub fn first_parked_or_blocked(&self) -> Option<&FindingId> {
        self.parked_or_blocked.first()
    }

    /// The one that failed longest ago, and has not been tried since.
    pub fn neglected(&self) -> Option<&FindingId> {
        self.failures.first_id()
    }

    /// When any finding, even one that has been resolved since, was last tried.
    pub fn last_tried_at(&self) -> Option<Time> {
        self.tries.last_key()
    }

    /// The same, of those with an action.
    pub fn action_last_tried_at(&self) -> Option<Time> {
        self.tries_of_actions.last_key()
    }

    /// When an agent that works its own queue last finished an action.
    pub fn last_acted_at(&self) -> Option<Time> {
        self.own_actions.last_key()
    }

    /// Takes in a finding as it now stands, or without `row` that it has gone.
    pub fn update(&mut self, id: &FindingId, row: Option<&FindingRow>, obstacle: Option<Obstacle>) {
        self.recount(id, row.map(|row| Share::of(row, obstacle.as_ref())));
        self.list(id, row);
        self.rank(id, row);

        self.remove_obstacle(id);
        if let (Some(row), Some(obstacle)) = (row, obstacle) {
            self.add_obstacle(row, obstacle);
        }
    }

    fn recount(&mut self, id: &FindingId, share: Option<Share>) {
        let old = match share {
            Some(share) => self.shares.insert(id.clone(), share),
            None => self.shares.remove(id),
        };
        let old = old.unwrap_or_default();
        let new = share.unwrap_or_default();

        for (count, was_in, is_in) in [
            (&mut self.actionable, old.is_owed, new.is_owed),
            (&mut self.with_action, old.has_action, new.has_action),
            (&mut self.reports, old.is_report, new.is_report),
            (&mut self.tasks, old.is_open_task, new.is_open_task),
            (&mut self.running, old.is_running, new.is_running),
            (&mut self.stranded, old.is_stranded, new.is_stranded),
        ] {
            *count = *count + usize::from(is_in) - usize::from(was_in);
        }
    }

    fn list(&mut self, id: &FindingId, row: Option<&FindingRow>) {
        self.without_effect.remove(id);
        self.parked_or_blocked.remove(id);

        let Some(row) = row else {
            return;
        };

        if row.is_done_without_effect() {
            self.without_effect.insert(id.clone());
        }
        if matches!(row.state, FindingState::Parked | FindingState::Blocked) {
            self.parked_or_blocked.insert(id.clone());
        }
    }

    fn rank(&mut self, id: &FindingId, row: Option<&FindingRow>) {
        let actionable = row.filter(|row| row.is_actionable());
        self.tries.set(id, row.and_then(|row| row.tried_at));
        self.tries_of_actions
            .set(id, actionable.and_then(|row| row.tried_at));

        let action = actionable.filter(|row| !row.is_task());
        let queued = action.filter(|row| is_in_queue(row));
        self.queue.set(id, queued.map(FindingTurn::of));

        let own = action.filter(|row| !row.is_ours());
        self.own_actions.set(id, own.and_then(|row| row.handled_at));

        let waiting = row.filter(|row| !row.is_ours() || is_in_queue(row));
        self.failures.set(id, waiting.and_then(|row| row.failed_at));
    }

    fn add_obstacle(&mut self, row: &FindingRow, obstacle: Obstacle) {
        let of_action = self.obstacles.entry(row.action.clone()).or_default();
        of_action.insert(row.id.clone(), obstacle);

        self.obstructed.insert(row.id.clone(), row.action.clone());
        self.renew_blockage(&row.action);
    }

    fn remove_obstacle(&mut self, id: &FindingId) {
        let Some(action) = self.obstructed.remove(id) else {
            return;
        };

        if let Some(of_action) = self.obstacles.get_mut(&action) {
            of_action.remove(id);
        }
        self.renew_blockage(&action);
    }

    fn renew_blockage(&mut self, action: &str) {
        if let Some(of_action) = self.obstacles.get(action)
            && let Some(first) = of_action.values().next()
        {
            let blockage = Blockage {
                obstacle: first.clone(),
                count: of_action.len(),
            };
            self.blocked.insert(action.to_owned(), blockage);
        } else {
            self.obstacles.remove(action);
            self.blocked.remove(action);
        }
    }
}

/// The move that brings a finding in line with its obstacle, if it needs one.
pub fn blocking(row: &FindingRow, obstacle: Option<&Obstacle>, out: &Outbox) -> Option<Blocking> {
    let is_ours_to_block = if row.is_ours() {
        // A replayed queue was blocked and unblocked by its own supervisor.
        out.mode() != Mode::Replay
    } else {
        // A watched agent's own word on a failure stands beside our view of its cost.
        matches!(row.state, FindingState::Queued | FindingState::Blocked)
    };

    let why = obstacle.map(Obstacle::in_brief);
    let is_in_line = if row.state == FindingState::Blocked {
        row.why == why.clone().map(|why| as_kept(why, out.mask()))
    } else {
        why.is_none()
    };

    if !is_ours_to_block || is_in_line {
        return None;
    }

    let state = match why {
        Some(_) => FindingState::Blocked,
        None => FindingState::Queued,
    };

    Some(Blocking { state, why })
}

#[cfg(test)]
mod tests {
    use super::super::row::queue_order;
    use super::*;
    use crate::model::{Amount, REPORT, Span};
    use crate::testing::fuzz::{QUICK_ROUNDS, for_each_round};

    /// Everything that can be read of a summary.
    fn describe(summary: &Summary) -> String {
        let counts = [
            summary.actionable,
            summary.with_action,
            summary.reports,
            summary.tasks,
            summary.running,
            summary.stranded,
        ];
        let firsts = [
            summary.first_blocked(),
            summary.first_parked_or_blocked(),
            summary.neglected(),
        ];
        let times = [
            summary.last_tried_at(),
            summary.action_last_tried_at(),
            summary.last_acted_at(),
        ];

        let blocked = summary.blocked.iter();
        let blocked: Vec<_> = blocked
            .map(|(action, it)| (action, &it.obstacle, it.count))
            .collect();

        format!(
            "{counts:?} {firsts:?} {times:?} {blocked:?} {:?}",
            summary.without_effect
        )
    }

    #[test]
    fn a_summary_that_has_followed_any_changes_is_the_one_made_afresh() {
        let times = [1, 2, 3].map(|hour| Some(Time::UNIX_EPOCH + Span::hours(hour)));
        let times = [&times[..], &[None]].concat();
        let obstacles = [
            None,
            Some(Obstacle::UnknownAction),
            Some(Obstacle::Misread("x".into())),
        ];

        let mut followed = Summary::default();
        let mut standing = BTreeMap::new();

        for_each_round(QUICK_ROUNDS, |mutator| {
            let id = FindingId::from(mutator.below(8).to_string());
            let row = FindingRow {
                id: id.clone(),
                action: (*mutator.pick(&[REPORT, "fix", "review"])).to_owned(),
                state: *mutator.pick(FindingState::ALL),
                scanner: mutator.pick(&[None, Some("s".to_owned())]).clone(),
                why: mutator.pick(&[None, Some("why".to_owned())]).clone(),
                priority: Amount::count(mutator.below(3)),
                tried_at: *mutator.pick(&times),
                failed_at: *mutator.pick(&times),
                handled_at: *mutator.pick(&times),
                ..FindingRow::default()
            };

            if mutator.below(5) == 0 {
                followed.update(&id, None, None);
                standing.remove(&id);
            } else {
                let obstacle = mutator.pick(&obstacles).clone();
                followed.update(&id, Some(&row), obstacle.clone());
                standing.insert(id, (row, obstacle));
            }

            let mut afresh = Summary::default();
            for (id, (row, obstacle)) in &standing {
                afresh.update(id, Some(row), obstacle.clone());
            }
            assert_eq!(describe(&followed), describe(&afresh));

            let rows = standing.values().map(|(row, _)| row);
            let queue = rows.filter(|row| is_in_queue(row) && row.is_actionable());
            let next = queue.min_by(|a, b| queue_order(a, b));
            assert_eq!(followed.next(), next.map(|row| &row.id));
        });
    }
}
