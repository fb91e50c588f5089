//! A wall clock that is set, under a supervisor or between two.

use crate::engine::jump::{Jump, JumpKind};
use crate::testing::sim::*;

const YEAR: Span = Span::days(365);

/// An agent that would run for ever, at a dollar a run. The budget's limits follow.
const GREEDY: &str = "
[agents.a]
command = 'x'
restart = 'always'
budgets = ['b']
cost = 1

[budgets.b]
unit = 'usd'
";

/// When the clock is set.
#[derive(Clone, Copy, Debug)]
enum Setting {
    UnderSupervisor,
    BetweenStarts,
}

impl Setting {
    const BOTH: [Self; 2] = [Self::UnderSupervisor, Self::BetweenStarts];

    /// Each setting that takes the clock away, with each that brings it back.
    fn round_trips() -> impl Iterator<Item = (Self, Self)> {
        Self::BOTH
            .into_iter()
            .flat_map(|out| Self::BOTH.map(|back| (out, back)))
    }

    fn set(self, sim: &mut Sim, by: Span) {
        match self {
            Self::UnderSupervisor => sim.jump_clock(by),
            Self::BetweenStarts => sim.crash(by),
        }

        sim.pass(Span::zero());
    }
}

fn greedy(start: &str, limits: &str) -> Sim {
    Sim::at(start, &format!("{GREEDY}{limits}"), |_, _| exits(0))
}

fn spend(dollars: i64) -> Value {
    json!({"type": "spend", "amount": dollars})
}

#[test]
fn a_clock_that_is_set_back_over_midnight_grants_no_second_day() {
    for setting in Setting::BOTH {
        for minutes_before in [9, 11] {
            let mut sim = greedy("2026-01-05T23:50:00Z", "per_day = 1");

            sim.pass(minutes(minutes_before));
            setting.set(&mut sim, minutes(-2));
            sim.pass(hours(23));
            assert_eq!(sim.runs().len(), 2, "{setting:?} after {minutes_before}m");

            sim.pass(hours(2));
            assert_eq!(sim.runs().len(), 3, "{setting:?} after {minutes_before}m");
        }
    }
}

#[test]
fn a_clock_that_is_set_back_at_the_end_of_a_month_grants_no_second_month() {
    for setting in Setting::BOTH {
        let mut sim = greedy("2026-01-31T23:50:00Z", "per_month = 1");

        sim.pass(minutes(9));
        setting.set(&mut sim, seconds(-12));
        sim.pass(hours(30));

        assert_eq!(sim.runs().len(), 2, "{setting:?}");
    }
}

#[test]
fn the_day_after_a_jump_ends_at_midnight_again() {
    for by in [hours(-5), seconds(-12), seconds(12), hours(5), YEAR] {
        let mut sim = greedy("2026-01-05T20:00:00Z", "per_day = 1");

        sim.pass(minutes(1));
        sim.jump_clock(by);
        sim.pass(hours(5));

        let frees_at = sim.snapshot().budgets[0].frees_at.unwrap();
        assert_eq!(sim.runs().len(), 2, "{by}");
        assert_eq!(frees_at.time(), chrono::NaiveTime::MIN, "{by}");
    }
}

#[test]
fn a_year_ahead_and_back_leaves_each_window_with_all_that_was_spent() {
    let config = "
        [budgets.b]
        per_day = 100
        per_month = 100

        [agents.a]
        budgets = ['b']";

    for (out, back) in Setting::round_trips() {
        for spent_ahead in [0, 4] {
            let mut sim = Sim::watching(config);
            sim.emit("a", [spend(1)]);
            sim.pass(hours(30));
            sim.emit("a", [spend(2)]);

            out.set(&mut sim, YEAR);
            if spent_ahead > 0 {
                sim.emit("a", [spend(spent_ahead)]);
            }
            sim.pass(minutes(5));
            back.set(&mut sim, -YEAR);

            let case = format!("{out:?}, {spent_ahead} spent, {back:?}");
            let [day, month] = sim.snapshot().budgets.try_into().unwrap();
            assert_eq!(day.used, Some(Amount::whole(2 + spent_ahead)), "{case}");
            assert_eq!(month.used, Some(Amount::whole(3 + spent_ahead)), "{case}");
            assert_eq!(day.frees_at, "2026-01-07T00:00:00Z".parse().ok(), "{case}");
            assert_eq!(
                month.frees_at,
                "2026-02-01T00:00:00Z".parse().ok(),
                "{case}"
            );
            assert_eq!(sim.agent().spend_today["usd"], Amount::whole(2), "{case}");
        }
    }
}

#[test]
fn a_first_start_a_year_ahead_locks_no_window() {
    for back in Setting::BOTH {
        let mut sim = greedy("2027-01-05T20:00:00Z", "per_hour = 1\nper_day = 2");

        sim.pass(minutes(5));
        back.set(&mut sim, -YEAR);
        sim.pass(minutes(50));
        assert_eq!(sim.runs().len(), 1, "{back:?}");

        sim.pass(hours(3));
        assert_eq!(sim.runs().len(), 2, "{back:?}");

        sim.pass(minutes(10));
        assert_eq!(sim.runs().len(), 3, "{back:?}");
    }
}

#[test]
fn reports_go_on_after_a_year_ahead() {
    for (out, back) in Setting::round_trips() {
        let mut sim = Sim::watching("[report]\nat = '21:00'");

        sim.pass(hours(30));
        out.set(&mut sim, YEAR);
        back.set(&mut sim, -YEAR);
        sim.reports.clear();
        sim.pass(hours(48));

        let periods = sim.reports.iter().map(|it| (it.since, it.until));
        let evening = |day| format!("2026-01-0{day}T21:00:00Z").parse().unwrap();
        assert_eq!(
            Vec::from_iter(periods),
            [(evening(5), evening(6)), (evening(6), evening(7))],
            "{out:?}, {back:?}"
        );
    }
}

#[test]
fn a_time_that_the_clock_shows_twice_brings_one_report_and_one_tick() {
    let config = "
        [report]
        at = '21:00'

        [agents.a]
        command = 'x'
        cron = '0 21 * * *'";

    for setting in Setting::BOTH {
        let mut sim = Sim::watching(config);

        sim.pass(hours(21) + minutes(2));
        setting.set(&mut sim, minutes(-10));
        sim.pass(hours(23));

        assert_eq!(sim.reports.len(), 1, "{setting:?}");
        assert_eq!(sim.runs().len(), 1, "{setting:?}");
    }
}

#[test]
fn a_frequent_cron_goes_on_at_once_by_a_clock_that_was_set_back() {
    let mut sim = Sim::watching("[agents.a]\ncommand = 'x'\ncron = '*/5 * * * *'");

    sim.pass(minutes(6));
    sim.jump_clock(hours(-1));
    sim.pass(minutes(5));

    assert_eq!(sim.runs().len(), 2);
}

/// The jumps that a supervisor can tell from time that has passed.
fn known_jumps() -> [(Setting, Span); 4] {
    [
        (Setting::UnderSupervisor, YEAR),
        (Setting::UnderSupervisor, -YEAR),
        (Setting::UnderSupervisor, minutes(-20)),
        (Setting::BetweenStarts, -YEAR),
    ]
}

#[test]
fn an_interval_and_a_backoff_keep_their_length() {
    for (waits, code) in [
        ("every = '1h'", 0),
        ("restart = 'always'\nbackoff = '1h'", 1),
    ] {
        for (setting, by) in known_jumps() {
            let config = format!("[agents.a]\ncommand = 'x'\n{waits}");
            let mut sim = Sim::new(&config, move |_, _| exits(code));

            sim.pass(minutes(30));
            setting.set(&mut sim, by);
            sim.pass(minutes(28));
            assert_eq!(sim.runs().len(), 1, "{waits}, {setting:?} by {by}");

            sim.pass(minutes(4));
            assert_eq!(sim.runs().len(), 2, "{waits}, {setting:?} by {by}");
        }
    }
}

#[test]
fn a_cooldown_keeps_its_length() {
    let config = "
        [agents.a]
        every = '1m'
        cooldown = '1h'
        scanners.s.command = 'x'
        actions.work.command = 'x'";

    for (setting, by) in known_jumps() {
        let mut sim = Sim::new(config, |launch, _| match launch.purpose {
            Purpose::Scan(_) => prints([json!({"id": "f", "action": "work"})]),
            _ => exits(0),
        });

        sim.pass(minutes(30));
        setting.set(&mut sim, by);
        sim.pass(minutes(28));
        assert_eq!(sim.runs().len(), 1, "{setting:?} by {by}");

        sim.pass(minutes(5));
        assert_eq!(sim.runs().len(), 2, "{setting:?} by {by}");
    }
}

#[test]
fn a_pause_keeps_its_time_left() {
    for (setting, by) in known_jumps() {
        let mut sim = Sim::watching("[agents.a]\npause_timeout = '1h'");
        sim.emit("a", [json!({"type": "pause", "resume_token": "t"})]);

        sim.pass(minutes(30));
        setting.set(&mut sim, by);
        sim.pass(minutes(28));
        assert_eq!(sim.open_pauses().len(), 1, "{setting:?} by {by}");

        sim.pass(minutes(4));
        assert_eq!(sim.open_pauses(), [], "{setting:?} by {by}");
    }
}

#[test]
fn a_silence_is_found_on_time() {
    for (setting, by) in known_jumps() {
        let mut sim = Sim::watching("[agents.a]\nsilent_after = '1h'");
        sim.emit("a", [json!({"type": "step", "tool": "read"})]);

        sim.pass(minutes(30));
        setting.set(&mut sim, by);
        sim.pass(minutes(28));
        assert_eq!(sim.faults(), NO_FAULTS, "{setting:?} by {by}");

        sim.pass(minutes(4));
        assert_eq!(sim.faults(), [CauseCode::Silent], "{setting:?} by {by}");
    }
}

#[test]
fn what_an_agent_did_a_year_ahead_hides_nothing_that_it_does_after() {
    for (out, back) in Setting::round_trips() {
        let mut sim = Sim::watching("[agents.a]\nspin_after = '1h'");
        let total =
            |value, at: Time| json!({"type": "metric", "name": "m", "value": value, "ts": at});

        sim.emit("a", [total(1, sim.now)]);
        out.set(&mut sim, YEAR);
        sim.emit("a", [total(2, sim.now)]);
        sim.pass(minutes(5));
        back.set(&mut sim, -YEAR);

        sim.pass(hours(2));
        assert_eq!(sim.agent().verdict, Verdict::Idle, "{out:?}, {back:?}");

        sim.emit("a", [total(3, sim.now - seconds(1))]);
        assert_eq!(sim.snapshot().metrics[0].today, Some(Amount::whole(1)));
        assert_eq!(sim.agent().verdict, Verdict::Working, "{out:?}, {back:?}");
    }
}

#[test]
fn a_limit_that_was_met_a_year_ahead_lifts_on_time() {
    let limited =
        json!({"type": "result", "ok": false, "fault": "rate_limit", "summary": "resets 00:50"});

    for back in Setting::BOTH {
        let limited = limited.clone();
        let mut sim = Sim::new(
            "[agents.a]\ncommand = 'x'\nrestart = 'always'",
            move |_, _| Play {
                code: 1,
                ..prints([limited.clone()])
            },
        );

        sim.pass(minutes(30));
        back.set(&mut sim, -YEAR);
        sim.pass(minutes(18));
        assert_eq!(sim.runs().len(), 1, "{back:?}");

        sim.pass(minutes(2) + seconds(30));
        assert_eq!(sim.runs().len(), 2, "{back:?}");
    }
}

#[test]
fn history_outlasts_a_clock_that_is_ahead_for_less_than_a_day() {
    let retention = Span::days(30);
    let cutoff = |sim: &Sim| sim.engine.uptime().retention_cutoff(retention, sim.now);

    for out in Setting::BOTH {
        let mut sim = Sim::watching("");
        sim.pass(Span::zero());
        let began = sim.now;

        out.set(&mut sim, YEAR);
        sim.pass(hours(23));
        assert_eq!(cutoff(&sim), began + hours(23) - retention, "{out:?}");

        sim.pass(hours(2));
        assert_eq!(cutoff(&sim), sim.now - retention, "{out:?}");
    }
}

#[test]
fn a_clock_that_is_behind_and_then_corrected_grants_no_second_budget() {
    for (limit, behind, left) in [
        ("per_day = 2", hours(24), hours(12)),
        ("per_day = 2", YEAR * 55, hours(12)),
        ("per_hour = 2", hours(2), hours(1)),
        ("per_month = 2", YEAR, hours(26 * 24 + 12)),
    ] {
        for (out, back) in Setting::round_trips() {
            let case = format!("{limit}, {behind} behind, {out:?}, {back:?}");
            let mut sim = greedy("2026-01-05T12:00:00Z", limit);

            sim.pass(minutes(5));
            out.set(&mut sim, -behind);
            sim.pass(minutes(5));
            back.set(&mut sim, behind);
            sim.pass(left - minutes(13));
            assert_eq!(sim.runs().len(), 2, "{case}");

            sim.pass(minutes(8));
            assert_eq!(sim.runs().len(), 4, "{case}");
        }
    }
}

#[test]
fn a_clock_that_is_set_back_into_real_time_down_grants_no_second_budget() {
    for (out, back) in Setting::round_trips() {
        let mut sim = greedy("2026-01-05T00:00:00Z", "per_hour = 2");

        sim.pass(minutes(5));
        sim.crash(hours(10));
        sim.pass(minutes(5));
        out.set(&mut sim, hours(-2));
        sim.pass(minutes(5));
        back.set(&mut sim, hours(2));
        sim.pass(minutes(45));

        assert_eq!(sim.runs().len(), 4, "{out:?}, {back:?}");
    }
}

#[test]
fn time_down_refills_a_budget_after_a_clock_was_rightly_set_back() {
    for setting in Setting::BOTH {
        let mut sim = greedy("2027-01-05T12:00:00Z", "per_day = 2");

        sim.pass(minutes(5));
        setting.set(&mut sim, -YEAR);
        sim.crash(hours(13));
        sim.pass(minutes(5));

        assert_eq!(sim.runs().len(), 4, "{setting:?}");
    }
}

/// Returns a simulation with a pause that has been open for half an hour, and when that was opened.
fn paused() -> (Sim, Time) {
    let mut sim = Sim::watching("[agents.a]\npause_timeout = '9h'");
    let opened_at = sim.now;

    sim.emit("a", [json!({"type": "pause", "resume_token": "t"})]);
    sim.pass(minutes(30));

    (sim, opened_at)
}

#[test]
fn a_correction_gives_past_times_their_dates_back_and_only_the_rest_is_an_absence() {
    for (out, back) in Setting::round_trips() {
        let (mut sim, opened_at) = paused();

        out.set(&mut sim, -YEAR);
        sim.pass(minutes(1));
        back.set(&mut sim, YEAR + hours(1));

        let awake = sim.engine.uptime().awake_between(opened_at, sim.now);
        let case = format!("{out:?}, {back:?}");
        assert_eq!(sim.open_pauses()[0].opened_at, opened_at, "{case}");
        assert_eq!(awake, minutes(31), "{case}");
    }
}

#[test]
fn a_year_ahead_and_back_falsifies_nothing_after_a_small_setback() {
    let (mut sim, opened_at) = paused();

    for by in [minutes(-10), YEAR, -YEAR, minutes(10)] {
        sim.jump_clock(by);
        sim.pass(minutes(1));
    }

    assert_eq!(sim.open_pauses()[0].opened_at, opened_at);
}

#[test]
fn history_outlasts_a_jump_ahead_that_looks_like_a_correction() {
    let retention = Span::days(30);

    for (out, back) in Setting::round_trips() {
        let mut sim = Sim::watching("");
        sim.pass(minutes(1));
        out.set(&mut sim, -YEAR);
        let began = sim.now;

        back.set(&mut sim, YEAR);
        sim.crash(Span::zero());

        let cutoff = sim.engine.uptime().retention_cutoff(retention, sim.now);
        assert_eq!(cutoff, began - retention, "{out:?}, {back:?}");
    }
}

#[test]
fn a_stated_time_comes_back_with_a_correction_unless_it_is_true_already() {
    let now: Time = "2026-01-05T12:00:00Z".parse().unwrap();
    let kind = JumpKind::Correction { true_until: None };
    let mut stated = [now - YEAR + hours(1), now + hours(1)];

    Jump::new(now - YEAR, now, kind).follow_stated(&mut stated);

    assert_eq!(stated, [now + hours(1); 2]);
}
