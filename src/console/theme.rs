//! Colours by meaning. They come from the terminal's own palette, so they suit dark and light alike, and they only
//! ever repeat what a word or symbol says.

use ratatui::buffer::Buffer;
use ratatui::style::{Color, Style};

use crate::api::Tone;
use crate::model::{Environment, Verdict};

pub const PLAIN: Style = Style::new();
pub const QUIET: Style = Style::new().dim();
pub const STRONG: Style = Style::new().bold();
pub const GOOD: Style = Style::new().green();
pub const BAD: Style = Style::new().red();
pub const CAUTION: Style = Style::new().yellow();
pub const ASK: Style = Style::new().magenta();
pub const ACCENT: Style = Style::new().cyan();

pub fn tone(tone: Tone) -> Style {
    match tone {
        Tone::Plain => PLAIN,
        Tone::Quiet => QUIET,
        Tone::Good => GOOD,
        Tone::Bad => BAD,
        Tone::Ask => ASK,
    }
}

pub fn verdict(verdict: Verdict) -> (&'static str, Style) {
    match verdict {
        Verdict::Waiting => ("◆", ASK.bold()),
        Verdict::Held => ("‖", CAUTION),
        Verdict::Offline | Verdict::Blocked | Verdict::Failing => ("✖", BAD.bold()),
        Verdict::Stalled | Verdict::Spinning => ("▲", BAD.bold()),
        Verdict::Throttled => ("◔", CAUTION),
        Verdict::Working => ("●", GOOD),
        Verdict::Active => ("◐", ACCENT),
        Verdict::Idle => ("○", QUIET),
        Verdict::Done => ("✓", QUIET),
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Theme {
    pub is_monochrome: bool,
    pub is_ascii: bool,
}

impl Theme {
    pub fn of(env: &Environment, ascii: Option<bool>) -> Self {
        let set = |name: &str| env.get(name).filter(|value| !value.is_empty());
        let locale = ["LC_ALL", "LC_CTYPE", "LANG"].into_iter().find_map(set);
        let lacks_unicode =
            locale.is_some_and(|locale| !locale.to_lowercase().replace('-', "").contains("utf8"));
        Self {
            is_monochrome: set("NO_COLOR").is_some(),
            is_ascii: ascii.unwrap_or(lacks_unicode),
        }
    }

    /// Applied to the finished frame, so that no pane can forget it.
    pub fn finish(self, buffer: &mut Buffer) {
        for cell in buffer
            .content
            .iter_mut()
            .filter(|_| self.is_monochrome || self.is_ascii)
        {
            if self.is_monochrome {
                cell.set_fg(Color::Reset).set_bg(Color::Reset);
            }
            if self.is_ascii && !cell.symbol().is_ascii() {
                cell.set_char(in_ascii(cell.symbol()));
            }
        }
    }
}

fn in_ascii(symbol: &str) -> char {
    const TWINS: &[(&str, char)] = &[
        ("╭╮╰╯", '+'),
        ("─·", '-'),
        ("│", '|'),
        ("▁", '_'),
        ("▂▃░…", '.'),
        ("▄▅", ':'),
        ("▆▇█", '#'),
        ("◆", '?'),
        ("‖", '='),
        ("✖×", 'x'),
        ("▲", '!'),
        ("◔", '%'),
        ("●", '*'),
        ("◐○", 'o'),
        ("✓", 'v'),
        ("▸→", '>'),
        ("←", '<'),
    ];
    TWINS
        .iter()
        .find(|(symbols, _)| symbols.contains(symbol))
        .map_or('?', |(_, twin)| *twin)
}
