//! The fuzz target for the search for secrets.

use super::Masker;
use crate::testing::fuzz::{QUICK_ROUNDS, for_each_round, literals_in};

const SECRET: &str = "q7Zk2LmX9w";

#[test]
fn no_text_before_a_known_secret_keeps_it_from_being_masked() {
    let samples = literals_in(&[
        include_str!("credentials/tests.rs"),
        include_str!("mask.rs"),
    ]);
    let mut masker = Masker::default();
    masker.learn([SECRET]);

    for_each_round(QUICK_ROUNDS, |mutator| {
        let text = format!("{} {SECRET}", mutator.damage_one_of(&samples));

        assert!(!masker.mask(&text).contains(SECRET), "{text:?}");
    });
}
