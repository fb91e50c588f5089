//! Recognises a run that failed because it was started in the wrong folder.

use std::path::Path;

use super::elsewhere::found_elsewhere;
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
/// The punctuation that such messages put around a path.
const PATH_DELIMITERS: &str = "'\"`‘’:,()[]";
/// Each word costs a look at the disk, so only this many of a line are tried.
const MOST_WORDS: usize = 64;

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
