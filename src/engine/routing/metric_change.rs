//! What any change in a metric's value means, whether or not it is progress.

use crate::engine::agent::Agent;
use crate::engine::outbox::Outbox;
use crate::model::{Amount, TallyKind, Time};

/// Counts the change in its day, and records that the metric has moved. A gain is work.
pub fn record(agent: &mut Agent, metric: &str, change: Amount, at: Time, out: &mut Outbox) {
    let tallies = agent.tallies_mut();
    tallies.add(TallyKind::Metric, metric, change, at, out);

    agent.health_mut().record_movement(metric);

    let row = agent.metrics().get(metric);
    if row.is_some_and(|row| row.better.gain(change).is_positive()) {
        agent.day_mut().record_work(at, out);
    }
}
