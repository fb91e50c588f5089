//! The real terminal: taken over, drawn on when something has changed, and given back however we leave.

use std::collections::VecDeque;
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

use super::channel::{Channels, ConsoleEffect, ConsoleOrder, Incoming};
use super::coordinator::Console;
use super::errand::{Errand, ErrandResult};
use super::input_reader::InputReader;
use super::options::Options;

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
    let (outbox, outgoing) = mpsc::channel();

    // Signals are watched first, so that no later thread takes them.
    forward_signals(incoming.clone())?;
    let channels = Channels {
        outgoing,
        incoming: incoming.clone(),
    };
    std::thread::spawn(move || serve(channels));

    give_back_on_panic();
    take_over(&options)?;
    let reader = InputReader::start(incoming);
    os::release_start_up_code_later();

    let ended = ConsoleLoop::open(&options, inbox, outbox, reader).and_then(ConsoleLoop::run);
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
            TerminalSignal::Interrupt => Incoming::Interrupt,
            TerminalSignal::Suspend => Incoming::Suspend,
            TerminalSignal::Resume => Incoming::Resume,
        });
    })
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

/// The console, joined to its terminal and its channels.
struct ConsoleLoop<'a> {
    console: Console,
    screen: TerminalScreen<'a>,
    inbox: Receiver<Incoming>,
    outbox: Sender<ConsoleOrder>,
    reader: InputReader,
}

impl<'a> ConsoleLoop<'a> {
    fn open(
        options: &'a Options,
        inbox: Receiver<Incoming>,
        outbox: Sender<ConsoleOrder>,
        reader: InputReader,
    ) -> io::Result<Self> {
        let screen = TerminalScreen::open(options)?;

        Ok(Self {
            console: Console::new(options.clone(), screen.height()?),
            screen,
            inbox,
            outbox,
            reader,
        })
    }

    /// Updates the console, performs its effects and draws it, until it ends.
    fn run(mut self) -> io::Result<()> {
        while self.take_in()?.is_continue() && self.perform_effects()?.is_continue() {
            if self.console.scene().upstream.has_something_to_show() {
                self.screen.draw(&mut self.console)?;
            }
        }

        Ok(())
    }

    /// Waits for something to come in or fall due, and gives it to the console.
    fn take_in(&mut self) -> io::Result<ControlFlow<()>> {
        let wait = match self.console.deadline() {
            Some(deadline) => deadline.saturating_duration_since(Instant::now()),
            None => IDLE_WAIT,
        };

        match self.inbox.recv_timeout(wait) {
            Ok(first) => {
                // Keys that queued up while we were stopped came together, however long ago.
                let mut batch = vec![first];
                batch.extend(self.inbox.try_iter().take(INBOX_CAPACITY));

                if batch.iter().any(|each| matches!(each, Incoming::Resume)) {
                    self.screen.reopen()?;
                }
                for incoming in batch {
                    self.console.update(incoming, Instant::now());
                }
            }
            Err(RecvTimeoutError::Timeout) => self.console.tick(Instant::now()),
            Err(RecvTimeoutError::Disconnected) => return Ok(ControlFlow::Break(())),
        }

        Ok(ControlFlow::Continue(()))
    }

    /// Performs the console's effects, and those that come of them, and says whether it goes on.
    fn perform_effects(&mut self) -> io::Result<ControlFlow<()>> {
        let mut effects = VecDeque::from(self.console.take_effects());

        while let Some(effect) = effects.pop_front() {
            match effect {
                ConsoleEffect::Request(request) => self.send(ConsoleOrder::Request(request)),
                ConsoleEffect::Errand(errand @ Errand::Attach { .. }) => {
                    if self.lend_terminal(errand)?.is_break() {
                        return Ok(ControlFlow::Break(()));
                    }
                    effects.extend(self.console.take_effects());
                }
                ConsoleEffect::Errand(errand) => self.send(ConsoleOrder::Errand(errand)),
                ConsoleEffect::Copy(text) => self.screen.copy(&text)?,
                ConsoleEffect::Alert(text) => self.screen.alert(&text)?,
                ConsoleEffect::Suspend => self.screen.suspend()?,
                ConsoleEffect::Quit => return Ok(ControlFlow::Break(())),
            }
        }

        Ok(ControlFlow::Continue(()))
    }

    fn send(&self, order: ConsoleOrder) {
        if self.outbox.send(order).is_err() {
            tracing::warn!("a console's request was dropped, since nothing serves it any more");
        }
    }

    /// Gives the terminal to an errand's program until that ends. The console follows its views meanwhile.
    fn lend_terminal(&mut self, errand: Errand) -> io::Result<ControlFlow<()>> {
        self.console.leave_screen(Instant::now());
        self.reader.ask_to_rest()?;

        let mut unsent = Some(errand);
        loop {
            if let Some(errand) = unsent.take_if(|_| self.reader.is_resting()) {
                give_back();
                self.send(ConsoleOrder::Errand(errand));
            }

            match self.inbox.recv() {
                Err(_) | Ok(Incoming::Quit) => return Ok(ControlFlow::Break(())),
                // The program is in our process group, so it has stopped, and the shell waits for us to.
                Ok(Incoming::Suspend) => os::suspend()?,
                Ok(Incoming::Interrupt | Incoming::Resume | Incoming::Terminal(_)) => {}
                Ok(ended @ Incoming::Errand(ErrandResult::Attach(_))) => {
                    self.console.update(ended, Instant::now());
                    break;
                }
                Ok(other) => self.console.update(other, Instant::now()),
            }
        }

        take_over(self.screen.options)?;
        self.screen = TerminalScreen::open(self.screen.options)?;
        self.reader.read_again();

        Ok(ControlFlow::Continue(()))
    }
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

        if self.may_have_been_resized() {
            self.terminal.autoresize()?;
        }
        console.draw(self.terminal.current_buffer_mut(), Instant::now());

        // `Terminal::draw` would blank the next frame's cells before it sent this one's.
        self.terminal.flush()?;
        self.terminal.backend_mut().flush()?;
        self.terminal.swap_buffers();

        Ok(())
    }

    /// Asks stdout, which is quicker than crossterm's way of opening the terminal anew.
    fn may_have_been_resized(&mut self) -> bool {
        let area = self.terminal.get_frame().area();

        os::terminal_size(io::stdout()) != Some((area.width, area.height))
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
