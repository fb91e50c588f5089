//! Where a streaming agent is in its turn. All of it is read from events, so the log can rebuild it.

mod folded_text;
mod waiting_calls;

use std::mem;

pub use self::folded_text::FoldedText;
pub use self::waiting_calls::{WaitingCall, WaitingCalls};
use crate::model::{Body, Event, Fact, OperatorAction, Time, WRITTEN_AGENT, limits};
use crate::protocol::{self, Streamed, Voice};

/// What a run has shown itself to be.
#[derive(Clone, Copy, PartialEq)]
enum TurnForm {
    /// It began before the part of the log that was read back.
    Unknown,
    /// It speaks only dogwatch's own events, and ends with a result or its process.
    Plain,
    /// Our `say` opened it, and the agent has neither streamed nor stepped.
    Prompted,
    /// It speaks the usual vocabulary.
    Streamed,
}

/// The last thing that happened in a turn, errors and chatter aside.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TurnMoment {
    Start,
    /// Our `say`, to which nothing has come yet.
    Prompt,
    Work,
    Pause,
    /// Something that nothing need follow.
    Answer,
    /// A report, such as a metric, from an agent that owes our `say` nothing more.
    Acknowledgement,
    /// The connection was made anew.
    Reconnection,
}

/// What an event has completed.
#[derive(Default)]
pub struct TurnNews {
    /// The message that its pieces had made so far.
    pub message: Option<FoldedText>,
    /// A call that has begun, or a step that has ended.
    pub step: Option<Body>,
}

/// The agent's present turn, or its last.
pub struct Turn {
    form: TurnForm,
    latest: TurnMoment,
    /// Pings have come since its last work.
    is_pinging: bool,
    /// Its model has asked for a tool, and nothing has been done since.
    awaits_tool: bool,
    /// Some of its events have named a speaker of their own.
    has_speakers: bool,
    message: FoldedText,
    /// Each with the time at which it began.
    calls: WaitingCalls<Time>,
    /// It has sent a `spend`, in this turn or an earlier one.
    reports_spend: bool,
    /// It has sent a step in dogwatch's own words, in this turn or an earlier one.
    reports_steps: bool,
}

impl Default for Turn {
    fn default() -> Self {
        Self {
            form: TurnForm::Unknown,
            latest: TurnMoment::Start,
            is_pinging: false,
            awaits_tool: false,
            has_speakers: false,
            message: FoldedText::new(limits::STREAMED_MESSAGE),
            calls: WaitingCalls::default(),
            reports_spend: false,
            reports_steps: false,
        }
    }
}

impl Turn {
    pub fn latest(&self) -> TurnMoment {
        self.latest
    }

    pub fn reports_spend(&self) -> bool {
        self.reports_spend
    }

    /// The call that has waited longest for its result.
    pub fn running_call(&self) -> Option<&WaitingCall<Time>> {
        self.calls.oldest()
    }

    /// Whether it has spoken the usual vocabulary.
    pub fn is_streamed(&self) -> bool {
        self.form == TurnForm::Streamed
    }

    /// Whether it is the usual vocabulary, and not every sign of life, that shows it to be at work.
    pub fn is_foreign(&self) -> bool {
        matches!(self.form, TurnForm::Prompted | TurnForm::Streamed)
    }

    /// Whether our `say` opened it, and nothing has come since.
    pub fn is_unanswered(&self) -> bool {
        self.form == TurnForm::Prompted && self.latest == TurnMoment::Prompt
    }

    /// Whether an event of its source is part of it, though that names another agent.
    ///
    /// A server that answers our `say` under another name is only naming the speaker. Our own
    /// events are still routed by that name, except the result of such a turn.
    pub fn claims(&self, event: &Event) -> bool {
        let is_spoken_for = self.is_foreign() && self.has_speakers;
        if !is_spoken_for && !self.is_unanswered() {
            return false;
        }

        let is_result = matches!(event.body, Body::Result(_));

        (is_result && self.has_speakers) || protocol::read_streamed(event).is_some()
    }

    /// Whether an event would go on during a hang, and so shows no work.
    ///
    /// An agent that was written for dogwatch sends a `heartbeat` to say that it is at work.
    pub fn is_chatter(&self, body: &Body, streamed: Option<&Streamed>) -> bool {
        let is_idle_talk = match streamed {
            Some(Streamed::Text(_, text)) => text.trim().is_empty(),
            Some(streamed) => *streamed == Streamed::Ping,
            None if matches!(body, Body::Heartbeat) => !self.reports_steps,
            None => matches!(body, Body::Other { .. }),
        };

        is_idle_talk && self.is_foreign()
    }

    /// Whether its output is of pings, which would hide a hang.
    pub fn is_pinging(&self) -> bool {
        self.is_pinging
    }

    /// Whether a word such as `done` ends it. A plain agent may have its own use for that.
    pub fn ends_by_a_word(&self) -> bool {
        self.form != TurnForm::Plain
    }

    /// Whether an event that comes outside any run shows that a turn has begun.
    pub fn is_begun_by(&self, streamed: &Streamed, event: &Event) -> bool {
        match streamed {
            Streamed::Text(_, text) => !text.trim().is_empty(),
            Streamed::Call(_) | Streamed::ToolRequest | Streamed::TurnStart => true,
            // A call can finish after its turn has.
            Streamed::CallResult(result) => !self.calls.awaits(result, event.thread.as_ref()),
            Streamed::Answer(_)
            | Streamed::Message(_)
            | Streamed::Observation(_)
            | Streamed::Error(_)
            | Streamed::SayFailed(_)
            | Streamed::TurnEnd(_)
            | Streamed::ReplyEnd
            | Streamed::Activity
            | Streamed::Ping => false,
        }
    }

    /// Starts afresh, since a run has opened.
    pub fn begin(&mut self) {
        *self = Self {
            form: TurnForm::Plain,
            reports_spend: self.reports_spend,
            reports_steps: self.reports_steps,
            ..Self::default()
        };
    }

    /// Records that our `say` went to a subscription, or to a process that streams.
    pub fn record_prompt(&mut self) {
        if self.form == TurnForm::Plain && self.latest == TurnMoment::Start {
            self.form = TurnForm::Prompted;
        }

        self.latest = TurnMoment::Prompt;
    }

    /// Records that the subscription has connected. What the turn owed may have gone with the last
    /// connection.
    pub fn record_connection(&mut self) {
        if self.is_foreign() && matches!(self.latest, TurnMoment::Prompt | TurnMoment::Work) {
            self.latest = TurnMoment::Reconnection;
        }
    }

    /// Takes the message that its pieces have made, if there were any.
    pub fn take_message(&mut self) -> Option<FoldedText> {
        if self.message.bytes() == 0 {
            return None;
        }

        let next = FoldedText::new(limits::STREAMED_MESSAGE);
        Some(mem::replace(&mut self.message, next))
    }

    /// Takes in an event, and `streamed`, which is what that says in the usual vocabulary.
    pub fn hear(&mut self, event: &Event, streamed: Option<&Streamed>, at: Time) -> TurnNews {
        let mut news = TurnNews::default();

        if ends_message(&event.body, streamed) {
            news.message = self.take_message();
        }

        match streamed {
            Some(streamed) => news.step = self.hear_streamed(streamed, event, at),
            None => self.hear_plain(&event.body),
        }

        news
    }

    /// Takes in a line of the stored log, as a new supervisor reads that back.
    pub fn recall(&mut self, event: &Event, at: Time) {
        let Body::Fact(fact) = &event.body else {
            self.hear(event, protocol::read_streamed(event).as_ref(), at);
            return;
        };

        if let Fact::RunStarted { .. } = **fact {
            self.begin();
        } else if let Fact::Operator {
            did: OperatorAction::Say,
            ..
        } = **fact
        {
            self.record_prompt();
        }
    }

    fn hear_streamed(&mut self, streamed: &Streamed, event: &Event, at: Time) -> Option<Body> {
        let thread = event.thread.as_ref();
        self.has_speakers |= event.extra.contains_key(WRITTEN_AGENT);

        match streamed {
            Streamed::Text(_, text) if text.is_empty() => self.is_pinging = self.is_foreign(),
            Streamed::Text(voice, text) => {
                if *voice == Voice::Speech && thread.is_none() {
                    self.message.push(text);
                }
                if !text.trim().is_empty() {
                    self.record_streaming();
                }
            }
            Streamed::Answer(text) => {
                if thread.is_none() && !self.message.is_repeated_by(text) {
                    self.message.push(text);
                }
                self.record_possible_end();
            }
            Streamed::Call(call) => {
                self.record_streaming();

                let step = self.calls.start(call, thread, at).step();
                return Some(Body::StepStarted(step));
            }
            Streamed::Observation(result) if !self.calls.awaits(result, thread) => {}
            Streamed::CallResult(result) | Streamed::Observation(result) => {
                self.record_streaming();

                let (step, _started_at) = self.calls.finish(result, thread);
                return Some(Body::Step(step));
            }
            Streamed::Message(_) => self.record_message(),
            Streamed::TurnStart => self.record_streaming(),
            Streamed::ToolRequest => {
                self.record_streaming();
                self.awaits_tool = true;
            }
            Streamed::ReplyEnd if self.awaits_tool || self.latest == TurnMoment::Pause => {}
            Streamed::ReplyEnd => self.record_possible_end(),
            Streamed::Ping => self.is_pinging = self.is_foreign(),
            Streamed::Error(_)
            | Streamed::SayFailed(_)
            | Streamed::TurnEnd(_)
            | Streamed::Activity => {}
        }

        None
    }

    fn hear_plain(&mut self, body: &Body) {
        match body {
            Body::Message { .. } => self.record_message(),
            Body::Step(_) | Body::StepStarted(_) => {
                self.reports_steps = true;

                if self.form == TurnForm::Prompted {
                    self.form = TurnForm::Plain;
                }
                self.move_on(TurnMoment::Work);
            }
            Body::Pause(_) if self.form == TurnForm::Streamed => self.move_on(TurnMoment::Pause),
            Body::Spend(_) => {
                self.reports_spend = true;
                self.record_report();
            }
            Body::Pause(_) | Body::Metric(_) | Body::Finding(_) => self.record_report(),
            Body::Heartbeat => self.is_pinging = self.is_chatter(body, None),
            Body::PauseClosed { .. }
            | Body::Budget(_)
            | Body::Stderr { .. }
            | Body::ModelError(_)
            | Body::AgentSession { .. }
            | Body::AgentPlan { .. }
            | Body::ToolServer(_)
            | Body::Result(_)
            | Body::Fact(_)
            | Body::Other { .. } => {}
        }
    }

    fn record_streaming(&mut self) {
        self.form = TurnForm::Streamed;
        self.move_on(TurnMoment::Work);
    }

    /// An agent that only ever sends whole messages has answered with one.
    fn record_message(&mut self) {
        if self.form == TurnForm::Prompted {
            self.move_on(TurnMoment::Answer);
        } else {
            self.move_on(TurnMoment::Work);
        }
    }

    fn record_report(&mut self) {
        if self.form == TurnForm::Prompted && self.latest != TurnMoment::Answer {
            self.move_on(TurnMoment::Acknowledgement);
        }
    }

    fn record_possible_end(&mut self) {
        if self.is_foreign() {
            self.move_on(TurnMoment::Answer);
        }
    }

    fn move_on(&mut self, moment: TurnMoment) {
        self.latest = moment;
        self.is_pinging = false;
        self.awaits_tool = false;
    }
}

/// Whether the pieces of text that follow an event begin another message.
pub fn ends_message(body: &Body, streamed: Option<&Streamed>) -> bool {
    match streamed {
        Some(
            Streamed::Message(_)
            | Streamed::Call(_)
            | Streamed::CallResult(_)
            | Streamed::Observation(_)
            | Streamed::Error(_)
            | Streamed::TurnStart
            | Streamed::TurnEnd(_)
            | Streamed::ReplyEnd,
        ) => true,
        Some(
            Streamed::Text(..)
            | Streamed::Answer(_)
            | Streamed::ToolRequest
            | Streamed::SayFailed(_)
            | Streamed::Activity
            | Streamed::Ping,
        ) => false,
        None => matches!(
            body,
            Body::Message { .. }
                | Body::StepStarted(_)
                | Body::Step(_)
                | Body::Pause(_)
                | Body::Result(_)
        ),
    }
}
