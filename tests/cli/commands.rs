//! The plain commands.

use std::io::{BufRead, BufReader};

use crate::support::*;

const EVENTS: &str = r#"{"type":"metric","name":"m","add":2}
{"type":"finding","id":"f","action":"fix"}
{"type":"budget","name":"b","limit":9,"used":2}
{"type":"spend","amount":0.25}
{"type":"stderr","text":"hello","source":"sub"}
{"type":"step","tool":"t"}
{"type":"pause","resume_token":1}
"#;

#[test]
fn a_stream_alone_fills_every_list_with_or_without_a_supervisor() {
    let home = Home::new();
    home.emit("a", EVENTS).fails(0, "spooled");
    home.ok("up");
    let lists = || {
        ["findings", "budget", "pauses"]
            .map(|list| home.json(list))
            .map(|list| list.as_array().unwrap().len())
    };
    assert_eq!(
        (lists(), home.ok("tail a")),
        ([1; 3], "[sub] hello\n".into())
    );
    assert_eq!(
        home.ok("budget"),
        "BUDGET  UNIT  WINDOW  USED  RESERVED  HEADROOM     OUTLOOK\nb (a)   -     -       2     0         7 of 9 left\n"
    );
    home.ok("down");
    home.run("status").fails(0, "no supervisor is running");
    home.run("status --check").fails(3, "no supervisor");
    assert_eq!(
        (lists(), home.ok("tail a")),
        ([1; 3], "[sub] hello\n".into())
    );
    assert_eq!(home.json("report --since 1h")["total_spend"]["usd"], 0.25);
}

#[test]
fn the_log_replays_to_the_same_snapshot() {
    let home = Home::agent(&format!("{}; read -r _; exit 2", pause(1, "Go?")), "");
    home.wait("/pauses/0/state", "open");
    home.ok("resume 1 --note fine");
    home.emit("b", EVENTS);
    let live = home.wait("/agents/0/verdict", "failing");
    let replayed: Value =
        serde_json::from_str(&home.ok("events | dogwatch replay - --json")).unwrap();
    for pointer in [
        "/agents/0/verdict",
        "/agents/1/spend_today",
        "/pauses/0/state",
        "/pauses/0/note",
        "/runs/0/exit_code",
        "/metrics/0/today",
        "/budgets",
        "/findings",
    ] {
        assert_eq!(
            replayed.pointer(pointer),
            live.pointer(pointer),
            "{pointer}"
        );
    }
}

#[test]
fn the_five_day_spin_is_caught_in_its_first_hour() {
    let (home, log) = (Home::new(), repository("assets/examples/spinning.jsonl"));
    let codes = |at: &str| {
        let snapshot = home.json(&format!("replay {} {at}", log.display()));
        snapshot["agents"][0]["causes"]
            .as_array()
            .unwrap()
            .iter()
            .map(|cause| cause["code"].clone())
            .collect::<Vec<_>>()
    };
    assert_eq!(codes("--at 2026-03-02T10:00:00Z"), ["report_only"]);
    assert_eq!(
        codes(""),
        ["report_only", "repeating_reports", "no_progress"]
    );
}

#[test]
fn a_bad_config_is_exit_2_and_a_bad_reload_keeps_the_last_good_one() {
    let home = Home::agent("sleep 600", "");
    let pid = home.wait_for_first_pid();
    home.write("dogwatch.toml", "[agents.a]\n\ncomand = 'x'");
    for command in ["reload", "up", "doctor"] {
        home.run(command).fails(2, "dogwatch.toml:3:1");
    }
    assert!(is_alive(pid));
    home.write(
        "dogwatch.toml",
        "\u{feff}[agents.b]\r\ncommand = 'true'\r\n"
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect::<Vec<u8>>(),
    );
    home.ok("reload");
    home.wait("/agents/0/name", "b");
    until("the agent that left the config has ended", || {
        !is_alive(pid)
    });
    home.write("dogwatch.toml", "[keys]\nresume = 'enter'");
    home.run("doctor").fails(2, "dogwatch.toml:2:1");
}

#[test]
fn run_starts_only_its_own_agent() {
    let home = Home::with("[agents.a]\ncommand = 'touch ran'");
    assert_eq!(
        home.ok("run --detach -- sleep 600") + &home.ok("run --detach -- sleep 600"),
        "sleep\nsleep-2\n"
    );
    home.run("run --detach --name sleep -- true")
        .fails(1, "in use");
    assert!(
        home.json("status")["agents"].as_array().unwrap().len() == 2 && !home.path("ran").exists()
    );
}

#[test]
fn init_writes_once_and_a_config_in_the_current_folder_is_never_run() {
    let home = Home::new();
    home.write("dogwatch.toml", "[agents.a]\ncommand = 'true'");
    home.ok("init");
    home.run("init").fails(1, "exists");
    assert!(
        home.ok("up").contains("0 configured agents")
            && home.path(".config/dogwatch/dogwatch.toml").exists()
    );
}

#[test]
fn following_ends_quietly_on_a_closed_pipe() {
    let home = Home::agent(
        "while :; do echo line >&2; echo '{\"type\":\"heartbeat\"}'; sleep 0.05; done",
        "",
    );
    for command in ["tail a -f", "events -f --agent a --since 1h"] {
        let mut child = home.spawn(&format!("exec dogwatch {command}"));
        assert_eq!(
            BufReader::new(child.stdout.take().unwrap())
                .lines()
                .take(5)
                .count(),
            5
        );
        let ran = Ran::from(child);
        assert_eq!((ran.code, &*ran.err), (0, ""));
    }
}

#[test]
fn every_command_has_an_example_completions_and_a_place_in_the_manual() {
    let home = Home::new();
    let (help, man, completions) = (
        home.ok("--help"),
        home.ok("man"),
        home.ok("completions bash"),
    );
    let listed = help
        .lines()
        .skip_while(|line| *line != "Start here:")
        .take_while(|line| *line != "Options:");
    let commands: Vec<&str> = listed
        .filter_map(|line| line.strip_prefix("  ")?.split(' ').next())
        .filter(|name| !["", "help"].contains(name))
        .collect();
    assert!(commands.len() > 30);
    assert!(man.contains("DOGWATCH RULES ADD"));
    assert!(man.contains(r"fleet\-tls\-key"));
    assert!(completions.contains("--fleet-tls-key"));
    for command in commands {
        assert!(
            home.ok(&format!("{command} --help")).contains("Examples:")
                && completions.contains(command),
            "{command}"
        );
        assert!(
            man.contains(&format!("DOGWATCH {}", command.to_uppercase())),
            "{command}"
        );
    }
}

#[test]
fn bounds_refuse_visibly() {
    let home = Home::up("");
    let many = |count: usize, event: fn(usize) -> Value| {
        (0..count)
            .map(|number| format!("{}\n", event(number)))
            .collect::<String>()
    };
    home.emit(
        "a",
        many(
            201,
            |number| json!({"type": "metric", "name": number, "add": 1}),
        ),
    );
    home.emit(
        "a",
        many(
            21,
            |number| json!({"type": "spend", "amount": 1, "unit": format!("u{number}")}),
        ),
    );
    home.emit(
        "a",
        many(
            51,
            |number| json!({"type": "budget", "name": number, "limit": 1}),
        ),
    );
    home.emit(
        "a",
        many(20_001, |number| json!({"type": "finding", "id": number})),
    );
    home.emit(
        "a",
        json!({"type": "pause", "resume_token": 1, "detail": "x".repeat(1 << 20)}).to_string(),
    );
    home.emit(
        "a",
        json!({"type": "metric", "name": "x".repeat(513), "add": 1}).to_string(),
    )
    .fails(1, "512");
    home.emit(
        "a",
        format!("{{\"type\":\"x\",\"a\":{}", "[".repeat(1 << 20)),
    )
    .fails(1, "recursion limit");
    home.emit(
        "a",
        many(
            2_000,
            |number| json!({"type": "heartbeat", "agent": number}),
        ),
    );
    let status = home.json("status");
    assert_eq!(
        (
            &status["agents"][0]["skipped"],
            status["agents"].as_array().unwrap().len()
        ),
        (&json!(8), 2_000)
    );
}
