//! One connection of a subscription, whichever of the three kinds it is.

use std::time::Duration;

use tokio::time::timeout;

use super::file_feed::FileFeed;
use crate::config::{Feed, Subscription};
use crate::model::Problem;
use crate::supervisor::{descriptors, filtered};
use crate::transport::{
    EventStream, Flow, Frame, MessageSplitter, TransportError, WebSocket, http,
};

/// How long a server has to begin its response.
const RESPONSE_TIMEOUT: Duration = Duration::from_secs(30);

pub enum OpenFeed {
    WebSocket {
        socket: Box<WebSocket>,
        splitter: MessageSplitter,
    },
    EventStream(Box<EventStream>),
    File(FileFeed),
}

/// How a connection stands after a read.
pub enum FeedState {
    Open,
    Closed,
    Broken(Problem),
}

/// Why a connection was not made, or a request not served.
pub struct Rebuff {
    pub problem: Problem,
    /// How long the server asked us to stay away.
    pub retry_after: Option<Duration>,
}

impl From<Problem> for Rebuff {
    fn from(problem: Problem) -> Self {
        Self {
            problem,
            retry_after: None,
        }
    }
}

impl From<TransportError> for Rebuff {
    fn from(error: TransportError) -> Self {
        Self {
            retry_after: error.retry_after(),
            problem: problem_of(error),
        }
    }
}

impl OpenFeed {
    /// Connects, and goes on from `cursor` where the feed allows that.
    pub async fn open(
        subscription: &Subscription,
        cursor: Option<&str>,
        max_frame: usize,
    ) -> Result<Self, Rebuff> {
        descriptors::check_room_for_agent()?;

        let arrays = filtered::array_framing(subscription.filter.as_ref());

        match &subscription.feed {
            Feed::WebSocket(endpoint) => {
                let socket = WebSocket::open(&endpoint.url, &endpoint.headers, max_frame).await?;

                Ok(Self::WebSocket {
                    socket: Box::new(socket),
                    splitter: MessageSplitter::new(arrays),
                })
            }
            Feed::EventStream(endpoint) => {
                let request = http::HttpRequest::new(&endpoint.url, &endpoint.headers, None)?;
                let mut stream =
                    in_time(EventStream::subscribe(request, cursor, max_frame)).await?;
                if subscription.filter.is_some() {
                    stream.keep_names();
                }

                Ok(Self::EventStream(Box::new(stream)))
            }
            Feed::File(path) => {
                let cursor = cursor.map(String::from);
                let file = FileFeed::open(path.clone(), cursor, max_frame, arrays).await?;

                Ok(Self::File(file))
            }
        }
    }

    /// Gives the next frames to `receive`. A file stays open even while it is missing.
    pub async fn read(&mut self, receive: &mut impl FnMut(Frame<'_>)) -> FeedState {
        let read = match self {
            Self::WebSocket { splitter, .. } if splitter.has_more() => {
                splitter.give_more(receive);
                return FeedState::Open;
            }
            Self::WebSocket { socket, splitter } => {
                let mut split = |message: Frame<'_>| splitter.split(message, receive);

                socket.read(&mut split).await
            }
            Self::EventStream(stream) => stream.read(receive).await,
            Self::File(file) => {
                file.read(receive).await;
                return FeedState::Open;
            }
        };

        match read {
            Ok(Flow::Open) => FeedState::Open,
            Ok(Flow::Ended) => FeedState::Closed,
            Err(error) => FeedState::Broken(problem_of(error)),
        }
    }

    /// Sends a frame to the agent: on the WebSocket, or else as a POST to `answer_url`.
    pub async fn send(&mut self, frame: String, to: &Subscription) -> Result<(), Problem> {
        if let Self::WebSocket { socket, .. } = self {
            let sent = socket.send(frame).await;

            return sent.map_err(|error| problem_of(error).within("the write failed"));
        }

        let (Some(url), Some(endpoint)) = (&to.answer_url, to.endpoint()) else {
            return Err(Problem::new("its source has no way back"));
        };
        let request =
            http::HttpRequest::new(url, &endpoint.headers, Some(frame)).map_err(problem_of)?;

        match in_time(request.send()).await {
            Ok(_) => Ok(()),
            Err(rebuff) => Err(rebuff.problem.within("the POST to answer_url failed")),
        }
    }

    /// Returns where a later connection should go on from.
    pub fn cursor(&self) -> Option<String> {
        match self {
            Self::WebSocket { .. } => None,
            Self::EventStream(stream) => stream.last_id(),
            Self::File(file) => Some(file.cursor().to_owned()),
        }
    }

    /// Returns the wait between connections that the server has asked for.
    pub fn reconnection_time(&self) -> Option<Duration> {
        match self {
            Self::EventStream(stream) => stream.reconnection_time(),
            Self::WebSocket { .. } | Self::File(_) => None,
        }
    }

    /// Returns why a followed file cannot be read, while it cannot.
    pub fn file_fault(&self) -> Option<&Problem> {
        match self {
            Self::WebSocket { .. } | Self::EventStream(_) => None,
            Self::File(file) => file.fault(),
        }
    }
}

async fn in_time<T>(
    response: impl Future<Output = Result<T, TransportError>>,
) -> Result<T, Rebuff> {
    match timeout(RESPONSE_TIMEOUT, response).await {
        Ok(response) => Ok(response?),
        Err(_) => Err(Problem::new("no reply came").into()),
    }
}

fn problem_of(error: TransportError) -> Problem {
    Problem::new(error.to_string())
}
