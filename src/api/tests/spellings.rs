//! The words that stand for the variants of plain enums, in the api and in the log.

use serde::de::DeserializeOwned;

use super::goldens::goldens;
use crate::api::{FindingOrder, Tone};
use crate::model::{
    Better, CauseCode, Decision, EndedBy, Fault, FindingState, OperatorAction, PauseState,
    Protocol, Verdict, WarningTopic,
};

const RELEASED_PROTOCOLS: &[&str] = &[
    "native",
    "text",
    "claude",
    "codex",
    "codex-exec",
    "acp",
    "gemini",
    "pi",
    "ag-ui",
];

const RELEASED_CAUSES: &[&str] = &[
    "unreachable",
    "overdue",
    "missing_path",
    "cost_exceeds_limit",
    "spend_unknown",
    "placeholder_secret",
    "unknown_action",
    "queue_stuck",
    "auth_failed",
    "permission_denied",
    "store_failing",
    "heal_broken",
    "check_failing",
    "run_failed",
    "metric_unreadable",
    "stdin_wait",
    "pipe_blocked",
    "silent",
    "step_loop",
    "progress_not_written",
    "failure_not_retried",
    "report_only",
    "repeating_reports",
    "no_progress",
    "no_metric",
    "rate_limited",
    "budget_spent",
];

#[test]
fn every_plain_enum_keeps_its_spellings() {
    let mut goldens = goldens("spellings");

    goldens.check("better", Better::ALL.to_vec());
    goldens.check("decision", Decision::ALL.to_vec());
    goldens.check("ended_by", EndedBy::ALL.to_vec());
    goldens.check("fault", Fault::ALL.to_vec());
    goldens.check("finding_order", FindingOrder::ALL.to_vec());
    goldens.check("finding_state", FindingState::ALL.to_vec());
    goldens.check("operator_action", OperatorAction::ALL.to_vec());
    goldens.check("pause_state", PauseState::ALL.to_vec());
    goldens.check("tone", Tone::ALL.to_vec());
    goldens.check("verdict", Verdict::ALL.to_vec());
    goldens.check("warning_topic", WarningTopic::ALL.to_vec());

    goldens.finish();
}

/// New protocols and causes come often, and need no golden.
#[test]
fn every_released_protocol_and_cause_is_still_known() {
    for name in RELEASED_PROTOCOLS {
        assert_eq!(read::<Protocol>(name).as_str(), *name);
    }

    for name in RELEASED_CAUSES {
        assert_ne!(read::<CauseCode>(name), CauseCode::Other((*name).into()));
    }
}

fn read<T: DeserializeOwned>(name: &str) -> T {
    serde_json::from_value(name.into()).unwrap()
}
