//! The fuzz target for the reading of shell scripts and SQL.

use super::{script, shell};
use crate::testing::fuzz::{QUICK_ROUNDS, for_each_round, literals_in};

const DESTRUCTIVE: [&str; 3] = ["rm -rf /", "git reset --hard", "psql -c 'DROP TABLE users'"];

#[test]
fn nothing_on_a_later_line_hides_a_destructive_command() {
    let samples = literals_in(&[include_str!("tests.rs")]);

    for_each_round(QUICK_ROUNDS, |mutator| {
        let rest = mutator.damage_one_of(&samples);
        shell::commands(&rest);
        script::destroys(&rest);

        let text = format!("{}\n{rest}", mutator.pick(&DESTRUCTIVE));
        assert!(script::destroys(&text), "{text:?}");
    });
}
