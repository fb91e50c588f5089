//! Reads every host's log back from the stream.

use std::io;
use std::time::Duration;

use async_nats::jetstream::stream::RawMessageErrorKind;
use futures_util::{StreamExt, stream};
use serde_json::Value;

use super::wire::{self, LOG_STREAM, host_of};
use crate::config::FleetServer;
use crate::model::lenient;
use crate::store::LogFilter;

const POLL: Duration = Duration::from_millis(250);
const IN_FLIGHT: usize = 16;

/// The outer error is the fleet's, and the inner one is `print`'s.
pub fn events(
    server: &FleetServer,
    filter: &LogFilter,
    follow: bool,
    print: impl Fn(Vec<String>) -> io::Result<()>,
) -> Result<io::Result<()>, String> {
    filter
        .agent
        .as_deref()
        .map(super::rename::split)
        .transpose()?;
    super::runtime()?.block_on(async {
        let jetstream = async_nats::jetstream::new(wire::connect(server).await?);
        wire::stream_if_made(&jetstream, LOG_STREAM).await.map_err(|error| {
            format!("cannot read the fleet's log: {error}\nhelp: check that nats-server runs with -js")
        })?;
        let mut place = Place::default();
        loop {
            match read_on(&jetstream, &mut place, filter, &print).await {
                Ok(Ok(())) | Err(_) if follow => tokio::time::sleep(POLL).await,
                ended => {
                    return ended.map_err(|error| {
                        format!("cannot read the fleet's log: {error}\nhelp: check that a host has joined")
                    });
                }
            }
        }
    })
}

/// The last message read, and the second in which its stream was made.
#[derive(Default)]
struct Place {
    sequence: u64,
    stream_made: i64,
}

async fn read_on(
    jetstream: &async_nats::jetstream::Context,
    place: &mut Place,
    filter: &LogFilter,
    print: &impl Fn(Vec<String>) -> io::Result<()>,
) -> anyhow::Result<io::Result<()>> {
    let log = jetstream.get_stream(LOG_STREAM).await?;
    let (state, stream_made) = (
        &log.cached_info().state,
        log.cached_info().created.unix_timestamp(),
    );
    // A stream that was lost and made again counts from 1. The nodes of a cluster may round its time differently.
    if stream_made > place.stream_made + 1 {
        *place = Place {
            sequence: 0,
            stream_made,
        };
    }
    let sequences = state.first_sequence.max(place.sequence + 1)..=state.last_sequence;
    let mut messages = stream::iter(sequences)
        .map(|sequence| log.get_raw_message(sequence))
        .buffered(IN_FLIGHT);
    while let Some(message) = messages.next().await {
        let message = match message {
            Err(error) if error.kind() == RawMessageErrorKind::NoMessageFound => continue,
            message => message?,
        };
        place.sequence = message.sequence;
        let events = message
            .payload
            .split(|byte| *byte == b'\n')
            .filter_map(|line| serde_json::from_slice(line).ok());
        if let Err(error) = print(
            events
                .filter_map(|event| of_host(event, host_of(&message.subject), filter))
                .collect(),
        ) {
            return Ok(Err(error));
        }
    }
    Ok(Ok(()))
}

fn of_host(mut event: Value, host: &str, filter: &LogFilter) -> Option<String> {
    let fields = event.as_object_mut()?;
    fields.insert("host".into(), host.into());
    if let Some(agent) = fields.get_mut("agent").filter(|agent| agent.is_string()) {
        *agent = format!("{host}/{}", lenient::prose(agent)).into();
    }
    let is_wanted = filter
        .agent
        .as_ref()
        .is_none_or(|agent| event["agent"] == *agent)
        && filter
            .since
            .is_none_or(|since| lenient::time(&event["ts"]).is_ok_and(|at| at >= since));
    is_wanted.then(|| event.to_string())
}
