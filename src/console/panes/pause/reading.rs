//! How much of a pause has been on screen. Nothing else can be approved.

use std::ops::Range;

#[derive(Clone, Copy, Default, PartialEq)]
pub struct CardReading {
    /// How many rows from the top have all been shown.
    seen: usize,
    /// The shape of the text whose rows these are.
    length: usize,
    width: u16,
    is_complete: bool,
}

impl CardReading {
    pub const NOTHING: Self = Self {
        seen: 0,
        length: 0,
        width: 0,
        is_complete: false,
    };

    pub fn is_complete(self) -> bool {
        self.is_complete
    }

    /// Returns the place of the first row that has not been shown.
    pub fn first_unseen(self) -> usize {
        self.seen
    }

    /// Records that all of the pause is on screen at once.
    pub fn record_whole(&mut self) {
        self.is_complete = true;
    }

    /// Records that these rows of a text are on screen. Rows beyond a gap do not count, and nor do those
    /// of a text that was wrapped otherwise.
    pub fn record(&mut self, in_view: Range<usize>, length: usize, width: u16) {
        if self.length != length || self.width != width {
            self.seen = 0;
            self.length = length;
            self.width = width;
        }

        if in_view.start <= self.seen && !in_view.is_empty() {
            self.seen = self.seen.max(in_view.end);
            self.is_complete |= self.seen >= length;
        }
    }
}
