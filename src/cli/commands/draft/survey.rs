//! What a folder holds that dogwatch could watch.

use std::cmp::Reverse;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::choice::{self, TaskName};
use super::fields;
use super::walk::{self, WalkedFile};
use crate::model::{Problem, loose_json, packed, words};
use crate::probe::tasks::{self, TaskList};
use crate::text;

const LARGEST_FILE: u64 = 64 << 20;
/// Bytes that are read in the search for a task file, and again for the JSON files' fields.
const MOST_READ: u64 = 128 << 20;
const MOST_DOCUMENTS: usize = 100;

/// JSON with a plain name is taken for a queue only if it has one of these fields.
const QUEUE_FIELDS: [&str; 2] = ["\"passes\"", "\"userStories\""];

/// Paths in it are from `root`.
pub struct FolderSurvey {
    pub root: PathBuf,
    pub task_file: Option<TaskCandidate>,
    /// The likeliest first.
    pub other_task_files: Vec<TaskCandidate>,
    /// Files that are named for tasks, and give none.
    pub unusable_task_files: Vec<UnusableFile>,
    pub log: Option<PathBuf>,
    /// The likeliest first.
    pub other_logs: Vec<PathBuf>,
    pub documents: Vec<JsonFile>,
    pub documents_left_out: usize,
    pub is_partial: bool,
}

pub struct TaskCandidate {
    pub path: PathBuf,
    pub list: TaskList,
}

pub struct UnusableFile {
    pub path: PathBuf,
    pub problem: Problem,
}

pub struct JsonFile {
    pub path: PathBuf,
    pub fields: Result<Vec<String>, Problem>,
}

impl FolderSurvey {
    pub fn of(root: PathBuf) -> Self {
        let walk = walk::walk(&root);

        let mut survey = Self {
            root,
            task_file: None,
            other_task_files: Vec::new(),
            unusable_task_files: Vec::new(),
            log: None,
            other_logs: Vec::new(),
            documents: Vec::new(),
            documents_left_out: 0,
            is_partial: walk.is_partial,
        };

        survey.find_task_files(&walk.files);
        survey.find_logs(&walk.files);
        survey.find_documents(&walk.files);
        survey
    }

    fn find_task_files(&mut self, files: &[WalkedFile]) {
        let mut named = Vec::new();
        for file in files {
            named.extend(choice::task_name(&file.path).map(|name| (file, name)));
        }
        named.sort_by_key(|(_, name)| Reverse(*name));

        let mut reader = BoundedReader::new(&self.root);
        let mut ranked = Vec::new();

        for (file, name) in named {
            let path = file.path.clone();

            match reader.read(file).and_then(|it| queue_in(&path, name, &it)) {
                Ok(list) => ranked.push((rank(file, name, &list), TaskCandidate { path, list })),
                Err(problem) if name > TaskName::Plain && !choice::is_sidelined(&path) => {
                    self.unusable_task_files
                        .push(UnusableFile { path, problem });
                }
                Err(_) => {}
            }
        }

        ranked.sort_by(|(first, _), (second, _)| second.cmp(first));
        let has_one_in_use = ranked.first().is_some_and(|(rank, _)| rank.is_in_use);
        self.other_task_files = ranked.into_iter().map(|(_, found)| found).collect();

        if has_one_in_use {
            self.task_file = Some(self.other_task_files.remove(0));
        }
    }

    /// The system's log is the one that it wrote last.
    fn find_logs(&mut self, files: &[WalkedFile]) {
        let is_unlikely = |path: &Path| choice::is_sidelined(path) || choice::is_log_of_tool(path);

        let mut logs: Vec<&WalkedFile> =
            files.iter().filter(|it| choice::is_log(&it.path)).collect();
        logs.sort_by_key(|log| {
            (
                is_unlikely(&log.path),
                log.bytes == 0,
                Reverse(log.written_at),
            )
        });
        self.other_logs = logs.into_iter().map(|log| log.path.clone()).collect();

        if self.other_logs.first().is_some_and(|it| !is_unlikely(it)) {
            self.log = Some(self.other_logs.remove(0));
        }
    }

    fn find_documents(&mut self, files: &[WalkedFile]) {
        let task_file = self.task_file.as_ref().map(|it| &it.path);
        let is_document = |file: &&WalkedFile| {
            tasks::is_named_as_json(&file.path) && Some(&file.path) != task_file
        };

        let mut found: Vec<&WalkedFile> = files.iter().filter(is_document).collect();
        found.sort_by_key(|it| choice::is_json_of_tool(&it.path) || choice::is_sidelined(&it.path));
        self.documents_left_out = found.len().saturating_sub(MOST_DOCUMENTS);

        let mut reader = BoundedReader::new(&self.root);
        for file in found.into_iter().take(MOST_DOCUMENTS) {
            self.documents.push(JsonFile {
                path: file.path.clone(),
                fields: reader.read(file).and_then(|text| fields_of(&text)),
            });
        }
    }
}

/// Returns a file's tasks, unless it is only JSON with statuses, as a history or a job table is.
fn queue_in(path: &Path, name: TaskName, text: &str) -> Result<TaskList, Problem> {
    let is_plain_json = name == TaskName::Plain && tasks::is_named_as_json(path);
    if is_plain_json && !QUEUE_FIELDS.iter().any(|field| text.contains(field)) {
        return Err(Problem::new("nothing says that it is a queue"));
    }

    tasks::read(path, text).map_err(|problem| problem.to_problem())
}

/// What makes one task file likelier than another, the weightiest first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct TaskFileRank {
    is_in_use: bool,
    name: TaskName,
    has_open_tasks: bool,
    shallowness: Reverse<usize>,
    written_at: SystemTime,
}

fn rank(file: &WalkedFile, name: TaskName, list: &TaskList) -> TaskFileRank {
    // A checklist that nobody has ticked, and that is not named for tasks, may be any form.
    let is_form =
        name == TaskName::Plain && list.done() == 0 && !tasks::is_named_as_json(&file.path);

    TaskFileRank {
        is_in_use: !choice::is_sidelined(&file.path) && !is_form,
        name,
        has_open_tasks: list.done() < list.total(),
        shallowness: Reverse(file.depth()),
        written_at: file.written_at,
    }
}

fn fields_of(text: &str) -> Result<Vec<String>, Problem> {
    let text = loose_json::to_standard(text);

    match fields::sample_of(packed::parse_each(&text)) {
        Ok(values) if values.is_empty() => Err(Problem::new("it is empty")),
        Ok(values) => Ok(fields::describe(&values)),
        Err(error) => Err(Problem::new(format!("it is not JSON ({error})"))),
    }
}

/// Reads files as text, up to [`MOST_READ`] in all.
struct BoundedReader<'a> {
    root: &'a Path,
    room: u64,
}

impl<'a> BoundedReader<'a> {
    fn new(root: &'a Path) -> Self {
        Self {
            root,
            room: MOST_READ,
        }
    }

    fn read(&mut self, file: &WalkedFile) -> Result<String, Problem> {
        if file.bytes > LARGEST_FILE {
            let largest = words::size(LARGEST_FILE);
            return Err(Problem::new(format!("it is over {largest}")));
        }
        if file.bytes > self.room {
            let most = words::size(MOST_READ);
            return Err(Problem::new(format!("only {most} of files are read")));
        }
        self.room -= file.bytes;

        let bytes = fs::read(self.root.join(&file.path));
        let bytes = bytes.map_err(|error| Problem::new(error.to_string()))?;

        text::decode(&bytes)
    }
}
