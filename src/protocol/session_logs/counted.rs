//! Counts each reply once, however often it is written.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use super::reply::{ModelReply, ReplyId};
use crate::model::{Tokens, limits};

/// The tokens that have been counted of each reply.
#[derive(Default)]
pub struct CountedReplies {
    tokens: HashMap<ReplyId, Tokens, foldhash::fast::RandomState>,
}

impl CountedReplies {
    /// Returns the part of a reply that was not counted before: all of a new one, and the growth of
    /// one that has come again with larger counts.
    pub fn add(&mut self, reply: ModelReply) -> Option<ModelReply> {
        if self.tokens.len() >= limits::COUNTED_REPLIES {
            self.tokens.clear();
        }

        let counted = match self.tokens.entry(reply.id) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => {
                entry.insert(reply.tokens);

                return Some(reply);
            }
        };

        let growth = reply.tokens.saturating_sub(*counted);
        if growth.total() == 0 {
            return None;
        }

        *counted = counted.saturating_add(growth);

        Some(ModelReply {
            tokens: growth,
            // The program's figure is for the whole reply.
            dollars: None,
            ..reply
        })
    }
}
