//! The connection to the NATS server.

use std::sync::atomic::Ordering;
use std::time::Duration;

use async_nats::connection::State;
use async_nats::jetstream::context::{Context, GetStreamError, GetStreamErrorKind};
use async_nats::jetstream::stream::Stream;
use async_nats::{Client, ConnectError, ConnectOptions, PublishError, ServerAddr};
use percent_encoding::percent_decode_str;
use serde::Serialize;

use super::denials::Denials;
use super::{codec, version};
use crate::config::{FleetServer, TlsIdentity};
use crate::model::{MASK, Problem, limits};
use crate::{os, text};

/// How long the server or a host has to answer.
pub const PATIENCE: Duration = Duration::from_secs(3);
/// A server that has died without closing the connection is noticed after a few of these.
const PING_EVERY: Duration = Duration::from_secs(5);
/// Each try to reconnect waits one step longer than the last, up to the most steps.
const RECONNECT_STEP: Duration = Duration::from_millis(100);
const MOST_RECONNECT_STEPS: usize = 10;
const RECONNECTION_POLL: Duration = Duration::from_millis(250);
/// The server's default limit. We keep to it even where a server allows more.
const LARGEST_MESSAGE: usize = 1 << 20;
/// The part of a message that is left for its headers, which count towards the limit.
const HEADROOM: usize = 1 << 10;
const NOT_FOUND: usize = 404;

pub struct Connection {
    pub client: Client,
    pub denials: Denials,
}

/// Connects. From then on the client reconnects by itself.
pub async fn connect(server: &FleetServer) -> Result<Connection, Problem> {
    check_files(server)?;

    let denials = Denials::default();
    let listener = denials.clone();
    let urls: Vec<&str> = server.url.split(',').map(str::trim).collect();

    let options = ConnectOptions::new()
        .name("dogwatch")
        .connection_timeout(PATIENCE)
        .ping_interval(PING_EVERY)
        .reconnect_delay_callback(reconnect_delay)
        .event_callback(move |event| {
            listener.hear(event);
            std::future::ready(())
        });
    let options = with_login_in_url(options, &urls);
    let options = with_configured_login(options, server).await?;
    let options = with_tls(options, server);

    let shown_url = without_secrets(&server.url);
    let client = options
        .connect(urls)
        .await
        .map_err(|error| cannot_connect(&shown_url, &error))?;
    tracing::debug!(url = %shown_url, "connected to the fleet's server");

    Ok(Connection { client, denials })
}

fn reconnect_delay(attempts: usize) -> Duration {
    RECONNECT_STEP * attempts.min(MOST_RECONNECT_STEPS) as u32
}

/// Adds the first login that is written in a URL: a user and a password, or a token alone.
fn with_login_in_url(options: ConnectOptions, urls: &[&str]) -> ConnectOptions {
    let mut addresses = urls.iter().filter_map(|url| url.parse::<ServerAddr>().ok());
    let Some(address) = addresses.find(ServerAddr::has_user_pass) else {
        return options;
    };

    let decoded = |text| percent_decode_str(text).decode_utf8_lossy().into_owned();

    match (address.username(), address.password()) {
        (Some(user), Some(password)) => options.user_and_password(decoded(user), decoded(password)),
        (Some(token), None) => options.token(decoded(token)),
        (None, _) => options,
    }
}

async fn with_configured_login(
    mut options: ConnectOptions,
    server: &FleetServer,
) -> Result<ConnectOptions, Problem> {
    if let Some(token) = &server.token {
        options = options.token(token.clone());
    }

    let Some(path) = &server.credentials else {
        return Ok(options);
    };

    options.credentials_file(path).await.map_err(|error| {
        let path = path.display();
        Problem::new(format!("cannot use the credentials in {path}: {error}"))
    })
}

/// The client reads its files whole, so a pipe would hang it, and a device would fill the memory.
fn check_files(server: &FleetServer) -> Result<(), Problem> {
    let identity = server.tls_identity.iter();
    let identity = identity.flat_map(|it| [&it.certificate, &it.key]);

    for path in server
        .credentials
        .iter()
        .chain(&server.tls_ca)
        .chain(identity)
    {
        // What is missing, the client reports.
        if let Err(error) = os::open_bounded(path, limits::CREDENTIAL_FILE)
            && path.exists()
        {
            return Err(Problem::new(format!(
                "cannot use {}: {error}",
                path.display()
            )));
        }
    }

    Ok(())
}

fn with_tls(mut options: ConnectOptions, server: &FleetServer) -> ConnectOptions {
    if let Some(authority) = &server.tls_ca {
        options = options
            .add_root_certificates(authority.clone())
            .require_tls(true);
    }

    if let Some(TlsIdentity { certificate, key }) = &server.tls_identity {
        options = options
            .add_client_certificate(certificate.clone(), key.clone())
            .require_tls(true);
    }

    options
}

fn without_secrets(url: &str) -> String {
    let mut shown = url.to_owned();

    for secret in url.split(',').flat_map(text::secrets_in_url) {
        shown = shown.replace(secret, MASK);
    }

    shown
}

fn cannot_connect(shown_url: &str, error: &ConnectError) -> Problem {
    // The library gives a refused login its own kind only when it is wrong, not when it has expired
    // or been revoked. So its words, which come from the server, are all there is to go by.
    let reason = error.to_string();
    let is_about_login = reason.to_lowercase().contains("auth");

    let problem = if is_about_login {
        // Its last part says it all, and the others only repeat it.
        let last_part = reason.rsplit(": ").next().unwrap_or(&reason);
        Problem::new(last_part).with_help("check the token or credentials")
    } else {
        Problem::new(reason).with_help("check the address, and that nats-server runs with -js")
    };

    problem.within(format!("cannot connect to the fleet at {shown_url}"))
}

pub fn is_connected(client: &Client) -> bool {
    client.connection_state() == State::Connected
}

/// Ends when the connection has been made anew.
pub async fn reconnected(client: &Client) {
    let connections = || client.statistics().connects.load(Ordering::Relaxed);
    let before = connections();

    while connections() == before || !is_connected(client) {
        tokio::time::sleep(RECONNECTION_POLL).await;
    }
}

/// Returns how many bytes one message may carry.
pub fn largest_payload(client: &Client) -> usize {
    let limit = client.server_info().max_payload.min(LARGEST_MESSAGE);

    limit.saturating_sub(HEADROOM).max(HEADROOM)
}

/// Publishes a message that expects no reply.
pub async fn publish(
    client: &Client,
    subject: String,
    message: &impl Serialize,
) -> Result<(), PublishError> {
    let payload = codec::encode(message);

    client
        .publish_with_headers(subject, version::headers(), payload.into())
        .await
}

/// Returns a stream, or None if no host has joined and made it yet.
pub async fn stream_if_made(
    jetstream: &Context,
    name: &str,
) -> Result<Option<Stream>, GetStreamError> {
    match jetstream.get_stream(name).await {
        Ok(stream) => Ok(Some(stream)),
        Err(error) if is_not_found(&error) => Ok(None),
        Err(error) => Err(error),
    }
}

fn is_not_found(error: &GetStreamError) -> bool {
    matches!(error.kind(), GetStreamErrorKind::JetStream(cause) if cause.code() == NOT_FOUND)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_login_of_every_url_is_masked() {
        assert_eq!(
            without_secrets("nats://me:hunter2@a:4222, nats://open%2Fsesame@b"),
            "nats://me:[masked]@a:4222, nats://[masked]@b"
        );
    }
}
