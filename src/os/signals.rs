//! What can happen to a console from outside.

use std::io;
use std::os::fd::AsFd;
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::thread;

use nix::poll::{PollFd, PollFlags, poll};
use nix::sys::signal::{SigSet, Signal, raise};

use super::pipes::{hang_up_timeout, has_lost_its_reader};

const TERMINAL_SIGNALS: [Signal; 6] = [
    Signal::SIGTERM,
    Signal::SIGHUP,
    Signal::SIGINT,
    Signal::SIGQUIT,
    Signal::SIGTSTP,
    Signal::SIGCONT,
];

/// What a console is asked to do.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TerminalSignal {
    Quit,
    /// Ctrl-C or Ctrl-\, which a child that has the terminal gets too.
    Interrupt,
    Suspend,
    Resume,
}

/// Blocks the signals that a console handles. Call it before other threads start, so that only [`watch_terminal`]
/// gets them.
pub fn block_terminal_signals() -> io::Result<()> {
    SigSet::from_iter(TERMINAL_SIGNALS).thread_block()?;

    Ok(())
}

/// Has this thread ignore Ctrl-C and Ctrl-\, which are meant for a child that has the terminal.
pub fn block_interrupts() -> io::Result<()> {
    SigSet::from_iter([Signal::SIGINT, Signal::SIGQUIT]).thread_block()?;

    Ok(())
}

/// Reports signals, and the terminal's closing, which may bring no signal. Each has a thread of its own.
pub fn watch_terminal(report: impl Fn(TerminalSignal) + Clone + Send + 'static) -> io::Result<()> {
    block_terminal_signals()?;

    let report_too = report.clone();
    thread::spawn(move || report_signals(report));
    thread::spawn(move || report_hang_up(report_too));

    Ok(())
}

fn report_signals(report: impl Fn(TerminalSignal)) {
    let signals = SigSet::from_iter(TERMINAL_SIGNALS);

    while let Ok(signal) = signals.wait() {
        match signal {
            Signal::SIGTSTP => report(TerminalSignal::Suspend),
            Signal::SIGCONT => report(TerminalSignal::Resume),
            Signal::SIGINT | Signal::SIGQUIT => report(TerminalSignal::Interrupt),
            _ => report(TerminalSignal::Quit),
        }
    }
}

fn report_hang_up(report: impl Fn(TerminalSignal)) {
    let terminal = io::stdout();

    while !has_lost_its_reader(&terminal) {
        let mut watched = [PollFd::new(terminal.as_fd(), PollFlags::empty())];
        let _ = poll(&mut watched, hang_up_timeout());

        if watched[0].revents() == Some(PollFlags::POLLNVAL) {
            return;
        }
    }

    report(TerminalSignal::Quit);
}

/// Stops this process as Ctrl-Z would, and returns when it is continued.
pub fn suspend() -> io::Result<()> {
    let stop = SigSet::from(Signal::SIGTSTP);

    stop.thread_unblock()?;
    raise(Signal::SIGTSTP)?;
    stop.thread_block()?;

    Ok(())
}

/// Tells this process that its terminal may have changed size, which wakes whoever waits for its input.
pub fn announce_resize() -> io::Result<()> {
    Ok(raise(Signal::SIGWINCH)?)
}

/// Lets a child have the signals that a console blocks, which it would otherwise inherit blocked.
pub fn unblock_terminal_signals_in(command: &mut Command) {
    let signals = SigSet::from_iter(TERMINAL_SIGNALS);

    // SAFETY: between fork and exec this only sets the signal mask, which is async-signal-safe.
    unsafe {
        command.pre_exec(move || Ok(signals.thread_unblock()?));
    }
}
