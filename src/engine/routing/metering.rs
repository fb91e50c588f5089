//! Spend as it is reported: tokens are priced at once, and the agent's own figures then replace the
//! estimates.

use super::spending::{self, Account, Expense, KnownBy};
use crate::engine::agent::{Agent, Estimate, SpendMeter};
use crate::engine::budgets::Budgets;
use crate::engine::outbox::Outbox;
use crate::engine::runs::Runs;
use crate::model::{
    Amount, Fact, LoggedCost, RunRow, SpendGap, Spent, TOKENS, TallyKind, Time, Tokens, USD,
};

/// Tokens that are still to be put in dollars.
#[must_use]
pub struct Unpriced(pub Tokens);

/// The owners that one report of spend bears on, and what it is charged to.
pub struct Metering<'a> {
    pub agent: &'a mut Agent,
    pub budgets: &'a mut Budgets,
    pub runs: &'a mut Runs,
    pub out: &'a mut Outbox,
    pub account: Account,
    /// When it was spent, by the agent's clock.
    pub at: Time,
}

impl Metering<'_> {
    /// Books what the agent reports, in place of what was estimated for it.
    pub fn report(&mut self, spent: &Spent) -> Option<Unpriced> {
        if spent.unit == TOKENS {
            return self.tokens(spent);
        }

        if spent.unit == USD {
            self.dollars(spent);
            return spent.unpaid_tokens.map(Unpriced);
        }

        self.charge(&spent.unit, spent.amount);
        None
    }

    /// Books an amount that the log already has, and that replaces no estimate.
    pub fn charge(&mut self, unit: &str, amount: Amount) {
        self.book(unit, self.dated(amount));
    }

    /// Books the dollars that were worked out from the latest tokens.
    pub fn estimate(&mut self, dollars: Amount) {
        let estimate = self.dated(dollars);

        self.meter().add_dollars(estimate);
        self.book(USD, estimate);
        self.mark_as_estimated(USD, estimate);

        self.log_estimated(USD, dollars);
    }

    /// Books tokens from a session's own log, with the dollars that came with them.
    pub fn book_logged(&mut self, spent: &Spent, cost: LoggedCost) {
        self.charge(TOKENS, spent.amount);

        let fact = match cost {
            LoggedCost::Reported(amount) | LoggedCost::Estimated(amount) => {
                let estimated = matches!(cost, LoggedCost::Estimated(_));

                self.charge(USD, amount);
                if estimated {
                    self.mark_as_estimated(USD, self.dated(amount));
                }

                Fact::Charged {
                    amount,
                    unit: USD.to_owned(),
                    estimated,
                }
            }
            LoggedCost::Unknown => {
                let gap = match spent.model.clone() {
                    Some(model) => SpendGap::UnpricedModel { model },
                    None => SpendGap::UnnamedModel,
                };

                self.count_gaps(Amount::whole(1), self.at);
                if let Some(run) = self.account.run {
                    self.runs.set_gap(run, Some(gap.clone()));
                }

                Fact::SpendUnknown { gap }
            }
        };

        self.out.dated_fact(Some(self.agent.name()), fact, self.at);
    }

    /// Records that there is spend whose dollars are not known.
    pub fn open_gap(&mut self, gap: SpendGap) {
        let at = self.at;
        if self.meter().has_gap() {
            return;
        }

        self.meter().open_gap(at);
        self.count_gaps(Amount::whole(1), at);

        if let Some(run) = self.account.run {
            self.runs.set_gap(run, Some(gap.clone()));
        }
        self.out.fact(self.agent.name(), Fact::SpendUnknown { gap });
    }

    /// Records that dollars have been booked for what was not known.
    pub fn close_gap(&mut self) {
        let Some(since) = self.meter().close_gap() else {
            return;
        };

        self.count_gaps(Amount::whole(-1), since);

        if let Some(run) = self.account.run {
            self.runs.set_gap(run, None);
        }
    }

    /// The run that is charged, if one is.
    pub fn run(&self) -> Option<&RunRow> {
        self.runs.get(self.account.run?)
    }

    fn tokens(&mut self, spent: &Spent) -> Option<Unpriced> {
        let count = self.dated(spent.amount);

        if spent.estimated {
            self.meter().add_guess(count);
            self.mark_as_estimated(TOKENS, count);
        } else {
            self.replace_guesses();
        }
        self.book(TOKENS, count);

        let is_paid_for = !spent.estimated && self.meter().is_paid_ahead();
        if is_paid_for || !spent.amount.is_positive() {
            return None;
        }

        // Tokens of no stated kind are priced as input.
        let unsplit = Tokens {
            input: spent.amount.to_f64() as u64,
            ..Tokens::default()
        };

        Some(Unpriced(spent.tokens.unwrap_or(unsplit)))
    }

    fn replace_guesses(&mut self) {
        // Only a guess lacked a price, and the count may name its model.
        if self.meter().has_guesses() && !self.meter().is_owed() {
            self.close_gap();
        }

        let guesses = self.meter().count_tokens();

        self.replace(TOKENS, &guesses.tokens, Amount::ZERO);
        self.replace(USD, &guesses.dollars, Amount::ZERO);
    }

    fn dollars(&mut self, spent: &Spent) {
        // An agent that only guesses at a price knows less than one that we have.
        if spent.estimated && self.meter().has_priced_everything() {
            self.log_estimated(USD, -spent.amount);
            return;
        }

        let estimates = self.meter().pay(spent.amount);
        let beyond_estimates = self.replace(USD, &estimates, spent.amount);

        self.charge(USD, beyond_estimates);
        self.close_gap();

        if spent.estimated {
            self.mark_as_estimated(USD, self.dated(spent.amount));
        }
    }

    /// Lets `reported` stand for these estimates, and takes back those that it does not reach.
    /// Returns what is left of it.
    ///
    /// The money stays in the hour and the day in which it was spent, however long the turn was.
    fn replace(&mut self, unit: &str, estimates: &[Estimate], reported: Amount) -> Amount {
        let mut left = reported;

        for estimate in estimates {
            let confirmed = estimate.amount.min(left);
            left = left - confirmed;

            let with_amount = |amount| Estimate {
                amount,
                ..*estimate
            };
            self.mark_as_estimated(unit, with_amount(-estimate.amount));

            if confirmed < estimate.amount {
                self.book(unit, with_amount(confirmed - estimate.amount));
            }
        }

        let replaced: Amount = estimates.iter().map(|estimate| estimate.amount).sum();
        self.log_estimated(unit, -replaced);

        left
    }

    fn book(&mut self, unit: &str, dated: Estimate) {
        let expense = Expense {
            unit,
            amount: dated.amount,
            at: dated.at,
            known_by: KnownBy::Log,
        };
        let account = Account {
            charged_at: dated.charged_at,
            ..self.account.clone()
        };

        spending::book(
            self.agent,
            expense,
            &account,
            self.budgets,
            self.runs,
            self.out,
        );
    }

    /// Adds to the part of the agent's and the run's spend that is an estimate.
    fn mark_as_estimated(&mut self, unit: &str, estimate: Estimate) {
        let Estimate { amount, at, .. } = estimate;
        let tallies = self.agent.tallies_mut();
        tallies.add(TallyKind::Estimated, unit, amount, at, self.out);

        if let Some(run) = self.account.run {
            self.runs.add_estimated(run, unit, amount);
        }
    }

    fn count_gaps(&mut self, count: Amount, at: Time) {
        let tallies = self.agent.tallies_mut();

        tallies.add(TallyKind::Unknown, USD, count, at, self.out);
    }

    /// Logs an estimate, or its withdrawal, so that the log's amounts add up to what was spent.
    fn log_estimated(&mut self, unit: &str, amount: Amount) {
        let charged = Fact::Charged {
            amount,
            unit: unit.to_owned(),
            estimated: true,
        };

        if amount != Amount::ZERO {
            self.out.fact(self.agent.name(), charged);
        }
    }

    fn dated(&self, amount: Amount) -> Estimate {
        Estimate {
            amount,
            at: self.at,
            charged_at: self.account.charged_at,
        }
    }

    /// The agent's meter, turned to the run. It reads the run's row, so ask before changing that.
    fn meter(&mut self) -> &mut SpendMeter {
        let run = self.account.run.and_then(|id| self.runs.get(id));
        let meter = self.agent.meter_mut();

        meter.turn_to(run);
        meter
    }
}
