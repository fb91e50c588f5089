//! Logs, progress files and names as people and their programs really write them.

use std::fs::File;
use std::os::unix::fs::FileExt;

use crate::support::*;

/// The tests' events are old, and must not be pruned.
const IN_SHANGHAI: &str = "timezone = 'Asia/Shanghai'\nretention = '36500d'\n";

/// Returns the `ts` of each message in the log, by its text.
fn times_of_messages(home: &Home) -> Value {
    let events = home.events();
    let messages = events.iter().filter(|event| event["type"] == "message");

    messages
        .map(|event| (event["text"].as_str().unwrap(), event["ts"].clone()))
        .collect()
}

fn message(text: &str) -> String {
    json!({"type": "message", "text": text, "ts": "2026-01-15 18:00:00,250"}).to_string()
}

#[test]
fn a_time_with_no_zone_is_in_the_configs_on_every_way_in() {
    let home = Home::with(&format!(
        "{IN_SHANGHAI}agents.child.command = 'cat child.jsonl'\nagents.followed.file = 'log'"
    ));
    home.write("child.jsonl", message("stdout"));
    home.write("log", message("file"));

    assert_eq!(home.emit("a", message("spooled")).code, 0);
    home.ok("up");
    assert_eq!(home.emit("a", message("live")).code, 0);

    let at = "2026-01-15T10:00:00.250Z";
    let expected = json!({"spooled": at, "live": at, "stdout": at, "file": at});
    until("each is logged", || times_of_messages(&home) == expected);

    assert_eq!(home.json("replay log")["now"], at);
}

#[test]
fn a_pause_outlives_a_time_that_cannot_be_read() {
    let home = Home::up(IN_SHANGHAI);

    home.emit(
        "a",
        r#"{"type":"pause","resume_token":1,"ts":"teatime","expires_in":Infinity}"#,
    );

    let status = home.wait("/pauses/0/state", "open");
    let last_skip = status["agents"][0]["last_skip"].as_str().unwrap();
    assert!(
        last_skip.contains("without its `ts`: \"teatime\""),
        "{last_skip}"
    );
}

#[test]
fn emit_says_no_to_a_time_that_cannot_be_read_and_keeps_its_event() {
    let home = Home::with(IN_SHANGHAI);
    let metric = r#"{"type":"metric","name":"m","add":1,"ts":"teatime"}"#;
    let budget = r#"{"type":"budget","name":"b","limit":4,"resets_at":"soon"}"#;

    home.emit("a", metric).fails(1, "without its `ts`");
    home.ok("up");
    home.emit("a", metric).fails(1, "without its `ts`");
    home.emit("a", budget).fails(1, "without its `resets_at`");

    let status = home.wait("/metrics/0/value", 2);
    assert_eq!(status["agents"][0]["skipped"], 3);
}

#[test]
fn a_nan_costs_a_scanner_and_a_progress_file_only_its_own_figure() {
    let home = Home::with(&format!(
        "{IN_SHANGHAI}[agents.a]
         every = '1h'
         scanners.s.command = 'cat scan.json'
         metrics.done = {{ file = 'progress.json', pointer = '/done' }}
         metrics.loss = {{ file = 'progress.json', pointer = '/loss' }}"
    ));
    home.write("progress.json", r#"{"loss": NaN, "done": 3}"#);
    home.write(
        "scan.json",
        r#"[{"id": "f", "title": "NaN here", "priority": NaN, "ts": "2026-01-15T18:00:00"},
            {"type": "metric", "name": "rate", "value": -Infinity},
            {"type": "budget", "name": "b", "limit": 4, "resets_at": "2999-01-01T08:00:00"}]"#,
    );

    home.ok("up");
    home.wait("/findings/0/title", "NaN here");
    home.wait("/budgets/0/frees_at", "2999-01-01T00:00:00Z");
    home.wait("/metrics/0/value", 3);
    home.wait_until_it_contains("/agents/0/last_skip", "-Infinity is not a finite number");
    home.wait_until_it_contains("/agents/0/causes", "at /loss: NaN is not a finite number");
}

#[test]
fn a_log_that_is_one_array_is_read_or_named_as_one() {
    let metric = |add: u32| json!({"type": "metric", "name": "m", "add": add});
    let log = json!([metric(1), metric(2)]);

    for text in [format!("{log}"), format!("{log:#}")] {
        let home = Home::with("agents.followed.file = 'log.json'");
        home.write("log.json", &text);
        assert_eq!(home.json("replay log.json")["metrics"][0]["value"], 3);
        assert_eq!(
            home.json("replay log.json --jq '.[1]'")["metrics"][0]["value"],
            2
        );

        home.ok("up");
        assert_eq!(home.emit("a", &text).code, 0);
        home.ok(&format!("emit --agent a '{text}'"));

        home.wait("/metrics/0/value", 6);
        home.wait_until_it_contains("/agents/0/causes", "one JSON array");
    }
}

#[test]
fn the_event_after_a_copytruncate_is_read_once() {
    let home = Home::with("agents.a.file = 'log'");
    let writer = File::create(home.path("log")).unwrap();
    let truncate_and_write_at = |offset: u64| {
        let event = b"{\"type\":\"metric\",\"name\":\"m\",\"add\":1}\n";

        writer.set_len(0).unwrap();
        writer.write_all_at(event, offset).unwrap();
    };

    truncate_and_write_at(0);
    home.ok("up");
    home.wait("/metrics/0/value", 1);

    truncate_and_write_at((50 << 30) + 1);
    home.wait("/metrics/0/value", 2);

    home.ok("down");
    truncate_and_write_at(60 << 30);
    home.ok("up");

    let status = home.wait("/metrics/0/value", 3);
    assert_eq!(status["agents"][0]["skipped"], 0);
    assert_eq!(home.json("replay log")["metrics"][0]["value"], 1);
}

#[test]
fn names_that_differ_only_by_case_are_warned_of_until_one_is_forgotten() {
    let home = Home::up("agents.tutor.expect_every = '1h'");

    home.emit("Tutor", message("hello"));
    home.wait_until_it_contains("/warnings", "`Tutor` and `tutor` are separate agents");

    home.ok("forget Tutor");
    home.wait("/warnings", json!([]));
    home.run("explain 'ＴＵ ＴＯＲ'")
        .fails(1, "did you mean `tutor`?");

    let ran = home.run("watch --detach --name TUTOR log");
    assert!(ran.err.contains("`TUTOR` and `tutor` are"), "{ran:?}");
}

#[test]
fn doctor_warns_of_names_that_differ_only_by_spaces() {
    let home = Home::with("agents.'a b'.command = 'true'\nagents.ab.command = 'true'");

    home.run("doctor")
        .fails(0, "`a b` and `ab` are separate agents");
}

#[test]
fn a_no_break_space_inside_a_command_is_named() {
    let home = Home::with("agents.a.command = 'echo\u{a0}hello'");

    home.run("doctor").fails(1, "It holds U+00A0");
}
