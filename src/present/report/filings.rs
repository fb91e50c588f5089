//! Sums up what became of an agent's findings.

use std::collections::BTreeMap;

use super::room::ReportRoom;
use crate::api::{FindingReport, FindingsReport};
use crate::model::{FindingId, FindingState, PastFiling};

/// One agent's filings in a period. They are added from the latest back.
#[derive(Default)]
pub struct FilingSummary {
    /// Each finding once, as it was last filed.
    findings: Vec<Filed>,
    places: BTreeMap<FindingId, usize>,
}

struct Filed {
    report: FindingReport,
    is_old_news: bool,
}

impl FilingSummary {
    pub fn add(&mut self, past: PastFiling) {
        let filing = past.filing;

        let next_place = self.findings.len();
        let place = *self.places.entry(filing.id.clone()).or_insert(next_place);

        if place == next_place {
            let report = FindingReport {
                id: filing.id,
                action: filing.action,
                title: filing.title,
                state: filing.state,
                failures: 0,
                why: None,
            };
            self.findings.push(Filed {
                report,
                is_old_news: past.is_old_news,
            });
        }

        if filing.state.is_pending() {
            let report = &mut self.findings[place].report;
            report.failures += 1;
            report.why = report.why.take().or(filing.why);
        }
    }

    pub fn finish(self, room: ReportRoom) -> FindingsReport {
        let mut all = FindingsReport::default();
        let mut reported = Vec::new();

        for Filed {
            report,
            is_old_news,
        } in self.findings
        {
            if is_old_news {
                all.unchanged += 1;
            } else if report.state == FindingState::Reported {
                reported.push(report);
            } else if report.state == FindingState::Done {
                all.done.add(report, room.findings);
            } else {
                all.failed.add(report, room.findings);
            }
        }

        // A scan's reports are filed in the order of their priority.
        for report in reported.into_iter().rev() {
            all.reported.add(report, room.findings);
        }

        all
    }
}
