//! Colours by meaning. They come from the terminal's own palette, so they suit dark and light alike, and they only
//! ever repeat what a word or symbol says.

use ratatui::buffer::Buffer;
use ratatui::style::{Color, Style};

use crate::api::{AgentLine, Tone};
use crate::model::{Amount, Better, Environment, Verdict};

pub const PLAIN: Style = Style::new();
pub const QUIET: Style = Style::new().dim();
pub const STRONG: Style = Style::new().bold();
pub const GOOD: Style = Style::new().green();
pub const BAD: Style = Style::new().red();
pub const CAUTION: Style = Style::new().yellow();
pub const ASK: Style = Style::new().magenta();
pub const ACCENT: Style = Style::new().cyan();

pub fn tone_style(tone: Tone) -> Style {
    match tone {
        Tone::Plain => PLAIN,
        Tone::Quiet => QUIET,
        Tone::Good => GOOD,
        Tone::Bad => BAD,
        Tone::Ask => ASK,
    }
}

pub fn verdict_symbol(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Waiting => "◆",
        Verdict::Held => "‖",
        Verdict::Offline | Verdict::Blocked | Verdict::Failing => "✖",
        Verdict::Stalled => "▲",
        Verdict::Spinning => "↻",
        Verdict::Throttled => "◔",
        Verdict::Working => "●",
        Verdict::Active => "◐",
        Verdict::Idle => "○",
        Verdict::Done => "✓",
    }
}

/// What stands for an agent that waits for its next prompt.
pub const TURN_SYMBOL: &str = "?";

/// The symbol of an agent in a list. A tick would claim that one which was stopped had finished.
pub fn agent_symbol(agent: &AgentLine) -> &'static str {
    match agent.verdict {
        Verdict::Done if agent.stopped => "■",
        verdict => verdict_symbol(verdict),
    }
}

/// Returns the style of a metric's change, by whether it is a gain.
pub fn change_style(change: Amount, better: Better) -> Style {
    match better.gain(change).millionths() {
        1.. => GOOD,
        0 => QUIET,
        ..0 => BAD,
    }
}

pub fn verdict_style(verdict: Verdict) -> Style {
    match verdict {
        Verdict::Waiting => ASK.bold(),
        Verdict::Held | Verdict::Throttled => CAUTION,
        Verdict::Offline
        | Verdict::Blocked
        | Verdict::Failing
        | Verdict::Stalled
        | Verdict::Spinning => BAD.bold(),
        Verdict::Working => GOOD,
        Verdict::Active => ACCENT,
        Verdict::Idle | Verdict::Done => QUIET,
    }
}

/// What the terminal can show. The default is colour and Unicode.
#[derive(Clone, Copy, Debug, Default)]
pub struct Theme {
    is_monochrome: bool,
    is_ascii: bool,
}

impl Theme {
    /// Chooses a theme from `NO_COLOR` and the locale. The config's `ascii`, if it is set, overrides the locale.
    pub fn of(env: &Environment, ascii: Option<bool>) -> Self {
        let variable = |name: &str| env.get(name).filter(|value| !value.is_empty());

        let locale = ["LC_ALL", "LC_CTYPE", "LANG"]
            .into_iter()
            .find_map(variable);
        let lacks_unicode = locale.is_some_and(|locale| !is_utf8(locale));

        Self {
            is_monochrome: variable("NO_COLOR").is_some(),
            is_ascii: ascii.unwrap_or(lacks_unicode),
        }
    }

    /// Takes out what the terminal cannot show. This is done to the finished frame, so that no pane can forget it.
    pub fn apply(self, buffer: &mut Buffer) {
        if self.is_monochrome {
            for cell in &mut buffer.content {
                cell.set_fg(Color::Reset).set_bg(Color::Reset);
            }
        }

        if self.is_ascii {
            for cell in &mut buffer.content {
                if !cell.symbol().is_ascii() {
                    cell.set_char(ascii_twin(cell.symbol()));
                }
            }
        }
    }
}

fn is_utf8(locale: &str) -> bool {
    locale.to_lowercase().replace('-', "").contains("utf8")
}

/// Returns the ASCII character that stands for a symbol.
fn ascii_twin(symbol: &str) -> char {
    match symbol {
        "╭" | "╮" | "╰" | "╯" | "└" | "┤" => '+',
        "─" | "·" => '-',
        "│" => '|',
        "▁" => '_',
        "▂" | "▃" | "░" | "…" => '.',
        "▄" | "▅" => ':',
        "▆" | "▇" | "█" | "■" | "┃" => '#',
        "‖" => '=',
        "✖" | "×" | "▒" => 'x',
        "▲" => '!',
        "↻" => '@',
        "◔" => '%',
        "●" | "•" => '*',
        "◐" | "○" => 'o',
        "✓" | "↓" => 'v',
        "↑" => '^',
        "▸" | "→" | "›" => '>',
        "←" => '<',
        "↵" => ';',
        // This suits "◆", which marks an agent that waits, as well as any text of an agent's.
        _ => '?',
    }
}
