//! An agent that runs elsewhere, whose events dogwatch follows.

use std::path::PathBuf;

use super::endpoint::Endpoint;
use crate::config::context::Context;
use crate::model::{Protocol, Watch};
use crate::protocol::{self, Frames};

#[derive(Clone, Debug, PartialEq)]
pub struct Subscription {
    pub feed: Feed,
    pub protocol: Protocol,
    /// Where the answers to an event stream's pauses are POSTed.
    pub answer_url: Option<String>,
    /// The frames that replace the protocol's own.
    pub frames: Frames,
}

impl Subscription {
    /// Returns the subscription that `dogwatch watch` asks for.
    pub fn for_watch(watch: &Watch, context: &Context) -> Self {
        let is_url = watch.source.contains("://");
        let feed = if is_url {
            Feed::at(Endpoint::expanded(&watch.source, &watch.headers, context))
        } else {
            Feed::File(PathBuf::from(&watch.source))
        };

        Self {
            feed,
            protocol: watch.protocol,
            answer_url: None,
            frames: Frames::default(),
        }
    }

    /// Returns its address, unless it follows a file.
    pub fn endpoint(&self) -> Option<&Endpoint> {
        match &self.feed {
            Feed::WebSocket(endpoint) | Feed::EventStream(endpoint) => Some(endpoint),
            Feed::File(_) => None,
        }
    }

    /// Whether an answer can reach the agent.
    pub fn has_way_back(&self) -> bool {
        let can_send = matches!(self.feed, Feed::WebSocket(_)) || self.answer_url.is_some();

        can_send && protocol::spec(self.protocol).listens()
    }
}

/// Where a subscription's events come from.
#[derive(Clone, Debug, PartialEq)]
pub enum Feed {
    WebSocket(Endpoint),
    EventStream(Endpoint),
    File(PathBuf),
}

impl Feed {
    /// Returns the kind of feed that the URL's scheme calls for.
    pub fn at(endpoint: Endpoint) -> Self {
        if endpoint.url.starts_with("ws") {
            Self::WebSocket(endpoint)
        } else {
            Self::EventStream(endpoint)
        }
    }
}
