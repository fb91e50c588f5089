//! The supervisor's socket protocol, for the fleet's asynchronous threads.

use std::io;
use std::path::Path;

use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, Lines};
use tokio::net::UnixStream;

use crate::api::{Reply, Request, Snapshot};
use crate::link;

pub struct Local(Lines<BufReader<UnixStream>>);

impl Local {
    pub fn over(stream: std::os::unix::net::UnixStream) -> io::Result<Self> {
        stream.set_nonblocking(true)?;
        Ok(Self(BufReader::new(UnixStream::from_std(stream)?).lines()))
    }

    pub async fn connect(state: &Path) -> io::Result<Self> {
        let mut local = Self::over(crate::os::connect(&link::socket_path(state))?)?;
        local.receive::<Reply>().await?;
        Ok(local)
    }

    pub async fn send(&mut self, message: &impl Serialize) -> io::Result<()> {
        self.0.get_mut().write_all(&link::encode(message)).await
    }

    /// Cancelling it loses nothing.
    pub async fn receive<T: DeserializeOwned>(&mut self) -> io::Result<T> {
        let line = self
            .0
            .next_line()
            .await?
            .ok_or(io::ErrorKind::UnexpectedEof)?;
        Ok(serde_json::from_slice(line.as_bytes())?)
    }

    pub async fn call(&mut self, request: &Request) -> io::Result<Reply> {
        self.send(request).await?;
        self.receive().await
    }

    pub async fn summary(&mut self) -> io::Result<Snapshot> {
        match self.call(&Request::Summary).await? {
            Reply::Snapshot(snapshot) => Ok(*snapshot),
            _ => Err(io::ErrorKind::InvalidData.into()),
        }
    }
}
