//! The secrets in open pauses. The operator answers a masked question, and the agent must get back
//! what it sent.

use std::collections::VecDeque;

use serde_json::Value;

use crate::model::{Answer, Problem, Question, limits};
use crate::text::{self, Masker};

/// The latest pauses of one conversation whose input or options hold a secret.
#[derive(Default)]
pub struct Originals {
    oldest_first: VecDeque<MaskedQuestion>,
}

struct MaskedQuestion {
    shown: Question,
    original: Question,
}

impl Originals {
    /// Remembers a question before it is masked, in place of any earlier one with its token.
    pub fn remember(&mut self, question: &Question, masker: &Masker) {
        let mut original = Question {
            resume_token: question.resume_token.clone(),
            input: question.input.clone(),
            options: question.options.clone(),
            ..Question::default()
        };
        original.shrink();

        let mut shown = original.clone();
        shown.visit(masker);

        self.oldest_first
            .retain(|known| known.shown.resume_token != original.resume_token);

        if shown != original {
            self.oldest_first
                .push_back(MaskedQuestion { shown, original });
        }

        if self.oldest_first.len() > limits::OPEN_PAUSES_PER_AGENT {
            self.oldest_first.pop_front();
        }
    }

    /// Puts the secrets back into an answer. It fails if an edit has left their places in doubt.
    pub fn restore(&self, token: &Value, answer: &mut Answer) -> Result<(), Problem> {
        let mut known = self.oldest_first.iter();

        match known.rfind(|known| known.shown.resume_token == *token) {
            Some(known) => text::restore_answer(answer, &known.shown, &known.original),
            None => Ok(()),
        }
    }
}
