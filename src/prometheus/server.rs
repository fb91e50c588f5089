//! As much of an HTTP server as a scraper needs: one request for each connection.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use super::exposition::CONTENT_TYPE;
use super::page::page;
use crate::api::{Reply, Request};
use crate::link::Client;
use crate::model::WarningTopic;

/// How long one read from a scraper, or one write to it, may take.
const PATIENCE: Duration = Duration::from_secs(5);
const LONGEST_REQUEST: u64 = 16 << 10;
/// Each has a thread. One more is closed unanswered.
const MOST_CONNECTIONS: usize = 32;

/// Starts to serve the supervisor of this state folder. A failure to listen becomes a warning of its own.
pub fn serve(address: SocketAddr, state: PathBuf) {
    // Here and not in the thread, so that the port is open by the time that `up` returns.
    let listener = TcpListener::bind(address);

    std::thread::spawn(move || match listener {
        Ok(listener) => {
            tracing::info!(%address, "serving Prometheus metrics");
            accept(&listener, state);
        }
        Err(error) => {
            tracing::error!(%address, %error, "cannot serve Prometheus metrics");

            let text = format!("[prometheus] cannot listen on {address}: {error}");
            if let Err(error) = warn_operator(&state, text) {
                tracing::warn!(%error, "the supervisor could not be told of that");
            }
        }
    });
}

fn warn_operator(state: &Path, text: String) -> io::Result<()> {
    let Some(mut supervisor) = Client::connect(state)? else {
        return Ok(());
    };

    supervisor.send(&Request::Warn {
        topic: WarningTopic::Prometheus,
        text: Some(text),
    })?;

    // A warning has no reply. This one's shows that it has been read before we hang up.
    supervisor.call(&Request::Summary)?;

    Ok(())
}

fn accept(listener: &TcpListener, state: PathBuf) {
    // Each connection's thread holds a clone, so the clones count the connections.
    let state = Arc::new(state);

    for stream in listener.incoming().flatten() {
        let connections = Arc::strong_count(&state) - 1;
        if connections >= MOST_CONNECTIONS {
            tracing::debug!("dropped a scrape, since too many are open");
            continue;
        }

        let state = Arc::clone(&state);
        std::thread::spawn(move || {
            if let Err(error) = respond(&stream, &state) {
                tracing::debug!(%error, "a scrape failed");
            }
        });
    }
}

struct HttpResponse {
    status: &'static str,
    body: String,
}

impl HttpResponse {
    fn new(status: &'static str, body: impl Into<String>) -> Self {
        Self {
            status,
            body: body.into(),
        }
    }
}

fn respond(mut stream: &TcpStream, state: &Path) -> io::Result<()> {
    stream.set_read_timeout(Some(PATIENCE))?;
    stream.set_write_timeout(Some(PATIENCE))?;

    let head = read_head(stream);
    let request_line = head.first().map_or("", String::as_str);
    let HttpResponse { status, body } = route(request_line, state)?;

    write!(
        stream,
        "HTTP/1.1 {status}\r\n\
         Content-Type: {CONTENT_TYPE}\r\n\
         Content-Length: {}\r\n\
         Connection: close\r\n\
         \r\n\
         {body}",
        body.len()
    )
}

/// Returns the request's lines up to the blank one. All are read, since closing a connection with
/// unread bytes resets it.
fn read_head(stream: &TcpStream) -> Vec<String> {
    BufReader::new(stream.take(LONGEST_REQUEST))
        .lines()
        .map_while(Result::ok)
        .take_while(|line| !line.is_empty())
        .collect()
}

fn route(request_line: &str, state: &Path) -> io::Result<HttpResponse> {
    let mut words = request_line.split([' ', '?']);
    let method = words.next();
    let path = words.next();

    if method != Some("GET") {
        return Ok(HttpResponse::new(
            "405 Method Not Allowed",
            "This page is read-only.\n",
        ));
    }

    if !matches!(path, Some("/metrics" | "/")) {
        return Ok(HttpResponse::new("404 Not Found", "Try /metrics.\n"));
    }

    metrics(state)
}

fn metrics(state: &Path) -> io::Result<HttpResponse> {
    if let Some(mut supervisor) = Client::connect(state)?
        && let Reply::Snapshot(snapshot) = supervisor.call(&Request::Summary)?
    {
        return Ok(HttpResponse::new("200 OK", page(&snapshot)));
    }

    Ok(HttpResponse::new("503 Service Unavailable", ""))
}
