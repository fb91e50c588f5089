//! Puts secrets back into input that the operator edited while it was masked.

use serde_json::Value;

use crate::model::MASK;

/// `shown` is `original` as it was masked. Fails where an edit leaves it unclear which secret a mask stands for.
pub fn restore(edited: &mut Value, shown: &Value, original: &Value) -> Result<(), String> {
    match edited {
        Value::Array(items) => {
            (0..).zip(items).try_for_each(|(at, item)| restore(item, &shown[at], &original[at]))
        }
        Value::Object(fields) => {
            fields.iter_mut().try_for_each(|(key, field)| restore(field, &shown[key], &original[key]))
        }
        Value::String(text) if text.contains(MASK) && shown != original => {
            let secrets =
                shown.as_str().zip(original.as_str()).and_then(|(shown, original)| secrets(shown, original));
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
    let [first, middle @ .., last] = &pieces[..] else { return None };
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
        let (shown, original) =
            (json!({"run": "curl -u [masked] -H [masked] a"}), json!({"run": "curl -u one -H two a"}));
        let mut edited = json!({"run": "curl -s -u [masked] -H [masked] b"});
        restore(&mut edited, &shown, &original).unwrap();
        assert_eq!(edited, json!({"run": "curl -s -u one -H two b"}));
        assert!(restore(&mut json!({"run": "curl -H [masked]"}), &shown, &original).is_err());
    }
}
