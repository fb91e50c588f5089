//! The ways in which a program may write a secret.

/// A shorter line of a secret, such as a closing brace, is too common to hide.
const SHORTEST_LINE: usize = 8;
/// The characters that Go's JSON encoder escapes, so that its output is safe in HTML.
const HTML_SYNTAX: &str = "<>&";

/// Returns a secret as it is, escaped for JSON in the usual ways, percent-encoded, and line by line.
pub fn spellings(secret: &str) -> Vec<String> {
    let json = json_escaped(secret);

    let mut spellings = vec![
        secret.to_owned(),
        json.replace('/', "\\/"),
        escape_beyond_ascii(&json, ""),
        escape_beyond_ascii(&json, HTML_SYNTAX),
        json,
        percent_encoded(secret),
        secret.encode_utf16().map(lower_case_escape).collect(),
        secret.encode_utf16().map(upper_case_escape).collect(),
    ];

    for line in secret.lines().map(str::trim) {
        if line.len() >= SHORTEST_LINE {
            spellings.push(line.to_owned());
        }
    }

    spellings
}

/// Returns the text as it stands between the quotes of a JSON string.
fn json_escaped(text: &str) -> String {
    let quoted = serde_json::Value::from(text).to_string();

    quoted[1..quoted.len() - 1].to_owned()
}

/// Writes every character beyond ASCII as `\uXXXX`, and those in `also` too.
fn escape_beyond_ascii(text: &str, also: &str) -> String {
    let mut escaped = String::new();

    for unit in text.encode_utf16() {
        match char::from_u32(unit.into()) {
            Some(character) if character.is_ascii() && !also.contains(character) => {
                escaped.push(character);
            }
            _ => escaped.push_str(&lower_case_escape(unit)),
        }
    }

    escaped
}

fn lower_case_escape(unit: u16) -> String {
    format!("\\u{unit:04x}")
}

fn upper_case_escape(unit: u16) -> String {
    format!("\\u{unit:04X}")
}

fn percent_encoded(text: &str) -> String {
    let mut encoded = String::new();

    for byte in text.bytes() {
        if byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_' | b'.' | b'~') {
            encoded.push(char::from(byte));
        } else {
            encoded.push_str(&format!("%{byte:02X}"));
        }
    }

    encoded
}
