//! The repository that an agent's folder is in.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use crate::probe::git::patch::ObjectId;
use crate::probe::git::program::{Git, GitError};

const MOST_BRANCHES: usize = 500;
const MOST_RECENT_HEADS: usize = 200;

/// The settings that say how a file on disk stands for one in git.
const FILE_SETTINGS: [&str; 6] = [
    "core.autocrlf",
    "core.eol",
    "core.filemode",
    "core.ignorecase",
    "core.precomposeunicode",
    "core.symlinks",
];

/// A working tree: the repository's main one, or a linked one.
#[derive(Clone)]
pub struct Checkout {
    pub root: PathBuf,
    /// The user's index of it.
    pub index: PathBuf,
    /// `None` before the first commit.
    pub head: Option<ObjectId>,
    pub branch: Option<String>,
}

impl Checkout {
    pub fn name(&self) -> String {
        self.root.to_string_lossy().into_owned()
    }

    /// Returns the commits that its reflog says it has lately had checked out.
    pub fn recent_heads(&self) -> Vec<ObjectId> {
        let limit = format!("--max-count={MOST_RECENT_HEADS}");
        let arguments = ["rev-list", "--walk-reflogs", &limit, "HEAD", "--"];
        let reflog = Git::in_folder(&self.root).text(&arguments);

        Vec::from_iter(reflog.unwrap_or_default().lines().map(ObjectId::new))
    }
}

/// A repository, as seen from an agent's folder.
pub struct AgentRepository {
    /// Git in the agent's folder.
    pub git: Git,
    pub own: Checkout,
    /// The agent's folder from the root, ending in a slash, or empty.
    pub prefix: String,
    /// What its worktrees share.
    pub common_folder: PathBuf,
    pub object_format: String,
}

impl AgentRepository {
    /// Returns `None` if the folder is in no repository.
    pub fn around(cwd: &Path) -> Result<Option<Self>, GitError> {
        let Ok(cwd) = fs::canonicalize(cwd) else {
            return Ok(None);
        };
        if !cwd.ancestors().any(is_root) {
            return Ok(None);
        }

        let git = Git::in_folder(&cwd);
        let output = git.output(&[
            "rev-parse",
            "--show-toplevel",
            "--show-prefix",
            "--git-common-dir",
            "--git-path",
            "index",
            "--show-object-format",
        ])?;

        let lines: Vec<&[u8]> = output.split(|&byte| byte == b'\n').collect();
        let [root, prefix, common_folder, index, object_format, _end] = lines[..] else {
            return Err(GitError::Failed("its path has a line break".into()));
        };
        let path_of = |line: &[u8]| cwd.join(OsStr::from_bytes(line));

        let own = Checkout {
            root: path_of(root),
            index: path_of(index),
            head: resolve(&git, "HEAD")?,
            branch: None,
        };

        Ok(Some(Self {
            git,
            own,
            prefix: String::from_utf8_lossy(prefix).into_owned(),
            common_folder: path_of(common_folder),
            object_format: String::from_utf8_lossy(object_format).into_owned(),
        }))
    }

    pub fn is_folder_ignored(&self) -> bool {
        !self.prefix.is_empty() && self.git.output(&["check-ignore", "--quiet", "."]).is_ok()
    }

    pub fn objects(&self) -> PathBuf {
        self.common_folder.join("objects")
    }

    /// Returns the user's settings that a snapshot needs in order to agree with `git add`, each as `key=value`.
    pub fn file_settings(&self) -> Result<Vec<String>, GitError> {
        let listing = self.git.text(&["config", "-z", "--list"])?;
        let mut settings = Vec::new();

        for entry in listing.split('\0') {
            let (key, value) = entry.split_once('\n').unwrap_or((entry, "true"));

            if FILE_SETTINGS.contains(&key) {
                settings.push(format!("{key}={value}"));
            }
        }

        Ok(settings)
    }

    /// Returns the tips of the branches that were last committed to: local ones, and those pushed from this checkout.
    pub fn branches(&self) -> Result<BTreeMap<String, ObjectId>, GitError> {
        let mut branches = self.tips_under("refs/remotes", "%(refname:lstrip=3)")?;

        if !branches.is_empty() {
            let own_heads = self.own.recent_heads();
            branches.retain(|name, tip| name != "HEAD" && own_heads.contains(tip));
        }

        branches.extend(self.tips_under("refs/heads", "%(refname:lstrip=2)")?);
        Ok(branches)
    }

    fn tips_under(
        &self,
        refs: &str,
        name_format: &str,
    ) -> Result<BTreeMap<String, ObjectId>, GitError> {
        let listing = self.git.text(&[
            "for-each-ref",
            &format!("--format=%(objectname) {name_format}"),
            "--sort=-committerdate",
            &format!("--count={MOST_BRANCHES}"),
            refs,
        ])?;

        let tips = listing.lines().filter_map(|line| line.split_once(' '));
        Ok(tips
            .map(|(tip, name)| (name.to_owned(), ObjectId::new(tip)))
            .collect())
    }
}

/// Returns the object that a revision names, or `None` if there is none.
fn resolve(git: &Git, revision: &str) -> Result<Option<ObjectId>, GitError> {
    match git.text(&["rev-parse", "--verify", "--quiet", revision]) {
        Ok(id) => Ok(Some(ObjectId::new(&id))),
        Err(GitError::Failed(complaint)) if complaint.is_empty() => Ok(None),
        Err(error) => Err(error),
    }
}

/// Returns the top of the checkout that a folder is in.
pub fn root_around(folder: &Path) -> Option<PathBuf> {
    let folder = fs::canonicalize(folder).ok()?;

    folder
        .ancestors()
        .find(|it| is_root(it))
        .map(Path::to_owned)
}

/// Whether a repository or a worktree begins here. Codex's sandbox can leave an empty .git behind.
pub fn is_root(folder: &Path) -> bool {
    let git = folder.join(".git");

    git.is_file() || git.join("HEAD").exists()
}
