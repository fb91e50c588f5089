//! Listens to the ntfy topic to which the phone's buttons post, for as long as it is let.

use std::sync::Arc;

use tokio::time::{Instant, sleep};

use super::backoff::Backoff;
use crate::config::Endpoint;
use crate::courier::TapStream;
use crate::engine::{Input, Taps};
use crate::model::WarningTopic;
use crate::supervisor::hub::{Hub, HubMessage, QueuePlaces};

/// Passes on the messages after `cursor`, through any number of connections.
pub async fn listen_for_taps(replies: Endpoint, mut cursor: Option<String>, hub: Arc<Hub>) {
    let topic = WarningTopic::ReplyUrl;
    let places = QueuePlaces::new();
    let mut backoff = Backoff::new();

    loop {
        match TapStream::open(&replies, cursor.as_deref()).await {
            Ok(stream) => {
                let opened_at = Instant::now();
                hub.input(Input::Warning { topic, text: None });

                pass_on(stream, &mut cursor, &places, &hub).await;
                backoff.record_close(opened_at.elapsed());
            }
            Err(error) => {
                let why = TapStream::describe_failure(&replies, &error);
                let text = Some(format!("{topic} cannot be listened to: {why}"));

                hub.input(Input::Warning { topic, text });
                backoff.record_refusal(error.retry_after());
            }
        }

        sleep(backoff.next_delay()).await;
    }
}

/// Passes on what one connection brings, until it ends.
async fn pass_on(
    mut stream: TapStream,
    cursor: &mut Option<String>,
    places: &QueuePlaces,
    hub: &Hub,
) {
    loop {
        match stream.read().await {
            Ok(Some(taps)) if taps == Taps::default() => {}
            Ok(Some(taps)) => {
                if taps.cursor.is_some() {
                    cursor.clone_from(&taps.cursor);
                }

                hub.send(HubMessage::Tapped(taps, places.take().await));
            }
            Ok(None) => return tracing::debug!("the reply topic's server hung up"),
            Err(error) => {
                return tracing::info!(error = error.for_log(), "the reply topic broke off");
            }
        }
    }
}
