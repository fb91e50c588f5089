//! When the work for a prompt is over.
//!
//! A `result` ends only a turn. Another follows when a background sub-agent ends, or when a prompt
//! came too late to join the last one. So a result is held until nothing more is to come.

use std::mem;

use serde_json::Value;

use super::tasks::Tasks;
use crate::model::{Fault, Outcome};
use crate::protocol::in_flight::InFlight;
use crate::protocol::outcome::interrupted;

#[derive(Default)]
pub struct PromptWork {
    phase: WorkPhase,
    /// Claude says that it is not idle. An older one never says.
    is_busy: bool,
    tasks: Tasks,
    /// The prompts that we have added to the work, and that Claude has not been seen to take up.
    unread: InFlight<()>,
    /// The prompt that began the work, until Claude has begun a turn with it.
    unbegun: Option<Value>,
    /// We interrupted it with more than the turn in hand still to do.
    is_cut_short: bool,
}

#[derive(Default)]
enum WorkPhase {
    #[default]
    NoWork,
    InTurn {
        earlier: Option<Outcome>,
    },
    AfterTurn(Outcome),
}

/// What is still to come.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Outlook {
    More,
    /// Perhaps a turn. Claude would begin it at once, so a lull shows that there is none.
    PerhapsMore,
    Nothing,
}

impl PromptWork {
    pub fn tasks_mut(&mut self) -> &mut Tasks {
        &mut self.tasks
    }

    /// Records that we have sent the prompt with this id.
    pub fn prompted(&mut self, id: &Value) {
        match self.phase {
            WorkPhase::NoWork => {
                self.phase = WorkPhase::InTurn { earlier: None };
                self.unbegun = Some(id.clone());
            }
            WorkPhase::InTurn { .. } | WorkPhase::AfterTurn(_) => self.unread.insert(id, ()),
        }
    }

    /// Records that a prompt has left Claude's queue.
    pub fn prompt_taken(&mut self, id: &Value) {
        self.unbegun.take_if(|first| first == id);

        let was_unread = self.unread.remove(id).is_some();

        if was_unread {
            self.enter_turn();
        }
    }

    /// Records that a prompt has had its turn, or will get none.
    pub fn prompt_closed(&mut self, id: &Value) {
        self.unread.remove(id);
    }

    /// Records that an interrupt has taken a prompt out of the queue. If it was the first, no result comes.
    pub fn prompt_cancelled(&mut self, id: &Value) {
        self.prompt_closed(id);

        if self.unbegun.take_if(|first| first == id).is_some() {
            self.end_turn(interrupted());
        }
    }

    /// Records that the main agent is in a turn.
    pub fn enter_turn(&mut self) {
        self.unbegun = None;

        let earlier = match mem::take(&mut self.phase) {
            WorkPhase::NoWork => None,
            WorkPhase::InTurn { earlier } => earlier,
            WorkPhase::AfterTurn(outcome) => {
                // A new turn takes up all that was queued.
                self.unread.take_all();
                self.tasks.clear_news();

                Some(outcome)
            }
        };

        self.phase = WorkPhase::InTurn { earlier };
    }

    /// Holds the outcome of a turn. The last turn's stands for the work, unless it said nothing.
    pub fn end_turn(&mut self, outcome: Outcome) {
        self.unbegun = None;

        let earlier = match mem::take(&mut self.phase) {
            WorkPhase::NoWork => None,
            WorkPhase::InTurn { earlier } => earlier,
            WorkPhase::AfterTurn(earlier) => Some(earlier),
        };
        let is_blank = outcome.ok && outcome.summary.is_none();

        // The main agent has heard of it, or will in a turn of its own.
        self.tasks.take_casualty();

        self.phase = match earlier {
            Some(earlier) if is_blank => WorkPhase::AfterTurn(earlier),
            Some(_) | None => WorkPhase::AfterTurn(outcome),
        };
    }

    /// Takes the `state` of a `session_state_changed` frame.
    pub fn state_changed(&mut self, state: &str) {
        self.is_busy = state != "idle";

        if self.is_busy {
            return;
        }

        self.tasks.clear_news();

        if let WorkPhase::InTurn { earlier } = &mut self.phase
            && let Some(outcome) = earlier.take()
        {
            self.phase = WorkPhase::AfterTurn(outcome);
        }
    }

    /// Records that we have told Claude to stop, which ends its sub-agents and empties its queue.
    pub fn interrupt(&mut self) {
        let has_more_to_do = match &self.phase {
            WorkPhase::NoWork => return,
            WorkPhase::InTurn { earlier: Some(_) } => true,
            WorkPhase::InTurn { earlier: None } | WorkPhase::AfterTurn(_) => {
                self.tasks.is_any_live() || !self.unread.is_empty()
            }
        };

        self.is_cut_short |= has_more_to_do;
    }

    pub fn outlook(&self) -> Outlook {
        let WorkPhase::AfterTurn(outcome) = &self.phase else {
            return Outlook::More;
        };

        if matches!(outcome.fault, Some(Fault::Budget | Fault::Interrupted)) {
            Outlook::Nothing
        } else if self.is_busy {
            Outlook::More
        } else if self.is_cut_short {
            Outlook::Nothing
        } else if self.tasks.is_any_live() {
            Outlook::More
        } else if self.tasks.has_news() || !self.unread.is_empty() {
            Outlook::PerhapsMore
        } else {
            Outlook::Nothing
        }
    }

    /// Whether it has succeeded, and only a background command could still start a turn.
    pub fn leaves_commands_running(&self) -> bool {
        let has_succeeded = matches!(&self.phase, WorkPhase::AfterTurn(outcome) if outcome.ok);

        has_succeeded && self.outlook() == Outlook::Nothing && self.tasks.is_any_command_live()
    }

    /// Whether the outcome that is held is true of the work, were Claude to end now. A success is
    /// not, with sub-agents still running.
    pub fn can_end_here(&self) -> bool {
        match &self.phase {
            WorkPhase::NoWork | WorkPhase::InTurn { .. } => false,
            WorkPhase::AfterTurn(outcome) => !outcome.ok || !self.tasks.is_any_live(),
        }
    }

    /// Ends the work, and returns its outcome. In mid-turn it does nothing.
    pub fn finish(&mut self) -> Option<Outcome> {
        let WorkPhase::AfterTurn(outcome) = &mut self.phase else {
            return None;
        };
        let outcome = mem::take(outcome);
        let was_cut_short = mem::take(&mut self.is_cut_short);
        let casualty = self.tasks.take_casualty();

        self.phase = WorkPhase::NoWork;
        self.unread.take_all();
        self.tasks.clear_news();

        if !outcome.ok {
            Some(outcome)
        } else if was_cut_short {
            Some(interrupted())
        } else {
            casualty.or(Some(outcome))
        }
    }
}
