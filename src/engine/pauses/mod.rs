//! A pause's life: announced and stored before anything waits on it, answered once, and never
//! resumed by default.

mod answer;
mod choices;
mod mail;
mod new_pause;
mod register;
mod risk;
mod schema;

use std::sync::Arc;

use serde_json::Value;

use self::mail::Mail;
pub use self::new_pause::NewPause;
use self::new_pause::{asks_the_same, new_row};
use self::register::Register;
use super::effect::{Effect, Order};
use super::gates::{self, GateQuestion, Holds, Occasion};
use super::input::Delivery;
use super::jump::Jump;
use super::outbox::{Change, Outbox};
use super::refusal::{AnswerRefusal, PauseLimit, Receipt};
use super::troubles::StoreFault;
use crate::model::{
    AgentName, Answer, Body, Changes, Decision, Gate, PauseId, PauseRow, PauseState, Question,
    Route, RuleId, Span, Time, limits,
};
use crate::rules::RuleAnswer;

/// How long an `ask` has to come back after the supervisor has started again.
const ASKER_RETURN: Span = Span::seconds(10);

/// One of our own gates has its answer, which is now to be acted on.
#[derive(Debug, PartialEq)]
pub struct GateAnswered {
    pub agent: AgentName,
    pub gate: Gate,
    pub decision: Decision,
}

/// Every open pause, and the latest that have closed.
///
/// A pause takes one answer, and only an operator's, or that of an operator's rule, is ever a resume.
pub struct Pauses {
    register: Register,
    mail: Mail,
}

impl Pauses {
    pub fn load(rows: Vec<PauseRow>, last_id: PauseId) -> Self {
        Self {
            register: Register::load(rows, last_id),
            mail: Mail::default(),
        }
    }

    pub fn get(&self, id: PauseId) -> Option<&PauseRow> {
        self.register.get(id)
    }

    /// Those that are open and the latest to close, oldest first.
    pub fn all(&self) -> impl Iterator<Item = &PauseRow> {
        self.register.all()
    }

    /// Those that wait for an answer, oldest first.
    pub fn open(&self) -> impl Iterator<Item = &PauseRow> {
        let pending = self.register.pending();

        pending.filter(|pause| pause.state == PauseState::Open)
    }

    /// The agent's that are open, or answered and not yet delivered. Oldest first.
    pub fn pending_of(&self, agent: &str) -> impl Iterator<Item = &PauseRow> {
        self.register.pending_of(agent)
    }

    pub fn last_id(&self) -> PauseId {
        self.register.last_id()
    }

    /// Whether the agent has a pause open.
    pub fn is_waiting(&self, agent: &str) -> bool {
        self.register.open_count(agent) > 0
    }

    /// Whether a pause is open whose answer would go this way.
    pub fn is_open_on(&self, route: &Route) -> bool {
        self.open().any(|pause| pause.route == *route)
    }

    /// What the pauses ask whose answers have yet to go this way.
    pub fn questions_on(&self, route: &Route) -> Vec<Question> {
        let own = self.register.pending().filter(|it| it.route == *route);

        own.map(|pause| pause.question.clone()).collect()
    }

    /// Whether its source has not repeated it since a disconnection, so it may no longer wait.
    pub fn is_unconfirmed(&self, id: PauseId) -> bool {
        self.register.is_unconfirmed(id)
    }

    /// Whether a gate keeps the agent from starting anything.
    pub fn is_at_gate(&self, agent: &AgentName) -> bool {
        self.register
            .pending_of(agent)
            .any(|pause| matches!(held_by(pause), Some(Holds::NextRun | Holds::PresentRun)))
    }

    /// Whether a gate keeps the agent's run frozen.
    ///
    /// A resume thaws it only once that is stored. A cancel does at once, so that the agent can
    /// still be asked to end its turn.
    pub fn is_frozen_at_gate(&self, agent: &AgentName) -> bool {
        self.register.pending_of(agent).any(|pause| {
            let is_cancelled = pause.answer.as_ref().is_some_and(|it| !it.resumes());

            held_by(pause) == Some(Holds::PresentRun) && !is_cancelled
        })
    }

    /// When the next pause expires, or the next asker is given up.
    pub fn deadline(&self) -> Option<Time> {
        let expiry = self.register.expiries().next();

        expiry
            .into_iter()
            .chain(self.register.next_asker_due())
            .min()
    }

    /// Announces a pause. Nothing here waits for its answer.
    ///
    /// One that is announced again keeps its id, unless what it asks has changed. One that would go
    /// over a bound is cancelled at once, so that its agent does not wait for ever.
    pub fn announce(&mut self, mut new: NewPause, out: &mut Outbox) -> Result<PauseId, PauseLimit> {
        // One that is too large is cancelled below, whatever it asks.
        if register::size(&new.question) <= limits::PAUSE {
            new.question.risky |= risk::is_risky(&new.question);
        }
        new.question.shrink();

        if let Some(twin) = self.twin_of(&new) {
            let id = twin.id;

            if asks_the_same(&twin.question, &new.question) {
                self.register.confirm(id);
                return Ok(id);
            }

            let why = "the agent changed its request";
            self.close(id, PauseState::Withdrawn, why, out);
        }

        if let Err(limit) = self.register.check_room(&new.agent, &new.question) {
            let order = Order::Expire {
                token: new.question.resume_token,
                cancel: cancel_because(limit.why_cancelled()),
            };
            self.mail.send(&new.route, order, out);

            return Err(limit);
        }

        let id = self.last_id().next();
        tracing::info!(pause = %id, agent = %new.agent, "a pause opened");
        out.announce(Change::PauseOpened(id));
        out.wake(&new.agent);
        self.register.insert(new_row(id, new));

        Ok(id)
    }

    /// The pending pause that has the same agent, route and resume token.
    fn twin_of(&self, new: &NewPause) -> Option<&PauseRow> {
        self.register.pending_of(&new.agent).find(|pause| {
            pause.question.resume_token == new.question.resume_token && pause.route == new.route
        })
    }

    /// Raises a pause of dogwatch's own, unless the agent is at that gate already.
    pub fn raise(
        &mut self,
        agent: &AgentName,
        asked: GateQuestion,
        timeout: Option<Span>,
        out: &mut Outbox,
    ) {
        let route = Route::Gate(asked.gate().clone());
        if self.register.pending_of(agent).any(|it| it.route == route) {
            return;
        }

        let question = asked.into_question(out.mask());
        let event = Body::Pause(Box::new(question.clone())).into();
        let new = NewPause {
            agent: agent.clone(),
            question,
            route,
            is_editable: false,
            timeout,
            at: out.now(),
        };

        match self.announce(new, out) {
            Ok(_) => out.event(agent, Arc::new(event), out.now()),
            Err(limit) => tracing::warn!(%agent, %limit, "a gate could not be raised"),
        }
    }

    /// Records the first answer to a pause, and sends it on. Every later one is refused.
    pub fn answer(
        &mut self,
        typed_id: &str,
        answer: Answer,
        by: &str,
        store_fault: Option<&StoreFault>,
        out: &mut Outbox,
    ) -> Result<Receipt, AnswerRefusal> {
        let pause = self.answerable(typed_id)?.clone();

        if let Some(fault) = store_fault
            && answer.resumes()
        {
            return Err(AnswerRefusal::StoreFailing(fault.error.clone()));
        }

        let answer = answer::check(&pause, answer, out.mask())?;
        let decision = answer.decision;

        self.register.set_answer(pause.id, answer.clone(), by, out);
        self.register
            .move_to(pause.id, PauseState::Answered, None, out);
        out.require_durable_commit();

        let order = Order::Answer {
            pause: pause.id,
            token: pause.question.resume_token,
            answer,
        };
        let sending = self.mail.send(&pause.route, order, out);

        Ok(Receipt::Answered {
            pause: pause.id,
            agent: pause.agent,
            decision,
            sending,
        })
    }

    /// Gives a pause the answer of the standing rules, and returns whose it is.
    pub fn answer_by_rule(
        &mut self,
        id: PauseId,
        ruled: &RuleAnswer,
        by: &str,
        store_fault: Option<&StoreFault>,
        out: &mut Outbox,
    ) -> Option<AgentName> {
        let answer = match ruled.decision {
            Decision::Resume => Answer::plain(Decision::Resume),
            Decision::Cancel => {
                cancel_because(format!("The operator's standing {by} declines this call."))
            }
        };

        self.register.set_rule(id, ruled.rules.first().copied());
        let answered = self.answer(&id.to_string(), answer, by, store_fault, out);

        if answered.is_err() {
            self.register.set_rule(id, None);
            return None;
        }

        Some(self.get(id)?.agent.clone())
    }

    /// The pause that the operator means, if it can take an answer.
    fn answerable(&self, typed_id: &str) -> Result<&PauseRow, AnswerRefusal> {
        let id = match typed_id.parse::<PauseId>() {
            Ok(id) if (PauseId::new(1)..=self.last_id()).contains(&id) => id,
            Ok(_) | Err(_) => return Err(AnswerRefusal::NoSuchPause(typed_id.to_owned())),
        };

        let pause = self.get(id).ok_or(AnswerRefusal::ClosedLongAgo(id))?;

        if pause.state != PauseState::Open {
            return Err(AnswerRefusal::NotOpen(id));
        }
        if pause.route == Route::Nowhere {
            return Err(AnswerRefusal::NoWayBack(id));
        }

        Ok(pause)
    }

    /// Records what became of an answer. A gate opens only here, once its answer is stored.
    pub fn record_delivery(
        &mut self,
        id: PauseId,
        delivery: Delivery,
        out: &mut Outbox,
    ) -> Option<GateAnswered> {
        if self.get(id)?.state != PauseState::Answered {
            return None;
        }

        match delivery {
            Delivery::Written => {
                self.move_to(id, PauseState::Delivered, None, out);
                self.gate_answer(id)
            }
            Delivery::Failed(why) => {
                tracing::warn!(pause = %id, "an answer could not be delivered");
                self.move_to(id, PauseState::Lost, Some(why), out);
                None
            }
            Delivery::Unstored => {
                let why = "a resume could not be stored, so it was not sent";
                self.register.reopen(id, why, out);
                self.mail.discard_answer(id);
                None
            }
        }
    }

    fn gate_answer(&self, id: PauseId) -> Option<GateAnswered> {
        let pause = self.get(id)?;

        Some(GateAnswered {
            agent: pause.agent.clone(),
            gate: gate_of(pause)?.clone(),
            decision: pause.answer.as_ref()?.decision,
        })
    }

    /// Gives up the askers that did not come back, and cancels the pauses that are past their time.
    /// Returns the gates among those.
    pub fn expire(&mut self, out: &mut Outbox) -> Vec<GateAnswered> {
        let now = out.now();

        for id in self.register.take_overdue_askers(now) {
            let state = match self.get(id) {
                Some(pause) if pause.state == PauseState::Open => PauseState::Withdrawn,
                Some(_) | None => PauseState::Lost,
            };
            self.close(id, state, "the asker did not come back", out);
        }

        let overdue = self.register.expiries().due(now);
        let overdue: Vec<PauseRow> = overdue.filter_map(|id| self.get(*id).cloned()).collect();

        overdue
            .into_iter()
            .filter_map(|pause| self.expire_one(pause, out))
            .collect()
    }

    fn expire_one(&mut self, pause: PauseRow, out: &mut Outbox) -> Option<GateAnswered> {
        let cancel = cancel_because("Nobody answered in time.".to_owned());

        self.register
            .set_answer(pause.id, cancel.clone(), "dogwatch", out);
        self.close(
            pause.id,
            PauseState::Expired,
            "nobody answered in time",
            out,
        );

        if gate_of(&pause).is_none() {
            let token = pause.question.resume_token;
            self.mail
                .send(&pause.route, Order::Expire { token, cancel }, out);
        }

        self.gate_answer(pause.id)
    }

    /// Closes the pause that the agent says it no longer waits on.
    pub fn withdraw(&mut self, agent: &AgentName, token: &Value, out: &mut Outbox) {
        let is_meant = |pause: &PauseRow| {
            pause.agent == *agent
                && pause.question.resume_token == *token
                && gate_of(pause).is_none()
        };

        let why = "the agent no longer waits";
        self.close_where(is_meant, PauseState::Withdrawn, why, out);
    }

    /// Closes the open pauses whose answers can no longer go this way.
    ///
    /// An answer that is on its way is left to its delivery, which knows whether it was written.
    pub fn lose_route(&mut self, route: &Route, why: &str, out: &mut Outbox) {
        let is_meant = |pause: &PauseRow| pause.route == *route && pause.state == PauseState::Open;

        self.close_where(is_meant, PauseState::Lost, why, out);
    }

    /// Closes those of the agent's gates that the occasion leaves with nothing to decide.
    pub fn close_gates(&mut self, agent: &AgentName, occasion: &Occasion, out: &mut Outbox) {
        let is_moot = |gate: &Gate| gates::spec(gate).closed_by.contains(occasion);
        let is_meant =
            |pause: &PauseRow| pause.agent == *agent && gate_of(pause).is_some_and(is_moot);

        self.close_where(is_meant, occasion.state(), occasion.why(), out);
    }

    /// Closes every pause of an agent that is no longer on show.
    pub fn lose_all_of(&mut self, agent: &AgentName, why: &str, out: &mut Outbox) {
        let is_meant = |pause: &PauseRow| pause.agent == *agent;

        self.close_where(is_meant, PauseState::Lost, why, out);
    }

    /// Finds the pause that an asker raised before. If it has closed since, the asker is told.
    pub fn asker_returned(&mut self, key: &str, out: &mut Outbox) -> Option<PauseId> {
        let route = Route::Asker(key.to_owned());
        let pause = self.all().find(|pause| pause.route == route)?;
        let id = pause.id;

        if pause.state != PauseState::Open {
            let key = key.to_owned();
            out.effect(Effect::Closed { key, pause: id });
        }

        self.register.confirm(id);
        Some(id)
    }

    pub fn asker_left(&mut self, key: &str, out: &mut Outbox) {
        let route = Route::Asker(key.to_owned());
        let is_meant = |pause: &PauseRow| pause.route == route && pause.state == PauseState::Open;

        self.close_where(is_meant, PauseState::Withdrawn, "the asker has gone", out);
    }

    /// Sends the answers that waited for the agent's subscription.
    pub fn connected(&mut self, agent: &AgentName, out: &mut Outbox) {
        self.mail.connected(agent, out);
    }

    /// Holds back the agent's answers, and doubts its pauses until it repeats them.
    pub fn disconnected(&mut self, agent: &AgentName) {
        self.mail.disconnected(agent);

        let route = Route::Subscription(agent.clone());
        for id in self.register.pending_ids(|pause| pause.route == route) {
            self.register.doubt(id);
        }
    }

    /// Opens again, at shutdown, the pauses whose answers still wait for a connection.
    pub fn recall_answers(&mut self, out: &mut Outbox) {
        for id in self.mail.recall() {
            let why = "its answer was never sent: the agent stayed disconnected";
            self.register.reopen(id, why, out);
        }
    }

    /// Decides what becomes of each pause that the last supervisor left. No answer is sent again.
    pub fn recover(&mut self, out: &mut Outbox) {
        let left: Vec<PauseRow> = self.register.pending().cloned().collect();

        for pause in left {
            if let Some(why) = why_lost_at_restart(&pause) {
                self.close(pause.id, PauseState::Lost, why, out);
            } else if let Route::Asker(_) = pause.route {
                self.register
                    .expect_asker(pause.id, out.now() + ASKER_RETURN);
            } else if let Route::Subscription(_) = pause.route {
                self.register.doubt(pause.id);
            }
        }
    }

    /// The agent's oldest pending pause with this resume token.
    pub fn find_by_token(&self, agent: &AgentName, token: &Value) -> Option<PauseId> {
        let mut pending = self.register.pending_of(agent);
        let pause = pending.find(|pause| pause.question.resume_token == *token)?;

        Some(pause.id)
    }

    /// Takes a log's word for how a pause was answered.
    pub fn replay_answer(
        &mut self,
        id: PauseId,
        answer: Answer,
        by: &str,
        rule: Option<RuleId>,
        out: &mut Outbox,
    ) {
        self.register.set_rule(id, rule);
        self.register.set_answer(id, answer, by, out);
    }

    /// Takes a log's word for a pause's new state.
    pub fn replay_move(
        &mut self,
        id: PauseId,
        state: PauseState,
        why: Option<String>,
        out: &mut Outbox,
    ) {
        self.move_to(id, state, why, out);
    }

    fn close_where(
        &mut self,
        is_meant: impl Fn(&PauseRow) -> bool,
        state: PauseState,
        why: &str,
        out: &mut Outbox,
    ) {
        for id in self.register.pending_ids(is_meant) {
            self.close(id, state, why, out);
        }
    }

    /// Ends a pause in `state`, for this reason.
    fn close(&mut self, id: PauseId, state: PauseState, why: &str, out: &mut Outbox) {
        self.move_to(id, state, Some(why.to_owned()), out);
    }

    /// Moves a pause on, and drops its answer if that still waits for a connection.
    fn move_to(&mut self, id: PauseId, state: PauseState, why: Option<String>, out: &mut Outbox) {
        self.register.move_to(id, state, why, out);
        self.mail.discard_answer(id);
    }

    pub fn follow_clock(&mut self, jump: Jump) {
        self.register.follow_clock(jump);
    }

    /// Whether a pause has changed, which someone may be waiting to see.
    pub fn has_changes(&self) -> bool {
        self.register.has_changes()
    }

    pub fn mark_all_changed(&mut self) {
        self.register.mark_all_changed();
    }

    pub fn save(&mut self, changes: &mut Changes) {
        self.register.save(changes);
    }
}

fn gate_of(pause: &PauseRow) -> Option<&Gate> {
    let Route::Gate(gate) = &pause.route else {
        return None;
    };

    Some(gate)
}

/// What waits on a pause, if it is a gate.
fn held_by(pause: &PauseRow) -> Option<Holds> {
    gate_of(pause).map(|gate| gates::spec(gate).holds)
}

fn cancel_because(note: String) -> Answer {
    Answer {
        note: Some(note),
        ..Answer::plain(Decision::Cancel)
    }
}

/// Why a pause did not outlive its supervisor, if it did not.
fn why_lost_at_restart(pause: &PauseRow) -> Option<&'static str> {
    // An asker comes back for its answer.
    let is_asked = matches!(pause.route, Route::Asker(_));
    if pause.state == PauseState::Answered && !is_asked {
        return Some("the supervisor ended before it knew whether the answer was written");
    }

    match &pause.route {
        Route::Process(_) => Some("its process ended with the supervisor"),
        Route::Daemon => Some("the supervisor ended; it is shown again if it still waits"),
        Route::Gate(gate) => gates::spec(gate).lost_at_restart,
        Route::Asker(_) | Route::Subscription(_) | Route::Nowhere => None,
    }
}
