//! What a console makes of the summaries that the server keeps, when it starts.

use super::clock::{ClockOffset, ClockReading};
use super::known_host::KnownHost;
use crate::fleet::wire::message::{HostSummary, REPUBLISH_EVERY};
use crate::model::{Span, Time};

/// A summary that the server keeps.
pub struct StoredSummary {
    pub host: String,
    pub summary: HostSummary,
    /// By the server's clock.
    pub stored_at: Time,
    pub answer: HostAnswer,
}

/// What came of calling the host of a stored summary.
#[derive(Clone, Copy)]
pub enum HostAnswer {
    Silent,
    /// It is there, and its clock was not read.
    Present,
    Clock(ClockReading),
}

impl StoredSummary {
    /// Whether its host, the server and we all seem to have the same time, if the host is there.
    pub fn clocks_agree(&self, now: Time) -> bool {
        let right = ClockOffset::default();
        let written_at = self.summary.snapshot.now;

        let age = (now - written_at).to_std().unwrap_or_default();
        let is_recent = written_at <= now && age <= REPUBLISH_EVERY;

        !ClockOffset::of(written_at - self.stored_at).is_off()
            && (is_recent || right.explains(written_at, now))
    }

    /// Returns how far the server's clock is ahead of ours, if the host is there to show that.
    fn server_offset(&self) -> Option<ClockOffset> {
        let host_offset = match self.answer {
            HostAnswer::Silent => return None,
            HostAnswer::Present => ClockOffset::default(),
            HostAnswer::Clock(reading) => ClockOffset::default().after(reading),
        };
        let ahead_of_host = self.stored_at - self.summary.snapshot.now;

        Some(ClockOffset::of(ahead_of_host + host_offset.ahead()))
    }

    fn into_host(self, server_ahead: Span, now: Time) -> KnownHost {
        match self.answer {
            HostAnswer::Silent => {
                KnownHost::silent(&self.host, self.summary, self.stored_at - server_ahead)
            }
            HostAnswer::Present => KnownHost::online(&self.host, self.summary, now),
            HostAnswer::Clock(reading) => {
                let mut host = KnownHost::online(&self.host, self.summary, now);
                host.hear_clock(reading);

                host
            }
        }
    }
}

/// Returns the hosts of these summaries.
///
/// A silent host's clock cannot be read, so it is set against the server's, and that against ours
/// by way of the hosts that answer. If none does, the server's clock is taken for right.
pub fn hosts_of(stored: Vec<StoredSummary>, now: Time) -> Vec<KnownHost> {
    let mut offsets: Vec<ClockOffset> = stored
        .iter()
        .filter_map(StoredSummary::server_offset)
        .collect();
    offsets.sort();

    let median = offsets.get(offsets.len() / 2).copied().unwrap_or_default();

    stored
        .into_iter()
        .map(|summary| summary.into_host(median.ahead(), now))
        .collect()
}
