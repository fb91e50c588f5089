//! Turns what an adapter has made into a batch for the engine, with its secrets masked.

#[cfg(test)]
mod tests;

use crate::api::Emission;
use crate::engine::{Batch, Source};
use crate::model::{LiveNews, Protocol, Skip, WallClock, words};
use crate::protocol::{self, Conversation, Out, Setup};
use crate::text::{Masker, Missing};

/// How much of a skipped line is quoted beside its cause.
const QUOTED_BYTES: usize = 200;

/// Takes the events and skipped lines out of an adapter's output.
pub fn take_batch(out: &mut Out, masker: &Masker) -> Batch {
    let mut events = std::mem::take(&mut out.events);

    for mut pieces in protocol::streamed_texts(&mut events) {
        masker.mask_pieces(&mut pieces);
    }
    for event in &mut events {
        event.visit(masker);
    }

    let mut skipped = Vec::new();
    for line in out.skipped.drain(..) {
        skipped.push(describe_skip(&line.why, &line.start, masker));
    }

    Batch {
        events,
        skipped,
        is_at_work: std::mem::take(&mut out.is_at_work),
        live: LiveNews::default(),
        cursor: None,
        says_taken: None,
        lost_frame: None,
    }
}

/// Returns the source that an emission's events come from.
pub fn source_of(emission: &Emission) -> Source {
    Source::Emit {
        agent: emission.agent.clone(),
        id: emission.id.clone(),
    }
}

/// Reads an emission's lines as native events.
pub fn parse_emission(emission: &Emission, masker: &Masker) -> Batch {
    let mut conversation = Conversation::new(Protocol::Native, Setup::default());
    conversation.out.skipped.clone_from(&emission.skipped);

    for line in &emission.lines {
        conversation.event_line(line.as_bytes());
    }

    take_batch(&mut conversation.out, masker)
}

/// Returns why each of a batch's lines was skipped, and why each event will lose a time.
pub fn skip_reasons(batch: &Batch) -> Vec<String> {
    let of_lines = batch.skipped.iter().map(|skip| skip.why.clone());
    let of_times = batch.events.iter().filter_map(WallClock::unreadable_time);

    of_lines.chain(of_times.map(|it| it.to_string())).collect()
}

/// Says why a line was skipped, and how it began.
pub fn describe_skip(why: &str, start: &str, masker: &Masker) -> Skip {
    // The spool keeps the start of the line at the end of its cause.
    let evidence = if start.is_empty() { why } else { start };
    let subject = protocol::skip_subject(evidence);

    let quoted = quote(start, masker);
    let why = masker.mask(why);
    let why = if quoted.is_empty() {
        why.into_owned()
    } else {
        format!("{why}: {quoted}")
    };

    Skip { why, subject }
}

/// Masks the start of a line, and only then shortens it, so that no part of a secret is left.
fn quote(start: &str, masker: &Masker) -> String {
    let missing = Missing {
        start: false,
        end: start.ends_with('…'),
    };
    let bytes = start.trim_end_matches('…').as_bytes();
    let masked = masker.tail_line(bytes, missing);

    words::line(&masked, QUOTED_BYTES)
}
