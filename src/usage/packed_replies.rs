//! One log's replies, in the few bytes in which they are kept in memory and in the index.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use crate::model::{Amount, CacheWrites, ModelName, Time, Tokens};
use crate::protocol::{ModelReply, ReplyId, Speed};

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct PackedReplies {
    models: Vec<ModelName>,
    /// They are apart, so that they can be gone through quickly.
    #[serde(with = "serde_bytes")]
    ids: Vec<u8>,
    /// A [`PackedReply`] for each id.
    #[serde(with = "serde_bytes")]
    bytes: Vec<u8>,
}

impl PackedReplies {
    pub fn pack(replies: &[ModelReply]) -> Self {
        let mut packed = Self {
            ids: replies.iter().flat_map(|it| it.id.to_bytes()).collect(),
            ..Self::default()
        };
        let mut places = HashMap::new();

        for reply in replies {
            let model = reply.model.as_ref().map(|name| {
                *places.entry(name).or_insert_with(|| {
                    packed.models.push(name.clone());
                    packed.models.len() - 1
                })
            });

            packed.bytes = postcard::to_extend(&PackedReply::of(reply, model), packed.bytes)
                .expect("numbers can always be written to memory");
        }

        packed.bytes.shrink_to_fit();
        packed
    }

    pub fn ids(&self) -> impl ExactSizeIterator<Item = ReplyId> {
        let (ids, _) = self.ids.as_chunks();

        ids.iter().copied().map(ReplyId::from_bytes)
    }

    pub fn models(&self) -> &[ModelName] {
        &self.models
    }

    /// Returns the replies, in the order in which they were packed.
    pub fn unpack(&self) -> impl Iterator<Item = ModelReply> {
        let mut bytes = postcard::Deserializer::from_bytes(&self.bytes);

        self.ids().map_while(move |id| {
            let packed = PackedReply::deserialize(&mut bytes).ok()?;

            packed.unpack(id, &self.models)
        })
    }
}

#[derive(Serialize, Deserialize)]
struct PackedReply {
    epoch_milliseconds: i64,
    /// The place of its name among the log's models.
    model: Option<usize>,
    input: u64,
    cached: u64,
    output: u64,
    written_for_five_minutes: u64,
    written_for_one_hour: u64,
    dollar_millionths: Option<i64>,
    speed: Speed,
}

impl PackedReply {
    fn of(reply: &ModelReply, model: Option<usize>) -> Self {
        Self {
            epoch_milliseconds: reply.at.timestamp_millis(),
            model,
            input: reply.tokens.input,
            cached: reply.tokens.cached,
            output: reply.tokens.output,
            written_for_five_minutes: reply.tokens.cache_writes.five_minutes,
            written_for_one_hour: reply.tokens.cache_writes.one_hour,
            dollar_millionths: reply.dollars.map(Amount::millionths),
            speed: reply.speed,
        }
    }

    fn unpack(self, id: ReplyId, models: &[ModelName]) -> Option<ModelReply> {
        let at = Time::from_timestamp_millis(self.epoch_milliseconds)?;
        let model = self.model.and_then(|place| models.get(place)).cloned();

        let tokens = Tokens {
            input: self.input,
            cached: self.cached,
            output: self.output,
            cache_writes: CacheWrites {
                five_minutes: self.written_for_five_minutes,
                one_hour: self.written_for_one_hour,
            },
        };

        Some(ModelReply {
            dollars: self.dollar_millionths.map(Amount::from_millionths),
            speed: self.speed,
            ..ModelReply::new(id, at, model, tokens)
        })
    }
}
