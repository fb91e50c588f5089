//! Acting on pauses and agents, once the guard has let a key through.

use std::time::Instant;

use super::channel::ConsoleEffect;
use super::drafts::{Drafts, Pressed};
use super::drawn::Drawn;
use super::focus::Focus;
use super::intent::{self, KeyIntent};
use super::key_refusal::KeyRefusal;
use super::messages::Messages;
use super::options::Options;
use super::overlays::Overlays;
use super::pane::Pane;
use super::upstream::Upstream;
use crate::api::{Request, Tone};
use crate::model::{AgentName, Decision, Operation, Verb};

/// The parts that an operation may change, lent for one operation. Nothing else in the console sends one.
pub struct Commander<'a> {
    pub options: &'a Options,
    pub upstream: &'a Upstream,
    pub drawn: &'a Drawn,
    pub focus: &'a mut Focus,
    pub drafts: &'a mut Drafts,
    pub overlays: &'a mut Overlays,
    pub messages: &'a mut Messages,
    pub effects: &'a mut Vec<ConsoleEffect>,
}

impl Commander<'_> {
    /// Does what a guarded key asked, unless the connection has dropped since it was pressed.
    pub fn carry_out(&mut self, intent: KeyIntent, now: Instant) {
        if let Err(refusal) = self.upstream.may_act(self.options) {
            return self.messages.say(Tone::Bad, refusal, now);
        }

        match intent {
            KeyIntent::Answer { pause, decision } => self.answer(pause, decision, now),
            KeyIntent::HoldOrRelease(agent) => {
                let verb = intent::hold_or_release(&agent, self.upstream.view());
                self.operate_agent(agent, verb);
            }
            KeyIntent::Ask(confirmation) => self.overlays.ask(confirmation),
            KeyIntent::Operate { agent, verb } => self.operate_agent(agent, verb),
        }
    }

    /// Answers a pause, if it is still the one on screen and needs no second press.
    fn answer(&mut self, pause: String, decision: Decision, now: Instant) {
        let shown = self.drawn.pause_on_screen(self.upstream.view()).ok();
        let Some(shown) = shown.filter(|shown| shown.pause.id == pause) else {
            return self.messages.refuse(KeyRefusal::PauseLeftScreen, now);
        };

        match self.drafts.press(&shown, decision, self.focus) {
            Pressed::Armed(reason) => {
                self.focus.zoom_on(Pane::Pause);

                let keys = &self.options.keys;
                self.messages.ask_for_second_press(reason, keys, now);
            }
            Pressed::Answered { answer, returns_to } => {
                self.messages.follow(&pause);
                self.operate(Operation::Answer { pause, answer });

                if let Some(pane) = returns_to {
                    self.focus.tile_on(pane, self.drawn);
                }
            }
        }
    }

    pub fn operate_agent(&mut self, agent: AgentName, verb: Verb) {
        self.messages.stop_following();
        self.operate(Operation::Agent { agent, verb });
    }

    fn operate(&mut self, operation: Operation) {
        let via = self.options.operator.clone();
        let request = Request::Operate { operation, via };

        self.effects.push(ConsoleEffect::Request(request));
    }
}
