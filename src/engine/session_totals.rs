//! Running totals that outlive a process, so that a resumed session pays only for what is new.

use super::table::Table;
use crate::model::{CarryOver, Changes, SessionId, SessionTotalRow, Spent, Time, limits};

/// The latest [`limits::SESSION_TOTALS`] totals. They belong to no agent, since any may resume a session.
pub struct SessionTotals {
    rows: Table<TotalKey, SessionTotalRow>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct TotalKey {
    session: SessionId,
    unit: String,
}

/// Whether it can be told how much of a spend is new.
#[derive(Clone, Copy, PartialEq)]
pub enum NewShare {
    Known,
    Unknown,
}

impl TotalKey {
    fn of(row: &SessionTotalRow) -> Self {
        Self {
            session: row.session.clone(),
            unit: row.unit.clone(),
        }
    }
}

impl SessionTotals {
    pub fn load(stored: Vec<SessionTotalRow>) -> Self {
        let mut rows = Table::default();
        for row in stored {
            rows.load(TotalKey::of(&row), row);
        }

        Self { rows }
    }

    /// Records the running total that came with `spent`, and takes off it what has been booked before.
    ///
    /// A total that has not grown has begun again from zero, so all of it is new.
    pub fn keep_new_share(&mut self, spent: &mut Spent, at: Time) -> NewShare {
        let Some(total) = spent.running_total.take() else {
            return NewShare::Known;
        };

        let row = SessionTotalRow {
            session: total.session,
            unit: spent.unit.clone(),
            amount: total.amount,
            tokens: total.tokens,
            updated_at: at,
        };
        let key = TotalKey::of(&row);

        let share = if total.carry_over == CarryOver::Likely && !self.rows.contains(&key) {
            NewShare::Unknown
        } else {
            NewShare::Known
        };

        if total.carry_over != CarryOver::No
            && let Some(booked) = self.rows.get(&key)
            && booked.amount < row.amount
        {
            let booked_tokens = booked.tokens.unwrap_or_default();

            spent.amount = row.amount - booked.amount;
            spent.tokens = row.tokens.map(|all| all.saturating_sub(booked_tokens));
        }

        if !self.rows.contains(&key) {
            self.make_room();
        }
        self.rows.insert(key, row);

        share
    }

    pub fn mark_all_changed(&mut self) {
        self.rows.mark_all_changed();
    }

    pub fn save(&mut self, changes: &mut Changes) {
        self.rows.save(
            &mut changes.rows.session_totals,
            &mut changes.removed.session_totals,
        );
    }

    /// Forgets the total that has been still for longest, if another would be one too many.
    fn make_room(&mut self) {
        if self.rows.len() < limits::SESSION_TOTALS {
            return;
        }

        let oldest = self.rows.rows().min_by_key(|row| row.updated_at);

        self.rows.remove_all(oldest.map(TotalKey::of));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{Amount, RunningTotal, Span};

    /// Returns the share that is booked of a session's total in dollars.
    fn share(totals: &mut SessionTotals, session: &str, dollars: i64, at: Time) -> Amount {
        let amount = Amount::whole(dollars);
        let total = RunningTotal {
            session: session.into(),
            amount,
            tokens: None,
            carry_over: CarryOver::Possible,
        };
        let mut spent = Spent {
            amount,
            unit: "usd".into(),
            running_total: Some(Box::new(total)),
            ..Spent::default()
        };

        totals.keep_new_share(&mut spent, at);

        spent.amount
    }

    #[test]
    fn the_total_that_has_been_still_for_longest_makes_room() {
        let mut totals = SessionTotals::load(Vec::new());
        let mut at = Time::default();

        for session in 0..=limits::SESSION_TOTALS {
            at += Span::seconds(1);
            share(&mut totals, &session.to_string(), 2, at);
        }

        assert_eq!(totals.rows.len(), limits::SESSION_TOTALS);
        assert_eq!(share(&mut totals, "1", 5, at), Amount::whole(3));
        assert_eq!(share(&mut totals, "0", 5, at), Amount::whole(5));
    }
}
