//! What an event of the usual vocabulary means for its agent's run, told as one of our own events.

use super::run_life::RunLife;
use super::turn_end;
use crate::engine::agent::{TurnMoment, TurnNews};
use crate::engine::processes::Processes;
use crate::engine::runs::{OpenRun, SUMMARY_BYTES};
use crate::model::{Amount, Body, Event, Outcome, Question, Time, words};
use crate::protocol::{self, Streamed, TurnEnding};

/// Added to an error that is the first reply to our own `say` frame.
const SAY_FRAME_HINT: &str =
    "(its reply to our `say`: if it expects another frame, set `say_frame`)";

/// An error that has one of these in it, just after a cancel, only confirms the cancel.
const CANCEL_WORDS: &[&str] = &["cancel", "abort", "reject", "denied", "declined", "取消"];

/// The owners that the usual vocabulary bears on, beyond those that our own events reach.
pub struct StreamMeaning<'a> {
    pub life: RunLife<'a>,
    pub processes: &'a Processes,
}

impl StreamMeaning<'_> {
    /// Takes in any event. Returns the event of ours that is to be applied in its place, if one is.
    pub fn hear(&mut self, event: &Event, streamed: Option<&Streamed>, at: Time) -> Option<Body> {
        let TurnNews { message, step } = self.life.agent.turn_mut().hear(event, streamed, at);

        let message = message.map(|text| text.finished(self.life.out.mask()));
        if let Some(text) = &message {
            self.life.runs.record_message(self.life.agent.name(), text);
        }

        let Some(streamed) = streamed else {
            return self.complete(event, message);
        };

        match streamed {
            Streamed::Call(_) | Streamed::CallResult(_) | Streamed::Observation(_) => step,
            Streamed::Message(text) => Some(Body::Message { text: text.clone() }),
            Streamed::Error(text) => self.error(text, at),
            Streamed::SayFailed(text) => self.say_failed(text, at),
            Streamed::TurnEnd(ending) => {
                let answer = protocol::answer_in(&event.extra).or(message);

                self.turn_ended(ending, answer, at)
            }
            Streamed::Answer(text) if event.thread.is_none() && !text.trim().is_empty() => {
                self.life.runs.clear_error(self.life.agent.name());

                None
            }
            Streamed::Text(..)
            | Streamed::Answer(_)
            | Streamed::ToolRequest
            | Streamed::TurnStart
            | Streamed::ReplyEnd
            | Streamed::Activity
            | Streamed::Ping => None,
        }
    }

    /// The tokens that the end of a turn gives for all of it, unless the agent reports its spend.
    pub fn unreported_tokens(&self, event: &Event, streamed: Option<&Streamed>) -> Option<Amount> {
        let is_end =
            matches!(event.body, Body::Result(_)) || matches!(streamed, Some(Streamed::TurnEnd(_)));
        if !is_end || self.life.agent.turn().reports_spend() {
            return None;
        }

        // A `done` may repeat the figure of the answer before it.
        let row = self.life.runs.current_row(self.life.agent.name())?;
        if !row.spend.is_empty() {
            return None;
        }

        protocol::total_tokens_in(&event.extra)
    }

    /// Gives a result the words, and a pause the fields, that it carries under names of its own.
    fn complete(&self, event: &Event, message: Option<String>) -> Option<Body> {
        if let Body::Pause(question) = &event.body
            && !event.extra.is_empty()
        {
            let question = Question::clone(question).with_other_fields(&event.extra);

            return Some(Body::Pause(Box::new(question)));
        }

        let Body::Result(outcome) = &event.body else {
            return None;
        };
        // A failure's output is not its reason.
        let has_answer = outcome.ok && !outcome.output.is_null();
        if outcome.summary.is_some() || has_answer {
            return None;
        }

        let mut outcome = outcome.clone();
        let answer = protocol::answer_in(&event.extra);

        if outcome.ok {
            outcome.output = answer.or(message)?.into();
        } else {
            let error = self.run().and_then(OpenRun::error);
            let standing = error.map(|error| error.text.clone());

            outcome.summary = protocol::error_in(&event.extra).or(answer).or(standing);
        }

        Some(Body::Result(outcome))
    }

    fn error(&mut self, text: &str, at: Time) -> Option<Body> {
        let mut text = words::line(text, SUMMARY_BYTES - SAY_FRAME_HINT.len() - "… ".len());

        if self.run().is_none() {
            self.life.agent.health_mut().record_stray_error(text, at);
            return None;
        }

        let lower_case = text.to_lowercase();
        let speaks_of_cancel = CANCEL_WORDS.iter().any(|word| lower_case.contains(word));
        if speaks_of_cancel && turn_end::follows_cancel(&self.life) {
            return self.turn_ended(&TurnEnding::Cancelled, None, at);
        }

        let agent = &self.life.agent;
        if agent.turn().latest() == TurnMoment::Prompt && agent.takes_default_say_frame() {
            text = format!("{text} {SAY_FRAME_HINT}");
        }

        self.life.runs.record_error(agent.name(), text, at);
        None
    }

    /// Fails the turn that the `say` was to begin. One that it was to steer goes on, with an error.
    fn say_failed(&mut self, text: &str, at: Time) -> Option<Body> {
        if self.run().is_none() {
            return self.error(text, at);
        }

        let name = self.life.agent.name();
        self.life.runs.record_error(name, text.to_owned(), at);

        if self.life.agent.turn().is_unanswered() {
            self.turn_ended(&TurnEnding::Failed(None), None, at)
        } else {
            None
        }
    }

    fn turn_ended(
        &mut self,
        ending: &TurnEnding,
        answer: Option<String>,
        at: Time,
    ) -> Option<Body> {
        let name = self.life.agent.name().clone();
        let has_error = self.run()?.error().is_some();

        if !has_error && !self.life.agent.turn().ends_by_a_word() {
            return None;
        }

        // Some agents end their stream at a pause, and go on in another after the resume.
        if *ending == TurnEnding::Over && self.life.pauses.is_waiting(&name) {
            return None;
        }

        match ending {
            TurnEnding::Succeeded => self.life.runs.clear_error(&name),
            TurnEnding::Failed(why) if !has_error => {
                let why = why.as_deref().unwrap_or("its turn ended in failure");

                self.life.runs.record_error(&name, why.to_owned(), at);
            }
            TurnEnding::Failed(_) | TurnEnding::Over | TurnEnding::Cancelled => {}
        }

        // How its process exits, or what its log says next, is still to decide.
        if !turn_end::is_one_turn(&self.life, self.processes) {
            if let Some(answer) = &answer {
                self.life.runs.record_message(&name, answer);
            }
            self.life.runs.current_mut(&name)?.record_end_of_turn();

            return None;
        }

        let is_cancelled = *ending == TurnEnding::Cancelled || turn_end::follows_cancel(&self.life);
        let outcome = match self.run()?.failure_by_error() {
            Some(failure) => failure,
            None if is_cancelled => turn_end::cancelled(),
            None => Outcome {
                ok: true,
                output: answer.into(),
                ..Outcome::default()
            },
        };

        Some(Body::Result(Box::new(outcome)))
    }

    fn run(&self) -> Option<&OpenRun> {
        self.life.runs.current(self.life.agent.name())
    }
}
