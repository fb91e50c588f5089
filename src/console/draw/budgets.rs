//! Budget headroom, and the burn behind it.

use super::*;

impl Console {
    pub(super) fn draw_budgets(&self, area: Rect, buffer: &mut Buffer) {
        let spend = self
            .agent()
            .map(|agent| words::spend(&agent.spend_today))
            .filter(|spend| !spend.is_empty());
        let room = self.pane_frame(
            Pane::Budgets,
            &spend.map_or(String::new(), |spend| format!("{spend} today")),
            area,
            buffer,
        );
        let budgets = self
            .view
            .detail
            .as_ref()
            .map_or(&[][..], |detail| &detail.budgets);
        if budgets.is_empty() {
            return hint(
                buffer,
                room,
                "No budget. Give the agent `budgets` in the config, or send `budget` events.",
            );
        }
        let inner = padded(room);
        let labels: Vec<String> = budgets
            .iter()
            .map(|it| format!("{} {}", it.name, it.window.as_deref().unwrap_or_default()))
            .collect();
        let lefts: Vec<String> = budgets
            .iter()
            .map(|it| {
                if inner.width >= 56 {
                    entries::budget_left(it)
                } else {
                    short_left(it)
                }
            })
            .collect();
        let (names, left) = (
            column(labels.iter(), inner.width / 3),
            column(lefts.iter(), inner.width / 2),
        );
        let cells = usize::from(inner.width)
            .saturating_sub(names + left + 25)
            .clamp(5, 20);
        let row = |place: usize| {
            let budget = &budgets[place];
            let share = budget.headroom.map_or(0.0, |headroom| {
                1.0 - headroom.to_f64() / budget.limit.to_f64().max(f64::MIN_POSITIVE)
            });
            let style = match budget.buys {
                _ if budget.next_cost > Some(budget.limit) || share >= 1.0 => BAD,
                Some(0) => CAUTION,
                _ if share >= 0.8 => CAUTION,
                _ => GOOD,
            };
            let used = ((share * cells as f64).ceil() as usize).min(cells);
            let row = Row::new()
                .cell(&labels[place], names, PLAIN)
                .add(&"█".repeat(used), style)
                .add(&"░".repeat(cells - used), QUIET);
            let outlook = entries::budget_outlook(budget, &self.view.calendar, self.view.now);
            let row = row.add(" ", PLAIN).cell(&lefts[place], left + 1, PLAIN);
            let outlook = shortened(&outlook, usize::from(inner.width).saturating_sub(row.width));
            row.add(outlook, if style == GOOD { QUIET } else { style })
        };
        put(
            buffer,
            inner,
            visible(
                if self.focus == Pane::Budgets {
                    self.cursor
                } else {
                    0
                },
                budgets.len(),
                inner.height,
            )
            .map(row),
        );
    }

    pub(super) fn draw_burn(&self, area: Rect, buffer: &mut Buffer) {
        let burns = self
            .view
            .detail
            .as_ref()
            .map_or(&[][..], |detail| &detail.burn);
        let Some(burn) = burns.get(self.cursor).or(burns.last()) else {
            let inner = frame("Burn", "", QUIET, area, buffer);
            return hint(buffer, inner, "It has reported no spend.");
        };
        let note = if burns.len() > 1 {
            "j and k change the unit"
        } else {
            ""
        };
        let inner = padded(frame(
            &format!("Burn in {}, {} days", burn.unit, burn.days.len()),
            note,
            QUIET,
            area,
            buffer,
        ));
        let spenders: Vec<String> = burn
            .today_by_agent
            .iter()
            .take(12)
            .map(|(agent, amount)| format!("{agent} {}", words::bare(*amount, &burn.unit)))
            .collect();
        let who = paragraph(
            &format!(
                "Spent today by: {}\n",
                if spenders.is_empty() {
                    "nobody".into()
                } else {
                    spenders.join(", ")
                }
            ),
            inner.width,
            PLAIN,
        );
        let room = Rect {
            height: inner.height.saturating_sub(who.len() as u16),
            ..inner
        };
        let chart = chart(
            &burn.days,
            room,
            self.view.calendar.day_of(self.view.now),
            |amount| words::bare(amount, &burn.unit),
            |_| ACCENT,
        );
        put(buffer, inner, who.into_iter().chain(chart));
    }
}

fn short_left(budget: &BudgetEntry) -> String {
    format!(
        "{} left",
        budget
            .headroom
            .map_or("?".into(), |headroom| entries::budget_amount(
                budget, headroom
            ))
    )
}

/// The most of an outlook that fits whole, since half of a time says nothing.
fn shortened(outlook: &str, room: usize) -> &str {
    let first = outlook.split(", ").next().unwrap_or_default();
    let forms = [outlook, first, first.trim_start_matches("next ")];
    forms
        .into_iter()
        .find(|form| text::width(form) <= room)
        .unwrap_or_default()
}
