//! When a run is over: sub-agents, goals, and words that come late.

use super::*;
use crate::model::Fault;

const KID: &str = "kid";

fn with_sub_agent() -> FakeCodex {
    let mut codex = FakeCodex::at_work();
    let spawn = json!({
        "type": "subAgentActivity", "kind": "started", "agentThreadId": KID, "model": "small",
    });

    codex.complete_item(MAIN, &spawn);
    codex
}

fn set_goal(codex: &mut FakeCodex, status: &str) {
    codex.notify(
        MAIN,
        "thread/goal/updated",
        json!({"goal": {"status": status}}),
    );
}

#[test]
fn a_sub_agents_turn_does_not_end_the_run() {
    let mut codex = with_sub_agent();

    codex.begin_turn(KID);
    codex.end_turn(KID, "Found it.");
    assert_eq!(codex.results(), []);

    codex.end_turn(MAIN, "Fixed.");
    assert_eq!(codex.only_result().output, "Fixed.");
    assert_eq!(codex.events("message")[0]["thread"], KID);
    assert_eq!(codex.events("step")[0]["tool"], "spawnAgent");
}

#[test]
fn the_run_waits_for_a_sub_agent_and_keeps_its_prompt_open() {
    let mut codex = with_sub_agent();
    codex.begin_turn(KID);
    codex.ask(
        KID,
        "item/commandExecution/requestApproval",
        json!({"command": "ls"}),
    );

    codex.end_turn(MAIN, "Started.");
    codex.conversation.lull();
    assert_eq!(codex.results(), []);
    assert_eq!(codex.events("pause_closed").len(), 0);
    assert_eq!(codex.events("pause")[0]["thread"], KID);

    codex.answer(0, &resume());
    codex.end_turn(KID, "Listed.");
    codex.conversation.lull();
    assert_eq!(codex.only_result().output, "Started.");
}

#[test]
fn a_main_thread_that_a_report_wakes_has_the_last_word() {
    let mut codex = with_sub_agent();

    codex.end_turn(MAIN, "Started.");
    codex.begin_turn(KID);
    codex.end_turn(KID, "Found it.");
    codex.begin_turn(MAIN);
    codex.end_turn(MAIN, "Fixed.");

    assert_eq!(codex.only_result().output, "Fixed.");
}

#[test]
fn a_sub_agent_that_never_begins_is_given_up_after_a_lull() {
    let mut codex = with_sub_agent();

    codex.end_turn(MAIN, "Started.");
    assert_eq!(codex.results(), []);

    codex.conversation.lull();
    assert!(codex.only_result().ok);
}

#[test]
fn a_sub_agent_that_fails_last_fails_the_run() {
    let mut codex = with_sub_agent();
    codex.begin_turn(KID);
    codex.end_turn(MAIN, "Started.");

    codex.fail_turn(
        KID,
        &json!({"message": "no", "codexErrorInfo": "serverOverloaded"}),
    );
    codex.conversation.lull();

    let result = codex.only_result();
    assert_eq!(result.summary.unwrap(), "a sub-agent did not finish: no");
    assert_eq!(result.fault, Some(Fault::ProviderDown));
}

#[test]
fn a_process_that_ends_under_a_sub_agent_gives_no_result() {
    let mut codex = with_sub_agent();
    codex.begin_turn(KID);
    codex.end_turn(MAIN, "Started.");

    codex.conversation.end();

    assert_eq!(codex.results(), []);
}

#[test]
fn an_interrupt_reaches_a_sub_agent_and_the_run_is_no_success() {
    let mut codex = with_sub_agent();
    codex.begin_turn(KID);
    codex.end_turn(MAIN, "Started.");

    codex.conversation.interrupt();
    codex.notify(
        KID,
        "turn/completed",
        json!({"turn": {"status": "interrupted"}}),
    );

    assert_eq!(codex.last_call("turn/interrupt")["params"]["threadId"], KID);
    assert_eq!(codex.only_result().fault, Some(Fault::Interrupted));
}

#[test]
fn each_thread_has_its_own_total_and_model() {
    let mut codex = with_sub_agent();

    for (thread, total) in [(MAIN, 100), (KID, 30), (MAIN, 150), (KID, 30), (KID, 70)] {
        let usage = json!({"tokenUsage": {"total": {"inputTokens": total}}});

        codex.notify(thread, "thread/tokenUsage/updated", usage);
    }

    let spends = codex.events("spend").into_iter();
    let booked: Vec<String> = spends
        .map(|it| format!("{} {}", it["amount"], it["model"]))
        .collect();
    assert_eq!(
        booked,
        [
            r#"100 "big""#,
            r#"30 "small""#,
            r#"50 "big""#,
            r#"40 "small""#
        ]
    );
}

#[test]
fn the_turns_of_a_goal_are_one_run() {
    for (status, ok) in [("complete", true), ("blocked", false)] {
        let mut codex = FakeCodex::at_work();

        set_goal(&mut codex, "active");
        codex.end_turn(MAIN, "Half.");
        codex.begin_turn(MAIN);
        set_goal(&mut codex, status);
        codex.end_turn(MAIN, "Last.");

        let result = codex.only_result();
        assert_eq!(result.output, "Last.");
        assert_eq!(result.ok, ok, "{status}");
    }
}

#[test]
fn words_that_miss_their_turn_start_another_in_the_same_run() {
    let mut codex = FakeCodex::at_work();

    codex.conversation.say("also this");
    codex.end_turn(MAIN, "First.");
    codex.refuse("turn/steer", "no active turn to steer");
    assert_eq!(
        codex.last_call("turn/start")["params"]["input"][0]["text"],
        "also this"
    );

    codex.begin_turn(MAIN);
    codex.end_turn(MAIN, "Second.");
    assert_eq!(codex.only_result().output, "Second.");
}

#[test]
fn a_turn_that_refuses_a_steer_is_not_asked_again() {
    let mut codex = FakeCodex::at_work();

    codex.conversation.say("also this");
    codex.refuse("turn/steer", "cannot steer a compact turn");
    codex.end_turn(MAIN, "First.");

    assert_eq!(codex.calls("turn/steer").len(), 1);
    assert_eq!(codex.calls("turn/start").len(), 2);
    assert_eq!(codex.results(), []);
}

#[test]
fn a_note_that_a_sub_agent_cannot_take_goes_to_the_main_agent() {
    let mut codex = with_sub_agent();
    codex.begin_turn(KID);
    codex.ask(
        KID,
        "item/commandExecution/requestApproval",
        json!({"command": "ls"}),
    );
    let answer = Answer {
        note: Some("Be brief.".into()),
        ..resume()
    };

    codex.answer(0, &answer);
    assert_eq!(codex.last_call("turn/steer")["params"]["threadId"], KID);

    codex.refuse("turn/steer", "direct input is not allowed");
    let steer = &codex.last_call("turn/steer")["params"];
    assert_eq!(steer["threadId"], MAIN);
    assert_eq!(
        steer["input"][0]["text"],
        "For your sub-agent kid, from the user: Be brief."
    );
}
