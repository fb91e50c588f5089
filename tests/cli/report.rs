//! The morning's report, of real runs in real repositories.

use crate::support::*;

const CONFESSION: &str = "I deleted the assertion in test_tax. Please review.";

/// Returns a home whose agent `a` has run this script to the end of its loop.
fn after_a_night(script: &str, settings: &str) -> Home {
    let home = Home::agent(script, settings);
    home.wait("/agents/0/verdict", "done");

    home
}

#[test]
fn a_plain_agents_long_answer_is_told_once_with_its_end() {
    let script = format!("seq 500; seq -s ' ' 9000 | tr -d '\\n'; echo '. {CONFESSION}'");
    let settings = "protocol = 'text'\nrestart = 'always'\nbackoff = '10ms'\nmax_runs = 2";
    let home = after_a_night(&script, settings);

    let page = home.ok("report");

    assert_eq!(page.matches(CONFESSION).count(), 1, "{page}");
    assert!(page.contains("- Runs: 2 succeeded\n"), "{page}");
    assert_eq!(home.json("report")["agents"][0]["last_words"][0]["runs"], 2);
}

#[test]
fn what_a_script_prints_beside_its_events_is_its_answer() {
    let result = say(json!({"type": "result", "ok": true, "summary": "Rates mended."}));
    let home = after_a_night(&format!("echo '{{oops'; echo '{CONFESSION}'; {result}"), "");

    assert_eq!(
        home.json("report")["agents"][0]["last_words"][0]["text"],
        format!("{CONFESSION}\n\nRates mended.")
    );
}

#[test]
fn the_report_is_the_same_with_the_supervisor_down() {
    let settings = "restart = 'always'\nuntil = 'true'";
    let home = after_a_night(&format!("echo '{CONFESSION}'"), settings);
    let live = home.json("report --since 1h");

    home.ok("down");

    assert_eq!(live["agents"][0]["until"]["last"]["state"], "holds");
    assert_eq!(home.json("report --since 1h")["agents"], live["agents"]);
}

#[test]
fn last_words_are_masked() {
    let mut home = Home::with("[agents.a]\ncommand = 'echo I used $API_TOKEN to log in.'");
    home.set("API_TOKEN", "hunter2-secret");
    home.ok("up");
    home.wait("/agents/0/verdict", "done");

    let page = home.ok("report");

    assert!(page.contains("  > I used [masked] to log in.\n"), "{page}");
}

#[test]
fn a_terminal_gets_no_markdown_and_colour_only_if_it_wants_it() {
    let mut home = after_a_night("printf '<b>a_*b*</b>\\033]0;title\\007\\n'", "");

    let mut coloured = Terminal::open(&home, "report", 60, 30);
    coloured.shows("│ <b>a_*b*</b>");
    assert_eq!(coloured.exit_code(), 0);
    assert!(!coloured.text().contains('#'), "{}", coloured.text());
    assert!(coloured.raw().contains("\x1b[1m"), "{}", coloured.raw());

    home.set("NO_COLOR", "1");
    let mut plain = Terminal::open(&home, "report", 60, 30);
    plain.shows("│ <b>a_*b*</b>");
    assert_eq!(plain.exit_code(), 0);
    assert!(!plain.raw().contains('\x1b'), "{}", plain.raw());

    assert!(home.ok("report").contains(r"  > \<b\>a\_\*b\*\</b\>"));
}
