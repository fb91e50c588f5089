//! The one way to run git: it takes no lock, starts no helper, fetches nothing, and has a time limit.

use std::ffi::{OsStr, OsString};
use std::io::{self, BufRead, Read, Write};
use std::path::PathBuf;
use std::process::{ChildStdout, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};
use std::thread;
use std::time::Duration;

use tracing::debug;

use crate::model::Problem;
use crate::os::{Helper, HelperPipes};

const PATIENCE: Duration = Duration::from_secs(20);
/// The most that `output` and `text` hold.
const MOST_OUTPUT: u64 = 8 << 20;
const MOST_COMPLAINT: u64 = 2 << 10;
/// How long stderr may stay open after git has exited.
const COMPLAINT_PATIENCE: Duration = Duration::from_secs(1);
const CHUNK_BYTES: usize = 64 << 10;
const QUEUED_CHUNKS: usize = 16;

const OPTIONS: [&str; 3] = ["--no-optional-locks", "--no-pager", "--no-replace-objects"];

const SETTINGS: [&str; 9] = [
    "core.fsmonitor=false",
    "core.hooksPath=/dev/null",
    "gc.auto=0",
    "maintenance.auto=false",
    "log.showSignature=false",
    "color.ui=false",
    // These three bound how much of the repository git holds in memory.
    "core.deltaBaseCacheLimit=64m",
    "core.packedGitWindowSize=32m",
    "core.packedGitLimit=128m",
];

const VARIABLES: [(&str, &str); 4] = [
    ("GIT_NO_LAZY_FETCH", "1"),
    // An older git does not know the first. With no protocol allowed, it cannot fetch either.
    ("GIT_ALLOW_PROTOCOL", ""),
    ("GIT_TERMINAL_PROMPT", "0"),
    ("LC_ALL", "C"),
];

/// How the inherited `GIT_` variables that we keep begin. Others could name another repository, or change the output.
const KEPT_VARIABLES: [&str; 4] = [
    "GIT_CONFIG",
    "GIT_EXEC_PATH",
    "GIT_CEILING_DIRECTORIES",
    "GIT_DISCOVERY_ACROSS_FILESYSTEM",
];

/// Why git gave no answer.
#[derive(Debug, thiserror::Error)]
pub enum GitError {
    #[error("git is not installed, or is not on the PATH")]
    NotInstalled,
    #[error("cannot run git: {0}")]
    CannotRun(io::Error),
    #[error("git gave no answer in time")]
    TimedOut,
    #[error("git printed too much")]
    TooMuchOutput,
    /// It exited with an error, and said this on stderr.
    #[error("git failed: {0}")]
    Failed(String),
}

impl From<io::Error> for GitError {
    fn from(error: io::Error) -> Self {
        if error.kind() == io::ErrorKind::TimedOut {
            Self::TimedOut
        } else {
            Self::CannotRun(error)
        }
    }
}

impl From<GitError> for Problem {
    fn from(error: GitError) -> Self {
        let problem = Self::new(error.to_string());

        match error {
            GitError::NotInstalled => problem.with_help("install git, or add its folder to PATH"),
            GitError::CannotRun(_)
            | GitError::TimedOut
            | GitError::TooMuchOutput
            | GitError::Failed(_) => problem,
        }
    }
}

/// Git, as run in one folder.
///
/// The user's config still says which files are ignored and which repositories are safe. So prefer plumbing commands,
/// whose output it cannot change.
#[derive(Clone, Debug)]
pub struct Git {
    folder: PathBuf,
    variables: Vec<(OsString, OsString)>,
    settings: Vec<String>,
    patience: Duration,
}

impl Git {
    pub fn in_folder(folder: impl Into<PathBuf>) -> Self {
        Self {
            folder: folder.into(),
            variables: Vec::new(),
            settings: Vec::new(),
            patience: PATIENCE,
        }
    }

    /// Sets an environment variable for every command.
    pub fn with_variable(mut self, name: &str, value: impl Into<OsString>) -> Self {
        self.variables.push((name.into(), value.into()));
        self
    }

    /// Gives every command a `key=value` setting, as `git -c` does.
    pub fn with_setting(mut self, setting: impl Into<String>) -> Self {
        self.settings.push(setting.into());
        self
    }

    /// Sets how long git may print nothing before it is killed.
    pub fn with_patience(self, patience: Duration) -> Self {
        Self { patience, ..self }
    }

    /// Runs a command that prints a line or so, and returns that without its last newline.
    pub fn text(&self, arguments: &[impl AsRef<OsStr>]) -> Result<String, GitError> {
        let output = self.output(arguments)?;
        let line = output.strip_suffix(b"\n").unwrap_or(&output);

        Ok(String::from_utf8_lossy(line).into_owned())
    }

    /// Runs a command, and returns all that it printed.
    pub fn output(&self, arguments: &[impl AsRef<OsStr>]) -> Result<Vec<u8>, GitError> {
        self.output_given(arguments, Vec::new())
    }

    /// Runs a command with `input` on its stdin, and returns all that it printed.
    pub fn output_given(
        &self,
        arguments: &[impl AsRef<OsStr>],
        input: Vec<u8>,
    ) -> Result<Vec<u8>, GitError> {
        let mut stream = self.stream(arguments, input)?;
        let mut output = Vec::new();

        (&mut stream)
            .take(MOST_OUTPUT + 1)
            .read_to_end(&mut output)?;
        if output.len() as u64 > MOST_OUTPUT {
            return Err(GitError::TooMuchOutput);
        }

        stream.finish()?;
        Ok(output)
    }

    /// Starts a command with `input` on its stdin, and returns its stdout to be read as it comes.
    pub fn stream(
        &self,
        arguments: &[impl AsRef<OsStr>],
        input: Vec<u8>,
    ) -> Result<GitStream, GitError> {
        let mut command = self.command();
        command
            .args(arguments)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());

        match Helper::start(&mut command) {
            Ok((git, pipes)) => Ok(GitStream::of(git, pipes, input, self.patience)),
            Err(error) if error.kind() == io::ErrorKind::NotFound && self.folder.is_dir() => {
                Err(GitError::NotInstalled)
            }
            Err(error) => Err(GitError::CannotRun(error)),
        }
    }

    fn command(&self) -> Command {
        let mut command = Command::new("git");
        command.current_dir(&self.folder).args(OPTIONS);

        let extra_settings = self.settings.iter().map(String::as_str);
        for setting in SETTINGS.into_iter().chain(extra_settings) {
            command.args(["-c", setting]);
        }

        for (name, _value) in std::env::vars_os() {
            if is_dropped(&name.to_string_lossy()) {
                command.env_remove(name);
            }
        }

        command.envs(VARIABLES).envs(self.variables.iter().cloned());
        command
    }
}

fn is_dropped(variable: &str) -> bool {
    variable.starts_with("GIT_") && !KEPT_VARIABLES.iter().any(|kept| variable.starts_with(kept))
}

/// The stdout of a running git. A read fails with `TimedOut` if git stays silent too long. Dropping it ends git.
pub struct GitStream {
    git: Helper,
    patience: Duration,
    chunks: Receiver<Vec<u8>>,
    chunk: Vec<u8>,
    consumed: usize,
    complaint: Receiver<String>,
}

impl GitStream {
    /// Serves each pipe from a thread: a read cannot be given a deadline, but the wait for a thread can.
    fn of(git: Helper, pipes: HelperPipes, input: Vec<u8>, patience: Duration) -> Self {
        let (chunk_sender, chunks) = mpsc::sync_channel(QUEUED_CHUNKS);
        let (complaint_sender, complaint) = mpsc::channel();

        if let Some(mut stdin) = pipes.stdin
            && !input.is_empty()
        {
            thread::spawn(move || stdin.write_all(&input));
        }
        if let Some(stdout) = pipes.stdout {
            thread::spawn(move || forward_chunks(stdout, &chunk_sender));
        }
        if let Some(stderr) = pipes.stderr {
            thread::spawn(move || complaint_sender.send(read_complaint(stderr)));
        }

        Self {
            git,
            patience,
            chunks,
            chunk: Vec::new(),
            consumed: 0,
            complaint,
        }
    }

    /// Discards what is unread, and says whether git succeeded.
    pub fn finish(mut self) -> Result<(), GitError> {
        io::copy(&mut self, &mut io::sink())?;

        if self.git.wait()?.success() {
            return Ok(());
        }

        let complaint = self.complaint.recv_timeout(COMPLAINT_PATIENCE);
        let complaint = complaint.unwrap_or_default();
        debug!(complaint, "git failed");

        Err(GitError::Failed(complaint))
    }
}

impl BufRead for GitStream {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        if self.consumed == self.chunk.len() {
            self.chunk = match self.chunks.recv_timeout(self.patience) {
                Ok(chunk) => chunk,
                Err(RecvTimeoutError::Disconnected) => Vec::new(),
                Err(RecvTimeoutError::Timeout) => return Err(io::ErrorKind::TimedOut.into()),
            };
            self.consumed = 0;
        }

        Ok(&self.chunk[self.consumed..])
    }

    fn consume(&mut self, bytes: usize) {
        self.consumed += bytes;
    }
}

impl Read for GitStream {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let bytes = self.fill_buf()?.read(buffer)?;
        self.consume(bytes);

        Ok(bytes)
    }
}

fn forward_chunks(mut stdout: ChildStdout, chunks: &SyncSender<Vec<u8>>) {
    let mut buffer = vec![0; CHUNK_BYTES];

    loop {
        let bytes = match stdout.read(&mut buffer) {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
            Ok(0) | Err(_) => return,
            Ok(bytes) => bytes,
        };

        if chunks.send(buffer[..bytes].to_vec()).is_err() {
            return;
        }
    }
}

/// Returns the start of stderr, and drains the rest so that git never waits to write it.
fn read_complaint(mut stderr: impl Read) -> String {
    let mut start = Vec::new();
    let _ = (&mut stderr).take(MOST_COMPLAINT).read_to_end(&mut start);
    let _ = io::copy(&mut stderr, &mut io::sink());

    let complaint = String::from_utf8_lossy(&start);
    complaint.trim().trim_start_matches("fatal: ").to_owned()
}
