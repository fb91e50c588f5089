//! What can happen to a console from outside.

use std::io;
use std::os::fd::AsFd;
use std::thread;

use nix::poll::{PollFd, PollFlags, PollTimeout, poll};
use nix::sys::signal::{SigSet, Signal, raise};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TerminalSignal {
    Quit,
    Suspend,
    Resume,
}

/// Call it before other threads start, so that only [`watch_terminal`] gets these signals.
pub fn block_terminal_signals() -> io::Result<SigSet> {
    let signals = [
        Signal::SIGTERM,
        Signal::SIGHUP,
        Signal::SIGINT,
        Signal::SIGQUIT,
        Signal::SIGTSTP,
        Signal::SIGCONT,
    ];
    let signals: SigSet = signals.into_iter().collect();
    signals.thread_block()?;
    Ok(signals)
}

/// Reports signals, and the terminal's closing, which may bring no signal.
pub fn watch_terminal(report: impl Fn(TerminalSignal) + Clone + Send + 'static) -> io::Result<()> {
    let signals = block_terminal_signals()?;
    let hung_up = report.clone();
    thread::spawn(move || {
        while let Ok(signal) = signals.wait() {
            report(match signal {
                Signal::SIGTSTP => TerminalSignal::Suspend,
                Signal::SIGCONT => TerminalSignal::Resume,
                _ => TerminalSignal::Quit,
            });
        }
    });
    thread::spawn(move || {
        let stdout = io::stdout();
        let mut terminal = [PollFd::new(stdout.as_fd(), PollFlags::empty())];
        while poll(&mut terminal, PollTimeout::NONE) == Err(nix::Error::EINTR) {}
        if terminal[0]
            .revents()
            .is_some_and(|events| events.contains(PollFlags::POLLHUP))
        {
            hung_up(TerminalSignal::Quit);
        }
    });
    Ok(())
}

/// Stops this process as Ctrl-Z would, and returns when it is continued.
pub fn suspend() -> io::Result<()> {
    let stop = SigSet::from(Signal::SIGTSTP);
    stop.thread_unblock()?;
    raise(Signal::SIGTSTP)?;
    Ok(stop.thread_block()?)
}
