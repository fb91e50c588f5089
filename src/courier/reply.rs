//! What a service's reply says of a letter.

use std::time::Duration;

use serde_json::Value;

use crate::model::packed;
use crate::text::BYTE_ORDER_MARK;

/// The fields in which a service gives the number of an error. Zero is none.
const CODE_FIELDS: [&str; 3] = ["code", "StatusCode", "errcode"];

/// Plain text that holds one of these tells of an error. A relay may say yes in any other words.
const ERROR_WORDS: [&str; 6] = [
    "error",
    "fail",
    "invalid",
    "denied",
    "forbidden",
    "unauthorized",
];

/// How a web page begins. The last is what is read of the byte order mark of UTF-16.
const PAGE_STARTS: [char; 2] = ['<', char::REPLACEMENT_CHARACTER];

/// A service has taken a letter.
#[derive(Debug)]
pub struct Accepted {
    /// Its status, and the start of what it said.
    pub reply: String,
}

/// A letter may not have arrived.
#[derive(Debug)]
pub struct Rejected {
    pub why: String,
    /// How long the service asked to be left alone.
    pub asked_wait: Option<Duration>,
}

/// The services whose replies of success are read for errors.
#[derive(Clone, Copy, PartialEq)]
pub enum Service {
    Slack,
    Discord,
    Feishu,
    Ntfy,
}

/// What a reply's `Content-Type` says of its body.
#[derive(Clone, Copy, PartialEq)]
pub enum ContentType {
    Html,
    Other,
}

/// Whether the body of a reply whose status is a success tells of an error all the same.
pub fn tells_of_error(service: Service, content_type: ContentType, body: &str) -> bool {
    let said = body.trim_start_matches(BYTE_ORDER_MARK).trim();

    // Many a small server calls whatever it says HTML, so these come first.
    if said.is_empty() || said.eq_ignore_ascii_case("ok") {
        return false;
    }
    if let Ok(reply @ Value::Object(_)) = packed::parse(said) {
        return holds_error(&reply);
    }

    // None of them answers with a web page, so something else is at that address.
    let start = body.trim_start();
    let is_page = start.starts_with(PAGE_STARTS) || start.starts_with(BYTE_ORDER_MARK);

    if content_type == ContentType::Html || is_page {
        return true;
    }

    // Slack says `ok`, or else names its error.
    let said = said.to_lowercase();
    service == Service::Slack || ERROR_WORDS.iter().any(|word| said.contains(word))
}

fn holds_error(reply: &Value) -> bool {
    let is_error_code = |code: &Value| !(code.is_null() || *code == 0 || *code == "0");
    let has_error_code = CODE_FIELDS.iter().any(|name| is_error_code(&reply[name]));

    has_error_code
        || reply["ok"] == false
        || reply["error"].as_str().is_some_and(|it| !it.is_empty())
}

/// The wait that Discord asks for in the body of a refusal, in seconds.
pub fn wait_asked_in(body: &str) -> Option<Duration> {
    let seconds = packed::parse(body).ok()?.get("retry_after")?.as_f64()?;

    Duration::try_from_secs_f64(seconds).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_error_inside_a_success_is_seen() {
        for (service, body) in [
            (
                Service::Feishu,
                r#"{"code":19024,"msg":"Key Words Not Found"}"#,
            ),
            (Service::Feishu, r#"{"StatusCode":9499}"#),
            (Service::Slack, "channel_not_found"),
            (Service::Slack, r#"{"ok":false}"#),
            (
                Service::Discord,
                r#"{"message":"Unknown Webhook","code":10015}"#,
            ),
            (Service::Ntfy, r#"{"error":"forbidden"}"#),
            (Service::Ntfy, "<!DOCTYPE html>"),
        ] {
            assert!(tells_of_error(service, ContentType::Other, body), "{body}");
        }
    }

    #[test]
    fn each_service_has_its_own_way_to_say_yes() {
        for (service, body) in [
            (
                Service::Feishu,
                r#"{"StatusCode":0,"code":0,"msg":"success"}"#,
            ),
            (Service::Slack, "ok\n"),
            (Service::Slack, r#"{"ok":true}"#),
            (Service::Discord, ""),
            (Service::Discord, r#"{"id":"1","content":"error"}"#),
            (Service::Ntfy, r#"{"id":"a","event":"message"}"#),
        ] {
            assert!(!tells_of_error(service, ContentType::Other, body), "{body}");
        }
    }

    const SERVICES: [Service; 4] = [
        Service::Slack,
        Service::Discord,
        Service::Feishu,
        Service::Ntfy,
    ];

    #[test]
    fn a_web_page_or_an_error_in_words_is_a_failure_of_any_service() {
        for service in SERVICES {
            for (content_type, body) in [
                (ContentType::Html, "Please log in <a>here</a>"),
                (ContentType::Other, "\u{feff}<html>"),
                (ContentType::Other, "error: bad"),
                (ContentType::Other, r#"{"errcode":310000}"#),
                (ContentType::Other, "\u{feff}{\"code\":1}"),
            ] {
                assert!(tells_of_error(service, content_type, body), "{body}");
            }
        }
    }

    #[test]
    fn a_simple_relay_may_stand_in_for_any_service() {
        for service in SERVICES {
            for body in ["", "ok", "OK\n", "{}", r#"{"errcode":0}"#] {
                assert!(!tells_of_error(service, ContentType::Html, body), "{body}");
                assert!(!tells_of_error(service, ContentType::Other, body), "{body}");
            }
        }

        assert!(!tells_of_error(
            Service::Discord,
            ContentType::Other,
            "Accepted"
        ));
    }

    #[test]
    fn a_wait_in_a_body_may_be_a_fraction_but_not_negative() {
        let asked = wait_asked_in(r#"{"retry_after":1.5}"#);

        assert_eq!(asked, Some(Duration::from_millis(1_500)));
        assert_eq!(wait_asked_in(r#"{"retry_after":-1}"#), None);
    }
}
