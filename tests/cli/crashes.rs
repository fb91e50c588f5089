//! The supervisor is killed at seeded random moments, under load. `DOGWATCH_KILLS` says how often.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};

use crate::support::*;

const CONFIG: &str = "[budgets.b]\nunit = 'calls'\nper_month = 100000
[agents.asker]\ncommand = ['sh', 'asker.sh']\nbudgets = ['b']\ncost = 1";

const ASKER: &str = r#"echo $$ >> pids
($(command -v setsid) sleep 600 & echo $! >> pids)
n=0
while :; do
    n=$((n + 1))
    echo "{\"type\":\"pause\",\"resume_token\":\"$$-$n\"}"
    read -r answer || { echo end-of-file >> answers; exit; }
    echo "$answer" >> answers
done"#;

const DEFAULT_KILLS: usize = 8;
/// The longest that a supervisor lives. The earliest kills fall in its start-up.
const LONGEST_LIFE_MS: u32 = 450;

/// What the threads that load and kill the supervisor tell each other.
#[derive(Default)]
struct Trial {
    has_answered: AtomicBool,
    is_over: AtomicBool,
}

#[derive(Default)]
struct Answers {
    /// The tokens of the pauses that the operator tried to resume.
    asked_for: BTreeSet<String>,
    /// The ids of the pauses for which `resume` said yes.
    acknowledged: BTreeSet<String>,
}

/// Adds one to a metric until the trial is over, and returns how often.
fn keep_emitting(home: &Home, trial: &Trial) -> usize {
    let mut emitted = 0;

    while !trial.is_over.load(Ordering::Relaxed) {
        let ran = home.emit("counter", r#"{"type":"metric","name":"m","add":1}"#);
        assert_eq!(ran.code, 0, "{ran:?}");
        emitted += 1;
    }

    emitted
}

/// Resumes every pause until the trial is over.
fn keep_answering(home: &Home, trial: &Trial) -> Answers {
    let mut answers = Answers::default();

    while !trial.is_over.load(Ordering::Relaxed) {
        // A kill may cut the list short.
        let listed = home.run("pauses --json").out;
        let pauses: Vec<Value> = serde_json::from_str(&listed).unwrap_or_default();

        for pause in pauses {
            answers.asked_for.insert(pause["resume_token"].to_string());

            if home.run(&format!("resume {}", pause["id"])).code == 0 {
                answers.acknowledged.insert(pause["id"].to_string());
                trial.has_answered.store(true, Ordering::Relaxed);
            }
        }
    }

    answers
}

fn keep_killing(home: &Home, trial: &Trial) {
    let kills = match std::env::var("DOGWATCH_KILLS") {
        Ok(kills) => kills.parse().unwrap(),
        Err(_) => DEFAULT_KILLS,
    };
    let mut random = TestRng::from_seed(RngAlgorithm::ChaCha, &[7; 32]);

    for _ in 0..kills {
        // The moment of the kill is the input under test.
        let life = Duration::from_millis((random.next_u32() % LONGEST_LIFE_MS).into());
        kill_after(home, || std::thread::sleep(life));
    }

    // On a slow machine, none of those may have lived long enough to take an answer.
    kill_after(home, || {
        until("an answer is acknowledged", || {
            trial.has_answered.load(Ordering::Relaxed)
        });
    });
}

/// Starts a supervisor, kills it once `wait` returns, and waits until its runs have gone.
fn kill_after(home: &Home, wait: impl FnOnce()) {
    let mut supervisor = home.spawn("exec dogwatch up --foreground");
    wait();

    supervisor.kill().unwrap();
    assert_eq!(Ran::from(supervisor).code, -1);

    until("no process is left", || {
        let pids = home.read("pids");
        let mut last_two_runs = pids.lines().rev().take(4);

        !last_two_runs.any(|pid| is_alive(pid.parse().unwrap()))
    });
}

#[test]
fn kills_lose_nothing_acknowledged_and_repeat_nothing() {
    let home = Home::with(CONFIG);
    home.write("asker.sh", ASKER);
    let trial = Trial::default();

    let (
        emitted,
        Answers {
            asked_for,
            acknowledged,
        },
    ) = std::thread::scope(|scope| {
        let emitter = scope.spawn(|| keep_emitting(&home, &trial));
        let operator = scope.spawn(|| keep_answering(&home, &trial));

        // The others must be stopped even if the killer has panicked.
        let killed = scope.spawn(|| keep_killing(&home, &trial)).join();
        trial.is_over.store(true, Ordering::Relaxed);
        killed.unwrap();

        (emitter.join().unwrap(), operator.join().unwrap())
    });

    home.ok("run --wait -- true");
    let (status, events) = (home.json("status"), home.events());
    assert_eq!(
        status["metrics"][0]["value"], emitted,
        "each emit counts exactly once"
    );
    let answered: BTreeSet<String> = events
        .iter()
        .filter(|event| event["state"] == "answered")
        .map(|event| event["id"].to_string())
        .collect();
    assert!(!acknowledged.is_empty() && acknowledged.is_subset(&answered));
    let answers = home.read("answers");
    let tokens: BTreeSet<String> = answers
        .lines()
        .map(|answer| serde_json::from_str::<Value>(answer).unwrap()["resume_token"].to_string())
        .collect();
    assert!(
        tokens.len() == answers.lines().count() && tokens.is_subset(&asked_for),
        "no answer is doubled, or given unasked"
    );
    let starts = events
        .iter()
        .filter(|event| event["type"] == "dogwatch.run_started" && event["agent"] == "asker")
        .count();
    assert!(
        status["budgets"][0]["used"] == starts && home.read("pids").lines().count() <= 2 * starts,
        "every start is charged"
    );
    assert!(
        !home
            .read("pids")
            .lines()
            .rev()
            .take(8)
            .any(|pid| is_alive(pid.parse().unwrap()))
    );
}
