//! A time zone for chrono, on jiff's compact copy of the zone database.
//!
//! The usual chrono-tz tables would take 3 MB in each of our processes.

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;
use std::sync::{LazyLock, Mutex, PoisonError};

use chrono::{
    FixedOffset, MappedLocalTime, NaiveDate, NaiveDateTime, NaiveTime, Offset, TimeZone, Utc,
};
use jiff::Timestamp;
use jiff::tz::{self, AmbiguousOffset};
use serde::{Deserialize, Serialize};

use super::problem::Problem;

static UTC: tz::TimeZone = tz::TimeZone::UTC;

/// Our own copy, so that every host places a time alike, whatever its system has.
static DATABASE: LazyLock<tz::TimeZoneDatabase> = LazyLock::new(tz::TimeZoneDatabase::bundled);

/// The zones in use, by lower-case name. Each is loaded once and kept, so that a [`Zone`] can be `Copy`.
static LOADED: Mutex<BTreeMap<String, Zone>> = Mutex::new(BTreeMap::new());

/// A time zone. In JSON it is its IANA name.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Zone {
    rules: &'static tz::TimeZone,
}

/// A zone's distance from UTC at some moment.
#[derive(Clone, Copy, Debug)]
pub struct ZoneOffset {
    zone: Zone,
    offset: FixedOffset,
}

impl Zone {
    /// Returns the name of every zone in the database.
    pub fn names() -> Vec<String> {
        DATABASE.available().map(|name| name.to_string()).collect()
    }

    /// Turns jiff's offset into chrono's.
    fn offset(self, offset: tz::Offset) -> ZoneOffset {
        ZoneOffset {
            zone: self,
            offset: FixedOffset::east_opt(offset.seconds()).unwrap_or(Utc.fix()),
        }
    }
}

/// Turns chrono's time, read as UTC, into jiff's.
fn timestamp(at: &NaiveDateTime) -> Timestamp {
    Timestamp::from_second(at.and_utc().timestamp()).unwrap_or(Timestamp::MAX)
}

impl Default for Zone {
    fn default() -> Self {
        Self { rules: &UTC }
    }
}

impl FromStr for Zone {
    type Err = Problem;

    fn from_str(name: &str) -> Result<Self, Problem> {
        if name == "UTC" {
            return Ok(Self::default());
        }

        let Ok(rules) = DATABASE.get(name) else {
            return Err(Problem::new(format!("there is no time zone `{name}`")));
        };

        let mut loaded = LOADED.lock().unwrap_or_else(PoisonError::into_inner);
        let zone = loaded.entry(name.to_lowercase()).or_insert_with(|| Self {
            rules: Box::leak(Box::new(rules)),
        });

        Ok(*zone)
    }
}

impl fmt::Display for Zone {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.rules.iana_name().unwrap_or("UTC"))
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
        self.offset
    }
}

impl TimeZone for Zone {
    type Offset = ZoneOffset;

    fn from_offset(offset: &ZoneOffset) -> Self {
        offset.zone
    }

    fn offset_from_local_datetime(&self, local: &NaiveDateTime) -> MappedLocalTime<ZoneOffset> {
        let on_the_clock = UTC.to_datetime(timestamp(local));

        match self.rules.to_ambiguous_timestamp(on_the_clock).offset() {
            AmbiguousOffset::Unambiguous { offset } => MappedLocalTime::Single(self.offset(offset)),
            AmbiguousOffset::Fold { before, after } => {
                MappedLocalTime::Ambiguous(self.offset(before), self.offset(after))
            }
            AmbiguousOffset::Gap { .. } => MappedLocalTime::None,
        }
    }

    fn offset_from_utc_datetime(&self, utc: &NaiveDateTime) -> ZoneOffset {
        self.offset(self.rules.to_offset(timestamp(utc)))
    }

    fn offset_from_local_date(&self, local: &NaiveDate) -> MappedLocalTime<ZoneOffset> {
        self.offset_from_local_datetime(&local.and_time(NaiveTime::MIN))
    }

    fn offset_from_utc_date(&self, utc: &NaiveDate) -> ZoneOffset {
        self.offset_from_utc_datetime(&utc.and_time(NaiveTime::MIN))
    }
}
