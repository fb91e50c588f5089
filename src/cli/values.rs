//! Reads the values of arguments. Times are in `time`.

use clap::builder::{PossibleValuesParser, TypedValueParser};
use serde_json::Value;

use crate::config::AgentSpec;
use crate::model::{Amount, Problem, Protocol, SessionId, lenient, limits};
use crate::usage::Grouping;

pub fn parse_frame(text: &str) -> Result<Value, Problem> {
    serde_json::from_str(text)
        .map_err(|error| Problem::new(format!("the frame is not JSON: {error}")))
}

/// Returns a parser of a protocol's name, whose help lists them all.
pub fn protocol_parser() -> impl TypedValueParser<Value = Protocol> {
    let names = Protocol::ALL.iter().map(|protocol| protocol.as_str());

    PossibleValuesParser::new(names).try_map(|name| name.parse())
}

pub fn grouping_parser() -> impl TypedValueParser<Value = Grouping> {
    let names = Grouping::ALL.iter().map(|grouping| grouping.as_str());

    PossibleValuesParser::new(names).try_map(|name| name.parse())
}

pub fn parse_json(text: &str) -> serde_json::Result<Value> {
    serde_json::from_str(text)
}

pub fn parse_name(text: &str) -> Result<String, Problem> {
    AgentSpec::check_name(text)?;

    Ok(text.to_owned())
}

/// Reads a shell command. A blank one would always succeed.
pub fn parse_command(text: &str) -> Result<String, Problem> {
    if text.trim().is_empty() {
        return Err(Problem::new("the command is empty"));
    }

    Ok(text.to_owned())
}

/// Reads a number of dollars, with or without its sign.
pub fn parse_dollars(text: &str) -> Result<Amount, Problem> {
    let number = text.trim().trim_start_matches('$');
    let dollars = lenient::amount(&number.into()).ok();

    dollars.filter(|it| it.is_positive()).ok_or_else(|| {
        Problem::new(
            "give a number of dollars above 0, such as 20 or 2.50; a shell eats an unquoted $",
        )
    })
}

/// Reads a session's id, as it is pasted.
pub fn parse_session(text: &str) -> Result<SessionId, Problem> {
    let id = text.trim();
    let is_unfit = |it: char| it.is_whitespace() || it.is_control();

    if id.is_empty() || id.len() > limits::NAME || id.starts_with('-') || id.contains(is_unfit) {
        return Err(Problem::new(
            "give the session's id alone, as its program shows it",
        ));
    }

    Ok(id.into())
}
