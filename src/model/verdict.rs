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

    pub fn meaning(self) -> &'static str {
        match self {
            Self::Waiting => "It is waiting for your answer.",
            Self::Held => "An operator has held it.",
            Self::Offline => "It cannot be heard.",
            Self::Blocked => "It cannot go on unaided.",
            Self::Failing => "Something that it tried has failed.",
            Self::Stalled => "Its run is alive, and going nowhere.",
            Self::Spinning => "It looks busy, and nothing comes of it.",
            Self::Throttled => "A budget or rate limit holds it back, and will free.",
            Self::Working => "A metric has lately moved the right way.",
            Self::Active => "It is busy, with no outcome measured yet.",
            Self::Idle => "It has nothing to do.",
            Self::Done => "It has finished.",
        }
    }

    pub fn needs_attention(self) -> bool {
        self == Self::Waiting || self.is_fault()
    }
}
