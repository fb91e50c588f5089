//! Orders of frames that the real Claude Code seldom sends, and those of older ones.

use std::time::Duration;

use serde_json::{Value, json};

use crate::model::{Amount, Answer, Body, Decision, Fault, Outcome, Protocol, Question};
use crate::protocol::{Conversation, Setup};

/// A Claude that we have started in /shop, and prompted.
struct Talk(Conversation);

impl Talk {
    fn begin() -> Self {
        let setup = Setup {
            cwd: "/shop".into(),
            ..Setup::default()
        };
        let mut talk = Self(Conversation::new(Protocol::Claude, setup));

        talk.0.say("go");
        talk.hear([init()]);

        talk
    }

    /// One of today's, whose result will close its input, and that has left a shell running.
    fn leaving_a_shell() -> Self {
        let setup = Setup {
            cwd: "/shop".into(),
            linger: Some(Duration::from_secs(30)),
            ..Setup::default()
        };
        let mut talk = Self(Conversation::new(Protocol::Claude, setup));

        talk.0.say("go");
        let prompt = talk.0.out.sends[0].clone();
        talk.hear([lifecycle(&prompt, "started"), init()]);
        talk.hear([tasks(&["local_bash"]), result("first"), state("idle")]);

        talk
    }

    /// A subscription that has restarted, with the last pause that this frame raised still open.
    fn restarted_after(frame: Value) -> Self {
        let subscribe = || Self(Conversation::new(Protocol::Claude, Setup::default()));

        let mut earlier = subscribe();
        earlier.hear([frame]);

        let mut talk = subscribe();
        talk.0.recall(earlier.last_pause());

        talk
    }

    fn last_reply(&self) -> &Value {
        &self.0.out.sends.last().unwrap()["response"]["response"]
    }

    fn hear(&mut self, frames: impl IntoIterator<Item = Value>) {
        for frame in frames {
            self.0.line(frame.to_string().as_bytes());
        }
    }

    fn bodies(&self) -> impl Iterator<Item = &Body> {
        self.0.out.events.iter().map(|event| &event.body)
    }

    fn outcomes(&self) -> Vec<&Outcome> {
        let outcomes = self.bodies().filter_map(|body| match body {
            Body::Result(outcome) => Some(&**outcome),
            _ => None,
        });

        outcomes.collect()
    }

    fn summaries(&self) -> Vec<&str> {
        let outcomes = self.outcomes().into_iter();

        outcomes.filter_map(|it| it.summary.as_deref()).collect()
    }

    fn last_pause(&self) -> &Question {
        let pauses = self.bodies().filter_map(|body| match body {
            Body::Pause(question) => Some(&**question),
            _ => None,
        });

        pauses.last().unwrap()
    }

    fn withdrawn(&self) -> Vec<&Value> {
        let tokens = self.bodies().filter_map(|body| match body {
            Body::PauseClosed { resume_token } => Some(resume_token),
            _ => None,
        });

        tokens.collect()
    }

    /// Has Claude ask to run a command, and returns the folder on its card.
    fn folder_for(&mut self, id: &str, command: &str) -> Option<String> {
        self.hear([bash(id, command), ask(id, command)]);

        self.last_pause().tool_call.as_ref().unwrap().cwd.clone()
    }
}

fn system(subtype: &str, mut fields: Value) -> Value {
    fields["type"] = "system".into();
    fields["subtype"] = subtype.into();

    fields
}

fn init() -> Value {
    system("init", json!({"cwd": "/shop", "session_id": "s1"}))
}

fn state(state: &str) -> Value {
    system("session_state_changed", json!({"state": state}))
}

fn tasks(types: &[&str]) -> Value {
    let tasks = types
        .iter()
        .map(|it| json!({"task_id": it, "task_type": it}));

    system(
        "background_tasks_changed",
        json!({"tasks": tasks.collect::<Vec<_>>()}),
    )
}

fn result(text: &str) -> Value {
    json!({"type": "result", "subtype": "success", "is_error": false, "result": text})
}

fn bash(id: &str, command: &str) -> Value {
    let call = json!({"type": "tool_use", "id": id, "name": "Bash", "input": {"command": command}});

    json!({"type": "assistant", "message": {"content": [call]}})
}

fn ask(id: &str, command: &str) -> Value {
    let request = json!({
        "subtype": "can_use_tool",
        "tool_name": "Bash",
        "tool_use_id": id,
        "input": {"command": command},
    });

    json!({"type": "control_request", "request_id": id, "request": request})
}

fn sub_agent_asks(id: &str) -> Value {
    let mut frame = ask(id, "make");
    frame["request"]["agent_id"] = "a1".into();

    frame
}

fn lifecycle(prompt: &Value, state: &str) -> Value {
    json!({"type": "command_lifecycle", "command_uuid": prompt["uuid"], "state": state})
}

const NONE: [&str; 0] = [];

#[test]
fn the_last_result_before_idle_is_the_runs() {
    let mut talk = Talk::begin();

    talk.hear([state("running"), result("first"), init(), result("last")]);
    assert_eq!(talk.summaries(), NONE);
    assert!(!talk.0.awaits_lull());

    talk.hear([state("idle")]);
    assert_eq!(talk.summaries(), ["last"]);
}

#[test]
fn without_states_a_run_waits_for_agents_and_workflows_but_not_for_shells() {
    for kind in ["local_agent", "local_workflow"] {
        let mut talk = Talk::begin();

        talk.hear([tasks(&[kind, "local_bash"]), result("first")]);
        assert!(!talk.0.awaits_lull());

        talk.hear([tasks(&["local_bash"]), init(), result("last")]);
        assert_eq!(talk.summaries(), ["last"]);
    }
}

#[test]
fn without_a_list_tasks_are_followed_from_start_to_end() {
    let task = json!({"task_id": "t", "task_type": "local_agent"});
    let mut talk = Talk::begin();

    talk.hear([system("task_started", task.clone()), result("first")]);
    talk.hear([system("task_notification", task), init(), result("last")]);

    assert_eq!(talk.summaries(), ["last"]);
}

#[test]
fn idle_with_a_sub_agent_still_listed_is_not_the_end() {
    let mut talk = Talk::begin();

    talk.hear([tasks(&["local_agent"]), result("first"), state("idle")]);

    assert_eq!(talk.summaries(), NONE);
}

#[test]
fn a_turn_that_never_follows_is_given_up_at_a_lull() {
    let mut talk = Talk::begin();

    talk.hear([tasks(&["local_agent"]), tasks(&[]), result("only")]);
    assert_eq!(talk.summaries(), NONE);

    talk.0.lull();
    assert_eq!(talk.summaries(), ["only"]);
    assert!(!talk.0.awaits_lull());
}

#[test]
fn an_exit_with_a_sub_agent_at_work_is_no_success() {
    let mut talk = Talk::begin();

    talk.hear([tasks(&["local_agent"]), result("started it")]);
    talk.0.end();

    assert_eq!(talk.summaries(), NONE);
}

#[test]
fn an_exit_before_idle_keeps_the_result() {
    let mut talk = Talk::begin();

    talk.hear([state("running"), result("done")]);
    talk.0.end();

    assert_eq!(talk.summaries(), ["done"]);
}

#[test]
fn an_interrupt_that_ends_only_sub_agents_is_no_success() {
    let mut talk = Talk::begin();

    talk.hear([state("running"), tasks(&["local_agent"]), result("started")]);
    talk.0.interrupt();
    talk.hear([tasks(&[]), state("idle")]);

    assert_eq!(talk.outcomes()[0].fault, Some(Fault::Interrupted));
}

#[test]
fn a_sub_agents_bad_end_stands_unless_a_turn_follows_it() {
    for status in ["failed", "stopped"] {
        let end = json!({"task_id": "local_agent", "status": status});
        let so_far = [
            state("running"),
            tasks(&["local_agent"]),
            result("started"),
            system("task_notification", end),
        ];

        let mut unheard = Talk::begin();
        unheard.hear(so_far.clone());
        unheard.hear([state("idle")]);
        assert!(!unheard.outcomes()[0].ok, "{status}");

        let mut heard = Talk::begin();
        heard.hear(so_far);
        heard.hear([init(), result("did it myself"), state("idle")]);
        assert!(heard.outcomes()[0].ok, "{status}");
    }
}

#[test]
fn a_say_that_crosses_idle_in_the_pipe_gets_its_turn() {
    let mut talk = Talk::begin();

    talk.0.say("and the docs");
    let said = talk.0.out.sends.pop().unwrap();

    talk.hear([state("running"), result("first"), state("idle")]);
    talk.hear([state("running"), lifecycle(&said, "started"), init()]);
    talk.hear([result("last"), state("idle")]);

    assert_eq!(talk.summaries(), ["last"]);
}

#[test]
fn a_say_that_joined_the_turn_holds_nothing_up() {
    let mut talk = Talk::begin();

    talk.0.say("and the docs");
    let said = talk.0.out.sends.pop().unwrap();
    talk.hear([lifecycle(&said, "started"), result("both")]);

    assert_eq!(talk.summaries(), ["both"]);
}

#[test]
fn a_result_withdraws_only_the_main_agents_prompt() {
    let mut talk = Talk::begin();

    talk.hear([ask("main", "make"), sub_agent_asks("sub"), result("first")]);
    assert_eq!(talk.withdrawn(), ["main"]);
    assert_eq!(talk.summaries(), NONE);
    assert!(!talk.0.awaits_lull());

    talk.hear([json!({"type": "control_cancel_request", "request_id": "sub"})]);
    assert_eq!(talk.withdrawn(), ["main", "sub"]);
}

#[test]
fn a_prompt_has_the_thread_of_its_call() {
    let mut call = bash("c", "make");
    call["parent_tool_use_id"] = "toolu_1".into();
    let mut talk = Talk::begin();

    talk.hear([call, sub_agent_asks("c"), bash("d", "ls")]);

    let events = talk.0.out.events.iter();
    let threads: Vec<_> = events.map(|event| event.thread.as_deref()).collect();
    assert_eq!(threads, [None, Some("toolu_1"), Some("toolu_1"), None]);
}

#[test]
fn the_denials_of_every_turn_are_named() {
    let mut first = result("first");
    first["permission_denials"] = json!([{"tool_name": "Edit", "tool_use_id": "e"}]);
    let denied = json!({"tool_name": "Bash", "tool_use_id": "b"});
    let dialog = json!({"subtype": "request_user_dialog"});
    let mut talk = Talk::begin();

    talk.hear([state("running"), first, system("permission_denied", denied)]);
    talk.hear([json!({"type": "control_request", "request_id": 1, "request": dialog})]);
    talk.hear([init(), result("last"), state("idle")]);

    assert_eq!(
        talk.outcomes()[0].denied,
        ["Bash", "Edit", "request_user_dialog"]
    );
}

#[test]
fn without_the_hook_no_folder_is_named_once_the_shell_may_have_moved() {
    let moves = [
        "cd prod",
        "ls&&cd prod",
        "pushd x",
        "true; . ./env",
        "'cd' x",
    ];

    for command in moves {
        let mut talk = Talk::begin();

        assert_eq!(talk.folder_for("a", "git add .").unwrap(), "/shop");
        assert_eq!(talk.folder_for("b", command).unwrap(), "/shop");
        assert_eq!(talk.folder_for("c", "rm -r data"), None, "{command}");
    }
}

#[test]
fn an_edited_command_can_move_the_shell_too() {
    let edited = Answer {
        input: Some(json!({"command": "cd prod"})),
        ..Answer::plain(Decision::Resume)
    };
    let mut talk = Talk::begin();

    talk.folder_for("a", "make");
    talk.0.answer(&"a".into(), &edited);

    assert_eq!(talk.folder_for("b", "rm -r data"), None);
}

#[test]
fn a_program_that_acknowledges_no_prompt_is_asked_nothing() {
    let servers = json!({"mcp_servers": [{"name": "db", "status": "failed"}]});
    let mut talk = Talk::begin();

    talk.hear([state("running"), system("init", servers), result("done")]);

    assert_eq!(talk.0.out.sends.len(), 1);
}

#[test]
fn only_real_work_is_work() {
    let stream = |kind: &str| json!({"type": "stream_event", "event": {"type": kind}});
    let progress = system(
        "task_progress",
        json!({"task_id": "w", "usage": {"total_tokens": 9}}),
    );

    for frame in [stream("content_block_delta"), progress.clone()] {
        let mut talk = Talk::begin();

        talk.hear([frame.clone()]);
        assert!(talk.0.out.is_at_work, "{frame}");
    }

    let mut talk = Talk::begin();
    talk.hear([progress.clone()]);
    talk.0.out.is_at_work = false;
    talk.0.out.events.clear();

    talk.hear([progress, stream("ping"), state("running")]);
    talk.hear([system("status", json!({"status": "requesting"}))]);
    talk.hear([
        json!({"type": "tool_progress"}),
        json!({"type": "keep_alive"}),
    ]);

    assert!(!talk.0.out.is_at_work);
    assert_eq!(talk.0.out.events, []);
}

#[test]
fn an_errors_kind_comes_before_its_words() {
    let cases = [
        ("billing_error", "rate limit", Some(Fault::OutOfCredit)),
        ("server_error", "api key", Some(Fault::ProviderDown)),
        ("rate_limit", "wait", Some(Fault::RateLimit)),
        ("cloud_credential_error", "no", Some(Fault::Auth)),
        ("invalid_request", "no field `rate limit`", None),
        ("unknown", "usage limit reached", Some(Fault::RateLimit)),
    ];

    for (kind, text, fault) in cases {
        let mut talk = Talk::begin();

        talk.hear([
            json!({"type": "assistant", "error": kind, "message": {"model": "<synthetic>"}}),
            json!({"type": "result", "is_error": true, "result": text}),
        ]);

        assert_eq!(talk.outcomes()[0].fault, fault, "{kind}");
    }
}

#[test]
fn a_turn_that_was_stopped_short_is_no_success() {
    for reason in ["hook_stopped", "tool_deferred", "aborted_streaming"] {
        let mut stopped = result("so far");
        stopped["terminal_reason"] = reason.into();
        let mut talk = Talk::begin();

        talk.hear([stopped]);

        assert!(!talk.outcomes()[0].ok, "{reason}");
    }
}

#[test]
fn a_retry_gives_its_delay_and_its_limits_reset() {
    let retry = json!({
        "error": "rate_limit",
        "retry_delay_ms": 90_000,
        "usage_limit": {"resets_at": 1_800_000_000},
    });
    let mut talk = Talk::begin();

    talk.hear([
        system("api_retry", retry),
        json!({"type": "result", "is_error": true, "api_error_status": 429}),
    ]);

    let Some(Body::ModelError(error)) = talk.bodies().nth(1) else {
        panic!("no retry in {:?}", talk.0.out.events);
    };
    assert_eq!(error.retry_after, Some(Amount::whole(90)));
    assert_eq!(
        talk.outcomes()[0].resets_at.unwrap().timestamp(),
        1_800_000_000
    );
}

#[test]
fn a_window_is_read_from_the_short_form_too() {
    let cases = [
        (
            json!({"rateLimitType": "seven_day", "utilization": 0.29}),
            29,
        ),
        (
            json!({"rateLimitType": "seven_day", "status": "rejected"}),
            100,
        ),
    ];

    for (limit, percent) in cases {
        let mut talk = Talk::begin();

        talk.hear([json!({"type": "rate_limit_event", "rate_limit_info": limit})]);

        let Some(Body::Budget(budget)) = talk.bodies().last() else {
            panic!("no budget in {:?}", talk.0.out.events);
        };
        assert_eq!(budget.name, "claude plan");
        assert_eq!(budget.window.as_deref(), Some("week"));
        assert_eq!(budget.used, Some(Amount::whole(percent)));
    }
}

#[test]
fn a_limit_that_refuses_it_explains_a_failure_of_no_stated_kind() {
    for (is_using_overage, fault) in [(false, Some(Fault::RateLimit)), (true, None)] {
        let limit = json!({"status": "rejected", "isUsingOverage": is_using_overage});
        let mut talk = Talk::begin();

        talk.hear([
            json!({"type": "rate_limit_event", "rate_limit_info": limit}),
            json!({"type": "result", "is_error": true, "result": "Come back later"}),
        ]);

        assert_eq!(talk.outcomes()[0].fault, fault);
    }
}

#[test]
fn a_shell_that_ends_within_linger_gets_its_turn() {
    let mut talk = Talk::leaving_a_shell();
    assert_eq!(talk.0.lull_length(), Some(Duration::from_secs(30)));

    talk.hear([tasks(&[])]);
    assert_eq!(talk.summaries(), NONE);

    talk.hear([state("running"), init(), result("second"), state("idle")]);
    assert_eq!(talk.summaries(), ["second"]);
}

#[test]
fn a_shell_that_outlasts_linger_is_stopped() {
    let mut talk = Talk::leaving_a_shell();

    talk.0.lull();

    assert_eq!(talk.summaries(), ["first"]);
    assert_eq!(
        talk.0.out.sends.last().unwrap()["request"],
        json!({"subtype": "end_session"})
    );
}

fn mcp_server_asks() -> Value {
    let request = json!({"subtype": "elicitation", "mcp_server_name": "ops", "message": "Go?"});

    json!({"type": "control_request", "request_id": "e", "request": request})
}

#[test]
fn a_result_leaves_open_the_question_of_a_sub_agents_mcp_server() {
    let mut call = bash("c", "");
    call["message"]["content"][0]["name"] = "mcp__ops__deploy".into();
    call["parent_tool_use_id"] = "toolu_1".into();
    let mut talk = Talk::begin();

    talk.hear([call, mcp_server_asks(), result("first")]);
    talk.0.lull();

    assert!(talk.withdrawn().is_empty());
    assert_eq!(talk.summaries(), NONE);
}

#[test]
fn a_result_leaves_a_sub_agents_prompt_open_after_a_restart() {
    let mut talk = Talk::restarted_after(sub_agent_asks("sub"));

    talk.hear([result("first")]);

    assert!(talk.withdrawn().is_empty());
}

#[test]
fn a_grant_and_an_mcp_servers_question_outlive_a_restart() {
    let rules = json!([{"toolName": "Bash", "ruleContent": "make *"}]);
    let mut frame = ask("r", "make");
    frame["request"]["permission_suggestions"] =
        json!([{"type": "addRules", "behavior": "allow", "rules": rules}]);
    let granting = Answer {
        option: Some("allow for this session".into()),
        ..Answer::plain(Decision::Resume)
    };

    let mut talk = Talk::restarted_after(frame);
    talk.0.answer(&"r".into(), &granting);
    assert_eq!(talk.last_reply()["updatedPermissions"][0]["rules"], rules);

    let mut talk = Talk::restarted_after(mcp_server_asks());
    talk.0.answer(&"e".into(), &Answer::plain(Decision::Resume));
    assert_eq!(talk.last_reply()["action"], "accept");
}

#[test]
fn a_question_that_closed_before_a_restart_is_not_waited_for() {
    let mut frame = ask("q", "");
    frame["request"]["tool_name"] = "AskUserQuestion".into();
    frame["request"]["input"] = json!({"questions": [{"question": "A?"}, {"question": "B?"}]});
    let answer = Answer {
        note: Some("yes".into()),
        ..Answer::plain(Decision::Resume)
    };

    let mut talk = Talk::restarted_after(frame);
    talk.0.answer(&"q#1".into(), &answer);

    assert_eq!(
        talk.last_reply()["updatedInput"]["answers"],
        json!({"B?": "yes"})
    );
}

#[test]
fn a_prompt_that_is_cancelled_before_its_turn_ends_the_run() {
    let mut talk = Talk(Conversation::new(Protocol::Claude, Setup::default()));
    talk.0.say("go");
    let prompt = talk.0.out.sends[0].clone();

    talk.hear([lifecycle(&prompt, "cancelled"), state("idle")]);

    let [outcome] = talk.outcomes().try_into().unwrap();
    assert!(!outcome.ok);
}

#[test]
fn a_refusal_to_resume_does_not_pass_for_an_opened_session() {
    let setup = Setup {
        session: Some("s1".into()),
        ..Setup::default()
    };
    let mut talk = Talk(Conversation::new(Protocol::Claude, setup));
    let is_session = |body: &Body| matches!(body, Body::AgentSession { .. });

    talk.0.say("go");
    talk.hear([json!({"type": "result", "is_error": true, "session_id": "s1"})]);
    assert!(!talk.bodies().any(is_session));

    talk.hear([init()]);
    assert!(talk.bodies().any(is_session));
}
