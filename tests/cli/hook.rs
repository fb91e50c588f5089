//! Claude Code's hook, called as Claude Code calls it.

use std::process::Child;

use crate::support::*;

/// A session of Claude Code in /app.
struct Session<'a> {
    home: &'a Home,
    id: &'static str,
    /// What its hook's command line begins with.
    variables: String,
}

impl<'a> Session<'a> {
    fn new(home: &'a Home, id: &'static str) -> Self {
        let variables = String::new();

        Self {
            home,
            id,
            variables,
        }
    }

    fn in_process(home: &'a Home, id: &'static str, pid: u32) -> Self {
        Self {
            variables: format!("CLAUDE_CODE_SESSION_ID={id} CLAUDE_PID={pid}"),
            ..Self::new(home, id)
        }
    }

    /// Starts the hook for an event of the call `ls`, with these fields laid over the frame.
    fn start(&self, event: &str, fields: Value) -> Child {
        let mut frame = json!({
            "hook_event_name": event,
            "session_id": self.id,
            "cwd": "/app",
            "transcript_path": self.home.path("log.jsonl"),
            "tool_name": "Bash",
            "tool_input": {"command": "ls"},
            "tool_use_id": "t1",
        });
        for (name, value) in fields.as_object().unwrap() {
            frame[name] = value.clone();
        }

        let line = format!("{} | {} dogwatch hook claude", say(frame), self.variables);
        self.home.spawn(&line)
    }

    /// Runs the hook, and returns what it printed.
    fn tell_with(&self, event: &str, fields: Value) -> String {
        Ran::from(self.start(event, fields)).out
    }

    fn tell(&self, event: &str) -> String {
        self.tell_with(event, json!({}))
    }

    /// Raises the home's first pause.
    fn ask(&self, fields: Value) -> Child {
        self.tell_with("PreToolUse", fields.clone());

        let asking = self.start("PermissionRequest", fields);
        self.home.wait("/pauses/0/state", "open");
        asking
    }
}

fn status_at(home: &Home, pointer: &str) -> Value {
    home.json("status").pointer(pointer).unwrap().clone()
}

fn names(home: &Home) -> Vec<Value> {
    let agents = status_at(home, "/agents");

    let mut names: Vec<Value> = Vec::new();
    for agent in agents.as_array().unwrap() {
        names.push(agent["name"].clone());
    }

    names.sort_by_key(Value::to_string);
    names
}

fn was_ever_delivered(home: &Home) -> bool {
    home.events().iter().any(|it| it["state"] == "delivered")
}

#[test]
fn a_session_is_one_agent_wherever_it_goes_and_frees_its_name_when_it_ends() {
    let home = Home::up("");
    let [first, second, third] = ["a", "b", "c"].map(|id| Session::new(&home, id));

    first.tell("PreToolUse");
    first.tell_with("PostToolUse", json!({"cwd": "/app/src"}));
    assert_eq!(names(&home), ["claude-app"]);

    second.tell("PreToolUse");
    assert_eq!(names(&home), ["claude-app", "claude-app-2"]);

    first.tell("SessionEnd");
    second.tell("PostToolUse");
    let asking = third.ask(json!({}));

    assert_eq!(status_at(&home, "/pauses/0/agent"), "claude-app");
    assert_eq!(names(&home), ["claude-app", "claude-app-2"]);

    home.ok("cancel 1");
    assert!(Ran::from(asking).out.contains("deny"));
}

#[test]
fn sessions_that_begin_at_once_get_a_name_each() {
    let home = Home::up("");

    let calls = ["a", "b", "c", "d"].map(|id| Session::new(&home, id).start("Stop", json!({})));
    drop(calls.map(Ran::from));

    assert_eq!(names(&home).len(), 4);
}

#[test]
fn a_killed_session_loses_its_prompt_its_run_and_its_name() {
    let home = Home::up("");
    let mut claude = home.command("sleep").arg("600").spawn().unwrap();
    let asking = Session::in_process(&home, "a", claude.id()).ask(json!({}));

    claude.kill().unwrap();
    claude.wait().unwrap();
    assert_eq!(Ran::from(asking).out, "");
    assert_eq!(status_at(&home, "/pauses/0/state"), "withdrawn");

    Session::new(&home, "b").tell("PreToolUse");

    let runs = status_at(&home, "/runs");
    let runs = runs.as_array().unwrap();
    let has_ended = |session: &str| {
        let run = runs.iter().find(|run| run["session"] == session).unwrap();

        !run["ended_at"].is_null()
    };
    assert_eq!(names(&home), ["claude-app"]);
    assert!(has_ended("a"));
    assert!(!has_ended("b"));
}

#[test]
fn a_sub_agents_prompt_and_the_run_outlast_the_main_agents_stop() {
    let home = Home::up("");
    let session = Session::new(&home, "a");
    let asking = session.ask(json!({"agent_id": "a1"}));

    session.tell_with("Stop", json!({"background_tasks": [{"type": "subagent"}]}));
    session.tell_with("Notification", json!({"notification_type": "idle_prompt"}));

    assert_eq!(status_at(&home, "/runs/0/ended_at"), Value::Null);
    home.ok("resume 1");
    assert!(Ran::from(asking).out.contains("allow"));
    assert_eq!(status_at(&home, "/pauses/0/state"), "delivered");
}

#[test]
fn a_cancel_is_delivered_once_the_turn_goes_on_without_the_call() {
    let home = Home::up("");
    let session = Session::new(&home, "a");
    let asking = session.ask(json!({}));

    home.ok("cancel 1");
    assert!(Ran::from(asking).out.contains("deny"));
    assert_eq!(status_at(&home, "/pauses/0/state"), "answered");

    session.tell("Stop");
    assert_eq!(status_at(&home, "/pauses/0/state"), "delivered");
}

#[test]
fn a_cancel_of_a_call_that_ran_is_never_delivered() {
    let home = Home::up("");
    let session = Session::new(&home, "a");
    let asking = session.ask(json!({}));

    home.ok("cancel 1");
    assert_eq!(Ran::from(asking).code, 0);
    session.tell_with("PostToolUse", json!({"tool_input": {"command": "ls -l"}}));
    session.tell("Stop");

    assert_eq!(status_at(&home, "/pauses/0/state"), "withdrawn");
    assert!(!was_ever_delivered(&home));
}

#[test]
fn a_prompt_is_withdrawn_once_the_log_shows_its_call_started() {
    let home = Home::up("");
    let started = format!("{}\n", json!({"type": "call-started", "toolUseId": "t1"}));
    home.write("log.jsonl", &started);
    let asking = Session::new(&home, "a").ask(json!({}));

    home.write("log.jsonl", started.repeat(2));

    assert_eq!(Ran::from(asking).out, "");
    home.run("cancel 1").fails(1, "withdrawn");
}

#[test]
fn an_answer_that_comes_after_the_terminals_is_not_passed_on() {
    let home = Home::up("");
    let asking = Session::new(&home, "a").ask(json!({}));
    let refusal = json!([{"type": "tool_result", "tool_use_id": "t1", "is_error": true}]);
    let record = json!({"type": "user", "message": {"content": refusal}});

    home.write("log.jsonl", format!("{record}\n"));
    home.run("resume 1");

    assert_eq!(Ran::from(asking).out, "");
    assert_eq!(status_at(&home, "/pauses/0/state"), "withdrawn");
    assert!(!was_ever_delivered(&home));
}

#[test]
fn a_note_on_a_resume_is_told_once_to_the_thread_that_asked() {
    let home = Home::up("");
    let session = Session::new(&home, "a");
    let asking = session.ask(json!({}));

    home.ok("resume 1 --note carefully");
    assert!(Ran::from(asking).out.contains("allow"));

    let to_sub_agent = session.tell_with("PostToolUse", json!({"agent_id": "a1"}));
    assert_eq!(to_sub_agent, "");
    assert!(session.tell("PostToolUse").contains("carefully"));
    assert_eq!(session.tell("PostToolUse"), "");
}

#[test]
fn an_answer_is_not_delivered_if_a_later_question_is_cancelled() {
    let home = Home::up("");
    let questions = json!([{"question": "Which?"}, {"question": "Why?"}]);
    let call = json!({"tool_name": "AskUserQuestion", "tool_input": {"questions": questions}});
    let asking = Session::new(&home, "a").ask(call);

    home.ok("resume 1 --note This");
    home.wait("/pauses/1/state", "open");
    home.ok("cancel 2");

    assert!(Ran::from(asking).out.contains("deny"));
    assert_eq!(status_at(&home, "/pauses/0/state"), "withdrawn");
}

#[test]
fn a_damaged_file_of_sessions_is_begun_again() {
    let home = Home::up("");
    home.write("state/hook-sessions.json", "{".repeat(9_000));

    Session::new(&home, "a").tell("Stop");
    Session::new(&home, "b").tell("Stop");

    assert_eq!(names(&home), ["claude-app", "claude-app-2"]);
}
