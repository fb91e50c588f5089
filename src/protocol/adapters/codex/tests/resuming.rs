use serde_json::json;

use super::{FakeCodex, MAIN};
use crate::model::Protocol;
use crate::protocol::{Conversation, Setup};

/// A Codex that has been asked to go on with the main thread, and has yet to answer.
fn resuming() -> FakeCodex {
    let setup = Setup {
        session: Some(MAIN.into()),
        ..Setup::default()
    };
    let mut codex = FakeCodex {
        conversation: Conversation::new(Protocol::Codex, setup),
    };

    codex.conversation.start();
    codex.conversation.say("go");
    codex.reply("initialize", &json!({}));

    codex
}

fn resumed() -> FakeCodex {
    let mut codex = resuming();
    codex.reply("thread/resume", &json!({"thread": {"id": MAIN}}));

    codex
}

fn report_tokens(codex: &mut FakeCodex, total: u64, last: u64) {
    let usage = json!({"total": {"inputTokens": total}, "last": {"inputTokens": last}});

    codex.notify(
        MAIN,
        "thread/tokenUsage/updated",
        json!({"tokenUsage": usage}),
    );
}

#[track_caller]
fn assert_booked_only(codex: &FakeCodex, tokens: u64) {
    let [spend] = codex.events("spend").try_into().unwrap();

    assert_eq!(spend["amount"], tokens);
}

#[test]
fn the_total_that_is_repeated_on_resuming_is_not_booked() {
    let mut codex = resumed();

    report_tokens(&mut codex, 5_000, 1_000);
    codex.begin_turn(MAIN);
    report_tokens(&mut codex, 5_300, 300);

    assert_booked_only(&codex, 300);
}

#[test]
fn where_none_is_repeated_only_the_last_call_is_new() {
    let mut codex = resumed();

    codex.begin_turn(MAIN);
    report_tokens(&mut codex, 5_300, 300);

    assert_booked_only(&codex, 300);
}

#[test]
fn a_thread_that_is_refused_is_not_replaced_by_another() {
    let mut codex = resuming();

    codex.refuse("thread/resume", "no rollout found");

    assert_eq!(codex.only_result().summary.unwrap(), "no rollout found");
    assert_eq!(codex.calls("thread/start").len(), 0);
    assert_eq!(codex.calls("turn/start").len(), 0);
}
