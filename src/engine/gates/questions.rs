//! What each gate asks the operator. These words are stored with its pause.

use std::path::Path;

use serde_json::Value;

use super::table::spec;
use crate::engine::mask::Mask;
use crate::model::{FindingId, Gate, Question, Span, limits, words};

/// Of a gate's detail this much is kept, so that even escaped as JSON it fits in a pause.
const DETAIL_BYTES: usize = limits::PAUSE / 8;

/// A gate that is to be raised. Its message goes on from the agent's name.
pub struct GateQuestion {
    gate: Gate,
    message: String,
    detail: String,
}

impl GateQuestion {
    /// `job` names the work, and `plan` says what it runs and costs.
    pub fn approval(job: &str, cwd: &Path, plan: String) -> Self {
        Self {
            gate: Gate::Approval,
            message: format!("wants to start {job}, in {}:", cwd.display()),
            detail: plan,
        }
    }

    pub fn changed_pins(job: &str, diff: String) -> Self {
        Self {
            gate: Gate::Pin,
            message: format!(
                "has a pinned file that changed. Resume pins it anew and starts {job}."
            ),
            detail: diff,
        }
    }

    /// The agent's own runs keep failing. `last` is how the last one ended.
    pub fn failed_runs(count: u32, last: Option<&str>) -> Self {
        Self::failures(count, last, "stops it")
    }

    /// The actions of the agent's queue keep failing.
    pub fn failed_actions(count: u32, last: Option<&str>) -> Self {
        Self::failures(count, last, "skips the action that failed")
    }

    fn failures(count: u32, last: Option<&str>, cancel: &str) -> Self {
        let last = match last {
            Some(what) => format!("The last run {what}\n"),
            None => String::new(),
        };

        Self {
            gate: Gate::Failures,
            message: format!("has failed {} in a row.", words::count(count, "time")),
            detail: format!("{last}Resume tries again now. Cancel {cancel}."),
        }
    }

    pub fn overtime(running_time: Span, last_step: &str) -> Self {
        Self {
            gate: Gate::Time,
            message: format!("has been running for {}.", words::age(running_time)),
            detail: frozen_run(last_step),
        }
    }

    pub fn step_loop(evidence: &str, last_step: &str) -> Self {
        Self {
            gate: Gate::Loop,
            message: format!("is going round in circles. {evidence}"),
            detail: frozen_run(last_step),
        }
    }

    pub fn cut_off(finding: &FindingId, action: &str) -> Self {
        let detail = "It may have done part of its work. Resume runs it again; cancel skips it.\n\
                      Set idempotent = true on the action to have it queued again unasked.";

        Self {
            gate: Gate::CutOff(finding.clone()),
            message: format!("had {action} for {finding} cut off by a crash."),
            detail: detail.to_owned(),
        }
    }

    pub fn gate(&self) -> &Gate {
        &self.gate
    }

    /// The question as any agent might have asked it.
    pub fn into_question(self, mask: &Mask) -> Question {
        Question {
            resume_token: token_of(&self.gate),
            reason: Some(spec(&self.gate).reason.to_owned()),
            message: Some(mask.hide(self.message)),
            detail: Some(words::clip(&mask.hide(self.detail), DETAIL_BYTES)),
            ..Question::default()
        }
    }
}

/// The resume token of a gate's pause. In a log it is all that tells which gate that was.
pub fn token_of(gate: &Gate) -> Value {
    let mut token = format!("dogwatch:{}", spec(gate).reason);

    if let Gate::CutOff(finding) = gate {
        token = format!("{token}:{finding}");
    }

    token.into()
}

fn frozen_run(last_step: &str) -> String {
    format!("{last_step}\nResume lets it go on. Cancel ends the run.")
}
