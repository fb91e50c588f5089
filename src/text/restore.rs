//! Puts secrets back into input that the operator edited while it was masked.

use serde_json::Value;

use crate::model::{Answer, MASK, Problem, Question, packed};

/// Gives an answer the secrets that were masked in the question's input and options.
///
/// `shown` is `original` as it was masked. It fails where an edit leaves it unclear which secret a mask stands for.
pub fn restore_answer(
    answer: &mut Answer,
    shown: &Question,
    original: &Question,
) -> Result<(), Problem> {
    let restore_option = |chosen: &String| {
        let place = shown.options.iter().position(|option| option == chosen);
        let unmasked = place.and_then(|place| original.options.get(place));

        unmasked.unwrap_or(chosen).clone()
    };
    answer.choose(answer.chosen().iter().map(restore_option).collect());

    if let Some(edited) = &mut answer.input
        && let Some(shown) = &shown.input
        && let Some(original) = &original.input
    {
        *edited = packed::unpacked(edited).into_owned();

        restore_value(
            edited,
            &packed::unpacked(shown),
            &packed::unpacked(original),
        )?;
    }

    Ok(())
}

/// Fills in the masks of each string from the original string at the same place.
fn restore_value(edited: &mut Value, shown: &Value, original: &Value) -> Result<(), Problem> {
    match edited {
        Value::Array(items) => {
            for (index, item) in items.iter_mut().enumerate() {
                restore_value(item, &shown[index], &original[index])?;
            }
        }
        Value::Object(fields) => {
            for (key, field) in fields {
                restore_value(field, &shown[key], &original[key])?;
            }
        }
        Value::String(text) => {
            let was_masked = shown != original;

            if was_masked && text.contains(MASK) {
                *text = restore_text(text, shown, original).ok_or_else(unclear_edit)?;
            }
        }
        Value::Null | Value::Bool(_) | Value::Number(_) => {}
    }

    Ok(())
}

fn unclear_edit() -> Problem {
    Problem::new(format!(
        "the edit moved or removed a {MASK} value, so it could not be filled in again"
    ))
}

/// Replaces the masks with the secrets, in order. Returns `None` unless there is one mask for each secret.
fn restore_text(edited: &str, shown: &Value, original: &Value) -> Option<String> {
    let secrets = secrets_behind_masks(shown.as_str()?, original.as_str()?)?;
    if secrets.len() != edited.matches(MASK).count() {
        return None;
    }

    let mut secrets = secrets.into_iter();
    let mut restored = String::new();

    for piece in edited.split(MASK) {
        restored.push_str(piece);

        if let Some(secret) = secrets.next() {
            restored.push_str(secret);
        }
    }

    Some(restored)
}

/// Returns what `original` has where `shown` has a mask, or `None` if they differ in anything else.
fn secrets_behind_masks<'a>(shown: &str, original: &'a str) -> Option<Vec<&'a str>> {
    let pieces: Vec<&str> = shown.split(MASK).collect();
    let [before_masks, between_masks @ .., after_masks] = &pieces[..] else {
        return None;
    };

    let mut rest = original
        .strip_prefix(before_masks)?
        .strip_suffix(after_masks)?;
    let mut secrets = Vec::new();

    for piece in between_masks {
        let (secret, after_piece) = rest.split_once(piece)?;
        secrets.push(secret);
        rest = after_piece;
    }

    secrets.push(rest);
    Some(secrets)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn restored(mut edited: Value) -> Result<Value, Problem> {
        let shown = json!({"run": "curl -u [masked] -H [masked] a"});
        let original = json!({"run": "curl -u one -H two a"});

        restore_value(&mut edited, &shown, &original)?;
        Ok(edited)
    }

    #[test]
    fn an_edit_keeps_the_secrets_that_it_could_not_see() {
        assert_eq!(
            restored(json!({"run": "curl -s -u [masked] -H [masked] b"})),
            Ok(json!({"run": "curl -s -u one -H two b"}))
        );
    }

    #[test]
    fn an_edit_that_removes_one_of_two_masks_is_refused() {
        assert_eq!(
            restored(json!({"run": "curl -H [masked]"})),
            Err(unclear_edit())
        );
    }
}
