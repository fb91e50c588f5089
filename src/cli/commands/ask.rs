//! `ask`: announce first, wait second.

use std::time::Duration;

use serde_json::json;

use crate::api::{AskRequest, PauseEntry, Reply, Request};
use crate::cli::args::AskArgs;
use crate::cli::error::{CommandError, CommandResult};
use crate::cli::places::Places;
use crate::cli::{connection, output};
use crate::link::Client;
use crate::model::{AgentName, Answer, PauseState, Question};
use crate::present::entries;
use crate::{os, protocol, text};

const RECONNECT_EVERY: Duration = Duration::from_millis(100);

/// A pause of ours that has closed.
pub struct ClosedPause {
    pub pause: PauseEntry,
    /// The operator's answer, if one gave it, with its secrets put back.
    pub answer: Option<Answer>,
}

/// When the supervisor is to record an answer as delivered.
#[derive(Clone, Copy, PartialEq)]
pub enum DeliveredWhen {
    /// As soon as we have it.
    Received,
    /// Only when it is told so.
    Confirmed,
}

/// Raises a pause, prints its answer, and says yes only if it was resumed.
pub fn ask(places: &Places, args: AskArgs) -> CommandResult {
    let question = Question {
        resume_token: os::nonce().into(),
        reason: Some(protocol::ASK.into()),
        message: Some(args.message),
        detail: args.detail,
        options: args.option,
        expires_at: args.timeout.map(|timeout| os::now() + timeout),
        ..Question::default()
    };

    let closed = raise_and_wait(
        places,
        args.agent.into(),
        &question,
        DeliveredWhen::Received,
    )?;

    // A closed pipe must not turn a no into a yes, so the answer decides first.
    let printed = if args.format.json {
        print_json(&closed)
    } else {
        print_choice(&closed)
    };

    let ClosedPause { pause, answer } = closed;
    if !answer.is_some_and(|answer| answer.resumes()) {
        let what = format!("pause {}: {}", pause.id, entries::pause_fate(&pause));

        return Err(CommandError::no(what));
    }

    printed
}

fn print_json(ClosedPause { pause, answer }: &ClosedPause) -> CommandResult {
    let option = answer.as_ref().and_then(|answer| answer.option.as_ref());

    output::json(&json!({
        "id": pause.id,
        "state": pause.state,
        "why": pause.why,
        "decision": pause.decision,
        "note": pause.note,
        "option": option,
        "by": pause.by,
    }))
}

/// Prints the option that the operator chose, or else their note.
fn print_choice(ClosedPause { pause, answer }: &ClosedPause) -> CommandResult {
    let Some(answer) = answer else {
        return Ok(());
    };

    match answer.option.as_ref().or(pause.note.as_ref()) {
        Some(choice) => output::verbatim(choice),
        None => Ok(()),
    }
}

/// Raises a pause and waits until it closes, through any restarts of the supervisor.
pub fn raise_and_wait(
    places: &Places,
    agent: AgentName,
    question: &Question,
    delivered_when: DeliveredWhen,
) -> CommandResult<ClosedPause> {
    let mut client = connection::require_for_agent(places)?;
    let mut asker = Asker {
        places,
        key: os::nonce(),
        agent,
        question,
        delivered_when,
        was_raised: false,
    };

    loop {
        asker.announce(&mut client);

        if let Some(closed) = asker.wait(client)? {
            return Ok(closed);
        }

        client = asker.reconnect()?;
    }
}

/// One question, which may be put to several supervisors in turn.
struct Asker<'a> {
    places: &'a Places,
    /// By this a restarted supervisor knows the pause that was raised before.
    key: String,
    agent: AgentName,
    question: &'a Question,
    delivered_when: DeliveredWhen,
    /// Whether a supervisor has acknowledged the pause.
    was_raised: bool,
}

impl Asker<'_> {
    /// Sends the question. A connection that has broken shows in the wait that follows.
    fn announce(&self, client: &mut Client) {
        let request = Request::Ask(AskRequest {
            key: self.key.clone(),
            agent: self.agent.clone(),
            question: Box::new(self.question.clone()),
            tool_call: self.question.tool_call.clone(),
            option_aliases: self.question.option_aliases.clone(),
            again: self.was_raised,
            confirms_delivery: self.delivered_when == DeliveredWhen::Confirmed,
        });

        let secrets = Request::Learn(self.places.env.clone());
        if client.send(&secrets).is_ok() {
            let _ = client.send(&request);
        }
    }

    /// Waits until the pause closes. It is `None` if the supervisor goes away first.
    fn wait(&mut self, mut client: Client) -> CommandResult<Option<ClosedPause>> {
        while let Ok(reply) = client.receive() {
            if let Reply::Closed { pause, answer } = reply {
                return self.take_delivery(*pause, answer).map(Some);
            }

            if !matches!(reply, Reply::Done(_)) {
                return Err(CommandError::from_reply(reply));
            }

            self.was_raised = true;
        }

        Ok(None)
    }

    /// Marks an answered pause as delivered, and puts back the secrets that the operator could not see.
    fn take_delivery(
        &self,
        mut pause: PauseEntry,
        mut answer: Option<Answer>,
    ) -> CommandResult<ClosedPause> {
        if !matches!(pause.state, PauseState::Answered | PauseState::Delivered) {
            return Ok(ClosedPause {
                pause,
                answer: None,
            });
        }

        pause.state = PauseState::Delivered;

        if let Some(answer) = &mut answer {
            let shown = Question {
                input: pause.input.clone(),
                options: pause.options.clone(),
                ..Question::default()
            };

            text::restore_answer(answer, &shown, self.question).map_err(CommandError::No)?;
        }

        Ok(ClosedPause { pause, answer })
    }

    /// Waits for the next supervisor, for as long as the question stands.
    fn reconnect(&self) -> CommandResult<Client> {
        loop {
            if self.question.expires_at.is_some_and(|at| at <= os::now()) {
                return Err(CommandError::no(
                    "the pause expired while no supervisor was running",
                ));
            }

            std::thread::sleep(RECONNECT_EVERY);

            if let Ok(Some(client)) = connection::connect_for_agent(self.places) {
                return Ok(client);
            }
        }
    }
}
