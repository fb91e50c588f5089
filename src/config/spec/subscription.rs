//! An agent that runs elsewhere, whose events dogwatch follows.

use std::path::PathBuf;

use super::endpoint::Endpoint;
use super::filter::filter_of_flag;
use crate::config::context::Context;
use crate::filter::Filter;
use crate::model::{Frames, Problem, Protocol, Watch, WatchOptions};
use crate::protocol;

#[derive(Clone, Debug, PartialEq)]
pub struct Subscription {
    pub feed: Feed,
    pub protocol: Protocol,
    /// Translates each frame, before its protocol reads that.
    pub filter: Option<Filter>,
    /// Where the answers to an event stream's pauses are POSTed.
    pub answer_url: Option<String>,
    /// The frames that replace the protocol's own.
    pub frames: Frames,
}

impl Subscription {
    /// Returns the subscription that `dogwatch watch` asks for, or what is wrong with its flags.
    pub fn for_watch(watch: &Watch, context: &Context) -> Result<Self, Problem> {
        let options = &watch.options;

        let mut unset = Vec::new();
        let mut expand = |text: &str| {
            let expansion = context.expand(text);
            unset.extend(expansion.unset);
            expansion.text
        };
        let frames = options.frames.with_texts(&mut expand);
        let answer_url = options.answer_url.as_deref().map(expand);

        let is_url = watch.source.contains("://");
        let feed = if is_url {
            let mut endpoint = Endpoint::expanded(&watch.source, &watch.headers, context);
            endpoint.unset.extend(unset);

            Feed::at(endpoint)
        } else {
            Feed::File(PathBuf::from(&watch.source))
        };

        let subscription = Self {
            feed,
            protocol: watch.protocol,
            filter: filter_of_flag(options.jq.as_deref(), watch.protocol)?,
            answer_url,
            frames,
        };
        subscription.check_flags(options)?;

        Ok(subscription)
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

    /// Refuses a flag of `watch` that would do nothing.
    fn check_flags(&self, options: &WatchOptions) -> Result<(), Problem> {
        if let Some(url) = &options.answer_url {
            self.check_answer_url(url)?;
        }

        if self.frames.all().next().is_some() {
            self.check_way_back("a frame")?;

            if self.protocol != Protocol::Native {
                let what = format!("the {} protocol has frames of its own", self.protocol);

                return Err(Problem::new(what).with_help("leave out the frames, or --protocol"));
            }
        }

        if options.say.is_some() {
            self.check_way_back("--say")?;
        }

        Ok(())
    }

    fn check_answer_url(&self, written: &str) -> Result<(), Problem> {
        if !matches!(self.feed, Feed::EventStream(_)) {
            return Err(
                Problem::new("--answer-url is only for server-sent events").with_help(
                    "leave it out: a WebSocket carries its own answers, and a file takes none",
                ),
            );
        }

        let starts = ["http://", "https://", "${"];
        if !starts.iter().any(|start| written.starts_with(start)) {
            return Err(Problem::new("--answer-url is not a URL that works here")
                .with_help("begin it with http:// or https://"));
        }

        Ok(())
    }

    /// Refuses `what` is to be sent, unless it can be.
    fn check_way_back(&self, what: &str) -> Result<(), Problem> {
        if self.has_way_back() {
            return Ok(());
        }

        let help = match (&self.feed, &self.answer_url) {
            (Feed::File(_), _) => {
                "a file is only read; watch the agent's WebSocket instead".to_owned()
            }
            (Feed::EventStream(_), None) => "add --answer-url, to which it is POSTed".to_owned(),
            (Feed::EventStream(_) | Feed::WebSocket(_), _) => {
                format!("the {} protocol takes nothing in", self.protocol)
            }
        };

        Err(Problem::new(format!(
            "{what} cannot be sent: this source has no way back"
        ))
        .with_help(help))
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
