//! The `last_line` and `streaks` columns of `followed_logs`.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use crate::model::{ErrorLine, ErrorStreak, LogGap, LogPlace, Span};
use crate::store::columns::json::Shape;

/// Where a line is in its log.
#[derive(Serialize, Deserialize)]
pub struct StoredLogPlace {
    at: DateTime<Utc>,
    line: u64,
    in_use_ms: i64,
}

impl Shape for LogPlace {
    type Stored = StoredLogPlace;

    fn to_stored(&self) -> StoredLogPlace {
        let Self { at, line, in_use } = *self;

        StoredLogPlace {
            at,
            line,
            in_use_ms: in_use.num_milliseconds(),
        }
    }

    fn from_stored(stored: StoredLogPlace) -> Self {
        Self {
            at: stored.at,
            line: stored.line,
            in_use: span(stored.in_use_ms),
        }
    }
}

/// An error, and how often it has come.
#[derive(Serialize, Deserialize)]
pub struct StoredErrorStreak {
    wording: String,
    line: String,
    missing_path: Option<String>,
    found_in: Option<String>,
    placeholder: Option<String>,
    count: u64,
    first_at: DateTime<Utc>,
    last: StoredLogPlace,
    gap_ms: i64,
    gap_lines: u64,
    gap_in_use_ms: i64,
}

impl Shape for ErrorStreak {
    type Stored = StoredErrorStreak;

    fn to_stored(&self) -> StoredErrorStreak {
        let Self {
            error,
            count,
            first_at,
            last,
            widest_gap,
        } = self.clone();
        let ErrorLine {
            wording,
            line,
            missing_path,
            found_in,
            placeholder,
        } = error;

        StoredErrorStreak {
            wording,
            line,
            missing_path,
            found_in,
            placeholder,
            count,
            first_at,
            last: last.to_stored(),
            gap_ms: widest_gap.time.num_milliseconds(),
            gap_lines: widest_gap.lines,
            gap_in_use_ms: widest_gap.in_use.num_milliseconds(),
        }
    }

    fn from_stored(stored: StoredErrorStreak) -> Self {
        Self {
            error: ErrorLine {
                wording: stored.wording,
                line: stored.line,
                missing_path: stored.missing_path,
                found_in: stored.found_in,
                placeholder: stored.placeholder,
            },
            count: stored.count,
            first_at: stored.first_at,
            last: Shape::from_stored(stored.last),
            widest_gap: LogGap {
                time: span(stored.gap_ms),
                lines: stored.gap_lines,
                in_use: span(stored.gap_in_use_ms),
            },
        }
    }
}

fn span(milliseconds: i64) -> Span {
    Span::try_milliseconds(milliseconds).unwrap_or_default()
}
