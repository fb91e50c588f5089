//! Starts the first process of a run.

use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::Command;

use super::messages::Spawn;
use crate::os::files::FileLimit;
use crate::os::mark::{Mark, give_mark};
use crate::os::process::{detach, die_with_parent};

/// Starts the process in a session of its own, with the run's mark if it has one, and returns its id. The caller reaps it.
///
/// The first three `descriptors` become its stdin, stdout and stderr. `file_limit` is the one that the keeper was
/// started with: the run does not inherit the keeper's raised one.
pub fn start_process(
    spawn: &Spawn,
    mark: Option<Mark>,
    descriptors: &mut impl Iterator<Item = OwnedFd>,
    file_limit: Option<FileLimit>,
) -> io::Result<u32> {
    let mut command = command_for(spawn)?;
    command
        .stdin(next_descriptor(descriptors)?)
        .stdout(next_descriptor(descriptors)?)
        .stderr(next_descriptor(descriptors)?);

    if let Some(mark) = mark {
        give_mark(&mut command, mark);
    }

    let left_running = spawn.left_running;
    let prepare = move || {
        if let Some(file_limit) = file_limit {
            file_limit.apply()?;
        }
        if !left_running {
            die_with_parent()?;
        }

        Ok(())
    };

    detach(&mut command);
    // SAFETY: setrlimit and prctl are plain system calls, and the closure allocates nothing.
    unsafe { command.pre_exec(prepare) };

    Ok(command.spawn()?.id())
}

fn command_for(spawn: &Spawn) -> io::Result<Command> {
    let Some((program, arguments)) = spawn.argv.split_first() else {
        return Err(io::ErrorKind::InvalidInput.into());
    };

    // A path is relative to the run's folder, and a bare name is looked for in its PATH.
    let path = if program.contains('/') {
        spawn.cwd.join(program)
    } else {
        PathBuf::from(program)
    };

    let mut command = Command::new(path);
    command
        .arg0(program)
        .args(arguments)
        .current_dir(&spawn.cwd)
        .env_clear()
        .envs(&spawn.env);

    Ok(command)
}

/// Takes the next descriptor. The kernel drops those that the keeper had no room for.
fn next_descriptor(descriptors: &mut impl Iterator<Item = OwnedFd>) -> io::Result<OwnedFd> {
    descriptors
        .next()
        .ok_or_else(|| io::Error::other("too many open files"))
}
