//! Stores in an older format, and intact stores that do not fit.

use std::os::unix::fs::PermissionsExt;

use rusqlite::config::DbConfig;
use rusqlite::types::Value as Cell;
use rusqlite::{Connection, OpenFlags};

use crate::support::*;

const STORE: &str = "state/dogwatch.db";
const BACKUP: &str = "state/format-1.backup.db";

/// Starts a supervisor without starting the config's agents.
const START: &str = "run --wait -- true";

/// Returns a home that holds a copy of the format's fixture.
fn home_in_format(format: u32) -> Home {
    let fixture = repository(&format!("tests/fixtures/format-{format}"));
    let config = std::fs::read_to_string(fixture.join("dogwatch.toml")).unwrap();

    let home = Home::with(&config);
    home.copy(&fixture.join("state"), "state");

    home
}

fn alter_store(home: &Home, sql: &str) {
    let db = Connection::open(home.path(STORE)).unwrap();
    db.execute_batch(sql).unwrap();
}

fn read_only(home: &Home, file: &str) -> Connection {
    Connection::open_with_flags(home.path(file), OpenFlags::SQLITE_OPEN_READ_ONLY).unwrap()
}

fn query(home: &Home, file: &str, sql: &str) -> Vec<Vec<Cell>> {
    let db = read_only(home, file);
    let mut select = db.prepare(sql).unwrap();
    let width = select.column_count();

    let rows = select.query_map([], |row| (0..width).map(|index| row.get(index)).collect());

    rows.unwrap().map(Result::unwrap).collect()
}

fn format_of(home: &Home, file: &str) -> u32 {
    read_only(home, file)
        .pragma_query_value(None, "user_version", |row| row.get(0))
        .unwrap()
}

/// Returns the database's schema, and then every row of every table.
fn content(home: &Home, file: &str) -> Vec<Vec<Cell>> {
    let mut rows = query(home, file, "SELECT sql FROM sqlite_schema");

    for table in query(
        home,
        file,
        "SELECT name FROM sqlite_schema WHERE type = 'table'",
    ) {
        let [Cell::Text(name)] = table.as_slice() else {
            panic!("{table:?} is not a name");
        };

        rows.extend(query(home, file, &format!("SELECT * FROM {name}")));
    }

    rows
}

fn store_bytes(home: &Home) -> Vec<u8> {
    std::fs::read(home.path(STORE)).unwrap()
}

/// Returns the names of the backups in the state folder, and of stores that were moved aside.
fn copies(home: &Home) -> Vec<String> {
    let entries = home.path("state").read_dir().unwrap();
    let mut names: Vec<String> = entries
        .map(|entry| entry.unwrap().file_name().into_string().unwrap())
        .filter(|name| name.contains("backup") || name.contains("damaged"))
        .collect();

    names.sort();
    names
}

/// Asserts that the store is refused for this reason, again and again, and is left as it was.
#[track_caller]
fn assert_refused_untouched(home: &Home, reason: &str) {
    let before = store_bytes(home);

    for command in ["up", "up", "status"] {
        let ran = home.run(command);

        ran.fails(1, reason);
        ran.fails(1, &home.path(STORE).display().to_string());
        ran.fails(1, "help: it has been left untouched");
    }

    assert!(store_bytes(home) == before, "the store has changed");
    assert_eq!(copies(home), [""; 0]);
}

/// Asserts that a store in any format is refused once `sql` has been run on it.
#[track_caller]
fn assert_refused_after(sql: &str, reason: &str) {
    for format in [1, 2, 3, 4] {
        let home = home_in_format(format);
        alter_store(&home, sql);

        assert_refused_untouched(&home, reason);
    }
}

#[test]
fn format_1_is_backed_up_once_and_then_migrated() {
    let home = home_in_format(1);
    let original = content(&home, STORE);

    for _ in 0..2 {
        home.ok(START);
        home.ok("down");
    }

    assert_eq!(copies(&home), ["format-1.backup.db"]);
    assert_eq!(format_of(&home, STORE), 5);
    assert_eq!(format_of(&home, BACKUP), 1);
    assert_eq!(content(&home, BACKUP), original);

    let mode = home.path(BACKUP).metadata().unwrap().permissions().mode();
    assert_eq!(mode & 0o777, 0o600);
}

#[test]
fn rows_of_format_1_get_the_defaults_of_format_2() {
    let home = home_in_format(1);

    home.ok(START);
    home.ok("down");

    let pauses = query(
        &home,
        STORE,
        "SELECT DISTINCT uneditable, tool_call FROM pauses",
    );
    assert_eq!(pauses, [[Cell::Integer(0), Cell::Null]]);

    let agents = query(
        &home,
        STORE,
        "SELECT DISTINCT last_skip_subject FROM agents",
    );
    assert_eq!(agents, [[Cell::Text("other".into())]]);
}

#[test]
fn runs_of_an_older_format_get_their_outcome_from_how_they_ended() {
    let home = home_in_format(1);
    alter_store(
        &home,
        "DELETE FROM runs;
         INSERT INTO runs (id, ok, exit_code, ended_by) VALUES
             (1, 1, 0, 'exit'), (2, 0, 1, 'exit'), (3, 0, 75, 'exit'),
             (4, 0, NULL, 'crash'), (5, NULL, NULL, 'operator'), (6, 0, NULL, 'timeout');
         UPDATE runs SET agent = 'chat', spend = '{}', reserved = '{}', budgets = '[]',
             started_at = '2026-01-01 00:00:00+00:00', ended_at = '2026-01-01 00:01:00+00:00';",
    );

    let status = home.json("status");
    let mut runs = status["runs"].as_array().unwrap().clone();
    runs.sort_by_key(|run| run["id"].to_string());

    let outcomes: Vec<&str> = runs
        .iter()
        .filter_map(|run| run["outcome"].as_str())
        .collect();
    assert_eq!(
        outcomes,
        [
            "succeeded",
            "failed",
            "deferred",
            "cut_off",
            "stopped",
            "failed"
        ]
    );
}

#[test]
fn the_backup_holds_what_a_crash_left_in_the_write_ahead_log() {
    let home = home_in_format(1);
    let before = store_bytes(&home);

    let crashing = Connection::open(home.path(STORE)).unwrap();
    crashing
        .set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)
        .unwrap();
    crashing
        .execute_batch("INSERT INTO bookmarks VALUES ('late', 'kept')")
        .unwrap();
    drop(crashing);
    assert!(store_bytes(&home) == before, "the row has left the log");

    home.ok(START);

    assert_eq!(copies(&home), ["format-1.backup.db"]);
    let late = query(
        &home,
        BACKUP,
        "SELECT value FROM bookmarks WHERE name = 'late'",
    );
    assert_eq!(late, [[Cell::Text("kept".into())]]);
}

#[test]
fn an_earlier_backup_is_never_overwritten() {
    let home = home_in_format(1);
    home.write(BACKUP, "earlier");

    home.ok(START);

    assert_eq!(home.read(BACKUP), "earlier");
    assert_eq!(format_of(&home, "state/format-1.backup-2.db"), 1);
}

#[test]
fn a_store_that_cannot_be_backed_up_is_not_migrated() {
    let home = home_in_format(1);
    let before = store_bytes(&home);

    // Permissions would not stop root, but a folder in the way stops anyone.
    let obstacle = home.path("state/backup.partial");
    std::fs::create_dir(&obstacle).unwrap();

    let ran = home.run("up");
    ran.fails(1, "cannot first be backed up");
    ran.fails(1, "help: it has been left untouched");
    assert!(store_bytes(&home) == before, "the store has changed");

    std::fs::remove_dir(obstacle).unwrap();
    home.ok(START);
    assert_eq!(copies(&home), ["format-1.backup.db"]);
}

#[test]
fn a_migration_that_cannot_be_written_leaves_no_backup_behind() {
    let home = home_in_format(1);
    let writer = Connection::open(home.path(STORE)).unwrap();
    writer.execute_batch("BEGIN IMMEDIATE").unwrap();

    home.run("up").fails(1, "cannot open the store");

    assert_eq!(format_of(&home, STORE), 1);
    assert_eq!(copies(&home), [""; 0]);
}

#[test]
fn commands_read_format_1_without_changing_it() {
    let home = home_in_format(1);
    let before = store_bytes(&home);
    let events = std::fs::read_to_string(repository("tests/fixtures/format-1/events.jsonl"));

    let status = home.json("status");
    assert_eq!(status["agents"][0]["name"], "coder");
    assert_eq!(status["pauses"][0]["note"], "fine");

    let report = home.json("report --since 2020-01-01");
    assert_eq!(report["total_spend"]["usd"], 1.25);

    assert_eq!(home.ok("events"), events.unwrap());
    assert_eq!(home.ok("tail coder"), "building\n");

    assert!(store_bytes(&home) == before, "the store has changed");
    assert_eq!(copies(&home), [""; 0]);
}

#[test]
fn a_store_in_the_current_format_is_not_backed_up() {
    let home = home_in_format(5);

    home.ok(START);

    assert_eq!(copies(&home), [""; 0]);
}

#[test]
fn a_store_that_lacks_a_column_is_refused_untouched() {
    assert_refused_after(
        "ALTER TABLE agents DROP COLUMN held",
        "table `agents` has no column `held`",
    );
}

#[test]
fn a_column_is_missed_even_in_a_table_that_is_not_loaded() {
    assert_refused_after(
        "ALTER TABLE moments DROP COLUMN amount",
        "table `moments` has no column `amount`",
    );
    assert_refused_after(
        "ALTER TABLE tails DROP COLUMN lines",
        "table `tails` has no column `lines`",
    );
}

#[test]
fn a_store_that_lacks_a_table_is_refused_untouched() {
    assert_refused_after("DROP TABLE bookmarks", "no table `bookmarks`");
    assert_refused_after("DROP TABLE pauses", "pauses");
}

#[test]
fn a_column_of_another_type_is_refused_untouched() {
    assert_refused_after(
        "ALTER TABLE runs DROP COLUMN summary; ALTER TABLE runs ADD COLUMN summary REAL",
        "column `summary` of its table `runs` is REAL, and should be TEXT",
    );
}

#[test]
fn a_value_of_another_type_is_refused_untouched() {
    assert_refused_after(
        "UPDATE findings SET attempts = 'many'",
        r#"column `attempts` of its table `findings` cannot be read in the row with agent "tutor" and id "f""#,
    );
}

#[test]
fn json_that_does_not_parse_is_not_taken_for_damage() {
    assert_refused_after(
        "UPDATE ledgers SET recent = '[['",
        r#"column `recent` of its table `ledgers` cannot be read in the row with name "night""#,
    );
}

#[test]
fn an_unknown_state_is_refused_untouched() {
    assert_refused_after(
        "UPDATE pauses SET state = 'ajar' WHERE id = 2",
        "in the row with id 2 (`ajar` is not one of open, answered",
    );
}

#[test]
fn a_store_that_its_migration_would_fail_on_is_refused_untouched() {
    let home = home_in_format(1);
    alter_store(&home, "ALTER TABLE pauses ADD COLUMN tool_call TEXT");

    assert_refused_untouched(&home, "duplicate column name: tool_call");
}

#[test]
fn the_database_of_another_program_is_refused_untouched() {
    let home = Home::with("");
    std::fs::create_dir(home.path("state")).unwrap();
    alter_store(&home, "CREATE TABLE recipes (name TEXT)");

    assert_refused_untouched(&home, "dogwatch did not make (it has a table `recipes`");
}

#[test]
fn a_pause_is_stored_with_its_tool_call_and_whether_it_can_be_edited() {
    let home = Home::with("");
    let request = json!({
        "id": 1,
        "method": "item/commandExecution/requestApproval",
        "params": {"command": "git push", "cwd": "/srv"},
    });
    home.write("codex.sh", format!("{}; exec sleep 600", say(request)));

    home.ok("run codex push --detach -- sh codex.sh");
    home.wait("/pauses/0/state", "open");
    home.ok("down");

    let stored = query(
        &home,
        STORE,
        "SELECT uneditable, tool_call ->> '$.action.run.command' FROM pauses",
    );
    assert_eq!(stored, [[Cell::Integer(1), Cell::Text("git push".into())]]);
}
