//! Acting on pauses and agents, once the guard has let a key through.

use std::time::Instant;

use super::channel::ConsoleEffect;
use super::errand::{AttachEnd, Errand, ErrandResult, StartedAgent};
use super::intent::KeyIntent;
use super::key_refusal::KeyRefusal;
use super::messages::Messages;
use super::overlays::{Confirmation, DrasticStep, Overlays, RuleList};
use super::pane_id::PaneId;
use super::panes::{Panes, Pressed};
use super::scene::Scene;
use crate::api::{Request, Tone};
use crate::model::{AgentName, Decision, MidTurn, Operation, Verb};
use crate::present;

/// The parts that an operation may change, lent for one operation. Nothing else in the console sends one.
pub struct Commander<'a> {
    pub scene: &'a mut Scene,
    pub panes: &'a mut Panes,
    pub overlays: &'a mut Overlays,
    pub messages: &'a mut Messages,
    pub effects: &'a mut Vec<ConsoleEffect>,
}

impl Commander<'_> {
    /// Does what a guarded key asked, unless the connection has dropped since it was pressed.
    pub fn carry_out(&mut self, intent: KeyIntent, now: Instant) -> Result<(), KeyRefusal> {
        if !matches!(
            intent,
            KeyIntent::ShowDiff(_) | KeyIntent::ListRules | KeyIntent::Select(_)
        ) {
            self.scene.may_act()?;
        }

        match intent {
            KeyIntent::Answer { pause, decision } => self.answer(pause, decision, now)?,
            KeyIntent::ProposeRule(pause) => {
                self.overlays.open_proposal(pause.clone());
                self.effects
                    .push(ConsoleEffect::Errand(Errand::ProposeRules(pause)));
            }
            KeyIntent::ListRules => {
                self.overlays.open_rules(RuleList::awaiting());
                self.effects.push(ConsoleEffect::Errand(Errand::ListRules));
            }
            KeyIntent::Ask(confirmation) => self.overlays.ask(confirmation),
            KeyIntent::Operate { agent, verb } => self.operate_agent(agent, verb),
            KeyIntent::Attach(agent) => self.attach(agent, MidTurn::Refuse),
            KeyIntent::Select(agent) => self.panes.agents.select(&agent),
            KeyIntent::Discover(wanted) => {
                self.effects
                    .push(ConsoleEffect::Errand(Errand::Discover(wanted)));
            }
            KeyIntent::ShowDiff(subject) => {
                self.overlays.open_diff(subject.clone());
                self.effects
                    .push(ConsoleEffect::Errand(Errand::Diff(subject)));
            }
        }

        Ok(())
    }

    /// Takes a step to which the operator has said yes.
    pub fn take_step(&mut self, Confirmation { agent, step }: Confirmation) {
        match step {
            DrasticStep::Stop => self.operate_agent(agent, Verb::Stop),
            DrasticStep::StartAfresh => self.operate_agent(agent, Verb::StartAfresh),
            DrasticStep::Forget => self.operate_agent(agent, Verb::Forget),
            DrasticStep::AttachInTurn => self.attach(agent, MidTurn::Interrupt),
        }
    }

    /// Shows what has come of an errand.
    pub fn finish_errand(&mut self, result: ErrandResult, now: Instant) {
        match result {
            ErrandResult::Attach(Ok(AttachEnd::Back(text))) => {
                self.messages.say(Tone::Good, text, now)
            }
            ErrandResult::Attach(Ok(AttachEnd::InTurn(agent))) => {
                let step = DrasticStep::AttachInTurn;
                self.overlays.ask(Confirmation { agent, step });
            }
            ErrandResult::Discover(Ok(text)) => self.messages.say(Tone::Good, text, now),
            ErrandResult::Attach(Err(problem))
            | ErrandResult::Discover(Err(problem))
            | ErrandResult::AddedRules(Err(problem)) => self.messages.report_problem(&problem, now),

            ErrandResult::Diff(subject, diff) => self.overlays.receive_diff(&subject, diff),

            ErrandResult::ProposedRules(pause, sets) => {
                self.overlays.receive_proposal(&pause, sets)
            }
            ErrandResult::ListedRules(rules) => self.overlays.receive_rules(rules),
            ErrandResult::AddedRules(Ok(rules)) => {
                let added: Vec<String> = rules.iter().map(present::rules::numbered).collect();

                self.messages
                    .say(Tone::Good, format!("Added {}.", added.join("; ")), now);
            }

            ErrandResult::Start(Ok(StartedAgent { name, caveat })) => {
                self.overlays.finish_form();
                self.panes.agents.select(&name);

                match caveat {
                    Some(caveat) => self
                        .messages
                        .say(Tone::Ask, format!("Started. {caveat}"), now),
                    None => self
                        .messages
                        .say(Tone::Good, format!("Started {name}."), now),
                }
            }
            ErrandResult::Start(Err(refusal)) => {
                if let Some(problem) = self.overlays.refuse_form(refusal) {
                    self.messages.report_problem(&problem, now);
                }
            }
        }
    }

    /// Answers a pause, if it is still the one on screen and needs no further press.
    fn answer(
        &mut self,
        pause: String,
        decision: Decision,
        now: Instant,
    ) -> Result<(), KeyRefusal> {
        let shown = self.panes.pause.on_screen(self.scene).ok();
        let shown = shown
            .filter(|shown| shown.id == pause)
            .ok_or(KeyRefusal::PauseLeftScreen)?;

        match self.panes.pause.press(shown, decision, self.scene.focus) {
            Pressed::Armed(reason) => {
                self.scene.focus.zoom_on(PaneId::Pause);
                self.messages
                    .ask_for_second_press(reason, self.scene.keys(), now);
            }
            Pressed::Answered { answer, returns_to } => {
                self.messages.follow(&pause);
                self.operate(Operation::Answer { pause, answer });

                if let Some(focus) = returns_to {
                    self.scene.focus = focus;
                }
            }
        }

        Ok(())
    }

    fn attach(&mut self, agent: AgentName, mid_turn: MidTurn) {
        self.effects
            .push(ConsoleEffect::Errand(Errand::Attach { agent, mid_turn }));
    }

    pub fn operate_agent(&mut self, agent: AgentName, verb: Verb) {
        self.messages.stop_following();
        self.operate(Operation::Agent { agent, verb });
    }

    fn operate(&mut self, operation: Operation) {
        let via = self.scene.options.operator.clone();
        let request = Request::Operate { operation, via };

        self.effects.push(ConsoleEffect::Request(request));
    }
}
