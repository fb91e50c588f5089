//! What plain commands print. Colour is stripped unless a terminal is reading.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};

use serde::Serialize;

use super::error::CommandResult;
use crate::model::Verdict;
use crate::text;

/// Ends every colour and weight.
pub const RESET: &str = "\x1b[0m";

/// A colour or a weight.
#[derive(Clone, Copy)]
pub enum Ink {
    Plain,
    Bold,
    Dim,
    Red,
    Green,
    Yellow,
    Magenta,
    Cyan,
}

impl Ink {
    pub fn of_verdict(verdict: Verdict) -> Self {
        match verdict {
            Verdict::Waiting => Self::Magenta,
            Verdict::Held | Verdict::Throttled => Self::Yellow,
            Verdict::Offline
            | Verdict::Blocked
            | Verdict::Failing
            | Verdict::Stalled
            | Verdict::Spinning => Self::Red,
            Verdict::Working => Self::Green,
            Verdict::Active | Verdict::Idle | Verdict::Done => Self::Plain,
        }
    }

    /// Returns the text between the control sequences that show it in this ink.
    pub fn paint(self, text: &str) -> String {
        let code = match self {
            _ if text.is_empty() => return String::new(),
            Self::Plain => return text.to_owned(),
            Self::Bold => "1",
            Self::Dim => "2",
            Self::Red => "31",
            Self::Green => "32",
            Self::Yellow => "33",
            Self::Magenta => "35",
            Self::Cyan => "36",
        };

        format!("\x1b[{code}m{text}{RESET}")
    }
}

/// Returns the columns of the terminal that is reading, if one is and it says.
pub fn terminal_width() -> Option<usize> {
    if !io::stdout().is_terminal() {
        return None;
    }

    match crossterm::terminal::size() {
        Ok((columns, _rows)) if columns > 0 => Some(columns.into()),
        _ => None,
    }
}

/// Prints a line that is ours, or has been made safe.
pub fn line(text: &str) -> CommandResult {
    anstream::stdout().write_all(format!("{text}\n").as_bytes())?;

    Ok(())
}

/// Prints text as it is for a script, and with its controls made visible for a terminal.
pub fn verbatim(text: &str) -> CommandResult {
    let mut shown = if io::stdout().is_terminal() {
        text::visible(text)
    } else {
        text.to_owned()
    };

    if !shown.ends_with('\n') {
        shown.push('\n');
    }

    bytes(shown.as_bytes())
}

/// Prints a program's lines, which have no control but colours. A terminal is shown their hidden characters.
pub fn printout(lines: &str) -> CommandResult {
    let mut shown = lines.to_owned();

    if io::stdout().is_terminal() {
        let parts: Vec<String> = lines.split('\x1b').map(text::inert).collect();
        shown = parts.join("\x1b");
    }

    // The program's colours must not run on into the prompt.
    if shown.contains('\x1b') {
        shown += RESET;
    }

    line(&shown)
}

pub fn json(value: &impl Serialize) -> CommandResult {
    json_line(&serde_json::to_string_pretty(value).map_err(io::Error::from)?)
}

/// Prints JSON with its controls escaped, so that it has the same value and cannot act on a terminal.
pub fn json_line(json: &str) -> CommandResult {
    bytes(format!("{}\n", text::inert_json(json)).as_bytes())
}

/// Prints exactly these bytes.
pub fn bytes(bytes: &[u8]) -> CommandResult {
    io::stdout().write_all(bytes)?;

    Ok(())
}

/// Prints a message on stderr, without any controls that it has.
pub fn warn(message: impl Display) {
    let message = message.to_string();
    let lines: Vec<_> = message.lines().map(text::plain).collect();

    // If stderr has gone, there is nobody left to tell.
    let _ = writeln!(io::stderr(), "dogwatch: {}", lines.join("\n"));
}
