//! One reply of a model, and what tells it from every other.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::identity::LogIdentity;
use crate::model::{Amount, ModelName, SessionId, Time, Tokens};

/// What one call to a model used.
#[derive(Clone, Debug, PartialEq)]
pub struct ModelReply {
    pub id: ReplyId,
    pub at: Time,
    pub model: Option<ModelName>,
    pub tokens: Tokens,
    /// The program's own figure. It is never zero, which a program writes for a price that it lacks.
    pub dollars: Option<Amount>,
    /// The tokens of the whole prompt, cached or not, even where `tokens` is only a part of the reply.
    pub prompt_size: u64,
    pub speed: Speed,
}

impl ModelReply {
    /// Makes a reply at the standard speed, for which the program gave no dollars.
    pub fn new(id: ReplyId, at: Time, model: Option<ModelName>, tokens: Tokens) -> Self {
        Self {
            id,
            at,
            model,
            tokens,
            dollars: None,
            prompt_size: tokens.input.saturating_add(tokens.cached),
            speed: Speed::Standard,
        }
    }
}

/// How fast the provider was asked to answer. Fast costs more.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Speed {
    #[default]
    Standard,
    Fast,
}

impl Speed {
    /// Reads Claude Code's `speed`, or Codex's `service_tier`.
    pub(super) fn named(name: Option<&str>) -> Self {
        match name {
            Some("fast" | "priority") => Self::Fast,
            _ => Self::Standard,
        }
    }
}

/// A hash that is equal for every copy of a reply, in any file and in any process.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ReplyId {
    family: FamilyId,
    hash: u64,
}

impl ReplyId {
    /// Returns the id of a reply that has a name which no other has.
    pub fn of(name: &[u8]) -> Self {
        Self {
            family: FamilyId::EVERY_SESSION,
            hash: xxh3_64(name),
        }
    }

    pub fn from_bytes(bytes: [u8; 16]) -> Self {
        let both = u128::from_le_bytes(bytes);

        Self {
            family: FamilyId((both >> u64::BITS) as u64),
            hash: both as u64,
        }
    }

    pub fn to_bytes(self) -> [u8; 16] {
        let both = u128::from(self.family.0) << u64::BITS | u128::from(self.hash);

        both.to_le_bytes()
    }

    /// Returns the id of a reply whose name tells it only from those of one session and its forks.
    pub(super) fn in_family(founder: &SessionId, name: &[u8]) -> Self {
        Self {
            family: FamilyId::founded_by(founder),
            hash: xxh3_64(name),
        }
    }
}

/// The hash of a session's id, which stands for the session and its forks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct FamilyId(u64);

impl FamilyId {
    const EVERY_SESSION: Self = Self(0);

    fn founded_by(session: &SessionId) -> Self {
        Self(xxh3_64(session.as_bytes()))
    }
}

/// Which sessions were forked from which, for a fork whose log does not name all its ancestors.
#[derive(Default)]
pub struct Families {
    ancestors: HashMap<FamilyId, FamilyId, foldhash::fast::RandomState>,
}

impl Families {
    /// Takes note of the earliest session that a log descends from.
    pub fn add(&mut self, log: &LogIdentity) {
        let (Some(session), Some(ancestor)) = (&log.session, &log.earliest_ancestor) else {
            return;
        };

        let family = FamilyId::founded_by(session);
        let founder = self.founder_of(FamilyId::founded_by(ancestor));

        // A link is never replaced, and never leads back to its start, so there is no circle.
        if founder != family {
            self.ancestors.entry(family).or_insert(founder);
        }
    }

    /// Returns the id that a reply has in the log of its family's first session.
    pub fn original_id(&self, id: ReplyId) -> ReplyId {
        ReplyId {
            family: self.founder_of(id.family),
            ..id
        }
    }

    fn founder_of(&self, mut family: FamilyId) -> FamilyId {
        while let Some(ancestor) = self.ancestors.get(&family) {
            family = *ancestor;
        }

        family
    }
}
