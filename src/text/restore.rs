//! Puts secrets back into input that the operator edited while it was masked.

use serde_json::Value;

use crate::model::{Answer, MASK, Question};

/// Gives an answer the secrets that were masked in the question's input and options.
pub fn restore_answer(
    answer: &mut Answer,
    shown: &Question,
    original: &Question,
) -> Result<(), String> {
    if let Some(place) = shown
        .options
        .iter()
        .position(|option| Some(option) == answer.option.as_ref())
    {
        answer.option = original.options.get(place).cloned();
    }
    match (&mut answer.input, &shown.input, &original.input) {
        (Some(edited), Some(shown), Some(original)) => restore(edited, shown, original),
        _ => Ok(()),
    }
}

/// `shown` is `original` as it was masked. Fails where an edit leaves it unclear which secret a mask stands for.
fn restore(edited: &mut Value, shown: &Value, original: &Value) -> Result<(), String> {
    match edited {
        Value::Array(items) => (0..)
            .zip(items)
            .try_for_each(|(at, item)| restore(item, &shown[at], &original[at])),
        Value::Object(fields) => fields
            .iter_mut()
            .try_for_each(|(key, field)| restore(field, &shown[key], &original[key])),
        Value::String(text) if text.contains(MASK) && shown != original => {
            let secrets = shown
                .as_str()
                .zip(original.as_str())
                .and_then(|(shown, original)| secrets(shown, original));
            let secrets = secrets.filter(|secrets| secrets.len() == text.matches(MASK).count());
            let secrets = secrets.ok_or(format!(
                "the edit moved or removed a {MASK} value, so it could not be filled in again"
            ))?;
            *text = text
                .split(MASK)
                .zip(secrets.into_iter().chain([""]))
                .flat_map(|(piece, secret)| [piece, secret])
                .collect();
            Ok(())
        }
        _ => Ok(()),
    }
}

fn secrets<'a>(shown: &str, original: &'a str) -> Option<Vec<&'a str>> {
    let pieces: Vec<&str> = shown.split(MASK).collect();
    let [first, middle @ .., last] = &pieces[..] else {
        return None;
    };
    let mut rest = original.strip_prefix(first)?.strip_suffix(last)?;
    let mut secrets = Vec::new();
    for piece in middle {
        let (secret, after) = rest.split_once(piece)?;
        secrets.push(secret);
        rest = after;
    }
    secrets.push(rest);
    Some(secrets)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn an_edit_keeps_the_secrets_that_it_could_not_see() {
        let (shown, original) = (
            json!({"run": "curl -u [masked] -H [masked] a"}),
            json!({"run": "curl -u one -H two a"}),
        );
        let mut edited = json!({"run": "curl -s -u [masked] -H [masked] b"});
        restore(&mut edited, &shown, &original).unwrap();
        assert_eq!(edited, json!({"run": "curl -s -u one -H two b"}));
        assert!(restore(&mut json!({"run": "curl -H [masked]"}), &shown, &original).is_err());
    }
}
