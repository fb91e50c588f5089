//! A cron job with eight broken links, watched unchanged by the example's config.

use std::fs;

use crate::support::*;

/// The reports that the job has. Its history remembers one fewer.
const REPORTS: usize = 31;

/// Returns a home with the job set up in it, and these links mended.
fn job(mended: &str) -> Home {
    let config = repository("assets/examples/cron-system/dogwatch.toml");
    let home = Home::with(&fs::read_to_string(config).unwrap());

    home.write("fixes.txt", mended);
    run_job(&home, "setup", 1);

    home
}

/// Runs the job as a crontab line would, with its stderr added to its log.
fn run_job(home: &Home, verb: &str, times: usize) {
    let script = repository("tests/cli/cron_agent.py");
    let line = format!("python3 '{}' {verb} 2>>agent.log", script.display());

    for _ in 0..times {
        assert_eq!(Ran::from(home.spawn(&line)).code, 0);
    }
}

/// Waits for a cause with this code and this in its evidence.
#[track_caller]
fn wait_for(home: &Home, code: &str, evidence: &str) {
    eventually(|| {
        let causes = home.json("status")["agents"][0]["causes"].take();
        let is_it = |cause: &Value| {
            cause["code"] == code && cause["evidence"].as_str().unwrap().contains(evidence)
        };

        if causes.as_array().unwrap().iter().any(is_it) {
            Ok(())
        } else {
            Err(format!("no {code} with `{evidence}` in {causes:#}"))
        }
    });
}

#[test]
fn every_pane_is_filled_and_the_links_in_play_are_named() {
    let home = job("");
    run_job(&home, "tick", REPORTS + 1);

    home.ok("up");

    wait_for(&home, "report_only", "31 findings");
    wait_for(&home, "repeating_reports", "bare_except-app.py-1600");
    wait_for(&home, "no_progress", "reviewed is at 1 of 57");
    wait_for(&home, "missing_path", "/srv/old/bridge.py");
    wait_for(&home, "placeholder_secret", "mcp_b5...bab9");
    wait_for(&home, "log_errors", "HTTP 401");

    let status = home.json("status");
    assert_eq!(status["findings"].as_array().unwrap().len(), REPORTS);
    assert_eq!(status["budgets"][0]["limit"], 4);
    assert_eq!(status["agents"][0]["skipped"], 0);
    assert!(home.ok("tail tutor").contains("扫描到 31 个问题"));
}

#[test]
fn a_review_that_can_never_fit_its_budget_is_named() {
    let home = job("1 2 7 8");
    home.ok("up");

    run_job(&home, "tick", 1);

    wait_for(
        &home,
        "cost_exceeds_limit",
        "costs 6 calls but llm allows 4",
    );
}

#[test]
fn a_step_in_the_wrong_folder_is_named_by_the_file_that_it_misses() {
    let home = job("1 2 3 7 8");
    home.ok("up");

    run_job(&home, "tick", 3);

    wait_for(&home, "missing_path", "data/gk_pm_03.html");
}

#[test]
fn successes_that_write_no_progress_are_named() {
    let home = job("1 2 3 4 7 8");
    home.ok("up");

    run_job(&home, "tick", 3);

    wait_for(&home, "progress_not_written", "reviewed is still 1");
}

#[test]
fn a_failure_that_is_filed_as_handled_is_named() {
    let home = job("1 2 3 7 8");
    let config = home.read("dogwatch.toml");
    home.write(
        "dogwatch.toml",
        config.replace("log = ", "spin_after = '1s'\nlog = "),
    );
    home.ok("up");

    run_job(&home, "tick", 5);

    wait_for(&home, "failure_not_retried", "review-gk_pm_01 failed");
}

#[test]
fn with_every_link_mended_it_is_working() {
    let home = job("1 2 3 4 5 6 7 8");
    run_job(&home, "tick", 1);
    home.ok("up");

    run_job(&home, "tick", 4);

    let status = home.wait("/metrics/0/value", 5);
    assert_eq!(status["agents"][0]["causes"], json!([]));
    assert_eq!(status["agents"][0]["verdict"], "working");
}

#[test]
fn doctor_says_what_each_filter_gives() {
    let home = job("");
    run_job(&home, "tick", 3);

    let said = home.ok("doctor");

    assert!(
        said.contains("findings.json gave 31 finding events"),
        "{said}"
    );
    assert!(
        said.contains("history.json gave 3 finding events"),
        "{said}"
    );
    assert!(said.contains("budget.json gave 1 budget event."), "{said}");
    assert_eq!(home.json("doctor"), json!([]));
}
