//! Reads a document: a file that its agent rewrites whole, at any moment.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::thread::sleep;
use std::time::{Duration, Instant};

use serde_json::Value;

use super::tasks::{self, TaskFileProblem, TaskList};
use super::whole_file::{self, WholeFileFailure};
use crate::config::{DocumentFormat, DocumentSpec};
use crate::filter::{Filter, FilterFailure, Translator};
use crate::model::{FileFault, FileFaultKind, FileStamp, Problem, TextVisitor, limits, words};
use crate::text::Masker;

/// A file that has not been written for this long is taken to be finished.
const QUIET: Duration = Duration::from_millis(200);

/// Files that are never quiet are read as they are after this long.
const LONGEST_WAIT: Duration = Duration::from_secs(1);

/// A task file that says all is done is given this long to go on.
const LAST_WORD: Duration = Duration::from_secs(3);

/// Returns a stamp for each document as it now stands.
pub fn document_stamps(documents: &[DocumentSpec]) -> Vec<FileStamp> {
    documents.iter().map(stamp_of).collect()
}

fn stamp_of(document: &DocumentSpec) -> FileStamp {
    let mut hasher = DefaultHasher::new();

    match fs::metadata(&document.path) {
        Ok(file) => {
            [file.ino(), file.len()].hash(&mut hasher);
            [file.mtime(), file.mtime_nsec()].hash(&mut hasher);
            [file.ctime(), file.ctime_nsec()].hash(&mut hasher);
        }
        Err(error) => error.kind().hash(&mut hasher),
    }

    document.filter_text().hash(&mut hasher);

    FileStamp(hasher.finish())
}

/// Waits for the agent to finish writing its documents.
///
/// The first lines of a checklist, or of JSON Lines, parse as well as the whole does.
pub fn wait_until_written(documents: &[DocumentSpec]) {
    let began = Instant::now();
    while began.elapsed() < LAST_WORD && documents.iter().any(may_lack_its_open_tasks) {
        sleep(QUIET);
    }

    wait_until_quiet(documents);
}

/// Done tasks tend to come first, so a file that is half-written may look like a finished plan.
fn may_lack_its_open_tasks(document: &DocumentSpec) -> bool {
    let shows_its_end = document.path.extension().is_some_and(|it| it == "json");
    let is_fresh = age_of(&document.path).is_some_and(|age| age < LAST_WORD);

    !shows_its_end
        && is_fresh
        && task_list(document).is_some_and(|list| list.done() == list.total())
}

fn wait_until_quiet(documents: &[DocumentSpec]) {
    let began = Instant::now();

    while began.elapsed() < LONGEST_WAIT {
        let ages = documents.iter().filter_map(|it| age_of(&it.path));

        match ages.min() {
            Some(age) if age < QUIET => sleep(QUIET - age),
            Some(_) | None => return,
        }
    }
}

fn age_of(path: &Path) -> Option<Duration> {
    fs::metadata(path).ok()?.modified().ok()?.elapsed().ok()
}

/// Returns the native events that a document gives, as JSON. Only a fault is masked.
pub fn read_document(document: &DocumentSpec, masker: &Masker) -> Result<Vec<Value>, FileFault> {
    let text = read_text(&document.path)?;

    let values = match &document.format {
        DocumentFormat::Json(filter) => translate(&text, filter, masker)?,
        DocumentFormat::Tasks => read_tasks(&document.path, &text, masker)?,
    };

    if values.len() > limits::DOCUMENT_VALUES {
        let most = words::count(limits::DOCUMENT_VALUES, "event");
        let problem = Problem::new(format!("it gives more than {most}"))
            .with_help("Have its filter take only the latest entries, as `.[-1000:][]` does.");

        return Err(FileFaultKind::Unusable.because(problem));
    }

    Ok(values)
}

/// Returns the tasks of a document that is a task file, if it can be read. They are not masked.
pub fn task_list(document: &DocumentSpec) -> Option<TaskList> {
    if document.format != DocumentFormat::Tasks {
        return None;
    }

    tasks::read(&document.path, &read_text(&document.path).ok()?).ok()
}

/// Returns the fault of a file that could not be opened or read.
pub fn file_fault(error: &io::Error) -> FileFault {
    if error.kind() == io::ErrorKind::NotFound {
        return FileFaultKind::Absent.because(Problem::new("it is not there"));
    }

    FileFaultKind::Unreachable.because(Problem::new(error.to_string()))
}

fn read_text(path: &Path) -> Result<String, FileFault> {
    whole_file::read(path).map_err(|failure| match failure {
        WholeFileFailure::Io(error) => file_fault(&error),
        WholeFileFailure::Content(fault) => fault,
    })
}

fn translate(text: &str, filter: &Filter, masker: &Masker) -> Result<Vec<Value>, FileFault> {
    let fault = |failure: FilterFailure| {
        let problem = Problem::new(failure.describe(masker));

        match failure {
            FilterFailure::NotJson(_) => FileFaultKind::Unfinished.because(problem),
            FilterFailure::NotRun(_) => FileFaultKind::Unreachable.because(problem),
            FilterFailure::Raised(_) | FilterFailure::Passed(_) => {
                let help = "Correct its `jq`, and try that with `dogwatch doctor`.";

                FileFaultKind::Unusable.because(problem.with_help(help))
            }
        }
    };

    Translator::new(filter).translate(text).map_err(fault)
}

fn read_tasks(path: &Path, text: &str, masker: &Masker) -> Result<Vec<Value>, FileFault> {
    let fault = |problem: TaskFileProblem| {
        let kind = if problem.may_be_half_written() {
            FileFaultKind::Unfinished
        } else {
            FileFaultKind::Unusable
        };

        let mut problem = problem.to_problem();
        masker.text(&mut problem.what);

        kind.because(problem)
    };

    Ok(tasks::read(path, text).map_err(fault)?.events())
}
