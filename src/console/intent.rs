//! What a guarded key is aimed at.

use super::action::GuardedAction;
use super::drawn::Drawn;
use super::focus::Focus;
use super::key_refusal::KeyRefusal;
use super::overlays::{Confirmation, DrasticStep};
use super::pane::Pane;
use super::selected;
use crate::api::{FindingEntry, View};
use crate::model::{AgentName, CauseCode, Decision, FindingId, Verb};

/// A guarded action, with what was on screen when its key was pressed. A later selection does not redirect it.
#[derive(Debug, PartialEq)]
pub enum KeyIntent {
    Answer { pause: String, decision: Decision },
    HoldOrRelease(AgentName),
    Ask(Confirmation),
    Operate { agent: AgentName, verb: Verb },
}

impl KeyIntent {
    /// Aims an action at what is on screen, or says what is missing.
    pub fn aim(
        action: GuardedAction,
        view: &View,
        focus: &Focus,
        drawn: &Drawn,
    ) -> Result<Self, KeyRefusal> {
        let agent = || addressed_agent(view, focus).ok_or(KeyRefusal::NoAgent);

        let ask = |step| {
            Ok(Self::Ask(Confirmation {
                agent: agent()?,
                step,
            }))
        };

        let answer = |decision| {
            let pause = drawn.pause_on_screen(view)?.pause.id.clone();

            Ok(Self::Answer { pause, decision })
        };

        let on_finding = |verb: fn(FindingId) -> Verb| {
            let finding = addressed_finding(view, focus).ok_or(KeyRefusal::NoFinding)?;

            Ok(Self::Operate {
                agent: finding.agent.clone(),
                verb: verb(finding.id.clone()),
            })
        };

        match action {
            GuardedAction::Resume => answer(Decision::Resume),
            GuardedAction::Cancel => answer(Decision::Cancel),
            GuardedAction::Hold => Ok(Self::HoldOrRelease(agent()?)),
            GuardedAction::Stop => ask(DrasticStep::Stop),
            GuardedAction::Start if would_leave_session(view) => ask(DrasticStep::StartAfresh),
            GuardedAction::Start => Ok(Self::Operate {
                agent: agent()?,
                verb: Verb::Start,
            }),
            GuardedAction::Retry => on_finding(Verb::Retry),
            GuardedAction::Dismiss => on_finding(Verb::Dismiss),
        }
    }
}

/// Returns the agent that keys act on: the selected one or, where a pause fills the screen, that pause's.
pub fn addressed_agent(view: &View, focus: &Focus) -> Option<AgentName> {
    if focus.is_zoomed_on(Pane::Pause)
        && let Some(pause) = selected::pause(view)
    {
        return Some(pause.agent.clone());
    }

    selected::agent(view).map(|agent| agent.name.clone())
}

/// Whether a start would leave work behind that an instruction could go on with.
fn would_leave_session(view: &View) -> bool {
    selected::agent(view).is_some_and(|agent| {
        let is_cut_off = agent.causes.iter().any(|it| it.code == CauseCode::CutOff);

        agent.resumable && (!agent.configured || is_cut_off)
    })
}

/// Returns the finding that keys act on. Only the focused pane marks its selection, so no other counts.
fn addressed_finding<'a>(view: &'a View, focus: &Focus) -> Option<&'a FindingEntry> {
    if focus.is_on(Pane::Findings) {
        selected::finding(view)
    } else {
        None
    }
}

/// Returns the verb that releases an agent if the view shows it held, and otherwise holds it.
pub fn hold_or_release(agent: &AgentName, view: &View) -> Verb {
    let is_held_in_list =
        selected::agent(view).is_some_and(|shown| shown.name == *agent && shown.held);
    let is_held_on_card = view
        .card
        .as_ref()
        .is_some_and(|card| card.pause.agent == *agent && card.is_held);

    if is_held_in_list || is_held_on_card {
        Verb::Release
    } else {
        Verb::Hold
    }
}
