//! A connection to the ntfy topic to which the buttons post.

use std::time::Duration;

use reqwest::{Response, StatusCode};
use serde::Deserialize;
use tokio::time::timeout;

use super::send::{learn_secrets, topic_at};
use crate::config::Endpoint;
use crate::engine::Taps;
use crate::model::{ButtonSecret, limits};
use crate::text::Masker;
use crate::transport::http::{self, HttpRequest};
use crate::transport::{Frame, Framer, TransportError};

/// How long the server has to accept the connection.
const OPENING_PATIENCE: Duration = Duration::from_secs(30);

/// The server sends a sign of life every 45 seconds, unless it is set up otherwise.
const SILENCE_PATIENCE: Duration = Duration::from_secs(100);

/// Nothing longer is a message's id, or one of our secrets.
const LONGEST_WORD: usize = 64;

/// What the server sends on each line.
#[derive(Deserialize)]
struct TopicEvent {
    event: String,
    #[serde(default)]
    id: String,
    #[serde(default)]
    message: String,
}

pub struct TapStream {
    response: Response,
    framer: Framer,
}

impl TapStream {
    /// Asks for the messages after `cursor`, or for all that the server has kept. It also gives all
    /// for a cursor that it has dropped, and a tap that is read twice does nothing the second time.
    pub async fn open(replies: &Endpoint, cursor: Option<&str>) -> Result<Self, TransportError> {
        let mut opened = Self::open_since(replies, cursor.unwrap_or("all")).await;

        let status = opened.as_ref().err().and_then(TransportError::status);
        if cursor.is_some() && status == Some(StatusCode::BAD_REQUEST.as_u16()) {
            opened = Self::open_since(replies, "all").await;
        }

        opened
    }

    async fn open_since(replies: &Endpoint, since: &str) -> Result<Self, TransportError> {
        let mut url = topic_at(&replies.url)?.url("/json");
        url.query_pairs_mut().append_pair("since", since);

        let request = HttpRequest::new(url.as_str(), &replies.headers, None)?;
        let response = timeout(OPENING_PATIENCE, request.send())
            .await
            .map_err(|_elapsed| TransportError::HandshakeTimedOut)??;

        if http::is_web_page(&response) {
            return Err(TransportError::NoTopic);
        }

        Ok(Self {
            response,
            framer: Framer::new(limits::REPLY_LINE),
        })
    }

    /// Waits for the server to send something. Returns `None` once it has hung up.
    pub async fn read(&mut self) -> Result<Option<Taps>, TransportError> {
        let waited = SILENCE_PATIENCE;
        let chunk = timeout(waited, self.response.chunk())
            .await
            .map_err(|_elapsed| TransportError::Silent { waited })?;

        let bytes = chunk.map_err(http::connection_error)?;

        Ok(bytes.map(|bytes| taps_in(&bytes, &mut self.framer)))
    }

    /// Says why a topic could not be listened to, without its name.
    pub fn describe_failure(replies: &Endpoint, error: &TransportError) -> String {
        let mut masker = Masker::default();
        learn_secrets(&mut masker, replies);

        masker.mask(&error.to_string()).into_owned()
    }
}

/// Returns the messages on the lines that these bytes complete. Anything else is passed over.
pub(super) fn taps_in(bytes: &[u8], framer: &mut Framer) -> Taps {
    let mut taps = Taps::default();

    framer.feed(bytes, &mut |frame| {
        if let Frame::Whole(line) = frame
            && let Ok(TopicEvent { event, id, message }) = serde_json::from_slice(line)
            && event == "message"
        {
            if is_word(message.trim()) {
                taps.secrets.push(ButtonSecret::new(message.trim().into()));
            }
            if is_word(&id) {
                taps.cursor = Some(id);
            }
        }
    });

    taps
}

fn is_word(text: &str) -> bool {
    let is_allowed = |it: char| it.is_ascii_alphanumeric() || matches!(it, '-' | '_');

    (1..=LONGEST_WORD).contains(&text.len()) && text.chars().all(is_allowed)
}

#[cfg(test)]
mod tests {
    use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
    use tokio::net::TcpListener;

    use super::*;

    #[tokio::test]
    async fn a_connection_that_falls_silent_is_given_up() {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let replies = Endpoint::literal(format!("http://{}/a", listener.local_addr().unwrap()));

        let serve = async {
            let mut server = BufReader::new(listener.accept().await.unwrap().0);
            server.read_line(&mut String::new()).await.unwrap();
            server.write_all(b"HTTP/1.1 200 OK\r\n\r\n").await.unwrap();

            server
        };
        let (stream, _still_open) = tokio::join!(TapStream::open(&replies, None), serve);

        tokio::time::pause();
        let waited = SILENCE_PATIENCE;

        assert_eq!(
            stream.unwrap().read().await,
            Err(TransportError::Silent { waited })
        );
    }

    #[test]
    fn only_a_message_is_a_tap_or_moves_the_cursor() {
        let long = "a".repeat(200);
        let lines = format!(
            "{{\"id\":\"a\",\"event\":\"open\"}}\n\
             {{\"id\":\"b\",\"event\":\"message\",\"message\":\"secret\"}}\n\
             {{\"id\":\"c\",\"event\":\"message\",\"message\":\"two words\"}}\n\
             {{\"id\":\"d\",\"event\":\"message\",\"message\":\"{long}\"}}\n\
             rubbish\n\
             {{\"id\":\"e\",\"event\":\"keepalive\"}}\n"
        );

        let taps = taps_in(lines.as_bytes(), &mut Framer::new(100));

        assert_eq!(taps.secrets, [ButtonSecret::new("secret".into())]);
        assert_eq!(taps.cursor.as_deref(), Some("c"));
    }
}
