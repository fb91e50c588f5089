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

// A subscription's pause, across a restart

/// Has the subscription `a` announce a pause with token 1.
fn announce(sim: &mut Sim, message: &str, tool_call: Option<ToolCall>) {
    let mut batch = events(&[pause(1, message)]);

    let Body::Pause(question) = &mut batch.events[0].body else {
        panic!("not a pause: {batch:?}");
    };
    question.tool_call = tool_call.map(Box::new);

    sim.step(Input::Connection("a".into(), Link::Up));
    sim.step(Input::Heard(Source::Subscription("a".into()), batch));
}

/// Returns a restarted supervisor, whose store had a pause with no tool call, as format 1 has them.
fn restarted_with_a_stored_pause(message: &str) -> Sim {
    let mut sim = Sim::watching("[agents.a]\nurl = 'ws://localhost/events'");
    sim.pass(Span::zero());

    announce(&mut sim, message, None);
    sim.crash(minutes(1));

    sim
}

fn call_to_run(command: &str) -> ToolCall {
    let call = json!({"tool": "Bash", "action": {"run": {"command": command}}});

    serde_json::from_value(call).unwrap()
}

#[test]
fn a_pause_stored_without_its_tool_call_keeps_its_id_when_announced_with_one() {
    let mut sim = restarted_with_a_stored_pause("wants to run ls");
    assert!(sim.open_pause().unconfirmed);

    announce(&mut sim, "wants to run ls", Some(call_to_run("ls")));

    assert_eq!(states(&sim), [PauseState::Open]);
    assert_eq!(sim.open_pause().id, "1");
    assert!(!sim.open_pause().unconfirmed);
}

#[test]
fn a_stored_pause_is_withdrawn_when_its_token_comes_back_with_another_request() {
    let mut sim = restarted_with_a_stored_pause("wants to run ls");

    announce(&mut sim, "wants to run rm", Some(call_to_run("rm")));

    assert_eq!(states(&sim), [PauseState::Withdrawn, PauseState::Open]);
    assert_eq!(sim.open_pause().id, "2");
}
