//! Reading a repository's history as one agent's work: for each commit, what a live probe would have found.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::commit_times;
use super::log::{Content, LogEntry};
use super::window::ReplayWindow;
use crate::config::{AgentSpec, Config};
use crate::model::{
    AgentName, ChangeDetails, GitChange, MeasuredChange, Problem, Span, Time, words,
};
use crate::os;
use crate::probe::Novelty;
use crate::probe::git::{CommitLog, Git, GitError, Patch};

const MOST_COMMITS: usize = 200_000;
/// Every commit is kept for playing again, so it keeps the names of few files.
const FILES_KEPT: usize = 10;
const MOST_PATH_KEPT: usize = 200;
const MOST_NAME: usize = 100;
/// A commit whose time is corrected by more than this is worth a warning.
const NOTABLE_CORRECTION: Span = Span::days(1);

/// How many commits have been read, out of how many.
#[derive(Clone, Copy)]
pub struct ReadingProgress {
    pub read: usize,
    pub total: usize,
}

/// A repository, or a folder in one, and the agent that stands for it.
pub struct ReplayedRepository {
    git: Git,
    /// The folder from the repository's root. It is empty, or ends in a slash.
    prefix: String,
    agent: Arc<AgentSpec>,
}

/// The commits of a window, and what the reader should know of how they were read.
pub struct CommitEntries {
    pub entries: Vec<LogEntry>,
    pub warnings: Vec<String>,
}

impl ReplayedRepository {
    /// Whether a path is to be read as a repository, and not as a log. A linked worktree's .git is a file.
    pub fn is_meant_by(path: &Path) -> bool {
        path.is_dir() || (path.ends_with(".git") && path.is_file())
    }

    /// If an agent of the config works in that folder, its `progress` and `spin_after` apply.
    pub fn open(path: &Path, config: &Config) -> Result<Self, Problem> {
        let folder = working_folder(path)?;
        let git = git_in(&folder);

        let prefix = match git.text(&["rev-parse", "--show-prefix"]) {
            Ok(prefix) => prefix,
            Err(GitError::Failed(why)) if why.starts_with("not a git repository") => {
                return Err(Problem::new("it is not a git repository, and has no session's log in a format that dogwatch knows")
                    .with_help("name a repository, a folder in one, a log file, or a folder of sessions' logs"));
            }
            Err(error) => return Err(error.into()),
        };

        let mut agent = AgentSpec::observed(&name_after(&folder));
        let works_here = |spec: &&Arc<AgentSpec>| {
            let cwd = spec.settings.cwd.canonicalize();
            cwd.is_ok_and(|cwd| cwd == folder)
        };

        if let Some(configured) = config.agents.iter().find(works_here) {
            agent.progress = configured.progress.clone();
            agent.settings.spin_after = configured.settings.spin_after;
        }

        Ok(Self {
            git,
            prefix,
            agent: Arc::new(agent),
        })
    }

    pub fn agent_name(&self) -> &AgentName {
        &self.agent.name
    }

    /// Returns a config of its agent alone, on this config's calendar.
    pub fn config_within(&self, config: &Config) -> Config {
        Config {
            calendar: config.calendar,
            agents: vec![self.agent.clone()],
            ..Config::default()
        }
    }

    /// Measures each commit of a window, after learning those just before it.
    pub fn read(
        &self,
        window: ReplayWindow,
        mut report: impl FnMut(ReadingProgress),
    ) -> Result<CommitEntries, Problem> {
        let whole = self.commit_log()?;
        let times = commit_times::in_order(whole.commits().map(|commit| commit.at), os::now());

        let end = times.partition_point(|at| !window.ends_before(*at));
        let start = times[..end].partition_point(|at| window.begins_after(*at));

        let mut warnings = warnings_about(&whole, &times, start..end);
        if start == end {
            return Ok(CommitEntries {
                entries: Vec::new(),
                warnings,
            });
        }

        let first_read = start.saturating_sub(Novelty::WARM_UP_COMMITS);
        let log = whole.part(first_read..end);
        drop(whole);

        let counts = log.commits_brought(&self.git)?;
        let mut patches = log.patches(&self.git);
        let mut novelty = Novelty::new(&self.agent.progress, &self.prefix);
        let mut entries = Vec::with_capacity(end - start);

        for patch in patches.by_ref().take(start - first_read) {
            novelty.learn(&patch?);
        }

        let incomplete_before = patches.incomplete();
        for (place, patch) in (start..end).zip(patches.by_ref()) {
            let patch = patch?;
            let measured = novelty.measure(&patch);
            let change = change_of(patch, counts[place - first_read], measured);

            entries.push(LogEntry {
                at: times[place],
                content: Content::Commit(Box::new(change)),
            });
            report(ReadingProgress {
                read: entries.len(),
                total: end - start,
            });
        }

        let incomplete = patches.incomplete() - incomplete_before;
        if incomplete > 0 {
            warnings.push(format!(
                "{} could be judged only in part: the repository lacks some content, as a partial clone does",
                words::count(incomplete, "commit"),
            ));
        }

        Ok(CommitEntries { entries, warnings })
    }

    fn commit_log(&self) -> Result<CommitLog, Problem> {
        match self.git.text(&["rev-parse", "--verify", "-q", "HEAD"]) {
            Ok(head) => Ok(CommitLog::read(&self.git, &head, MOST_COMMITS)?),
            // Of a branch with no commits, git says nothing.
            Err(GitError::Failed(why)) if why.is_empty() => {
                self.check_that_no_branch_has_commits()?;
                Ok(CommitLog::default())
            }
            Err(error) => Err(error.into()),
        }
    }

    /// A bare repository's HEAD often names `master`, where only `main` was pushed. That is no empty history.
    fn check_that_no_branch_has_commits(&self) -> Result<(), Problem> {
        let latest_branch = self.git.text(&[
            "for-each-ref",
            "--count=1",
            "--sort=-committerdate",
            "--format=%(refname)",
            "refs/heads",
        ])?;
        if latest_branch.is_empty() {
            return Ok(());
        }

        let what =
            format!("its HEAD names a branch with no commits, though {latest_branch} has some");
        let help = "switch to that branch, or in a bare repository point HEAD at it with `git symbolic-ref`";

        Err(Problem::new(what).with_help(help))
    }
}

/// With `safe.bareRepository = explicit`, git uses a bare repository only if it was named, as this one was.
fn git_in(folder: &Path) -> Git {
    let git = Git::in_folder(folder);
    let is_bare = folder.join("HEAD").is_file() && folder.join("objects").is_dir();

    if is_bare {
        git.with_setting("safe.bareRepository=all")
    } else {
        git
    }
}

/// Returns the folder that an agent would work in. For a .git, that is the one around it.
fn working_folder(path: &Path) -> Result<PathBuf, Problem> {
    let mut folder = path
        .canonicalize()
        .map_err(|error| Problem::new(error.to_string()))?;

    if folder.ends_with(".git") {
        folder.pop();
    }

    Ok(folder)
}

fn name_after(folder: &Path) -> String {
    let name = folder.file_name().unwrap_or_default().to_string_lossy();
    let name = words::line(name.trim_end_matches(".git"), MOST_NAME);

    match AgentSpec::check_name(&name) {
        Ok(()) => name,
        Err(_unfit) => "repository".to_owned(),
    }
}

fn warnings_about(log: &CommitLog, times: &[Time], judged: Range<usize>) -> Vec<String> {
    let mut warnings = Vec::new();

    if log.len() == MOST_COMMITS && judged.start == 0 {
        warnings.push(format!("only the latest {MOST_COMMITS} commits were read"));
    }
    if log.is_cut_short() && judged.start == 0 {
        warnings.push(format!(
            "git cannot read the history before its latest {}: `git fsck` says what is damaged",
            words::count(log.len(), "commit"),
        ));
    }

    let dated = log.commits().zip(times).take(judged.end).skip(judged.start);
    let misdated = dated
        .filter(|(commit, taken)| (commit.at - **taken).abs() > NOTABLE_CORRECTION)
        .count();
    if misdated > 0 {
        warnings.push(format!(
            "{} dated out of order, by over a day, took the time of the one before",
            words::count(misdated, "commit"),
        ));
    }

    warnings
}

fn change_of(patch: Patch, commits: u64, measured: Option<MeasuredChange>) -> GitChange {
    let kept = patch.files.iter().take(FILES_KEPT);
    let files: Vec<String> = kept
        .map(|file| words::clip(&file.path, MOST_PATH_KEPT))
        .collect();
    let unlisted_files = patch.files_changed() - files.len() as u64;

    let note = patch.commit.map(|commit| commit.note());
    let details = ChangeDetails {
        new_commits: Vec::from_iter(note),
        lines_added: Some(patch.files.iter().map(|file| file.lines_added).sum()),
        lines_removed: Some(patch.files.iter().map(|file| file.lines_removed).sum()),
    };

    GitChange {
        commits,
        files,
        unlisted_files,
        details,
        changes: Vec::from_iter(measured),
        has_carried_work: false,
    }
}
