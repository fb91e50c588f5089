use serde_json::{Value, json};

use super::{prompted, refuse, reply, say, stop, update};
use crate::protocol::tests::peer::Peer;

fn report_cost(peer: &mut Peer, amount: f64, currency: &str) {
    let cost = json!({"amount": amount, "currency": currency});

    update(peer, "usage_update", json!({"used": 0, "cost": cost}));
}

/// Returns the fresh, cached and output tokens that are booked for `usage`.
fn counted(program: &str, usage: &Value) -> [u64; 3] {
    let mut peer = prompted(program);
    reply(
        &mut peer,
        &json!({"stopReason": "end_turn", "usage": usage}),
    );

    let spent = peer.spent("tokens").remove(0);
    let tokens = spent.tokens.unwrap();
    assert_eq!(spent.model.as_deref(), Some("big"));

    [tokens.input, tokens.cached, tokens.output]
}

#[test]
fn the_total_tells_what_input_and_output_include() {
    let cases = [
        ("any", 1_000, 1_250, [1_000, 200, 50]),
        ("any", 1_000, 1_280, [1_000, 200, 80]),
        ("any", 1_200, 1_250, [1_000, 200, 50]),
        ("any", 1_200, 1_280, [1_000, 200, 80]),
        ("any", 100, 0, [100, 200, 80]),
        ("gemini-cli", 1_200, 1_250, [1_000, 200, 80]),
    ];

    for (program, input, total, expected) in cases {
        let usage = json!({
            "inputTokens": input,
            "cachedReadTokens": 200,
            "outputTokens": 50,
            "thoughtTokens": 30,
            "totalTokens": total,
        });

        assert_eq!(counted(program, &usage), expected, "{program} {usage}");
    }
}

#[test]
fn cache_writes_and_a_bare_total_are_counted() {
    let writes = json!({"inputTokens": 5, "cachedWriteTokens": 90, "totalTokens": 95});

    assert_eq!(counted("any", &writes), [95, 0, 0]);
    assert_eq!(counted("any", &json!({"totalTokens": 9})), [9, 0, 0]);
}

#[test]
fn a_running_cost_is_booked_by_its_rise() {
    let mut peer = prompted("any");

    for total in [0.0, 0.25, 0.25, 0.0, 0.75, 0.125] {
        report_cost(&mut peer, total, "USD");
    }

    assert_eq!(peer.amounts("usd"), ["0.25", "0.5", "0.125"]);
}

#[test]
fn another_currency_is_not_dollars() {
    let mut peer = prompted("any");

    report_cost(&mut peer, 2.0, "EUR");

    assert_eq!(peer.amounts("eur"), ["2"]);
    assert_eq!(peer.spent("usd"), []);
}

#[test]
fn each_gemini_call_is_guessed_as_it_ends() {
    let mut peer = prompted("gemini-cli");

    say(&mut peer, "12345678");
    update(&mut peer, "usage_update", json!({"used": 1_250}));
    peer.conversation.interrupt();
    stop(&mut peer, "cancelled");

    let guesses = peer.spent("tokens");
    assert_eq!(peer.amounts("tokens"), ["1250"]);
    assert_eq!(guesses[0].tokens.unwrap().output, 2);
    assert!(guesses[0].estimated);
}

#[test]
fn a_call_that_is_killed_is_guessed_from_the_context() {
    let mut peer = prompted("gemini-cli");

    update(&mut peer, "usage_update", json!({"used": 1_250}));
    update(
        &mut peer,
        "tool_call",
        json!({"status": "completed", "rawOutput": "1234"}),
    );
    peer.conversation.end();

    assert_eq!(peer.amounts("tokens"), ["1250", "1251"]);
}

#[test]
fn another_agents_context_is_spend_only_in_a_turn_that_is_cut_short() {
    for (reason, amounts) in [("end_turn", vec![]), ("cancelled", vec!["900"])] {
        let mut peer = prompted("any");

        update(&mut peer, "usage_update", json!({"used": 800}));
        update(&mut peer, "usage_update", json!({"used": 900}));
        stop(&mut peer, reason);

        assert_eq!(peer.amounts("tokens"), amounts);
    }
}

#[test]
fn a_call_that_is_refused_outright_is_free() {
    let mut peer = prompted("gemini-cli");
    let retry = json!({"content": {"text": "[Retry 1/2] 429"}});

    update(&mut peer, "agent_thought_chunk", retry);
    refuse(&mut peer, &json!({"code": 429, "message": "Slow down."}));

    assert_eq!(peer.spent("tokens"), []);
}

#[test]
fn geminis_tokens_go_to_the_models_that_used_them() {
    let mut peer = prompted("gemini-cli");
    let share = |model, input| json!({"model": model, "token_count": {"input_tokens": input, "output_tokens": 10}});
    let result = json!({
        "stopReason": "end_turn",
        "usage": {"inputTokens": 300, "outputTokens": 20, "cachedReadTokens": 50},
        "_meta": {"quota": {"model_usage": [share("pro", 100), share("flash", 200)]}},
    });

    reply(&mut peer, &result);

    let models: Vec<_> = peer
        .spent("tokens")
        .into_iter()
        .map(|it| it.model.unwrap())
        .collect();
    assert_eq!(models, ["pro", "flash"]);
    assert_eq!(peer.amounts("tokens"), ["110", "210"]);
}
