//! Decides whether an agent's next run goes on with its session, and whether that may start yet.

use crate::config::SessionUse;
use crate::engine::agent::{Agent, Reopening, Sequel, SessionWriter, WriterCheck};
use crate::engine::alarm::Alarm;
use crate::engine::effect::Effect;
use crate::engine::outbox::Outbox;
use crate::engine::processes::Processes;
use crate::engine::roster::Roster;
use crate::model::{SessionPrompt, Span};

/// A session that another process has open is looked at again this often.
const RECHECK_EVERY: Span = Span::seconds(10);

/// Whether the agent's next run goes on with its session.
pub fn has_sequel(agent: &Agent) -> bool {
    // A loop's next run follows at once, and would leave the operator's work behind.
    let follows_hand_work = agent.session().has_hand_work() && agent.spec().schedule.is_none();

    let is_wanted = agent.break_to_continue().is_some()
        || agent.spec().continuity.session == SessionUse::Same
        || follows_hand_work;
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
        WriterCheck::Taken { at, .. } => alarm.has_passed(*at + RECHECK_EVERY),
    };

    if is_due {
        agent.session_mut().begin_check();
        out.effect(Effect::CheckSession(agent.name().clone()));
    }

    false
}

/// Another of our agents that has this one's session open, or has been cleared to open it.
pub fn fellow_writer(
    agent: &Agent,
    roster: &Roster,
    processes: &Processes,
) -> Option<SessionWriter> {
    let session = agent.session().id()?;

    let mut fellows = roster
        .in_session(session)
        .filter(|other| other.name() != agent.name());

    let writer = fellows.find(|other| is_writer(other, processes))?;

    Some(SessionWriter::Agent(writer.name().clone()))
}

/// Whether an agent has its session open, or has been cleared to open it.
pub fn is_writer(agent: &Agent, processes: &Processes) -> bool {
    processes.work_of(agent.name()).is_some()
        || agent.lifecycle().is_attached()
        || agent.job().is_before_run()
        || *agent.session().check() == WriterCheck::Free
}

/// Takes the result of that look. A session that is adopted in use is not waited for.
pub fn session_checked(agent: &mut Agent, writer: Option<SessionWriter>, out: &Outbox) {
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

    let is_refused = *session.reopening() == Reopening::Refused && session.row().refusal.is_some();

    if !is_refused || session.row().has_history || was_asked_for {
        return;
    }

    let text = "its session had no reply in it and was not kept, so it begins another";
    out.note(Some(agent.name()), text.to_owned());

    agent.session_mut().let_go();

    // Earlier failures stand, or an agent that never gets a reply would go round for ever.
    agent.timetable_mut().uncount_failure();
    if agent.timetable().failures() == 0 {
        agent.health_mut().clear_failure();
    }

    agent.lifecycle_mut().unfinish();
    agent.timetable_mut().set_not_before(None);
    agent.timetable_mut().uncount_run();
    agent.timetable_mut().want();
}
