//! A tool call in a feed, cut down to what is shown of it.

use std::hash::{DefaultHasher, Hash, Hasher};

use serde_json::Value;

use super::diff::FeedDiff;
use super::shorten::{self, TEXT_BYTES};
use crate::model::{CallState, PlanStep, PlanStepState, Span, Step, Time, lenient, limits, words};
use crate::protocol::{CallGist, CallKind, CallOutput, CallSubject};

/// Of a command, the feed keeps this much.
const COMMAND_BYTES: usize = 16 << 10;

/// Of the fields of an input, and of the paths of an edit, it keeps this many.
const MOST_FIELDS: usize = 20;

/// What a call did to its agent's plan.
pub enum FeedPlan {
    Listed(Vec<PlanStep>),
    Added,
    Moved(PlanStepState),
    Reworded,
    Removed,
}

/// A field of an input.
pub struct InputField {
    pub name: String,
    pub text: String,
}

pub struct FeedCall {
    pub tool: String,
    pub kind: CallKind,
    pub subject: CallSubject,
    /// The fields of its input that nothing else here shows.
    pub other_fields: Vec<InputField>,
    pub diff: Option<FeedDiff>,
    pub plan: Option<FeedPlan>,
    pub state: CallState,
    /// Of a long one, its start and its end.
    pub output: CallOutput,
    /// When it began or, if it waited for leave, went on. `None` where its start was not seen.
    pub running_since: Option<Time>,
    /// How long it ran from then, once it has ended.
    pub took: Option<Span>,
}

impl FeedCall {
    pub(super) fn started(step: &Step) -> Self {
        let gist = CallGist::of(step);
        let diff = gist.diff();

        let mut other_fields = Vec::new();
        for (name, value) in gist.other_fields.iter().take(MOST_FIELDS) {
            other_fields.push(InputField {
                name: words::clip(name, limits::NAME),
                text: words::clip(&lenient::prose(value), TEXT_BYTES),
            });
        }

        Self {
            tool: words::clip(&step.tool, limits::NAME),
            kind: gist.kind,
            subject: shortened(gist.subject),
            other_fields,
            diff: diff.as_deref().and_then(FeedDiff::of),
            plan: None,
            state: CallState::Running,
            output: CallOutput::default(),
            running_since: None,
            took: None,
        }
    }

    /// A call that stands for a plan which came as an event of its own.
    pub(super) fn of_plan() -> Self {
        Self {
            kind: CallKind::Plan,
            state: CallState::Succeeded,
            ..Self::started(&Step::default())
        }
    }

    /// Takes another input for the same call.
    pub(super) fn take_input(&mut self, input: &Value) {
        let step = Step {
            tool: self.tool.clone(),
            input: input.clone(),
            ..Step::default()
        };

        *self = Self {
            state: self.state,
            ..Self::started(&step)
        };
    }

    /// Takes a diff that says more than its input does.
    pub(super) fn take_diff(&mut self, diff: FeedDiff) {
        // Gemini CLI has only a title for an edit.
        if !matches!(
            self.subject,
            CallSubject::Paths(_) | CallSubject::Command(_)
        ) {
            self.subject = shortened(CallSubject::Paths(diff.paths.clone()));
        }

        self.diff = Some(FeedDiff {
            paths: Vec::new(),
            ..diff
        });
    }

    /// A call that was cancelled stays so, whatever its agent makes of that.
    pub(super) fn end(&mut self, step: &Step, output: &CallOutput) {
        if self.state != CallState::Cancelled {
            self.state = match step.ok {
                Some(false) => CallState::Failed,
                Some(true) | None => CallState::Succeeded,
            };
        }

        self.output = CallOutput {
            text: shorten::start_and_end(&output.text),
            exit_code: output.exit_code,
        };
    }

    /// Whether it runs this command.
    pub(super) fn runs(&self, command: &str) -> bool {
        let command = words::clip(command, COMMAND_BYTES);

        matches!(&self.subject, CallSubject::Command(own) if own.trim() == command.trim())
    }

    pub(super) fn bytes(&self) -> usize {
        let subject = match &self.subject {
            CallSubject::Command(text) | CallSubject::Words(text) => text.len(),
            CallSubject::Paths(paths) => paths.iter().map(String::len).sum(),
            CallSubject::Untold => 0,
        };

        let fields = self.other_fields.iter();
        let fields: usize = fields.map(|it| it.name.len() + it.text.len()).sum();

        let mut plan = 0;
        if let Some(FeedPlan::Listed(steps)) = &self.plan {
            plan = steps.iter().map(|step| step.title.len()).sum();
        }

        let diff = self.diff.as_ref().map_or(0, |diff| diff.text.len());

        subject + fields + plan + diff + self.output.text.len()
    }
}

/// Returns a number by which an input is known again, once the feed has let go of it.
pub fn fingerprint(input: &Value) -> u64 {
    let mut hasher = DefaultHasher::new();
    input.hash(&mut hasher);

    hasher.finish()
}

fn shortened(subject: CallSubject) -> CallSubject {
    match subject {
        CallSubject::Command(command) => CallSubject::Command(words::clip(&command, COMMAND_BYTES)),
        CallSubject::Words(text) => CallSubject::Words(words::clip(&text, COMMAND_BYTES)),
        CallSubject::Paths(paths) => {
            let kept = paths.iter().take(MOST_FIELDS);

            CallSubject::Paths(
                kept.map(|path| words::clip(path, limits::ADDRESS))
                    .collect(),
            )
        }
        CallSubject::Untold => CallSubject::Untold,
    }
}
