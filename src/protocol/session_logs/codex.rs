//! Codex's replies. Newer versions write a record for each, and older ones only running totals.

use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use super::identity::{LogIdentity, folder, session_id};
use super::record::{BadRecord, JsonText, LatestModel, parse_record, reply_time};
use super::reply::{ModelReply, ReplyId, Speed};
use crate::model::{CacheWrites, Tokens, packed};

#[derive(Default)]
pub struct CodexReplies {
    model: LatestModel,
    speed: Speed,
    /// The ordinal before which a sub-agent's records are copies of its parent's.
    own_history_start: u64,
    /// The running total, as `token_count` last gave it.
    total: CodexUsage,
    /// Once a reply has had a record of its own, each `token_count` only repeats one.
    has_usage_records: bool,
}

impl CodexReplies {
    pub fn read(
        &mut self,
        text: &str,
        identity: &mut LogIdentity,
    ) -> Result<Option<ModelReply>, BadRecord> {
        let record: CodexRecord = parse_record(text)?;
        let payload = &record.payload;

        let counted = match (&*record.kind, payload.kind.as_deref()) {
            ("token_usage_record", _) => Some(self.read_usage_record(payload, text)?),
            ("event_msg", Some("token_count")) => self.read_token_count(payload, identity),
            _ => {
                self.read_context(&record, identity);

                None
            }
        };

        let Some((id, usage)) = counted else {
            return Ok(None);
        };

        if record.ordinal.is_some_and(|it| it < self.own_history_start) {
            return Ok(None);
        }

        let at = reply_time(record.timestamp.as_deref())?;

        Ok(Some(ModelReply {
            speed: self.speed,
            ..ModelReply::new(id, at, self.model.get(), usage.tokens())
        }))
    }

    fn read_usage_record(
        &mut self,
        payload: &CodexPayload,
        text: &str,
    ) -> Result<(ReplyId, CodexUsage), BadRecord> {
        let usage = *payload.usage.as_deref().ok_or(BadRecord::UnknownFormat)?;
        let name = payload.response_id.as_deref().unwrap_or(text);

        self.has_usage_records = true;
        self.model.set(payload.model.as_deref());

        Ok((ReplyId::of(name.as_bytes()), usage))
    }

    /// A fork repeats these with new times, so a reply is known only by its counts and its family.
    fn read_token_count(
        &mut self,
        payload: &CodexPayload,
        identity: &LogIdentity,
    ) -> Option<(ReplyId, CodexUsage)> {
        let info = payload.info.as_ref()?;
        if self.has_usage_records || info.total_token_usage == self.total {
            return None;
        }

        self.total = info.total_token_usage;

        let counts = [self.total.to_bytes(), info.last_token_usage.to_bytes()];
        let name = counts.as_flattened().as_flattened();
        let founder = identity.earliest_ancestor.as_ref();

        let id = match founder.or(identity.session.as_ref()) {
            Some(founder) => ReplyId::in_family(founder, name),
            None => ReplyId::of(name),
        };

        Some((id, info.last_token_usage))
    }

    /// Takes note of what a record says of the replies that follow it.
    fn read_context(&mut self, record: &CodexRecord, identity: &mut LogIdentity) {
        let payload = &record.payload;

        match &*record.kind {
            "session_meta" if identity.session.is_none() => {
                *identity = payload.identity();
                self.own_history_start = payload.subagent_history_start_ordinal.unwrap_or(0);
            }
            "session_meta" => payload.follow_ancestry(identity),
            "turn_context" => self.model.set(payload.model.as_deref()),
            _ => {}
        }

        if let Some(settings) = &payload.thread_settings {
            self.model.set(settings.model.as_deref());
            self.speed = Speed::named(settings.service_tier.as_deref());
        }
    }
}

#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
struct CodexRecord<'a> {
    #[serde(rename = "type")]
    kind: JsonText<'a>,
    timestamp: Option<JsonText<'a>>,
    ordinal: Option<u64>,
    payload: CodexPayload<'a>,
}

/// The fields that we read, of every kind of record. Large ones are boxed, as it is often moved.
#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
struct CodexPayload<'a> {
    #[serde(rename = "type")]
    kind: Option<JsonText<'a>>,

    id: Option<JsonText<'a>>,
    cwd: Option<JsonText<'a>>,
    source: Option<&'a RawValue>,
    forked_from_id: Option<JsonText<'a>>,
    parent_thread_id: Option<JsonText<'a>>,
    subagent_history_start_ordinal: Option<u64>,

    model: Option<JsonText<'a>>,
    thread_settings: Option<Box<ThreadSettings<'a>>>,

    response_id: Option<JsonText<'a>>,
    usage: Option<Box<CodexUsage>>,
    info: Option<Box<TokenInfo>>,
}

impl CodexPayload<'_> {
    /// Reads a log's first `session_meta`.
    fn identity(&self) -> LogIdentity {
        let source = self.source.and_then(|it| packed::parse(it.get()).ok());
        let sub_agent = &source.unwrap_or(Value::Null)["subagent"];

        let spawned_by = sub_agent["thread_spawn"]["parent_thread_id"].as_str();
        let forked_from = self.forked_from_id.as_deref();
        let parent = self.parent_thread_id.as_deref().or(spawned_by);

        LogIdentity {
            session: session_id(self.id.as_deref()),
            cwd: folder(self.cwd.as_deref()),
            parent: session_id(parent.or(forked_from)),
            is_sub_agent: !sub_agent.is_null(),
            earliest_ancestor: session_id(forked_from),
        }
    }

    /// Reads a later `session_meta`, which a fork has copied from an ancestor.
    fn follow_ancestry(&self, identity: &mut LogIdentity) {
        if self.id.as_deref() == identity.earliest_ancestor.as_deref()
            && let Some(earlier) = session_id(self.forked_from_id.as_deref())
        {
            identity.earliest_ancestor = Some(earlier);
        }
    }
}

#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
struct ThreadSettings<'a> {
    model: Option<JsonText<'a>>,
    service_tier: Option<JsonText<'a>>,
}

#[derive(Deserialize)]
struct TokenInfo {
    total_token_usage: CodexUsage,
    last_token_usage: CodexUsage,
}

/// Counts in which the input includes what was cached, and the output includes reasoning.
#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
struct CodexUsage {
    input_tokens: u64,
    output_tokens: u64,
    cached_input_tokens: Option<u64>,
    cache_write_input_tokens: Option<u64>,
    reasoning_output_tokens: Option<u64>,
}

impl CodexUsage {
    fn tokens(self) -> Tokens {
        let cached = self.cached_input_tokens.unwrap_or(0);
        let input = self.input_tokens.saturating_sub(cached);
        let written = self.cache_write_input_tokens.unwrap_or(0).min(input);

        Tokens {
            input,
            cached,
            output: self.output_tokens,
            cache_writes: CacheWrites::split(written, 0),
        }
    }

    fn to_bytes(self) -> [[u8; 8]; 4] {
        let counts = [
            self.input_tokens,
            self.output_tokens,
            self.cached_input_tokens.unwrap_or(0),
            self.reasoning_output_tokens.unwrap_or(0),
        ];

        counts.map(u64::to_le_bytes)
    }
}
