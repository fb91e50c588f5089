use std::fs;
use std::path::PathBuf;

use serde_json::{Value, json};
use tempfile::TempDir;

use super::{FollowedSession, Resumption, SeenSession, SessionCatalog};
use crate::config::Prices;
use crate::model::{Amount, Body, Calendar, Event, Liveness, Span, Time, limits};
use crate::os;
use crate::probe::ProgramFolders;
use crate::protocol::SessionStore;
use crate::testing::fuzz::{QUICK_ROUNDS, for_each_round};

/// A program's folder, with no list of processes.
struct Shelf {
    folder: TempDir,
    catalog: SessionCatalog,
}

impl Shelf {
    fn of(store: SessionStore) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let catalog = SessionCatalog::new(ProgramFolders {
            store,
            home: folder.path().join("home"),
            logs: folder.path().to_owned(),
            archived_logs: None,
        });

        Self { folder, catalog }
    }

    fn write(&mut self, name: &str, records: &[Value]) -> PathBuf {
        let lines: String = records.iter().map(|it| format!("{it}\n")).collect();

        self.write_bytes(name, lines.as_bytes())
    }

    fn write_bytes(&mut self, name: &str, bytes: &[u8]) -> PathBuf {
        let path = self.folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, bytes).unwrap();

        self.catalog.refresh(&path);
        path
    }

    fn read(&mut self, session: &mut FollowedSession, id: &str) -> Vec<Event> {
        let seen = SeenSession {
            id: id.into(),
            liveness: Liveness::LastWritten,
            cwd: None,
            written_at: None,
        };

        session.read(&seen, &mut self.catalog, os::now()).events
    }
}

fn follow(resumption: Resumption) -> FollowedSession {
    FollowedSession::new(resumption, Prices::default(), Calendar::default())
}

fn at(minute: i64) -> Time {
    "2026-03-01T00:00:00Z".parse::<Time>().unwrap() + Span::minutes(minute)
}

/// A reply of Claude Code's in a session, which used 100 tokens. Its minute is also its id.
fn reply(session: &str, minute: i64) -> Value {
    let message = json!({
        "id": format!("m{minute}"),
        "model": "claude-sonnet-4-5",
        "content": [{"type": "text", "text": "On it."}],
        "usage": {"input_tokens": 90, "output_tokens": 10},
    });

    json!({"type": "assistant", "sessionId": session, "cwd": "/shop", "timestamp": at(minute), "message": message})
}

fn replies(session: &str, minutes: impl IntoIterator<Item = i64>) -> Vec<Value> {
    minutes.into_iter().map(|it| reply(session, it)).collect()
}

fn tokens<'a>(events: impl IntoIterator<Item = &'a Event>) -> Amount {
    let spent = |event: &Event| match &event.body {
        Body::Spend(spent) => spent.amount,
        _ => Amount::ZERO,
    };

    events.into_iter().map(spent).sum()
}

#[test]
fn a_session_is_taken_up_where_it_was_left_with_its_sub_agents() {
    let mut shelf = Shelf::of(SessionStore::Claude);
    shelf.write("s.jsonl", &replies("s", 0..2));
    let mut first = follow(Resumption::default());
    assert_eq!(tokens(&shelf.read(&mut first, "s")), Amount::whole(200));

    let mut helper = reply("s", 9);
    helper["isSidechain"] = true.into();
    helper["agentId"] = "h".into();
    shelf.write("s/subagents/agent-h.jsonl", &[helper]);
    shelf.write("s.jsonl", &replies("s", 0..3));

    let mut second = follow(Resumption {
        positions: first.positions(),
        supervised_until: None,
    });
    let events = shelf.read(&mut second, "s");

    assert_eq!(tokens(&events), Amount::whole(200));
    assert_eq!(events.last().unwrap().thread.as_deref(), Some("h"));
    assert_eq!(shelf.read(&mut second, "s"), []);
}

#[test]
fn what_one_of_our_own_agents_did_in_it_is_left_out() {
    let mut shelf = Shelf::of(SessionStore::Claude);
    let mut session = follow(Resumption {
        supervised_until: Some(at(1)),
        ..Resumption::default()
    });

    shelf.write("s.jsonl", &replies("s", 0..2));
    assert_eq!(shelf.read(&mut session, "s"), []);
    assert!(!session.has_own_work());

    shelf.write("s.jsonl", &replies("s", 0..3));
    assert_eq!(tokens(&shelf.read(&mut session, "s")), Amount::whole(100));
    assert!(session.has_own_work());
}

#[test]
fn a_log_that_is_written_anew_repeats_nothing() {
    let mut shelf = Shelf::of(SessionStore::Claude);
    let mut session = follow(Resumption::default());
    shelf.write("s.jsonl", &replies("s", 0..5));
    shelf.read(&mut session, "s");

    shelf.write("s.jsonl", &replies("s", [4, 5]));
    let events = shelf.read(&mut session, "s");

    let times: Vec<_> = events.iter().map(|event| event.ts).collect();
    assert_eq!(times, [Some(at(5)), Some(at(5))]);
}

#[test]
fn of_a_session_and_its_fork_only_one_pays_for_their_common_past() {
    let mut shelf = Shelf::of(SessionStore::Claude);
    shelf.write("a.jsonl", &replies("a", [0, 1, 2]));
    shelf.write("b.jsonl", &replies("b", [0, 1, 3]));

    let of_fork = shelf.read(&mut follow(Resumption::default()), "b");
    let of_original = shelf.read(&mut follow(Resumption::default()), "a");

    assert_eq!(tokens(&of_fork), Amount::whole(100));
    assert_eq!(tokens(&of_original), Amount::whole(300));
}

#[test]
fn a_long_past_is_shown_only_at_its_end_and_billed_whole_on_its_own_days() {
    let mut shelf = Shelf::of(SessionStore::Claude);
    shelf.write("s.jsonl", &replies("s", (0..900).map(|it| it * 4)));

    let events = shelf.read(&mut follow(Resumption::default()), "s");
    let on_day = |day: i64| {
        let range = Some(at(day * 1440))..Some(at((day + 1) * 1440));

        tokens(events.iter().filter(|event| range.contains(&event.ts)))
    };

    assert_eq!(events.len(), limits::CAUGHT_UP_EVENTS + 2);
    assert_eq!(
        [0, 1, 2].map(on_day),
        [36_000, 36_000, 18_000].map(Amount::whole)
    );
}

#[test]
fn geminis_old_document_tells_only_what_each_rewrite_adds() {
    let mut shelf = Shelf::of(SessionStore::Gemini);
    let mut session = follow(Resumption::default());
    let mut write_and_read = |count: i64| {
        let prompt = |it: i64| json!({"id": format!("m{it}"), "timestamp": at(it), "type": "user", "content": "Go"});
        let messages: Vec<Value> = (0..count).map(prompt).collect();

        let document = json!({"sessionId": "12345678-9", "startTime": at(0), "messages": messages});
        shelf.write("chats/session-12345678.json", &[document]);

        let events = shelf.read(&mut session, "12345678-9");
        events.iter().filter_map(Event::quoted_prompt).count()
    };

    assert_eq!(write_and_read(2), 2);
    assert_eq!(write_and_read(3), 1);
}

#[test]
fn a_session_goes_on_for_half_an_hour_by_its_records_and_not_by_its_files_date() {
    let mut shelf = Shelf::of(SessionStore::Claude);
    shelf.write("s.jsonl", &replies("s", [0]));

    assert_eq!(shelf.catalog.sessions(at(29)).len(), 1);
    assert_eq!(shelf.catalog.sessions(at(30)), []);
}

#[test]
fn fuzz_any_log_gives_events_that_can_be_stored() {
    let message = json!({"role": "assistant", "stopReason": "toolUse", "content": [{"type": "toolCall", "id": "c"}]});
    let patch =
        json!({"type": "custom_tool_call", "name": "apply_patch", "input": "*** Add File: a\n+é"});
    let records = [
        json!({"type": "session", "id": "s", "sessionId": "s", "cwd": "/", "timestamp": at(0)}),
        json!({"type": "session_meta", "timestamp": at(0), "payload": {"id": "s", "cwd": "/"}}),
        reply("s", 1),
        json!({"type": "message", "timestamp": at(2), "message": message}),
        json!({"type": "response_item", "timestamp": at(3), "payload": patch}),
        json!({"type": "gemini", "id": "g", "timestamp": at(4), "content": "Hm", "toolCalls": [{"status": "error"}]}),
    ];
    let mut told = 0;

    for_each_round(QUICK_ROUNDS, |mutator| {
        let mut shelf = Shelf::of(*mutator.pick(SessionStore::ALL));
        shelf.write_bytes("s.jsonl", &mutator.damage_log(&records));

        for event in shelf.read(&mut follow(Resumption::default()), "s") {
            assert_ne!(event.to_json(None, at(0)), "");
            told += 1;
        }
    });

    assert_ne!(told, 0);
}
