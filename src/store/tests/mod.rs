//! What the store writes, to the byte, and that it reads back what it wrote.

mod sample;

use std::path::Path;

use rusqlite::types::ValueRef;
use tempfile::TempDir;

use super::KeptTail;
use super::columns::spelling::Spelling;
use super::format::Format;
use super::{PruneStep, Store};
use crate::model::*;

/// The run whose stderr is kept.
const RUN: RunId = RunId::new(7);

/// A new store, with the folder that must outlive it.
struct Scratch {
    store: Store,
    _folder: TempDir,
}

fn store_with(changes: &Changes) -> Scratch {
    let folder = tempfile::tempdir().unwrap();
    let (store, _) = Store::open(folder.path(), "").unwrap();
    store.commit(changes).unwrap();

    Scratch {
        store,
        _folder: folder,
    }
}

fn full_store() -> Scratch {
    let scratch = store_with(&sample::changes());

    let store = &scratch.store;
    let tails = [
        KeptTail::latest(&"coder".into(), sample::tail()),
        KeptTail::of_run(&"coder".into(), RUN, sample::tail()),
    ];
    store.keep_tails(&tails).unwrap();
    store.set_bookmark("fleet", "a:12").unwrap();

    scratch
}

/// Returns every row of every table, with one column to a line. Text is in single quotes.
fn dump(store: &Store) -> String {
    let mut select = store
        .db
        .prepare("SELECT name FROM sqlite_schema WHERE type = 'table' ORDER BY name")
        .unwrap();
    let tables = select.query_map([], |row| row.get::<_, String>(0)).unwrap();

    tables
        .map(|table| dump_table(store, &table.unwrap()))
        .collect()
}

fn dump_table(store: &Store, table: &str) -> String {
    let mut select = store.db.prepare(&format!("SELECT * FROM {table}")).unwrap();
    let mut rows = select.query([]).unwrap();
    let mut text = String::new();

    while let Some(row) = rows.next().unwrap() {
        text += &format!("[{table}]\n");

        for column in row.as_ref().column_names() {
            let value = match row.get_ref(column).unwrap() {
                ValueRef::Null => "NULL".to_owned(),
                ValueRef::Integer(number) => number.to_string(),
                ValueRef::Real(number) => format!("{number:?}"),
                ValueRef::Text(text) => format!("'{}'", String::from_utf8_lossy(text)),
                ValueRef::Blob(bytes) => format!("{bytes:?}"),
            };

            text += &format!("{column} = {value}\n");
        }
    }

    text
}

/// Returns one column of every row of a table.
fn column(store: &Store, table: &str, column: &str) -> Vec<String> {
    let mut select = store
        .db
        .prepare(&format!("SELECT {column} FROM {table}"))
        .unwrap();
    let values = select.query_map([], |row| row.get(0)).unwrap();

    values.map(Result::unwrap).collect()
}

fn spellings<T: Spelling>(variants: &[T]) -> String {
    let words: Vec<_> = variants.iter().map(T::spelling).collect();

    words.join(" ")
}

/// The file is the disk format. Only a migration may change a line of it.
#[test]
fn every_table_is_written_as_its_format_says() {
    let scratch = full_store();

    let written = dump(&scratch.store);
    let expected = include_str!("stored.txt");

    for (written, expected) in written.lines().zip(expected.lines()) {
        assert_eq!(written, expected);
    }
    assert_eq!(written.lines().count(), expected.lines().count());
}

#[test]
fn every_format_has_a_fixture() {
    let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures");

    for format in 1..=Format::CURRENT.number() {
        let store = fixtures.join(format!("format-{format}/state/dogwatch.db"));

        assert!(store.exists(), "run `tests/record-format {format}`");
    }
}

#[test]
fn what_is_written_is_read_back() {
    let scratch = full_store();
    let store = &scratch.store;
    let changes = sample::changes();

    let saved = store.load().unwrap();

    assert_eq!(saved.rows, changes.rows);
    assert_eq!(saved.days, [sample::tally()]);
    assert_eq!(saved.recent, changes.log);
    assert_eq!(saved.event_ids, changes.event_ids);
    assert_eq!(store.tail("coder", None).unwrap(), sample::tail());
    assert_eq!(store.tail("coder", Some(RUN)).unwrap(), sample::tail());
    assert_eq!(store.bookmark("fleet").unwrap().unwrap(), "a:12");
}

#[test]
fn every_route_keeps_its_spelling() {
    let routes = [
        (Route::Process(ProcessId::new(3)), r#"{"process":3}"#),
        (Route::Subscription("s".into()), r#"{"subscription":"s"}"#),
        (Route::Asker("key".into()), r#"{"asker":"key"}"#),
        (Route::Gate(Gate::Approval), r#"{"gate":"approval"}"#),
        (Route::Gate(Gate::Pin), r#"{"gate":"pin"}"#),
        (Route::Gate(Gate::Failures), r#"{"gate":"failures"}"#),
        (Route::Gate(Gate::Time), r#"{"gate":"time"}"#),
        (Route::Gate(Gate::Loop), r#"{"gate":"loop"}"#),
        (Route::Nowhere, r#""nowhere""#),
    ];

    for (route, text) in routes {
        let mut changes = Changes::default();
        changes.rows.pauses.push(PauseRow {
            route,
            ..sample::pause()
        });

        let scratch = store_with(&changes);

        assert_eq!(column(&scratch.store, "pauses", "route"), [text]);
        assert_eq!(scratch.store.load().unwrap().rows, changes.rows);
    }
}

#[test]
fn every_tool_action_keeps_its_spelling() {
    let paths = vec!["a.rs".into()];
    let actions = [
        (ToolAction::Edit { paths }, r#"{"edit":{"paths":["a.rs"]}}"#),
        (ToolAction::Other, r#""other""#),
    ];

    for (action, text) in actions {
        let mut pause = sample::pause();
        pause.question.tool_call.as_mut().unwrap().action = action;
        let mut changes = Changes::default();
        changes.rows.pauses.push(pause);

        let scratch = store_with(&changes);

        assert_eq!(
            column(&scratch.store, "pauses", "tool_call -> 'action'"),
            [text]
        );
        assert_eq!(scratch.store.load().unwrap().rows, changes.rows);
    }
}

#[test]
fn every_enum_keeps_its_spellings() {
    assert_eq!(spellings(Better::ALL), "up down");
    assert_eq!(spellings(Decision::ALL), "resume cancel");
    assert_eq!(
        spellings(EndedBy::ALL),
        "exit linger timeout output_limit budget operator crash spawn_error"
    );
    assert_eq!(
        spellings(FindingState::ALL),
        "running blocked parked failed refused queued reported done resolved dismissed"
    );
    assert_eq!(spellings(Finish::ALL), "ran until max_runs stopped");
    assert_eq!(spellings(UntilState::ALL), "holds fails broken unproven");
    assert_eq!(
        spellings(&[LimitKind::Provider, LimitKind::Budget, LimitKind::Reserve]),
        "provider budget reserve"
    );
    assert_eq!(spellings(MilestoneKind::ALL), "changed until verdict");
    assert_eq!(spellings(Origin::ALL), "config run watch seen discovered");
    assert_eq!(
        spellings(PauseState::ALL),
        "open answered delivered expired withdrawn lost"
    );
    assert_eq!(spellings(RuleSource::ALL), "config added");
    assert_eq!(spellings(SkipSubject::ALL), "pause other");
    assert_eq!(
        spellings(TallyKind::ALL),
        "metric past spend estimated unknown done failed reported rule_resumed rule_cancelled"
    );
    assert_eq!(
        spellings(Verdict::ALL),
        "waiting held offline blocked failing stalled spinning throttled working active idle done"
    );
}

#[test]
fn every_released_protocol_keeps_its_spelling() {
    for word in "native text claude codex codex-exec acp gemini pi ag-ui".split(' ') {
        assert_eq!(Protocol::from_spelling(word).unwrap().spelling(), word);
    }
}

#[test]
fn a_saturated_amount_is_read_back_without_its_fraction() {
    let mut changes = sample::changes();
    changes.rows.ledgers[0].day = Amount::from_millionths(i64::MAX);

    let saved = store_with(&changes).store.load().unwrap();

    assert_eq!(saved.rows.ledgers[0].day, Amount::whole(9_223_372_036_854));
}

#[test]
fn milestones_and_filings_are_read_back_until_they_are_pruned() {
    let scratch = full_store();
    let store = &scratch.store;
    let at = sample::filing().at;
    let past = store.past(Stretch {
        since: at,
        until: at + Span::hours(1),
    });
    let filings = || {
        let mut filings = Vec::new();
        past.visit_filings(|past| filings.push(past.filing))
            .unwrap();
        filings
    };
    let until = || past.last("coder", MilestoneKind::Until).unwrap();

    assert_eq!(filings(), [sample::filing()]);
    assert_eq!(until(), Some(sample::milestone()));

    let now = at + Span::hours(1);
    store.prune(now, now, &Calendar::default()).unwrap();

    assert_eq!(filings(), []);
    assert_eq!(until(), None);
}

#[test]
fn lines_from_a_clock_that_ran_ahead_stay_and_keep_no_others() {
    const FUTURE_LINES: usize = 2_500;

    let folder = tempfile::tempdir().unwrap();
    let (store, _) = Store::open(folder.path(), "").unwrap();

    let now = sample::filing().at;
    let line_in = |days| Logged {
        at: now + Span::days(days),
        agent: None,
        json: "{}".into(),
    };

    let mut log = vec![line_in(365); FUTURE_LINES];
    log.extend([line_in(-40), line_in(-35), line_in(-1)]);
    let changes = Changes {
        log,
        ..Changes::default()
    };
    store.commit(&changes).unwrap();

    let step = || store.prune(now - Span::days(30), now, &Calendar::default());
    while step().unwrap() == PruneStep::MayBeMore {}

    let count = "SELECT count(*) FROM events";
    let kept: usize = store.db.query_row(count, [], |row| row.get(0)).unwrap();
    assert_eq!(kept, FUTURE_LINES + 1);
}

#[test]
fn removed_rows_are_gone() {
    let scratch = full_store();
    let removal = Changes {
        removed: sample::changes().rows,
        ..Changes::default()
    };

    scratch.store.commit(&removal).unwrap();

    let only_meta = Rows {
        meta: removal.removed.meta,
        ..Rows::default()
    };
    assert_eq!(scratch.store.load().unwrap().rows, only_meta);
}

#[test]
fn a_forgotten_agent_leaves_only_its_history() {
    let scratch = full_store();
    let store = &scratch.store;
    let forgetting = Changes {
        forgotten: vec!["coder".into()],
        ..Changes::default()
    };

    store.commit(&forgetting).unwrap();

    for table in [
        "agents",
        "findings",
        "metrics",
        "own_budgets",
        "pins",
        "documents",
        "followed_logs",
        "event_ids",
        "tails",
    ] {
        let dumped = dump_table(store, table);
        assert!(!dumped.contains("'coder'"), "{dumped}");
    }
    for table in ["events", "runs", "pauses", "days", "moments"] {
        let dumped = dump_table(store, table);
        assert!(dumped.contains("'coder'"), "{table} has lost it");
    }
}

#[test]
fn a_lifted_rate_limit_is_stored_as_ending_at_the_epoch() {
    let mut changes = sample::changes();
    let health = &mut changes.rows.agents[0].health;
    health.holdup.as_mut().unwrap().until = None;
    changes.rows.agents.truncate(1);

    let scratch = store_with(&changes);

    assert_eq!(
        column(&scratch.store, "agents", "signs ->> '$.limited.until'"),
        ["1970-01-01T00:00:00Z"]
    );
    assert_eq!(scratch.store.load().unwrap().rows, changes.rows);
}

#[test]
fn the_origin_of_a_metric_is_stored_as_two_flags() {
    let origins = [
        (MetricOrigin::Reported, "0 0"),
        (MetricOrigin::Inferred, "1 0"),
        (MetricOrigin::Declared, "0 1"),
    ];

    for (origin, flags) in origins {
        let mut changes = sample::changes();
        changes.rows.metrics[0].origin = origin;

        let scratch = store_with(&changes);

        assert_eq!(
            column(&scratch.store, "metrics", "inferred || ' ' || declared"),
            [flags]
        );
        assert_eq!(scratch.store.load().unwrap().rows, changes.rows);
    }
}
