//! What is kept for `diff`, and for how long.

use std::collections::BTreeMap;
use std::fs;

use super::bench::{AGENT, ALWAYS, LookBench, measured};
use crate::model::{RunId, Span, Time};
use crate::os;
use crate::probe::git::live::archive::{Archive, bytes_on_disk};
use crate::probe::git::live::{AgentState, DiffRange, KeptChanges, prune};

const NOISE: &str = "head -c 1500000 /dev/urandom > noise";

fn prune_before(bench: &LookBench, cutoff: Time, state: AgentState) {
    let agents = BTreeMap::from([(AGENT.into(), state)]);

    bench.repositories.prune(&bench.state, cutoff, &agents);
}

/// Waits until a file that is written now is dated clearly later than one written before.
fn let_file_times_move_on() {
    std::thread::sleep(std::time::Duration::from_millis(50));
}

#[test]
fn the_patch_takes_the_files_back_to_how_the_agent_found_them() {
    let mut bench = LookBench::running("work a.rs; work mine.rs; work gone.rs; cp -R . ../found");
    bench.after(
        "work a.rs; commit one; mv mine.rs moved.rs; rm gone.rs; work new.sh; chmod +x new.sh",
    );
    bench.shell("work a.rs");
    bench.end_run();

    fs::write(bench.path("patch"), bench.patch(ALWAYS)).unwrap();

    bench.shell("git apply --reverse ../patch; diff -r -x .git . ../found");
}

#[test]
fn what_the_user_changes_between_runs_is_left_out() {
    let mut bench = LookBench::running("");
    bench.shell("work first.rs");
    bench.end_run();

    bench.shell("work users.rs");
    let second = bench.start_run();
    bench.shell("work second.rs");
    bench.end_run();

    bench.shell("work between_turns.rs");
    let_file_times_move_on();
    bench.start_run_without_look();
    bench.after("work third.rs");

    assert_eq!(
        bench.stat(),
        ["first.rs +10 -0", "second.rs +10 -0", "third.rs +10 -0"]
    );

    let patch = bench.patch(DiffRange::Run(second));
    assert!(patch.starts_with("diff --git a/second.rs"), "{patch}");
    assert_eq!(patch.matches("diff --git").count(), 1, "{patch}");
}

#[test]
fn a_time_between_two_looks_divides_the_files_by_when_they_changed() {
    let bench = LookBench::running("");
    bench.shell("work early.rs");

    let_file_times_move_on();
    let middle = os::now();
    let_file_times_move_on();
    bench.after("work late.rs");

    assert_eq!(bench.stat_since(middle), ["late.rs +10 -0"]);
}

#[test]
fn a_preview_shows_a_run_so_far_and_takes_nothing_from_the_next_look() {
    let bench = LookBench::running("");
    bench.shell("work b.rs");

    bench.preview();
    assert_eq!(bench.stat(), ["b.rs +10 -0"]);

    assert_eq!(measured(&bench.look()), ["b.rs: New"]);
    assert_eq!(bench.stat(), ["b.rs +10 -0"]);
}

#[test]
fn the_rest_of_a_run_that_a_crash_cut_off_is_recorded_at_the_next_start() {
    let mut bench = LookBench::running("");
    bench.shell("work b.rs");

    bench.restart();
    bench.end_run();

    assert_eq!(bench.stat(), ["b.rs +10 -0"]);
}

#[test]
fn a_diff_needs_nothing_of_the_repository() {
    let bench = LookBench::running("");
    bench.after("git worktree add -q ../w; cd ../w; work a.rs; commit more");

    bench.shell("rm -rf .git ../w");

    assert_eq!(bench.stat(), ["a.rs +10 -0"]);
}

#[test]
fn a_secret_is_masked_as_it_is_recorded() {
    let mut bench = LookBench::running("");
    bench.masker.learn(["swordfish-42"]);

    bench.after("echo 'log in with swordfish-42' > notes");

    assert!(bench.patch(ALWAYS).contains("+log in with [masked]~"));
}

#[test]
fn a_secret_that_is_replaced_by_another_shows_as_a_change() {
    let mut bench = LookBench::running("echo swordfish-42 > key");
    bench.masker.learn(["swordfish-42", "swordfish-43"]);

    bench.after("echo swordfish-43 > key");

    assert_eq!(bench.stat(), ["key +1 -1"]);
    assert!(!bench.patch(ALWAYS).contains("swordfish"));
}

#[test]
fn pruning_frees_the_disk_and_keeps_what_is_recent() {
    let mut bench = LookBench::running("");
    bench.after(NOISE);
    bench.shell("rm noise; work old.rs");
    bench.end_run();

    let_file_times_move_on();
    bench.start_run();
    let cutoff = os::now();
    bench.after("work old.rs");
    bench.shell("work new.rs");
    bench.preview();

    prune_before(&bench, cutoff, AgentState::AtWork);

    assert!(bytes_on_disk(&bench.state) < 500_000);
    assert!(bench.kept().has_pruned(RunId::new(1)));
    assert!(!bench.kept().has_pruned(RunId::new(2)));

    assert_eq!(bench.after("work a.rs").files, ["a.rs", "new.rs"]);
    assert_eq!(
        bench.stat(),
        ["a.rs +10 -0", "new.rs +10 -0", "old.rs +10 -0"]
    );
}

#[test]
fn an_agent_long_at_rest_keeps_no_copy_of_its_files() {
    let mut bench = LookBench::running(NOISE);
    bench.end_run();

    prune_before(&bench, os::now() + Span::seconds(1), AgentState::AtRest);
    assert!(bytes_on_disk(&bench.state) < 100_000);

    bench.start_run();
    assert_eq!(measured(&bench.after("work b.rs")), ["b.rs: New"]);
}

#[test]
fn over_its_bound_an_archive_loses_its_oldest_steps() {
    let bench = LookBench::running("");
    for _ in 0..4 {
        bench.after(NOISE);
    }
    bench.after("work b.rs");

    let most_bytes = 4 << 20;
    let folder = Archive::folder_of(&bench.state, AGENT);
    prune::prune_folder(&folder, Time::UNIX_EPOCH, most_bytes, |_| {
        AgentState::AtWork
    })
    .unwrap();

    assert!(bytes_on_disk(&folder) <= most_bytes);
    assert_eq!(bench.stat(), ["b.rs +10 -0", "noise +0 -0"]);
}

#[test]
fn a_forgotten_agent_leaves_nothing_to_the_next_of_its_name() {
    let mut bench = LookBench::running("");
    bench.after("work b.rs");

    bench.repositories.forget(&AGENT.into());
    bench.start_run();
    assert_eq!(bench.stat(), [""; 0]);

    bench.restart();
    bench
        .repositories
        .prune(&bench.state, Time::UNIX_EPOCH, &BTreeMap::new());
    assert!(!KeptChanges::exist(&bench.state, AGENT));
}
