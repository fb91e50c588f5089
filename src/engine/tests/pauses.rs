//! A pause's life.

use crate::testing::sim::*;

fn pause(token: u32, message: &str) -> Value {
    json!({"type": "pause", "resume_token": token, "message": message})
}

fn paused(settings: &str, events: Vec<Value>) -> Sim {
    let mut sim = Sim::new(
        &format!("[agents.a]\ncommand = 'x'\n{settings}"),
        move |_, _| Play {
            seconds: 999_999,
            ..prints(events.clone())
        },
    );
    sim.pass(Span::seconds(1));
    sim
}

fn resume(sim: &mut Sim, id: &str) -> Result<String, Problem> {
    sim.operate(Operation::Answer {
        pause: id.into(),
        answer: Answer::plain(Decision::Resume),
    })
}

fn states(sim: &Sim) -> Vec<&'static str> {
    sim.snapshot()
        .pauses
        .iter()
        .map(|pause| pause.state.as_str())
        .collect()
}

#[test]
fn one_answer_wins_and_a_repeat_after_delivery_is_a_new_pause() {
    let mut sim = paused("", vec![pause(1, "go?"), pause(1, "go?")]);
    resume(&mut sim, "1").unwrap();
    assert_eq!(
        resume(&mut sim, "1").unwrap_err().to_string(),
        "pause 1 is not open: resumed by tester, answered"
    );
    sim.step(Input::Delivery(
        crate::model::PauseId::new(1),
        Delivery::Written,
    ));
    sim.step(Input::Heard(
        Source::Process(crate::model::ProcessId::new(1)),
        events(&[pause(1, "go?")]),
    ));
    assert_eq!(states(&sim), ["delivered", "open"]);
    assert_eq!(
        sim.effects
            .iter()
            .filter(|effect| matches!(effect, Effect::Tell(..)))
            .count(),
        1
    );
}

#[test]
fn changed_content_withdraws_the_pause() {
    let mut sim = paused("", vec![pause(1, "ls"), pause(1, "rm")]);
    assert_eq!(states(&sim), ["withdrawn", "open"]);
    assert!(resume(&mut sim, "1").is_err());
}

#[test]
fn an_expired_pause_is_cancelled_and_a_late_answer_refused() {
    let mut sim = paused("pause_timeout = '2s'", vec![pause(1, "go?")]);
    sim.pass(Span::seconds(5));
    assert!(
        resume(&mut sim, "1")
            .unwrap_err()
            .to_string()
            .contains("expired")
    );
    assert!(sim.effects.iter().any(
        |it| matches!(it, Effect::Tell(_, Order::Expire { cancel, .. }) if !cancel.resumes())
    ));
}

#[test]
fn time_on_a_pause_counts_toward_no_limit() {
    let mut sim = paused("timeout = '1m'", vec![pause(1, "go?")]);
    sim.pass(hours(9));
    assert_eq!(
        (sim.agent().verdict, sim.faults().len()),
        (Verdict::Waiting, 0)
    );
    resume(&mut sim, "1").unwrap();
    sim.pass(minutes(1));
    assert_eq!(sim.snapshot().runs[0].ended_by, Some(EndedBy::Timeout));
}

#[test]
fn a_crash_loses_a_pause_and_never_sends_its_answer_again() {
    let mut sim = paused("", vec![pause(1, "a"), pause(2, "b")]);
    resume(&mut sim, "1").unwrap();
    sim.effects.clear();
    sim.crash(minutes(1));
    assert_eq!(states(&sim), ["lost", "lost"]);
    assert!(
        !sim.effects
            .iter()
            .any(|effect| matches!(effect, Effect::Tell(..)))
    );
}

#[test]
fn beyond_the_bound_a_pause_is_cancelled_and_counted() {
    let sim = paused(
        "",
        (0..=limits::OPEN_PAUSES_PER_AGENT as u32)
            .map(|token| pause(token, "go?"))
            .collect(),
    );
    assert_eq!(
        (sim.open_pauses().len(), sim.agent().skipped),
        (limits::OPEN_PAUSES_PER_AGENT, 1)
    );
}

#[test]
fn a_repeated_event_id_is_dropped_even_after_a_restart() {
    let mut sim = Sim::watching("");
    let event = json!({"type": "metric", "name": "m", "add": 1, "event_id": "x"});
    sim.emit("a", [event.clone(), event.clone()]);
    sim.crash(minutes(1));
    sim.emit("a", [event]);
    assert_eq!(sim.snapshot().metrics[0].value, Some(Amount::whole(1)));
}
