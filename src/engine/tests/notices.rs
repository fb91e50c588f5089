//! What `[notify]` is told.

use crate::testing::sim::*;

pub const NOTIFY: &str = "[notify]\ncommand = 'x'\n";

/// Returns every notice that was sent, oldest first.
pub fn notices(sim: &Sim) -> Vec<Value> {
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
    let mut sim = Sim::watching(&config);

    sim.pass(hours(5));
    sim.emit("b", pauses(200));
    sim.pass(hours(1));

    let sent = notices(&sim);
    assert_eq!(sim.starts.len(), 11);
    assert_eq!(sent.len(), 11);
    assert_eq!(sent[0]["type"], "verdict");
    assert_eq!(sent[0]["verdict"], "offline");
    assert_eq!(sent[10]["folded"], 190);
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

#[test]
fn a_notice_spells_out_the_controls_in_the_names_of_fields() {
    let mut sim = Sim::watching(NOTIFY);
    let pause = json!({"type": "pause", "resume_token": 1, "a\x1b[2J": {"b\x07": 1, "b": 2}});

    sim.emit("a", [pause]);
    sim.pass(seconds(30));

    assert_eq!(
        notices(&sim)[0]["other_fields"],
        json!({"a<U+001B>[2J": {"b<U+0007>": 1, "b": 2}})
    );
}

// A storm

/// Returns a supervisor with a notifier, whose agent has just raised this many pauses at once.
fn storm_of(count: u32) -> Sim {
    let mut sim = Sim::watching(NOTIFY);
    sim.emit("a", pauses(count));

    sim
}

#[test]
fn the_tenth_notice_of_a_minute_counts_those_that_are_folded_into_it() {
    let mut sim = storm_of(25);

    sim.pass(hours(1));

    let [earlier @ .., last]: [Value; 10] = notices(&sim).try_into().unwrap();
    assert_eq!(last["type"], "pause");
    assert_eq!(last["id"], "10");
    assert_eq!(last["folded"], 15);
    assert_eq!(
        last["text"],
        "a is waiting: paused (and 15 more; see `dogwatch status`)"
    );

    for notice in earlier {
        assert_eq!(notice["text"], "a is waiting: paused");
        assert_eq!(notice.get("folded"), None);
    }
}

#[test]
fn ten_notices_are_no_storm() {
    let mut sim = storm_of(10);

    sim.pass(hours(1));

    let [.., last]: [Value; 10] = notices(&sim).try_into().unwrap();
    assert_eq!(last["text"], "a is waiting: paused");
    assert_eq!(last.get("folded"), None);
}

#[test]
fn a_pause_that_has_closed_meanwhile_is_not_counted_in_a_storm() {
    let mut sim = storm_of(25);

    sim.emit("a", [json!({"type": "pause_closed", "resume_token": 24})]);
    sim.pass(hours(1));

    assert_eq!(notices(&sim)[9]["folded"], 14);
}

#[test]
fn news_after_a_storm_waits_until_the_minute_is_over() {
    let mut sim = storm_of(25);
    let storm_began = sim.now;
    sim.pass(seconds(30));

    sim.emit("b", pauses(1));
    sim.pass(hours(1));

    let [.., last]: [Value; 11] = notices(&sim).try_into().unwrap();
    assert_eq!(last["text"], "b is waiting: paused");
    assert_eq!(sim.starts[10].at, storm_began + minutes(1));
}

#[test]
fn a_notice_tells_of_the_verdict_as_it_stood_when_the_notice_was_decided_on() {
    let mut sim = Sim::watching(NOTIFY);
    sim.pass(seconds(0));

    // Both come before the next commit, and so before the notice is put into words.
    for (id, ok) in [("first", false), ("second", true)] {
        let source = Source::Emit {
            agent: "a".into(),
            id: id.to_owned(),
        };
        let result = events(&[json!({"type": "result", "ok": ok})]);

        sim.engine.step(Input::Heard(source, result), sim.now);
    }
    sim.step(Input::Wake);

    let notice = &notices(&sim)[0];
    assert_eq!(notice["verdict"], "failing");
    assert_eq!(notice["causes"][0]["code"], "run_failed");
    assert_contains(notice["text"].as_str().unwrap(), "a is failing: Its run");
}
