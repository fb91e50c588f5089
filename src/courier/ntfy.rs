//! The message that ntfy is sent, with its buttons.

use serde_json::{Value, json};

use super::fit::{Fitted, LengthUnit, TextRules};
use crate::config::Endpoint;
use crate::engine::{Buttons, LetterWording, PhoneNotice, Urgency};
use crate::model::{ButtonSecret, words};
use crate::text;
use crate::transport::{TransportError, http};

/// From 4,096 bytes ntfy makes a file of a message, and a push to a phone holds less than that with
/// its title and buttons. A message is shown as it is, so nothing is escaped.
pub const NTFY: TextRules = TextRules {
    room: 3_500,
    unit: LengthUnit::JsonBytes,
    escape: |_| None,
};

/// ntfy refuses a request of 8,192 bytes. Each button holds a credential, which may be long.
const REQUEST_BYTES: usize = 8_000;

/// Buttons that leave the message less room than this are left out.
const LEAST_MESSAGE_BYTES: usize = 500;

const TITLE_BYTES: usize = 100;

const DEFAULT_PRIORITY: u8 = 3;
const HIGH_PRIORITY: u8 = 4;

pub fn body(
    topic: &str,
    wording: &LetterWording,
    on_phone: Option<&PhoneNotice>,
) -> Result<Value, TransportError> {
    let mut body = json!({
        "topic": topic,
        "title": words::clip(&text::plain(&wording.title), TITLE_BYTES),
        "message": "",
        "priority": match wording.urgency {
            Urgency::NeedsAttention => HIGH_PRIORITY,
            Urgency::Ordinary => DEFAULT_PRIORITY,
        },
    });

    if let Some(on_phone) = on_phone {
        body["sequence_id"] = on_phone.sequence_id.as_str().into();

        if let Some(buttons) = &on_phone.buttons
            && let Some(with_buttons) = with_buttons(&body, buttons, wording)?
        {
            return Ok(with_buttons);
        }
    }

    body["message"] = NTFY.fit(wording).into_text().into();
    Ok(body)
}

/// Adds the message and its buttons to a body, unless even one button leaves too little room.
///
/// Only what is shown whole can be resumed. Otherwise that button's secret goes nowhere.
fn with_buttons(
    body: &Value,
    buttons: &Buttons,
    wording: &LetterWording,
) -> Result<Option<Value>, TransportError> {
    let mut body = body.clone();
    let cancel = action("Cancel", &buttons.cancel, &buttons.replies)?;

    if let Some(resume) = &buttons.resume {
        body["actions"] = json!([action("Resume", resume, &buttons.replies)?, cancel]);

        if let Some(Fitted::Whole(message)) = fit_into(&body, wording) {
            body["message"] = message.into();
            return Ok(Some(body));
        }
    }

    body["actions"] = json!([cancel]);
    let Some(message) = fit_into(&body, wording) else {
        return Ok(None);
    };

    body["message"] = message.into_text().into();
    Ok(Some(body))
}

/// Fits the message into the room that the rest of the request leaves, if that is of any use.
fn fit_into(body: &Value, wording: &LetterWording) -> Option<Fitted> {
    let room = REQUEST_BYTES.saturating_sub(body.to_string().len());
    if room < LEAST_MESSAGE_BYTES {
        return None;
    }

    let rules = TextRules {
        room: room.min(NTFY.room),
        ..NTFY
    };

    Some(rules.fit(wording))
}

fn action(label: &str, secret: &ButtonSecret, replies: &Endpoint) -> Result<Value, TransportError> {
    // A phone would drop a login that is in the URL.
    let (url, headers) = http::as_sent(&replies.url, &replies.headers)?;

    let mut action = json!({
        "action": "http",
        "label": label,
        "url": url,
        "method": "POST",
        "body": secret.expose(),
        "clear": true,
    });

    for (name, value) in &headers {
        action["headers"][name] = value.as_str().into();
    }

    Ok(action)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_credential_costs_resume_then_text_then_cancel() {
        for (token_bytes, button_count, is_whole) in [
            (100, 2, true),
            (2_400, 1, true),
            (6_000, 1, false),
            (9_000, 0, true),
        ] {
            let mut replies = Endpoint::literal("https://example.com/replies".into());
            replies.headers = vec![("X-Token".into(), "t".repeat(token_bytes))];

            let on_phone = PhoneNotice {
                sequence_id: "one".into(),
                buttons: Some(Buttons {
                    replies,
                    resume: Some(ButtonSecret::new("yes".into())),
                    cancel: ButtonSecret::new("no".into()),
                }),
            };
            let wording = LetterWording {
                title: String::new(),
                text: "x".repeat(3_400),
                cut_mark: "…".to_owned(),
                footer: String::new(),
                urgency: Urgency::Ordinary,
            };

            let body = body("ask", &wording, Some(&on_phone)).unwrap();
            let buttons = body["actions"].as_array().map_or(0, Vec::len);

            assert!(body.to_string().len() <= REQUEST_BYTES, "{token_bytes}");
            assert_eq!(buttons, button_count, "{token_bytes}");
            assert_eq!(body["message"] == wording.text, is_whole, "{token_bytes}");
        }
    }
}
