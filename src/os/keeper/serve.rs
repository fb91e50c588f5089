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
use super::wire;
use crate::os::files::raise_file_limit;
use crate::os::log::start_log;
use crate::os::mark::FolderMark;
use crate::os::process::{adopt_orphans, leave_session};
use crate::os::resident::{START_TAKES, release_start_up_code};

/// From TERM to KILL, and from KILL to giving up, once the supervisor is gone.
pub const LAST_GRACE: Duration = Duration::from_secs(2);
/// How often to look at runs whose end may bring us no signal.
pub const SWEEP_PERIOD: Duration = Duration::from_millis(20);
/// The most orders that are taken together. Ended runs are reported between one batch and the next.
const BATCH_ORDERS: usize = 128;

/// Obeys the orders on stdin until the supervisor has gone, and then ends every run.
pub fn serve(lock: &Path) -> io::Result<()> {
    leave_session()?;

    let state = lock.parent().ok_or(io::ErrorKind::InvalidInput)?;

    // The supervisor has the same folder and level, and has reported any fault in them.
    let _ = start_log(state);

    let _lock = share_lock(lock)?;
    adopt_orphans()?;

    let orders = UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
    let mut bell = Bell::install()?;
    let mut runs = KeptRuns::new(FolderMark::of(state), raise_file_limit());
    tracing::debug!("the keeper has started");

    let mut start_ends_at = Some(Instant::now() + START_TAKES);

    loop {
        if start_ends_at.take_if(|at| *at <= Instant::now()).is_some() {
            release_start_up_code();
        }

        let timeout = longest_rest(&runs, start_ends_at);

        match obey_next_batch(&orders, &bell, timeout, &mut runs) {
            Ok(()) => {}
            Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => break,
            Err(error) => {
                tracing::error!(%error, "the keeper cannot read its orders, and stops");
                break;
            }
        }

        bell.reset();
        runs.reap(report);
    }

    end_all(runs);
    Ok(())
}

/// Takes the lock that shows a keeper to be alive. It is shared, so that a frozen keeper holds up no later one.
fn share_lock(path: &Path) -> io::Result<File> {
    let file = File::options()
        .create(true)
        .truncate(false)
        .read(true)
        .write(true)
        .open(path)?;

    file.lock_shared()?;
    Ok(file)
}

/// Returns how long the keeper may sleep if no order or signal comes.
fn longest_rest(runs: &KeptRuns, start_ends_at: Option<Instant>) -> PollTimeout {
    let rest = if runs.is_any_lingering() {
        SWEEP_PERIOD
    } else if let Some(at) = start_ends_at {
        at.saturating_duration_since(Instant::now())
            .max(SWEEP_PERIOD)
    } else {
        return PollTimeout::NONE;
    };

    PollTimeout::try_from(rest).unwrap_or(PollTimeout::MAX)
}

/// Sleeps until there is something to do, and obeys the orders that have come, if any.
fn obey_next_batch(
    orders: &UnixStream,
    bell: &Bell,
    mut timeout: PollTimeout,
    runs: &mut KeptRuns,
) -> io::Result<()> {
    let mut signals = Vec::new();
    let mut releases = Vec::new();

    for _ in 0..BATCH_ORDERS {
        if wait(orders, bell, timeout) == Wakening::SignalOrSweep {
            break;
        }
        timeout = PollTimeout::ZERO;

        let received = wire::receive(orders)?;
        match received.order {
            KeeperOrder::Spawn(spawn) => report(&runs.spawn(&spawn, received.descriptors)),
            KeeperOrder::Signal(id, signal) => signals.push((id, signal)),
            KeeperOrder::Release(id) => releases.push(id),
        }
    }

    for alike in signals.chunk_by(|(_, one), (_, next)| one == next) {
        let ids: Vec<u64> = alike.iter().map(|&(id, _)| id).collect();
        let (_, signal) = alike[0];

        runs.signal(&ids, signal);
    }

    // These come last, so that no run reads end-of-file ahead of a signal that was ordered first.
    for id in releases {
        runs.release(id);
    }

    Ok(())
}

#[derive(PartialEq)]
enum Wakening {
    /// An order can be read, or the end of them.
    Order,
    SignalOrSweep,
}

fn wait(orders: &UnixStream, bell: &Bell, timeout: PollTimeout) -> Wakening {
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
        runs.signal(&runs.ids(), signal);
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
        std::thread::sleep(SWEEP_PERIOD);
        runs.reap(report);
    }
}
