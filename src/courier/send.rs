//! One attempt to take a letter to its service.

use reqwest::Url;
use serde_json::Value;

use super::reply::{self, Accepted, ContentType, Rejected, Service};
use super::{chat, ntfy};
use crate::config::{Endpoint, NtfyTopic};
use crate::engine::{Letter, PhoneNotice};
use crate::model::{limits, words};
use crate::text::{self, Masker};
use crate::transport::TransportError;
use crate::transport::http::{self, HttpRequest};

/// Of a reply, this much is quoted.
const QUOTED_BYTES: usize = 500;

/// Sends a letter once. It has no time limit of its own.
pub async fn send(endpoint: &Endpoint, letter: &Letter) -> Result<Accepted, Rejected> {
    let masker = masker_for(endpoint, letter);
    let quote = |said: &str| words::line(&masker.mask(said), QUOTED_BYTES);

    let sent = async { request(endpoint, letter)?.send().await };
    let response = sent.await.map_err(|error| {
        let asked_in_body = error.body().and_then(reply::wait_asked_in);

        Rejected {
            why: quote(&error.to_string()),
            asked_wait: error.retry_after().max(asked_in_body),
        }
    })?;

    let status = response.status();
    let asked_wait = http::asked_wait(&response);
    let content_type = if http::is_web_page(&response) {
        ContentType::Html
    } else {
        ContentType::Other
    };
    let body = http::read_start(response, limits::SERVICE_REPLY).await;

    if let Some(service) = service_of(letter)
        && reply::tells_of_error(service, content_type, &body)
    {
        return Err(Rejected {
            why: quote(&format!("HTTP {status}, but it said {body}")),
            asked_wait: asked_wait.max(reply::wait_asked_in(&body)),
        });
    }

    Ok(Accepted {
        reply: quote(format!("HTTP {status} {body}").trim_end()),
    })
}

fn request(endpoint: &Endpoint, letter: &Letter) -> Result<HttpRequest, TransportError> {
    let Endpoint { url, headers, .. } = endpoint;
    let post = |url: &str, body: Value| HttpRequest::new(url, headers, Some(body.to_string()));

    match letter {
        Letter::Json(body) => HttpRequest::new(url, headers, Some(body.clone())),
        Letter::Slack(wording) => post(url, chat::slack_body(wording)),
        Letter::Discord(wording) => post(&confirmed(url), chat::discord_body(wording)),
        Letter::Feishu(wording) => post(url, chat::feishu_body(wording)),
        Letter::Ntfy(wording, on_phone) => {
            let topic = topic_at(url)?;
            let body = ntfy::body(topic.name(), wording, on_phone.as_ref())?;

            // Sent to the topic's own URL, the JSON would be the message.
            post(topic.server().as_str(), body)
        }
        Letter::NtfyWithdrawal(sequence_id) => {
            let notice = topic_at(url)?.url(&format!("/{sequence_id}"));

            HttpRequest::delete(notice.as_str(), headers)
        }
    }
}

pub(super) fn topic_at(url: &str) -> Result<NtfyTopic, TransportError> {
    NtfyTopic::parse(url).map_err(|problem| TransportError::InvalidUrl {
        reason: problem.what,
    })
}

/// Without `wait`, Discord answers with a success even for a message that it did not keep.
fn confirmed(url: &str) -> String {
    let Ok(mut parsed) = Url::parse(url) else {
        return url.to_owned();
    };

    if !parsed.query_pairs().any(|(name, _)| name == "wait") {
        parsed.query_pairs_mut().append_pair("wait", "true");
    }

    parsed.into()
}

/// A plain URL has none: only its status counts.
fn service_of(letter: &Letter) -> Option<Service> {
    match letter {
        Letter::Json(_) => None,
        Letter::Slack(_) => Some(Service::Slack),
        Letter::Discord(_) => Some(Service::Discord),
        Letter::Feishu(_) => Some(Service::Feishu),
        Letter::Ntfy(..) | Letter::NtfyWithdrawal(_) => Some(Service::Ntfy),
    }
}

/// Hides what a server may quote back of a request.
fn masker_for(endpoint: &Endpoint, letter: &Letter) -> Masker {
    let mut masker = Masker::default();
    learn_secrets(&mut masker, endpoint);

    if let Letter::Ntfy(_, Some(PhoneNotice { buttons, .. })) = letter
        && let Some(buttons) = buttons
    {
        let secrets = buttons.resume.iter().chain([&buttons.cancel]);

        masker.learn(secrets.map(|it| it.expose()));
        learn_secrets(&mut masker, &buttons.replies);
    }

    masker
}

/// Any part of a webhook's path or query may be its secret. So is the header that its login becomes.
pub(super) fn learn_secrets(masker: &mut Masker, endpoint: &Endpoint) {
    masker.learn(text::parts_after_host(&endpoint.url));

    if let Ok((_url, headers)) = http::as_sent(&endpoint.url, &[]) {
        for (name, value) in &headers {
            masker.learn(text::secrets_in_header(name, value));
        }
    }
}
