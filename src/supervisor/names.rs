//! Choosing a name that is not in use.

use crate::model::Time;

/// Returns the first that is free of `base`, `base-2`, `base-3` and so on.
pub fn first_free(base: &str, is_free: impl Fn(&str) -> bool) -> String {
    let mut name = base.to_owned();
    let mut number = 1;

    while !is_free(&name) {
        number += 1;
        name = format!("{base}-{number}");
    }

    name
}

/// Returns a time as it goes into a file's name.
pub fn file_stamp(time: Time) -> String {
    time.format("%Y%m%dT%H%M%S").to_string()
}
