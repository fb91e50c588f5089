//! Answering a pause, and taking over an agent.

use crate::api::Request;
use crate::cli::args::{AnswerArgs, ResumeArgs, RetryArgs, SayArgs, StartArgs};
use crate::cli::error::CommandResult;
use crate::cli::places::Places;
use crate::cli::responder::{self, Responder};
use crate::cli::startup::launch;
use crate::cli::{connection, output};
use crate::link::Client;
use crate::model::{AgentName, Answer, Decision, Operation, Verb};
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

pub fn start(places: &Places, args: StartArgs) -> CommandResult {
    let agent = AgentName::from(args.agent);
    let verb = if args.fresh {
        Verb::StartAfresh
    } else {
        Verb::Start
    };

    let mut client = connection::require(places)?;
    lend_variables(&mut client, &agent, places)?;

    perform(client, places, Operation::Agent { agent, verb })
}

pub fn say(places: &Places, args: SayArgs) -> CommandResult {
    let agent = AgentName::from(args.agent);
    let verb = Verb::Say(args.text);

    let client = connect_for_session(places, &agent)?;

    perform(client, places, Operation::Agent { agent, verb })
}

/// Connects for a command that may reopen the agent's session. If that is stored, a supervisor is started
/// for it.
pub fn connect_for_session(places: &Places, agent: &AgentName) -> CommandResult<Client> {
    let mut client = match connection::connect(places)? {
        Some(client) => client,
        None if has_stored_session(places, agent) => launch::connect_or_start_bare(places)?,
        None => return Err(connection::no_supervisor(places)),
    };

    lend_variables(&mut client, agent, places)?;

    Ok(client)
}

fn has_stored_session(places: &Places, name: &AgentName) -> bool {
    let store = responder::open_store(places).map(|it| Responder::Stored(Box::new(it)));
    let summary = store.and_then(|mut it| it.summary());

    summary.is_ok_and(|it| {
        it.agents
            .iter()
            .any(|agent| agent.name == *name && agent.resumable)
    })
}

fn lend_variables(client: &mut Client, agent: &AgentName, places: &Places) -> CommandResult {
    match offer_of_variables(agent, places) {
        Some(offer) => client.send(&offer).map_err(connection::supervisor_lost),
        None => Ok(()),
    }
}

/// Offers this shell's variables, in case the agent's own went with an earlier supervisor. They never
/// leave this host.
pub fn offer_of_variables(agent: &AgentName, places: &Places) -> Option<Request> {
    if places.fleet.is_some() {
        return None;
    }

    Some(Request::Lend {
        agent: agent.clone(),
        env: places.env.clone(),
    })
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

fn operate(places: &Places, operation: Operation) -> CommandResult {
    perform(connection::require(places)?, places, operation)
}

/// Has the supervisor carry out an operation, and prints what it did.
fn perform(mut client: Client, places: &Places, operation: Operation) -> CommandResult {
    let request = Request::Operate {
        operation,
        via: operator(places, "cli"),
    };
    let done = connection::perform(&mut client, &request)?;

    output::line(&plain(&done))
}
