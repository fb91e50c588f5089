//! Budgets that an agent keeps itself, and only tells us of.

use super::*;

impl OwnBudgetRow {
    /// When its window has passed.
    pub fn lapses_at(&self) -> Option<Time> {
        let length = match self
            .budget
            .window
            .as_deref()
            .and_then(|window| window.parse().ok())
        {
            Some(BudgetWindow::Hour) => Some(HOUR),
            Some(BudgetWindow::Day) => Some(Span::days(1)),
            Some(BudgetWindow::Month) => Some(Span::days(31)),
            Some(BudgetWindow::Run) | None => None,
        };
        self.budget
            .resets_at
            .or(length.map(|length| self.updated_at + length))
    }
}

impl Agent {
    /// Those that, by its last word, have no room for what comes next.
    pub fn spent_own_budgets(&self) -> impl Iterator<Item = &OwnBudgetRow> {
        self.own_budgets.values().filter(|row| {
            let next = self
                .next_own_cost(row)
                .unwrap_or(Amount::from_millionths(1));
            next <= row.budget.limit
                && row
                    .budget
                    .used
                    .is_some_and(|used| used + next > row.budget.limit)
        })
    }

    pub fn own_budget(&mut self, update: BudgetUpdate, at: Time) -> Result<(), String> {
        let id = format!(
            "{}/{}",
            update.name,
            update.window.as_deref().unwrap_or_default()
        );
        let known = self.own_budgets.get(&id).map(|row| row.budget.clone());
        if known.is_none() && self.own_budgets.len() >= limits::BUDGETS_PER_AGENT {
            return Err(format!(
                "budget `{}` was dropped: an agent keeps at most {}",
                update.name,
                limits::BUDGETS_PER_AGENT
            ));
        }
        if known
            .as_ref()
            .is_none_or(|known| known.limit != update.limit)
        {
            self.summary.invalidate();
        }
        let budget = BudgetUpdate {
            unit: update.unit.or(known.and_then(|known| known.unit)),
            ..update
        };
        self.own_budgets.insert(
            id.clone(),
            OwnBudgetRow {
                agent: self.name.clone(),
                id,
                budget,
                updated_at: at,
            },
        );
        Ok(())
    }
}
