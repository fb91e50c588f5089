//! The sums in one budget's ledger: a rolling hour, a calendar day and a calendar month.

use super::calendar_window::CalendarWindow;
use crate::config::BudgetWindow;
use crate::engine::jump::Jump;
use crate::engine::runs::Runs;
use crate::model::{Amount, Calendar, Charge, LedgerRow, Span, Time};

const HOUR: Span = Span::hours(1);

/// Charges this close together are kept as one, at the later time.
const GRAIN_SECONDS: i64 = 10;

/// A rate is taken over at least this long, so that one fresh charge is no trend.
const SHORTEST_TREND: Span = Span::minutes(10);

/// About three years. A forecast beyond this says nothing.
const FURTHEST_FORECAST_SECONDS: f64 = 1e8;

fn last_hour(ledger: &LedgerRow, now: Time) -> impl Iterator<Item = &Charge> {
    let recent = ledger.recent.iter();

    recent.filter(move |charge| charge.at + HOUR > now)
}

/// What has been charged in the present window. A run's own spend is kept with the run.
pub fn used(ledger: &LedgerRow, window: BudgetWindow, now: Time) -> Amount {
    match window {
        BudgetWindow::Hour => last_hour(ledger, now).map(|charge| charge.amount).sum(),
        BudgetWindow::Day if now < ledger.day_ends => ledger.day,
        BudgetWindow::Month if now < ledger.month_ends => ledger.month,
        BudgetWindow::Total => ledger.total,
        BudgetWindow::Day | BudgetWindow::Month | BudgetWindow::Run => Amount::ZERO,
    }
}

/// What open runs have reserved, and not yet reported as spent.
pub fn reserved(ledger: &LedgerRow, runs: &Runs) -> Amount {
    runs.reservations().of(&ledger.name, &ledger.unit)
}

/// When at least `amount` of what is used will have dropped out of the window.
pub fn frees_at(
    ledger: &LedgerRow,
    window: BudgetWindow,
    amount: Amount,
    now: Time,
) -> Option<Time> {
    if used(ledger, window, now) < amount {
        return None;
    }

    match window {
        BudgetWindow::Hour => hour_frees_at(ledger, amount, now),
        BudgetWindow::Day => Some(ledger.day_ends),
        BudgetWindow::Month => Some(ledger.month_ends),
        BudgetWindow::Run | BudgetWindow::Total => None,
    }
}

fn hour_frees_at(ledger: &LedgerRow, amount: Amount, now: Time) -> Option<Time> {
    let mut freed = Amount::ZERO;

    for charge in last_hour(ledger, now) {
        freed += charge.amount;

        if freed >= amount {
            return Some(charge.at + HOUR);
        }
    }

    None
}

/// When `left` will be gone, at the rate of the last hour.
pub fn runs_out_at(ledger: &LedgerRow, left: Amount, now: Time) -> Option<Time> {
    if !left.is_positive() {
        return None;
    }

    let first = last_hour(ledger, now).next()?;
    let observed_seconds = (now - first.at).max(SHORTEST_TREND).num_seconds() as f64;
    let spent = used(ledger, BudgetWindow::Hour, now);
    let seconds = observed_seconds * left.to_f64() / spent.to_f64();

    if seconds < FURTHEST_FORECAST_SECONDS {
        Some(now + Span::seconds(seconds as i64))
    } else {
        None
    }
}

/// Adds an amount that was spent at `at` to each window that still holds that time. A negative one
/// takes back an estimate.
pub fn charge(ledger: &mut LedgerRow, amount: Amount, at: Time, now: Time, calendar: &Calendar) {
    for window in CalendarWindow::BOTH {
        window.roll(ledger, now, calendar);
    }

    // Most charges are for now, which spares the calendar's sums.
    if at == now || calendar.day_of(at) == calendar.day_of(now) {
        ledger.day = (ledger.day + amount).max(Amount::ZERO);
    }
    if at == now || calendar.first_of_month(at) == calendar.first_of_month(now) {
        ledger.month = (ledger.month + amount).max(Amount::ZERO);
    }

    ledger.total = (ledger.total + amount).max(Amount::ZERO);

    add_in_order(&mut ledger.recent, Charge { at, amount });
    ledger
        .recent
        .retain(|charge| charge.at + HOUR > now && charge.amount.is_positive());
}

fn add_in_order(recent: &mut Vec<Charge>, charge: Charge) {
    let grain = |charge: &Charge| charge.at.timestamp().div_euclid(GRAIN_SECONDS);

    match recent.binary_search_by_key(&grain(&charge), grain) {
        Ok(place) => {
            let known = &mut recent[place];
            known.at = known.at.max(charge.at);
            known.amount += charge.amount;
        }
        Err(place) => recent.insert(place, charge),
    }
}

/// Moves every time in the ledger, so that each window has as long to go as it had.
pub fn follow_clock(ledger: &mut LedgerRow, jump: Jump) {
    jump.shift(ledger.recent.iter_mut().map(|charge| &mut charge.at));
    jump.shift([&mut ledger.day_ends, &mut ledger.month_ends]);
}

/// Brings in the times that a clock which was at least this far `ahead` has left in the ledger.
pub fn bound(ledger: &mut LedgerRow, ahead: Span, now: Time, calendar: &Calendar) {
    for charge in &mut ledger.recent {
        charge.at = charge.at.min(now);
    }

    for window in CalendarWindow::BOTH {
        window.bound(ledger, ahead, now, calendar);
    }
}
