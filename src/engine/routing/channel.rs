//! What the engine knows of the source of an event.

use crate::engine::input::Source;
use crate::engine::processes::Processes;
use crate::engine::roster::Roster;
use crate::model::{AgentName, ProcessId, Protocol, Route};
use crate::protocol;

/// A source of events, and the way back to it.
pub struct Channel {
    /// The agent whose events they are, unless they name another.
    pub owner: AgentName,
    pub protocol: Protocol,
    pub process: Option<ProcessId>,
    pub way_back: Route,
}

impl Channel {
    /// A source to which nothing can be sent.
    pub fn one_way(owner: &AgentName, protocol: Protocol) -> Self {
        Self {
            owner: owner.clone(),
            protocol,
            process: None,
            way_back: Route::Nowhere,
        }
    }

    /// Returns None for a source that has been closed.
    pub fn of(source: &Source, roster: &Roster, processes: &Processes) -> Option<Self> {
        match source {
            Source::Emit { agent, .. } => Some(Self::one_way(agent, Protocol::Native)),
            Source::Log(agent, protocol) => Some(Self::one_way(agent, *protocol)),
            Source::Discovered(agent) => Some(Self {
                way_back: Route::Daemon,
                ..Self::one_way(agent, Protocol::Native)
            }),
            Source::Process(id) => Self::of_process(*id, processes),
            Source::Subscription(agent) => Self::of_subscription(agent, roster),
        }
    }

    fn of_process(id: ProcessId, processes: &Processes) -> Option<Self> {
        let process = processes.get(id)?;
        let mut channel = Self::one_way(process.owner()?, process.protocol());

        channel.process = Some(id);
        if protocol::spec(process.protocol()).listens() {
            channel.way_back = Route::Process(id);
        }

        Some(channel)
    }

    fn of_subscription(name: &AgentName, roster: &Roster) -> Option<Self> {
        let agent = roster.get(name).filter(|it| it.lifecycle().is_enabled())?;
        let subscription = agent.spec().subscription()?;
        let mut channel = Self::one_way(name, subscription.protocol);

        if subscription.has_way_back() {
            channel.way_back = Route::Subscription(name.clone());
        }

        Some(channel)
    }
}
