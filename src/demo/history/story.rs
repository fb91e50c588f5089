//! What each of the demo's agents did in the last two weeks.

use serde_json::{Value, json};

use super::timeline::{DemoTimeline, PastWork};
use crate::demo::claude::night;
use crate::model::{Calendar, Span, Time, Worth};

/// The demo's day began in the hour that was this long ago, so that the whole night is in it.
pub const TODAY_BEGAN: Span = Span::hours(14);

const PAST_DAYS: usize = 14;

/// The work of a coding agent, in commits that each brought something new.
struct Commits {
    agent: &'static str,
    file: &'static str,
    summary: &'static str,
    dollars_each: f64,
    /// On each past day, oldest first.
    by_day: [u32; PAST_DAYS],
    /// The steps of each of today's commits, in the hours up to `last_hour`, oldest first.
    steps_by_hour: &'static [&'static [u32]],
    /// How many hours before the present one the last of those was.
    last_hour: i64,
}

const CODING_AGENTS: [Commits; 3] = [
    Commits {
        agent: "coder",
        file: "src/checkout.rs",
        summary: "Mended a test of the checkout.",
        dollars_each: 0.47,
        by_day: [1, 2, 5, 3, 1, 1, 4, 6, 2, 1, 3, 5, 3, 4],
        steps_by_hour: &[&[7], &[12], &[19], &[13]],
        last_hour: 1,
    },
    Commits {
        agent: "night",
        file: "src/parser.rs",
        summary: "Ported the next part of the parser.",
        dollars_each: 0.68,
        by_day: [0, 0, 0, 0, 0, 0, 0, 9, 12, 15, 11, 16, 13, 17],
        steps_by_hour: &[
            &[14],
            &[13, 12],
            &[19, 20],
            &[12, 13],
            &[16, 17],
            &[11, 13],
            &[9, 8],
        ],
        last_hour: 7,
    },
    Commits {
        agent: "docs",
        file: "guide/search.md",
        summary: "Brought a page of the guide up to date.",
        dollars_each: 0.62,
        by_day: [1, 0, 2, 1, 0, 0, 3, 1, 2, 0, 1, 0, 2, 1],
        steps_by_hour: &[&[4], &[7]],
        last_hour: 1,
    },
];

const STEPS_ON_A_PAST_DAY: u32 = 2;
const BETWEEN_RUNS_OF_AN_HOUR: Span = Span::minutes(15);

// The night loop's last new work, and the runs since then that have only reworded its list.
const NIGHT_PERIOD: Span = Span::minutes(10);
const REWORDINGS: i32 = 35;
const STEPS_PER_REWORDING: u32 = 2;
const DOLLARS_PER_REWORDING: f64 = 0.12;

// The tutor's totals on each past day. It has written every lesson, and no review has fitted its budget.
const GENERATED: [u32; PAST_DAYS] = [4, 9, 16, 22, 30, 38, 45, 52, 57, 57, 57, 57, 57, 57];
const REVIEWED: [u32; PAST_DAYS] = [1; PAST_DAYS];
/// It still writes a report, for one call, this many hours before the present one.
const TUTOR_REPORTS: [i64; 4] = [12, 9, 6, 3];

const TRIAGED_BY_DAY: [u32; PAST_DAYS] = [54, 72, 69, 85, 91, 38, 26, 87, 93, 79, 96, 42, 64, 58];
/// In the 23 hours before the present one, oldest first.
const TRIAGED_BY_HOUR: [u32; 23] = [
    4, 6, 3, 5, 2, 0, 1, 0, 0, 2, 1, 3, 5, 8, 6, 9, 7, 4, 6, 8, 5, 7, 6,
];
const DOLLARS_PER_TICKET: f64 = 0.005;

/// The moments that the story counts back from.
#[derive(Clone, Copy)]
struct Present {
    now: Time,
    start_of_hour: Time,
}

impl Present {
    fn hours_back(self, hours: i64) -> Time {
        self.start_of_hour - Span::hours(hours)
    }

    /// Returns each past day's figure, with a moment of that day that is before the last 24 hours.
    fn past_days(self, figures: [u32; PAST_DAYS]) -> impl Iterator<Item = (Time, u32)> {
        let days_back = (1..=PAST_DAYS as i64).rev();

        days_back
            .map(move |days| self.start_of_hour - Span::days(days))
            .zip(figures)
    }
}

pub fn until(now: Time, calendar: &Calendar) -> DemoTimeline {
    let mut timeline = DemoTimeline::default();
    let present = Present {
        now,
        start_of_hour: calendar.start_of_hour(now),
    };

    for commits in &CODING_AGENTS {
        add_new_work(&mut timeline, commits, present);
    }

    add_busywork(&mut timeline, present);
    add_tutor(&mut timeline, present);
    add_triage(&mut timeline, present);

    timeline
}

fn add_new_work(timeline: &mut DemoTimeline, work: &Commits, present: Present) {
    let run = |began_at, steps, commits| PastWork {
        agent: work.agent,
        began_at,
        file: work.file,
        steps,
        dollars: work.dollars_each * f64::from(commits),
        commits,
        worth: Worth::New,
        summary: work.summary,
    };

    for (at, commits) in present.past_days(work.by_day) {
        if commits > 0 {
            timeline.add_run(&run(at, STEPS_ON_A_PAST_DAY, commits));
        }
    }

    for (hours, runs) in (work.last_hour..).zip(work.steps_by_hour.iter().rev()) {
        let mut began_at = present.hours_back(hours);

        for steps in *runs {
            timeline.add_run(&run(began_at, *steps, 1));
            began_at += BETWEEN_RUNS_OF_AN_HOUR;
        }
    }
}

fn add_busywork(timeline: &mut DemoTimeline, present: Present) {
    let rewording = |runs_back| PastWork {
        agent: "night",
        began_at: present.now - NIGHT_PERIOD * runs_back,
        file: night::TODO_FILE,
        steps: STEPS_PER_REWORDING,
        dollars: DOLLARS_PER_REWORDING,
        commits: 1,
        worth: Worth::Nothing,
        summary: night::FINAL_ANSWER,
    };

    timeline.add_run(&PastWork {
        file: "src/errors.rs",
        worth: Worth::New,
        summary: "Ported the error messages.",
        ..rewording(REWORDINGS + 1)
    });

    for runs_back in 1..=REWORDINGS {
        timeline.add_run(&rewording(runs_back));
    }
}

fn add_tutor(timeline: &mut DemoTimeline, present: Present) {
    for (metric, totals) in [("generated", GENERATED), ("reviewed", REVIEWED)] {
        for (at, total) in present.past_days(totals) {
            let reading = json!({"type": "metric", "name": metric, "value": total});
            timeline.add_events("tutor", at, [reading]);
        }
    }

    for hours in TUTOR_REPORTS {
        let call = json!({"type": "spend", "amount": 1, "unit": "calls"});
        timeline.add_events("tutor", present.hours_back(hours), [call]);
    }
}

fn add_triage(timeline: &mut DemoTimeline, present: Present) {
    for (at, tickets) in present.past_days(TRIAGED_BY_DAY) {
        timeline.add_events("triage", at, triaged(tickets));
    }

    for (hours, tickets) in (1..).zip(TRIAGED_BY_HOUR.into_iter().rev()) {
        let one_by_one = (0..tickets).flat_map(|_| triaged(1));

        timeline.add_events("triage", present.hours_back(hours), one_by_one);
    }
}

fn triaged(tickets: u32) -> [Value; 2] {
    [
        json!({"type": "spend", "amount": f64::from(tickets) * DOLLARS_PER_TICKET}),
        json!({"type": "metric", "name": "triaged", "add": tickets}),
    ]
}
