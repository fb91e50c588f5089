//! The plan, or list of things to do, that an agent keeps for itself.

use serde::{Deserialize, Serialize};

use super::aliases::Time;
use super::ids::FindingId;
use super::named::named;
use super::states::FindingState;
use super::{limits, words};

named! {
    /// How far an agent says that it is with a step of its plan.
    #[derive(Default)]
    PlanStepState {
        #[default]
        Queued = "queued",
        Running = "running",
        Done = "done",
    }
}

impl From<PlanStepState> for FindingState {
    fn from(state: PlanStepState) -> Self {
        match state {
            PlanStepState::Queued => Self::Queued,
            PlanStepState::Running => Self::Running,
            PlanStepState::Done => Self::Done,
        }
    }
}

/// One step, as its agent lists it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PlanStep {
    pub title: String,
    #[serde(default)]
    pub state: PlanStepState,
}

/// What an agent does to its plan. A `key` is its own name for a step.
#[derive(Clone, Debug, PartialEq)]
pub enum PlanChange {
    Replace(Vec<PlanStep>),
    Add {
        key: String,
        title: String,
    },
    Update {
        key: String,
        title: Option<String>,
        state: Option<PlanStepState>,
    },
    Remove {
        key: String,
    },
}

/// A step, and what we have seen of it.
#[derive(Clone, Debug, PartialEq)]
pub struct KeptPlanStep {
    /// Its agent's name for it, or else its place in the list, from 1.
    pub key: String,
    pub title: String,
    pub state: PlanStepState,
    pub added_at: Time,
    pub done_at: Option<Time>,
}

impl KeptPlanStep {
    /// Returns its id among its agent's findings.
    pub fn finding_id(&self) -> FindingId {
        format!("plan-{}", self.key).into()
    }

    fn new(key: &str, title: &str, at: Time) -> Self {
        Self {
            key: words::clip(key, limits::NAME),
            title: words::line(title, limits::PLAN_TITLE),
            state: PlanStepState::Queued,
            added_at: at,
            done_at: None,
        }
    }

    fn move_to(&mut self, state: PlanStepState, at: Time) {
        self.state = state;

        if state == PlanStepState::Done {
            self.done_at.get_or_insert(at);
        } else {
            self.done_at = None;
        }
    }
}

/// A bounded number of steps, in their agent's order. They are only its word, so no verdict reads them.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct OwnPlan {
    steps: Vec<KeptPlanStep>,
}

impl From<Vec<KeptPlanStep>> for OwnPlan {
    fn from(steps: Vec<KeptPlanStep>) -> Self {
        Self { steps }
    }
}

impl OwnPlan {
    pub fn steps(&self) -> &[KeptPlanStep] {
        &self.steps
    }

    pub fn step(&self, key: &str) -> Option<&KeptPlanStep> {
        self.steps.iter().find(|step| step.key == key)
    }

    pub fn apply(&mut self, change: &PlanChange, at: Time) {
        match change {
            PlanChange::Replace(steps) => self.replace(steps, at),
            PlanChange::Add { key, title } => self.add(KeptPlanStep::new(key, title, at)),
            PlanChange::Update { key, title, state } => {
                let Some(step) = self.steps.iter_mut().find(|step| step.key == *key) else {
                    return;
                };

                if let Some(title) = title {
                    step.title = words::line(title, limits::PLAN_TITLE);
                }
                if let Some(state) = state {
                    step.move_to(*state, at);
                }
            }
            PlanChange::Remove { key } => self.steps.retain(|step| step.key != *key),
        }
    }

    /// A step whose words were in the old list keeps its times.
    fn replace(&mut self, listed: &[PlanStep], at: Time) {
        let old = std::mem::take(&mut self.steps);

        for (place, step) in listed.iter().take(limits::PLAN_STEPS).enumerate() {
            let mut kept = KeptPlanStep::new(&(place + 1).to_string(), &step.title, at);

            if let Some(known) = old.iter().find(|known| known.title == kept.title) {
                kept.added_at = known.added_at;
                kept.done_at = known.done_at;
            }

            kept.move_to(step.state, at);
            self.steps.push(kept);
        }
    }

    /// A full plan gives up its first step that is done, or else its first.
    fn add(&mut self, step: KeptPlanStep) {
        self.steps.retain(|known| known.key != step.key);

        if self.steps.len() >= limits::PLAN_STEPS {
            let is_done = |known: &KeptPlanStep| known.state == PlanStepState::Done;
            let place = self.steps.iter().position(is_done).unwrap_or(0);

            self.steps.remove(place);
        }

        self.steps.push(step);
    }
}
