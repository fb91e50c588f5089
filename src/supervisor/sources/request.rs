//! Work that is an HTTP request and not a process: a check, a notification, or an AG-UI agent.

use std::collections::VecDeque;

use futures_util::FutureExt;
use futures_util::future::{BoxFuture, OptionFuture};
use serde_json::json;

use super::session::{Outgoing, Session};
use super::{Control, Start};
use crate::config::Endpoint;
use crate::engine::{Exit, Order, Purpose, Source, Status};
use crate::protocol::Setup;
use crate::supervisor::hub::Message;
use crate::transport::{EventStream, Flow, TransportError, http};

pub async fn request(mut start: Start, endpoint: Endpoint) {
    let status = if start.launch.purpose == Purpose::Work {
        converse(&mut start, &endpoint).await
    } else {
        call(&mut start, &endpoint).await
    };
    start.hub.send(Message::Ended(
        start.launch.id,
        Exit {
            status,
            ..Exit::default()
        },
    ));
}

async fn call(start: &mut Start, endpoint: &Endpoint) -> Status {
    let request = async {
        http::send(http::request(
            &endpoint.url,
            &endpoint.headers,
            start.launch.input.clone(),
        )?)
        .await
    };
    tokio::select! {
        response = request => match response {
            Ok(response) => Status::Answered(format!("HTTP {}", response.status())),
            Err(why) => Status::RequestFailed(format!("failed: {why}")),
        },
        Some(Control::Gone(status)) = start.inbox.recv() => status,
    }
}

/// Each send is a POST whose response is a stream of events. None is ever retried.
async fn converse(start: &mut Start, endpoint: &Endpoint) -> Status {
    let (launch, hub) = (&start.launch, &start.hub);
    let (limit, noise) = (
        launch.task.settings.max_frame,
        start
            .tail
            .writer(&launch.label, launch.run, launch.task.settings.max_tail),
    );
    let mut session = Session::new(
        hub.clone(),
        Source::Process(launch.id),
        launch.task.protocol,
        Setup::default(),
        limit,
        noise,
    );
    if let Some(prompt) = &start.prompt {
        session.conversation.say(prompt);
    }
    let mut posts: VecDeque<(Outgoing, BoxFuture<'_, Result<EventStream, TransportError>>)> =
        VecDeque::new();
    let mut stream: Option<EventStream> = None;
    let status = loop {
        if let Some(mut outgoing) = session.outgoing() {
            match outgoing.frames.pop() {
                Some(body) => {
                    let post = async move {
                        EventStream::open(
                            http::request(&endpoint.url, &endpoint.headers, Some(body))?,
                            None,
                            limit,
                        )
                        .await
                    };
                    posts.push_back((outgoing, post.boxed()));
                    stream = None;
                }
                None => outgoing.report(&Ok(()), hub),
            }
        }
        session.flush(None).await;
        let mut each = |frame: crate::transport::Frame<'_>| session.frame(frame);
        tokio::select! {
            biased;
            control = start.inbox.recv() => match control {
                Some(Control::Order(Order::CloseInput)) => break Status::Answered("ended".into()),
                Some(Control::Order(order)) => session.order(order),
                Some(Control::Gone(status)) => break status,
                None => break Status::Lost,
            },
            Some(opened) = OptionFuture::from(posts.front_mut().map(|(_, post)| post)) => {
                if let Some((outgoing, _)) = posts.pop_front() {
                    outgoing.report(&opened.as_ref().map(drop).map_err(TransportError::to_string), hub);
                }
                match opened {
                    Ok(opened) => stream = Some(opened),
                    Err(why) => {
                        let error = json!({"type": "RUN_ERROR", "message": format!("the request failed: {why}")});
                        session.conversation.line(error.to_string().as_bytes());
                    }
                }
            }
            Some(read) = OptionFuture::from(stream.as_mut().map(|stream| stream.read(&mut each))) => {
                if read != Ok(Flow::Open) {
                    stream = None;
                    session.conversation.end();
                }
            }
        }
    };
    for (outgoing, _) in &posts {
        outgoing.report(
            &Err("the run was ended before the server replied".into()),
            hub,
        )
    }
    session.abandon(&mut start.inbox, "its run ended");
    status
}
