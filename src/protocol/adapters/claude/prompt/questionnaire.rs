//! The questions of one `AskUserQuestion` call, and their answers so far.

use serde_json::{Value, json};

use crate::model::{Answer, Object, Question};
use crate::protocol::approval::QUESTION;
use crate::protocol::json::{Loose, non_empty};

pub struct Questionnaire {
    entries: Vec<PosedQuestion>,
}

struct PosedQuestion {
    asked: Value,
    answer: Option<Answer>,
}

impl Questionnaire {
    pub fn new(asked: &[Value]) -> Self {
        let unanswered = |asked: &Value| PosedQuestion {
            asked: asked.clone(),
            answer: None,
        };

        Self {
            entries: asked.iter().map(unanswered).collect(),
        }
    }

    pub fn count(&self) -> usize {
        self.entries.len()
    }

    /// Returns a pause for each question, under these resume tokens.
    pub fn pauses(&self, tokens: Vec<Value>) -> Vec<Question> {
        self.entries
            .iter()
            .zip(tokens)
            .map(|(entry, token)| pause(&entry.asked, token))
            .collect()
    }

    /// Records the answer to the question at this place.
    pub fn record(&mut self, place: usize, answer: &Answer) {
        if let Some(entry) = self.entries.get_mut(place) {
            entry.answer = Some(answer.clone());
        }
    }

    /// Forgets the answer to the question at this place.
    pub fn forget(&mut self, place: usize) {
        if let Some(entry) = self.entries.get_mut(place) {
            entry.answer = None;
        }
    }

    /// Returns the call's input with the answers in it, once there is one for every question.
    ///
    /// A note is the answer where no option was chosen, and otherwise goes beside it.
    pub fn filled_in(&self, mut input: Value) -> Option<Value> {
        let mut answers = Object::new();
        let mut annotations = Object::new();

        for entry in &self.entries {
            let question = entry.asked["question"].text();
            let answer = entry.answer.as_ref()?;

            if !answer.chosen().is_empty() {
                answers.insert(question.into(), answer.chosen().join(", ").into());

                if let Some(note) = &answer.note {
                    annotations.insert(question.into(), json!({"notes": note}));
                }
            } else if let Some(note) = &answer.note {
                answers.insert(question.into(), note.as_str().into());
            } else if let Some(edited) = &answer.input {
                answers.insert(question.into(), edited["answers"][question].text().into());
            }
        }

        // Answers that the model wrote into its own call are not the operator's.
        let fields = input.as_object_mut()?;
        fields.insert("answers".into(), answers.into());
        fields.remove("annotations");

        if !annotations.is_empty() {
            fields.insert("annotations".into(), annotations.into());
        }

        Some(input)
    }
}

fn pause(asked: &Value, token: Value) -> Question {
    let options = asked["options"].items();
    let explanations: Vec<String> = options.iter().filter_map(explain_option).collect();
    let labels = options
        .iter()
        .filter_map(|option| option["label"].non_empty_text());

    Question {
        resume_token: token,
        reason: Some(QUESTION.into()),
        message: asked["question"].non_empty_text(),
        detail: non_empty(explanations.join("\n")),
        options: labels.collect(),
        multiple: asked["multiSelect"] == true,
        needs_answer: true,
        ..Question::default()
    }
}

/// An option's label with its description and preview, if it has either.
fn explain_option(option: &Value) -> Option<String> {
    let label = option["label"].text();
    let parts: Vec<String> = ["description", "preview"]
        .iter()
        .filter_map(|name| option[name].non_empty_text())
        .collect();

    non_empty(parts.join("\n")).map(|explanation| format!("{label}: {explanation}"))
}
