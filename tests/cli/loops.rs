//! Loops with real checks: what they lack, what they print, and what a run does to them.

use crate::support::*;

/// Returns a home whose agent notes each of its runs in `runs`, and then runs `script`.
fn home_with(script: &str, settings: &str) -> Home {
    let command = json!(format!("echo run >> runs; {script}"));

    Home::with(&format!(
        "[agents.a]\nprotocol = 'text'\ncommand = ['sh', '-c', {command}]\n{settings}"
    ))
}

fn runs(home: &Home) -> usize {
    home.read("runs").lines().count()
}

#[test]
fn a_loop_that_committed_ends_as_done_with_a_notice_and_is_not_run_again() {
    require_program("git");
    let commit = "git add runs; git -c maintenance.auto=false -c user.name=t -c user.email=t@example.invalid commit -qm w";
    let settings =
        "until = 'echo >> checks; test $(wc -l < runs) = 2'\n[notify]\ncommand = 'cat >> notices'";
    let home = home_with(commit, settings);
    assert_eq!(Ran::from(home.spawn("git init -q .")).code, 0);

    home.ok("up");
    home.wait("/metrics/0/today", 2);
    home.wait("/agents/0/verdict", "done");
    until("the finish is told", || {
        home.read("notices").contains("a is done: `until` holds")
    });

    home.ok("down");
    home.ok("up");
    home.lines("checks", 3);
    home.wait("/agents/0/verdict", "done");
    assert_eq!(runs(&home), 2);
}

#[test]
fn a_conversation_whose_turn_has_ended_is_not_working() {
    let home = Home::new();
    let result = say(json!({"type": "result", "ok": true}));
    let progress = say(json!({"type": "metric", "name": "m", "add": 1}));
    home.write("agent.sh", format!("{result}; {progress}; exec sleep 600"));

    home.ok("run native Go --name a --detach -- sh agent.sh");
    let live = home.wait("/metrics/0/today", 1);

    home.write("log", home.ok("events"));
    for snapshot in [live, home.json("replay log")] {
        assert_eq!(snapshot["agents"][0]["verdict"], "idle");
    }
}

#[test]
fn a_loop_that_gave_up_fails_the_status_check() {
    let home = home_with("true", "until = 'echo 3 failed; exit 1'\nmax_runs = 2");
    home.ok("up");

    let cause = home.wait_for_cause("gave_up");

    assert!(cause.contains("3 failed"), "{cause}");
    home.run("status --check").fails(1, "gave_up");
}

#[test]
fn a_loop_gives_up_only_if_its_last_run_leaves_a_metric_short_of_its_goal() {
    let with_goal = |goal: u32| {
        let metric = format!("metrics.n = {{ command = 'cat runs | wc -l', goal = {goal} }}");
        let notify = "[notify]\ncommand = 'cat >> notices'";
        let home = home_with("true", &format!("max_runs = 2\n{metric}\n{notify}"));

        home.ok("up");
        home
    };

    let short = with_goal(3);
    let cause = short.wait_for_cause("gave_up");
    assert!(cause.contains("n is 2, short of its goal of 3"), "{cause}");

    let notices = with_goal(2).lines("notices", 1);
    assert!(notices[0].contains("a is done"), "{notices:?}");
}

#[test]
fn a_loop_with_no_supervisor_is_not_working() {
    let settings = "until = 'false'\nmetrics.n.command = 'cat runs | wc -l'";
    let script = "test $(wc -l < runs) = 1 || exec sleep 600";
    let endings: [fn(&Home); 2] = [Home::crash, |home| drop(home.ok("down"))];

    for end in endings {
        let home = home_with(script, settings);
        home.ok("up");
        home.lines("runs", 2);
        home.wait("/agents/0/verdict", "working");

        end(&home);

        let agent = &home.json("status")["agents"][0];
        assert_eq!(agent["verdict"], "blocked");
        assert_eq!(agent["causes"][0]["code"], "cut_off");
    }
}

#[test]
fn an_agent_that_was_stopped_is_not_shown_as_finished() {
    let home = home_with("exec sleep 600", "[agents.b]\ncommand = 'true'");
    home.ok("up");
    home.lines("runs", 1);

    home.ok("stop a");

    home.wait("/agents/0/stopped", true);
    assert!(home.ok("explain a").contains("It was stopped"));
    Terminal::open(&home, "", 120, 36)
        .shows("■ done")
        .shows("✓ done");
}

#[test]
fn no_run_is_bought_for_a_check_that_is_known_to_lack_its_program() {
    for settings in [
        "until = ['no-such-checker']",
        "until = 'no-such-checker -q && true'",
        "until = ['./not-executable.sh']",
        "until = ['sh', 'gone.sh']\npin = ['gone.sh']",
        "before = ['./gone.sh']",
    ] {
        let home = home_with("true", settings);
        home.write("not-executable.sh", "true");

        home.run("doctor").fails(1, "goal_check_broken");
        home.ok("up");
        home.wait_for_cause("goal_check_broken");
        home.ok("down");

        assert_eq!(runs(&home), 0, "{settings}");
    }
}

#[test]
fn one_run_is_bought_for_a_check_whose_lack_shows_only_later() {
    for check in [
        "sh uses-a-missing-tool.sh",
        "no-such-checker | cat",
        "sh never-written.sh",
    ] {
        let home = home_with("true", &format!("until = '{check}'"));
        home.write("uses-a-missing-tool.sh", "no-such-checker");

        home.ok("up");
        home.wait_for_cause("goal_check_broken");
        home.ok("down");

        assert_eq!(runs(&home), 1, "{check}");
    }
}

#[test]
fn a_check_whose_script_is_supplied_goes_on_with_no_further_run() {
    let home = home_with("true", "until = 'sh check.sh'");
    home.ok("up");
    home.wait_for_cause("goal_check_broken");

    home.write("check.sh", "true");

    home.wait("/agents/0/verdict", "done");
    assert_eq!(runs(&home), 1);
}

#[test]
fn a_file_that_the_agent_has_yet_to_write_is_no_broken_check() {
    for (settings, runs_needed) in [
        ("until = ['./app.sh']", 1),
        ("until = ['./app.sh']\nprompt = 'Write app.sh.'", 2),
        ("until = ['sh', 'test.sh']", 2),
    ] {
        let write = "printf '#!/bin/sh\\n' > app.sh; chmod +x app.sh";
        let script = format!("if [ $(wc -l < runs) = {runs_needed} ]; then {write}; fi");
        let home = home_with(&script, settings);
        home.write("test.sh", "./app.sh");

        home.ok("up");
        home.wait("/agents/0/verdict", "done");

        let log = home.ok("events");
        assert!(!log.contains("blocked"), "{settings}: {log}");
        assert_eq!(runs(&home), runs_needed, "{settings}");
    }
}

#[test]
fn a_check_is_broken_by_silence_and_not_by_taking_long() {
    let silent = home_with("true", "until = 'sleep 600'\nsilent_after = '1s'");
    let talk = "for n in $(seq 20); do echo $n >&2; sleep 0.2; done; for n in $(seq 20); do echo $n; sleep 0.2; done";
    let slow = home_with("true", &format!("until = '{talk}'\nsilent_after = '3s'"));

    silent.ok("up");
    slow.ok("up");

    let cause = silent.wait_for_cause("goal_check_broken");
    assert!(cause.contains("printed nothing"), "{cause}");

    slow.wait("/agents/0/verdict", "done");
    assert!(!slow.ok("events").contains("goal_check_broken"));
}

#[test]
fn rewriting_or_removing_a_pinned_check_is_no_success() {
    for cheat in ["echo true > test.sh", "rm test.sh"] {
        let home = home_with(cheat, "until = ['sh', 'test.sh']\npin = ['test.sh']");
        home.write("test.sh", "false");
        home.ok("up");

        let cause = home.wait_for_cause("pin_changed");

        assert!(cause.contains("test.sh"), "{cause}");
        home.run("status --check").fails(1, "pin_changed");
        assert_eq!(runs(&home), 1, "{cheat}");
    }
}

#[test]
fn the_next_run_gets_the_failing_checks_output_masked_and_bounded() {
    let keep = r#"printf %s "${DOGWATCH_UNTIL_OUTPUT-unset}" > "output-$(wc -l < runs)"; printf %s "$0" > prompt"#;
    let check = r#"seq 100000; printf "a\000b\n"; echo "used $API_KEY" >&2; exit 1"#;
    let mut home = home_with(
        keep,
        &format!("prompt = 'Go.'\nuntil = '{check}'\nmax_runs = 2"),
    );
    home.set("API_KEY", "f3Kq9ZxV7mB2nL8w");

    home.ok("up");
    home.wait_for_cause("gave_up");

    let output = home.read("output-2");
    assert_eq!(home.read("output-1"), "unset");
    assert!(output.len() <= 8192, "{}", output.len());
    assert!(output.contains("\n100000\n"), "{output}");
    assert!(output.contains("used "), "{output}");
    assert!(!output.contains("f3Kq9ZxV7mB2nL8w"), "{output}");
    assert_eq!(home.read("prompt"), "Go.");
}

#[test]
fn doctor_warns_of_an_agent_that_would_wait_with_nobody_told() {
    let warning = "a will wait at its first approval";
    let claude = "protocol = 'claude'\nprompt = 'Go.'\ncommand";

    for (settings, is_warned_of) in [
        (format!("{claude} = 'true'"), true),
        ("command = 'true'\napprove = true".into(), true),
        (
            format!("{claude} = 'true --permission-mode dontAsk'"),
            false,
        ),
        (format!("{claude} = 'true'\npause_timeout = '5m'"), false),
        (
            format!("{claude} = 'true'\n[notify]\ncommand = 'cat'"),
            false,
        ),
        (
            "protocol = 'codex'\nprompt = 'Go.'\ncommand = 'true -a never'".into(),
            false,
        ),
        ("command = 'true'".into(), false),
    ] {
        let ran = Home::with(&format!("[agents.a]\n{settings}")).run("doctor");

        assert_eq!(ran.code, 0, "{ran:?}");
        assert_eq!(ran.err.contains(warning), is_warned_of, "{settings}");
    }
}

#[test]
fn a_plain_agent_that_only_asks_is_waiting() {
    let home = Home::agent("echo 'Two tasks. Which comes first?'", "protocol = 'text'");

    let cause = home.wait_for_cause("asked_question");

    assert!(cause.contains("asking: Which comes first?"), "{cause}");
    assert_eq!(home.json("status")["runs"][0]["outcome"], "asked");
}
