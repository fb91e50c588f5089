//! A run was broken off, or its session cannot be opened, and the work does not go on.

use super::case::Case;
use super::rule::Evidence;
use crate::engine::agent::{Reopening, WriterCheck};
use crate::engine::duty::Duty;
use crate::model::{BreakKind, Origin, Remedy, Span};

/// A supervisor that is to start the config does so in its first moment.
const FIRST_MOMENT: Span = Span::milliseconds(1);

/// A crash or a shutdown ended its work, and nothing will take that up.
pub fn cut_off(case: &Case) -> Vec<Evidence> {
    let agent = case.agent;
    if case.duty == Duty::Closing || case.is_excused() || case.run().is_some() {
        return Vec::new();
    }

    let what = match agent.session().broken_by(BreakKind::Restart) {
        Some(_) if goes_on_by_itself(case) || may_be_starting(case) => return Vec::new(),
        Some(last) => format!(
            "Its run was cut off in mid-work, as of {}",
            case.clock(last.at)
        ),
        None if is_loop_left_over(case) => "Its loop ended with its supervisor".to_owned(),
        None => return Vec::new(),
    };

    let mut text = format!("{what}, and nothing will continue it{}", lack(case));
    if agent.spec().schedule.is_some() {
        text += "; its next tick only starts another";
    }

    vec![Evidence::new(text, way_to_go_on("To go on, ", case))]
}

/// The program would not open its session, or another process has that open.
pub fn session_unavailable(case: &Case) -> Vec<Evidence> {
    let agent = case.agent;
    let session = agent.session();
    let Some(id) = session.id() else {
        return Vec::new();
    };

    if let Some(why) = &session.row().refusal {
        let lead = "If it is gone for good, ";
        let remedy = Remedy::with_command(lead, "start --fresh", agent.name(), " begins another.");

        return vec![Evidence::new(
            format!("Its session could not be opened: {why}"),
            remedy,
        )];
    }

    // What the operator asked for has been refused to their face.
    let is_waited_for = agent.timetable().is_wanted() && *session.reopening() != Reopening::Asked;

    match session.check() {
        WriterCheck::Taken { writer, .. } if is_waited_for => vec![Evidence::new(
            format!("Session {id} is open in {writer}"),
            "Quit that program, and it goes on by itself.",
        )],
        WriterCheck::Taken { .. } | WriterCheck::Due | WriterCheck::Asked | WriterCheck::Free => {
            Vec::new()
        }
    }
}

/// Whether a run will take up the work that was broken off, with nobody's help.
pub fn goes_on_by_itself(case: &Case) -> bool {
    let agent = case.agent;
    let is_continued = agent.break_to_continue().is_some();

    if agent.lifecycle().is_enabled() {
        return agent.wants_to_run()
            || agent.job().is_before_run()
            || (is_continued && agent.job().is_in_hand());
    }

    // The config says that it does, at the next `up`.
    is_continued && agent.lifecycle().origin() == Origin::Config
}

/// Whether `up` may be about to start it.
pub fn may_be_starting(case: &Case) -> bool {
    let agent = case.agent;
    let is_started_by_up =
        agent.lifecycle().origin() == Origin::Config || agent.break_to_continue().is_some();

    case.duty == Duty::Standby
        && is_started_by_up
        && !case
            .alarm
            .has_passed(case.uptime.started_at() + FIRST_MOMENT)
}

/// The command that takes its work up again, after `lead`.
pub fn way_to_go_on(lead: &str, case: &Case) -> Remedy {
    let agent = case.agent;
    let name = agent.name();

    let waits_for_up = case.duty != Duty::Up && !agent.lifecycle().is_enabled();

    if waits_for_up && agent.break_to_continue().is_some() {
        format!("{lead}`dogwatch up` continues the same session.").into()
    } else if agent.resumable_session().is_some() {
        let rest = " with your next prompt continues the same session.";

        Remedy::with_command(lead, "say", name, rest)
    } else if agent.is_run_by_us() {
        Remedy::with_command(lead, "start", name, " runs it again from its prompt.")
    } else {
        Remedy::with_command(
            format!("{lead}`dogwatch run` it again; or "),
            "forget",
            name,
            ".",
        )
    }
}

/// A clause on the variables for want of which it does not go on by itself, or nothing.
pub fn lack(case: &Case) -> String {
    let recipe = case.agent.recipe();
    let needed = recipe.lacking().needed;

    if needed.is_empty() || recipe.lent().is_none_or(|env| env.is_empty()) {
        return String::new();
    }

    format!(" (the supervisor lacks {})", needed.join(", "))
}

/// Whether it is a loop that `run` began under an earlier supervisor, and that had more to do.
fn is_loop_left_over(case: &Case) -> bool {
    let agent = case.agent;
    let lifecycle = agent.lifecycle();

    lifecycle.origin() == Origin::Run
        && agent.spec().until.is_some()
        && !lifecycle.is_enabled()
        && lifecycle.finished().is_none()
        && agent.session().last_break().is_none()
}
