//! Programs that we run for our own ends, such as git. One may hang, and may be a script that has started others.

use std::collections::BTreeSet;
use std::io;
use std::process::{Child, ChildStderr, ChildStdin, ChildStdout, Command, ExitStatus};
use std::sync::{Mutex, MutexGuard, PoisonError};

use nix::sys::signal::SIGKILL;

use super::process::end_with_this_thread;
use super::procfs::Pid;
use super::tree;

/// Every helper that has not been dropped.
static LIVING: Mutex<BTreeSet<Pid>> = Mutex::new(BTreeSet::new());

/// A helper's process. Dropping it ends that, and all below it.
pub struct Helper {
    child: Child,
}

/// Our ends of the pipes that a helper's command asked for.
pub struct HelperPipes {
    pub stdin: Option<ChildStdin>,
    pub stdout: Option<ChildStdout>,
    pub stderr: Option<ChildStderr>,
}

impl Helper {
    pub fn start(command: &mut Command) -> io::Result<(Self, HelperPipes)> {
        let mut child = end_with_this_thread(command).spawn()?;
        let pipes = HelperPipes {
            stdin: child.stdin.take(),
            stdout: child.stdout.take(),
            stderr: child.stderr.take(),
        };

        let helper = Self { child };
        living().insert(helper.pid());

        Ok((helper, pipes))
    }

    pub fn wait(&mut self) -> io::Result<ExitStatus> {
        self.child.wait()
    }

    pub fn try_wait(&mut self) -> io::Result<Option<ExitStatus>> {
        self.child.try_wait()
    }

    fn pid(&self) -> Pid {
        self.child.id().cast_signed()
    }
}

impl Drop for Helper {
    fn drop(&mut self) {
        living().remove(&self.pid());

        if let Ok(None) = self.child.try_wait() {
            // In a supervisor, each falls to us as its parent ends.
            for pid in kill_with_descendants(vec![self.pid()]) {
                tree::reap(pid);
            }
        }
    }
}

/// Kills every helper, and all below them. Call it only when this process is about to exit.
///
/// A thread that starts or drops a helper afterwards waits for good, so that it takes no kill for an answer.
pub fn end_helpers() {
    let living = living();
    kill_with_descendants(living.iter().copied().collect());

    std::mem::forget(living);
}

fn living() -> MutexGuard<'static, BTreeSet<Pid>> {
    LIVING.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Returns those that it killed, parents first.
fn kill_with_descendants(helpers: Vec<Pid>) -> Vec<Pid> {
    let mut family = tree::with_descendants(helpers);
    family.retain(|&pid| tree::can_signal(pid));

    tree::signal_all(&family, SIGKILL);
    family
}

#[cfg(test)]
mod tests {
    use std::io::{BufRead, BufReader, Read};
    use std::process::Stdio;

    use super::*;

    #[test]
    fn dropping_a_script_ends_what_it_has_started() {
        let mut command = Command::new("sh");
        command
            .args(["-c", "sh -c 'echo started; exec sleep 600'; true"])
            .stdout(Stdio::piped());

        let (helper, pipes) = Helper::start(&mut command).unwrap();
        let script = helper.pid();
        let mut output = BufReader::new(pipes.stdout.unwrap());
        output.read_line(&mut String::new()).unwrap();

        drop(helper);

        // The pipe ends only once the script's child has gone too.
        assert_eq!(output.read(&mut [0]).unwrap(), 0);
        assert!(!tree::can_signal(script));
        assert!(!living().contains(&script));
    }
}
