//! A notice that fails is sent again, for as long as its matter is open.

use std::cell::Cell;
use std::rc::Rc;
use std::sync::Arc;

use super::notices::{NOTIFY, notices};
use crate::testing::sim::*;

/// A simulated child takes this long.
const ATTEMPT_TAKES: Span = Span::seconds(2);

/// How the service answers now.
#[derive(Clone, Copy)]
pub enum Mood {
    Accepts,
    Refuses,
    AsksToWait(Span),
}

/// Returns a supervisor whose every child does as the mood says, which begins as `first`.
pub fn with_service(config: &str, first: Mood) -> (Sim, Rc<Cell<Mood>>) {
    let mood = Rc::new(Cell::new(first));
    let seen = mood.clone();

    let sim = Sim::new(config, move |_, _| match seen.get() {
        Mood::Accepts => exits(0),
        Mood::Refuses => exits(1),
        Mood::AsksToWait(wait) => Play {
            asked_wait: Some(wait),
            ..exits(1)
        },
    });

    (sim, mood)
}

fn pause(token: u32) -> Value {
    json!({"type": "pause", "resume_token": token})
}

fn result(ok: bool) -> Value {
    json!({"type": "result", "ok": ok})
}

fn texts(sim: &Sim) -> Vec<String> {
    let text = |notice: Value| notice["text"].as_str().unwrap().to_owned();

    notices(sim).into_iter().map(text).collect()
}

#[test]
fn the_wait_doubles_up_to_five_minutes_and_the_warning_goes_with_the_failure() {
    let (mut sim, mood) = with_service(NOTIFY, Mood::Refuses);

    sim.emit("a", [pause(1)]);
    sim.pass(minutes(20));

    let wait = |pair: &[StartedChild]| (pair[1].at - pair[0].at - ATTEMPT_TAKES).num_seconds();
    let waits: Vec<i64> = sim.starts.windows(2).map(wait).collect();
    assert_eq!(waits, [1, 2, 4, 8, 16, 32, 64, 128, 256, 300, 300]);
    assert_contains(&sim.snapshot().warnings[0], "[notify] exited with code 1");

    mood.set(Mood::Accepts);
    sim.pass(hours(1));

    assert_eq!(sim.starts.len(), 13);
    assert_eq!(sim.snapshot().warnings, [""; 0]);
}

#[test]
fn a_wait_that_is_asked_for_holds_for_every_notice_and_through_a_restart() {
    let (mut sim, mood) = with_service(NOTIFY, Mood::AsksToWait(minutes(20)));
    sim.emit("a", [pause(1)]);
    sim.pass(minutes(1));

    mood.set(Mood::Accepts);
    sim.emit("a", [pause(2)]);
    sim.crash(minutes(1));
    sim.pass(hours(1));

    assert_eq!(sim.starts.len(), 3);
    assert_eq!(
        sim.starts[1].at,
        sim.starts[0].at + ATTEMPT_TAKES + minutes(20)
    );
}

#[test]
fn an_endless_wait_is_cut_to_an_hour_and_a_clock_that_is_set_back_adds_nothing() {
    let (mut sim, mood) = with_service(NOTIFY, Mood::AsksToWait(Span::MAX));
    sim.emit("a", [pause(1)]);
    sim.pass(minutes(30));

    mood.set(Mood::Accepts);
    sim.jump_clock(-hours(24));
    sim.pass(minutes(29));
    assert_eq!(sim.starts.len(), 1);

    sim.pass(minutes(2));
    assert_eq!(sim.starts.len(), 2);
}

#[test]
fn another_recipient_is_tried_at_once() {
    let (mut sim, mood) = with_service(NOTIFY, Mood::AsksToWait(hours(1)));
    sim.emit("a", [pause(1)]);
    sim.pass(minutes(1));

    mood.set(Mood::Accepts);
    sim.reload("[notify]\ncommand = 'mended'");

    assert_eq!(sim.starts.len(), 2);
}

#[test]
fn a_stored_wait_is_warned_of_and_binds_only_the_service_that_asked() {
    let (mut sim, mood) = with_service(NOTIFY, Mood::AsksToWait(hours(1)));
    sim.emit("a", [pause(1)]);
    sim.pass(minutes(1));

    mood.set(Mood::Accepts);
    sim.crash(minutes(1));
    sim.pass(minutes(1));
    assert_eq!(sim.starts.len(), 1);
    assert_contains(&sim.snapshot().warnings[0], "[notify] is held back");

    sim.crash_into("[notify]\ncommand = 'mended'");
    sim.pass(minutes(1));
    assert_eq!(sim.starts.len(), 2);
    assert_eq!(sim.snapshot().warnings, [""; 0]);
}

#[test]
fn a_wait_that_is_asked_for_after_a_reload_does_not_bind_the_new_recipient() {
    let (mut sim, mood) = with_service(NOTIFY, Mood::AsksToWait(hours(1)));
    sim.emit("a", [pause(1)]);
    sim.pass(seconds(1));

    mood.set(Mood::Accepts);
    sim.reload("[notify]\ncommand = 'mended'");
    sim.pass(minutes(1));

    assert_eq!(sim.starts.len(), 2);
}

#[test]
fn what_is_owed_outlives_a_crash_and_what_has_arrived_is_not_sent_again() {
    let (mut sim, mood) = with_service(NOTIFY, Mood::Refuses);
    sim.emit("a", [pause(1)]);
    sim.emit("b", [result(false)]);
    sim.pass(minutes(1));

    sim.starts.clear();
    mood.set(Mood::Accepts);

    for _ in 0..2 {
        sim.crash(minutes(1));
        sim.pass(minutes(1));
    }

    let mut agents: Vec<Value> = notices(&sim).iter().map(|it| it["agent"].clone()).collect();
    agents.sort_by_key(Value::to_string);
    assert_eq!(agents, ["a", "b"]);
}

#[test]
fn a_matter_that_has_closed_is_not_sent_and_neither_is_its_recovery() {
    let (mut sim, mood) = with_service(NOTIFY, Mood::Refuses);
    sim.emit("a", [pause(1)]);
    sim.emit("b", [result(false)]);
    sim.pass(minutes(10));

    sim.emit("a", [json!({"type": "pause_closed", "resume_token": 1})]);
    sim.emit("b", [result(true)]);
    sim.starts.clear();
    mood.set(Mood::Accepts);
    sim.pass(hours(1));

    assert_eq!(texts(&sim), [""; 0]);
}

#[test]
fn a_check_is_said_to_pass_again_only_if_its_failure_arrived() {
    for (during_the_failure, recoveries) in [(Mood::Refuses, 0), (Mood::Accepts, 1)] {
        let service = Rc::new(Cell::new(during_the_failure));
        let check = Rc::new(Cell::new(Mood::Refuses));
        let (seen_service, seen_check) = (service.clone(), check.clone());

        let config = format!("{NOTIFY}[checks.db]\ncommand = 'x'");
        let mut sim = Sim::new(&config, move |launch, _| {
            let mood = match launch.purpose {
                Purpose::Notify => seen_service.get(),
                _ => seen_check.get(),
            };

            exits(matches!(mood, Mood::Refuses).into())
        });
        sim.pass(minutes(10));
        sim.starts.clear();

        check.set(Mood::Accepts);
        sim.crash(minutes(1));
        sim.pass(minutes(10));
        service.set(Mood::Accepts);
        sim.pass(minutes(10));

        let said = texts(&sim)
            .into_iter()
            .filter(|it| it.contains("passes again"));
        assert_eq!(said.count(), recoveries);
    }
}

#[test]
fn a_notice_that_is_always_refused_holds_up_no_other() {
    let mut sim = Sim::new(NOTIFY, |launch, _| {
        exits(launch.input.as_ref().unwrap().contains("poison").into())
    });
    sim.emit("poison", [pause(1)]);
    sim.pass(hours(1));

    sim.starts.clear();
    sim.emit("a", [pause(2)]);
    sim.pass(seconds(10));

    assert_eq!(texts(&sim)[0], "a is waiting: paused");
    assert_contains(&sim.snapshot().warnings[0], "[notify] exited with code 1");
}

#[test]
fn an_outage_makes_no_storm_and_loses_none_of_many_notices() {
    let (mut sim, mood) = with_service(NOTIFY, Mood::Refuses);
    sim.emit("a", (0..200).map(pause));
    sim.pass(hours(1));
    assert!(sim.starts.len() <= 600, "{}", sim.starts.len());

    mood.set(Mood::Accepts);
    sim.pass(ATTEMPT_TAKES);
    sim.starts.clear();
    sim.pass(hours(1));

    assert_eq!(notices(&sim).last().unwrap()["folded"], 190);
}

#[test]
fn a_warning_outlives_its_matter_only_until_a_reload() {
    let (mut sim, _) = with_service(NOTIFY, Mood::AsksToWait(hours(1)));
    sim.emit("a", [pause(1)]);
    sim.pass(minutes(1));

    sim.reload(NOTIFY);
    assert_contains(&sim.snapshot().warnings[0], "[notify] exited");

    sim.emit("a", [json!({"type": "pause_closed", "resume_token": 1})]);
    sim.pass(hours(2));
    assert_contains(&sim.snapshot().warnings[0], "[notify] exited");

    sim.reload(NOTIFY);
    assert_eq!(sim.snapshot().warnings, [""; 0]);
}

// `after`

#[test]
fn a_pause_is_told_of_only_once_it_has_waited_and_a_fault_at_once() {
    let mut sim = Sim::watching(&format!("{NOTIFY}after = '2m'"));
    sim.emit("a", [pause(1), pause(2)]);
    sim.emit("b", [result(false)]);
    let opened_at = sim.now;

    sim.pass(minutes(1));
    sim.emit("a", [json!({"type": "pause_closed", "resume_token": 1})]);
    sim.crash(seconds(10));
    sim.pass(hours(1));

    let [fault, pause] = notices(&sim).try_into().unwrap();
    assert_eq!(fault["verdict"], "failing");
    assert_eq!(pause["resume_token"], 2);
    assert_eq!(sim.starts[1].at, opened_at + minutes(2));
}

// New causes

/// Returns a supervisor whose agent has two checks. The second fails while the cell says so.
fn with_flapping_check() -> (Sim, Rc<Cell<Mood>>) {
    let config = format!(
        "{NOTIFY}[agents.a]\n\
         [checks.first]\ncommand = 'x'\nagent = 'a'\n\
         [checks.second]\ncommand = 'x'\nagent = 'a'"
    );
    let second = Rc::new(Cell::new(Mood::Accepts));
    let seen = second.clone();

    let mut sim = Sim::new(&config, move |launch, _| {
        match (&*launch.label, seen.get()) {
            ("first", _) | ("second", Mood::Refuses) => exits(1),
            _ => exits(0),
        }
    });
    sim.pass(minutes(10));

    (sim, second)
}

#[test]
fn a_new_cause_under_the_same_verdict_is_news_and_the_notice_names_it() {
    let (mut sim, _) = with_flapping_check();

    sim.emit("a", [result(false)]);
    sim.pass(minutes(10));

    let [first, second] = texts(&sim).try_into().unwrap();
    assert_contains(&first, "a is failing: Check first");
    assert_contains(&second, "a is failing: Its run");
}

#[test]
fn a_new_fault_behind_a_pause_is_told_of_at_once_and_only_once() {
    let mut sim = Sim::watching(&format!("{NOTIFY}after = '2m'"));
    sim.emit("a", [pause(1)]);
    sim.pass(seconds(10));

    sim.emit("a", [result(false)]);
    sim.pass(seconds(10));
    assert_contains(&texts(&sim)[0], "a is waiting: Its run");

    sim.crash(seconds(1));
    sim.pass(seconds(10));
    sim.emit("a", [json!({"type": "pause_closed", "resume_token": 1})]);
    sim.pass(minutes(10));
    assert_eq!(texts(&sim).len(), 1);
}

#[test]
fn a_pause_does_not_make_news_of_an_old_fault_nor_hide_a_second() {
    let (mut sim, second) = with_flapping_check();
    sim.emit("a", [pause(1)]);
    sim.pass(minutes(10));
    assert_eq!(texts(&sim).len(), 2);

    second.set(Mood::Refuses);
    sim.pass(minutes(10));

    let [.., last]: [String; 3] = texts(&sim).try_into().unwrap();
    assert_contains(&last, "Check second");
}

#[test]
fn a_gate_is_told_of_without_the_cause_that_opened_it() {
    let config =
        format!("{NOTIFY}[agents.a]\ncommand = 'x'\nevery = '1m'\npause_after.failures = 1");
    let (mut sim, mood) = with_service(&config, Mood::Refuses);
    sim.pass(minutes(10));

    mood.set(Mood::Accepts);
    sim.starts.clear();
    sim.pass(minutes(10));

    let [notice] = notices(&sim).try_into().unwrap();
    assert_eq!(notice["type"], "pause");
}

#[test]
fn a_cause_that_flaps_is_told_of_once_until_it_has_stayed_away() {
    let (mut sim, second) = with_flapping_check();

    for mood in [Mood::Refuses, Mood::Accepts].repeat(30) {
        second.set(mood);
        sim.pass(minutes(10));
        sim.crash(seconds(1));
    }
    assert_eq!(texts(&sim).len(), 2);
    assert_contains(&texts(&sim)[1], "Check second");

    sim.pass(hours(5));
    second.set(Mood::Refuses);
    sim.pass(minutes(10));
    assert_eq!(texts(&sim).len(), 3);
}

#[test]
fn a_limit_is_not_told_of_again_after_a_restart() {
    let mut sim = Sim::watching(NOTIFY);
    let spent =
        json!({"type": "budget", "name": "calls", "limit": 5, "used": 5, "resets_in": 7200});

    sim.emit("a", [spent]);
    sim.pass(minutes(1));
    sim.crash(minutes(1));
    sim.pass(minutes(10));

    let [notice] = notices(&sim).try_into().unwrap();
    assert_eq!(notice["verdict"], "throttled");
}

// Reports

#[test]
fn the_latest_seven_reports_wait_for_their_url_through_a_restart() {
    let (mut sim, mood) = with_service("[report]\nurl = 'http://example.com'", Mood::Refuses);

    for day in 1..=9 {
        let report = ReportText {
            markdown: format!("day {day}"),
            plain: String::new(),
        };

        sim.step(Input::ReportWritten(Arc::new(report)));
        sim.pass(hours(1));
    }
    assert_contains(&sim.snapshot().warnings[0], "[report] url");

    mood.set(Mood::Accepts);
    sim.starts.clear();
    sim.crash(minutes(1));
    sim.pass(hours(1));

    let day_of = |start: &StartedChild| match start.launch.letter.as_deref() {
        Some(Letter::Json(body)) => body.parse::<Value>().unwrap()["text"].to_string(),
        other => panic!("{other:?}"),
    };
    let days: Vec<String> = sim.starts.iter().map(day_of).collect();
    assert_eq!(
        days,
        (3..=9)
            .map(|day| format!("\"day {day}\""))
            .collect::<Vec<_>>()
    );
}
