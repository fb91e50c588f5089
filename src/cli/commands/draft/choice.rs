//! What a file's path says of whether it is the system's task file or its log.

use std::path::Path;

use crate::probe::tasks;

/// The names that the well-known loops give their task files.
const LOOP_FILES: &str = "fix_plan.md @fix_plan.md implementation_plan.md prd.json \
    feature_list.json tasks.json issues.jsonl";

/// Words in the name of a task file.
const TASK_WORDS: &str = "task tasks tasklist todo todos plan fixplan prd feature features \
    featurelist stories userstories backlog issues tickets roadmap";

/// Words in the name of a file whose boxes and statuses are no queue, whatever else it says.
const OTHER_WORDS: &str = "template example sample schema history log results report request";

/// Words in the name of a guide, whose boxes are for its reader.
const GUIDE_WORDS: &str = "readme contributing changelog security release releasing prompt skill \
    agents claude gemini pr checklist";

/// Words in the path of a file that is not in use.
const SIDELINE_WORDS: &str = "archive archived archives backup backups bak old template templates \
    example examples sample samples fixture fixtures testdata test tests skills commands";

/// Words in the path of a log that a tool writes, and not the system.
const TOOL_LOG_WORDS: &str = "npm yarn pnpm beads firebase firestore";

/// Words in the names of JSON files that set up tools.
const TOOL_JSON_WORDS: &str = "package tsconfig jsconfig composer lock eslintrc prettierrc";

/// How much a name sounds like a task file's. The later is the likelier.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum TaskName {
    Plain,
    OfTasks,
    OfLoop,
}

/// Returns `None` for a file that is no task file, whatever it holds.
pub fn task_name(path: &Path) -> Option<TaskName> {
    let name = Path::new(path.file_name()?);
    let has_task_word = has_word(name, TASK_WORDS);

    let is_prose = has_extension(name, "md markdown mdx")
        || (has_task_word && (has_extension(name, "txt") || name.extension().is_none()));
    if !(is_prose || tasks::is_named_as_json(name)) || has_word(name, OTHER_WORDS) {
        return None;
    }

    let mut loop_files = LOOP_FILES.split_whitespace();
    if loop_files.any(|it| name.as_os_str().eq_ignore_ascii_case(it)) {
        Some(TaskName::OfLoop)
    } else if has_task_word {
        Some(TaskName::OfTasks)
    } else if has_word(name, GUIDE_WORDS) {
        None
    } else {
        Some(TaskName::Plain)
    }
}

/// Whether it is among archives, templates, examples or tests.
pub fn is_sidelined(path: &Path) -> bool {
    path.parent().is_some_and(|it| has_word(it, SIDELINE_WORDS))
        || has_word(path, "archive archived backup bak old")
}

pub fn is_log(path: &Path) -> bool {
    let is_text = has_extension(path, "txt") || path.extension().is_none();

    has_extension(path, "log")
        || (has_extension(path, "out err") && !path.ends_with("a.out"))
        || (is_text && has_word(path, "log logs") && !is_hidden(path))
}

pub fn is_log_of_tool(path: &Path) -> bool {
    has_word(path, TOOL_LOG_WORDS)
}

pub fn is_json_of_tool(path: &Path) -> bool {
    has_word(path, TOOL_JSON_WORDS)
}

fn is_hidden(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default();

    name.to_string_lossy().starts_with('.')
}

fn has_extension(path: &Path, extensions: &str) -> bool {
    let own = path.extension().unwrap_or_default();
    let mut extensions = extensions.split_whitespace();

    extensions.any(|extension| own.eq_ignore_ascii_case(extension))
}

fn has_word(path: &Path, wanted: &str) -> bool {
    let path = path.to_string_lossy().to_lowercase();
    let mut words = path.split(|letter: char| !letter.is_alphabetic());

    words.any(|word| wanted.split_whitespace().any(|it| it == word))
}
