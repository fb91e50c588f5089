//! What each program's records count for, and which logs are known as theirs.

use serde_json::{Value, json};

use super::*;
use crate::model::{Amount, CacheWrites, Tokens};
use crate::protocol::SessionStore::{self, Claude, Codex, Gemini, Pi};
use crate::testing::recordings::{RecordedFrame, recordings};
use crate::testing::session_logs::*;

const LATER: &str = "2026-03-02T12:00:00.000Z";

fn read(store: SessionStore, records: &[Value]) -> (Vec<ModelReply>, LogIdentity) {
    let mut reader = ReplyReader::new(store);
    let mut replies = Vec::new();

    for record in records {
        replies.extend(reader.read(record.to_string().as_bytes()).unwrap());
    }

    (replies, reader.identity().clone())
}

fn replies(store: SessionStore, records: &[Value]) -> Vec<ModelReply> {
    read(store, records).0
}

/// Returns the output that is counted at each step through these logs.
fn outputs(store: SessionStore, logs: &[&[Value]]) -> Vec<u64> {
    let mut counted = CountedReplies::default();
    let all = logs.iter().flat_map(|log| replies(store, log));

    all.filter_map(|reply| counted.add(reply))
        .map(|part| part.tokens.output)
        .collect()
}

#[test]
fn every_program_gives_the_same_tokens_for_the_same_call() {
    let expected = Tokens {
        input: 1000,
        cached: 200,
        output: 50,
        ..Tokens::default()
    };

    for &store in SessionStore::ALL {
        let (replies, identity) = read(store, &short_log(store));

        assert_eq!(replies.len(), 1, "{store}");
        assert_eq!(replies[0].tokens, expected, "{store}");
        assert_eq!(identity.session, Some("s".into()), "{store}");
    }
}

#[test]
fn a_reply_that_comes_again_counts_only_for_its_growth() {
    let log = [5, 5, 50, 20].map(|output| claude_reply("m", NOON, output));

    assert_eq!(outputs(Claude, &[&log, &log]), [5, 45]);
}

#[test]
fn a_reply_nested_in_progress_is_the_same_as_in_its_own_file() {
    let reply = claude_reply("m", NOON, 50);
    let progress = json!({"type": "progress", "data": {"message": reply}});

    assert_eq!(replies(Claude, &[progress]), replies(Claude, &[reply]));
}

#[test]
fn claude_codes_own_messages_and_summaries_count_for_nothing() {
    let mut error = claude_reply("m", NOON, 50);
    error["message"]["model"] = json!("<synthetic>");
    let result = json!({"type": "user", "toolUseResult": error["message"]});
    let other = json!({"type": "new-kind", "message": "text", "data": [1]});

    assert_eq!(replies(Claude, &[error, result, other]), []);
}

#[test]
fn cache_writes_are_input_and_keep_their_lifetimes() {
    let mut reply = claude_reply("m", NOON, 50);
    reply["message"]["usage"]["cache_creation_input_tokens"] = json!(30);
    reply["message"]["usage"]["cache_creation"] = json!({"ephemeral_1h_input_tokens": 20});

    let tokens = replies(Claude, &[reply])[0].tokens;

    assert_eq!(tokens.input, 1030);
    assert_eq!(tokens.cache_writes, CacheWrites::split(30, 20));
}

#[test]
fn a_sub_agent_of_claude_code_names_its_parent() {
    let mut prompt = claude_prompt("s", "/app");
    prompt["isSidechain"] = json!(true);
    prompt["agentId"] = json!("a");

    let (_, identity) = read(Claude, &[prompt]);

    assert_eq!(identity.session, Some("a".into()));
    assert_eq!(identity.parent, Some("s".into()));
    assert!(identity.is_sub_agent);
}

#[test]
fn a_running_total_counts_only_when_it_changes_and_no_record_has() {
    let [first, second] = [1, 2].map(|replies| codex_count(replies, NOON));
    let old = [first.clone(), first.clone(), second];
    let new = [codex_usage_record("r"), first];

    assert_eq!(replies(Codex, &old).len(), 2);
    assert_eq!(replies(Codex, &new).len(), 1);
}

#[test]
fn equal_counts_are_one_reply_only_within_a_family() {
    let parent = [codex_meta("a", None), codex_count(1, NOON)];
    let stranger = [codex_meta("z", None), codex_count(1, NOON)];
    let grandchild = [
        codex_meta("c", Some("b")),
        codex_meta("b", Some("a")),
        codex_meta("a", None),
        codex_count(1, LATER),
    ];

    assert_eq!(outputs(Codex, &[&parent, &grandchild]), [50]);
    assert_eq!(outputs(Codex, &[&parent, &stranger]), [50, 50]);
}

#[test]
fn what_a_sub_agent_of_codex_copied_is_not_its_own() {
    let mut meta = codex_meta("b", Some("a"));
    meta["payload"]["subagent_history_start_ordinal"] = json!(2);

    let [mut copied, mut own] = ["r1", "r2"].map(codex_usage_record);
    copied["ordinal"] = json!(1);
    own["ordinal"] = json!(2);

    assert_eq!(replies(Codex, &[meta, copied, own]).len(), 1);
}

#[test]
fn an_entry_of_pis_is_known_by_its_id_and_its_time() {
    let log = [pi_reply("e", NOON, 0.25), pi_reply("e", LATER, 0.25)];

    assert_eq!(outputs(Pi, &[&log, &log]), [50, 50]);
}

#[test]
fn pis_own_dollars_count_unless_they_are_zero() {
    let replies = replies(Pi, &[pi_reply("a", NOON, 2.0), pi_reply("b", NOON, 0.0)]);

    assert_eq!(replies[0].dollars, Some(Amount::whole(2)));
    assert_eq!(replies[1].dollars, None);
}

#[test]
fn a_compaction_of_pis_used_the_sessions_model() {
    let reply = pi_reply("a", NOON, 0.25);
    let compaction =
        json!({"type": "compaction", "timestamp": LATER, "usage": reply["message"]["usage"]});

    assert_eq!(
        replies(Pi, &[reply, compaction])[1].model,
        Some("home-made".into())
    );
}

#[test]
fn a_long_record_is_read_if_it_has_a_reply() {
    for &store in SessionStore::ALL {
        let mut log = short_log(store);
        let mut long = log.last().unwrap().clone();

        if store == Codex {
            long = codex_count(2, NOON);
        }
        long["text"] = json!("x".repeat(1 << 20));
        log.push(long);

        assert_eq!(replies(store, &log).len(), 2, "{store}");
    }
}

#[test]
fn a_record_that_is_cut_after_a_brace_is_broken_even_if_it_has_no_tokens() {
    let mut reader = ReplyReader::new(Codex);
    reader
        .read(codex_count(1, NOON).to_string().as_bytes())
        .unwrap();

    let whole = json!({"type": "response_item", "payload": {"text": "x".repeat(200)}}).to_string();
    let cut = &whole.as_bytes()[..whole.len() - 1];

    assert_eq!(reader.read(whole.as_bytes()), Ok(None));
    assert_eq!(reader.read(cut), Err(BadRecord::Broken));
}

#[test]
fn a_broken_record_is_told_from_one_of_an_unknown_format() {
    let mut renamed = claude_reply("m", NOON, 50);
    renamed["message"]["usage"] = json!({"in": 1000, "out": 50});
    let undated = claude_reply("m", "noon", 50);

    let fault = |record: &str| ReplyReader::new(Claude).read(record.as_bytes()).err();

    assert_eq!(
        fault(r#"{"type":"assistant","mess"#),
        Some(BadRecord::Broken)
    );
    assert_eq!(fault("[]"), Some(BadRecord::Broken));
    assert_eq!(fault(&renamed.to_string()), Some(BadRecord::UnknownFormat));
    assert_eq!(fault(&undated.to_string()), Some(BadRecord::UnknownFormat));
}

#[test]
fn a_log_is_recognised_even_if_its_first_line_is_cut() {
    for &store in SessionStore::ALL {
        let log = format!("\u{feff}{}", lines(&short_log(store)));
        let cut = &log[..log.find('\n').unwrap() - 3];

        assert_eq!(recognise_session_log(log.as_bytes()), Some(store));
        assert_eq!(recognise_session_log(cut.as_bytes()), Some(store));
    }

    let document = format!("{:#}", gemini_header());
    assert_eq!(recognise_session_log(document.as_bytes()), Some(Gemini));
}

#[test]
fn our_own_events_and_pis_printed_ones_are_not_a_sessions_log() {
    let ours = json!({"ts": NOON, "agent": "a", "type": "user", "sessionId": "s"});
    let printed = [pi_header(), json!({"type": "agent_start"})];

    assert_eq!(recognise_session_log(lines(&[ours]).as_bytes()), None);
    assert_eq!(recognise_session_log(lines(&printed).as_bytes()), None);
}

#[test]
fn no_recording_of_stdio_is_a_sessions_log() {
    let printed = |frame| match frame {
        RecordedFrame::FromAgent(frame) => Some(frame),
        RecordedFrame::ToAgent(_) => None,
    };

    for protocol in [
        "claude",
        "codex-app-server",
        "codex-exec",
        "gemini-acp",
        "pi-rpc",
    ] {
        for recording in recordings(protocol) {
            let frames: Vec<Value> = recording.frames().into_iter().filter_map(printed).collect();
            let store = recognise_session_log(lines(&frames).as_bytes());

            assert_eq!(store, None, "{protocol} {}", recording.name);
        }
    }
}
