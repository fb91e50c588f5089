//! The frames that a filter has failed on. Any of them may have been a result, or a pause.

use crate::engine::{Batch, LostFrame};
use crate::model::{Body, Event, Outcome, Skip};
use crate::os;
use crate::protocol::{self, Streamed, TurnEnding};

#[derive(Default)]
pub struct FilterLosses {
    /// Those that the engine has not been told of.
    untold: Vec<Skip>,
    /// The last one, unless an event has come since.
    latest: Option<LostFrame>,
    result: TurnResult,
}

/// What is known of the present turn's result.
#[derive(Default)]
enum TurnResult {
    #[default]
    Awaited,
    /// None has come, and the filter has failed on a frame for this reason.
    MayBeLost(String),
    Heard,
}

impl FilterLosses {
    pub fn record(&mut self, skip: Skip) {
        if let TurnResult::Awaited | TurnResult::MayBeLost(_) = self.result {
            self.result = TurnResult::MayBeLost(skip.why.clone());
        }

        self.latest = Some(LostFrame {
            since: self.latest.as_ref().map_or_else(os::now, |lost| lost.since),
            why: skip.why.clone(),
        });
        self.untold.push(skip);
    }

    /// Takes note of a frame that never reached the filter, and so may have been the result.
    pub fn record_unreadable(&mut self) {
        if let TurnResult::Awaited = self.result {
            self.result = TurnResult::MayBeLost("a line was malformed or too long".into());
        }
    }

    /// Takes note of the events from `first` on, which came after every loss so far.
    ///
    /// A bare `done` would end a turn as a success. If it follows a loss, an error goes before it.
    pub fn hear(&mut self, events: &mut Vec<Event>, first: usize) {
        for event in events.split_off(first) {
            let streamed = protocol::read_streamed(&event);

            match &streamed {
                Some(Streamed::TurnEnd(TurnEnding::Over) | Streamed::ReplyEnd) => {
                    events.extend(self.error_for_lost_result())
                }
                Some(Streamed::TurnStart | Streamed::Text(..) | Streamed::Call(_)) => {
                    self.begin_turn()
                }
                Some(_) | None => {}
            }

            if let Body::Result(_) = event.body {
                self.result = TurnResult::Heard;
            }

            // An agent that waits on a pause may well go on beating.
            if !matches!(event.body, Body::Heartbeat) && !matches!(streamed, Some(Streamed::Ping)) {
                self.latest = None;
            }

            events.push(event);
        }
    }

    pub fn begin_turn(&mut self) {
        if let TurnResult::Heard = self.result {
            self.result = TurnResult::Awaited;
        }
    }

    /// Adds the losses since the last batch to this one.
    pub fn add_to(&mut self, batch: &mut Batch) {
        batch.skipped.append(&mut self.untold);
        batch.lost_frame.clone_from(&self.latest);
    }

    /// Returns a failed result for a turn that has ended, if its own may have been lost.
    pub fn result_in_place_of_lost(&self) -> Option<Event> {
        let TurnResult::MayBeLost(why) = &self.result else {
            return None;
        };

        let outcome = Outcome {
            ok: false,
            summary: Some(describe_lost_result(why)),
            ..Outcome::default()
        };

        Some(Body::Result(Box::new(outcome)).into())
    }

    fn error_for_lost_result(&self) -> Option<Event> {
        let (TurnResult::MayBeLost(_), Some(lost)) = (&self.result, &self.latest) else {
            return None;
        };

        let message = describe_lost_result(&lost.why);

        Some(Event::with_message("error", message))
    }
}

fn describe_lost_result(why: &str) -> String {
    format!("its result may have been lost: {why}")
}
