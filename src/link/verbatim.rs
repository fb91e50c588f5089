//! An emission's lines, sent as they are behind its request.
//!
//! They are JSON themselves, so escaping them as strings and back again would be an eighth of the cost of storing
//! them. Each follows a control character, which JSON holds only escaped.

use super::wire::encode;
use crate::api::{Emission, Request};

const SEPARATOR: u8 = 0x1e;

/// Returns an emission's request as one line, unless one of its own lines holds what would break that.
pub fn encode_verbatim(emission: &Emission) -> Option<Vec<u8>> {
    let mut encoded = encode(&Request::Emit(Emission {
        id: emission.id.clone(),
        agent: emission.agent.clone(),
        lines: Vec::new(),
        skipped: emission.skipped.clone(),
    }));
    let line_end = encoded.pop()?;

    for line in &emission.lines {
        if memchr::memchr3(SEPARATOR, b'\n', b'\r', line.as_bytes()).is_some() {
            return None;
        }

        encoded.push(SEPARATOR);
        encoded.extend_from_slice(line.as_bytes());
    }

    encoded.push(line_end);
    Some(encoded)
}

/// Reads a request, with any lines that were sent verbatim behind it.
pub fn decode_request(line: &str) -> serde_json::Result<Request> {
    let mut parts = line.split(char::from(SEPARATOR));
    let mut request = serde_json::from_slice(parts.next().unwrap_or_default().as_bytes())?;

    if let Request::Emit(emission) = &mut request {
        emission.lines.extend(parts.map(String::from));
    }

    Ok(request)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn emission_of(lines: &[&str]) -> Emission {
        Emission {
            id: "1".into(),
            agent: "a\u{1e}".into(),
            lines: lines.iter().map(|line| (*line).to_owned()).collect(),
            skipped: vec![["not UTF-8".to_owned(), "\u{1e}\n".to_owned()].into()],
        }
    }

    #[test]
    fn an_emission_arrives_as_it_was_sent() {
        for lines in [&[][..], &[""], &[r#"{"a":"\u001e\n"}"#, "", "é \"\\"]] {
            let emission = emission_of(lines);

            let sent = String::from_utf8(encode_verbatim(&emission).unwrap()).unwrap();
            let arrived = decode_request(sent.strip_suffix('\n').unwrap()).unwrap();

            assert_eq!(arrived, Request::Emit(emission));
        }
    }

    #[test]
    fn a_line_that_would_be_split_is_not_sent_verbatim() {
        for line in ["{\n}", "{}\r", "\u{1e}{}"] {
            assert_eq!(encode_verbatim(&emission_of(&[line])), None, "{line:?}");
        }
    }
}
