//! The fuzz target for the values of arguments.

use super::{time, values};
use crate::config::Config;
use crate::model::Span;
use crate::testing::fuzz::{QUICK_ROUNDS, for_each_round};

const SAMPLES: [&str; 7] = [
    "90s",
    "1h 30m",
    "30d",
    "2026-01-15",
    "2026-01-15 10:00",
    "2026-01-15T10:00:00+08:00",
    "$12.50",
];

#[test]
fn any_argument_is_read_or_refused_and_no_time_limit_is_empty() {
    let calendar = Config::default().calendar;

    for_each_round(QUICK_ROUNDS, |mutator| {
        let text = mutator.damage_one_of(&SAMPLES);

        drop(time::parse_moment(&text, &calendar));
        drop(time::parse_date(&text));
        drop(values::parse_dollars(&text));
        drop(values::parse_session(&text));

        if let Ok(limit) = time::parse_timeout(&text) {
            assert!(limit > Span::zero(), "{text:?}");
        }
    });
}
