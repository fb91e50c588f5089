//! The feed as a conversation: prompts, prose, calls and their pauses.

use std::sync::Arc;

use crate::present::{self, Viewer};
use crate::supervisor::{LogBytes, Replay};
use crate::testing::sim::*;
use crate::text::Masker;

const SECRET: &str = "hunter2hunter2";

fn query(entries: usize, opened: &[u64]) -> Query {
    let feed = FeedQuery {
        entries,
        opened: opened.to_vec(),
        search: None,
    };

    Query {
        feed: Some(feed),
        ..Query::default()
    }
}

fn asked_for(sim: &Sim, query: &Query) -> Vec<Activity> {
    let view = present::view(&sim.engine, query, &mut Viewer::default());

    view.detail.unwrap().activity
}

fn feed(sim: &Sim) -> Vec<Activity> {
    asked_for(sim, &query(100, &[]))
}

fn rows_of(feed: Vec<Activity>) -> Vec<String> {
    let row = |entry: Activity| match entry.kind {
        ActivityKind::Call(call) => format!("{} {} ({})", entry.label, entry.text, call.state),
        ActivityKind::Prompt | ActivityKind::Prose | ActivityKind::News => {
            format!("{} {}", entry.label, entry.text)
        }
    };

    feed.into_iter().map(row).collect()
}

fn rows(sim: &Sim) -> Vec<String> {
    rows_of(feed(sim))
}

fn replay_of(sim: &Sim) -> Replay {
    let lines = sim.log.iter().map(|line| format!("{}\n", line.json));
    let log: String = lines.collect();

    let replay = Replay::of_log(
        LogBytes::of_stream(log.as_bytes()).unwrap(),
        Default::default(),
        Default::default(),
        Default::default(),
        Default::default(),
    );

    replay.unwrap()
}

fn with_secret(mut sim: Sim) -> Sim {
    let mut masker = Masker::default();
    masker.learn([SECRET]);
    sim.engine.mask_with(Arc::new(masker));

    sim
}

/// An agent whose process is running, and has said nothing.
fn running() -> Sim {
    let mut sim = Sim::new("[agents.a]\ncommand = 'x'", |_, _| runs_on([]));
    sim.pass(seconds(1));

    sim
}

fn send(sim: &mut Sim, batch: Batch) {
    let process = sim.runs()[0].launch.id;

    sim.step(Input::Heard(Source::Process(process), batch));
}

fn write(sim: &mut Sim, values: impl IntoIterator<Item = Value>) {
    let values: Vec<Value> = values.into_iter().collect();

    send(sim, events(&values));
}

fn piece(text: &str) -> SpokenPiece {
    SpokenPiece {
        thread: None,
        text: text.into(),
        starts_over: false,
    }
}

fn speak(sim: &mut Sim, piece: SpokenPiece) {
    let mut batch = Batch::default();
    batch.live.speak(piece);

    send(sim, batch);
}

fn message(text: &str) -> Value {
    json!({"type": "message", "text": text})
}

fn started(command: &str) -> Value {
    json!({"type": "step_started", "tool": "Bash", "input": {"command": command}})
}

fn ended(command: &str) -> Value {
    json!({"type": "step", "tool": "Bash", "input": {"command": command}, "output": "out"})
}

fn approval(command: &str) -> Value {
    json!({"type": "pause", "resume_token": command, "reason": "approval", "detail": command})
}

// Prompts and prose

#[test]
fn a_prompt_is_whole_and_masked_after_a_restart_and_in_a_replay() {
    let config =
        format!("[agents.a]\ncommand = 'x'\nevery = '1d'\nprompt = \"Use {SECRET}.\\nGo.\"");
    let mut sim = with_secret(Sim::new(&config, |_, _| exits(0)));
    sim.pass(hours(25));
    let prompt = "you Use [masked].\nGo.";
    assert_eq!(
        rows(&sim)
            .iter()
            .rfind(|row| row.starts_with("you"))
            .unwrap(),
        prompt
    );

    let before = rows(&sim);
    sim.crash(seconds(1));
    assert_eq!(rows(&sim), before);

    let replayed = replay_of(&sim).view(&query(100, &[])).detail.unwrap();
    assert!(rows_of(replayed.activity).contains(&prompt.to_owned()));
}

#[test]
fn what_is_said_is_a_prompt_once() {
    let mut sim = running();

    sim.command("a", Verb::Say("Go on.\nPlease.".into()));

    assert_eq!(rows(&sim), ["you Go on.\nPlease."]);
    assert_eq!(feed(&sim)[0].kind, ActivityKind::Prompt);
}

#[test]
fn a_prompt_that_a_hook_quotes_is_a_prompt() {
    let mut sim = running();

    write(
        &mut sim,
        [json!({"type": "message", "text": "> Fix it.", "is_prompt": true})],
    );

    assert_eq!(rows(&sim), ["you Fix it."]);
}

#[test]
fn a_message_grows_unlogged_and_keeps_its_place_and_number() {
    let mut sim = with_secret(running());
    let logged = sim.log.len();

    speak(&mut sim, piece("Use hunt"));
    speak(&mut sim, piece("er2hun"));
    assert_eq!(rows(&sim), ["says Use"]);

    speak(&mut sim, piece("ter2\nnow."));
    assert_eq!(rows(&sim), ["says Use [masked]\nnow."]);
    assert_eq!(sim.log.len(), logged);
    let number = feed(&sim)[0].number;

    write(&mut sim, [started("ls"), message("All of it.")]);
    assert_eq!(rows(&sim), ["says All of it.", "run ls (running)"]);
    assert_eq!(feed(&sim)[0].number, number);
}

#[test]
fn the_start_of_a_private_key_is_not_shown_while_it_streams() {
    let mut sim = with_secret(running());

    speak(&mut sim, piece("-----BEGIN PRIVATE KEY-----\n"));
    speak(
        &mut sim,
        piece("MIIEvQIBADANBgkqhkiG9w0BAQEFAASC\nBKcwggSj"),
    );

    assert!(!rows(&sim).concat().contains("MIIE"), "{:?}", rows(&sim));
}

#[test]
fn a_message_that_starts_over_leaves_nothing_of_its_first_try() {
    let mut sim = running();
    let again = SpokenPiece {
        starts_over: true,
        ..piece("Second")
    };

    speak(&mut sim, piece("First"));
    speak(&mut sim, again);

    assert_eq!(rows(&sim), ["says Second"]);
}

#[test]
fn a_result_is_prose_only_if_it_brings_an_answer_of_its_own() {
    let result = |text| json!({"type": "result", "summary": "Done. All well.", "output": text});
    let mut sim = Sim::watching("");

    sim.emit(
        "a",
        [message("Done.\nAll well."), result("Done.\nAll well.")],
    );
    sim.emit("a", [result("Done.\nAll well.")]);

    let expected = [
        "says Done.\nAll well.",
        "run #1 succeeded · 0s",
        "says Done.\nAll well.",
        "run #2 succeeded · 0s",
    ];
    assert_eq!(rows(&sim), expected);
}

#[test]
fn a_failure_gives_its_reason_once() {
    let mut sim = Sim::watching("");

    sim.emit(
        "a",
        [json!({"type": "result", "ok": false, "summary": "no disk"})],
    );

    assert_eq!(rows(&sim)[..2], ["result no disk", "run #1 failed · 0s"]);
}

// Calls

#[test]
fn parallel_calls_end_in_their_own_places() {
    let mut sim = running();

    write(&mut sim, [started("a"), started("b"), ended("b")]);

    assert_eq!(rows(&sim), ["run a (running)", "run b (succeeded)"]);
}

#[test]
fn a_pause_marks_its_own_call_and_a_plain_answer_adds_nothing() {
    let mut sim = running();

    write(&mut sim, [started("ls -l"), started("ls"), approval("ls")]);
    assert_eq!(rows(&sim), ["run ls -l (running)", "run ls (waiting)"]);

    sim.answer(Decision::Cancel);
    write(&mut sim, [ended("ls")]);
    assert_eq!(rows(&sim), ["run ls -l (running)", "run ls (cancelled)"]);
}

#[test]
fn a_pause_that_is_withdrawn_after_its_call_has_ended_adds_nothing() {
    let closed = json!({"type": "pause_closed", "resume_token": "ls"});
    let mut sim = running();

    write(
        &mut sim,
        [started("ls"), approval("ls"), ended("ls"), closed],
    );

    assert_eq!(rows(&sim), ["run ls (succeeded)"]);
}

#[test]
fn a_pause_of_no_call_is_news_and_so_is_its_answer() {
    let mut sim = running();

    write(&mut sim, [started("ls"), approval("deploy the tools")]);
    sim.answer(Decision::Resume);

    let labels: Vec<String> = feed(&sim).into_iter().map(|it| it.label).collect();
    assert_eq!(labels, ["run", "pause", "answer"]);
}

#[test]
fn a_command_that_the_operator_edited_is_shown_as_it_ran() {
    let mut pause = approval("rm -r a");
    pause["input"] = json!({"command": "rm -r a"});
    let answer = Answer {
        input: Some(json!({"command": "ls a"})),
        ..Answer::plain(Decision::Resume)
    };
    let mut sim = running();

    write(&mut sim, [started("rm -r a"), pause]);
    sim.try_answer(&sim.open_pause().id, answer).unwrap();
    write(&mut sim, [ended("rm -r a")]);

    assert_eq!(rows(&sim)[0], "run ls a (succeeded)");
    assert_contains(&rows(&sim)[1], "with edited input");
}

#[test]
fn a_call_whose_run_ends_first_is_unfinished() {
    let mut sim = running();
    write(&mut sim, [started("sleep 99")]);

    sim.crash(seconds(1));

    assert_eq!(rows(&sim)[0], "run sleep 99 (unfinished)");
}

#[test]
fn only_the_entries_that_are_opened_have_their_parts() {
    let mut sim = running();
    write(&mut sim, [ended("a"), ended("b"), ended("c")]);
    let number = feed(&sim)[1].number.unwrap();

    let [opened, closed] = asked_for(&sim, &query(2, &[number])).try_into().unwrap();

    assert_eq!(
        opened.parts,
        [["output".to_owned(), "out".to_owned()].into()]
    );
    assert_eq!(closed.parts, []);
    assert!(closed.has_parts);
}

#[test]
fn a_commands_output_is_in_the_tail_of_a_replay() {
    let mut sim = running();
    write(&mut sim, [ended("cargo test --all")]);

    let tail = replay_of(&sim).tail(&TailQuery {
        agent: "a".into(),
        lines: 9,
        ..TailQuery::default()
    });

    let [line] = tail.lines.try_into().unwrap();
    assert_eq!(line.source, "cargo test");
    assert_eq!(line.text, "out");
}

// Noise

#[test]
fn spend_and_frames_are_left_out_and_an_agents_own_events_stay() {
    let mut sim = running();

    write(
        &mut sim,
        [
            json!({"type": "spend", "amount": 39_001, "unit": "tokens"}),
            json!({"type": "system/hook_started", "frame": {}}),
            json!({"type": "extension_error", "frame": {}}),
            json!({"type": "weather", "sky": "blue"}),
        ],
    );

    assert_eq!(
        rows(&sim),
        [
            "event extension_error frame={}",
            "event weather sky=\"blue\""
        ]
    );
}
