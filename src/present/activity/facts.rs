//! The headline of what dogwatch did.

use super::changes;
use super::headline::{Headline, or_empty};
use crate::api::Tone;
use crate::model::{
    BreakKind, Cause, Decision, Fact, FindingState, PauseState, RunOutcome, UntilState, Verdict,
    words,
};

/// Returns None for a fact that the feed does not show.
pub fn headline(fact: &Fact) -> Option<Headline> {
    let headline = match fact {
        Fact::RunStarted { run, finding, .. } => {
            let finding = finding.as_deref().unwrap_or_default();
            Headline::new(Tone::Quiet, "run", &[&format!("{run} started"), finding])
        }
        Fact::RunEnded { .. } => return of_run_end(fact),
        Fact::AuditFailed { run, why } => {
            Headline::new(Tone::Bad, "run", &[&format!("{run} {why}")])
        }
        Fact::Until { state, how, output } => {
            let tone = match state {
                UntilState::Holds => Tone::Good,
                UntilState::Fails => Tone::Plain,
                UntilState::Broken | UntilState::Unproven => Tone::Bad,
            };
            Headline::new(tone, "until", &[&format!("{state}: {how}"), output])
        }
        Fact::Continued { session, after } => {
            let why = match after {
                Some(BreakKind::Limit) => "goes on by itself after a rate limit",
                Some(BreakKind::Restart) => "goes on by itself after a restart",
                None => "goes on",
            };

            Headline::new(
                Tone::Plain,
                "session",
                &[why, session.as_deref().unwrap_or_default()],
            )
        }
        Fact::TakenBack { session } => {
            let session = session.as_deref().unwrap_or_default();

            Headline::new(
                Tone::Plain,
                "session",
                &["is back from the terminal", session],
            )
        }
        Fact::Pause { .. } => return of_pause(fact),
        Fact::Tick { missed } => {
            let ticks = words::count(missed, "missed tick");
            Headline::new(Tone::Plain, "tick", &["caught up once for", &ticks])
        }
        Fact::Refused { finding, why } => {
            let finding = finding.as_deref().unwrap_or_default();
            Headline::new(Tone::Plain, "refused", &[finding, why])
        }
        Fact::Finding { id, state, why, .. } => {
            let pieces = [id, state.as_str(), or_empty(why)];
            Headline::new(tone_of(*state), "finding", &pieces)
        }
        Fact::Changed {
            commits,
            files,
            details,
            measured,
            ..
        } => {
            let measured = measured.as_deref().unwrap_or_default();
            changes::headline(*commits, files, details, measured)
        }
        Fact::Operator { did, text, by } => {
            let deed = format!("{by}: {did}");
            Headline::new(Tone::Ask, "operator", &[&deed, or_empty(text)])
        }
        Fact::Connection { error } => match error {
            Some(error) => Headline::new(Tone::Bad, "link", &[error]),
            None => Headline::new(Tone::Quiet, "link", &["connected"]),
        },
        Fact::Check { name, ok, detail } => {
            let tone = if *ok { Tone::Good } else { Tone::Bad };
            Headline::new(tone, "check", &[&format!("{name}: {detail}")])
        }
        Fact::Skipped { why } => Headline::new(Tone::Bad, "skipped", &[why]),
        Fact::Verdict { verdict, causes } => of_verdict(*verdict, causes),
        Fact::Note { text } => Headline::new(Tone::Plain, "note", &[text]),
        Fact::Started { .. }
        | Fact::Stopped
        | Fact::Away { .. }
        | Fact::Picked { .. }
        | Fact::Admitted { .. }
        | Fact::Charged { .. }
        | Fact::SpendUnknown { .. } => return None,
    };

    Some(headline)
}

fn of_run_end(fact: &Fact) -> Option<Headline> {
    let Fact::RunEnded {
        run,
        ended_by,
        summary,
        spend,
        spend_marks,
        failed,
        outcome,
        ..
    } = fact
    else {
        return None;
    };

    if *failed {
        let lead = format!("{run} failed:");
        return Some(Headline::new(Tone::Bad, "run", &[&lead, or_empty(summary)]));
    }

    if let Some(outcome @ (RunOutcome::Deferred | RunOutcome::Blocked)) = outcome {
        let lead = format!("{run} {outcome}:");
        return Some(Headline::new(
            Tone::Plain,
            "run",
            &[&lead, or_empty(summary)],
        ));
    }

    let lead = format!("{run} ended ({ended_by})");
    Some(Headline::new(
        Tone::Quiet,
        "run",
        &[&lead, &words::marked_spend(spend, *spend_marks)],
    ))
}

/// A pause's answer, or its end if there is a reason to give for that.
fn of_pause(fact: &Fact) -> Option<Headline> {
    let Fact::Pause {
        state,
        why,
        decision,
        note,
        option,
        by,
        ..
    } = fact
    else {
        return None;
    };

    if *state != PauseState::Answered {
        let text = format!("{state}: {}", why.as_ref()?);
        return Some(Headline::new(Tone::Ask, "pause", &[&text]));
    }

    let did = match decision {
        Some(Decision::Resume) => "resumed by",
        Some(Decision::Cancel) | None => "cancelled by",
    };
    let pieces = [did, or_empty(by), or_empty(option), or_empty(note)];

    Some(Headline::new(Tone::Ask, "answer", &pieces))
}

fn of_verdict(verdict: Verdict, causes: &[Cause]) -> Headline {
    let evidence = causes.first().map_or("", |cause| &cause.evidence);
    let tone = if verdict.is_fault() {
        Tone::Bad
    } else {
        Tone::Quiet
    };

    Headline::new(tone, "verdict", &[verdict.as_str(), evidence])
}

fn tone_of(state: FindingState) -> Tone {
    match state {
        FindingState::Done => Tone::Good,
        FindingState::Blocked | FindingState::Parked | FindingState::Failed => Tone::Bad,
        FindingState::Running
        | FindingState::Refused
        | FindingState::Queued
        | FindingState::Reported
        | FindingState::Resolved
        | FindingState::Dismissed => Tone::Quiet,
    }
}
