//! The `finding` event.

use serde::{Deserialize, Serialize};

use crate::model::aliases::Object;
use crate::model::amount::{Amount, Spend};
use crate::model::states::FindingState;
use crate::model::visitor::{MASK, TextVisitor};

/// The action of a finding that comes from a task file.
pub const TASK: &str = "task";

/// The action of a finding that is a step of its agent's own plan.
pub const PLAN: &str = "plan";

/// The metric that is counted from a task file, and that each of its tasks `moves`.
pub const TASKS_DONE: &str = "tasks done";

/// Returns whether a finding with these fields comes from a task file. A log says no more than this.
pub fn is_of_task(action: Option<&str>, moves: Option<&str>) -> bool {
    action == Some(TASK) && moves == Some(TASKS_DONE)
}

/// A new finding, or news of one that is known.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct FindingUpdate {
    pub id: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub action: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub target: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub priority: Option<Amount>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cost: Option<Cost>,
    /// The budget that its cost is held against.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub budget: Option<String>,
    /// The metric that its success should move.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub moves: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub state: Option<FindingState>,
}

impl FindingUpdate {
    /// Returns whether it comes from a task file.
    pub fn is_task(&self) -> bool {
        is_of_task(self.action.as_deref(), self.moves.as_deref())
    }

    /// Visits everything that could hold a secret.
    pub(super) fn visit(&mut self, visitor: &dyn TextVisitor) {
        visitor.name(&mut self.id);
        visitor.optional_text(&mut self.action);
        visitor.optional_text(&mut self.target);
        visitor.optional_text(&mut self.title);
        visitor.optional_text(&mut self.budget);
        visitor.optional_text(&mut self.moves);

        if let Some(Cost::ByUnit(amounts)) = &mut self.cost {
            for (mut unit, amount) in std::mem::take(amounts) {
                visitor.text(&mut unit);
                amounts.insert(unit, amount);
            }
        }
    }
}

/// What a finding's action is told of it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct FindingText {
    pub id: String,
    pub target: Option<String>,
    pub title: Option<String>,
    /// The scanner's other fields.
    pub extra: Object,
}

impl FindingText {
    /// Returns whether a finding with this id and target cannot be acted on as it is shown.
    pub fn holds_mask(id: &str, target: Option<&str>) -> bool {
        id.contains(MASK) || target.is_some_and(|target| target.contains(MASK))
    }
}

/// What a finding's action costs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Cost {
    /// A number in the unit of whichever budget it is held against.
    Bare(Amount),
    ByUnit(Spend),
}

impl Cost {
    /// Returns the cost to a budget that is kept in `unit`, if it is known.
    pub fn in_unit(&self, unit: &str) -> Option<Amount> {
        match self {
            Self::Bare(amount) => Some(*amount),
            Self::ByUnit(spend) => spend.get(unit).copied(),
        }
    }
}
