//! An agent's `log`: how far it has been read, and which errors keep coming in it.

use std::path::Path;

use super::file_trouble::FileTrouble;
use crate::engine::jump::Jump;
use crate::engine::table::Table;
use crate::model::{
    AgentName, Changes, DatedLine, ErrorLine, ErrorStreak, FileFault, FollowedLogRow, LogGap,
    LogPlace, LogStretch, Span, Time, limits,
};

/// A longer silence counts as this much use. So the runs of a nightly job lie close together.
const LONGEST_SILENCE: Span = Span::minutes(30);

/// An error that has stayed away for this much of the log's use begins a new streak.
const LONGEST_BREAK: Span = Span::hours(2);

/// In the past of a log with no stamps, errors that are further apart may be months apart.
const MOST_UNDATED_LINES: u64 = 100;

/// An agent has at most one log. It only records; the causes judge.
pub struct FollowedLog {
    agent: AgentName,
    /// By path. It has no row until the log has been read.
    rows: Table<String, FollowedLogRow>,
    trouble: Option<FileTrouble>,
}

impl FollowedLog {
    pub fn load(agent: &AgentName, stored: Vec<FollowedLogRow>) -> Self {
        let mut rows = Table::default();
        for row in stored {
            rows.load(row.path.clone(), row);
        }

        Self {
            agent: agent.clone(),
            rows,
            trouble: None,
        }
    }

    /// What is known of the log at `path`, if that has been read.
    pub fn row(&self, path: &Path) -> Option<&FollowedLogRow> {
        self.rows.get(&key_of(path))
    }

    pub fn trouble(&self) -> Option<&FileTrouble> {
        self.trouble.as_ref()
    }

    pub fn record_fault(&mut self, fault: FileFault, now: Time) {
        self.trouble = Some(FileTrouble::after(self.trouble.as_ref(), fault, now));
    }

    /// Takes in the next lines of the log at `path`.
    pub fn read(&mut self, path: &Path, stretch: LogStretch) {
        self.trouble = None;

        let row = self.rows.edit_or_insert(key_of(path), || FollowedLogRow {
            agent: self.agent.clone(),
            path: key_of(path),
            ..FollowedLogRow::default()
        });
        row.cursor = stretch.cursor;

        for DatedLine { at, error } in stretch.entries {
            row.end = place_after(row.end, at);

            if let Some(error) = error {
                count(&mut row.streaks, &error, row.end);
            }
        }

        let end = row.end;
        row.streaks.retain(|streak| !is_over(streak, end));
    }

    /// Forgets what is known of any log but this.
    pub fn keep_only(&mut self, path: Option<&Path>) {
        let kept = path.map(key_of);
        let others = self.rows.keys_where(|row| Some(&row.path) != kept.as_ref());

        self.rows.remove_all(others);
        self.trouble = None;
    }

    /// Has every error counted afresh.
    pub fn forget_errors(&mut self) {
        for row in self.rows.edit_all() {
            row.streaks.clear();
        }
    }

    /// Moves its times with a clock that was set.
    pub fn follow_clock(&mut self, jump: Jump) {
        for row in self.rows.edit_all() {
            jump.follow([&mut row.end.at]);

            for streak in &mut row.streaks {
                jump.follow([&mut streak.first_at, &mut streak.last.at]);
            }
        }

        jump.follow(self.trouble.as_mut().map(|trouble| &mut trouble.since));
    }

    pub fn mark_all_changed(&mut self) {
        self.rows.mark_all_changed();
    }

    pub fn save(&mut self, changes: &mut Changes) {
        self.rows.save(
            &mut changes.rows.followed_logs,
            &mut changes.removed.followed_logs,
        );
    }
}

fn key_of(path: &Path) -> String {
    path.display().to_string()
}

/// Returns the place of a line that is dated `at`, and follows the one at `last`.
fn place_after(last: LogPlace, at: Time) -> LogPlace {
    let silence = (at - last.at).clamp(Span::zero(), LONGEST_SILENCE);

    LogPlace {
        at,
        line: last.line + 1,
        in_use: last.in_use + silence,
    }
}

fn is_over(streak: &ErrorStreak, place: LogPlace) -> bool {
    place.since(streak.last).in_use > LONGEST_BREAK
}

/// Adds an error to its streak, or begins one.
fn count(streaks: &mut Vec<ErrorStreak>, error: &ErrorLine, place: LogPlace) {
    let is_its_streak = |streak: &&mut ErrorStreak| {
        streak.error.wording == error.wording && !is_over(streak, place)
    };

    if let Some(streak) = streaks.iter_mut().find(is_its_streak) {
        let gap = place.since(streak.last);
        let is_of_unknown_age = gap.time.is_zero() && gap.lines > MOST_UNDATED_LINES;

        if !is_of_unknown_age {
            streak.count += 1;
            streak.widest_gap = streak.widest_gap.widened_by(gap);
        }

        streak.error.clone_from(error);
        streak.last = place;
        return;
    }

    make_room(streaks, place);
    streaks.push(ErrorStreak {
        error: error.clone(),
        count: 1,
        first_at: place.at,
        last: place,
        widest_gap: LogGap::default(),
    });
}

/// Drops the streaks that are over and, if that is not enough, the oldest of the shortest.
fn make_room(streaks: &mut Vec<ErrorStreak>, place: LogPlace) {
    streaks.retain(|streak| !is_over(streak, place));
    if streaks.len() < limits::LOG_ERRORS {
        return;
    }

    let least = (0..streaks.len()).min_by_key(|index| streaks[*index].count);
    if let Some(index) = least {
        streaks.remove(index);
    }
}
