//! Another program holds the store's write lock.

use crate::support::*;

#[test]
fn timeouts_fire_and_stop_works_and_the_log_misses_nothing() {
    let home = Home::up("[agents.a]\ncommand = 'sleep 600'");
    let agent = home.wait_for_first_pid();
    let lock = lock_store(&home);

    home.run("run --wait --name late --timeout 1s -- sleep 600")
        .fails(1, "timed out");
    home.ok("stop a");
    until("the agent has gone", || !is_alive(agent));
    assert!(home.wait_for_cause("store_failing").contains("locked"));

    drop(lock);
    home.wait("/warnings", json!([]));

    let events = home.events();
    let ends = events
        .iter()
        .filter(|event| event["type"] == "dogwatch.run_ended");
    assert_eq!(ends.count(), 2);
}

#[test]
fn a_resume_is_refused_with_no_trace_and_taken_as_soon_as_the_lock_has_gone() {
    let script = format!(
        "{}; read -r answer; echo $answer >> answers; sleep 600",
        pause(1, "Go?")
    );
    let home = Home::agent(&script, "");
    home.wait("/pauses/0/state", "open");

    let lock = lock_store(&home);
    home.run("resume 1").fails(1, "end the transaction");
    drop(lock);

    home.ok("resume 1");
    home.wait("/pauses/0/state", "delivered");

    let events = home.events();
    let answers = events.iter().filter(|event| event["state"] == "answered");
    assert_eq!(answers.count(), 1);
    assert_eq!(home.lines("answers", 1).len(), 1);
}

#[test]
fn down_says_what_it_could_not_store() {
    let spend = say(json!({"type": "spend", "amount": 5}));
    let home = Home::agent(
        &format!("until [ -e go ]; do sleep 0.05; done; {spend}; sleep 600"),
        "",
    );
    home.wait_for_first_pid();

    let _lock = lock_store(&home);
    home.write("go", "");
    home.wait("/agents/0/spend_today/usd", 5);

    home.run("down").fails(0, "$5.00 of spend");
}
