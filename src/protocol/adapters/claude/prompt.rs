//! One permission prompt of Claude Code. It has the same shape over stdio and in a hook.

use serde_json::{Value, json};

use crate::model::{Answer, Object, Question, token_text};
use crate::protocol::Loose;
use crate::protocol::tool_call::{self, ALLOW_SESSION, DECLINED};

pub struct Prompt {
    id: Value,
    tool: String,
    input: Value,
    /// What "allow for this session" would grant.
    grants: Vec<Value>,
    answers: Object,
}

impl Prompt {
    pub fn new(id: Value, tool: &str, input: &Value, suggestions: &Value) -> Self {
        let of_type = |kind: &'static str| {
            suggestions
                .items()
                .iter()
                .filter(move |it| it["type"] == kind)
                .cloned()
        };
        let mut grants: Vec<Value> = of_type("addRules").collect();
        if grants.is_empty() && !input["command"].is_string() {
            grants.extend(of_type("setMode"));
        }
        // As suggested, a rule would be written to the project's settings and outlast the session.
        for grant in &mut grants {
            grant["destination"] = "session".into();
        }
        Self {
            id,
            tool: tool.into(),
            input: input.clone(),
            grants,
            answers: Object::new(),
        }
    }

    fn asked(&self) -> &[Value] {
        if self.tool == "AskUserQuestion" {
            self.input["questions"].items()
        } else {
            &[]
        }
    }

    /// One for an approval, or one for each question.
    pub fn tokens(&self) -> Vec<Value> {
        let later = (1..self.asked().len())
            .map(|number| format!("{}#{number}", token_text(&self.id)).into());
        std::iter::once(self.id.clone()).chain(later).collect()
    }

    pub fn questions(&self, cwd: &str) -> Vec<Question> {
        if self.asked().is_empty() {
            let (message, detail) = tool_call::describe(&self.tool, &self.input, cwd);
            let approval = tool_call::approval(&self.id, message, detail, !self.grants.is_empty());
            return vec![Question {
                input: Some(self.input.clone()),
                ..approval
            }];
        }
        let question = |(asked, token): (&Value, Value)| {
            let options = asked["options"].items();
            let explain = |it: &Value| {
                Some(format!(
                    "{}: {}",
                    it["label"].text(),
                    it["description"].owned()?
                ))
            };
            Question {
                resume_token: token,
                reason: Some("question".into()),
                message: asked["question"].owned(),
                detail: options
                    .iter()
                    .filter_map(explain)
                    .reduce(|all, next| all + "\n" + &next),
                options: options
                    .iter()
                    .filter_map(|option| option["label"].owned())
                    .collect(),
                needs_answer: true,
                ..Question::default()
            }
        };
        self.asked()
            .iter()
            .zip(self.tokens())
            .map(question)
            .collect()
    }

    /// Claude's reply, once every question has its answer or one has been cancelled.
    pub fn answer(&mut self, token: &Value, answer: &Answer) -> Option<Value> {
        if !answer.resumes() {
            return Some(
                json!({"behavior": "deny", "message": answer.note.as_deref().unwrap_or(DECLINED)}),
            );
        }
        let mut input = answer.input.clone().unwrap_or_else(|| self.input.clone());
        if let Some((asked, _)) = self
            .asked()
            .iter()
            .zip(self.tokens())
            .find(|(_, known)| known == token)
        {
            let chosen = answer.option.clone().or(answer.note.clone());
            self.answers
                .insert(asked["question"].text().to_owned(), chosen.into());
            if !self
                .asked()
                .iter()
                .all(|asked| self.answers.contains_key(asked["question"].text()))
            {
                return None;
            }
            input
                .as_object_mut()?
                .entry("answers")
                .or_insert(self.answers.clone().into());
        }
        let mut reply = json!({"behavior": "allow", "updatedInput": input});
        if answer.option.as_deref() == Some(ALLOW_SESSION) {
            reply["updatedPermissions"] = self.grants.clone().into();
        }
        Some(reply)
    }
}
