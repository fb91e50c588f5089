//! Keys that act: answering the pause on screen, and taking over an agent.

use serde_json::Value;

use super::guard::{GuardedAction, Pending};
use super::keys::Action;
use super::*;

/// What the operator has prepared for one pause. It never carries over to another.
#[derive(Clone, Default)]
pub struct Draft {
    pub note: Option<String>,
    pub input: Option<Value>,
    pub option: Option<usize>,
    /// The first press for a risky or long pause has been made.
    pub is_armed: bool,
    /// Where the operator was when that press opened the full view.
    returns_to: Option<Pane>,
}

impl Console {
    pub(super) fn draft_for(&self, pause: &str) -> Draft {
        self.drafts.get(pause).cloned().unwrap_or_default()
    }

    pub(super) fn edit_draft(&mut self, pause: &str) -> &mut Draft {
        self.drafts.entry(pause.into()).or_default()
    }

    /// A first press counts only while the operator stays with its pause.
    pub(super) fn disarm(&mut self) {
        for draft in self.drafts.values_mut() {
            draft.is_armed = false;
        }
    }

    pub(super) fn may_act(&self) -> Result<(), &'static str> {
        match self.standing {
            _ if self.view.replay.is_some() => Err("A replay answers nothing."),
            _ if self.options.read_only => Err("This console is read-only."),
            Standing::Live => Ok(()),
            _ => Err("Not connected, so nothing can be sent."),
        }
    }

    /// The open pause whose card is on screen.
    pub(super) fn pause_on_screen(&self) -> Result<&PauseEntry, &'static str> {
        let is_drawn = |pause: &&PauseEntry| {
            pause.is_open()
                && self
                    .drawn
                    .card
                    .as_ref()
                    .is_some_and(|(id, _)| *id == pause.id)
        };
        self.pause()
            .filter(is_drawn)
            .ok_or("No pause is on screen.")
    }

    /// The key takes effect once the quiet after it has passed.
    pub(super) fn press(&mut self, action: GuardedAction, now: Instant) {
        let target = self.may_act().and_then(|()| match action {
            GuardedAction::Resume | GuardedAction::Cancel => match self.pause_on_screen()? {
                pause if self.guard.has_been_read(&pause.id, now) => {
                    Ok((pause.agent.clone(), pause.id.clone()))
                }
                _ => Err("Ignored: this pause has only just appeared. Read it, then press again."),
            },
            GuardedAction::Retry | GuardedAction::Dismiss => {
                let finding = self
                    .finding()
                    .filter(|_| self.focus == Pane::Findings)
                    .ok_or("Select a finding first.")?;
                Ok((finding.agent.clone(), finding.id.to_string()))
            }
            GuardedAction::Hold | GuardedAction::Stop | GuardedAction::Start => Ok((
                self.addressee().ok_or("No agent is selected.")?.into(),
                String::new(),
            )),
        });
        match target {
            Ok((agent, target)) => self.guard.wait(
                Pending {
                    action,
                    agent: agent.to_string(),
                    target,
                },
                now,
            ),
            Err(why) => self.say(Tone::Ask, why, now),
        }
    }

    /// The selected agent; or, where a pause fills the screen, its agent.
    pub(super) fn addressee(&self) -> Option<String> {
        let of_pause = self
            .pause()
            .filter(|_| self.is_zoomed_on(Pane::Pause))
            .map(|pause| &pause.agent);
        of_pause
            .or(self.agent().map(|agent| &agent.name))
            .cloned()
            .as_deref()
            .map(String::from)
    }

    pub(super) fn act(
        &mut self,
        Pending {
            action,
            agent,
            target,
        }: Pending,
        now: Instant,
    ) {
        if let Err(why) = self.may_act() {
            return self.say(Tone::Bad, why, now);
        }
        let is_held = self
            .agent()
            .is_some_and(|shown| shown.name == *agent && shown.held)
            || self
                .view
                .card
                .as_ref()
                .is_some_and(|card| card.pause.agent == *agent && card.is_held);
        match action {
            GuardedAction::Resume => self.answer(&target, Decision::Resume, now),
            GuardedAction::Cancel => self.answer(&target, Decision::Cancel, now),
            GuardedAction::Stop => self.overlay = Some(Overlay::ConfirmStop(agent)),
            GuardedAction::Hold => {
                self.operate(agent, if is_held { Verb::Release } else { Verb::Hold })
            }
            GuardedAction::Retry => self.operate(agent, Verb::Retry(target.into())),
            GuardedAction::Dismiss => self.operate(agent, Verb::Dismiss(target.into())),
            GuardedAction::Start => self.operate(agent, Verb::Start),
        }
    }

    fn answer(&mut self, id: &str, decision: Decision, now: Instant) {
        let Some(pause) = self
            .pause_on_screen()
            .ok()
            .filter(|pause| pause.id == id)
            .cloned()
        else {
            return self.say(
                Tone::Ask,
                "Ignored: that pause is no longer on screen.",
                now,
            );
        };
        let Draft {
            note,
            input,
            option,
            is_armed,
            ..
        } = self.draft_for(id);
        let is_cut = self
            .drawn
            .card
            .as_ref()
            .is_some_and(|(_, is_whole)| !is_whole);
        if decision == Decision::Resume && (pause.risky || is_cut) && !is_armed && pause.answerable
        {
            self.edit_draft(id).is_armed = true;
            self.edit_draft(id).returns_to = (!self.zoomed).then_some(self.focus);
            self.go_to(Pane::Pause, true);
            let why = if pause.risky {
                "This looks risky."
            } else {
                "This is the whole pause."
            };
            return self.say(
                Tone::Ask,
                format!(
                    "{why} Press {} again to resume.",
                    self.options.keys.first(Action::Resume)
                ),
                now,
            );
        }
        let resumes = decision == Decision::Resume;
        let option = option
            .and_then(|place| pause.options.get(place).cloned())
            .filter(|_| resumes);
        let answer = Answer {
            decision,
            note,
            option,
            input: input.filter(|_| resumes),
        };
        self.request(Operation::Answer {
            pause: id.into(),
            answer,
        });
        self.following = Some((id.into(), String::new()));
        if let Some(pane) = self.edit_draft(id).returns_to.take() {
            self.go_to(pane, false);
        }
    }

    pub(super) fn operate(&mut self, agent: String, verb: Verb) {
        self.following = None;
        self.request(Operation::Agent {
            agent: agent.into(),
            verb,
        });
    }

    fn request(&mut self, operation: Operation) {
        self.outbox.push(Outgoing::Request(Request::Operate {
            operation,
            via: self.options.operator.clone(),
        }));
    }

    /// The choices go round, and one of them is to choose none.
    pub(super) fn choose_option(&mut self, by: isize, now: Instant) {
        match self
            .pause_on_screen()
            .map(|pause| (pause.id.clone(), pause.options.len().cast_signed()))
        {
            Ok((id, count @ 1..)) => {
                let draft = self.edit_draft(&id);
                let place = (draft.option.map_or(0, |place| place.cast_signed() + 1) + by)
                    .rem_euclid(count + 1);
                draft.option = place.cast_unsigned().checked_sub(1);
            }
            Ok(_) => self.say(Tone::Plain, "This pause has no options.", now),
            Err(why) => self.say(Tone::Plain, why, now),
        }
    }
}
