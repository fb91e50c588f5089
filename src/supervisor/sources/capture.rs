//! The stdout of a scanner or a metric's command, which is kept whole and read at its end.

use crate::engine::{Captured, Launch, Purpose};
use crate::model::{Amount, Event, Problem, words};
use crate::text::{self, Masker};
use crate::{probe, protocol};

pub struct Capture {
    expected: Expected,
    bytes: Vec<u8>,
    limit: usize,
}

enum Expected {
    Findings,
    Number,
}

impl Capture {
    /// Returns an empty capture, if the launch's output is to be kept.
    pub fn for_launch(launch: &Launch) -> Option<Self> {
        let expected = if let Purpose::Scan(_) = launch.purpose {
            Expected::Findings
        } else if let Purpose::Measure(_) = launch.purpose {
            Expected::Number
        } else {
            return None;
        };

        Some(Self {
            expected,
            bytes: Vec::new(),
            limit: launch.task.settings.max_frame,
        })
    }

    /// Keeps more output, unless there is too much already.
    pub fn push(&mut self, bytes: &[u8]) {
        if self.bytes.len() <= self.limit {
            self.bytes.extend_from_slice(bytes);
        }
    }

    /// Returns what the output means, masked.
    pub fn parse(&self, masker: &Masker) -> Captured {
        match self.expected {
            Expected::Findings => Captured::Scan(self.findings(masker)),
            Expected::Number => Captured::Number(self.number(masker)),
        }
    }

    fn findings(&self, masker: &Masker) -> Result<Vec<Event>, Problem> {
        let scanned = self.text().and_then(|text| protocol::scan(&text));
        let mut events =
            scanned.map_err(|problem| Problem::new(masker.mask(&problem.to_string())))?;

        for event in &mut events {
            event.mask_scanned(masker);
        }

        Ok(events)
    }

    fn number(&self, masker: &Masker) -> Result<Amount, Problem> {
        probe::metric_from_output(&masker.mask(&self.text()?))
    }

    fn text(&self) -> Result<String, Problem> {
        if self.bytes.len() > self.limit {
            let limit = words::size(self.limit as u64);
            let what = format!("its output is longer than max_frame ({limit})");

            return Err(Problem::new(what));
        }

        text::decode(&self.bytes)
    }
}
