//! The estimates that stand in for a run's spend until the agent reports it.

use std::mem;

use crate::engine::jump::Jump;
use crate::model::{Amount, RunId, RunRow, TOKENS, Time, USD, limits};

/// An amount that was booked as an estimate, and may have to be taken back.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Estimate {
    pub amount: Amount,
    /// When the agent's totals count it.
    pub at: Time,
    /// When the budgets count it.
    pub charged_at: Time,
}

/// How the tokens that an agent has counted stand to the dollars that it has reported.
#[derive(Clone, Copy, Default, PartialEq)]
enum Payment {
    #[default]
    Even,
    /// There are tokens that no dollars have paid for.
    Owed,
    /// Its last dollars came before their tokens, so pricing those would count them twice.
    Ahead,
}

/// A guess at tokens, with the dollars that were worked out from it.
#[derive(Default)]
pub struct Guesses {
    pub tokens: Vec<Estimate>,
    pub dollars: Vec<Estimate>,
}

/// What is not yet settled of one run's spend, or of spend that belongs to no run.
///
/// Each estimate is given out once, to be replaced, so that nothing is counted twice.
#[derive(Default)]
pub struct SpendMeter {
    run: Option<RunId>,
    /// The dollars for tokens that the agent has counted.
    priced: Vec<Estimate>,
    guesses: Guesses,
    payment: Payment,
    /// Since when there has been spend that could not be put in dollars.
    gap_since: Option<Time>,
}

impl SpendMeter {
    /// Turns to this run, unless it is on it. Estimates for another run stay as they were booked.
    pub fn turn_to(&mut self, run: Option<&RunRow>) {
        if self.run != run.map(|run| run.id) {
            *self = run.map(Self::resumed).unwrap_or_default();
        }
    }

    /// The meter of a run that may have begun under the last supervisor.
    fn resumed(run: &RunRow) -> Self {
        let estimates_in = |unit: &str| {
            let amount = run.estimated.get(unit).filter(|it| it.is_positive());

            Vec::from_iter(amount.map(|&amount| Estimate {
                amount,
                at: run.started_at,
                charged_at: run.started_at,
            }))
        };

        let mut meter = Self {
            run: Some(run.id),
            gap_since: run.gap.as_ref().map(|_| run.started_at),
            ..Self::default()
        };

        meter.guesses.tokens = estimates_in(TOKENS);
        for estimate in estimates_in(USD) {
            meter.add_dollars(estimate);
        }

        meter
    }

    /// Whether the tokens that the agent has counted are paid for already.
    pub fn is_paid_ahead(&self) -> bool {
        self.payment == Payment::Ahead
    }

    /// Whether tokens that the agent has counted still wait for their dollars.
    pub fn is_owed(&self) -> bool {
        self.payment == Payment::Owed
    }

    /// Whether there is an estimate in dollars, and it leaves nothing out.
    pub fn has_priced_everything(&self) -> bool {
        !self.priced.is_empty() && self.gap_since.is_none()
    }

    pub fn has_guesses(&self) -> bool {
        !self.guesses.tokens.is_empty()
    }

    pub fn add_guess(&mut self, tokens: Estimate) {
        add(&mut self.guesses.tokens, tokens);
    }

    /// Keeps the dollars that were worked out from the latest tokens, guessed or counted.
    pub fn add_dollars(&mut self, dollars: Estimate) {
        if self.has_guesses() {
            add(&mut self.guesses.dollars, dollars);
        } else {
            add(&mut self.priced, dollars);
        }
    }

    /// Records that the agent has counted tokens. Returns the guesses that this replaces.
    pub fn count_tokens(&mut self) -> Guesses {
        if self.payment == Payment::Even {
            self.payment = Payment::Owed;
        }

        mem::take(&mut self.guesses)
    }

    /// Records that the agent has reported dollars. Returns the estimates that they replace, oldest
    /// first.
    pub fn pay(&mut self, dollars: Amount) -> Vec<Estimate> {
        let has_tokens_to_pay = self.is_owed() || !self.priced.is_empty();

        self.payment = if dollars.is_positive() && !has_tokens_to_pay {
            Payment::Ahead
        } else {
            Payment::Even
        };

        let mut replaced = mem::take(&mut self.priced);
        replaced.append(&mut self.guesses.dollars);

        replaced
    }

    /// Moves its estimates as the budgets move their charges, so that each can still be taken back.
    pub fn follow_clock(&mut self, jump: Jump) {
        let guesses = self
            .guesses
            .tokens
            .iter_mut()
            .chain(&mut self.guesses.dollars);
        let estimates = self.priced.iter_mut().chain(guesses);

        jump.shift(estimates.map(|estimate| &mut estimate.charged_at));
    }

    pub fn has_gap(&self) -> bool {
        self.gap_since.is_some()
    }

    pub fn open_gap(&mut self, at: Time) {
        self.gap_since = Some(at);
    }

    /// Ends the gap. Returns when it began, if there was one.
    pub fn close_gap(&mut self) -> Option<Time> {
        self.gap_since.take()
    }
}

/// Adds an estimate to a list. In a full list, it joins the last one.
fn add(estimates: &mut Vec<Estimate>, estimate: Estimate) {
    let is_full = estimates.len() >= limits::ESTIMATES_PER_RUN;

    match estimates.last_mut() {
        Some(last) if is_full => last.amount += estimate.amount,
        _ => estimates.push(estimate),
    }
}
