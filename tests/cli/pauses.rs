//! Pauses from the command line.

use crate::support::*;

#[test]
fn the_example_agents_do_as_they_are_told() {
    require_program("python3");
    let cases = [
        ("sh", "agent.sh", "resume", "archived"),
        ("sh", "agent.sh", "cancel", "left alone"),
        ("python3", "agent.py", "resume", "deployed"),
    ];
    for (program, script, answer, output) in cases {
        let home = Home::new();
        let waiting = home.spawn(&format!(
            "dogwatch run --wait -- {program} {}",
            repository("assets/examples").join(script).display()
        ));
        home.wait("/pauses/0/state", "open");
        home.ok(&format!("{answer} 1"));
        assert_eq!(Ran::from(waiting).out.trim(), output);
    }
}

#[test]
fn ask_survives_a_killed_supervisor() {
    let home = Home::up("");
    let asker = home.spawn("exec dogwatch ask Where? --option staging --option live");
    home.wait("/pauses/0/state", "open");
    home.crash();
    assert_eq!(home.json("pauses")[0]["message"], "Where?");
    home.run("resume 1").fails(3, "no supervisor");
    home.ok("up");
    home.run("resume 1 --option prod")
        .fails(1, "choose one of: staging, live");
    home.ok("resume 1 --option live");
    let ran = Ran::from(asker);
    assert_eq!((ran.code, &*ran.out), (0, "live\n"));
    assert_eq!(
        home.wait("/pauses/0/state", "delivered")["pauses"]
            .as_array()
            .unwrap()
            .len(),
        1
    );
}

#[test]
fn ask_says_no_unless_it_is_resumed() {
    let home = Home::new();
    home.run("ask Go?").fails(3, "no supervisor");
    home.ok("up");
    home.run("ask Go? --timeout 200ms --json")
        .fails(1, "\"state\": \"expired\"");
    let mut asker = home.spawn("exec dogwatch ask Go?");
    home.wait("/pauses/1/state", "open");
    asker.kill().unwrap();
    asker.wait().unwrap();
    home.wait("/pauses/1/state", "withdrawn");
}

#[test]
fn of_racing_answers_one_wins_and_the_next_pause_stays_open() {
    let request = |id: &str| {
        say(
            json!({"type": "control_request", "request_id": id, "request": {"subtype": "can_use_tool", "tool_name": "Bash", "input": {"command": format!("echo {id}")}}}),
        )
    };
    let script = format!(
        "{}; while read -r line; do case $line in *control_response*) echo \"$line\" >> answers; {};; esac; done",
        request("a"),
        request("b")
    );
    let home = Home::agent(&script, "protocol = 'claude'\nprompt = 'go'");
    home.wait("/pauses/0/state", "open");
    let racers: Vec<_> = (0..6)
        .map(|_| home.spawn(r#"dogwatch resume 1 --input '{"command":"echo edited"}'"#))
        .collect();
    let (winners, losers): (Vec<Ran>, Vec<Ran>) = racers
        .into_iter()
        .map(Ran::from)
        .partition(|ran| ran.code == 0);
    losers.iter().for_each(|loser| loser.fails(1, "resumed by"));
    home.wait("/pauses/1/state", "open");
    let answers = home.lines("answers", 1);
    assert!(winners.len() == 1 && answers.len() == 1 && answers[0].contains("echo edited"));
}

#[test]
fn an_expired_pause_is_denied_to_the_child() {
    let home = Home::agent(
        &format!(
            "{}; read -r answer; echo \"$answer\" > answer; sleep 600",
            pause(1, "Go?")
        ),
        "pause_timeout = '300ms'",
    );
    assert!(home.lines("answer", 1)[0].contains(r#""type":"cancel""#));
    home.run("resume 1").fails(1, "expired");
}

#[cfg(target_os = "linux")]
#[test]
fn an_agent_cannot_answer_its_own_pause() {
    let script = format!(
        "{}; until dogwatch pauses | grep -q Go; do sleep 0.1; done; (setsid dogwatch resume 1 2> refusal &); sleep 600",
        pause(1, "Go?")
    );
    let home = Home::agent(&script, "");
    assert!(home.lines("refusal", 1)[0].contains("cannot answer"));
    assert_eq!(home.json("pauses")[0]["state"], "open");
}

#[test]
fn the_hook_relays_a_prompt_and_withdraws_one_that_the_terminal_answered() {
    let home = Home::new();
    let hook = |event: &str| {
        let frame = json!({"hook_event_name": event, "session_id": "s", "cwd": "/app", "tool_name": "Bash", "tool_input": {"command": "ls"}, "tool_response": ""});
        home.spawn(&format!("{} | dogwatch hook claude", say(frame)))
    };
    let alone = Ran::from(hook("PermissionRequest"));
    assert_eq!(
        (alone.code, &*alone.out, home.path("state").exists()),
        (0, "", false)
    );
    home.ok("up");
    let asking = hook("PermissionRequest");
    home.wait("/pauses/0/agent", "claude-app");
    home.ok("cancel 1 --note no");
    assert!(
        Ran::from(asking)
            .out
            .contains(r#"{"behavior":"deny","message":"no"}"#)
    );
    let asking = hook("PermissionRequest");
    home.wait("/pauses/1/state", "open");
    assert_eq!(
        Ran::from(hook("PostToolUse")).out + &Ran::from(asking).out,
        ""
    );
    home.wait("/pauses/1/state", "withdrawn");
}

/// Starts an agent that asks once, with three options, and writes down its answer.
fn agent_that_offers_options(mut asked: Value) -> Home {
    asked["type"] = "pause".into();
    asked["resume_token"] = 1.into();
    asked["options"] = json!(["a", "b", "a, b"]);

    let home = Home::agent(&format!("{}; head -n 1 > answer", say(asked)), "");
    home.wait("/pauses/0/state", "open");

    home
}

#[test]
fn several_options_reach_the_agent_in_the_pauses_order() {
    let home = agent_that_offers_options(json!({"multiple": true}));

    home.run("resume 1 --option a --option c")
        .fails(1, "`c` is not an option");
    home.ok("resume 1 --option b --option a --option b");

    assert_eq!(
        home.lines("answer", 1),
        [r#"{"type":"resume","resume_token":1,"option":"a, b","options":["a","b"]}"#]
    );
}

#[test]
fn a_pause_that_takes_one_option_refuses_two() {
    let home = agent_that_offers_options(json!({"multiple": false}));

    home.run("resume 1 --option a --option b")
        .fails(1, "this pause takes only one option");
}
