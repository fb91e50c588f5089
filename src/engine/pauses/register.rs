//! The rows of the pauses, and the counts that are kept in step with them.

use std::collections::{BTreeMap, BTreeSet};
use std::mem;

use crate::engine::by_agent::ByAgent;
use crate::engine::deadlines::Deadlines;
use crate::engine::effect::Effect;
use crate::engine::jump::Jump;
use crate::engine::outbox::{Change, Outbox};
use crate::engine::refusal::PauseLimit;
use crate::engine::table::{ClosedKeys, Table};
use crate::model::{
    AgentName, Answer, Changes, Fact, PauseId, PauseRow, PauseState, Question, Route, RuleId,
    TextVisitor, Time, limits, packed,
};

/// The pauses in memory. Every change of state goes through [`Register::move_to`], and is logged.
pub struct Register {
    rows: Table<PauseId, PauseRow>,
    last_id: PauseId,
    /// Those that are open, or answered and not yet delivered, with their size in bytes.
    pending: BTreeMap<PauseId, usize>,
    pending_by_agent: ByAgent<PauseId>,
    closed: ClosedKeys<PauseId>,
    /// When each open one expires.
    expiries: Deadlines<PauseId>,
    /// How many of each agent's are open.
    open_counts: BTreeMap<AgentName, usize>,
    /// Those that their source has not repeated since a disconnection.
    unconfirmed: BTreeSet<PauseId>,
    /// Those whose asker has not come back since a restart, and until when it may.
    absent_askers: BTreeMap<PauseId, Time>,
}

impl Register {
    pub fn load(rows: Vec<PauseRow>, last_id: PauseId) -> Self {
        let mut register = Self {
            rows: Table::default(),
            last_id,
            pending: BTreeMap::new(),
            pending_by_agent: ByAgent::default(),
            closed: ClosedKeys::load(rows.iter().map(|row| (row.id, row.closed_at))),
            expiries: Deadlines::default(),
            open_counts: BTreeMap::new(),
            unconfirmed: BTreeSet::new(),
            absent_askers: BTreeMap::new(),
        };

        for row in rows {
            register.count(&row);
            register.rows.load(row.id, row);
        }

        register
    }

    pub fn get(&self, id: PauseId) -> Option<&PauseRow> {
        self.rows.get(&id)
    }

    pub fn all(&self) -> impl Iterator<Item = &PauseRow> {
        self.rows.rows()
    }

    /// Those that are open, or answered and not yet delivered. Oldest first.
    pub fn pending(&self) -> impl Iterator<Item = &PauseRow> {
        self.pending.keys().filter_map(|id| self.rows.get(id))
    }

    /// The same, of one agent.
    pub fn pending_of(&self, agent: &str) -> impl Iterator<Item = &PauseRow> {
        let ids = self.pending_by_agent.of(agent);

        ids.filter_map(|id| self.get(id))
    }

    pub fn pending_ids(&self, is_wanted: impl Fn(&PauseRow) -> bool) -> Vec<PauseId> {
        let wanted = self.pending().filter(|pause| is_wanted(pause));

        wanted.map(|pause| pause.id).collect()
    }

    pub fn last_id(&self) -> PauseId {
        self.last_id
    }

    pub fn open_count(&self, agent: &str) -> usize {
        self.open_counts.get(agent).copied().unwrap_or(0)
    }

    pub fn is_unconfirmed(&self, id: PauseId) -> bool {
        self.unconfirmed.contains(&id)
    }

    pub fn expiries(&self) -> &Deadlines<PauseId> {
        &self.expiries
    }

    pub fn next_asker_due(&self) -> Option<Time> {
        self.absent_askers.values().copied().min()
    }

    /// Names the bound that one more pause would go over.
    pub fn check_room(&self, agent: &AgentName, question: &Question) -> Result<(), PauseLimit> {
        let bytes = size(question);

        if bytes > limits::PAUSE {
            return Err(PauseLimit::Size);
        }
        if self.open_count(agent) >= limits::OPEN_PAUSES_PER_AGENT {
            return Err(PauseLimit::OpenOfAgent(agent.clone()));
        }
        if self.pending.len() >= limits::OPEN_PAUSES {
            return Err(PauseLimit::Open);
        }
        if self.pending.values().sum::<usize>() + bytes > limits::OPEN_PAUSE_BYTES {
            return Err(PauseLimit::TotalSize);
        }

        Ok(())
    }

    /// Adds the newest pause.
    pub fn insert(&mut self, row: PauseRow) {
        self.last_id = row.id;
        self.count(&row);
        self.rows.insert(row.id, row);
    }

    fn count(&mut self, row: &PauseRow) {
        if is_pending(row.state) {
            self.pending.insert(row.id, size(&row.question));
            self.pending_by_agent.insert(&row.agent, row.id);
        }

        if row.state == PauseState::Open {
            *self.open_counts.entry(row.agent.clone()).or_default() += 1;
            self.expiries.set(&row.id, row.expires_at);
        }
    }

    /// Records that the pause's source has not repeated it since a disconnection.
    pub fn doubt(&mut self, id: PauseId) {
        self.unconfirmed.insert(id);
    }

    /// Gives the pause's asker until then to come back.
    pub fn expect_asker(&mut self, id: PauseId, until: Time) {
        self.absent_askers.insert(id, until);
    }

    /// Records that someone is known to wait on the pause, or that it no longer matters.
    pub fn confirm(&mut self, id: PauseId) {
        self.unconfirmed.remove(&id);
        self.absent_askers.remove(&id);
    }

    /// The pauses whose askers have had their time to come back.
    pub fn take_overdue_askers(&mut self, now: Time) -> Vec<PauseId> {
        let overdue = self.absent_askers.extract_if(.., |_, until| *until <= now);

        overdue.map(|(id, _)| id).collect()
    }

    /// Keeps an answer with its pause, masked.
    pub fn set_answer(&mut self, id: PauseId, mut answer: Answer, by: &str, out: &Outbox) {
        if let Some(note) = &mut answer.note {
            out.mask().text(note);
        }
        if let Some(input) = &mut answer.input {
            out.mask().value(input);
        }

        if let Some(pause) = self.rows.edit(&id) {
            pause.answer = Some(answer);
            pause.answered_by = Some(by.to_owned());
        }
    }

    /// Records which standing rule is about to answer a pause, or that none has.
    pub fn set_rule(&mut self, id: PauseId, rule: Option<RuleId>) {
        if let Some(pause) = self.rows.edit(&id) {
            pause.rule = rule;
        }
    }

    /// Takes back an answer that was never sent.
    pub fn reopen(&mut self, id: PauseId, why: &str, out: &mut Outbox) {
        if let Some(pause) = self.rows.edit(&id) {
            pause.answer = None;
            pause.answered_by = None;
            pause.rule = None;
        }

        self.move_to(id, PauseState::Open, Some(why.to_owned()), out);
        out.announce(Change::PauseOpened(id));
    }

    /// Changes a pause's state, logs that, and tells an asker whose wait is over.
    pub fn move_to(
        &mut self,
        id: PauseId,
        state: PauseState,
        why: Option<String>,
        out: &mut Outbox,
    ) {
        let Some(pause) = self.rows.edit(&id) else {
            return;
        };

        let was_open = mem::replace(&mut pause.state, state) == PauseState::Open;
        pause.why = why;
        pause.closed_at = if is_pending(state) {
            None
        } else {
            Some(out.now())
        };

        let open_count = self.open_counts.entry(pause.agent.clone()).or_default();
        if was_open {
            *open_count = open_count.saturating_sub(1);
        }
        if state == PauseState::Open {
            *open_count += 1;
            self.expiries.set(&id, pause.expires_at);
        } else {
            self.expiries.set(&id, None);
        }

        if *open_count == 0 {
            self.open_counts.remove(&pause.agent);
        }

        if was_open && let Route::Asker(key) = &pause.route {
            let key = key.clone();
            out.effect(Effect::Closed { key, pause: id });
        }

        tracing::info!(pause = %id, agent = %pause.agent, %state, "a pause changed");
        out.fact(&pause.agent, fact_of(pause));
        out.wake(&pause.agent);

        if !is_pending(state) && self.pending.remove(&id).is_some() {
            self.pending_by_agent.remove(&pause.agent, id);
            self.closed.add(id);
            self.confirm(id);
        }
    }

    /// Keeps each pending pause's age and time left through a jump of the clock.
    pub fn follow_clock(&mut self, jump: Jump) {
        for id in self.pending.keys() {
            let Some(pause) = self.rows.edit(id) else {
                continue;
            };

            jump.follow([&mut pause.opened_at]);
            jump.follow(&mut pause.expires_at);

            if pause.state == PauseState::Open {
                self.expiries.set(id, pause.expires_at);
            }
        }

        jump.follow(self.absent_askers.values_mut());
    }

    pub fn has_changes(&self) -> bool {
        self.rows.has_changes()
    }

    pub fn mark_all_changed(&mut self) {
        self.rows.mark_all_changed();
    }

    pub fn save(&mut self, changes: &mut Changes) {
        if !self.rows.has_changes() {
            return;
        }

        self.rows
            .save(&mut changes.rows.pauses, &mut changes.removed.pauses);

        while let Some(id) = self.closed.take_surplus() {
            self.rows.unload(&id);
        }
    }
}

fn is_pending(state: PauseState) -> bool {
    matches!(state, PauseState::Open | PauseState::Answered)
}

/// The bytes of everything that a pause shows.
pub fn size(question: &Question) -> usize {
    let other_fields = question.tool_call.as_ref().map(|call| &call.other_fields);
    let mut shown = serde_json::to_string(question).map_or(0, |json| json.len());

    if !question.other_fields.is_empty() {
        shown += packed::Whole(&question.other_fields).to_json().len();
    }

    // Where the question has the input, it has these fields too.
    match other_fields {
        Some(fields) if question.input.is_none() => shown + packed::Whole(fields).to_json().len(),
        Some(_) | None => shown,
    }
}

fn fact_of(pause: &PauseRow) -> Fact {
    let answer = pause.answer.as_ref();

    Fact::Pause {
        id: pause.id.to_string(),
        resume_token: pause.question.resume_token.clone(),
        state: pause.state,
        why: pause.why.clone(),
        decision: answer.map(|answer| answer.decision),
        note: answer.and_then(|answer| answer.note.clone()),
        option: answer.and_then(|answer| answer.option.clone()),
        input: answer.and_then(|answer| answer.input.clone()),
        by: pause.answered_by.clone(),
        rule: pause.rule.map(|rule| rule.to_string()),
    }
}
