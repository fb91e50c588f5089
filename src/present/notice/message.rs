//! A notice's sentence, and the JSON that has it beside the snapshot's entry.

use serde_json::{Value, json};

use crate::api::AgentEntry;
use crate::engine::{Engine, Judgement, News};
use crate::model::{AgentName, CauseCode, CheckRow, Object, PauseId, TextVisitor, Verdict, packed};
use crate::present::sessions::closing_words;
use crate::present::{agents, entries, pause_fields, pauses};
use crate::text;

/// The fields of a pause that a notifier may give back in an answer. They stay exact.
const ANSWERED_FIELDS: [&str; 3] = ["resume_token", "options", "input"];

/// Drops colours and spells out other controls, since a notifier passes a notice's words on as they are.
struct ControlSpeller;

impl TextVisitor for ControlSpeller {
    fn text(&self, words: &mut String) {
        *words = text::inert(&without_terminal_codes(words));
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
pub struct NoticeMessage {
    kind: &'static str,
    pub agent: Option<AgentName>,
    pub text: String,
    entry: Value,
}

impl NoticeMessage {
    pub fn of(news: &News, engine: &Engine) -> Self {
        match news {
            News::Pause(id) => about_pause(*id, engine),
            News::Verdict {
                agent,
                verdict,
                causes,
                new_causes,
            } => {
                let judgement = Judgement {
                    verdict: *verdict,
                    causes: causes.clone(),
                    has_come_to_rest: false,
                };
                about_verdict(agent, &judgement, new_causes, engine)
            }
            News::YourTurn(name) => about_turn(name, engine),
            News::Check(check) => about_check(check),
        }
    }

    /// Returns it as one line of JSON, which counts the notices that are `folded` into it.
    pub fn into_json(self, folded: usize) -> String {
        let mut payload = json!({
            "type": self.kind,
            "agent": self.agent,
            "text": self.text,
        });

        if let Value::Object(fields) = self.entry {
            for (key, value) in fields {
                payload[key] = value;
            }
        }

        if folded > 0 {
            payload["text"] = format!("{} {}", self.text, folded_words(folded)).into();
            payload["folded"] = folded.into();
        }

        for (name, value) in payload.as_object_mut().into_iter().flatten() {
            if !ANSWERED_FIELDS.contains(&name.as_str()) {
                ControlSpeller.field(name, value);
            }
        }

        format!("{}\n", text::inert_json(&packed::text(&payload)))
    }
}

pub fn folded_words(folded: usize) -> String {
    format!("(and {folded} more; see `dogwatch status`)")
}

/// Drops what only a terminal needs: colours, and the carriage return before a line's end.
pub fn without_terminal_codes(words: &str) -> String {
    text::without_colours(&words.replace("\r\n", "\n"))
}

fn about_pause(id: PauseId, engine: &Engine) -> NoticeMessage {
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

    NoticeMessage {
        kind: "pause",
        agent: pause.as_ref().map(|pause| pause.agent.clone()),
        text,
        entry: packed::value_of(&pause),
    }
}

fn about_verdict(
    name: &AgentName,
    judgement: &Judgement,
    new_causes: &[CauseCode],
    engine: &Engine,
) -> NoticeMessage {
    let verdict = judgement.verdict;
    let agent = engine.roster().get(name);
    let entry = agent.map(|agent| agents::entry_judged(agent, judgement, engine));

    let reason = if new_causes.is_empty() {
        entry.as_ref().and_then(|entry| reason_for(entry, engine))
    } else {
        let causes = judgement.causes.iter();
        let new = causes.filter(|cause| new_causes.contains(&cause.code));

        Some(Vec::from_iter(new.map(entries::cause_sentence)).join(" "))
    };

    let text = match reason {
        Some(reason) => format!("{name} is {verdict}: {reason}"),
        None => format!("{name} is {verdict}"),
    };

    NoticeMessage {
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

fn about_turn(name: &AgentName, engine: &Engine) -> NoticeMessage {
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

    NoticeMessage {
        kind: "your_turn",
        agent: Some(name.clone()),
        text,
        entry: json!(entry),
    }
}

fn about_check(check: &CheckRow) -> NoticeMessage {
    let name = &check.name;
    let ok = check.ok;
    let detail = check.detail.as_deref();

    let text = if ok == Some(true) {
        format!("check {name} passes again")
    } else {
        format!("check {name} fails: {}", detail.unwrap_or_default())
    };

    NoticeMessage {
        kind: "check",
        agent: None,
        text,
        entry: json!({"name": name, "ok": ok, "detail": detail}),
    }
}
