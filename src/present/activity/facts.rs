//! The headline of what dogwatch did.

use super::changes;
use super::headline::{Headline, or_empty};
use crate::api::Tone;
use crate::model::{
    BreakKind, Cause, Decision, Fact, FindingState, PauseState, RunOutcome, Span, UntilState,
    Verdict, words,
};

/// Returns None for a fact that is no news, or has an entry of another kind.
pub fn headline(fact: &Fact) -> Option<Headline> {
    let headline = match fact {
        Fact::RunStarted { run, finding, .. } => {
            let finding = finding.as_deref().unwrap_or_default();
            Headline::new(Tone::Quiet, "run", &[&format!("#{run} started"), finding])
        }
        Fact::AuditFailed { run, why } => {
            Headline::new(Tone::Bad, "run", &[&format!("#{run} {why}")])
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
        Fact::Discovered { session, .. } => {
            Headline::new(Tone::Plain, "session", &["was found:", session])
        }
        Fact::Unlisted { why } => Headline::new(Tone::Plain, "unlisted", &[why]),
        Fact::TakenBack { session } => {
            let session = session.as_deref().unwrap_or_default();

            Headline::new(
                Tone::Plain,
                "session",
                &[
                    "is back from the terminal, whose turns are not shown here:",
                    session,
                ],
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
        | Fact::Rule { .. }
        | Fact::Prompt { .. }
        | Fact::RunEnded { .. }
        | Fact::Away { .. }
        | Fact::Picked { .. }
        | Fact::Admitted { .. }
        | Fact::Charged { .. }
        | Fact::SpendUnknown { .. } => return None,
    };

    Some(headline)
}

/// How a run ended, how long it took and what it cost.
pub fn run_end(fact: &Fact, took: Option<Span>) -> Option<Headline> {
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

    let (tone, how) = match outcome {
        _ if *failed => (Tone::Bad, "failed".to_owned()),
        Some(outcome @ (RunOutcome::Deferred | RunOutcome::Blocked)) => {
            (Tone::Plain, outcome.to_string())
        }
        Some(RunOutcome::Succeeded) => (Tone::Quiet, "succeeded".to_owned()),
        Some(RunOutcome::Asked) => (Tone::Quiet, "ended with a question".to_owned()),
        Some(RunOutcome::CutOff) => (Tone::Quiet, "was cut off".to_owned()),
        Some(RunOutcome::Stopped) => (Tone::Quiet, "was stopped".to_owned()),
        Some(RunOutcome::Failed) | None => (Tone::Quiet, format!("ended ({ended_by})")),
    };

    let mut pieces = vec![format!("#{run} {how}")];
    pieces.extend(took.map(words::age));
    pieces.push(words::marked_spend(spend, *spend_marks));

    // The summary of a run that went well is its answer, which has an entry of its own.
    if tone != Tone::Quiet {
        pieces.extend(summary.clone());
    }
    pieces.retain(|piece| !piece.is_empty());

    Some(Headline::new(tone, "run", &[&pieces.join(" · ")]))
}

/// A pause's answer, or its end if there is a reason to give for that.
fn of_pause(fact: &Fact) -> Option<Headline> {
    let Fact::Pause {
        state,
        why,
        decision,
        note,
        option,
        input,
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
    let mut text = format!("{did} {}", or_empty(by));

    let edited = input.as_ref().map(|_| "with edited input");
    let added = [option.as_deref(), edited, note.as_deref()];
    let added: Vec<&str> = added.into_iter().flatten().collect();
    if !added.is_empty() {
        text = format!("{text}: {}", added.join(" · "));
    }

    Some(Headline::new(Tone::Ask, "answer", &[&text]))
}

fn of_verdict(verdict: Verdict, causes: &[Cause]) -> Headline {
    let evidence = causes.first().map_or("", |cause| &cause.evidence);
    let tone = if verdict.is_fault() {
        Tone::Bad
    } else {
        Tone::Quiet
    };

    Headline::new(tone, verdict.as_str(), &[evidence])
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
