//! Sums up an agent's runs: how they ended, and what they said.

use std::hash::{DefaultHasher, Hasher};

use super::room::ReportRoom;
use crate::api::{AgentReport, LastWords, RunCount};
use crate::model::{PastRun, RunOutcome, Time};

/// One agent's runs in a period. They are added from the latest back.
#[derive(Default)]
pub struct RunSummary {
    counts: Vec<RunCount>,
    answers: Vec<KnownAnswer>,
    answers_left_out: u64,
    latest_start: Option<Time>,
    latest_message: Option<String>,
}

struct KnownAnswer {
    gist: u64,
    words: LastWords,
}

impl RunSummary {
    /// When the latest run began.
    pub fn latest_start(&self) -> Option<Time> {
        self.latest_start
    }

    /// Adds a run. One that had not ended before `until` counts as under way.
    pub fn add(&mut self, run: PastRun, until: Time, room: ReportRoom) {
        self.latest_start.get_or_insert(run.started_at);

        let Some(at) = run.ended_at.filter(|at| *at < until) else {
            if run.ended_at.is_none() {
                self.latest_message = run.last_words;
            }

            return self.count(RunCount {
                outcome: None,
                ended_by: None,
                count: 1,
                why: None,
            });
        };

        self.count(ending_of(&run));

        if let Some(text) = last_words_of(&run) {
            let words = LastWords {
                run: run.id,
                at,
                runs: 1,
                text: text.to_owned(),
            };
            self.add_answer(words, room);
        }
    }

    pub fn write_into(mut self, report: &mut AgentReport) {
        self.counts
            .sort_by_key(|count| (count.outcome.is_none(), count.outcome, count.ended_by));

        report.runs = self.counts;
        report.last_words = self.answers.into_iter().map(|it| it.words).collect();
        report.last_words_left_out = self.answers_left_out;
        report.latest_message = self.latest_message;
    }

    fn count(&mut self, ending: RunCount) {
        let is_alike = |known: &&mut RunCount| {
            known.outcome == ending.outcome && known.ended_by == ending.ended_by
        };

        match self.counts.iter_mut().find(is_alike) {
            Some(known) => known.count += 1,
            None => self.counts.push(ending),
        }
    }

    fn add_answer(&mut self, words: LastWords, room: ReportRoom) {
        let gist = gist(&words.text);

        if let Some(known) = self.answers.iter_mut().find(|known| known.gist == gist) {
            known.words.runs += 1;
        } else if self.answers.len() < room.answers {
            self.answers.push(KnownAnswer { gist, words });
        } else {
            self.answers_left_out += 1;
        }
    }
}

/// Returns a hash that two texts share if they differ only in their numbers and spacing.
pub fn gist(text: &str) -> u64 {
    let is_kept = |byte: &u8| !byte.is_ascii_digit() && !byte.is_ascii_whitespace();
    let kept: Vec<u8> = text.bytes().filter(is_kept).collect();

    let mut hasher = DefaultHasher::new();
    hasher.write(&kept);

    hasher.finish()
}

fn ending_of(run: &PastRun) -> RunCount {
    let mut ending = RunCount {
        outcome: run.outcome,
        ended_by: None,
        count: 1,
        why: None,
    };

    match run.outcome {
        Some(RunOutcome::Failed) => {
            ending.ended_by = run.ended_by;
            ending.why = run.summary.clone();
        }
        Some(RunOutcome::Deferred | RunOutcome::Blocked) => ending.why = run.summary.clone(),
        Some(
            RunOutcome::Succeeded | RunOutcome::Asked | RunOutcome::CutOff | RunOutcome::Stopped,
        )
        | None => {}
    }

    ending
}

/// A run from a store of format 1 or 2 has only the start of its answer, as its summary.
fn last_words_of(run: &PastRun) -> Option<&str> {
    if run.last_words.is_none() && run.outcome == Some(RunOutcome::Succeeded) {
        return run.summary.as_deref();
    }

    run.last_words.as_deref()
}
