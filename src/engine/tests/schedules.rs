//! Ticks and reports across daylight saving, sleep and restarts.

use crate::testing::sim::*;

fn local_starts(sim: &Sim) -> Vec<String> {
    sim.runs()
        .iter()
        .map(|(at, _)| {
            sim.engine
                .config()
                .calendar
                .local(*at)
                .format("%d %H:%M")
                .to_string()
        })
        .collect()
}

#[test]
fn a_daily_job_runs_once_on_the_days_that_clocks_change() {
    let cases = [
        (
            "2026-03-07T05:00:00Z",
            "30 2 * * *",
            ["07 02:30", "08 03:00", "09 02:30"],
        ),
        (
            "2026-10-31T04:00:00Z",
            "30 1 * * *",
            ["31 01:30", "01 01:30", "02 01:30"],
        ),
    ];
    for (start, cron, expected) in cases {
        let mut sim = Sim::at(
            start,
            &format!("timezone = 'America/New_York'\n[agents.a]\ncommand = 'x'\ncron = '{cron}'"),
            |_, _| exits(0),
        );
        sim.pass(hours(70));
        assert_eq!(local_starts(&sim), expected);
    }
}

#[test]
fn ticks_missed_asleep_are_reported_and_caught_up_once() {
    for schedule in ["cron = '0 0 * * *'", "every = '1d'"] {
        let mut sim = Sim::watching(&format!("[agents.a]\ncommand = 'x'\n{schedule}"));
        sim.pass(hours(1));
        sim.starts.clear();
        sim.sleep(hours(72));
        sim.pass(hours(24));
        assert_eq!(local_starts(&sim), ["08 01:00", "09 00:00"]);
        assert_eq!(sim.logged("dogwatch.tick")[0]["missed"], 2);
    }
}

#[test]
fn a_restart_keeps_the_rhythm_and_runs_never_overlap() {
    let mut sim = Sim::watching("[agents.a]\ncommand = 'x'\nevery = '15m'");
    sim.pass(minutes(20));
    sim.crash(minutes(2));
    sim.pass(minutes(10));
    assert_eq!(local_starts(&sim), ["05 00:00", "05 00:15", "05 00:30"]);
    let mut slow = Sim::new("[agents.a]\ncommand = 'x'\nevery = '1m'", |_, _| Play {
        seconds: 300,
        ..exits(0)
    });
    slow.pass(minutes(11));
    assert_eq!(local_starts(&slow), ["05 00:00", "05 00:05", "05 00:10"]);
}

#[test]
fn a_missed_report_is_written_at_the_next_start_and_a_flat_day_says_so() {
    let mut sim = Sim::watching("[report]\nat = '21:00'");
    sim.emit("a", [json!({"type": "metric", "name": "m", "add": 3})]);
    sim.pass(hours(1));
    sim.crash(hours(48));
    sim.pass(hours(24));
    let headlines: Vec<String> = sim
        .reports
        .iter()
        .map(|report| crate::present::daily(report).lines().next().unwrap().into())
        .collect();
    assert_eq!(
        headlines,
        ["# a m +3", "# No change: nothing has moved for 2d"]
    );
}

#[test]
fn deltas_follow_the_day_and_a_first_total_is_only_a_baseline() {
    let mut sim = Sim::watching("day_starts = '12:00'");
    let total = |value: u32| json!({"type": "metric", "name": "m", "value": value});
    sim.emit("a", [total(100), total(103)]);
    assert_eq!(sim.snapshot().metrics[0].yesterday, None);
    sim.pass(hours(13));
    sim.emit("a", [total(105)]);
    sim.crash(minutes(1));
    let MetricEntry {
        today,
        yesterday,
        week,
        ..
    } = sim.snapshot().metrics[0];
    assert_eq!(
        [today, yesterday, week],
        [2, 3, 5].map(|change| Some(Amount::whole(change)))
    );
}
