//! Something was tried, and failed.

use super::*;

pub fn store_failing(case: &Case) -> Vec<Said> {
    let explain = |(error, unstored): &(String, u64)| {
        said(
            format!(
                "The store cannot be written ({error}); {} not stored",
                words::count(unstored, "event")
            ),
            "Free space in the state folder. Until then, resumes and budgeted starts are refused.",
        )
    };
    case.world.store_fault.iter().map(explain).collect()
}

pub fn check_failing(case: &Case) -> Vec<Said> {
    let explain = |check: &CheckRow| {
        let since = case
            .world
            .clock(check.failing_since.unwrap_or(case.world.now));
        let detail = check.detail.as_deref().unwrap_or_default();
        said(
            format!("Check {} has failed since {since}: {detail}", check.name),
            "Mend what it checks. It clears when it next passes.",
        )
    };
    case.failing_checks().map(explain).collect()
}

pub fn heal_broken(case: &Case) -> Vec<Said> {
    let explain = |check: &CheckRow| {
        let evidence = format!(
            "The heal of check {} {}",
            check.name,
            check.heal_fault.as_ref()?
        );
        Some(said(
            evidence,
            "Run the `heal` command by hand in the check's cwd, and correct it.",
        ))
    };
    case.failing_checks().filter_map(explain).collect()
}

pub fn run_failed(case: &Case) -> Vec<Said> {
    let remedy = || {
        Remedy::with_command(
            "See ",
            "tail",
            &case.agent.name,
            ". It clears with the next success.",
        )
    };
    let run = case.signs().failure.iter().map(|failure| {
        let whose = failure
            .finding
            .as_ref()
            .map_or(String::new(), |finding| format!(" for {finding}"));
        said(
            format!(
                "Its run{whose} at {} {}",
                case.world.clock(failure.at),
                failure.what
            ),
            remedy(),
        )
    });
    let scans = case.signs().failed_scans.iter();
    run.chain(
        scans.map(|(name, failure)| said(format!("Scanner {name} {}", failure.what), remedy())),
    )
    .collect()
}

pub fn metric_unreadable(case: &Case) -> Vec<Said> {
    let explain = |(name, why): (&String, &String)| {
        said(
            format!("Metric {name} cannot be read: {why}"),
            "Correct its file, pointer or command. Its last value stands meanwhile.",
        )
    };
    case.agent.looks.unreadable.iter().map(explain).collect()
}
