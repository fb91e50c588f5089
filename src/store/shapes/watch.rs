//! The `watch` column of `agents`.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::model::{Frames, Protocol, Watch, WatchOptions, packed};
use crate::store::columns::json::Shape;
use crate::store::columns::spelling;

/// A subscription. Each header is an array of its name and value.
#[derive(Serialize, Deserialize)]
pub struct StoredWatch {
    source: String,
    #[serde(with = "spelling")]
    protocol: Protocol,
    headers: Vec<(String, String)>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    jq: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    answer_url: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[serde(with = "packed::field")]
    resume_frame: Option<Value>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[serde(with = "packed::field")]
    cancel_frame: Option<Value>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[serde(with = "packed::field")]
    say_frame: Option<Value>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[serde(with = "packed::field")]
    hello_frame: Option<Value>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    unsent_say: Option<String>,
}

impl Shape for Watch {
    type Stored = StoredWatch;

    fn to_stored(&self) -> StoredWatch {
        let Self {
            source,
            protocol,
            headers,
            options,
        } = self;
        let WatchOptions {
            jq,
            answer_url,
            frames,
            say,
        } = options.clone();

        StoredWatch {
            source: source.clone(),
            protocol: *protocol,
            headers: headers.clone(),
            jq,
            answer_url,
            resume_frame: frames.resume,
            cancel_frame: frames.cancel,
            say_frame: frames.say,
            hello_frame: frames.hello,
            unsent_say: say,
        }
    }

    fn from_stored(stored: StoredWatch) -> Self {
        let frames = Frames {
            resume: stored.resume_frame,
            cancel: stored.cancel_frame,
            say: stored.say_frame,
            hello: stored.hello_frame,
        };

        Self {
            source: stored.source,
            protocol: stored.protocol,
            headers: stored.headers,
            options: WatchOptions {
                jq: stored.jq,
                answer_url: stored.answer_url,
                frames,
                say: stored.unsent_say,
            },
        }
    }
}
