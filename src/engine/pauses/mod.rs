//! A pause's life: announced and stored before anything waits on it, answered once, and never resumed by default.

mod answers;
mod raised;
mod recovery;

use super::agent::Agent;
use super::ingest::Channel;
use super::table::Table;
use super::world::World;
use super::{Delivery, Effect, Engine, Link, Order, risk};
use crate::model::*;
use serde_json::Value;
use std::collections::{BTreeMap, BTreeSet};

#[derive(Default)]
pub struct Pauses {
    pub rows: Table<PauseId, PauseRow>,
    /// Those that are open or answered, with their size in bytes.
    live: BTreeMap<PauseId, usize>,
    /// How many of each agent's are open.
    waiting: BTreeMap<String, usize>,
    /// Those that their source has not repeated since a disconnection.
    pub unconfirmed: BTreeSet<PauseId>,
    absent_askers: BTreeMap<PauseId, Time>,
    connected: BTreeSet<String>,
    /// Answers for subscriptions that are not connected just now.
    undelivered: Vec<(String, Order)>,
}

impl Pauses {
    pub fn load(&mut self, row: PauseRow) {
        if matches!(row.state, PauseState::Open | PauseState::Answered) {
            self.live.insert(row.id, size(&row.question));
        }
        if row.state == PauseState::Open {
            *self.waiting.entry(row.agent.to_string()).or_default() += 1;
        }
        self.rows.load(row.id, row);
    }

    /// Open, or answered and not yet delivered. Oldest first.
    pub fn unsettled(&self) -> impl Iterator<Item = &PauseRow> {
        self.live.keys().filter_map(|id| self.rows.get(id))
    }

    pub fn open(&self) -> impl Iterator<Item = &PauseRow> {
        self.unsettled()
            .filter(|pause| pause.state == PauseState::Open)
    }

    pub fn is_waiting(&self, agent: &str) -> bool {
        self.waiting.get(agent).is_some_and(|count| *count > 0)
    }

    pub fn deadline(&self) -> Option<Time> {
        self.open()
            .filter_map(|pause| pause.expires_at)
            .chain(self.absent_askers.values().copied())
            .min()
    }

    fn ids(&self, wanted: impl Fn(&PauseRow) -> bool) -> Vec<PauseId> {
        self.unsettled()
            .filter(|pause| wanted(pause))
            .map(|pause| pause.id)
            .collect()
    }
}

fn size(question: &Question) -> usize {
    serde_json::to_string(question).map_or(0, |json| json.len())
}

/// A countdown that has moved on is not a change of content.
fn same_content(a: &Question, b: &Question) -> bool {
    let timeless = |it: &Question| Question {
        expires_in: None,
        expires_at: None,
        // A pause that an earlier version stored has none.
        tool_call: None,
        ..it.clone()
    };
    timeless(a) == timeless(b)
}

impl World {
    /// Announces a pause. Nothing here waits for its answer.
    pub fn open_pause(
        &mut self,
        agent: &Agent,
        mut question: Question,
        channel: &Channel,
        at: Time,
    ) -> Result<PauseId, String> {
        question.risky |= risk::looks_destructive(&question);
        let is_twin = |pause: &&PauseRow| {
            pause.question.resume_token == question.resume_token
                && *pause.agent == *agent.name
                && pause.route == channel.route
        };
        let twin = self
            .pauses
            .unsettled()
            .find(is_twin)
            .map(|twin| (twin.id, same_content(&twin.question, &question)));
        match twin {
            Some((id, true)) => return Ok(self.confirm(id)),
            Some((id, false)) => self.move_pause(
                id,
                PauseState::Withdrawn,
                Some("the agent changed its request".into()),
            ),
            None => {}
        }
        if let Err(why) = self.room_for(&agent.name, &question) {
            let cancel = Answer {
                note: Some(why.clone()),
                ..Answer::plain(Decision::Cancel)
            };
            self.tell(
                &channel.route,
                Order::Expire {
                    token: question.resume_token,
                    cancel,
                },
            );
            return Err(why);
        }
        let process = channel.process.and_then(|id| self.processes.get(&id));
        let timeout = process
            .map_or(&agent.spec.settings, |process| &process.settings)
            .pause_timeout;
        let spans = [question.expires_in.map(lenient::seconds), timeout]
            .into_iter()
            .flatten();
        let expires_at = spans.map(|span| at + span).chain(question.expires_at).min();
        let id = self.meta.last_pause.next();
        self.meta.edit().last_pause = id;
        self.pauses.load(PauseRow {
            id,
            agent: agent.name.clone(),
            route: channel.route.clone(),
            question,
            uneditable: !channel.protocol.takes_input(),
            opened_at: at,
            expires_at,
            state: PauseState::Open,
            why: (channel.route == Route::Nowhere)
                .then(|| "unanswerable: its source has no way back".into()),
            answer: None,
            answered_by: None,
            closed_at: None,
        });
        self.pauses.rows.edit(&id);
        self.notices.pause_opened(id);
        self.touch(&agent.name);
        Ok(id)
    }

    fn confirm(&mut self, id: PauseId) -> PauseId {
        self.pauses.unconfirmed.remove(&id);
        self.pauses.absent_askers.remove(&id);
        id
    }

    fn room_for(&self, agent: &str, question: &Question) -> Result<(), String> {
        let (bytes, live) = (size(question), &self.pauses.live);
        let over = match self.pauses.waiting.get(agent).copied().unwrap_or(0) {
            _ if bytes > limits::PAUSE => {
                format!("it is larger than {}", words::size(limits::PAUSE as u64))
            }
            limits::OPEN_PAUSES_PER_AGENT.. => {
                format!("{agent} has {} open already", limits::OPEN_PAUSES_PER_AGENT)
            }
            _ if live.len() >= limits::OPEN_PAUSES => {
                format!("{} are open already", limits::OPEN_PAUSES)
            }
            _ if live.values().sum::<usize>() + bytes > limits::OPEN_PAUSE_BYTES => {
                format!(
                    "open pauses already hold {}",
                    words::size(limits::OPEN_PAUSE_BYTES as u64)
                )
            }
            _ => return Ok(()),
        };
        Err(format!("a pause was cancelled unseen, because {over}"))
    }

    /// The one place where a pause changes state.
    fn move_pause(&mut self, id: PauseId, state: PauseState, why: Option<String>) {
        let Some(pause) = self.pauses.rows.edit(&id) else {
            return;
        };
        let was_open = std::mem::replace(&mut pause.state, state) == PauseState::Open;
        let is_live = matches!(state, PauseState::Open | PauseState::Answered);
        (pause.why, pause.closed_at) = (why, (!is_live).then_some(self.now));
        let pause = pause.clone();
        let waiting = self
            .pauses
            .waiting
            .entry(pause.agent.to_string())
            .or_default();
        *waiting =
            (*waiting + usize::from(state == PauseState::Open)).saturating_sub(was_open.into());
        if !is_live {
            self.pauses.live.remove(&id);
            self.pauses
                .undelivered
                .retain(|(_, order)| !matches!(order, Order::Answer { pause, .. } if *pause == id));
            self.confirm(id);
        }
        if let (Route::Asker(key), true) = (pause.route, was_open) {
            self.effects.push(Effect::Closed { key, pause: id });
        }
        let (decision, note, option, input) = pause
            .answer
            .map(|it| (Some(it.decision), it.note, it.option, it.input))
            .unwrap_or_default();
        let (id, resume_token) = (id.to_string(), pause.question.resume_token);
        let fact = Fact::Pause {
            id,
            resume_token,
            state,
            why: pause.why,
            decision,
            note,
            option,
            input,
            by: pause.answered_by,
        };
        self.fact(Some(&pause.agent.as_str().into()), fact);
        self.touch(&pause.agent);
    }

    pub fn withdraw_pause(&mut self, agent: &str, token: &Value) {
        let is_meant = |pause: &PauseRow| {
            pause.agent == agent
                && pause.question.resume_token == *token
                && !matches!(pause.route, Route::Gate(_))
        };
        self.close_pauses(is_meant, PauseState::Withdrawn, "the agent no longer waits");
    }

    /// An answer that is on its way is left to its delivery, which knows whether it was written.
    pub fn lose_pauses(&mut self, route: &Route, why: &str) {
        self.close_pauses(
            |pause| pause.route == *route && pause.state == PauseState::Open,
            PauseState::Lost,
            why,
        );
    }

    pub fn close_pauses(
        &mut self,
        wanted: impl Fn(&PauseRow) -> bool,
        state: PauseState,
        why: &str,
    ) {
        for id in self.pauses.ids(wanted) {
            self.move_pause(id, state, Some(why.into()));
        }
    }
}
