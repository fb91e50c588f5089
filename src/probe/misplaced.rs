//! Recognises a run that failed because it was started in the wrong folder.

use std::path::{Path, PathBuf};

use super::elsewhere::{folders_near, found_elsewhere, only_one_with};
use crate::config::Config;
use crate::model::Misplaced;

/// How shells, interpreters and libraries say that a path is missing, in lower case.
const MISSING_PHRASES: &[&str] = &[
    "no such file",
    "not found",
    "notfound",
    "enoent",
    "can't open",
    "cannot open",
    "cannot find",
    "no module named",
    "does not exist",
];
/// How tools say that they were started outside their project, in lower case.
const OUTSIDE_PROJECT_PHRASES: &[&str] = &[
    "not a git repository",
    "could not find",
    "no rule to make target",
    "unable to open",
];
/// The levels of a log below an error, in lower case.
const NOTICE_LEVELS: &[&str] = &["debug", "info", "notice", "warn", "warning"];
/// The punctuation that such messages put around a path.
const PATH_DELIMITERS: &str = "'\"`‘’:,()[]";
/// Each word costs a look at the disk, so only this many of a line are tried.
const MOST_WORDS: usize = 64;
/// Of those, this many are looked for in the folders nearby.
const MOST_PATHS: usize = 4;

/// Returns a path that `stderr` says is missing, and that another folder of the config has.
pub fn misplaced<'a>(
    stderr: impl Iterator<Item = &'a str>,
    cwd: &Path,
    config: &Config,
) -> Option<Misplaced> {
    let complaints = stderr.filter(|line| says_path_is_missing(line));

    complaints.flat_map(words_of).find_map(|word| {
        // Python names a missing module without its extension.
        misplaced_path(word, cwd, config)
            .or_else(|| misplaced_path(&format!("{word}.py"), cwd, config))
    })
}

/// Returns a path that the last complaint in `stderr` to name any names, and that one folder near `cwd` has.
pub fn misplaced_nearby<'a>(
    stderr: impl DoubleEndedIterator<Item = &'a str>,
    cwd: &Path,
) -> Option<Misplaced> {
    let paths = stderr
        .rev()
        .filter(|line| says_path_is_missing(line) && !is_only_a_notice(line))
        .map(|complaint| missing_paths(complaint, cwd))
        .find(|paths| !paths.is_empty())?;

    let folders = folders_near(cwd);

    paths.iter().take(MOST_PATHS).find_map(|path| {
        Some(Misplaced {
            found_in: only_one_with(path, &folders)?,
            path: path.display().to_string(),
            cwd: cwd.display().to_string(),
        })
    })
}

/// Returns the paths in a complaint that `cwd` lacks, relative to it.
fn missing_paths(complaint: &str, cwd: &Path) -> Vec<PathBuf> {
    let mut paths = Vec::new();

    for word in words_of(complaint) {
        // Some folder nearby may well have a file that is named like a word of the sentence.
        if word.trim_end_matches('.').contains(['/', '.']) {
            let path = Path::new(word);
            paths.push(path.strip_prefix(cwd).unwrap_or(path).to_owned());
        } else if complaint.contains(&format!("No module named '{word}'")) {
            paths.push(format!("{word}.py").into());
        } else if complaint.ends_with(&format!("'{word}'")) {
            paths.push(word.into());
        }
    }

    paths.retain(|path| path.is_relative() && !cwd.join(path).exists());
    paths
}

/// Whether a line is logged at a level that a program outlives.
fn is_only_a_notice(line: &str) -> bool {
    words_of(line).any(|word| NOTICE_LEVELS.contains(&word.to_lowercase().as_str()))
}

/// Whether `stderr` has a complaint that the wrong folder would explain.
pub fn may_blame_folder<'a>(mut stderr: impl Iterator<Item = &'a str>) -> bool {
    stderr.any(|line| {
        let line = line.to_lowercase();
        let mut phrases = MISSING_PHRASES.iter().chain(OUTSIDE_PROJECT_PHRASES);

        phrases.any(|phrase| line.contains(phrase))
    })
}

fn says_path_is_missing(line: &str) -> bool {
    let line = line.to_lowercase();

    MISSING_PHRASES.iter().any(|phrase| line.contains(phrase))
}

/// Returns the words of a line that could be paths.
fn words_of(line: &str) -> impl Iterator<Item = &str> {
    line.split(|c: char| c.is_whitespace() || PATH_DELIMITERS.contains(c))
        .take(MOST_WORDS)
        .filter(|word| word.contains(char::is_alphanumeric))
}

fn misplaced_path(word: &str, cwd: &Path, config: &Config) -> Option<Misplaced> {
    let path = Path::new(word);
    let path = path.strip_prefix(cwd).unwrap_or(path);
    if cwd.join(path).exists() {
        return None;
    }

    let found_in = found_elsewhere(path, cwd, config)?;

    Some(Misplaced {
        path: path.display().to_string(),
        cwd: cwd.display().to_string(),
        found_in,
    })
}
