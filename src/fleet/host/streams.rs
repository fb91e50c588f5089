//! The two streams, which the first host to join makes. One that exists is left as it is.

use std::time::Duration;

use async_nats::jetstream::context::{CreateStreamError, CreateStreamErrorKind};
use async_nats::jetstream::stream::{Config, DiscardPolicy, Stream};
use async_nats::jetstream::{self, Context, ErrorCode};

use super::member::Member;
use crate::fleet::wire::server::PATIENCE;
use crate::fleet::wire::subject::{HOSTS_STREAM, LOG_STREAM, SubjectKind};

/// How long the server keeps a batch of a log, or the summary of a host that has gone.
const KEPT_FOR: Duration = Duration::from_hours(30 * 24);
/// With the summaries' share this is just under 1 GiB. None of its halves is a round number, so the
/// log does not take the whole of a limit that someone has set.
const LOG_BYTES: i64 = 850 << 20;
/// The log gets this many times the room of the summaries.
const LOG_TO_SUMMARIES: i64 = 5;
/// A smaller stream would not hold the summary of a few agents.
const FEWEST_BYTES: i64 = 16 << 10;
/// The ways in which a server or an account says that it cannot set so much aside.
const NO_ROOM: [ErrorCode; 5] = [
    ErrorCode::STORAGE_RESOURCES_EXCEEDED,
    ErrorCode::STREAM_MAX_STREAM_BYTES_EXCEEDED,
    ErrorCode::ACCOUNT_RESOURCES_EXCEEDED,
    ErrorCode::INSUFFICIENT_RESOURCES,
    ErrorCode::CLUSTER_NO_PEERS,
];

pub struct Streams {
    jetstream: Context,
    replicas: usize,
}

#[derive(Debug, thiserror::Error)]
#[error(
    "cannot use JetStream ({0}); start nats-server with -js, room for two streams, \
     and as many nodes as `replicas`"
)]
pub struct JetStreamUnusable(CreateStreamError);

impl Streams {
    pub fn new(member: &Member<'_>) -> Self {
        let mut jetstream = jetstream::new(member.client.clone());
        jetstream.set_timeout(PATIENCE);

        Self {
            jetstream,
            replicas: member.config.replicas,
        }
    }

    pub fn jetstream(&self) -> &Context {
        &self.jetstream
    }

    /// Makes both streams if need be, and returns the log's.
    pub async fn open(&self) -> Result<Stream, JetStreamUnusable> {
        let log = Config {
            max_bytes: LOG_BYTES,
            ..self.config(LOG_STREAM, SubjectKind::Log)
        };
        let log = self.get_or_create(log).await?;

        let log_bytes = match log.cached_info().config.max_bytes {
            bounded @ 1.. => bounded.min(LOG_BYTES),
            _unbounded => LOG_BYTES,
        };
        let summaries = Config {
            max_bytes: (log_bytes / LOG_TO_SUMMARIES).max(FEWEST_BYTES),
            max_messages_per_subject: 1,
            // A host that is refused says so. One that has died could not, were it pushed out.
            discard: DiscardPolicy::New,
            ..self.config(HOSTS_STREAM, SubjectKind::Summary)
        };
        self.get_or_create(summaries).await?;

        Ok(log)
    }

    fn config(&self, name: &str, kind: SubjectKind) -> Config {
        Config {
            name: name.into(),
            subjects: vec![kind.of_every_host()],
            num_replicas: self.replicas,
            max_age: KEPT_FOR,
            ..Config::default()
        }
    }

    /// Asks for half as much until the server can set it aside. It tells no client how much it has.
    async fn get_or_create(&self, mut config: Config) -> Result<Stream, JetStreamUnusable> {
        loop {
            match self.jetstream.get_or_create_stream(config.clone()).await {
                Err(error) if lacks_room(&error) && config.max_bytes / 2 >= FEWEST_BYTES => {
                    config.max_bytes /= 2;
                }
                outcome => return outcome.map_err(JetStreamUnusable),
            }
        }
    }
}

fn lacks_room(error: &CreateStreamError) -> bool {
    let CreateStreamErrorKind::JetStream(cause) = error.kind() else {
        return false;
    };

    NO_ROOM.contains(&cause.error_code())
}
