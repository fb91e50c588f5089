//! A repository whose commits have chosen times.

use chrono::{DateTime, Utc};

use super::home::Home;

/// A repository in a folder of a home.
pub struct DatedRepository<'a> {
    home: &'a Home,
    folder: &'a str,
}

impl<'a> DatedRepository<'a> {
    pub fn init(home: &'a Home, folder: &'a str) -> Self {
        std::fs::create_dir_all(home.path(folder)).unwrap();
        home.write(".gitconfig", "[user]\nname = Test\nemail = t@example.com\n");

        let repository = Self { home, folder };
        repository.git(&["init", "-q", "-b", "main"]);
        repository
    }

    #[track_caller]
    pub fn git(&self, arguments: &[&str]) {
        self.git_at(arguments, Utc::now());
    }

    #[track_caller]
    pub fn git_at(&self, arguments: &[&str], at: DateTime<Utc>) {
        let mut git = self.home.command("git");
        git.current_dir(self.home.path(self.folder))
            .env("GIT_COMMITTER_DATE", format!("@{} +0000", at.timestamp()))
            .args(arguments);

        let output = git.output().unwrap();
        assert!(output.status.success(), "git {arguments:?}: {output:?}");
    }

    pub fn write(&self, name: &str, content: &str) {
        self.home.write(&format!("{}/{name}", self.folder), content);
    }

    /// Commits every change, or none.
    #[track_caller]
    pub fn commit(&self, subject: &str, at: DateTime<Utc>) {
        self.git(&["add", "-A"]);
        self.git_at(&["commit", "-q", "--allow-empty", "-m", subject], at);
    }
}
