//! Failures that the wrong folder explains, and what is left of them once `cwd` has been changed.

use std::path::Path;

use super::case::Case;
use super::rule::Evidence;
use crate::config::Settings;
use crate::model::{Failure, Misplaced};

/// A failure that stands, and the settings with which the same thing would run now.
pub struct StandingFailure<'a> {
    pub failure: &'a Failure,
    settings: &'a Settings,
}

impl<'a> StandingFailure<'a> {
    pub fn of_run(failure: &'a Failure, case: &Case<'a>) -> Self {
        let agent = case.agent;
        let finding = failure
            .finding
            .as_ref()
            .and_then(|id| agent.findings().get(id));

        let settings = match finding {
            Some(finding) => agent.settings_of_action(&finding.action),
            None => &agent.spec().settings,
        };

        Self { failure, settings }
    }

    pub fn of_scan(scanner: &str, failure: &'a Failure, case: &Case<'a>) -> Self {
        let spec = case.agent.spec();
        let task = spec.scanners().find(|(name, _)| *name == scanner);
        let settings = task.map_or(&spec.settings, |(_, task)| &task.settings);

        Self { failure, settings }
    }

    /// The folder in which it would run now, if that is no longer the one that may be to blame.
    pub fn new_folder(&self, case: &Case) -> Option<&'a Path> {
        let cwd = &self.settings.cwd;
        let has_moved = Path::new(self.failure.ran_in()?) != cwd;

        // An agent that is known only from the store or a log has no settings of its own.
        let has_scanners = case.agent.spec().scanners().next().is_some();
        let has_own_settings = case.agent.is_run_by_us() || has_scanners;

        if has_moved && has_own_settings {
            Some(cwd)
        } else {
            None
        }
    }
}

fn standing_failures<'a>(case: &Case<'a>) -> Vec<StandingFailure<'a>> {
    let history = case.agent.health().history();
    let mut failures = Vec::new();

    if let Some(failure) = &history.failure {
        failures.push(StandingFailure::of_run(failure, case));
    }
    for (scanner, failure) in &history.failed_scans {
        failures.push(StandingFailure::of_scan(scanner, failure, case));
    }

    failures
}

/// A run or a scan failed on a path that is in another folder, and would run in the same one again.
pub fn wrong_folders(case: &Case) -> Vec<Evidence> {
    let mut found = Vec::new();

    for standing in standing_failures(case) {
        if let Some(misplaced) = &standing.failure.misplaced
            && standing.new_folder(case).is_none()
        {
            found.push(wrong_folder(misplaced, case));
        }
    }

    found
}

fn wrong_folder(misplaced: &Misplaced, case: &Case) -> Evidence {
    let Misplaced {
        path,
        cwd,
        found_in,
    } = misplaced;

    let remedy = remedy_without_going_back(path, found_in, case)
        .unwrap_or_else(|| format!("Set its cwd to {found_in}."));

    Evidence::new(
        format!("A run in {cwd} failed on {path}, which is in {found_in}"),
        remedy,
    )
}

/// The remedy for a path that is in a folder where the agent has failed too, if it has.
pub fn remedy_without_going_back(path: &str, found_in: &str, case: &Case) -> Option<String> {
    let failed_there = |standing: &StandingFailure| {
        let failure = standing.failure;

        [failure.ran_in(), failure.earlier_folder.as_deref()].contains(&Some(found_in))
    };

    if !standing_failures(case).iter().any(failed_there) {
        return None;
    }

    // A flaw's path has been joined to the cwd in which it was looked for.
    let folders = case.agent.spec().all_settings().map(|it| &it.cwd);
    let written = folders.filter_map(|cwd| Path::new(path).strip_prefix(cwd).ok());
    let written = written.min_by_key(|it| it.as_os_str().len());

    let full_path = Path::new(found_in).join(written.unwrap_or(Path::new(path)));

    Some(format!(
        "Give its full path, {}, and keep the present cwd: a run in that other folder failed too.",
        full_path.display()
    ))
}
