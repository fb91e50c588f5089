//! What a report tells of a period, from the engine and from the store.

use crate::testing::sim::*;

const LOOP: &str = "[agents.a]\ncommand = 'x'\nrestart = 'always'\nuntil = 'check'\n";

fn answer(text: &str) -> Play {
    prints([json!({"type": "result", "ok": true, "summary": text})])
}

fn yesterday(sim: &Sim) -> Period {
    Period::Day(sim.engine.config().calendar.day_of(sim.now - hours(24)))
}

fn finding(id: &str, title: &str, state: &str) -> Value {
    json!({"type": "finding", "id": id, "title": title, "state": state})
}

#[test]
fn the_first_scheduled_report_covers_the_day_so_far() {
    let mut sim = Sim::watching("");
    sim.pass(hours(1));
    sim.emit("a", [json!({"type": "metric", "name": "m", "add": 3})]);
    sim.pass(hours(1));

    sim.reload("[report]\nat = '21:00'");
    sim.pass(hours(20));

    assert_eq!(sim.report_headlines(), ["# a m +3"]);
}

#[test]
fn a_first_start_after_the_reports_time_sends_none_until_the_next() {
    let mut sim = Sim::watching("");
    sim.pass(hours(22));

    sim.reload("[report]\nat = '07:00'");
    sim.emit("a", [json!({"type": "metric", "name": "m", "add": 3})]);
    sim.pass(hours(8));
    assert_eq!(sim.report_headlines(), [""; 0]);

    sim.pass(hours(2));
    assert_eq!(sim.report_headlines(), ["# a m +3"]);
}

#[test]
fn a_past_day_has_its_own_runs_and_words_beyond_those_in_memory() {
    let mut runs = 0;
    let mut sim = Sim::new("[agents.a]\ncommand = 'x'\nevery = '10m'", move |_, _| {
        runs += 1;

        match runs {
            ..=144 => answer("Monday's work is done."),
            _ => exits(3),
        }
    });
    sim.pass(hours(47));

    let page = sim.report_page(yesterday(&sim));

    assert_contains(&page, "- Runs: 144 succeeded\n");
    assert_contains(&page, "and 143 more like it\n  > Monday's work is done.\n");
    assert!(!page.contains("code 3"), "{page}");
    assert_contains(&sim.report_page(Period::Today), "Needs attention");
}

#[test]
fn a_past_day_keeps_the_fault_that_it_ended_with() {
    let mut runs = 0;
    let mut sim = Sim::new("[agents.a]\ncommand = 'x'\nevery = '13h'", move |_, _| {
        runs += 1;

        exits(if runs <= 2 { 3 } else { 0 })
    });
    sim.pass(hours(30));

    let page = sim.report_page(yesterday(&sim));

    assert_contains(&page, "# a needed you");
    assert_eq!(page.matches("exited with code 3").count(), 1, "{page}");
    assert!(!sim.report_page(Period::Today).contains("attention"));
}

#[test]
fn an_until_that_passed_is_told_of_with_its_time() {
    let mut tries = 0;
    let mut sim = Sim::new(LOOP, move |launch, _| {
        if launch.purpose != Purpose::Until {
            return answer("Mended.");
        }
        tries += 1;

        exits(if tries < 3 { 1 } else { 0 })
    });
    sim.pass(hours(1));

    let page = sim.report_page(Period::Today);

    assert_contains(&page, "## a (done)\n\n- Until: `until` passed at 00:0");
    assert!(!page.contains("before the latest run"), "{page}");
}

#[test]
fn an_until_that_no_run_has_reached_was_never_tried() {
    let mut sim = Sim::new(LOOP, |_, _| runs_on([]));
    sim.pass(minutes(1));

    assert_contains(
        &sim.report_page(Period::Today),
        "- Until: `until` was never tried\n- Runs: 1 under way\n",
    );
}

#[test]
fn a_run_that_timed_out_leaves_what_it_said_last() {
    let said = [
        json!({"type": "message", "text": "Now for the slow suite."}),
        json!({"type": "message", "text": "A helper's remark.", "thread": "sub"}),
    ];
    let mut sim = Sim::new("[agents.a]\ncommand = 'x'\ntimeout = '5m'", move |_, _| {
        runs_on(said.clone())
    });
    sim.pass(minutes(10));

    let page = sim.report_page(Period::Today);

    assert_contains(&page, "- Runs: 1 timed out");
    assert_contains(&page, "  > Now for the slow suite.\n");
}

#[test]
fn findings_that_have_not_changed_are_folded() {
    let mut sim = Sim::watching("");
    sim.emit("a", [finding("lint", "Unused import", "reported")]);
    sim.emit("a", [finding("disk", "80% full", "reported")]);
    sim.pass(hours(25));

    sim.emit("a", [finding("lint", "Unused import", "reported")]);
    sim.emit("a", [finding("disk", "99% full", "reported")]);

    assert_contains(
        &sim.report_page(Period::Today),
        "- Reported: 1 new, 1 unchanged\n  - disk: 99% full\n",
    );
    assert_contains(&sim.report_page(yesterday(&sim)), "disk: 80% full");
}

#[test]
fn a_finding_that_failed_is_listed_once_with_why() {
    let mut sim = one_finding("max_attempts = 2");
    sim.machine.set(Condition::ActionFails);
    sim.pass(hours(3));

    let page = sim.report_page(Period::Today);

    assert_contains(&page, "(failed 2 times and was parked");
    assert_eq!(page.matches("exited with code 1").count(), 1, "{page}");
    assert!(!page.contains("Queued"), "{page}");
}

#[test]
fn a_quiet_day_is_a_short_report() {
    let mut sim = Sim::watching("[agents.a]\ncommand = 'x'");
    sim.pass(hours(30));

    let page = sim.report_page(Period::Today);

    assert_eq!(page.lines().count(), 5, "{page}");
    assert_contains(&page, "**No runs or changes**: a (ended)");
}

#[test]
fn a_day_on_which_the_supervisor_was_down_is_no_quiet_day() {
    let step = json!({"type": "step", "tool": "Read"});
    let mut sim = Sim::new("[agents.a]\ncommand = 'x'", move |_, _| {
        runs_on([step.clone()])
    });
    sim.pass(minutes(5));
    sim.crash(hours(50));

    let report = sim.report_of(yesterday(&sim));
    let page = sim.report_page(yesterday(&sim));

    assert_contains(&page, "# No change seen: dogwatch was down or asleep for ");
    assert_eq!(report.away.len(), 1);
    assert_eq!(report.away[0].length(), hours(24));
    assert_eq!(report.agents[0].verdict, None);
}

#[test]
fn time_asleep_is_told_of_beside_the_work_and_a_restart_is_not() {
    let mut sim = Sim::watching("");
    sim.emit("a", [json!({"type": "metric", "name": "m", "add": 3})]);
    sim.pass(hours(1));
    sim.crash(seconds(20));
    sim.pass(hours(1));
    assert_eq!(sim.report_of(Period::Today).away, []);

    sim.sleep(hours(5));
    sim.pass(minutes(1));

    let page = sim.report_page(Period::Today);
    assert!(page.starts_with("# a m +3\n"), "{page}");
    assert_contains(
        &page,
        "Not watched for 5h: dogwatch was down or asleep from 02:00 to 07:00\n",
    );
}

#[test]
fn a_run_that_lasts_all_night_is_quoted_so_far() {
    let said = json!({"type": "message", "text": "Dropping the old table."});
    let mut sim = Sim::new("[agents.a]\ncommand = 'x'", move |_, _| {
        runs_on([said.clone()])
    });
    sim.pass(hours(25));

    assert_contains(
        &sim.report_page(Period::Today),
        "under way\n  > Dropping the old table.\n",
    );

    let page = sim.report_page(yesterday(&sim));
    assert!(!page.contains("old table"), "{page}");
}

#[test]
fn a_pause_for_failures_is_not_told_again_as_a_cause() {
    let mut sim = Sim::new("[agents.a]\ncommand = 'x'\nevery = '10m'", |_, _| exits(3));
    sim.pass(hours(1));

    let page = sim.report_page(Period::Today);

    assert_contains(&page, "has failed 3 times in a row");
    assert_eq!(page.matches("exited with code 3").count(), 1, "{page}");
}
