//! Reads the config for `up` and `reload`. A file may hang, so the main thread never reads it itself.

use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use tokio::runtime::Handle;

use super::caller::Caller;
use super::hub::{Hub, HubMessage};
use super::lane::Lane;
use crate::api::UpRequest;
use crate::config::{self, Context};
use crate::model::{Environment, Problem};

/// How long a config may take to read and check. A dead network mount never answers.
const PATIENCE: Duration = Duration::from_secs(30);

/// Who wants the config read, and what for.
pub enum ConfigOrder {
    Up(UpRequest, Caller),
    /// The path serves if the supervisor has no config yet.
    Reload(Option<PathBuf>, Caller),
    /// Nobody waits for a reply.
    ReloadOnSignal,
}

impl ConfigOrder {
    /// Returns the process that gave it, if that is known.
    pub fn sender(&self) -> Option<i32> {
        match self {
            Self::Up(_, caller) | Self::Reload(_, caller) => caller.pid(),
            Self::ReloadOnSignal => None,
        }
    }
}

/// A config to read, and the environment to read it in.
pub struct ConfigReading {
    pub path: Option<PathBuf>,
    pub env: Arc<Environment>,
}

/// Takes orders one at a time, so that each is judged by what the last one left.
pub struct ConfigDesk {
    hub: Arc<Hub>,
    runtime: Handle,
    lane: Lane,
    waiting: VecDeque<ConfigOrder>,
    under_way: Option<(ConfigOrder, ConfigReading)>,
}

impl ConfigDesk {
    pub fn new(hub: Arc<Hub>, runtime: Handle) -> Self {
        Self {
            hub,
            runtime,
            lane: Lane::new(),
            waiting: VecDeque::new(),
            under_way: None,
        }
    }

    /// Queues an order. A signal adds nothing to another that still waits.
    pub fn add(&mut self, order: ConfigOrder) {
        let is_signal = |order: &ConfigOrder| matches!(order, ConfigOrder::ReloadOnSignal);

        if !is_signal(&order) || !self.waiting.iter().any(is_signal) {
            self.waiting.push_back(order);
        }
    }

    /// Takes the next order, unless one is being read.
    pub fn take_next(&mut self) -> Option<ConfigOrder> {
        if self.under_way.is_some() {
            return None;
        }

        self.waiting.pop_front()
    }

    /// Reads a config for the order that was just taken. The result arrives as a message.
    pub fn read(&mut self, order: ConfigOrder, reading: ConfigReading) {
        let path = reading.path.clone();
        let too_slow = too_slow(&reading);
        let context = Context::of(Environment::clone(&reading.env));
        let work = move || Ok(Arc::new(config::load(path.as_deref(), &context)?));

        let hub = self.hub.clone();
        let lane = self.lane.clone();
        self.runtime.spawn(async move {
            let in_time = lane.run_within(PATIENCE, work).await;
            let config = in_time.and_then(|result| result.unwrap_or(Err(too_slow)));

            hub.send(HubMessage::ConfigRead(config));
        });

        self.under_way = Some((order, reading));
    }

    /// Takes back the order whose config has been read.
    pub fn take_finished(&mut self) -> Option<(ConfigOrder, ConfigReading)> {
        self.under_way.take()
    }
}

fn too_slow(reading: &ConfigReading) -> Problem {
    let path = reading.path.clone().unwrap_or_default();
    let seconds = PATIENCE.as_secs();

    Problem::new(format!(
        "cannot read {}: it did not answer in {seconds}s",
        path.display()
    ))
    .with_help("check the disk that it is on")
}
