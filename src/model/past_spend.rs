//! What a program's sessions spent in a folder before `discover` began, by their logs. It is only charted.

use std::collections::BTreeMap;

use chrono::NaiveDate;

use super::{Amount, Protocol, Spend, SpendMarks};

/// One program, at work in one folder.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ProgramInFolder {
    pub program: Protocol,
    pub folder: String,
}

pub type SpendHistory = BTreeMap<ProgramInFolder, PastSpend>;

#[derive(Debug, Default)]
pub struct PastSpend {
    days: BTreeMap<NaiveDate, Spend>,
    marks: SpendMarks,
}

impl PastSpend {
    pub fn add(&mut self, day: NaiveDate, unit: &str, amount: Amount) {
        if amount.is_positive() {
            let spend = self.days.entry(day).or_default();

            *spend.entry(unit.to_owned()).or_default() += amount;
        }
    }

    pub fn mark(&mut self, marks: SpendMarks) {
        self.marks = [self.marks, marks].into_iter().sum();
    }

    pub fn on(&self, day: NaiveDate, unit: &str) -> Option<Amount> {
        self.days.get(&day)?.get(unit).copied()
    }

    /// The units of each day's spend, with repeats.
    pub fn units(&self) -> impl Iterator<Item = &String> {
        self.days.values().flat_map(Spend::keys)
    }

    /// What must be said beside its dollars.
    pub fn marks(&self) -> SpendMarks {
        self.marks
    }
}
