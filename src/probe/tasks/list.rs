//! A file's tasks in the order of their queue, and the events that they make.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::entry::{self, TaskEntry};
use super::problem::TaskFileProblem;
use super::status::TaskStatus;
use crate::model::{Problem, TASK, TASKS_DONE, limits, words};

/// Bytes of a title that go into its event. A finding keeps fewer, so a secret that is cut here
/// is not shown.
const TITLE_BYTES: usize = 2_000;

/// A message names no more unknown statuses than this.
const STATUSES_NAMED: usize = 5;

/// At least one task, each with an id of its own. Dropped ones are left out.
#[derive(Clone, Debug, PartialEq)]
pub struct TaskList {
    tasks: Vec<ListedTask>,
}

#[derive(Clone, Debug, PartialEq)]
struct ListedTask {
    id: String,
    entry: TaskEntry,
}

impl TaskList {
    pub(super) fn new(entries: Vec<TaskEntry>) -> Result<Self, TaskFileProblem> {
        let is_unknown = |entry: &TaskEntry| matches!(entry.status, TaskStatus::Unknown(_));
        let knows_none = entries.iter().all(is_unknown);

        let mut tasks = Vec::new();
        for (id, entry) in entry::ids_of(&entries).into_iter().zip(entries) {
            if entry.status != TaskStatus::Dropped {
                tasks.push(ListedTask { id, entry });
            }
        }

        tasks.sort_by(|first, second| {
            let by_waiting = first.is_waiting().cmp(&second.is_waiting());

            by_waiting.then(first.priority().total_cmp(&second.priority()))
        });

        let list = Self { tasks };
        if list.tasks.is_empty() {
            Err(TaskFileProblem::NoTasks)
        } else if knows_none {
            Err(TaskFileProblem::UnknownStatuses(list.unknown_statuses()))
        } else {
            Ok(list)
        }
    }

    pub fn total(&self) -> usize {
        self.tasks.len()
    }

    pub fn done(&self) -> usize {
        self.tasks.iter().filter(|task| task.is_done()).count()
    }

    /// Returns `3 of 8 tasks done`.
    pub fn describe(&self) -> String {
        let total = words::count(self.total(), "task");

        format!("{} of {total} done", self.done())
    }

    /// Says what was not understood, if anything.
    pub fn doubt(&self) -> Option<Problem> {
        let count = self.tasks.iter().filter_map(ListedTask::unknown).count();
        if count == 0 {
            return None;
        }

        let what = format!(
            "dogwatch does not know the status of {} ({}), and lists each as open",
            words::count(count, "task"),
            self.unknown_statuses().join(", "),
        );

        Some(Problem::new(what).with_help("mark what is finished with `[x]` or `done`"))
    }

    /// Returns a `finding` for each task, and then the metric.
    pub fn events(&self) -> Vec<Value> {
        let ranked = self.tasks.iter().zip(0..);
        let (done, owed): (Vec<_>, Vec<_>) = ranked.partition(|(task, _)| task.is_done());

        let listed = owed.iter().take(limits::TASKS_LISTED);
        let listed = listed.chain(done.iter().take(limits::TASKS_LISTED));
        let mut events: Vec<Value> = listed.map(|(task, rank)| task.finding(*rank)).collect();

        // With the digest, a change of which tasks are done is news even if their number stays.
        let done_ids: Vec<&str> = done.iter().map(|(task, _)| task.id.as_str()).collect();
        events.push(json!({
            "type": "metric",
            "name": TASKS_DONE,
            "value": done.len(),
            "goal": self.total(),
            "digest": entry::digest(&done_ids.join("\n")),
        }));

        events
    }

    fn unknown_statuses(&self) -> Vec<String> {
        let distinct: BTreeSet<&str> = self.tasks.iter().filter_map(ListedTask::unknown).collect();
        let named = distinct.into_iter().take(STATUSES_NAMED);

        named.map(|status| format!("`{status}`")).collect()
    }
}

impl ListedTask {
    fn is_done(&self) -> bool {
        self.entry.status == TaskStatus::Done
    }

    fn is_waiting(&self) -> bool {
        matches!(self.entry.status, TaskStatus::Waiting(_))
    }

    fn unknown(&self) -> Option<&str> {
        let TaskStatus::Unknown(status) = &self.entry.status else {
            return None;
        };

        Some(status)
    }

    fn priority(&self) -> f64 {
        self.entry.priority.unwrap_or(f64::INFINITY)
    }

    /// `rank` is its place in the queue. A done task is not news for having moved.
    fn finding(&self, rank: i64) -> Value {
        let mut finding = json!({
            "type": "finding",
            "id": self.id,
            "action": TASK,
            "moves": TASKS_DONE,
            "state": "queued",
        });

        let mut title = words::line(&self.entry.title, TITLE_BYTES);
        match &self.entry.status {
            TaskStatus::Open => {}
            TaskStatus::Started => finding["state"] = "running".into(),
            TaskStatus::Waiting(status) => title = format!("({status}) {title}"),
            TaskStatus::Unknown(status) => title = format!("(unknown status {status}) {title}"),
            TaskStatus::Done | TaskStatus::Dropped => finding["state"] = "done".into(),
        }

        finding["title"] = title.into();
        if !self.is_done() {
            finding["priority"] = (-rank).into();
        }

        finding
    }
}
