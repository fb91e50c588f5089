//! Work that is an HTTP request and not a process: a check, a notification, or an AG-UI agent.

use std::collections::VecDeque;
use std::pin::pin;
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::{BoxFuture, OptionFuture};
use serde_json::json;
use tokio::time::timeout;

use super::control::{Control, Inbox};
use super::launched::Launched;
use super::outgoing::Outgoing;
use super::source_link::SourceLink;
use crate::config::Endpoint;
use crate::courier::{self, Accepted, Rejected};
use crate::engine::{Exit, Letter, Order, Purpose, Status};
use crate::model::Span;
use crate::protocol::Setup;
use crate::transport::{EventStream, Flow, Frame, TransportError, http};

/// A letter that is told to stop may have arrived. Its reply gets this long, so that it is not sent twice.
const LAST_CHANCE: Duration = Duration::from_secs(2);

/// Serves a request until it is answered or stopped, and reports its end.
pub async fn serve_request(launched: Launched, inbox: Inbox, endpoint: Endpoint) {
    if let Some(letter) = &launched.launch.letter {
        return launched.report_end(deliver(letter, &endpoint, inbox).await);
    }

    let status = if launched.launch.purpose == Purpose::Work {
        HttpAgent::new(&launched, &endpoint, &inbox)
            .converse(inbox)
            .await
    } else {
        call(&endpoint, inbox).await
    };

    launched.report_end(exit_with(status));
}

fn exit_with(status: Status) -> Exit {
    Exit {
        status,
        ..Exit::default()
    }
}

/// Makes one attempt to send a letter.
async fn deliver(letter: &Letter, endpoint: &Endpoint, mut inbox: Inbox) -> Exit {
    let mut sending = pin!(courier::send(endpoint, letter));

    let outcome = tokio::select! {
        outcome = &mut sending => outcome,
        status = inbox.wait_for_end() => match timeout(LAST_CHANCE, sending).await {
            Ok(outcome) => outcome,
            Err(_elapsed) => return exit_with(status),
        },
    };

    match outcome {
        Ok(Accepted { reply }) => exit_with(Status::Answered(reply)),
        Err(Rejected { why, asked_wait }) => Exit {
            asked_wait: asked_wait.map(|wait| Span::from_std(wait).unwrap_or(Span::MAX)),
            ..exit_with(Status::RequestFailed(format!("failed: {why}")))
        },
    }
}

/// Makes one request, of whose response only the status matters.
async fn call(endpoint: &Endpoint, mut inbox: Inbox) -> Status {
    let response = async {
        let request = http::HttpRequest::new(&endpoint.url, &endpoint.headers, None)?;

        request.send().await
    };

    tokio::select! {
        response = response => match response {
            Ok(response) => Status::Answered(format!("HTTP {}", response.status())),
            Err(why) => Status::RequestFailed(format!("failed: {why}")),
        },
        status = inbox.wait_for_end() => status,
    }
}

/// An agent to which each send is a POST, whose response is a stream of events. None is ever retried.
struct HttpAgent<'a> {
    launched: &'a Launched,
    endpoint: &'a Endpoint,
    link: SourceLink,
    /// Those that have had no response yet, oldest first. Only the first is under way.
    posts: VecDeque<Post<'a>>,
    /// The response that is being read.
    stream: Option<EventStream>,
}

struct Post<'a> {
    outgoing: Outgoing,
    response: BoxFuture<'a, Result<EventStream, TransportError>>,
}

impl<'a> HttpAgent<'a> {
    fn new(launched: &'a Launched, endpoint: &'a Endpoint, inbox: &Inbox) -> Self {
        Self {
            launched,
            endpoint,
            link: launched.link(Setup::default(), launched.tail_writer(), inbox),
            posts: VecDeque::new(),
            stream: None,
        }
    }

    async fn converse(mut self, mut inbox: Inbox) -> Status {
        if let Some(prompt) = &self.launched.prompt {
            self.link.say(prompt);
        }

        let status = self.exchange_frames(&mut inbox).await;

        for post in self.posts {
            let why = "the run was ended before the server replied";
            post.outgoing.report_failed(why, &self.launched.hub);
        }
        self.link.abandon(inbox, "its run ended");

        status
    }

    async fn exchange_frames(&mut self, inbox: &mut Inbox) -> Status {
        loop {
            if let Some(outgoing) = self.link.take_outgoing() {
                self.queue_post(outgoing);
            }
            self.link.flush(None).await;

            if self.link.is_translating() {
                tokio::select! {
                    biased;
                    control = inbox.next() => if let Some(status) = self.obey(control) {
                        return status;
                    },
                    () = self.link.hear_translated() => {}
                }
                continue;
            }

            let telling = self.link.next_telling();
            let mut receive = |frame: Frame<'_>| self.link.receive(frame);
            let response = self.posts.front_mut().map(|post| &mut post.response);
            let read = self.stream.as_mut().map(|it| it.read(&mut receive));

            tokio::select! {
                biased;
                control = inbox.next() => if let Some(status) = self.obey(control) {
                    return status;
                },
                () = telling.reached() => {}
                Some(response) = OptionFuture::from(response) => self.take_response(response),
                Some(read) = OptionFuture::from(read) => {
                    if read != Ok(Flow::Open) {
                        self.stream = None;
                        self.link.end_stream();
                    }
                }
            }
        }
    }

    /// Returns how the run has ended, if this ends it.
    fn obey(&mut self, control: Control) -> Option<Status> {
        match control {
            Control::Order(Order::CloseInput) => Some(Status::Answered("ended".into())),
            Control::Order(order) => {
                self.link.obey(order);
                None
            }
            Control::End(status) => Some(status),
        }
    }

    /// Queues a POST, which takes the place of the response that is being read.
    fn queue_post(&mut self, mut outgoing: Outgoing) {
        let Some(body) = outgoing.frames.pop() else {
            return outgoing.report_written(&self.launched.hub);
        };

        // A request that fails is told as its run's own error.
        outgoing.said_to = None;

        let max_frame = self.launched.launch.task.settings.max_frame;
        let response = post(self.endpoint, body, max_frame).boxed();

        self.posts.push_back(Post { outgoing, response });
        self.stream = None;
    }

    /// Takes the response to the oldest POST.
    fn take_response(&mut self, response: Result<EventStream, TransportError>) {
        if let Some(post) = self.posts.pop_front() {
            let written = response.as_ref().map(|_| ());
            post.outgoing.report(written, &self.launched.hub);
        }

        match response {
            Ok(stream) => self.stream = Some(stream),
            // The adapter ends the run as it would for an error that the server had sent.
            Err(why) => {
                let error = json!({
                    "type": "RUN_ERROR",
                    "message": format!("the request failed: {why}"),
                    "code": why.status(),
                    "retryAfter": why.retry_after().map(|wait| wait.as_secs_f64().ceil()),
                });

                self.link
                    .receive_unfiltered(Frame::Whole(error.to_string().as_bytes()));
            }
        }
    }
}

async fn post(
    endpoint: &Endpoint,
    body: String,
    max_frame: usize,
) -> Result<EventStream, TransportError> {
    let request = http::HttpRequest::new(&endpoint.url, &endpoint.headers, Some(body))?;

    EventStream::open(request, max_frame).await
}
