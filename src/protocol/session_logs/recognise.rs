//! Tells which program wrote a session's log, from how it begins.

use std::fmt;

use serde::de::{IgnoredAny, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};

use crate::protocol::sessions::SessionStore;
use crate::text::BYTE_ORDER_MARK;

/// Kinds of record that, with a `sessionId`, are Claude Code's. On its stdio the field is `session_id`.
const CLAUDE_KINDS: &[&str] = &[
    "user",
    "assistant",
    "ai-title",
    "api-request-route",
    "custom-title",
    "last-prompt",
    "mode",
    "permission-mode",
    "queue-operation",
];

const CODEX_KINDS: &[&str] = &["session_meta", "turn_context", "response_item", "event_msg"];

/// Returns the program that wrote a log which begins so. The last line may be cut.
///
/// What the programs print on stdio is not such a log, and nor is a log of dogwatch's events.
pub fn recognise_session_log(start: &[u8]) -> Option<SessionStore> {
    let start = start
        .strip_prefix(BYTE_ORDER_MARK.as_bytes())
        .unwrap_or(start);

    // Gemini CLI's old document spreads its first fields over many lines.
    if Outline::of(start).store() == Some(SessionStore::Gemini) {
        return Some(SessionStore::Gemini);
    }

    let mut outlines = start.split(|byte| *byte == b'\n').map(Outline::of);
    let store = outlines.find_map(|outline| outline.store())?;

    // `pi --mode json` prints the log's header, and then events.
    if store == SessionStore::Pi && outlines.any(|outline| outline.kind == "agent_start") {
        return None;
    }

    Some(store)
}

/// The fields that tell one program's records from another's.
#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(field_identifier, rename_all = "camelCase")]
enum TellingField {
    Type,
    Id,
    Cwd,
    Timestamp,
    SessionId,
    ParentUuid,
    IsSidechain,
    LeafUuid,
    Payload,
    StartTime,
    ProjectHash,
    Agent,
    Ts,
    #[serde(other)]
    Other,
}

/// A record's `type` and the names of its fields, as far as it can be read.
#[derive(Default)]
struct Outline {
    kind: String,
    fields: Vec<TellingField>,
}

impl Outline {
    fn of(record: &[u8]) -> Self {
        let mut outline = Self::default();

        // A record that is cut or broken has still shown the fields before that point.
        let _ = serde_json::Deserializer::from_slice(record).deserialize_map(&mut outline);

        outline
    }

    fn store(&self) -> Option<SessionStore> {
        if self.is_our_event() {
            None
        } else if self.is_claudes() {
            Some(SessionStore::Claude)
        } else if self.is_codexs() {
            Some(SessionStore::Codex)
        } else if self.is_geminis_header() {
            Some(SessionStore::Gemini)
        } else if self.is_pis_header() {
            Some(SessionStore::Pi)
        } else {
            None
        }
    }

    /// An event has whatever type and fields its agent gave it.
    fn is_our_event(&self) -> bool {
        self.has(TellingField::Agent) && self.has(TellingField::Ts)
    }

    fn is_claudes(&self) -> bool {
        match self.kind.as_str() {
            "file-history-snapshot" => true,
            "summary" => self.has(TellingField::LeafUuid),
            kind if CLAUDE_KINDS.contains(&kind) && self.has(TellingField::SessionId) => true,
            _ => self.has(TellingField::ParentUuid) && self.has(TellingField::IsSidechain),
        }
    }

    fn is_codexs(&self) -> bool {
        CODEX_KINDS.contains(&self.kind.as_str()) && self.has(TellingField::Payload)
    }

    fn is_geminis_header(&self) -> bool {
        self.kind.is_empty()
            && self.has(TellingField::SessionId)
            && (self.has(TellingField::StartTime) || self.has(TellingField::ProjectHash))
    }

    fn is_pis_header(&self) -> bool {
        self.kind == "session"
            && self.has(TellingField::Id)
            && self.has(TellingField::Timestamp)
            && self.has(TellingField::Cwd)
    }

    fn has(&self, field: TellingField) -> bool {
        self.fields.contains(&field)
    }
}

impl<'de> Visitor<'de> for &mut Outline {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        while let Some(field) = map.next_key()? {
            if !self.has(field) {
                self.fields.push(field);
            }

            if field == TellingField::Type {
                self.kind = map.next_value()?;
            } else {
                map.next_value::<IgnoredAny>()?;
            }
        }

        Ok(())
    }
}
