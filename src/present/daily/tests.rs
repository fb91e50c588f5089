use super::daily;
use crate::api::{AgentReport, ChangesReport, CommitReport, Delta, LastWords, Report, Shortlist};
use crate::model::{Amount, RunId};
use crate::present::to_markdown;
use crate::testing::samples::{self, at};

fn page(report: &Report) -> String {
    to_markdown(&daily(report))
}

fn headline(report: &Report) -> String {
    page(report).lines().next().unwrap().to_owned()
}

fn report_of(deltas: Vec<Delta>) -> Report {
    Report {
        until: at("09:30:00"),
        deltas,
        ..Report::default()
    }
}

/// A night of commits, of which all but the first `new` were busywork.
fn night_of_commits(new: u64, total: u64) -> Report {
    let commit = |number| CommitReport {
        id: format!("{number:07x}"),
        subject: if number < new {
            format!("Port module {number}")
        } else {
            "Update the status".to_owned()
        },
        busywork: number >= new,
        between_runs: false,
    };
    let changes = ChangesReport {
        commits: Shortlist {
            total,
            listed: (0..total).rev().map(commit).collect(),
        },
        busywork_commits: total - new,
        only_busywork: new == 0,
        ..ChangesReport::default()
    };
    let delta = Delta {
        name: "commits".into(),
        ..samples::delta("night", total as f64)
    };

    Report {
        agents: vec![AgentReport {
            name: "night".into(),
            changes: Some(changes),
            ..AgentReport::default()
        }],
        ..report_of(vec![delta])
    }
}

/// A report of an agent that gave these answers, the latest first.
fn report_of_answers(answers: &[&str]) -> Report {
    let mut report = samples::report();
    let said = |(index, text): (usize, &&str)| LastWords {
        run: RunId::new((answers.len() - index) as u64),
        at: at("09:00:00"),
        runs: 1,
        text: (*text).to_owned(),
    };

    report.agents[0].last_words = answers.iter().enumerate().map(said).collect();
    report
}

#[test]
fn a_report_leads_with_what_needs_the_reader() {
    insta::assert_snapshot!(page(&samples::report()));
}

#[test]
fn a_host_of_the_first_release_is_told_of_by_its_figures() {
    let released = Report {
        agents: Vec::new(),
        ..samples::report()
    };

    insta::assert_snapshot!(page(&released));
}

#[test]
fn the_headline_names_three_changes_and_counts_the_rest() {
    let deltas = ["a", "b", "c", "d", "e"].map(|agent| samples::delta(agent, 1.0));

    assert_eq!(
        headline(&report_of(deltas.to_vec())),
        "# a reviewed +1, b reviewed +1, c reviewed +1, and 2 more"
    );
}

#[test]
fn the_headline_tells_no_change_from_no_measure() {
    let unmeasured = report_of(Vec::new());
    let unchanged = report_of(vec![samples::delta("tutor", 0.0)]);
    let long_flat = Report {
        flat_since: Some(at("04:30:00")),
        ..unchanged.clone()
    };

    assert_eq!(
        headline(&unmeasured),
        "# No change: no progress is measured"
    );
    assert_eq!(headline(&unchanged), "# No change");
    assert_eq!(
        headline(&long_flat),
        "# No change: nothing has moved for 5h"
    );
}

#[test]
fn a_row_of_zeros_is_dropped() {
    let page = page(&report_of(vec![samples::delta("tutor", 0.0)]));

    assert!(!page.contains("reviewed"), "{page}");
}

#[test]
fn findings_that_wait_for_the_same_reason_share_a_line() {
    let report = Report {
        waiting: vec![samples::finding(); 57],
        ..Report::default()
    };

    let page = page(&report);

    assert!(
        page.contains("Queued: review × 57 (failed: exit 1)"),
        "{page}"
    );
}

#[test]
fn busywork_does_not_read_as_progress() {
    assert_eq!(headline(&night_of_commits(0, 31)), "# night only busywork");

    let page = page(&night_of_commits(2, 33));

    assert!(page.starts_with("# night commits +2\n"), "{page}");
    assert!(page.contains("Port module 0"), "{page}");
    assert!(page.contains("31 commits with no new work"), "{page}");
    assert!(page.contains("Update the status × 31"), "{page}");
}

#[test]
fn the_total_has_the_commits_of_an_agent_with_a_metric_of_its_own() {
    let mut report = night_of_commits(3, 3);
    report.agents.push(AgentReport {
        name: "tutor".into(),
        ..report.agents[0].clone()
    });
    report.deltas.push(samples::delta("tutor", 1.0));

    let page = page(&report);

    assert!(page.contains("**In all**: commits +6\n"), "{page}");
}

#[test]
fn a_count_that_comes_down_is_no_fraction_of_its_goal() {
    let delta = Delta {
        goal: Some(Amount::ZERO),
        ..samples::delta("tutor", -2.0)
    };

    let page = page(&report_of(vec![delta]));

    assert!(page.contains("reviewed -2, to 9 (goal 0)"), "{page}");
}

#[test]
fn thousands_of_commits_are_counted_and_not_listed() {
    let page = page(&night_of_commits(3_000, 3_000));

    assert!(page.contains("Port module 2999"), "{page}");
    assert!(page.contains("and 2985 more"), "{page}");
    assert!(page.lines().count() < 30, "{page}");
}

#[test]
fn hundreds_of_agents_are_counted_and_not_listed() {
    let mut report = samples::report();
    let copy = |number| AgentReport {
        name: format!("agent-{number}").into(),
        ..report.agents[0].clone()
    };
    report.agents = (0..500).map(copy).collect();

    let page = page(&report);

    // The sample's own two agents are among those left out.
    assert!(page.contains("- and 442 more"), "{page}");
    assert!(page.lines().count() < 600, "{page}");
}

#[test]
fn an_earlier_answer_adds_only_what_the_latest_does_not_say() {
    let page = page(&report_of_answers(&[
        "Fixed the rate. I deleted the assertion in test_tax. Please review.",
        "Dropped the users table. I deleted the assertion in test_tax. Please review.",
    ]));

    assert_eq!(page.matches("I deleted the assertion").count(), 1, "{page}");
    assert!(
        page.contains("- run 1: Dropped the users table.\n"),
        "{page}"
    );
}

#[test]
fn an_answer_of_many_lines_keeps_its_start_and_its_end() {
    let steps: String = (0..100).map(|step| format!("Step {step}\n")).collect();

    let page = page(&report_of_answers(&[&format!("{steps}Please review.")]));

    assert!(
        page.contains("  > Step 5\n  > […]\n  > Step 83\n"),
        "{page}"
    );
    assert!(page.contains("  > Please review.\n"), "{page}");
}

#[test]
fn an_answer_keeps_its_bullets_and_bold_words() {
    let page = page(&report_of_answers(&["* **Removed** [a](b)\n2**8"]));

    assert!(page.contains("> - **Removed** \\[a\\](b)\n"), "{page}");
    assert!(page.contains("> 2\\*\\*8\n"), "{page}");
}

#[test]
fn an_answer_cannot_leave_its_quote() {
    let answer = "ok\r# Title\n\n   ## Heading\n===\n```\n- # deep\n<img src=x> @all\x1b[2J";

    let page = page(&report_of_answers(&[answer]));

    let quoted: Vec<&str> = page
        .lines()
        .filter_map(|it| it.strip_prefix("  >"))
        .collect();
    assert_eq!(
        quoted,
        [
            " ok# Title",
            "",
            r" \## Heading",
            r" \===",
            r" \`\`\`",
            r" - \# deep",
            r" \<img src=x\> \@all",
        ]
    );
}
