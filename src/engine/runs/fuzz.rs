//! Fuzz targets for the reading of an agent's last words.

use super::{closing_question, excerpt, lifts_at};
use crate::config::{self, Context};
use crate::model::{Span, Time, limits};
use crate::testing::fuzz::{QUICK_ROUNDS, for_each_round, literals_in};

/// An ordinary moment, the last of a year, and two beside changes of the clocks in Paris.
const MOMENTS: [&str; 4] = [
    "2026-01-15T10:00:00Z",
    "2026-12-31T23:59:59Z",
    "2026-03-29T00:59:00Z",
    "2026-10-25T00:30:00Z",
];

#[test]
fn any_words_give_a_reset_that_can_be_believed_or_none() {
    let samples = literals_in(&[include_str!("reset.rs")]);
    let config = config::parse("timezone = 'Europe/Paris'", None, &Context::default()).unwrap();

    for_each_round(QUICK_ROUNDS, |mutator| {
        let words = mutator.damage_one_of(&samples);
        let at: Time = mutator.pick(&MOMENTS).parse().unwrap();

        if let Some(reset) = lifts_at(None, &words, at, &config.calendar) {
            let believable = at - Span::days(1)..=at + Span::days(35);
            assert!(
                believable.contains(&reset),
                "{words:?} at {at} gives {reset}"
            );
        }
    });
}

#[test]
fn any_message_gives_a_question_and_an_excerpt_within_their_bounds() {
    let samples = literals_in(&[include_str!("closing_question.rs")]);

    for_each_round(QUICK_ROUNDS, |mutator| {
        let copies = *mutator.pick(&[1, 1, 1, 300]);
        let message = mutator.damage_one_of(&samples).repeat(copies);

        if let Some(question) = closing_question(&message) {
            assert_ne!(question.trim(), "", "{message:?}");
        }
        if let Some(kept) = excerpt(&message) {
            assert!(kept.len() <= limits::LAST_WORDS, "{} bytes", kept.len());
        }
    });
}
