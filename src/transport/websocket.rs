//! A WebSocket client that notices a peer that has gone without saying so.

use std::time::Duration;

use futures_util::{SinkExt, StreamExt};
use tokio::net::TcpStream;
use tokio::time::{Instant, timeout, timeout_at};
use tokio_tungstenite::tungstenite::client::IntoClientRequest;
use tokio_tungstenite::tungstenite::http::{HeaderName, HeaderValue};
use tokio_tungstenite::tungstenite::protocol::WebSocketConfig;
use tokio_tungstenite::tungstenite::{Error, Message};
use tokio_tungstenite::{MaybeTlsStream, WebSocketStream};

use super::{Frame, describe};

/// For connecting, for a send, and between pings.
const PATIENCE: Duration = Duration::from_secs(10);
const UNANSWERED_PINGS: u32 = 2;

pub struct WebSocket {
    socket: WebSocketStream<MaybeTlsStream<TcpStream>>,
    ping_at: Instant,
    unanswered: u32,
}

impl WebSocket {
    pub async fn open(
        url: &str,
        headers: &[(String, String)],
        limit: usize,
    ) -> Result<Self, String> {
        let mut request = url
            .into_client_request()
            .map_err(|_| "its URL is not valid")?;
        for (name, value) in headers {
            let header = HeaderName::try_from(name)
                .ok()
                .zip(HeaderValue::try_from(value).ok());
            let (name, value) = header.ok_or(format!("the header {name} is not valid"))?;
            request.headers_mut().insert(name, value);
        }
        let config = WebSocketConfig::default()
            .read_buffer_size(16 << 10)
            .max_message_size(Some(limit))
            .max_frame_size(Some(limit));
        let connected = timeout(
            PATIENCE,
            tokio_tungstenite::connect_async_with_config(request, Some(config), true),
        )
        .await;
        let (socket, _) = connected
            .map_err(|_| "the handshake timed out")?
            .map_err(|error| describe(&error))?;
        Ok(Self {
            socket,
            ping_at: Instant::now() + PATIENCE,
            unanswered: 0,
        })
    }

    /// Gives the next message to `each`; false at the end. Cancelling it loses nothing.
    pub async fn read(&mut self, each: &mut impl FnMut(Frame<'_>)) -> Result<bool, String> {
        let Ok(message) = timeout_at(self.ping_at, self.socket.next()).await else {
            (self.ping_at, self.unanswered) = (Instant::now() + PATIENCE, self.unanswered + 1);
            if self.unanswered > UNANSWERED_PINGS {
                return Err("the peer stopped answering pings".into());
            }
            return self
                .write(Message::Ping(Vec::new().into()))
                .await
                .map(|()| true);
        };
        (self.ping_at, self.unanswered) = (Instant::now() + PATIENCE, 0);
        match message {
            Some(Ok(message @ (Message::Text(_) | Message::Binary(_)))) => {
                each(Frame::Whole(&message.into_data()))
            }
            Some(Ok(Message::Close(_))) | None => return Ok(false),
            Some(Ok(_)) => {}
            // The rest of it cannot be stepped over, so the connection is made anew.
            Some(Err(Error::Capacity(_))) => {
                each(Frame::Oversized(b""));
                return Err("a message is longer than max_frame".into());
            }
            Some(Err(error)) => return Err(describe(&error)),
        }
        Ok(true)
    }

    pub async fn send(&mut self, text: String) -> Result<(), String> {
        self.write(Message::text(text)).await
    }

    async fn write(&mut self, message: Message) -> Result<(), String> {
        timeout(PATIENCE, self.socket.send(message))
            .await
            .map_err(|_| "the peer is not reading")?
            .map_err(|error| describe(&error))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_half_open_peer_is_given_up() {
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("ws://{}", listener.local_addr().unwrap());
        let accept = async {
            tokio_tungstenite::accept_async(listener.accept().await.unwrap().0)
                .await
                .unwrap()
        };
        let (socket, _mute_peer) = tokio::join!(WebSocket::open(&url, &[], 100), accept);
        let mut socket = socket.unwrap();
        tokio::time::pause();
        let error = loop {
            if let Err(error) = socket.read(&mut |_| panic!("the peer sent nothing")).await {
                break error;
            }
        };
        assert_eq!(error, "the peer stopped answering pings");
    }
}
