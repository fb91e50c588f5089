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

/// Fills in each mask of the edited input from the original, of which `shown` is the masked copy.
fn restore_value(edited: &mut Value, shown: &Value, original: &Value) -> Result<(), Problem> {
    let mut masked = Vec::new();
    collect_masked(shown, original, &mut masked);

    restore_place(edited, shown, original, &masked)
}

/// A value that was masked, as it was shown and as it came.
struct MaskedValue<'a> {
    shown: &'a Value,
    original: &'a Value,
}

/// Masking keeps the order of fields, though it may change their names.
fn collect_masked<'a>(shown: &'a Value, original: &'a Value, masked: &mut Vec<MaskedValue<'a>>) {
    match (shown, original) {
        (Value::Array(shown), Value::Array(original)) => {
            for (shown, original) in shown.iter().zip(original) {
                collect_masked(shown, original, masked);
            }
        }
        (Value::Object(shown), Value::Object(original)) => {
            for (shown, original) in shown.values().zip(original.values()) {
                collect_masked(shown, original, masked);
            }
        }
        _ if shown != original => masked.push(MaskedValue { shown, original }),
        _ => {}
    }
}

/// Restores one value from the original at the same place, or from the `masked` one that was moved here.
fn restore_place(
    edited: &mut Value,
    shown: &Value,
    original: &Value,
    masked: &[MaskedValue<'_>],
) -> Result<(), Problem> {
    if edited == shown {
        edited.clone_from(original);
        return Ok(());
    }

    match edited {
        Value::Array(items) => {
            let has_same_places = shown.as_array().is_some_and(|it| it.len() == items.len());

            for (index, item) in items.iter_mut().enumerate() {
                // Once words have been added or removed, a mask may stand where another did.
                if item.is_string() && !has_same_places {
                    restore_place(item, &Value::Null, &Value::Null, masked)?;
                } else {
                    restore_place(item, &shown[index], &original[index], masked)?;
                }
            }
        }
        Value::Object(fields) => {
            for (key, mut field) in std::mem::take(fields) {
                let original_key = original_key(&key, shown, original);

                restore_place(&mut field, &shown[&key], &original[original_key], masked)?;
                fields.insert(original_key.to_owned(), field);
            }
        }
        Value::String(text) if text.contains(MASK) => {
            let mut moved = masked.iter().filter(|it| it.shown == text.as_str());

            if let Some(first) = moved.next() {
                if moved.any(|other| other.original != first.original) {
                    return Err(unclear_edit());
                }
                edited.clone_from(first.original);
            } else if shown != original {
                *text = restore_text(text, shown, original).ok_or_else(unclear_edit)?;
            }
        }
        Value::String(_) | Value::Null | Value::Bool(_) | Value::Number(_) => {}
    }

    Ok(())
}

/// Returns the key that was shown as `key`.
fn original_key<'a>(key: &'a str, shown: &Value, original: &'a Value) -> &'a str {
    if key.contains(MASK)
        && let (Value::Object(shown), Value::Object(original)) = (shown, original)
        && shown.len() == original.len()
        && let Some((_, original_key)) = shown.keys().zip(original.keys()).find(|it| it.0 == key)
    {
        return original_key;
    }

    key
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
    fn a_key_a_number_and_a_word_that_has_moved_get_their_secrets_back() {
        let shown = json!({"[masked]~1a": 1, "pin": MASK, "argv": ["-u", "me:[masked]"]});
        let original = json!({"hunter2": 1, "pin": 481_516, "argv": ["-u", "me:pw"]});
        let mut edited =
            json!({"[masked]~1a": 2, "pin": MASK, "argv": ["-s", "-u", "me:[masked]"]});

        restore_value(&mut edited, &shown, &original).unwrap();

        assert_eq!(
            edited,
            json!({"hunter2": 2, "pin": 481_516, "argv": ["-s", "-u", "me:pw"]})
        );
    }

    #[test]
    fn a_moved_mask_that_could_be_either_of_two_secrets_is_refused() {
        let shown = json!(["--token", MASK, "--password", MASK]);
        let original = json!(["--token", "one", "--password", "two"]);
        let mut edited = json!(["-v", "--token", MASK, "--password", MASK]);

        assert_eq!(
            restore_value(&mut edited, &shown, &original),
            Err(unclear_edit())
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
