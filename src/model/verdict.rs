//! The judgement on an agent, and its causes.

use super::named;

named! {
    /// In order of precedence: the first that applies is the agent's.
    #[derive(Default)]
    Verdict {
        Waiting = "waiting",
        Held = "held",
        Offline = "offline",
        Blocked = "blocked",
        Failing = "failing",
        Stalled = "stalled",
        Spinning = "spinning",
        Throttled = "throttled",
        Working = "working",
        Active = "active",
        #[default]
        Idle = "idle",
        Done = "done",
    }
}

impl Verdict {
    pub fn is_fault(self) -> bool {
        (Self::Offline..=Self::Spinning).contains(&self)
    }

    pub fn needs_attention(self) -> bool {
        self == Self::Waiting || self.is_fault()
    }
}
