//! The ways to log in that an agent offers.

use serde_json::Value;

use super::error;
use crate::model::{Answer, Fault, Outcome, Question};
use crate::protocol::approval::QUESTION;
use crate::protocol::json::Loose;
use crate::protocol::outcome::failure_of;

/// The resume token of the pause that asks which way to take.
pub const TOKEN: &str = "dogwatch:login";

/// The `authMethods` of the reply to `initialize`.
#[derive(Default)]
pub struct LoginMethods {
    methods: Vec<Value>,
}

impl LoginMethods {
    pub fn new(methods: &Value) -> Self {
        Self {
            methods: methods.items().to_vec(),
        }
    }

    /// The ids of those that `authenticate` takes. The others need a terminal.
    pub fn usable_ids(&self) -> Vec<String> {
        self.usable()
            .map(|method| method["id"].text().into())
            .collect()
    }

    /// Returns the pause in which the operator picks one.
    pub fn question(&self) -> Question {
        let lines: Vec<String> = self.usable().map(describe).collect();

        Question {
            resume_token: TOKEN.into(),
            reason: Some(QUESTION.into()),
            message: Some(
                "is not logged in. Which way should it try? It may save the login.".into(),
            ),
            detail: Some(lines.join("\n")),
            options: self.usable_ids(),
            needs_answer: true,
            ..Question::default()
        }
    }

    /// Returns the id that `answer` picks, if it picks one.
    pub fn chosen(&self, answer: &Answer) -> Option<String> {
        if !answer.resumes() {
            return None;
        }

        let given = answer.option.as_ref().or(answer.note.as_ref())?;

        self.usable_ids().into_iter().find(|id| id == given)
    }

    /// Returns the failure of an agent that is not logged in, with the ways that it offers.
    pub fn failure(&self, error: &Value) -> Outcome {
        let mut text = error::describe(error);

        if !self.methods.is_empty() {
            let ways: Vec<String> = self.methods.iter().map(describe).collect();

            text += &format!(" (its ways to log in: {})", ways.join("; "));
        }

        failure_of(&text, Some(Fault::Auth))
    }

    fn usable(&self) -> impl Iterator<Item = &Value> {
        self.methods
            .iter()
            .filter(|method| method["id"].is_string() && method["type"] != "terminal")
    }
}

fn describe(method: &Value) -> String {
    let id = method["id"].text();
    let description = method["description"].non_empty_text();

    match description.or(method["name"].non_empty_text()) {
        Some(meaning) => format!("{id}: {meaning}"),
        None => id.into(),
    }
}
