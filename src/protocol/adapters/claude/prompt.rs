//! One permission prompt of Claude Code. It has the same shape over stdio and in a hook.

use serde_json::{Value, json};

use crate::model::{Answer, Object, Question, token_text};
use crate::protocol::approval::{ALLOW_SESSION, Approval, DECLINED, QUESTION, session_options};
use crate::protocol::json::{Loose, non_empty};

/// The tool through which Claude asks questions. Its prompt is one pause for each of them.
const QUESTION_TOOL: &str = "AskUserQuestion";

/// A tool call that waits for the operator.
pub struct PermissionPrompt {
    id: Value,
    tool: String,
    input: Value,
    /// What "allow for this session" would grant.
    grants: Vec<Value>,
    /// The answers so far, by the text of their questions.
    answers: Object,
}

impl PermissionPrompt {
    pub fn new(id: Value, tool: &str, input: &Value, suggestions: &Value) -> Self {
        Self {
            id,
            tool: tool.into(),
            input: input.clone(),
            grants: session_grants(input, suggestions),
            answers: Object::new(),
        }
    }

    /// Returns the resume tokens of its pauses: one for an approval, or one for each question.
    pub fn tokens(&self) -> Vec<Value> {
        let mut tokens = vec![self.id.clone()];

        for number in 1..self.asked().len() {
            tokens.push(format!("{}#{number}", token_text(&self.id)).into());
        }

        tokens
    }

    /// Returns its pauses. `cwd` is Claude's folder, and is empty if Claude has not named one.
    pub fn questions(&self, cwd: &str) -> Vec<Question> {
        if self.asked().is_empty() {
            return vec![self.approval(cwd)];
        }

        self.asked()
            .iter()
            .zip(self.tokens())
            .map(|(asked, token)| question(asked, token))
            .collect()
    }

    /// Records an answer. Returns the reply to Claude, once every question has its answer or one
    /// has been cancelled.
    pub fn answer(&mut self, token: &Value, answer: &Answer) -> Option<Value> {
        if !answer.resumes() {
            let message = answer.note.as_deref().unwrap_or(DECLINED);

            return Some(json!({"behavior": "deny", "message": message}));
        }

        let mut input = answer.input.as_ref().unwrap_or(&self.input).clone();

        if let Some(question) = self.question_text(token) {
            let chosen = answer.option.as_deref().or(answer.note.as_deref());
            self.answers.insert(question, chosen.into());

            if !self.has_every_answer() {
                return None;
            }

            let answers = Value::Object(self.answers.clone());
            input.as_object_mut()?.entry("answers").or_insert(answers);
        }

        let mut reply = json!({"behavior": "allow", "updatedInput": input});
        if answer.option.as_deref() == Some(ALLOW_SESSION) {
            reply["updatedPermissions"] = self.grants.clone().into();
        }

        Some(reply)
    }

    /// Whether the reply to a resume has room for the operator's note.
    pub fn carries_notes(&self) -> bool {
        !self.asked().is_empty()
    }

    /// The questions in its input. An approval has none.
    fn asked(&self) -> &[Value] {
        if self.tool == QUESTION_TOOL {
            self.input["questions"].items()
        } else {
            &[]
        }
    }

    fn approval(&self, cwd: &str) -> Question {
        let cwd = non_empty(cwd);
        let approval = Approval::for_input(&self.tool, &self.input, cwd.as_deref());

        let mut question = approval.into_question(&self.id);
        question.input = Some(self.input.clone());

        if !self.grants.is_empty() {
            question.options = session_options();
        }

        question
    }

    /// The text of the question that has this resume token.
    fn question_text(&self, token: &Value) -> Option<String> {
        let place = self.tokens().iter().position(|known| known == token)?;
        let asked = self.asked().get(place)?;

        Some(asked["question"].text().to_owned())
    }

    fn has_every_answer(&self) -> bool {
        self.asked()
            .iter()
            .all(|asked| self.answers.contains_key(asked["question"].text()))
    }
}

/// The suggested rules, or else for a call that is no command the suggested mode.
fn session_grants(input: &Value, suggestions: &Value) -> Vec<Value> {
    let mut grants = suggestions_of_type(suggestions, "addRules");

    if grants.is_empty() && !input["command"].is_string() {
        grants = suggestions_of_type(suggestions, "setMode");
    }

    // As suggested, a rule would be written to the project's settings and outlast the session.
    for grant in &mut grants {
        grant["destination"] = "session".into();
    }

    grants
}

fn suggestions_of_type(suggestions: &Value, kind: &str) -> Vec<Value> {
    suggestions
        .items()
        .iter()
        .filter(|suggestion| suggestion["type"] == kind)
        .cloned()
        .collect()
}

fn question(asked: &Value, token: Value) -> Question {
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
        needs_answer: true,
        ..Question::default()
    }
}

fn explain_option(option: &Value) -> Option<String> {
    let label = option["label"].text();
    let description = option["description"].non_empty_text()?;

    Some(format!("{label}: {description}"))
}
