//! A WebSocket client that notices a peer that has gone without saying so.

use std::time::Duration;

use futures_util::{Sink, SinkExt, StreamExt};
use reqwest::Url;
use tokio::time::{Instant, timeout, timeout_at};
use tokio_tungstenite::tungstenite::client::IntoClientRequest;
use tokio_tungstenite::tungstenite::handshake::client::Response;
use tokio_tungstenite::tungstenite::http::header::LOCATION;
use tokio_tungstenite::tungstenite::protocol::WebSocketConfig;
use tokio_tungstenite::tungstenite::{Error, Message};
use tokio_tungstenite::{MaybeTlsStream, WebSocketStream, client_async_tls_with_config};
use tracing::{debug, info, warn};

use super::address::{Address, host_of};
use super::error::TransportError;
use super::flow::Flow;
use super::framer::Frame;
use super::redirect::{Redirect, RedirectFault};
use super::retry_after::retry_after;
use super::tunnel::{self, ByteStream};

/// The wait for a connection, for a send, and between pings.
pub(super) const PATIENCE: Duration = Duration::from_secs(10);
const MOST_UNANSWERED_PINGS: u32 = 2;
/// Far below the library's default, so that a quiet subscription costs little memory.
const READ_BUFFER_BYTES: usize = 16 << 10;

type NetworkStream = WebSocketStream<MaybeTlsStream<Box<dyn ByteStream>>>;

pub struct WebSocket {
    socket: NetworkStream,
    /// The host and port, for the log.
    host: String,
    next_ping_at: Instant,
    unanswered_pings: u32,
}

impl WebSocket {
    /// Connects to `url`. No message may be longer than `limit` bytes.
    pub async fn open(
        url: &str,
        headers: &[(String, String)],
        limit: usize,
    ) -> Result<Self, TransportError> {
        let address = Address::parse(url, headers)?;
        let host = host_of(&address.url);

        let connected = timeout(PATIENCE, connect(address, limit)).await;
        let connected = connected.unwrap_or(Err(TransportError::HandshakeTimedOut));
        let socket = connected.inspect_err(|error| {
            debug!(host, error = error.for_log(), "WebSocket did not connect");
        })?;
        info!(host, "WebSocket connected");

        Ok(Self {
            socket,
            host,
            next_ping_at: Instant::now() + PATIENCE,
            unanswered_pings: 0,
        })
    }

    /// Gives the next message to `each`, or pings a peer that has been quiet. Cancelling it loses nothing.
    pub async fn read(&mut self, each: &mut impl FnMut(Frame<'_>)) -> Result<Flow, TransportError> {
        let outcome = match timeout_at(self.next_ping_at, self.socket.next()).await {
            Ok(received) => self.receive(received, each),
            Err(_elapsed) => self.ping().await.map(|()| Flow::Open),
        };

        match &outcome {
            Ok(Flow::Open) => {}
            Ok(Flow::Ended) => info!(host = self.host, "WebSocket closed by its peer"),
            Err(error) => warn!(host = self.host, error = error.for_log(), "WebSocket broke"),
        }

        outcome
    }

    /// Sends one text message.
    pub async fn send(&mut self, text: String) -> Result<(), TransportError> {
        let written = write_to(&mut self.socket, Message::text(text)).await;

        written.inspect_err(|error| {
            warn!(
                host = self.host,
                error = error.for_log(),
                "WebSocket write failed"
            );
        })
    }

    fn receive(
        &mut self,
        received: Option<Result<Message, Error>>,
        each: &mut impl FnMut(Frame<'_>),
    ) -> Result<Flow, TransportError> {
        self.next_ping_at = Instant::now() + PATIENCE;
        self.unanswered_pings = 0;

        pass_on(received, each)
    }

    async fn ping(&mut self) -> Result<(), TransportError> {
        self.next_ping_at = Instant::now() + PATIENCE;
        self.unanswered_pings += 1;
        if self.unanswered_pings > MOST_UNANSWERED_PINGS {
            return Err(TransportError::PingsUnanswered);
        }

        write_to(&mut self.socket, Message::Ping(Vec::new().into())).await
    }
}

/// Gives a message that was received to `each`, and says whether more can follow.
pub(super) fn pass_on(
    received: Option<Result<Message, Error>>,
    each: &mut impl FnMut(Frame<'_>),
) -> Result<Flow, TransportError> {
    match received {
        Some(Ok(message @ (Message::Text(_) | Message::Binary(_)))) => {
            each(Frame::Whole(&message.into_data()));
            Ok(Flow::Open)
        }
        Some(Ok(Message::Ping(_) | Message::Pong(_) | Message::Frame(_))) => Ok(Flow::Open),
        Some(Ok(Message::Close(_))) | None => Ok(Flow::Ended),
        // The rest of the message cannot be stepped over, so the connection has to be made anew.
        Some(Err(Error::Capacity(_))) => {
            each(Frame::Oversized(b""));
            Err(TransportError::MessageTooLong)
        }
        Some(Err(error @ Error::Utf8(_))) => Err(TransportError::NotUtf8 {
            cause: error.to_string(),
        }),
        Some(Err(error)) => Err(TransportError::connection(&error)),
    }
}

pub(super) async fn write_to(
    socket: &mut (impl Sink<Message, Error = Error> + Unpin),
    message: Message,
) -> Result<(), TransportError> {
    match timeout(PATIENCE, socket.send(message)).await {
        Ok(Ok(())) => Ok(()),
        Ok(Err(error)) => Err(TransportError::connection(&error)),
        Err(_elapsed) => Err(TransportError::PeerNotReading),
    }
}

/// The settings of a socket on which no message may be longer than `limit` bytes.
pub(super) fn config_for(limit: usize) -> WebSocketConfig {
    WebSocketConfig::default()
        .read_buffer_size(READ_BUFFER_BYTES)
        .max_message_size(Some(limit))
        .max_frame_size(Some(limit))
}

async fn connect(address: Address, limit: usize) -> Result<NetworkStream, TransportError> {
    let Address { url, headers } = address;

    let request = url.as_str().into_client_request();
    let mut request = request.map_err(TransportError::invalid_url)?;
    request.headers_mut().extend(headers);

    let config = config_for(limit);

    let stream = tunnel::connect(&url).await?;

    match client_async_tls_with_config(request, stream, Some(config), None).await {
        Ok((socket, _response)) => Ok(socket),
        Err(Error::Http(response)) => Err(refusal(&url, &response)),
        Err(error) => Err(TransportError::connection(&error)),
    }
}

fn refusal(url: &Url, response: &Response) -> TransportError {
    let status = response.status();

    if let Some(location) = response.headers().get(LOCATION)
        && let Some(redirect) = Redirect::new(url, status, location.as_bytes())
    {
        return redirect.failure(RedirectFault::WebSocket, url);
    }

    TransportError::Status {
        status,
        body: None,
        retry_after: retry_after(response.headers()),
    }
}

#[cfg(test)]
mod tests {
    use tokio::net::TcpListener;

    use super::*;

    #[tokio::test]
    async fn a_half_open_peer_is_given_up() {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("ws://{}", listener.local_addr().unwrap());
        let accept = async {
            let (stream, _) = listener.accept().await.unwrap();
            tokio_tungstenite::accept_async(stream).await.unwrap()
        };
        let (socket, _mute_peer) = tokio::join!(WebSocket::open(&url, &[], 100), accept);
        let mut socket = socket.unwrap();

        tokio::time::pause();
        let error = loop {
            if let Err(error) = socket.read(&mut |_| panic!("the peer sent nothing")).await {
                break error;
            }
        };

        assert_eq!(error, TransportError::PingsUnanswered);
        assert_eq!(error.to_string(), "the peer stopped answering pings");
    }
}
