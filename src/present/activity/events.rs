//! The headline of what an agent said.

use serde_json::json;

use super::facts;
use super::headline::{Headline, or_empty};
use crate::api::Tone;
use crate::model::{
    Body, Event, FindingUpdate, Outcome, Question, Reading, ToolAction, ToolServer,
    ToolServerState, lenient, packed, words,
};

/// Returns None for an event that is no news.
pub fn headline(event: &Event) -> Option<Headline> {
    let headline = match &event.body {
        Body::ModelError(error) => Headline::new(Tone::Bad, "error", &[&error.text]),
        Body::ToolServer(server) => return of_tool_server(server),
        Body::Pause(question) => of_pause(question),
        Body::Metric(reading) => of_reading(reading),
        Body::Finding(finding) => of_finding(finding),
        Body::Result(outcome) => of_result(outcome),
        Body::Other { kind } => of_unknown(kind, event),
        Body::Fact(fact) => return facts::headline(fact),
        Body::Step(_)
        | Body::StepStarted(_)
        | Body::Message { .. }
        | Body::AgentPlan { .. }
        | Body::Spend(_)
        | Body::PauseClosed { .. }
        | Body::Budget(_)
        | Body::Stderr { .. }
        | Body::AgentSession { .. }
        | Body::Heartbeat => return None,
    };

    Some(headline)
}

/// A server that is up is no news.
fn of_tool_server(server: &ToolServer) -> Option<Headline> {
    if server.state == ToolServerState::Up {
        return None;
    }

    let mut text = format!("MCP server {} did not start", server.name);
    if let Some(why) = &server.why {
        text = format!("{text}: {why}");
    }

    Some(Headline::new(Tone::Bad, "error", &[&text]))
}

fn of_pause(question: &Question) -> Headline {
    let asked = question.message.as_deref().or(question.reason.as_deref());

    // A diff or a plan says nothing on one line. The entry's parts have it.
    let call = question.tool_call.as_deref();
    let is_long =
        call.is_some_and(|call| call.is_plan() || matches!(call.action, ToolAction::Edit { .. }));
    let detail = if is_long {
        ""
    } else {
        or_empty(&question.detail)
    };

    let pieces = [asked.unwrap_or_default(), detail];

    Headline::new(Tone::Ask, "pause", &pieces)
}

fn of_reading(reading: &Reading) -> Headline {
    let amount = match reading.add {
        Some(change) => words::signed(change),
        None => reading.value.map(|it| it.to_string()).unwrap_or_default(),
    };

    Headline::new(Tone::Plain, "metric", &[&reading.name, &amount])
}

fn of_finding(finding: &FindingUpdate) -> Headline {
    let state = finding.state.map_or("", |state| state.as_str());
    let pieces = [&finding.id, state, or_empty(&finding.title)];

    Headline::new(Tone::Quiet, "finding", &pieces)
}

fn of_result(outcome: &Outcome) -> Headline {
    let tone = if outcome.ok { Tone::Good } else { Tone::Bad };

    let said = match &outcome.summary {
        Some(summary) => summary.clone(),
        None => lenient::prose(&outcome.output),
    };

    let mut denied = String::new();
    if !outcome.denied.is_empty() {
        denied = format!("(not allowed: {})", json!(outcome.denied));
    }

    Headline::new(tone, "result", &[&said, &denied])
}

/// An event of a type that we do not know, with all its fields.
fn of_unknown(kind: &str, event: &Event) -> Headline {
    let fields = packed::fields(&event.extra);
    let fields: Vec<String> = fields
        .map(|(key, value)| format!("{key}={}", packed::text(&value)))
        .collect();

    Headline::new(Tone::Quiet, "event", &[kind, &fields.join(" ")])
}
