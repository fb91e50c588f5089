//! Reads the documents that have changed, and makes masked events of what they give.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::batch;
use crate::config::DocumentSpec;
use crate::engine::Batch;
use crate::model::{
    DocumentEntry, DocumentReading, Event, FileFault, FileFaultKind, FileStamp, FindingKey,
    Problem, Protocol, packed,
};
use crate::probe;
use crate::protocol::{Conversation, Setup};
use crate::text::Masker;

/// Reads, in order, each document whose stamp is not the `known` one.
pub fn read_changed(
    documents: &[DocumentSpec],
    known: &BTreeMap<String, FileStamp>,
    masker: &Masker,
) -> Vec<DocumentReading> {
    let has_changed = |document: &DocumentSpec, stamp| known.get(&document.key) != Some(&stamp);

    let mut stamped = documents.iter().zip(probe::document_stamps(documents));
    if !stamped.any(|(document, stamp)| has_changed(document, stamp)) {
        return Vec::new();
    }

    probe::wait_until_written(documents);

    let mut readings = Vec::new();
    for (document, stamp) in documents.iter().zip(probe::document_stamps(documents)) {
        if has_changed(document, stamp) {
            readings.push(read(document, stamp, masker));
        }
    }

    readings
}

fn read(document: &DocumentSpec, stamp: FileStamp, masker: &Masker) -> DocumentReading {
    let written_at = probe::written_at(&document.path);

    let values = probe::read_document(document, masker);
    let entries = values.and_then(|values| entries_of(values, masker));

    DocumentReading {
        document: document.key.clone(),
        filter: masker.mask(document.filter_text()).into_owned(),
        stamp,
        written_at,
        entries,
    }
}

/// Reads each value as a native event. It fails if there are some, and none can be used.
pub fn entries_of(values: Vec<Value>, masker: &Masker) -> Result<Vec<DocumentEntry>, FileFault> {
    let entries: Vec<DocumentEntry> = values.into_iter().map(|it| entry_of(&it, masker)).collect();

    let is_rubbish = |entry: &DocumentEntry| entry.events.is_empty() && entry.finding.is_none();
    if entries.iter().all(is_rubbish)
        && let Some(skip) = entries.iter().find_map(|entry| entry.skipped.first())
    {
        let problem = Problem::new(format!("nothing that it gives is an event: {}", skip.why))
            .with_help("Have its `jq` give native events, each an object with a `type`.");

        return Err(FileFaultKind::Unusable.because(problem));
    }

    Ok(entries)
}

fn entry_of(value: &Value, masker: &Masker) -> DocumentEntry {
    let line = packed::text(value);
    let Batch {
        mut events,
        skipped,
        ..
    } = parse(&line, masker);
    events.iter_mut().for_each(Event::shrink);

    let finding = match events.first() {
        Some(event) => FindingKey::of(event),
        None => finding_named_by(value, masker),
    };

    DocumentEntry {
        fingerprint: fingerprint(&line),
        finding,
        events,
        skipped,
    }
}

/// Returns the finding that an unusable value is about. One bad field must not resolve it.
fn finding_named_by(value: &Value, masker: &Masker) -> Option<FindingKey> {
    let name = json!({"type": value["type"], "id": value["id"], "agent": value["agent"]});

    FindingKey::of(parse(&packed::text(&name), masker).events.first()?)
}

fn parse(line: &str, masker: &Masker) -> Batch {
    let mut conversation = Conversation::new(Protocol::Native, Setup::default());
    conversation.event_line(line.as_bytes());

    batch::take_batch(&mut conversation.out, masker)
}

fn fingerprint(line: &str) -> u64 {
    let digest = Sha256::digest(line);

    digest.first_chunk().copied().map_or(0, u64::from_le_bytes)
}
