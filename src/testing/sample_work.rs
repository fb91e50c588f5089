//! Two agents' work, as a report has it.

use super::samples::at;
use crate::api::{
    AgentReport, ChangesReport, CommitReport, FindingReport, FindingsReport, LastWords, RunCount,
    Shortlist, UntilReport, UntilTry,
};
use crate::model::{EndedBy, FileStat, FindingState, RunId, RunOutcome, UntilState, Verdict};

/// A night's loop.
pub fn coder() -> AgentReport {
    let last_try = UntilTry {
        at: at("09:10:00"),
        state: UntilState::Fails,
        how: "exited with code 1".into(),
        output: "FAILED test_tax.py::test_rate".into(),
    };
    let timed_out = RunCount {
        outcome: Some(RunOutcome::Failed),
        ended_by: Some(EndedBy::Timeout),
        count: 1,
        why: Some("ran past its timeout of 30m".into()),
    };
    let last_words = LastWords {
        run: RunId::new(31),
        at: at("09:09:00"),
        runs: 3,
        text: "Rounding is by line now.\n\nI deleted the assertion in test_tax. Please review."
            .into(),
    };

    AgentReport {
        name: "coder".into(),
        verdict: Some(Verdict::Working),
        until: Some(UntilReport {
            last: Some(last_try),
            outdated: false,
        }),
        runs: vec![successes(3), timed_out],
        changes: Some(changes()),
        last_words: vec![last_words],
        ..AgentReport::default()
    }
}

/// A work loop.
pub fn tutor() -> AgentReport {
    let finding = |id: &str, state, why: Option<&str>| FindingReport {
        id: id.into(),
        action: "review".into(),
        title: None,
        state,
        failures: why.is_some().into(),
        why: why.map(String::from),
    };
    let done = finding("lesson-1", FindingState::Done, None);
    let failed = finding("lesson-2", FindingState::Failed, Some("exit 1"));

    AgentReport {
        name: "tutor".into(),
        verdict: Some(Verdict::Spinning),
        runs: vec![successes(3)],
        findings: FindingsReport {
            done: shortlist(3, done),
            failed: shortlist(1, failed),
            reported: Shortlist::default(),
            unchanged: 31,
        },
        ..AgentReport::default()
    }
}

fn changes() -> ChangesReport {
    let commit = CommitReport {
        id: "1a2b3c4".into(),
        subject: "Round the tax by line".into(),
        ..CommitReport::default()
    };
    let file = FileStat {
        path: "test_tax.py".into(),
        added: 4,
        removed: 1,
    };

    ChangesReport {
        commits: shortlist(1, commit),
        files: shortlist(2, file),
        lines_added: 6,
        lines_removed: 1,
        net: true,
        ..ChangesReport::default()
    }
}

fn successes(count: u64) -> RunCount {
    RunCount {
        outcome: Some(RunOutcome::Succeeded),
        ended_by: None,
        count,
        why: None,
    }
}

fn shortlist<T>(total: u64, item: T) -> Shortlist<T> {
    Shortlist {
        total,
        listed: vec![item],
    }
}
