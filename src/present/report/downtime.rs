//! The parts of a period in which dogwatch saw nothing, so that they do not pass for quiet ones.

use crate::api::Downtime;
use crate::engine::{Engine, Mode};
use crate::model::{Span, Time};

/// A shorter absence is a restart, unless it is most of the period.
const SHORTEST: Span = Span::minutes(5);

/// Returns the supervisor's absences, cut to the period.
pub fn between(since: Time, until: Time, engine: &Engine) -> Vec<Downtime> {
    let half_the_period = (until - since) / 2;
    let shortest = half_the_period.clamp(Span::seconds(1), SHORTEST);

    let mut away = Vec::new();
    for absence in engine.uptime().absences() {
        let downtime = Downtime {
            since: absence.from.max(since),
            until: absence.until.min(until),
            host: None,
        };

        if downtime.length() >= shortest {
            away.push(downtime);
        }
    }

    away
}

/// Returns a warning if the last supervisor crashed, and none has been started since.
pub fn crash_warning(engine: &Engine) -> Option<String> {
    if engine.mode() != Mode::Offline || !engine.uptime().follows_crash() {
        return None;
    }

    Some("the supervisor ended without being shut down. `dogwatch up` starts it again.".to_owned())
}
