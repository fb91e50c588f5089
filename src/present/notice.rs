//! What `[notify]` is sent.

use serde_json::{Value, json};

use super::entries;
use super::sessions::closing_words;
use super::{agents, pause_fields, pauses};
use crate::api::AgentEntry;
use crate::engine::{Engine, Judgement, News, Notice};
use crate::model::{AgentName, Object, PauseId, TextVisitor, Verdict, packed};
use crate::text;

/// The fields of a pause that a notifier may give back in an answer. They stay exact.
const ANSWERED_FIELDS: [&str; 3] = ["resume_token", "options", "input"];

/// Drops colours and spells out other controls, since a notifier passes a notice's words on as they are.
struct ControlSpeller;

impl TextVisitor for ControlSpeller {
    fn text(&self, words: &mut String) {
        *words = text::inert(&text::without_colours(&words.replace("\r\n", "\n")));
    }

    /// A name's colours are spelt out too, so that two stay apart.
    fn object(&self, object: &mut Object) {
        for (name, mut value) in std::mem::take(object) {
            self.field(&name, &mut value);
            object.insert(text::inert(&name), value);
        }
    }
}

/// A notice's own fields, and the snapshot's entry for its subject.
struct Message {
    kind: &'static str,
    agent: Option<AgentName>,
    text: String,
    entry: Value,
}

/// The notice as one line of JSON.
pub fn notice(engine: &Engine, notice: &Notice) -> String {
    let message = match &notice.news {
        News::Pause(id) => about_pause(*id, engine),
        News::Verdict {
            agent,
            verdict,
            causes,
        } => {
            let judgement = Judgement {
                verdict: *verdict,
                causes: causes.clone(),
                has_come_to_rest: false,
            };
            about_verdict(agent, &judgement, engine)
        }
        News::YourTurn(name) => about_turn(name, engine),
        News::Check(name) => about_check(name, engine),
    };

    let mut payload = json!({
        "type": message.kind,
        "agent": message.agent,
        "text": message.text,
    });

    if let Value::Object(fields) = message.entry {
        for (key, value) in fields {
            payload[key] = value;
        }
    }

    if notice.folded > 0 {
        let more = format!("(and {} more; see `dogwatch status`)", notice.folded);

        payload["text"] = format!("{} {more}", message.text).into();
        payload["folded"] = notice.folded.into();
    }

    for (name, value) in payload.as_object_mut().into_iter().flatten() {
        if !ANSWERED_FIELDS.contains(&name.as_str()) {
            ControlSpeller.field(name, value);
        }
    }

    format!("{}\n", text::inert_json(&packed::text(&payload)))
}

fn about_pause(id: PauseId, engine: &Engine) -> Message {
    let pause = pauses::pause(engine, id);

    let text = match &pause {
        Some(pause) => format!(
            "{} is waiting: {}{}",
            pause.agent,
            entries::pause_headline(pause),
            pause_fields::of_own_in_brief(pause)
        ),
        None => format!("pause {id} has opened"),
    };

    Message {
        kind: "pause",
        agent: pause.as_ref().map(|pause| pause.agent.clone()),
        text,
        entry: packed::value_of(&pause),
    }
}

fn about_verdict(name: &AgentName, judgement: &Judgement, engine: &Engine) -> Message {
    let verdict = judgement.verdict;
    let agent = engine.roster().get(name);
    let entry = agent.map(|agent| agents::entry_judged(agent, judgement, engine));

    let text = match entry.as_ref().and_then(|entry| reason_for(entry, engine)) {
        Some(reason) => format!("{name} is {verdict}: {reason}"),
        None => format!("{name} is {verdict}"),
    };

    Message {
        kind: "verdict",
        agent: Some(name.clone()),
        text,
        entry: json!(entry),
    }
}

/// Why an agent needs attention, is held back, or is done.
fn reason_for(agent: &AgentEntry, engine: &Engine) -> Option<String> {
    if agent.verdict.needs_attention() || agent.verdict == Verdict::Throttled {
        agent.causes.first().map(entries::cause_sentence)
    } else if agent.verdict == Verdict::Done {
        how_it_ended(agent, engine)
    } else {
        None
    }
}

/// Why an agent is done, and what its last run said if that succeeded.
fn how_it_ended(agent: &AgentEntry, engine: &Engine) -> Option<String> {
    if engine.roster().get(&agent.name)?.lifecycle().is_stopped() {
        return Some(agent.doing.clone());
    }

    let latest = engine.runs().of_agent(&agent.name).next();
    let success = latest.filter(|run| run.ok == Some(true));

    let why = match agent.doing.as_str() {
        "" => success.map(|_| "its run succeeded")?,
        doing => doing,
    };

    match success.and_then(|run| run.summary.as_ref()) {
        Some(summary) => Some(format!("{why}. It said: {summary}")),
        None => Some(why.to_owned()),
    }
}

fn about_turn(name: &AgentName, engine: &Engine) -> Message {
    let entry = engine
        .roster()
        .get(name)
        .map(|it| agents::entry(it, engine));

    let text = match entry.as_ref().and_then(|it| it.last_message.as_deref()) {
        Some(message) => format!(
            "{name} waits for your next prompt: {}",
            closing_words(message)
        ),
        None => format!("{name} waits for your next prompt"),
    };

    Message {
        kind: "your_turn",
        agent: Some(name.clone()),
        text,
        entry: json!(entry),
    }
}

fn about_check(name: &str, engine: &Engine) -> Message {
    let check = engine.checks().get(name);
    let ok = check.and_then(|check| check.ok);
    let detail = check.and_then(|check| check.detail.as_deref());

    let text = if ok == Some(true) {
        format!("check {name} passes again")
    } else {
        format!("check {name} fails: {}", detail.unwrap_or_default())
    };

    Message {
        kind: "check",
        agent: None,
        text,
        entry: json!({"name": name, "ok": ok, "detail": detail}),
    }
}
