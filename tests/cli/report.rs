//! The morning's report, of real runs in real repositories.

use chrono::{TimeDelta, Utc};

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
fn a_run_that_a_crash_cut_off_leaves_its_last_message() {
    let message = say(json!({"type": "message", "text": "Dropping the old table."}));
    let home = Home::agent(&format!("{message}; sleep 600"), "");
    until("it has spoken", || home.ok("events").contains("old table"));

    home.crash();

    let page = home.ok("report");
    assert!(page.contains("- Runs: 1 cut off\n"), "{page}");
    assert!(page.contains("  > Dropping the old table.\n"), "{page}");
}

#[test]
fn a_supervisor_that_crashed_needs_the_reader_and_one_that_was_shut_down_does_not() {
    let home = after_a_night("true", "");

    home.crash();
    let page = home.ok("report");
    assert!(page.starts_with("# dogwatch needs you"), "{page}");
    assert!(page.contains("without being shut down"), "{page}");

    home.ok("up");
    assert!(!home.ok("report").contains("needs you"));

    home.ok("down");
    assert!(!home.ok("report").contains("needs you"));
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

/// Returns a home whose agent `a` has run this script `runs` times, in the repository `app`.
fn after_a_night_in_git(script: &str, runs: u32) -> Home {
    require_program("git");
    let mut home = Home::with(&format!(
        "[agents.a]\ncommand = {}\ncwd = 'app'\nrestart = 'always'\nbackoff = '10ms'\n\
         max_runs = {runs}\n",
        json!(script)
    ));
    home.set("API_TOKEN", "hunter2-secret");
    home.write(
        ".gitconfig",
        "[user]\nname = t\nemail = t@example.invalid\n[maintenance]\nauto = false\n",
    );
    home.write("app/tax.py", "RATE = 1\n");
    let first_commit = "cd app && git init -q && git add . && git commit -qm Begin";
    assert_eq!(Ran::from(home.spawn(first_commit)).code, 0);

    home.ok("up");
    eventually(|| {
        let commits = &home.json("report")["agents"][0]["changes"]["commits"];

        if commits["total"] == runs {
            Ok(())
        } else {
            Err(format!("the commits are {commits}"))
        }
    });

    home
}

/// Each run rewrites one line of tax.py, and adds a module.
const REAL_WORK: &str = "n=$(git rev-list --count HEAD); echo \"RATE = rate_of_$n()\" > tax.py; \
    echo \"def rate_of_$n(): return $n\" > rate_$n.py; git add .; \
    git commit -qm \"Add rate $n for @all with $API_TOKEN\"";

#[test]
fn commits_are_named_and_the_diffstat_is_that_of_diff() {
    let home = after_a_night_in_git(REAL_WORK, 3);

    let page = home.ok("report");

    assert!(
        page.contains(r" Add rate 3 for \@all with [masked]"),
        "{page}"
    );
    assert!(
        page.contains("- Changed: 4 files, +4 -1; see `dogwatch diff a`"),
        "{page}"
    );
    assert!(page.contains("  - tax.py +1 -1\n"), "{page}");
    assert!(
        home.ok("diff a --stat")
            .contains("4 files changed, 4 insertions(+), 1 deletion(-)")
    );

    home.ok("down");
    assert!(home.ok("report").contains("- Changed: 4 files, +4 -1;"));
}

#[test]
fn work_that_a_reset_threw_away_is_in_the_diffstat() {
    let home = Home::with("[agents.a]\ncwd = 'app'\ncommand = 'git reset -q --hard HEAD~'");
    let repository = DatedRepository::init(&home, "app");
    for file in ["tax.py", "test_tax.py"] {
        repository.write(file, "one line\n");
        repository.commit("Earlier work", Utc::now());
    }

    home.ok("up");

    until("the report has the file", || {
        home.ok("report").contains("  - test_tax.py -1\n")
    });
}

#[test]
fn a_night_of_busywork_is_no_productive_night() {
    let script = "git commit -q --allow-empty -m 'Verify again'";
    let home = after_a_night_in_git(script, 6);

    let page = home.ok("report");

    assert!(
        page.starts_with("# a needs you · a only busywork\n"),
        "{page}"
    );
    assert!(
        page.contains("- Busywork: 6 commits with no new work\n"),
        "{page}"
    );
    assert_eq!(page.matches("Verify again").count(), 1, "{page}");
}

#[test]
fn the_first_scheduled_report_has_the_work_from_before_it_was_scheduled() {
    // The day began hours ago, so that none begins during the test.
    let day_starts = (Utc::now() - TimeDelta::hours(6)).format("%H:%M");
    let home = after_a_night_in_git(REAL_WORK, 2);

    let at = (Utc::now() + TimeDelta::seconds(5)).format("%H:%M:%S");
    let agents = home.read("dogwatch.toml");
    home.write(
        "dogwatch.toml",
        format!(
            "day_starts = '{day_starts}'\n{agents}[report]\nat = '{at}'\ncommand = 'cat > sent'"
        ),
    );
    home.ok("reload");

    until("the report has been sent", || {
        home.read("sent").contains("- Changed: 3 files, +3 -1;")
    });
    assert!(home.read("sent").contains("Add rate 1"));
}
