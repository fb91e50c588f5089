//! What an operator is told of a request.

use crate::engine::Engine;
use crate::model::{Problem, words};

/// What an operation did, or why it was refused.
pub fn operation_result(
    _engine: &Engine,
    result: Result<String, Problem>,
) -> Result<String, Problem> {
    result
}

/// Why an `ask`, a `run` or a `watch` was refused.
pub fn refusal(_engine: &Engine, refusal: Problem) -> Problem {
    refusal
}

/// Why there is no such agent, if there is none.
pub fn unknown_agent(engine: &Engine, name: &str) -> Option<Problem> {
    engine.unknown_agent(name)
}

/// Says that `name` is none of the `known` agents, and suggests the nearest.
pub fn no_such_agent<'a>(name: &str, known: impl Iterator<Item = &'a str>) -> Problem {
    let help = match words::nearest(name, known) {
        Some(nearest) => format!("did you mean `{nearest}`?"),
        None => "`dogwatch status` lists them".to_owned(),
    };

    Problem::new(format!("there is no agent `{name}`")).with_help(help)
}
