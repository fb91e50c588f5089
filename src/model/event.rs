//! What agents say, in the native vocabulary that every adapter translates into.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Amount, Fact, FindingState, Object, Spend, Time, named};

#[derive(Clone, Debug, PartialEq)]
pub struct Event {
    pub agent: Option<String>,
    pub ts: Option<Time>,
    pub event_id: Option<String>,
    pub body: Body,
    /// Fields that mean nothing to us, kept for the log.
    pub extra: Object,
    /// For a scanner's finding that holds a secret.
    pub unmasked: Option<Box<FindingText>>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Body {
    Pause(Box<Question>),
    PauseClosed {
        resume_token: Value,
    },
    StepStarted(Step),
    Step(Step),
    Message {
        text: String,
    },
    Metric(Reading),
    Finding(Box<FindingUpdate>),
    Spend(Spent),
    Budget(BudgetUpdate),
    Stderr {
        text: String,
        #[serde(skip_serializing_if = "Option::is_none")]
        source: Option<String>,
    },
    /// The model refused a request, and the agent is trying again.
    ModelError {
        text: String,
        #[serde(skip_serializing_if = "Option::is_none")]
        fault: Option<Fault>,
    },
    Result(Box<Outcome>),
    Heartbeat,
    #[serde(untagged)]
    Fact(Box<Fact>),
    #[serde(untagged)]
    Other {
        #[serde(rename = "type")]
        kind: String,
    },
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// Declares a struct whose fields are left out of JSON while they hold their default.
macro_rules! sparse {
    ($(#[$meta:meta])* $name:ident {
        $($(#[$each:meta])* $field:ident: $type:ty,)* ; $($(#[$also:meta])* $optional:ident: $kind:ty,)*
    }) => {
        $(#[$meta])*
        #[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
        #[serde(default)]
        pub struct $name {
            $($(#[$each])* pub $field: $type,)*
            $($(#[$also])* #[serde(skip_serializing_if = "is_default")] pub $optional: $kind,)*
        }
    };
}

sparse! {
    /// What a pause asks.
    Question {
        resume_token: Value,
        ;
        reason: Option<String>,
        message: Option<String>,
        detail: Option<String>,
        input: Option<Value>,
        options: Vec<String>,
        risky: bool,
        expires_in: Option<Amount>,
        /// The agent's own deadline, where it gives a time and not a span.
        expires_at: Option<Time>,
        /// A bare resume would say nothing: it takes an option, a note or edited input.
        needs_answer: bool,
        /// A JSON Schema that the input must fit.
        schema: Option<Value>,
        /// The call that it asks leave for. The log leaves it out.
        #[serde(skip)]
        tool_call: Option<Box<super::ToolCall>>,
    }
}

sparse! {
    Step {
        tool: String,
        ;
        input: Value,
        output: Value,
        ok: Option<bool>,
    }
}

sparse! {
    Reading {
        name: String,
        ;
        value: Option<Amount>,
        add: Option<Amount>,
        goal: Option<Amount>,
        better: Option<Better>,
    }
}

/// What a finding's action is told of it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct FindingText {
    pub id: String,
    pub target: Option<String>,
    pub title: Option<String>,
    pub extra: Object,
}

sparse! {
    FindingUpdate {
        id: String,
        ;
        action: Option<String>,
        target: Option<String>,
        title: Option<String>,
        priority: Option<Amount>,
        cost: Option<Cost>,
        budget: Option<String>,
        moves: Option<String>,
        state: Option<FindingState>,
    }
}

sparse! {
    Spent {
        amount: Amount,
        unit: String,
        ;
        tokens: Option<Tokens>,
    }
}

sparse! {
    BudgetUpdate {
        name: String,
        limit: Amount,
        ;
        used: Option<Amount>,
        unit: Option<String>,
        window: Option<String>,
        resets_at: Option<Time>,
    }
}

sparse! {
    Outcome {
        ok: bool,
        ;
        summary: Option<String>,
        output: Value,
        retry_after: Option<Amount>,
        fault: Option<Fault>,
        resets_at: Option<Time>,
        /// Tools that were refused without the operator being asked.
        denied: Vec<String>,
    }
}

/// Token counts, in which `input` never includes `cached`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Tokens {
    pub input: u64,
    pub cached: u64,
    pub output: u64,
}

impl Tokens {
    pub fn total(self) -> u64 {
        self.input
            .saturating_add(self.cached)
            .saturating_add(self.output)
    }

    /// Adds each count to its like, stopping at the largest number.
    pub fn saturating_add(self, other: Self) -> Self {
        self.zip(other, u64::saturating_add)
    }

    /// Takes each count from its like, stopping at zero.
    pub fn saturating_sub(self, other: Self) -> Self {
        self.zip(other, u64::saturating_sub)
    }

    // SHIM: for adapters that do not use the two above.
    pub fn zip(self, other: Self, join: fn(u64, u64) -> u64) -> Self {
        Self {
            input: join(self.input, other.input),
            cached: join(self.cached, other.cached),
            output: join(self.output, other.output),
        }
    }
}

/// A cost by unit, or a bare number in the unit of whichever budget it is held against.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Cost {
    Bare(Amount),
    ByUnit(Spend),
}

impl Cost {
    pub fn in_unit(&self, unit: &str) -> Option<Amount> {
        match self {
            Self::Bare(amount) => Some(*amount),
            Self::ByUnit(spend) => spend.get(unit).copied(),
        }
    }
}

named! {
    #[derive(Default, schemars::JsonSchema)]
    Better { #[default] Up = "up", Down = "down" }
}

impl Better {
    /// A change, signed so that more is better.
    pub fn gain(self, change: Amount) -> Amount {
        if self == Self::Up { change } else { -change }
    }
}

named! {
    /// Why a turn did not succeed, where the protocol says.
    Fault { Auth = "auth", RateLimit = "rate_limit", Budget = "budget", Interrupted = "interrupted" }
}

named! {
    Decision { Resume = "resume", Cancel = "cancel" }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Answer {
    pub decision: Decision,
    pub note: Option<String>,
    pub option: Option<String>,
    pub input: Option<Value>,
}

impl Answer {
    pub fn plain(decision: Decision) -> Self {
        Self {
            decision,
            note: None,
            option: None,
            input: None,
        }
    }

    pub fn resumes(&self) -> bool {
        self.decision == Decision::Resume
    }
}

impl From<Body> for Event {
    fn from(body: Body) -> Self {
        Self {
            agent: None,
            ts: None,
            event_id: None,
            body,
            extra: Object::new(),
            unmasked: None,
        }
    }
}

impl From<Fact> for Event {
    fn from(fact: Fact) -> Self {
        Body::Fact(Box::new(fact)).into()
    }
}

impl Question {
    /// A resume token is an address, and is left alone.
    pub fn visit(&mut self, visitor: &dyn TextVisitor) {
        for text in [&mut self.reason, &mut self.message, &mut self.detail]
            .into_iter()
            .flatten()
        {
            visitor.text(text);
        }
        for option in &mut self.options {
            visitor.name(option);
        }
        for input in self.input.iter_mut().chain(&mut self.schema) {
            visitor.value(input);
        }
        if let Some(call) = &mut self.tool_call {
            call.visit(visitor);
        }
    }
}

impl Event {
    /// The event as one line of the log.
    pub fn to_json(&self, agent: Option<&str>, ts: Time) -> String {
        #[derive(Serialize)]
        struct Line<'a> {
            ts: String,
            #[serde(skip_serializing_if = "Option::is_none")]
            agent: Option<&'a str>,
            #[serde(skip_serializing_if = "Option::is_none")]
            event_id: Option<&'a str>,
            #[serde(flatten)]
            body: &'a Body,
            #[serde(flatten)]
            extra: &'a Object,
        }
        let ts = ts.to_rfc3339_opts(chrono::SecondsFormat::AutoSi, true);
        let line = Line {
            ts,
            agent,
            event_id: self.event_id.as_deref(),
            body: &self.body,
            extra: &self.extra,
        };
        let mut json = Vec::with_capacity(256);
        serde_json::to_writer(&mut json, &line)
            .ok()
            .and_then(|()| String::from_utf8(json).ok())
            .unwrap_or_default()
    }

    /// Masks a scanner's event, and keeps what a finding's action will need.
    pub fn mask_scanned(&mut self, masker: &dyn TextVisitor) {
        let text = self.finding_text();
        self.visit(masker);
        let is_masked = text != self.finding_text();
        self.unmasked = text
            .filter(|it| is_masked || holds_mask(&it.id, &it.target))
            .map(Box::new);
    }

    fn finding_text(&self) -> Option<FindingText> {
        let Body::Finding(finding) = &self.body else {
            return None;
        };
        let FindingUpdate {
            id, target, title, ..
        } = (**finding).clone();
        Some(FindingText {
            id,
            target,
            title,
            extra: self.extra.clone(),
        })
    }

    /// Visits everything that could hold a secret.
    pub fn visit(&mut self, visitor: &dyn TextVisitor) {
        let texts = |texts: &mut [Option<&mut String>]| {
            texts.iter_mut().flatten().for_each(|it| visitor.text(it))
        };
        texts(&mut [self.agent.as_mut()]);
        if let Some(id) = &mut self.event_id {
            visitor.name(id);
        }
        visitor.object(&mut self.extra);
        match &mut self.body {
            Body::Pause(it) => it.visit(visitor),
            Body::StepStarted(it) | Body::Step(it) => {
                visitor.text(&mut it.tool);
                visitor.value(&mut it.input);
                visitor.value(&mut it.output);
            }
            Body::Message { text } | Body::ModelError { text, .. } | Body::Other { kind: text } => {
                visitor.text(text);
            }
            Body::Metric(it) => visitor.name(&mut it.name),
            Body::Finding(it) => {
                visitor.name(&mut it.id);
                texts(&mut [it.action.as_mut(), it.target.as_mut(), it.title.as_mut()]);
                texts(&mut [it.budget.as_mut(), it.moves.as_mut()]);
            }
            Body::Spend(it) => visitor.text(&mut it.unit),
            Body::Budget(it) => {
                texts(&mut [Some(&mut it.name), it.unit.as_mut(), it.window.as_mut()])
            }
            Body::Stderr { text, source } => texts(&mut [Some(text), source.as_mut()]),
            Body::Result(it) => {
                texts(&mut [it.summary.as_mut()]);
                visitor.value(&mut it.output);
                for tool in &mut it.denied {
                    visitor.text(tool);
                }
            }
            Body::PauseClosed { .. } | Body::Heartbeat | Body::Fact(_) => {}
        }
    }
}

/// What stands in place of a secret.
pub const MASK: &str = "[masked]";

/// Whether a finding with this id and target cannot be acted on as it is shown.
pub fn holds_mask(id: &str, target: &Option<String>) -> bool {
    id.contains(MASK) || target.as_ref().is_some_and(|target| target.contains(MASK))
}

/// Rewrites the text inside an event.
pub trait TextVisitor: Send + Sync {
    fn text(&self, text: &mut String);

    /// Text that tells things apart, and must still do so afterwards.
    fn name(&self, name: &mut String) {
        self.text(name);
    }

    fn value(&self, value: &mut Value) {
        match value {
            Value::String(text) => self.text(text),
            Value::Array(items) => items.iter_mut().for_each(|item| self.value(item)),
            Value::Object(object) => self.object(object),
            _ => {}
        }
    }

    fn object(&self, object: &mut Object) {
        for value in object.values_mut() {
            self.value(value);
        }
    }
}
