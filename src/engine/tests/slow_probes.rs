//! Metric commands, git and disks that are slow or hang.

use crate::testing::sim::*;

const MEASURED: &str = "
    [agents.a]
    command = 'x'
    metrics.m.command = 'count'
";

const LOOPING: &str = "
    [agents.a]
    command = 'x'
    restart = 'always'
    moves = 'm'
    metrics.m.command = 'count'
";

/// Returns a simulation whose metric command gives a new number after this long, or never.
fn with_command(config: &str, takes: Option<i64>) -> Sim {
    let mut count = 0;

    Sim::new(config, move |launch, _| match (&launch.purpose, takes) {
        (Purpose::Measure(_), Some(seconds)) => {
            count += 1;
            Play {
                seconds,
                number: Some(count),
                ..Play::default()
            }
        }
        (Purpose::Measure(_), None) => runs_on([]),
        _ => exits(0),
    })
}

fn measurings(sim: &Sim) -> Vec<Time> {
    let is_measuring = |child: &&StartedChild| matches!(child.launch.purpose, Purpose::Measure(_));

    sim.starts
        .iter()
        .filter(is_measuring)
        .map(|it| it.at)
        .collect()
}

#[test]
fn a_hung_metric_command_is_named_and_the_run_starts_without_it() {
    let mut sim = with_command(MEASURED, None);

    sim.pass(seconds(5));
    assert_eq!(sim.runs().len(), 0);
    assert_eq!(sim.agent().doing, "waits for metric m");
    assert_eq!(sim.cause().code, CauseCode::SlowProbe);
    assert_contains(&sim.cause().evidence, "waits for that, up to 10s");

    sim.pass(seconds(6));
    assert_eq!(sim.runs().len(), 1);
    assert_contains(&sim.cause().evidence, "goes on without it");
    assert_eq!(sim.faults(), NO_FAULTS);
}

#[test]
fn a_hung_metric_command_runs_once_at_a_time_and_no_run_is_blamed_for_it() {
    let mut sim = with_command(LOOPING, None);

    sim.pass(minutes(4));
    assert!(sim.runs().len() > 5, "{} runs", sim.runs().len());
    assert_eq!(measurings(&sim).len(), 1);
    assert_eq!(sim.faults(), NO_FAULTS);

    sim.pass(minutes(2));
    assert_contains(&sim.alarms()[0].evidence, "timed out after 5m");
}

#[test]
fn a_slow_command_that_works_is_read_between_each_run_and_the_next() {
    let mut sim = with_command(LOOPING, Some(40));
    sim.pass(minutes(20));

    let measurings = measurings(&sim);
    let starts: Vec<Time> = sim.runs().iter().map(|run| run.at).collect();
    let settled = &starts[starts.len() - 5..];

    for pair in settled.windows(2) {
        let is_between = |at: &Time| pair[0] < *at && *at + seconds(40) <= pair[1];

        assert!(measurings.iter().any(is_between), "{pair:?}");
    }
    assert_eq!(sim.faults(), NO_FAULTS);
}

#[test]
fn a_slow_repository_is_named_and_a_run_that_it_missed_is_not_called_empty() {
    let config = "[agents.a]\ncommand = 'x'\nrestart = 'always'";
    let mut sim = Sim::watching(config);
    sim.machine.repository();
    sim.pass(seconds(0));
    sim.machine.git_takes = hours(1);

    sim.pass(minutes(1));
    assert_eq!(sim.runs().len(), 1);
    assert_eq!(sim.agent().doing, "waits for git");
    assert_contains(&sim.cause().evidence, "up to 5m");

    sim.pass(minutes(10));
    assert!(sim.runs().len() > 5, "{} runs", sim.runs().len());
    assert_eq!(sim.faults(), NO_FAULTS);
}

#[test]
fn a_first_look_that_hangs_keeps_the_run_waiting_only_briefly() {
    let mut sim = Sim::watching("[agents.a]\ncommand = 'x'");
    sim.machine.git_takes = hours(1);

    sim.pass(seconds(16));

    assert_eq!(sim.runs().len(), 1);
    assert_eq!(sim.cause().code, CauseCode::SlowProbe);
}

#[test]
fn a_disk_that_hangs_blocks_only_an_agent_with_pinned_files() {
    let mut unpinned = Sim::watching("[agents.a]\ncommand = 'x'");
    unpinned.machine.files_take = hours(1);
    unpinned.pass(seconds(16));
    assert_eq!(unpinned.runs().len(), 1);

    let mut pinned = Sim::watching("[agents.a]\ncommand = 'x'\npin = ['plan.md']");
    pinned.machine.files_take = hours(1);
    pinned.pass(minutes(30));
    assert_eq!(pinned.runs().len(), 0);
    assert_eq!(pinned.faults(), [CauseCode::SlowProbe]);
}

#[test]
fn the_wait_for_a_probe_keeps_its_time_left_through_a_jump() {
    for by in [hours(5), hours(-5)] {
        let mut sim = with_command(MEASURED, None);

        sim.pass(seconds(5));
        sim.jump_clock(by);
        sim.pass(seconds(4));
        assert_eq!(sim.runs().len(), 0, "{by}");

        sim.pass(seconds(2));
        assert_eq!(sim.runs().len(), 1, "{by}");
    }
}
