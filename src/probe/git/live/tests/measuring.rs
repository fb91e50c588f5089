//! What a look counts and measures in the agent's own checkout.

use std::fs;

use super::bench::{LookBench, fingerprint, measured};
use crate::model::{GitChange, Worth};
use crate::probe::git::live::archive::bytes_on_disk;

#[test]
fn the_first_look_is_a_baseline_even_after_a_restart() {
    let mut bench = LookBench::new("work dirty.rs");
    assert_eq!(bench.look(), GitChange::default());
    assert_eq!(bench.look(), GitChange::default());

    bench.restart();
    assert_eq!(bench.after("work b.rs; commit b"), GitChange::default());
}

#[test]
fn each_commit_is_a_change_and_so_is_what_is_left() {
    let bench = LookBench::running("");

    let change =
        bench.after("work b.rs; commit one; commit empty; work a.rs; commit two; work a.rs");

    assert_eq!(
        measured(&change),
        ["b.rs: New", ": Nothing", "a.rs: New", "a.rs: New"]
    );
    assert_eq!(change.commits, 3);
    assert_eq!(change.files, ["a.rs", "b.rs"]);
    assert_eq!(change.details.lines_added, Some(30));

    let subjects = change.details.new_commits.iter().map(|note| &note.subject);
    assert_eq!(Vec::from_iter(subjects), ["one", "empty", "two"]);
}

#[test]
fn what_was_measured_uncommitted_is_not_measured_again() {
    let bench = LookBench::running("");
    assert_eq!(
        measured(&bench.after("work a.rs; work b.rs")),
        ["a.rs b.rs: New"]
    );

    let committed = bench.after("git add a.rs; git commit -qm a");
    assert_eq!(committed.commits, 1);
    assert_eq!(committed.files, [""; 0]);
    assert_eq!(measured(&committed), [""; 0]);

    let extended = bench.after("work b.rs; commit b");
    assert_eq!(measured(&extended), ["b.rs: New"]);
    assert_eq!(extended.details.lines_added, Some(10));
}

#[test]
fn a_return_to_an_earlier_state_is_a_change_that_is_not_new() {
    for undo in [
        "git stash -q",
        "git checkout -q .",
        "commit b; git reset -q --hard HEAD^",
    ] {
        let bench = LookBench::running("");
        bench.after("work a.rs");

        let change = bench.after(undo);

        assert_eq!(change.files, [""; 0], "{undo}");
        assert_eq!(change.changes.len(), 1, "{undo}");
        assert_ne!(change.changes[0].worth, Worth::New, "{undo}");
    }
}

#[test]
fn rewritten_commits_are_not_measured_again() {
    let bench = LookBench::running("git branch upstream");
    bench.after("for i in 1 2 3; do work a.rs; commit $i; done");

    let amended = bench.after("git commit -q --amend -m reworded");
    assert_eq!(measured(&amended), [": Nothing"]);
    assert_eq!(amended.changes[0].commit, None);

    let rebased = bench.after(
        "git checkout -q upstream; work b.rs; commit b; git checkout -q main; git rebase -q upstream",
    );
    assert_eq!(measured(&rebased), ["b.rs: New"]);
}

#[test]
fn a_pruned_head_does_not_make_all_history_new() {
    let bench = LookBench::running(
        "export GIT_COMMITTER_DATE=2020-01-01T00:00:00Z; git commit -q --amend -m old; commit older",
    );

    let change = bench.after(
        "work a.rs; git commit -qa --amend -m new; git reflog expire --expire=now --all; git gc -q --prune=now",
    );

    assert_eq!(change.commits, 1);
    assert_eq!(measured(&change), ["a.rs: New"]);
    assert_eq!(bench.stat(), ["a.rs +10 -0"]);
}

#[test]
fn a_repository_that_the_agent_makes_is_all_new() {
    for options in ["", "--object-format=sha256"] {
        let mut bench = LookBench::without_repository();
        assert_eq!(bench.try_look(), Ok(None));
        bench.start_run();

        let unborn = bench.after(&format!("git init -q {options}; work a.rs"));
        assert_eq!(measured(&unborn), ["a.rs: New"]);

        let committed = bench.after("work b.rs; commit first");
        assert_eq!(committed.commits, 1);
        assert_eq!(measured(&committed), ["b.rs: New"]);
        assert_eq!(bench.stat(), ["a.rs +10 -0", "b.rs +10 -0"]);
    }
}

#[test]
fn work_on_a_detached_head_and_in_a_conflict_counts() {
    let bench = LookBench::running(
        "git checkout -qb other; work a.rs; commit theirs; git checkout -q --detach main",
    );
    assert_eq!(
        measured(&bench.after("work a.rs; commit ours")),
        ["a.rs: New"]
    );

    bench.after("git merge other || true");

    assert_eq!(measured(&bench.after("work a.rs")), ["a.rs: New"]);
}

#[test]
fn only_the_agents_own_folder_counts_beside_another_agent() {
    let mut bench = LookBench::new("mkdir 'su b'; work 'su b/c.rs'; commit sub");
    bench.other_folders.push(bench.cwd.clone());
    bench.cwd.push("su b");
    bench.start_run();

    let change =
        bench.after("work a.rs; work 'su b/c.rs'; commit both; work a.rs; work 'su b/d.rs'");

    assert_eq!(measured(&change), ["su b/c.rs: New", "su b/d.rs: New"]);
    assert_eq!(bench.stat(), ["su b/c.rs +10 -0", "su b/d.rs +10 -0"]);

    assert_eq!(
        bench.after("git commit -qm theirs a.rs"),
        GitChange::default()
    );
}

#[test]
fn the_whole_of_a_commit_counts_for_an_agent_alone_in_a_subfolder() {
    let mut bench = LookBench::new("mkdir loop; work loop/run.sh; commit loop");
    bench.cwd.push("loop");
    bench.start_run();

    let change = bench.after("work a.rs; commit outside; commit empty; work uncommitted.rs");

    assert_eq!(measured(&change), ["a.rs: New", ": Nothing"]);
    assert_eq!(change.files, ["a.rs"]);
    assert_eq!(bench.stat(), ["a.rs +10 -0"]);
}

#[test]
fn work_in_the_state_folder_is_unknown() {
    let mut bench = LookBench::new("");
    bench.state.clone_from(&bench.cwd);

    assert!(bench.try_look().unwrap_err().what.contains("state folder"));
}

#[test]
fn work_in_a_submodule_or_a_nested_repository_counts() {
    let bench =
        LookBench::running("git clone -q . ../lib; git submodule -q add ../lib lib; commit lib");

    let change = bench.after("work lib/a.rs; git init -q inner; work inner/b.rs");
    assert_eq!(measured(&change), ["inner/b.rs lib/a.rs: New"]);

    let bumped = bench.after("(cd lib; commit more); git commit -qm bump lib");
    assert_eq!(measured(&bumped), [""; 0]);
}

#[test]
fn ignored_files_count_only_if_they_are_tracked() {
    let bench = LookBench::running("work later.log");
    bench.after("echo '*.log' > .gitignore");

    assert_eq!(bench.after("work later.log").files, [""; 0]);
    assert_eq!(bench.after("work b.log; git add -f b.log").files, ["b.log"]);
}

#[test]
fn the_state_folder_never_counts() {
    let mut bench = LookBench::new("");
    bench.state = bench.path("repo/state");
    fs::create_dir_all(&bench.state).unwrap();
    bench.start_run();

    assert_eq!(bench.after("work state/log"), GitChange::default());
    assert_eq!(measured(&bench.after("commit all")), [": Nothing"]);
    assert_eq!(bench.shell("git ls-files state"), "state/log\n");
}

#[test]
fn new_work_is_seen_beside_six_thousand_untracked_files() {
    let mut bench = LookBench::new("mkdir cache");
    for number in 0..6_000 {
        let path = bench.cwd.join(format!("cache/{number}.txt"));
        fs::write(path, format!("entry {number}\n")).unwrap();
    }
    bench.start_run();

    let change = bench.after("work z.rs; work cache/5999.txt");

    assert_eq!(measured(&change), ["cache/5999.txt z.rs: New"]);
    assert_eq!(bench.stat(), ["cache/5999.txt +10 -0", "z.rs +10 -0"]);
}

#[test]
fn a_huge_file_shows_as_changed_and_is_not_kept() {
    let bench = LookBench::running("");

    let change = bench.after("head -c 9000000 /dev/urandom > model.bin");
    assert_eq!(change.files, ["model.bin"]);
    assert_eq!(bench.look(), GitChange::default());
    assert_eq!(bench.after("echo more >> model.bin").files, ["model.bin"]);
    assert_eq!(bench.after("commit model").files, [""; 0]);

    assert_eq!(bench.stat(), ["model.bin +0 -0"]);
    assert!(bytes_on_disk(&bench.state) < 1 << 20);
}

#[test]
fn files_of_every_kind_and_name_are_taken() {
    let bench = LookBench::running("mkdir d e; work d/f; work e/f; work g; commit more");

    let change = bench.after(
        "rm -r d g a.rs; ln -s e d; mkfifo g; mkdir a.rs; work a.rs/in; work 'line\nbreak'; work ./-é",
    );

    assert_eq!(
        change.files,
        ["-é", "a.rs", "a.rs/in", "d", "d/f", "g", "line\nbreak"]
    );
    assert_eq!(bench.look(), GitChange::default());
}

#[test]
fn nothing_is_written_or_run_in_the_repository() {
    let mut bench = LookBench::new(
        "echo '* filter=spy' > .gitattributes; commit attributes; git gc -q; work loose.rs; commit loose
         git worktree add -q inner; git config filter.spy.clean \"touch $PWD/filtered; cat\"
         printf '#!/bin/sh\ntouch hooked' > .git/hooks/post-index-change; chmod +x .git/hooks/*
         find .git -type f -exec touch -t 202001010000 {} +",
    );
    let untouched = fingerprint(&bench.cwd);
    bench.start_run();
    assert_eq!(fingerprint(&bench.cwd), untouched);

    bench.shell("cp a.rs copy.rs; touch loose.rs inner/a.rs; work a.rs; work inner/b.rs");
    let untouched = fingerprint(&bench.cwd);

    assert_eq!(bench.end_run().files, ["a.rs", "b.rs", "copy.rs"]);
    assert_eq!(fingerprint(&bench.cwd), untouched);
}

#[test]
fn a_failure_of_git_is_no_answer_and_loses_nothing() {
    let bench = LookBench::running("");

    bench.shell("work b.rs; mv .git/index ../index; echo damaged > .git/index");
    assert!(bench.try_look().unwrap_err().what.starts_with("git failed"));

    assert_eq!(
        measured(&bench.after("mv ../index .git/index")),
        ["b.rs: New"]
    );
}

#[test]
fn an_ignored_folder_is_unknown_and_an_empty_one_is_not() {
    let mut bench = LookBench::new("mkdir scratch; echo scratch/ > .gitignore");
    bench.cwd.push("scratch");
    assert_eq!(bench.try_look().unwrap_err().what, "git ignores its folder");

    assert_eq!(bench.after("rm .gitignore"), GitChange::default());
}
