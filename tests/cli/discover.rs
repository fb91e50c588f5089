//! `discover`, on logs and lists of processes that are written as the programs write them.

use std::fs;
use std::process::{Child, Command, Stdio};

use chrono::{DateTime, Duration, Utc};

use crate::support::*;

const SESSION: ClaudeSession = ClaudeSession("first");

/// A process that stands for Claude Code, and ends when it is dropped.
struct Program(Child);

impl Program {
    fn start() -> Self {
        Self(Command::new("cat").stdin(Stdio::piped()).spawn().unwrap())
    }

    /// Writes its entry in Claude Code's list of processes.
    fn says(&self, home: &Home, session: &ClaudeSession, status: &str) {
        let pid = self.0.id();
        let entry = json!({"pid": pid, "sessionId": session.0, "cwd": "/shop", "status": status});

        home.write(&format!(".claude/sessions/{pid}.json"), entry.to_string());
    }
}

impl Drop for Program {
    fn drop(&mut self) {
        self.0.kill().unwrap();
        self.0.wait().unwrap();
    }
}

fn ago(minutes: i64) -> DateTime<Utc> {
    Utc::now() - Duration::minutes(minutes)
}

fn one_turn(session: &ClaudeSession, at: DateTime<Utc>) -> Vec<Value> {
    vec![session.prompt("Fix it", at), session.answer("Fixed.", at)]
}

/// Returns a home in which a live session has had one turn.
fn with_session(home: Home) -> (Home, Program) {
    let program = Program::start();

    home.write(&SESSION.path(), log_of(&one_turn(&SESSION, ago(1))));
    program.says(&home, &SESSION, "idle");

    (home, program)
}

fn add_turn(home: &Home) {
    let log = home.read(&SESSION.path()) + &log_of(&one_turn(&SESSION, ago(0)));

    home.write(&SESSION.path(), log);
}

/// The tokens of every `spend` event that is stored.
fn billed(home: &Home) -> u64 {
    let events = home.events();
    let spends = events.iter().filter(|event| event["type"] == "spend");

    spends.map(|it| it["amount"].as_u64().unwrap()).sum()
}

#[test]
fn it_is_off_until_asked_and_then_stays_on_through_restarts() {
    let (home, _program) = with_session(Home::up(""));
    assert_eq!(home.json("status")["agents"], json!([]));

    let said = home.ok("discover");
    assert!(said.contains(".claude"), "{said}");
    assert!(said.contains("claude-shop  idle     Fix it"), "{said}");

    home.ok("down");
    assert_eq!(home.json("status")["agents"], json!([]));
    home.ok("up");
    let status = home.wait("/agents/0/discovered", true);
    assert_eq!(status["agents"][0]["session"], "first");
    assert_eq!(status["agents"][0]["your_turn"], true);

    home.ok("discover --off");
    assert_eq!(home.json("status")["agents"], json!([]));
}

#[test]
fn the_config_switches_it_on_and_only_the_config_switches_that_off() {
    let (home, _program) = with_session(Home::up("discover = true"));
    home.wait("/agents/0/name", "claude-shop");

    home.run("discover --off")
        .fails(1, "the config has `discover = true`");

    home.write("dogwatch.toml", "");
    home.ok("reload");
    home.wait("/agents", json!([]));
}

#[test]
fn nothing_is_billed_twice_however_we_leave_and_come_back() {
    let (home, _program) = with_session(Home::with(""));
    home.ok("discover");

    home.crash();
    add_turn(&home);
    home.ok("discover");
    assert_eq!(billed(&home), 2_200);

    home.ok("discover --off");
    home.ok("discover");
    home.wait("/agents/0/since_progress/spend/tokens", 2_200);

    home.ok("forget claude-shop");
    add_turn(&home);
    home.wait("/agents/0/name", "claude-shop");
    assert_eq!(billed(&home), 3_300);
}

#[test]
fn a_program_that_is_first_run_later_is_found_in_the_callers_folder() {
    let mut home = Home::up("");
    let elsewhere = home.path("deep/down/pi");
    home.set("PI_CODING_AGENT_DIR", elsewhere.to_str().unwrap());
    home.ok("discover");

    let prompt = json!({"role": "user", "content": "Use ghp_0123456789abcdefghijklmnopqrstuvwxyz"});
    let records = [
        json!({"type": "session", "id": "p", "cwd": "/site", "timestamp": ago(20)}),
        json!({"type": "message", "timestamp": ago(20), "message": prompt}),
    ];
    home.write("deep/down/pi/sessions/site/now_p.jsonl", log_of(&records));

    // Its turn has long been open, and nothing says that its process lives.
    let status = home.wait("/agents/0/name", "pi-site");
    let agent = &status["agents"][0];
    assert_eq!(agent["verdict"], "idle");
    assert!(
        agent["doing"].to_string().contains("last written"),
        "{agent}"
    );
    assert_eq!(agent["task"], "Use [masked]");
    assert!(!home.ok("events").contains("ghp_0123"));
}

#[test]
fn a_live_session_can_stall_and_never_spins() {
    let home = Home::new();
    let program = Program::start();
    let mut records = vec![SESSION.prompt("Fix it", ago(200))];
    for minutes in 0..40 {
        let at = ago(150 - minutes * 3);
        records.extend([SESSION.call("make", at), SESSION.result("failed", at)]);
    }
    home.write(&SESSION.path(), log_of(&records));
    program.says(&home, &SESSION, "busy");

    home.ok("discover");

    let status = home.wait("/agents/0/verdict", "stalled");
    let causes = status["agents"][0]["causes"].as_array().unwrap();
    assert_eq!(causes.len(), 1, "{causes:?}");

    program.says(&home, &SESSION, "waiting");
    assert!(
        home.wait_for_cause("waits_in_terminal")
            .contains("hook claude")
    );
    home.run("status --check").fails(1, "");

    program.says(&home, &SESSION, "idle");
    home.wait("/agents/0/verdict", "idle");
}

#[test]
fn a_killed_session_leaves_and_the_next_in_its_folder_has_its_row_and_its_days() {
    let home = Home::new();
    let program = Program::start();
    home.write(
        &SESSION.path(),
        log_of(&one_turn(&SESSION, ago(3 * 24 * 60))),
    );
    program.says(&home, &SESSION, "idle");
    home.ok("discover");

    let agent = &home.json("status")["agents"][0];
    assert_eq!(agent["spend_today"], json!({}));
    assert_eq!(agent["since_progress"]["spend"]["usd"], 0.0045);

    drop(program);
    home.wait("/agents", json!([]));

    let next = Program::start();
    next.says(&home, &ClaudeSession("second"), "idle");
    let status = home.wait("/agents/0/session", "second");
    assert_eq!(status["agents"][0]["name"], "claude-shop");
    assert_eq!(status["agents"][0]["task"], Value::Null);
    assert_eq!(
        status["agents"][0]["since_progress"]["spend"]["usd"],
        0.0045
    );
}

#[test]
fn a_bad_line_is_counted_and_a_half_written_one_is_waited_for() {
    let (home, _program) = with_session(Home::new());
    let last = SESSION.answer("More.", ago(0)).to_string();
    let (start, end) = last.split_at(40);
    let log = home.read(&SESSION.path()) + "{\"type\": oops\n" + start;
    home.write(&SESSION.path(), &log);

    home.ok("discover");
    assert_eq!(home.json("status")["agents"][0]["skipped"], 1);

    home.write(&SESSION.path(), log + end + "\n");
    let status = home.wait("/agents/0/last_message", "More.");
    assert_eq!(status["agents"][0]["skipped"], 1);
}

#[test]
fn it_opens_no_key_and_changes_nothing() {
    let (home, _program) = with_session(Home::new());

    // Whoever opened one of these would wait for ever.
    for key in [".claude/sessions/1.key", ".claude/.credentials.json"] {
        let made = home.command("mkfifo").arg(home.path(key)).status();
        assert!(made.unwrap().success());
    }
    let written_at = || {
        fs::metadata(home.path(".claude"))
            .unwrap()
            .modified()
            .unwrap()
    };
    let before = written_at();

    assert!(home.ok("discover").contains("claude-shop"));
    assert_eq!(written_at(), before);
    assert!(!home.path(".codex").exists());
}

#[test]
fn the_hook_joins_the_row_of_its_session_and_takes_no_others() {
    let (home, _program) = with_session(Home::new());
    home.ok("discover");
    let tell = |session: &str| {
        let frame = json!({"hook_event_name": "UserPromptSubmit", "session_id": session, "cwd": "/shop", "prompt": "Go"});

        let hook = home.spawn(&format!("{} | dogwatch hook claude", say(frame)));
        assert_eq!(Ran::from(hook).code, 0);
    };

    tell("other");
    tell("first");

    let status = home.json("status");
    let agents = status["agents"].as_array().unwrap();
    let rows: Vec<String> = agents
        .iter()
        .map(|it| format!("{} {}", it["name"], it["session"]))
        .collect();
    assert_eq!(
        rows,
        [r#""claude-shop" "first""#, r#""claude-shop-2" "other""#]
    );
}

#[test]
fn a_prompt_for_it_is_refused_with_the_way_to_go_on() {
    let (home, _program) = with_session(Home::new());
    home.ok("discover");

    for command in [
        "say claude-shop hello",
        "start claude-shop",
        "interrupt claude-shop",
        "stop claude-shop",
        "hold claude-shop",
    ] {
        home.run(command)
            .fails(1, "cd /shop && dogwatch run claude --session first");
    }
}

#[test]
fn the_console_offers_no_reply_to_it() {
    let (home, _program) = with_session(Home::new());
    home.ok("discover");

    let mut console = Terminal::open(&home, "", 120, 40);
    console.shows("in its own terminal");
    assert!(!console.text().contains("i reply"), "{}", console.text());

    console.press("i");
    console.shows("claude-shop runs in a terminal of its own. Type there.");
}

#[test]
fn ended_sessions_of_its_folder_are_charted_and_not_billed() {
    let (home, _program) = with_session(Home::new());
    let earlier = ClaudeSession("earlier");
    let days_ago = |days: i64| ago(days * 24 * 60);

    let mut records = vec![earlier.answer("Too old.", days_ago(40))];
    records.extend(
        (0..200).map(|it| earlier.answer("Done.", days_ago(3) + Duration::microseconds(it))),
    );
    home.write(&earlier.path(), log_of(&records));
    home.ok("discover");

    let mut console = Terminal::open(&home, "", 120, 40);
    console.shows("~$0.90 in 30d");
    console.press("4");
    console.press("\r");
    console.shows("Burn in usd, 30 days").shows("$0.90");

    assert_eq!(billed(&home), 1_100);
}

#[test]
fn a_menu_that_its_person_has_opened_is_no_wait() {
    let (home, program) = with_session(Home::new());
    let pid = program.0.id();
    let entry =
        json!({"pid": pid, "sessionId": "first", "status": "waiting", "waitingFor": "dialog open"});
    home.write(&format!(".claude/sessions/{pid}.json"), entry.to_string());

    home.ok("discover");

    let status = home.wait("/agents/0/your_turn", true);
    assert_eq!(status["agents"][0]["verdict"], "idle");
}

#[test]
fn a_log_in_an_unknown_format_is_said_to_be_so_while_its_session_lasts() {
    let (home, program) = with_session(Home::new());
    home.write(&SESSION.path(), log_of(&[json!({"kind": "new", "v": 9})]));

    home.ok("discover");
    home.wait_until_it_contains("/warnings/0", "first.jsonl: it is in a format that");

    fs::remove_file(home.path(&format!(".claude/sessions/{}.json", program.0.id()))).unwrap();
    home.wait("/warnings", json!([]));
}

#[test]
fn a_fresh_copy_of_an_old_document_is_no_session_that_is_going_on() {
    let home = Home::new();
    let write = |id: &str, at: DateTime<Utc>| {
        let prompt = json!({"id": "m", "type": "user", "content": id, "timestamp": at});
        let log = json!({"sessionId": id, "projectHash": "h", "startTime": at, "lastUpdated": at, "messages": [prompt]});

        home.write(
            &format!(".gemini/tmp/h/chats/session-{id}.json"),
            format!("{log:#}"),
        );
    };
    write("old", ago(600));
    write("new", ago(1));

    home.ok("discover");

    let agents = home.json("status")["agents"].take();
    assert_eq!(agents.as_array().unwrap().len(), 1);
    assert_eq!(agents[0]["session"], "new");
}
