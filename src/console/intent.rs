//! What a guarded key is aimed at.

use super::errand::{DiffSubject, DiscoverSwitch};
use super::key_command::GuardedCommand;
use super::key_refusal::KeyRefusal;
use super::overlays::{Confirmation, DrasticStep};
use super::pane_id::PaneId;
use super::panes::Panes;
use super::scene::Scene;
use super::selected;
use crate::api::AgentEntry;
use crate::model::{AgentName, CauseCode, Decision, FindingId, Verb};

/// A guarded command, with what was on screen when its key was pressed. A later selection does not redirect it.
#[derive(Debug, PartialEq)]
pub enum KeyIntent {
    Answer {
        pause: String,
        decision: Decision,
    },
    /// Proposes rules for the pause with this id.
    ProposeRule(String),
    ListRules,
    Ask(Confirmation),
    Operate {
        agent: AgentName,
        verb: Verb,
    },
    Attach(AgentName),
    ShowDiff(DiffSubject),
    Select(AgentName),
    Discover(DiscoverSwitch),
}

impl KeyIntent {
    /// Aims a command at what is on screen, or says what is missing.
    pub fn aim(command: GuardedCommand, scene: &Scene, panes: &Panes) -> Result<Self, KeyRefusal> {
        let view = scene.view();
        let agent = || selected::agent(view).ok_or(KeyRefusal::NoAgent);
        let name = || agent().map(|agent| agent.name.clone());

        let ask = |step| {
            Ok(Self::Ask(Confirmation {
                agent: name()?,
                step,
            }))
        };
        let operate = |verb| {
            Ok(Self::Operate {
                agent: name()?,
                verb,
            })
        };

        let answer = |decision| {
            let pause = panes.pause.on_screen(scene)?.id.clone();

            Ok(Self::Answer { pause, decision })
        };

        // Only the focused pane marks its selection, so no other counts.
        let on_finding = |verb: fn(FindingId) -> Verb| match selected::finding(view) {
            Some(finding) if scene.focus.is_on(PaneId::Findings) => {
                operate(verb(finding.id.clone()))
            }
            Some(_) | None => Err(KeyRefusal::NoFinding),
        };

        match command {
            GuardedCommand::Resume => answer(Decision::Resume),
            GuardedCommand::Cancel => answer(Decision::Cancel),
            GuardedCommand::ProposeRule => {
                Ok(Self::ProposeRule(panes.pause.on_screen(scene)?.id.clone()))
            }
            GuardedCommand::ListRules => Ok(Self::ListRules),
            GuardedCommand::Hold if agent()?.held => operate(Verb::Release),
            GuardedCommand::Hold => operate(Verb::Hold),
            GuardedCommand::Stop if agent()?.discovered => Err(KeyRefusal::InOwnTerminal(name()?)),
            GuardedCommand::Stop => ask(DrasticStep::Stop),
            GuardedCommand::Start if would_leave_session(agent()?) => ask(DrasticStep::StartAfresh),
            GuardedCommand::Start => operate(Verb::Start),
            GuardedCommand::Interrupt => operate(Verb::Interrupt),
            GuardedCommand::Forget => ask(DrasticStep::Forget),
            GuardedCommand::Discover if view.is_discovering => {
                Ok(Self::Discover(DiscoverSwitch::Off))
            }
            GuardedCommand::Discover => Ok(Self::Discover(DiscoverSwitch::On)),
            GuardedCommand::Attach => Ok(Self::Attach(name()?)),
            GuardedCommand::Diff => Ok(Self::ShowDiff(DiffSubject {
                agent: name()?,
                run: panes.runs.chosen(scene).map(|run| run.id),
            })),
            GuardedCommand::NextTurn => match &view.others.turn {
                Some(turn) => Ok(Self::Select(turn.agent.clone())),
                None => Err(KeyRefusal::NoOtherTurn),
            },
            GuardedCommand::NextFault => view
                .others
                .faulty
                .clone()
                .map(Self::Select)
                .ok_or(KeyRefusal::NoOtherFault),
            GuardedCommand::Retry => on_finding(Verb::Retry),
            GuardedCommand::Dismiss => on_finding(Verb::Dismiss),
        }
    }
}

/// Whether a start would leave work behind that a prompt could go on with.
fn would_leave_session(agent: &AgentEntry) -> bool {
    let is_cut_off = agent.causes.iter().any(|it| it.code == CauseCode::CutOff);

    agent.resumable && (!agent.configured || is_cut_off)
}
