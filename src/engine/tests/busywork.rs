//! An agent with no metric is judged by what is new in its repository.

use super::replay::{assert_both_say, replayed};
use crate::testing::sim::*;

const EVERY_TEN_MINUTES: &str = "[agents.a]\ncommand = 'x'\nevery = '10m'\n";

/// Returns an agent whose runs cost a dollar each, and do this. They are numbered from 1.
fn agent_that(config: &str, mut work: impl FnMut(u32, &mut SimulatedRepository) + 'static) -> Sim {
    let mut number = 0;

    let mut sim = Sim::new(config, move |launch, machine| {
        if launch.purpose != Purpose::Work {
            return exits(0);
        }

        number += 1;
        work(number, machine.repository());
        prints([json!({"type": "spend", "amount": 1, "unit": "usd"})])
    });

    sim.machine.repository();
    sim
}

/// Works in its first run, and then only rewords a file, but for the run that mends.
fn rewording(config: &str, mends_in_run: u32) -> Sim {
    agent_that(config, move |run, repository| {
        if run == 1 || run == mends_in_run {
            repository.commit(&["tax.py"], Worth::New);
        } else {
            repository.commit(&["TODO.md"], Worth::Nothing);
        }
    })
}

#[test]
fn five_changes_with_nothing_new_are_busywork_until_there_is_new_work() {
    let mut sim = rewording(EVERY_TEN_MINUTES, 8);

    sim.pass(minutes(45));
    assert_both_say(&sim, Verdict::Working);

    sim.pass(minutes(10));
    assert_both_say(&sim, Verdict::Spinning);
    assert_eq!(sim.faults(), [CauseCode::Busywork]);
    assert_eq!(
        sim.cause().evidence,
        "Its last 5 changes brought nothing new, in TODO.md. \
         It has spent $5.00 in the 54m since its last new work, at 00:00."
    );
    assert_eq!(replayed(&sim).agents[0].causes[0].code, CauseCode::Busywork);

    sim.pass(minutes(20));
    assert_both_say(&sim, Verdict::Working);
}

#[test]
fn busywork_is_still_counted_as_commits_and_is_never_working() {
    let mut sim = agent_that(EVERY_TEN_MINUTES, |_, repository| {
        repository.commit(&[], Worth::Nothing);
    });

    sim.pass(minutes(25));
    assert_both_say(&sim, Verdict::Idle);
    assert_eq!(sim.snapshot().metrics[0].value, Some(Amount::whole(3)));

    sim.pass(minutes(20));
    assert_contains(&sim.cause().evidence, "5 empty commits");
}

#[test]
fn busywork_stands_through_a_restart_a_rest_and_the_end_of_the_loop() {
    let mut sim = rewording(&format!("{EVERY_TEN_MINUTES}max_runs = 6"), 0);
    sim.pass(hours(1));

    sim.crash(minutes(1));
    sim.pass(hours(72));

    assert_eq!(sim.cause().code, CauseCode::Busywork);
    assert_both_say(&sim, Verdict::Spinning);

    sim.command("a", Verb::Stop);
    assert_eq!(sim.agent().verdict, Verdict::Done);
}

#[test]
fn runs_that_change_nothing_are_busywork_unless_it_only_promises_to_report() {
    let mut idler = agent_that(EVERY_TEN_MINUTES, |_, _| {});
    let mut auditor = agent_that(&format!("{EVERY_TEN_MINUTES}audit = true"), |_, _| {});

    idler.pass(minutes(45));
    auditor.pass(minutes(45));

    assert_both_say(&idler, Verdict::Spinning);
    assert_contains(&idler.cause().evidence, "Its last 5 runs changed nothing");
    assert_eq!(auditor.faults(), NO_FAULTS);
}

#[test]
fn a_declared_metric_overrules_the_repository() {
    let mut sim = rewording(&format!("{EVERY_TEN_MINUTES}metrics.m.file = 'm'"), 0);

    sim.pass(hours(2));

    assert_eq!(sim.faults(), NO_FAULTS);
}

#[test]
fn a_plan_that_is_thrown_away_gives_back_its_time_and_money() {
    let mut sim = agent_that(EVERY_TEN_MINUTES, |run, repository| match run {
        1 => repository.commit(&["tax.py"], Worth::New),
        3 | 5 => repository.commit(&["PLAN.md"], Worth::New),
        6 => repository.commit(&["PLAN.md"], Worth::TakesBack(2)),
        _ => repository.edit("PLAN.md", Worth::Nothing),
    });

    sim.pass(minutes(55));

    assert_both_say(&sim, Verdict::Spinning);
    assert_eq!(
        sim.cause().evidence,
        "Its last 5 changes brought nothing new, in PLAN.md. \
         It has spent $5.00 in the 54m since its last new work, at 00:00."
    );
}

#[test]
fn a_log_that_grows_beside_a_long_run_takes_hours_to_be_busywork() {
    let mut sim = Sim::new(
        "[agents.a]\ncommand = 'x'\nsilent_after = '1d'",
        |_, machine| {
            machine.repository().keep_writing_to("train.log");
            runs_on([])
        },
    );
    sim.machine.repository();

    sim.pass(minutes(100));
    assert_eq!(sim.faults(), NO_FAULTS);

    sim.pass(minutes(30));
    assert_eq!(sim.faults(), [CauseCode::Busywork]);
}
