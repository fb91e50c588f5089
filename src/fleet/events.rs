//! Reads every host's log back from the stream.
//!
//! A batch is JSON Lines of events, whose format is public and only grows. So the events of a later
//! version are printed like any others.

use std::io;
use std::time::Duration;

use async_nats::jetstream::stream::RawMessageErrorKind;
use async_nats::jetstream::{self, Context};
use futures_util::{StreamExt, stream};
use serde_json::Value;

use super::names::{FleetName, qualified};
use super::runtime;
use super::wire::denials::Denials;
use super::wire::server::{self, Connection};
use super::wire::subject::{LOG_STREAM, host_of};
use crate::config::FleetServer;
use crate::model::{Object, Problem, lenient, packed};
use crate::store::LogFilter;

/// How often a follower looks for more.
const POLL: Duration = Duration::from_millis(250);
/// This many batches are asked for at once, so that a long log does not take a round trip for each.
const BATCHES_IN_FLIGHT: usize = 16;
/// The nodes of a cluster may round the time at which a stream was made differently, by this many seconds.
const ROUNDING_SECONDS: i64 = 1;

/// How far to read.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ReadExtent {
    ToTheEnd,
    /// Waits for more, and outlasts the server's failures.
    Following,
}

/// Why the fleet's log was not printed to its end.
#[derive(Debug, thiserror::Error)]
pub enum EventsError {
    #[error(transparent)]
    Fleet(#[from] Problem),
    #[error(transparent)]
    Print(io::Error),
}

/// Passes the events that match the filter to `print`, a batch at a time, each with its host's name.
pub fn events(
    server: &FleetServer,
    filter: &LogFilter,
    extent: ReadExtent,
    print: impl Fn(Vec<String>) -> io::Result<()>,
) -> Result<(), EventsError> {
    if let Some(agent) = &filter.agent {
        FleetName::parse(agent)?;
    }

    runtime::single_threaded()?.block_on(async {
        let mut reader = FleetLogReader::connect(server, filter).await?;

        match extent {
            ReadExtent::ToTheEnd => reader.read_to_the_end(&print).await,
            ReadExtent::Following => reader.follow(&print).await,
        }
    })
}

struct FleetLogReader<'a> {
    jetstream: Context,
    denials: Denials,
    filter: &'a LogFilter,
    /// None until the stream has been seen.
    place: Option<StreamPosition>,
}

/// How far a stream has been read.
#[derive(Clone, Copy)]
struct StreamPosition {
    /// The second in which the stream was made.
    stream_made: i64,
    next_sequence: u64,
}

impl<'a> FleetLogReader<'a> {
    async fn connect(server: &FleetServer, filter: &'a LogFilter) -> Result<Self, Problem> {
        let Connection { client, denials } = server::connect(server).await?;
        let jetstream = jetstream::new(client);

        // A follower would wait for ever on a server without JetStream.
        if let Err(error) = server::stream_if_made(&jetstream, LOG_STREAM).await {
            let problem = cannot_read(error).with_help("check that nats-server runs with -js");
            return Err(denials.explain(problem));
        }

        Ok(Self {
            jetstream,
            denials,
            filter,
            place: None,
        })
    }

    async fn read_to_the_end(
        &mut self,
        print: &impl Fn(Vec<String>) -> io::Result<()>,
    ) -> Result<(), EventsError> {
        match self.read_on(print).await {
            Err(EventsError::Fleet(problem)) => Err(self.denials.explain(problem).into()),
            outcome @ (Ok(()) | Err(EventsError::Print(_))) => outcome,
        }
    }

    /// Prints the log as it grows. Only a failure to print, or a missing permission, ends it.
    async fn follow(
        &mut self,
        print: &impl Fn(Vec<String>) -> io::Result<()>,
    ) -> Result<(), EventsError> {
        loop {
            match self.read_on(print).await {
                Ok(()) => {}
                Err(EventsError::Fleet(problem)) if self.denials.describe().is_some() => {
                    return Err(self.denials.explain(problem).into());
                }
                Err(EventsError::Fleet(problem)) => {
                    tracing::debug!(why = problem.what, "will read the fleet's log again");
                }
                Err(error @ EventsError::Print(_)) => return Err(error),
            }

            tokio::time::sleep(POLL).await;
        }
    }

    /// Prints what the stream holds past the place that has been reached.
    async fn read_on(
        &mut self,
        print: &impl Fn(Vec<String>) -> io::Result<()>,
    ) -> Result<(), EventsError> {
        let log = self.jetstream.get_stream(LOG_STREAM).await;
        let log = log.map_err(no_log)?;
        let info = log.cached_info();

        let place = StreamPosition::in_stream(self.place, info.created.unix_timestamp());
        let place = self.place.insert(place);

        let first = info.state.first_sequence.max(place.next_sequence);
        let mut batches = stream::iter(first..=info.state.last_sequence)
            .map(|sequence| log.get_raw_message(sequence))
            .buffered(BATCHES_IN_FLIGHT);

        while let Some(batch) = batches.next().await {
            let batch = match batch {
                Ok(batch) => batch,
                // It has expired, or been purged.
                Err(error) if error.kind() == RawMessageErrorKind::NoMessageFound => continue,
                Err(error) => return Err(no_log(error).into()),
            };

            place.next_sequence = batch.sequence + 1;

            let events = wanted_events(host_of(&batch.subject), &batch.payload, self.filter);
            print(events).map_err(EventsError::Print)?;
        }

        Ok(())
    }
}

impl StreamPosition {
    /// Returns where to go on in the stream that was made at this second.
    ///
    /// A stream that was lost and made again counts from 1.
    fn in_stream(reached: Option<Self>, stream_made: i64) -> Self {
        match reached {
            Some(place) if stream_made <= place.stream_made + ROUNDING_SECONDS => place,
            Some(_) | None => Self {
                stream_made,
                next_sequence: 1,
            },
        }
    }
}

fn cannot_read(error: impl std::fmt::Display) -> Problem {
    Problem::new(format!("cannot read the fleet's log: {error}"))
}

fn no_log(error: impl std::fmt::Display) -> Problem {
    cannot_read(error).with_help("check that a host has joined")
}

/// Returns the events of one batch that pass the filter, as they are printed.
fn wanted_events(host: &str, batch: &[u8], filter: &LogFilter) -> Vec<String> {
    batch
        .split(|byte| *byte == b'\n')
        .filter_map(|line| packed::parse_logged(str::from_utf8(line).ok()?))
        .map(|event| with_host(event, host))
        .filter(|event| passes(event, filter))
        .map(|event| packed::text(&event))
        .collect()
}

/// Adds the host to an event, and names its agent as the fleet does.
fn with_host(mut event: Object, host: &str) -> Value {
    event.insert("host".into(), host.into());

    if let Some(Value::String(agent)) = event.get_mut("agent") {
        *agent = qualified(host, &agent);
    }

    Value::Object(event)
}

fn passes(event: &Value, filter: &LogFilter) -> bool {
    let is_of_agent = |agent: &str| event["agent"] == agent;
    let is_since = |since| lenient::time(&event["ts"]).is_ok_and(|at| at >= since);

    filter.agent.as_deref().is_none_or(is_of_agent) && filter.since.is_none_or(is_since)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A batch that the first release sent.
    const BATCH: &[u8] = include_bytes!("../../tests/goldens/fleet/1/log.jsonl");

    #[test]
    fn each_event_is_given_its_host() {
        let events = wanted_events("a", BATCH, &LogFilter::default());
        let spend: Value = serde_json::from_str(&events[8]).unwrap();

        assert_eq!(events.len(), 16);
        assert_eq!(spend["host"], "a");
        assert_eq!(spend["agent"], "a/coder");
    }

    #[test]
    fn a_filter_picks_by_the_fleets_name_and_by_time() {
        let filter = LogFilter {
            agent: Some("a/broken".into()),
            since: Some("2026-12-26T08:55:16.541Z".parse().unwrap()),
        };

        assert_eq!(wanted_events("a", BATCH, &filter).len(), 2);
        assert_eq!(wanted_events("b", BATCH, &filter).len(), 0);
    }

    #[test]
    fn a_stream_that_was_made_again_is_read_from_its_start() {
        let reached = Some(StreamPosition {
            stream_made: 100,
            next_sequence: 7,
        });

        assert_eq!(StreamPosition::in_stream(reached, 101).next_sequence, 7);
        assert_eq!(StreamPosition::in_stream(reached, 102).next_sequence, 1);
    }
}
