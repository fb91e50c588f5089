//! What a feed knows of its agent's plan, by which it tells what each change did.

use super::call::{FeedCall, FeedPlan};
use crate::model::{OwnPlan, PlanChange, PlanStep, Time};
use crate::protocol::CallSubject;

/// The plan as the feed's own entries have made it. After a restart that may be only part of it.
#[derive(Default)]
pub struct PlanHistory {
    plan: OwnPlan,
}

impl PlanHistory {
    /// Whether the plan is this list already.
    pub fn is_same_as(&self, steps: &[PlanStep]) -> bool {
        let mut other = OwnPlan::default();
        other.apply(&PlanChange::Replace(steps.to_vec()), Time::UNIX_EPOCH);

        listed(&other) == listed(&self.plan)
    }

    /// Applies the main agent's change, and has its call show that in place of its input.
    pub fn record(&mut self, change: &PlanChange, call: &mut FeedCall) {
        let key = match change {
            PlanChange::Replace(_) => None,
            PlanChange::Add { key, .. }
            | PlanChange::Update { key, .. }
            | PlanChange::Remove { key } => Some(key),
        };
        let title_in = |plan: &OwnPlan| Some(plan.step(key?)?.title.clone());

        let old_title = title_in(&self.plan);
        self.plan.apply(change, Time::UNIX_EPOCH);

        if let Some(title) = title_in(&self.plan).or(old_title) {
            call.subject = CallSubject::Words(title);
            call.other_fields.clear();
        }

        call.output.text.clear();
        call.plan = Some(match change {
            PlanChange::Replace(_) => {
                call.other_fields.clear();
                FeedPlan::Listed(listed(&self.plan))
            }
            PlanChange::Add { .. } => FeedPlan::Added,
            PlanChange::Update { state, .. } => state.map_or(FeedPlan::Reworded, FeedPlan::Moved),
            PlanChange::Remove { .. } => FeedPlan::Removed,
        });
    }
}

fn listed(plan: &OwnPlan) -> Vec<PlanStep> {
    let steps = plan.steps().iter().map(|step| PlanStep {
        title: step.title.clone(),
        state: step.state,
    });

    steps.collect()
}
