//! The real terminal: taken over, drawn on when something has changed, and given back however we leave.

use std::io::{self, BufWriter, Stdout, Write};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender, SyncSender};
use std::time::Duration;

use crossterm::clipboard::CopyToClipboard;
use crossterm::event::{
    DisableBracketedPaste, DisableMouseCapture, EnableBracketedPaste, EnableMouseCapture,
};
use crossterm::terminal::{self, EnterAlternateScreen, LeaveAlternateScreen, SetTitle};
use crossterm::{cursor, execute, queue};
use ratatui::Terminal;
use ratatui::backend::CrosstermBackend;

use super::*;
use crate::os::{self, TerminalSignal};
use crate::text;

const PUSH_TITLE: &str = "\x1b[22;2t";
const POP_TITLE: &str = "\x1b[23;2t";
const QUEUED: usize = 256;

/// The other ends of the console's two channels.
pub struct Channels {
    pub requests: Receiver<Request>,
    pub incoming: SyncSender<Incoming>,
}

/// Runs until the operator leaves. `serve` gets a thread of its own.
pub fn run(options: Options, serve: impl FnOnce(Channels) + Send + 'static) -> io::Result<()> {
    let ((incoming, inbox), (outbox, requests)) = (mpsc::sync_channel(QUEUED), mpsc::channel());
    let (signals, keys) = (incoming.clone(), incoming.clone());
    os::watch_terminal(move |signal| {
        let _ = signals.send(match signal {
            TerminalSignal::Quit => Incoming::Quit,
            TerminalSignal::Suspend => Incoming::Suspend,
            TerminalSignal::Resume => Incoming::Resume,
        });
    })?;
    std::thread::spawn(move || serve(Channels { requests, incoming }));
    let report_panic = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        give_back();
        report_panic(panic);
        std::process::exit(101);
    }));
    take_over(options.mouse)?;
    std::thread::spawn(move || {
        while keys
            .send(crossterm::event::read().map_or(Incoming::Quit, Incoming::Terminal))
            .is_ok()
        {}
    });
    let ended =
        Screen::open().and_then(|mut screen| screen.serve(Console::new(options), &inbox, &outbox));
    give_back();
    // A terminal that has closed is a way of leaving.
    ended.or_else(|error| {
        if error.raw_os_error() == Some(libc::EIO) {
            Ok(())
        } else {
            Err(error)
        }
    })
}

fn take_over(mouse: bool) -> io::Result<()> {
    terminal::enable_raw_mode()?;
    let mut out = io::stdout();
    write!(out, "{PUSH_TITLE}")?;
    if mouse {
        queue!(out, EnableMouseCapture)?;
    }
    execute!(
        out,
        EnterAlternateScreen,
        EnableBracketedPaste,
        cursor::Hide
    )
}

fn give_back() {
    let mut out = io::stdout();
    let _ = write!(out, "{POP_TITLE}");
    let _ = execute!(
        out,
        DisableMouseCapture,
        DisableBracketedPaste,
        LeaveAlternateScreen,
        cursor::Show
    );
    let _ = terminal::disable_raw_mode();
}

type Backend = CrosstermBackend<BufWriter<Stdout>>;

struct Screen {
    /// Dropping it would complain, and so panic, on a terminal that has closed.
    terminal: std::mem::ManuallyDrop<Terminal<Backend>>,
    title: String,
}

impl Screen {
    fn open() -> io::Result<Self> {
        let terminal = Terminal::new(CrosstermBackend::new(BufWriter::with_capacity(
            64 << 10,
            io::stdout(),
        )))?;
        Ok(Self {
            terminal: std::mem::ManuallyDrop::new(terminal),
            title: String::new(),
        })
    }

    fn serve(
        &mut self,
        mut console: Console,
        inbox: &Receiver<Incoming>,
        outbox: &Sender<Request>,
    ) -> io::Result<()> {
        console.height = self.terminal.size()?.height;
        loop {
            let wait = console.deadline().map_or(Duration::from_secs(3_600), |at| {
                at.saturating_duration_since(Instant::now())
            });
            match inbox.recv_timeout(wait) {
                Ok(first) => {
                    // Keys that queued up while we were stopped came together, however long ago.
                    let batch: Vec<Incoming> = std::iter::once(first)
                        .chain(inbox.try_iter().take(QUEUED))
                        .collect();
                    if batch
                        .iter()
                        .any(|incoming| matches!(incoming, Incoming::Resume))
                    {
                        self.reopen(console.options.mouse)?;
                    }
                    for incoming in batch {
                        console.update(incoming, Instant::now());
                    }
                }
                Err(RecvTimeoutError::Timeout) => console.tick(Instant::now()),
                Err(RecvTimeoutError::Disconnected) => return Ok(()),
            }
            for outgoing in std::mem::take(&mut console.outbox) {
                match outgoing {
                    Outgoing::Request(request) => drop(outbox.send(request)),
                    Outgoing::Copy(text) => queue!(
                        self.terminal.backend_mut(),
                        CopyToClipboard::to_clipboard_from(text)
                    )?,
                    Outgoing::Alert(text) if console.options.bell => self.alert(&text)?,
                    Outgoing::Alert(_) => {}
                    Outgoing::Suspend => {
                        give_back();
                        os::suspend()?;
                        self.reopen(console.options.mouse)?;
                    }
                    Outgoing::Quit => return Ok(()),
                }
            }
            self.draw(&mut console)?;
        }
    }

    /// The shell has had the terminal, so its modes and contents are no longer ours.
    fn reopen(&mut self, mouse: bool) -> io::Result<()> {
        give_back();
        take_over(mouse)?;
        *self = Self::open()?;
        Ok(())
    }

    fn draw(&mut self, console: &mut Console) -> io::Result<()> {
        if console.view.now == Time::default() && !matches!(console.standing, Standing::Gone(_)) {
            return Ok(());
        }
        let title = match console.view.pauses.total {
            0 => "dogwatch".into(),
            waiting => format!("({waiting}) dogwatch"),
        };
        if title != self.title {
            queue!(self.terminal.backend_mut(), SetTitle(&title))?;
            self.title = title;
        }
        self.terminal
            .draw(|frame| console.draw(frame.buffer_mut(), Instant::now()))
            .map(drop)
    }

    /// The bell, and a desktop notification where the terminal is known to show one.
    fn alert(&mut self, message: &str) -> io::Result<()> {
        let is = |name: &str, known: &[&str]| {
            std::env::var(name).is_ok_and(|value| known.contains(&value.as_str()))
        };
        if is("TERM_PROGRAM", &["iTerm.app", "WezTerm", "ghostty"])
            || is("TERM", &["xterm-kitty", "xterm-ghostty", "foot"])
        {
            write!(
                self.terminal.backend_mut(),
                "\x1b]9;dogwatch: {}\x1b\\",
                text::plain(message)
            )?;
        }
        write!(self.terminal.backend_mut(), "\x07")
    }
}
