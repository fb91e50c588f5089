//! Moves every time in what a host has sent, so that it reads by another clock.
//!
//! A time inside a sentence is not among them. The host writes those.

use crate::api::{
    Activity, AgentDay, AgentEntry, AgentReport, BudgetEntry, Card, CheckEntry, Detail, Downtime,
    FindingEntry, MetricEntry, PauseEntry, Report, RunEntry, Snapshot,
};
use crate::model::{Period, Span, Time};

pub trait Retime {
    /// Makes each time later by `span`.
    fn retime(&mut self, span: Span);
}

impl Retime for Time {
    fn retime(&mut self, span: Span) {
        if let Some(moved) = self.checked_add_signed(span) {
            *self = moved;
        }
    }
}

impl<T: Retime> Retime for Option<T> {
    fn retime(&mut self, span: Span) {
        if let Some(value) = self {
            value.retime(span);
        }
    }
}

impl<T: Retime> Retime for Vec<T> {
    fn retime(&mut self, span: Span) {
        for value in self {
            value.retime(span);
        }
    }
}

impl Retime for Period {
    fn retime(&mut self, span: Span) {
        match self {
            Self::Between(since, until) => {
                since.retime(span);
                until.retime(span);
            }
            Self::Today | Self::Day(_) => {}
        }
    }
}

impl Retime for Snapshot {
    fn retime(&mut self, span: Span) {
        self.now.retime(span);
        self.agents.retime(span);
        self.pauses.retime(span);
        self.findings.retime(span);
        self.budgets.retime(span);
        self.metrics.retime(span);
        self.runs.retime(span);
        self.checks.retime(span);

        for day in self.days.values_mut() {
            day.retime(span);
        }
    }
}

impl Retime for Report {
    fn retime(&mut self, span: Span) {
        self.since.retime(span);
        self.until.retime(span);
        self.flat_since.retime(span);
        self.kept_since.retime(span);

        self.reported.retime(span);
        self.waiting.retime(span);
        self.pauses.retime(span);
        self.checks.retime(span);
        self.agents.retime(span);
        self.away.retime(span);
    }
}

impl Retime for Detail {
    fn retime(&mut self, span: Span) {
        self.agent.retime(span);
        self.budgets.retime(span);
        self.findings.rows.retime(span);
        self.runs.retime(span);
        self.activity.retime(span);

        for series in &mut self.metrics {
            series.metric.retime(span);
        }
    }
}

impl Retime for AgentReport {
    fn retime(&mut self, span: Span) {
        if let Some(until) = &mut self.until
            && let Some(last) = &mut until.last
        {
            last.at.retime(span);
        }

        for words in &mut self.last_words {
            words.at.retime(span);
        }
    }
}

impl Retime for AgentEntry {
    fn retime(&mut self, span: Span) {
        self.last_event_at.retime(span);
        self.last_progress_at.retime(span);
        self.since_progress.since.retime(span);
    }
}

/// Implements `Retime` for types whose times are all in these fields.
macro_rules! retime_fields {
    ($($owner:ty: $($field:ident),+;)+) => {$(
        impl Retime for $owner {
            fn retime(&mut self, span: Span) {
                $(self.$field.retime(span);)+
            }
        }
    )+};
}

retime_fields! {
    Activity: at;
    AgentDay: since, turn_since;
    BudgetEntry: frees_at, runs_out_at, next_fits_at;
    Card: pause, lead_up;
    CheckEntry: checked_at;
    Downtime: since, until;
    FindingEntry: not_before, queued_at, handled_at;
    MetricEntry: changed_at, first_at;
    PauseEntry: opened_at, expires_at, closed_at;
    RunEntry: started_at, ended_at;
}

#[cfg(test)]
mod tests {
    use serde::Serialize;
    use serde::de::DeserializeOwned;
    use serde_json::Value;

    use super::*;
    use crate::testing::samples;

    /// Returns every time in some JSON.
    fn times_in(value: &Value) -> Vec<Time> {
        match value {
            Value::String(text) => text.parse().into_iter().collect(),
            Value::Array(items) => items.iter().flat_map(times_in).collect(),
            Value::Object(fields) => fields.values().flat_map(times_in).collect(),
            _ => Vec::new(),
        }
    }

    fn assert_every_time_moves(mut sample: impl Retime + Serialize) {
        let span = Span::hours(5);
        let before = times_in(&serde_json::to_value(&sample).unwrap());
        assert!(!before.is_empty());

        sample.retime(span);

        let expected: Vec<Time> = before.iter().map(|time| *time + span).collect();
        assert_eq!(times_in(&serde_json::to_value(&sample).unwrap()), expected);
    }

    fn part_of_golden_view<T: DeserializeOwned>(name: &str) -> T {
        let reply = include_str!("../../../tests/goldens/fleet/2/reply-view.json");
        let reply: Value = serde_json::from_str(reply).unwrap();

        T::deserialize(&reply["view"][name]).unwrap()
    }

    #[test]
    fn every_time_that_a_host_sends_is_moved() {
        assert_every_time_moves(Snapshot {
            agents: vec![samples::agent()],
            pauses: vec![samples::pause()],
            findings: vec![samples::finding()],
            budgets: vec![samples::budget()],
            metrics: vec![samples::metric()],
            runs: vec![samples::run()],
            checks: vec![samples::check()],
            ..Snapshot::default()
        });
        assert_every_time_moves(samples::report());
        assert_every_time_moves(part_of_golden_view::<Detail>("detail"));
        assert_every_time_moves(part_of_golden_view::<Card>("card"));
    }
}
