//! No run starts over a limit, whatever happens to the supervisor or the clock.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::testing::sim::*;

#[test]
fn the_lesson_loop_does_four_reviews_a_day_for_a_week() {
    let mut sim = Sim::new(LESSONS, lessons);
    sim.pass(Span::days(7) - minutes(1));
    let days: Vec<usize> = sim
        .runs()
        .chunk_by(|a, b| a.0.date_naive() == b.0.date_naive())
        .map(<[_]>::len)
        .collect();
    assert_eq!(days, [4; 7]);
    let headlines: Vec<String> = sim
        .reports
        .iter()
        .map(|report| crate::present::daily(report).lines().next().unwrap().into())
        .collect();
    assert_eq!(headlines, ["# tutor reviewed +4"; 7]);
    let reports = sim
        .logged("dogwatch.finding")
        .into_iter()
        .filter(|fact| fact["id"] == "lint-7" && fact["state"] == "reported");
    let times: Vec<Time> = reports
        .map(|fact| lenient::time(&fact["ts"]).unwrap())
        .collect();
    assert!(
        times.len() == 7 && times.windows(2).all(|pair| pair[1] - pair[0] >= hours(24)),
        "{times:?}"
    );
    assert_eq!(
        (sim.alarms(), sim.agent().verdict),
        (vec![], Verdict::Throttled)
    );
}

#[test]
fn headroom_says_what_it_buys_and_when_the_next_fits() {
    let mut sim = Sim::new(LESSONS, lessons);
    sim.pass(minutes(20));
    let [hour, day] = sim.snapshot().budgets.try_into().unwrap();
    assert_eq!(
        (
            crate::present::entries::budget_left(&hour),
            crate::present::entries::budget_outlook(&hour, &Calendar::default(), sim.now)
        ),
        ("2 of 8 left".into(), "next fits 01:00".into())
    );
    assert_eq!((day.buys, day.runs_out_at.is_some()), (Some(3), true));
}

const SHARED: &str =
    "[budgets.b]\nunit = 'usd'\nper_day = 1\n[agents.a]\ncommand = 'x'\nbudgets = ['b']\n";

#[test]
fn reported_spend_replaces_the_reservation_and_a_crash_charges_it() {
    let mut sim = Sim::new(&format!("{SHARED}cost = 0.5"), |_, _| Play {
        seconds: 60,
        ..prints([json!({"type": "spend", "amount": 0.1})])
    });
    let standing = |sim: &Sim| {
        sim.snapshot()
            .budgets
            .iter()
            .map(|it| format!("{} {}", it.used.unwrap(), it.reserved))
            .collect::<String>()
    };
    sim.pass(Span::seconds(5));
    assert_eq!(standing(&sim), "0.1 0.4");
    sim.pass(minutes(1));
    assert_eq!(standing(&sim), "0.1 0");
    sim.command("a", Verb::Start);
    sim.crash(minutes(1));
    assert_eq!(
        (standing(&sim), sim.snapshot().runs[1].ended_by),
        ("0.6 0".into(), Some(EndedBy::Crash))
    );
}

#[test]
fn a_run_that_spends_past_a_limit_is_ended_and_waits_for_the_next_day() {
    let mut sim = Sim::new(&format!("{SHARED}restart = 'always'"), |_, _| Play {
        seconds: 600,
        ..prints([json!({"type": "spend", "amount": 1.2})])
    });
    sim.pass(hours(23));
    assert_eq!(
        (
            sim.runs().len(),
            sim.snapshot().runs[0].ended_by,
            sim.agent().verdict
        ),
        (1, Some(EndedBy::Budget), Verdict::Throttled)
    );
    sim.jump_clock(hours(30));
    sim.pass(minutes(30));
    assert_eq!(sim.runs().len(), 1, "a clock that jumps refills no budget");
    sim.pass(hours(1));
    assert_eq!(sim.runs().len(), 2);
}

#[test]
fn tokens_are_priced_and_an_unmeasurable_budget_blocks() {
    let tokens = json!({"type": "spend", "amount": 300_000, "unit": "tokens", "tokens": {"input": 100_000, "cached": 100_000, "output": 100_000}});
    let config = format!("{SHARED}protocol = 'codex'\nprompt = 'go'\n");
    let mut sim = Sim::new(&config, move |_, _| {
        prints([tokens.clone(), json!({"type": "result"})])
    });
    sim.pass(minutes(1));
    assert_eq!(
        (sim.faults(), sim.runs().len()),
        (vec!["spend_unknown".into()], 0)
    );
    sim.reload(&format!(
        "{config}price = {{ input = 1, cached = 0.1, output = 4 }}"
    ));
    sim.pass(minutes(1));
    assert_eq!(sim.agent().spend_today["usd"].to_string(), "0.51");
}

#[test]
fn a_usage_limit_is_waited_out_and_is_no_failure() {
    let limited = json!({"type": "result", "ok": false, "fault": "rate_limit", "summary": "usage limit, resets 13:00"});
    let mut sim = Sim::new(
        "[agents.a]\ncommand = 'x'\nrestart = 'always'",
        move |_, _| Play {
            code: 1,
            ..prints([limited.clone()])
        },
    );
    sim.pass(hours(12));
    assert_eq!(
        (sim.runs().len(), sim.agent().causes[0].code.as_str()),
        (1, "rate_limited")
    );
    sim.pass(minutes(60) + Span::seconds(30));
    assert_eq!((sim.runs().len(), sim.open_pauses().len()), (2, 0));
    sim.pass(minutes(3));
    assert_eq!(
        sim.runs().len(),
        3,
        "a limit that is late to lift is not taken for tomorrow's"
    );
}

const TWO_LOOPS: &str = "
[budgets.b]\nunit = 'calls'\nper_hour = 10\nper_day = 50
[agents.cheap]\ncommand = 'x'\nevery = '20m'\nbudgets = ['b']\ncost = 1\npause_after = { failures = 0 }
[agents.queue]\nevery = '30m'\nbudgets = ['b']\nidempotent = true\nmax_attempts = 99\ncooldown = '30d'\npause_after = { failures = 0 }
scanners.s.command = 'x'\nactions.work.command = 'x'";

proptest! {
    #![proptest_config(Config { cases: 10, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn no_run_starts_over_a_limit_and_no_finding_is_lost_or_starved(
        costs in prop::collection::vec(1..=12_i64, 1..7),
        mut failures in prop::collection::vec(any::<bool>(), 0..8),
        upsets in prop::collection::vec((0..4, 1..200_i64, 1..2000_i64), 0..10),
    ) {
        let findings: Vec<Value> = costs.iter().enumerate().map(|(id, cost)| json!({"id": id, "action": "work", "cost": cost, "target": cost})).collect();
        let mut sim = Sim::new(TWO_LOOPS, move |launch, _| match (&launch.purpose, launch.agent.as_deref()) {
            (Purpose::Scan(_), _) => prints(findings.clone()),
            (_, Some("queue")) => Play { seconds: 120, ..exits(failures.pop().unwrap_or(false).into()) },
            _ => exits(0),
        });
        // Starts are checked on the clock that nobody can set.
        let (mut starts, mut drift) = (Vec::new(), Span::zero());
        let mut live = |sim: &mut Sim, span: Span, drift: Span| {
            sim.pass(span);
            let runs = sim.starts.drain(..).filter(|(_, launch)| launch.purpose == Purpose::Work);
            starts.extend(runs.map(|(at, launch)| (at - drift, launch.task.settings.env.get("DOGWATCH_TARGET").map_or(1, |cost| cost.parse().unwrap()))));
        };
        for (kind, wait, size) in upsets {
            live(&mut sim, minutes(wait), drift);
            match kind {
                0 => sim.crash(minutes(size % 30)),
                1 => sim.sleep(minutes(size)),
                _ => {
                    let by = minutes(if kind == 2 { size } else { -size });
                    drift += by;
                    sim.jump_clock(by);
                }
            }
        }
        live(&mut sim, Span::days(4), drift);
        for (at, _) in &starts {
            let in_hour: i64 = starts.iter().filter(|(other, _)| other <= at && *at - *other < hours(1)).map(|(_, cost)| cost).sum();
            prop_assert!(in_hour <= 10, "{in_hour} in the hour to {at}");
        }
        if drift.is_zero() {
            prop_assert!(starts.chunk_by(|a, b| a.0.date_naive() == b.0.date_naive()).all(|day| day.iter().map(|(_, cost)| cost).sum::<i64>() <= 50));
        }
        for (id, cost) in costs.iter().enumerate() {
            prop_assert_eq!(sim.finding(&id.to_string()).state, if *cost > 10 { FindingState::Blocked } else { FindingState::Done });
        }
    }
}

#[test]
fn a_child_with_a_wrong_clock_still_draws_on_its_budget() {
    let config = "[budgets.b]\nper_hour = 1\n[agents.a]\ncommand = 'x'\nrestart = 'always'\nbudgets = ['b']\ncost = 0.5";
    let mut sim = Sim::new(config, |_, _| {
        prints([json!({"type": "spend", "amount": 0.5, "ts": "2026-01-01T00:00:00Z"})])
    });
    sim.pass(minutes(30));
    assert_eq!(sim.runs().len(), 2);
}

#[test]
fn everyone_in_line_for_a_budget_is_told_when_it_frees() {
    let agent = |n| {
        format!("[agents.a{n}]\ncommand = 'x'\nrestart = 'always'\nbudgets = ['b']\ncost = 0.3\n")
    };
    let mut sim = Sim::watching(&format!(
        "[budgets.b]\nper_day = 1\n{}",
        (0..5).map(agent).collect::<String>()
    ));
    sim.pass(hours(1));
    for agent in sim.snapshot().agents {
        assert!(
            agent.causes[0].evidence.contains("until"),
            "{:?}",
            agent.causes
        );
    }
}
