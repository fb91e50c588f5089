//! The keeper's own process. It has one thread, so nothing races its `waitpid`.

use std::fs::File;
use std::io::{self, Write};
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::time::{Duration, Instant};

use nix::poll::{PollFd, PollFlags, PollTimeout, poll};

use super::bell::Bell;
use super::messages::{KeeperNotice, KeeperOrder, TreeSignal};
use super::runs::KeptRuns;
use super::wire::{self, ReceivedOrder};
use crate::os::files::raise_file_limit;
use crate::os::log::start_log;
use crate::os::process::adopt_orphans;

/// From TERM to KILL, and from KILL to giving up, once the supervisor is gone.
const LAST_GRACE: Duration = Duration::from_secs(2);
/// How often to look at runs whose end may bring us no signal.
const SWEEP_PERIOD_MS: u16 = 20;

/// Obeys the orders on stdin until the supervisor has gone, and then ends every run.
pub fn serve(lock: &Path) -> io::Result<()> {
    // The supervisor has the same folder and level, and has reported any fault in them.
    if let Some(state) = lock.parent() {
        let _ = start_log(state);
    }

    let _lock = wait_for_lock(lock)?;
    adopt_orphans()?;

    let orders = UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
    let mut bell = Bell::install()?;
    let mut runs = KeptRuns::new(raise_file_limit());
    tracing::debug!("the keeper has started");

    loop {
        if wait(&orders, &bell, &runs) == Wakening::Order {
            match wire::receive(&orders) {
                Ok(received) => obey(received, &mut runs),
                Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => break,
                Err(error) => {
                    tracing::error!(%error, "the keeper cannot read its orders, and stops");
                    break;
                }
            }
        }

        bell.reset();
        runs.reap(report);
    }

    end_all(runs);
    Ok(())
}

/// Takes the lock, once the last keeper has seen its runs off.
fn wait_for_lock(path: &Path) -> io::Result<File> {
    let file = File::options()
        .create(true)
        .truncate(false)
        .write(true)
        .open(path)?;

    file.lock()?;
    Ok(file)
}

#[derive(PartialEq)]
enum Wakening {
    /// An order can be read, or the end of them.
    Order,
    SignalOrSweep,
}

/// Sleeps until there is something to do.
fn wait(orders: &UnixStream, bell: &Bell, runs: &KeptRuns) -> Wakening {
    let timeout = if runs.is_any_lingering() {
        PollTimeout::from(SWEEP_PERIOD_MS)
    } else {
        PollTimeout::NONE
    };

    let mut watched = [
        PollFd::new(orders.as_fd(), PollFlags::POLLIN),
        PollFd::new(bell.as_fd(), PollFlags::POLLIN),
    ];
    // It fails when a signal interrupts it, which is one more way to be woken.
    let _ = poll(&mut watched, timeout);

    let [orders, _bell] = watched;
    if orders.any() == Some(true) {
        Wakening::Order
    } else {
        Wakening::SignalOrSweep
    }
}

fn obey(received: ReceivedOrder, runs: &mut KeptRuns) {
    match received.order {
        KeeperOrder::Spawn(spawn) => report(&runs.spawn(&spawn, received.descriptors)),
        KeeperOrder::Signal(id, signal) => runs.signal(id, signal),
        KeeperOrder::Release(id) => runs.release(id),
    }
}

/// Tells the supervisor, if it is still there.
fn report(notice: &KeeperNotice) {
    if let Ok(line) = serde_json::to_string(notice) {
        let _ = writeln!(io::stdout(), "{line}");
    }
}

/// Ends every run but those that are to be left running: politely, and then not.
fn end_all(mut runs: KeptRuns) {
    runs.forget_those_left_running();

    if !runs.is_empty() {
        tracing::warn!(runs = ?runs.ids(), "the supervisor has gone, so the keeper ends its runs");
    }

    for signal in [TreeSignal::Terminate, TreeSignal::Kill] {
        runs.signal_every_run(signal);
        reap_for_last_grace(&mut runs);
    }

    if !runs.is_empty() {
        tracing::error!(runs = ?runs.ids(), "the keeper gives up on runs that survived KILL");
    }

    runs.hand_over_output();
}

/// Reaps until no run is left, or the grace has passed.
fn reap_for_last_grace(runs: &mut KeptRuns) {
    let deadline = Instant::now() + LAST_GRACE;

    while !runs.is_empty() && Instant::now() < deadline {
        std::thread::sleep(Duration::from_millis(SWEEP_PERIOD_MS.into()));
        runs.reap(report);
    }
}
