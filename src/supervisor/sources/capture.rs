//! The stdout of a scanner or a metric's command, which is kept whole and read at its end.

use tokio::task::spawn_blocking;
use tokio::time::sleep;

use super::control::Hurry;
use super::translation::{PATIENCE_IN_A_HURRY, too_slow};
use crate::engine::{Captured, Launch, Purpose};
use crate::filter::{Filter, FilterFailure, Translator};
use crate::model::{Amount, Event, Problem, words};
use crate::text::{self, Masker};
use crate::{probe, protocol};

pub struct Capture {
    expected: Expected,
    bytes: Vec<u8>,
    limit: usize,
    /// What a filter made of the output, which stands in its place.
    translated: Option<Result<String, FilterFailure>>,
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
            translated: None,
        })
    }

    /// Keeps more output, unless there is too much already.
    pub fn push(&mut self, bytes: &[u8]) {
        if self.bytes.len() <= self.limit {
            self.bytes.extend_from_slice(bytes);
        }
    }

    /// Puts the whole output through a filter. Output that is blank or cannot be read stays as it is.
    pub async fn translate(&mut self, filter: &Filter, hurry: Hurry) -> Result<(), FilterFailure> {
        let Some(text) = self.text().ok().filter(|text| !text.trim().is_empty()) else {
            return Ok(());
        };

        let mut translator = Translator::new(filter);
        let translating = spawn_blocking(move || translator.translate_to_lines(&text));
        let patience = async {
            hurry.comes().await;
            sleep(PATIENCE_IN_A_HURRY).await;
        };

        let translated = tokio::select! {
            Ok(translated) = translating => translated,
            () = patience => Err(too_slow()),
        };

        let outcome = translated
            .as_ref()
            .map(|_| ())
            .map_err(FilterFailure::clone);
        self.translated = Some(translated);

        outcome
    }

    /// Returns what the output means, masked.
    pub fn parse(&self, masker: &Masker) -> Captured {
        match self.expected {
            Expected::Findings => Captured::Scan(self.findings(masker)),
            Expected::Number => Captured::Number(self.number(masker)),
        }
    }

    fn findings(&self, masker: &Masker) -> Result<Vec<Event>, Problem> {
        let scanned = match &self.translated {
            None => self.text().and_then(|text| protocol::scan(&text)),
            Some(Ok(lines)) => {
                protocol::scan(lines).map_err(|problem| problem.within("after its jq filter"))
            }
            Some(Err(FilterFailure::NotJson(error))) => Err(Problem::new(format!(
                "its output is not JSON ({error}); send logs to stderr"
            ))),
            Some(Err(failure)) => Err(Problem::new(failure.describe(masker))),
        };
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
