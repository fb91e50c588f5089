//! The entries of a feed: numbered, and bounded in their number and size.

use std::collections::VecDeque;
use std::sync::Arc;

use super::call::FeedCall;
use super::text::FeedText;
use crate::model::{Event, Fact, Span, ThreadId, Time};

const MOST_ENTRIES: usize = 500;
const MOST_BYTES: usize = 1 << 20;

/// An entry's place among all that its feed has ever had.
pub type EntryNumber = u64;

/// Something that an agent said or did, or that was done to it.
pub struct FeedEntry {
    pub number: EntryNumber,
    /// When it began.
    pub at: Time,
    /// The sub-agent whose it is.
    pub thread: Option<ThreadId>,
    pub content: FeedContent,
}

pub enum FeedContent {
    Prompt {
        text: Arc<str>,
        /// The name of the file that it was read from.
        file: Option<String>,
        /// The run before had the same, and shares the text.
        is_repeat: bool,
    },
    Text(FeedText),
    Call(Box<FeedCall>),
    RunEnd {
        fact: Box<Fact>,
        /// `None` if its start was not seen.
        took: Option<Span>,
    },
    /// Any other event or fact, with its size as JSON.
    Event {
        event: Arc<Event>,
        bytes: usize,
    },
}

impl FeedContent {
    fn bytes(&self) -> usize {
        match self {
            Self::Prompt {
                is_repeat: true, ..
            }
            | Self::RunEnd { .. } => 0,
            Self::Prompt { text, .. } => text.len(),
            Self::Text(text) => text.bytes(),
            Self::Call(call) => call.bytes(),
            Self::Event { bytes, .. } => *bytes,
        }
    }
}

#[derive(Default)]
pub struct FeedEntries {
    entries: VecDeque<FeedEntry>,
    bytes: usize,
    next_number: EntryNumber,
}

impl FeedEntries {
    pub fn latest_first(&self) -> impl Iterator<Item = &FeedEntry> {
        self.entries.iter().rev()
    }

    pub fn next_number(&self) -> EntryNumber {
        self.next_number
    }

    pub fn get(&self, number: EntryNumber) -> Option<&FeedEntry> {
        self.entries.get(self.place_of(number)?)
    }

    pub fn push(
        &mut self,
        content: FeedContent,
        thread: Option<&ThreadId>,
        at: Time,
    ) -> EntryNumber {
        let number = self.next_number;
        self.next_number += 1;

        self.bytes += content.bytes();
        self.entries.push_back(FeedEntry {
            number,
            at,
            thread: thread.cloned(),
            content,
        });

        number
    }

    /// Changes an entry, unless it has fallen out.
    pub fn edit(&mut self, number: EntryNumber, change: impl FnOnce(&mut FeedContent)) {
        let place = self.place_of(number);
        let Some(entry) = place.and_then(|place| self.entries.get_mut(place)) else {
            return;
        };

        self.bytes -= entry.content.bytes();
        change(&mut entry.content);
        self.bytes += entry.content.bytes();
    }

    pub fn drop_surplus(&mut self) {
        while (self.entries.len() > MOST_ENTRIES || self.bytes > MOST_BYTES)
            && let Some(oldest) = self.entries.pop_front()
        {
            self.bytes -= oldest.content.bytes();
        }
    }

    fn place_of(&self, number: EntryNumber) -> Option<usize> {
        let first = self.entries.front()?.number;

        usize::try_from(number.checked_sub(first)?).ok()
    }
}
