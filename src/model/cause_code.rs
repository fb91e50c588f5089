//! The names of the rules that find causes. docs/verdicts.md describes each.

use std::fmt;

use serde::{Deserialize, Serialize, Serializer};

/// Declares [`CauseCode`] from one line for each code.
macro_rules! cause_codes {
    ($($variant:ident = $text:literal,)+) => {
        /// Names the rule that found a cause.
        #[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize)]
        #[serde(from = "String")]
        pub enum CauseCode {
            $($variant,)+
            /// A later version's code, from its log or its host.
            Other(String),
        }

        impl CauseCode {
            pub fn as_str(&self) -> &str {
                match self {
                    $(Self::$variant => $text,)+
                    Self::Other(code) => code,
                }
            }
        }

        impl From<String> for CauseCode {
            fn from(code: String) -> Self {
                match code.as_str() {
                    $($text => Self::$variant,)+
                    _ => Self::Other(code),
                }
            }
        }
    };
}

cause_codes! {
    AskedQuestion = "asked_question",
    WaitsInTerminal = "waits_in_terminal",
    Unreachable = "unreachable",
    Overdue = "overdue",
    MissingPath = "missing_path",
    CostExceedsLimit = "cost_exceeds_limit",
    SpendUnknown = "spend_unknown",
    PlaceholderSecret = "placeholder_secret",
    UnknownAction = "unknown_action",
    QueueStuck = "queue_stuck",
    AuthFailed = "auth_failed",
    OutOfCredit = "out_of_credit",
    CutOff = "cut_off",
    AnswerLost = "answer_lost",
    SessionUnavailable = "session_unavailable",
    GoalCheckBroken = "goal_check_broken",
    PinChanged = "pin_changed",
    PermissionDenied = "permission_denied",
    StoreFailing = "store_failing",
    HealBroken = "heal_broken",
    CheckFailing = "check_failing",
    GaveUp = "gave_up",
    RunFailed = "run_failed",
    FilterFailing = "filter_failing",
    MetricUnreadable = "metric_unreadable",
    FileUnreadable = "file_unreadable",
    LogErrors = "log_errors",
    StdinWait = "stdin_wait",
    PipeBlocked = "pipe_blocked",
    Silent = "silent",
    StepLoop = "step_loop",
    ProgressNotWritten = "progress_not_written",
    DoneWithoutEffect = "done_without_effect",
    FailureNotRetried = "failure_not_retried",
    ReportOnly = "report_only",
    RepeatingReports = "repeating_reports",
    Busywork = "busywork",
    NoProgress = "no_progress",
    NoMetric = "no_metric",
    RateLimited = "rate_limited",
    ProviderDown = "provider_down",
    BudgetSpent = "budget_spent",
    SlowProbe = "slow_probe",
    ToolServerDown = "tool_server_down",
}

impl fmt::Display for CauseCode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

impl Serialize for CauseCode {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.as_str())
    }
}
