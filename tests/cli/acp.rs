//! An ACP agent that is a shell script.

use serde_json::{Value, json};

use crate::support::*;

#[test]
fn a_form_is_filled_in_by_editing_its_input() {
    let schema = json!({
        "type": "object",
        "properties": {"replicas": {"type": "integer"}},
        "required": ["replicas"],
    });
    let form = json!({"mode": "form", "message": "How many?", "requestedSchema": schema});
    let replies = [
        json!({"id": 1, "result": {"protocolVersion": 1}}),
        json!({"id": 2, "result": {"sessionId": "s"}}),
        json!({"id": 0, "method": "elicitation/create", "params": form}),
    ];
    let script = replies.map(|frame| format!("read -r line; {}\n", say(frame)));

    let home = Home::new();
    home.write("agent.sh", script.concat() + "head -n 1 > answer.json\n");
    home.ok("run acp Deploy --detach -- sh agent.sh");
    home.wait("/pauses/0/state", "open");
    home.ok(r#"resume 1 --input '{"replicas": 3}'"#);

    let answer: Value = serde_json::from_str(&home.lines("answer.json", 1)[0]).unwrap();
    assert_eq!(
        answer["result"],
        json!({"action": "accept", "content": {"replicas": 3}})
    );
}
