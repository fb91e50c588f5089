//! What each sender is told of an event that goes over a bound.

use crate::support::*;

const MOST_AGENTS: usize = 2_000;
const MOST_METRICS: usize = 200;

const HEARTBEAT: &str = r#"{"type":"heartbeat"}"#;
const NO_ROOM: &str = "there are 2000 agents already";

/// Returns a home whose roster is full of agents that have each sent an event of this type.
fn full_of(kind: &str) -> Home {
    let home = Home::up("");

    let line = |number| json!({"type": kind, "ok": true, "agent": format!("a{number}")});
    let lines = Vec::from_iter((0..MOST_AGENTS).map(|number| line(number).to_string()));
    assert_eq!(home.emit("a0", lines.join("\n")).code, 0);

    home
}

fn one_metric_too_many() -> String {
    let line = |number| json!({"type": "metric", "name": format!("m{number}"), "add": 1});

    Vec::from_iter((0..=MOST_METRICS).map(|number| line(number).to_string())).join("\n")
}

#[test]
fn a_roster_full_of_finished_agents_takes_new_work() {
    let home = full_of("result");

    home.ok("run --wait --name ran -- true");
    home.ok("exec --agent wrapped -- true");
    assert_eq!(home.emit("emitter", HEARTBEAT).code, 0);

    let status = home.json("status");
    let agents = status["agents"].as_array().unwrap();
    let newest = agents[MOST_AGENTS - 3..].iter().map(|agent| &agent["name"]);
    assert_eq!(Vec::from_iter(newest), ["ran", "wrapped", "emitter"]);
}

#[test]
fn a_roster_full_of_live_agents_tells_each_newcomer_so() {
    let home = full_of("heartbeat");

    let prompt = json!({
        "hook_event_name": "PermissionRequest",
        "session_id": "s",
        "cwd": "/app",
        "tool_name": "Bash",
        "tool_input": {"command": "ls"},
    });
    let hook = Ran::from(home.spawn(&format!("{} | dogwatch hook claude", say(prompt))));
    hook.fails(0, NO_ROOM);
    assert_eq!(hook.out, "");
    home.wait_until_it_contains("/warnings", NO_ROOM);

    home.emit("new", HEARTBEAT).fails(1, NO_ROOM);
    home.run("ask --agent new go").fails(1, NO_ROOM);
}

#[test]
fn emit_says_no_to_an_event_that_was_dropped() {
    let home = Home::up("");

    let ran = home.emit("a", one_metric_too_many());

    ran.fails(1, "skipped: metric `m200` was dropped");
    ran.fails(1, "1 line skipped");
}

#[test]
fn a_spooled_event_that_is_dropped_is_warned_of() {
    let home = Home::with("");
    home.emit("a", one_metric_too_many()).fails(0, "spooled");

    home.ok("up");

    home.wait_until_it_contains("/warnings", "metric `m200` was dropped");
}
