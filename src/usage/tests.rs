//! Sums over several logs, and the index that keeps them.

use std::fs::{self, File};
use std::os::unix::fs::{MetadataExt, symlink};
use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering};

use serde_json::{Value, json};
use tempfile::TempDir;

use super::*;
use crate::config::Config;
use crate::model::Environment;
use crate::probe::ProgramFolders;
use crate::protocol::SessionStore;
use crate::testing::session_logs::*;
use crate::text::Masker;

const CLAUDE_LOG: &str = ".claude/projects/app/s.jsonl";
const INDEX: &str = "state/usage.index";
const NEXT_NOON: &str = "2026-03-02T12:00:00.000Z";

/// A home folder that has logs.
pub(super) struct LogHome {
    folder: TempDir,
    /// How much the last gathering had to read.
    bytes_read: AtomicU64,
}

impl LogHome {
    pub(super) fn new() -> Self {
        Self {
            folder: tempfile::tempdir().unwrap(),
            bytes_read: AtomicU64::new(0),
        }
    }

    pub(super) fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub(super) fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    fn write_log(&self, name: &str, records: &[Value]) {
        self.write(name, lines(records));
    }

    fn gather(&self) -> LogCollection {
        let env = Environment::from([("HOME".into(), self.path("").display().to_string())]);
        let note_total = |_, total| self.bytes_read.store(total, Ordering::Relaxed);
        note_total(0, 0);

        let folders = ProgramFolders::all(&env);

        LogCollection::gather(
            &folders,
            &self.path("state"),
            &Masker::default(),
            note_total,
        )
    }

    pub(super) fn rows(&self) -> Vec<UsageRow> {
        self.rows_in(UsageScope::default())
    }

    fn rows_in(&self, scope: UsageScope) -> Vec<UsageRow> {
        let config = Config::default();

        UsageTally::of(&self.gather(), &config.prices, config.calendar, scope).rows()
    }

    /// Returns each row's output.
    fn outputs(&self) -> Vec<u64> {
        self.rows().iter().map(|it| it.sum.tokens.output).collect()
    }

    fn warnings(&self) -> Vec<String> {
        let warnings = reading_warnings(&self.gather());

        warnings.iter().map(ToString::to_string).collect()
    }
}

#[test]
fn a_reply_that_spans_midnight_is_in_the_day_of_its_fullest_record() {
    let home = LogHome::new();
    home.write_log(
        CLAUDE_LOG,
        &[claude_reply("m", NOON, 5), claude_reply("m", NEXT_NOON, 50)],
    );

    let rows = home.rows();

    assert_eq!(rows.len(), 1);
    assert_eq!(rows[0].key.day, "2026-03-02".parse().ok());
    assert_eq!(rows[0].sum.tokens.total(), 1250);
}

#[test]
fn replayed_replies_keep_their_first_day_through_forks_that_name_only_their_parent() {
    let home = LogHome::new();
    let fork = |id, parent| [codex_meta(id, Some(parent)), codex_count(1, NEXT_NOON)];

    home.write_log(".codex/sessions/1.jsonl", &fork("c", "b"));
    home.write_log(".codex/sessions/2.jsonl", &fork("b", "a"));
    home.write_log(
        ".codex/archived_sessions/3.jsonl",
        &[codex_meta("a", None), codex_count(1, NOON)],
    );

    assert_eq!(home.outputs(), [50]);
    assert_eq!(home.rows()[0].key.day, "2026-03-01".parse().ok());

    let since = "2026-03-02T00:00:00Z".parse().ok();
    assert_eq!(home.rows_in(UsageScope::since(since)), []);
}

#[test]
fn a_session_that_was_supervised_counts_from_when_it_was_no_longer() {
    let home = LogHome::new();
    let records = [
        claude_prompt("s", "/app"),
        claude_reply("ours", NOON, 5),
        claude_reply("by hand", NEXT_NOON, 50),
    ];
    home.write_log(CLAUDE_LOG, &records);

    let until = "2026-03-02T00:00:00Z".parse().unwrap();
    let rows = home.rows_in(UsageScope {
        since: None,
        supervised: [("s".into(), until)].into(),
    });

    assert_eq!(rows.len(), 1);
    assert_eq!(rows[0].sum.tokens.output, 50);
}

#[test]
fn sessions_that_claim_each_other_as_parent_are_one_family() {
    let home = LogHome::new();

    for (id, parent) in [("a", "b"), ("b", "a")] {
        let log = [codex_meta(id, Some(parent)), codex_count(1, NOON)];
        home.write_log(&format!(".codex/sessions/{id}.jsonl"), &log);
    }

    assert_eq!(home.outputs(), [50]);
}

#[test]
fn a_sub_agent_works_for_its_parents_project() {
    let home = LogHome::new();
    let mut prompt = claude_prompt("s", "/app/src");
    prompt["isSidechain"] = json!(true);

    home.write_log(CLAUDE_LOG, &short_log(SessionStore::Claude));
    home.write_log(
        ".claude/projects/app/s/subagents/agent-a.jsonl",
        &[prompt, claude_reply("n", NOON, 7)],
    );

    assert_eq!(home.outputs(), [57]);
}

#[test]
fn a_message_of_geminis_counts_once_as_it_was_last_written() {
    let home = LogHome::new();
    let mut document = gemini_header();
    document["messages"] = json!([gemini_reply("m", 50)]);
    let log = [
        gemini_header(),
        gemini_reply("m", 50),
        gemini_reply("n", 30),
        gemini_reply("n", 20),
    ];

    home.write(".gemini/tmp/app/.project_root", "/app\n");
    home.write(
        ".gemini/tmp/app/chats/session-1.json",
        format!("{document:#}"),
    );
    home.write_log(".gemini/tmp/app/chats/session-1.jsonl", &log);

    assert_eq!(home.outputs(), [70]);
    assert_eq!(home.rows()[0].key.project.as_deref(), Some("/app"));
}

#[test]
fn a_log_that_has_not_changed_is_not_read_again() {
    let home = LogHome::new();
    home.write(
        CLAUDE_LOG,
        lines(&short_log(SessionStore::Claude)) + "oops\n",
    );
    let first = home.warnings();

    assert_eq!(home.outputs(), [50]);
    assert_eq!(home.bytes_read.load(Ordering::Relaxed), 0);
    assert_eq!(home.warnings(), first);
}

#[test]
fn a_log_that_grows_shrinks_or_goes_is_noticed() {
    let home = LogHome::new();
    let log = [claude_reply("m", NOON, 50), claude_reply("n", NOON, 7)];

    for (records, output) in [(1, 50), (2, 57), (1, 50)] {
        home.write_log(CLAUDE_LOG, &log[..records]);
        assert_eq!(home.outputs(), [output]);
    }

    fs::remove_file(home.path(CLAUDE_LOG)).unwrap();
    assert_eq!(home.rows(), []);
    assert_eq!(fs::read(home.path(INDEX)).unwrap(), b"");
}

#[test]
fn a_log_that_is_rewritten_with_its_size_and_time_is_noticed() {
    let home = LogHome::new();
    let metadata = || home.path(CLAUDE_LOG).metadata().unwrap();

    home.write_log(CLAUDE_LOG, &[claude_reply("m", NOON, 50)]);
    let before = metadata();
    home.gather();

    // The file system's clock moves in steps.
    while (metadata().ctime(), metadata().ctime_nsec()) == (before.ctime(), before.ctime_nsec()) {
        home.write_log(CLAUDE_LOG, &[claude_reply("m", NOON, 60)]);
    }

    let file = File::options().write(true).open(home.path(CLAUDE_LOG));
    file.unwrap()
        .set_modified(before.modified().unwrap())
        .unwrap();

    assert_eq!(home.outputs(), [60]);
}

#[test]
fn damage_to_any_byte_of_the_index_changes_nothing() {
    let home = LogHome::new();
    home.write_log(CLAUDE_LOG, &short_log(SessionStore::Claude));

    let rows = home.rows();
    let index = fs::read(home.path(INDEX)).unwrap();

    for place in 0..index.len() {
        let mut damaged = index.clone();
        damaged[place] ^= 1;
        home.write(INDEX, damaged);

        assert_eq!(home.rows(), rows, "byte {place}");
    }
}

#[test]
fn a_linked_folder_is_read_once_even_in_a_loop() {
    let home = LogHome::new();
    home.write(
        "elsewhere/s.jsonl",
        lines(&short_log(SessionStore::Claude)) + "oops\n",
    );
    home.write(".claude/projects/notes.txt", "not a log");

    symlink(home.path("elsewhere"), home.path(".claude/projects/app")).unwrap();
    symlink(home.path(".claude/projects"), home.path("elsewhere/back")).unwrap();

    let log = home.path(CLAUDE_LOG);
    let warning = format!("skipped 1 bad or half-written line in {}", log.display());

    assert_eq!(home.outputs(), [50]);
    assert_eq!(home.warnings(), [warning]);
}
