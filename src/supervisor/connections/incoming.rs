//! Reading a client's requests.

use futures_util::StreamExt;
use tokio::net::unix::OwnedReadHalf;
use tokio::time::timeout;
use tokio_util::codec::{FramedRead, LinesCodec};

use super::door::Welcome;
use super::stay::Stay;
use crate::api::{Emission, ExecReport, Reply, Request};
use crate::link;
use crate::model::Problem;
use crate::supervisor::batch;
use crate::supervisor::caller::Caller;
use crate::supervisor::hub::{Emitted, Heard, Hub, HubMessage, QueuePlaces};
use crate::supervisor::secrets::SecretsInUse;

/// Passes a client's requests to the main thread, until it leaves, has stayed too long, or sends
/// what is not a line.
pub async fn read_requests(stream: OwnedReadHalf, welcome: Welcome, caller: &Caller, hub: &Hub) {
    let mut stay = Stay::new(welcome);
    let places = QueuePlaces::new();
    let mut secrets = SecretsInUse::default();
    let mut lines = FramedRead::new(stream, LinesCodec::new_with_max_length(link::LONGEST_LINE));

    while let Ok(Some(line)) = timeout(stay.patience(), lines.next()).await {
        let line = match line {
            Ok(line) => line,
            Err(error) => {
                tracing::debug!(pid = caller.pid(), %error, "dropped a connection");
                return;
            }
        };

        let request = link::decode_request(&line);

        if let Ok(request) = &request
            && let Err(problem) = stay.admit(request)
        {
            caller.reply(Reply::Refused(problem));
            continue;
        }

        match request {
            Ok(Request::Emit(emission)) => pass_on_emission(emission, &places, caller, hub).await,
            // Learnt here, so that the caller's next line is already masked with them.
            Ok(Request::Learn(env)) => secrets = hub.secrets().learn_from_caller(&env),
            Ok(request @ Request::Exec(ExecReport::Began(_))) => {
                // Its output stays in a tail, unmasked, after it has gone.
                hub.secrets().keep(&secrets);
                hub.send(HubMessage::Request(request, caller.clone()));
            }
            Ok(Request::Speak(version)) => caller.speak(version),
            Ok(request) => hub.send(HubMessage::Request(request, caller.clone())),
            Err(error) => refuse_unreadable(&error, caller),
        }
    }
}

/// Parses an emission here, so that the main thread has only the engine and the store to run.
async fn pass_on_emission(emission: Emission, places: &QueuePlaces, caller: &Caller, hub: &Hub) {
    let place = places.take().await;
    let heard = Heard {
        source: batch::source_of(&emission),
        batch: batch::parse_emission(&emission, &hub.secrets().masker()),
        place,
    };

    hub.send(HubMessage::Emitted(Emitted {
        heard,
        bytes: emission.lines.iter().map(String::len).sum(),
        caller: caller.clone(),
    }));
    tokio::task::yield_now().await;
}

fn refuse_unreadable(error: &serde_json::Error, caller: &Caller) {
    // The error may quote the request, so it is not logged.
    tracing::warn!(pid = caller.pid(), "refused a request that cannot be read");

    let what = format!("the supervisor does not understand this request ({error})");
    caller.reply(Reply::Refused(Problem::new(what)));
}
