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

#[test]
fn kills_lose_nothing_acknowledged_and_repeat_nothing() {
    let kills: usize = std::env::var("DOGWATCH_KILLS").map_or(8, |kills| kills.parse().unwrap());
    let (home, is_over) = (Home::with(CONFIG), AtomicBool::new(false));
    home.write("asker.sh", ASKER);
    let repeat = || std::iter::from_fn(|| (!is_over.load(Ordering::Relaxed)).then_some(()));
    let (emitted, (asked_for, acknowledged)) = std::thread::scope(|scope| {
        let emitter = scope.spawn(|| {
            repeat()
                .map(|()| home.emit("counter", r#"{"type":"metric","name":"m","add":1}"#))
                .inspect(|ran| assert_eq!(ran.code, 0, "{ran:?}"))
                .count()
        });
        let operator = scope.spawn(|| {
            let (mut asked_for, mut acknowledged) = (BTreeSet::new(), BTreeSet::new());
            for pause in repeat().flat_map(|()| {
                serde_json::from_str::<Vec<Value>>(&home.run("pauses --json").out)
                    .unwrap_or_default()
            }) {
                asked_for.insert(pause["resume_token"].to_string());
                acknowledged.extend(
                    (home.run(&format!("resume {}", pause["id"])).code == 0)
                        .then(|| pause["id"].to_string()),
                );
            }
            (asked_for, acknowledged)
        });
        let killer = scope.spawn(|| {
            let mut random = TestRng::from_seed(RngAlgorithm::ChaCha, &[7; 32]);
            for _ in 0..kills {
                let mut supervisor = home.spawn("exec dogwatch up --foreground");
                // The moment of the kill is the input under test. The earliest fall in the supervisor's start-up.
                std::thread::sleep(Duration::from_millis(u64::from(random.next_u32() % 450)));
                supervisor.kill().unwrap();
                assert_eq!(Ran::from(supervisor).code, -1);
                until("no process is left", || {
                    !home
                        .read("pids")
                        .lines()
                        .rev()
                        .take(4)
                        .any(|pid| is_alive(pid.parse().unwrap()))
                });
            }
        });
        let killed = killer.join();
        is_over.store(true, Ordering::Relaxed);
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
