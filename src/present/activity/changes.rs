//! A change to a repository, in a feed: what it was called, how large it was, and whether it was new work.

use super::headline::Headline;
use crate::api::{ActivityPart, Tone};
use crate::model::{ChangeDetails, MeasuredChange, Worth, words};

pub fn headline(
    commits: u64,
    files: &[String],
    details: &ChangeDetails,
    measured: &[MeasuredChange],
) -> Headline {
    let mut pieces = vec![name_change(commits, files, details)];

    if let (Some(added), Some(removed)) = (details.lines_added, details.lines_removed)
        && added + removed > 0
    {
        pieces.push(format!("+{added} -{removed}"));
    }
    if !files.is_empty() {
        pieces.push(files.join(", "));
    }

    let text = pieces.join(" · ");
    if measured.is_empty() {
        Headline::new(Tone::Plain, "git", &[&text])
    } else if measured.iter().any(|change| change.worth == Worth::New) {
        Headline::new(Tone::Good, "new", &[&text])
    } else {
        Headline::new(Tone::Quiet, "not new", &[&text])
    }
}

/// Returns its commits with their ids, and its files, one to a line.
pub fn parts(files: &[String], details: &ChangeDetails) -> Vec<ActivityPart> {
    let notes = details.new_commits.iter();
    let commits: Vec<String> = notes
        .map(|commit| format!("{} {}", commit.id, commit.subject))
        .collect();

    let mut parts = Vec::new();
    for (name, lines) in [("commits", &commits[..]), ("files", files)] {
        if !lines.is_empty() {
            parts.push(ActivityPart {
                name: name.to_owned(),
                text: lines.join("\n"),
            });
        }
    }

    parts
}

/// Returns the latest subject, and the number of commits unless that is one.
fn name_change(commits: u64, files: &[String], details: &ChangeDetails) -> String {
    let count = words::count(commits, "commit");

    match details.new_commits.last() {
        Some(latest) if commits == 1 => latest.subject.clone(),
        Some(latest) => format!("{} ({count})", latest.subject),
        None if commits == 0 && files.is_empty() => "merged earlier work".to_owned(),
        None if commits == 0 => "uncommitted".to_owned(),
        None => count,
    }
}
