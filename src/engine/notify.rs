//! `[notify]`: once for each change, one at a time, and never a storm.

use std::collections::VecDeque;

use serde_json::{Value, json};

use super::process::Process;
use super::world::World;
use super::{Engine, Exit, Launch, Purpose};
use crate::api::*;
use crate::model::*;

/// At most this many are sent in a minute. What has piled up by the last of them is folded into it.
const PER_MINUTE: usize = 10;

#[derive(Clone, PartialEq)]
enum Notice {
    Pause(PauseId),
    Verdict(AgentName),
    /// One that bears on no agent, and so changes no verdict.
    Check(String),
}

#[derive(Default)]
pub struct Notices {
    queue: VecDeque<Notice>,
    sent: VecDeque<Time>,
    sending: bool,
}

impl Notices {
    pub fn pause_opened(&mut self, id: PauseId) {
        if self.queue.len() < limits::OPEN_PAUSES {
            self.queue.push_back(Notice::Pause(id));
        }
    }

    /// The verdict is read when its turn comes, so one that has flipped back is never sent.
    pub fn verdict_changed(&mut self, agent: &AgentName) {
        let notice = Notice::Verdict(agent.clone());
        if !self.queue.contains(&notice) {
            self.queue.push_back(notice);
        }
    }

    pub fn check_changed(&mut self, name: &str) {
        let notice = Notice::Check(name.into());
        if !self.queue.contains(&notice) {
            self.queue.push_back(notice);
        }
    }

    pub fn deadline(&self, now: Time) -> Option<Time> {
        let oldest = self
            .sent
            .front()
            .filter(|_| self.sent.len() >= PER_MINUTE && !self.queue.is_empty() && !self.sending);
        oldest.map(|at| now.min(*at) + Span::minutes(1))
    }
}

/// A fault, the recovery from one, and the end of the work. Busy and idle alternate all day, and a pause has its
/// own notice.
fn is_news(told: Option<Verdict>, verdict: Verdict) -> bool {
    let is_recovery = told.is_some_and(Verdict::is_fault) && verdict > Verdict::Spinning;
    told != Some(verdict) && (verdict.is_fault() || verdict == Verdict::Done || is_recovery)
}

impl Engine {
    pub(super) fn send_notices(&mut self) {
        let Some(task) = self
            .world
            .config
            .notify
            .clone()
            .filter(|_| self.world.acts())
        else {
            return self.world.notices.queue.clear();
        };
        let now = self.world.now;
        self.world
            .notices
            .sent
            .retain(|at| *at <= now && *at + Span::minutes(1) > now);
        if self.world.notices.sending || self.world.notices.sent.len() >= PER_MINUTE {
            return;
        }
        let Some(mut payload) = self.next_notice() else {
            return;
        };
        if self.world.notices.sent.len() + 1 == PER_MINUTE {
            let more = std::iter::from_fn(|| self.next_notice()).count();
            if more > 0 {
                payload["text"] = format!(
                    "{} (and {more} more; see `dogwatch status`)",
                    lenient::prose(&payload["text"])
                )
                .into();
                payload["folded"] = more.into();
            }
        }
        self.world.notices.sent.push_back(now);
        self.world.notices.sending = true;
        self.world.launch(
            None,
            Launch {
                input: Some(format!("{payload}\n")),
                ..Launch::new(Purpose::Notify, "notify", task)
            },
        );
    }

    fn next_notice(&mut self) -> Option<Value> {
        while let Some(notice) = self.world.notices.queue.pop_front() {
            let payload = match notice {
                Notice::Pause(id) => self.pause_notice(id),
                Notice::Verdict(name) => self.verdict_notice(&name),
                Notice::Check(name) => self.check_notice(&name),
            };
            if payload.is_some() {
                return payload;
            }
        }
        None
    }

    fn pause_notice(&self, id: PauseId) -> Option<Value> {
        let pause = self.pause(id).filter(PauseEntry::is_open)?;
        Some(payload(
            "pause",
            &pause.agent,
            format!("{} is waiting: {}", pause.agent, pause.headline()),
            json!(pause),
        ))
    }

    fn check_notice(&self, name: &str) -> Option<Value> {
        let CheckRow { ok, detail, .. } = self.world.checks.rows.get(name)?;
        let how = if *ok == Some(true) {
            "passes again".into()
        } else {
            format!("fails: {}", detail.as_ref()?)
        };
        Some(json!({
            "type": "check",
            "agent": null,
            "text": format!("check {name} {how}"),
            "name": name,
            "ok": ok,
            "detail": detail,
        }))
    }

    fn verdict_notice(&mut self, name: &str) -> Option<Value> {
        let agent = self.agents.get_mut(name)?;
        let (told, verdict) = (agent.row.notified, agent.judgement.verdict);
        if verdict > Verdict::Held {
            agent.row.edit().notified = Some(verdict);
            self.world.unsaved.insert(agent.name.clone());
        }
        let entry = is_news(told, verdict).then(|| agent.entry(&self.world))?;
        let cause = entry
            .causes
            .first()
            .filter(|_| verdict.is_fault())
            .map(Cause::sentence)
            .or(Some(entry.doing.clone())
                .filter(|doing| verdict == Verdict::Done && !doing.is_empty()))
            .map_or(String::new(), |why| format!(": {why}"));
        Some(payload(
            "verdict",
            name,
            format!("{name} is {verdict}{cause}"),
            json!(entry),
        ))
    }
}

/// The fields of the snapshot's entry stand beside the notice's own.
fn payload(kind: &str, agent: &str, text: String, entry: Value) -> Value {
    let mut payload = json!({"type": kind, "agent": agent, "text": text});
    for (key, value) in entry.as_object().into_iter().flatten() {
        payload[key] = value.clone();
    }
    payload
}

impl World {
    /// A notifier or report command that fails is shown, and holds up nothing.
    pub fn messenger_ended(&mut self, process: &Process, exit: &Exit) {
        let topic = if process.purpose == Purpose::Notify {
            WarningTopic::Notify
        } else {
            WarningTopic::ReportCommand
        };
        self.notices.sending &= process.purpose != Purpose::Notify;
        let has_failed = !process.succeeded(exit) && self.acts();
        self.warn(
            topic,
            has_failed.then(|| format!("{topic} {}", process.epitaph(exit))),
        );
    }
}
