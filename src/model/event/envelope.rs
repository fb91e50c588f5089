//! An event: its body, and the fields that every type may have.

use chrono::SecondsFormat;
use serde::Serialize;

use super::body::Body;
use super::finding::FindingText;
use crate::model::aliases::{Object, Time};
use crate::model::fact::Fact;
use crate::model::ids::ThreadId;
use crate::model::packed;
use crate::model::visitor::TextVisitor;

/// The field of an event's `extra` that holds a `ts` which does not name a moment by itself.
pub const WRITTEN_TS: &str = "written_ts";

/// The field of an event's `extra` that holds an `agent` by which it was not routed.
pub const WRITTEN_AGENT: &str = "written_agent";

/// The field of an event's `extra` which says that its message quotes what the agent was told.
const IS_PROMPT: &str = "is_prompt";

/// What such a message begins with.
const QUOTE_MARK: &str = "> ";

/// Most lines of the log fit in this, so that writing one takes one allocation.
const USUAL_LINE_BYTES: usize = 256;

/// One thing that an agent said.
#[derive(Clone, Debug, PartialEq)]
pub struct Event {
    /// The agent that it names, for a source that carries several.
    pub agent: Option<String>,
    /// When it happened, by the agent's clock. One with no zone waits in `extra` for a `WallClock`.
    pub ts: Option<Time>,
    /// An event that comes again with the same id counts once.
    pub event_id: Option<String>,
    /// The sub-agent whose event it is. `None` is the main agent.
    pub thread: Option<ThreadId>,
    pub body: Body,
    /// Fields that mean nothing to us, kept for the log.
    pub extra: Object,
    /// The text of a scanner's finding that holds a secret, as it was before masking.
    pub unmasked: Option<Box<FindingText>>,
}

/// The fields of a line of the log, in their order.
#[derive(Serialize)]
struct LogLineFields<'a> {
    ts: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    agent: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    event_id: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    thread: Option<&'a str>,
    #[serde(flatten)]
    body: &'a Body,
    #[serde(flatten)]
    extra: packed::Whole<'a, Object>,
}

impl Event {
    /// Returns an event of a type that is not ours, whose only field is a `message`.
    pub fn with_message(kind: &str, message: String) -> Self {
        let mut event = Self::from(Body::Other { kind: kind.into() });
        event.extra.insert("message".into(), message.into());

        event
    }

    /// Returns a message that quotes a prompt which the agent had from elsewhere.
    pub fn quoting_prompt(prompt: &str) -> Self {
        let mut event = Self::from(Body::Message {
            text: format!("{QUOTE_MARK}{prompt}"),
        });
        event.extra.insert(IS_PROMPT.into(), true.into());

        event
    }

    /// Returns the prompt that it quotes, if it is such a message.
    pub fn quoted_prompt(&self) -> Option<&str> {
        let Body::Message { text } = &self.body else {
            return None;
        };
        if *self.extra.get(IS_PROMPT)? != true {
            return None;
        }

        Some(text.strip_prefix(QUOTE_MARK).unwrap_or(text))
    }

    /// Returns whether it gives no time of its own, with a zone or without.
    pub fn is_undated(&self) -> bool {
        self.ts.is_none() && !self.extra.contains_key(WRITTEN_TS)
    }

    /// Returns the event as one line of the log, under this agent and time in place of its own.
    pub fn to_json(&self, agent: Option<&str>, ts: Time) -> String {
        let line = LogLineFields {
            ts: ts.to_rfc3339_opts(SecondsFormat::AutoSi, true),
            agent,
            event_id: self.event_id.as_deref(),
            thread: self.thread.as_deref(),
            body: &self.body,
            extra: packed::Whole(&self.extra),
        };

        // Neither step can fail: every key is a string, and serde_json writes UTF-8.
        let mut json = Vec::with_capacity(USUAL_LINE_BYTES);
        if serde_json::to_writer(&mut json, &line).is_err() {
            return String::new();
        }

        String::from_utf8(json).unwrap_or_default()
    }

    /// Packs the JSON that it carries tightly, since it is to be kept beside many others.
    pub fn shrink(&mut self) {
        packed::shrink_fields(&mut self.extra);
        self.body.shrink();
    }

    /// Visits everything that could hold a secret.
    pub fn visit(&mut self, visitor: &dyn TextVisitor) {
        visitor.optional_text(&mut self.agent);

        if let Some(id) = &mut self.event_id {
            visitor.name(id);
        }

        if let Some(thread) = &mut self.thread {
            let mut name = thread.to_string();
            visitor.name(&mut name);
            *thread = name.into();
        }

        visitor.object(&mut self.extra);
        self.body.visit(visitor);
    }

    /// Masks a scanner's event, and keeps what a finding's action will need.
    pub fn mask_scanned(&mut self, masker: &dyn TextVisitor) {
        let original = self.finding_text();

        self.visit(masker);
        self.unmasked = None;

        let Some(original) = original else {
            return;
        };

        // A finding that the scanner itself printed with a mask would otherwise seem to have lost its secret.
        let has_changed = self.finding_text().as_ref() != Some(&original);
        if has_changed || FindingText::holds_mask(&original.id, original.target.as_deref()) {
            self.unmasked = Some(Box::new(original));
        }
    }

    fn finding_text(&self) -> Option<FindingText> {
        let Body::Finding(finding) = &self.body else {
            return None;
        };

        Some(FindingText {
            id: finding.id.clone(),
            target: finding.target.clone(),
            title: finding.title.clone(),
            extra: self.extra.clone(),
        })
    }
}

impl From<Body> for Event {
    fn from(body: Body) -> Self {
        Self {
            agent: None,
            ts: None,
            event_id: None,
            thread: None,
            body,
            extra: Object::new(),
            unmasked: None,
        }
    }
}

impl From<Fact> for Event {
    fn from(fact: Fact) -> Self {
        Self::from(Body::Fact(Box::new(fact)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::event::finding::FindingUpdate;
    use crate::model::visitor::MASK;

    struct PasswordMasker;

    impl TextVisitor for PasswordMasker {
        fn text(&self, text: &mut String) {
            *text = text.replace("hunter2", MASK);
        }
    }

    /// Returns a scanner's finding with this target, after masking.
    fn scanned(target: &str) -> Event {
        let finding = FindingUpdate {
            id: "login".into(),
            target: Some(target.into()),
            ..FindingUpdate::default()
        };

        let mut event = Event::from(Body::Finding(Box::new(finding)));
        event.mask_scanned(&PasswordMasker);

        event
    }

    #[test]
    fn a_finding_with_a_secret_is_masked_and_keeps_its_text_for_its_action() {
        let event = scanned("key=hunter2");
        let shown = event.finding_text().unwrap();
        let kept = event.unmasked.unwrap();

        assert_eq!(shown.target.as_deref(), Some("key=[masked]"));
        assert_eq!(kept.target.as_deref(), Some("key=hunter2"));
    }

    #[test]
    fn a_finding_without_a_secret_keeps_no_copy() {
        assert_eq!(scanned("lessons/2.md").unmasked, None);
    }

    #[test]
    fn a_finding_that_was_printed_with_a_mask_keeps_its_text() {
        let kept = scanned("key=[masked]").unmasked.unwrap();

        assert_eq!(kept.target.as_deref(), Some("key=[masked]"));
    }
}
