//! The version that every message states in a header.
//!
//! A field that an older reader may ignore needs no new version. Anything else does: a field that
//! is removed or changes its meaning, and a new variant of an enum. Each version has its encodings
//! in tests/goldens/fleet, and reads those of every version before it.

use async_nats::HeaderMap;

use crate::model::words;

pub const VERSION_HEADER: &str = "Dogwatch-Version";
/// Of a version that we do not know, we quote this many bytes.
const QUOTED_BYTES: usize = 20;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Version {
    /// Its messages have no version header.
    One,
    /// A remedy's command names its agent as `host/agent`, and a refusal keeps its help apart.
    Two,
}

/// A message states a version that this dogwatch does not know.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error(
    "it is of fleet version {stated}, and this dogwatch reads up to {}",
    Version::CURRENT.as_str()
)]
pub struct LaterVersion {
    stated: String,
}

impl Version {
    /// The version that this dogwatch writes.
    pub const CURRENT: Self = Self::Two;
    const ALL: [Self; 2] = [Self::One, Self::Two];

    /// Returns the version that a message with these headers states.
    pub fn of(headers: Option<&HeaderMap>) -> Result<Self, LaterVersion> {
        let Some(stated) = headers.and_then(|headers| headers.get(VERSION_HEADER)) else {
            return Ok(Self::One);
        };
        let stated = stated.as_str();

        Self::ALL
            .into_iter()
            .find(|version| version.as_str() == stated)
            .ok_or_else(|| LaterVersion {
                stated: words::line(stated, QUOTED_BYTES),
            })
    }

    fn as_str(self) -> &'static str {
        match self {
            Self::One => "1",
            Self::Two => "2",
        }
    }
}

/// Returns the headers that every message of ours has.
pub fn headers() -> HeaderMap {
    let mut headers = HeaderMap::new();
    headers.insert(VERSION_HEADER, Version::CURRENT.as_str());

    headers
}
