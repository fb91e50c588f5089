//! One permission prompt of Claude Code. It has the same shape over stdio and in a hook.

mod choices;
mod grant;
mod questionnaire;
#[cfg(test)]
mod tests;

use serde_json::{Value, json};

use self::choices::Choices;
use self::grant::Grant;
use self::questionnaire::Questionnaire;
use crate::model::{
    Answer, Decision, MASK, Object, Question, ToolAction, ToolCall, packed, token_text,
};
use crate::protocol::approval::{Approval, DECLINED};
use crate::protocol::json::{Loose, non_empty};
use crate::text;

/// The tool through which Claude asks questions. Its prompt is one pause for each of them.
const QUESTION_TOOL: &str = "AskUserQuestion";
/// The fields of a request that say why Claude asks.
const EXPLANATIONS: &[&str] = &[
    "title",
    "description",
    "decision_reason",
    "blocked_path",
    "matched_ask_rule",
];

/// A tool call that waits for the operator.
pub struct PermissionPrompt {
    id: Value,
    tool: String,
    /// `None` for a recalled prompt whose input had secrets.
    input: Option<Value>,
    kind: PermissionKind,
}

enum PermissionKind {
    Leave(LeaveToCall),
    Questions(Questionnaire),
}

/// A prompt that asks leave for its call.
struct LeaveToCall {
    choices: Choices,
    explanations: Object,
    /// Claude says that one stray key must not allow it.
    needs_care: bool,
}

impl PermissionPrompt {
    /// Reads a `can_use_tool` request. `project` is the folder that Claude started in, or is empty.
    pub fn from_request(id: Value, request: &Value, project: &str) -> Self {
        let tool = request["tool_name"].text();
        let input = &request["input"];
        let asked = input["questions"].items();

        let kind = if tool == QUESTION_TOOL && !asked.is_empty() {
            PermissionKind::Questions(Questionnaire::new(asked))
        } else {
            PermissionKind::Leave(LeaveToCall::from_request(request, project))
        };

        Self {
            id,
            tool: tool.into(),
            input: Some(packed::shrunk(input)),
            kind,
        }
    }

    /// Rebuilds the prompt of a stored pause, if that asks leave for a call. What an option would
    /// have granted for the session is not stored, so it takes no such option.
    pub fn recall(question: &Question) -> Option<Self> {
        let tool = &question.tool_call.as_ref()?.tool;
        let shown = question.input.as_ref()?;

        let request = json!({"tool_name": tool, "input": shown});
        let mut prompt = Self::from_request(question.resume_token.clone(), &request, "");

        if packed::text(shown).contains(MASK) {
            prompt.input = None;
        }

        Some(prompt)
    }

    /// Leaves all of its questions out of the reply, until [`Self::await_answer`] puts one back.
    pub fn await_no_answers(&mut self) {
        if let PermissionKind::Questions(questionnaire) = &mut self.kind {
            for place in 0..questionnaire.count() {
                questionnaire.record(place, &Answer::plain(Decision::Resume));
            }
        }
    }

    /// Has the reply wait for the answer to the question with this token.
    pub fn await_answer(&mut self, token: &Value) {
        let place = self.tokens().iter().position(|known| known == token);

        if let (PermissionKind::Questions(questionnaire), Some(place)) = (&mut self.kind, place) {
            questionnaire.forget(place);
        }
    }

    /// Whether the note of a resume travels in the reply. That of a cancel always does.
    pub fn carries_notes(&self) -> bool {
        matches!(self.kind, PermissionKind::Questions(_))
    }

    /// Returns the resume tokens of its pauses: one for an approval, or one for each question.
    pub fn tokens(&self) -> Vec<Value> {
        let mut tokens = vec![self.id.clone()];

        if let PermissionKind::Questions(questionnaire) = &self.kind {
            for number in 1..questionnaire.count() {
                tokens.push(format!("{}#{number}", token_text(&self.id)).into());
            }
        }

        tokens
    }

    /// Returns its pauses. `cwd` is the folder in which the call will run, and is empty if that is
    /// not known.
    pub fn questions(&self, cwd: &str) -> Vec<Question> {
        match &self.kind {
            PermissionKind::Leave(leave) => vec![self.approval(leave, cwd)],
            PermissionKind::Questions(questionnaire) => questionnaire.pauses(self.tokens()),
        }
    }

    /// Records an answer. Returns the reply to Claude, once every question has its answer or one
    /// has been cancelled. An option that it does not know gives none.
    pub fn answer(&mut self, token: &Value, answer: &Answer) -> Option<Value> {
        if !answer.resumes() {
            let note = answer.note.as_deref().and_then(non_empty);
            let message = note.unwrap_or_else(|| DECLINED.into());

            return Some(json!({"behavior": "deny", "message": message}));
        }

        let place = self.tokens().iter().position(|known| known == token)?;
        let mut input = answer.input.clone().or_else(|| self.input());
        let mut updates: &[Value] = &[];

        match &mut self.kind {
            PermissionKind::Leave(leave) => {
                updates = leave.choices.updates_for(answer.option.as_deref())?
            }
            PermissionKind::Questions(questionnaire) => {
                questionnaire.record(place, answer);
                input = Some(questionnaire.filled_in(input?)?);
            }
        }

        let mut reply = json!({"behavior": "allow"});
        if let Some(input) = input {
            reply["updatedInput"] = input;
        }
        if !updates.is_empty() {
            reply["updatedPermissions"] = updates.into();
        }

        Some(reply)
    }

    fn input(&self) -> Option<Value> {
        self.input.clone().map(packed::unshrunk)
    }

    fn approval(&self, leave: &LeaveToCall, cwd: &str) -> Question {
        let cwd = non_empty(cwd);
        let input = &self.input().unwrap_or_default();

        let mut approval = if self.tool == ToolCall::PLAN_TOOL {
            plan(input, cwd.as_deref())
        } else {
            Approval::for_input(&self.tool, input, cwd.as_deref())
        };

        for (name, value) in &leave.explanations {
            let fields = &mut approval.call.other_fields;

            // The input's own field of that name must stay on the card too.
            if fields.contains_key(name) {
                fields.insert(format!("{name} (from Claude Code)"), value.clone());
            } else {
                fields.insert(name.clone(), value.clone());
            }
        }

        let mut question = approval.into_question(&self.id);
        question.input = self.input();
        question.risky |= leave.needs_care;
        leave.choices.offer(&mut question);

        question
    }
}

impl LeaveToCall {
    fn from_request(request: &Value, project: &str) -> Self {
        let is_plan = request["tool_name"] == ToolCall::PLAN_TOOL;

        // With either of these, Claude would keep no rule or too wide a one.
        let takes_no_grant =
            request["suppress_always_allow_rule"] == true || request["auto_mode_unchecked"] == true;

        let grant = if takes_no_grant {
            None
        } else if is_plan {
            Grant::of_edits_in(project)
        } else {
            Grant::suggested_by(request, project)
        };

        // Every plan is marked as one that a person must see.
        let must_be_seen = request["requires_user_interaction"] == true && !is_plan;

        Self {
            choices: if is_plan {
                Choices::for_plan(grant)
            } else {
                Choices::for_call(grant)
            },
            explanations: explanations(request),
            needs_care: request["default_to_no"] == true || must_be_seen,
        }
    }
}

fn plan(input: &Value, cwd: Option<&str>) -> Approval {
    let text = input["plan"].non_empty_text();

    let approval = Approval {
        call: ToolCall::new(ToolCall::PLAN_TOOL, cwd, ToolAction::Other),
        message: match text {
            Some(_) => "wants to leave plan mode, and carry out this plan:".into(),
            None => "wants to leave plan mode, and shows no plan.".into(),
        },
        detail: text.clone().unwrap_or_default(),
    };

    match text {
        Some(_) => approval.with_other_fields(input, &["plan"]),
        None => approval.with_other_fields(input, &[]),
    }
}

/// What a request says of its call, but for what only repeats the input.
fn explanations(request: &Value) -> Object {
    let mut explanations = Object::new();

    for &name in EXPLANATIONS {
        let value = match &request[name] {
            Value::Null => continue,
            Value::String(words) if words.is_empty() => continue,
            Value::String(words) if name == "description" && repeats(words, &request["input"]) => {
                continue;
            }
            // A reason may be coloured for a terminal.
            Value::String(words) if name == "decision_reason" => text::plain(words).into(),
            other => other.clone(),
        };

        explanations.insert(name.into(), value);
    }

    explanations
}

/// Whether a description is only a field of the input, or the end of its file's path.
fn repeats(description: &str, input: &Value) -> bool {
    let mut fields = input.as_object().into_iter().flatten();
    let path_end = description.trim_start_matches('~');

    fields.any(|(_, value)| value == description) || input["file_path"].text().ends_with(path_end)
}
