//! A program that speaks Claude Code's protocol, and never says when it is idle.

use crate::support::*;

fn tasks(tasks: Value) -> String {
    say(json!({"type": "system", "subtype": "background_tasks_changed", "tasks": tasks}))
}

#[test]
fn a_run_ends_though_no_turn_follows_its_sub_agent() {
    let script = [
        "read prompt".into(),
        tasks(json!([{"task_id": "t", "task_type": "local_agent"}])),
        say(json!({"type": "result", "is_error": false, "result": "started"})),
        tasks(json!([])),
        format!(
            "while sleep 0.2; do {}; done &",
            say(json!({"type": "keep_alive"}))
        ),
        "cat; kill $!".into(),
    ];
    let home = Home::agent(&script.join("\n"), "protocol = 'claude'\nprompt = 'go'");

    let status = home.wait("/runs/0/ended_by", "exit");

    assert_eq!(status["runs"][0]["ok"], true);
    assert_eq!(status["runs"][0]["summary"], "started");
}
