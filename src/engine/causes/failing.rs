//! Something was tried, and failed.

use super::case::Case;
use super::folders::StandingFailure;
use super::rule::Evidence;
use crate::model::{Failure, Finish, Remedy, words};

/// The store cannot be written.
pub fn store_failing(case: &Case) -> Vec<Evidence> {
    let Some(fault) = case.troubles.store_fault() else {
        return Vec::new();
    };

    let lost = words::count(fault.unstored, "event");
    let error = &fault.error;

    vec![Evidence::new(
        format!("The store cannot be written ({error}); {lost} not stored"),
        format!(
            "Resumes and budgeted starts are refused until it works: {}.",
            error.remedy()
        ),
    )]
}

/// The heal of a failing check failed too, or did not help.
pub fn heal_broken(case: &Case) -> Vec<Evidence> {
    let mut found = Vec::new();

    for check in case.failing_checks() {
        if let Some(fault) = &check.heal_fault {
            found.push(Evidence::new(
                format!("The heal of check {} {fault}", check.name),
                "Run the `heal` command by hand in the check's cwd, and correct it.",
            ));
        }
    }

    found
}

/// A check that bears on the agent fails.
pub fn check_failing(case: &Case) -> Vec<Evidence> {
    let mut found = Vec::new();

    for check in case.failing_checks() {
        let since = case.clock(check.failing_since.unwrap_or(case.now()));
        let detail = check.detail.as_deref().unwrap_or_default();

        found.push(Evidence::new(
            format!("Check {} has failed since {since}: {detail}", check.name),
            "Mend what it checks. It clears when it next passes.",
        ));
    }

    found
}

/// It has reported an error, and has not gone on since.
pub fn error_stands(case: &Case) -> Vec<Evidence> {
    if let Some(error) = case.run().and_then(|run| run.error()) {
        let at = case.clock(error.at);
        let text = format!("Its run reported an error at {at}: {}", error.text);
        let remedy = "The run has failed, unless a step or a successful result follows.";

        return vec![Evidence::new(text, remedy)];
    }

    match &case.history().stray_error {
        Some(error) if !case.agent.lifecycle().is_stopped() => {
            let at = case.clock(error.at);
            let text = format!("It reported an error at {at}, in no run: {}", error.what);

            vec![Evidence::new(text, "It clears when the agent next works.")]
        }
        Some(_) | None => Vec::new(),
    }
}

/// Its last run failed, or a scanner's last scan did.
pub fn run_failed(case: &Case) -> Vec<Evidence> {
    let mut found = Vec::new();

    if let Some(failure) = &case.history().failure
        && !may_be_excused(failure, case)
    {
        let run = match &failure.finding {
            Some(finding) => format!("Its run for {finding}"),
            None => "Its run".to_owned(),
        };

        let at = case.clock(failure.at);
        let remedy = remedy_for(&StandingFailure::of_run(failure, case), case);

        found.push(Evidence::new(
            format!("{run} at {at} {}", failure.what),
            remedy,
        ));
    }

    for (scanner, failure) in &case.history().failed_scans {
        let remedy = remedy_for(&StandingFailure::of_scan(scanner, failure, case), case);

        found.push(Evidence::new(
            format!("Scanner {scanner} {}", failure.what),
            remedy,
        ));
    }

    found
}

fn remedy_for(standing: &StandingFailure, case: &Case) -> Remedy {
    let agent = case.agent.name();

    let Some(folder) = standing.new_folder(case) else {
        let verb = where_errors_are(case);

        return Remedy::with_command("See ", verb, agent, ". It clears with the next success.");
    };

    let lead = format!(
        "That was before its cwd became {}. It clears with the next success",
        folder.display()
    );

    match &standing.failure.finding {
        Some(id) => Remedy::with_command(format!("{lead}: "), "retry", agent, " puts it first.")
            .with_arguments([id.as_str()]),
        None if case.agent.spec().schedule.is_some() => {
            Remedy::with_command(format!("{lead}: "), "tick", agent, " tries it now.")
        }
        None => format!("{lead}.").into(),
    }
}

/// The command that shows more of a failure. Errors that come as events are not in the tail.
fn where_errors_are(case: &Case) -> &'static str {
    let is_watched_turn = case.agent.turn().is_foreign() && !case.agent.is_run_by_us();

    let is_discovered = case.agent.attendance().is_some();

    if is_watched_turn || is_discovered || case.agent.spec().subscription().is_some() {
        "events --agent"
    } else {
        "tail"
    }
}

/// Whether it is a timeout that came after progress, or may have, of an agent that goes on.
fn may_be_excused(failure: &Failure, case: &Case) -> bool {
    let agent = case.agent;
    if agent.lifecycle().finished() == Some(Finish::Ran) {
        return false;
    }

    let is_unread = failure.timed_out_run_start.is_some() && agent.probes().lags_behind_run();

    is_unread || agent.health().fruitful_timeout().is_some()
}

/// A metric's file or command gives no number.
pub fn metric_unreadable(case: &Case) -> Vec<Evidence> {
    let mut found = Vec::new();

    for (metric, why) in case.agent.probes().unreadable() {
        found.push(Evidence::new(
            format!("Metric {metric} cannot be read: {why}"),
            "Correct its file, pointer or command. Its last value stands meanwhile.",
        ));
    }

    found
}
