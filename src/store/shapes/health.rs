//! The `signs` column of `agents`: what the verdict rules remember.

use std::collections::BTreeMap;

use chrono::{DateTime, TimeDelta, Utc};
use serde::{Deserialize, Serialize};

use super::amount::StoredAmount;
use crate::model::{
    Asked, BarrenWork, Denied, Effort, Failure, HealthHistory, Holdup, HoldupKind, Misplaced,
    Repeat, ServerDown, TickStart, Unmoved,
};
use crate::store::columns::json::Shape;

/// The time that is stored for a wait which no longer holds.
const LIFTED: DateTime<Utc> = DateTime::UNIX_EPOCH;

/// An agent's past. A field that is absent is read as empty.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct StoredHealthHistory {
    moved_at: Option<DateTime<Utc>>,
    effort: StoredEffort,
    report_rounds: u32,
    report_ticks: u32,
    tick_began: Option<StoredTickStart>,
    repeated: Option<StoredRepeat>,
    unmoved: BTreeMap<String, StoredUnmoved>,
    handled_at: Option<DateTime<Utc>>,
    failure: Option<StoredFailure>,
    failed_scans: BTreeMap<String, StoredFailure>,
    auth: Option<String>,
    limited: Option<StoredHoldup>,
    denied: Option<StoredDenied>,
    asked: Option<StoredAsked>,
    servers_down: BTreeMap<String, StoredServerDown>,
    changed_at: Option<DateTime<Utc>>,
    barren: Option<StoredBarrenWork>,
    #[serde(skip_serializing_if = "Option::is_none")]
    stray_error: Option<StoredFailure>,
}

impl Shape for HealthHistory {
    type Stored = StoredHealthHistory;

    fn to_stored(&self) -> StoredHealthHistory {
        let Self {
            moved_at,
            changed_at,
            barren,
            effort,
            report_rounds,
            report_ticks,
            tick_began,
            repeated,
            unmoved,
            handled_at,
            failure,
            stray_error,
            failed_scans,
            auth,
            holdup,
            denied,
            asked,
            servers_down,
        } = self;

        StoredHealthHistory {
            moved_at: *moved_at,
            effort: effort.to_stored(),
            report_rounds: *report_rounds,
            report_ticks: *report_ticks,
            tick_began: tick_began.to_stored(),
            repeated: repeated.to_stored(),
            unmoved: unmoved.to_stored(),
            handled_at: *handled_at,
            failure: failure.to_stored(),
            stray_error: stray_error.to_stored(),
            failed_scans: failed_scans.to_stored(),
            auth: auth.clone(),
            limited: holdup.to_stored(),
            denied: denied.to_stored(),
            asked: asked.to_stored(),
            servers_down: servers_down.to_stored(),
            changed_at: *changed_at,
            barren: barren.to_stored(),
        }
    }

    fn from_stored(stored: StoredHealthHistory) -> Self {
        Self {
            moved_at: stored.moved_at,
            changed_at: stored.changed_at,
            barren: Shape::from_stored(stored.barren),
            effort: Shape::from_stored(stored.effort),
            report_rounds: stored.report_rounds,
            report_ticks: stored.report_ticks,
            tick_began: Shape::from_stored(stored.tick_began),
            repeated: Shape::from_stored(stored.repeated),
            unmoved: Shape::from_stored(stored.unmoved),
            handled_at: stored.handled_at,
            failure: Shape::from_stored(stored.failure),
            stray_error: Shape::from_stored(stored.stray_error),
            failed_scans: Shape::from_stored(stored.failed_scans),
            auth: stored.auth,
            holdup: Shape::from_stored(stored.limited),
            denied: Shape::from_stored(stored.denied),
            asked: Shape::from_stored(stored.asked),
            servers_down: Shape::from_stored(stored.servers_down),
        }
    }
}

/// What the agent has put in since its last outcome.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct StoredEffort {
    since: Option<DateTime<Utc>>,
    last: Option<DateTime<Utc>>,
    stretches: u32,
    steps: u64,
    runs: u64,
    spend: BTreeMap<String, StoredAmount>,
    first: Option<DateTime<Utc>>,
    flat_since: Option<DateTime<Utc>>,
    flat_before_ms: i64,
    barren_under_ms: Option<i64>,
}

impl Shape for Effort {
    type Stored = StoredEffort;

    fn to_stored(&self) -> StoredEffort {
        let Self {
            first,
            flat_since,
            flat_before,
            since,
            last,
            stretches,
            barren_under,
            steps,
            runs,
            spend,
        } = self;

        StoredEffort {
            since: *since,
            last: *last,
            stretches: *stretches,
            steps: *steps,
            runs: *runs,
            spend: spend.to_stored(),
            first: *first,
            flat_since: *flat_since,
            flat_before_ms: flat_before.num_milliseconds(),
            barren_under_ms: barren_under.map(|span| span.num_milliseconds()),
        }
    }

    fn from_stored(stored: StoredEffort) -> Self {
        Self {
            since: stored.since,
            last: stored.last,
            stretches: stored.stretches,
            steps: stored.steps,
            runs: stored.runs,
            spend: Shape::from_stored(stored.spend),
            first: stored.first,
            flat_since: stored.flat_since,
            flat_before: TimeDelta::milliseconds(stored.flat_before_ms.max(0)),
            barren_under: stored.barren_under_ms.and_then(TimeDelta::try_milliseconds),
        }
    }
}

/// The changes and runs since the agent's last new work.
#[derive(Serialize, Deserialize)]
pub struct StoredBarrenWork {
    first_at: DateTime<Utc>,
    last_at: DateTime<Utc>,
    changes: u32,
    empty_runs: u32,
    files: BTreeMap<String, u32>,
}

impl Shape for BarrenWork {
    type Stored = StoredBarrenWork;

    fn to_stored(&self) -> StoredBarrenWork {
        let Self {
            first_at,
            last_at,
            changes,
            empty_runs,
            files,
        } = self;

        StoredBarrenWork {
            first_at: *first_at,
            last_at: *last_at,
            changes: *changes,
            empty_runs: *empty_runs,
            files: files.clone(),
        }
    }

    fn from_stored(stored: StoredBarrenWork) -> Self {
        Self {
            first_at: stored.first_at,
            last_at: stored.last_at,
            changes: stored.changes,
            empty_runs: stored.empty_runs,
            files: stored.files,
        }
    }
}

/// An array of the finding that began a tick, and the time.
#[derive(Serialize, Deserialize)]
pub struct StoredTickStart(String, DateTime<Utc>);

impl Shape for TickStart {
    type Stored = StoredTickStart;

    fn to_stored(&self) -> StoredTickStart {
        let Self { finding, at } = self;

        StoredTickStart(finding.to_stored(), *at)
    }

    fn from_stored(StoredTickStart(finding, at): StoredTickStart) -> Self {
        Self {
            finding: finding.into(),
            at,
        }
    }
}

/// A finding that keeps coming back.
#[derive(Serialize, Deserialize)]
pub struct StoredRepeat {
    finding: String,
    before: DateTime<Utc>,
    at: DateTime<Utc>,
    count: u64,
}

impl Shape for Repeat {
    type Stored = StoredRepeat;

    fn to_stored(&self) -> StoredRepeat {
        let Self {
            finding,
            before,
            at,
            count,
        } = self;

        StoredRepeat {
            finding: finding.to_stored(),
            before: *before,
            at: *at,
            count: *count,
        }
    }

    fn from_stored(stored: StoredRepeat) -> Self {
        Self {
            finding: Shape::from_stored(stored.finding),
            before: stored.before,
            at: stored.at,
            count: stored.count,
        }
    }
}

/// Successes in a row that left a metric where it was.
#[derive(Serialize, Deserialize)]
pub struct StoredUnmoved {
    action: String,
    count: u32,
    at: DateTime<Utc>,
}

impl Shape for Unmoved {
    type Stored = StoredUnmoved;

    fn to_stored(&self) -> StoredUnmoved {
        let Self { action, count, at } = self;

        StoredUnmoved {
            action: action.clone(),
            count: *count,
            at: *at,
        }
    }

    fn from_stored(stored: StoredUnmoved) -> Self {
        Self {
            action: stored.action,
            count: stored.count,
            at: stored.at,
        }
    }
}

/// A run or scan that failed.
#[derive(Serialize, Deserialize)]
pub struct StoredFailure {
    at: DateTime<Utc>,
    finding: Option<String>,
    what: String,
    misplaced: Option<StoredMisplaced>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    folder: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    earlier_folder: Option<String>,
    timed_out_run_start: Option<DateTime<Utc>>,
}

impl Shape for Failure {
    type Stored = StoredFailure;

    fn to_stored(&self) -> StoredFailure {
        let Self {
            at,
            finding,
            what,
            misplaced,
            folder,
            earlier_folder,
            timed_out_run_start,
        } = self;

        StoredFailure {
            at: *at,
            finding: finding.to_stored(),
            what: what.clone(),
            misplaced: misplaced.to_stored(),
            folder: folder.clone(),
            earlier_folder: earlier_folder.clone(),
            timed_out_run_start: *timed_out_run_start,
        }
    }

    fn from_stored(stored: StoredFailure) -> Self {
        Self {
            at: stored.at,
            finding: Shape::from_stored(stored.finding),
            what: stored.what,
            misplaced: Shape::from_stored(stored.misplaced),
            folder: stored.folder,
            earlier_folder: stored.earlier_folder,
            timed_out_run_start: stored.timed_out_run_start,
        }
    }
}

/// A relative path that a run could not find, and the folder that has it.
#[derive(Serialize, Deserialize)]
pub struct StoredMisplaced {
    path: String,
    cwd: String,
    found_in: String,
}

impl Shape for Misplaced {
    type Stored = StoredMisplaced;

    fn to_stored(&self) -> StoredMisplaced {
        let Self {
            path,
            cwd,
            found_in,
        } = self;

        StoredMisplaced {
            path: path.clone(),
            cwd: cwd.clone(),
            found_in: found_in.clone(),
        }
    }

    fn from_stored(stored: StoredMisplaced) -> Self {
        Self {
            path: stored.path,
            cwd: stored.cwd,
            found_in: stored.found_in,
        }
    }
}

/// A provider's refusals. Older formats have only rate limits, and lack the optional fields.
#[derive(Serialize, Deserialize)]
pub struct StoredHoldup {
    /// [`LIFTED`] once the model has replied again.
    until: DateTime<Utc>,
    what: String,
    in_a_row: u32,
    kind: Option<StoredHoldupKind>,
    since: Option<DateTime<Utc>>,
    /// [`LIFTED`] where a run may start.
    next_try: Option<DateTime<Utc>>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum StoredHoldupKind {
    RateLimit,
    Outage,
    NoCredit,
}

impl Shape for Holdup {
    type Stored = StoredHoldup;

    fn to_stored(&self) -> StoredHoldup {
        let Self {
            kind,
            what,
            since,
            until,
            next_try,
            in_a_row,
        } = self;

        let kind = match kind {
            HoldupKind::RateLimit => StoredHoldupKind::RateLimit,
            HoldupKind::Outage => StoredHoldupKind::Outage,
            HoldupKind::NoCredit => StoredHoldupKind::NoCredit,
        };

        StoredHoldup {
            until: until.unwrap_or(LIFTED),
            what: what.clone(),
            in_a_row: *in_a_row,
            kind: Some(kind),
            since: Some(*since),
            next_try: Some(next_try.unwrap_or(LIFTED)),
        }
    }

    fn from_stored(stored: StoredHoldup) -> Self {
        let kind = match stored.kind {
            Some(StoredHoldupKind::RateLimit) | None => HoldupKind::RateLimit,
            Some(StoredHoldupKind::Outage) => HoldupKind::Outage,
            Some(StoredHoldupKind::NoCredit) => HoldupKind::NoCredit,
        };

        Self {
            kind,
            what: stored.what,
            since: stored.since.unwrap_or(stored.until),
            until: unless_lifted(stored.until),
            next_try: unless_lifted(stored.next_try.unwrap_or(stored.until)),
            in_a_row: stored.in_a_row,
        }
    }
}

fn unless_lifted(at: DateTime<Utc>) -> Option<DateTime<Utc>> {
    if at == LIFTED { None } else { Some(at) }
}

/// Tools that a run was refused.
#[derive(Serialize, Deserialize)]
pub struct StoredDenied {
    tools: Vec<String>,
    run_started_at: DateTime<Utc>,
    #[serde(default)]
    is_repeated: bool,
}

impl Shape for Denied {
    type Stored = StoredDenied;

    fn to_stored(&self) -> StoredDenied {
        let Self {
            tools,
            run_started_at,
            is_repeated,
        } = self;

        StoredDenied {
            tools: tools.clone(),
            run_started_at: *run_started_at,
            is_repeated: *is_repeated,
        }
    }

    fn from_stored(stored: StoredDenied) -> Self {
        Self {
            tools: stored.tools,
            run_started_at: stored.run_started_at,
            is_repeated: stored.is_repeated,
        }
    }
}

/// The question with which a run ended.
#[derive(Serialize, Deserialize)]
pub struct StoredAsked {
    question: String,
    run_started_at: DateTime<Utc>,
    #[serde(default)]
    is_repeated: bool,
}

impl Shape for Asked {
    type Stored = StoredAsked;

    fn to_stored(&self) -> StoredAsked {
        let Self {
            question,
            run_started_at,
            is_repeated,
        } = self;

        StoredAsked {
            question: question.clone(),
            run_started_at: *run_started_at,
            is_repeated: *is_repeated,
        }
    }

    fn from_stored(stored: StoredAsked) -> Self {
        Self {
            question: stored.question,
            run_started_at: stored.run_started_at,
            is_repeated: stored.is_repeated,
        }
    }
}

/// An MCP server that did not start.
#[derive(Serialize, Deserialize)]
pub struct StoredServerDown {
    at: DateTime<Utc>,
    why: Option<String>,
}

impl Shape for ServerDown {
    type Stored = StoredServerDown;

    fn to_stored(&self) -> StoredServerDown {
        let Self { at, why } = self;

        StoredServerDown {
            at: *at,
            why: why.clone(),
        }
    }

    fn from_stored(stored: StoredServerDown) -> Self {
        Self {
            at: stored.at,
            why: stored.why,
        }
    }
}
