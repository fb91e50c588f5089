//! What libproc tells of the tree of processes. It knows nothing of one that has ended.

use std::mem::MaybeUninit;

use libc::c_int;

use crate::os::procfs::Pid;

/// Room for the processes that start between counting them all and listing them.
const SPARE_PLACES: usize = 256;

const MICROSECONDS_PER_SECOND: u64 = 1_000_000;

/// Returns the process to which the orphans of our children fall: launchd, since there are no subreapers.
pub fn adopter() -> Pid {
    super::INIT
}

pub fn all_processes() -> Vec<Pid> {
    // SAFETY: with no buffer, it only counts.
    let expected = unsafe { libc::proc_listallpids(std::ptr::null_mut(), 0) };

    let mut pids: Vec<Pid> = vec![0; usize::try_from(expected).unwrap_or(0) + SPARE_PLACES];
    let bytes = size_of_val(pids.as_slice()) as c_int;
    // SAFETY: it writes at most that many bytes, and returns how many ids they are.
    let count = unsafe { libc::proc_listallpids(pids.as_mut_ptr().cast(), bytes) };

    pids.truncate(usize::try_from(count).unwrap_or(0));
    pids
}

/// Returns the parent of any user's process.
pub fn parent_of(pid: Pid) -> Option<Pid> {
    // SAFETY: that is this flavour's struct.
    let info: libc::proc_bsdshortinfo = unsafe { info_of(pid, libc::PROC_PIDT_SHORTBSDINFO) }?;

    Some(info.pbsi_ppid.cast_signed())
}

/// Returns when a process of our own user started, unless it has ended.
pub fn start_of_living(pid: Pid) -> Option<u64> {
    // SAFETY: that is this flavour's struct.
    let info: libc::proc_bsdinfo = unsafe { info_of(pid, libc::PROC_PIDTBSDINFO) }?;

    Some(info.pbi_start_tvsec * MICROSECONDS_PER_SECOND + info.pbi_start_tvusec)
}

/// Whether a process that exists only waits to be reaped.
pub fn has_ended(pid: Pid) -> bool {
    parent_of(pid).is_none()
}

/// Returns false: `proc_listchildpids` goes through every process at each call, so one census is cheaper.
pub fn lists_children() -> bool {
    false
}

pub fn listed_children(_parent: Pid) -> Vec<Pid> {
    Vec::new()
}

/// Returns one flavour of what the kernel knows of a process.
///
/// # Safety
///
/// `Info` must be the struct of plain numbers that `proc_pidinfo` fills for `flavour`.
unsafe fn info_of<Info>(pid: Pid, flavour: c_int) -> Option<Info> {
    const LIVING_ONLY: u64 = 0;

    let mut info = MaybeUninit::<Info>::zeroed();
    let bytes = size_of::<Info>() as c_int;

    // SAFETY: it writes at most that many bytes.
    let filled =
        unsafe { libc::proc_pidinfo(pid, flavour, LIVING_ONLY, info.as_mut_ptr().cast(), bytes) };
    if filled != bytes {
        return None;
    }

    // SAFETY: the caller vouches that any bytes are a valid `Info`.
    Some(unsafe { info.assume_init() })
}
