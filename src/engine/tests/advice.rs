//! What a work loop tells its operator to do, and that it does not contradict itself.

use super::replay::replayed;
use crate::model::Cause;
use crate::present::entries::budget_outlook;
use crate::testing::sim::*;

fn outlooks_after_one_run(config: &str) -> Vec<String> {
    let mut sim = Sim::new(config, lessons);
    sim.pass(minutes(5));

    let budgets = sim.snapshot().budgets;
    for budget in &budgets {
        assert_eq!(budget.next_fits_at, budgets[0].next_fits_at);
    }

    let outlook = |budget| budget_outlook(budget, &Calendar::default(), sim.now);
    budgets.iter().map(outlook).collect()
}

#[test]
fn a_day_runs_out_no_sooner_than_its_hours_allow() {
    assert_eq!(
        outlooks_after_one_run(LESSONS),
        ["next fits 01:00", "buys 3 from 01:00, out by 03:00"]
    );
}

#[test]
fn a_day_that_its_hours_cannot_use_up_does_not_run_out() {
    assert_eq!(
        outlooks_after_one_run(&LESSONS.replace("per_day = 24", "per_day = 180")),
        ["next fits 01:00", "buys 29 from 01:00"]
    );
}

#[test]
fn a_day_runs_out_no_sooner_than_the_schedule_allows() {
    let roomy = LESSONS.replace("per_hour = 8", "per_hour = 60");
    let day_with = |every| outlooks_after_one_run(&roomy.replace("15m", every)).remove(1);

    assert_eq!(day_with("2h"), "buys 3, out by 06:00");
    assert_eq!(day_with("12h"), "buys 3");
}

#[test]
fn a_shared_day_runs_out_as_soon_as_its_fastest_agent_allows() {
    let config = "budgets.shared = { unit = 'calls', per_day = 24 }
        agents.a = { command = 'x', every = '12h', cost = 6, budgets = ['shared'] }
        agents.b = { command = 'x', every = '3h', cost = 6, budgets = ['shared'] }";

    let mut sim = Sim::new(config, |_, _| exits(0));
    let began_at = sim.now;
    sim.pass(minutes(5));

    let day = &sim.snapshot().budgets[0];
    assert_eq!(day.runs_out_at, Some(began_at + hours(3)));
}

#[test]
fn an_hour_buys_nothing_while_the_day_is_spent() {
    let config = LESSONS
        .replace("per_hour = 8", "per_hour = 60")
        .replace("per_day = 24", "per_day = 8");
    let outlooks = outlooks_after_one_run(&config);

    assert!(outlooks[0].starts_with("next fits "), "{outlooks:?}");
    assert_eq!(outlooks[0], outlooks[1]);
}

#[test]
fn an_action_that_can_never_run_is_bought_by_no_window() {
    assert_eq!(
        outlooks_after_one_run(&LESSONS.replace("per_hour = 8", "per_hour = 4")),
        ["next needs 6", "buys 0"]
    );
}

#[test]
fn one_budget_of_an_action_holds_back_its_others() {
    let config = LESSONS
        .replace("per_day = 24", "[budgets.money]\nunit = 'usd'\nper_day = 3")
        .replace("[\"llm\"]", "['llm', 'money']")
        .replace("calls = 6", "calls = 6, usd = 1");

    assert_eq!(
        outlooks_after_one_run(&config),
        ["next fits 01:00", "buys 2 from 01:00, out by 02:00"]
    );
}

#[test]
fn findings_that_succeeded_without_effect_are_named_until_they_are_retried() {
    let retry = "`dogwatch retry tutor lesson-01 lesson-02`.";
    let advice = |sim: &Sim| {
        let causes = sim.agent().causes;
        let advising = causes
            .into_iter()
            .filter(|it| it.remedy.to_string().ends_with(retry));

        advising.map(|cause| cause.code).collect::<Vec<_>>()
    };

    let mut sim = Sim::new(LESSONS, lessons);
    sim.machine.set(Condition::ProgressNotWritten);
    sim.pass(minutes(62));
    assert_eq!(advice(&sim), [CauseCode::ProgressNotWritten]);

    sim.machine.clear(Condition::ProgressNotWritten);
    sim.pass(hours(1));
    sim.crash(seconds(1));
    sim.pass(seconds(10));
    assert_eq!(sim.faults(), NO_FAULTS);
    assert_eq!(advice(&sim), [CauseCode::DoneWithoutEffect]);
    assert_eq!(
        sim.finding("lesson-01").why.as_deref(),
        Some("succeeded, but reviewed did not move")
    );

    for id in ["lesson-01", "lesson-02"] {
        sim.command("tutor", Verb::Retry(id.into()));
    }
    let mut causes = sim.agent().causes.into_iter();
    assert_eq!(
        causes.find(|it| it.code == CauseCode::DoneWithoutEffect),
        None
    );
}

#[test]
fn one_finding_that_succeeded_without_effect_is_named_once_it_is_found_again() {
    let mut sim = Sim::new(LESSONS, lessons);
    sim.machine.set(Condition::ProgressNotWritten);
    let is_named = |sim: &Sim| {
        let mut causes = sim.agent().causes.into_iter();

        causes.any(|it| it.code == CauseCode::DoneWithoutEffect)
    };

    sim.pass(minutes(10));
    assert!(!is_named(&sim));

    sim.pass(minutes(10));
    assert!(is_named(&sim));
}

#[test]
fn a_replay_names_findings_without_effect_as_the_live_run_did() {
    let codes = |causes: &[Cause]| causes.iter().map(|it| it.code.clone()).collect::<Vec<_>>();

    let mut sim = Sim::new(&LESSONS.replace("per_hour = 8", "per_hour = 60"), lessons);
    sim.machine.set(Condition::ProgressNotWritten);

    for _ in 0..3 {
        sim.pass(minutes(14));

        assert_eq!(
            codes(&replayed(&sim).agents[0].causes),
            codes(&sim.agent().causes)
        );
    }
}

#[test]
fn a_shared_budget_is_not_held_back_by_what_only_one_agent_lacks() {
    let config = "budgets.own = { unit = 'calls', per_hour = 4 }
        budgets.shared = { unit = 'calls', per_day = 20 }
        agents.a = { command = 'x', every = '1h', cost = 6, budgets = ['own', 'shared'] }
        agents.b = { command = 'x', every = '1h', cost = 6, budgets = ['shared'] }";

    let mut sim = Sim::new(config, |_, _| exits(0));
    sim.pass(minutes(5));

    let budgets = sim.snapshot().budgets;
    let shared = budgets.iter().find(|it| it.name == "shared").unwrap();

    assert_eq!(shared.buys, Some(2));
    assert_eq!(shared.next_fits_at, Some(sim.now));
}
