//! A command that `exec` runs is alive, and going nowhere. Each of an agent's is judged by itself.

use super::case::Case;
use super::rule::Evidence;
use super::stalled;

/// A process in its tree writes to a pipe that nobody reads.
pub fn pipe_blocked(case: &Case) -> Vec<Evidence> {
    if case.is_excused() {
        return Vec::new();
    }

    let mut runs = case.runs.wrapped().of(case.agent.name());
    let writer = runs.find_map(|(_, run)| run.stall().blocked_writer());

    writer.map(stalled::full_pipe).into_iter().collect()
}

/// It has shown no work for `silent_after`.
pub fn silent(case: &Case) -> Vec<Evidence> {
    if case.is_excused() {
        return Vec::new();
    }

    let silent_after = case.agent.spec().settings.silent_after;
    for (id, run) in case.runs.wrapped().of(case.agent.name()) {
        let moved_at = case.history().moved_at.unwrap_or(run.worked_at());
        let worked_at = run.worked_at().max(moved_at);

        if let Some(process) = run.process()
            && case.has_lasted(worked_at, silent_after)
        {
            let age = case.age(worked_at);
            let text = format!("Its run {id}, under `exec`, has shown no sign of work for {age}.");
            let remedy = format!(
                "If it prints only at the end, raise silent_after. \
                 Otherwise end it with `kill {}`, and give `exec` a --timeout.",
                process.pid
            );

            return vec![Evidence::new(text, remedy.as_str())];
        }
    }

    Vec::new()
}
