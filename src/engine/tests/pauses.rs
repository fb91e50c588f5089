//! The life of a pause that an agent raises.

use crate::testing::sim::*;

fn pause(token: usize, message: &str) -> Value {
    json!({"type": "pause", "resume_token": token, "message": message})
}

/// Returns a running agent with these settings, which has just sent these pauses.
fn paused(settings: &str, pauses: Vec<Value>) -> Sim {
    let config = format!("[agents.a]\ncommand = 'x'\n{settings}");

    let mut sim = Sim::new(&config, move |_, _| runs_on(pauses.clone()));
    sim.pass(seconds(1));

    sim
}

fn resume(sim: &mut Sim, id: &str) -> Result<String, Problem> {
    sim.try_answer(id, Answer::plain(Decision::Resume))
}

/// Returns the state of every pause, oldest first.
fn states(sim: &Sim) -> Vec<PauseState> {
    let pauses = sim.snapshot().pauses;

    pauses.iter().map(|pause| pause.state).collect()
}

/// Returns everything that was sent to an agent.
fn orders(sim: &Sim) -> Vec<Order> {
    let mut orders = Vec::new();

    for effect in &sim.effects {
        if let Effect::Tell(_, order) = effect {
            orders.push(order.clone());
        }
    }

    orders
}

#[test]
fn one_answer_wins_and_a_repeat_after_delivery_is_a_new_pause() {
    let mut sim = paused("", vec![pause(1, "go?"), pause(1, "go?")]);

    resume(&mut sim, "1").unwrap();
    assert_eq!(
        resume(&mut sim, "1").unwrap_err().to_string(),
        "pause 1 is not open: resumed by tester, answered"
    );

    let child = Source::Process(ProcessId::new(1));
    sim.step(Input::Delivery(PauseId::new(1), Delivery::Written));
    sim.step(Input::Heard(child, events(&[pause(1, "go?")])));

    let the_one_answer = Order::Answer {
        pause: PauseId::new(1),
        token: json!(1),
        answer: Answer::plain(Decision::Resume),
    };
    assert_eq!(states(&sim), [PauseState::Delivered, PauseState::Open]);
    assert_eq!(orders(&sim), [the_one_answer]);
}

#[test]
fn changed_content_withdraws_the_pause() {
    let mut sim = paused("", vec![pause(1, "ls"), pause(1, "rm")]);

    assert_eq!(states(&sim), [PauseState::Withdrawn, PauseState::Open]);
    assert_eq!(
        resume(&mut sim, "1").unwrap_err().to_string(),
        "pause 1 is not open: withdrawn: the agent changed its request"
    );
}

#[test]
fn an_expired_pause_is_cancelled_and_a_late_answer_refused() {
    let mut sim = paused("pause_timeout = '2s'", vec![pause(1, "go?")]);
    sim.pass(seconds(5));

    let refusal = resume(&mut sim, "1").unwrap_err();

    let expiry = Order::Expire {
        token: json!(1),
        cancel: Answer {
            note: Some("Nobody answered in time.".into()),
            ..Answer::plain(Decision::Cancel)
        },
    };
    assert_contains(&refusal.what, "expired");
    assert_eq!(orders(&sim), [expiry]);
}

#[test]
fn time_on_a_pause_counts_toward_no_limit() {
    let mut sim = paused("timeout = '1m'", vec![pause(1, "go?")]);

    sim.pass(hours(9));
    assert_eq!(sim.agent().verdict, Verdict::Waiting);
    assert_eq!(sim.faults(), NO_FAULTS);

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

    assert_eq!(states(&sim), [PauseState::Lost, PauseState::Lost]);
    assert_eq!(orders(&sim), []);
}

#[test]
fn beyond_the_bound_a_pause_is_cancelled_and_counted() {
    let one_too_many = 0..=limits::OPEN_PAUSES_PER_AGENT;

    let sim = paused("", one_too_many.map(|token| pause(token, "go?")).collect());

    assert_eq!(sim.open_pauses().len(), limits::OPEN_PAUSES_PER_AGENT);
    assert_eq!(sim.agent().skipped, 1);
}

#[test]
fn a_repeated_event_id_is_dropped_even_after_a_restart() {
    let event = json!({"type": "metric", "name": "m", "add": 1, "event_id": "x"});
    let mut sim = Sim::watching("");

    sim.emit("a", [event.clone(), event.clone()]);
    sim.crash(minutes(1));
    sim.emit("a", [event]);

    assert_eq!(sim.snapshot().metrics[0].value, Some(Amount::whole(1)));
}
