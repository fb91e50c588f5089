//! The changes and runs that have brought nothing new, one after another.

use std::collections::VecDeque;
use std::mem;

use super::times;
use crate::engine::jump::Jump;
use crate::model::{BarrenWork, Effort, HealthHistory, Time, limits};

/// How things stood before each of the latest changes that were new, in case they are taken back.
///
/// It goes with the supervisor, as the probe's memory of those changes does.
#[derive(Default)]
pub struct Superseded {
    latest_last: VecDeque<Stood>,
}

struct Stood {
    moved_at: Option<Time>,
    effort: Effort,
    barren: Option<BarrenWork>,
}

impl Superseded {
    /// Keeps the history as it stands, just before new work starts it again.
    pub fn keep(&mut self, history: &HealthHistory) {
        if self.latest_last.len() == limits::RECENT_CHANGES {
            self.latest_last.pop_front();
        }

        self.latest_last.push_back(Stood {
            moved_at: history.moved_at,
            effort: history.effort.clone(),
            barren: history.barren.clone(),
        });
    }

    /// Moves its times with a clock that was set.
    pub fn follow_clock(&mut self, jump: Jump) {
        for stood in &mut self.latest_last {
            jump.follow(&mut stood.moved_at);
            times::follow_effort(&mut stood.effort, jump);
            times::follow_barren(&mut stood.barren, jump);
        }
    }

    /// Makes the history read as if the latest new change had brought nothing.
    pub fn take_back_one(&mut self, history: &mut HealthHistory) {
        let Some(changed_at) = history.moved_at else {
            return;
        };
        let Some(stood) = self.latest_last.pop_back() else {
            return;
        };

        history.moved_at = stood.moved_at;
        add_effort(&mut history.effort, stood.effort);

        let later = mem::replace(&mut history.barren, stood.barren);
        count_change(history, &[], changed_at);

        if let Some(later) = later {
            let barren = going_on(history, later.last_at);
            barren.changes += later.changes;
            barren.empty_runs += later.empty_runs;

            for (path, changes) in later.files {
                count_file(barren, &path, changes);
            }
        }
    }
}

pub fn count_change(history: &mut HealthHistory, files: &[String], at: Time) {
    let barren = going_on(history, at);
    barren.changes += 1;

    for path in files {
        count_file(barren, path, 1);
    }
}

pub fn count_empty_run(history: &mut HealthHistory, at: Time) {
    going_on(history, at).empty_runs += 1;
}

/// Returns the present stretch, which begins at `at` if there was none.
fn going_on(history: &mut HealthHistory, at: Time) -> &mut BarrenWork {
    let barren = history.barren.get_or_insert_with(|| BarrenWork {
        first_at: at,
        ..BarrenWork::default()
    });

    barren.last_at = at;
    barren
}

fn count_file(barren: &mut BarrenWork, path: &str, changes: u32) {
    if barren.files.len() < limits::BARREN_FILES || barren.files.contains_key(path) {
        *barren.files.entry(path.to_owned()).or_default() += changes;
    }
}

fn add_effort(effort: &mut Effort, earlier: Effort) {
    effort.runs += earlier.runs;
    effort.steps += earlier.steps;

    for (unit, amount) in earlier.spend {
        *effort.spend.entry(unit).or_default() += amount;
    }
}
