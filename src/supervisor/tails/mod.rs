//! The agents' tails: written by their sources, read by consoles, and stored now and then. None of
//! it passes through the engine.

mod agent_tail;
mod all;

pub use agent_tail::{AgentTail, FollowedTail, TailWriter};
pub use all::{TailLookup, Tails};
