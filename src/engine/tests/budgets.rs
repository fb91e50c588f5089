//! What budgets allow, what they charge, and what they say of it.

use crate::present::entries::{budget_left, budget_outlook};
use crate::testing::sim::*;

/// An agent that may spend a dollar a day. More of its settings may follow.
const DOLLAR_A_DAY: &str = "
[budgets.b]
unit = 'usd'
per_day = 1

[agents.a]
command = 'x'
budgets = ['b']
";

fn runs_on_each_day(sim: &Sim) -> Vec<usize> {
    let runs = sim.runs();
    let days = runs.chunk_by(|a, b| a.at.date_naive() == b.at.date_naive());

    days.map(|day| day.len()).collect()
}

fn times_reported(sim: &Sim, finding: &str) -> Vec<Time> {
    let mut times = Vec::new();

    for fact in sim.logged("dogwatch.finding") {
        if fact["id"] == finding && fact["state"] == "reported" {
            times.push(lenient::time(&fact["ts"]).unwrap());
        }
    }

    times
}

fn only_budget(sim: &Sim) -> BudgetEntry {
    let [budget] = sim.snapshot().budgets.try_into().unwrap();

    budget
}

fn amount(text: &str) -> Amount {
    lenient::amount(&json!(text)).unwrap()
}

#[test]
fn the_lesson_loop_does_four_reviews_a_day_for_a_week() {
    let mut sim = Sim::new(LESSONS, lessons);

    sim.pass(Span::days(7) - minutes(1));

    assert_eq!(runs_on_each_day(&sim), [4; 7]);
    assert_eq!(sim.report_headlines(), ["# tutor reviewed +4"; 7]);
    assert_eq!(sim.alarms(), []);
    assert_eq!(sim.agent().verdict, Verdict::Throttled);

    let reported = times_reported(&sim, "lint-7");
    assert_eq!(reported.len(), 7);
    for pair in reported.windows(2) {
        assert!(pair[1] - pair[0] >= hours(24), "{pair:?}");
    }
}

#[test]
fn headroom_says_what_it_buys_and_when_the_next_fits() {
    let mut sim = Sim::new(LESSONS, lessons);

    sim.pass(minutes(20));

    let [hour, day] = sim.snapshot().budgets.try_into().unwrap();
    let outlook = budget_outlook(&hour, &Calendar::default(), sim.now);
    assert_eq!(budget_left(&hour), "2 of 8 left");
    assert_eq!(outlook, "next fits 01:00");
    assert_eq!(day.buys, Some(3));
    assert_ne!(day.runs_out_at, None);
}

#[test]
fn reported_spend_replaces_the_reservation_and_a_crash_charges_it() {
    let mut sim = Sim::new(&format!("{DOLLAR_A_DAY}cost = 0.5"), |_, _| Play {
        seconds: 60,
        ..prints([json!({"type": "spend", "amount": 0.1})])
    });

    sim.pass(seconds(5));
    let during_run = only_budget(&sim);
    assert_eq!(during_run.used, Some(amount("0.1")));
    assert_eq!(during_run.reserved, amount("0.4"));

    sim.pass(minutes(1));
    let after_run = only_budget(&sim);
    assert_eq!(after_run.used, Some(amount("0.1")));
    assert_eq!(after_run.reserved, amount("0"));

    sim.command("a", Verb::Start);
    sim.crash(minutes(1));
    let after_crash = only_budget(&sim);
    assert_eq!(after_crash.used, Some(amount("0.6")));
    assert_eq!(after_crash.reserved, amount("0"));
    assert_eq!(sim.snapshot().runs[1].ended_by, Some(EndedBy::Crash));
}

#[test]
fn a_run_that_spends_past_a_limit_is_ended_and_waits_for_the_next_day() {
    let mut sim = Sim::new(&format!("{DOLLAR_A_DAY}restart = 'always'"), |_, _| Play {
        seconds: 600,
        ..prints([json!({"type": "spend", "amount": 1.2})])
    });

    sim.pass(hours(23));
    assert_eq!(sim.runs().len(), 1);
    assert_eq!(sim.snapshot().runs[0].ended_by, Some(EndedBy::Budget));
    assert_eq!(sim.agent().verdict, Verdict::Throttled);

    sim.jump_clock(hours(30));
    sim.pass(minutes(30));
    assert_eq!(sim.runs().len(), 1, "a clock that jumps refills no budget");

    sim.pass(hours(1));
    assert_eq!(sim.runs().len(), 2);
}

#[test]
fn tokens_are_priced_and_an_unmeasurable_budget_blocks() {
    let unpriced = format!("{DOLLAR_A_DAY}protocol = 'codex-exec'\nprompt = 'go'\n");
    let priced = format!("{unpriced}price = {{ input = 1, cached = 0.1, output = 4 }}");

    let mut sim = Sim::new(&unpriced, |_, _| {
        let tokens = json!({"input": 100_000, "cached": 100_000, "output": 100_000});
        let spend = json!({"type": "spend", "amount": 300_000, "unit": "tokens", "tokens": tokens});

        prints([spend, json!({"type": "result"})])
    });

    sim.pass(minutes(1));
    assert_eq!(sim.faults(), [CauseCode::SpendUnknown]);
    assert_eq!(sim.runs().len(), 0);

    sim.reload(&priced);
    sim.pass(minutes(1));
    assert_eq!(sim.agent().spend_today["usd"], amount("0.51"));
}

#[test]
fn a_usage_limit_is_waited_out_and_is_no_failure() {
    let limited = json!({
        "type": "result",
        "ok": false,
        "fault": "rate_limit",
        "summary": "usage limit, resets 13:00",
    });
    let config = "[agents.a]\ncommand = 'x'\nrestart = 'always'";
    let mut sim = Sim::new(config, move |_, _| Play {
        code: 1,
        ..prints([limited.clone()])
    });

    // It is only probed, once an hour.
    sim.pass(hours(12) + minutes(59));
    assert_eq!(sim.runs().len(), 13);
    assert_eq!(sim.agent().causes[0].code, CauseCode::RateLimited);

    sim.pass(seconds(61));
    assert_eq!(sim.runs().len(), 14);
    assert_eq!(sim.open_pauses(), []);

    // A limit that is late to lift is not taken for tomorrow's.
    sim.pass(seconds(90));
    assert_eq!(sim.runs().len(), 15);
}

#[test]
fn a_child_with_a_wrong_clock_still_draws_on_its_budget() {
    let config = "
        [budgets.b]
        per_hour = 1

        [agents.a]
        command = 'x'
        restart = 'always'
        budgets = ['b']
        cost = 0.5";
    let mut sim = Sim::new(config, |_, _| {
        prints([json!({"type": "spend", "amount": 0.5, "ts": "2026-01-01T00:00:00Z"})])
    });

    sim.pass(minutes(30));

    assert_eq!(sim.runs().len(), 2);
}

#[test]
fn everyone_in_line_for_a_budget_is_told_when_it_frees() {
    let settings = "command = 'x'\nrestart = 'always'\nbudgets = ['b']\ncost = 0.3";
    let mut config = "[budgets.b]\nper_day = 1\n".to_owned();
    for number in 0..5 {
        config += &format!("[agents.a{number}]\n{settings}\n");
    }
    let mut sim = Sim::watching(&config);

    sim.pass(hours(1));

    let agents = sim.snapshot().agents;
    assert_eq!(agents.len(), 5);
    for agent in agents {
        assert_contains(&agent.causes[0].evidence, "until");
    }
}
