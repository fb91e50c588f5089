//! A WebSocket client that notices a peer that has gone without saying so.

use std::time::Duration;

use futures_util::{SinkExt, StreamExt};
use tokio::net::TcpStream;
use tokio::time::{Instant, timeout, timeout_at};
use tokio_tungstenite::tungstenite::client::IntoClientRequest;
use tokio_tungstenite::tungstenite::handshake::client::Request;
use tokio_tungstenite::tungstenite::http::{HeaderName, HeaderValue, Uri};
use tokio_tungstenite::tungstenite::protocol::WebSocketConfig;
use tokio_tungstenite::tungstenite::{Error, Message};
use tokio_tungstenite::{MaybeTlsStream, WebSocketStream, connect_async_with_config};
use tracing::{debug, info, warn};

use super::error::TransportError;
use super::flow::Flow;
use super::framer::Frame;
use super::retry_after::retry_after;

/// The wait for a connection, for a send, and between pings.
const PATIENCE: Duration = Duration::from_secs(10);
const MOST_UNANSWERED_PINGS: u32 = 2;
/// Far below the library's default, so that a quiet subscription costs little memory.
const READ_BUFFER_BYTES: usize = 16 << 10;
/// An answer is small and someone is waiting for it, so it is never held back to fill a packet.
const DISABLE_NAGLE: bool = true;

type NetworkStream = WebSocketStream<MaybeTlsStream<TcpStream>>;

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
        let request = handshake_request(url, headers)?;
        let host = host_of(request.uri());

        let socket = connect(request, limit).await.inspect_err(|error| {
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
        self.write(Message::text(text)).await.inspect_err(|error| {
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

    async fn ping(&mut self) -> Result<(), TransportError> {
        self.next_ping_at = Instant::now() + PATIENCE;
        self.unanswered_pings += 1;
        if self.unanswered_pings > MOST_UNANSWERED_PINGS {
            return Err(TransportError::PingsUnanswered);
        }

        self.write(Message::Ping(Vec::new().into())).await
    }

    async fn write(&mut self, message: Message) -> Result<(), TransportError> {
        match timeout(PATIENCE, self.socket.send(message)).await {
            Ok(Ok(())) => Ok(()),
            Ok(Err(error)) => Err(TransportError::connection(&error)),
            Err(_elapsed) => Err(TransportError::PeerNotReading),
        }
    }
}

fn handshake_request(url: &str, headers: &[(String, String)]) -> Result<Request, TransportError> {
    let mut request = url
        .into_client_request()
        .map_err(|_| TransportError::InvalidSocketUrl)?;

    for (name, value) in headers {
        let invalid = || TransportError::InvalidHeader { name: name.clone() };
        let header_name = HeaderName::try_from(name).map_err(|_| invalid())?;
        let header_value = HeaderValue::try_from(value).map_err(|_| invalid())?;

        request.headers_mut().insert(header_name, header_value);
    }

    Ok(request)
}

async fn connect(request: Request, limit: usize) -> Result<NetworkStream, TransportError> {
    let config = WebSocketConfig::default()
        .read_buffer_size(READ_BUFFER_BYTES)
        .max_message_size(Some(limit))
        .max_frame_size(Some(limit));
    let handshake = connect_async_with_config(request, Some(config), DISABLE_NAGLE);

    match timeout(PATIENCE, handshake).await {
        Ok(Ok((socket, _response))) => Ok(socket),
        Ok(Err(Error::Http(response))) => Err(TransportError::Status {
            status: response.status(),
            body: None,
            retry_after: retry_after(response.headers()),
        }),
        Ok(Err(error)) => Err(TransportError::connection(&error)),
        Err(_elapsed) => Err(TransportError::HandshakeTimedOut),
    }
}

/// Returns the host and port, which is all of a URL that may be logged.
fn host_of(uri: &Uri) -> String {
    let host = uri.host().unwrap_or_default();

    match uri.port_u16() {
        Some(port) => format!("{host}:{port}"),
        None => host.to_owned(),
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

    #[test]
    fn only_the_host_of_a_url_is_logged() {
        let request = handshake_request("wss://me:hunter2@example.com:8443/a?key=k", &[]).unwrap();

        assert_eq!(host_of(request.uri()), "example.com:8443");
    }
}
