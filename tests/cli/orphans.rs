//! What is left when the supervisor and its keeper are killed together, and who ends it.

use crate::support::*;

/// Pauses, and lives on whatever it reads. It leaves a child in a session of its own, a grandchild whose parent has
/// gone, one that ignores TERM, and one that has no mark.
const AGENT: &str = r#"
for pid in $(cat pids 2>/dev/null); do
    case $(ps -o state= -p $pid) in ''|Z*) ;; *) echo $pid >> overlapped ;; esac
done
echo $$ >> pids
setsid sleep 600 & echo $! >> pids
(setsid env -i sleep 600 & echo $! >> pids)
(trap '' TERM; exec sleep 600) & echo $! >> pids
setsid bash -c 'ulimit -S -x unlimited; trap "" TERM; echo $$ >> pids; exec sleep 600' &
echo '{"type":"pause","resume_token":1}'
read -r answer
[ -e restart ] && rm restart && dogwatch up
exec sleep 600
"#;
const PROCESSES: usize = 5;

const CONFIG: &str =
    "[agents.a]\ncommand = 'echo $PPID > keeper; sh agent.sh; echo done'\ngrace = '100ms'\n";

/// Returns a home whose agent has paused, and that agent's processes.
fn paused(more_config: &str) -> (Home, Vec<u64>) {
    let home = Home::with(&format!("{CONFIG}{more_config}"));
    home.write("agent.sh", AGENT);
    home.ok("up");
    home.wait("/pauses/0/state", "open");

    let pids = pids_in(&home, "pids", PROCESSES);
    (home, pids)
}

fn pids_in(home: &Home, file: &str, count: usize) -> Vec<u64> {
    let lines = home.lines(file, count);

    lines.iter().map(|pid| pid.parse().unwrap()).collect()
}

/// Kills both, and lets neither see the other's end.
fn kill_both(home: &Home) {
    let supervisor = home.supervisor();
    let keeper = pids_in(home, "keeper", 1)[0];

    signal(supervisor, Signal::SIGSTOP);
    until("the supervisor is frozen", || is_stopped(supervisor));

    for pid in [keeper, supervisor] {
        signal(pid, Signal::SIGKILL);
        until("it has died", || !is_alive(pid));
    }
}

fn living(pids: &[u64]) -> Vec<u64> {
    pids.iter().copied().filter(|&pid| is_alive(pid)).collect()
}

#[track_caller]
fn assert_that_up_replaces(home: &Home, orphans: &[u64]) {
    assert_eq!(living(orphans), orphans);

    home.ok("up");
    assert_eq!(living(orphans), [0; 0]);

    home.lines("pids", 2 * PROCESSES);
    assert_eq!(home.read("overlapped"), "");
}

#[test]
fn a_start_ends_the_last_ones_orphans_before_it_launches_anything() {
    let (home, orphans) = paused("");
    kill_both(&home);

    assert_that_up_replaces(&home, &orphans);
}

#[test]
fn orphans_are_found_when_the_state_folder_has_been_made_anew() {
    let (home, orphans) = paused("");
    kill_both(&home);
    std::fs::remove_dir_all(home.path("state")).unwrap();

    assert_that_up_replaces(&home, &orphans);
}

#[test]
fn an_orphan_that_starts_the_next_supervisor_is_ended_by_it() {
    let (home, orphans) = paused("");
    home.write("restart", "");
    kill_both(&home);

    home.lines("pids", 2 * PROCESSES);
    assert_eq!(living(&orphans), [0; 0]);
    assert_eq!(home.read("overlapped"), "");
    home.wait("/agents/0/verdict", "waiting");
}

#[test]
fn a_start_spares_a_heal_a_wrapped_command_and_another_folders_processes() {
    let check =
        "[checks.bridge]\ncommand = 'test -e healed'\nheal = 'sleep 600 & echo $! > healed'\n";
    let (home, orphans) = paused(check);
    let healed = pids_in(&home, "healed", 1)[0];

    let mut wrapper =
        home.spawn("exec dogwatch exec --agent job -- sh -c 'echo $$ > wrapped; exec cat'");
    let wrapped = pids_in(&home, "wrapped", 1)[0];

    let (_running_home, running) = paused("");
    let (crashed_home, others_orphans) = paused("");
    kill_both(&crashed_home);

    kill_both(&home);
    assert_that_up_replaces(&home, &orphans);

    let spared = [&[healed, wrapped], &running[..], &others_orphans].concat();
    assert_eq!(living(&spared), spared);

    signal(healed, Signal::SIGKILL);
    assert!(wrapper.wait().unwrap().success());
}

#[test]
fn a_keeper_that_is_killed_alone_takes_its_runs_with_it_and_spares_a_heal() {
    let (home, run) = paused(
        "[checks.bridge]\ncommand = 'test -e healed'\nheal = 'echo $$ > healed; exec sleep 600'\n",
    );
    let healed = pids_in(&home, "healed", 1)[0];

    signal(pids_in(&home, "keeper", 1)[0], Signal::SIGKILL);
    home.wait("/runs/0/ended_by", "crash");

    assert_eq!(living(&run), [0; 0]);
    assert!(is_alive(healed));
    signal(healed, Signal::SIGKILL);
}

#[test]
fn down_ends_orphans_and_says_so_once() {
    let (home, orphans) = paused("");
    kill_both(&home);
    std::fs::remove_dir_all(home.path("state")).unwrap();

    let first = home.run("down");
    assert_eq!(living(&orphans), [0; 0]);
    assert_eq!(
        first.out,
        "ended what the last supervisor had left running\n"
    );
    first.fails(3, "no supervisor is running");

    assert_eq!(home.run("down").out, "");
}

#[test]
fn a_frozen_keeper_of_a_killed_supervisor_does_not_hold_up_the_next() {
    let (home, orphans) = paused("");
    let keeper = pids_in(&home, "keeper", 1)[0];

    signal(keeper, Signal::SIGSTOP);
    until("the keeper is frozen", || is_stopped(keeper));
    home.crash();

    assert_that_up_replaces(&home, &orphans);
    signal(keeper, Signal::SIGKILL);
}

#[test]
fn a_notifier_can_answer_by_its_descent_and_by_its_mark() {
    let unmarked = "ulimit -S -x unlimited; dogwatch resume $1";
    let orphaned =
        "(setsid dogwatch resume $1 > answered &); until [ -s answered ]; do sleep 0.05; done";

    for answering in [unmarked, orphaned] {
        let home = Home::up("[notify]\ncommand = 'bash answer.sh 1'");
        home.write("answer.sh", answering);

        assert_eq!(home.run("ask Deploy?").code, 0, "{answering}");
    }
}
