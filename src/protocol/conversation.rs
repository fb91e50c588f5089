//! Sorts an agent's lines into frames, noise and mistakes, and hands the frames to its adapter.

use std::mem;
use std::time::Duration;

use serde_json::Value;
use tracing::debug;

use super::adapter::{Adapter, PlainReading, Setup};
use super::adapters::spec;
use super::lost_result::LostResults;
use super::out::Out;
use super::spec::Framing;
use crate::model::{Answer, Protocol, Question, packed, words};
use crate::text::BYTE_ORDER_MARK;

/// One connection to one agent, in any protocol.
pub struct Conversation {
    /// `None` for a protocol whose every line is only text.
    adapter: Option<Box<dyn Adapter>>,
    lost_results: LostResults,
    /// How deep a frame may be nested.
    nesting: usize,
    /// What has come out so far. The caller takes from it.
    pub out: Out,
}

impl Conversation {
    pub fn new(protocol: Protocol, setup: Setup) -> Self {
        let lost_results = LostResults::new(protocol, &setup);
        let nesting = if setup.replay {
            packed::OWN_NESTING
        } else {
            packed::NESTING
        };
        let adapter = match spec(protocol).framing {
            Framing::PlainText => None,
            Framing::Json { new_adapter, .. } => Some(new_adapter(setup)),
        };

        Self {
            adapter,
            lost_results,
            nesting,
            out: Out::default(),
        }
    }

    /// Reads one line of stdout, or one message.
    pub fn line(&mut self, bytes: &[u8]) {
        let Some(adapter) = &mut self.adapter else {
            self.out.noise(bytes);
            return;
        };

        let line = bytes
            .strip_prefix(BYTE_ORDER_MARK.as_bytes())
            .unwrap_or(bytes);
        let line = line.trim_ascii();

        let Ok(text) = str::from_utf8(line) else {
            self.skip("not UTF-8", &String::from_utf8_lossy(line));
            return;
        };

        if text.starts_with('{') {
            let heard_before = self.out.events.len();

            match read_frame(adapter.as_mut(), text, self.nesting, &mut self.out) {
                Ok(()) => self.lost_results.hear(&self.out.events[heard_before..]),
                Err(error) => self.skip(&format!("malformed JSON ({error})"), text),
            }
        } else if !text.is_empty() {
            self.lost_results.text(text);
            self.out.noise(bytes);
        }
    }

    /// Reads a line that is meant as an event, so that anything else is a mistake and not log text.
    pub fn event_line(&mut self, bytes: &[u8]) {
        self.line(bytes);

        for line in mem::take(&mut self.out.noise) {
            let line = String::from_utf8_lossy(&line);

            self.out.skip("not a JSON object with a `type`", &line);
        }
    }

    /// Reports a line that was longer than `limit` bytes, of which only `start` was kept.
    pub fn oversized(&mut self, start: &[u8], limit: usize) {
        let why = format!("longer than max_frame ({})", words::size(limit as u64));

        self.skip(&why, &String::from_utf8_lossy(start));
    }

    /// Reports a line that could not be read, and what that means for the run's result.
    fn skip(&mut self, why: &str, line: &str) {
        if let Some(adapter) = &mut self.adapter {
            adapter.unreadable(line, why);
        }

        self.out.skip(why, line);
        self.lost_results.unreadable(line, why, &mut self.out);
    }

    /// Opens the conversation, once the connection is up.
    pub fn start(&mut self) {
        if let Some(adapter) = &mut self.adapter {
            adapter.start(&mut self.out);
        }
    }

    /// Passes on the answer to the pause that has this resume token.
    pub fn answer(&mut self, token: &Value, answer: &Answer) {
        if let Some(adapter) = &mut self.adapter {
            adapter.answer(token, answer, &mut self.out);
        }

        if !self.out.settled.contains(token) {
            debug!("an answer was not sent: its prompt has closed, or waits for other answers");
        }
    }

    /// Takes up a pause that an earlier conversation with this agent left open.
    pub fn recall(&mut self, question: &Question) {
        if let Some(adapter) = &mut self.adapter {
            adapter.recall(&question.clone().unshrunk());
        }
    }

    /// Whether the answer to this recalled pause is kept until others have theirs.
    pub fn holds_answer(&self, token: &Value) -> bool {
        self.adapter
            .as_ref()
            .is_some_and(|it| it.holds_answer(token))
    }

    /// Gives up a pause that nobody answered in time.
    pub fn expire(&mut self, token: &Value, cancel: &Answer) {
        if let Some(adapter) = &mut self.adapter {
            adapter.expire(token, cancel, &mut self.out);
        }
    }

    /// Steers the turn in progress, or starts the next.
    pub fn say(&mut self, text: &str) {
        self.lost_results.begin_turn();

        if let Some(adapter) = &mut self.adapter {
            adapter.say(text, &mut self.out);
        }
    }

    /// Asks the agent to stop its turn.
    pub fn interrupt(&mut self) {
        if let Some(adapter) = &mut self.adapter {
            adapter.interrupt(&mut self.out);
        }
    }

    /// Whether a result is held back for a turn that may never come.
    pub fn awaits_lull(&self) -> bool {
        self.adapter.as_ref().is_some_and(|it| it.awaits_lull())
    }

    /// How long that turn has to begin, where it would not begin at once.
    pub fn lull_length(&self) -> Option<Duration> {
        self.adapter.as_ref()?.lull_length()
    }

    /// Reports that result, now that the agent has had time to begin the turn.
    pub fn lull(&mut self) {
        if let Some(adapter) = &mut self.adapter {
            adapter.lull(&mut self.out);
        }
    }

    /// Reports whatever is still held back, once the agent's output has ended.
    pub fn end(&mut self) {
        let heard_before = self.out.events.len();
        if let Some(adapter) = &mut self.adapter {
            adapter.end(&mut self.out);
        }

        self.lost_results.hear(&self.out.events[heard_before..]);
        self.lost_results.end(&mut self.out);
    }
}

fn read_frame(
    adapter: &mut dyn Adapter,
    line: &str,
    nesting: usize,
    out: &mut Out,
) -> serde_json::Result<()> {
    let skipped_before = out.skipped.len();

    if adapter.plain_line(line, out) == PlainReading::NeedsFrame {
        adapter.frame(packed::parse_nested(line, nesting)?, out);
    }

    out.enter_thread(None);
    out.quote_skips_since(skipped_before, line);

    Ok(())
}
