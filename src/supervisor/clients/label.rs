//! Logging refused requests, with none of what they carry.

use crate::api::{Reply, Request};
use crate::model::Operation;
use crate::supervisor::caller::Caller;

/// As much of a request as the log may hold.
#[derive(Clone, Copy)]
pub struct RequestLabel {
    name: &'static str,
    /// The reason for refusing an answer may quote the agent's options.
    is_answer: bool,
}

impl RequestLabel {
    pub fn of(request: &Request) -> Self {
        let name = match request {
            Request::Down => "down",
            Request::Up(_) => "up",
            Request::Speak(_) => "speak",
            Request::Learn(_) => "learn",
            Request::Lend { .. } => "lend",
            Request::Attach(_) => "attach",
            Request::Reload(_) => "reload",
            Request::Run(_) | Request::Abandon => "run",
            Request::Exec(_) => "exec",
            Request::Watch(_) => "watch",
            Request::Discover(_) | Request::ListedSessions => "discover",
            Request::Operate { .. } => "operate",
            Request::Rules(_) => "rules",
            Request::Ask(_) | Request::ConfirmDelivery(_) => "ask",
            Request::Emit(_) => "emit",
            Request::Unspool => "unspool",
            Request::Snapshot | Request::Summary | Request::PendingPauses(_) => "status",
            Request::SnapshotForFleet { .. } | Request::SummaryForFleet { .. } => "fleet status",
            Request::Report(_) => "report",
            Request::Tail(_) | Request::FollowTail(_) => "tail",
            Request::PreviewChanges(_) => "diff",
            Request::FollowView(_) => "view",
            Request::Seek(_) => "seek",
            Request::Warn { .. } | Request::HasWarning(_) => "warning",
            Request::Bookmark { .. } => "bookmark",
        };
        let is_answer = matches!(
            request,
            Request::Operate {
                operation: Operation::Answer { .. },
                ..
            }
        );

        Self { name, is_answer }
    }

    /// Logs the reply to this request if it is a refusal.
    pub fn log_refusal(self, reply: &Reply, caller: &Caller) {
        let request = self.name;
        let pid = caller.pid();

        if let Reply::BadConfig(_) = reply {
            // The reason quotes the config, which may hold a secret that is not known yet.
            tracing::info!(request, pid, "refused a request for its config");
        }

        let Reply::Refused(problem) = reply else {
            return;
        };

        if self.is_answer {
            tracing::info!(pid, "refused an answer to a pause");
        } else {
            tracing::info!(request, pid, why = problem.what, "refused a request");
        }
    }
}
