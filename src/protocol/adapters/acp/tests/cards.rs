use serde_json::{Value, json};

use super::{ask, ask_with, prompted, stop, update};
use crate::model::{Decision, Question, ToolCall};

fn card(program: &str, call: &Value) -> Question {
    let mut peer = prompted(program);
    ask(&mut peer, call);

    peer.pause()
}

fn call_of(question: Question) -> ToolCall {
    *question.tool_call.unwrap()
}

fn text(text: &str) -> Value {
    json!([{"type": "content", "content": {"type": "text", "text": text}}])
}

#[test]
fn a_command_is_shown_however_it_is_given() {
    let cases = [
        (
            json!({"command": ["sh", "-c", "rm -r a"]}),
            "sh -c 'rm -r a'",
        ),
        (json!({"command": null, "cmd": "rm -r a"}), "rm -r a"),
        (json!(["sleep", 1]), "sleep 1"),
        (json!("rm -r a"), "rm -r a"),
        (json!({"command": []}), "Tidy up"),
        (Value::Null, "Tidy up"),
    ];

    for (input, command) in cases {
        let call = json!({"kind": "execute", "title": "Tidy up", "rawInput": input});

        assert_eq!(card("any", &call).detail.as_deref(), Some(command));
    }
}

#[test]
fn a_null_field_changes_nothing() {
    let mut peer = prompted("any");
    let call = json!({"toolCallId": "c", "kind": "execute", "rawInput": {"command": "rm -r a"}});
    let nulls = json!({"toolCallId": "c", "kind": null, "title": null, "rawInput": null});

    update(&mut peer, "tool_call", call);
    update(&mut peer, "tool_call_update", nulls.clone());
    ask(&mut peer, &nulls);

    assert_eq!(call_of(peer.pause()).command(), Some("rm -r a"));
}

#[test]
fn whatever_the_command_leaves_out_is_beside_it() {
    let call = json!({
        "kind": "execute",
        "title": "Tidy up",
        "rawInput": {"command": "rm", "args": ["-r", "a"], "cwd": "sub"},
        "content": text("It is not backed up."),
        "locations": [{"path": "/work/sub"}, {"path": "/work"}],
    });

    let call = call_of(card("any", &call));

    assert_eq!(call.cwd.as_deref(), Some("/work/sub"));
    assert_eq!(
        Value::from(call.other_fields),
        json!({
            "args": ["-r", "a"],
            "title": "Tidy up",
            "text": "It is not backed up.",
            "locations": "/work",
        })
    );
}

#[test]
fn a_call_with_no_input_shows_its_text_and_locations() {
    let call = json!({
        "kind": "delete",
        "title": "Delete",
        "content": text("All 40 backups"),
        "locations": [{"path": "/backups"}],
    });

    let question = card("any", &call);

    assert_eq!(question.detail.as_deref(), Some("All 40 backups"));
    assert_eq!(call_of(question).other_fields["locations"], "/backups");
}

#[test]
fn an_input_of_any_shape_is_shown() {
    for (input, detail) in [
        (json!(7), "7"),
        (json!("a b"), "a b"),
        (json!([1]), "[\n  1\n]"),
    ] {
        let question = card("any", &json!({"kind": "fetch", "rawInput": input}));

        assert_eq!(question.message.as_deref(), Some("wants to use fetch:"));
        assert_eq!(question.detail.as_deref(), Some(detail));
    }
}

#[test]
fn a_folder_is_named_only_where_the_agent_names_it() {
    let cases = [
        (
            "gemini-cli",
            "[current working directory /work]",
            Some("/work"),
        ),
        (
            "gemini-cli",
            "[in prod] (Tidy up) [background]",
            Some("/work/prod"),
        ),
        ("gemini-cli", "[in a] (b] (Tidy up)", None),
        ("any", "[in prod]", None),
    ];

    for (program, words, folder) in cases {
        let call = json!({"kind": "execute", "title": "ls", "content": text(words)});

        assert_eq!(
            call_of(card(program, &call)).cwd.as_deref(),
            folder,
            "{words}"
        );
    }
}

#[test]
fn an_earlier_folder_counts_only_if_it_came_with_the_command() {
    let cases = [
        (
            json!({"command": "ls", "workdir": "sub"}),
            Some("/work/sub"),
        ),
        (json!({"cwd": "/work"}), None),
    ];

    for (input, folder) in cases {
        let mut peer = prompted("OpenCode");
        let earlier = json!({"toolCallId": "c", "kind": "execute", "rawInput": input});

        update(&mut peer, "tool_call", earlier);
        ask(
            &mut peer,
            &json!({"toolCallId": "c", "rawInput": {"command": "ls"}}),
        );

        assert_eq!(call_of(peer.pause()).cwd.as_deref(), folder);
    }
}

#[test]
fn an_option_says_how_far_it_reaches_and_keeps_its_name() {
    let mut peer = prompted("gemini-cli");
    let always = "Always (all edits, and all web fetches)";

    ask(&mut peer, &json!({"kind": "edit"}));
    peer.choose(always);

    assert_eq!(peer.pause().options, ["Allow (once)", always]);
    assert_eq!(peer.pause().option_aliases["Always"], always);
    assert_eq!(
        peer.last_sent()["result"]["outcome"]["optionId"],
        "proceed_always"
    );
}

#[test]
fn options_of_one_name_can_be_told_apart() {
    let mut peer = prompted("any");
    let option = |id| json!({"optionId": id, "name": "Allow once", "kind": "allow_once"});

    ask_with(&mut peer, &json!({}), &json!([option("a"), option("b")]));
    peer.choose("Allow once [b]");

    assert_eq!(peer.last_sent()["result"]["outcome"]["optionId"], "b");
}

#[test]
fn a_resume_that_fits_no_option_is_a_denial() {
    let mut peer = prompted("any");

    ask_with(&mut peer, &json!({"kind": "edit"}), &json!([]));
    peer.answer_with_note(Decision::Resume, "Yes.");
    stop(&mut peer, "end_turn");
    stop(&mut peer, "end_turn");

    assert_eq!(peer.result().denied, ["edit"]);
}

#[test]
fn an_elicitation_is_a_pause() {
    let mut peer = prompted("any");
    let schema = json!({"type": "object", "properties": {"to": {"enum": ["test", "prod"]}}});
    let params = json!({"mode": "form", "message": "Where to?", "requestedSchema": schema});

    peer.write(&json!({"id": 5, "method": "elicitation/create", "params": params}));
    peer.choose("test");

    assert_eq!(peer.pause().message.as_deref(), Some("asks: Where to?"));
    assert_eq!(
        peer.last_sent()["result"],
        json!({"action": "accept", "content": {"to": "test"}})
    );
}
