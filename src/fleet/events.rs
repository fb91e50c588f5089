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
    super::runtime()?.block_on(async {
        let jetstream = async_nats::jetstream::new(wire::connect(server).await?);
        let mut next = 1;
        loop {
            match read_on(&jetstream, &mut next, filter, &print).await {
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

async fn read_on(
    jetstream: &async_nats::jetstream::Context,
    next: &mut u64,
    filter: &LogFilter,
    print: &impl Fn(Vec<String>) -> io::Result<()>,
) -> anyhow::Result<io::Result<()>> {
    let log = jetstream.get_stream(LOG_STREAM).await?;
    let state = &log.cached_info().state;
    let sequences = state.first_sequence.max(*next)..=state.last_sequence;
    let mut messages =
        stream::iter(sequences).map(|sequence| log.get_raw_message(sequence)).buffered(IN_FLIGHT);
    while let Some(message) = messages.next().await {
        let message = match message {
            Err(error) if error.kind() == RawMessageErrorKind::NoMessageFound => continue,
            message => message?,
        };
        *next = message.sequence + 1;
        let events =
            message.payload.split(|byte| *byte == b'\n').filter_map(|line| serde_json::from_slice(line).ok());
        if let Err(error) =
            print(events.filter_map(|event| of_host(event, host_of(&message.subject), filter)).collect())
        {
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
    let is_wanted = filter.agent.as_ref().is_none_or(|agent| event["agent"] == *agent)
        && filter.since.is_none_or(|since| lenient::time(&event["ts"]).is_ok_and(|at| at >= since));
    is_wanted.then(|| event.to_string())
}
