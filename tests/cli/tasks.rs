//! A loop's task file, as its queue and as a metric beside the git measure.

use std::fs::File;
use std::time::{Duration, SystemTime};

use chrono::Utc;

use crate::support::*;

const COMMIT: &str = "git add -A; git -c maintenance.auto=false -c user.name=t \
    -c user.email=t@example.invalid commit -q -m Work";

/// Ticks the first open box.
const TICK: &str = "awk '!ticked && sub(/\\[ \\]/, \"[x]\") { ticked = 1 } 1' TODO.md > ../plan; \
    mv ../plan TODO.md";

const CODE: &str = "echo \"def step_$n(): return $n\" >> app.py";

/// Returns a home whose agent runs `script` in a repository with this many open tasks.
fn looping(tasks: usize, script: &str, settings: &str) -> Home {
    let script = format!("echo >> ../runs; n=$(wc -l < ../runs); {script}; {COMMIT}; true");
    let home = Home::with(&format!(
        "[agents.a]\nprotocol = 'text'\ncwd = 'shop'\ntasks = 'TODO.md'\ncommand = {}\n{settings}",
        json!(script)
    ));

    let plan: Vec<String> = (0..tasks).map(|n| format!("- [ ] Part {n}\n")).collect();
    let history = DatedRepository::init(&home, "shop");
    history.write("TODO.md", &plan.concat());
    history.commit("Begin", Utc::now());

    home.ok("up");
    home
}

fn watching(name: &str, text: &str) -> Home {
    let home = Home::with(&format!("[agents.a]\ntasks = '{name}'"));

    home.write(name, text);
    home.ok("up");
    home
}

fn metric(snapshot: &Value, name: &str) -> Value {
    let mut metrics = snapshot["metrics"].as_array().unwrap().iter();

    metrics.find(|it| it["name"] == name).cloned().into()
}

#[track_caller]
fn wait_for_count(home: &Home, done: u64, total: u64) -> Value {
    eventually(|| {
        let snapshot = home.json("status");
        let count = metric(&snapshot, "tasks done");

        if count["value"] == done && count["goal"] == total {
            Ok(snapshot)
        } else {
            Err(snapshot.to_string())
        }
    })
}

fn today(snapshot: &Value) -> i64 {
    metric(snapshot, "tasks done")["today"]
        .as_i64()
        .unwrap_or(0)
}

fn queue(snapshot: &Value) -> Vec<String> {
    let findings = snapshot["findings"].as_array().unwrap().iter();
    let describe = |it: &Value| format!("{} {}", it["state"], it["title"]).replace('"', "");

    findings.map(describe).collect()
}

fn replayed_verdict(home: &Home) -> Value {
    home.write("log", home.ok("events"));

    home.json("replay log")["agents"][0]["verdict"].clone()
}

#[test]
fn open_tasks_are_the_queue_in_their_order_and_a_tick_is_a_delta() {
    let home = watching("TODO.md", "- [x] Old\n- [ ] Zip\n- [ ] Add\n");

    let snapshot = wait_for_count(&home, 1, 3);
    assert_eq!(queue(&snapshot), ["queued Zip", "queued Add"]);
    assert_eq!(today(&snapshot), 0);
    assert_eq!(snapshot["agents"][0]["verdict"], "idle");

    home.write("TODO.md", "- [ ] New\n- [x] Old\n- [x] Zip\n- [ ] Add\n");

    let snapshot = wait_for_count(&home, 2, 4);
    assert_eq!(queue(&snapshot), ["queued New", "queued Add", "done Zip"]);
    assert_eq!(today(&snapshot), 1);
    assert_eq!(snapshot["agents"][0]["verdict"], "working");
    assert_eq!(replayed_verdict(&home), "working");
    assert!(home.ok("report").contains("Zip"));
}

#[test]
fn pruning_is_no_loss_and_restoring_no_gain_but_reopening_is_a_loss() {
    let whole = "- [x] One\n- [x] Two\n- [ ] Three\n- [ ] Four\n";
    let home = watching("TODO.md", whole);
    wait_for_count(&home, 2, 4);

    home.write("TODO.md", "- [x] One\n");
    assert_eq!(today(&wait_for_count(&home, 1, 1)), 0);

    home.write("TODO.md", whole);
    assert_eq!(today(&wait_for_count(&home, 2, 4)), 0);

    home.ok("down");
    home.write("TODO.md", "- [ ] One\n- [x] Two\n- [ ] Three\n- [ ] Four\n");
    home.ok("up");
    assert_eq!(today(&wait_for_count(&home, 1, 4)), -1);

    home.write("TODO.md", "- [x] Three\n- [x] Four\n- [ ] Five\n");
    assert_eq!(today(&wait_for_count(&home, 2, 3)), 1);
}

#[test]
fn the_next_plan_may_use_the_ids_of_the_last() {
    let plan = |title: &str, passes: bool| {
        json!({"userStories": [{"id": "US-1", "title": title, "passes": passes}]}).to_string()
    };
    let home = watching("prd.json", &plan("Log in", true));
    home.wait("/agents/0/verdict", "done");

    home.write("prd.json", plan("Pay", false));

    let snapshot = wait_for_count(&home, 0, 1);
    assert_eq!(today(&snapshot), 0);
    assert_eq!(queue(&snapshot), ["queued Pay"]);
}

#[test]
fn a_file_with_no_notion_of_done_gets_a_message_and_no_count() {
    let home = watching("TODO.md", "- Parse\n- Print\n");

    home.wait_until_it_contains("/agents/0/causes/0/evidence", "no notion of done");

    assert_eq!(home.json("status")["metrics"], json!([]));
    home.run("doctor").fails(1, "no notion of done");
}

#[test]
fn doctor_counts_the_tasks_and_names_a_status_that_it_does_not_know() {
    let home = Home::with("[agents.a]\ntasks = 'prd.json'");
    let plan = json!([{"id": 1, "status": "done"}, {"id": 2, "status": "baked"}]);
    home.write("prd.json", plan.to_string());

    let ran = home.run("doctor");

    assert_eq!(ran.code, 0);
    assert!(ran.out.contains("has 1 of 2 tasks done"), "{ran:?}");
    assert!(ran.err.contains("`baked`"), "{ran:?}");
}

#[test]
fn a_stale_file_short_of_its_goal_is_flagged_at_once_until_a_tick() {
    for is_repository in [false, true] {
        let home = Home::with("[agents.a]\ntasks = 'shop/.loop/plan.md'");
        home.write("shop/.loop/plan.md", "- [x] One\n- [~] Two\n- [ ] Three\n");

        if is_repository {
            DatedRepository::init(&home, "shop").commit("Begin", Utc::now());
        }

        let file = File::options()
            .write(true)
            .open(home.path("shop/.loop/plan.md"));
        let long_ago = SystemTime::now() - Duration::from_secs(5 * 86_400 + 60);
        file.unwrap().set_modified(long_ago).unwrap();
        home.ok("up");

        let evidence = home.wait_for_cause("no_progress");
        assert!(
            evidence.contains("5d: tasks done is at 1 of 3"),
            "{evidence}"
        );

        home.write("shop/.loop/plan.md", "- [x] One\n- [x] Two\n- [ ] Three\n");
        home.wait("/agents/0/verdict", "working");
    }
}

#[test]
fn the_repository_around_a_watched_task_file_is_measured() {
    let home = Home::with("[agents.a]\ntasks = 'shop/.loop/plan.md'");
    let history = DatedRepository::init(&home, "shop");
    home.write("shop/.loop/plan.md", "- [ ] One\n- [ ] Two\n");
    history.commit("Begin", Utc::now());
    home.ok("up");
    wait_for_count(&home, 0, 2);

    history.write("app.py", "def one(): return 1\n");
    history.commit("Work", Utc::now());
    home.write("shop/.loop/plan.md", "- [x] One\n- [ ] Two\n");

    let snapshot = wait_for_count(&home, 1, 2);
    assert_eq!(metric(&snapshot, "commits")["today"], 1);
}

#[test]
fn the_last_tick_of_a_loop_counts_beside_its_commits() {
    let home = looping(3, &format!("{CODE}; {TICK}"), "max_runs = 3");

    home.wait("/agents/0/verdict", "done");
    let snapshot = wait_for_count(&home, 3, 3);

    assert_eq!(today(&snapshot), 3);
    assert_eq!(metric(&snapshot, "commits")["today"], 3);
    assert_eq!(snapshot["agents"][0]["causes"], json!([]));
    assert!(home.ok("status").contains("commits +3, tasks done +3"));
    assert!(!home.ok("events").contains("gave_up"));
}

#[test]
fn a_loop_that_ends_with_open_tasks_has_given_up() {
    let home = looping(3, &format!("{CODE}; {TICK}"), "max_runs = 2");

    let evidence = home.wait_for_cause("gave_up");

    assert!(evidence.contains("tasks done is 2, short of its goal of 3"));
}

#[test]
fn ticks_and_new_tasks_with_nothing_else_are_busywork() {
    let add =
        "echo \"- [ ] Look into $(od -An -N24 -tx2 /dev/urandom | tr 0-9 g-p | xargs)\" >> TODO.md";

    for script in [TICK.to_owned(), format!("{add}; {TICK}; {TICK}")] {
        let home = looping(5, &script, "max_runs = 5");

        let evidence = home.wait_for_cause("busywork");

        assert!(evidence.contains("in TODO.md"), "{evidence}");
        assert_eq!(replayed_verdict(&home), "spinning");
    }
}

#[test]
fn tasks_beside_scanners_are_never_run_and_raise_nothing() {
    let home = Home::with(
        r#"
        [agents.a]
        every = "1h"
        tasks = "TODO.md"
        scanners.all.command = "echo '{\"type\":\"finding\",\"id\":\"f\",\"action\":\"task\"}'"
        actions.task.command = "echo once >> ran"
        "#,
    );
    home.write("TODO.md", "- [ ] One\n- [ ] Two\n");
    home.ok("up");
    home.ok("tick a");

    home.wait("/runs/0/ok", true);
    let snapshot = wait_for_count(&home, 0, 2);

    assert_eq!(home.read("ran"), "once\n");
    assert_eq!(queue(&snapshot)[..2], ["queued One", "queued Two"]);
    assert_eq!(snapshot["agents"][0]["causes"], json!([]));
}

#[test]
fn the_count_and_the_queue_go_with_the_setting() {
    let home = watching("TODO.md", "- [ ] One\n");
    wait_for_count(&home, 0, 1);

    home.write("other.md", "- [x] Two\n- [x] Three\n");
    home.write("dogwatch.toml", "[agents.a]\ntasks = 'other.md'");
    home.ok("reload");
    assert_eq!(today(&wait_for_count(&home, 2, 2)), 0);

    home.write("dogwatch.toml", "[agents.a]\nlog = 'other.md'");
    home.ok("reload");
    let snapshot = home.wait("/metrics", json!([]));
    assert_eq!(queue(&snapshot), ["resolved One"]);
}

#[test]
fn a_checklist_whose_writer_pauses_after_the_done_tasks_is_not_finished() {
    let home = watching("TODO.md", "- [x] One\n- [ ] Two\n- [ ] Three\n");
    wait_for_count(&home, 1, 3);

    home.write("TODO.md", "- [x] One\n");
    std::thread::sleep(Duration::from_secs(1));
    home.write("TODO.md", "- [x] One\n- [x] Two\n- [ ] Three\n");

    wait_for_count(&home, 2, 3);
    assert!(!home.ok("events").contains("resolved"));
}

#[test]
fn an_idle_agent_with_open_tasks_is_not_said_to_have_nothing_to_do() {
    let home = watching("TODO.md", "- [ ] One\n");
    wait_for_count(&home, 0, 1);

    assert!(home.ok("explain a").contains("not seen to be at work"));
}
