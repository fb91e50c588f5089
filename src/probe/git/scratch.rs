//! A throw-away repository for tests.

use std::fs;
use std::path::Path;

use tempfile::TempDir;

use super::program::Git;

pub struct ScratchRepository {
    folder: TempDir,
}

impl ScratchRepository {
    pub fn new() -> Self {
        let repository = Self {
            folder: TempDir::new().unwrap(),
        };

        repository.run(&["init", "-q", "-b", "main"]);
        repository
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    /// Returns git as the product runs it here.
    pub fn git(&self) -> Git {
        Git::in_folder(self.path())
    }

    /// Runs git with no config of the user's, and returns what it printed.
    pub fn run(&self, arguments: &[&str]) -> String {
        self.author().text(arguments).unwrap()
    }

    pub fn write(&self, path: impl AsRef<Path>, content: impl AsRef<[u8]>) {
        let path = self.path().join(path);

        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    /// Commits every change, or none.
    pub fn commit(&self, subject: &str) {
        self.run(&["add", "-A"]);
        self.run(&["commit", "-q", "--allow-empty", "-m", subject]);
    }

    /// Commits every change, with a committer's time in seconds since 1970.
    pub fn commit_at(&self, subject: &str, seconds: i64) {
        let date = format!("@{seconds} +0000");
        let author = self.author().with_variable("GIT_COMMITTER_DATE", date);

        self.run(&["add", "-A"]);
        author
            .text(&["commit", "-q", "--allow-empty", "-m", subject])
            .unwrap();
    }

    fn author(&self) -> Git {
        self.git()
            .with_variable("GIT_CONFIG_GLOBAL", "/dev/null")
            .with_variable("GIT_CONFIG_NOSYSTEM", "1")
            .with_variable("GIT_ALLOW_PROTOCOL", "file")
            .with_setting("user.name=Test")
            .with_setting("user.email=test@example.com")
    }
}
