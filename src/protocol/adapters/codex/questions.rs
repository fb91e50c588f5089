//! The questions that Codex's model puts to the operator. Each is a pause of its own.

use serde_json::{Value, json};

use crate::model::{Answer, Object, Question, token_text};
use crate::protocol::approval::QUESTION;
use crate::protocol::json::{Loose, non_empty};

const SECRET_WARNING: &str = "Codex calls the answer a secret, and dogwatch will log it.";

/// The questions of one `item/tool/requestUserInput`, which takes one reply for them all.
pub struct UserInputRequest {
    questions: Vec<AskedQuestion>,
}

struct AskedQuestion {
    token: Value,
    /// Codex's name for it.
    id: String,
    /// `None` until the operator has answered.
    answers: Option<Vec<String>>,
}

impl UserInputRequest {
    /// Returns the pauses of a request's questions, and what their answers will need.
    pub fn open(request_id: &Value, questions: &[Value]) -> (Vec<Question>, Self) {
        let mut pauses = Vec::new();
        let mut asked = Vec::new();

        for (place, question) in questions.iter().enumerate() {
            let token = token_at(request_id, place);

            pauses.push(pause_for(question, &token));
            asked.push(AskedQuestion {
                token,
                id: question["id"].text().into(),
                answers: None,
            });
        }

        (pauses, Self { questions: asked })
    }

    /// Records an answer. Returns the `result`, once every question has its answer or one has been
    /// cancelled.
    pub fn answer(&mut self, token: &Value, answer: &Answer) -> Option<Value> {
        let question = self.questions.iter_mut().find(|it| it.token == *token)?;

        if !answer.resumes() {
            question.answers = Some(Vec::new());
            return Some(self.reply());
        }

        question.answers = Some(words_of(answer));

        if self.questions.iter().any(|it| it.answers.is_none()) {
            return None;
        }

        Some(self.reply())
    }

    /// Whether the operator has answered the question that has this resume token.
    pub fn has_answer(&self, token: &Value) -> bool {
        let mut questions = self.questions.iter();

        questions.any(|it| it.token == *token && it.answers.is_some())
    }

    fn reply(&self) -> Value {
        let mut by_id = Object::new();

        for question in &self.questions {
            if let Some(answers) = &question.answers
                && !answers.is_empty()
            {
                by_id.insert(question.id.clone(), json!({"answers": answers}));
            }
        }

        json!({"answers": by_id})
    }
}

/// The resume token of the question at this place among those that were asked under `id`.
pub fn token_at(id: &Value, place: usize) -> Value {
    match place {
        0 => id.clone(),
        _ => format!("{}#{place}", token_text(id)).into(),
    }
}

/// The pause for a question, whether it came in a request or in a message.
pub fn pause_for(asked: &Value, token: &Value) -> Question {
    let options = asked["options"].items();

    let mut detail: Vec<String> = options.iter().filter_map(explain_option).collect();
    if asked["isSecret"] == true {
        detail.push(SECRET_WARNING.into());
    }

    Question {
        resume_token: token.clone(),
        reason: Some(QUESTION.into()),
        message: text_of(asked),
        detail: non_empty(detail.join("\n")),
        options: options.iter().filter_map(label_of).collect(),
        needs_answer: true,
        ..Question::default()
    }
}

/// The words that tell the model the answer to a question which it asked in a message.
pub fn answer_in_words(question: &str, answer: &Answer) -> Option<String> {
    if !answer.resumes() {
        return answer.note.clone();
    }

    Some(format!("> {question}\n\n{}", words_of(answer).join("\n")))
}

fn text_of(asked: &Value) -> Option<String> {
    ["question", "title", "header"]
        .iter()
        .find_map(|field| asked[field].non_empty_text())
}

/// The chosen option, and then the note.
fn words_of(answer: &Answer) -> Vec<String> {
    answer.option.iter().chain(&answer.note).cloned().collect()
}

fn label_of(option: &Value) -> Option<String> {
    option
        .non_empty_text()
        .or_else(|| option["label"].non_empty_text())
}

fn explain_option(option: &Value) -> Option<String> {
    let description = option["description"].non_empty_text()?;

    Some(format!("{}: {description}", option["label"].text()))
}
