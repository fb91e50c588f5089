//! What the fleet may ask of a host. It can never run a new command there.

use crate::api::{PauseEntry, Request, Snapshot, Subject};
use crate::model::{Operation, Problem, Verb};

/// The `reason` by which an agent says that its pause asks leave for a tool call, in the event format.
const TOOL_APPROVAL: &str = "approval";

/// Why a host does not do what the fleet asks.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Objection {
    NotForTheFleet,
    NoControl,
    TooLate,
    EditsToolCall,
    UnconfiguredAgent,
    ForbiddenVerb,
}

impl Objection {
    /// Returns what the caller is told.
    pub fn explain(self, host: &str) -> Problem {
        let refusal = |what: &str| Problem::new(format!("host {host} {what}"));

        match self {
            Self::NotForTheFleet => refusal("does not take that request from the fleet"),
            Self::NoControl => refusal("can be seen but not commanded")
                .with_help("set control = true under [fleet] in its config"),
            Self::TooLate => refusal("got the command too late, and did not act on it"),
            Self::EditsToolCall => refusal("does not let the fleet edit a tool call")
                .with_help("cancel with a note, or answer on that host"),
            Self::UnconfiguredAgent => {
                refusal("lets the fleet command only the agents in its config")
            }
            Self::ForbiddenVerb => refusal(
                "lets the fleet answer, hold, release, stop, start, interrupt and instruct, and nothing else",
            ),
        }
    }
}

/// Returns what to ask the supervisor of `host` for, if the fleet's request only reads.
pub fn permitted_read(request: Request, host: &str) -> Result<Request, Objection> {
    if request == Request::Snapshot {
        return Ok(Request::SnapshotForFleet { host: host.into() });
    }

    if request == Request::Summary {
        return Ok(Request::SummaryForFleet { host: host.into() });
    }

    let only_reads = matches!(
        request,
        Request::Report(_) | Request::Tail(_) | Request::FollowView(_)
    );
    if only_reads {
        Ok(request)
    } else {
        Err(Objection::NotForTheFleet)
    }
}

/// Returns the id of the pause whose input an operation edits, if it edits one.
pub fn edited_pause(operation: &Operation) -> Option<&str> {
    match operation {
        Operation::Answer { pause, answer } if answer.input.is_some() => Some(pause),
        Operation::Answer { .. } | Operation::Agent { .. } => None,
    }
}

/// Checks an operation from the fleet against what the host has at this moment.
///
/// `edited` is the subject of the [`edited_pause`], if the host has a card for it.
pub fn check_operation(
    operation: &Operation,
    snapshot: &Snapshot,
    edited: Option<&Subject>,
) -> Result<(), Objection> {
    match operation {
        Operation::Answer { answer, .. } if answer.input.is_none() => Ok(()),
        Operation::Answer { pause, .. } => check_edit(pause, snapshot, edited),
        Operation::Agent { agent, verb } => {
            check_verb(verb)?;
            check_agent(agent, snapshot)
        }
    }
}

/// Lets edited input through only to a pause that is known not to be a tool call.
///
/// So an id that is spelt another way, such as `01`, is refused too.
fn check_edit(id: &str, snapshot: &Snapshot, subject: Option<&Subject>) -> Result<(), Objection> {
    let pause = snapshot.pauses.iter().find(|pause| pause.id == id);

    match pause {
        Some(pause) if !is_tool_call(pause, subject) => Ok(()),
        Some(_) | None => Err(Objection::EditsToolCall),
    }
}

/// Whether a pause asks leave for a tool call.
///
/// A native or AG-UI agent says so only by its `reason`, and so does a pause that was stored in format 1.
fn is_tool_call(pause: &PauseEntry, subject: Option<&Subject>) -> bool {
    matches!(subject, Some(Subject::ToolCall(_))) || pause.reason.as_deref() == Some(TOOL_APPROVAL)
}

fn check_verb(verb: &Verb) -> Result<(), Objection> {
    match verb {
        Verb::Start
        | Verb::StartAfresh
        | Verb::Stop
        | Verb::Interrupt
        | Verb::Hold
        | Verb::Release
        | Verb::Say(_) => Ok(()),
        Verb::Tick | Verb::Forget | Verb::Retry(_) | Verb::Dismiss(_) => {
            Err(Objection::ForbiddenVerb)
        }
    }
}

/// Lets an agent that does not exist through, for the supervisor to say so.
fn check_agent(name: &str, snapshot: &Snapshot) -> Result<(), Objection> {
    let agent = snapshot.agents.iter().find(|agent| agent.name == name);

    if agent.is_some_and(|agent| !agent.configured) {
        return Err(Objection::UnconfiguredAgent);
    }

    Ok(())
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::fleet::samples::{agent, open_pause, snapshot_of};
    use crate::model::{ToolAction, ToolCall};

    /// Checks an operation on a host whose pause 1 is a tool call, and whose pause 2 is not.
    fn check(operation: Value) -> Result<(), Objection> {
        check_about(operation, &Subject::Unstated)
    }

    fn check_about(operation: Value, subject: &Subject) -> Result<(), Objection> {
        let mut snapshot = snapshot_of([agent("coder"), agent("stray")]);
        snapshot.agents[1].configured = false;
        snapshot.pauses = vec![open_pause(1, 0), open_pause(2, 0)];
        snapshot.pauses[1].reason = Some("review".into());

        check_operation(
            &serde_json::from_value(operation).unwrap(),
            &snapshot,
            Some(subject),
        )
    }

    fn resume(pause: &str, input: Value) -> Value {
        json!({"answer": {"pause": pause, "answer": {"decision": "resume", "input": input}}})
    }

    fn command(agent: &str, verb: &str) -> Value {
        json!({"agent": {"agent": agent, "verb": verb}})
    }

    #[test]
    fn a_tool_call_can_be_answered_but_not_edited() {
        assert_eq!(check(resume("1", Value::Null)), Ok(()));
        assert_eq!(check(resume("1", json!({}))), Err(Objection::EditsToolCall));
        assert_eq!(
            check(resume("01", json!({}))),
            Err(Objection::EditsToolCall)
        );
    }

    #[test]
    fn a_typed_tool_call_cannot_be_edited_whatever_its_reason() {
        let call = Subject::ToolCall(ToolCall::new("fetch", None, ToolAction::Other));

        assert_eq!(check_about(resume("2", Value::Null), &call), Ok(()));
        assert_eq!(
            check_about(resume("2", json!({})), &call),
            Err(Objection::EditsToolCall)
        );
    }

    #[test]
    fn the_input_of_any_other_pause_can_be_edited() {
        assert_eq!(check(resume("2", json!({}))), Ok(()));
    }

    #[test]
    fn only_configured_agents_can_be_commanded_and_not_with_every_verb() {
        assert_eq!(check(command("coder", "hold")), Ok(()));
        assert_eq!(
            check(command("stray", "start")),
            Err(Objection::UnconfiguredAgent)
        );
        assert_eq!(
            check(command("coder", "forget")),
            Err(Objection::ForbiddenVerb)
        );
    }

    #[test]
    fn a_read_cannot_carry_a_command() {
        assert_eq!(
            permitted_read(Request::Down, "a"),
            Err(Objection::NotForTheFleet)
        );
    }
}
