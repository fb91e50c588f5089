//! The supervisor's socket protocol, for the fleet's asynchronous threads.

use std::io;
use std::path::Path;

use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, Lines};
use tokio::net::UnixStream;

use crate::api::{Reply, Request, Snapshot};
use crate::{link, os};

/// One end of a connection on this machine: a host's to its supervisor, or a gateway's to its console.
pub struct Local {
    lines: Lines<BufReader<UnixStream>>,
}

impl Local {
    pub fn over(stream: std::os::unix::net::UnixStream) -> io::Result<Self> {
        stream.set_nonblocking(true)?;
        let reader = BufReader::new(UnixStream::from_std(stream)?);

        Ok(Self {
            lines: reader.lines(),
        })
    }

    /// Connects to the supervisor of this state folder, and waits for its greeting.
    pub async fn connect(state: &Path) -> io::Result<Self> {
        let stream = os::connect(&link::socket_path(state))?;
        let mut local = Self::over(stream)?;

        let _greeting: Reply = local.receive().await?;
        local.send(&Request::Speak(link::VERSION)).await?;

        Ok(local)
    }

    pub async fn send(&mut self, message: &impl Serialize) -> io::Result<()> {
        let line = link::encode(message);

        self.lines.get_mut().write_all(&line).await
    }

    /// Returns the next message. Cancelling it loses nothing.
    pub async fn receive<T: DeserializeOwned>(&mut self) -> io::Result<T> {
        let Some(line) = self.lines.next_line().await? else {
            return Err(io::ErrorKind::UnexpectedEof.into());
        };

        Ok(serde_json::from_slice(line.as_bytes())?)
    }

    pub async fn call(&mut self, request: &Request) -> io::Result<Reply> {
        self.send(request).await?;

        self.receive().await
    }

    /// Returns the supervisor's snapshot without its findings, as the fleet gets it from `host`.
    pub async fn summary(&mut self, host: &str) -> io::Result<Snapshot> {
        let request = Request::SummaryForFleet { host: host.into() };

        let Reply::Snapshot(snapshot) = self.call(&request).await? else {
            return Err(io::ErrorKind::InvalidData.into());
        };

        Ok(*snapshot)
    }
}
