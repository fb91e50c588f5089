//! Its latest changes, or runs, brought nothing new.

use super::case::Case;
use super::rule::Evidence;
use crate::model::{BarrenWork, words};

/// Real work comes with a few commits of bookkeeping. This many in a row are a habit.
pub const BARREN_IN_A_ROW: u32 = 5;

/// Evidence names no more files than this.
const FILES_NAMED: usize = 3;

pub fn busywork(case: &Case) -> Vec<Evidence> {
    let Some(barren) = &case.history().barren else {
        return Vec::new();
    };

    let is_a_habit = barren.changes + barren.empty_runs >= BARREN_IN_A_ROW;
    let is_judged_by_git = case.agent.metrics().are_all_inferred();
    if !is_a_habit || !is_judged_by_git || !case.owes_outcomes() || case.is_excused() {
        return Vec::new();
    }

    let text = format!("{}. {}", describe(barren), describe_cost(barren, case));
    let remedy = if barren.files.is_empty() {
        "Read its last answer: it may have run out of work, or be unable to start. \
         If its work is not in git, declare a metric."
    } else {
        "Give it new work, or stop it. If those files are its work, list them in `progress.count`."
    };

    vec![Evidence::new(text, remedy)]
}

fn describe(barren: &BarrenWork) -> String {
    let runs = format!("{} changed nothing", words::count(barren.empty_runs, "run"));
    if barren.changes == 0 {
        return format!("Its last {runs}");
    }

    let changes = if barren.files.is_empty() {
        format!(
            "{} made nothing",
            words::count(barren.changes, "empty commit")
        )
    } else {
        let changes = words::count(barren.changes, "change");
        format!("{changes} brought nothing new, in {}", name_files(barren))
    };

    if barren.empty_runs == 0 {
        format!("Its last {changes}")
    } else {
        format!("Its last {changes}, and {runs}")
    }
}

/// Names the files that changed most often.
fn name_files(barren: &BarrenWork) -> String {
    let paths = barren.most_changed();
    if paths.len() <= FILES_NAMED {
        return paths.join(", ");
    }

    format!("{} and others", paths[..FILES_NAMED].join(", "))
}

/// The time and the money that have gone since its last new work.
fn describe_cost(barren: &BarrenWork, case: &Case) -> String {
    let history = case.history();
    let since = history.moved_at.unwrap_or(barren.first_at);
    let age = case.age(since);
    let clock = case.clock(since);

    let marks = case.agent.effort_marks(case.calendar, case.now());
    let spend = words::marked_spend(&history.effort.spend, marks);
    let cost = if spend.is_empty() {
        format!("It is {age}")
    } else {
        format!("It has spent {spend} in the {age}")
    };

    match history.moved_at {
        Some(_) => format!("{cost} since its last new work, at {clock}"),
        None => format!("{cost} since this began, at {clock}, with no new work"),
    }
}
