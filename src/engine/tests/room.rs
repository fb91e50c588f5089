//! Who leaves a full roster for a new agent, and what is said of the events that find no room.

use crate::present::{self, Viewer};
use crate::testing::sim::*;

fn result() -> Value {
    json!({"type": "result", "ok": true})
}

fn heartbeat() -> Value {
    json!({"type": "heartbeat"})
}

/// Fills the roster with agents that have each sent this event.
fn fill(sim: &mut Sim, event: &Value) {
    let of_filler = |number| {
        let mut event = event.clone();
        event["agent"] = json!(format!("filler-{number}"));
        event
    };

    let taken = sim.engine.roster().count();
    sim.emit("x", (taken..limits::AGENTS).map(of_filler));
}

/// Returns why any of these events were dropped.
fn dropped_of(sim: &mut Sim, agent: &str, values: &[Value]) -> Vec<String> {
    let source = Source::Emit {
        agent: agent.into(),
        id: format!("{agent} {values:?}"),
    };

    let dropped = sim.engine.hear(source, events(values), sim.now);
    sim.pass(Span::zero());

    dropped.into_iter().map(|skip| skip.why).collect()
}

fn is_listed(sim: &Sim, agent: &str) -> bool {
    sim.engine.roster().get_listed(agent).is_some()
}

fn spent_today(sim: &Sim) -> Amount {
    let view = present::view(&sim.engine, &Query::default(), &mut Viewer::default());

    view.spend_today["usd"]
}

#[test]
fn the_stalest_that_are_over_make_room_for_each_kind_of_newcomer() {
    let mut sim = Sim::watching("");
    for name in ["z", "y", "w", "v"] {
        sim.emit(name, [result()]);
        sim.pass(seconds(1));
    }
    fill(&mut sim, &heartbeat());

    assert_eq!(dropped_of(&mut sim, "emitter", &[heartbeat()]), [""; 0]);
    assert!(!is_listed(&sim, "z"));
    assert!(is_listed(&sim, "y"));

    let question = Question::default();
    sim.engine.ask("key", "asker", question, sim.now).unwrap();
    assert!(!is_listed(&sim, "y"));

    sim.engine.open_wrapped("wrapped", None, sim.now).unwrap();
    assert!(!is_listed(&sim, "w"));

    let spec = crate::config::AgentSpec::observed("ran");
    sim.engine
        .adopt(spec, Adoption::Run(None), sim.now)
        .unwrap();
    assert!(!is_listed(&sim, "v"));

    assert_eq!(sim.engine.roster().count(), limits::AGENTS);
}

#[test]
fn an_agent_that_is_at_work_or_needs_someone_never_makes_room() {
    let mut sim = Sim::watching("[agents.configured]\ncommand = 'x'");
    let staying = [
        ("paused", json!({"type": "pause", "resume_token": "t"})),
        ("failed", json!({"type": "result", "ok": false})),
        ("working", json!({"type": "step", "tool": "read"})),
        (
            "queued",
            json!({"type": "finding", "id": "f", "action": "mend"}),
        ),
        (
            "short",
            json!({"type": "metric", "name": "m", "value": 1, "goal": 2}),
        ),
        ("held", result()),
    ];
    for (name, event) in &staying {
        sim.emit(name, [event.clone()]);
    }
    sim.command("held", Verb::Hold);

    sim.pass(hours(2));
    fill(&mut sim, &heartbeat());

    let [why] = dropped_of(&mut sim, "new", &[heartbeat()])
        .try_into()
        .unwrap();
    assert_contains(&why, "there are 2000 agents already");

    // Those that have only sent a heartbeat are over once they have been quiet for an hour.
    sim.sleep(hours(1));
    assert_eq!(dropped_of(&mut sim, "newer", &[heartbeat()]), [""; 0]);

    assert!(is_listed(&sim, "configured"));
    for (name, _) in staying {
        assert!(is_listed(&sim, name), "{name}");
    }
}

#[test]
fn the_spend_of_an_agent_that_made_room_still_counts() {
    let mut sim = Sim::watching("");
    sim.emit("gone", [json!({"type": "spend", "amount": 5}), result()]);
    fill(&mut sim, &heartbeat());

    sim.emit("new", [json!({"type": "spend", "amount": 1})]);
    assert!(!is_listed(&sim, "gone"));
    assert_eq!(spent_today(&sim), Amount::whole(6));

    sim.crash(seconds(1));
    assert!(!is_listed(&sim, "gone"));
    assert_eq!(spent_today(&sim), Amount::whole(6));
    assert_contains(&sim.report_page(Period::Today), "$6");
}

#[test]
fn a_question_that_finds_no_room_is_warned_of() {
    let mut sim = Sim::watching("");
    fill(&mut sim, &heartbeat());

    let asked = sim.engine.ask("key", "new", Question::default(), sim.now);

    assert!(matches!(asked, Err(Refusal::TooManyAgents)));
    assert_contains(&sim.snapshot().warnings[0], "there are 2000 agents already");
}

#[test]
fn the_sender_is_told_of_the_one_event_over_each_bound() {
    type Numbered = fn(usize) -> Value;

    let bounds: [(usize, Numbered, &str); 4] = [
        (
            limits::METRICS_PER_AGENT,
            |number| json!({"type": "metric", "name": format!("m{number}"), "add": 1}),
            "metric `m200` was dropped",
        ),
        (
            limits::BUDGETS_PER_AGENT,
            |number| json!({"type": "budget", "name": format!("b{number}"), "limit": 1}),
            "budget `b50` was dropped",
        ),
        (
            limits::UNITS_PER_AGENT,
            |number| json!({"type": "spend", "unit": format!("u{number}"), "amount": 1}),
            "spend in `u20` was dropped",
        ),
        (
            limits::OPEN_PAUSES_PER_AGENT,
            |number| json!({"type": "pause", "resume_token": number}),
            "a pause was cancelled unseen",
        ),
    ];

    for (bound, event, words) in bounds {
        let values = Vec::from_iter((0..=bound).map(event));

        let dropped = dropped_of(&mut Sim::watching(""), "a", &values);

        let [why] = dropped.try_into().unwrap();
        assert_contains(&why, words);
    }
}

#[test]
fn an_agent_with_too_many_units_still_draws_on_its_dollars() {
    let mut sim = Sim::watching("[budgets.b]\nper_day = 9\n[agents.a]\nbudgets = ['b']");
    let in_unit = |number| json!({"type": "spend", "unit": format!("u{number}"), "amount": 1});

    sim.emit("a", (0..limits::UNITS_PER_AGENT).map(in_unit));
    sim.emit("a", [json!({"type": "spend", "amount": 2})]);

    assert_eq!(sim.snapshot().budgets[0].used, Some(Amount::whole(2)));
}
