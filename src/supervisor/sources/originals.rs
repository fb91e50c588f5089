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

        // It is masked as the pause is, before any shrinking, so that both have the same masks.
        let mut shown = original.clone();
        shown.visit(masker);

        self.oldest_first
            .retain(|known| known.shown.resume_token != original.resume_token);

        if shown != original {
            shown.shrink();
            original.shrink();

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

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::model::{Decision, MASK, packed};

    #[test]
    fn an_edit_of_a_long_input_gets_each_secret_back() {
        for length in [100, 60_000] {
            let input = |note: &str, password: &str, token: &str| {
                let mut steps = vec![json!(0); length];
                steps[90] = json!({"name": "DB_PASSWORD", "value": password});
                steps[91] = json!(["--token", token]);

                json!({"note": note, "steps": steps})
            };
            let question = Question {
                input: packed::parse(&input("old", "hunter2x", "sesame42").to_string()).ok(),
                ..Question::default()
            };
            let mut answer = Answer::plain(Decision::Resume);
            answer.input = Some(input("new", MASK, MASK));

            let mut originals = Originals::default();
            originals.remember(&question, &Masker::default());
            originals.restore(&Value::Null, &mut answer).unwrap();

            let restored = answer.input.unwrap();
            assert_eq!(restored["note"], "new");
            assert_eq!(restored["steps"][90]["value"], "hunter2x");
            assert_eq!(restored["steps"][91][1], "sesame42");
        }
    }
}
