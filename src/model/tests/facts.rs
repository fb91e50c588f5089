//! Every fact that the supervisor writes.

use serde_json::json;

use super::log::{self, goldens};
use crate::model::{
    Body, BreakKind, ChangeDetails, CommitNote, Decision, EndedBy, Event, Fact, FindingState,
    MeasuredChange, OperatorAction, PauseState, RuleChange, RunId, RunOutcome, Spend, SpendGap,
    SpendMarks, UntilState, Verdict, Worth,
};
use crate::protocol::read_logged;
use crate::testing::golden::Goldens;
use crate::testing::samples::{self, amount, at};

const RUN: RunId = RunId::new(31);

#[test]
fn every_fact_is_logged_as_its_golden() {
    let mut goldens = goldens("facts");

    check_the_supervisors_life(&mut goldens);
    check_runs(&mut goldens);
    check_sessions(&mut goldens);
    check_pauses(&mut goldens);
    check_admission(&mut goldens);
    check_results(&mut goldens);
    check_observations(&mut goldens);

    goldens.check_every_variant_of::<Fact>();
    goldens.finish();
}

/// Checks a fact's line, and that a replay reads it as that fact and not as an unknown event.
#[track_caller]
fn check(goldens: &mut Goldens, name: &str, fact: Fact) {
    log::check(goldens, &format!("dogwatch.{name}"), fact.clone());

    let line = Event::from(fact.clone()).to_json(None, at("09:30:00"));
    let read = read_logged(&line).map(|event| event.body);

    assert_eq!(read, Some(Body::Fact(Box::new(fact))));
}

fn check_sessions(goldens: &mut Goldens) {
    let session = Some("0199".into());

    let continued = Fact::Continued {
        session: session.clone(),
        after: Some(BreakKind::Limit),
    };
    check(goldens, "continued", continued);
    check(goldens, "taken_back", Fact::TakenBack { session });

    let discovered = Fact::Discovered {
        session: "0199".into(),
        program: crate::model::Protocol::Codex,
    };
    check(goldens, "discovered", discovered);

    let why = "its session has ended".to_owned();
    check(goldens, "unlisted", Fact::Unlisted { why });

    let prompt = Fact::Prompt {
        text: "Fix it.".into(),
        file: Some("PROMPT.md".into()),
    };
    check(goldens, "prompt", prompt);
}

fn check_the_supervisors_life(goldens: &mut Goldens) {
    let version = "0.1.0".to_owned();
    check(goldens, "started", Fact::Started { version });
    check(goldens, "stopped", Fact::Stopped);

    let since = at("01:00:00");
    check(goldens, "away", Fact::Away { since });
    check(goldens, "tick", Fact::Tick { missed: 3 });

    let operator = |did, text| Fact::Operator {
        did,
        text,
        by: "ada".into(),
    };
    let say = operator(OperatorAction::Say, Some("Go on.".into()));
    check(goldens, "operator", say);
    check(
        goldens,
        "operator/bare",
        operator(OperatorAction::Hold, None),
    );
}

fn check_runs(goldens: &mut Goldens) {
    let started = |finding, reserved| Fact::RunStarted {
        run: RUN,
        finding,
        reserved,
        wrapped: false,
    };
    let action = started(Some("lesson-2".into()), samples::spend());
    check(goldens, "run_started", action);
    check(goldens, "run_started/bare", started(None, Spend::new()));

    let wrapped = Fact::RunStarted {
        run: RUN,
        finding: None,
        reserved: Spend::new(),
        wrapped: true,
    };
    check(goldens, "run_started/wrapped", wrapped);

    let failed = Fact::RunEnded {
        spend_marks: SpendMarks::default(),
        run: RUN,
        ok: Some(false),
        ended_by: EndedBy::Exit,
        exit_code: Some(1),
        summary: Some("No such lesson".into()),
        spend: samples::spend(),
        failed: true,
        outcome: Some(RunOutcome::Failed),
        fault: None,
    };
    check(goldens, "run_ended", failed);

    let cut_off = Fact::RunEnded {
        spend_marks: SpendMarks::default(),
        run: RUN,
        ok: None,
        ended_by: EndedBy::Crash,
        exit_code: None,
        summary: None,
        spend: Spend::new(),
        failed: false,
        outcome: None,
        fault: None,
    };
    check(goldens, "run_ended/bare", cut_off);
}

fn check_pauses(goldens: &mut Goldens) {
    let lost = Fact::Pause {
        id: "12".into(),
        resume_token: json!({"thread": 7}),
        state: PauseState::Lost,
        why: Some("its process died".into()),
        decision: Some(Decision::Resume),
        note: Some("Only the cache.".into()),
        option: Some("once".into()),
        input: Some(json!({"command": "rm -r build/cache"})),
        by: Some("ada".into()),
        rule: None,
    };
    check(goldens, "pause", lost);

    let open = Fact::Pause {
        id: "12".into(),
        resume_token: json!("t"),
        state: PauseState::Open,
        why: None,
        decision: None,
        note: None,
        option: None,
        input: None,
        by: None,
        rule: None,
    };
    check(goldens, "pause/bare", open);

    let by_rule = Fact::Pause {
        id: "12".into(),
        resume_token: json!("t"),
        state: PauseState::Answered,
        why: None,
        decision: Some(Decision::Resume),
        note: None,
        option: None,
        input: None,
        by: Some("rule 3 (ls)".into()),
        rule: Some("3".into()),
    };
    check(goldens, "pause/by_rule", by_rule);

    let added = Fact::Rule {
        id: "3".into(),
        change: RuleChange::Added,
        decision: Decision::Resume,
        subject: "edit src/**".into(),
        agents: vec!["coder".into()],
        until: None,
        by: "ada".into(),
    };
    check(goldens, "rule", added);
}

fn check_admission(goldens: &mut Goldens) {
    let picked = Fact::Picked {
        finding: "lesson-2".into(),
        action: "review".into(),
    };
    check(goldens, "picked", picked);

    let admitted = |finding| Fact::Admitted {
        finding,
        cost: samples::spend(),
    };
    check(goldens, "admitted", admitted(Some("lesson-2".into())));
    check(goldens, "admitted/bare", admitted(None));

    let refused = |finding| Fact::Refused {
        finding,
        why: "llm has no room in its hour window".into(),
    };
    check(goldens, "refused", refused(Some("lesson-2".into())));
    check(goldens, "refused/bare", refused(None));
}

fn check_results(goldens: &mut Goldens) {
    let audit_failed = Fact::AuditFailed {
        run: RUN,
        why: "failed its audit: `after` exited with code 1".into(),
    };
    check(goldens, "audit_failed", audit_failed);

    let until = Fact::Until {
        state: UntilState::Fails,
        how: "exited with code 1".into(),
        output: "1 failed".into(),
    };
    check(goldens, "until", until);

    let filed = |why, not_before| Fact::Finding {
        id: "lesson-2".into(),
        state: FindingState::Failed,
        attempts: 2,
        why,
        not_before,
    };
    let put_off = filed(Some("exit 1".into()), Some(at("10:00:00")));
    check(goldens, "finding", put_off);
    check(goldens, "finding/bare", filed(None, None));

    let changed = |run, files| Fact::Changed {
        run,
        commits: 1,
        files,
        details: ChangeDetails::default(),
        measured: None,
    };
    let by_a_run = changed(Some(RUN), vec!["lessons/2.md".into()]);
    check(goldens, "changed", by_a_run);
    check(goldens, "changed/bare", changed(None, Vec::new()));

    let commit = CommitNote {
        id: "1a2b3c4".into(),
        subject: "Review lesson 2".into(),
    };
    let measured = |commit: Option<&str>, worth| MeasuredChange {
        commit: commit.map(String::from),
        files: vec!["lessons/2.md".into()],
        worth,
    };
    let described = Fact::Changed {
        run: Some(RUN),
        commits: 1,
        files: vec!["lessons/2.md".into()],
        details: ChangeDetails {
            new_commits: vec![commit],
            lines_added: Some(12),
            lines_removed: Some(3),
        },
        measured: Some(vec![
            measured(Some("1a2b3c4d5e"), Worth::New),
            measured(None, Worth::Nothing),
            measured(None, Worth::TakesBack(2)),
        ]),
    };
    check(goldens, "changed/described", described);

    let charged = Fact::Charged {
        amount: amount(0.25),
        unit: "usd".into(),
        estimated: false,
    };
    check(goldens, "charged", charged);

    let taken_back = Fact::Charged {
        amount: amount(-0.25),
        unit: "usd".into(),
        estimated: true,
    };
    check(goldens, "charged/estimate", taken_back);

    let unknown = |gap| Fact::SpendUnknown { gap };
    let model = "some-model".to_owned();
    check(
        goldens,
        "spend_unknown",
        unknown(SpendGap::UnpricedModel { model }),
    );
    check(
        goldens,
        "spend_unknown/unnamed_model",
        unknown(SpendGap::UnnamedModel),
    );
    check(
        goldens,
        "spend_unknown/nothing_reported",
        unknown(SpendGap::NothingReported),
    );
}

fn check_observations(goldens: &mut Goldens) {
    let error = Some("connection refused".to_owned());
    check(goldens, "connection", Fact::Connection { error });
    check(goldens, "connection/bare", Fact::Connection { error: None });

    let failing = Fact::Check {
        name: "site".into(),
        ok: false,
        detail: "HTTP 503".into(),
    };
    check(goldens, "check", failing);

    let why = "not UTF-8".to_owned();
    check(goldens, "skipped", Fact::Skipped { why });

    let verdict = Fact::Verdict {
        verdict: Verdict::Spinning,
        causes: vec![samples::cause(), samples::warning()],
    };
    check(goldens, "verdict", verdict);

    let text = "The config was reloaded.".to_owned();
    check(goldens, "note", Fact::Note { text });
}
