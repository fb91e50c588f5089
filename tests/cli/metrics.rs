//! Declared metrics from real files and commands: their age, their rebounds, and rests.

use std::fs::File;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use crate::support::*;

const FIVE_DAYS: Duration = Duration::from_secs(5 * 24 * 3600);

fn write_dated(home: &Home, name: &str, date: SystemTime) {
    home.write(name, r#"{"done": 1}"#);

    let file = File::options().write(true).open(home.path(name)).unwrap();
    file.set_modified(date).unwrap();
}

#[test]
fn only_a_progress_file_with_a_true_old_date_is_stale_at_its_first_reading() {
    let names = ["a-stale", "b-future", "c-undated"];
    let watch = |name| {
        format!(
            "[agents.{name}]\nmetrics.m = {{ file = '{name}', pointer = '/done', goal = 57 }}\n"
        )
    };

    let home = Home::with(&names.map(watch).concat());
    write_dated(&home, "a-stale", SystemTime::now() - FIVE_DAYS);
    write_dated(&home, "b-future", SystemTime::now() + FIVE_DAYS);
    write_dated(&home, "c-undated", UNIX_EPOCH + Duration::from_secs(1));

    home.ok("up");
    home.wait("/metrics/1/value", 1);
    home.wait("/metrics/2/value", 1);
    let status = home.wait("/agents/0/verdict", "spinning");

    assert_eq!(
        status["agents"][0]["causes"][0]["evidence"],
        "No progress for 5d: m is at 1 of 57."
    );
    assert_eq!(status["agents"][1]["verdict"], "idle");
    assert_eq!(status["agents"][2]["verdict"], "idle");

    home.ok("down");
    home.ok("up");
    assert_eq!(home.json("status")["agents"][0]["verdict"], "spinning");
}

#[test]
fn a_loop_whose_score_only_bounces_is_spinning_until_it_beats_its_best() {
    let home = Home::with(
        "[agents.a]
         command = 'mv score last; mv next score; mv last next'
         every = '300ms'
         spin_after = '3s'
         metrics.score.command = 'cat record || (cat best && rm best) || cat score || cat last'",
    );
    home.write("best", "60.75");
    home.write("score", "59.23");
    home.write("next", "59.99");

    home.ok("up");
    home.wait_until_it_contains("/agents/0/causes", "(best 60.75, set ");
    assert_eq!(
        home.json("status")["agents"][0]["last_progress_at"],
        json!(null)
    );

    home.write("record", "61.5");
    home.wait("/agents/0/verdict", "working");
}
