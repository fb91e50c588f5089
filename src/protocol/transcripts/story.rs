//! What all logs have in common: turns that begin with a prompt, and end with one result.

use std::mem;

use serde_json::Value;

use crate::model::{Event, Identity, Outcome, Span, ThreadId, Time, limits, words};
use crate::protocol::json::Loose;
use crate::protocol::out::Out;
use crate::protocol::outcome::{interrupted, success};

/// A reply is written in parts. If no more has come after this long, it was its turn's last.
pub const LULL_AFTER_TURN: Span = Span::seconds(2);

/// The start of a first prompt that is kept, to be masked and then shortened to a task.
const TASK_BYTES: usize = 8_192;

/// The events of one log, each dated by its record. Only the main agent has turns.
#[derive(Default)]
pub struct Story {
    out: Out,
    events: Vec<Event>,
    at: Option<Time>,
    thread: Option<ThreadId>,
    turn: LoggedTurn,
    /// When the main agent last did anything, which is when its turn is taken to have ended.
    worked_at: Option<Time>,
    identity: Identity,
}

#[derive(Default)]
enum LoggedTurn {
    #[default]
    Over,
    /// It waits for the model, or for a tool.
    Underway,
    /// It has said this, and the log has not told whether more will come.
    Spoken(String),
    /// It has come out so, unless more follows at once.
    Ending(Box<Outcome>),
}

impl Story {
    /// Dates the events that follow.
    pub fn move_to(&mut self, at: Time) {
        self.date_events();
        self.at = Some(at);
    }

    /// Gives the events that follow to a sub-agent. `None` is the main agent.
    pub fn enter_thread(&mut self, thread: Option<ThreadId>) {
        self.out.enter_thread(thread.clone());
        self.thread = thread;
    }

    pub fn is_in_sub_agent(&self) -> bool {
        self.thread.is_some()
    }

    /// Takes the first folder that the log names, since a shell's `cd` does not move the session.
    pub fn name_folder(&mut self, cwd: &Value) {
        if self.identity.cwd.is_none() {
            self.identity.cwd = cwd
                .non_empty_text()
                .filter(|it| it.len() <= limits::ADDRESS);
        }
    }

    pub fn name_branch(&mut self, branch: &Value) {
        let branch = branch.non_empty_text();

        // Claude Code writes this where there is no branch.
        if let Some(branch) = branch.filter(|it| it != "HEAD" && it.len() <= limits::NAME) {
            self.identity.branch = Some(branch);
        }
    }

    /// Tells of a prompt that begins a turn, and so ends the last one.
    pub fn prompt(&mut self, text: &str) {
        if self.is_in_sub_agent() {
            return;
        }

        self.close_turn();
        self.steer(text);
    }

    /// Tells of a prompt that joins the turn in progress, if there is one.
    pub fn steer(&mut self, text: &str) {
        if self.is_in_sub_agent() {
            return;
        }

        self.lull();
        self.work().events.push(Event::quoting_prompt(text));

        if self.identity.task.is_none() && !text.trim().is_empty() {
            self.identity.task = Some(words::clip(text, TASK_BYTES));
        }
    }

    /// Tells of what the model said.
    pub fn message(&mut self, text: &str) {
        if text.trim().is_empty() {
            return;
        }

        self.work().message(text);

        if !self.is_in_sub_agent() {
            self.turn = LoggedTurn::Spoken(text.to_owned());
        }
    }

    /// Returns where to tell of something that shows the turn to be going on.
    pub fn work(&mut self) -> &mut Out {
        if self.is_in_sub_agent() {
            return &mut self.out;
        }

        if self.at > self.worked_at.map(|at| at + LULL_AFTER_TURN) {
            self.lull();
        }

        self.turn = LoggedTurn::Underway;
        self.worked_at = self.at;

        &mut self.out
    }

    /// Returns where to tell of something that may come in a turn or after it.
    pub fn aside(&mut self) -> &mut Out {
        &mut self.out
    }

    pub fn is_between_turns(&self) -> bool {
        matches!(self.turn, LoggedTurn::Over | LoggedTurn::Ending(_))
    }

    /// Records that the turn has succeeded with its last message, unless more follows at once.
    pub fn may_succeed(&mut self) {
        match &self.turn {
            LoggedTurn::Spoken(text) => self.may_end(success(text)),
            LoggedTurn::Underway => self.may_end(success("")),
            LoggedTurn::Over | LoggedTurn::Ending(_) => {}
        }
    }

    /// Records that the turn has come out so, unless more follows at once.
    pub fn may_end(&mut self, outcome: Outcome) {
        if self.is_in_sub_agent() || matches!(self.turn, LoggedTurn::Over) {
            return;
        }

        self.turn = LoggedTurn::Ending(Box::new(outcome));
        self.worked_at = self.at;
    }

    /// Tells that the turn has come out so.
    pub fn end(&mut self, outcome: Outcome) {
        if !self.is_in_sub_agent() {
            self.may_end(outcome);
            self.lull();
        }
    }

    pub fn awaits_lull(&self) -> bool {
        matches!(self.turn, LoggedTurn::Ending(_))
    }

    /// Ends a turn that waited only to see whether more would follow.
    pub fn lull(&mut self) {
        if self.awaits_lull() {
            self.close_turn();
        }
    }

    /// Ends the turn, however far it had got. One that stopped short of an answer was interrupted.
    pub fn close_turn(&mut self) {
        let outcome = match mem::take(&mut self.turn) {
            LoggedTurn::Over => return,
            LoggedTurn::Underway => interrupted(),
            LoggedTurn::Spoken(text) => success(&text),
            LoggedTurn::Ending(outcome) => *outcome,
        };

        self.date_events();
        self.out.result(outcome);
        self.date_events_at(self.worked_at);
    }

    pub fn take_events(&mut self) -> Vec<Event> {
        self.date_events();

        mem::take(&mut self.events)
    }

    pub fn identity(&self) -> &Identity {
        &self.identity
    }

    pub fn time(&self) -> Option<Time> {
        self.at
    }

    pub fn worked_at(&self) -> Option<Time> {
        self.worked_at
    }

    fn date_events(&mut self) {
        self.date_events_at(self.at);
    }

    fn date_events_at(&mut self, ts: Option<Time>) {
        let undated = self.out.events.drain(..);

        self.events
            .extend(undated.map(|event| Event { ts, ..event }));
    }
}
