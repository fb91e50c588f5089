//! What a quiet process tree is waiting for, from the system calls in /proc.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};

use super::tree::{self, Pid};
use crate::model::TreeSight;

#[derive(Clone, Copy, PartialEq)]
#[cfg_attr(not(target_os = "linux"), allow(dead_code))]
enum Doing {
    ReadingPipe(u64),
    WritingPipe,
    /// Waiting, without a time limit, for a child or another thread.
    Waiting,
    /// Waiting, without a time limit, on descriptors that we cannot see.
    Polling,
    Other,
}

/// Where /proc is closed to us, the sight names no process.
pub fn sample(root: u32, stdin_pipe: Option<u64>) -> TreeSight {
    let mut activity = DefaultHasher::new();
    let mut threads = Vec::new();
    for pid in tree::with_descendants(vec![root.cast_signed()]) {
        let Some(stat) =
            tree::stat(pid).filter(|stat| stat.first().is_some_and(|state| state != "Z"))
        else {
            continue;
        };
        let io = fs::read_to_string(format!("/proc/{pid}/io")).unwrap_or_default();
        let cpu_ticks = stat.get(11..13);
        (pid, cpu_ticks, io).hash(&mut activity);
        threads.extend(
            tree::threads_of(pid)
                .into_iter()
                .map(|thread| (pid, doing(pid, thread))),
        );
    }
    let first = |wanted: Doing| {
        threads
            .iter()
            .find(|(_, doing)| *doing == wanted)
            .map(|(pid, _)| *pid)
    };
    let only_waits_on = |reader: &Pid| {
        threads.iter().all(|&(pid, doing)| match doing {
            Doing::ReadingPipe(_) | Doing::Waiting => true,
            Doing::Polling => tree::descends_from(*reader, pid.unsigned_abs()),
            Doing::WritingPipe | Doing::Other => false,
        })
    };
    TreeSight {
        stdin_reader: stdin_pipe
            .and_then(|pipe| first(Doing::ReadingPipe(pipe)))
            .filter(only_waits_on)
            .map(describe),
        blocked_writer: first(Doing::WritingPipe).map(describe),
        activity: activity.finish(),
    }
}

fn describe(pid: Pid) -> String {
    let name = fs::read_to_string(format!("/proc/{pid}/comm")).unwrap_or_default();
    format!("{} (pid {pid})", name.trim())
}

#[cfg(target_os = "linux")]
fn doing(pid: Pid, thread: Pid) -> Doing {
    let call = fs::read_to_string(format!("/proc/{pid}/task/{thread}/syscall")).unwrap_or_default();
    let mut fields = call.split_whitespace();
    let Some(number) = fields.next().and_then(|number| number.parse().ok()) else {
        return Doing::Other;
    };
    let arguments: Vec<u64> = fields
        .filter_map(|hex| u64::from_str_radix(hex.strip_prefix("0x")?, 16).ok())
        .collect();
    let [descriptor, _, third, fourth, ..] = arguments[..] else {
        return Doing::Other;
    };
    let pipe = || {
        let link = fs::read_link(format!("/proc/{pid}/fd/{descriptor}")).ok()?;
        link.to_str()?
            .strip_prefix("pipe:[")?
            .strip_suffix(']')?
            .parse()
            .ok()
    };
    match number {
        libc::SYS_read | libc::SYS_readv | libc::SYS_splice => {
            pipe().map_or(Doing::Other, Doing::ReadingPipe)
        }
        libc::SYS_write | libc::SYS_writev if pipe().is_some() => Doing::WritingPipe,
        libc::SYS_wait4 | libc::SYS_waitid | libc::SYS_rt_sigsuspend => Doing::Waiting,
        libc::SYS_futex if fourth == 0 => Doing::Waiting,
        libc::SYS_ppoll if third == 0 => Doing::Polling,
        #[cfg(target_arch = "x86_64")]
        libc::SYS_poll if third as u32 == u32::MAX => Doing::Polling,
        _ => Doing::Other,
    }
}

#[cfg(not(target_os = "linux"))]
fn doing(_: Pid, _: Pid) -> Doing {
    Doing::Other
}
