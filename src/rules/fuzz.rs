//! The fuzz target for the reading of commands and rules.

use super::{script, subject};
use crate::testing::fuzz::{QUICK_ROUNDS, for_each_round, literals_in};

#[test]
fn a_command_that_is_read_is_written_so_that_it_reads_the_same() {
    let samples = literals_in(&[
        include_str!("tests/commands.rs"),
        include_str!("tests/subjects.rs"),
    ]);

    for_each_round(QUICK_ROUNDS, |mutator| {
        let text = mutator.damage_one_of(&samples);
        let _ = script::plain_commands(&text);
        script::mentioned_commands(&text);

        let _ = subject::read_glob(&text);

        if let Ok(first) = subject::read_command(&text)
            && let Ok(second) = subject::read_command(&first.written())
        {
            assert_eq!(first, second, "{text:?}");
        }
    });
}
