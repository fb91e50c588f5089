//! The states of pauses, findings and runs, which the rows, the log and the views share.

use super::named::named;

named! {
    /// Where a pause stands.
    PauseState {
        Open = "open",
        /// It has its answer, which has yet to reach the agent.
        Answered = "answered",
        Delivered = "delivered",
        /// Its deadline passed with no answer.
        Expired = "expired",
        /// The agent waits for it no longer.
        Withdrawn = "withdrawn",
        /// No answer could reach the agent.
        Lost = "lost",
    }
}

named! {
    /// Where a finding stands. A queue is shown in this order.
    #[derive(Default)]
    FindingState {
        Running = "running",
        Blocked = "blocked",
        Parked = "parked",
        Failed = "failed",
        Refused = "refused",
        #[default]
        Queued = "queued",
        Reported = "reported",
        Done = "done",
        Resolved = "resolved",
        Dismissed = "dismissed",
    }
}

impl FindingState {
    /// Returns whether work is still owed on the finding.
    pub fn is_pending(self) -> bool {
        match self {
            Self::Running
            | Self::Blocked
            | Self::Parked
            | Self::Failed
            | Self::Refused
            | Self::Queued => true,
            Self::Reported | Self::Done | Self::Resolved | Self::Dismissed => false,
        }
    }
}

named! {
    /// What ended a run.
    EndedBy {
        Exit = "exit",
        /// It gave its result, and then did not exit.
        Linger = "linger",
        Timeout = "timeout",
        OutputLimit = "output_limit",
        Budget = "budget",
        Operator = "operator",
        /// The supervisor died under it.
        Crash = "crash",
        SpawnError = "spawn_error",
    }
}

named! {
    /// What became of a run's work.
    RunOutcome {
        Succeeded = "succeeded",
        Failed = "failed",
        /// It ended by asking something, and nothing moved.
        Asked = "asked",
        /// A crash or a shutdown ended it in mid-work.
        CutOff = "cut_off",
        /// The work is still owed, once a limit lifts or the provider is back.
        Deferred = "deferred",
        /// It cannot be done until somebody mends something.
        Blocked = "blocked",
        /// An operator ended it.
        Stopped = "stopped",
    }
}
