use std::fs;
use std::process;
use std::time::SystemTime;

use serde_json::{Value, json};
use tempfile::TempDir;

use super::{SessionFollower, SessionPlace};
use crate::config::{self, AgentSpec};
use crate::model::{Environment, HandWork, Protocol, Recipe};

/// A home in which one program keeps its sessions.
struct ProgramHome {
    protocol: Protocol,
    folder: TempDir,
}

impl ProgramHome {
    fn of(protocol: Protocol) -> Self {
        let folder = tempfile::tempdir().unwrap();

        Self { protocol, folder }
    }

    fn write(&self, name: &str, lines: &[Value]) {
        let path = self.folder.path().join(name);
        let lines: Vec<String> = lines.iter().map(Value::to_string).collect();

        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, lines.join("\n")).unwrap();
    }

    fn place(&self) -> SessionPlace {
        let env = Environment::from([("HOME".into(), self.folder.path().display().to_string())]);
        let recipe = Recipe {
            protocol: self.protocol,
            cwd: self.folder.path().into(),
            ..Recipe::default()
        };
        let spec = AgentSpec::for_run("a".into(), config::request_of(&recipe, env.clone()));

        SessionPlace::of(spec.unwrap().own_task().unwrap(), &env).unwrap()
    }

    fn follow(&self, session: &str) -> SessionFollower {
        SessionFollower::new(self.place(), session.into(), SystemTime::UNIX_EPOCH)
    }

    /// Lists this process as a Claude Code that has the session open.
    fn open_in_claude(&self, session: &str) {
        let entry = json!({"pid": process::id(), "sessionId": session});

        self.write(".claude/sessions/1.json", &[entry]);
    }
}

fn reply(text: &str) -> Value {
    json!({"message": {"role": "assistant", "content": [{"type": "text", "text": text}]}})
}

fn work(session: &str, last_message: &str) -> HandWork {
    HandWork {
        session: session.into(),
        last_message: last_message.into(),
    }
}

#[test]
fn only_a_live_process_in_claude_codes_list_is_a_writer() {
    let home = ProgramHome::of(Protocol::Claude);
    let writer_of = |session: &str| home.place().writer_of(&session.into(), SystemTime::now());

    home.open_in_claude("open");
    home.write(
        ".claude/sessions/2.json",
        &[json!({"pid": i32::MAX, "sessionId": "left"})],
    );
    home.write(".claude/sessions/3.json", &[json!("rubbish")]);

    assert_eq!(writer_of("open"), Some(process::id()));
    assert_eq!(writer_of("left"), None);
}

#[test]
fn a_terminal_is_followed_into_a_new_session_but_not_into_anothers() {
    let home = ProgramHome::of(Protocol::Claude);
    let mut follower = home.follow("first");

    for session in ["first", "cleared"] {
        home.open_in_claude(session);
        follower.look();
    }
    home.write(
        ".claude/projects/p/cleared.jsonl",
        &[reply("One"), reply("Two"), json!(7)],
    );
    home.write(".claude/projects/p/other.jsonl", &[reply("Not ours")]);

    assert!(follower.is_still_open());
    assert_eq!(follower.finish(), [work("cleared", "Two")]);
}

#[test]
fn a_new_session_beside_the_first_may_be_the_terminals() {
    let home = ProgramHome::of(Protocol::Pi);
    let header = |id: &str| json!({"id": id, "timestamp": "2026-01-05T00:00:00Z"});

    home.write(".pi/agent/sessions/p/1_first.jsonl", &[header("first")]);
    home.write(
        ".pi/agent/sessions/p/2_new.jsonl",
        &[header("new"), reply("Hello")],
    );

    assert_eq!(home.follow("first").finish(), [work("new", "Hello")]);
}
