//! Collects what has become of our children.
//!
//! nix's `waitpid` will not do: it reaps a child that a real-time signal has killed, and then fails to name the signal.

use crate::os::procfs::Pid;

/// What `waitpid` takes for any child.
const ANY_CHILD: Pid = -1;

/// What has become of a child. A signal is given by its number.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ChildChange {
    Exited(i32),
    Killed(libc::c_int),
    Stopped(libc::c_int),
}

pub struct ChildNews {
    pub pid: Pid,
    pub change: ChildChange,
}

/// Returns the next child that has ended or stopped, if there is one. One that has ended is reaped.
pub fn next_child_news() -> Option<ChildNews> {
    news_of(ANY_CHILD, libc::WUNTRACED | libc::WNOHANG)
}

/// Reaps a process, if it is our child and has ended.
pub fn reap_if_ended(pid: Pid) {
    news_of(pid, libc::WNOHANG);
}

/// Waits for a process to end and reaps it, if it is our child.
pub fn reap(pid: Pid) {
    news_of(pid, 0);
}

fn news_of(child: Pid, flags: libc::c_int) -> Option<ChildNews> {
    let mut status = 0;

    // SAFETY: the pointer is valid for the call.
    let pid = unsafe { libc::waitpid(child, &raw mut status, flags) };
    if pid <= 0 {
        return None;
    }

    let change = if libc::WIFEXITED(status) {
        ChildChange::Exited(libc::WEXITSTATUS(status))
    } else if libc::WIFSIGNALED(status) {
        ChildChange::Killed(libc::WTERMSIG(status))
    } else {
        ChildChange::Stopped(libc::WSTOPSIG(status))
    };

    Some(ChildNews { pid, change })
}
