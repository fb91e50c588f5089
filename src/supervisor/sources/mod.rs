//! Where events come from. Each source is a task that joins a transport to a protocol's conversation.

mod child;
mod request;
mod session;
mod subscription;

use std::sync::Arc;

pub use child::{Pipes, child};
pub use request::request;
pub use session::batch_of;
pub use subscription::subscribe;
use tokio::sync::mpsc;

use super::hub::Hub;
use super::tails::AgentTail;
use crate::config::Config;
use crate::engine::{Launch, Order, Status};

pub enum Control {
    Order(Order),
    /// The process and its tree have ended, or the request is to end.
    Gone(Status),
}

pub type Controls = mpsc::UnboundedSender<Control>;
type Inbox = mpsc::UnboundedReceiver<Control>;

/// What a launched task starts with.
pub struct Start {
    pub hub: Arc<Hub>,
    pub config: Arc<Config>,
    pub launch: Launch,
    pub prompt: Option<String>,
    pub tail: Arc<AgentTail>,
    pub inbox: Inbox,
}
