//! The machine around the agents, which scripts and probes read, and scripts and tests change.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::repository::SimulatedRepository;
use crate::config::{AgentSpec, MetricSource};
use crate::model::{
    Amount, DocumentEntry, DocumentReading, FileFault, FileFaultKind, FileStamp, Flaw, MetricProbe,
    PinnedFile, ProbeResult, Problem, RepositoryLook, Span, Time,
};
use crate::supervisor;
use crate::text::Masker;

/// Something that can be so on the machine, and changes what a script does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Condition {
    // For `lessons`
    /// The scanner asks for reports, and never for a review.
    ScannerOnlyReports,
    /// A review runs in a folder that has no lessons.
    WrongFolder,
    /// A review succeeds, and leaves no record of that.
    ProgressNotWritten,
    /// Every check fails, until a heal has run.
    BridgeDown,
    HealNotFound,

    // For `one_finding`
    ScanFails,
    /// The scanner succeeds, and what it prints is no list of findings.
    ScanPrintsRubbish,
    /// The scanner finds nothing.
    FindingGone,
    ActionFails,
    ActionRateLimited,
    BeforeRefuses,
    AuditFails,
}

/// The files that the agents work on, and what is wrong just now.
#[derive(Default)]
pub struct Machine {
    /// A process that has every session open.
    pub other_writer: Option<u32>,
    /// How long a probe takes over the files, and then over the repository.
    pub files_take: Span,
    pub git_takes: Span,
    conditions: BTreeSet<Condition>,
    /// What each metric's file holds. One that was never written holds 0.
    metrics: BTreeMap<String, i64>,
    /// When each metric's file was written, where a test has said.
    file_dates: BTreeMap<String, Time>,
    pinned: Vec<PinnedFile>,
    flaws: Vec<Flaw>,
    /// The targets on which an action has done its work.
    finished: BTreeSet<String>,
    repository: Option<SimulatedRepository>,
    /// The documents that have been written since the last probe, by key.
    documents: BTreeMap<String, DocumentReading>,
}

impl Machine {
    pub fn set(&mut self, condition: Condition) {
        self.conditions.insert(condition);
    }

    pub fn clear(&mut self, condition: Condition) {
        self.conditions.remove(&condition);
    }

    pub fn has(&self, condition: Condition) -> bool {
        self.conditions.contains(&condition)
    }

    pub fn metric(&self, name: &str) -> i64 {
        self.metrics.get(name).copied().unwrap_or(0)
    }

    /// Adds one to a metric.
    pub fn bump(&mut self, metric: &str) {
        *self.metrics.entry(metric.to_owned()).or_default() += 1;
    }

    /// Writes a metric's file, and gives it a date.
    pub fn write_metric(&mut self, metric: &str, value: i64, at: Time) {
        self.metrics.insert(metric.to_owned(), value);
        self.file_dates.insert(metric.to_owned(), at);
    }

    /// Writes plan.md, the one file that an agent can pin.
    pub fn write_plan(&mut self, text: &str) {
        // A digest need only differ when the text does.
        self.pinned = vec![PinnedFile {
            path: "/project/plan.md".into(),
            sha256: text.into(),
            text: text.into(),
        }];
    }

    /// Writes a file in the project, and says what its filter then gives.
    pub fn write_document(&mut self, name: &str, values: Vec<Value>, at: Time) {
        let entries = supervisor::entries_of(values, &Masker::default());

        self.put_document(name, entries, at);
    }

    /// Leaves a file in the project so that it cannot be read.
    pub fn spoil_document(&mut self, name: &str, kind: FileFaultKind, at: Time) {
        self.put_document(name, Err(kind.because(Problem::new("it is spoilt"))), at);
    }

    fn put_document(
        &mut self,
        name: &str,
        entries: Result<Vec<DocumentEntry>, FileFault>,
        at: Time,
    ) {
        let reading = DocumentReading {
            document: format!("/project/{name}"),
            filter: String::new(),
            stamp: FileStamp::default(),
            written_at: Some(at),
            entries,
        };

        self.documents.insert(reading.document.clone(), reading);
    }

    /// Has every probe find this flaw.
    pub fn add_flaw(&mut self, flaw: Flaw) {
        self.flaws.push(flaw);
    }

    pub fn finish(&mut self, target: &str) {
        self.finished.insert(target.to_owned());
    }

    pub fn is_finished(&self, target: &str) -> bool {
        self.finished.contains(target)
    }

    /// Returns the agents' repository. There is none until it is first asked for.
    pub fn repository(&mut self) -> &mut SimulatedRepository {
        self.repository.get_or_insert_default()
    }

    /// Returns what a probe of the agent's files finds.
    pub fn probe(&mut self, spec: &AgentSpec) -> ProbeResult {
        let mut readings = Vec::new();

        for (name, metric) in &spec.metrics {
            if metric.source != MetricSource::Events {
                readings.push(MetricProbe {
                    name: name.clone(),
                    value: Ok(Amount::whole(self.metric(name))),
                    written_at: self.file_dates.get(name).copied(),
                });
            }
        }

        let mut documents = Vec::new();
        for document in &spec.files.documents {
            if let Some(mut reading) = self.documents.remove(&document.key) {
                reading.filter = document.filter_text().to_owned();
                documents.push(reading);
            }
        }

        ProbeResult {
            documents,
            flaws: self.flaws.clone(),
            pins: self.pinned.clone(),
            awaits_own_work: false,
            readings,
            repository: self.repository.as_ref().map(|_| "top".to_owned()),
            log_fault: None,
        }
    }

    /// Returns what a look at the repository finds.
    pub fn look(&mut self) -> RepositoryLook {
        RepositoryLook {
            git: self.repository.as_mut().map(SimulatedRepository::look),
            ..RepositoryLook::default()
        }
    }
}
