//! `pauses`, `findings`, `budget` and `runs`: each is one slice of the snapshot.

use crate::api::{BudgetEntry, FindingEntry, PauseEntry, RunEntry, Snapshot};
use crate::cli::args::{FormatArgs, PausesArgs};
use crate::cli::error::CommandResult;
use crate::cli::output::{self, Ink};
use crate::cli::places::Places;
use crate::cli::responder::Responder;
use crate::cli::text_table::{Cell, TextTable};
use crate::model::{Amount, SessionId, words};
use crate::present;
use crate::present::{entries, pause_fields};
use crate::text::{plain, visible};

/// The most lines of one diff that `pauses` prints, so that the table stays in sight.
const DIFF_LINES: usize = 40;

/// The most bytes of one line of a diff that `pauses` prints.
const DIFF_LINE_BYTES: usize = 400;

const PAUSES: TextTable<5> = TextTable {
    headings: ["ID", "AGENT", "WAITED", "STATE", "ASKS"],
    when_empty: "No pause is waiting.",
};

const FINDINGS: TextTable<8> = TextTable {
    headings: [
        "AGENT",
        "ID",
        "ACTION",
        "STATE",
        "TRIES",
        "NOT BEFORE",
        "WHY",
        "TITLE",
    ],
    when_empty: "The queue is empty.",
};

const BUDGETS: TextTable<7> = TextTable {
    headings: [
        "BUDGET", "UNIT", "WINDOW", "USED", "RESERVED", "HEADROOM", "OUTLOOK",
    ],
    when_empty: "No budgets. Add [budgets.NAME] to the config.",
};

const RUNS: TextTable<7> = TextTable {
    headings: [
        "RUN", "AGENT", "STARTED", "TOOK", "OUTCOME", "SPENT", "SUMMARY",
    ],
    when_empty: "No runs yet.",
};

/// Lists the open pauses, or with `--all` the closed ones too.
pub fn pauses(places: &Places, args: PausesArgs) -> CommandResult {
    let mut snapshot = Responder::open(places)?.summary()?;

    if !args.all {
        snapshot.pauses.retain(PauseEntry::is_open);
    }

    if args.format.json {
        return output::json(&snapshot.pauses);
    }

    let pauses = snapshot.pauses.iter();
    PAUSES.print(pauses.map(|pause| pause_row(pause, &snapshot)))?;

    for pause in &snapshot.pauses {
        if pause.is_open()
            && let Some(diff) = entries::pause_diff(pause)
        {
            let heading = format!("pause {} of {}:", pause.id, pause.agent);

            output::line(&format!("\n{}", Ink::Magenta.paint(&plain(&heading))))?;
            output::line(&diff_lines(diff).join("\n"))?;
        }
    }

    Ok(())
}

/// Returns the start of a diff, with a last line that says if it was cut.
///
/// The agent's lines are indented, so that none can pass for one of ours.
fn diff_lines(diff: &str) -> Vec<String> {
    let diff = visible(diff);
    let total = diff.lines().count();

    let mut lines = Vec::new();
    let mut cuts = Vec::new();
    let mut long_lines = 0_usize;

    for line in diff.lines().take(DIFF_LINES) {
        if line.len() > DIFF_LINE_BYTES {
            long_lines += 1;
        }

        lines.push(format!("  {}", words::clip(line, DIFF_LINE_BYTES)));
    }

    if total > DIFF_LINES {
        let left_out = words::count(total - DIFF_LINES, "more line");
        cuts.push(format!("{left_out} not shown"));
    }
    if long_lines > 0 {
        let shortened = words::count(long_lines, "long line");
        cuts.push(format!("{shortened} shortened"));
    }

    if !cuts.is_empty() {
        let cuts = cuts.join(", ");
        let note = format!("Cut: {cuts}. See the rest in the console, or with --json.");

        lines.push(Ink::Yellow.paint(&note));
    }

    lines
}

fn pause_row(pause: &PauseEntry, snapshot: &Snapshot) -> [Cell; 5] {
    let waited = pause.closed_at.unwrap_or(snapshot.now) - pause.opened_at;

    let mut asks = entries::pause_headline(pause);
    asks += &pause_fields::in_brief(pause);
    if !pause.options.is_empty() {
        let how_many = if pause.multiple { "any of: " } else { "" };

        asks += &format!(" [{how_many}{}]", pause.options.join(" | "));
    }

    [
        Cell::plain(&pause.id),
        Cell::plain(&pause.agent),
        Cell::plain(words::age(waited)),
        pause_state(pause),
        Cell::plain(visible(&asks)),
    ]
}

fn pause_state(pause: &PauseEntry) -> Cell {
    if !pause.is_open() {
        Cell::plain(entries::pause_fate(pause))
    } else if !pause.answerable {
        Cell::new("unanswerable", Ink::Yellow)
    } else if pause.unconfirmed {
        Cell::new("open, unconfirmed", Ink::Yellow)
    } else if pause.risky {
        Cell::new("open, risky", Ink::Red)
    } else {
        Cell::new("open", Ink::Magenta)
    }
}

/// Lists every agent's queue.
pub fn findings(places: &Places, format: FormatArgs) -> CommandResult {
    let snapshot = Responder::open(places)?.snapshot()?;

    if format.json {
        return output::json(&snapshot.findings);
    }

    let findings = snapshot.findings.iter();
    FINDINGS.print(findings.map(|finding| finding_row(finding, &snapshot)))
}

fn finding_row(finding: &FindingEntry, snapshot: &Snapshot) -> [Cell; 8] {
    let is_in_trouble = finding.state.is_pending() && finding.why.is_some();
    let ink = if is_in_trouble { Ink::Red } else { Ink::Plain };

    let not_before = finding
        .not_before
        .filter(|at| *at > snapshot.now)
        .map(|at| snapshot.calendar.clock(at, snapshot.now));

    [
        Cell::plain(&finding.agent),
        Cell::plain(&finding.id),
        Cell::plain(&finding.action),
        Cell::new(finding.state, ink),
        Cell::plain(finding.attempts),
        Cell::optional(not_before.as_deref()),
        Cell::optional(finding.why.as_deref()),
        Cell::optional(finding.title.as_deref()),
    ]
}

/// Lists each budget's headroom.
pub fn budget(places: &Places, format: FormatArgs) -> CommandResult {
    let snapshot = Responder::open(places)?.summary()?;

    if format.json {
        return output::json(&snapshot.budgets);
    }

    let budgets = snapshot.budgets.iter();
    BUDGETS.print(budgets.map(|budget| budget_row(budget, &snapshot)))
}

fn budget_row(budget: &BudgetEntry, snapshot: &Snapshot) -> [Cell; 7] {
    let name = match &budget.agent {
        Some(agent) => format!("{} ({agent})", budget.name),
        None => budget.name.clone(),
    };

    let is_spent = budget.headroom == Some(Amount::ZERO) || budget.buys == Some(0);
    let ink = if is_spent || budget.spend_marks.is_unknown {
        Ink::Yellow
    } else {
        Ink::Plain
    };

    let used = budget
        .used
        .map(|used| entries::budget_balance(budget, Some(used)));
    let outlook = entries::budget_outlook(budget, &snapshot.calendar, snapshot.now);

    [
        Cell::plain(name),
        Cell::optional(budget.unit.as_deref()),
        Cell::optional(budget.window.as_deref()),
        Cell::optional(used.as_deref()),
        Cell::plain(entries::budget_amount(budget, budget.reserved)),
        Cell::new(entries::budget_left(budget), ink),
        Cell::plain(outlook),
    ]
}

/// Lists the live and the latest runs.
pub fn runs(places: &Places, format: FormatArgs) -> CommandResult {
    let snapshot = Responder::open(places)?.summary()?;

    if format.json {
        return output::json(&snapshot.runs);
    }

    RUNS.print(snapshot.runs.iter().map(|run| run_row(run, &snapshot)))?;

    let sessions = session_lines(&snapshot.runs);
    if sessions.is_empty() {
        return Ok(());
    }

    output::line(&format!("\n{}", sessions.join("\n")))
}

/// Returns a line for each session, with the runs that were in it, as the latest of them knew it.
fn session_lines(runs: &[RunEntry]) -> Vec<String> {
    let mut by_session: Vec<(&SessionId, Vec<&RunEntry>)> = Vec::new();

    for run in runs {
        let Some(id) = &run.session else {
            continue;
        };

        match by_session.iter_mut().find(|(known, _)| *known == id) {
            Some((_, own)) => own.push(run),
            None => by_session.push((id, vec![run])),
        }
    }

    by_session
        .iter()
        .filter_map(|(id, runs)| session_line(id, runs))
        .collect()
}

fn session_line(id: &SessionId, runs: &[&RunEntry]) -> Option<String> {
    let ids: Vec<String> = runs.iter().map(|run| run.id.to_string()).collect();
    let noun = if ids.len() == 1 { "run" } else { "runs" };

    let label = format!("session of {noun} {}", ids.join(", "));
    let session = present::describe_session(id, &runs.last()?.identity);

    Some(format!("{}: {}", Ink::Dim.paint(&label), plain(&session)))
}

fn run_row(run: &RunEntry, snapshot: &Snapshot) -> [Cell; 7] {
    let took = run.ended_at.unwrap_or(snapshot.now) - run.started_at;

    let ink = match run.ok {
        Some(_) if entries::is_left_undone(run) => Ink::Yellow,
        Some(true) => Ink::Green,
        Some(false) => Ink::Red,
        None => Ink::Plain,
    };

    let mut summary: Vec<&str> = Vec::new();
    summary.extend(run.finding.as_deref());
    summary.extend(run.summary.as_deref());

    [
        Cell::plain(run.id),
        Cell::plain(&run.agent),
        Cell::plain(snapshot.calendar.clock(run.started_at, snapshot.now)),
        Cell::plain(words::age(took)),
        Cell::new(entries::run_status(run), ink),
        Cell::or_dash(&words::marked_spend(&run.spend, run.spend_marks())),
        Cell::plain(summary.join(": ")),
    ]
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::text::without_colours;

    fn last_line(diff: &str) -> String {
        without_colours(&diff_lines(diff).pop().unwrap())
    }

    #[test]
    fn a_diff_is_indented_and_has_its_controls_spelt_out() {
        let hidden = "+\x1b[2Jnew\r";
        let lines = diff_lines(&format!("-old\n{hidden}\n"));

        assert_eq!(lines, ["  -old", &format!("  {}", visible(hidden))]);
    }

    #[test]
    fn a_diff_says_how_many_lines_are_left_out() {
        assert_eq!(last_line(&"+a\n".repeat(DIFF_LINES)), "  +a");
        assert_eq!(
            last_line(&"+a\n".repeat(DIFF_LINES + 2)),
            "Cut: 2 more lines not shown. See the rest in the console, or with --json."
        );
    }

    #[test]
    fn a_diff_says_that_a_line_is_shortened() {
        assert_eq!(
            last_line(&"é".repeat(DIFF_LINE_BYTES)),
            "Cut: 1 long line shortened. See the rest in the console, or with --json."
        );
    }
}
