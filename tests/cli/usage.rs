//! `usage`, on small logs of each program.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use nix::sys::stat::Mode;
use nix::unistd::mkfifo;

use crate::support::{DatedRepository, Home, Ran, Terminal, Value, json};

const NOON: &str = "2026-03-01T12:00:00Z";
const LOG: &str = ".claude/projects/app/s.jsonl";

/// It costs $1 for a million tokens of input, and $5 for as much output.
const HAIKU: &str = "claude-haiku-4-5";

/// Returns a line of Claude Code's, for a reply that costs $2 from Haiku.
fn reply(model: &str, cwd: &str, at: &str) -> String {
    let usage = json!({
        "input_tokens": 400_000, "output_tokens": 200_000,
        "cache_read_input_tokens": 1_000_000, "cache_creation_input_tokens": 400_000,
    });
    let message = json!({"id": format!("{model} {cwd} {at}"), "model": model, "usage": usage});
    let record = json!({"type": "assistant", "sessionId": "s", "cwd": cwd, "timestamp": at, "message": message});

    format!("{record}\n")
}

fn home_with(log: &str) -> Home {
    let home = Home::with("");
    home.write(LOG, log);

    home
}

/// Returns one field of every row.
fn column(rows: &Value, field: &str) -> Value {
    let rows = rows.as_array().unwrap();

    rows.iter().map(|row| row[field].clone()).collect()
}

#[test]
fn the_json_has_a_row_for_each_day_program_project_and_model() {
    let home = home_with(&reply(HAIKU, "/app", NOON));

    let expected = json!([{
        "day": "2026-03-01", "program": "claude", "project": "/app", "model": HAIKU,
        "input": 400_000, "output": 200_000, "cache_read": 1_000_000, "cache_write": 400_000, "usd": 2,
    }]);

    assert_eq!(home.json("usage"), expected);
}

#[test]
fn each_programs_variable_moves_its_logs() {
    let counts = json!({"input_tokens": 1, "output_tokens": 1, "input": 1, "output": 1});
    let codex =
        json!({"timestamp": NOON, "type": "token_usage_record", "payload": {"usage": counts}});
    let gemini = json!({"timestamp": NOON, "type": "gemini", "tokens": counts});
    let pi = json!({"timestamp": NOON, "type": "usage", "usage": counts});
    let compressed = zstd::encode_all(codex.to_string().as_bytes(), 0).unwrap();

    let mut home = Home::new();
    home.write("a/projects/app/s.jsonl", reply(HAIKU, "/app", NOON));
    home.write("b/archived_sessions/s.jsonl.zst", compressed);
    home.write("c/.gemini/tmp/app/chats/s.jsonl", gemini.to_string());
    home.write("d/s.jsonl", pi.to_string());

    home.set("CLAUDE_CONFIG_DIR", "a");
    home.set("CODEX_HOME", "b");
    home.set("GEMINI_CLI_HOME", "c");
    home.set("PI_CODING_AGENT_SESSION_DIR", "d");

    assert_eq!(
        column(&home.json("usage"), "program"),
        json!(["claude", "codex", "gemini", "pi"])
    );
}

#[test]
fn a_sum_with_an_unpriced_model_is_unknown_until_the_config_prices_it() {
    let home = home_with(&(reply(HAIKU, "/app", NOON) + &reply("mine-1.5", "/app", NOON)));

    let table = home.run("usage");
    assert!(table.out.contains("$2.00 + unknown"), "{table:?}");
    assert!(table.err.contains(r#"[prices."mine-1.5"]"#), "{table:?}");

    let day = &home.json("usage --by day")[0];
    assert_eq!(day["usd"], Value::Null);
    assert_eq!(day["usd_known"], 2);

    home.write(
        "dogwatch.toml",
        "[prices.\"mine-1.5\"]\ninput = 0\noutput = 5",
    );
    assert_eq!(home.json("usage --by day")[0]["usd"], 3);
}

#[test]
fn days_follow_the_calendar_whatever_is_in_the_index() {
    let mut home = home_with(&reply(HAIKU, "/app", "2026-03-01T20:00:00Z"));
    assert_eq!(home.json("usage")[0]["day"], "2026-03-01");

    home.set("TZ", "Asia/Tokyo");
    assert_eq!(home.json("usage")[0]["day"], "2026-03-02");
}

#[test]
fn since_can_fall_inside_a_day_whose_times_run_backwards() {
    let times = ["2026-03-01T15:00:00Z", "2026-03-01T09:00:00Z", NOON];
    let home = home_with(&times.map(|at| reply(HAIKU, "/app", at)).concat());

    assert_eq!(
        column(&home.json(&format!("usage --since {NOON}")), "usd"),
        json!([4])
    );
    assert_eq!(
        home.ok("usage --since 2026-03-02"),
        "No tokens were used in that time.\n"
    );
}

#[test]
fn a_project_has_the_commits_of_the_period_or_null() {
    let home = Home::new();
    let repository = DatedRepository::init(&home, "app");
    DatedRepository::init(&home, "empty");
    home.write("plain/notes.txt", "");

    for (file, day) in [("a", "02-01"), ("b", "03-01"), ("docs/c", "03-02")] {
        repository.write(file, "");
        repository.commit(file, format!("2026-{day}T09:00:00Z").parse().unwrap());
    }

    for (number, folder) in ["app", "app/docs", "empty", "gone", "plain"]
        .iter()
        .enumerate()
    {
        let log = reply(HAIKU, home.path(folder).to_str().unwrap(), NOON);
        home.write(&format!(".claude/projects/p/{number}.jsonl"), log);
    }

    let commits = |since: &str| {
        column(
            &home.json(&format!("usage --by project {since}")),
            "commits",
        )
    };

    assert_eq!(commits(""), json!([2, 1, 0, null, null]));
    assert_eq!(commits("--since 2026-01-01"), json!([3, 1, 0, null, null]));
}

#[test]
fn what_cannot_be_used_is_told_on_stderr_and_the_rest_is_counted() {
    let home = home_with(&format!(
        "oops\n{}{{\"type\":\"assis",
        reply(HAIKU, "/app", NOON)
    ));
    home.write(".codex/sessions/new.jsonl", "{\"kind\":\"header\"}\n");
    mkfifo(&home.path(".codex/sessions/pipe.jsonl"), Mode::S_IRWXU).unwrap();

    let ran = home.run("usage --json");

    ran.fails(0, "skipped 2 bad or half-written lines");
    ran.fails(0, "1 record of an unknown format");
    ran.fails(0, "pipe.jsonl");
    assert_eq!(
        serde_json::from_str::<Value>(&ran.out).unwrap()[0]["usd"],
        2
    );
}

#[test]
fn with_no_logs_it_says_where_it_looked() {
    let home = Home::new();
    let ran = home.run("usage --json");

    ran.fails(0, home.path(".pi/agent/sessions").to_str().unwrap());
    assert_eq!(ran.out, "[]\n");
}

#[test]
fn an_index_that_cannot_be_saved_costs_only_a_warning() {
    let home = home_with(&reply(HAIKU, "/app", NOON));
    home.write("state", "a file, and no folder");

    home.run("usage").fails(0, "cannot save the index");
    assert_eq!(home.json("usage")[0]["usd"], 2);
}

#[test]
fn runs_at_the_same_time_agree_and_leave_one_private_index() {
    let home = home_with(&reply(HAIKU, "/app", NOON));

    let runs = [(); 6].map(|()| home.spawn("dogwatch usage --json"));
    let printed = runs.map(|run| Ran::from(run).out);
    assert_eq!(printed, [(); 6].map(|()| home.ok("usage --json")));

    let index = home.path("state/usage.index").metadata().unwrap();
    assert_eq!(index.permissions().mode() & 0o777, 0o600);
    assert_eq!(fs::read_dir(home.path("state")).unwrap().count(), 1);
}

#[test]
fn a_secret_is_neither_printed_nor_indexed() {
    let secret = "swordfish-4711-swordfish";
    let mut home = home_with(&reply(secret, &format!("/app/{secret}"), NOON));
    home.write(".claude/projects/app/t.jsonl", reply(HAIKU, "/app", NOON));
    home.set("JOB_TOKEN", secret);

    let ran = home.run("usage --json");
    let index = fs::read(home.path("state/usage.index")).unwrap();

    assert!(!format!("{ran:?}").contains(secret), "{ran:?}");
    assert!(!String::from_utf8_lossy(&index).contains(secret));
}

#[test]
fn the_table_fits_80_columns_and_no_name_acts_on_the_terminal() {
    let long = format!("\x1b]0;title\x07{}-end", "model".repeat(20));
    let home = home_with(&(reply(HAIKU, "/app", NOON) + &reply(&long, "/app", NOON)));

    let terminal = Terminal::open(&home, "usage --by model", 80, 24);
    terminal.shows("in the config");

    let screen = terminal.text();
    let table: Vec<&str> = screen.lines().take(4).collect();

    assert!(!terminal.raw().contains("\x1b]"));
    insta::assert_snapshot!(table.join("\n"), @"
    MODEL                          INPUT  OUTPUT  CACHE READ  WRITE             COST
    claude-haiku-4-5                400k    200k        1.0M   400k            $2.00
    <U+001B>]…modelmodelmodel-end   400k    200k        1.0M   400k          unknown
    Total                           800k    400k        2.0M   800k  $2.00 + unknown
    ");
}
