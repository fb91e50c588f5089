//! Starting other processes, and what this one was started with.

use std::collections::BTreeMap;
use std::io;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;

use nix::sys::signal::SigSet;
use nix::unistd::setsid;

use super::mark::MARK_VARIABLE;
use super::procfs::numbered_entries;

/// Returns a command that runs this very program, even if its file has since been replaced.
pub fn own_command() -> io::Result<Command> {
    let path = std::env::current_exe()?;
    let program = if path.exists() {
        path.as_path()
    } else {
        Path::new("/proc/self/exe")
    };

    let mut command = Command::new(program);
    command.arg0(path);

    Ok(command)
}

/// Puts this process in a session of its own, so that no terminal's signals reach it, and blocks none.
///
/// The supervisor and the keeper call this first. Doing it for them, with [`detach`], takes a fork, which is slower than a spawn.
pub fn leave_session() -> io::Result<()> {
    setsid()?;
    SigSet::empty().thread_set_mask()?;

    Ok(())
}

/// Makes the command's process [`leave_session`] before it runs its program.
pub fn detach(command: &mut Command) -> &mut Command {
    // SAFETY: setsid and sigprocmask are async-signal-safe, and the function allocates nothing.
    unsafe { command.pre_exec(leave_session) }
}

/// Has the command's process killed when the thread that starts it ends, where the system allows that.
pub fn end_with_this_thread(command: &mut Command) -> &mut Command {
    // SAFETY: prctl is a plain system call, and the closure allocates nothing.
    unsafe { command.pre_exec(|| Ok(die_with_parent()?)) }
}

/// Returns this process's variables, less any that are not Unicode, and the mark of a run that it is inside.
pub fn environment() -> BTreeMap<String, String> {
    let mut variables = BTreeMap::new();

    for (name, value) in std::env::vars_os() {
        if let (Ok(name), Ok(value)) = (name.into_string(), value.into_string()) {
            variables.insert(name, value);
        }
    }

    variables.remove(MARK_VARIABLE);
    variables
}

/// Closes every descriptor but the standard three. Call it first, while this process has opened nothing of its own.
///
/// A supervisor that kept its starter's pipe open would hang whoever reads that pipe.
pub fn close_inherited() {
    for descriptor in numbered_entries("/dev/fd") {
        if descriptor > libc::STDERR_FILENO {
            // SAFETY: no value owns these. The listing's own descriptor is closed already, which only gives EBADF.
            unsafe { libc::close(descriptor) };
        }
    }
}

/// Makes this process the parent of any descendant whose own parent ends.
#[cfg(target_os = "linux")]
pub fn adopt_orphans() -> io::Result<()> {
    Ok(nix::sys::prctl::set_child_subreaper(true)?)
}

/// Does nothing: only Linux has subreapers.
#[cfg(not(target_os = "linux"))]
pub fn adopt_orphans() -> io::Result<()> {
    Ok(())
}

/// Has the calling process killed when the thread that started it ends. It is safe between fork and exec.
#[cfg(target_os = "linux")]
pub fn die_with_parent() -> nix::Result<()> {
    nix::sys::prctl::set_pdeathsig(nix::sys::signal::SIGKILL)
}

/// Does nothing: only Linux signals a parent's death.
#[cfg(not(target_os = "linux"))]
pub fn die_with_parent() -> nix::Result<()> {
    Ok(())
}
