//! Finds the credentials in a frame that is to be sent.

use serde_json::Value;

use super::secrets::{is_placeholder, secrets_in_header, secrets_in_url};

/// Fields that hold a credential in a frame, though no variable is known by these names.
const CREDENTIAL_FIELDS: &[&str] = &["jwt", "bearer"];

/// Fields that hold whatever the field around them is named for.
const WRAPPED_FIELDS: &[&str] = &["value", "data"];

/// Returns the strings that are under a field named like a credential, and those in URLs.
pub fn secrets_in_frame(frame: &Value) -> Vec<&str> {
    let mut secrets = secrets_under("", frame);
    secrets.retain(|secret| !is_placeholder(secret) && !is_to_be_filled_in(secret));

    secrets
}

fn secrets_under<'a>(name: &str, value: &'a Value) -> Vec<&'a str> {
    match value {
        Value::String(text) if CREDENTIAL_FIELDS.contains(&name) => vec![text],
        Value::String(text) => match secrets_in_header(name, text) {
            Some(secret) => vec![secret],
            None => secrets_in_url(text),
        },
        Value::Array(items) => items
            .iter()
            .flat_map(|item| secrets_under(name, item))
            .collect(),
        Value::Object(fields) => {
            let mut secrets = Vec::new();

            for (key, field) in fields {
                let is_wrapped = WRAPPED_FIELDS.contains(&key.as_str());
                secrets.extend(secrets_under(if is_wrapped { name } else { key }, field));
            }

            secrets
        }
        Value::Null | Value::Bool(_) | Value::Number(_) => Vec::new(),
    }
}

/// Whether a string is a name in braces, such as `{resume_token}`, or names a variable.
fn is_to_be_filled_in(text: &str) -> bool {
    text.contains("${") || (text.starts_with('{') && text.ends_with('}'))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn credentials_are_found_at_any_depth_and_templates_are_none() {
        let frame = json!({
            "type": "auth",
            "accessToken": "one-1",
            "auth": {"type": "bearer", "user": "ada", "value": "two-2"},
            "payload": [{"headers": {"Authorization": "Bearer three-3"}, "jwt": "four-4"}],
            "callback": "https://agent.test/?api_key=five-5",
            "resume_token": "{resume_token}",
            "password": "${PASSWORD}",
            "max_tokens": 100,
        });

        assert_eq!(
            secrets_in_frame(&frame),
            ["one-1", "two-2", "three-3", "four-4", "five-5"]
        );
    }
}
