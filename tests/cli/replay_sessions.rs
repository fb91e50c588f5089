//! `replay` of the agent programs' own logs.

use chrono::{DateTime, Duration, Utc};

use crate::support::*;

const FIRST: ClaudeSession = ClaudeSession("first");
const FORK: ClaudeSession = ClaudeSession("fork");

fn at(minute: i64) -> DateTime<Utc> {
    "2026-03-01T10:00:00Z".parse::<DateTime<Utc>>().unwrap() + Duration::minutes(minute)
}

fn first_turn(session: &ClaudeSession) -> Vec<Value> {
    vec![
        session.prompt("Fix it", at(0)),
        session.call("make", at(1)),
        session.result("built", at(2)),
        session.answer("Fixed.", at(3)),
    ]
}

/// Returns a home with a session, and a fork of it that has had one more turn.
fn home() -> Home {
    let home = Home::new();
    let mut fork = first_turn(&FORK);
    fork.extend([FORK.prompt("More", at(60)), FORK.answer("Done.", at(61))]);

    home.write(&FIRST.path(), log_of(&first_turn(&FIRST)));
    home.write(&FORK.path(), log_of(&fork));
    home
}

fn tokens(snapshot: &Value) -> u64 {
    let agents = snapshot["agents"].as_array().unwrap().iter();

    agents
        .filter_map(|it| it["spend_today"]["tokens"].as_u64())
        .sum()
}

#[test]
fn a_log_is_played_at_its_own_times_and_priced_whatever_protocol_is_named() {
    let home = home();

    for flags in ["", "--protocol claude"] {
        let snapshot = home.json(&format!("replay {} {flags}", FIRST.path()));
        let run = &snapshot["runs"][0];

        assert_eq!(snapshot["now"], "2026-03-01T10:03:00Z");
        assert_eq!(run["started_at"], "2026-03-01T10:00:00Z");
        assert_eq!(run["outcome"], "succeeded");
        assert_eq!(run["spend"], json!({"tokens": 2200, "usd": 0.009}));
        assert_eq!(snapshot["agents"][0]["task"], "Fix it");
    }
}

#[test]
fn a_piped_log_is_the_same_as_its_file() {
    let home = home();

    let piped = Ran::from(home.spawn(&format!("cat {} | dogwatch replay - --json", FIRST.path())));

    assert_eq!(
        piped.out,
        home.ok(&format!("replay {} --json", FIRST.path()))
    );
}

#[test]
fn a_folder_has_an_agent_for_each_session_and_counts_as_usage_does() {
    let home = home();

    let snapshot = home.json("replay .claude");
    let usage = &home.json("usage --by program")[0];

    assert_eq!(snapshot["agents"].as_array().unwrap().len(), 2);
    assert_eq!(tokens(&snapshot), 3_300);
    assert_eq!(
        (&usage["input"], &usage["output"]),
        (&json!(3_000), &json!(300))
    );
    assert_eq!(
        tokens(&home.json("replay .claude --at 2026-03-01T10:02:00Z")),
        1_100
    );
}

#[test]
fn what_cannot_be_read_is_counted_and_named() {
    let home = home();
    home.write(
        &FIRST.path(),
        home.read(&FIRST.path()) + "oops\n{\"type\":\"assis",
    );
    home.write(".claude/projects/other.jsonl", "{\"kind\": \"other\"}\n");

    let snapshot = home.json("replay .claude");

    assert_eq!(snapshot["agents"][0]["skipped"], 2);
    assert_eq!(tokens(&snapshot), 3_300);
    let warning = snapshot["warnings"][0].to_string();
    assert!(
        warning.contains("1 file in a format that dogwatch does not know"),
        "{warning}"
    );
}

#[test]
fn a_repository_that_holds_logs_is_still_a_repository() {
    let home = home();
    let repository = DatedRepository::init(&home, ".claude");
    repository.write("notes", "one");
    repository.commit("Begin", at(0));

    assert_eq!(home.json("replay .claude")["agents"][0]["name"], ".claude");
    assert_eq!(tokens(&home.json("replay .claude/projects")), 3_300);
}
