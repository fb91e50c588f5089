//! The demo's git repositories. Without git they are plain folders, and the demo goes on.

use std::path::Path;

use crate::probe::git::Git;

/// Makes a repository of a folder, with all that is in it as the first commit.
pub fn create(folder: &Path, branch: &str) {
    let git = git_in(folder).with_setting(format!("init.defaultBranch={branch}"));

    if git.output(&["init", "--quiet", "--template="]).is_ok() && git.output(&["add", "."]).is_ok()
    {
        commit(folder, "Begin");
    }
}

/// Commits the changes to a folder's tracked files.
pub fn commit(folder: &Path, subject: &str) {
    // Git would otherwise look further up, and might find a repository of the user's.
    if !folder.join(".git").is_dir() {
        return;
    }

    if let Err(error) = git_in(folder).output(&["commit", "--quiet", "--all", "-m", subject]) {
        tracing::debug!(%error, "the demo cannot commit");
    }
}

/// Returns git with none of the user's settings, which might sign a commit or ask for a name.
fn git_in(folder: &Path) -> Git {
    Git::in_folder(folder)
        .with_variable("GIT_CONFIG_GLOBAL", "/dev/null")
        .with_variable("GIT_CONFIG_NOSYSTEM", "1")
        .with_setting("commit.gpgSign=false")
        .with_setting("user.name=dogwatch demo")
        .with_setting("user.email=demo@example.com")
}
