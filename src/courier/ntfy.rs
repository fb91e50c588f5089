//! The message that ntfy is sent, with its buttons.

use serde_json::{Value, json};

use super::fit::{Fitted, LengthUnit, TextRules};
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

const TITLE_BYTES: usize = 100;

const DEFAULT_PRIORITY: u8 = 3;
const HIGH_PRIORITY: u8 = 4;

pub fn body(
    topic: &str,
    wording: &LetterWording,
    on_phone: Option<&PhoneNotice>,
) -> Result<Value, TransportError> {
    let message = NTFY.fit(wording);

    let mut body = json!({
        "topic": topic,
        "title": words::clip(&text::plain(&wording.title), TITLE_BYTES),
        "priority": match wording.urgency {
            Urgency::NeedsAttention => HIGH_PRIORITY,
            Urgency::Ordinary => DEFAULT_PRIORITY,
        },
    });

    if let Some(on_phone) = on_phone {
        body["sequence_id"] = on_phone.sequence_id.as_str().into();

        if let Some(buttons) = &on_phone.buttons {
            body["actions"] = actions(buttons, &message)?.into();
        }
    }

    body["message"] = message.into_text().into();
    Ok(body)
}

/// Only what is shown whole can be resumed. Otherwise that button's secret goes nowhere.
fn actions(buttons: &Buttons, message: &Fitted) -> Result<Vec<Value>, TransportError> {
    // A phone would drop a login that is in the URL.
    let (url, headers) = http::as_sent(&buttons.replies.url, &buttons.replies.headers)?;

    let action = |label: &str, secret: &ButtonSecret| {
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

        action
    };

    let mut actions = Vec::new();
    if let (Some(resume), Fitted::Whole(_)) = (&buttons.resume, message) {
        actions.push(action("Resume", resume));
    }
    actions.push(action("Cancel", &buttons.cancel));

    Ok(actions)
}
