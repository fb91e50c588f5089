//! An entry in the `away` column of `meta`.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use crate::model::{Absence, Setback, Span};
use crate::store::columns::json::Shape;

/// The column has each absence, and then the setback if the clock was ever set back.
pub enum AwayEntry {
    Absence(Absence),
    Setback(Setback),
}

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
pub enum StoredAwayEntry {
    Absence(StoredAbsence),
    Setback {
        set_back_ms: i64,
        true_until: Option<DateTime<Utc>>,
        made_up: Option<StoredAbsence>,
    },
}

impl Shape for AwayEntry {
    type Stored = StoredAwayEntry;

    fn to_stored(&self) -> StoredAwayEntry {
        match self {
            Self::Absence(absence) => StoredAwayEntry::Absence(absence.to_stored()),
            Self::Setback(setback) => StoredAwayEntry::Setback {
                set_back_ms: setback.by.num_milliseconds(),
                true_until: setback.true_until,
                made_up: setback.made_up.as_ref().map(Absence::to_stored),
            },
        }
    }

    fn from_stored(stored: StoredAwayEntry) -> Self {
        match stored {
            StoredAwayEntry::Absence(absence) => Self::Absence(Absence::from_stored(absence)),
            StoredAwayEntry::Setback {
                set_back_ms,
                true_until,
                made_up,
            } => Self::Setback(Setback {
                by: Span::milliseconds(set_back_ms.max(0)),
                true_until,
                made_up: made_up.map(Absence::from_stored),
            }),
        }
    }
}

/// An array of two times: when the supervisor went away, and when it came back.
#[derive(Serialize, Deserialize)]
pub struct StoredAbsence(DateTime<Utc>, DateTime<Utc>);

impl Shape for Absence {
    type Stored = StoredAbsence;

    fn to_stored(&self) -> StoredAbsence {
        let Self { from, until } = self;

        StoredAbsence(*from, *until)
    }

    fn from_stored(StoredAbsence(from, until): StoredAbsence) -> Self {
        Self { from, until }
    }
}
