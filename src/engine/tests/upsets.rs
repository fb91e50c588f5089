//! No run starts over a limit, whatever happens to the supervisor or the clock.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::testing::sim::*;

/// Two agents that share a budget. A run of `cheap` costs 1, and one of `queue` what its finding says.
const TWO_LOOPS: &str = "
[budgets.b]
unit = 'calls'
per_hour = 10
per_day = 50

[agents.cheap]
command = 'x'
every = '20m'
budgets = ['b']
cost = 1
pause_after = { failures = 0 }

[agents.queue]
every = '30m'
budgets = ['b']
idempotent = true
max_attempts = 99
cooldown = '30d'
pause_after = { failures = 0 }
scanners.s.command = 'x'
actions.work.command = 'x'
";

// The limits of that budget.
const PER_HOUR: i64 = 10;
const PER_DAY: i64 = 50;

/// A budget's day is no shorter and no longer than this, however the clock is set.
const SHORTEST_DAY: Span = Span::hours(12);
const LONGEST_DAY: Span = Span::hours(36);

/// The budget is asked this often when its day ends.
const SLICE: Span = Span::minutes(20);

/// Something that happens to the supervisor, after a quiet while.
#[derive(Debug)]
struct Upset {
    after: Span,
    kind: UpsetKind,
}

#[derive(Debug)]
enum UpsetKind {
    Crash { down: Span },
    Sleep(Span),
    ClockJump(Span),
}

prop_compose! {
    fn any_upset()(choice in 0..4, wait in 1..200_i64, size in 1..2000_i64) -> Upset {
        let kind = match choice {
            0 => UpsetKind::Crash { down: minutes(size % 30) },
            1 => UpsetKind::Sleep(minutes(size)),
            2 => UpsetKind::ClockJump(minutes(size)),
            _ => UpsetKind::ClockJump(minutes(-size)),
        };

        Upset { after: minutes(wait), kind }
    }
}

/// A run's start, on the clock that nobody can set.
struct Draw {
    at: Time,
    cost: i64,
    /// When the budget's day was to end, as it said at that day's first run.
    day_ends: Time,
}

/// A simulation of the two loops, and what they have drawn on their budget.
struct Trial {
    sim: Sim,
    /// How far the wall clock has been set, in all.
    drift: Span,
    draws: Vec<Draw>,
}

impl Trial {
    /// The queue has a finding of each cost. `failures` says, from its end, which actions fail.
    fn new(costs: &[i64], mut failures: Vec<bool>) -> Self {
        let mut findings = Vec::new();
        for (id, cost) in costs.iter().enumerate() {
            findings.push(json!({"id": id, "action": "work", "cost": cost, "target": cost}));
        }

        let script = move |launch: &Launch, _: &mut Machine| {
            if let Purpose::Scan(_) = launch.purpose {
                return prints(findings.clone());
            }
            if !is_of_queue(launch) {
                return exits(0);
            }

            let code = if failures.pop() == Some(true) { 1 } else { 0 };
            Play {
                seconds: 120,
                ..exits(code)
            }
        };

        Self {
            sim: Sim::new(TWO_LOOPS, script),
            drift: Span::zero(),
            draws: Vec::new(),
        }
    }

    fn pass(&mut self, span: Span) {
        let end = self.sim.now + span;

        while self.sim.now < end {
            self.sim.pass(SLICE.min(end - self.sim.now));
            self.record_draws();
        }
    }

    fn record_draws(&mut self) {
        for StartedChild { at, launch } in std::mem::take(&mut self.sim.starts) {
            if launch.purpose != Purpose::Work {
                continue;
            }

            let at = at - self.drift;
            let day_ends = match self.draws.last() {
                Some(last) if at < last.day_ends => last.day_ends,
                Some(_) | None => self.end_of_present_day(),
            };

            self.draws.push(Draw {
                at,
                cost: cost_of(&launch),
                day_ends,
            });
        }
    }

    fn end_of_present_day(&mut self) -> Time {
        loop {
            if let Some(at) = self.sim.snapshot().budgets[1].frees_at {
                return at - self.drift;
            }

            // The day's first run has yet to end, and be charged.
            self.sim.pass(minutes(1));
        }
    }

    fn suffer(&mut self, upset: &Upset) {
        self.pass(upset.after);
        self.record_draws();

        match upset.kind {
            UpsetKind::Crash { down } => self.sim.crash(down),
            UpsetKind::Sleep(span) => self.sim.sleep(span),
            UpsetKind::ClockJump(by) => {
                self.drift += by;
                self.sim.jump_clock(by);
            }
        }
    }

    fn assert_no_hour_is_over_its_limit(&self) {
        for end in self.draws.iter().map(|draw| draw.at) {
            let is_in_hour = |draw: &&Draw| draw.at <= end && end - draw.at < hours(1);
            let drawn = total(self.draws.iter().filter(is_in_hour));

            assert!(drawn <= PER_HOUR, "{drawn} in the hour to {end}");
        }
    }

    fn assert_no_day_is_over_its_limit(&self) {
        let mut last_end = None;

        for day in self.draws.chunk_by(|a, b| a.day_ends == b.day_ends) {
            let Draw { at, day_ends, .. } = day[0];
            let drawn = total(day.iter());

            assert!(drawn <= PER_DAY, "{drawn} in the day to {day_ends}");
            assert!(day_ends - at <= LONGEST_DAY, "from {at} to {day_ends}");

            if let Some(began) = last_end.replace(day_ends) {
                assert!(
                    day_ends - began >= SHORTEST_DAY,
                    "from {began} to {day_ends}"
                );
            }
        }
    }
}

fn is_of_queue(launch: &Launch) -> bool {
    launch.agent.as_deref() == Some("queue")
}

fn cost_of(run: &Launch) -> i64 {
    if is_of_queue(run) {
        target(run).parse().unwrap()
    } else {
        1
    }
}

fn total<'a>(draws: impl Iterator<Item = &'a Draw>) -> i64 {
    draws.map(|draw| draw.cost).sum()
}

fn the_same_ten_cases() -> ProptestConfig {
    ProptestConfig {
        cases: 10,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

proptest! {
    #![proptest_config(the_same_ten_cases())]

    #[test]
    fn no_run_starts_over_a_limit_and_no_finding_is_lost_or_starved(
        costs in vec(1..=12_i64, 1..7),
        failures in vec(any::<bool>(), 0..8),
        upsets in vec(any_upset(), 0..10),
    ) {
        let mut trial = Trial::new(&costs, failures);

        for upset in &upsets {
            trial.suffer(upset);
        }
        trial.pass(Span::days(4));

        trial.assert_no_hour_is_over_its_limit();
        trial.assert_no_day_is_over_its_limit();

        for (id, &cost) in costs.iter().enumerate() {
            let expected = if cost > PER_HOUR {
                FindingState::Blocked
            } else {
                FindingState::Done
            };

            prop_assert_eq!(trial.sim.finding(&id.to_string()).state, expected);
        }
    }
}
