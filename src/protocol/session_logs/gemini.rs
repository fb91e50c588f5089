//! Gemini CLI's replies. It writes a message again, whole, at each change.

use serde::Deserialize;

use super::identity::{LogIdentity, session_id};
use super::record::{BadRecord, JsonText, LatestModel, parse_record, reply_time};
use super::reply::{ModelReply, ReplyId};
use crate::model::Tokens;
use crate::protocol::tokens::InclusiveTokens;

#[derive(Default)]
pub struct GeminiReplies {
    model: LatestModel,
}

impl GeminiReplies {
    pub fn read(
        &mut self,
        text: &str,
        identity: &mut LogIdentity,
    ) -> Result<Option<ModelReply>, BadRecord> {
        let record: GeminiRecord = parse_record(text)?;

        if identity.session.is_none() {
            identity.session = session_id(record.session_id.as_deref());
            identity.is_sub_agent = record.kind.as_deref() == Some("subagent");
        }

        let Some(usage) = record.tokens else {
            return Ok(None);
        };

        let at = reply_time(record.timestamp.as_deref())?;
        let name = record.id.as_deref().unwrap_or(text);
        let id = ReplyId::of(name.as_bytes());

        self.model.set(record.model.as_deref());
        let model = self.model.get();

        Ok(Some(ModelReply::new(id, at, model, usage.tokens())))
    }
}

/// The header, a message or an edit.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
struct GeminiRecord<'a> {
    session_id: Option<JsonText<'a>>,
    kind: Option<JsonText<'a>>,

    id: Option<JsonText<'a>>,
    timestamp: Option<JsonText<'a>>,
    model: Option<JsonText<'a>>,
    tokens: Option<GeminiUsage>,
}

/// Counts in which `input` includes `cached`, and `output` leaves out `thoughts`.
#[derive(Deserialize)]
struct GeminiUsage {
    input: u64,
    output: u64,
    cached: Option<u64>,
    thoughts: Option<u64>,
}

impl GeminiUsage {
    fn tokens(&self) -> Tokens {
        Tokens::from(InclusiveTokens {
            input: self.input,
            cached: self.cached.unwrap_or(0),
            output: self.output.saturating_add(self.thoughts.unwrap_or(0)),
        })
    }
}
