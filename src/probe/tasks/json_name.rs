//! What the name of a JSON field says of the list in it.

use serde_json::Value;

use super::status::{TaskStatus, bare_word, has_word};

/// What the name of a list of tasks ends with.
const TASK_LISTS: &str = "tasks tasklist stories features featurelist issues todos todo items \
    tickets backlog bugs";

// Each of these is a whole name, or its last word.
const PARTS: &str = "subtasks criteria acceptancecriteria dependencies";
const RECORDS: &str = "risks questions decisions history changelog logs sessions runs comments";
const STAGES: &str = "milestones phases epics sprints releases iterations";

/// The names of objects that tell of the whole file.
const HEADERS: &str = "metadata meta stats statistics summary";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FieldRole {
    Tasks,
    /// One of the lists in an object that is named for tasks, whatever its own name.
    Category,
    /// Its entries stand for many tasks each.
    Stages,
    /// Its statuses are those of things that are no tasks.
    Records,
    /// It tells of one task, or of the whole file.
    Parts,
    Unknown,
}

impl FieldRole {
    /// Returns the role of a field of an object that has this role.
    pub fn of_field(self, name: &str, value: &Value) -> Self {
        let by_name = Self::of_name(name);

        // People name tags and categories freely: `audit-logs`, `comments`.
        let is_tag = value["tasks"].is_array();
        let is_category = self == Self::Tasks && value.is_array() && by_name != Self::Tasks;

        if is_tag {
            Self::Unknown
        } else if is_category {
            Self::Category
        } else {
            by_name
        }
    }

    fn of_name(name: &str) -> Self {
        let endings = [bare_word(name), bare_word(last_word(name))];
        let is_in = |list: &str| endings.iter().any(|ending| has_word(list, ending));

        if is_in(PARTS) || is_header(name) {
            Self::Parts
        } else if is_in(RECORDS) {
            Self::Records
        } else if is_in(STAGES) {
            Self::Stages
        } else if is_named_for_tasks(name) {
            Self::Tasks
        } else {
            Self::Unknown
        }
    }
}

pub fn is_header(name: &str) -> bool {
    has_word(HEADERS, &bare_word(name))
}

pub fn is_named_for_tasks(name: &str) -> bool {
    let name = bare_word(name);

    TASK_LISTS.split_whitespace().any(|end| name.ends_with(end))
}

/// Reads `todo`, `pendingTasks` or `completed_stories`.
pub fn status_in_name(name: &str) -> Option<TaskStatus> {
    let name = bare_word(name);
    let mut endings = TASK_LISTS.split_whitespace();
    let start = endings.find_map(|end| name.strip_suffix(end));

    TaskStatus::of_known_word(&name).or_else(|| TaskStatus::of_known_word(start?))
}

/// Returns `Logs` of `auditLogs`, and `logs` of `audit_logs`.
fn last_word(name: &str) -> &str {
    let word = name.rsplit(['_', '-', ' ']).next().unwrap_or(name);

    &word[word.rfind(char::is_uppercase).unwrap_or(0)..]
}
