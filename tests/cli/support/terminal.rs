//! A pseudo-terminal, and the screen that it would show.

use std::io::{Read, Write};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use portable_pty::{Child, CommandBuilder, MasterPty, PtySize};

use super::{Home, eventually};

/// A person's pace: longer than the guard's reading time and its quiet.
const DELIBERATION: Duration = Duration::from_millis(700);

pub struct Terminal {
    child: Box<dyn Child + Send + Sync>,
    _master: Box<dyn MasterPty + Send>,
    keys: Box<dyn Write + Send>,
    screen: Arc<Mutex<(vt100::Parser, Vec<u8>)>>,
}

impl Terminal {
    pub fn open(home: &Home, args: &str, columns: u16, rows: u16) -> Self {
        Self::shell(home, &format!("exec dogwatch {args}"), columns, rows)
    }

    pub fn shell(home: &Home, line: &str, cols: u16, rows: u16) -> Self {
        let pair = portable_pty::native_pty_system()
            .openpty(PtySize {
                rows,
                cols,
                ..PtySize::default()
            })
            .unwrap();
        let mut command = CommandBuilder::from_argv(["sh", "-c", line].map(Into::into).into());
        command.env_clear();
        command.cwd(home.folder.path());
        home.env
            .iter()
            .for_each(|(name, value)| command.env(name, value));
        let screen = Arc::new(Mutex::new((
            vt100::Parser::new(rows.try_into().unwrap(), cols.try_into().unwrap(), 0),
            Vec::new(),
        )));
        let (mut reader, shared, mut block) = (
            pair.master.try_clone_reader().unwrap(),
            screen.clone(),
            [0; 8192],
        );
        let child = pair.slave.spawn_command(command).unwrap();
        std::thread::spawn(move || {
            while let Ok(count @ 1..) = reader.read(&mut block) {
                let (parser, raw) = &mut *shared.lock().unwrap();
                parser.process(&block[..count]);
                raw.extend(&block[..count]);
            }
        });
        Self {
            child,
            keys: pair.master.take_writer().unwrap(),
            _master: pair.master,
            screen,
        }
    }

    pub fn pid(&self) -> u64 {
        self.child.process_id().unwrap().into()
    }

    pub fn text(&self) -> String {
        self.screen.lock().unwrap().0.screen().contents()
    }

    pub fn raw(&self) -> String {
        String::from_utf8_lossy(&self.screen.lock().unwrap().1).into_owned()
    }

    pub fn is_taken_over(&self) -> bool {
        self.screen.lock().unwrap().0.screen().alternate_screen()
    }

    #[track_caller]
    pub fn shows(&self, text: &str) -> &Self {
        eventually(|| {
            if self.text().contains(text) {
                Ok(self)
            } else {
                Err(format!("no `{text}` in:\n{}", self.text()))
            }
        })
    }

    pub fn send(&mut self, keys: &str) {
        self.keys.write_all(keys.as_bytes()).unwrap();
    }

    /// A key pressed by itself. The wait is the input under test, not a guess at when something will be ready.
    pub fn press(&mut self, key: &str) {
        std::thread::sleep(DELIBERATION);
        self.send(key);
    }

    #[track_caller]
    pub fn exit_code(&mut self) -> u32 {
        eventually(|| {
            self.child
                .try_wait()
                .unwrap()
                .map(|status| status.exit_code())
                .ok_or_else(|| self.text())
        })
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        if self.child.try_wait().unwrap().is_none() {
            let _ = self.child.kill();
            let _ = self.child.wait();
        }
    }
}
