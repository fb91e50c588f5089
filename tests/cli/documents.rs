//! `documents` and `log` on real files, through real filters.

use std::fs::{self, File};
use std::io::Write;

use crate::support::*;

const QUEUE: &str = r#"
[[agents.a.documents]]
file = "queue.json"
jq = '.[] | {type: "finding", id, action: "fix", title}'
"#;

const LOG: &str = "[agents.a]\nlog = 'agent.log'";

fn append(home: &Home, text: &str) {
    let mut options = File::options();
    let log = options
        .create(true)
        .append(true)
        .open(home.path("agent.log"));

    log.unwrap().write_all(text.as_bytes()).unwrap();
}

#[track_caller]
fn wait_for_tail(home: &Home, wanted: &str) {
    eventually(|| match home.ok("tail a") {
        tail if tail == wanted => Ok(()),
        tail => Err(tail),
    });
}

fn count_of(home: &Home, kind: &str) -> usize {
    home.events().iter().filter(|it| it["type"] == kind).count()
}

#[test]
fn a_file_that_is_cut_short_or_emptied_keeps_its_findings() {
    let home = Home::with(QUEUE);
    home.write("queue.json", r#"[{"id": "x"}]"#);
    home.ok("up");
    home.wait("/findings/0/state", "queued");

    for (content, why) in [("", "it is empty"), (r#"[{"id": "#, "not JSON")] {
        home.write("queue.json", content);

        home.wait_until_it_contains("/agents/0/causes", why);
        assert_eq!(home.json("findings")[0]["state"], "queued");
    }

    home.write("queue.json", r#"[{"id": "x"}]"#);
    home.wait("/agents/0/causes", json!([]));
    assert_eq!(count_of(&home, "finding"), 1);

    home.write("queue.json", "[]");
    home.wait("/findings/0/state", "resolved");
}

#[test]
fn a_document_reads_the_same_however_it_was_saved() {
    let text = "[\r\n{\"id\": 7, \"title\": \"教案\", \"score\": NaN}]\r\n";
    let utf16 = text.encode_utf16().flat_map(u16::to_le_bytes);
    let saved = [
        text.as_bytes().to_vec(),
        format!("\u{feff}{text}").into_bytes(),
        [0xFF, 0xFE].into_iter().chain(utf16).collect(),
    ];

    for bytes in saved {
        let home = Home::with(QUEUE);
        home.write("queue.json", bytes);

        let said = home.ok("doctor");

        assert!(
            said.contains(r#""id":"7","action":"fix","title":"教案""#),
            "{said}"
        );
    }
}

#[test]
fn a_document_with_no_filter_holds_native_events() {
    let home = Home::with("[[agents.a.documents]]\nfile = 'events.json'");
    home.write("events.json", r#"[{"type": "finding", "id": "x"}]"#);

    home.ok("up");

    home.wait("/findings/0/id", "x");
}

#[test]
fn a_restart_repeats_nothing_and_finds_what_changed_meanwhile() {
    let home = Home::with(QUEUE);
    home.write("queue.json", r#"[{"id": "x"}, {"id": "y"}]"#);
    home.ok("up");
    home.wait("/findings/1/id", "y");
    home.crash();

    home.write("queue.json", r#"[{"id": "y"}]"#);
    home.ok("up");

    home.wait_until_it_contains("/findings", "resolved");
    assert_eq!(count_of(&home, "finding"), 3);
}

#[test]
fn a_filter_that_fails_is_a_fault_and_is_counted() {
    let home = Home::with(QUEUE);
    home.write("queue.json", "[1]");

    home.run("doctor").fails(1, "the jq filter failed");

    home.ok("up");
    assert!(
        home.wait_for_cause("file_unreadable")
            .contains("queue.json")
    );
    home.wait("/agents/0/skipped", 1);
}

#[test]
fn doctor_names_the_values_that_would_be_skipped() {
    let home = Home::with(QUEUE);
    home.write("queue.json", r#"[{"id": "x"}, {"name": "y"}]"#);

    home.run("doctor")
        .fails(1, "1 of 2 values would be skipped");
}

#[test]
fn doctor_calls_unknown_only_what_the_supervisor_does_not_understand() {
    let home = Home::with("[agents.a]\ndocuments = [{ file = 'events.json', jq = '.[]' }]");
    let events = json!([{"type": "error", "message": "broke"}, {"type": "baked"}]);
    home.write("events.json", events.to_string());

    let said = home.ok("doctor");

    assert!(
        said.contains("1 error event, 1 unknown `baked` event"),
        "{said}"
    );
}

#[test]
fn a_mistake_in_a_later_document_is_placed_on_its_own_line() {
    let bad_filter = Home::with(&format!("{QUEUE}{}", QUEUE.replace(".[] |", "nope |")));
    let no_file = Home::with("[agents.a]\n\n[[agents.a.documents]]\njq = '.'");

    bad_filter
        .run("doctor")
        .fails(2, "dogwatch.toml:8:1: agents.a.documents[1].jq");
    no_file
        .run("doctor")
        .fails(2, "dogwatch.toml:3:1: agents.a.documents[0].file");
}

#[test]
fn secrets_in_documents_and_logs_are_masked() {
    let secret = "s3cr3t-v4lue-1234";
    let mut home = Home::with(&format!("{LOG}\n{QUEUE}"));
    home.set("APP_TOKEN", secret);
    home.write(
        "queue.json",
        json!([{"id": secret, "title": secret}]).to_string(),
    );
    append(&home, &format!("ERROR 401 with {secret}\n").repeat(3));

    home.ok("up");
    home.wait_for_cause("log_errors");
    home.wait("/findings/0/title", "[masked]");

    for command in ["status --json", "events", "tail a", "doctor"] {
        assert!(!home.ok(command).contains(secret), "{command}");
    }
}

#[test]
fn a_log_is_followed_through_rotation_and_a_restart_and_is_only_text() {
    let event = r#"{"type":"pause","resume_token":"t"}"#;
    let home = Home::with(LOG);
    append(&home, "one\n");
    home.ok("up");
    wait_for_tail(&home, "one\n");

    fs::rename(home.path("agent.log"), home.path("agent.log.1")).unwrap();
    append(&home, "two\n");
    wait_for_tail(&home, "one\ntwo\n");

    home.ok("down");
    append(&home, &format!("{event}\n"));
    home.ok("up");

    wait_for_tail(&home, &format!("one\ntwo\n{event}\n"));
    assert_eq!(home.json("pauses"), json!([]));
}

#[test]
fn a_log_that_is_overwritten_with_the_same_text_is_read_once_each_time() {
    let line = "KeyError: 'x'\n";
    let home = Home::with(LOG);

    // It is never seen empty, as it seldom is under a quick job.
    let overwrite = || {
        let log = File::options().write(true).open(home.path("agent.log"));
        log.unwrap().write_all(line.as_bytes()).unwrap();
    };

    append(&home, line);
    home.ok("up");
    wait_for_tail(&home, line);

    overwrite();
    wait_for_tail(&home, &line.repeat(2));
    overwrite();
    home.wait_until_it_contains("/agents/0/causes", "3 times");

    home.ok("down");
    overwrite();
    home.ok("up");
    home.wait_until_it_contains("/agents/0/causes", "4 times");

    home.ok("down");
    home.ok("up");
    append(&home, "end\n");
    wait_for_tail(&home, &format!("{}end\n", line.repeat(4)));
}

#[test]
fn doctor_names_a_log_that_is_a_folder_or_one_array() {
    let folder = Home::with("agents.a.log = '.'");
    folder.run("doctor").fails(1, "not a regular file");

    let array = Home::with(LOG);
    append(&array, r#"[{"level": "error"}]"#);
    let ran = array.run("doctor");
    assert!(ran.err.contains("name it under `documents`"), "{}", ran.err);
}

#[test]
fn a_long_log_is_taken_up_near_its_end() {
    let home = Home::with(&format!("{LOG}\nmax_tail = '4MiB'"));
    let line = format!("{}\n", "filler ".repeat(100));
    append(&home, &format!("first\n{}last\n", line.repeat(3_000)));

    home.ok("up");
    until("the end is read", || home.ok("tail a -n 1") == "last\n");

    let tail = home.ok("tail a -n 5000");
    assert!(tail.starts_with(&line), "it begins with a whole line");
    assert_eq!(tail.lines().count(), (1 << 20) / line.len() + 1);
}
