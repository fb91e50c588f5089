//! The subjects, the messages, and calls whose replies may be larger than the server's payload limit.

use std::sync::atomic::Ordering;
use std::time::Duration;

use async_nats::jetstream::context::{Context, GetStreamError, GetStreamErrorKind};
use async_nats::jetstream::stream::Stream;
use async_nats::{Client, ConnectOptions, ServerAddr, StatusCode, Subject};
use futures_util::StreamExt;
use serde::{Deserialize, Serialize};

use crate::api::{Reply, Request, Snapshot};
use crate::config::FleetServer;
use crate::model::Problem;
use crate::model::Time;

/// The latest summary of each host, and every host's log.
pub const HOSTS_STREAM: &str = "DOGWATCH_HOSTS";
pub const LOG_STREAM: &str = "DOGWATCH_LOG";
pub const BEAT_EVERY: Duration = Duration::from_secs(2);
pub const PATIENCE: Duration = Duration::from_secs(3);
/// Of a log message: the store that it is from, and the `seq` of its last line.
pub const POSITION_HEADER: &str = "Dogwatch-Position";
const HEADROOM: usize = 1 << 10;
const MORE: u8 = b'+';
const LAST: u8 = b'.';

/// `kind` is `host`, `beat`, `log` or `call`.
pub fn subject(kind: &str, host: &str) -> String {
    format!("dogwatch.{kind}.{host}")
}

pub fn host_of(subject: &str) -> &str {
    subject.rsplit('.').next().unwrap_or_default()
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    pub control: bool,
    pub snapshot: Snapshot,
    /// Pauses whose text was cut to fit.
    pub clipped: Vec<String>,
}

/// Tells two supervisors of one name apart. The one that came later gives way.
#[derive(Clone, Debug, PartialEq, PartialOrd, Serialize, Deserialize)]
pub struct Beat {
    pub since: Time,
    pub instance: String,
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Call {
    /// Replies with a ticket: a reading of the host's own clock.
    Ping,
    Read(Request),
    /// Refused unless its ticket is fresh, so that no command that was held up on the way acts late.
    Command {
        ticket: String,
        request: Request,
    },
}

pub async fn connect(server: &FleetServer) -> Result<Client, String> {
    let mut options = ConnectOptions::new()
        .name("dogwatch")
        .connection_timeout(PATIENCE)
        .ping_interval(Duration::from_secs(5));
    options = options
        .reconnect_delay_callback(|attempts| Duration::from_millis(100 * attempts.min(10) as u64));
    let first = server
        .url
        .split(',')
        .next()
        .and_then(|url| url.trim().parse::<ServerAddr>().ok());
    options = match first
        .as_ref()
        .map_or((None, None), |it| (it.username(), it.password()))
    {
        (Some(user), Some(password)) => options.user_and_password(user.into(), password.into()),
        (Some(token), None) => options.token(token.into()),
        _ => options,
    };
    if let Some(token) = &server.token {
        options = options.token(token.clone());
    }
    if let Some(path) = &server.credentials {
        options = options.credentials_file(path).await.map_err(|error| {
            format!("cannot use the credentials in {}: {error}", path.display())
        })?;
    }
    if let Some(path) = &server.tls_ca {
        options = options
            .add_root_certificates(path.clone())
            .require_tls(true);
    }
    if let Some((certificate, key)) = &server.tls_identity {
        options = options
            .add_client_certificate(certificate.clone(), key.clone())
            .require_tls(true);
    }
    let shown = crate::text::secrets_in_url(&server.url)
        .iter()
        .fold(server.url.clone(), |url, secret| {
            url.replace(secret, crate::model::MASK)
        });
    options
        .connect(server.url.split(',').map(str::trim).collect::<Vec<_>>())
        .await
        .map_err(|error| {
            let (error, help) = match error.to_string() {
                error if error.to_lowercase().contains("auth") => (
                    error.rsplit(": ").next().unwrap_or_default().to_owned(),
                    "check the token or credentials",
                ),
                error => (
                    error,
                    "check the address, and that nats-server runs with -js",
                ),
            };
            format!("cannot connect to the fleet at {shown}: {error}\nhelp: {help}")
        })
}

pub fn is_connected(client: &Client) -> bool {
    client.connection_state() == async_nats::connection::State::Connected
}

/// None until the first host has joined.
pub async fn stream_if_made(
    jetstream: &Context,
    name: &str,
) -> Result<Option<Stream>, GetStreamError> {
    match jetstream.get_stream(name).await {
        Err(error) if matches!(error.kind(), GetStreamErrorKind::JetStream(it) if it.code() == 404) => {
            Ok(None)
        }
        stream => stream.map(Some),
    }
}

/// Ends when the connection has been made anew.
pub async fn reconnected(client: &Client) {
    let connects = || client.statistics().connects.load(Ordering::Relaxed);
    let before = connects();
    while connects() == before || !is_connected(client) {
        tokio::time::sleep(Duration::from_millis(250)).await;
    }
}

pub fn largest_payload(client: &Client) -> usize {
    client
        .server_info()
        .max_payload
        .min(1 << 20)
        .saturating_sub(HEADROOM)
        .max(HEADROOM)
}

pub fn encode(message: &impl Serialize) -> Vec<u8> {
    serde_json::to_vec(message).unwrap_or_default()
}

pub async fn reply(client: &Client, to: Subject, reply: &Reply) {
    // A console of the first release reads a problem only as one string.
    let bytes = match reply {
        Reply::Refused(problem) => encode(&Reply::Refused(Problem::new(problem.to_string()))),
        reply => encode(reply),
    };
    let mut pieces = bytes.chunks(largest_payload(client)).peekable();
    while let Some(piece) = pieces.next() {
        // A caller that gets no last piece times out, and says so.
        let _ = client
            .publish(
                to.clone(),
                [&[if pieces.peek().is_some() { MORE } else { LAST }], piece]
                    .concat()
                    .into(),
            )
            .await;
    }
}

#[derive(Debug, PartialEq)]
pub enum Unanswered {
    /// Nothing was sent, or nobody was there to get it.
    Absent,
    /// It may or may not have arrived.
    Silent,
}

pub async fn call(client: &Client, host: &str, call: &Call) -> Result<Reply, Unanswered> {
    let (inbox, payload) = (client.new_inbox(), encode(call));
    if payload.len() > largest_payload(client) {
        return Ok(Reply::Refused(
            Problem::new("it is larger than the fleet's server allows")
                .with_help("do it on that host"),
        ));
    }
    let exchange = async {
        let mut pieces = client
            .subscribe(inbox.clone())
            .await
            .ok()
            .filter(|_| is_connected(client))
            .ok_or(Unanswered::Absent)?;
        client
            .publish_with_reply(subject("call", host), inbox, payload.into())
            .await
            .map_err(|_| Unanswered::Absent)?;
        let mut bytes = Vec::new();
        loop {
            let piece = pieces.next().await.ok_or(Unanswered::Silent)?;
            let (mark, rest) = piece
                .payload
                .split_first()
                .filter(|_| piece.status != Some(StatusCode::NO_RESPONDERS))
                .ok_or(Unanswered::Absent)?;
            bytes.extend_from_slice(rest);
            if *mark == LAST || bytes.len() > crate::link::LONGEST_LINE {
                let strange = |error| {
                    Reply::Refused(Problem::new(format!(
                        "host {host} runs another version of dogwatch ({error})"
                    )))
                };
                return Ok(serde_json::from_slice(&bytes).unwrap_or_else(strange));
            }
        }
    };
    tokio::time::timeout(PATIENCE, exchange)
        .await
        .unwrap_or(Err(Unanswered::Silent))
}
