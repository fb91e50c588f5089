//! An entry in the `away` column of `meta`.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use crate::model::Absence;
use crate::store::columns::json::Shape;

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
