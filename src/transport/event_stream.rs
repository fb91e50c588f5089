//! Server-sent events. Ours, because an event must be bounded and a bad byte must not end the stream.

use std::borrow::Cow;
use std::time::Duration;

use reqwest::{RequestBuilder, Response};
use tokio::time::Instant;

use super::{Frame, Framer, describe, http};
use crate::model::Object;

/// A stream that says nothing for this long is taken for dead. One that sends comments to show life gets less.
const LONGEST_SILENCE: Duration = Duration::from_secs(600);
const SHORTEST_SILENCE: Duration = Duration::from_secs(30);

pub struct EventStream {
    response: Response,
    framer: Framer,
    events: Events,
    after_cr: bool,
    heard_at: Instant,
    longest_gap: Duration,
}

#[derive(Default)]
struct Events {
    limit: usize,
    data: Vec<u8>,
    is_oversized: bool,
    name: Option<String>,
    id: Option<String>,
    last_id: Option<String>,
    has_comments: bool,
}

impl EventStream {
    pub async fn open(
        request: RequestBuilder,
        last_id: Option<&str>,
        limit: usize,
    ) -> Result<Self, String> {
        let request = last_id.into_iter().fold(
            request.header("accept", "text/event-stream"),
            |request, id| request.header("last-event-id", id),
        );
        let response = http::send(request).await?;
        if response
            .headers()
            .get("content-type")
            .is_some_and(|kind| kind.as_bytes().starts_with(b"text/html"))
        {
            return Err("the address serves a web page, not server-sent events".into());
        }
        let (framer, events) = (
            Framer::new(limit.saturating_add("data: ".len())),
            Events {
                limit,
                ..Events::default()
            },
        );
        Ok(Self {
            response,
            framer,
            events,
            after_cr: false,
            heard_at: Instant::now(),
            longest_gap: Duration::ZERO,
        })
    }

    /// Gives the next events to `each`; false at the end. Cancelling it loses nothing.
    pub async fn read(&mut self, each: &mut impl FnMut(Frame<'_>)) -> Result<bool, String> {
        let patience = if self.events.has_comments {
            (self.longest_gap * 3).max(SHORTEST_SILENCE)
        } else {
            LONGEST_SILENCE
        };
        let chunk = tokio::time::timeout_at(self.heard_at + patience, self.response.chunk()).await;
        let chunk = chunk
            .map_err(|_| format!("nothing came for {}s", patience.as_secs()))?
            .map_err(|error| describe(&error.without_url()))?;
        self.longest_gap = self
            .longest_gap
            .max(std::mem::replace(&mut self.heard_at, Instant::now()).elapsed());
        if let Some(bytes) = &chunk {
            self.framer
                .feed(&with_line_feeds(bytes, &mut self.after_cr), &mut |line| {
                    self.events.line(line, each)
                })
        }
        Ok(chunk.is_some())
    }

    pub fn last_id(&self) -> Option<String> {
        self.events.last_id.clone()
    }
}

impl Events {
    fn line(&mut self, line: Frame<'_>, each: &mut impl FnMut(Frame<'_>)) {
        let line = match line {
            Frame::Whole(line) => line,
            Frame::Oversized(start) => return self.overflow(start, each),
        };
        let (field, value) = line.split_at(memchr::memchr(b':', line).unwrap_or(line.len()));
        let value = value
            .strip_prefix(b": ")
            .or(value.strip_prefix(b":"))
            .unwrap_or(value);
        match field {
            [] if line.is_empty() => {
                if !std::mem::take(&mut self.is_oversized) && !self.data.is_empty() {
                    each(Frame::Whole(&typed(&self.data[1..], self.name.as_deref())));
                }
                self.name = None;
                (self.data, self.last_id) = (Vec::new(), self.id.take().or(self.last_id.take()));
            }
            [] => self.has_comments = true,
            b"event" => {
                self.name = Some(String::from_utf8_lossy(value).into_owned())
                    .filter(|name| name != "message")
            }
            b"data" if self.data.len() + value.len() > self.limit => self.overflow(value, each),
            b"data" if !self.is_oversized => self.data.extend([b"\n", value].concat()),
            b"id" if value.len() <= 1024 && !value.iter().any(u8::is_ascii_control) => {
                self.id = Some(String::from_utf8_lossy(value).into())
            }
            // A server of plain JSON lines.
            [b'{', ..] => each(Frame::Whole(line)),
            _ => {}
        }
    }

    fn overflow(&mut self, start: &[u8], each: &mut impl FnMut(Frame<'_>)) {
        if !std::mem::replace(&mut self.is_oversized, true) {
            each(Frame::Oversized(start));
        }
        self.data = Vec::new();
    }
}

/// An event's name stands for its `type`, where its data is an object that has none.
fn typed<'a>(data: &'a [u8], name: Option<&str>) -> Cow<'a, [u8]> {
    let named = name.and_then(|name| {
        let mut object: Object = serde_json::from_slice(data).ok()?;
        (!object.contains_key("type") && !object.contains_key("event_type"))
            .then(|| object.insert("type".into(), name.into()))?;
        serde_json::to_vec(&object).ok()
    });
    named.map_or(Cow::Borrowed(data), Cow::Owned)
}

/// A line may end in CR alone. `after_cr` carries over from one read to the next.
fn with_line_feeds(bytes: &[u8], after_cr: &mut bool) -> Vec<u8> {
    let translate = |&byte: &u8| match (std::mem::replace(after_cr, byte == b'\r'), byte) {
        (true, b'\n') => None,
        (_, b'\r') => Some(b'\n'),
        _ => Some(byte),
    };
    bytes.iter().filter_map(translate).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn events_are_joined_bounded_and_numbered() {
        let stream = ": hi\nid: 1\ndata: a\ndata:b\n\nid: 2\ndata: 1234\ndata: 5678\ndata: 9\n\ndata: c\r\n\r\nevent: x\rdata: {}\r\rid: 3\ndata: unfinished";
        let (mut events, mut seen) = (
            Events {
                limit: 6,
                ..Events::default()
            },
            Vec::new(),
        );
        let mut each = |frame: Frame<'_>| {
            seen.push(if let Frame::Whole(data) = frame {
                data.to_vec()
            } else {
                b"oversized".into()
            })
        };
        Framer::new(100).feed(
            &with_line_feeds(stream.as_bytes(), &mut false),
            &mut |line| events.line(line, &mut each),
        );
        assert_eq!(seen, [&b"a\nb"[..], b"oversized", b"c", br#"{"type":"x"}"#]);
        assert_eq!(events.last_id.as_deref(), Some("2"));
    }
}
