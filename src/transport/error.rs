//! The ways in which a request or a connection fails.

use std::error::Error;
use std::time::Duration;

use reqwest::StatusCode;

use super::redirect::RedirectFault;

/// Why a request or a connection failed. It never quotes the URL or a header's value.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum TransportError {
    #[error("its URL is not valid ({reason})")]
    InvalidUrl { reason: String },

    #[error("the header {name} is not valid")]
    InvalidHeader { name: String },

    /// The connection could not be made, or broke.
    #[error("{cause}")]
    Connection { cause: String },

    #[error(
        "no connection through the proxy {proxy} ({cause}); check its variable, or add the host to NO_PROXY"
    )]
    Proxy { proxy: String, cause: String },

    /// The server named another address, which gave no success. `target` is as much of it as may be shown.
    #[error(
        "HTTP {status} redirects to {target}, {fault}; \
         if that is a login, check the credentials, and otherwise configure that address"
    )]
    Redirect {
        status: StatusCode,
        target: String,
        fault: RedirectFault,
    },

    /// The server replied, but not with a success. `body` is the start of what it said, if that is fit to show.
    #[error("HTTP {status}{}", after_space(body.as_deref()))]
    Status {
        status: StatusCode,
        body: Option<String>,
        /// How long it asked us to stay away.
        retry_after: Option<Duration>,
    },

    #[error("the address serves a web page, not server-sent events")]
    WebPage,

    #[error("the address serves a web page, not an ntfy topic")]
    NoTopic,

    #[error(
        "HTTP 204 No Content, by which its server asks not to be called again. It is left alone for 15 minutes, or until `stop` and `start`"
    )]
    Dismissed,

    #[error("nothing came for {}s", waited.as_secs())]
    Silent { waited: Duration },

    #[error("the handshake timed out")]
    HandshakeTimedOut,

    #[error("the peer stopped answering pings")]
    PingsUnanswered,

    #[error("the peer is not reading")]
    PeerNotReading,

    #[error("a message is longer than max_frame")]
    MessageTooLong,

    /// The peer sent text that is not UTF-8. `cause` may quote some of it.
    #[error("{cause}")]
    NotUtf8 { cause: String },
}

impl TransportError {
    /// Describes a library's error by its deepest cause, since the layers above only repeat it.
    pub(super) fn connection(error: &dyn Error) -> Self {
        let mut deepest = error;
        while let Some(cause) = deepest.source() {
            deepest = cause;
        }

        Self::Connection {
            cause: deepest.to_string(),
        }
    }

    pub(super) fn invalid_url(reason: impl Error) -> Self {
        Self::InvalidUrl {
            reason: reason.to_string(),
        }
    }

    /// Returns the status of a refusal.
    pub fn status(&self) -> Option<u16> {
        let Self::Status { status, .. } = self else {
            return None;
        };

        Some(status.as_u16())
    }

    /// Returns the start of what a refusal said.
    pub fn body(&self) -> Option<&str> {
        let Self::Status { body, .. } = self else {
            return None;
        };

        body.as_deref()
    }

    /// Returns the wait that a refusal asked for. A dismissal asks for the longest that there is.
    pub fn retry_after(&self) -> Option<Duration> {
        if *self == Self::Dismissed {
            return Some(Duration::MAX);
        }

        let Self::Status { retry_after, .. } = self else {
            return None;
        };

        *retry_after
    }

    /// Returns the message without anything that the peer sent, which may echo a credential.
    pub fn for_log(&self) -> String {
        if let Self::Status { status, .. } | Self::Redirect { status, .. } = self {
            return format!("HTTP {status}");
        }

        if matches!(self, Self::NotUtf8 { .. }) {
            return "a message is not UTF-8".to_owned();
        }

        self.to_string()
    }
}

fn after_space(text: Option<&str>) -> String {
    match text {
        Some(text) => format!(" {text}"),
        None => String::new(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reply_body_is_shown_but_never_logged() {
        let error = TransportError::Status {
            status: StatusCode::UNAUTHORIZED,
            body: Some("bad token hunter2".into()),
            retry_after: None,
        };

        assert_eq!(error.to_string(), "HTTP 401 Unauthorized bad token hunter2");
        assert_eq!(error.for_log(), "HTTP 401 Unauthorized");
    }
}
