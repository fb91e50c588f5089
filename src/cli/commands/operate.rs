//! Answering a pause, and taking over an agent.

use crate::api::Request;
use crate::cli::args::{AnswerArgs, ResumeArgs, RetryArgs};
use crate::cli::error::CommandResult;
use crate::cli::places::Places;
use crate::cli::{connection, output};
use crate::model::{Answer, Decision, Operation, Verb};
use crate::os;
use crate::text::plain;

pub fn resume(places: &Places, args: ResumeArgs) -> CommandResult {
    let pause = args.answer.id;
    let mut answer = Answer {
        note: args.answer.note,
        input: args.input,
        ..Answer::plain(Decision::Resume)
    };
    answer.choose(args.option);

    operate(places, Operation::Answer { pause, answer })
}

pub fn cancel(places: &Places, args: AnswerArgs) -> CommandResult {
    let pause = args.id;
    let answer = Answer {
        note: args.note,
        ..Answer::plain(Decision::Cancel)
    };

    operate(places, Operation::Answer { pause, answer })
}

/// Queues findings again, and stops at the first that cannot be.
pub fn retry(places: &Places, args: RetryArgs) -> CommandResult {
    for finding in args.findings {
        on_agent(places, args.agent.clone(), Verb::Retry(finding.into()))?;
    }

    Ok(())
}

/// Does something to one agent, such as holding it.
pub fn on_agent(places: &Places, agent: String, verb: Verb) -> CommandResult {
    let agent = agent.into();

    operate(places, Operation::Agent { agent, verb })
}

/// Returns who is acting, and through what, for the record.
pub fn operator(places: &Places, through: &str) -> String {
    let user = os::user_name();

    if places.fleet.is_some() {
        format!("{user}@{} (fleet {through})", os::host_name())
    } else {
        format!("{user} ({through})")
    }
}

/// Has the supervisor carry out an operation, and prints what it did.
fn operate(places: &Places, operation: Operation) -> CommandResult {
    let mut client = connection::require(places)?;

    let request = Request::Operate {
        operation,
        via: operator(places, "cli"),
    };
    let done = connection::perform(&mut client, &request)?;

    output::line(&plain(&done))
}
