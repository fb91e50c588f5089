//! What agents that are no longer listed have spent today, which the day's total still counts.

use chrono::NaiveDate;

use super::agent::Tallies;
use crate::model::{Spend, SpendMarks};

/// The spend of one day.
#[derive(Clone, Default)]
pub struct DepartedSpend {
    day: NaiveDate,
    pub spend: Spend,
    pub marks: SpendMarks,
}

impl DepartedSpend {
    /// The spend on a day. That of any but the latest is not kept.
    pub fn on(&self, day: NaiveDate) -> Self {
        if self.day == day {
            return self.clone();
        }

        Self {
            day,
            ..Self::default()
        }
    }

    /// Adds what an agent that has gone spent today.
    pub fn add(&mut self, tallies: &Tallies, today: NaiveDate) {
        *self = self.on(today);

        for (unit, amount) in tallies.spend_between(today, today) {
            *self.spend.entry(unit).or_default() += amount;
        }

        let marks = tallies.spend_marks_between(today, today);
        self.marks = [self.marks, marks].into_iter().sum();
    }
}
