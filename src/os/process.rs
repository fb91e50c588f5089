use std::collections::BTreeMap;
use std::io::{self, Read};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;

use nix::sys::signal::SigSet;
use nix::unistd::{getuid, setsid};

/// A command that runs this very program, even if the file has since been replaced.
pub fn own_command() -> io::Result<Command> {
    let path = std::env::current_exe()?;
    let mut command = Command::new(if path.exists() {
        &path
    } else {
        Path::new("/proc/self/exe")
    });
    command.arg0(path);
    Ok(command)
}

/// Starts the command in a session of its own, so that no terminal's signals reach it.
pub fn detach(command: &mut Command) -> &mut Command {
    // SAFETY: setsid and sigprocmask are async-signal-safe, and the closure allocates nothing.
    unsafe {
        command.pre_exec(|| {
            setsid()?;
            Ok(SigSet::empty().thread_set_mask()?)
        })
    }
}

/// The stdout of a helper that succeeded within the time and size given.
pub fn output_within(command: &mut Command, patience: Duration, most: u64) -> Option<Vec<u8>> {
    let mut child = command
        .stdin(Stdio::null())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .ok()?;
    let stdout = child.stdout.take()?;
    let (sender, output) = mpsc::channel();
    std::thread::spawn(move || {
        let mut bytes = Vec::new();
        sender.send(stdout.take(most).read_to_end(&mut bytes).map(|_| bytes))
    });
    let output = output.recv_timeout(patience);
    if output.is_err() {
        let _ = child.kill();
    }
    child.wait().ok()?.success().then_some(output.ok()?.ok()?)
}

/// This process's variables, less any that are not Unicode.
pub fn environment() -> BTreeMap<String, String> {
    let unicode = |(name, value): (std::ffi::OsString, std::ffi::OsString)| {
        Some((name.into_string().ok()?, value.into_string().ok()?))
    };
    std::env::vars_os().filter_map(unicode).collect()
}

pub fn is_executable(path: &Path) -> bool {
    path.metadata()
        .is_ok_and(|file| file.is_file() && file.permissions().mode() & 0o111 != 0)
}

pub fn user_name() -> String {
    nix::unistd::User::from_uid(getuid())
        .ok()
        .flatten()
        .map_or_else(|| format!("uid {}", getuid()), |user| user.name)
}

pub fn host_name() -> String {
    let name = nix::unistd::gethostname().unwrap_or_default();
    name.to_string_lossy()
        .split('.')
        .next()
        .unwrap_or_default()
        .to_owned()
}

/// Closes every descriptor but the standard three. A supervisor that kept its starter's pipe open would hang
/// whoever reads that pipe. Call it first, while this process has opened nothing of its own.
pub fn close_inherited() {
    let entries = std::fs::read_dir("/dev/fd").into_iter().flatten().flatten();
    let open: Vec<i32> = entries
        .filter_map(|entry| entry.file_name().to_str()?.parse().ok())
        .collect();
    for descriptor in open.into_iter().filter(|descriptor| *descriptor > 2) {
        // SAFETY: no value owns these. The listing's own descriptor is closed already, which only gives EBADF.
        unsafe { libc::close(descriptor) };
    }
}
