//! The `day` column of `agents`.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use crate::model::{DayRow, Hindrance, HourRow, LatestFault, Span, Time, Verdict};
use crate::store::columns::json::Shape;
use crate::store::columns::spelling;

/// An agent's latest hours, and what hinders it now.
#[derive(Serialize, Deserialize)]
pub struct StoredDay {
    hours: Vec<StoredHour>,
    hindrance: Option<StoredHindrance>,
    fault: Option<StoredFault>,
}

/// The column is `NULL` while nothing is known.
impl Shape for DayRow {
    type Stored = Option<StoredDay>;

    fn to_stored(&self) -> Option<StoredDay> {
        if *self == Self::default() {
            return None;
        }

        let Self {
            hours,
            hindrance,
            fault,
        } = self;

        Some(StoredDay {
            hours: hours.iter().map(StoredHour::new).collect(),
            hindrance: hindrance.to_stored(),
            fault: fault.to_stored(),
        })
    }

    fn from_stored(stored: Option<StoredDay>) -> Self {
        let Some(stored) = stored else {
            return Self::default();
        };

        Self {
            hours: stored.hours.into_iter().map(StoredHour::read).collect(),
            hindrance: Shape::from_stored(stored.hindrance),
            fault: Shape::from_stored(stored.fault),
        }
    }
}

/// An array: when the hour began, its work, and its time under each verdict.
#[derive(Serialize, Deserialize)]
struct StoredHour(DateTime<Utc>, u32, Vec<StoredShare>);

/// An array: a verdict, and its milliseconds.
#[derive(Serialize, Deserialize)]
struct StoredShare(#[serde(with = "spelling")] Verdict, i32);

impl StoredHour {
    fn new((start, hour): (&Time, &HourRow)) -> Self {
        let mut shares = Vec::new();

        for (verdict, span) in &hour.hindered {
            let millis = i32::try_from(span.num_milliseconds()).unwrap_or(i32::MAX);
            shares.push(StoredShare(*verdict, millis));
        }

        Self(*start, hour.work, shares)
    }

    fn read(self) -> (Time, HourRow) {
        let Self(start, work, shares) = self;

        let hindered = shares
            .into_iter()
            .map(|StoredShare(verdict, millis)| (verdict, Span::milliseconds(millis.into())))
            .collect();

        (start, HourRow { work, hindered })
    }
}

#[derive(Serialize, Deserialize)]
pub struct StoredHindrance {
    #[serde(with = "spelling")]
    verdict: Verdict,
    since: DateTime<Utc>,
    counted_until: DateTime<Utc>,
}

impl Shape for Hindrance {
    type Stored = StoredHindrance;

    fn to_stored(&self) -> StoredHindrance {
        let Self {
            verdict,
            since,
            counted_until,
        } = *self;

        StoredHindrance {
            verdict,
            since,
            counted_until,
        }
    }

    fn from_stored(stored: StoredHindrance) -> Self {
        Self {
            verdict: stored.verdict,
            since: stored.since,
            counted_until: stored.counted_until,
        }
    }
}

#[derive(Serialize, Deserialize)]
pub struct StoredFault {
    #[serde(with = "spelling")]
    verdict: Verdict,
    since: DateTime<Utc>,
    ended_at: Option<DateTime<Utc>>,
}

impl Shape for LatestFault {
    type Stored = StoredFault;

    fn to_stored(&self) -> StoredFault {
        let Self {
            verdict,
            since,
            ended_at,
        } = *self;

        StoredFault {
            verdict,
            since,
            ended_at,
        }
    }

    fn from_stored(stored: StoredFault) -> Self {
        Self {
            verdict: stored.verdict,
            since: stored.since,
            ended_at: stored.ended_at,
        }
    }
}
