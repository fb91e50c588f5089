//! A WebSocket client on a Unix socket. It needs no pings, since the system says when its peer has gone.

use std::io::ErrorKind;
use std::path::Path;

use futures_util::StreamExt;
use tokio::net::UnixStream;
use tokio::time::timeout;
use tokio_tungstenite::tungstenite::Message;
use tokio_tungstenite::{WebSocketStream, client_async_with_config};

use super::error::TransportError;
use super::flow::Flow;
use super::framer::Frame;
use super::websocket::{PATIENCE, config_for, pass_on, write_to};
use crate::os;

/// The handshake needs a URL, and the socket has none.
const URL: &str = "ws://localhost/";

pub struct LocalWebSocket {
    socket: WebSocketStream<UnixStream>,
}

impl LocalWebSocket {
    /// Connects to a process of this user's. No message may be longer than `limit` bytes. Returns `None`
    /// if nothing listens there.
    pub async fn open(path: &Path, limit: usize) -> Result<Option<Self>, TransportError> {
        // A link may lead to a socket from a path that is too long to be a socket's.
        let owned = path.to_owned();
        let real = tokio::task::spawn_blocking(move || owned.canonicalize()).await;
        let Ok(Ok(real)) = real else {
            return Ok(None);
        };

        let stream = match UnixStream::connect(real).await {
            Ok(stream) => stream,
            Err(error) if error.kind() == ErrorKind::ConnectionRefused => return Ok(None),
            Err(error) => return Err(TransportError::connection(&error)),
        };
        if !stream.peer_cred().is_ok_and(|it| it.uid() == os::own_uid()) {
            return Ok(None);
        }

        let handshake = client_async_with_config(URL, stream, Some(config_for(limit)));
        match timeout(PATIENCE, handshake).await {
            Ok(Ok((socket, _response))) => Ok(Some(Self { socket })),
            Ok(Err(error)) => Err(TransportError::connection(&error)),
            Err(_elapsed) => Err(TransportError::HandshakeTimedOut),
        }
    }

    /// Gives the next message to `each`. Cancelling it loses nothing.
    pub async fn read(&mut self, each: &mut impl FnMut(Frame<'_>)) -> Result<Flow, TransportError> {
        pass_on(self.socket.next().await, each)
    }

    /// Sends one text message.
    pub async fn send(&mut self, text: String) -> Result<(), TransportError> {
        write_to(&mut self.socket, Message::text(text)).await
    }
}
