//! The past that the demo starts with, so that its charts and verdicts have something to show.
//!
//! It is only events and commits. A real engine lives through them on a clock of the past, and what it
//! stores is what the demo's supervisor starts from.

mod story;
mod timeline;

use std::path::Path;
use std::sync::Arc;

use anyhow::Result;

pub use self::story::TODAY_BEGAN;
use crate::config::Config;
use crate::engine::{Engine, Input, Mode};
use crate::model::{Span, Time};
use crate::store::Store;

/// The log keeps only this much of the past, so that a conversation begins with its prompt.
const LOG_KEPT: Span = Span::minutes(30);

/// Writes the two weeks before `now` to the store of a state folder that no supervisor has used.
pub fn record_history(state: &Path, config: Config, now: Time) -> Result<()> {
    let timeline = story::until(now, &config.calendar).in_order();
    let start = timeline.first().map_or(now, |(at, _)| *at);

    // An engine that is never told to start its agents launches nothing.
    let (store, saved) = Store::open(state, "demo")?;
    let mut engine = Engine::new(Arc::new(config), saved, Mode::Live, start);

    for (at, input) in timeline {
        engine.step(input, at);
    }
    engine.step(Input::Wake, now);
    engine.step(Input::Shutdown, now);

    let (mut changes, _effects) = engine.take();
    changes
        .log
        .retain(|line| (now - LOG_KEPT..now).contains(&line.at));
    changes.durable = false;

    Ok(store.commit(&changes)?)
}
