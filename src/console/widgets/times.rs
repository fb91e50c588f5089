//! Times in words, as of a view's own clock. In a replay that is not the wall's.

use chrono::Timelike;

use crate::api::View;
use crate::model::{Time, words};

/// Returns the time since `at`: `3h`.
pub fn since(at: Time, view: &View) -> String {
    words::age(view.now - at)
}

/// Returns the time until `at`: `3h`.
pub fn until(at: Time, view: &View) -> String {
    words::age(at - view.now)
}

/// Returns the time of day to the minute, with the day if that is not today.
pub fn to_the_minute(at: Time, view: &View) -> String {
    view.calendar.clock(at, view.now)
}

/// Returns the time of day to the second.
pub fn to_the_second(at: Time, view: &View) -> String {
    let time = view.calendar.local(at).time();

    format!(
        "{:02}:{:02}:{:02}",
        time.hour(),
        time.minute(),
        time.second()
    )
}

/// Returns how long a pause has waited and, if it expires, how long it has left: `2m · 13m left`.
pub fn of_pause(opened_at: Time, expires_at: Option<Time>, view: &View) -> String {
    let waited = since(opened_at, view);

    match expires_at {
        Some(at) => format!("{waited} · {} left", until(at, view)),
        None => waited,
    }
}
