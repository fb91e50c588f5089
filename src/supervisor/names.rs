//! Naming files.

use crate::model::Time;

/// Returns a time as it goes into a file's name.
pub fn file_stamp(time: Time) -> String {
    time.format("%Y%m%dT%H%M%S").to_string()
}
