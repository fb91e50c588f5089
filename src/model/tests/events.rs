//! Every type of event that an agent can send.

use serde_json::json;

use super::log::{check, goldens};
use crate::model::{
    Better, Body, BudgetUpdate, Cost, Event, Fact, Fault, FindingState, FindingUpdate, ModelError,
    Object, Outcome, PlanStep, PlanStepState, Question, Reading, Spent, Step, Tokens, ToolAction,
    ToolCall, ToolServer, ToolServerState,
};
use crate::testing::golden::Goldens;
use crate::testing::samples::{self, amount, at};

#[test]
fn every_event_is_logged_as_its_golden() {
    let mut goldens = goldens("events");

    check_pauses(&mut goldens);
    check_steps(&mut goldens);
    check_text(&mut goldens);
    check_metrics(&mut goldens);
    check_findings(&mut goldens);
    check_spend(&mut goldens);
    check_the_rest(&mut goldens);

    goldens.finish();
}

#[test]
fn a_line_has_only_the_fields_of_the_envelope_that_are_given() {
    let line = Event::from(Fact::Stopped).to_json(None, at("09:30:00"));

    assert_eq!(
        line,
        r#"{"ts":"2026-05-01T09:30:00Z","type":"dogwatch.stopped"}"#
    );
}

fn check_pauses(goldens: &mut Goldens) {
    let call = ToolCall::new("Bash", None, ToolAction::Other);
    let full = Question {
        tool_call: Some(Box::new(call)),
        ..samples::question()
    };
    check(goldens, "pause", Body::Pause(Box::new(full)));

    let bare = Question {
        resume_token: json!("t"),
        ..Question::default()
    };
    check(goldens, "pause/bare", Body::Pause(Box::new(bare)));

    let resume_token = json!(7);
    check(goldens, "pause_closed", Body::PauseClosed { resume_token });
}

fn check_steps(goldens: &mut Goldens) {
    let bare = Step {
        tool: "Bash".into(),
        ..Step::default()
    };
    let started = Step {
        input: json!({"command": "cargo test"}),
        ..bare.clone()
    };
    let ended = Step {
        output: json!("1 failed"),
        ok: Some(false),
        ..started.clone()
    };
    let detailed = Step {
        exit_code: Some(3),
        diff: Some("--- a\n+++ a\n".into()),
        ..bare.clone()
    };

    check(goldens, "step/detailed", Body::Step(detailed));
    check(goldens, "step_started", Body::StepStarted(started));
    check(goldens, "step", Body::Step(ended));
    check(goldens, "step/bare", Body::Step(bare));
}

fn check_text(goldens: &mut Goldens) {
    let text = "Café \"one\"\ntwo".to_owned();
    check(goldens, "message", Body::Message { text });

    let stderr = |source| Body::Stderr {
        text: "no such lesson".into(),
        source,
    };
    check(goldens, "stderr", stderr(Some("review".into())));
    check(goldens, "stderr/bare", stderr(None));

    let model_error = |fault| {
        Body::ModelError(ModelError {
            text: "HTTP 401".into(),
            fault,
            retry_after: None,
        })
    };
    check(goldens, "model_error", model_error(Some(Fault::Auth)));
    check(goldens, "model_error/bare", model_error(None));

    let session = Body::AgentSession {
        id: "0199".into(),
        model: None,
    };
    check(goldens, "agent_session", session);

    let steps = vec![PlanStep {
        title: "Mend it".into(),
        state: PlanStepState::Running,
    }];
    check(goldens, "agent_plan", Body::AgentPlan { steps });

    let server = ToolServer {
        name: "ops".into(),
        state: ToolServerState::Down,
        why: Some("No such file".into()),
    };
    check(goldens, "tool_server", Body::ToolServer(server));
}

fn check_metrics(goldens: &mut Goldens) {
    let total = Reading {
        name: "unreviewed".into(),
        value: Some(amount(56.0)),
        add: None,
        goal: Some(amount(0.0)),
        better: Some(Better::Down),
    };
    check(goldens, "metric", Body::Metric(total));

    let change = Reading {
        name: "unreviewed".into(),
        add: Some(amount(-0.5)),
        ..Reading::default()
    };
    check(goldens, "metric/add", Body::Metric(change));
}

fn check_findings(goldens: &mut Goldens) {
    let bare = FindingUpdate {
        id: "lesson-2".into(),
        ..FindingUpdate::default()
    };
    let costed = FindingUpdate {
        cost: Some(Cost::Bare(amount(6.0))),
        ..bare.clone()
    };
    let full = FindingUpdate {
        id: "lesson-2".into(),
        action: Some("review".into()),
        target: Some("lessons/2.md".into()),
        title: Some("Fractions".into()),
        priority: Some(amount(1.5)),
        cost: Some(Cost::ByUnit(samples::spend())),
        budget: Some("llm".into()),
        moves: Some("unreviewed".into()),
        state: Some(FindingState::Running),
    };

    check(goldens, "finding", Body::Finding(Box::new(full)));
    check(goldens, "finding/cost", Body::Finding(Box::new(costed)));
    check(goldens, "finding/bare", Body::Finding(Box::new(bare)));
}

fn check_spend(goldens: &mut Goldens) {
    let dollars = Spent {
        amount: amount(0.010_08),
        unit: "usd".into(),
        ..Spent::default()
    };
    check(goldens, "spend", Body::Spend(dollars));

    let tokens = Spent {
        amount: amount(1_230.0),
        unit: "tokens".into(),
        tokens: Some(Tokens {
            input: 200,
            cached: 1_000,
            output: 30,
            ..Tokens::default()
        }),
        ..Spent::default()
    };
    check(goldens, "spend/tokens", Body::Spend(tokens));

    let bare = BudgetUpdate {
        name: "llm".into(),
        limit: amount(8.0),
        ..BudgetUpdate::default()
    };
    let full = BudgetUpdate {
        used: Some(amount(6.0)),
        unit: Some("calls".into()),
        window: Some("hour".into()),
        resets_at: Some(at("10:00:00")),
        ..bare.clone()
    };
    check(goldens, "budget", Body::Budget(full));
    check(goldens, "budget/bare", Body::Budget(bare));
}

fn check_the_rest(goldens: &mut Goldens) {
    let success = Outcome {
        ok: true,
        ..Outcome::default()
    };
    check(
        goldens,
        "result",
        Body::Result(Box::new(samples::outcome())),
    );
    check(goldens, "result/bare", Body::Result(Box::new(success)));
    check(goldens, "heartbeat", Body::Heartbeat);

    let unknown = Event {
        event_id: Some("e1".into()),
        extra: Object::from_iter([("sky".into(), json!("blue")), ("rain".into(), json!([0]))]),
        ..Event::from(Body::Other {
            kind: "weather".into(),
        })
    };
    check(goldens, "unknown", unknown);
}
