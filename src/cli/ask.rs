//! `ask`: announce first, wait second.

use std::time::Duration;

use serde_json::json;

use super::{Failure, Outcome, Places, args, output, source};
use crate::api::{PauseEntry, Reply, Request};
use crate::link::Client;
use crate::model::{Answer, PauseState, Question};
use crate::os;

const RECONNECT_EVERY: Duration = Duration::from_millis(100);

pub fn ask(places: &Places, args: args::Ask) -> Outcome {
    let question = Question {
        resume_token: os::nonce().into(),
        reason: Some("ask".into()),
        message: Some(args.message),
        detail: args.detail,
        options: args.option,
        expires_at: args.timeout.map(|timeout| os::now() + timeout),
        ..Question::default()
    };
    let (pause, answer) =
        wait_for_answer(places, source::supervisor(places)?, args.agent, question)?;
    let PauseEntry {
        id,
        state,
        why,
        decision,
        note,
        by,
        ..
    } = &pause;
    let option = answer.as_ref().and_then(|answer| answer.option.clone());
    let printed = match option
        .as_ref()
        .or(note.as_ref())
        .filter(|_| answer.is_some())
    {
        _ if args.format.json => output::json(
            &json!({"id": id, "state": state, "why": why, "decision": decision, "note": note, "option": option, "by": by}),
        ),
        Some(said) => output::verbatim(said),
        None => Ok(()),
    };
    if answer.is_some_and(|answer| answer.resumes()) {
        printed
    } else {
        Err(Failure::No(format!("pause {id}: {}", pause.fate())))
    }
}

/// Waits through supervisor restarts. The answer is an operator's, if one gave it.
pub fn wait_for_answer(
    places: &Places,
    client: Client,
    agent: String,
    question: Question,
) -> Outcome<(PauseEntry, Option<Answer>)> {
    let (key, mut client, mut again) = (os::nonce(), Some(client), false);
    loop {
        if let Some(mut client) = client.take() {
            let request = Request::Ask {
                key: key.clone(),
                agent: agent.as_str().into(),
                question: Box::new(question.clone()),
                tool_call: question.tool_call.clone(),
                again,
            };
            let _ = client
                .send(&Request::Learn(places.env.clone()))
                .and_then(|()| client.send(&request));
            while let Ok(reply) = client.receive() {
                match reply {
                    Reply::Done(_) => again = true,
                    Reply::Closed { mut pause, answer } => {
                        let was_answered =
                            matches!(pause.state, PauseState::Answered | PauseState::Delivered);
                        pause.state = if was_answered {
                            PauseState::Delivered
                        } else {
                            pause.state
                        };
                        let mut answer = answer.filter(|_| was_answered);
                        if let Some(answer) = &mut answer {
                            let (input, options) = (pause.input.clone(), pause.options.clone());
                            let shown = Question {
                                input,
                                options,
                                ..Question::default()
                            };
                            crate::text::restore_answer(answer, &shown, &question)
                                .map_err(|problem| Failure::No(problem.to_string()))?;
                        }
                        return Ok((*pause, answer));
                    }
                    reply => return Err(reply.into()),
                }
            }
        }
        if question.expires_at.is_some_and(|at| at <= os::now()) {
            return Err(Failure::No(
                "the pause expired while no supervisor was running".into(),
            ));
        }
        std::thread::sleep(RECONNECT_EVERY);
        client = source::connect(places).ok().flatten();
    }
}
