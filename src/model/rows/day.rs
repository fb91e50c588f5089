//! What is stored of an agent's last 24 hours.

use std::collections::BTreeMap;

use crate::model::aliases::{Span, Time};
use crate::model::verdict::Verdict;

/// An agent's latest hours, and what hinders it now.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct DayRow {
    /// By when each began. An hour in which nothing happened is left out.
    pub hours: BTreeMap<Time, HourRow>,
    pub hindrance: Option<Hindrance>,
    pub fault: Option<LatestFault>,
}

/// One hour of the operator's clock.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct HourRow {
    /// How many steps, messages, runs, actions and gains it had.
    pub work: u32,
    /// The waking time that was spent under each verdict that hinders.
    pub hindered: BTreeMap<Verdict, Span>,
}

/// A verdict that hinders an agent now.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hindrance {
    pub verdict: Verdict,
    pub since: Time,
    /// Its time up to here is in the hours.
    pub counted_until: Time,
}

/// The fault that an agent has, or had last.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LatestFault {
    pub verdict: Verdict,
    pub since: Time,
    /// `None` while it stands, even behind a pause or a hold.
    pub ended_at: Option<Time>,
}
