//! How each enum's variants are spelt on disk, whatever they are called elsewhere.
//!
//! A field of a stored shape uses these through `#[serde(with = "spelling")]`.

use rusqlite::ToSql;
use rusqlite::types::{FromSql, FromSqlError, FromSqlResult, ToSqlOutput, ValueRef};
use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serializer};

use crate::model::{
    Better, BreakKind, Decision, EndedBy, FindingState, Finish, LimitKind, MilestoneKind, Origin,
    PauseState, PlanStepState, Protocol, RuleSource, RunOutcome, SkipSubject, TallyKind,
    UntilState, Verdict,
};

/// An enum that is stored as one word.
pub trait Spelling: Sized {
    fn spelling(&self) -> &'static str;

    fn from_spelling(word: &str) -> Result<Self, UnknownSpelling>;
}

/// A stored word that is none of its enum's.
#[derive(Debug, thiserror::Error)]
#[error("`{word}` is not one of {}", known.join(", "))]
pub struct UnknownSpelling {
    word: String,
    known: Vec<&'static str>,
}

pub fn serialize<S: Serializer>(value: &impl Spelling, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(value.spelling())
}

pub fn deserialize<'de, T: Spelling, D: Deserializer<'de>>(deserializer: D) -> Result<T, D::Error> {
    let word = String::deserialize(deserializer)?;

    T::from_spelling(&word).map_err(D::Error::custom)
}

/// Gives an enum its spellings, and lets it be a column. A variant left out does not compile.
macro_rules! spell {
    ($name:ident { $($variant:ident = $word:literal,)+ }) => {
        impl Spelling for $name {
            fn spelling(&self) -> &'static str {
                match self {
                    $(Self::$variant => $word,)+
                }
            }

            fn from_spelling(word: &str) -> Result<Self, UnknownSpelling> {
                match word {
                    $($word => Ok(Self::$variant),)+
                    _ => Err(UnknownSpelling {
                        word: word.to_owned(),
                        known: vec![$($word),+],
                    }),
                }
            }
        }

        impl ToSql for $name {
            fn to_sql(&self) -> rusqlite::Result<ToSqlOutput<'_>> {
                Ok(self.spelling().into())
            }
        }

        impl FromSql for $name {
            fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
                Self::from_spelling(value.as_str()?).map_err(FromSqlError::other)
            }
        }
    };
}

spell!(Better {
    Up = "up",
    Down = "down",
});

spell!(BreakKind {
    Limit = "limit",
    Restart = "restart",
});

spell!(Decision {
    Resume = "resume",
    Cancel = "cancel",
});

spell!(EndedBy {
    Exit = "exit",
    Linger = "linger",
    Timeout = "timeout",
    OutputLimit = "output_limit",
    Budget = "budget",
    Operator = "operator",
    Crash = "crash",
    SpawnError = "spawn_error",
});

spell!(LimitKind {
    Provider = "provider",
    Budget = "budget",
    Reserve = "reserve",
});

spell!(RunOutcome {
    Succeeded = "succeeded",
    Failed = "failed",
    Asked = "asked",
    CutOff = "cut_off",
    Deferred = "deferred",
    Blocked = "blocked",
    Stopped = "stopped",
});

spell!(FindingState {
    Running = "running",
    Blocked = "blocked",
    Parked = "parked",
    Failed = "failed",
    Refused = "refused",
    Queued = "queued",
    Reported = "reported",
    Done = "done",
    Resolved = "resolved",
    Dismissed = "dismissed",
});

spell!(Finish {
    Ran = "ran",
    Until = "until",
    MaxRuns = "max_runs",
    Stopped = "stopped",
});

spell!(UntilState {
    Holds = "holds",
    Fails = "fails",
    Broken = "broken",
    Unproven = "unproven",
});

spell!(Origin {
    Config = "config",
    Run = "run",
    Watch = "watch",
    Seen = "seen",
    Discovered = "discovered",
});

spell!(PauseState {
    Open = "open",
    Answered = "answered",
    Delivered = "delivered",
    Expired = "expired",
    Withdrawn = "withdrawn",
    Lost = "lost",
});

spell!(SkipSubject {
    Pause = "pause",
    Other = "other",
});

spell!(MilestoneKind {
    Changed = "changed",
    Until = "until",
    Verdict = "verdict",
});

spell!(TallyKind {
    Metric = "metric",
    Past = "past",
    Spend = "spend",
    Estimated = "estimated",
    Unknown = "unknown",
    Done = "done",
    Failed = "failed",
    Reported = "reported",
    RuleResumed = "rule_resumed",
    RuleCancelled = "rule_cancelled",
});

spell!(RuleSource {
    Config = "config",
    Added = "added",
});

spell!(PlanStepState {
    Queued = "queued",
    Running = "running",
    Done = "done",
});

spell!(Verdict {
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
    Idle = "idle",
    Done = "done",
});

/// A protocol is stored under the name that a config gives it, which never changes. So a new
/// protocol needs no line here.
impl Spelling for Protocol {
    fn spelling(&self) -> &'static str {
        self.as_str()
    }

    fn from_spelling(word: &str) -> Result<Self, UnknownSpelling> {
        word.parse().map_err(|_| UnknownSpelling {
            word: word.to_owned(),
            known: Self::ALL.iter().map(Self::spelling).collect(),
        })
    }
}
