//! What is known of a run while it lasts.

use crate::engine::jump::Jump;
use crate::model::{
    Calendar, HoldupKind, ModelError, Outcome, RunId, Span, Step, Time, lenient, words,
};

/// Of a step's input, this much names the step.
const STEP_INPUT_BYTES: usize = 60;

/// An agent's own wait before a retry is believed up to this.
pub const LONGEST_RETRY_DELAY: Span = Span::days(7);

/// What a run was last seen doing.
#[derive(Clone, Debug, PartialEq)]
pub enum LastActivity {
    /// A conversation that has not been given its first prompt.
    Unprompted,
    Started,
    InTool {
        step: String,
        since: Time,
    },
    AfterTool {
        step: String,
        since: Time,
    },
    Replied,
    /// Its turn is over, and its process goes on.
    BetweenTurns,
}

/// What an agent has said of its next try at a request that failed.
#[derive(Clone, Copy)]
enum Retry {
    /// Its provider refused, and it will try again at this time.
    Due(Time),
    /// Its provider refused at this time, and it did not say how long it would wait.
    WaitingSince(Time),
    /// The error was no refusal.
    Plain,
}

/// An error that an agent has reported in its run, and that no step has followed.
#[derive(Clone, Debug, PartialEq)]
pub struct StandingError {
    pub text: String,
    pub at: Time,
}

/// A run that has not ended.
pub struct OpenRun {
    id: RunId,
    started_at: Time,
    heard_at: Time,
    worked_at: Time,
    last_activity: LastActivity,
    /// Its result, without the output.
    outcome: Option<Outcome>,
    is_ended_by_log: bool,
    has_used_a_tool: bool,
    has_edited_a_file: bool,
    /// The question with which its result ended.
    question: Option<String>,
    /// The model refused its latest request, and the agent is trying again by itself.
    retry: Option<Retry>,
    /// A model has worked for it, so it was not free.
    has_used_a_model: bool,
    error: Option<StandingError>,
}

impl OpenRun {
    pub(super) fn new(id: RunId, started_at: Time) -> Self {
        Self {
            id,
            started_at,
            heard_at: started_at,
            worked_at: started_at,
            last_activity: LastActivity::Started,
            outcome: None,
            is_ended_by_log: false,
            has_used_a_tool: false,
            has_edited_a_file: false,
            question: None,
            retry: None,
            has_used_a_model: false,
            error: None,
        }
    }

    pub fn id(&self) -> RunId {
        self.id
    }

    pub fn started_at(&self) -> Time {
        self.started_at
    }

    /// When anything last came from it, be that only a ping or a line of stderr.
    pub fn heard_at(&self) -> Time {
        self.heard_at
    }

    /// When it last showed that it was working.
    pub fn worked_at(&self) -> Time {
        self.worked_at
    }

    pub fn last_activity(&self) -> &LastActivity {
        &self.last_activity
    }

    pub fn outcome(&self) -> Option<&Outcome> {
        self.outcome.as_ref()
    }

    /// Whether it has its prompt, and owes a result.
    pub fn is_underway(&self) -> bool {
        self.outcome.is_none() && self.last_activity != LastActivity::Unprompted
    }

    pub fn is_between_turns(&self) -> bool {
        self.last_activity == LastActivity::BetweenTurns
    }

    /// Whether a replayed log will say when it ends, so that its result does not end it.
    pub fn is_ended_by_log(&self) -> bool {
        self.is_ended_by_log
    }

    pub fn has_used_a_tool(&self) -> bool {
        self.has_used_a_tool
    }

    pub fn has_edited_a_file(&self) -> bool {
        self.has_edited_a_file
    }

    pub fn question(&self) -> Option<&str> {
        self.question.as_deref()
    }

    pub fn error(&self) -> Option<&StandingError> {
        self.error.as_ref()
    }

    /// The result that its error gives it, if it ends now.
    pub fn failure_by_error(&self) -> Option<Outcome> {
        Some(Outcome {
            summary: Some(self.error()?.text.clone()),
            ..Outcome::default()
        })
    }

    pub fn is_retrying(&self) -> bool {
        self.retry.is_some()
    }

    /// Whether it is in a wait of its own, whose length it has not told, and has done nothing since.
    pub fn is_waiting_to_retry(&self) -> bool {
        let Some(Retry::WaitingSince(since)) = self.retry else {
            return false;
        };

        self.outcome.is_none() && since >= self.worked_at
    }

    /// When it said that it would try its provider again.
    pub fn retry_due(&self) -> Option<Time> {
        match self.retry? {
            Retry::Due(at) => Some(at),
            Retry::WaitingSince(_) | Retry::Plain => None,
        }
    }

    pub fn has_used_a_model(&self) -> bool {
        self.has_used_a_model
    }

    pub fn record_use_of_model(&mut self) {
        self.has_used_a_model = true;
    }

    /// A sentence on what it was last seen doing.
    pub fn describe_last_step(&self, calendar: &Calendar, now: Time) -> String {
        let clock = |at: &Time| calendar.clock(*at, now);

        match &self.last_activity {
            LastActivity::InTool { step, since } => {
                format!("`{step}` has been running since {}.", clock(since))
            }
            LastActivity::AfterTool { step, since } => format!(
                "There has been no model reply since the tool result of `{step}` at {}.",
                clock(since)
            ),
            LastActivity::Unprompted
            | LastActivity::Started
            | LastActivity::Replied
            | LastActivity::BetweenTurns => {
                format!("It was last at work at {}.", clock(&self.worked_at))
            }
        }
    }

    pub fn record_activity(&mut self, at: Time) {
        self.heard_at = self.heard_at.max(at);
    }

    pub fn record_work(&mut self, at: Time) {
        self.worked_at = self.worked_at.max(at);
    }

    /// Counts its silence from now, since it has only just been let go on.
    pub fn restart_silence(&mut self, now: Time) {
        self.heard_at = now;
        self.worked_at = now;
    }

    pub fn await_prompt(&mut self) {
        self.last_activity = LastActivity::Unprompted;
    }

    pub fn record_end_of_turn(&mut self) {
        self.last_activity = LastActivity::BetweenTurns;
    }

    /// Records that the operator has said something. If it waited for that, its work begins.
    pub fn record_prompt(&mut self, now: Time) {
        if matches!(
            self.last_activity,
            LastActivity::Unprompted | LastActivity::BetweenTurns
        ) {
            self.last_activity = LastActivity::Started;
            self.restart_silence(now);
        }
    }

    pub fn record_model_error(&mut self, error: &ModelError, at: Time) {
        let is_refusal = error.fault.and_then(HoldupKind::of).is_some();

        self.retry = Some(match error.retry_after.map(lenient::seconds) {
            _ if !is_refusal => Retry::Plain,
            Some(delay) => Retry::Due(at + delay.min(LONGEST_RETRY_DELAY)),
            None => Retry::WaitingSince(at),
        });
    }

    pub fn record_reply(&mut self) {
        self.retry = None;
        self.last_activity = LastActivity::Replied;
    }

    pub fn record_step_start(&mut self, step: &Step, at: Time) {
        self.has_used_a_tool = true;
        self.retry = None;
        self.last_activity = LastActivity::InTool {
            step: name_of(step),
            since: at,
        };
    }

    pub fn record_step(&mut self, step: &Step, at: Time) {
        self.has_edited_a_file |= step.has_edited_a_file();
        self.has_used_a_tool = true;
        self.retry = None;
        self.last_activity = LastActivity::AfterTool {
            step: name_of(step),
            since: at,
        };
    }

    pub fn set_outcome(&mut self, outcome: Outcome) {
        self.outcome = Some(outcome);
        self.error = None;
    }

    pub(super) fn follow_clock(&mut self, jump: Jump) {
        jump.follow([
            &mut self.started_at,
            &mut self.heard_at,
            &mut self.worked_at,
        ]);
        jump.follow(self.error.as_mut().map(|error| &mut error.at));

        if let Some(Retry::Due(at) | Retry::WaitingSince(at)) = &mut self.retry {
            jump.follow([at]);
        }
        if let LastActivity::InTool { since, .. } | LastActivity::AfterTool { since, .. } =
            &mut self.last_activity
        {
            jump.follow([since]);
        }
    }

    pub(super) fn set_error(&mut self, error: Option<StandingError>) {
        self.error = error;
    }

    pub(super) fn set_question(&mut self, question: Option<String>) {
        self.question = question;
    }

    pub(super) fn leave_end_to_log(&mut self) {
        self.is_ended_by_log = true;
    }
}

/// The step's tool, and how its command or input begins.
fn name_of(step: &Step) -> String {
    let input = step.input.get("command").unwrap_or(&step.input);
    let input = match input.as_str() {
        Some(text) => words::line(text, STEP_INPUT_BYTES),
        None => words::line(&lenient::prose(input), STEP_INPUT_BYTES),
    };

    [step.tool.as_str(), &input].join(" ").trim().to_owned()
}
