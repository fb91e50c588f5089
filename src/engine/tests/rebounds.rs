//! Metrics that go up and down: which of their gains keep an agent `working`.

use super::replay::assert_both_say;
use crate::testing::sim::*;

const BOUNCES: [f64; 6] = [59.23, 59.99, 59.5, 59.9, 59.3, 59.7];

/// Has the watched agent make one run that reports `reading`, and lets half an hour pass.
fn report(sim: &mut Sim, reading: Value) {
    let step = json!({"type": "step", "tool": "try", "input": sim.now});

    sim.emit("a", [step, reading, json!({"type": "result"})]);
    sim.pass(minutes(30));
}

fn report_scores(sim: &mut Sim, scores: impl IntoIterator<Item = f64>) {
    for value in scores {
        report(
            sim,
            json!({"type": "metric", "name": "score", "value": value}),
        );
    }
}

/// Returns an agent whose score has just risen to 60.75.
fn at_its_best() -> Sim {
    let mut sim = Sim::watching("");
    report_scores(&mut sim, [58.0, 60.75]);

    sim
}

#[test]
fn a_bouncing_score_is_spinning_until_it_beats_its_best() {
    let mut sim = at_its_best();

    report_scores(&mut sim, BOUNCES.repeat(2));
    assert_both_say(&sim, Verdict::Spinning);
    assert_contains(
        &sim.cause().evidence,
        "score is at 59.7 (best 60.75, set 6h ago)",
    );

    report_scores(&mut sim, [60.9]);
    assert_both_say(&sim, Verdict::Working);
}

#[test]
fn the_days_delta_is_the_net_change_with_every_rebound() {
    let mut sim = at_its_best();

    report_scores(&mut sim, BOUNCES);

    assert_eq!(sim.snapshot().metrics[0].today, Amount::from_f64(1.7));
}

#[test]
fn a_best_outlives_the_supervisor() {
    let mut sim = at_its_best();
    report_scores(&mut sim, BOUNCES);

    sim.crash(minutes(1));
    report_scores(&mut sim, BOUNCES);

    assert_both_say(&sim, Verdict::Spinning);
}

#[test]
fn evidence_tells_a_value_from_a_best_that_would_round_to_the_same() {
    let mut sim = Sim::watching("");

    report_scores(&mut sim, [2.96894]);
    report_scores(&mut sim, [2.96891, 2.96893].repeat(5));

    assert_contains(&sim.cause().evidence, "is at 2.96893 (best 2.96894,");
}

#[test]
fn a_backlog_that_refills_ever_higher_and_is_worked_down_raises_no_alarm() {
    for goal in [json!(null), json!(0)] {
        let mut sim = Sim::watching("");

        for round in 1..20 {
            for left in [3, 2, 1] {
                let value = round * 100 + left;
                let backlog = json!({
                    "type": "metric", "name": "open", "value": value, "better": "down", "goal": goal
                });
                report(&mut sim, backlog);
            }
        }

        assert_eq!(sim.alarms(), [], "with the goal {goal}");
        assert_both_say(&sim, Verdict::Working);
    }
}

#[test]
fn adding_and_taking_away_the_same_one_is_spinning() {
    let mut sim = Sim::watching("");

    for add in [1, -1].repeat(6) {
        report(&mut sim, json!({"type": "metric", "name": "m", "add": add}));
    }

    assert_both_say(&sim, Verdict::Spinning);
}

#[test]
fn two_metrics_that_trade_places_make_no_progress_and_a_third_does() {
    let mut sim = Sim::watching("");

    for value in [90.5, 85.5].repeat(3) {
        report(
            &mut sim,
            json!({"type": "metric", "name": "x", "value": value}),
        );
        report(
            &mut sim,
            json!({"type": "metric", "name": "y", "value": 176.0 - value}),
        );
    }
    assert_both_say(&sim, Verdict::Spinning);

    report(&mut sim, json!({"type": "metric", "name": "z", "add": 1}));
    assert_both_say(&sim, Verdict::Working);
}

#[test]
fn a_change_of_direction_forgets_the_best() {
    let mut sim = at_its_best();
    report_scores(&mut sim, BOUNCES.repeat(2));

    let lower = json!({"type": "metric", "name": "score", "value": 59.6, "better": "down"});
    report(&mut sim, lower);

    assert_both_say(&sim, Verdict::Working);
}

#[test]
fn a_new_goal_that_is_also_unmet_clears_nothing() {
    let mut sim = at_its_best();
    report_scores(&mut sim, BOUNCES.repeat(2));

    report(
        &mut sim,
        json!({"type": "metric", "name": "score", "value": 59.8, "goal": 60}),
    );

    assert_both_say(&sim, Verdict::Spinning);
}

#[test]
fn a_watched_backlog_that_refills_after_days_at_its_goal_gets_its_time() {
    let config = "[agents.a]\nmetrics.open = { file = 'f', goal = 0, better = 'down' }";
    let mut sim = Sim::watching(config);
    sim.pass(hours(72));

    sim.machine.bump("open");
    sim.pass(hours(3));
    assert_eq!(sim.alarms(), []);

    sim.pass(hours(2));
    assert_both_say(&sim, Verdict::Spinning);
}

#[test]
fn a_goal_that_is_raised_after_it_was_met_gets_its_time() {
    let mut sim = Sim::watching("[agents.a]\nmetrics.m = { file = 'f', goal = 0 }");
    sim.pass(hours(72));

    sim.reload("[agents.a]\nmetrics.m = { file = 'f', goal = 5 }");
    sim.pass(hours(3));
    assert_eq!(sim.alarms(), []);

    sim.pass(hours(2));
    assert_eq!(sim.faults(), [CauseCode::NoProgress]);
}

/// Returns a loop whose first run reports the best score, and whose others play `bounce`.
fn bouncing_loop(settings: &str, bounce: impl Fn(Vec<Value>) -> Play + 'static) -> Sim {
    let score = |value: f64| json!({"type": "metric", "name": "score", "value": value});
    let mut is_first = true;

    Sim::new(
        &format!("[agents.a]\ncommand = 'x'\nevery = '10m'\n{settings}"),
        move |_, _| {
            if std::mem::take(&mut is_first) {
                return prints([score(60.75)]);
            }

            bounce(vec![score(59.23), score(59.99)])
        },
    )
}

#[test]
fn a_rebound_shows_that_the_metric_is_written() {
    let mut sim = bouncing_loop("moves = 'score'", prints);

    sim.pass(hours(5));

    assert_eq!(sim.faults(), [CauseCode::NoProgress]);
}

#[test]
fn a_rebound_does_not_excuse_a_timeout() {
    let mut sim = bouncing_loop("timeout = '1m'", runs_on);

    sim.pass(minutes(15));

    assert_eq!(sim.faults(), [CauseCode::RunFailed]);
}

#[test]
fn a_rebound_does_not_excuse_a_question() {
    let mut sim = bouncing_loop("", |mut events| {
        events.push(json!({"type": "result", "summary": "Which one should I start with?"}));
        prints(events)
    });

    sim.pass(minutes(15));

    assert_eq!(sim.cause().code, CauseCode::AskedQuestion);
}
