//! The console, in a pseudo-terminal.

use crate::support::*;

/// Returns a home whose agent asks this many questions in turn, and writes each answer to `answers`.
fn asking(count: u32) -> Home {
    let mut script = String::new();

    for token in 1..=count {
        script += &pause(token, &format!("Question {token}?"));
        script += r#"; read -r answer; echo "$answer" >> answers; "#;
    }
    script += "sleep 600";

    Home::agent(&script, "")
}

#[test]
fn a_pause_is_resumed_another_is_cancelled_with_a_note_and_a_second_answer_is_refused() {
    let home = asking(2);
    let mut terminal = Terminal::open(&home, "", 80, 24);
    terminal.shows("Question 1?");
    terminal.press("r");
    terminal.shows("Question 2?").shows("delivered");
    terminal.press("n");
    terminal.shows("Note for pause 2");
    terminal.send("not today\r");
    terminal.shows("note: not today");
    terminal.press("c");
    assert_eq!(
        home.lines("answers", 2),
        [
            r#"{"type":"resume","resume_token":1}"#,
            r#"{"type":"cancel","resume_token":2,"note":"not today"}"#
        ]
    );
    home.run("resume 2").fails(1, "cancelled by");
    assert!(
        terminal.raw().contains("(1) dogwatch\x07"),
        "the window title counts the pauses"
    );
    terminal.press("q");
    assert_eq!(terminal.exit_code(), 0);
    assert!(is_alive(home.json("runs")[0]["pid"].as_u64().unwrap()));
}

#[test]
fn typing_pasting_and_holding_a_key_answer_none_of_the_pauses_that_arrive() {
    let home = asking(1);
    let mut terminal = Terminal::open(&home, "", 160, 48);
    terminal.shows("Question 1?");
    let second = home.spawn("exec dogwatch ask 'Question 2?'");
    for accident in [
        "rm -rf build\r",
        "can you resume quickly\r",
        "\x1b[200~r\x1b[201~",
        &"r".repeat(50),
    ] {
        terminal.press(accident);
        terminal.shows("Ignored");
    }
    terminal.shows("1 of 2");
    terminal.press("]");
    terminal.shows("Question 2?");
    terminal.press("c");
    assert_eq!(
        home.wait("/pauses/1/decision", "cancel")["pauses"][0]["state"],
        "open"
    );
    assert_eq!(Ran::from(second).code, 1);
}

#[test]
fn the_console_admits_that_the_supervisor_is_gone_and_reconnects() {
    let home = Home::up("");
    let asker = home.spawn("exec dogwatch ask 'Still there?'");
    let mut terminal = Terminal::open(&home, "", 120, 36);
    terminal.shows("Still there?");
    home.crash();
    terminal.shows("The supervisor is gone").shows("old");
    terminal.press("r");
    terminal.shows("nothing can be sent");
    home.ok("up");
    terminal.shows("r resume");
    terminal.press("r");
    assert_eq!(Ran::from(asker).code, 0);
}

#[test]
fn the_terminal_is_given_back_on_every_signal() {
    let home = Home::up("[console]\nmouse = true");
    for each in [Signal::SIGTERM, Signal::SIGHUP, Signal::SIGINT] {
        let terminal = Terminal::shell(
            &home,
            "stty -g > before; sh -c 'echo $$ > pid; exec dogwatch'; stty -g > after; echo ended; sleep 600",
            80,
            24,
        );
        terminal.shows("three ways");
        signal(home.read("pid").trim().parse().unwrap(), each);
        terminal.shows("ended");
        assert_eq!(home.read("before"), home.read("after"));
        assert!(!terminal.is_taken_over() && terminal.raw().contains("\x1b[?1000l"));
    }
}

#[test]
fn a_closed_terminal_ends_the_console_even_with_no_signal() {
    let home = Home::up("");
    let pair = nix::pty::openpty(
        &nix::pty::Winsize {
            ws_row: 24,
            ws_col: 80,
            ws_xpixel: 0,
            ws_ypixel: 0,
        },
        None,
    )
    .unwrap();
    nix::fcntl::fcntl(
        &pair.master,
        nix::fcntl::F_SETFD(nix::fcntl::FdFlag::FD_CLOEXEC),
    )
    .unwrap();
    let mut console = home
        .command(BINARY)
        .stdin(pair.slave.try_clone().unwrap())
        .stdout(pair.slave)
        .spawn()
        .unwrap();
    nix::unistd::read(&pair.master, &mut [0; 64]).unwrap();
    drop(pair.master);
    until("the console has ended", || {
        console.try_wait().unwrap().is_some()
    });
}

#[test]
fn ctrl_z_suspends_and_fg_draws_again() {
    let home = Home::up("");
    let mut terminal = Terminal::shell(
        &home,
        "set -m; dogwatch; echo suspended; read -r _; fg",
        80,
        24,
    );
    terminal.shows("three ways");
    terminal.send("\x1a");
    assert!(!terminal.shows("suspended").is_taken_over());
    terminal.send("\n");
    terminal.shows("three ways");
    terminal.press("q");
    assert_eq!(terminal.exit_code(), 0);
}

#[test]
fn a_stopped_console_slows_no_agent() {
    let home = Home::agent(
        "until [ -e go ]; do echo waiting >&2; sleep 0.1; done; yes '{\"type\":\"metric\",\"name\":\"m\",\"add\":1}' | head -n 20000; seq 500000 >&2",
        "",
    );
    let terminal = Terminal::open(&home, "", 160, 48);
    signal(terminal.shows("waiting").pid(), Signal::SIGSTOP);
    home.write("go", "");
    assert_eq!(
        home.wait("/runs/0/ended_by", "exit")["metrics"][0]["value"],
        20_000
    );
    signal(terminal.pid(), Signal::SIGCONT);
    terminal.shows("500000").shows("+20000");
}

#[test]
fn read_only_starts_nothing_and_no_terminal_points_to_status() {
    let home = Home::with("[agents.a]\ncommand = 'touch ran'");
    home.run("").fails(2, "dogwatch status");
    Terminal::open(&home, "--read-only", 100, 24)
        .shows("No supervisor is running")
        .shows("not started");
    assert!(home.json("status")["supervisor"].is_null() && !home.path("ran").exists());
}

/// Waits until the demo's snapshot has this value at a JSON pointer, and returns the snapshot.
fn demo_status(home: &Home, pointer: &str, wanted: impl Into<Value>) -> Value {
    let wanted = wanted.into();
    let folder = home.folder().read_dir().unwrap().next().unwrap().unwrap();

    eventually(|| {
        let status = home.json(&format!("status --state-dir {}", folder.path().display()));

        match status.pointer(pointer) {
            Some(found) if *found == wanted => Ok(status),
            found => Err(format!("{pointer} is {found:?}, and not {wanted}")),
        }
    })
}

#[test]
fn the_demo_waits_answers_and_leaves_nothing_behind() {
    let home = Home::new();
    let mut terminal = Terminal::open(&home, "demo", 160, 48);
    terminal
        .shows("wait_for_cookie")
        .shows("blocked")
        .shows("spinning")
        .shows("working");

    // The night loop's real commit is measured, and joins the 35 of its past.
    eventually(|| {
        let status = demo_status(&home, "/agents/1/causes/0/code", "busywork");
        let evidence = status["agents"][1]["causes"][0]["evidence"].to_string();

        if evidence.contains("last 36 changes brought nothing new, in TODO.md") {
            Ok(())
        } else {
            Err(evidence)
        }
    });

    demo_status(&home, "/agents/2/your_turn", true);
    demo_status(&home, "/agents/3/causes/0/code", "cost_exceeds_limit");
    let status = demo_status(&home, "/agents/4/verdict", "working");

    assert_eq!(status["agents"][0]["name"], "coder");
    assert_eq!(status["agents"][0]["task"], "Fix the flaky login test");
    assert_eq!(status["agents"][1]["task"], "PROMPT.md");
    assert_eq!(status["pauses"][0]["tool"], "Edit");
    assert_eq!(status["pauses"][0]["risky"], false);
    assert_eq!(status["warnings"], json!([]));
    assert_eq!(status.get("days"), None);

    terminal.press("r");
    demo_status(
        &home,
        "/pauses/1/command",
        "git push origin fix/flaky-login",
    );
    terminal.shows("git push origin");

    let shop = status["agents"][0]["cwd"].as_str().unwrap();
    let test = std::fs::read_to_string(format!("{shop}/tests/login.rs")).unwrap();
    assert!(test.contains("wait_for_cookie"), "{test}");

    terminal.press("r");
    terminal.shows("pushed the branch");
    let status = demo_status(&home, "/agents/0/your_turn", true);

    terminal.press("q");
    assert_eq!(terminal.exit_code(), 0);
    assert_eq!(home.folder().read_dir().unwrap().count(), 0);

    let runs = status["runs"].as_array().unwrap().iter();
    let processes = runs.chain([&status["supervisor"]]);
    assert!(!processes.filter_map(|it| it["pid"].as_u64()).any(is_alive));
}

#[test]
fn the_demo_starts_without_git() {
    let home = Home::new();
    let line = r#"binary=$(command -v dogwatch); PATH=/nowhere exec "$binary" demo"#;

    let mut terminal = Terminal::shell(&home, line, 160, 48);
    terminal.shows("wait_for_cookie").shows("spinning");

    terminal.press("q");
    assert_eq!(terminal.exit_code(), 0);
}

#[test]
fn a_replay_from_stdin_opens_a_console_that_plays() {
    let (home, log) = (Home::new(), repository("assets/examples/spinning.jsonl"));
    let mut terminal = Terminal::shell(
        &home,
        &format!("cat {} | dogwatch replay -", log.display()),
        160,
        48,
    );
    terminal.shows("spinning").shows("flat 5d");
    terminal.press("0");
    terminal.shows("idle");
    terminal.press(">");
    terminal.shows("spinning").shows("Mar 2 09:30");
    assert!(!home.path("state").exists());
}
