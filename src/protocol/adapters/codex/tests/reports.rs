//! Errors, and the notifications that are only reported.

use super::*;
use crate::model::{Fault, lenient};

#[test]
fn an_errors_type_counts_before_its_words() {
    let cases = [
        (json!("unauthorized"), "no", Some(Fault::Auth)),
        (json!("rateLimitExceeded"), "no", Some(Fault::RateLimit)),
        (json!("usageLimitExceeded"), "no", Some(Fault::RateLimit)),
        (
            json!("usageLimitExceeded"),
            "Check your plan and billing details.",
            Some(Fault::OutOfCredit),
        ),
        (
            json!("projectSpendLimitExceeded"),
            "no",
            Some(Fault::OutOfCredit),
        ),
        (
            json!("internalServerError"),
            "no",
            Some(Fault::ProviderDown),
        ),
        (
            json!({"httpConnectionFailed": {"httpStatusCode": 529}}),
            "no",
            Some(Fault::ProviderDown),
        ),
        (
            json!({"httpConnectionFailed": {"httpStatusCode": 404}}),
            "no",
            None,
        ),
        (
            json!({"responseStreamDisconnected": {"httpStatusCode": null}}),
            "no",
            Some(Fault::ProviderDown),
        ),
        (json!("sandboxError"), "rate limit", None),
        (json!("other"), "rate limit", Some(Fault::RateLimit)),
    ];

    for (info, message, fault) in cases {
        let mut codex = FakeCodex::at_work();

        codex.fail_turn(MAIN, &json!({"message": message, "codexErrorInfo": info}));

        assert_eq!(codex.only_result().fault, fault, "{info}");
    }
}

#[test]
fn a_usage_limit_lifts_when_the_window_that_is_used_up_resets() {
    let mut codex = FakeCodex::at_work();
    let limits = json!({
        "primary": {"usedPercent": 100, "resetsAt": 1_800_000_000},
        "secondary": {"usedPercent": 60, "resetsAt": 1_800_500_000},
    });

    codex.notify(
        MAIN,
        "account/rateLimits/updated",
        json!({"rateLimits": limits}),
    );
    codex.fail_turn(
        MAIN,
        &json!({"message": "no", "codexErrorInfo": "usageLimitExceeded"}),
    );

    assert_eq!(
        codex.only_result().resets_at,
        lenient::time(&json!(1_800_000_000)).ok()
    );
}

#[test]
fn a_retry_gives_its_cause() {
    let mut codex = FakeCodex::at_work();
    let error = json!({"message": "Reconnecting... 1/5", "additionalDetails": "status 503"});

    codex.notify(MAIN, "error", json!({"error": error, "willRetry": true}));

    assert_eq!(
        codex.events("model_error")[0]["text"],
        "Reconnecting... 1/5 (status 503)"
    );
}

#[test]
fn typed_text_is_a_step_with_the_commands_reply_and_a_poll_is_none() {
    let mut codex = FakeCodex::at_work();
    let typed = "item/commandExecution/terminalInteraction";

    codex.notify(
        MAIN,
        "item/started",
        json!({"item": {"id": "i", "type": "commandExecution"}}),
    );
    codex.notify(
        MAIN,
        "item/commandExecution/outputDelta",
        json!({"itemId": "i", "delta": "2\n"}),
    );
    codex.notify(MAIN, typed, json!({"itemId": "i", "stdin": "1+1\n"}));
    codex.notify(MAIN, typed, json!({"itemId": "i", "stdin": ""}));

    let [step] = codex.events("step").try_into().unwrap();
    assert_eq!(step["input"], "1+1\n");
    assert_eq!(step["output"], "2\n");
}

#[test]
fn a_stream_is_work_and_a_status_is_not() {
    let cases = [
        ("item/agentMessage/delta", true),
        ("item/commandExecution/outputDelta", true),
        ("thread/status/changed", false),
        ("account/rateLimits/updated", false),
        ("remoteControl/status/changed", false),
    ];

    for (method, is_work) in cases {
        let mut codex = FakeCodex::at_work();
        codex.conversation.out.is_at_work = false;

        codex.notify(MAIN, method, json!({}));

        assert_eq!(codex.conversation.out.is_at_work, is_work, "{method}");
    }
}

#[test]
fn what_codexs_own_reviewer_refuses_is_counted() {
    let mut codex = FakeCodex::at_work();
    let review = json!({"review": {"status": "denied"}, "action": {"type": "command"}});

    codex.notify(MAIN, "item/autoApprovalReview/completed", review);
    codex.end_turn(MAIN, "Done.");

    assert_eq!(codex.only_result().denied, ["command"]);
}
