//! Parses server-sent events. It is our own, because an event must be bounded and a bad byte must not end the stream.

use std::time::Duration;

use serde_json::{Value, json};

use super::framer::{Frame, Framer};
use crate::model::packed;
use crate::protocol;

/// An id is stored and sent back in a header, so a longer one is ignored.
const LONGEST_ID: usize = 1024;
/// The name of an event that has none of its own.
const DEFAULT_NAME: &[u8] = b"message";

/// The data with which many servers end a reply.
const END_OF_STREAM: &[u8] = b"[DONE]";

/// Turns the bytes of a stream into one frame for each event.
pub struct EventParser {
    framer: Framer,
    events: EventAssembler,
    /// The last byte fed was a CR, so an LF that comes next is part of the same line ending.
    is_after_cr: bool,
}

impl EventParser {
    /// Makes a parser for events with at most `limit` bytes of data.
    pub fn new(limit: usize) -> Self {
        let longest_line = limit.saturating_add("data: ".len());

        Self {
            framer: Framer::new(longest_line),
            events: EventAssembler::new(limit),
            is_after_cr: false,
        }
    }

    /// Has each event keep its name for a filter, also where the name alone would mean nothing.
    pub fn keep_names(&mut self) {
        self.events.keeps_names = true;
    }

    /// Gives `each` the events that these bytes complete.
    pub fn feed(&mut self, bytes: &[u8], each: &mut impl FnMut(Frame<'_>)) {
        let bytes = self.with_line_feeds(bytes);

        self.framer.feed(&bytes, &mut |line| match line {
            Frame::Whole(line) => self.events.add_line(line, each),
            Frame::Oversized([b':', ..]) => self.events.comments += 1,
            Frame::Oversized(start) => self.events.overflow(start, each),
        });
    }

    /// Returns the id of the last whole event that had one.
    pub fn last_id(&self) -> Option<&str> {
        self.events.last_id.as_deref()
    }

    /// Returns how many comments have come, which is how a server shows that it is alive.
    pub fn comments(&self) -> u64 {
        self.events.comments
    }

    /// Returns the last valid `retry`.
    pub fn reconnection_time(&self) -> Option<Duration> {
        self.events.reconnection_time
    }

    /// Returns the bytes with every line ending as an LF, since a line may also end in CR alone.
    fn with_line_feeds(&mut self, bytes: &[u8]) -> Vec<u8> {
        let mut translated = Vec::with_capacity(bytes.len());

        for &byte in bytes {
            match byte {
                b'\n' if self.is_after_cr => {}
                b'\r' => translated.push(b'\n'),
                other => translated.push(other),
            }
            self.is_after_cr = byte == b'\r';
        }

        translated
    }
}

/// Gathers the fields of one event after another.
struct EventAssembler {
    limit: usize,
    data: EventData,
    name: Option<String>,
    id: Option<String>,
    last_id: Option<String>,
    reconnection_time: Option<Duration>,
    comments: u64,
    keeps_names: bool,
}

/// The `data` lines of the event that is being gathered.
enum EventData {
    Absent,
    /// The lines so far, joined by newlines.
    Lines(Vec<u8>),
    /// They passed the limit. That has been reported, and the rest is dropped.
    Oversized,
}

impl EventAssembler {
    fn new(limit: usize) -> Self {
        Self {
            limit,
            data: EventData::Absent,
            name: None,
            id: None,
            last_id: None,
            reconnection_time: None,
            comments: 0,
            keeps_names: false,
        }
    }

    fn add_line(&mut self, line: &[u8], each: &mut impl FnMut(Frame<'_>)) {
        if line.is_empty() {
            return self.end_event(each);
        }

        let colon = memchr::memchr(b':', line).unwrap_or(line.len());
        let (field, rest) = line.split_at(colon);
        let value = rest.strip_prefix(b":").unwrap_or(rest);
        let value = value.strip_prefix(b" ").unwrap_or(value);

        match field {
            b"" => self.comments += 1,
            b"event" => self.set_name(value),
            b"data" => self.add_data(value, each),
            b"id" => self.set_id(value),
            b"retry" => self.set_reconnection_time(value),
            // The server sends plain JSON lines.
            [b'{', ..] => each(Frame::Whole(line)),
            _ => {}
        }
    }

    fn set_name(&mut self, name: &[u8]) {
        self.name = if name.is_empty() || name == DEFAULT_NAME {
            None
        } else {
            Some(String::from_utf8_lossy(name).into_owned())
        };
    }

    fn set_id(&mut self, id: &[u8]) {
        let is_barred = |byte: &u8| byte.is_ascii_control() && *byte != b'\t';
        let fits_in_header = id.len() <= LONGEST_ID && !id.iter().any(is_barred);

        if fits_in_header {
            self.id = Some(String::from_utf8_lossy(id).into_owned());
        }
    }

    fn set_reconnection_time(&mut self, digits: &[u8]) {
        if digits.is_empty() || !digits.iter().all(u8::is_ascii_digit) {
            return;
        }

        // Digits fail to parse only when there are too many.
        let milliseconds = String::from_utf8_lossy(digits).parse().unwrap_or(u64::MAX);

        self.reconnection_time = Some(Duration::from_millis(milliseconds));
    }

    fn add_data(&mut self, line: &[u8], each: &mut impl FnMut(Frame<'_>)) {
        match &mut self.data {
            EventData::Absent if line.len() <= self.limit => {
                self.data = EventData::Lines(line.to_vec());
            }
            EventData::Lines(data) if data.len() + "\n".len() + line.len() <= self.limit => {
                data.push(b'\n');
                data.extend_from_slice(line);
            }
            EventData::Absent | EventData::Lines(_) => self.overflow(line, each),
            EventData::Oversized => {}
        }
    }

    /// Drops the event's data, and reports that once.
    fn overflow(&mut self, start: &[u8], each: &mut impl FnMut(Frame<'_>)) {
        if !matches!(self.data, EventData::Oversized) {
            each(Frame::Oversized(start));
        }

        self.data = EventData::Oversized;
    }

    fn end_event(&mut self, each: &mut impl FnMut(Frame<'_>)) {
        let data = std::mem::replace(&mut self.data, EventData::Absent);
        let name = self.name.take();

        if let EventData::Lines(data) = data {
            let typed = match name {
                Some(name) => self.with_name(&data, &name),
                None if data == END_OF_STREAM => as_named_text(b"", "done"),
                None => None,
            };
            each(Frame::Whole(&typed.unwrap_or(data)));
        }

        if let Some(id) = self.id.take() {
            self.last_id = Some(id);
        }
    }

    /// Returns the data with the event's name in it, where that has a use.
    fn with_name(&self, data: &[u8], name: &str) -> Option<Vec<u8>> {
        let typed = as_named_text(data, name).or_else(|| as_named_object(data, name));

        if self.keeps_names {
            typed.or_else(|| named_for_filter(data, name))
        } else {
            typed
        }
    }
}

/// Returns an object for an event such as `token`, whose data is only text.
fn as_named_text(data: &[u8], name: &str) -> Option<Vec<u8>> {
    if data.trim_ascii_start().starts_with(b"{\"") || !protocol::is_stream_word(name) {
        return None;
    }

    let text = match packed::parse(str::from_utf8(data).ok()?) {
        Ok(Value::Object(_)) => return None,
        Ok(Value::String(text)) => text,
        _ if data == END_OF_STREAM => String::new(),
        _ => str::from_utf8(data).ok()?.to_owned(),
    };

    serde_json::to_vec(&json!({"type": name, "data": text})).ok()
}

/// Returns the data with the event's name as its `type`, or beside another type that it has.
fn as_named_object(data: &[u8], name: &str) -> Option<Vec<u8>> {
    let mut object = packed::parse_object(str::from_utf8(data).ok()?)?;

    if object.get("type").is_some_and(|kind| kind == name) {
        return None;
    }

    let has_type = object.contains_key("type") || object.contains_key("event_type");
    let key = if has_type { protocol::SSE_NAME } else { "type" };
    object.entry(key).or_insert(name.into());

    Some(packed::Whole(&object).to_json().into_bytes())
}

/// Returns a bare value inside an object whose type is the event's name. An array stays as it is.
fn named_for_filter(data: &[u8], name: &str) -> Option<Vec<u8>> {
    let text = str::from_utf8(data).ok()?;

    let value = match packed::parse(text) {
        Ok(Value::Object(_) | Value::Array(_)) => return None,
        Ok(value) => value,
        Err(_) if text.starts_with('{') => return None,
        Err(_) => text.into(),
    };

    serde_json::to_vec(&json!({"type": name, "data": value})).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn events(parser: &mut EventParser, stream: &str, read_size: usize) -> Vec<String> {
        let mut seen = Vec::new();
        let mut each = |frame: Frame<'_>| match frame {
            Frame::Whole(data) => seen.push(String::from_utf8_lossy(data).into_owned()),
            Frame::Oversized(_) => seen.push("oversized".into()),
        };

        for piece in stream.as_bytes().chunks(read_size) {
            parser.feed(piece, &mut each);
        }

        seen
    }

    #[test]
    fn events_are_joined_bounded_and_numbered() {
        let stream = concat!(
            ": hi\nid: 1\ndata: a\ndata:b\n\n",
            "id: 2\ndata: 1234\ndata: 5678\ndata: 9\n\n",
            "data: c\r\n\r\n",
            "event: x\rdata: {}\r\r",
            "id: 3\ndata: unfin",
        );

        for read_size in [1, 2, 7, stream.len()] {
            let mut parser = EventParser::new(6);

            assert_eq!(
                events(&mut parser, stream, read_size),
                ["a\nb", "oversized", "c", r#"{"type":"x"}"#]
            );
            assert_eq!(parser.last_id(), Some("2"));
            assert_eq!(parser.comments(), 1);
        }
    }

    #[test]
    fn streams_are_read_as_the_html_standard_says() {
        for (stream, expected) in [
            ("\u{feff}data: a\n\n", &["a"][..]),
            ("data\n\ndata\ndata\n\ndata:", &["", "\n"]),
            ("data:a\n\ndata:  a\n\n", &["a", " a"]),
            ("Data: a\n\ndata : a\n\n", &[]),
            ("event: x\n\ndata: {}\n\n", &["{}"]),
            ("event: x\nevent:\ndata: {}\n\n", &["{}"]),
            (": a comment of over twenty bytes\ndata: a\n\n", &["a"]),
        ] {
            for read_size in [1, stream.len()] {
                let seen = events(&mut EventParser::new(20), stream, read_size);

                assert_eq!(seen, expected, "{stream:?}");
            }
        }
    }

    #[test]
    fn an_id_needs_no_data_and_may_be_empty_but_holds_no_nul() {
        for (stream, id) in [
            ("id: é\t1\n\n", "é\t1"),
            ("id: 1\n\nid\n\n", ""),
            ("id: 1\n\nid: 2\0\n\n", "1"),
        ] {
            let mut parser = EventParser::new(20);
            events(&mut parser, stream, 1);

            assert_eq!(parser.last_id(), Some(id), "{stream:?}");
        }
    }

    #[test]
    fn a_retry_counts_only_if_it_is_all_digits() {
        for (value, milliseconds) in [
            ("0250", 250),
            ("99999999999999999999999", u64::MAX),
            ("+5", 7),
            ("1.5", 7),
            ("5 ", 7),
            ("", 7),
        ] {
            let mut parser = EventParser::new(100);
            events(&mut parser, &format!("retry: 7\nretry: {value}\n"), 1);

            let expected = Duration::from_millis(milliseconds);
            assert_eq!(parser.reconnection_time(), Some(expected), "{value}");
        }
    }

    #[test]
    fn the_limit_counts_the_newlines_between_data_lines() {
        let stream = "data: 123456\n\ndata: 123\ndata: 56\n\ndata: 123\ndata: 567\n\n";

        assert_eq!(
            events(&mut EventParser::new(6), stream, 100),
            ["123456", "123\n56", "oversized"]
        );
    }
}
