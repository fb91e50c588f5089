//! Writes down what comes out of a conversation, a line for each thing that matters.

use std::mem;

use serde_json::Value;

use crate::model::{Amount, Body, Question, Spend, Spent, lenient, words};
use crate::protocol::Out;

const EXCERPT_BYTES: usize = 70;

#[derive(Default)]
pub struct Trace {
    pub lines: Vec<String>,
    /// Pauses that have been neither answered nor withdrawn.
    pub open: Vec<Question>,
    pub spend: Spend,
    /// The guessed tokens in `spend` that the run's next count replaces.
    guessed: Amount,
    /// Every frame that the adapter has sent.
    pub sent: Vec<Value>,
}

impl Trace {
    /// Takes the events and frames in `out`. No line may have been skipped.
    pub fn take(&mut self, out: &mut Out) {
        assert_eq!(out.skipped, []);

        for event in mem::take(&mut out.events) {
            if let Some(line) = self.describe(&event.body) {
                self.lines.push(line);
            }

            self.apply(event.body);
        }

        self.sent.append(&mut out.sends);
    }

    /// Returns the whole trace, under a heading with `name` and all that was spent.
    pub fn finish(self, name: &str) -> String {
        let spend: Vec<String> = self
            .spend
            .iter()
            .map(|(unit, amount)| format!("{amount} {unit}"))
            .collect();

        let mut text = format!("{name}: [{}]\n", spend.join(", "));
        for line in &self.lines {
            text += &format!("  {line}\n");
        }

        text
    }

    fn apply(&mut self, body: Body) {
        if let Body::Spend(spent) = body {
            self.book(spent);
        } else if let Body::Pause(question) = body {
            self.open.push(*question);
        } else if let Body::PauseClosed { resume_token } = body {
            self.open.retain(|open| open.resume_token != resume_token);
        } else if let Body::Result(_) = body {
            self.guessed = Amount::ZERO;
        }
    }

    fn book(&mut self, spent: Spent) {
        let mut amount = spent.amount;

        if spent.tokens.is_some() && spent.estimated {
            self.guessed += amount;
        } else if spent.tokens.is_some() {
            amount = amount - mem::take(&mut self.guessed);
        }

        *self.spend.entry(spent.unit).or_default() += amount;
    }

    fn is_open(&self, token: &Value) -> bool {
        self.open.iter().any(|open| open.resume_token == *token)
    }

    fn describe(&self, body: &Body) -> Option<String> {
        let line = match body {
            Body::Pause(question) => {
                let message = question.message.as_deref().unwrap();
                let detail = question.detail.as_deref().unwrap_or_default();
                let card = excerpt(&format!("{message} {detail}"));

                format!("pause {card} {:?}", question.options)
            }
            Body::PauseClosed { resume_token } if self.is_open(resume_token) => "withdrawn".into(),
            Body::Step(step) => {
                let output = excerpt(&lenient::prose(&step.output));

                format!("step {} ok={:?} {output}", step.tool, step.ok)
            }
            Body::Result(outcome) => {
                let summary = excerpt(outcome.summary.as_deref().unwrap_or_default());

                format!(
                    "result ok={} {:?} {:?} {summary}",
                    outcome.ok, outcome.fault, outcome.denied
                )
            }
            Body::ModelError(error) => format!("model error {:?}", error.fault),
            Body::ToolServer(server) => format!("tool server {} {}", server.name, server.state),
            Body::Budget(budget) => {
                let used = budget.used.map(|used| used.to_string());

                format!("budget {} {used:?} of {}", budget.name, budget.limit)
            }
            Body::Other { kind } => format!("kept {kind}"),
            Body::PauseClosed { .. }
            | Body::StepStarted(_)
            | Body::Message { .. }
            | Body::Metric(_)
            | Body::Finding(_)
            | Body::Spend(_)
            | Body::Stderr { .. }
            | Body::AgentSession { .. }
            | Body::AgentPlan { .. }
            | Body::Heartbeat
            | Body::Fact(_) => return None,
        };

        Some(line)
    }
}

fn excerpt(text: &str) -> String {
    words::line(text, EXCERPT_BYTES)
}
