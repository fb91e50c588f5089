//! Puts a prompt to the operator, for as long as Claude Code waits on it.

use std::path::PathBuf;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use serde_json::Value;

use super::memory;
use super::reporter::Reporter;
use super::sessions::Visit;
use super::terminal::Terminal;
use crate::api::PauseEntry;
use crate::cli::commands::ask::{self, DeliveredWhen};
use crate::cli::error::{CommandError, CommandResult};
use crate::cli::output;
use crate::cli::places::Places;
use crate::model::{AgentName, Body, Question, packed};
use crate::probe::{self, Workplace};
use crate::protocol::hook::{self, HookCall, PermissionPrompt};

/// How often we look whether the terminal has answered.
const LOOK_EVERY: Duration = Duration::from_millis(100);

/// How long a call that the terminal allowed has to finish and withdraw its own pause, so that a
/// quick one has had its effect by then.
const TIME_TO_FINISH: Duration = Duration::from_secs(3);

/// A call of the hook that holds a prompt.
pub struct Decider<'a> {
    pub places: &'a Places,
    pub call: &'a HookCall,
    pub visit: &'a Visit,
    pub pid: Option<u32>,
}

/// The operator's decision on a whole prompt.
struct Decided {
    reply: Value,
    /// The pauses whose resumes are in the reply. A cancel has none.
    resumed: Vec<PauseEntry>,
    /// The pauses whose resumes came to nothing, because a later question was cancelled.
    unused: Vec<Value>,
    /// A note for which the reply has no room.
    note: Option<String>,
}

impl Decider<'_> {
    /// Prints the operator's decision. If there is none, or the terminal's comes first, it withdraws
    /// the pauses.
    ///
    /// A resume is delivered once it is printed. A cancel is left for a later call to confirm.
    pub fn decide(&self, prompt: PermissionPrompt) -> CommandResult {
        let agent = &self.visit.agent;
        let tokens = prompt.tokens();

        let Some(decided) = self.wait(prompt) else {
            return Reporter::connect(self.places)?.withdraw(agent, tokens);
        };

        if let Some(note) = &decided.note {
            self.keep_note(note);
        }

        if output::json_line(&packed::text(&hook::decision(&decided.reply))).is_err() {
            return Reporter::connect(self.places)?.withdraw(agent, tokens);
        }

        let mut reporter = Reporter::connect(self.places)?;
        for pause in &decided.resumed {
            reporter.confirm_delivery(pause)?;
        }

        reporter.withdraw(agent, decided.unused)
    }

    /// Waits for the operator on another thread, which ends with the process, and watches the
    /// terminal on this one.
    fn wait(&self, prompt: PermissionPrompt) -> Option<Decided> {
        let trail = self.visit.trail.as_ref();
        let mut terminal = Terminal::new(self.pid, trail, self.call.transcripts());

        let (sender, receiver) = mpsc::channel();
        let places = self.places.clone();
        let agent = self.visit.agent.clone();
        let cwd = self.call.cwd().to_owned();
        let project = self.visit.project.clone();

        let asking = move || {
            let mut questions = prompt.questions(&cwd);
            for question in &mut questions {
                show_edits(question, &project, &places);
            }

            let _ = sender.send(ask_operator(&places, &agent, prompt, questions));
        };
        thread::Builder::new().spawn(asking).ok()?;

        loop {
            let received = receiver.recv_timeout(LOOK_EVERY);
            if terminal.has_moved_on() {
                // Whatever comes in this time comes too late.
                if matches!(received, Err(RecvTimeoutError::Timeout)) {
                    let _ = receiver.recv_timeout(TIME_TO_FINISH);
                }

                return None;
            }

            match received {
                Ok(decided) => return decided,
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return None,
            }
        }
    }

    /// Keeps a note for the call of the hook that follows the tool, or says that it could not.
    fn keep_note(&self, note: &str) {
        let tool = self.call.tool();
        let text = format!("The user allowed your {tool} call, with this note: {note}");

        let kept = memory::update(&self.places.state, |it| it.keep_note(self.call, text));

        if let Err(error) = kept.stored
            && let Ok(mut reporter) = Reporter::connect(self.places)
        {
            let text =
                format!("The operator's note was not passed on: it cannot be kept ({error})");
            let _ = reporter.emit(&self.visit.agent, [Body::Message { text }.into()]);
        }
    }
}

/// Draws a question's edits, if it has any, against their files. `project` is the session's folder.
fn show_edits(question: &mut Question, project: &str, places: &Places) {
    let call = question.tool_call.as_ref();
    if call.is_none_or(|call| call.undrawn_edits.is_empty()) {
        return;
    }

    let workplace = Workplace::Here {
        folder: Some(PathBuf::from(project)).filter(|folder| folder.is_absolute()),
        guarded: probe::guarded_places(&places.config_or_default(), &places.state, &places.env),
    };

    probe::show_edits(question, &workplace);
}

/// Raises the prompt's pauses one after another. Returns `None` if one closes with no answer.
fn ask_operator(
    places: &Places,
    agent: &AgentName,
    mut prompt: PermissionPrompt,
    questions: Vec<Question>,
) -> Option<Decided> {
    let mut earlier: Vec<PauseEntry> = Vec::new();

    for question in questions {
        let when = DeliveredWhen::Confirmed;
        let raised = ask::raise_and_wait(places, agent.clone(), &question, when);
        let closed = raised.inspect_err(warn_of_refusal).ok()?;
        let answer = closed.answer?;

        let Some(reply) = prompt.answer(&question.resume_token, &answer) else {
            earlier.push(closed.pause);
            continue;
        };

        let mut decided = Decided {
            reply,
            resumed: Vec::new(),
            unused: Vec::new(),
            note: None,
        };

        if !answer.resumes() {
            decided.unused = earlier.into_iter().map(|it| it.resume_token).collect();
            return Some(decided);
        }

        decided.resumed = earlier;
        decided.resumed.push(closed.pause);
        if !prompt.carries_notes() {
            decided.note = answer.note;
        }

        return Some(decided);
    }

    None
}

fn warn_of_refusal(error: &CommandError) {
    if let Some(problem) = error.problem() {
        output::warn(format!(
            "the permission request is left to the terminal: {problem}"
        ));
    }
}
