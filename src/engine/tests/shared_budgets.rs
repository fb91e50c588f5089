//! A budget's change reaches at once each agent whose answer it changes, however far back it stands.

use crate::testing::sim::*;

/// Agents `a0`, `a1` and so on, each with these settings, on one budget with these limits.
fn sharing(limits: &str, agents: usize, settings: &str) -> String {
    let mut config = format!("[budgets.b]\n{limits}\n");

    for number in 0..agents {
        config += &format!("[agents.a{number}]\nbudgets = ['b']\n{settings}\n");
    }

    config
}

fn verdicts(sim: &Sim) -> Vec<Verdict> {
    sim.snapshot().agents.iter().map(|it| it.verdict).collect()
}

fn seconds_of_starts(sim: &Sim) -> Vec<i64> {
    let first = sim.runs()[0].at;

    Vec::from_iter(sim.runs().iter().map(|run| (run.at - first).num_seconds()))
}

#[test]
fn each_reservation_that_is_freed_lets_the_next_in_line_start() {
    let config = sharing("per_day = 2.5", 7, "command = 'x'\ncost = 1");
    let mut sim = Sim::new(&config, |_, _| Play {
        seconds: 7,
        ..prints([json!({"type": "spend", "amount": 0.01})])
    });

    sim.pass(seconds(50));

    assert_eq!(seconds_of_starts(&sim), [0, 0, 7, 7, 14, 14, 21]);
}

#[test]
fn a_window_that_frees_lets_in_all_for_whom_it_has_room() {
    let config = sharing("per_day = 3", 7, "command = 'x'\ncost = 1");
    let mut sim = Sim::at("2026-01-05T23:59:30Z", &config, |_, _| exits(0));

    sim.pass(seconds(20));
    for agent in &sim.snapshot().agents[3..] {
        assert_contains(&agent.causes[0].evidence, "until");
    }

    sim.pass(seconds(20));
    assert_eq!(seconds_of_starts(&sim), [0, 0, 0, 30, 30, 30]);
}

#[test]
fn the_charge_that_fills_a_budget_throttles_all_who_share_it() {
    let mut sim = Sim::watching(&sharing("per_day = 2", 3, ""));
    let dollar = json!({"type": "spend", "amount": 1});

    sim.emit("a0", [dollar.clone()]);
    assert_eq!(verdicts(&sim), [Verdict::Idle; 3]);

    sim.emit("a0", [dollar]);
    assert_eq!(verdicts(&sim), [Verdict::Throttled; 3]);
}
