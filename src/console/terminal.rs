//! The real terminal: taken over, drawn on when something has changed, and given back however we leave.

use std::io::{self, BufWriter, Stdout, Write};
use std::mem::ManuallyDrop;
use std::ops::ControlFlow;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender, SyncSender};
use std::time::{Duration, Instant};

use crossterm::clipboard::CopyToClipboard;
use crossterm::event::{
    DisableBracketedPaste, DisableMouseCapture, EnableBracketedPaste, EnableMouseCapture,
};
use crossterm::terminal::{self, EnterAlternateScreen, LeaveAlternateScreen, SetTitle};
use crossterm::{cursor, execute, queue};
use ratatui::Terminal;
use ratatui::backend::CrosstermBackend;

use super::channel::{Channels, ConsoleEffect, Incoming};
use super::coordinator::Console;
use super::options::Options;
use crate::api::Request;
use crate::os::{self, TerminalSignal};
use crate::text;

const PUSH_TITLE: &str = "\x1b[22;2t";
const POP_TITLE: &str = "\x1b[23;2t";
const BELL: &str = "\x07";

/// The most that waits for the console. A frozen console then holds up those that send to it, and does not grow.
const INBOX_CAPACITY: usize = 256;
/// Room for a whole frame, so that the terminal gets it in one write.
const FRAME_BYTES: usize = 64 << 10;
/// How long to wait for input when nothing falls due.
const IDLE_WAIT: Duration = Duration::from_secs(3_600);
/// The exit code of any Rust program that panics.
const PANIC_EXIT_CODE: i32 = 101;

/// The terminals that show OSC 9 as a desktop notification, by `TERM_PROGRAM` and by `TERM`.
const NOTIFYING_PROGRAMS: &[&str] = &["iTerm.app", "WezTerm", "ghostty"];
const NOTIFYING_TERMS: &[&str] = &["xterm-kitty", "xterm-ghostty", "foot"];

/// Runs the console until the operator leaves. `serve` gets a thread of its own.
pub fn run(options: Options, serve: impl FnOnce(Channels) + Send + 'static) -> io::Result<()> {
    tracing::debug!(options.label, options.read_only, "opening the console");

    let (incoming, inbox) = mpsc::sync_channel(INBOX_CAPACITY);
    let (outbox, requests) = mpsc::channel();

    // Signals are watched first, so that no later thread takes them.
    forward_signals(incoming.clone())?;
    let channels = Channels {
        requests,
        incoming: incoming.clone(),
    };
    std::thread::spawn(move || serve(channels));

    give_back_on_panic();
    take_over(&options)?;
    std::thread::spawn(move || forward_terminal_events(&incoming));

    let ended = show(&options, &inbox, &outbox);
    give_back();

    match ended {
        // A terminal that has closed is a way of leaving.
        Err(error) if error.raw_os_error() == Some(libc::EIO) => {
            tracing::debug!("the console's terminal has closed");
            Ok(())
        }
        Err(error) => {
            tracing::error!(%error, "the console cannot use its terminal");
            Err(error)
        }
        Ok(()) => {
            tracing::debug!("the console has closed");
            Ok(())
        }
    }
}

fn forward_signals(incoming: SyncSender<Incoming>) -> io::Result<()> {
    os::watch_terminal(move |signal| {
        // This fails only once the console has ended.
        let _ = incoming.send(match signal {
            TerminalSignal::Quit => Incoming::Quit,
            TerminalSignal::Suspend => Incoming::Suspend,
            TerminalSignal::Resume => Incoming::Resume,
        });
    })
}

/// Passes on keys, pastes and the like until the console ends. A terminal that cannot be read ends it.
fn forward_terminal_events(incoming: &SyncSender<Incoming>) {
    let error = loop {
        let event = match crossterm::event::read() {
            Ok(event) => event,
            Err(error) => break error,
        };

        if incoming.send(Incoming::Terminal(event)).is_err() {
            return;
        }
    };

    tracing::debug!(%error, "the console's terminal cannot be read");
    let _ = incoming.send(Incoming::Quit);
}

/// Makes a panic on any thread restore the terminal, say what happened, and end the program.
fn give_back_on_panic() {
    let report_panic = std::panic::take_hook();

    std::panic::set_hook(Box::new(move |panic| {
        give_back();
        report_panic(panic);
        std::process::exit(PANIC_EXIT_CODE);
    }));
}

fn take_over(options: &Options) -> io::Result<()> {
    terminal::enable_raw_mode()?;

    let mut out = io::stdout();
    write!(out, "{PUSH_TITLE}")?;
    if options.mouse {
        queue!(out, EnableMouseCapture)?;
    }

    execute!(
        out,
        EnterAlternateScreen,
        EnableBracketedPaste,
        cursor::Hide
    )
}

/// Restores the terminal as far as it can be. It may have closed, and then there is nobody to tell.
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

/// Updates the console, performs its effects and draws it, until it ends.
fn show(options: &Options, inbox: &Receiver<Incoming>, outbox: &Sender<Request>) -> io::Result<()> {
    let mut screen = TerminalScreen::open(options)?;
    let mut console = Console::new(options.clone(), screen.height()?);

    loop {
        let wait = match console.deadline() {
            Some(deadline) => deadline.saturating_duration_since(Instant::now()),
            None => IDLE_WAIT,
        };

        match inbox.recv_timeout(wait) {
            Ok(first) => {
                // Keys that queued up while we were stopped came together, however long ago.
                let mut batch = vec![first];
                batch.extend(inbox.try_iter().take(INBOX_CAPACITY));

                if batch.iter().any(|each| matches!(each, Incoming::Resume)) {
                    screen.reopen()?;
                }
                for incoming in batch {
                    console.update(incoming, Instant::now());
                }
            }
            Err(RecvTimeoutError::Timeout) => console.tick(Instant::now()),
            Err(RecvTimeoutError::Disconnected) => return Ok(()),
        }

        for effect in console.take_effects() {
            if perform(effect, &mut screen, outbox)?.is_break() {
                return Ok(());
            }
        }

        if console.has_something_to_show() {
            screen.draw(&mut console)?;
        }
    }
}

/// Performs one effect, and says whether the console goes on.
fn perform(
    effect: ConsoleEffect,
    screen: &mut TerminalScreen,
    outbox: &Sender<Request>,
) -> io::Result<ControlFlow<()>> {
    match effect {
        ConsoleEffect::Request(request) => {
            if outbox.send(request).is_err() {
                tracing::warn!("a console's request was dropped, since nothing serves it any more");
            }
        }
        ConsoleEffect::Copy(text) => screen.copy(&text)?,
        ConsoleEffect::Alert(text) => screen.alert(&text)?,
        ConsoleEffect::Suspend => screen.suspend()?,
        ConsoleEffect::Quit => return Ok(ControlFlow::Break(())),
    }

    Ok(ControlFlow::Continue(()))
}

/// The terminal, while the console has it.
struct TerminalScreen<'a> {
    options: &'a Options,
    /// Dropping it would complain, and so panic, on a terminal that has closed.
    terminal: ManuallyDrop<Terminal<CrosstermBackend<BufWriter<Stdout>>>>,
    /// The window's title, once we have set it.
    title: Option<String>,
}

impl<'a> TerminalScreen<'a> {
    fn open(options: &'a Options) -> io::Result<Self> {
        let out = BufWriter::with_capacity(FRAME_BYTES, io::stdout());
        let terminal = Terminal::new(CrosstermBackend::new(out))?;

        Ok(Self {
            options,
            terminal: ManuallyDrop::new(terminal),
            title: None,
        })
    }

    fn height(&self) -> io::Result<u16> {
        Ok(self.terminal.size()?.height)
    }

    /// Takes the terminal over afresh. The shell has had it, so its modes and contents are no longer ours.
    fn reopen(&mut self) -> io::Result<()> {
        give_back();
        take_over(self.options)?;
        *self = Self::open(self.options)?;

        Ok(())
    }

    /// Gives the terminal to the shell, and returns once the console is in the foreground again.
    fn suspend(&mut self) -> io::Result<()> {
        give_back();
        os::suspend()?;

        self.reopen()
    }

    fn draw(&mut self, console: &mut Console) -> io::Result<()> {
        let title = console.scene().window_title();
        if self.title.as_ref() != Some(&title) {
            queue!(self.terminal.backend_mut(), SetTitle(&title))?;
            self.title = Some(title);
        }

        self.terminal
            .draw(|frame| console.draw(frame.buffer_mut(), Instant::now()))?;

        Ok(())
    }

    fn copy(&mut self, text: &str) -> io::Result<()> {
        let out = self.terminal.backend_mut();

        queue!(out, CopyToClipboard::to_clipboard_from(text))
    }

    /// Rings the bell if it is on, with a desktop notification where the terminal is known to show one.
    fn alert(&mut self, message: &str) -> io::Result<()> {
        if !self.options.bell {
            return Ok(());
        }

        let out = self.terminal.backend_mut();
        if shows_notifications() {
            write!(out, "\x1b]9;dogwatch: {}\x1b\\", text::plain(message))?;
        }

        write!(out, "{BELL}")
    }
}

fn shows_notifications() -> bool {
    let is_one_of = |variable: &str, known: &[&str]| {
        std::env::var(variable).is_ok_and(|value| known.contains(&value.as_str()))
    };

    is_one_of("TERM_PROGRAM", NOTIFYING_PROGRAMS) || is_one_of("TERM", NOTIFYING_TERMS)
}
