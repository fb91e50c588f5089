//! A connection that carries server-sent events, and notices when it has gone dead.

use std::time::Duration;

use reqwest::header::{ACCEPT, CACHE_CONTROL, HeaderName, HeaderValue};
use reqwest::{Response, StatusCode};
use tokio::time::{Instant, timeout_at};
use tracing::{debug, info, warn};

use super::address::host_of;
use super::error::TransportError;
use super::event_parser::EventParser;
use super::flow::Flow;
use super::framer::Frame;
use super::heartbeats::Heartbeats;
use super::http::{self, HttpRequest};

const LAST_EVENT_ID: HeaderName = HeaderName::from_static("last-event-id");

pub struct EventStream {
    response: Response,
    /// The host and port, for the log.
    host: String,
    parser: EventParser,
    heard_at: Instant,
    /// None for a stream that no silence ends.
    heartbeats: Option<Heartbeats>,
}

impl EventStream {
    /// Opens a stream that can be opened again, and asks for the events after `last_id`.
    ///
    /// A long silence ends it. No event may be longer than `limit` bytes.
    pub async fn subscribe(
        mut request: HttpRequest,
        last_id: Option<&str>,
        limit: usize,
    ) -> Result<Self, TransportError> {
        // With an empty id, a server takes back the one before.
        if let Some(Ok(id)) = last_id.map(|id| HeaderValue::from_bytes(id.as_bytes()))
            && !id.is_empty()
        {
            request.add_header(LAST_EVENT_ID, id);
        }

        let mut stream = Self::open(request, limit).await?;
        if stream.response.status() == StatusCode::NO_CONTENT {
            return Err(TransportError::Dismissed);
        }

        stream.heartbeats = Some(Heartbeats::new(stream.heard_at));

        Ok(stream)
    }

    /// Opens a stream that no silence ends, as befits the reply to a request that is never sent twice.
    ///
    /// TCP's keepalive still notices a peer that has gone. No event may be longer than `limit` bytes.
    pub async fn open(mut request: HttpRequest, limit: usize) -> Result<Self, TransportError> {
        request.add_header(ACCEPT, HeaderValue::from_static("text/event-stream"));
        request.add_header(CACHE_CONTROL, HeaderValue::from_static("no-cache"));

        let response = request.send().await?;
        let host = host_of(response.url());

        // Some frameworks call even an empty reply HTML.
        if http::is_web_page(&response) && response.status() != StatusCode::NO_CONTENT {
            debug!(host, "a web page came in place of an event stream");
            return Err(TransportError::WebPage);
        }
        info!(host, "event stream connected");

        Ok(Self {
            response,
            host,
            parser: EventParser::new(limit),
            heard_at: Instant::now(),
            heartbeats: None,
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

    /// Returns the wait between connections that the server has last asked for.
    pub fn reconnection_time(&self) -> Option<Duration> {
        self.parser.reconnection_time()
    }

    async fn read_chunk(
        &mut self,
        each: &mut impl FnMut(Frame<'_>),
    ) -> Result<Flow, TransportError> {
        let chunk = match self.heartbeats.as_ref().map(Heartbeats::patience) {
            Some(waited) => timeout_at(self.heard_at + waited, self.response.chunk())
                .await
                .map_err(|_elapsed| TransportError::Silent { waited })?,
            None => self.response.chunk().await,
        };
        let Some(bytes) = chunk.map_err(http::connection_error)? else {
            return Ok(Flow::Ended);
        };

        self.heard_at = Instant::now();

        let comments_before = self.parser.comments();
        let mut has_event = false;
        self.parser.feed(&bytes, &mut |frame| {
            has_event = true;
            each(frame);
        });

        if let Some(heartbeats) = &mut self.heartbeats
            && self.parser.comments() > comments_before
            && !has_event
        {
            heartbeats.record_comment(self.heard_at);
        }

        Ok(Flow::Open)
    }
}

#[cfg(test)]
mod tests {
    use tokio::io::AsyncWriteExt;
    use tokio::net::{TcpListener, TcpStream};
    use tokio::time::timeout;

    use super::*;

    const A_DAY: Duration = Duration::from_hours(24);

    /// Opens a stream to a server of our own, and returns both ends. The clock is paused from then on.
    async fn connected(
        open: impl AsyncFnOnce(HttpRequest) -> Result<EventStream, TransportError>,
    ) -> (EventStream, TcpStream) {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());

        let serve = async {
            let (mut server, _) = listener.accept().await.unwrap();
            server.readable().await.unwrap();
            server.write_all(b"HTTP/1.1 200 OK\r\n\r\n").await.unwrap();
            server
        };
        let (stream, server) =
            tokio::join!(open(HttpRequest::new(&url, &[], None).unwrap()), serve);

        tokio::time::pause();
        (stream.unwrap(), server)
    }

    /// Sends `text` this many times, 15 s apart, and returns how a day's silence after that ends.
    async fn silence_after(
        (mut stream, mut server): (EventStream, TcpStream),
        text: &str,
        times: usize,
    ) -> Option<TransportError> {
        for _ in 0..times {
            tokio::time::advance(Duration::from_secs(15)).await;

            // A paused clock would jump to the deadline while the bytes are on their way.
            tokio::time::resume();
            server.write_all(text.as_bytes()).await.unwrap();
            assert_eq!(stream.read(&mut |_| {}).await, Ok(Flow::Open));
            tokio::time::pause();
        }

        let read = timeout(A_DAY, stream.read(&mut |_| {})).await;

        read.ok().map(Result::unwrap_err)
    }

    async fn subscribed() -> (EventStream, TcpStream) {
        connected(async |request| EventStream::subscribe(request, None, 100).await).await
    }

    fn silent_for_ten_minutes() -> Option<TransportError> {
        let waited = Duration::from_mins(10);

        Some(TransportError::Silent { waited })
    }

    #[tokio::test]
    async fn no_silence_ends_the_reply_to_a_run() {
        let ends = connected(async |request| EventStream::open(request, 100).await).await;

        assert_eq!(silence_after(ends, ": ping\n\n", 5).await, None);
    }

    #[tokio::test]
    async fn one_comment_is_no_heartbeat() {
        let ended = silence_after(subscribed().await, ": hello\n\n", 1).await;

        assert_eq!(ended, silent_for_ten_minutes());
    }

    #[tokio::test]
    async fn comments_that_come_with_events_are_no_heartbeats() {
        let ended = silence_after(subscribed().await, ": next\ndata: {}\n\n", 5).await;

        assert_eq!(ended, silent_for_ten_minutes());
    }

    #[tokio::test]
    async fn a_subscription_whose_heartbeats_stop_is_given_up_sooner() {
        let ended = silence_after(subscribed().await, ": ping\n\n", 3).await;

        let Some(TransportError::Silent { waited }) = ended else {
            panic!("{ended:?}");
        };
        assert!(waited < Duration::from_mins(10), "{waited:?}");
    }
}
