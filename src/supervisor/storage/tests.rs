//! A real store whose commits fail for a while.

use std::sync::{Arc, mpsc};

use tempfile::TempDir;

use super::Storage;
use crate::model::{AgentRow, Changes, EventIds, FindingRow, Logged, Saved, Time, limits};
use crate::store::Store;
use crate::supervisor::clock::Clock;
use crate::supervisor::driver::Driver;
use crate::supervisor::hub::Hub;

struct StorageBench {
    storage: Storage,
    driver: Driver,
    folder: TempDir,
}

impl StorageBench {
    /// A store that holds agent `a` with its finding `f`.
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let (store, saved) = Store::open(folder.path(), "stamp").unwrap();
        let hub = Arc::new(Hub::new(mpsc::channel().0, folder.path().into()));

        let mut bench = Self {
            driver: Driver::new(Arc::default(), saved, Clock::read(), hub.secrets().clone()),
            storage: Storage::new(store, hub),
            folder,
        };
        bench.write(|changes| {
            changes.rows.agents.push(agent());
            changes.rows.findings.push(finding());
        });

        bench
    }

    fn write(&mut self, fill: impl FnOnce(&mut Changes)) {
        self.storage.write(changes(fill), &mut self.driver).unwrap();
    }

    fn fail_to_write(&mut self, fill: impl FnOnce(&mut Changes)) {
        let db = rusqlite::Connection::open(self.folder.path().join("dogwatch.db")).unwrap();
        db.execute_batch(
            "CREATE TRIGGER no_log BEFORE INSERT ON events BEGIN SELECT RAISE(ABORT, 'full'); END;
             CREATE TRIGGER no_forgetting BEFORE DELETE ON agents BEGIN SELECT RAISE(ABORT, 'full'); END",
        )
        .unwrap();

        let written = self.storage.write(changes(fill), &mut self.driver);
        assert!(written.is_err());

        db.execute_batch("DROP TRIGGER no_log; DROP TRIGGER no_forgetting")
            .unwrap();
    }

    fn saved(&self) -> Saved {
        self.storage.store().load().unwrap()
    }

    fn saved_event_ids(&self) -> Vec<u64> {
        let event_ids = self.saved().event_ids;

        event_ids.into_iter().flat_map(|ids| ids.hashes).collect()
    }
}

/// A commit with one log line, and whatever `fill` adds.
fn changes(fill: impl FnOnce(&mut Changes)) -> Changes {
    let mut changes = Changes::default();
    changes.log.push(Logged {
        at: Time::UNIX_EPOCH,
        agent: None,
        json: r#"{"type":"heartbeat"}"#.into(),
    });
    fill(&mut changes);

    changes
}

fn agent() -> AgentRow {
    AgentRow {
        name: "a".into(),
        ..AgentRow::default()
    }
}

fn finding() -> FindingRow {
    FindingRow {
        agent: "a".into(),
        id: "f".into(),
        ..FindingRow::default()
    }
}

fn event_ids(hashes: impl IntoIterator<Item = u64>) -> EventIds {
    EventIds {
        agent: "a".into(),
        hashes: hashes.into_iter().collect(),
    }
}

#[test]
fn a_row_that_a_failed_commit_removed_is_removed_by_a_later_one() {
    let mut bench = StorageBench::new();

    bench.fail_to_write(|changes| changes.removed.findings.push(finding()));
    bench.fail_to_write(|_| {});
    bench.write(|_| {});

    assert_eq!(bench.saved().rows.findings, []);
}

#[test]
fn a_row_that_came_back_after_its_failed_removal_stays() {
    let mut bench = StorageBench::new();

    bench.fail_to_write(|changes| changes.removed.findings.push(finding()));
    bench.write(|changes| changes.rows.findings.push(finding()));

    assert_eq!(bench.saved().rows.findings, [finding()]);
}

#[test]
fn the_event_ids_of_failed_commits_are_stored_in_their_order() {
    let mut bench = StorageBench::new();

    bench.fail_to_write(|changes| changes.event_ids.push(event_ids([1, 2])));
    bench.fail_to_write(|changes| changes.event_ids.push(event_ids([3])));
    bench.write(|changes| changes.event_ids.push(event_ids([4])));

    assert_eq!(bench.saved_event_ids(), [1, 2, 3, 4]);
}

#[test]
fn only_the_latest_event_ids_are_kept_through_a_fault() {
    let mut bench = StorageBench::new();
    let most = limits::EVENT_IDS as u64;

    bench.fail_to_write(|changes| changes.event_ids.push(event_ids(0..most + 5)));
    bench.write(|_| {});

    assert_eq!(bench.saved_event_ids(), Vec::from_iter(5..most + 5));
}

#[test]
fn an_agent_that_takes_a_name_forgotten_during_a_fault_has_its_own_rows_alone() {
    let mut bench = StorageBench::new();

    bench.fail_to_write(|changes| changes.event_ids.push(event_ids([1])));
    bench.fail_to_write(|changes| changes.forgotten.push("a".into()));
    bench.fail_to_write(|changes| changes.event_ids.push(event_ids([2])));
    bench.write(|changes| changes.rows.agents.push(agent()));

    assert_eq!(bench.saved().rows.agents, [agent()]);
    assert_eq!(bench.saved().rows.findings, []);
    assert_eq!(bench.saved_event_ids(), [2]);
}
