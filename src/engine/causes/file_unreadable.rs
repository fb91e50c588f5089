//! A document, the task file or the log cannot be read.

use std::path::Path;

use super::case::Case;
use super::rule::Evidence;
use crate::engine::agent::FileTrouble;
use crate::model::{FileFaultKind, Span};

/// A file that is being rewritten is missing, empty or cut short for less time than this.
const REWRITING: Span = Span::seconds(5);

/// A file has stayed unreadable. What it last gave stands meanwhile.
pub fn file_unreadable(case: &Case) -> Vec<Evidence> {
    let agent = case.agent;
    let files = &agent.spec().files;
    let mut found = Vec::new();

    for document in &files.documents {
        let Some(trouble) = agent.documents().trouble(&document.key) else {
            continue;
        };

        // An agent that we run may be the one to write it first.
        let is_new = agent.documents().last_reading(&document.key).is_none();
        let file = TroubledFile {
            noun: document.noun(),
            path: &document.path,
            trouble,
            may_be_absent: is_new && agent.is_run_by_us(),
        };
        found.extend(file.evidence(case));
    }

    if let (Some(path), Some(trouble)) = (&files.log, agent.log().trouble()) {
        // A log that has been rotated away comes back with its next line.
        let has_been_read = agent.log().row(path).is_some();
        let file = TroubledFile {
            noun: "log",
            path,
            trouble,
            may_be_absent: has_been_read || agent.is_run_by_us(),
        };
        found.extend(file.evidence(case));
    }

    found
}

struct TroubledFile<'a> {
    noun: &'a str,
    path: &'a Path,
    trouble: &'a FileTrouble,
    /// Its absence is then only a warning.
    may_be_absent: bool,
}

impl TroubledFile<'_> {
    fn evidence(&self, case: &Case) -> Option<Evidence> {
        let FileTrouble { fault, since } = self.trouble;

        let may_pass = fault.kind != FileFaultKind::Unusable && case.duty.is_live();
        if may_pass && !case.has_lasted(*since, REWRITING) {
            return None;
        }

        let usual_remedy = match fault.kind {
            FileFaultKind::Absent => "Check the path. It is read as soon as it is written.",
            FileFaultKind::Unreachable => "See that dogwatch may read it. It keeps trying.",
            FileFaultKind::Unfinished | FileFaultKind::Unusable => {
                "Correct it. What it last gave stands meanwhile."
            }
        };
        let remedy = fault.problem.help.as_deref().unwrap_or(usual_remedy);

        let path = self.path.display();
        let text = format!(
            "Its {} {path} cannot be read: {}",
            self.noun, fault.problem.what
        );
        let evidence = Evidence::new(text, remedy);

        if fault.kind == FileFaultKind::Absent && self.may_be_absent {
            Some(evidence.into_warning())
        } else {
            Some(evidence)
        }
    }
}
