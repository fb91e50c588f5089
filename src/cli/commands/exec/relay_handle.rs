//! The front's end of its socket to the relay. With no relay, nothing here waits.

use std::io::BufReader;
use std::os::unix::net::UnixStream;
use std::time::{Duration, Instant};

use super::messages::{self, FromRelay, ToRelay};
use crate::model::WrappedEnd;
use crate::os::wrapper::{Family, SignalNumber};

/// How long the relay has for what takes it no time. It is that slow only if it has been stopped.
const REPLY_PATIENCE: Duration = Duration::from_secs(5);
/// How long the caller is kept, so that its next command finds the run recorded.
/// The relay goes on trying after that.
const RECORD_PATIENCE: Duration = Duration::from_millis(500);
/// A socket takes no time limit of zero.
const SHORTEST_WAIT: Duration = Duration::from_millis(1);

pub struct RelayHandle {
    /// None if there is no relay, or it has closed its end.
    socket: Option<BufReader<UnixStream>>,
    pid: Option<u32>,
    undrained_pipes: usize,
    /// Why some of the output was lost.
    fault: Option<String>,
}

impl RelayHandle {
    pub fn none() -> Self {
        Self {
            socket: None,
            pid: None,
            undrained_pipes: 0,
            fault: None,
        }
    }

    /// Waits until a relay that reads this many pipes is ready. It is `None` if that died first.
    pub fn once_ready(socket: UnixStream, pid: u32, pipes: usize) -> Option<Self> {
        let mut relay = Self {
            socket: Some(BufReader::new(socket)),
            pid: Some(pid),
            undrained_pipes: pipes,
            fault: None,
        };

        while !matches!(relay.hear(None)?, FromRelay::Ready) {}
        Some(relay)
    }

    pub fn began(&self, pid: Option<u32>) {
        self.send(&ToRelay::Began(pid));
    }

    /// Whether the relay has had this signal too.
    pub fn has_witnessed(&mut self, signal: SignalNumber) -> bool {
        self.send(&ToRelay::Witness(signal));

        let deadline = Instant::now() + REPLY_PATIENCE;
        while let Some(message) = self.hear(Some(deadline)) {
            if let FromRelay::Witnessed(has_had_it) = message {
                return has_had_it;
            }
        }

        false
    }

    /// Waits until the output of the command, which has ended, has been passed on. Says whether it has.
    pub fn drain(&mut self, deadline: Option<Instant>) -> bool {
        self.send(&ToRelay::Drain);
        while self.undrained_pipes > 0 && self.hear(deadline).is_some() {}

        self.undrained_pipes == 0
    }

    pub fn fault(&self) -> Option<&str> {
        self.fault.as_deref()
    }

    /// Has the supervisor told how the command ended, and collects the relay unless that stays on.
    pub fn record(&mut self, end: WrappedEnd, family: &Family) {
        self.send(&ToRelay::Record(end));

        let deadline = Instant::now() + RECORD_PATIENCE;
        while let Some(message) = self.hear(Some(deadline)) {
            if let (FromRelay::Leaving, Some(pid)) = (message, self.pid) {
                return family.wait_for(pid);
            }
        }
    }

    fn send(&self, message: &ToRelay) {
        if let Some(socket) = &self.socket {
            messages::send(socket.get_ref(), message);
        }
    }

    /// Waits for the relay's next message, and keeps count of the pipes that it has drained.
    fn hear(&mut self, deadline: Option<Instant>) -> Option<FromRelay> {
        let socket = self.socket.as_mut()?;
        let time_left = deadline.map(|at| at.saturating_duration_since(Instant::now()));
        let time_left = time_left.map(|left| left.max(SHORTEST_WAIT));
        let _ = socket.get_ref().set_read_timeout(time_left);

        let message = match messages::receive(socket) {
            Ok(message) => message,
            Err(messages::Unheard::TimedOut) => return None,
            Err(messages::Unheard::Closed) => {
                self.lose_relay();
                return None;
            }
        };

        if let FromRelay::Drained { fault } = &message {
            self.undrained_pipes = self.undrained_pipes.saturating_sub(1);
            self.fault = self.fault.take().or(fault.clone());
        }

        Some(message)
    }

    fn lose_relay(&mut self) {
        if self.undrained_pipes > 0 {
            self.fault = Some("the process that passed it on was killed".to_owned());
        }

        self.socket = None;
        self.undrained_pipes = 0;
    }
}
