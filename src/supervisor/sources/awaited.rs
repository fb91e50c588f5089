//! The pauses that a conversation has raised, and that still wait for an answer.

use std::collections::VecDeque;

use serde_json::Value;

use crate::model::{Body, limits};

/// Well above the pauses that an agent may have open, so that none of those is forgotten.
const CAPACITY: usize = 2 * limits::OPEN_PAUSES_PER_AGENT;

/// Their resume tokens. A subscription's pause can outlive its conversation, and is then not here.
#[derive(Default)]
pub struct AwaitedPauses {
    oldest_first: VecDeque<Value>,
}

impl AwaitedPauses {
    /// Takes note of an event that opens or withdraws a pause.
    pub fn hear(&mut self, body: &Body) {
        if let Body::Pause(question) = body {
            self.remove(&question.resume_token);
            self.oldest_first.push_back(question.resume_token.clone());
        } else if let Body::PauseClosed { resume_token } = body {
            self.remove(resume_token);
        }

        if self.oldest_first.len() > CAPACITY {
            self.oldest_first.pop_front();
        }
    }

    pub fn contains(&self, token: &Value) -> bool {
        self.oldest_first.contains(token)
    }

    pub fn remove(&mut self, token: &Value) {
        self.oldest_first.retain(|known| known != token);
    }
}
