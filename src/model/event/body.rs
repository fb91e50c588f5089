//! The types of event.

use serde::Serialize;
use serde_json::Value;

use super::finding::FindingUpdate;
use super::model_error::ModelError;
use super::outcome::Outcome;
use super::question::Question;
use super::reading::Reading;
use super::spend::{BudgetUpdate, Spent};
use super::step::Step;
use super::tool_server::ToolServer;
use crate::model::fact::Fact;
use crate::model::own_plan::PlanStep;
use crate::model::packed;
use crate::model::visitor::TextVisitor;

/// What an event says. Only `protocol` reads one from JSON, since people's JSON needs leniency.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Body {
    /// The agent waits for an answer.
    Pause(Box<Question>),
    /// The agent waits no longer.
    PauseClosed {
        resume_token: Value,
    },
    StepStarted(Step),
    /// A step has ended.
    Step(Step),
    Message {
        text: String,
    },
    Metric(Reading),
    Finding(Box<FindingUpdate>),
    Spend(Spent),
    Budget(BudgetUpdate),
    Stderr {
        text: String,
        #[serde(skip_serializing_if = "Option::is_none")]
        source: Option<String>,
    },
    ModelError(ModelError),
    /// The agent program has named its session.
    AgentSession {
        id: String,
        #[serde(skip_serializing_if = "Option::is_none")]
        model: Option<String>,
    },
    /// The agent's own plan, whole.
    AgentPlan {
        steps: Vec<PlanStep>,
    },
    ToolServer(ToolServer),
    Result(Box<Outcome>),
    Heartbeat,
    /// A line of the supervisor's own.
    #[serde(untagged)]
    Fact(Box<Fact>),
    /// A type that means nothing to us.
    #[serde(untagged)]
    Other {
        #[serde(rename = "type")]
        kind: String,
    },
}

impl Body {
    /// Packs the JSON that it carries tightly.
    pub(super) fn shrink(&mut self) {
        match self {
            Self::Pause(question) => question.shrink(),
            Self::StepStarted(step) | Self::Step(step) => {
                packed::shrink(&mut step.input);
                packed::shrink(&mut step.output);
            }
            Self::Result(outcome) => packed::shrink(&mut outcome.output),
            Self::PauseClosed { .. }
            | Self::Message { .. }
            | Self::Metric(_)
            | Self::Finding(_)
            | Self::Spend(_)
            | Self::Budget(_)
            | Self::Stderr { .. }
            | Self::ModelError(_)
            | Self::AgentSession { .. }
            | Self::AgentPlan { .. }
            | Self::ToolServer(_)
            | Self::Heartbeat
            | Self::Fact(_)
            | Self::Other { .. } => {}
        }
    }

    /// Visits everything that could hold a secret.
    pub(super) fn visit(&mut self, visitor: &dyn TextVisitor) {
        match self {
            Self::Pause(question) => question.visit(visitor),
            Self::StepStarted(step) | Self::Step(step) => step.visit(visitor),
            Self::Message { text } => visitor.text(text),
            Self::ModelError(error) => visitor.text(&mut error.text),
            Self::AgentSession { id, model } => {
                visitor.name(id);
                visitor.optional_text(model);
            }
            Self::AgentPlan { steps } => {
                for step in steps {
                    visitor.text(&mut step.title);
                }
            }
            Self::ToolServer(server) => server.visit(visitor),
            Self::Metric(reading) => visitor.name(&mut reading.name),
            Self::Finding(finding) => finding.visit(visitor),
            Self::Spend(spent) => spent.visit(visitor),
            Self::Budget(budget) => budget.visit(visitor),
            Self::Stderr { text, source } => {
                visitor.text(text);
                visitor.optional_text(source);
            }
            Self::Result(outcome) => outcome.visit(visitor),
            Self::Other { kind } => visitor.text(kind),
            Self::PauseClosed { .. } | Self::Heartbeat | Self::Fact(_) => {}
        }
    }
}
