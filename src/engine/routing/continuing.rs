//! Decides whether an agent's next run goes on with its session, and whether that may start yet.

use crate::config::SessionUse;
use crate::engine::agent::{Agent, Reopening, Sequel, WriterCheck};
use crate::engine::alarm::Alarm;
use crate::engine::effect::Effect;
use crate::engine::outbox::Outbox;
use crate::model::{SessionPrompt, Span};

/// A session that another process has open is looked at again this often.
const RECHECK_EVERY: Span = Span::seconds(10);

/// Whether the agent's next run goes on with its session.
pub fn has_sequel(agent: &Agent) -> bool {
    let is_wanted =
        agent.break_to_continue().is_some() || agent.spec().continuity.session == SessionUse::Same;
    let is_due = agent.session().has_unsaid() || (is_wanted && !is_known_empty(agent));

    is_due && agent.resumable_session().is_some()
}

/// Whether the program has forgotten the session's only prompt, and so has kept nothing to open.
fn is_known_empty(agent: &Agent) -> bool {
    let session = agent.session();
    let has_lost_prompt = session
        .last_break()
        .is_some_and(|it| it.prompt == SessionPrompt::Own);

    has_lost_prompt && !session.row().has_history
}

/// Takes the reason for which the agent's next run goes on with its session, if it does.
pub fn take_sequel(agent: &mut Agent) -> Option<Sequel> {
    if !has_sequel(agent) {
        return None;
    }

    agent.session_mut().check_again();

    if let Some(text) = agent.session_mut().take_unsaid() {
        return Some(Sequel::Said(text));
    }

    match agent.break_to_continue() {
        Some(last) => Some(Sequel::After(last.clone())),
        None => Some(Sequel::NextRun),
    }
}

/// Whether no other process has the agent's session open. Until that is known, it is looked into.
pub fn is_session_free(agent: &mut Agent, alarm: &Alarm, out: &mut Outbox) -> bool {
    let is_due = match agent.session().check() {
        WriterCheck::Free => return true,
        WriterCheck::Asked => false,
        WriterCheck::Due => true,
        WriterCheck::Taken { at, .. } => alarm.has_passed(at + RECHECK_EVERY),
    };

    if is_due {
        agent.session_mut().begin_check();
        out.effect(Effect::CheckSession(agent.name().clone()));
    }

    false
}

/// Takes the result of that look. A session that is adopted in use is not waited for.
pub fn session_checked(agent: &mut Agent, writer: Option<u32>, out: &Outbox) {
    let is_adopting =
        *agent.session().reopening() == Reopening::Asked && !agent.session().has_unsaid();

    agent.session_mut().end_check(writer, out.now());

    if is_adopting && matches!(agent.session().reopening(), Reopening::InUse(_)) {
        agent.timetable_mut().cancel();
    }
}

/// Begins again, in a new session, if the program has just refused one in which the model had never
/// replied. Some programs store nothing until it has, and nothing is lost.
pub fn replace_empty_session(agent: &mut Agent, out: &mut Outbox) {
    let session = agent.session();
    let was_asked_for = matches!(session.prompt(), SessionPrompt::Said(_));

    if session.row().refusal.is_none() || session.row().has_history || was_asked_for {
        return;
    }

    let text = "its session had no reply in it and was not kept, so it begins another";
    out.note(Some(agent.name()), text.to_owned());

    agent.session_mut().let_go();
    agent.health_mut().clear_failure();
    agent.timetable_mut().clear_failures();
    agent.lifecycle_mut().unfinish();
    agent.timetable_mut().set_not_before(None);
    agent.timetable_mut().uncount_run();
    agent.timetable_mut().want();
}
