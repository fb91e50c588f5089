//! The same error keeps coming in the agent's `log`, and what that error shows.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::case::Case;
use super::rule::Evidence;
use crate::model::{ErrorLine, ErrorStreak, LogPlace, Remedy, Span};

/// An error that has come this often keeps coming.
const RECURRENCES: u64 = 3;

/// No rule names more errors than this.
const ERRORS_NAMED: usize = 5;

/// However close together an error came, it takes more lines than this to show that it has stopped.
const FEWEST_CLEAN_LINES: u64 = 4;

/// A run that goes on for less than this after its error is not the next, clean one.
const SHORTEST_CLEAN_TIME: Span = Span::minutes(1);

/// In a log that has gone silent, an error stands no longer than this, unless `spin_after` is longer.
const LONGEST_HOLD: Span = Span::days(8);

/// An error keeps coming.
pub fn log_errors(case: &Case) -> Vec<Evidence> {
    let quote = |streak: &ErrorStreak| {
        let text = format!(
            "Its log has had an error like this {} times since {}: {}",
            streak.count,
            case.clock(streak.first_at),
            streak.error.line,
        );
        let rest = ". It clears once the log has gone on without it.";
        let remedy = Remedy::with_command("See ", "tail", case.agent.name(), rest);

        Evidence::new(text, remedy)
    };

    let streaks = recurring(case).into_iter();
    streaks.take(ERRORS_NAMED).map(quote).collect()
}

/// Such an error says that a path is missing.
pub fn missing_path(case: &Case) -> Vec<Evidence> {
    name_clues(case, |error| {
        let path = error.missing_path.as_ref()?;

        Some(match &error.found_in {
            Some(folder) => Clue {
                text: format!("Its log keeps saying that {path} is missing, but it is in {folder}"),
                remedy: format!("Have it run that step in {folder}, or correct the path."),
            },
            None => Clue {
                text: format!("Its log keeps saying that {path} is missing, and it is not there"),
                remedy: "Put it there, or correct the path in the agent.".to_owned(),
            },
        })
    })
}

/// Such an error says that a credential was refused, and quotes a stand-in.
pub fn placeholder_secret(case: &Case) -> Vec<Evidence> {
    name_clues(case, |error| {
        let value = error.placeholder.as_ref()?;

        Some(Clue {
            text: format!("Its log keeps failing on a credential that looks like a placeholder: {value}"),
            remedy: "Give the agent the real one. If the log only shortens it, it is wrong or has expired."
                .to_owned(),
        })
    })
}

/// What an error shows, and what to do about it.
struct Clue {
    text: String,
    remedy: String,
}

/// Names each clue once. They are only warnings while the agent makes progress in spite of them.
fn name_clues(case: &Case, clue_in: impl Fn(&ErrorLine) -> Option<Clue>) -> Vec<Evidence> {
    let streaks = recurring(case).into_iter();
    let clues = streaks.filter_map(|streak| clue_in(&streak.error));

    let mut named = BTreeSet::new();
    let distinct = clues.filter(|clue| named.insert(clue.text.clone()));

    let mut found = Vec::new();
    for Clue { text, remedy } in distinct.take(ERRORS_NAMED) {
        let evidence = Evidence::new(text, remedy);

        if case.has_moved_lately() {
            found.push(evidence.into_warning());
        } else {
            found.push(evidence);
        }
    }

    found
}

/// The errors that keep coming, the most frequent first.
fn recurring<'a>(case: &'a Case) -> Vec<&'a ErrorStreak> {
    let agent = case.agent;
    let path = agent.spec().files.log.as_deref();
    let Some(log) = path.and_then(|path| agent.log().row(path)) else {
        return Vec::new();
    };
    if agent.lifecycle().is_stopped() || agent.goal().is_met() {
        return Vec::new();
    }

    let keeps_coming = |streak: &&ErrorStreak| {
        streak.count >= RECURRENCES
            && !has_been_left_behind(streak, log.end)
            && !has_been_outlived(streak, case)
            && !is_old(streak, case)
    };

    let mut streaks: Vec<&ErrorStreak> = log.streaks.iter().filter(keeps_coming).collect();
    streaks.sort_by_key(|streak| Reverse(streak.count));

    streaks
}

/// Whether the log has gone on well past where the error was due again.
fn has_been_left_behind(streak: &ErrorStreak, end: LogPlace) -> bool {
    let usual = streak.widest_gap;
    let since = end.since(streak.last);
    let lines_needed = FEWEST_CLEAN_LINES.max(usual.lines + usual.lines / 2);

    since.lines > lines_needed && since.in_use >= usual.in_use
}

/// Whether the agent has been heard well after the error was due again. A job that is mended may
/// have nothing left to log, and only rewrite its documents.
fn has_been_outlived(streak: &ErrorStreak, case: &Case) -> bool {
    let gap = streak.widest_gap.time;
    let overdue_at = streak.last.at + (gap + gap).max(SHORTEST_CLEAN_TIME);

    !gap.is_zero() && case.agent.health().last_event_at() > Some(overdue_at)
}

/// Whether it is long overdue, as in a log that has gone silent.
fn is_old(streak: &ErrorStreak, case: &Case) -> bool {
    let gap = streak.widest_gap.time;
    let holds_for = (gap + gap).min(LONGEST_HOLD).max(case.spin_after());

    case.has_lasted(streak.last.at, holds_for)
}
