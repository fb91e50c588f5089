//! Agents that speak the usual vocabulary: their feeds, their runs, and when those fail and stall.

use std::sync::Arc;

use super::replay::{assert_both_say, replayed};
use crate::present::{self, Viewer};
use crate::testing::sim::*;
use crate::text::Masker;

const SERVER: &str = "[agents.a]\nurl = 'ws://127.0.0.1:1/ws'";
const PROCESS: &str = "[agents.a]\ncommand = 'x'";

/// Longer than `silent_after`.
const A_LONG_WHILE: Span = Span::minutes(16);

fn connected() -> Sim {
    let mut sim = Sim::watching(SERVER);
    sim.pass(seconds(1));
    connect(&mut sim);

    sim
}

fn connect(sim: &mut Sim) {
    sim.step(Input::Connection("a".into(), Link::Up));
    send(sim, [json!({"type": "connected"})]);
}

fn send(sim: &mut Sim, values: impl IntoIterator<Item = Value>) {
    let values: Vec<Value> = values.into_iter().collect();

    sim.step(Input::Heard(
        Source::Subscription("a".into()),
        events(&values),
    ));
}

fn after(values: impl IntoIterator<Item = Value>) -> Sim {
    let mut sim = connected();
    send(&mut sim, values);

    sim
}

fn say(sim: &mut Sim) {
    sim.command("a", Verb::Say("Go.".into()));
}

fn bare(kind: &str) -> Value {
    json!({"type": kind})
}

fn token(text: &str) -> Value {
    json!({"type": "token", "content": text})
}

fn call(command: &str) -> Value {
    json!({"type": "tool_call", "tool_name": "shell", "arguments": {"command": command}})
}

fn result(output: &str) -> Value {
    json!({"type": "tool_result", "tool_name": "shell", "result": output, "is_error": true})
}

fn error() -> Value {
    json!({"type": "error", "message": "The model provider returned 500"})
}

fn answer() -> Value {
    json!({"type": "final_answer", "content": "Fixed.", "total_tokens": 4312})
}

fn pause() -> Value {
    json!({"type": "autonomy_paused", "resume_token": "t"})
}

fn outcomes_in(snapshot: Snapshot) -> Vec<Option<RunOutcome>> {
    let mut runs = snapshot.runs;
    runs.sort_by_key(|run| (run.started_at, run.ended_at.is_none()));

    runs.iter().map(|run| run.outcome).collect()
}

/// Returns the outcome of each run, oldest first, and checks that a replay gives the same.
#[track_caller]
fn outcomes(sim: &Sim) -> Vec<Option<RunOutcome>> {
    let live = outcomes_in(sim.snapshot());
    assert_eq!(outcomes_in(replayed(sim)), live, "replayed");

    live
}

/// Returns what the feed shows of the agent's own events: each entry's label, text and any output.
fn feed(sim: &Sim) -> Vec<String> {
    let query = Query {
        deep: true,
        ..Query::default()
    };
    let view = present::view(&sim.engine, &query, &mut Viewer::default());

    let mut rows = Vec::new();
    for entry in view.detail.unwrap().activity {
        let is_call = matches!(entry.kind, ActivityKind::Call(_));
        let is_its_own = ["says", "thinking", "error", "result"];
        if !is_call && !is_its_own.contains(&entry.label.as_str()) {
            continue;
        }

        let output = entry.parts.iter().find(|part| part.name == "output");
        rows.push(match output {
            Some(output) if is_call => format!("{} {} → {}", entry.label, entry.text, output.text),
            Some(_) | None => format!("{} {}", entry.label, entry.text),
        });
    }

    rows
}

// The feed

#[test]
fn a_turn_is_a_few_rows_before_a_restart_and_after() {
    let mut sim = after([json!({"type": "thinking", "content": "Hm."}), token("I ")]);
    send(
        &mut sim,
        [bare("ping"), token("will"), token(" look."), call("ls")],
    );
    assert_eq!(feed(&sim), ["thinking Hm.", "says I will look.", "run ls"]);

    send(&mut sim, [result("none"), token("Well."), answer()]);
    let rows = [
        "thinking Hm.",
        "says I will look.",
        "run ls → none",
        "says Well.",
        "says Fixed.",
    ];
    assert_eq!(feed(&sim), rows);

    sim.crash(seconds(1));
    assert_eq!(feed(&sim), rows);
}

#[test]
fn the_log_has_each_event_once_as_it_came() {
    let sim = after([token("a"), token("b"), call("ls"), result("x"), error()]);

    for (kind, count) in [
        ("token", 2),
        ("tool_call", 1),
        ("tool_result", 1),
        ("error", 1),
    ] {
        assert_eq!(sim.logged(kind).len(), count, "{kind}");
    }
    for kind in ["message", "step", "step_started", "model_error", "result"] {
        assert_eq!(sim.logged(kind).len(), 0, "{kind}");
    }
}

#[test]
fn a_long_reply_is_cut_and_does_not_push_its_turn_out_of_a_refilled_feed() {
    let mut sim = after([call("ls"), result("x")]);
    send(&mut sim, vec![token("word "); 3_000]);
    let rows = feed(&sim);

    sim.crash(seconds(1));

    assert_eq!(rows.len(), 2);
    assert_eq!(feed(&sim), rows);
}

#[test]
fn a_secret_that_is_split_across_tokens_is_masked_and_its_start_is_never_shown() {
    let mut masker = Masker::default();
    masker.learn(["hunter2hunter2"]);
    let mut sim = connected();
    sim.engine.mask_with(Arc::new(masker));

    send(&mut sim, [token("Use hunt"), token("er2hun")]);
    assert_eq!(feed(&sim), ["says Use"]);

    send(&mut sim, [token("ter2 now."), bare("done")]);
    assert_eq!(feed(&sim), ["says Use [masked] now."]);

    let row = sim.engine.runs().all().next().unwrap();
    assert_eq!(row.last_words.as_deref(), Some("Use [masked] now."));
}

#[test]
fn a_message_that_repeats_its_tokens_is_shown_once() {
    let sim = after([
        token("Hi "),
        token("you."),
        json!({"type": "message", "content": "Hi you."}),
    ]);

    assert_eq!(feed(&sim), ["says Hi you."]);
}

// Steps

#[test]
fn parallel_calls_are_paired_by_id() {
    let call =
        |id, path| json!({"type": "tool_call", "id": id, "name": "read", "args": {"path": path}});
    let result = |id, text| json!({"type": "tool_result", "tool_call_id": id, "content": text});

    let sim = after([
        call("1", "a"),
        call("2", "b"),
        result("2", "B"),
        result("1", "A"),
    ]);

    assert_eq!(feed(&sim), ["read a → A", "read b → B"]);
}

#[test]
fn calls_with_no_id_are_paired_by_name_and_order() {
    let search = json!({"type": "tool_call", "tool": "search", "input": "q"});
    let found = json!({"type": "tool_result", "tool": "search", "output": "hit"});

    let sim = after([
        call("a"),
        search,
        call("b"),
        found,
        result("A"),
        result("B"),
    ]);

    assert_eq!(feed(&sim), ["run a → A", "search q → hit", "run b → B"]);
}

#[test]
fn a_call_that_is_told_under_two_names_is_one_step() {
    let started = json!({"type": "tool_start", "tool": "shell"});
    let sim = after([call("a"), started, result("A"), call("b"), result("B")]);

    assert_eq!(feed(&sim), ["run a → A", "run b → B"]);
}

#[test]
fn a_result_with_no_call_is_a_step() {
    let sim = after([result("A")]);

    assert_eq!(feed(&sim), ["run  → A"]);
    assert_eq!(sim.agent().since_progress.steps, 1);
}

#[test]
fn six_identical_failures_are_a_loop_and_six_different_calls_are_not() {
    let same = after((0..6).flat_map(|_| [token("Again."), call("pytest"), result("1 failed")]));
    assert_eq!(same.faults(), [CauseCode::StepLoop]);
    assert_both_say(&same, Verdict::Spinning);

    let varied = after((0..6).flat_map(|it| [call(&format!("pytest {it}")), result("1 failed")]));
    assert_eq!(varied.faults(), NO_FAULTS);
}

#[test]
fn a_call_with_no_result_is_a_running_tool_even_after_a_restart() {
    let mut sim = after([call("quick"), call("slow"), result("done")]);
    sim.pass(A_LONG_WHILE);
    assert_contains(&sim.cause().evidence, "`shell slow` has been running");

    sim.crash(seconds(1));
    assert_contains(&sim.cause().evidence, "`shell slow` has been running");
}

#[test]
fn one_type_may_tell_of_a_call_and_of_its_result() {
    let sim = after([
        json!({"type": "tool", "name": "read", "status": "start", "input": "a"}),
        json!({"type": "tool", "name": "read", "status": "end", "output": "A"}),
        json!({"type": "tool_call", "name": "read", "args": "b", "result": "B"}),
    ]);

    assert_eq!(feed(&sim), ["read a → A", "read b → B"]);
}

#[test]
fn steps_whose_input_is_not_told_are_a_loop_only_if_they_fail() {
    let started = json!({"type": "tool_start", "tool": "write"});
    let ended = json!({"type": "tool_end", "tool": "write", "output": "ok"});

    let working = after((0..6).flat_map(|_| [started.clone(), ended.clone()]));
    assert_eq!(working.faults(), NO_FAULTS);

    let failing = after(vec![result("1 failed"); 6]);
    assert_eq!(failing.faults(), [CauseCode::StepLoop]);
}

// Errors

#[test]
fn an_error_is_failing_at_once_and_a_failed_run_when_nothing_follows() {
    let mut sim = after([call("ls"), result("x"), error()]);
    assert_both_say(&sim, Verdict::Failing);
    assert_contains(&sim.cause().evidence, "returned 500");

    sim.crash(seconds(1));
    assert_contains(&sim.cause().evidence, "returned 500");

    sim.pass(A_LONG_WHILE);
    assert_eq!(outcomes(&sim), [Some(RunOutcome::Failed)]);
    assert_contains(&sim.cause().evidence, "returned 500");
    assert_both_say(&sim, Verdict::Failing);
}

#[test]
fn a_step_or_a_success_gets_over_an_error() {
    let mut sim = after([token("Hi"), error()]);
    sim.pass(minutes(5));

    send(&mut sim, [call("ls"), result("x")]);
    assert_both_say(&sim, Verdict::Active);

    send(&mut sim, [error(), answer()]);
    assert_both_say(&sim, Verdict::Idle);
    assert_eq!(outcomes(&sim), [Some(RunOutcome::Succeeded)]);
}

#[test]
fn a_run_shows_its_error_before_it_ends_and_a_replay_words_it_alike() {
    let mut sim = after([token("Hi"), error()]);

    let run = sim.snapshot().runs.remove(0);
    assert_eq!(run.ok, Some(false));
    assert_eq!(present::entries::run_status(&run), "failing");

    sim.pass(A_LONG_WHILE);
    let in_replay = replayed(&sim).agents.remove(0).causes.remove(0);
    assert_eq!(in_replay.evidence, sim.cause().evidence);
}

#[test]
fn an_answer_by_any_name_gets_over_an_error() {
    for kind in ["final", "final_response", "agent_finish", "answer"] {
        let last = json!({"type": kind, "content": "Fixed."});
        let sim = after([token("Hi"), error(), last, bare("done")]);
        assert_eq!(outcomes(&sim), [Some(RunOutcome::Succeeded)], "{kind}");

        let empty = json!({"type": kind, "content": ""});
        let sim = after([token("Hi"), error(), empty, bare("done")]);
        assert_eq!(outcomes(&sim), [Some(RunOutcome::Failed)], "{kind}");
    }
}

#[test]
fn a_last_word_that_is_marked_failed_is_no_success() {
    for last in [
        json!({"type": "response", "content": "Overloaded", "status": "error"}),
        json!({"type": "agent_end", "error": "Overloaded"}),
        json!({"type": "token", "content": "", "done": true, "error": "Overloaded"}),
    ] {
        let mut sim = after([token("Hi"), last.clone()]);
        sim.pass(A_LONG_WHILE);

        assert_eq!(outcomes(&sim), [Some(RunOutcome::Failed)], "{last}");
        assert_contains(&sim.cause().evidence, "Overloaded");
    }
}

#[test]
fn a_bare_done_does_not_get_over_an_error() {
    let sim = after([token("Hi"), error(), token("Sorry."), bare("done")]);

    assert_eq!(outcomes(&sim), [Some(RunOutcome::Failed)]);
}

#[test]
fn the_next_turn_leaves_an_error_to_fail_its_own_run() {
    let mut sim = after([token("Hi"), error()]);
    sim.pass(seconds(5));

    say(&mut sim);
    send(&mut sim, [call("ls"), result("x"), answer()]);

    let expected = [Some(RunOutcome::Failed), Some(RunOutcome::Succeeded)];
    assert_eq!(outcomes(&sim), expected);
    assert_both_say(&sim, Verdict::Idle);
}

#[test]
fn an_error_outside_a_run_fails_none_and_stands_until_the_agent_works() {
    let mut sim = after([answer(), error()]);
    assert_both_say(&sim, Verdict::Failing);
    assert_eq!(outcomes(&sim), [Some(RunOutcome::Succeeded)]);

    sim.crash(seconds(1));
    assert_contains(&sim.cause().evidence, "returned 500");

    send(&mut sim, [json!({"type": "message", "text": "Going on."})]);
    assert_both_say(&sim, Verdict::Idle);
}

#[test]
fn an_error_in_reply_to_our_own_say_frame_names_the_setting() {
    let mut sim = connected();

    say(&mut sim);
    send(
        &mut sim,
        [json!({"type": "error", "data": {"message": "unknown message: say"}})],
    );

    assert_contains(&sim.cause().evidence, "unknown message: say");
    assert_contains(&sim.cause().evidence, "`say_frame`");
}

fn process_that(play: fn() -> Play) -> Sim {
    let mut sim = Sim::new(PROCESS, move |_, _| play());
    sim.pass(seconds(3));

    sim
}

#[test]
fn a_process_that_exits_0_has_failed_only_if_its_error_came_last() {
    let failed = process_that(|| prints([call("ls"), result("x"), error()]));
    assert_eq!(outcomes(&failed), [Some(RunOutcome::Failed)]);
    assert_contains(&failed.cause().evidence, "returned 500");

    let recovered = process_that(|| prints([error(), call("ls"), result("x")]));
    assert_eq!(outcomes(&recovered), [Some(RunOutcome::Succeeded)]);
}

#[test]
fn a_process_is_judged_by_its_exit_and_not_by_its_done() {
    let crashed = process_that(|| Play {
        code: 1,
        ..prints([token("Hi"), bare("done")])
    });
    assert_eq!(outcomes(&crashed), [Some(RunOutcome::Failed)]);

    let mut resting = process_that(|| runs_on([token("Hi"), bare("done")]));
    resting.pass(A_LONG_WHILE);
    assert_eq!(resting.faults(), NO_FAULTS);
    assert_eq!(outcomes(&resting), [None]);
}

#[test]
fn a_process_is_not_stalled_after_its_answer_until_it_is_told_more() {
    let mut sim = process_that(|| runs_on([token("Hi"), bare("message_stop")]));
    sim.pass(A_LONG_WHILE);
    assert_both_say(&sim, Verdict::Active);

    say(&mut sim);
    sim.pass(A_LONG_WHILE);
    assert_both_say(&sim, Verdict::Stalled);
}

#[test]
fn the_pings_of_a_process_do_not_hide_its_hang() {
    let mut sim = process_that(|| runs_on([token("Hi")]));
    let child = sim.runs()[0].launch.id;

    for _ in 0..16 {
        sim.step(Input::Heard(
            Source::Process(child),
            events(&[bare("ping")]),
        ));
        sim.pass(minutes(1));
        sim.step(Input::Process(child, ProcessNews::Alive));
    }

    assert_both_say(&sim, Verdict::Stalled);
}

#[track_caller]
fn assert_fails_with(sim: &mut Sim, words: &str) {
    sim.pass(A_LONG_WHILE);

    assert_eq!(outcomes(sim), [Some(RunOutcome::Failed)], "{words}");
    assert_contains(&sim.cause().evidence, words);
}

#[test]
fn a_failure_is_found_wherever_an_ending_marks_it() {
    for ending in [
        json!({"type": "done", "payload": {"error": "boom", "success": false}}),
        json!({"type": "complete", "result": {"success": false, "error": "boom"}}),
        json!({"type": "response.completed", "response": {"status": "failed", "error": "boom"}}),
        json!({"type": "done", "status": 200, "data": {"status": "failed", "text": "boom"}}),
        json!({"type": "final_answer", "result": {"success": false, "error": "boom"}}),
        json!({"type": "FinalAnswer", "ok": false, "summary": "boom"}),
    ] {
        assert_fails_with(&mut after([token("Hi"), ending]), "boom");
    }
}

#[test]
fn an_ending_or_a_result_may_be_marked_failed_in_many_ways() {
    for kind in ["done", "message_end", "result", "final_answer"] {
        for marks in [
            json!({"reason": "error"}),
            json!({"stop_reason": "error"}),
            json!({"errors": ["boom"]}),
            json!({"error_message": "boom"}),
            json!({"status": "timed_out"}),
            json!({"status": "errored"}),
            json!({"subtype": "error_max_turns"}),
        ] {
            let sim = after([token("Hi"), json!({"type": kind, "data": marks})]);

            assert_eq!(outcomes(&sim), [Some(RunOutcome::Failed)], "{kind} {marks}");
        }

        let sim = after([token("Hi"), json!({"type": kind, "status": "cancelled"})]);
        assert_eq!(outcomes(&sim), [Some(RunOutcome::Stopped)], "{kind}");
    }
}

#[test]
fn a_mark_that_is_empty_or_only_data_or_overruled_by_ok_is_no_failure() {
    for ending in [
        json!({"type": "done", "errors": [], "error_message": "", "reason": "stop"}),
        json!({"type": "done", "output": {"success": false}}),
        json!({"type": "done", "success": true, "result": {"status": "failed"}}),
        json!({"type": "result", "output": {"error": "x", "errors": ["y"]}}),
        json!({"type": "result", "result": {"order": 7, "status": "cancelled"}}),
        json!({"type": "result", "summary": "linted", "errors": ["a.py: unused"]}),
        json!({"type": "result", "checked": 10, "errors": ["a.md: dead link"]}),
        json!({"type": "result", "output": "Order 12 is off", "status": "cancelled"}),
        json!({"type": "result", "output": "probed", "payload": {"status": "failed"}}),
        json!({"type": "result", "status": "ok", "data": {"output": "red", "status": "failed"}}),
        json!({"type": "done", "status": "ok", "result": {"status": "failed"}}),
        json!({"type": "result", "ok": true, "subtype": "error_max_turns"}),
        json!({"type": "FINAL_ANSWER", "content": "Hi"}),
        json!({"type": "finalAnswer", "content": "Hi"}),
    ] {
        let sim = after([token("Hi"), ending.clone()]);

        assert_eq!(outcomes(&sim), [Some(RunOutcome::Succeeded)], "{ending}");
    }
}

#[test]
fn a_bare_ending_is_no_success_after_any_frame_that_said_error() {
    for frame in [
        json!({"error": "boom"}),
        json!({"error": {"message": "boom"}}),
        json!({"type": "Result", "ok": false, "error": "boom"}),
        json!({"event": "error", "message": "boom"}),
        json!({"event": "error", "data": {"type": "RateLimitError", "message": "boom"}}),
        json!({"sse_event": "error", "type": "overloaded_error", "message": "boom"}),
        json!({"type": "status", "status": "failed", "message": "boom"}),
        json!({"type": "exception", "message": "boom"}),
        json!({"type": "failed", "message": "boom"}),
        json!({"type": "token", "content": "", "error": "boom"}),
        json!({"type": "message", "content": "boom", "is_error": true}),
        json!({"type": "message", "text": "boom", "is_error": true}),
        json!({"type": "RateLimitError", "message": "boom"}),
    ] {
        for ending in ["done", "message_stop"] {
            let mut sim = after([token("Hi"), frame.clone(), bare("ping"), bare(ending)]);

            assert_fails_with(&mut sim, "boom");
            assert_contains(&sim.cause().remedy.to_string(), "events --agent a");
        }
    }
}

#[test]
fn a_failure_of_something_else_is_no_error_of_a_turn_that_goes_on() {
    for frame in [
        json!({"type": "status", "service": "db", "status": "failed"}),
        json!({"type": "exception", "handled": true}),
        json!({"type": "Result", "rows": 3}),
        json!({"type": "PAUSE", "seconds": 1}),
    ] {
        let sim = after([token("Hi"), frame.clone(), token("Bye"), bare("done")]);

        assert_eq!(outcomes(&sim), [Some(RunOutcome::Succeeded)], "{frame}");
    }
}

#[test]
fn a_call_that_never_returns_does_not_get_over_an_error() {
    let sim = process_that(|| prints([error(), call("ls")]));

    assert_eq!(outcomes(&sim), [Some(RunOutcome::Failed)]);
}

fn fail_to_say(sim: &mut Sim) {
    say(sim);
    sim.step(Input::SayFailed(
        Source::Subscription("a".into()),
        "HTTP 404".into(),
    ));
}

#[test]
fn a_say_that_is_not_delivered_fails_its_turn_at_once() {
    let mut sim = connected();

    fail_to_say(&mut sim);

    assert_eq!(outcomes(&sim), [Some(RunOutcome::Failed)]);
    assert_both_say(&sim, Verdict::Failing);
    assert_contains(&sim.cause().evidence, "not delivered: HTTP 404");
    assert_eq!(sim.logged("say_failed").len(), 1);
}

#[test]
fn a_say_that_is_not_delivered_in_mid_turn_is_an_error_of_that_turn() {
    let mut sim = after([token("Hi")]);

    fail_to_say(&mut sim);

    assert_eq!(outcomes(&sim), [None]);
    assert_both_say(&sim, Verdict::Failing);
    assert_contains(&sim.cause().evidence, "not delivered: HTTP 404.");
}

// Speakers

fn by(speaker: impl Into<Value>, mut event: Value) -> Value {
    event["agent"] = speaker.into();

    event
}

#[test]
fn a_speakers_error_is_of_the_turn_that_our_say_opened() {
    for speaker in [json!("sub"), json!({"name": "sub"})] {
        let mut sim = connected();
        let spoken = [token("Hi"), error()].map(|event| by(speaker.clone(), event));

        say(&mut sim);
        send(&mut sim, spoken);
        send(&mut sim, [bare("done")]);

        assert_fails_with(&mut sim, "returned 500");
        assert_eq!(sim.snapshot().agents.len(), 1, "{speaker}");
    }
}

#[test]
fn a_workers_failure_is_its_own_while_its_source_speaks_for_itself() {
    let mut sim = connected();

    say(&mut sim);
    send(
        &mut sim,
        [token("Hi"), by("w", token("Hi")), by("w", error())],
    );
    send(&mut sim, [token("Bye"), bare("done")]);

    let agents = sim.snapshot().agents;
    let verdict_of = |name| agents.iter().find(|it| it.name == name).unwrap().verdict;

    assert_eq!(verdict_of("a"), Verdict::Idle);
    assert_eq!(verdict_of("w"), Verdict::Failing);
}

#[test]
fn a_speaker_may_answer_our_say() {
    let mut sim = connected();

    say(&mut sim);
    send(
        &mut sim,
        [by("helper", token("Hi")), by("helper", answer())],
    );

    assert_eq!(outcomes(&sim), [Some(RunOutcome::Succeeded)]);
    assert_eq!(sim.snapshot().agents.len(), 1);
}

#[test]
fn our_own_events_and_another_agents_own_turn_are_routed_by_name() {
    let mut sim = after([by("b", token("Hi")), token("Hi")]);

    send(&mut sim, [by("b", bare("done")), by("c", answer())]);

    assert!(sim.engine.runs().current("a").is_some());
    assert!(sim.engine.runs().current("b").is_none());
    assert_eq!(sim.snapshot().agents.len(), 3);
}

// Silence

#[test]
fn silence_after_a_reply_that_asked_for_a_tool_is_a_stall() {
    for request in [
        json!({"type": "content_block_start", "content_block": {"type": "tool_use"}}),
        json!({"type": "message_delta", "delta": {"stop_reason": "tool_use"}}),
        json!({"type": "message_end", "finish_reason": "tool_calls"}),
    ] {
        let mut sim = after([token("Hi"), request, bare("message_stop")]);
        sim.pass(A_LONG_WHILE);
        assert_both_say(&sim, Verdict::Stalled);

        send(&mut sim, [token("Found it."), bare("message_stop")]);
        sim.pass(A_LONG_WHILE);
        assert_both_say(&sim, Verdict::Idle);
    }
}

#[test]
fn empty_tokens_do_not_hide_a_hang() {
    let mut sim = after([token("Hi")]);

    for _ in 0..16 {
        sim.pass(minutes(1));
        send(&mut sim, [token("")]);
    }

    assert_both_say(&sim, Verdict::Stalled);
}

#[test]
fn an_uptime_is_not_taken_for_the_time_of_a_live_event() {
    let sim = after([json!({"type": "token", "content": "Hi", "ts": 3.2})]);

    assert_both_say(&sim, Verdict::Active);
    assert_eq!(sim.agent().skipped, 1);
}

#[test]
fn a_greeting_or_a_ping_opens_no_run() {
    let mut sim = after([
        bare("ping"),
        bare("heartbeat"),
        token(""),
        bare("start"),
        bare("done"),
    ]);
    sim.pass(A_LONG_WHILE);

    assert_eq!(outcomes(&sim), []);
    assert_both_say(&sim, Verdict::Idle);
}

#[test]
fn silence_in_mid_turn_is_a_stall_whatever_pings_come() {
    for chatter in ["ping", "heartbeat", "status"] {
        let mut sim = after([token("Hi")]);

        for _ in 0..16 {
            sim.pass(minutes(1));
            send(&mut sim, [bare(chatter)]);
        }

        assert_both_say(&sim, Verdict::Stalled);
        assert_contains(&sim.cause().remedy.to_string(), "never announced");
    }
}

#[test]
fn silence_after_our_say_is_a_stall() {
    let mut sim = connected();

    say(&mut sim);
    sim.pass(A_LONG_WHILE);

    assert_both_say(&sim, Verdict::Stalled);
    assert_contains(&sim.cause().remedy.to_string(), "say_frame");
}

#[test]
fn silence_after_the_answer_is_no_stall() {
    let usage = json!({"type": "usage", "tokens": 5});
    let endings = [
        vec![answer(), bare("done"), usage, token("\n"), result("late")],
        vec![bare("done")],
        vec![bare("end")],
        vec![bare("complete")],
        vec![json!({"type": "finish", "finishReason": "stop"})],
        vec![bare("message_stop")],
        vec![json!({"type": "answer", "content": "Hi"})],
        vec![json!({"type": "status", "status": "idle"})],
    ];

    for ending in endings {
        let mut sim = after([call("ls"), token("Hi")]);
        send(&mut sim, ending.clone());
        sim.pass(A_LONG_WHILE);

        assert_eq!(sim.alarms(), [], "{ending:?}");
        assert_eq!(outcomes(&sim), [Some(RunOutcome::Succeeded)], "{ending:?}");
        assert_both_say(&sim, Verdict::Idle);
    }
}

#[test]
fn a_cancel_may_end_the_turn_and_a_resume_may_not() {
    let cancelled = json!({"type": "error", "message": "Cancelled by the user"});

    for reply in [
        vec![],
        vec![bare("done")],
        vec![bare("cancelled")],
        vec![cancelled],
    ] {
        let mut sim = after([token("Hi"), pause()]);
        sim.answer(Decision::Cancel);
        send(&mut sim, reply.clone());
        sim.pass(A_LONG_WHILE);

        assert_eq!(sim.alarms(), [], "{reply:?}");
        assert_eq!(outcomes(&sim), [Some(RunOutcome::Stopped)], "{reply:?}");
    }

    let mut sim = after([token("Hi"), pause()]);
    sim.answer(Decision::Resume);
    sim.pass(A_LONG_WHILE);
    assert_both_say(&sim, Verdict::Stalled);
}

#[test]
fn a_stream_that_ends_at_a_pause_has_not_ended_its_turn() {
    let mut sim = after([token("Hi"), pause(), bare("message_stop"), bare("done")]);
    assert_eq!(outcomes(&sim), [None]);

    sim.answer(Decision::Resume);
    sim.pass(A_LONG_WHILE);
    assert_both_say(&sim, Verdict::Stalled);
}

#[test]
fn a_turn_goes_on_through_a_restart() {
    let mut sim = after([token("Hi"), call("ls")]);

    sim.crash(seconds(1));
    connect(&mut sim);
    send(&mut sim, [result("x"), bare("done")]);

    assert_eq!(feed(&sim), ["says Hi", "run ls → x"]);
    assert_eq!(outcomes_in(sim.snapshot()), [Some(RunOutcome::Succeeded)]);
}

#[test]
fn a_turn_that_went_with_its_connection_stalls_and_gives_way_to_the_next() {
    let mut sim = after([token("Hi")]);
    sim.step(Input::Connection("a".into(), Link::Failed("reset".into())));
    connect(&mut sim);

    sim.pass(A_LONG_WHILE);
    assert_contains(&sim.cause().remedy.to_string(), "last connection");

    say(&mut sim);
    assert_both_say(&sim, Verdict::Active);
    assert_eq!(outcomes(&sim), [Some(RunOutcome::CutOff), None]);
}

#[test]
fn a_plain_agent_that_gives_no_result_owes_our_say_none() {
    let message = json!({"type": "message", "text": "Noted."});
    let metric = json!({"type": "metric", "name": "n", "value": 1});

    for reply in [message, metric] {
        let mut sim = connected();
        say(&mut sim);
        send(&mut sim, [reply.clone()]);
        sim.pass(A_LONG_WHILE);

        assert_eq!(sim.alarms(), [], "{reply}");
        assert_both_say(&sim, Verdict::Idle);
    }
}

#[test]
fn a_plain_agent_keeps_its_heartbeat_and_its_own_use_of_done() {
    let mut sim = after([json!({"type": "step", "tool": "build"}), bare("done")]);

    for _ in 0..16 {
        sim.pass(minutes(1));
        send(&mut sim, [bare("heartbeat")]);
    }

    assert_both_say(&sim, Verdict::Active);
}

#[test]
fn an_agent_with_our_steps_keeps_its_heartbeat_though_it_streams() {
    let mut sim = after([
        token("Hi"),
        json!({"type": "step_started", "tool": "build"}),
    ]);

    for _ in 0..16 {
        sim.pass(minutes(1));
        send(&mut sim, [bare("heartbeat")]);
    }

    assert_both_say(&sim, Verdict::Active);
}

// Spend

#[test]
fn a_turns_total_is_booked_once_unless_the_agent_reports_its_spend() {
    let spend = json!({"type": "spend", "amount": 100, "unit": "tokens"});
    let done = json!({"type": "done", "total_tokens": 4312});

    for (first, tokens) in [(token("Hi"), 4312), (spend, 100)] {
        let sim = after([first, answer(), done.clone()]);

        assert_eq!(sim.agent().spend_today[TOKENS], Amount::whole(tokens));
        assert_eq!(
            replayed(&sim).agents[0].spend_today,
            sim.agent().spend_today
        );
    }
}
