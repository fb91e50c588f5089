//! A repository, a state folder and an agent whose work is done by shell lines.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

use crate::config::ProgressFiles;
use crate::model::{GitChange, Problem, RunId, Time};
use crate::os;
use crate::probe::git::live::{
    DiffForm, DiffRange, KeptChanges, LatestRun, LookContext, Repositories, diffstat,
    preview_changes,
};
use crate::text::Masker;

pub const AGENT: &str = "a";

pub const ALWAYS: DiffRange = DiffRange::Between {
    since: Time::MIN_UTC,
    until: Time::MAX_UTC,
};

/// `commit SUBJECT` commits everything. `work FILE` adds ten lines that no other file has.
const PRELUDE: &str = r#"set -e
commit() { git add -A; git commit -q --allow-empty -m "$1"; }
work() { od -An -N160 -tx4 /dev/urandom | tr 0-9 g-p >> "$1"; }
"#;

pub struct LookBench {
    folder: TempDir,
    pub cwd: PathBuf,
    pub state: PathBuf,
    pub other_folders: Vec<PathBuf>,
    pub masker: Masker,
    pub repositories: Repositories,
    run: Option<LatestRun>,
}

impl LookBench {
    /// Returns an empty folder, not yet looked at.
    pub fn without_repository() -> Self {
        let folder = TempDir::new().unwrap();
        let base = folder.path().canonicalize().unwrap();

        let bench = Self {
            folder,
            cwd: base.join("repo"),
            state: base.join("state"),
            other_folders: Vec::new(),
            masker: Masker::default(),
            repositories: Repositories::default(),
            run: None,
        };

        fs::create_dir(&bench.cwd).unwrap();
        fs::create_dir(&bench.state).unwrap();
        bench
    }

    /// Returns a repository with one commit, of `a.rs`, after `setup`. It is not yet looked at.
    pub fn new(setup: &str) -> Self {
        let bench = Self::without_repository();
        bench.shell("git init -q -b main; work a.rs; commit first");
        bench.shell(setup);

        bench
    }

    /// Returns the same after the first look, with a run begun.
    pub fn running(setup: &str) -> Self {
        let mut bench = Self::new(setup);
        bench.start_run();

        bench
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().canonicalize().unwrap().join(name)
    }

    /// Runs a script in the repository's root, and returns what it printed.
    #[track_caller]
    pub fn shell(&self, script: &str) -> String {
        let output = Command::new("sh")
            .args(["-c", &format!("{PRELUDE}{script}")])
            .current_dir(self.path("repo"))
            .env("GIT_CONFIG_GLOBAL", "/dev/null")
            .env("GIT_CONFIG_NOSYSTEM", "1")
            .env("GIT_CONFIG_PARAMETERS", SETTINGS)
            .output()
            .unwrap();

        assert!(output.status.success(), "{script}: {output:?}");
        String::from_utf8_lossy(&output.stdout).into_owned()
    }

    pub fn start_run(&mut self) -> RunId {
        self.try_look().unwrap();
        self.start_run_without_look()
    }

    pub fn start_run_without_look(&mut self) -> RunId {
        let id = self.run.map_or(RunId::new(1), |run| run.id.next());

        self.run = Some(LatestRun {
            id,
            started_at: os::now(),
            ended_at: None,
            previous_ended_at: self.run.and_then(|run| run.ended_at),
        });

        id
    }

    pub fn end_run(&mut self) -> GitChange {
        self.run.as_mut().unwrap().ended_at = Some(os::now());

        self.look()
    }

    pub fn restart(&mut self) {
        self.repositories = Repositories::default();
    }

    fn context(&self) -> LookContext<'_> {
        LookContext {
            state: &self.state,
            agent: AGENT,
            run: self.run,
            other_folders: &self.other_folders,
            masker: &self.masker,
        }
    }

    pub fn try_look(&self) -> Result<Option<GitChange>, Problem> {
        let progress = ProgressFiles::default();

        self.repositories
            .look(&self.cwd, &progress, &self.context())
    }

    #[track_caller]
    pub fn look(&self) -> GitChange {
        self.try_look().unwrap().unwrap()
    }

    /// Runs a script, and then looks.
    #[track_caller]
    pub fn after(&self, script: &str) -> GitChange {
        self.shell(script);

        self.look()
    }

    pub fn preview(&self) {
        preview_changes(&self.context()).unwrap();
    }

    pub fn kept(&self) -> KeptChanges {
        KeptChanges::open(&self.state, AGENT).unwrap().unwrap()
    }

    pub fn patch(&self, range: DiffRange) -> String {
        let diff = self.kept().diff(range, DiffForm::Patch).unwrap();
        let bytes = Vec::from_iter(diff.sections.into_iter().flat_map(|section| section.text));

        String::from_utf8_lossy(&bytes).into_owned()
    }

    /// Returns each row of the whole diffstat, as `PATH +ADDED -REMOVED`.
    pub fn stat(&self) -> Vec<String> {
        self.stat_since(Time::MIN_UTC)
    }

    pub fn stat_since(&self, since: Time) -> Vec<String> {
        let stats = diffstat(&self.state, AGENT, since, Time::MAX_UTC).unwrap();
        let stats = stats.unwrap().into_iter();

        stats
            .map(|file| format!("{} +{} -{}", file.path, file.added, file.removed))
            .collect()
    }
}

const SETTINGS: &str = "'user.name=Test' 'user.email=test@example.com' \
                        'maintenance.auto=false' 'protocol.file.allow=always'";

/// Returns the files of each measured change, and its worth, as in `a.rs b.rs: New`.
pub fn measured(change: &GitChange) -> Vec<String> {
    let changes = change.changes.iter();

    changes
        .map(|change| format!("{}: {:?}", change.files.join(" "), change.worth))
        .collect()
}

/// Returns the size and times of everything under a folder.
pub fn fingerprint(folder: &Path) -> Vec<String> {
    let mut lines = Vec::new();

    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        let metadata = fs::symlink_metadata(&path).unwrap();

        let modified = metadata.modified().unwrap();
        lines.push(format!("{path:?} {} {modified:?}", metadata.len()));

        if metadata.is_dir() {
            lines.extend(fingerprint(&path));
        }
    }

    lines.sort();
    lines
}
