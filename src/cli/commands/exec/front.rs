//! The process that the caller waits for. It is the command's parent, and stands in for it.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Write};
use std::os::fd::AsFd;
use std::time::{Duration, Instant};

use super::Unstarted;
use super::relay::{self, Plumbing};
use super::relay_handle::RelayHandle;
use super::uplink::Uplink;
use crate::cli::startup::handshake;
use crate::model::WrappedEnd;
use crate::os::wrapper::{
    self, BlockedSignals, ChildChange, Family, Inheritance, SentSignal, SignalNumber,
};

/// timeout(1)'s exit code.
const EXIT_TIMED_OUT: i32 = 124;
/// The exit code of a command that succeeded, and whose output could not be written.
const EXIT_OUTPUT_LOST: i32 = 1;
/// From TERM to KILL, after a timeout.
const GRACE: Duration = Duration::from_secs(5);
/// How long the last output has to reach a caller that has ended the command, and may not be reading.
/// The relay goes on trying after that.
const LAST_OUTPUT_PATIENCE: Duration = Duration::from_millis(500);

/// The signals by which a terminal stops a job.
const TERMINAL_STOPS: [SignalNumber; 3] = [libc::SIGTSTP, libc::SIGTTIN, libc::SIGTTOU];
/// The signals by which a caller usually ends a command.
const REQUESTS_TO_END: [SignalNumber; 4] =
    [libc::SIGINT, libc::SIGTERM, libc::SIGHUP, libc::SIGQUIT];

/// Runs the command, and ends this process as the command ends. It returns only if that could not start.
pub fn run(
    mut inheritance: Inheritance,
    program: &OsString,
    arguments: &[OsString],
    timeout: Option<Duration>,
    uplink: Option<Uplink>,
) -> Unstarted {
    let mut command = inheritance.child_command(program, arguments);
    let mut signals = BlockedSignals::all();

    let words = [std::slice::from_ref(program), arguments].concat();
    let Plumbing {
        mut relay,
        stdout,
        stderr,
        writes_a_file,
    } = relay::start(&words, uplink, &mut inheritance);
    if let Some(pipe) = stdout {
        command.stdout(pipe);
    }
    if let Some(pipe) = stderr {
        command.stderr(pipe);
    }

    let family = Family::from_now();
    if timeout.is_some() {
        family.keep_orphans();
    }

    signals.note_early();
    let spawned = command.spawn();
    drop(command);

    let child = match spawned {
        Ok(child) => child.id(),
        Err(error) => {
            let unstarted = Unstarted::new(program, &error);
            relay.began(None);
            relay.drain(Some(Instant::now() + LAST_OUTPUT_PATIENCE));
            relay.record(WrappedEnd::Unstarted(unstarted.why.clone()), &family);

            return unstarted;
        }
    };
    relay.began(Some(child));

    let mut stderr = None;
    if writes_a_file {
        stderr = io::stderr().as_fd().try_clone_to_owned().ok();
    }
    inheritance.release();

    let front = Front {
        child,
        timeout,
        started: Instant::now(),
        stderr: stderr.map(File::from),
        is_asked_to_stop: false,
        is_asked_to_end: false,
        family,
        signals,
        relay,
        inheritance,
    };
    front.see_through()
}

struct Front {
    child: u32,
    timeout: Option<Duration>,
    started: Instant,
    /// Kept only where there may be a failed write to tell of.
    stderr: Option<File>,
    /// A terminal's stop signal has come, and no CONT since.
    is_asked_to_stop: bool,
    is_asked_to_end: bool,
    family: Family,
    signals: BlockedSignals,
    relay: RelayHandle,
    inheritance: Inheritance,
}

impl Front {
    fn see_through(mut self) -> ! {
        let ended = self.wait_for_command();
        let end = self.deliver_last_output(ended);
        self.relay.record(end.clone(), &self.family);

        match end {
            WrappedEnd::Code(code) => std::process::exit(code),
            WrappedEnd::Signal(signal) => wrapper::die_by(signal),
            WrappedEnd::TimedOut(_) => std::process::exit(EXIT_TIMED_OUT),
            WrappedEnd::OutputLost(why) => {
                if let Some(mut stderr) = self.stderr {
                    let _ = writeln!(stderr, "dogwatch: the command's output was lost: {why}");
                }

                std::process::exit(EXIT_OUTPUT_LOST)
            }
            WrappedEnd::Unstarted(_) | WrappedEnd::Lost => {
                unreachable!("the command has started, and its front is alive")
            }
        }
    }

    /// Passes signals on until the command has ended, or its time is up.
    fn wait_for_command(&mut self) -> WrappedEnd {
        if let Some(timeout) = self.timeout {
            self.signals.wake_after(timeout);
        }

        loop {
            let signal = self.signals.next();
            if signal.number != libc::SIGCHLD {
                self.pass_on(&signal);
                continue;
            }

            match self.family.reap(self.child) {
                Some(ChildChange::Exited(code)) => return WrappedEnd::Code(code),
                Some(ChildChange::Killed(signal)) => return WrappedEnd::Signal(signal),
                Some(ChildChange::Stopped(signal)) => self.stop_too(signal),
                None => {}
            }

            if let Some(timeout) = self.timeout
                && self.started.elapsed() >= timeout
            {
                return self.time_out(timeout);
            }
        }
    }

    /// Gives the command a signal, unless it has had it already, or meant it for its parent.
    ///
    /// Ctrl-C, and any other signal for the whole process group, reaches it directly. The relay is in
    /// that group too, so a signal that the relay has also had was not for us alone.
    fn pass_on(&mut self, sent: &SentSignal) {
        let signal = sent.number;
        let is_its_own = self.family.has_sent(self.child, sent);

        if TERMINAL_STOPS.contains(&signal) {
            self.is_asked_to_stop = true;
        } else if signal == libc::SIGCONT {
            self.is_asked_to_stop = false;
        } else if REQUESTS_TO_END.contains(&signal) {
            self.is_asked_to_end = true;
        }

        let was_for_group = self.relay.has_witnessed(signal);
        let came_before_command = self.signals.was_early(signal);
        let has_had_it =
            was_for_group && !came_before_command && self.family.shares_our_group(self.child);

        if !has_had_it && !is_its_own {
            self.family.signal(self.child, signal);
        }
    }

    /// Stops with the command, so that the caller's shell sees its job stop.
    ///
    /// Whoever sends STOP to the command alone will continue it alone, so that is not followed.
    fn stop_too(&mut self, signal: SignalNumber) {
        for stop in TERMINAL_STOPS {
            self.is_asked_to_stop |= self.signals.take_if_pending(stop);
        }

        if TERMINAL_STOPS.contains(&signal) || self.is_asked_to_stop {
            self.signals.stop_by(signal);
        }
    }

    /// Ends the whole tree. A supervisor that the command started serves others too, and is spared.
    fn time_out(&self, timeout: Duration) -> WrappedEnd {
        self.family.end(self.child, GRACE, handshake::SUBCOMMAND);

        WrappedEnd::TimedOut(timeout)
    }

    /// Waits until the caller has what the command wrote, as the command would itself have had to.
    fn deliver_last_output(&mut self, end: WrappedEnd) -> WrappedEnd {
        let is_drained = self
            .relay
            .drain(Some(Instant::now() + LAST_OUTPUT_PATIENCE));

        if !is_drained && !self.is_asked_to_end && matches!(end, WrappedEnd::Code(_)) {
            self.inheritance.restore_mask();

            let deadline = self.timeout.map(|timeout| self.started + timeout);
            if !self.relay.drain(deadline)
                && let Some(timeout) = self.timeout
            {
                return self.time_out(timeout);
            }
        }

        match self.relay.fault() {
            Some(why) if end == WrappedEnd::Code(0) => WrappedEnd::OutputLost(why.to_owned()),
            Some(_) | None => end,
        }
    }
}
