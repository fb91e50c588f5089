//! The end of what one reading of a session's logs has found, and the spend of all the rest.

use std::collections::BTreeMap;
use std::mem;

use chrono::NaiveDate;

use crate::model::{Body, Calendar, Event, LoggedCost, Spent, Time, limits};

/// The latest events, within [`limits::CAUGHT_UP_EVENTS`] and [`limits::CAUGHT_UP_BYTES`].
pub struct LatestEvents {
    calendar: Calendar,
    /// By time, and then in the order in which they came.
    kept: BTreeMap<(Time, u64), KeptEvent>,
    added: u64,
    bytes: usize,
    /// One sum for each day, model and kind of cost.
    earlier_spend: BTreeMap<NaiveDate, Vec<Event>>,
    /// The last word on each of the plan's windows, by its name.
    earlier_windows: BTreeMap<String, Event>,
}

struct KeptEvent {
    event: Event,
    bytes: usize,
}

impl LatestEvents {
    pub fn new(calendar: Calendar) -> Self {
        Self {
            calendar,
            kept: BTreeMap::new(),
            added: 0,
            bytes: 0,
            earlier_spend: BTreeMap::new(),
            earlier_windows: BTreeMap::new(),
        }
    }

    /// Adds an event that takes its place at `place`, and came of a record of this size.
    pub fn add(&mut self, mut event: Event, place: Time, bytes: usize) {
        event.shrink();

        self.added += 1;
        self.bytes += bytes;
        self.kept
            .insert((place, self.added), KeptEvent { event, bytes });

        while self.is_over_bounds()
            && let Some((_, oldest)) = self.kept.pop_first()
        {
            self.bytes -= oldest.bytes;
            self.fold(oldest.event);
        }
    }

    /// Returns the sums, and then the events that were kept.
    pub fn into_events(self) -> Vec<Event> {
        let sums = self.earlier_spend.into_values().flatten();
        let windows = self.earlier_windows.into_values();
        let kept = self.kept.into_values().map(|it| it.event);

        sums.chain(windows).chain(kept).collect()
    }

    /// The last is kept whatever its size.
    fn is_over_bounds(&self) -> bool {
        self.kept.len() > limits::CAUGHT_UP_EVENTS
            || (self.bytes > limits::CAUGHT_UP_BYTES && self.kept.len() > 1)
    }

    fn fold(&mut self, event: Event) {
        if let Body::Budget(window) = &event.body {
            self.earlier_windows.insert(window.name.clone(), event);
        } else if let Body::Spend(spent) = &event.body {
            let day = self.calendar.day_of(event.ts.unwrap_or_default());
            let sums = self.earlier_spend.entry(day).or_default();

            match sums.iter_mut().find_map(|sum| like(sum, spent)) {
                Some(sum) => add_to(sum, spent),
                None => sums.push(event),
            }
        }
    }
}

/// Returns the spend in `sum`, if `spent` can be added to that.
fn like<'a>(sum: &'a mut Event, spent: &Spent) -> Option<&'a mut Spent> {
    let Body::Spend(sum) = &mut sum.body else {
        return None;
    };
    let kind = |it: &Spent| it.logged_cost.as_ref().map(mem::discriminant);

    if sum.model == spent.model && kind(sum) == kind(spent) {
        Some(sum)
    } else {
        None
    }
}

fn add_to(sum: &mut Spent, spent: &Spent) {
    let tokens = sum.tokens.get_or_insert_default();

    *tokens = tokens.saturating_add(spent.tokens.unwrap_or_default());
    sum.amount += spent.amount;

    if let Some(LoggedCost::Reported(total) | LoggedCost::Estimated(total)) = &mut sum.logged_cost
        && let Some(LoggedCost::Reported(more) | LoggedCost::Estimated(more)) = spent.logged_cost
    {
        *total += more;
    }
}
