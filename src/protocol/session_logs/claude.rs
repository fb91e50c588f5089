//! Claude Code's replies. It writes a record for each block of one, with the counts so far.

use serde::Deserialize;

use super::identity::{LogIdentity, folder, session_id};
use super::record::{BadRecord, JsonText, LatestModel, own_dollars, parse_record, reply_time};
use super::reply::{ModelReply, ReplyId, Speed};
use crate::model::{CacheWrites, Tokens};
use crate::protocol::adapters::claude::NO_MODEL;

#[derive(Default)]
pub struct ClaudeReplies {
    model: LatestModel,
}

impl ClaudeReplies {
    pub fn read(
        &mut self,
        text: &str,
        identity: &mut LogIdentity,
    ) -> Result<Option<ModelReply>, BadRecord> {
        let record: ClaudeRecord = parse_record(text)?;

        if identity.cwd.is_none() {
            record.identify(identity);
        }

        if record.is_reply() {
            return self.reply_in(&record, text);
        }

        // Early versions of 2.1 nest a sub-agent's records in the parent's `progress`.
        match record.data.and_then(|data| data.message) {
            Some(mut nested) if nested.is_reply() => {
                nested.timestamp = nested.timestamp.or(record.timestamp);

                self.reply_in(&nested, text)
            }
            _ => Ok(None),
        }
    }

    fn reply_in(
        &mut self,
        record: &ClaudeRecord,
        text: &str,
    ) -> Result<Option<ModelReply>, BadRecord> {
        let message = record.message.as_ref().ok_or(BadRecord::UnknownFormat)?;
        if message.model.as_deref() == Some(NO_MODEL) {
            return Ok(None);
        }

        let usage = message.usage.as_ref().ok_or(BadRecord::UnknownFormat)?;
        let at = reply_time(record.timestamp.as_deref())?;
        let name = message.id.as_deref().unwrap_or(text);
        let id = ReplyId::of(name.as_bytes());

        self.model.set(message.model.as_deref());

        Ok(Some(ModelReply {
            dollars: own_dollars(record.cost),
            speed: Speed::named(usage.speed.as_deref()),
            ..ModelReply::new(id, at, self.model.get(), usage.tokens())
        }))
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
struct ClaudeRecord<'a> {
    #[serde(rename = "type")]
    kind: Option<JsonText<'a>>,
    timestamp: Option<JsonText<'a>>,
    session_id: Option<JsonText<'a>>,
    agent_id: Option<JsonText<'a>>,
    is_sidechain: Option<bool>,
    cwd: Option<JsonText<'a>>,
    message: Option<ClaudeMessage<'a>>,
    data: Option<ProgressData<'a>>,
    /// Only the earliest versions write it.
    #[serde(rename = "costUSD")]
    cost: Option<f64>,
}

impl ClaudeRecord<'_> {
    fn is_reply(&self) -> bool {
        self.kind.as_deref() == Some("assistant")
    }

    /// Learns whose log it is. A sub-agent's records carry its parent's `sessionId`.
    fn identify(&self, identity: &mut LogIdentity) {
        identity.cwd = folder(self.cwd.as_deref());

        let Some(session) = session_id(self.session_id.as_deref()) else {
            return;
        };

        if self.is_sidechain == Some(true) {
            identity.is_sub_agent = true;
            identity.session = session_id(self.agent_id.as_deref());
            identity.parent = Some(session);
        } else if !identity.is_sub_agent {
            identity.session = Some(session);
        }
    }
}

#[derive(Deserialize)]
struct ProgressData<'a> {
    #[serde(borrow)]
    message: Option<Box<ClaudeRecord<'a>>>,
}

#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
struct ClaudeMessage<'a> {
    id: Option<JsonText<'a>>,
    model: Option<JsonText<'a>>,
    usage: Option<ClaudeUsage<'a>>,
}

/// Counts in which `input_tokens` includes nothing that was read from a cache or written to one.
#[derive(Deserialize)]
struct ClaudeUsage<'a> {
    input_tokens: u64,
    output_tokens: u64,
    cache_read_input_tokens: Option<u64>,
    cache_creation_input_tokens: Option<u64>,
    cache_creation: Option<CacheCreation>,
    #[serde(borrow)]
    speed: Option<JsonText<'a>>,
}

#[derive(Clone, Copy, Default, Deserialize)]
struct CacheCreation {
    ephemeral_1h_input_tokens: Option<u64>,
}

impl ClaudeUsage<'_> {
    fn tokens(&self) -> Tokens {
        let written = self.cache_creation_input_tokens.unwrap_or(0);
        let lifetimes = self.cache_creation.unwrap_or_default();
        let for_an_hour = lifetimes.ephemeral_1h_input_tokens.unwrap_or(0);

        Tokens {
            input: self.input_tokens.saturating_add(written),
            cached: self.cache_read_input_tokens.unwrap_or(0),
            output: self.output_tokens,
            cache_writes: CacheWrites::split(written, for_an_hour),
        }
    }
}
