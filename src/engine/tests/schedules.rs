//! Ticks and reports across daylight saving, sleep and restarts.

use crate::testing::sim::*;

/// Returns the local day of the month and time at which each run started.
fn local_starts(sim: &Sim) -> Vec<String> {
    let calendar = sim.engine.config().calendar;
    let day_and_time = |run: &StartedChild| calendar.local(run.at).format("%d %H:%M").to_string();

    sim.runs().into_iter().map(day_and_time).collect()
}

/// Returns a job in New York, nearly three days after `start`.
fn three_days_in_new_york(start: &str, cron: &str) -> Sim {
    let agent = format!("[agents.a]\ncommand = 'x'\ncron = '{cron}'");
    let config = format!("timezone = 'America/New_York'\n{agent}");

    let mut sim = Sim::at(start, &config, |_, _| exits(0));
    sim.pass(hours(70));

    sim
}

#[test]
fn a_daily_job_runs_once_on_the_day_that_skips_its_time() {
    let sim = three_days_in_new_york("2026-03-07T05:00:00Z", "30 2 * * *");

    assert_eq!(local_starts(&sim), ["07 02:30", "08 03:00", "09 02:30"]);
}

#[test]
fn a_daily_job_runs_once_on_the_day_that_has_its_time_twice() {
    let sim = three_days_in_new_york("2026-10-31T04:00:00Z", "30 1 * * *");

    assert_eq!(local_starts(&sim), ["31 01:30", "01 01:30", "02 01:30"]);
}

#[test]
fn ticks_missed_asleep_are_reported_and_caught_up_once() {
    for schedule in ["cron = '0 0 * * *'", "every = '1d'"] {
        let mut sim = Sim::watching(&format!("[agents.a]\ncommand = 'x'\n{schedule}"));
        sim.pass(hours(1));
        sim.starts.clear();

        sim.sleep(hours(72));
        sim.pass(hours(24));

        assert_eq!(local_starts(&sim), ["08 01:00", "09 00:00"], "{schedule}");
        assert_eq!(sim.logged("dogwatch.tick")[0]["missed"], 2, "{schedule}");
    }
}

#[test]
fn a_restart_keeps_the_rhythm() {
    let mut sim = Sim::watching("[agents.a]\ncommand = 'x'\nevery = '15m'");
    sim.pass(minutes(20));

    sim.crash(minutes(2));
    sim.pass(minutes(10));

    assert_eq!(local_starts(&sim), ["05 00:00", "05 00:15", "05 00:30"]);
}

#[test]
fn runs_never_overlap() {
    let mut sim = Sim::new("[agents.a]\ncommand = 'x'\nevery = '1m'", |_, _| Play {
        seconds: 300,
        ..exits(0)
    });

    sim.pass(minutes(11));

    assert_eq!(local_starts(&sim), ["05 00:00", "05 00:05", "05 00:10"]);
}

#[test]
fn a_missed_report_is_written_at_the_next_start_and_a_flat_day_says_so() {
    let mut sim = Sim::watching("[report]\nat = '21:00'");
    sim.emit("a", [json!({"type": "metric", "name": "m", "add": 3})]);
    sim.pass(hours(1));

    sim.crash(hours(48));
    sim.pass(hours(24));

    assert_eq!(
        sim.report_headlines(),
        ["# a m +3", "# No change: nothing has moved for 2d"]
    );
}

#[test]
fn deltas_follow_the_day_and_a_first_total_is_only_a_baseline() {
    let total = |value: u32| json!({"type": "metric", "name": "m", "value": value});
    let mut sim = Sim::watching("day_starts = '12:00'");

    sim.emit("a", [total(100), total(103)]);
    assert_eq!(sim.snapshot().metrics[0].yesterday, None);

    sim.pass(hours(13));
    sim.emit("a", [total(105)]);
    sim.crash(minutes(1));

    let metric = &sim.snapshot().metrics[0];
    assert_eq!(metric.today, Some(Amount::whole(2)));
    assert_eq!(metric.yesterday, Some(Amount::whole(3)));
    assert_eq!(metric.week, Some(Amount::whole(5)));
}

#[test]
fn a_week_keeps_a_change_that_was_filed_under_another_calendar() {
    let config = "timezone = 'America/New_York'";
    let mut sim = Sim::at("2026-01-05T01:00:00Z", config, |_, _| exits(0));
    sim.emit("a", [json!({"type": "metric", "name": "m", "add": 2})]);

    sim.reload("timezone = 'UTC'");

    assert_eq!(sim.snapshot().metrics[0].week, Some(Amount::whole(2)));
}
