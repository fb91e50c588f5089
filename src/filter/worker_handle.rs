//! A translator's hold on its worker process.

use std::io::{self, BufReader};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, ExitStatus, Stdio};
use std::time::Duration;

use super::failure::{FilterBound, FilterFailure};
use super::wire::{self, Translated};
use super::worker::SUBCOMMAND;
use crate::os::{self, Overrun};

/// A worker bounds its own processor time. This is for one that gets none, as when it is frozen.
const LONGEST_WAIT: Duration = Duration::from_secs(300);

/// A worker process, which is ended when this is dropped.
///
/// It is our own child and not the keeper's: it starts nothing, and ends by itself when we do.
pub struct FilterWorker {
    process: Child,
    socket: BufReader<UnixStream>,
}

impl FilterWorker {
    /// Starts a worker, which has yet to be given its filter.
    pub fn start() -> io::Result<Self> {
        let (socket, workers_end) = UnixStream::pair()?;
        socket.set_read_timeout(Some(LONGEST_WAIT))?;
        socket.set_write_timeout(Some(LONGEST_WAIT))?;

        let mut command = os::own_command()?;
        command
            .args([SUBCOMMAND, wire::VERSION])
            .env_clear()
            .current_dir("/")
            .stdin(OwnedFd::from(workers_end))
            .stdout(Stdio::null())
            .stderr(Stdio::null());

        Ok(Self {
            process: os::detach(&mut command).spawn()?,
            socket: BufReader::new(socket),
        })
    }

    pub fn send_filter(&mut self, filter: &str) -> io::Result<()> {
        wire::send_filter(self.socket.get_mut(), filter)
    }

    pub fn send_request(&mut self, base_time: Duration, texts: &[&str]) -> io::Result<()> {
        wire::send_request(self.socket.get_mut(), base_time, texts)
    }

    /// Waits for the reply for the next text.
    pub fn receive_reply(&mut self) -> io::Result<Translated> {
        wire::receive_reply(&mut self.socket)
    }

    /// Ends a worker whose socket gave this error, and returns what had become of it.
    pub fn into_failure(mut self, error: &io::Error) -> FilterFailure {
        if error.kind() == io::ErrorKind::WouldBlock {
            return FilterFailure::Passed(FilterBound::Time);
        }

        // One that has closed its socket is on its way out, and keeps its own status.
        let _ = self.process.kill();

        match self.process.wait() {
            Ok(status) => failure_of(status),
            Err(error) => FilterFailure::NotRun(error.to_string()),
        }
    }
}

impl Drop for FilterWorker {
    fn drop(&mut self) {
        // Both fail only if it has gone already.
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

fn failure_of(status: ExitStatus) -> FilterFailure {
    match status.code().and_then(Overrun::from_exit_code) {
        Some(Overrun::Time) => FilterFailure::Passed(FilterBound::Time),
        Some(Overrun::Memory) => FilterFailure::Passed(FilterBound::Memory),
        Some(Overrun::Panic) => FilterFailure::Raised("it made jaq, which runs it, crash".into()),
        None if status.signal() == Some(libc::SIGSEGV) => {
            FilterFailure::Passed(FilterBound::Memory)
        }
        None => FilterFailure::NotRun(format!(
            "its process ended with {status}; if dogwatch was upgraded, run `down` and `up`"
        )),
    }
}
