//! One adapter for each agent protocol. An adapter is a conversation: frames and answers go in, and events and
//! frames to send come out. Nothing here does I/O.

mod adapter;
mod adapters;
mod fields;
mod glimpse;
pub mod hook;
mod logged;
mod out;
mod programs;
mod scan;
mod skip;
mod spec;
mod stock;
#[cfg(test)]
mod tests;
mod tool_call;

use std::sync::LazyLock;

use regex::bytes::{Captures, Regex};
use serde_json::Value;

use adapter::Adapter;
pub use adapter::{Frames, Setup};
pub use adapters::{spec, specs};
pub use fields::cost;
#[allow(unused_imports)] // SHIM: until the engine reads its feed with it.
pub use logged::read_logged;
pub use out::Out;
pub use programs::{default_agent_name, install_hint};
pub use scan::scan;
pub use skip::skip_subject;
use spec::Framing;
#[allow(unused_imports)] // SHIM: until the engine asks the specs.
pub use spec::{Spec, SpendUnits};
pub use stock::{StockCommand, StockOptions, SupportFile};

use crate::model::{Answer, Object, Protocol, words};

pub struct Conversation {
    /// None for `text`, whose every line is only text.
    adapter: Option<Box<dyn Adapter>>,
    pub out: Out,
}

impl Conversation {
    pub fn new(protocol: Protocol, setup: Setup) -> Self {
        let adapter = match spec(protocol).framing {
            Framing::PlainText => None,
            Framing::Json { new_adapter, .. } => Some(new_adapter(setup)),
        };
        Self {
            adapter,
            out: Out::default(),
        }
    }

    /// One line of stdout, or one message.
    pub fn line(&mut self, bytes: &[u8]) {
        let line = bytes
            .strip_prefix("\u{feff}".as_bytes())
            .unwrap_or(bytes)
            .trim_ascii();
        let (Some(adapter), out) = (&mut self.adapter, &mut self.out) else {
            return self.out.noise.push(bytes.into());
        };
        let fault = match std::str::from_utf8(line) {
            Ok("") => return,
            Ok(text) if text.starts_with('{') => match parse(text) {
                Ok(frame) => {
                    let before = out.skipped.len();
                    adapter.frame(Value::Object(frame), out);
                    return out.quote_skips_since(before, text);
                }
                Err(error) => Some(format!("malformed JSON ({error})")),
            },
            Ok(_) => None,
            Err(_) => Some("not UTF-8".into()),
        };
        match fault {
            Some(fault) => out.skip(fault, String::from_utf8_lossy(line)),
            None => out.noise.push(bytes.into()),
        }
    }

    /// A line that is meant as an event, so that anything else is a mistake and not log text.
    pub fn event_line(&mut self, bytes: &[u8]) {
        self.line(bytes);
        for line in std::mem::take(&mut self.out.noise) {
            self.out.skip(
                "not a JSON object with a `type`",
                String::from_utf8_lossy(&line),
            );
        }
    }

    /// A line that was too long to read.
    pub fn oversized(&mut self, start: &[u8], limit: usize) {
        let why = format!("longer than max_frame ({})", words::size(limit as u64));
        self.out.skip(why, String::from_utf8_lossy(start));
    }

    fn with(&mut self, act: impl FnOnce(&mut dyn Adapter, &mut Out)) {
        if let Some(adapter) = &mut self.adapter {
            act(adapter.as_mut(), &mut self.out);
        }
    }

    pub fn start(&mut self) {
        self.with(|adapter, out| adapter.start(out));
    }

    pub fn answer(&mut self, token: &Value, answer: &Answer) {
        self.with(|adapter, out| adapter.answer(token, answer, out));
    }

    pub fn expire(&mut self, token: &Value, cancel: &Answer) {
        self.with(|adapter, out| adapter.expire(token, cancel, out));
    }

    pub fn say(&mut self, text: &str) {
        self.with(|adapter, out| adapter.say(text, out));
    }

    pub fn interrupt(&mut self) {
        self.with(|adapter, out| adapter.interrupt(out));
    }

    pub fn end(&mut self) {
        self.with(|adapter, out| adapter.end(out));
    }
}

/// JavaScript and Python both write half a surrogate pair where a string was cut or a byte was bad. That costs one
/// character, and not the frame.
fn parse(text: &str) -> serde_json::Result<Object> {
    static ESCAPES: LazyLock<Option<Regex>> =
        LazyLock::new(|| Regex::new(r"(?i-u)\\\\|\\ud[89ab]..\\ud[c-f]..|(\\ud[89a-f]..)").ok());
    serde_json::from_str(text).or_else(|error| {
        let mend = |found: &Captures<'_>| found.get(1).map_or(&found[0], |_| br"\ufffd").to_vec();
        let mended = ESCAPES
            .as_ref()
            .map(|escapes| escapes.replace_all(text.as_bytes(), mend));
        mended
            .and_then(|json| serde_json::from_slice(&json).ok())
            .ok_or(error)
    })
}

/// Reading frames whose fields may be absent.
trait Loose {
    fn text(&self) -> &str;
    fn owned(&self) -> Option<String>;
    fn items(&self) -> &[Value];
    fn count(&self) -> u64;
}

impl Loose for Value {
    fn text(&self) -> &str {
        self.as_str().unwrap_or_default()
    }

    fn owned(&self) -> Option<String> {
        self.as_str()
            .filter(|text| !text.is_empty())
            .map(String::from)
    }

    fn items(&self) -> &[Value] {
        self.as_array().map_or(&[], Vec::as_slice)
    }

    fn count(&self) -> u64 {
        self.as_u64().unwrap_or(0)
    }
}

/// The text of a string, or of a list of content blocks.
fn content_text(content: &Value) -> String {
    let blocks = content
        .items()
        .iter()
        .filter_map(|block| block["text"].as_str().or(block["content"]["text"].as_str()));
    content
        .owned()
        .unwrap_or_else(|| blocks.collect::<Vec<_>>().join("\n"))
}

/// What an adapter remembers of calls in flight, oldest first. An agent that never finishes them cannot fill memory.
#[derive(Debug)]
struct Pending<T>(std::collections::VecDeque<(Value, T)>);

impl<T> Default for Pending<T> {
    fn default() -> Self {
        Self(std::collections::VecDeque::new())
    }
}

impl<T> Pending<T> {
    /// For prompts that are kept by their tokens.
    fn withdraw_all(&mut self, out: &mut Out) {
        for (token, _) in self.drain() {
            out.withdraw(&token);
        }
    }

    const MOST: usize = 2 * crate::model::limits::OPEN_PAUSES_PER_AGENT;

    fn insert(&mut self, id: &Value, item: T) {
        self.remove(id);
        if self.0.len() == Self::MOST {
            self.0.pop_front();
        }
        self.0.push_back((id.clone(), item));
    }

    fn get(&mut self, id: &Value) -> Option<&mut T> {
        self.0
            .iter_mut()
            .rev()
            .find(|(known, _)| known == id)
            .map(|(_, item)| item)
    }

    fn remove(&mut self, id: &Value) -> Option<T> {
        let at = self.0.iter().position(|(known, _)| known == id)?;
        self.0.remove(at).map(|(_, item)| item)
    }

    fn drain(&mut self) -> Vec<(Value, T)> {
        self.0.drain(..).collect()
    }
}
