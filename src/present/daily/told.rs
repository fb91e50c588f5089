//! Keeps an agent's words from being quoted twice.

use crate::present::document::Phrase;

/// What the page has already told of one agent.
#[derive(Default)]
pub struct Told {
    text: String,
}

impl Told {
    pub fn has(&self, quote: &str) -> bool {
        self.text.contains(quote.trim_end_matches(['.', '…']))
    }

    pub fn add(&mut self, line: &Phrase) {
        self.text += &line.text();
        self.text.push('\n');
    }
}
