//! Sends an operator's command to the host that it is for.

use async_nats::Client;

use crate::api::{Reply, Request};
use crate::fleet::names::FleetName;
use crate::fleet::wire::call::{Unanswered, call};
use crate::fleet::wire::message::Call;
use crate::model::{Operation, Problem};

/// Has a host perform an operation, and returns its reply.
///
/// The host decides, so of two answers exactly one wins. Nothing is queued for a host that is not there.
pub async fn operate(client: Client, mut operation: Operation, via: String) -> Reply {
    let host = match take_host(&mut operation) {
        Ok(host) => host,
        Err(problem) => return Reply::Refused(problem),
    };

    let Ok(Reply::Done(ticket)) = call(&client, &host, &Call::Ping).await else {
        return Reply::Refused(offline(&host));
    };

    let command = Call::Command {
        ticket,
        request: Request::Operate { operation, via },
    };

    match call(&client, &host, &command).await {
        Ok(Reply::Done(done)) => Reply::Done(format!("{host}: {done}")),
        Ok(reply) => reply,
        Err(Unanswered::Absent) => Reply::Refused(offline(&host)),
        Err(Unanswered::Silent) => {
            tracing::warn!(host, "a command was sent, and got no reply");
            Reply::Refused(outcome_unknown(&host))
        }
    }
}

/// Returns the host that an operation names, and leaves in it the name that the host itself uses.
fn take_host(operation: &mut Operation) -> Result<String, Problem> {
    match operation {
        Operation::Answer { pause, .. } => take_host_from(pause),
        Operation::Agent { agent, .. } => take_host_from(agent),
    }
}

fn take_host_from<N: AsRef<str> + From<String>>(name: &mut N) -> Result<String, Problem> {
    let parts = FleetName::parse(name.as_ref())?;
    let host = parts.host.to_owned();

    *name = parts.local.to_owned().into();

    Ok(host)
}

fn offline(host: &str) -> Problem {
    Problem::new(format!(
        "host {host} is offline, or there is none of that name; nothing was sent, and nothing is queued"
    ))
}

fn outcome_unknown(host: &str) -> Problem {
    let what = format!("host {host} did not reply. It has acted by now, or never will");

    Problem::new(what).with_help("`dogwatch status` shows which")
}
