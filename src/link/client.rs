//! A blocking connection to a supervisor.

use std::io::{self, BufRead, BufReader, ErrorKind, Write};
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::time::Duration;

use super::verbatim::encode_verbatim;
use super::wire::{OLDEST_VERSION, VERSION, encode, socket_path};
use crate::api::{Reply, Request};
use crate::os;

/// How long to wait for the greeting. A supervisor that is stopped or stuck accepts a connection,
/// and never greets it.
const GREETING_TIMEOUT: Duration = Duration::from_secs(10);

/// A connection that has been greeted.
pub struct Client {
    reader: BufReader<UnixStream>,
    version: String,
    link: u32,
    pid: u32,
}

impl Client {
    /// Connects to the supervisor of a state folder. Returns `None` if there is none.
    pub fn connect(state: &Path) -> io::Result<Option<Self>> {
        let error = match os::connect(&socket_path(state)).and_then(Self::over) {
            Ok(client) => return Ok(Some(client)),
            Err(error) => error,
        };

        match error.kind() {
            ErrorKind::NotFound
            | ErrorKind::NotADirectory
            | ErrorKind::ConnectionRefused
            | ErrorKind::ConnectionReset
            | ErrorKind::UnexpectedEof => Ok(None),
            ErrorKind::WouldBlock | ErrorKind::TimedOut => Err(io::Error::new(
                ErrorKind::TimedOut,
                "it does not answer; it may be stopped",
            )),
            _ => Err(error),
        }
    }

    /// Waits for the greeting on a stream that is already open.
    pub fn over(stream: UnixStream) -> io::Result<Self> {
        let mut reader = BufReader::new(stream);

        reader.get_ref().set_read_timeout(Some(GREETING_TIMEOUT))?;
        let greeting = read_reply(&mut reader)?;

        if let Reply::Refused(why) = greeting {
            return Err(io::Error::other(why));
        }
        let Reply::Hello {
            version,
            link,
            pid,
            newest_link,
        } = greeting
        else {
            return Err(io::Error::other("it did not greet us"));
        };

        reader.get_ref().set_read_timeout(None)?;

        let mut client = Self {
            reader,
            version,
            link,
            pid,
        };
        client.speak_newest_shared(newest_link.unwrap_or(link));

        Ok(client)
    }

    /// Moves the connection to the newest version that both ends speak.
    fn speak_newest_shared(&mut self, their_newest: u32) {
        let shared = their_newest.min(VERSION);

        if shared > self.link {
            self.link = shared;

            // A connection that has broken shows at the next request.
            let _ = self.send(&Request::Speak(shared));
        }
    }

    /// Returns the supervisor's release, such as `0.1.0`.
    pub fn version(&self) -> &str {
        &self.version
    }

    /// Returns the version of the socket's protocol that the supervisor speaks on this connection.
    pub fn link(&self) -> u32 {
        self.link
    }

    /// Returns the supervisor's process id.
    pub fn pid(&self) -> u32 {
        self.pid
    }

    /// Returns a second way to send on this connection, for another thread.
    pub fn sender(&self) -> io::Result<Sender> {
        let stream = self.reader.get_ref().try_clone()?;

        Ok(Sender { stream })
    }

    /// Sends a request, and does not wait for its reply.
    pub fn send(&mut self, request: &Request) -> io::Result<()> {
        let line = if let Request::Emit(emission) = request
            && self.link > OLDEST_VERSION
            && let Some(line) = encode_verbatim(emission)
        {
            line
        } else {
            encode(request)
        };

        self.reader.get_mut().write_all(&line)
    }

    /// Waits for the next reply.
    pub fn receive(&mut self) -> io::Result<Reply> {
        read_reply(&mut self.reader)
    }

    /// Sends a request, and waits for the next reply.
    pub fn call(&mut self, request: &Request) -> io::Result<Reply> {
        self.send(request)?;
        self.receive()
    }
}

/// The sending half of a [`Client`].
pub struct Sender {
    stream: UnixStream,
}

impl Sender {
    /// Sends a request. Its reply goes to the client.
    pub fn send(&mut self, request: &Request) -> io::Result<()> {
        self.stream.write_all(&encode(request))
    }
}

fn read_reply(reader: &mut impl BufRead) -> io::Result<Reply> {
    let mut line = Vec::new();
    reader.read_until(b'\n', &mut line)?;

    if !line.ends_with(b"\n") {
        return Err(io::Error::new(
            ErrorKind::UnexpectedEof,
            "the supervisor closed the connection",
        ));
    }

    Ok(serde_json::from_slice(&line)?)
}
