//! The judgement on an agent.

use super::named::named;

named! {
    /// How an agent is doing. They are in order of precedence: the first that applies is the agent's.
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
    /// Returns whether something is wrong with the agent.
    pub fn is_fault(self) -> bool {
        match self {
            Self::Offline | Self::Blocked | Self::Failing | Self::Stalled | Self::Spinning => true,
            Self::Waiting
            | Self::Held
            | Self::Throttled
            | Self::Working
            | Self::Active
            | Self::Idle
            | Self::Done => false,
        }
    }

    /// Returns whether the agent is kept from useful work: by a wait, a hold, a limit or a fault.
    pub fn hinders(self) -> bool {
        matches!(self, Self::Waiting | Self::Held | Self::Throttled) || self.is_fault()
    }

    /// Returns whether an agent that waits for its next prompt is shown as that, in place of this verdict.
    pub fn yields_to_turn(self) -> bool {
        !self.needs_attention() && self != Self::Held
    }

    /// Returns whether the operator has something to answer or to mend.
    pub fn needs_attention(self) -> bool {
        self == Self::Waiting || self.is_fault()
    }
}
