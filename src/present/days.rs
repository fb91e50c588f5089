//! The days that entries and charts count back from.

use chrono::{Days, NaiveDate};

use crate::engine::Engine;
use crate::model::{Amount, limits};

/// The day that the engine's clock is in.
pub fn today(engine: &Engine) -> NaiveDate {
    engine.config().calendar.day_of(engine.now())
}

/// One amount for each day of a chart, ending today. A day with nothing is zero.
pub fn chart(today: NaiveDate, amount_on: impl Fn(NaiveDate) -> Option<Amount>) -> Vec<Amount> {
    let days_back = (0..limits::CHART_DAYS as u64).rev();

    days_back
        .map(|back| amount_on(today - Days::new(back)).unwrap_or_default())
        .collect()
}
