//! What the operator was told, against which the agent's and the store's word is checked.

use std::collections::BTreeSet;

use super::plan::Decision;
use super::status::{Pause, Report, Status};
use crate::support::*;

/// What a command's exit says of its effect.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Receipt {
    Acknowledged,
    Refused,
    /// The supervisor went away before it replied.
    Unknown,
}

impl Receipt {
    const NO_SUPERVISOR: i32 = 3;

    pub fn of(ran: &Ran) -> Self {
        match ran.code {
            0 => Self::Acknowledged,
            1 => Self::Refused,
            Self::NO_SUPERVISOR => Self::Unknown,
            _ => panic!("an exit that means nothing: {ran:?}"),
        }
    }
}

#[derive(Debug)]
pub struct Attempt {
    pub pause: Pause,
    pub decision: Decision,
    pub receipt: Receipt,
}

#[derive(Default)]
pub struct Books {
    attempts: Vec<Attempt>,
    /// Those of them that were made on the present store.
    first_in_store: usize,
    cents: u64,
    /// The runs that had started before there was the present store.
    starts_before_store: usize,
}

impl Books {
    pub fn record_attempt(&mut self, attempt: Attempt) {
        self.attempts.push(attempt);
    }

    /// Records an `emit`, which is either taken or refused, whatever happens.
    pub fn record_spend(&mut self, cents: u64, emit: &Ran) {
        match Receipt::of(emit) {
            Receipt::Acknowledged => self.cents += cents,
            Receipt::Refused => {}
            Receipt::Unknown => panic!("an emit was left in doubt: {emit:?}"),
        }
    }

    /// Records that the state folder has gone, after so many starts.
    pub fn begin_new_store(&mut self, starts: usize) {
        self.first_in_store = self.attempts.len();
        self.cents = 0;
        self.starts_before_store = starts;
    }

    /// Checks the answers that agents have read: none is doubled, and no resume is unasked or was refused.
    pub fn check_answers(&self, read: &str) {
        let mut tokens = BTreeSet::new();

        for line in read.lines() {
            let answer: Value = serde_json::from_str(line).unwrap();
            let token = answer["resume_token"].as_str().unwrap().to_owned();

            let was_asked_for = self.attempts.iter().any(|attempt| {
                attempt.pause.resume_token == token
                    && answer["type"] == attempt.decision.word()
                    && attempt.receipt != Receipt::Refused
            });
            assert!(was_asked_for, "nobody asked for {answer}");
            assert!(tokens.insert(token), "a second answer: {answer}");
        }
    }

    /// Checks that the store has every resume that was acknowledged.
    pub fn check_stored_resumes(&self, status: &Status) {
        for attempt in &self.attempts[self.first_in_store..] {
            if attempt.decision == Decision::Resume && attempt.receipt == Receipt::Acknowledged {
                let pause = status.pauses.iter().find(|it| it.id == attempt.pause.id);
                let decision = pause.and_then(|pause| pause.decision.as_deref());

                assert_eq!(decision, Some("resume"), "{attempt:?}");
            }
        }
    }

    /// Checks that the spend which was acknowledged is counted, and no other.
    pub fn check_spend(&self, report: &Report) {
        let dollars = report.total_spend.usd;

        assert_eq!(dollars, self.cents as f64 / 100.0);
    }

    /// Checks that the budget was charged once for each run, and that each of these starts is a run.
    /// A kill may come between a run's record and its start.
    pub fn check_charges(&self, status: &Status, starts: usize) {
        let charged = status.budgets[0].used + status.budgets[0].reserved;

        let runs = status.runs.iter().filter(|run| run.agent == "asker");
        let runs = runs
            .filter(|run| run.ended_by.as_deref() != Some("spawn_error"))
            .count();
        let started = starts - self.starts_before_store;

        assert_eq!(charged, runs);
        assert!(runs >= started, "{started} starts, and {runs} runs");
    }
}
