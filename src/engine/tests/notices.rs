//! What `[notify]` is told.

use crate::testing::sim::*;

const NOTIFY: &str = "[notify]\ncommand = 'x'\n";

/// Returns every notice that was sent, oldest first.
fn notices(sim: &Sim) -> Vec<Value> {
    let inputs = sim.starts.iter().filter_map(|it| it.launch.input.as_ref());

    inputs
        .map(|input| serde_json::from_str(input).unwrap())
        .collect()
}

/// Returns this many pauses, whose tokens count from 0.
fn pauses(count: u32) -> impl Iterator<Item = Value> {
    (0..count).map(|token| json!({"type": "pause", "resume_token": token}))
}

#[test]
fn notices_go_once_for_each_change_and_never_in_a_storm() {
    let config = format!("{NOTIFY}[agents.a]\nexpect_every = '20m'");
    let mut sim = Sim::new(&config, |_, _| exits(1));

    sim.pass(hours(5));
    sim.emit("b", pauses(200));
    sim.pass(hours(1));

    let sent = notices(&sim);
    assert_eq!(sim.starts.len(), 11);
    assert_eq!(sent.len(), 11);
    assert_eq!(sent[0]["type"], "verdict");
    assert_eq!(sent[0]["verdict"], "offline");
    assert_eq!(sent[10]["folded"], 190);
    assert_contains(&sim.snapshot().warnings[0], "[notify] exited with code 1");
}

#[test]
fn a_check_that_bears_on_no_agent_is_notified_by_itself() {
    let config = format!("{NOTIFY}[checks.c]\ncommand = 'x'");
    let mut sim = Sim::new(&config, |launch, _| {
        if launch.purpose == Purpose::Notify {
            exits(0)
        } else {
            exits(1)
        }
    });

    sim.pass(hours(1));

    let [notice] = notices(&sim).try_into().unwrap();
    assert_contains(notice["text"].as_str().unwrap(), "check c fails");
}
