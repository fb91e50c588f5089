//! Accepting connections, even when every descriptor is taken.

use std::fs::File;
use std::future::poll_fn;
use std::io;
use std::task::{Context, Poll};

use tokio::net::{UnixListener, UnixStream};

use crate::supervisor::descriptors;

/// Descriptors that are held only to be given up for a connection.
const SPARES: usize = 4;

/// How long a connection may stay.
#[derive(Clone, Copy)]
pub enum Welcome {
    Lasting,
    /// Descriptors are short, so it is for a quick command, such as `down`.
    Brief,
}

/// A listener, and the descriptors that it keeps for its connections.
pub struct Door {
    listener: UnixListener,
    spares: Vec<File>,
}

impl Door {
    /// It must be called inside the runtime.
    pub fn new(listener: std::os::unix::net::UnixListener) -> io::Result<Self> {
        listener.set_nonblocking(true)?;

        let mut door = Self {
            listener: UnixListener::from_std(listener)?,
            spares: Vec::new(),
        };
        door.top_up();

        Ok(door)
    }

    /// Waits for the next connection.
    pub async fn accept(&mut self) -> io::Result<(UnixStream, Welcome)> {
        let stream = poll_fn(|context| self.accept_with_spare(context)).await?;

        if descriptors::has_room_for_connection() {
            Ok((stream, Welcome::Lasting))
        } else {
            Ok((stream, Welcome::Brief))
        }
    }

    /// Takes free descriptors as spares, until there are enough.
    pub fn top_up(&mut self) {
        while self.spares.len() < SPARES
            && let Ok(spare) = File::open("/dev/null")
        {
            self.spares.push(spare);
        }
    }

    /// Accepts a connection in a spare's place. Nothing is awaited meanwhile, so no other task takes that.
    fn accept_with_spare(&mut self, context: &mut Context<'_>) -> Poll<io::Result<UnixStream>> {
        self.spares.pop();
        let accepted = self.listener.poll_accept(context);
        self.top_up();

        accepted.map_ok(|(stream, _address)| stream)
    }
}
