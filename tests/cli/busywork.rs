//! Loops with no metric, judged by what is new in a real repository.

use chrono::Utc;

use crate::support::*;

/// Without maintenance, git leaves no process behind in the run.
const COMMIT: &str = "git add -A; git -c maintenance.auto=false -c user.name=t \
    -c user.email=t@example.invalid commit -q --allow-empty -m Work";

const REDATE: &str = "echo \"All is well, as of run $n.\" > STATUS.md";

/// Returns a home whose agent has run `script` six times, with the run's number in `$n`.
fn after_six_runs(script: &str, settings: &str) -> Home {
    let script = format!("echo >> ../runs; n=$(wc -l < ../runs); {script}");
    let home = Home::with(&format!(
        "[agents.a]\nprotocol = 'text'\ncwd = 'shop'\nmax_runs = 6\ncommand = {}\n{settings}",
        json!(script)
    ));

    let history = DatedRepository::init(&home, "shop");
    history.write("STATUS.md", "All is well, as of run 0.\n");
    history.commit("Begin", Utc::now());

    home.ok("up");
    home.wait("/runs/5/ok", true);
    home
}

#[test]
fn a_loop_that_only_dates_its_status_again_is_busywork_whether_or_not_it_commits() {
    for script in [format!("{REDATE}; {COMMIT}"), REDATE.to_owned()] {
        let home = after_six_runs(&script, "");

        home.wait_until_it_contains(
            "/agents/0/causes/0/evidence",
            "6 changes brought nothing new, in STATUS.md",
        );
        assert_eq!(home.run("status --check").code, 1);

        home.write("log", home.ok("events"));
        assert_eq!(home.json("replay log")["agents"][0]["verdict"], "spinning");
    }
}

#[test]
fn empty_commits_and_empty_runs_are_busywork() {
    for (script, evidence) in [
        (COMMIT, "6 empty commits"),
        ("true", "6 runs changed nothing"),
    ] {
        let home = after_six_runs(script, "");

        home.wait_until_it_contains("/agents/0/causes/0/evidence", evidence);
    }
}

#[test]
fn a_loop_that_writes_code_beside_its_status_is_done() {
    let script = format!("{REDATE}; echo \"def step_$n(): return $n\" >> app.py; {COMMIT}");
    let home = after_six_runs(&script, "");

    let snapshot = home.wait("/agents/0/verdict", "done");

    assert_eq!(snapshot["agents"][0]["causes"], json!([]));
    assert_eq!(snapshot["metrics"][0]["value"], 6);
}

#[test]
fn the_progress_setting_overrules_the_guess() {
    let counted = after_six_runs(REDATE, "progress.count = ['STATUS.md']");
    let ignored = after_six_runs("echo pass > step_$n.py", "progress.ignore = ['*.py']");

    counted.wait("/agents/0/verdict", "done");
    ignored.wait_for_cause("busywork");
}
