//! The words for causes, pauses, budgets, metrics and runs, which the commands, the console and the
//! report share.

use crate::api::{BudgetEntry, Fate, MetricEntry, PauseEntry, PauseLine, RunEntry};
use crate::model::{
    Amount, Calendar, Cause, Decision, EndedBy, RunOutcome, Span, Spend, SpendMarks, Time, words,
};

/// Stands for a figure that is not known, since unknown is never zero.
pub const UNKNOWN: &str = "?";

/// The exit code by which a run says that it met a rate limit: `EX_TEMPFAIL`.
const TRY_LATER: i32 = 75;

/// A shorter wait for room may only be the difference between two clocks of a fleet.
const NOTICEABLE_WAIT: Span = Span::seconds(30);

/// Bytes of a headline, or of a note in a list: more than a terminal's line holds.
const LINE_BYTES: usize = 200;

/// How a pause's `detail` begins if it is a diff.
const DIFF_START: &str = "--- ";

/// Returns a cause's evidence, followed by its remedy.
pub fn cause_sentence(cause: &Cause) -> String {
    format!("{} {}", cause.evidence, cause.remedy)
}

/// Returns a pause as a list shows it.
pub fn pause_line(pause: &PauseEntry) -> PauseLine {
    let note = pause.note.as_deref();

    PauseLine {
        id: pause.id.clone(),
        agent: pause.agent.clone(),
        headline: with_relative_paths(pause_headline(pause), pause),
        risky: pause.risky,
        opened_at: pause.opened_at,
        expires_at: pause.expires_at,
        closed_at: pause.closed_at,
        fate: pause_fate(pause),
        ending: Some(pause.ending()),
        note: note.map(|note| words::line(note, LINE_BYTES)),
    }
}

/// Leaves a tool's folder out of the paths in a headline. A command stays exactly as it is.
fn with_relative_paths(headline: String, pause: &PauseEntry) -> String {
    match (&pause.cwd, &pause.command) {
        (Some(folder), None) => headline.replace(&format!(" {folder}/"), " "),
        (_, Some(_)) | (None, _) => headline,
    }
}

/// Returns what a pause asks, on one line.
pub fn pause_headline(pause: &PauseEntry) -> String {
    let mut parts = Vec::new();

    // A command's first line must not pass for the whole of it.
    let command = pause
        .command
        .as_ref()
        .map(|it| it.trim().replace('\n', " ↵ "));
    let first_line = pause.detail.as_ref().and_then(|it| it.lines().next());

    // A diff's first line only names the file, as the message has.
    let names_its_file = pause.tool.is_some() && pause.message.is_some();
    let first_line = first_line.filter(|line| !(names_its_file && line.starts_with(DIFF_START)));

    let subject = command.as_deref().or(first_line);

    if let Some(mut asks) = pause.message.as_deref().or(pause.reason.as_deref()) {
        // The colon leads up to a diff, which is not on this line.
        if subject.is_none() && pause.tool.is_some() {
            asks = asks.strip_suffix(':').unwrap_or(asks);
        }

        parts.push(asks);
    }
    parts.extend(subject);

    if parts.is_empty() {
        return "paused".to_owned();
    }

    words::line(&parts.join(" "), LINE_BYTES)
}

/// Returns the diff that a pause asks to apply, if it has one.
pub fn pause_diff(pause: &PauseEntry) -> Option<&str> {
    let detail = pause.detail.as_deref()?;

    if pause.command.is_some() || !detail.starts_with(DIFF_START) {
        return None;
    }

    Some(detail)
}

/// Returns what a caller that waits for a run is told of its pause.
pub fn pause_notice(pause: &PauseEntry) -> String {
    let PauseEntry { id, agent, .. } = pause;
    let headline = pause_headline(pause);

    let mut resume = format!("`dogwatch resume {id}`");
    if !pause.options.is_empty() {
        let options = words::line(&pause.options.join(", "), LINE_BYTES);
        resume = format!("`dogwatch resume {id} --option O` ({options})");
    }

    format!(
        "{agent} waits on pause {id}: {headline}\n\
         help: answer with {resume}, `dogwatch cancel {id}`, or in the console"
    )
}

/// Returns what has become of a pause, and at whose hand: `resumed by ada, delivered`.
pub fn pause_fate(pause: &PauseEntry) -> String {
    let state = match &pause.why {
        Some(why) => format!("{}: {why}", pause.state),
        None => pause.state.to_string(),
    };

    match who_decided(&pause.ending()) {
        Some(decided) => format!("{decided}, {state}"),
        None => state,
    }
}

/// Returns who decided what, if anyone has: `resumed by ada`.
pub fn who_decided(fate: &Fate) -> Option<String> {
    let by = fate.by.as_deref()?;

    match fate.decision? {
        Decision::Resume => Some(format!("resumed by {by}")),
        Decision::Cancel => Some(format!("cancelled by {by}")),
    }
}

/// Returns an amount of a budget's unit, for a place where the unit is already on show.
pub fn budget_amount(budget: &BudgetEntry, amount: Amount) -> String {
    let unit = budget.unit.as_deref().unwrap_or_default();

    words::bare(amount, unit)
}

/// Returns what is used or left of a budget, marked if it rests on an estimate.
pub fn budget_balance(budget: &BudgetEntry, amount: Option<Amount>) -> String {
    let Some(amount) = amount else {
        return UNKNOWN.to_owned();
    };

    format!(
        "{}{}",
        words::about(budget.spend_marks),
        budget_amount(budget, amount)
    )
}

/// Returns a budget's headroom beside its limit: `2 of 8 left`.
pub fn budget_left(budget: &BudgetEntry) -> String {
    let left = budget_balance(budget, budget.headroom);
    let limit = budget_amount(budget, budget.limit);

    format!("{left} of {limit} left")
}

/// Returns what a budget's headroom means for the work ahead: `buys 3, out by 14:00`.
pub fn budget_outlook(budget: &BudgetEntry, calendar: &Calendar, now: Time) -> String {
    let clauses = outlook_clauses(budget, calendar, now);
    let clauses: Vec<String> = clauses.iter().map(OutlookClause::in_full).collect();

    clauses.join(", ")
}

/// Returns [`budget_outlook`] and then its shorter forms, for a place that may not fit it whole.
pub fn budget_outlook_forms(budget: &BudgetEntry, calendar: &Calendar, now: Time) -> Vec<String> {
    let mut forms = vec![budget_outlook(budget, calendar, now)];

    if let Some(first) = outlook_clauses(budget, calendar, now).first() {
        forms.push(first.in_full());
        forms.push(first.in_brief());
    }

    forms
}

/// One clause of a budget's outlook.
enum OutlookClause {
    /// Said of the next action or run, which is named where there is room.
    OfNext(String),
    OfBudget(String),
    /// It has room, and another limit holds the work back until `from`.
    BuysLater {
        buys: i64,
        from: String,
    },
    /// It leaves out spend that is not known.
    CannotHold,
}

impl OutlookClause {
    fn in_full(&self) -> String {
        match self {
            Self::OfNext(words) => format!("next {words}"),
            Self::OfBudget(words) => words.clone(),
            Self::BuysLater { buys, from } => format!("buys {buys} from {from}"),
            Self::CannotHold => "cannot hold: spend unknown".to_owned(),
        }
    }

    fn in_brief(&self) -> String {
        match self {
            Self::OfNext(words) | Self::OfBudget(words) => words.clone(),
            Self::BuysLater { buys, .. } => format!("buys {buys}"),
            Self::CannotHold => "cannot hold".to_owned(),
        }
    }
}

/// Returns the clauses of a budget's outlook, the most important first.
fn outlook_clauses(budget: &BudgetEntry, calendar: &Calendar, now: Time) -> Vec<OutlookClause> {
    let mut clauses = Vec::new();

    if budget.spend_marks.is_unknown {
        clauses.push(OutlookClause::CannotHold);
    }

    if let Some(clause) = next_work_clause(budget, calendar, now) {
        clauses.push(clause);
    }

    if let Some(at) = budget.runs_out_at {
        let when = calendar.clock(at, now);
        clauses.push(OutlookClause::OfBudget(format!("out by {when}")));
    }

    clauses
}

/// Says whether the next action or run fits the budget, and if not, when it will.
fn next_work_clause(budget: &BudgetEntry, calendar: &Calendar, now: Time) -> Option<OutlookClause> {
    if let Some(cost) = budget.next_cost
        && cost > budget.limit
    {
        let cost = budget_amount(budget, cost);
        return Some(OutlookClause::OfNext(format!("needs {cost}")));
    }

    if budget.buys == Some(0)
        && let Some(at) = budget.next_fits_at
    {
        let when = calendar.clock(at, now);
        return Some(OutlookClause::OfNext(format!("fits {when}")));
    }

    if let Some(buys) = budget.buys
        && let Some(at) = budget.next_fits_at
        && at > now + NOTICEABLE_WAIT
    {
        let from = calendar.clock(at, now);
        return Some(OutlookClause::BuysLater { buys, from });
    }

    if let Some(buys) = budget.buys {
        return Some(OutlookClause::OfBudget(format!("buys {buys}")));
    }

    if budget.headroom == Some(Amount::ZERO)
        && let Some(at) = budget.frees_at
    {
        let when = calendar.clock(at, now);
        return Some(OutlookClause::OfBudget(format!("frees {when}")));
    }

    None
}

/// Returns the spend for each outcome, with its marks, or `None` if there is no such figure.
pub fn cost_per_outcome(cost: &Spend, marks: SpendMarks) -> Option<String> {
    if cost.is_empty() {
        None
    } else {
        Some(words::marked_spend(cost, marks))
    }
}

/// Returns a metric's value, over its goal if it has one: `1/57`.
pub fn metric_total(metric: &MetricEntry) -> String {
    value_over_goal(metric.value, metric.goal)
}

/// Returns a value, over its goal if there is one.
pub fn value_over_goal(value: Option<Amount>, goal: Option<Amount>) -> String {
    let value = match value {
        Some(value) => words::compact(value),
        None => UNKNOWN.to_owned(),
    };

    match goal {
        Some(goal) => format!("{value}/{}", words::compact(goal)),
        None => value,
    }
}

/// Returns a word or two for how a run is going, or what became of it.
pub fn run_status(run: &RunEntry) -> &'static str {
    match run.outcome {
        Some(RunOutcome::Succeeded) => "ok",
        Some(RunOutcome::Asked) => "asked",
        Some(RunOutcome::Blocked) => "blocked",
        Some(RunOutcome::Stopped) => "stopped",
        Some(RunOutcome::CutOff) if run.ended_by == Some(EndedBy::Crash) => "crash",
        Some(RunOutcome::CutOff) => "cut off",
        Some(RunOutcome::Deferred) if run.ended_by == Some(EndedBy::Budget) => "budget",
        Some(RunOutcome::Deferred) if run.exit_code == Some(TRY_LATER) => "limited",
        Some(RunOutcome::Deferred) => "deferred",
        Some(RunOutcome::Failed) | None => status_by_ending(run),
    }
}

/// Whether a run's work is still to do, through no failure of the agent's.
pub fn is_left_undone(run: &RunEntry) -> bool {
    match run.outcome {
        Some(
            RunOutcome::Asked | RunOutcome::CutOff | RunOutcome::Deferred | RunOutcome::Stopped,
        ) => true,
        Some(RunOutcome::Succeeded | RunOutcome::Failed | RunOutcome::Blocked) | None => false,
    }
}

/// Names a run that has failed, goes on, or comes from a version that gave no outcome.
fn status_by_ending(run: &RunEntry) -> &'static str {
    if run.ok == Some(true) {
        return "ok";
    }

    let has_failed = run.ok == Some(false);
    let Some(ended_by) = run.ended_by else {
        return match run.pid {
            _ if !has_failed => "running",
            // Its error stands, unless a step or a success follows.
            None => "failing",
            // So may a process's, and a result that is no success may turn out to be no failure.
            Some(_) => "not ok",
        };
    };

    match ended_by {
        EndedBy::Exit if run.exit_code == Some(TRY_LATER) => "limited",
        EndedBy::Exit | EndedBy::Linger if has_failed => "failed",
        EndedBy::Operator => "stopped",
        EndedBy::Exit
        | EndedBy::Linger
        | EndedBy::Timeout
        | EndedBy::OutputLimit
        | EndedBy::Budget
        | EndedBy::Crash
        | EndedBy::SpawnError => ended_by.as_str(),
    }
}
