//! What is going to happen to the engine, and when.

use std::collections::VecDeque;

use crate::engine::{Input, Source};
use crate::model::{ProcessId, Span, Time};

/// An input, and when it comes.
pub struct Appointment {
    pub at: Time,
    pub input: Input,
}

/// The inputs to come, earliest first. Those of one moment keep the order in which they were added.
#[derive(Default)]
pub struct Agenda {
    coming: VecDeque<Appointment>,
}

impl Agenda {
    pub fn add(&mut self, at: Time, input: Input) {
        let place = self.coming.partition_point(|other| other.at <= at);

        self.coming.insert(place, Appointment { at, input });
    }

    /// Takes the earliest input, unless it comes after `limit`.
    pub fn take_next_by(&mut self, limit: Time) -> Option<Appointment> {
        if self.coming.front()?.at > limit {
            return None;
        }

        self.coming.pop_front()
    }

    /// Moves every input by the same span.
    pub fn shift(&mut self, by: Span) {
        for appointment in &mut self.coming {
            appointment.at += by;
        }
    }

    /// Drops what a process had yet to print, and its exit.
    pub fn cancel_process(&mut self, id: ProcessId) {
        self.coming
            .retain(|appointment| process_of(&appointment.input) != Some(id));
    }

    pub fn clear(&mut self) {
        self.coming.clear();
    }
}

/// Returns the process that an input comes from, if one does.
fn process_of(input: &Input) -> Option<ProcessId> {
    let (Input::Process(id, _) | Input::Heard(Source::Process(id), _)) = input else {
        return None;
    };

    Some(*id)
}
