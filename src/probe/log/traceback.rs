//! Knows the last line of a Python traceback by its place, whatever its exception is called.

use super::level;
use crate::text::Pattern;

const HEADING: &str = "Traceback (most recent call last):";
const FRAME: &str = "  File \"";

/// An exception's class, and its message if it has one.
static EXCEPTION: Pattern = Pattern::any_of(&[r"^[a-z_][\w.<>]*(: |:?$)"]);

/// Where a log is in a traceback.
#[derive(Clone, Copy)]
pub enum TracebackPlace {
    Outside,
    AtHeading,
    /// A journal or a container's log puts `margin` bytes of its own before each line.
    InFrames {
        margin: usize,
    },
    AtException,
}

impl TracebackPlace {
    /// Returns the place of the next line.
    pub fn of_next(self, line: &str) -> Self {
        if line.trim_end().ends_with(HEADING) {
            return Self::AtHeading;
        }

        match (self, line.find(FRAME)) {
            (Self::AtHeading | Self::InFrames { .. }, Some(margin)) => Self::InFrames { margin },
            (Self::InFrames { margin }, None) => match line.get(margin..) {
                Some(own) if own.starts_with(' ') => self,
                Some(_) if level::is_routine(&line[..margin]) => Self::Outside,
                Some(own) if EXCEPTION.is_in(own) => Self::AtException,
                Some(_) | None => Self::Outside,
            },
            (Self::AtHeading, None) | (Self::Outside | Self::AtException, _) => Self::Outside,
        }
    }

    pub fn is_at_exception(self) -> bool {
        matches!(self, Self::AtException)
    }
}
