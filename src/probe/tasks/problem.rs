//! Why a file gave no tasks.

use crate::model::{Problem, limits, words};

const NONE_FOUND: &str = "dogwatch found no notion of done that it reads";

const HOW_TO_MARK: &str = "it reads Markdown with `[ ]` and `[x]`, tags such as `[DONE]` or a \
    table's Status column, and JSON or JSON Lines with `passes`, `done` or `status`; for other \
    JSON, write a `documents` filter";

#[derive(Clone, Debug, PartialEq)]
pub enum TaskFileProblem {
    /// It is empty, or holds NULs.
    Blank,
    /// It is meant as JSON, and does not parse, as this says.
    BrokenJson(String),
    /// It has the shape of a task file, and nothing to do or done in it.
    NoTasks,
    NoCheckboxes,
    /// It has more than [`limits::TASK_FILE_ENTRIES`].
    TooLong,
    /// It is JSON, and has no list of named things with a field for done.
    NoDoneField,
    /// These are the only statuses that it gives.
    UnknownStatuses(Vec<String>),
}

impl TaskFileProblem {
    /// Whether a writer that has yet to finish would explain it.
    pub fn may_be_half_written(&self) -> bool {
        match self {
            Self::Blank | Self::BrokenJson(_) => true,
            Self::TooLong
            | Self::NoTasks
            | Self::NoCheckboxes
            | Self::NoDoneField
            | Self::UnknownStatuses(_) => false,
        }
    }

    pub fn to_problem(&self) -> Problem {
        match self {
            Self::Blank => Problem::new("it is empty, or is not text")
                .with_help("write its tasks into it, or point `tasks` at the file that has them"),
            Self::BrokenJson(why) => Problem::new(format!("it is not JSON ({why})"))
                .with_help("mend it there; it is read again when it changes"),
            Self::TooLong => Problem::new(format!(
                "it has more than {}, or as many named entries",
                words::count(limits::TASK_FILE_ENTRIES, "line")
            ))
            .with_help("move what is finished, and what is no task, to another file"),
            Self::NoTasks => Problem::new("it lists no tasks, open or done")
                .with_help("add some, or point `tasks` at the file that has them"),
            Self::NoCheckboxes => Problem::new(format!("{NONE_FOUND}: no checklist, and no JSON"))
                .with_help(HOW_TO_MARK),
            Self::NoDoneField => Problem::new(format!(
                "{NONE_FOUND}: no list of named tasks with a field such as `done`"
            ))
            .with_help(HOW_TO_MARK),
            Self::UnknownStatuses(statuses) => Problem::new(format!(
                "{NONE_FOUND}: the statuses are {}",
                statuses.join(", ")
            ))
            .with_help(HOW_TO_MARK),
        }
    }
}
