//! Work in other worktrees and branches of the agent's repository.

use super::bench::{LookBench, measured};
use crate::model::GitChange;

#[test]
fn a_new_worktree_brings_only_what_was_done_in_it() {
    for folder in [".claude/worktrees/w", "../w"] {
        let bench = LookBench::running(
            "git checkout -qb old; work old.rs; commit old; git checkout -q main",
        );

        let change = bench.after(&format!(
            "git worktree add -q -b w {folder} old; cd {folder}; work b.rs; commit b; work c.rs"
        ));

        assert_eq!(change.commits, 1, "{folder}");
        assert_eq!(measured(&change), ["b.rs: New", "c.rs: New"], "{folder}");
        assert_eq!(bench.stat(), ["b.rs +10 -0", "c.rs +10 -0"], "{folder}");
    }
}

#[test]
fn a_merge_of_that_work_is_neither_new_nor_barren() {
    let merges = [
        ("git merge -q w", 0),
        ("git merge -q --no-ff -m merge w", 1),
        ("git merge -q --squash w; commit squash", 1),
        ("git cherry-pick -x main..w", 2),
    ];

    for (merge, commits) in merges {
        let bench = LookBench::running("");
        bench.after(
            "git worktree add -q ../w; cd ../w; work a.rs; commit one; work a.rs; commit two",
        );

        let change = bench.after(&format!("{merge}; git worktree remove ../w"));

        assert_eq!(change.commits, commits, "{merge}");
        assert_eq!(change.files, [""; 0], "{merge}");
        assert_eq!(measured(&change), [""; 0], "{merge}");
        assert_eq!(bench.stat(), ["a.rs +20 -0"], "{merge}");
    }
}

#[test]
fn work_and_its_merge_between_two_looks_count_once() {
    let bench = LookBench::running("");

    let change = bench.after(
        "git worktree add -q ../w; (cd ../w; work a.rs; commit theirs)
         work top; cat a.rs >> top; mv top a.rs; commit ours; git merge -q -m merge w",
    );

    assert_eq!(change.commits, 3);
    assert_eq!(measured(&change), ["a.rs: New", "a.rs: New"]);
    assert_eq!(bench.stat(), ["a.rs +20 -0"]);
}

#[test]
fn a_merge_after_a_restart_is_not_barren() {
    let mut bench = LookBench::running("");
    bench.after("git worktree add -q ../w; cd ../w; work b.rs; commit b");

    bench.restart();
    bench.look();

    let change = bench.after("git merge -q w");

    assert_eq!(measured(&change), [""; 0]);
    assert!(change.has_carried_work);
}

#[test]
fn what_is_committed_in_a_worktree_that_is_then_removed_counts() {
    let bench = LookBench::running("");

    let unseen = bench.after(
        "git worktree add -q ../v; (cd ../v; work b.rs; commit b); git worktree remove ../v",
    );
    assert_eq!(measured(&unseen), ["b.rs: New"]);

    bench.after("git worktree add -q ../w; work ../w/c.rs");
    let seen = bench.after("(cd ../w; work d.rs; commit d); git worktree remove ../w");
    assert_eq!(measured(&seen), ["d.rs: New"]);

    assert_eq!(bench.stat(), ["c.rs +10 -0", "d.rs +10 -0", "b.rs +10 -0"]);
}

#[test]
fn another_agents_worktree_is_not_credited() {
    let mut bench = LookBench::new("git worktree add -q theirs");
    bench.other_folders.push(bench.path("repo/theirs"));
    bench.start_run();

    let change = bench.after(
        "cd theirs; work b.rs; commit b; work c.rs; git worktree add -q inner; work inner/d.rs
         git checkout -qb side; git add c.rs; git commit -qm side; git checkout -q theirs",
    );

    assert_eq!(change, GitChange::default());

    bench.other_folders.clear();
    assert_eq!(bench.look(), GitChange::default());
    assert_eq!(measured(&bench.after("work theirs/e.rs")), ["e.rs: New"]);
}

#[test]
fn an_agent_in_a_worktree_is_not_credited_with_the_users_checkouts() {
    let mut bench = LookBench::new("git worktree add -q ../users; git worktree add -q ../own");
    bench.cwd = bench.path("own");
    bench.start_run();

    let change = bench.after("work b.rs; commit b; work ../users/c.rs; work ../own/d.rs");

    assert_eq!(change.commits, 0);
    assert_eq!(measured(&change), ["d.rs: New"]);
}

#[test]
fn a_filtered_file_is_no_change_for_being_checked_out() {
    let bench = LookBench::running(
        "git config filter.up.clean 'tr a-z A-Z'; git config filter.up.smudge 'tr A-Z a-z'
         echo '*.dat filter=up' > .gitattributes; echo data > x.dat; commit data",
    );

    assert_eq!(
        bench.after("git worktree add -q ../w"),
        GitChange::default()
    );
    assert_eq!(bench.after("echo more >> ../w/x.dat").files, ["x.dat"]);
}
