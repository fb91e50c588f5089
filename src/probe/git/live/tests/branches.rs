//! An agent that works on a branch for each task.

use super::bench::{ALWAYS, LookBench, measured};
use crate::probe::git::live::{DiffForm, DiffRange};

fn places(bench: &LookBench) -> Vec<String> {
    let diff = bench.kept().diff(ALWAYS, DiffForm::Patch).unwrap();
    let root = bench.cwd.to_string_lossy();
    let places = diff.sections.into_iter().map(|section| section.place);

    places
        .map(|place| place.unwrap_or_default().replace(&*root, "repo"))
        .collect()
}

#[test]
fn work_that_stays_on_its_branch_is_not_undone_whenever_the_look_falls() {
    let steps = ["git checkout -qb one", "work b.md", "commit b"];

    for look_at in 0..=steps.len() {
        let bench = LookBench::running("");
        let (before, after) = steps.split_at(look_at);

        let mut changes = measured(&bench.after(&before.join("\n")));
        let rest = format!("{}\ngit checkout -q main", after.join("\n"));
        changes.extend(measured(&bench.after(&rest)));

        assert_eq!(changes, ["b.md: New"], "{look_at}");
        assert_eq!(bench.stat(), ["b.md +10 -0"], "{look_at}");
        assert_eq!(places(&bench), ["the branch one of repo"], "{look_at}");
    }
}

#[test]
fn each_run_shows_its_own_branch_and_not_the_loss_of_the_last() {
    let mut bench = LookBench::running("");
    bench.shell("git checkout -qb one; work one.md; work a.rs; commit one");
    bench.end_run();

    let run = bench.start_run();
    let change = bench.after("git checkout -qb two main; work two.md; work a.rs; commit two");

    assert_eq!(measured(&change), ["a.rs two.md: New"]);
    assert_eq!(change.details.lines_removed, Some(0));
    assert!(!bench.patch(DiffRange::Run(run)).contains("one.md"));
    assert_eq!(places(&bench), ["repo", "the branch one of repo"]);
}

#[test]
fn what_was_done_before_a_branch_stays_apart_until_it_is_merged() {
    let bench = LookBench::running("");
    bench.after("work a.rs; commit first");
    bench.after("git checkout -qb one; work a.rs; commit second");

    assert!(!bench.after("git checkout -q main").has_carried_work);
    assert_eq!(bench.stat(), ["a.rs +10 -0", "a.rs +10 -0"]);

    let merged = bench.after("git merge -q --squash one; commit squash");
    assert_eq!(measured(&merged), [""; 0]);
    assert_eq!(bench.stat(), ["a.rs +20 -0"]);
}

#[test]
fn a_branch_that_is_deleted_takes_its_work_with_it() {
    let bench = LookBench::running("");
    bench.after("git checkout -qb one; work b.md; commit b");

    let change = bench.after("git checkout -q main; git branch -qD one");

    assert_eq!(measured(&change), ["b.md: TakesBack(1)"]);
    assert_eq!(bench.stat(), [""; 0]);
}

#[test]
fn an_empty_commit_on_a_new_branch_is_nothing() {
    let bench = LookBench::running("");

    for branch in ["one", "two"] {
        let change = bench.after(&format!("git checkout -qb {branch} main; commit {branch}"));

        assert_eq!(measured(&change), [": Nothing"], "{branch}");
    }
}

#[test]
fn its_own_branch_counts_beside_another_agent() {
    let mut bench = LookBench::new("git worktree add -q ../theirs");
    bench.other_folders.push(bench.path("theirs"));
    bench.start_run();

    let change = bench.after("git checkout -qb one; work b.rs; commit b; git checkout -q main");

    assert_eq!(measured(&change), ["b.rs: New"]);
}

#[test]
fn a_branch_that_is_pushed_and_then_deleted_counts() {
    let bench = LookBench::running("git init -q --bare ../origin; git remote add origin ../origin");

    let change = bench.after(
        "git checkout -qb one; work b.rs; commit b; git push -q origin one
         git checkout -q main; git branch -qD one",
    );

    assert_eq!(measured(&change), ["b.rs: New"]);
    assert_eq!(places(&bench), ["the branch one of repo"]);
}
