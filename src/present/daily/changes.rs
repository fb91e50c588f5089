//! An agent's commits and diffstat.

use super::agent_page::AgentPage;
use super::lists;
use crate::api::{ChangesReport, CommitReport};
use crate::model::{FileStat, words};
use crate::present::document::{LabelledField, Phrase, TextRole};

const SUBJECTS: usize = 15;
const BUSYWORK_SUBJECTS: usize = 3;
const FILES: usize = 6;

/// Bytes of a path in the diffstat.
const PATH_BYTES: usize = 120;

pub fn fields(page: &AgentPage) -> Vec<LabelledField> {
    let Some(changes) = page.changes() else {
        return Vec::new();
    };
    let mut fields = Vec::new();

    let new_commits = changes.commits_of_work();
    if new_commits > 0 {
        let listed = changes.commits.listed.iter().filter(|it| !it.busywork);
        let line = Phrase::of_text(new_commits.to_string());

        let subjects = subjects(listed, SUBJECTS, new_commits);
        fields.push(LabelledField::new("Commits", line).with_items(subjects));
    }

    if let Some(line) = busywork_phrase(changes) {
        let listed = changes.commits.listed.iter().filter(|it| it.busywork);

        let subjects = subjects(listed, BUSYWORK_SUBJECTS, changes.busywork_commits);
        fields.push(LabelledField::new("Busywork", line).with_items(subjects));
    }

    if has_diffstat(changes) {
        fields.push(diffstat_field(changes, page));
    } else if fields.is_empty() {
        let line = Phrase::of_text("nothing in the end: every edit was undone");
        fields.push(LabelledField::new("Changed", line));
    }

    fields
}

/// Counts an agent's commits and lines.
pub fn in_brief(changes: &ChangesReport) -> Phrase {
    let mut parts = Vec::new();

    let new_commits = changes.commits_of_work();
    if new_commits > 0 {
        parts.push(Phrase::of_text(words::count(new_commits, "commit")));
    }

    parts.extend(busywork_phrase(changes));

    if has_diffstat(changes) {
        parts.push(totals(changes));
    }

    Phrase::joined(parts, ", ")
}

fn busywork_phrase(changes: &ChangesReport) -> Option<Phrase> {
    let what = if changes.busywork_commits > 0 {
        words::count(changes.busywork_commits, "commit")
    } else if changes.only_busywork {
        "edits".to_owned()
    } else {
        return None;
    };

    Some(Phrase::new(
        TextRole::Bad,
        format!("{what} with no new work"),
    ))
}

/// The commits that share a subject. `latest` stands for them all.
struct SameSubject<'a> {
    latest: &'a CommitReport,
    count: u64,
}

/// Lists the latest `most` subjects once each, and counts the rest of `total` commits.
fn subjects<'a>(
    commits: impl Iterator<Item = &'a CommitReport>,
    most: usize,
    total: u64,
) -> Vec<Phrase> {
    let mut groups: Vec<SameSubject> = Vec::new();

    for commit in commits {
        let is_alike = |group: &&mut SameSubject| {
            group.latest.subject == commit.subject
                && group.latest.between_runs == commit.between_runs
        };

        match groups.iter_mut().find(is_alike) {
            Some(group) => group.count += 1,
            None => groups.push(SameSubject {
                latest: commit,
                count: 1,
            }),
        }
    }
    groups.truncate(most);

    let shown: u64 = groups.iter().map(|group| group.count).sum();
    let mut lines: Vec<Phrase> = groups.iter().map(subject_line).collect();
    if shown > 0 {
        lines.extend(lists::and_more(total.saturating_sub(shown)));
    }

    lines
}

fn subject_line(group: &SameSubject) -> Phrase {
    let commit = group.latest;

    let mut line = Phrase::new(TextRole::Aside, &commit.id)
        .and_text(format!(" {}", lists::remark(&commit.subject)));

    if group.count > 1 {
        line = line.and(TextRole::Aside, format!(" × {}", group.count));
    }
    if commit.between_runs {
        line = line.and(TextRole::Aside, " (between runs)");
    }

    line
}

fn has_diffstat(changes: &ChangesReport) -> bool {
    changes.files.total + changes.lines_added + changes.lines_removed > 0
}

fn diffstat_field(changes: &ChangesReport, page: &AgentPage) -> LabelledField {
    let line = totals(changes).and(TextRole::Aside, format!("; see {}", diff_command(page)));

    let files = changes.files.listed.iter().map(file_phrase);
    let files = lists::shortened(files, FILES, changes.files.total);

    LabelledField::new("Changed", line).with_items(files)
}

fn totals(changes: &ChangesReport) -> Phrase {
    let files = match changes.files.total {
        0 => Phrase::default(),
        total => Phrase::of_text(words::count(total, "file")),
    };

    let mut lines = line_counts(changes.lines_added, changes.lines_removed);
    if lines.is_empty() {
        return files;
    }
    if !changes.net {
        lines = lines.and_text(" over all edits");
    }

    Phrase::joined([files, lines], ", ")
}

fn file_phrase(file: &FileStat) -> Phrase {
    let path = Phrase::of_text(words::clip(&file.path, PATH_BYTES));
    let lines = line_counts(file.added, file.removed);

    Phrase::joined([path, lines], " ")
}

fn line_counts(added: u64, removed: u64) -> Phrase {
    let mut counts = Vec::new();

    if added > 0 {
        counts.push(Phrase::new(TextRole::Good, format!("+{added}")));
    }
    if removed > 0 {
        counts.push(Phrase::new(TextRole::Bad, format!("-{removed}")));
    }

    Phrase::joined(counts, " ")
}

/// Returns the command that shows the changes from the period's start, and where to run it.
fn diff_command(page: &AgentPage) -> String {
    let report = page.report;
    let calendar = &report.calendar;
    let host = page.work.and_then(|work| work.host.as_deref());

    let own_name = host.and_then(|host| page.name.strip_prefix(host)?.strip_prefix('/'));
    let name = own_name.unwrap_or(&page.name);
    let name = shlex::try_quote(name).unwrap_or(name.into());

    let is_today = report.since == calendar.start_of(calendar.day_of(report.until));
    let command = if is_today {
        format!("`dogwatch diff {name}`")
    } else {
        let since = calendar.local(report.since).format("%Y-%m-%dT%H:%M");

        format!("`dogwatch diff {name} --since {since}`")
    };

    match host {
        Some(host) => format!("{command} on {host}"),
        None => command,
    }
}
