//! A text that is longer than its room.

use std::ops::Range;

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

use super::border::draw_scrollbar;
use super::row::{Row, put};
use crate::console::key_command::KeyCommand;
use crate::console::step::{self, Stepped};

/// How far a text is scrolled. Only a frame knows how long the text is, so keys go by the last one.
#[derive(Default)]
pub struct Scroll {
    top: usize,
    height: usize,
    length: usize,
}

impl Scroll {
    /// Returns the rows that the last frame showed.
    pub fn in_view(&self) -> Range<usize> {
        self.top..self.length.min(self.top + self.height)
    }

    pub fn has_more_below(&self) -> bool {
        self.in_view().end < self.length
    }

    /// Scrolls as a key asks. Returns `None` if it is no key for moving.
    pub fn on_key(&mut self, command: KeyCommand) -> Option<Stepped> {
        let by = step::of(command, step::page(self.height))?;
        let tops = self.length.saturating_sub(self.height) + 1;

        Some(step::take(&mut self.top, by, tops))
    }

    pub fn go_to(&mut self, top: usize) {
        self.top = top;
    }

    /// Keeps it within a text of this length, in a room of this height.
    pub fn fit(&mut self, length: usize, height: u16) {
        self.length = length;
        self.height = height.into();
        self.top = self.top.min(length.saturating_sub(self.height));
    }

    /// Draws the rows that are in view in `area`, and a scrollbar on the border of `frame`.
    pub fn draw(&mut self, rows: &[Row], area: Rect, frame: Rect, buffer: &mut Buffer) {
        self.fit(rows.len(), area.height);

        put(rows[self.in_view()].iter().cloned(), area, buffer);
        draw_scrollbar(self.in_view(), self.length, frame, buffer);
    }
}
