//! An agent's spend and metric changes by day, as far back as the console shows them.

use std::collections::BTreeMap;
use std::ops::RangeBounds;

use chrono::NaiveDate;

use crate::engine::dropped::Dropped;
use crate::engine::outbox::Outbox;
use crate::model::{AgentName, Amount, Spend, SpendMarks, Tally, TallyKind, Time, USD, limits};

type ByDay = BTreeMap<NaiveDate, Amount>;

/// Every amount that is added here is stored too.
pub struct Tallies {
    agent: AgentName,
    /// By metric.
    changes: BTreeMap<String, ByDay>,
    /// By metric, for days before it was first read.
    past: BTreeMap<String, ByDay>,
    /// By unit.
    spend: BTreeMap<String, ByDay>,
    /// The part of `spend` that is an estimate.
    estimated: BTreeMap<String, ByDay>,
    /// By unit, the times that spend could not be put in it.
    unknown: BTreeMap<String, ByDay>,
}

impl Tallies {
    pub fn load(agent: &AgentName, stored: &[Tally]) -> Self {
        let mut tallies = Self {
            agent: agent.clone(),
            changes: BTreeMap::new(),
            past: BTreeMap::new(),
            spend: BTreeMap::new(),
            estimated: BTreeMap::new(),
            unknown: BTreeMap::new(),
        };

        for tally in stored {
            tallies.count(tally);
        }

        tallies
    }

    /// The units in which it has spent.
    pub fn units(&self) -> impl Iterator<Item = &String> {
        self.spend.keys()
    }

    /// How a metric changed on a day, if it did.
    pub fn change_on(&self, metric: &str, day: NaiveDate) -> Option<Amount> {
        self.changes.get(metric)?.get(&day).copied()
    }

    /// The same, or for a day with none, what its repository's history gave.
    pub fn change_or_past_on(&self, metric: &str, day: NaiveDate) -> Option<Amount> {
        let past = || self.past.get(metric)?.get(&day).copied();

        self.change_on(metric, day).or_else(past)
    }

    /// The first day for which its repository's history gave a metric's change.
    pub fn first_past_day(&self, metric: &str) -> Option<NaiveDate> {
        self.past.get(metric)?.keys().next().copied()
    }

    /// What it spent in a unit on these days, if it spent any.
    pub fn spend_in(&self, unit: &str, days: impl RangeBounds<NaiveDate>) -> Option<Amount> {
        let amounts = self.spend.get(unit)?.range(days).map(|(_, amount)| *amount);

        amounts.reduce(|sum, amount| sum + amount)
    }

    /// What it spent from the first day to the last, in each unit in which it spent.
    pub fn spend_between(&self, first: NaiveDate, last: NaiveDate) -> Spend {
        let mut spend = Spend::new();

        for unit in self.units() {
            if let Some(amount) = self.spend_in(unit, first..=last) {
                spend.insert(unit.clone(), amount);
            }
        }

        spend
    }

    /// What must be said beside its spend from the first day to the last.
    pub fn spend_marks_between(&self, first: NaiveDate, last: NaiveDate) -> SpendMarks {
        let has_any = |by_unit: &BTreeMap<String, ByDay>| {
            let mut days = by_unit.values().flat_map(|days| days.range(first..=last));

            days.any(|(_, amount)| amount.is_positive())
        };

        SpendMarks {
            is_estimated: has_any(&self.estimated),
            is_unknown: has_any(&self.unknown),
        }
    }

    /// Refuses a unit that would be one too many. Dollars always have room, since budgets count them.
    pub fn check_room_for(&self, unit: &str) -> Result<(), Dropped> {
        let is_new = unit != USD && !self.spend.contains_key(unit);

        if is_new && self.spend.len() >= limits::UNITS_PER_AGENT {
            return Err(Dropped::Spend(unit.to_owned()));
        }

        Ok(())
    }

    /// Adds an amount to the day that `at` belongs to.
    pub fn add(&mut self, kind: TallyKind, name: &str, amount: Amount, at: Time, out: &mut Outbox) {
        let tally = Tally {
            agent: self.agent.clone(),
            kind,
            name: name.to_owned(),
            day: out.calendar().day_of(at),
            amount,
        };

        out.tally(&tally, at);
        self.count(&tally);
    }

    fn count(&mut self, tally: &Tally) {
        let by_name = match tally.kind {
            TallyKind::Metric => &mut self.changes,
            TallyKind::Past => &mut self.past,
            TallyKind::Spend => &mut self.spend,
            TallyKind::Estimated => &mut self.estimated,
            TallyKind::Unknown => &mut self.unknown,
            // Only reports show these, and they read the store.
            TallyKind::Done
            | TallyKind::Failed
            | TallyKind::Reported
            | TallyKind::RuleResumed
            | TallyKind::RuleCancelled => return,
        };

        let days = by_name.entry(tally.name.clone()).or_default();
        *days.entry(tally.day).or_default() += tally.amount;

        while days.len() > Tally::DAYS_IN_MEMORY {
            days.pop_first();
        }
    }
}
