//! A pseudo-terminal, and the screen that it would show.

use std::io::{Read, Write};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use portable_pty::{Child, CommandBuilder, MasterPty, PtySize, native_pty_system};

use super::home::Home;
use super::wait::eventually;

/// A person's pace: longer than the guard's reading time and its quiet.
const DELIBERATION: Duration = Duration::from_millis(700);
const READ_BYTES: usize = 8 << 10;
const NO_SCROLLBACK: usize = 0;

/// A program in a pseudo-terminal. Dropping it kills the program.
pub struct Terminal {
    child: Box<dyn Child + Send + Sync>,
    /// Keeps the terminal open.
    _master: Box<dyn MasterPty + Send>,
    keyboard: Box<dyn Write + Send>,
    output: Arc<Mutex<Output>>,
}

/// All that the program has written so far.
struct Output {
    emulator: vt100::Parser,
    bytes: Vec<u8>,
}

impl Terminal {
    /// Runs dogwatch with these arguments.
    pub fn open(home: &Home, args: &str, columns: u16, rows: u16) -> Self {
        Self::shell(home, &format!("exec dogwatch {args}"), columns, rows)
    }

    /// Runs a shell line.
    pub fn shell(home: &Home, line: &str, columns: u16, rows: u16) -> Self {
        let size = PtySize {
            rows,
            cols: columns,
            ..PtySize::default()
        };
        let pty = native_pty_system().openpty(size).unwrap();
        let child = pty.slave.spawn_command(shell_command(home, line)).unwrap();

        let output = Arc::new(Mutex::new(Output {
            emulator: vt100::Parser::new(
                rows.try_into().unwrap(),
                columns.try_into().unwrap(),
                NO_SCROLLBACK,
            ),
            bytes: Vec::new(),
        }));
        let reader = pty.master.try_clone_reader().unwrap();
        let shared_output = output.clone();
        std::thread::spawn(move || record(reader, &shared_output));

        Self {
            child,
            keyboard: pty.master.take_writer().unwrap(),
            _master: pty.master,
            output,
        }
    }

    pub fn pid(&self) -> u64 {
        self.child.process_id().unwrap().into()
    }

    /// Returns what is on the screen.
    pub fn text(&self) -> String {
        self.output().emulator.screen().contents()
    }

    /// Returns all that was ever written, control sequences included.
    pub fn raw(&self) -> String {
        String::from_utf8_lossy(&self.output().bytes).into_owned()
    }

    /// Whether the program has switched to the alternate screen, and not switched back.
    pub fn is_taken_over(&self) -> bool {
        self.output().emulator.screen().alternate_screen()
    }

    /// Waits until this text is on the screen.
    #[track_caller]
    pub fn shows(&self, text: &str) -> &Self {
        eventually(|| {
            let screen = self.text();

            if screen.contains(text) {
                Ok(self)
            } else {
                Err(format!("no `{text}` in:\n{screen}"))
            }
        })
    }

    /// Types these keys at once.
    pub fn send(&mut self, keys: &str) {
        self.keyboard.write_all(keys.as_bytes()).unwrap();
    }

    /// Presses a key by itself. The wait is the input under test, not a guess at when something will be ready.
    pub fn press(&mut self, key: &str) {
        std::thread::sleep(DELIBERATION);
        self.send(key);
    }

    /// Waits until the program has ended, and returns its exit code.
    #[track_caller]
    pub fn exit_code(&mut self) -> u32 {
        eventually(|| match self.child.try_wait().unwrap() {
            Some(status) => Ok(status.exit_code()),
            None => Err(format!("it is still running:\n{}", self.text())),
        })
    }

    fn output(&self) -> MutexGuard<'_, Output> {
        self.output.lock().unwrap()
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        let is_running = self.child.try_wait().unwrap().is_none();

        if is_running {
            let _ = self.child.kill();
            let _ = self.child.wait();
        }
    }
}

fn shell_command(home: &Home, line: &str) -> CommandBuilder {
    let mut command = CommandBuilder::new("sh");
    command.args(["-c", line]);
    command.cwd(home.folder());

    command.env_clear();
    for (name, value) in home.env() {
        command.env(name, value);
    }

    command
}

/// Copies what the program writes into `output`, until the terminal closes.
fn record(mut reader: impl Read, output: &Mutex<Output>) {
    let mut buffer = [0; READ_BYTES];

    while let Ok(count @ 1..) = reader.read(&mut buffer) {
        let mut output = output.lock().unwrap();

        output.emulator.process(&buffer[..count]);
        output.bytes.extend(&buffer[..count]);
    }
}
