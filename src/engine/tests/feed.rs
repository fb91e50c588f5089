//! What the console's feed keeps of events that are very large.

use std::ops::Range;

use crate::model::packed;
use crate::present::{self, Viewer};
use crate::testing::sim::*;

/// Far more than the feed keeps of a text, and more than it keeps of a whole event.
const HUGE_BYTES: usize = 100_000;

/// What the feed keeps of a long text.
const KEPT_BYTES: usize = 4_096;

const HEADLINE_BYTES: usize = 300;

fn huge_text() -> String {
    "x".repeat(HUGE_BYTES)
}

/// Returns a value that is huge although none of its texts is long.
fn huge_list() -> Value {
    json!(vec!["0123456789"; HUGE_BYTES / 10])
}

/// Returns the start of a text, marked as cut.
fn cut(text: &str, bytes: usize) -> String {
    format!("{}…", &text[..bytes])
}

fn after(event: Value) -> Sim {
    let mut sim = Sim::watching("");
    sim.emit("a", [event]);

    sim
}

/// Returns the entries with this label in the agent's feed, with their long parts, oldest first.
fn entries(sim: &Sim, label: &str) -> Vec<Activity> {
    let query = Query {
        deep: true,
        ..Query::default()
    };
    let view = present::view(&sim.engine, &query, &mut Viewer::default());

    let mut feed = view.detail.unwrap().activity;
    feed.retain(|entry| entry.label == label);

    feed
}

#[track_caller]
fn only_entry(sim: &Sim, label: &str) -> Activity {
    let [entry] = entries(sim, label).try_into().unwrap();

    entry
}

#[track_caller]
fn part<'a>(entry: &'a Activity, name: &str) -> &'a str {
    let found = entry.parts.iter().find(|part| part.name == name);

    &found.unwrap().text
}

#[test]
fn an_output_of_sixteen_kibibytes_is_kept_whole() {
    let output = "x".repeat(16 << 10);

    let sim = after(json!({"type": "step", "tool": "cat", "output": output}));

    assert_eq!(part(&only_entry(&sim, "cat"), "output"), output);
}

#[test]
fn a_huge_output_keeps_its_start_and_its_end_and_is_whole_in_the_log() {
    let lines = |numbers: Range<u32>| numbers.map(|it| format!("{it:07}\n")).collect::<String>();

    let sim = after(json!({
        "type": "step",
        "tool": "Bash",
        "input": {"command": "cat big"},
        "output": lines(0..20_000),
        "ok": false,
    }));

    let entry = only_entry(&sim, "run");
    let kept = format!("{}…\n{}", lines(0..512), lines(18_464..20_000));
    assert_eq!(entry.text, "cat big");
    assert_eq!(entry.tone, Tone::Bad);
    assert_eq!(entry.parts.len(), 1);
    assert_eq!(part(&entry, "output"), kept.trim_end());
    assert_eq!(sim.logged("step")[0]["output"], lines(0..20_000));
}

#[test]
fn a_huge_write_keeps_its_path_and_counts_all_its_lines() {
    let input = json!({"file_path": "big.txt", "content": "line\n".repeat(20_000)});

    let sim = after(json!({"type": "step", "tool": "Write", "input": input}));

    let entry = only_entry(&sim, "write");
    let ActivityKind::Call(progress) = &entry.kind else {
        panic!("{:?} is no call", entry.kind);
    };
    assert_eq!(entry.text, "big.txt");
    assert_eq!(progress.remark, "+20000 -0");
    assert!(part(&entry, "diff").ends_with("+line\n…\n"));
}

#[test]
fn a_long_output_is_never_cut_inside_a_character() {
    let three_bytes = "汉";
    let output = three_bytes.repeat(HUGE_BYTES / 3);

    let sim = after(json!({"type": "step", "tool": "cat", "output": output}));

    let kept = format!(
        "{}\n…\n{}",
        three_bytes.repeat(1_365),
        three_bytes.repeat(4_096)
    );
    assert_eq!(part(&only_entry(&sim, "cat"), "output"), kept);
}

#[test]
fn a_huge_answer_is_whole_before_a_restart_and_after() {
    let mut sim = after(json!({"type": "result", "output": huge_text()}));
    assert_eq!(part(&only_entry(&sim, "says"), "text"), huge_text());

    sim.crash(seconds(1));
    assert_eq!(part(&only_entry(&sim, "says"), "text"), huge_text());
}

#[test]
fn a_huge_result_is_cut_in_the_feed_and_whole_in_the_log() {
    let sim = after(json!({"type": "result", "summary": huge_text(), "output": huge_list()}));

    let entry = only_entry(&sim, "result");
    let start_of_output = cut(&huge_list().to_string(), KEPT_BYTES);
    assert_eq!(entry.text, cut(&huge_text(), HEADLINE_BYTES));
    assert_eq!(entry.tone, Tone::Good);
    assert_eq!(part(&entry, "summary"), cut(&huge_text(), KEPT_BYTES));
    assert_eq!(part(&entry, "output"), start_of_output);
    assert_eq!(sim.logged("result")[0]["output"], huge_list());
}

#[test]
fn a_result_with_a_huge_list_of_denials_is_still_in_the_feed() {
    let sim = after(json!({"type": "result", "summary": "gave up", "denied": huge_list()}));

    assert_eq!(only_entry(&sim, "says").text, "gave up");
    assert_contains(&only_entry(&sim, "result").text, "(not allowed: ");
}

#[test]
fn a_huge_pause_is_cut_in_the_feed_and_whole_on_its_card() {
    let options: Vec<String> = (0..10_000).map(|it| format!("option {it}")).collect();

    let sim = after(json!({
        "type": "pause",
        "resume_token": 1,
        "message": "go?",
        "detail": huge_text(),
        "input": huge_list(),
        "options": options,
    }));

    let entry = only_entry(&sim, "pause");
    let headline = cut(&format!("go? {}", huge_text()), HEADLINE_BYTES);
    let start_of_input = cut(&huge_list().to_string(), KEPT_BYTES);
    assert_eq!(entry.text, headline);
    assert_eq!(entry.tone, Tone::Ask);
    assert_eq!(part(&entry, "detail"), cut(&huge_text(), KEPT_BYTES));
    assert_eq!(part(&entry, "input"), start_of_input);

    let pause = sim.open_pause();
    assert_eq!(pause.detail, Some(huge_text()));
    assert_eq!(*packed::unpacked(&pause.input.unwrap()), huge_list());
    assert_eq!(pause.options, options);
}

#[test]
fn large_steps_push_the_oldest_out_of_the_feed() {
    let output = "x".repeat(16_000);
    let step = |number| json!({"type": "step", "tool": "cat", "input": number, "output": output});
    let mut sim = Sim::watching("");

    sim.emit("a", (1..=100).map(step));

    // As many as fit in 1 MiB.
    let feed = sim.engine.roster().get("a").unwrap().feed();
    assert_eq!(feed.latest_first().count(), 65);

    // A view with all their parts has the latest 384 KiB.
    let steps = entries(&sim, "cat");
    assert_eq!(steps.len(), 25);
    assert_eq!(steps[24].text, "100");
}
