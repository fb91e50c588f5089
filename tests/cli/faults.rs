//! The store, the socket and the keeper going wrong, and what the operator is then shown.

use std::io::{BufRead, BufReader, Write};

use crate::support::*;

#[test]
fn a_damaged_store_is_kept_aside_untouched() {
    let (home, rubbish) = (Home::new(), "not a database ".repeat(500));
    home.write("state/dogwatch.db", &rubbish);
    home.run("status").fails(1, "is damaged");
    home.run("up").fails(1, "moved untouched");
    let aside = home
        .path("state")
        .read_dir()
        .unwrap()
        .flatten()
        .find(|entry| entry.file_name().to_string_lossy().starts_with("damaged"));
    assert_eq!(
        std::fs::read_to_string(aside.unwrap().path()).unwrap(),
        rubbish
    );
    home.ok("up");
}

#[test]
fn a_store_from_a_newer_version_is_refused_untouched() {
    let home = Home::up("");
    home.ok("down");
    let path = home.path("state/dogwatch.db");
    open_store(&home)
        .pragma_update(None, "user_version", 99)
        .unwrap();
    let before = std::fs::read(&path).unwrap();
    ["up", "status"]
        .into_iter()
        .for_each(|command| home.run(command).fails(1, "newer dogwatch"));
    assert!(std::fs::read(&path).unwrap() == before);
}

#[test]
fn every_released_format_opens_whole() {
    for fixture in repository("tests/fixtures").read_dir().unwrap().flatten() {
        let home = Home::with("");
        home.copy(&fixture.path().join("state"), "state");
        std::fs::copy(
            fixture.path().join("dogwatch.toml"),
            home.path("dogwatch.toml"),
        )
        .unwrap();
        let recorded = |name: &str| std::fs::read_to_string(fixture.path().join(name)).unwrap();
        let expected: Value = serde_json::from_str(&recorded("expected.json")).unwrap();
        home.ok("run --wait -- true");
        let status = home.json("status");
        expected
            .as_object()
            .unwrap()
            .iter()
            .for_each(|(pointer, value)| {
                assert_eq!(status.pointer(pointer), Some(value), "{pointer}")
            });
        assert!(home.ok("events").starts_with(&recorded("events.jsonl")));
        assert_eq!(
            (
                home.ok("tail coder"),
                &home.json("report --since 2020-01-01")["total_spend"]["usd"]
            ),
            ("building\n".into(), &json!(1.25))
        );
    }
}

#[test]
fn of_supervisors_that_race_to_start_one_runs_the_agents() {
    let home = Home::with("[agents.a]\ncommand = 'echo ran >> runs; sleep 600'");
    home.write("state/socket", "stale");
    let racers: Vec<_> = (0..4).map(|_| home.spawn("dogwatch up")).collect();
    let said: Vec<String> = racers
        .into_iter()
        .map(|racer| Ran::from(racer).out)
        .collect();
    assert!(
        said.iter()
            .all(|line| line.contains(&format!("supervisor {} is up", home.supervisor()))),
        "{said:?}"
    );
    assert_eq!(home.lines("runs", 1).len(), 1);
}

#[test]
fn an_older_supervisor_can_only_be_shut_down() {
    let home = Home::new();
    std::fs::create_dir(home.path("state")).unwrap();
    let listener = std::os::unix::net::UnixListener::bind(home.path("state/socket")).unwrap();
    let older = std::thread::spawn(move || {
        let greet = |mut stream: std::os::unix::net::UnixStream| {
            writeln!(
                stream,
                "{}",
                json!({"hello": {"version": "0.0.1", "link": 0, "pid": 1}})
            )
            .unwrap();
            BufReader::new(stream).lines().next()?.ok()
        };
        listener.incoming().flatten().find_map(greet)
    });
    home.run("status")
        .fails(1, "the supervisor is dogwatch 0.0.1");
    home.ok("down");
    assert_eq!(older.join().unwrap().unwrap(), "\"down\"");
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_refuses_resumes_lets_cancels_through_and_recovers() {
    let home = Home::agent(
        &format!(
            "{}; {}; while read -r answer; do echo \"$answer\" >> answers; done",
            pause(1, "A?"),
            pause(2, "B?")
        ),
        "",
    );
    home.wait("/pauses/1/state", "open");
    fill_disk(&home);
    home.run("resume 1").fails(1, "could not be stored");
    home.emit("a", r#"{"type":"heartbeat"}"#)
        .fails(1, "could not be stored");
    assert!(home.wait_for_cause("store_failing").contains("not stored"));
    home.run("resume 1").fails(1, "store is failing");
    home.ok("cancel 2");
    assert_eq!(
        home.lines("answers", 1),
        [r#"{"type":"cancel","resume_token":2}"#]
    );
    free_disk(&home);
    home.wait("/agents/0/causes", json!([]));
    home.ok("resume 1");
    home.wait("/pauses/0/state", "delivered");
    home.crash();
    assert_eq!(home.json("status")["pauses"][1]["decision"], "cancel");
}

#[cfg(target_os = "linux")]
#[test]
fn a_killed_keeper_ends_its_runs_and_is_replaced() {
    let home = Home::agent(
        "setsid sleep 600 & echo $! > pid; echo $PPID > keeper; wait",
        "",
    );
    signal(home.lines("keeper", 1)[0].parse().unwrap(), Signal::SIGKILL);
    home.wait("/runs/0/ended_by", "crash");
    assert!(!is_alive(home.read("pid").trim().parse().unwrap()));
    home.ok("run --wait -- true");
}

#[test]
fn old_events_are_pruned_and_daily_totals_kept() {
    let home = Home::with("retention = '7d'");
    let old = (chrono::Utc::now() - chrono::TimeDelta::days(10)).to_rfc3339();
    home.emit(
        "a",
        format!("{}\n", json!({"type": "spend", "amount": 1, "ts": old})).repeat(4_500),
    );
    home.emit(
        "a",
        json!({"type": "message", "text": "recent"}).to_string(),
    );
    home.ok("up");
    until("they are pruned", || {
        !home.ok("events").contains("\"spend\"")
    });
    assert!(home.ok("events").contains("recent"));
    assert_eq!(home.json("report --since 20d")["total_spend"]["usd"], 4_500);
}

/// macOS does not allow such a name.
#[cfg(target_os = "linux")]
#[test]
fn a_state_folder_whose_path_is_not_utf_8_is_used_as_it_is() {
    let home = Home::new();
    let script = r#"
        folder=$(printf 'places/caf\351')
        mkdir -p "$folder" && cd "$folder" || exit
        export DOGWATCH_STATE_DIR=state
        dogwatch up && dogwatch down
    "#;

    let ran = Ran::from(home.spawn(script));

    assert_eq!(ran.code, 0, "{ran:?}");
    assert_eq!(home.path("places").read_dir().unwrap().count(), 1);
}
