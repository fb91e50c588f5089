//! Puts each project's commits beside its dollars.

use std::path::Path;

use super::parallel::map_in_parallel;
use super::rows::UsageRow;
use super::warnings::first_few;
use crate::model::{Problem, Time};
use crate::probe::git::commits_since;

/// Gives each row its project's commits, and returns what went wrong where git failed.
pub fn count_commits(rows: &mut [UsageRow], since: Time) -> Vec<Problem> {
    let counts = map_in_parallel(rows, |row| {
        let Some(folder) = &row.key.project else {
            return Ok(None);
        };

        commits_since(Path::new(folder), since).map_err(|error| {
            Problem::from(error).within(format!("cannot count the commits in {folder}"))
        })
    });

    let mut problems = Vec::new();

    for (row, count) in rows.iter_mut().zip(counts) {
        match count {
            Ok(commits) => row.commits = commits,
            Err(problem) => problems.push(problem),
        }
    }

    first_few(problems.into_iter(), "uncounted project")
}
