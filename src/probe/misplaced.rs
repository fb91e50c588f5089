//! Recognises a run that failed because it was started in the wrong folder.

use std::path::Path;

use super::found_elsewhere;
use crate::config::Config;
use crate::model::Misplaced;

const NOT_THERE: &[&str] = &[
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

/// A path that `stderr` says is missing, and that another folder of the config has.
pub fn misplaced<'a>(
    stderr: impl Iterator<Item = &'a str>,
    cwd: &Path,
    config: &Config,
) -> Option<Misplaced> {
    let complaints = stderr.filter(|line| {
        NOT_THERE
            .iter()
            .any(|phrase| line.to_lowercase().contains(phrase))
    });
    let words = complaints.flat_map(|line| {
        line.split(|c: char| c.is_whitespace() || "'\"`‘’:,()[]".contains(c))
            .take(64)
    });
    words
        .filter(|word| word.contains(char::is_alphanumeric))
        .flat_map(|word| [word.to_owned(), format!("{word}.py")])
        .find_map(|word| {
            let path = Path::new(&word)
                .strip_prefix(cwd)
                .unwrap_or(Path::new(&word));
            let found_in = found_elsewhere(
                Some(path).filter(|path| !cwd.join(path).exists())?,
                cwd,
                config,
            )?;
            Some(Misplaced {
                path: path.display().to_string(),
                cwd: cwd.display().to_string(),
                found_in,
            })
        })
}
