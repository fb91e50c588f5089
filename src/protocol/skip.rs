//! Guesses what a line that could not be used was meant to be.

use crate::model::SkipSubject;

/// Judges from the start of an agent's own line whether it was meant as a pause.
///
/// The line may be cut short, or be a Python dict or a JavaScript object in place of JSON.
pub fn skip_subject(line: &str) -> SkipSubject {
    let fields = fields_of(line);
    let value_at = |path: &[&str]| {
        let field = fields.iter().find(|field| field.path == path)?;

        Some(field.value)
    };

    let kind = value_at(&["type"])
        .or_else(|| value_at(&["event_type"]))
        .or_else(|| value_at(&["data", "type"]))
        .or_else(|| value_at(&["data", "event_type"]));
    let method = value_at(&["method"]).unwrap_or_default();

    let is_pause = match kind {
        Some("pause" | "autonomy_paused") => true,
        // Claude Code.
        Some("control_request") => value_at(&["request", "subtype"]) == Some("can_use_tool"),
        // Pi.
        Some("extension_ui_request") => matches!(method, "confirm" | "select" | "input" | "editor"),
        // AG-UI.
        Some("RUN_FINISHED") => value_at(&["outcome", "type"]) == Some("interrupt"),
        Some(_) => false,
        // ACP and Codex.
        None => method == "session/request_permission" || method.ends_with("/requestApproval"),
    };

    if is_pause {
        SkipSubject::Pause
    } else {
        SkipSubject::Other
    }
}

/// No protocol names a frame's kind further down than this.
const DEEPEST: usize = 2;

/// A plain value in a line, and the keys that lead to it.
struct Field<'a> {
    path: Vec<&'a str>,
    value: &'a str,
}

/// The plain values near the top of the first object in `line`, as far as it can be read.
fn fields_of(line: &str) -> Vec<Field<'_>> {
    let mut rest = line.find('{').map_or("", |start| &line[start..]);
    let mut fields = Vec::new();
    // For each open bracket, the key that is being read in it.
    let mut keys: Vec<Option<&str>> = Vec::new();

    while let Some(first) = rest.chars().next() {
        if let Some((word, after)) = split_word(rest) {
            rest = after;

            if after.trim_start().starts_with(':') {
                keys.pop();
                keys.push(Some(word));
            } else if keys.len() <= DEEPEST
                && let Some(path) = keys.iter().copied().collect()
            {
                fields.push(Field { path, value: word });
            }

            continue;
        }

        if matches!(first, '{' | '[') {
            keys.push(None);
        } else if matches!(first, '}' | ']') {
            keys.pop();
        }

        rest = &rest[first.len_utf8()..];
    }

    fields
}

/// The quoted or bare word that `text` begins with, and what follows it.
fn split_word(text: &str) -> Option<(&str, &str)> {
    for quote in ['"', '\''] {
        if let Some(inside) = text.strip_prefix(quote) {
            return Some(split_quoted(inside, quote));
        }
    }

    let after = text.trim_start_matches(|c: char| c.is_alphanumeric() || c == '_');
    let word = &text[..text.len() - after.len()];

    if word.is_empty() {
        None
    } else {
        Some((word, after))
    }
}

/// What comes before and after the closing `quote`. A string that was cut runs to the end.
fn split_quoted(text: &str, quote: char) -> (&str, &str) {
    let mut is_escaped = false;

    for (at, c) in text.char_indices() {
        if c == quote && !is_escaped {
            return (&text[..at], &text[at + 1..]);
        }

        is_escaped = c == '\\' && !is_escaped;
    }

    (text, "")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pause_is_known_however_it_is_malformed_or_cut() {
        let lines = [
            r#"{"type":"pause","message":"cut sho"#,
            r#"{"input":{"type":"file"},"note":"a \"}\"", "event_type" : "autonomy_paused",}"#,
            r#"{"data":{"type":"pause"}}"#,
            "{'type': 'pause', 'risky': True}",
            "{ type: 'pause' }",
            r#"{"type":"control_request","request":{"subtype":"can_use_tool","input":{"#,
            r#"{"type":"extension_ui_request","id":"1","method":"confirm","#,
            r#"{"type":"RUN_FINISHED","outcome":{"type":"interrupt","#,
            r#"{"jsonrpc":"2.0","id":1,"method":"session/request_permission","#,
            r#"{"id":1,"method":"item/fileChange/requestApproval","#,
        ];

        for line in lines {
            assert_eq!(skip_subject(line), SkipSubject::Pause, "{line}");
        }
    }

    #[test]
    fn a_line_that_only_mentions_a_pause_is_not_one() {
        let lines = [
            r#"{"type":"metric","name":"gc_pause_ms"}"#,
            r#"{"input":{"type":"pause"},"type":"step"}"#,
            r#"{"type":"pause_closed"}"#,
            "pause",
            "",
        ];

        for line in lines {
            assert_eq!(skip_subject(line), SkipSubject::Other, "{line}");
        }
    }
}
