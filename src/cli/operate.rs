//! Answering a pause, and taking over an agent.

use super::{Outcome, Places, output, source};
use crate::api::Request;
use crate::model::{Answer, Operation, Verb};

/// Who is acting, and through what, for the record.
pub fn operator(places: &Places, through: &str) -> String {
    let user = crate::os::user_name();
    if places.fleet.is_some() {
        format!("{user}@{} (fleet {through})", crate::os::host_name())
    } else {
        format!("{user} ({through})")
    }
}

pub fn answer(places: &Places, pause: String, answer: Answer) -> Outcome {
    operate(places, Operation::Answer { pause, answer })
}

pub fn command(places: &Places, agent: String, verb: Verb) -> Outcome {
    operate(
        places,
        Operation::Agent {
            agent: agent.into(),
            verb,
        },
    )
}

fn operate(places: &Places, operation: Operation) -> Outcome {
    let done = source::done(
        &mut source::supervisor(places)?,
        &Request::Operate {
            operation,
            via: operator(places, "cli"),
        },
    )?;
    output::line(&crate::text::plain(&done))
}
