//! A question that an MCP server puts to the user through an agent: a form, or a page to visit.

use serde_json::{Value, json};

use super::approval::{QUESTION, confirmation};
use super::json::{Loose, non_empty};
use crate::model::{Answer, Object, Question, lenient};

/// A form's only field is taken for its yes or no if it is a boolean with one of these names.
const CONSENT_NAMES: &[&str] = &[
    "accept",
    "accepted",
    "allow",
    "approve",
    "approved",
    "confirm",
    "confirmed",
    "ok",
    "proceed",
    "yes",
];

/// An MCP server's question that waits for the operator.
pub struct Elicitation {
    server: String,
    message: String,
    wanted: ServerWish,
}

/// What the server wants of the user.
enum ServerWish {
    Form { schema: Value },
    Visit { url: String },
}

impl Elicitation {
    /// A form whose content must fit `schema`. One with no fields asks for a yes or a no.
    pub fn form(server: &str, message: &str, schema: &Value) -> Self {
        Self {
            server: server.into(),
            message: message.into(),
            wanted: ServerWish::Form {
                schema: schema.clone(),
            },
        }
    }

    /// A page that the user is to open. We never open it.
    pub fn url(server: &str, message: &str, url: &str) -> Self {
        Self {
            server: server.into(),
            message: message.into(),
            wanted: ServerWish::Visit { url: url.into() },
        }
    }

    /// Returns its pause.
    pub fn question(&self, token: &Value) -> Question {
        let message = format!(
            "is asked by its MCP server {}: {}",
            self.server, self.message
        );

        match &self.wanted {
            ServerWish::Form { schema } => form_question(token, message, schema),
            ServerWish::Visit { url } => {
                let detail = format!("Open this page yourself, and then resume:\n{url}");

                confirmation(token, message, detail)
            }
        }
    }

    /// Returns MCP's result for an answer: `action`, and for an accepted form its `content`.
    pub fn reply(&self, answer: &Answer) -> Value {
        if !answer.resumes() {
            return json!({"action": "decline"});
        }

        match &self.wanted {
            ServerWish::Form { schema } => {
                json!({"action": "accept", "content": content(schema, answer)})
            }
            ServerWish::Visit { .. } => json!({"action": "accept"}),
        }
    }
}

/// One field of a form.
struct FormField<'a> {
    name: &'a str,
    schema: &'a Value,
    is_required: bool,
}

impl FormField<'_> {
    /// The values that it is limited to, in either of MCP's spellings.
    fn choices(&self) -> Vec<String> {
        let plain = self.schema["enum"].items().iter();
        let titled = self.schema["oneOf"].items().iter();

        plain
            .chain(titled.map(|choice| &choice["const"]))
            .filter_map(Value::non_empty_text)
            .collect()
    }

    fn is_consent(&self) -> bool {
        self.schema["type"] == "boolean" && CONSENT_NAMES.contains(&self.name)
    }

    /// Its line on the card.
    fn describe(&self) -> String {
        let choices = self.choices();
        let mut kind = if choices.is_empty() {
            lenient::prose(&self.schema["type"])
        } else {
            choices.join(" | ")
        };

        if self.is_required {
            kind.push_str(", required");
        }

        let description = self.schema["description"].non_empty_text();

        match description.or(self.schema["title"].non_empty_text()) {
            Some(meaning) => format!("{} ({kind}): {meaning}", self.name),
            None => format!("{} ({kind})", self.name),
        }
    }
}

fn fields_of(schema: &Value) -> Vec<FormField<'_>> {
    let required = schema["required"].items();
    let properties = schema["properties"].as_object().into_iter().flatten();

    properties
        .map(|(name, schema)| FormField {
            name,
            schema,
            is_required: required.iter().any(|each| each.text() == name),
        })
        .collect()
}

fn form_question(token: &Value, message: String, schema: &Value) -> Question {
    let fields = fields_of(schema);
    if fields.is_empty() {
        return confirmation(token, message, String::new());
    }

    let draft = draft(&fields);
    let has_gaps = draft.values().any(Value::is_null);
    let draft = Value::Object(draft);

    let mut lines: Vec<String> = fields.iter().map(FormField::describe).collect();
    if !has_gaps {
        lines.push(format!("A plain resume sends {draft}."));
    }

    let options = match &fields[..] {
        [only] => only.choices(),
        _ => Vec::new(),
    };

    Question {
        resume_token: token.clone(),
        reason: Some(QUESTION.into()),
        message: Some(message),
        detail: non_empty(lines.join("\n")),
        input: Some(draft),
        options,
        needs_answer: has_gaps,
        schema: Some(schema.clone()),
        ..Question::default()
    }
}

/// The form as the operator first sees it: its defaults, and null for what must be filled in.
fn draft(fields: &[FormField<'_>]) -> Object {
    let mut draft = Object::new();

    if let [only] = fields
        && only.is_consent()
    {
        draft.insert(only.name.into(), true.into());
        return draft;
    }

    for field in fields {
        let default = &field.schema["default"];

        if field.is_required || !default.is_null() {
            draft.insert(field.name.into(), default.clone());
        }
    }

    draft
}

/// The form as it is sent.
fn content(schema: &Value, answer: &Answer) -> Value {
    if let Some(input) = &answer.input {
        return input.clone();
    }

    let fields = fields_of(schema);
    let mut content = draft(&fields);

    if let [only] = &fields[..]
        && let Some(option) = &answer.option
    {
        content.insert(only.name.into(), option.as_str().into());
    }

    Value::Object(content)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Decision;

    fn form(properties: &Value, required: &[&str]) -> Elicitation {
        let schema = json!({"type": "object", "properties": properties, "required": required});

        Elicitation::form("ops", "Deploy?", &schema)
    }

    fn resume() -> Answer {
        Answer::plain(Decision::Resume)
    }

    #[test]
    fn a_plain_resume_sends_what_the_card_shows() {
        let asked = form(&json!({"ok": {"type": "boolean"}}), &[]);
        let detail = asked.question(&1.into()).detail.unwrap();

        assert_eq!(detail, "ok (boolean)\nA plain resume sends {\"ok\":true}.");
        assert_eq!(
            asked.reply(&resume()),
            json!({"action": "accept", "content": {"ok": true}})
        );
    }

    #[test]
    fn a_required_field_with_no_default_is_left_to_the_operator() {
        let fields = json!({
            "wipe": {"type": "boolean"},
            "replicas": {"type": "integer", "default": 2},
            "comment": {"type": "string"},
        });
        let question = form(&fields, &["wipe"]).question(&1.into());

        assert_eq!(question.input, Some(json!({"wipe": null, "replicas": 2})));
        assert!(question.needs_answer);
    }

    #[test]
    fn the_choices_of_an_only_field_are_options() {
        let asked = form(&json!({"to": {"enum": ["test", "prod"]}}), &["to"]);
        let answer = Answer {
            option: Some("test".into()),
            ..resume()
        };

        assert_eq!(asked.question(&1.into()).options, ["test", "prod"]);
        assert_eq!(asked.reply(&answer)["content"], json!({"to": "test"}));
    }

    #[test]
    fn a_page_is_shown_and_can_be_declined() {
        let asked = Elicitation::url("ops", "Sign in", "https://example.com/in");
        let detail = asked.question(&1.into()).detail.unwrap();

        assert!(detail.ends_with("\nhttps://example.com/in"), "{detail}");
        assert_eq!(asked.reply(&resume()), json!({"action": "accept"}));
        assert_eq!(
            asked.reply(&Answer::plain(Decision::Cancel)),
            json!({"action": "decline"})
        );
    }
}
