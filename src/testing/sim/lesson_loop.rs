//! The lesson-review loop: its config, and a script for its children.

use serde_json::json;

use super::machine::{Condition, Machine};
use super::play::{Play, exits, prints, target};
use crate::engine::{Launch, Purpose};
use crate::model::Misplaced;

/// The loop's config, as assets/examples has it.
pub const LESSONS: &str = include_str!("../../../assets/examples/lesson-review/dogwatch.toml");

const LESSON_COUNT: u32 = 57;
const LINT_COUNT: u32 = 31;

/// A shell's exit code for a command that is not there.
const NOT_FOUND: i32 = 127;

/// Plays the loop's scanners, action, checks and heals. Each [`Condition`] breaks one link.
pub fn lessons(launch: &Launch, machine: &mut Machine) -> Play {
    match &launch.purpose {
        Purpose::Scan(scanner) if scanner == "lint" => lint(),
        Purpose::Scan(_) => list_unreviewed(machine),
        Purpose::Work => review(launch, machine),
        Purpose::Check(_) if machine.has(Condition::BridgeDown) => exits(1),
        Purpose::Heal(_) => heal(machine),
        Purpose::Check(_)
        | Purpose::Measure(_)
        | Purpose::Before
        | Purpose::After
        | Purpose::Until
        | Purpose::Notify
        | Purpose::Report => exits(0),
    }
}

fn lint() -> Play {
    prints((1..=LINT_COUNT).map(|number| json!({"id": format!("lint-{number}")})))
}

fn list_unreviewed(machine: &Machine) -> Play {
    let action = if machine.has(Condition::ScannerOnlyReports) {
        "report"
    } else {
        "review_lesson"
    };

    let all = (1..=LESSON_COUNT).map(|number| format!("lesson-{number:02}"));
    let unreviewed = all.filter(|lesson| !machine.is_finished(lesson));

    prints(unreviewed.map(|lesson| json!({"id": lesson, "action": action, "target": lesson})))
}

fn review(launch: &Launch, machine: &mut Machine) -> Play {
    if machine.has(Condition::WrongFolder) {
        let misplaced = Misplaced {
            path: "lessons".into(),
            cwd: launch.task.settings.cwd.display().to_string(),
            found_in: "/project/edu".into(),
        };

        return Play {
            misplaced: Some(misplaced),
            ..exits(1)
        };
    }

    if !machine.has(Condition::ProgressNotWritten) {
        machine.finish(target(launch));
        machine.bump("reviewed");
    }

    exits(0)
}

fn heal(machine: &mut Machine) -> Play {
    if machine.has(Condition::HealNotFound) {
        return exits(NOT_FOUND);
    }

    machine.clear(Condition::BridgeDown);
    exits(0)
}
