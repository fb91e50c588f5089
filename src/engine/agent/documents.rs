//! An agent's documents: what each gave last, so that only what is new is heard.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::file_trouble::FileTrouble;
use crate::config::DocumentSpec;
use crate::engine::table::Table;
use crate::model::{
    AgentName, Changes, DocumentEntry, DocumentRow, FileFault, FileStamp, FindingKey, Time, limits,
};

/// A reading's entries, parted by whether the reading before gave them too.
#[derive(Default)]
pub struct SortedEntries {
    pub new: Vec<DocumentEntry>,
    pub repeated: Vec<DocumentEntry>,
}

/// A reading that fails changes nothing of what its document gave.
pub struct Documents {
    agent: AgentName,
    rows: Table<String, DocumentRow>,
    /// The files as they were when this supervisor last tried them.
    stamps: BTreeMap<String, FileStamp>,
    troubles: BTreeMap<String, FileTrouble>,
}

impl Documents {
    pub fn load(agent: &AgentName, stored: Vec<DocumentRow>) -> Self {
        let mut rows = Table::default();
        for row in stored {
            rows.load(row.document.clone(), row);
        }

        Self {
            agent: agent.clone(),
            rows,
            stamps: BTreeMap::new(),
            troubles: BTreeMap::new(),
        }
    }

    /// A document whose stamp is still this need not be read again.
    pub fn stamps(&self) -> &BTreeMap<String, FileStamp> {
        &self.stamps
    }

    /// The document's last whole reading, if it has had one.
    pub fn last_reading(&self, document: &str) -> Option<&DocumentRow> {
        self.rows.get(document)
    }

    pub fn trouble(&self, document: &str) -> Option<&FileTrouble> {
        self.troubles.get(document)
    }

    /// The findings that their document no longer gives.
    ///
    /// A finding belongs to the first of the `listed` documents that has given it.
    pub fn dropped_findings(&self, listed: &[DocumentSpec]) -> BTreeSet<&FindingKey> {
        let mut given: BTreeSet<&FindingKey> = BTreeSet::new();
        let mut dropped = BTreeSet::new();

        for row in listed.iter().filter_map(|it| self.rows.get(&it.key)) {
            given.extend(&row.findings);
            dropped.extend(row.dropped.iter().filter(|key| !given.contains(key)));
        }

        dropped
    }

    /// Records that the file was tried as it stood at `stamp`.
    pub fn record_stamp(&mut self, document: &str, stamp: FileStamp) {
        self.stamps.insert(document.to_owned(), stamp);
    }

    /// Records a reading that failed. The file has been so since `since`, at the latest.
    pub fn record_fault(&mut self, document: &str, fault: FileFault, since: Time) {
        let trouble = FileTrouble::after(self.troubles.get(document), fault, since);

        self.troubles.insert(document.to_owned(), trouble);
    }

    /// Takes a whole reading in place of the last.
    pub fn replace(
        &mut self,
        document: &str,
        filter: String,
        entries: Vec<DocumentEntry>,
        now: Time,
    ) -> SortedEntries {
        self.troubles.remove(document);

        let row = self
            .rows
            .edit_or_insert(document.to_owned(), || DocumentRow {
                agent: self.agent.clone(),
                document: document.to_owned(),
                ..DocumentRow::default()
            });
        row.filter = filter;
        row.read_at = now;

        replace_findings(row, &entries);
        replace_fingerprints(row, entries)
    }

    /// Forgets the documents that are not `listed`. Returns the findings that only they gave.
    pub fn forget_unlisted(&mut self, listed: &[DocumentSpec]) -> BTreeSet<FindingKey> {
        let is_listed = |key: &String| listed.iter().any(|document| document.key == *key);

        self.stamps.retain(|key, _| is_listed(key));
        self.troubles.retain(|key, _| is_listed(key));

        let mut orphans = BTreeSet::new();
        for row in self.rows.rows().filter(|row| !is_listed(&row.document)) {
            orphans.extend(row.findings.iter().cloned());
        }

        let unlisted = self.rows.keys_where(|row| !is_listed(&row.document));
        self.rows.remove_all(unlisted);

        orphans.retain(|key| self.rows.rows().all(|row| !row.findings.contains(key)));
        orphans
    }

    pub fn mark_all_changed(&mut self) {
        self.rows.mark_all_changed();
    }

    pub fn save(&mut self, changes: &mut Changes) {
        self.rows
            .save(&mut changes.rows.documents, &mut changes.removed.documents);
    }
}

fn replace_findings(row: &mut DocumentRow, entries: &[DocumentEntry]) {
    let named = entries.iter().filter_map(|entry| entry.finding.clone());
    let mut findings: BTreeSet<FindingKey> = named.collect();

    // An entry that cannot be read at all may be any of the old findings.
    let is_unreadable =
        |entry: &DocumentEntry| !entry.skipped.is_empty() && entry.finding.is_none();
    if entries.iter().any(is_unreadable) {
        let room = limits::DOCUMENT_VALUES.saturating_sub(findings.len());
        findings.extend(row.findings.iter().take(room).cloned());
    }

    row.dropped.retain(|key| !findings.contains(key));

    let surplus = row.dropped.len().saturating_sub(limits::DROPPED_FINDINGS);
    row.dropped.drain(..surplus);

    row.dropped
        .extend(row.findings.difference(&findings).cloned());
    row.findings = findings;
}

/// A value that comes more often than it did is new, as a history's second report of one thing is.
fn replace_fingerprints(row: &mut DocumentRow, entries: Vec<DocumentEntry>) -> SortedEntries {
    let mut unmatched: HashMap<u64, usize> = HashMap::new();
    for fingerprint in row.fingerprints.drain(..) {
        *unmatched.entry(fingerprint).or_default() += 1;
    }

    let mut sorted = SortedEntries::default();

    for entry in entries {
        row.fingerprints.push(entry.fingerprint);

        match unmatched.get_mut(&entry.fingerprint) {
            Some(count @ 1..) => {
                *count -= 1;
                sorted.repeated.push(entry);
            }
            Some(0) | None => sorted.new.push(entry),
        }
    }

    sorted
}
