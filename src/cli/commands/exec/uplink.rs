//! The relay's connection to the supervisor. Whatever goes wrong here, the command never knows.

use std::io;
use std::os::unix::net::UnixStream;
use std::time::Duration;

use super::backlog::{OutputBacklog, OutputNews};
use crate::api::{ExecReport, ExecStart, Request};
use crate::cli::places::Places;
use crate::link::{self, Client};
use crate::model::{AgentName, WrappedProcess};
use crate::os;

/// How often output is sent. That bounds what a flood costs the supervisor.
const SEND_INTERVAL: Duration = Duration::from_millis(100);
/// How often the next supervisor is looked for, once one has gone.
const RECONNECT_INTERVAL: Duration = Duration::from_secs(1);

pub struct Uplink {
    places: Places,
    agent: AgentName,
    cwd: String,
    /// A connection that has not been greeted yet.
    stream: UnixStream,
}

/// How a connection ended without a fault.
enum Parting {
    Recorded,
    /// The supervisor is of a version that knows nothing of `exec`.
    OtherVersion,
}

impl Uplink {
    /// Connects without waiting. It is `None` if no supervisor takes connections.
    pub fn connect(places: Places, agent: AgentName) -> Option<Self> {
        let stream = os::connect_at_once(&link::socket_path(&places.state)).ok()?;
        let cwd = std::env::current_dir().unwrap_or_default();

        Some(Self {
            places,
            agent,
            cwd: cwd.display().to_string(),
            stream,
        })
    }

    /// Tells of the command until it has ended. Each supervisor in turn takes it up as a new run.
    pub fn report(mut self, process: Option<WrappedProcess>, backlog: &OutputBacklog) {
        loop {
            if let Ok(Parting::Recorded) = self.report_to_one(process, backlog) {
                return;
            }

            match self.next_supervisor(backlog) {
                Some(stream) => self.stream = stream,
                None => return,
            }
        }
    }

    /// Waits for a supervisor while the command runs, and looks once more as it ends.
    fn next_supervisor(&self, backlog: &OutputBacklog) -> Option<UnixStream> {
        if backlog.wait_for_end(Duration::ZERO) {
            return None;
        }

        loop {
            let has_ended = backlog.wait_for_end(RECONNECT_INTERVAL);
            let stream = os::connect_at_once(&link::socket_path(&self.places.state)).ok();

            if stream.is_some() || has_ended {
                return stream;
            }
        }
    }

    fn report_to_one(
        &self,
        process: Option<WrappedProcess>,
        backlog: &OutputBacklog,
    ) -> io::Result<Parting> {
        let mut client = Client::over(self.stream.try_clone()?)?;
        if client.link() != link::VERSION {
            return Ok(Parting::OtherVersion);
        }

        client.send(&Request::Learn(self.places.env.clone()))?;
        client.send(&Request::Exec(ExecReport::Began(ExecStart {
            agent: self.agent.clone(),
            cwd: self.cwd.clone(),
            process,
        })))?;

        loop {
            backlog.wait_for_end(SEND_INTERVAL);
            if os::has_hung_up(&self.stream) {
                return Err(io::ErrorKind::BrokenPipe.into());
            }

            let OutputNews {
                stdout,
                stderr,
                end,
            } = backlog.take();
            if !stdout.is_empty() || !stderr.is_empty() {
                client.send(&Request::Exec(ExecReport::Wrote { stdout, stderr }))?;
            }

            if let Some(end) = end {
                client.call(&Request::Exec(ExecReport::Ended(end)))?;
                return Ok(Parting::Recorded);
            }
        }
    }
}
