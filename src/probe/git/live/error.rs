//! Why a look at a repository came to nothing.

use std::io;

use crate::model::Problem;
use crate::probe::git::program::GitError;

#[derive(Debug, thiserror::Error)]
pub enum LookError {
    #[error(transparent)]
    Git(#[from] GitError),
    #[error("its snapshots cannot be read or written: {0}")]
    Disk(#[from] io::Error),
    #[error("another process is using its snapshots")]
    Locked,
    #[error("its folder has over {0} files that git does not ignore")]
    TooManyFiles(usize),
    #[error("git ignores its folder")]
    FolderIgnored,
    #[error("it works in the state folder, whose files never count")]
    InStateFolder,
}

impl LookError {
    /// Whether a file or a commit that changed in mid-look could have caused it.
    pub fn may_pass(&self) -> bool {
        matches!(self, Self::Git(GitError::Failed(_)))
    }
}

impl From<LookError> for Problem {
    fn from(error: LookError) -> Self {
        let problem = Self::new(error.to_string());

        match error {
            LookError::Git(error) => error.into(),
            LookError::Disk(_) => problem.with_help("check the state folder's disk"),
            LookError::FolderIgnored => problem.with_help("run `git init` in it"),
            LookError::InStateFolder => problem.with_help("give --state-dir a folder of its own"),
            LookError::Locked => problem.with_help("end any `dogwatch diff` that is suspended"),
            LookError::TooManyFiles(_) => problem.with_help("add generated folders to .gitignore"),
        }
    }
}
