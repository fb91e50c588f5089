//! The server's end of a WebSocket or an HTTP request.

use std::io::{BufRead, BufReader, Read};
use std::net::{TcpListener, TcpStream};

use tokio_tungstenite::tungstenite::{self, Message, WebSocket};

use super::wait::{PATIENCE, eventually};

/// Listens on a free port, and returns the listener with its address.
pub fn listen() -> (TcpListener, String) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();

    let address = listener.local_addr().unwrap().to_string();
    (listener, address)
}

/// Waits for the next connection.
pub fn accept(listener: &TcpListener) -> TcpStream {
    let (stream, _peer) = eventually(|| listener.accept().map_err(|error| error.to_string()));

    stream.set_nonblocking(false).unwrap();
    stream.set_read_timeout(Some(PATIENCE)).unwrap();
    stream
}

/// Waits for the next WebSocket connection.
pub fn socket(listener: &TcpListener) -> WebSocket<TcpStream> {
    tungstenite::accept(accept(listener)).unwrap()
}

/// Waits for the next text message.
pub fn heard(socket: &mut WebSocket<TcpStream>) -> String {
    loop {
        if let Message::Text(text) = socket.read().unwrap() {
            return text.to_string();
        }
    }
}

/// Waits for the next HTTP request. Returns its head in lower case followed by its body, and the stream to reply on.
pub fn request(listener: &TcpListener) -> (String, TcpStream) {
    let mut reader = BufReader::new(accept(listener));
    let mut request = String::new();
    let mut body_length = 0;

    for line in reader.by_ref().lines() {
        let line = line.unwrap().to_lowercase();
        if line.is_empty() {
            break;
        }

        if let Some(length) = line.strip_prefix("content-length: ") {
            body_length = length.parse().unwrap();
        }
        request += &format!("{line}\n");
    }

    let mut body = vec![0; body_length];
    reader.read_exact(&mut body).unwrap();
    request += &String::from_utf8(body).unwrap();

    (request, reader.into_inner())
}
