//! The supervisor's socket: one JSON value to a line. It is private: across versions, only the greeting and
//! `"down"` are promised.

use std::io::{self, BufRead, BufReader, Write};
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::Serialize;

use crate::api::{Reply, Request};
use crate::os;

/// Changes whenever a request or reply does.
pub const VERSION: u32 = 2;
pub const LONGEST_LINE: usize = 128 << 20;
/// A supervisor that is stopped or stuck accepts a connection, and never greets it.
const GREETING_PATIENCE: Duration = Duration::from_secs(10);

pub fn socket_path(state: &Path) -> PathBuf {
    state.join("socket")
}

pub fn greeting() -> Reply {
    Reply::Hello {
        version: env!("CARGO_PKG_VERSION").into(),
        link: VERSION,
        pid: std::process::id(),
    }
}

pub fn encode(message: &impl Serialize) -> Vec<u8> {
    let mut line = serde_json::to_vec(message).unwrap_or_default();
    line.push(b'\n');
    line
}

pub struct Client {
    reader: BufReader<UnixStream>,
    pub version: String,
    pub link: u32,
    pub pid: u32,
}

/// The sending half of a client, for another thread.
pub struct Sender(UnixStream);

impl Sender {
    pub fn send(&mut self, request: &Request) -> io::Result<()> {
        self.0.write_all(&encode(request))
    }
}

impl Client {
    /// None when no supervisor is there.
    pub fn connect(state: &Path) -> io::Result<Option<Self>> {
        use io::ErrorKind::*;
        match os::connect(&socket_path(state)).and_then(Self::over) {
            Err(error)
                if matches!(
                    error.kind(),
                    NotFound | ConnectionRefused | ConnectionReset | UnexpectedEof | NotADirectory
                ) =>
            {
                Ok(None)
            }
            Err(error) if matches!(error.kind(), WouldBlock | TimedOut) => Err(io::Error::new(
                TimedOut,
                "it does not answer; it may be stopped",
            )),
            connected => connected.map(Some),
        }
    }

    pub fn over(stream: UnixStream) -> io::Result<Self> {
        stream.set_read_timeout(Some(GREETING_PATIENCE))?;
        let mut client = Self {
            reader: BufReader::new(stream),
            version: String::new(),
            link: 0,
            pid: 0,
        };
        match client.receive()? {
            Reply::Hello { version, link, pid } => {
                (client.version, client.link, client.pid) = (version, link, pid)
            }
            Reply::Refused(why) => return Err(io::Error::other(why)),
            _ => return Err(io::Error::other("it did not greet us")),
        }
        client.reader.get_ref().set_read_timeout(None)?;
        Ok(client)
    }

    pub fn sender(&self) -> io::Result<Sender> {
        self.reader.get_ref().try_clone().map(Sender)
    }

    pub fn send(&mut self, request: &Request) -> io::Result<()> {
        self.reader.get_mut().write_all(&encode(request))
    }

    pub fn receive(&mut self) -> io::Result<Reply> {
        let mut line = Vec::new();
        self.reader.read_until(b'\n', &mut line)?;
        if !line.ends_with(b"\n") {
            return Err(io::Error::new(
                io::ErrorKind::UnexpectedEof,
                "the supervisor closed the connection",
            ));
        }
        Ok(serde_json::from_slice(&line)?)
    }

    pub fn call(&mut self, request: &Request) -> io::Result<Reply> {
        self.send(request)?;
        self.receive()
    }
}
