//! A new agent's past days, filled from its repository's history.

use chrono::{DateTime, Duration, Timelike, Utc};
use serde_json::{Value, json};

use crate::support::{DatedRepository, Home};

fn days_ago(days: i64) -> DateTime<Utc> {
    Utc::now() - Duration::days(days)
}

/// Returns a home whose day began twelve hours ago, so that no test meets its end.
fn home_with(command: &str) -> Home {
    let hour = (Utc::now().hour() + 12) % 24;

    Home::with(&format!(
        "day_starts = \"{hour:02}:00\"\n[agents.a]\ncwd = \"app\"\ncommand = {}",
        json!(command)
    ))
}

fn make_history(home: &Home) {
    let repository = DatedRepository::init(home, "app");

    for (number, days) in [40, 10, 3, 1, 1, 0].into_iter().enumerate() {
        repository.write(&format!("code{number}"), "text");
        repository.write(&format!("test{number}"), "text");
        repository.commit("Earlier work", days_ago(days));
    }
}

fn metric(home: &Home, name: &str) -> Value {
    let status = home.json("status");
    let mut metrics = status["metrics"].as_array().unwrap().iter();

    metrics.find(|it| it["name"] == name).unwrap().clone()
}

fn run_to_the_end(home: &Home) {
    home.ok("up");
    home.wait("/agents/0/verdict", "done");
}

#[test]
fn past_days_are_deltas_but_no_progress() {
    let home = home_with("true");
    make_history(&home);

    run_to_the_end(&home);

    let commits = metric(&home, "commits");
    assert_eq!(commits["yesterday"], 2);
    assert_eq!(commits["week"], 3);
    assert_eq!(commits["today"], 0);
    assert_eq!(commits["value"], 0);
    assert_eq!(commits["changed_at"], Value::Null);
    assert_eq!(metric(&home, "files changed")["yesterday"], 4);

    let agent = &home.json("status")["agents"][0];
    assert_eq!(agent["last_progress_at"], Value::Null);
}

#[test]
fn the_report_of_a_past_day_has_them_and_no_other_does() {
    let home = home_with("true");
    make_history(&home);
    run_to_the_end(&home);

    // The day began twelve hours ago, on the date that names it.
    let yesterday = (days_ago(1) - Duration::hours(12)).date_naive();
    let of_yesterday = format!("report --date {yesterday}");

    let delta = &home.json(&of_yesterday)["deltas"][0];
    assert_eq!(delta["change"], 2);
    assert_eq!(delta["from_history"], true);
    assert!(home.ok(&of_yesterday).contains("whoever committed"));

    assert_eq!(home.json("report --since 7d")["total_change"]["commits"], 0);
}

#[test]
fn no_restart_or_forgetting_counts_them_again() {
    let home = home_with("git commit -q --allow-empty -m Mine");
    make_history(&home);

    run_to_the_end(&home);
    home.wait("/metrics/0/today", 1);
    assert_eq!(metric(&home, "commits")["week"], 4);

    home.ok("down");
    home.ok("up");
    home.wait("/metrics/0/today", 2);
    assert_eq!(metric(&home, "commits")["week"], 5);

    home.wait("/agents/0/verdict", "done");
    home.ok("forget a");
    run_to_the_end(&home);
    home.ok("down");
    assert_eq!(metric(&home, "commits")["yesterday"], 2);
}
