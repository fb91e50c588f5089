//! Findings that rest as done, though their success moved nothing and their scanner still finds them.

use super::case::Case;
use crate::model::{FindingRow, Remedy, words};

/// The most findings that one remedy names.
const MOST_NAMED: usize = 10;

/// The findings that rest so, if any does.
pub struct RestingFindings<'a> {
    rows: Vec<&'a FindingRow>,
}

impl<'a> RestingFindings<'a> {
    pub fn of(case: &Case<'a>) -> Option<Self> {
        let findings = case.agent.findings();
        let marked = findings.summary().without_effect.iter();

        let is_resting =
            |row: &&FindingRow| row.not_before.is_some_and(|at| !case.alarm.has_passed(at));
        let rows: Vec<&FindingRow> = marked
            .filter_map(|id| findings.get(id))
            .filter(is_resting)
            .collect();

        if rows.is_empty() {
            None
        } else {
            Some(Self { rows })
        }
    }

    /// A remedy that begins with `lead`, and goes on to the command that queues them again.
    pub fn remedy(&self, lead: &str, case: &Case) -> Remedy {
        let named = self.rows.iter().take(MOST_NAMED);

        let rest = match self.rows.len().saturating_sub(MOST_NAMED) {
            0 => ".".to_owned(),
            more => format!(", and likewise the {more} more that `dogwatch findings` marks."),
        };

        Remedy::with_command(lead, "retry", case.agent.name(), rest)
            .with_arguments(named.map(|row| row.id.as_str()))
    }

    /// How many they are, and until when they rest.
    pub fn describe(&self, case: &Case) -> String {
        let count = words::count(self.rows.len(), "finding");
        let until = self.rows.iter().filter_map(|row| row.not_before).max();
        let until = case.clock(until.unwrap_or(case.now()));

        format!("{count} that succeeded without effect will not be tried again until {until}")
    }

    /// Whether one has been found again, or passed over for a later action. Until then its metric may
    /// only be late, and the next scan resolve it.
    pub fn has_been_passed_over(&self, case: &Case) -> bool {
        let last_try = case.agent.findings().summary().last_tried_at();
        let last_scan = |row: &FindingRow| case.agent.tick().scanned_at(row.scanner.as_ref()?);

        self.rows
            .iter()
            .any(|row| row.tried_at < last_try || row.handled_at < last_scan(row))
    }
}
