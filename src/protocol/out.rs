//! What comes out of an adapter.

use serde_json::{Value, json};

use crate::model::*;

/// The start of a skipped line that is kept, to be masked and then shortened for show.
const SKIPPED_BYTES: usize = 8_192;

#[derive(Debug, Default)]
pub struct Out {
    pub events: Vec<Event>,
    /// Lines that are not frames, for the tail.
    pub noise: Vec<Vec<u8>>,
    /// Lines that could not be used: why, and how each began.
    pub skipped: Vec<(String, String)>,
    pub sends: Vec<Value>,
    /// The pauses whose answers are among `sends`.
    pub settled: Vec<Value>,
}

impl Out {
    pub(super) fn event(&mut self, body: Body) {
        self.events.push(body.into());
    }

    pub(super) fn send(&mut self, frame: Value) {
        self.sends.push(frame);
    }

    pub(super) fn settle(&mut self, token: &Value) {
        self.settled.push(token.clone());
    }

    pub(super) fn skip(&mut self, why: impl Into<String>, line: impl AsRef<str>) {
        self.skipped
            .push((why.into(), words::clip(line.as_ref(), SKIPPED_BYTES)));
    }

    /// An adapter has taken its frame apart by the time it finds a fault, so the line is added afterwards.
    pub(super) fn quote_skips_since(&mut self, count: usize, line: &str) {
        for (_, quoted) in &mut self.skipped[count..] {
            *quoted = words::clip(line, SKIPPED_BYTES);
        }
    }

    pub(super) fn message(&mut self, text: &str) {
        if !text.trim().is_empty() {
            self.event(Body::Message { text: text.into() });
        }
    }

    pub(super) fn pause(&mut self, question: Question) {
        self.event(Body::Pause(Box::new(question)));
    }

    pub(super) fn withdraw(&mut self, token: &Value) {
        self.event(Body::PauseClosed {
            resume_token: token.clone(),
        });
    }

    pub(super) fn step_started(&mut self, tool: &str, input: &Value) {
        self.event(Body::StepStarted(Step {
            tool: tool.into(),
            input: input.clone(),
            ..Step::default()
        }));
    }

    pub(super) fn step(&mut self, tool: &str, input: Value, output: impl Into<Value>, ok: bool) {
        self.event(Body::Step(Step {
            tool: tool.into(),
            input,
            output: output.into(),
            ok: Some(ok),
        }));
    }

    pub(super) fn dollars(&mut self, amount: Amount) {
        self.event(Body::Spend(Spent {
            amount,
            unit: "usd".into(),
            tokens: None,
        }));
    }

    pub(super) fn tokens(&mut self, tokens: Tokens) {
        if tokens.total() > 0 {
            self.event(Body::Spend(Spent {
                amount: Amount::count(tokens.total()),
                unit: "tokens".into(),
                tokens: Some(tokens),
            }));
        }
    }

    pub(super) fn model_error(&mut self, text: String, status: Option<u64>) {
        self.event(Body::ModelError {
            fault: fault_of(status, &text),
            text,
        });
    }

    pub(super) fn result(&mut self, outcome: Outcome) {
        self.event(Body::Result(Box::new(outcome)));
    }

    /// Keeps and shows a frame that we do not know.
    pub(super) fn unknown(&mut self, kind: &str, frame: &Value) {
        if kind.is_empty() {
            return self.noise.push(frame.to_string().into());
        }
        let kind = kind.replace(FACT_PREFIX, "dogwatch_");
        let extra = Object::from_iter([("frame".to_owned(), frame.clone())]);
        self.events.push(Event {
            extra,
            ..Body::Other { kind }.into()
        });
    }

    /// Refuses a JSON-RPC request that we do not know, so that the agent does not wait on it.
    pub(super) fn unsupported(&mut self, request: &Value) {
        let method = request["method"].as_str().unwrap_or("request");
        let error =
            json!({"code": -32601, "message": format!("dogwatch does not support {method}")});
        let mut reply = json!({"id": request["id"], "error": error});
        if let Some(version) = request.get("jsonrpc") {
            reply["jsonrpc"] = version.clone();
        }
        self.send(reply);
        self.unknown(&format!("unsupported {method}"), request);
    }
}

pub(super) fn success(text: &str) -> Outcome {
    let summary = Some(words::line(text, SKIPPED_BYTES)).filter(|line| !line.is_empty());
    Outcome {
        ok: true,
        output: if text.is_empty() {
            Value::Null
        } else {
            text.into()
        },
        summary,
        ..Outcome::default()
    }
}

pub(super) fn failure(text: &str, status: Option<u64>) -> Outcome {
    Outcome {
        ok: false,
        summary: Some(text.into()),
        fault: fault_of(status, text),
        ..Outcome::default()
    }
}

pub(super) fn interrupted() -> Outcome {
    Outcome {
        fault: Some(Fault::Interrupted),
        ..failure("interrupted", None)
    }
}

/// Tokens from a protocol whose input count includes the cached ones.
pub(super) fn inclusive_tokens(input: u64, cached: u64, output: u64) -> Tokens {
    Tokens {
        input: input.saturating_sub(cached),
        cached,
        output,
    }
}

/// By the HTTP status where the protocol gives one, else by the words of its error.
fn fault_of(status: Option<u64>, text: &str) -> Option<Fault> {
    const LIMITS: &[&str] = &[
        "usage limit",
        "rate limit",
        "rate_limit",
        "hit your limit",
        "limit reached",
        "too many requests",
        "quota",
    ];
    const LOGINS: &[&str] = &[
        "not logged in",
        "/login",
        "unauthorized",
        "authenticat",
        "api key",
        "api_key",
        "api-key",
    ];
    let text = text.to_lowercase();
    let says = |code: &str, phrases: &[&str]| {
        text.split(|c: char| !c.is_ascii_alphanumeric())
            .any(|word| word == code)
            || phrases.iter().any(|it| text.contains(it))
    };
    match status {
        Some(429) => Some(Fault::RateLimit),
        Some(401 | 403) => Some(Fault::Auth),
        _ if says("429", LIMITS) => Some(Fault::RateLimit),
        _ if says("401", LOGINS) => Some(Fault::Auth),
        _ => None,
    }
}
