//! The fuzz target for git's lists of files and worktrees.

use super::{delta, listing, worktrees};
use crate::testing::fuzz::{QUICK_ROUNDS, for_each_round};

const DELTAS: [&str; 2] = [":100644 100755 1111 2222 M", ":000000 160000 0000 3333 A"];
const FILES: [&str; 3] = [
    "? notes/new.md",
    "H 100644 1111 0\tsrc/a.rs",
    "H 160000 2222 0\tvendor",
];
const WORKTREE: [&str; 1] = ["worktree /no/such/folder\nHEAD 1111\nbranch refs/heads/main\nlocked"];

#[test]
fn any_record_of_a_list_is_read_or_passed_over_and_invents_no_path() {
    for_each_round(QUICK_ROUNDS, |mutator| {
        if let Some(delta) = delta::parse(&mutator.damage_one_of(&DELTAS), b"a.txt") {
            assert_eq!(delta.path, "a.txt");
        }

        let record = mutator.damage_one_of(&FILES);
        let path = String::from_utf8(listing::path_in(record.as_bytes())).unwrap();
        assert!(record.contains(path.trim_end_matches('/')), "{record:?}");

        worktrees::parse(&mutator.damage_one_of(&WORKTREE));
    });
}
