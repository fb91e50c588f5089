//! `replay` of a repository's history, and the timeline of any replay.

use std::collections::BTreeMap;
use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use chrono::{DateTime, Duration, SecondsFormat, Utc};

use crate::support::{BINARY, DatedRepository, Home, Terminal, Value, json};

/// Returns the time so many minutes after 09:00 on 2 March 2025.
fn minute(minutes: i64) -> DateTime<Utc> {
    "2025-03-02T09:00:00Z".parse::<DateTime<Utc>>().unwrap() + Duration::minutes(minutes)
}

fn stamp(minutes: i64) -> String {
    minute(minutes).to_rfc3339_opts(SecondsFormat::Secs, true)
}

/// Commits a new module, of words that no other has.
fn work(repository: &DatedRepository, name: &str, minutes: i64) {
    let steps = ["parse", "check", "render", "store", "merge", "split"];
    let functions = steps.map(|step| {
        format!(
            "def {step}_{name}({name}_input):\n    return {name}_{step}er.apply({name}_input)\n"
        )
    });

    repository.write(&format!("src/{name}.py"), &functions.concat());
    repository.commit(&format!("Add {name}"), minute(minutes));
}

fn redate_status(repository: &DatedRepository, minutes: i64) {
    let status = format!("# Status\n\nAll is well as of {}.\n", stamp(minutes));

    repository.write("STATUS.md", &status);
    repository.commit("Update the status", minute(minutes));
}

/// Makes `app`: work until minute 10, eight commits of busywork from 20 to 90, and work at 100.
fn night(home: &Home) -> DatedRepository<'_> {
    let repository = DatedRepository::init(home, "app");

    repository.write("STATUS.md", "# Status\n\nAll is well as of now.\n");
    work(&repository, "orders", 0);
    work(&repository, "invoices", 10);
    for minutes in (20..=90).step_by(10) {
        redate_status(&repository, minutes);
    }
    work(&repository, "refunds", 100);

    repository
}

fn timeline(home: &Home, arguments: &str) -> Vec<Value> {
    let replayed = home.json(&format!("replay {arguments}"));

    replayed["timeline"].as_array().unwrap().clone()
}

fn verdicts(timeline: &[Value]) -> Vec<&str> {
    let verdicts = timeline.iter().map(|entry| entry["verdict"].as_str());

    verdicts.map(Option::unwrap).collect()
}

#[test]
fn the_timeline_has_each_change_of_verdict_at_its_commit() {
    let home = Home::new();
    night(&home);

    let replayed = home.json("replay app");

    let entry = |minutes, verdict, causes: &[&str]| {
        let at = stamp(minutes);
        json!({"at": at, "agent": "app", "verdict": verdict, "causes": causes})
    };
    assert_eq!(
        replayed["timeline"],
        json!([
            entry(0, "working", &[]),
            entry(60, "spinning", &["busywork"]),
            entry(100, "working", &[]),
        ])
    );
    assert_eq!(replayed["now"], stamp(100));
    assert_eq!(replayed["metrics"][0]["name"], "commits");
    assert_eq!(replayed["metrics"][0]["value"], 11);
    assert_eq!(replayed["metrics"][1]["value"], 12);
}

/// Returns everything under a folder, with when it was last written.
fn written_times(path: &Path) -> BTreeMap<PathBuf, SystemTime> {
    let written = path.metadata().unwrap().modified().unwrap();
    let mut times = BTreeMap::from([(path.to_owned(), written)]);

    if path.is_dir() {
        for entry in path.read_dir().unwrap() {
            times.extend(written_times(&entry.unwrap().path()));
        }
    }

    times
}

#[test]
fn it_writes_nothing_anywhere() {
    let home = Home::new();
    night(&home).write("STATUS.md", "An edit that is not committed");
    let before = written_times(home.folder());

    home.json("replay app");

    assert_eq!(written_times(home.folder()), before);
}

#[test]
fn slow_reading_shows_a_bar_on_a_terminal_only() {
    let mut home = Home::new();
    night(&home);
    let path = home.env()["PATH"].clone();
    let slow_git = format!(
        "#!/bin/sh\ncase \"$*\" in *cat-file*) sleep 1.1;; esac\nPATH='{path}' exec git \"$@\"\n"
    );
    home.write("bin/git", slow_git);
    fs::set_permissions(home.path("bin/git"), Permissions::from_mode(0o755)).unwrap();
    home.set("PATH", &format!("{}:{path}", home.path("bin").display()));

    let terminal = Terminal::open(&home, "replay app", 80, 24);
    let piped = home.run("replay app --json");

    terminal.shows("8 of 11 commits");
    assert!(terminal.raw().contains("Reading commits"));
    assert_eq!(piped.err, "");
}

#[test]
fn stopping_early_gives_a_prefix_whatever_the_commit_times() {
    let home = Home::new();
    let repository = night(&home);
    let far_future = 200 * 365 * 24 * 60;
    for minutes in [110, 110, 30, far_future, 120, 130, 5_000] {
        redate_status(&repository, minutes);
    }
    work(&repository, "taxes", 600_000);

    let whole = timeline(&home, "app");

    assert_eq!(whole.last().unwrap()["at"], stamp(600_000));
    for minutes in [-1, 0, 35, 59, 60, 110, 119, 120, 340, 5_000, 9_000] {
        let until = stamp(minutes);
        let mut prefix = whole.clone();
        prefix.retain(|entry| entry["at"].as_str().unwrap() <= until.as_str());

        assert_eq!(timeline(&home, &format!("app --at {until}")), prefix);
    }
}

#[test]
fn since_counts_from_then_and_knows_what_came_before() {
    let home = Home::new();
    night(&home);

    let replayed = home.json(&format!("replay app --since {}", stamp(30)));

    let timeline = replayed["timeline"].as_array().unwrap();
    assert_eq!(verdicts(timeline), ["idle", "spinning", "working"]);
    assert_eq!(timeline[1]["at"], stamp(70));
    assert_eq!(replayed["metrics"][0]["value"], 8);

    home.run("replay app --json --since 1h --at 2h")
        .fails(2, "--since is later than --at");
}

#[test]
fn every_way_to_name_a_repository_gives_its_history() {
    let home = Home::new();
    let repository = night(&home);
    repository.git(&["clone", "-q", "--bare", ".", "../bare.git"]);
    repository.git(&["worktree", "add", "-q", "../linked"]);

    for (path, agent) in [
        ("app/", "app"),
        ("app/.git", "app"),
        ("app/src/..", "app"),
        ("bare.git", "bare"),
        ("linked", "linked"),
        ("linked/.git", "linked"),
    ] {
        let timeline = timeline(&home, path);

        assert_eq!(verdicts(&timeline), ["working", "spinning", "working"]);
        assert_eq!(timeline[0]["agent"], agent);
    }

    assert_eq!(verdicts(&timeline(&home, "app/src")), ["working"]);
}

#[test]
fn a_merge_counts_the_commits_that_it_brings() {
    let home = Home::new();
    let repository = DatedRepository::init(&home, "app");
    work(&repository, "orders", 0);
    repository.git(&["checkout", "-q", "-b", "side"]);
    work(&repository, "invoices", 10);
    work(&repository, "refunds", 20);
    repository.git(&["checkout", "-q", "main"]);
    repository.git_at(&["merge", "-q", "--no-ff", "--no-edit", "side"], minute(30));

    let replayed = home.json("replay app");

    assert_eq!(replayed["metrics"][0]["value"], 4);
    assert_eq!(replayed["agents"][0]["last_progress_at"], stamp(30));
}

#[test]
fn a_commit_of_many_files_counts_them_all() {
    let home = Home::new();
    let repository = DatedRepository::init(&home, "app");
    for number in 0..25 {
        repository.write(&format!("{number}.txt"), "text");
    }
    repository.commit("Many", minute(0));

    assert_eq!(home.json("replay app")["metrics"][1]["value"], 25);
}

#[test]
fn the_settings_of_the_agent_that_works_there_apply() {
    let home = Home::with(
        r#"
        [agents.coder]
        cwd = "app"
        command = "true"
        spin_after = "7m"
        progress = { count = ["STATUS.md"] }
        "#,
    );
    night(&home);

    let timeline = timeline(&home, "app");

    assert_eq!(verdicts(&timeline[..3]), ["working", "idle", "working"]);
    assert_eq!(timeline[1]["at"], stamp(7));
    assert!(!verdicts(&timeline).contains(&"spinning"), "{timeline:?}");
}

#[test]
fn what_has_no_history_says_why() {
    let mut home = Home::new();
    DatedRepository::init(&home, "empty");
    home.write("plain/file", "");

    assert_eq!(timeline(&home, "empty"), Vec::<Value>::new());
    home.run("replay empty --json").fails(0, "has no commits");
    home.run("replay plain --json")
        .fails(2, "not a git repository");

    fs::create_dir(home.path("bin")).unwrap();
    symlink("/bin/sh", home.path("bin/sh")).unwrap();
    symlink(BINARY, home.path("bin/dogwatch")).unwrap();
    home.set("PATH", &home.path("bin").display().to_string());
    home.run("replay empty --json")
        .fails(2, "git is not installed");
}

#[test]
fn absent_content_is_warned_of_and_raises_no_alarm() {
    let home = Home::new();
    let repository = night(&home);
    for hour in 2..8 {
        redate_status(&repository, hour * 60);
    }
    repository.git(&["config", "uploadpack.allowFilter", "true"]);
    let url = format!("file://{}", home.path("app").display());
    repository.git(&["clone", "-q", "--bare", "--filter=blob:none", &url, "../c"]);

    let replayed = home.json("replay c");

    let warning = replayed["warnings"][0].as_str().unwrap();
    assert!(warning.starts_with("17 commits could be"), "{warning}");
    assert!(!replayed["timeline"].to_string().contains("spinning"));

    Terminal::open(&home, "replay c", 80, 24).shows("14 could not be judged.");
}

#[test]
fn a_history_that_git_cannot_read_to_its_start_is_warned_of() {
    let home = Home::new();
    let repository = night(&home);
    repository.git(&["branch", "lost", "HEAD~4"]);
    let id = fs::read_to_string(home.path("app/.git/refs/heads/lost")).unwrap();
    let (folder, file) = id.trim().split_at(2);
    fs::remove_file(home.path(&format!("app/.git/objects/{folder}/{file}"))).unwrap();

    let replayed = home.json("replay app");

    let warning = replayed["warnings"][0].as_str().unwrap();
    assert!(warning.contains("cannot read the history"), "{warning}");
}

#[test]
fn a_head_that_names_the_wrong_branch_is_no_empty_history() {
    let home = Home::new();
    night(&home).git(&["symbolic-ref", "HEAD", "refs/heads/master"]);

    home.run("replay app --json")
        .fails(2, "though refs/heads/main has some");
}

#[test]
fn a_bare_repository_is_read_where_git_wants_it_named() {
    let home = Home::new();
    night(&home).git(&["clone", "-q", "--bare", ".", "../bare.git"]);
    home.write(".gitconfig", "[safe]\nbareRepository = explicit\n");

    let timeline = timeline(&home, "bare.git");

    assert_eq!(verdicts(&timeline), ["working", "spinning", "working"]);
}

#[test]
fn the_console_shows_a_slow_stretch_with_its_year() {
    let home = Home::new();
    let repository = DatedRepository::init(&home, "app");
    repository.write("STATUS.md", "# Status\n\nAll is well as of now.\n");
    work(&repository, "orders", -365 * 24 * 60);
    work(&repository, "invoices", 0);
    for hour in [2, 4, 6] {
        redate_status(&repository, hour * 60);
    }

    Terminal::open(&home, "replay app", 80, 24)
        .shows("1 spinning")
        .shows("3 of 5 commits were busywork")
        .shows("Mar 2 2025 11:00");
}

#[test]
fn the_console_tells_of_busywork_that_is_over_and_jumps_to_it() {
    let mut home = Home::new();
    home.set("SERVICE_TOKEN", "hunter2-hunter2");
    let repository = night(&home);
    repository.commit("Try hunter2-hunter2", minute(110));

    let mut terminal = Terminal::open(&home, "replay app", 80, 24);

    terminal
        .shows("8 of 12 commits were busywork: 1h in 1 stretch.")
        .shows("Mar 2 09:20   1h  8 commits  STATUS.md")
        .shows("new     Add refunds")
        .shows("not new Try ");
    assert!(!terminal.text().contains("hunter2"), "{}", terminal.text());

    terminal.send(">");
    terminal.shows("1 spinning").shows("7/12").shows("…");
    terminal.send(">");
    terminal.shows("1 working").shows("11/12");
}

#[test]
fn playing_passes_over_a_year_of_rest() {
    let home = Home::new();
    let repository = DatedRepository::init(&home, "app");
    work(&repository, "orders", 0);
    work(&repository, "refunds", 365 * 24 * 60);

    let mut terminal = Terminal::open(&home, "replay app", 80, 24);
    terminal.shows("No stretch of busywork in 2 commits.");
    terminal.send("0");
    terminal.shows("1/2").shows("^");
    terminal.send(" ");

    terminal.shows("2/2").shows("Add refunds");
}

#[test]
fn a_logs_timeline_begins_at_since_with_the_verdicts_that_stood() {
    let home = Home::new();
    let events = [
        json!({"type": "metric", "name": "done", "add": 1, "ts": stamp(0)}),
        json!({"type": "pause", "resume_token": "t", "ts": stamp(10)}),
        json!({"type": "pause_closed", "resume_token": "t", "ts": stamp(30)}),
    ];
    home.write("a.jsonl", events.map(|it| format!("{it}\n")).concat());

    let whole = timeline(&home, "a.jsonl");
    let later = timeline(&home, &format!("a.jsonl --since {}", stamp(20)));

    assert_eq!(verdicts(&whole), ["working", "waiting", "working"]);
    assert_eq!(verdicts(&later), ["waiting", "working"]);
    assert_eq!(later[0]["at"], stamp(20));
    assert_eq!(later[1], whole[2]);
}
