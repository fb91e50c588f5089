//! Pi's replies. It writes each once, with its own dollars, and a fork copies them unchanged.

use serde::Deserialize;

use super::identity::{LogIdentity, folder, session_id};
use super::record::{BadRecord, JsonText, LatestModel, own_dollars, parse_record, reply_time};
use super::reply::{ModelReply, ReplyId};
use crate::model::{CacheWrites, SessionId, Time, Tokens};

#[derive(Default)]
pub struct PiReplies {
    model: LatestModel,
}

impl PiReplies {
    pub fn read(
        &mut self,
        text: &str,
        identity: &mut LogIdentity,
    ) -> Result<Option<ModelReply>, BadRecord> {
        let entry: PiEntry = parse_record(text)?;

        if &*entry.kind == "session" && identity.session.is_none() {
            *identity = entry.identity();
        }

        // An entry that names no model, such as a compaction, used the session's.
        self.model.set(entry.model_name());

        let Some(usage) = entry.usage()? else {
            return Ok(None);
        };

        let at = reply_time(entry.timestamp.as_deref())?;
        let tokens = usage.tokens();
        let id = entry.reply_id(at, tokens);

        Ok(Some(ModelReply {
            dollars: own_dollars(usage.cost.as_ref().and_then(|cost| cost.total)),
            ..ModelReply::new(id, at, self.model.get(), tokens)
        }))
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
struct PiEntry<'a> {
    #[serde(rename = "type")]
    kind: JsonText<'a>,
    id: Option<JsonText<'a>>,
    timestamp: Option<JsonText<'a>>,

    cwd: Option<JsonText<'a>>,
    parent_session: Option<JsonText<'a>>,

    model: Option<JsonText<'a>>,
    model_id: Option<JsonText<'a>>,
    message: Option<PiMessage<'a>>,
    usage: Option<PiLoggedUsage>,
}

impl PiEntry<'_> {
    fn identity(&self) -> LogIdentity {
        LogIdentity {
            session: session_id(self.id.as_deref()),
            cwd: folder(self.cwd.as_deref()),
            parent: self.parent_session.as_deref().and_then(session_at),
            ..LogIdentity::default()
        }
    }

    fn model_name(&self) -> Option<&str> {
        match &self.message {
            Some(message) => message.model.as_deref(),
            None => self.model.as_deref().or(self.model_id.as_deref()),
        }
    }

    fn usage(&self) -> Result<Option<&PiLoggedUsage>, BadRecord> {
        let Some(message) = &self.message else {
            return Ok(self.usage.as_ref());
        };

        if message.usage.is_none() && message.role.as_deref() == Some("assistant") {
            return Err(BadRecord::UnknownFormat);
        }

        Ok(message.usage.as_ref())
    }

    /// An entry's id is too short to be unique without its time, and the oldest entries have none.
    fn reply_id(&self, at: Time, tokens: Tokens) -> ReplyId {
        let time = at.timestamp_millis();

        let name = match self.id.as_deref() {
            Some(id) => format!("{time} {id}"),
            None => format!("{time} {} {}", tokens.total(), tokens.output),
        };

        ReplyId::of(name.as_bytes())
    }
}

/// Returns the session whose log is at a path that ends in `TIME_ID.jsonl`.
fn session_at(path: &str) -> Option<SessionId> {
    let name = path.rsplit('/').next()?.trim_end_matches(".jsonl");
    let id = name.split_once('_').map_or(name, |(_, id)| id);

    session_id(Some(id))
}

#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
struct PiMessage<'a> {
    role: Option<JsonText<'a>>,
    model: Option<JsonText<'a>>,
    usage: Option<PiLoggedUsage>,
}

/// Counts in which `input` includes nothing that was read from a cache or written to one.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct PiLoggedUsage {
    input: u64,
    output: u64,
    cache_read: Option<u64>,
    cache_write: Option<u64>,
    cost: Option<PiCost>,
}

#[derive(Deserialize)]
struct PiCost {
    total: Option<f64>,
}

impl PiLoggedUsage {
    fn tokens(&self) -> Tokens {
        let written = self.cache_write.unwrap_or(0);

        Tokens {
            input: self.input.saturating_add(written),
            cached: self.cache_read.unwrap_or(0),
            output: self.output,
            cache_writes: CacheWrites::split(written, 0),
        }
    }
}
