//! Notices that this machine's clock has been set.

use std::time::Duration;

use crate::model::{Span, Time};
use crate::os;

/// Two clocks cannot be read at the same instant, and the wall clock is slewed, so less is no jump.
const SMALLEST_JUMP: Span = Span::seconds(1);

/// The wall clock beside one that nobody can set, as they were last read.
pub struct JumpWatch {
    wall: Time,
    steady: Duration,
}

impl JumpWatch {
    pub fn start() -> Self {
        Self {
            wall: os::now(),
            steady: os::since_boot(),
        }
    }

    /// Returns how far the wall clock has been set forward since the last call, if it has been set.
    pub fn take_jump(&mut self) -> Option<Span> {
        let before = std::mem::replace(self, Self::start());
        let passed = Span::from_std(self.steady.saturating_sub(before.steady)).ok()?;
        let jump = self.wall - before.wall - passed;

        if jump.abs() < SMALLEST_JUMP {
            return None;
        }

        Some(jump)
    }
}
