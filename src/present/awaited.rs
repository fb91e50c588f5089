//! What a caller of `run --wait` is told of output that it does not get.

use crate::engine::Judgement;
use crate::model::{AgentName, Problem, RunId, Skip, Verdict, words};

/// The run's tail has this too.
pub const OUTPUT_CUT: &str = "a process that the run left behind still held its output, and was \
                              ended; anything that it had yet to print is lost";

/// Says where the words of a run went that has no output.
pub fn no_output(agent: &AgentName, run: RunId) -> String {
    format!(
        "no `result` had any output, so none is printed\n\
         help: see `dogwatch tail {agent} --run {run}` and `dogwatch events --agent {agent}`, \
         or use `run text`; a result is not read from stderr"
    )
}

/// Says that a result has only fields that are not printed.
pub fn unread_fields(agent: &AgentName) -> String {
    format!(
        "the result has no `output`, so nothing is printed\n\
         help: `dogwatch events --agent {agent}` has its other fields"
    )
}

/// Says that a plain program has sent a result by `emit`, and may print more.
pub fn later_output(agent: &AgentName, run: RunId) -> String {
    format!(
        "the run has given its result and is still running, so its later output is not printed\n\
         help: see `dogwatch tail {agent} --run {run}`"
    )
}

/// Says how many of a run's lines could not be used, and why the last could not.
pub fn skipped_lines(count: u64, last: &Skip) -> String {
    let lines = words::count(count, "line");

    format!("skipped {lines} of the run's; the last: {}", last.why)
}

/// Why an agent will give no result, if it is blocked.
pub fn why_no_result(judgement: &Judgement) -> Option<Problem> {
    let cause = judgement
        .causes
        .iter()
        .find(|it| it.verdict == Some(Verdict::Blocked))?;

    Some(
        Problem::new(format!("it is blocked: {}", cause.evidence))
            .with_help(cause.remedy.to_string()),
    )
}
