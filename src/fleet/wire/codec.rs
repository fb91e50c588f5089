//! Messages to bytes and back, in every version that we know. There is no I/O here.

use async_nats::HeaderMap;
use serde::Serialize;

use super::message::{Call, HostSummary};
use super::version::{LaterVersion, Version};
use super::version_1;
use crate::api::Reply;

/// Why a message could not be read.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Unreadable {
    #[error(transparent)]
    Later(#[from] LaterVersion),
    /// It is not what its version says. The reason may quote it, so it is not for the log.
    #[error("{0}")]
    Malformed(String),
    /// The server has it, and failed to hand it over.
    #[error("{0}")]
    NotFetched(String),
    #[error("the host is up, but the server has not stored it; make room in JetStream")]
    NotStored,
}

impl From<serde_json::Error> for Unreadable {
    fn from(error: serde_json::Error) -> Self {
        Self::Malformed(error.to_string())
    }
}

/// A message as it has arrived.
#[derive(Clone, Copy)]
pub struct Received<'a> {
    pub headers: Option<&'a HeaderMap>,
    pub payload: &'a [u8],
}

impl<'a> From<&'a async_nats::Message> for Received<'a> {
    fn from(message: &'a async_nats::Message) -> Self {
        Self {
            headers: message.headers.as_ref(),
            payload: &message.payload,
        }
    }
}

/// Returns a message's JSON.
pub fn encode(message: &impl Serialize) -> Vec<u8> {
    serde_json::to_vec(message).unwrap_or_else(|error| {
        tracing::error!(%error, "a message for the fleet cannot be encoded");
        Vec::new()
    })
}

/// Returns a reply's JSON, in a form that the caller's version reads.
pub fn encode_reply(mut reply: Reply, call_headers: Option<&HeaderMap>) -> Vec<u8> {
    match Version::of(call_headers) {
        Ok(Version::One) => version_1::downgrade_reply(&mut reply),
        // A later version reads ours.
        Ok(Version::Two) | Err(LaterVersion { .. }) => {}
    }

    encode(&reply)
}

pub fn decode_summary(host: &str, message: Received<'_>) -> Result<HostSummary, Unreadable> {
    let version = Version::of(message.headers)?;
    let mut summary: HostSummary = serde_json::from_slice(message.payload)?;

    match version {
        Version::One => version_1::upgrade_snapshot(host, &mut summary.snapshot),
        Version::Two => {}
    }

    Ok(summary)
}

/// Reads a call. Of a later version only a ping is read: anything else may mean more than it seems to.
pub fn decode_call(message: Received<'_>) -> Result<Call, Unreadable> {
    let call = serde_json::from_slice(message.payload);

    if !matches!(call, Ok(Call::Ping)) {
        Version::of(message.headers)?;
    }

    Ok(call?)
}

/// Reads a host's reply to `call`. The reply to a ping is read whatever its version.
pub fn decode_reply(host: &str, call: &Call, message: Received<'_>) -> Result<Reply, Unreadable> {
    if *call == Call::Ping {
        return Ok(serde_json::from_slice(message.payload)?);
    }

    let version = Version::of(message.headers)?;
    let mut reply = serde_json::from_slice(message.payload)?;

    match version {
        Version::One => version_1::upgrade_reply(host, &mut reply),
        Version::Two => {}
    }

    Ok(reply)
}
