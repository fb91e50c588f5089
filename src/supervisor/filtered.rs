//! Frames on their way through a filter, and what an adapter is given for each.

use std::ops::ControlFlow;

use super::batch;
use crate::filter::{Filter, FilterFailure, Translated, Translator};
use crate::model::{Skip, words};
use crate::protocol::Conversation;
use crate::text::{BYTE_ORDER_MARK, Masker};
use crate::transport::{ArrayFraming, Frame};

/// How much of a frame is searched for what it was meant to be.
const GLIMPSED_BYTES: usize = 8 << 10;

/// A frame that waits for its filter.
pub enum HeldFrame {
    Text(String),
    NotText(Vec<u8>),
    /// How a frame began that passed `max_frame`.
    Oversized(Vec<u8>),
}

impl From<Frame<'_>> for HeldFrame {
    fn from(frame: Frame<'_>) -> Self {
        match frame {
            Frame::Whole(bytes) => match str::from_utf8(bytes) {
                Ok(text) => Self::Text(text.to_owned()),
                Err(_) => Self::NotText(bytes.to_vec()),
            },
            Frame::Oversized(start) => Self::Oversized(start.to_vec()),
        }
    }
}

impl HeldFrame {
    pub fn as_frame(&self) -> Frame<'_> {
        match self {
            Self::Text(text) => Frame::Whole(text.as_bytes()),
            Self::NotText(bytes) => Frame::Whole(bytes),
            Self::Oversized(start) => Frame::Oversized(start),
        }
    }

    /// Gives a conversation what the filter made of this frame, or returns why that is lost.
    pub fn pass_on(
        &self,
        translated: Translated,
        conversation: &mut Conversation,
        max_frame: usize,
    ) -> Result<(), FilterFailure> {
        match self {
            Self::Text(text) => return pass_on_text(text, translated, conversation),
            Self::NotText(bytes) => conversation.line(bytes),
            Self::Oversized(start) => conversation.oversized(start, max_frame),
        }

        Ok(())
    }

    /// Whether it began as a JSON object, and could not be given to the filter as one.
    pub fn is_unreadable(&self, translated: &Translated) -> bool {
        let start = match self {
            Self::Text(text) => text.as_bytes(),
            Self::NotText(start) | Self::Oversized(start) => start,
        };

        matches!(translated, Err(FilterFailure::NotJson(_)))
            && start.trim_ascii_start().starts_with(b"{\"")
    }

    /// Says why the frame was lost, and how it began.
    pub fn skip(&self, failure: &FilterFailure, masker: &Masker) -> Skip {
        let start = words::clip(self.text(), GLIMPSED_BYTES);

        batch::describe_skip(&failure.describe(masker), &start, masker)
    }

    /// What the filter is given. It takes a blank for no JSON.
    fn text(&self) -> &str {
        match self {
            Self::Text(text) => text,
            Self::NotText(_) | Self::Oversized(_) => "",
        }
    }
}

/// Gives `take` what a filter makes of each frame, in order, until it breaks. It blocks.
pub fn translate_frames(
    translator: &mut Translator,
    frames: &[HeldFrame],
    take: impl FnMut(Translated) -> ControlFlow<()>,
) {
    let texts: Vec<&str> = frames.iter().map(HeldFrame::text).collect();

    translator.translate_each(&texts, take);
}

/// A filter is given an array whole. Without one, each item is an event.
pub fn array_framing(filter: Option<&Filter>) -> ArrayFraming {
    match filter {
        Some(_) => ArrayFraming::Whole,
        None => ArrayFraming::EachItem,
    }
}

/// A line such as `42` or `[1, 2]` is JSON, and most likely only something that the agent printed.
/// So unless the filter makes events of it, it goes to the tail as it would without one.
fn pass_on_text(
    text: &str,
    translated: Translated,
    conversation: &mut Conversation,
) -> Result<(), FilterFailure> {
    let start = text.trim_start_matches(BYTE_ORDER_MARK).trim_start();
    let is_object = start.starts_with('{');
    let is_scalar = !is_object && !start.starts_with('[');

    let output = match translated {
        Ok(output) => output,
        Err(FilterFailure::NotJson(_)) => {
            conversation.line(text.as_bytes());
            return Ok(());
        }
        Err(FilterFailure::Raised(_) | FilterFailure::NotRun(_)) if is_scalar => {
            conversation.line(text.as_bytes());
            return Ok(());
        }
        Err(failure) => return Err(failure),
    };

    let mut first_scalar = None;
    for line in output.split(|&byte| byte == b'\n') {
        if line.starts_with(b"{") {
            conversation.line(line);
        } else if !line.is_empty() {
            first_scalar.get_or_insert(line);
        }
    }

    match first_scalar {
        Some(scalar) if is_object => {
            let scalar = String::from_utf8_lossy(scalar);

            return Err(FilterFailure::Raised(format!(
                "an event is an object, and it gave {scalar}"
            )));
        }
        Some(_) => conversation.line(text.as_bytes()),
        None => {}
    }

    Ok(())
}
