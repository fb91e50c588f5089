//! The two streams, which the first host to join makes.

use std::time::Duration;

use async_nats::jetstream::context::CreateStreamError;
use async_nats::jetstream::stream::{Config, Stream};
use async_nats::jetstream::{self, Context};

use super::member::Member;
use crate::fleet::wire::server::PATIENCE;
use crate::fleet::wire::subject::{HOSTS_STREAM, LOG_STREAM, SubjectKind};

/// How long the server keeps a batch of a log, or the summary of a host that has gone.
const KEPT_FOR: Duration = Duration::from_hours(30 * 24);

pub struct Streams {
    jetstream: Context,
    replicas: usize,
}

#[derive(Debug, thiserror::Error)]
#[error("cannot use JetStream ({0}); start nats-server with -js, and as many nodes as `replicas`")]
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
        let summaries = Config {
            max_messages_per_subject: 1,
            ..self.config(HOSTS_STREAM, SubjectKind::Summary)
        };
        self.get_or_create(summaries).await?;

        let log = self.config(LOG_STREAM, SubjectKind::Log);
        self.get_or_create(log).await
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

    async fn get_or_create(&self, config: Config) -> Result<Stream, JetStreamUnusable> {
        let stream = self.jetstream.get_or_create_stream(config).await;

        stream.map_err(JetStreamUnusable)
    }
}
