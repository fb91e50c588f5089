//! What a quiet process tree is waiting for, from the system calls in /proc.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::Duration;

use super::procfs::{self, Pid};
use super::tree;
use crate::model::TreeSample;

/// What a thread is blocked in.
#[derive(Clone, Copy, PartialEq)]
#[cfg_attr(not(target_os = "linux"), allow(dead_code))]
enum Doing {
    ReadingPipe {
        inode: u64,
    },
    WritingPipe,
    /// Waiting, without a time limit, for a child or another thread.
    Waiting,
    /// Waiting, without a time limit, on descriptors that we cannot see.
    Polling,
    /// Running, or in a call that may end by itself.
    Other,
}

struct Thread {
    process: Pid,
    doing: Doing,
}

/// A sample, and what tells that another would show the same.
pub struct SampledTree {
    pub sample: TreeSample,
    /// Each process with its processor time just before the sample. None if that is not known of all.
    times: Option<Vec<(Pid, Duration)>>,
}

impl SampledTree {
    /// Whether no thread of the tree has run since, so that nothing in it can have changed. This never blocks.
    pub fn still_holds(&self) -> bool {
        let has_not_run = |&(pid, time): &(Pid, Duration)| processor_time(pid) == Some(time);

        match &self.times {
            Some(times) => times.iter().all(has_not_run),
            None => false,
        }
    }
}

/// Looks once at the tree under `root`, whose stdin is `stdin_pipe`. Where /proc is closed to us, it names no process.
pub fn sample(root: u32, stdin_pipe: Option<u64>) -> SampledTree {
    let list_processes = || tree::with_descendants(vec![root.cast_signed()]);
    let with_time = |&pid: &Pid| Some((pid, processor_time(pid)?));

    let processes = list_processes();
    let mut times = processes.iter().map(with_time).collect();

    // A process that began between the list and its parent's time would never be noticed.
    if list_processes() != processes {
        times = None;
    }

    SampledTree {
        sample: sample_processes(processes, stdin_pipe),
        times,
    }
}

fn sample_processes(processes: Vec<Pid>, stdin_pipe: Option<u64>) -> TreeSample {
    let mut activity = DefaultHasher::new();
    let mut threads = Vec::new();

    for process in processes {
        let Some(stat) = procfs::stat(process) else {
            continue;
        };
        if stat.is_zombie {
            continue;
        }

        // The hash changes when a process starts, ends, computes, reads or writes.
        process.hash(&mut activity);
        stat.cpu_ticks.hash(&mut activity);
        procfs::read(process, "io").hash(&mut activity);

        for thread in procfs::threads_of(process) {
            let doing = doing(process, thread);
            threads.push(Thread { process, doing });
        }
    }

    let stdin_reader = stdin_pipe.and_then(|inode| reader_that_all_wait_for(&threads, inode));
    let blocked_writer = first_process(&threads, Doing::WritingPipe);

    TreeSample {
        stdin_reader: stdin_reader.map(describe),
        blocked_writer: blocked_writer.map(describe),
        activity: activity.finish(),
    }
}

fn first_process(threads: &[Thread], doing: Doing) -> Option<Pid> {
    let thread = threads.iter().find(|thread| thread.doing == doing)?;

    Some(thread.process)
}

/// Returns the process that reads this pipe, if no thread in the tree can move before it does.
fn reader_that_all_wait_for(threads: &[Thread], inode: u64) -> Option<Pid> {
    let reader = first_process(threads, Doing::ReadingPipe { inode })?;

    let all_wait = threads.iter().all(|thread| match thread.doing {
        Doing::ReadingPipe { .. } | Doing::Waiting => true,
        // An ancestor is taken to poll for the reader's output. Any other process may be waiting for the network.
        Doing::Polling => tree::descends_from(reader, thread.process.unsigned_abs()),
        Doing::WritingPipe | Doing::Other => false,
    });

    if all_wait { Some(reader) } else { None }
}

/// Returns a process's name and id, as in `cat (pid 42)`.
fn describe(pid: Pid) -> String {
    let name = procfs::read(pid, "comm").unwrap_or_default();

    format!("{} (pid {pid})", name.trim())
}

/// Returns how long all of a process's threads have run, to the nanosecond.
#[cfg(target_os = "linux")]
fn processor_time(pid: Pid) -> Option<Duration> {
    let clock = nix::time::clock_getcpuclockid(nix::unistd::Pid::from_raw(pid)).ok()?;

    Some(clock.now().ok()?.into())
}

#[cfg(not(target_os = "linux"))]
fn processor_time(_pid: Pid) -> Option<Duration> {
    None
}

#[cfg(not(target_os = "linux"))]
fn doing(_process: Pid, _thread: Pid) -> Doing {
    Doing::Other
}

#[cfg(target_os = "linux")]
fn doing(process: Pid, thread: Pid) -> Doing {
    /// A null pointer in place of a time limit.
    const NO_TIME_LIMIT: u64 = 0;

    let Some(call) = SystemCall::of(process, thread) else {
        return Doing::Other;
    };
    let [descriptor, _, third_argument, fourth_argument, ..] = call.arguments[..] else {
        return Doing::Other;
    };

    match call.number {
        libc::SYS_read | libc::SYS_readv | libc::SYS_splice => {
            match pipe_inode(process, descriptor) {
                Some(inode) => Doing::ReadingPipe { inode },
                None => Doing::Other,
            }
        }
        libc::SYS_write | libc::SYS_writev if pipe_inode(process, descriptor).is_some() => {
            Doing::WritingPipe
        }
        libc::SYS_wait4 | libc::SYS_waitid | libc::SYS_rt_sigsuspend => Doing::Waiting,
        libc::SYS_futex if fourth_argument == NO_TIME_LIMIT => Doing::Waiting,
        libc::SYS_ppoll if third_argument == NO_TIME_LIMIT => Doing::Polling,
        // Its time limit is an `int`, and -1 is none.
        #[cfg(target_arch = "x86_64")]
        libc::SYS_poll if third_argument as libc::c_int == -1 => Doing::Polling,
        _ => Doing::Other,
    }
}

#[cfg(target_os = "linux")]
struct SystemCall {
    number: libc::c_long,
    arguments: Vec<u64>,
}

#[cfg(target_os = "linux")]
impl SystemCall {
    /// Returns the call that a thread is blocked in, or `None` if it is running.
    fn of(process: Pid, thread: Pid) -> Option<Self> {
        let line = procfs::read(process, &format!("task/{thread}/syscall"))?;
        let mut fields = line.split_whitespace();

        let number = fields.next()?.parse().ok()?;
        let arguments = fields
            .filter_map(|field| u64::from_str_radix(field.strip_prefix("0x")?, 16).ok())
            .collect();

        Some(Self { number, arguments })
    }
}

/// Returns the inode behind one of a process's descriptors, if that is a pipe.
#[cfg(target_os = "linux")]
fn pipe_inode(process: Pid, descriptor: u64) -> Option<u64> {
    let target = std::fs::read_link(format!("/proc/{process}/fd/{descriptor}")).ok()?;
    let inode = target.to_str()?.strip_prefix("pipe:[")?.strip_suffix(']')?;

    inode.parse().ok()
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use std::io::{Read, Write};
    use std::process::{Command, Stdio};

    use super::*;
    use crate::os::pipe_id;

    #[test]
    fn a_sample_holds_until_the_tree_runs_again() {
        let mut command = Command::new("cat");
        command.stdin(Stdio::piped()).stdout(Stdio::piped());

        let mut cat = command.spawn().unwrap();
        let mut stdin = cat.stdin.take().unwrap();

        let waiting = loop {
            let tree = sample(cat.id(), pipe_id(&stdin));

            if tree.sample.stdin_reader.is_some() && tree.still_holds() {
                break tree;
            }
        };

        stdin.write_all(b"x").unwrap();
        cat.stdout.take().unwrap().read_exact(&mut [0]).unwrap();

        // Its time is booked when it next waits.
        while sample(cat.id(), pipe_id(&stdin))
            .sample
            .stdin_reader
            .is_none()
        {}
        assert!(!waiting.still_holds());

        drop(stdin);
        cat.wait().unwrap();
    }
}
