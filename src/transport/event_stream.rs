//! A connection that carries server-sent events, and notices when it has gone dead.

use std::time::Duration;

use reqwest::{RequestBuilder, Response};
use tokio::time::{Instant, timeout_at};
use tracing::{debug, info, warn};

use super::error::TransportError;
use super::event_parser::EventParser;
use super::flow::Flow;
use super::framer::Frame;
use super::http;

/// A stream that says nothing for this long is taken for dead.
const LONGEST_SILENCE: Duration = Duration::from_secs(600);
/// A stream that sends comments to show life gets this many times its longest gap so far,
/// but never less than `SHORTEST_SILENCE`.
const MISSED_HEARTBEATS: u32 = 3;
const SHORTEST_SILENCE: Duration = Duration::from_secs(30);

pub struct EventStream {
    response: Response,
    /// The host and port, for the log.
    host: String,
    parser: EventParser,
    heard_at: Instant,
    longest_gap: Duration,
}

impl EventStream {
    /// Sends `request`, asking for the events after `last_id`. No event may be longer than `limit` bytes.
    pub async fn open(
        request: RequestBuilder,
        last_id: Option<&str>,
        limit: usize,
    ) -> Result<Self, TransportError> {
        let mut request = request.header("accept", "text/event-stream");
        if let Some(id) = last_id {
            request = request.header("last-event-id", id);
        }

        let response = http::send(request).await?;
        let host = http::host_of(response.url());
        if is_web_page(&response) {
            debug!(host, "a web page came in place of an event stream");
            return Err(TransportError::WebPage);
        }
        info!(host, resumed = last_id.is_some(), "event stream connected");

        Ok(Self {
            response,
            host,
            parser: EventParser::new(limit),
            heard_at: Instant::now(),
            longest_gap: Duration::ZERO,
        })
    }

    /// Has each event keep its name, for a filter.
    pub fn keep_names(&mut self) {
        self.parser.keep_names();
    }

    /// Gives the next events to `each`. Cancelling it loses nothing.
    pub async fn read(&mut self, each: &mut impl FnMut(Frame<'_>)) -> Result<Flow, TransportError> {
        let outcome = self.read_chunk(each).await;

        match &outcome {
            Ok(Flow::Open) => {}
            Ok(Flow::Ended) => info!(host = self.host, "event stream ended"),
            Err(error) => warn!(
                host = self.host,
                error = error.for_log(),
                "event stream broke"
            ),
        }

        outcome
    }

    /// Returns the id of the last whole event, from which a new connection can go on.
    pub fn last_id(&self) -> Option<String> {
        self.parser.last_id().map(str::to_owned)
    }

    async fn read_chunk(
        &mut self,
        each: &mut impl FnMut(Frame<'_>),
    ) -> Result<Flow, TransportError> {
        let patience = self.patience();
        let Ok(chunk) = timeout_at(self.heard_at + patience, self.response.chunk()).await else {
            return Err(TransportError::Silent { waited: patience });
        };
        let Some(bytes) = chunk.map_err(http::connection_error)? else {
            return Ok(Flow::Ended);
        };

        let now = Instant::now();
        self.longest_gap = self.longest_gap.max(now - self.heard_at);
        self.heard_at = now;

        self.parser.feed(&bytes, each);
        Ok(Flow::Open)
    }

    /// Returns how long the stream may be silent.
    fn patience(&self) -> Duration {
        if self.parser.has_seen_comment() {
            (self.longest_gap * MISSED_HEARTBEATS).max(SHORTEST_SILENCE)
        } else {
            LONGEST_SILENCE
        }
    }
}

fn is_web_page(response: &Response) -> bool {
    let content_type = response.headers().get("content-type");

    content_type.is_some_and(|kind| kind.as_bytes().starts_with(b"text/html"))
}
