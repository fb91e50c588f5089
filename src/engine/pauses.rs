//! A pause's life: announced and stored before anything waits on it, answered once, and never resumed by default.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::agent::Agent;
use super::ingest::Channel;
use super::table::Table;
use super::world::World;
use super::{Delivery, Effect, Engine, Link, Order, risk};
use crate::model::*;

/// How long an `ask` has to come back after the supervisor has started again.
const ASKER_RETURN: Span = Span::seconds(10);

#[derive(Default)]
pub struct Pauses {
    pub rows: Table<PauseId, PauseRow>,
    /// Those that are open or answered, with their size in bytes.
    live: BTreeMap<PauseId, usize>,
    /// How many of each agent's are open.
    waiting: BTreeMap<String, usize>,
    /// Those that their source has not repeated since a disconnection.
    pub unconfirmed: BTreeSet<PauseId>,
    /// Those whose protocol cannot carry edited input.
    uneditable: BTreeSet<PauseId>,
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
            *self.waiting.entry(row.agent.clone()).or_default() += 1;
        }
        self.rows.load(row.id, row);
    }

    /// Open, or answered and not yet delivered. Oldest first.
    pub fn unsettled(&self) -> impl Iterator<Item = &PauseRow> {
        self.live.keys().filter_map(|id| self.rows.get(id))
    }

    pub fn open(&self) -> impl Iterator<Item = &PauseRow> {
        self.unsettled().filter(|pause| pause.state == PauseState::Open)
    }

    pub fn is_waiting(&self, agent: &str) -> bool {
        self.waiting.get(agent).is_some_and(|count| *count > 0)
    }

    pub fn deadline(&self) -> Option<Time> {
        self.open().filter_map(|pause| pause.expires_at).chain(self.absent_askers.values().copied()).min()
    }

    fn ids(&self, wanted: impl Fn(&PauseRow) -> bool) -> Vec<PauseId> {
        self.unsettled().filter(|pause| wanted(pause)).map(|pause| pause.id).collect()
    }
}

fn size(question: &Question) -> usize {
    serde_json::to_string(question).map_or(0, |json| json.len())
}

/// A countdown that has moved on is not a change of content.
fn same_content(a: &Question, b: &Question) -> bool {
    let timeless = |it: &Question| Question { expires_in: None, expires_at: None, ..it.clone() };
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
            Some((id, false)) => {
                self.move_pause(id, PauseState::Withdrawn, Some("the agent changed its request".into()))
            }
            None => {}
        }
        if let Err(why) = self.room_for(&agent.name, &question) {
            let cancel = Answer { note: Some(why.clone()), ..Answer::plain(Decision::Cancel) };
            self.tell(&channel.route, Order::Expire { token: question.resume_token, cancel });
            return Err(why);
        }
        let process = channel.process.and_then(|id| self.processes.get(&id));
        let timeout = process.map_or(&agent.spec.settings, |process| &process.settings).pause_timeout;
        let spans = [question.expires_in.map(lenient::seconds), timeout].into_iter().flatten();
        let expires_at = spans.map(|span| at + span).chain(question.expires_at).min();
        let id = self.meta.last_pause + 1;
        self.meta.edit().last_pause = id;
        self.pauses.load(PauseRow {
            id,
            agent: agent.name.to_string(),
            route: channel.route.clone(),
            question,
            opened_at: at,
            expires_at,
            state: PauseState::Open,
            why: (channel.route == Route::Nowhere).then(|| "unanswerable: its source has no way back".into()),
            answer: None,
            answered_by: None,
            closed_at: None,
        });
        self.pauses.rows.edit(&id);
        self.pauses.uneditable.extend((!channel.protocol.takes_input()).then_some(id));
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
            _ if bytes > limits::PAUSE => format!("it is larger than {}", words::size(limits::PAUSE as u64)),
            limits::OPEN_PAUSES_PER_AGENT.. => {
                format!("{agent} has {} open already", limits::OPEN_PAUSES_PER_AGENT)
            }
            _ if live.len() >= limits::OPEN_PAUSES => format!("{} are open already", limits::OPEN_PAUSES),
            _ if live.values().sum::<usize>() + bytes > limits::OPEN_PAUSE_BYTES => {
                format!("open pauses already hold {}", words::size(limits::OPEN_PAUSE_BYTES as u64))
            }
            _ => return Ok(()),
        };
        Err(format!("a pause was cancelled unseen, because {over}"))
    }

    /// The one place where a pause changes state.
    fn move_pause(&mut self, id: PauseId, state: PauseState, why: Option<String>) {
        let Some(pause) = self.pauses.rows.edit(&id) else { return };
        let was_open = std::mem::replace(&mut pause.state, state) == PauseState::Open;
        let is_live = matches!(state, PauseState::Open | PauseState::Answered);
        (pause.why, pause.closed_at) = (why, (!is_live).then_some(self.now));
        let pause = pause.clone();
        let waiting = self.pauses.waiting.entry(pause.agent.clone()).or_default();
        *waiting = (*waiting + usize::from(state == PauseState::Open)).saturating_sub(was_open.into());
        if !is_live {
            self.pauses.live.remove(&id);
            self.pauses.uneditable.remove(&id);
            self.pauses
                .undelivered
                .retain(|(_, order)| !matches!(order, Order::Answer { pause, .. } if *pause == id));
            self.confirm(id);
        }
        if let (Route::Asker(key), true) = (pause.route, was_open) {
            self.effects.push(Effect::Closed { key, pause: id });
        }
        let (decision, note, option) =
            pause.answer.map_or((None, None, None), |it| (Some(it.decision), it.note, it.option));
        let (id, resume_token) = (id.to_string(), pause.question.resume_token);
        let fact = Fact::Pause {
            id,
            resume_token,
            state,
            why: pause.why,
            decision,
            note,
            option,
            by: pause.answered_by,
        };
        self.fact(Some(&pause.agent.as_str().into()), fact);
        self.touch(&pause.agent);
    }

    fn record_answer(&mut self, id: PauseId, mut answer: Answer, by: &str) {
        answer.note = answer.note.map(|note| self.masked(note));
        for (masker, input) in self.masker.iter().zip(&mut answer.input) {
            masker.value(input);
        }
        if let Some(it) = self.pauses.rows.edit(&id) {
            (it.answer, it.answered_by) = (Some(answer.clone()), Some(by.into()));
        }
    }

    /// Stores the first answer and refuses every other.
    pub fn answer_pause(&mut self, id: &str, mut answer: Answer, by: &str) -> Result<String, String> {
        let number = id.parse().ok().filter(|number| (1..=self.meta.last_pause).contains(number));
        let number =
            number.ok_or(format!("there is no pause {id}\nhelp: `dogwatch pauses` lists the open ones"))?;
        let pause = self.pauses.rows.get(&number).ok_or(format!("pause {id} closed long ago"))?;
        if pause.state != PauseState::Open {
            return Err(format!("pause {id} is not open: {}", self.pause_entry(pause).fate()));
        }
        if pause.route == Route::Nowhere {
            let help = "subscribe by WebSocket, or set `answer_url`; `dogwatch forget` drops the agent and its pauses";
            return Err(format!("pause {id} is unanswerable: its source has no way back\nhelp: {help}"));
        }
        if let Some((error, _)) = self.store_fault.as_ref().filter(|_| answer.resumes()) {
            return Err(format!("a resume must be stored first, and the store is failing: {error}"));
        }
        answer.input.take_if(|input| {
            pause.question.input.as_ref() == Some(input) && input.to_string().contains(MASK)
        });
        if answer.input.is_some() && self.pauses.uneditable.contains(&number) {
            return Err(format!(
                "{}'s protocol cannot carry edited input\nhelp: cancel with a note that says what to change",
                pause.agent
            ));
        }
        risk::check_answer(&pause.question, &answer)?;
        let (route, token, agent) =
            (pause.route.clone(), pause.question.resume_token.clone(), pause.agent.clone());
        let did = if answer.resumes() { "resumed" } else { "cancelled" };
        self.record_answer(number, answer.clone(), by);
        self.move_pause(number, PauseState::Answered, None);
        self.changes.durable = true;
        self.tell(&route, Order::Answer { pause: number, token, answer });
        let is_waiting =
            self.pauses.undelivered.iter().any(|(to, _)| route == Route::Subscription(to.clone()));
        Ok(format!(
            "{did} pause {id} of {agent}{}",
            if is_waiting { "; it is not connected, so the answer goes when it is" } else { "" }
        ))
    }

    pub fn tell(&mut self, route: &Route, order: Order) {
        match route {
            Route::Subscription(agent) if !self.pauses.connected.contains(agent) => {
                self.pauses.undelivered.push((agent.clone(), order))
            }
            // An asker is told by `Effect::Closed`.
            Route::Nowhere | Route::Asker(_) => {}
            _ => self.effects.push(Effect::Tell(route.clone(), order)),
        }
    }

    pub fn subscription_changed(&mut self, agent: &str, is_up: bool) {
        let route = Route::Subscription(agent.into());
        if is_up {
            self.pauses.connected.insert(agent.into());
            let orders = self.pauses.undelivered.extract_if(.., |(to, _)| to == agent);
            self.effects.extend(orders.map(|(_, order)| Effect::Tell(route.clone(), order)));
        } else {
            self.pauses.connected.remove(agent);
            self.pauses.unconfirmed.extend(self.pauses.ids(|pause| pause.route == route));
        }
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

    pub fn close_pauses(&mut self, wanted: impl Fn(&PauseRow) -> bool, state: PauseState, why: &str) {
        for id in self.pauses.ids(wanted) {
            self.move_pause(id, state, Some(why.into()));
        }
    }

    pub fn asker_left(&mut self, key: &str) {
        let route = Route::Asker(key.into());
        self.close_pauses(
            |it| it.route == route && it.state == PauseState::Open,
            PauseState::Withdrawn,
            "the asker has gone",
        );
    }

    /// At shutdown. An answer that waits for a connection was never written, so its pause is open again.
    pub fn recall_answers(&mut self) {
        for (_, order) in std::mem::take(&mut self.pauses.undelivered) {
            if let Order::Answer { pause, .. } = order {
                self.reopen_pause(pause, "its answer was never sent: the agent stayed disconnected");
            }
        }
    }

    fn reopen_pause(&mut self, id: PauseId, why: &str) {
        if let Some(it) = self.pauses.rows.edit(&id) {
            (it.answer, it.answered_by) = (None, None);
        }
        self.move_pause(id, PauseState::Open, Some(why.into()));
    }

    pub fn recover_pauses(&mut self) {
        for pause in self.pauses.unsettled().cloned().collect::<Vec<_>>() {
            let lost = match (&pause.route, pause.state) {
                (Route::Asker(_), _) => {
                    self.pauses.absent_askers.insert(pause.id, self.now + ASKER_RETURN);
                    continue;
                }
                (_, PauseState::Answered) => {
                    "the supervisor ended before it knew whether the answer was written"
                }
                (Route::Process(_) | Route::Gate(Gate::Time | Gate::Loop), _) => {
                    "its process ended with the supervisor"
                }
                (Route::Gate(Gate::Approval | Gate::Pin), _) => {
                    "the supervisor ended; it asks again when the run is next due"
                }
                (Route::Subscription(_), _) => {
                    self.pauses.unconfirmed.insert(pause.id);
                    continue;
                }
                (Route::Gate(Gate::Failures | Gate::CutOff(_)) | Route::Nowhere, _) => continue,
            };
            self.move_pause(pause.id, PauseState::Lost, Some(lost.into()));
        }
    }

    pub fn replay_pause(
        &mut self,
        agent: &str,
        token: &Value,
        state: PauseState,
        why: Option<String>,
        answer: Option<(Answer, String)>,
    ) {
        let Some(&id) =
            self.pauses.ids(|pause| pause.agent == agent && pause.question.resume_token == *token).first()
        else {
            return;
        };
        if let Some((answer, by)) = answer {
            self.record_answer(id, answer, &by);
        }
        self.move_pause(id, state, why);
    }
}

impl Engine {
    /// Raises a pause for a waiting script, or finds the one that it raised before.
    pub fn ask(
        &mut self,
        key: &str,
        agent: &str,
        question: Question,
        again: bool,
        now: Time,
    ) -> Result<PauseId, String> {
        self.world.now = now;
        let route = Route::Asker(key.into());
        if let Some((id, state)) =
            self.world.pauses.rows.values().find(|pause| pause.route == route).map(|it| (it.id, it.state))
        {
            self.world
                .effects
                .extend((state != PauseState::Open).then(|| Effect::Closed { key: key.into(), pause: id }));
            return Ok(self.world.confirm(id));
        }
        if again {
            return Err("the pause is no longer known to the supervisor".into());
        }
        crate::config::AgentSpec::check_name(agent)?;
        let name = self.enlist(agent, now).ok_or(format!("there are {} agents already", limits::AGENTS))?;
        self.world.log(Some(&name), &Body::Pause(Box::new(question.clone())).into(), now);
        let channel = Channel { process: None, route, protocol: Protocol::Native };
        let opened = self.with(agent, |agent, world| world.open_pause(agent, question, &channel, now));
        self.settle();
        opened.unwrap_or(Err("the agent has gone".into()))
    }

    pub(super) fn delivery(&mut self, id: PauseId, delivery: Delivery) {
        let Some(pause) =
            self.world.pauses.rows.get(&id).filter(|it| it.state == PauseState::Answered).cloned()
        else {
            return;
        };
        match delivery {
            Delivery::Written => {
                self.world.move_pause(id, PauseState::Delivered, None);
                self.pass_gate(&pause);
            }
            Delivery::Failed(why) => self.world.move_pause(id, PauseState::Lost, Some(why)),
            Delivery::Unstored => {
                self.world.reopen_pause(id, "a resume could not be stored, so it was not sent")
            }
        }
    }

    fn pass_gate(&mut self, pause: &PauseRow) {
        if let Route::Gate(gate) = &pause.route {
            let resumed = pause.answer.as_ref().is_some_and(Answer::resumes);
            self.with(&pause.agent, |agent, world| agent.gate_answered(gate, resumed, world));
        }
    }

    pub(super) fn expire_pauses(&mut self) {
        let now = self.world.now;
        let absent =
            self.world.pauses.absent_askers.extract_if(.., |_, until| *until <= now).collect::<Vec<_>>();
        for (id, _) in absent {
            let is_open = self.world.pauses.open().any(|pause| pause.id == id);
            let state = if is_open { PauseState::Withdrawn } else { PauseState::Lost };
            self.world.move_pause(id, state, Some("the asker did not come back".into()));
        }
        let expired = self.world.pauses.open().filter(|pause| pause.expires_at.is_some_and(|at| at <= now));
        for pause in expired.cloned().collect::<Vec<_>>() {
            let cancel =
                Answer { note: Some("Nobody answered in time.".into()), ..Answer::plain(Decision::Cancel) };
            self.world.record_answer(pause.id, cancel.clone(), "dogwatch");
            self.world.move_pause(pause.id, PauseState::Expired, Some("nobody answered in time".into()));
            self.pass_gate(&pause);
            if !matches!(pause.route, Route::Gate(_)) {
                self.world.tell(&pause.route, Order::Expire { token: pause.question.resume_token, cancel });
            }
        }
    }
}

impl Agent {
    /// A pause of dogwatch's own.
    pub fn raise(&self, gate: Gate, message: String, detail: String, world: &mut World) {
        let (reason, token) = match &gate {
            Gate::Approval => ("approve", None),
            Gate::Pin => ("pin", None),
            Gate::Failures => ("failures", None),
            Gate::Time => ("time", None),
            Gate::Loop => ("loop", None),
            Gate::CutOff(finding) => ("crash", Some(format!("dogwatch:crash:{finding}"))),
        };
        let route = Route::Gate(gate);
        if world.pauses.unsettled().any(|pause| *pause.agent == *self.name && pause.route == route) {
            return;
        }
        let question = Question {
            resume_token: token.unwrap_or(format!("dogwatch:{reason}")).into(),
            reason: Some(reason.into()),
            message: Some(world.masked(message)),
            detail: Some(words::clip(&world.masked(detail), limits::PAUSE / 8)),
            ..Question::default()
        };
        let event = Body::Pause(Box::new(question.clone())).into();
        let channel = Channel { process: None, route, protocol: Protocol::Text };
        if world.open_pause(self, question, &channel, world.now).is_ok() {
            world.log(Some(&self.name), &event, world.now);
        }
    }

    pub fn is_at_gate(&self, world: &World) -> bool {
        let holds_up = |route: &Route| matches!(route, Route::Gate(gate) if !matches!(gate, Gate::CutOff(_)));
        world.pauses.unsettled().any(|pause| *pause.agent == *self.name && holds_up(&pause.route))
    }

    pub fn way_back(&self) -> Option<Route> {
        let subscribed =
            self.spec.subscription().is_some_and(|it| it.has_way_back()) && self.link == Link::Up;
        subscribed.then(|| Route::Subscription(self.name.to_string()))
    }
}
