//! A time zone for chrono, on jiff's compact copy of the zone database. The usual chrono-tz tables would take 3 MB
//! in each of our processes.

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;
use std::sync::{Mutex, PoisonError};

use chrono::{
    FixedOffset, MappedLocalTime, NaiveDate, NaiveDateTime, NaiveTime, Offset, TimeZone, Utc,
};
use jiff::Timestamp;
use jiff::tz::{self, AmbiguousOffset};
use serde::{Deserialize, Serialize};

use super::Problem;

static UTC: tz::TimeZone = tz::TimeZone::UTC;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Zone(&'static tz::TimeZone);

#[derive(Clone, Copy, Debug)]
pub struct ZoneOffset(Zone, FixedOffset);

impl Zone {
    pub fn names() -> Vec<String> {
        tz::db().available().map(|name| name.to_string()).collect()
    }

    fn with(self, offset: tz::Offset) -> ZoneOffset {
        ZoneOffset(
            self,
            FixedOffset::east_opt(offset.seconds()).unwrap_or(Utc.fix()),
        )
    }
}

fn timestamp(at: &NaiveDateTime) -> Timestamp {
    Timestamp::from_second(at.and_utc().timestamp()).unwrap_or(Timestamp::MAX)
}

impl Default for Zone {
    fn default() -> Self {
        Self(&UTC)
    }
}

impl FromStr for Zone {
    type Err = Problem;

    /// Each zone is loaded once and kept, so that a `Zone` can be `Copy`.
    fn from_str(name: &str) -> Result<Self, Problem> {
        static LOADED: Mutex<BTreeMap<String, Zone>> = Mutex::new(BTreeMap::new());
        if name == "UTC" {
            return Ok(Self::default());
        }
        let zone = tz::TimeZone::get(name)
            .map_err(|_| Problem::new(format!("there is no time zone `{name}`")))?;
        let mut loaded = LOADED.lock().unwrap_or_else(PoisonError::into_inner);
        Ok(*loaded
            .entry(name.to_lowercase())
            .or_insert_with(|| Self(Box::leak(Box::new(zone)))))
    }
}

impl fmt::Display for Zone {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0.iana_name().unwrap_or("UTC"))
    }
}

impl From<Zone> for String {
    fn from(zone: Zone) -> Self {
        zone.to_string()
    }
}

impl TryFrom<String> for Zone {
    type Error = Problem;

    fn try_from(name: String) -> Result<Self, Problem> {
        name.parse()
    }
}

impl Offset for ZoneOffset {
    fn fix(&self) -> FixedOffset {
        self.1
    }
}

impl TimeZone for Zone {
    type Offset = ZoneOffset;

    fn from_offset(offset: &ZoneOffset) -> Self {
        offset.0
    }

    fn offset_from_local_datetime(&self, local: &NaiveDateTime) -> MappedLocalTime<ZoneOffset> {
        match self
            .0
            .to_ambiguous_timestamp(UTC.to_datetime(timestamp(local)))
            .offset()
        {
            AmbiguousOffset::Unambiguous { offset } => MappedLocalTime::Single(self.with(offset)),
            AmbiguousOffset::Fold { before, after } => {
                MappedLocalTime::Ambiguous(self.with(before), self.with(after))
            }
            AmbiguousOffset::Gap { .. } => MappedLocalTime::None,
        }
    }

    fn offset_from_utc_datetime(&self, utc: &NaiveDateTime) -> ZoneOffset {
        self.with(self.0.to_offset(timestamp(utc)))
    }

    fn offset_from_local_date(&self, local: &NaiveDate) -> MappedLocalTime<ZoneOffset> {
        self.offset_from_local_datetime(&local.and_time(NaiveTime::MIN))
    }

    fn offset_from_utc_date(&self, utc: &NaiveDate) -> ZoneOffset {
        self.offset_from_utc_datetime(&utc.and_time(NaiveTime::MIN))
    }
}
