//! The table of rules: the only place that lists them.

use super::rule::CauseRule;
use super::{
    answer_lost, asked, blocked, busywork, failing, file_unreadable, filter_failing, goal,
    in_terminal, log_errors, no_progress, offline, provider, session, setup, slow_probe,
    spend_unknown, spinning, stalled, stalled_wrapped, step_loop, throttled, tool_servers,
};
use crate::model::{CauseCode, Verdict};

/// What a rule rests on, and so whether a replay can find its cause for itself.
#[derive(Clone, Copy, PartialEq)]
pub enum Basis {
    /// Only on what is in the log.
    Log,
    /// Also on what only a supervisor can see: its config, its ticks, a child's output, the disk and
    /// /proc. A replay that does not find the cause takes the log's word for it.
    Supervisor,
}

/// A rule, with the code and the verdict that it gives.
pub struct Entry {
    pub code: CauseCode,
    pub verdict: Verdict,
    pub basis: Basis,
    pub rule: Box<dyn CauseRule>,
}

fn entry(code: CauseCode, verdict: Verdict, basis: Basis, rule: impl CauseRule + 'static) -> Entry {
    Entry {
        code,
        verdict,
        basis,
        rule: Box::new(rule),
    }
}

/// A fresh copy of every rule.
///
/// Within a verdict the more specific cause comes first, because the first is the one on screen.
#[rustfmt::skip]
pub fn all() -> Vec<Entry> {
    use Basis::{Log, Supervisor};
    use CauseCode as Code;
    use Verdict::{Blocked, Failing, Offline, Spinning, Stalled, Throttled, Waiting};

    vec![
        entry(Code::AskedQuestion,      Waiting,   Supervisor, asked::asked_question),
        entry(Code::WaitsInTerminal,    Waiting,   Supervisor, in_terminal::waits_in_terminal),
        entry(Code::Unreachable,        Offline,   Log,        offline::unreachable),
        entry(Code::Overdue,            Offline,   Log,        offline::overdue),
        entry(Code::PinChanged,         Blocked,   Supervisor, goal::pin_changed),
        entry(Code::GoalCheckBroken,    Blocked,   Supervisor, goal::goal_check_broken),
        entry(Code::MissingPath,        Blocked,   Supervisor, setup::missing_path),
        entry(Code::CostExceedsLimit,   Blocked,   Supervisor, setup::cost_exceeds_limit),
        entry(Code::SpendUnknown,       Blocked,   Supervisor, spend_unknown::spend_unknown),
        entry(Code::PlaceholderSecret,  Blocked,   Supervisor, setup::placeholder_secret),
        entry(Code::MissingPath,        Blocked,   Supervisor, log_errors::missing_path),
        entry(Code::PlaceholderSecret,  Blocked,   Supervisor, log_errors::placeholder_secret),
        entry(Code::UnknownAction,      Blocked,   Supervisor, blocked::unknown_action),
        entry(Code::QueueStuck,         Blocked,   Supervisor, blocked::queue_stuck),
        entry(Code::AuthFailed,         Blocked,   Log,        blocked::auth_failed),
        entry(Code::OutOfCredit,        Blocked,   Log,        provider::out_of_credit),
        entry(Code::BudgetSpent,        Blocked,   Supervisor, throttled::budget_used_up),
        entry(Code::SessionUnavailable, Blocked,   Supervisor, session::session_unavailable),
        entry(Code::CutOff,             Blocked,   Supervisor, session::cut_off),
        entry(Code::AnswerLost,         Blocked,   Supervisor, answer_lost::answer_lost),
        entry(Code::RateLimited,        Blocked,   Supervisor, provider::left_by_rate_limit),
        entry(Code::ProviderDown,       Blocked,   Supervisor, provider::left_by_outage),
        entry(Code::PermissionDenied,   Blocked,   Log,        blocked::permission_denied),
        entry(Code::StoreFailing,       Failing,   Supervisor, failing::store_failing),
        entry(Code::GaveUp,             Failing,   Supervisor, goal::gave_up),
        entry(Code::HealBroken,         Failing,   Supervisor, failing::heal_broken),
        entry(Code::CheckFailing,       Failing,   Log,        failing::check_failing),
        entry(Code::ProviderDown,       Failing,   Log,        provider::lasting_outage),
        entry(Code::RunFailed,          Failing,   Log,        failing::error_stands),
        entry(Code::RunFailed,          Failing,   Supervisor, failing::run_failed),
        entry(Code::FilterFailing,      Failing,   Supervisor, filter_failing::filter_failing),
        entry(Code::MetricUnreadable,   Failing,   Supervisor, failing::metric_unreadable),
        entry(Code::FileUnreadable,     Failing,   Supervisor, file_unreadable::file_unreadable),
        entry(Code::LogErrors,          Failing,   Supervisor, log_errors::log_errors),
        entry(Code::StdinWait,          Stalled,   Supervisor, stalled::stdin_wait),
        entry(Code::PipeBlocked,        Stalled,   Supervisor, stalled::pipe_blocked),
        entry(Code::PipeBlocked,        Stalled,   Supervisor, stalled_wrapped::pipe_blocked),
        entry(Code::Silent,             Stalled,   Supervisor, stalled::silent),
        entry(Code::Silent,             Stalled,   Supervisor, stalled_wrapped::silent),
        entry(Code::StepLoop,           Spinning,  Log,        step_loop::StepLoop::default()),
        entry(Code::ProgressNotWritten, Spinning,  Supervisor, spinning::progress_not_written),
        entry(Code::FailureNotRetried,  Spinning,  Log,        spinning::failure_not_retried),
        entry(Code::ReportOnly,         Spinning,  Supervisor, spinning::report_only),
        entry(Code::RepeatingReports,   Spinning,  Log,        spinning::repeating_reports),
        entry(Code::Busywork,           Spinning,  Supervisor, busywork::busywork),
        entry(Code::NoProgress,         Spinning,  Log,        no_progress::no_progress),
        entry(Code::NoMetric,           Spinning,  Log,        no_progress::no_metric),
        entry(Code::RateLimited,        Throttled, Log,        provider::rate_limited),
        entry(Code::ProviderDown,       Throttled, Log,        provider::provider_down),
        entry(Code::BudgetSpent,        Throttled, Supervisor, throttled::budget_spent),
        entry(Code::DoneWithoutEffect,  Spinning,  Supervisor, spinning::done_without_effect),
        entry(Code::SlowProbe,          Blocked,   Supervisor, slow_probe::slow_probe),
        entry(Code::ToolServerDown,     Blocked,   Supervisor, tool_servers::tool_server_down),
    ]
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_cause_is_in_the_manual() {
        let manual = include_str!("../../../docs/verdicts.md");

        for entry in super::all() {
            let code = format!("`{}`", entry.code);

            assert!(manual.contains(&code), "docs/verdicts.md lacks {code}");
        }
    }
}
