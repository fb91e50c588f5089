//! Where the operator is in a conversation.

use std::ops::Range;

use super::page::{Block, ConversationPage, EntryId};
use crate::api::ActivityKind;
use crate::console::step::{self, Stepped};

/// A run ends with at most this many lines of news: how it went, and what it changed.
const MOST_CLOSING_LINES: usize = 3;

/// It follows the end until the operator moves, and then holds on to entries, not rows.
#[derive(Default)]
pub struct ReadingPlace {
    held: Option<HeldPlace>,
    /// How many rows the last frame had room for.
    height: usize,
}

struct HeldPlace {
    cursor: EntryId,
    /// The entry at the top of the pane, and how many of its rows are above that.
    top: EntryId,
    rows_above: usize,
}

impl ReadingPlace {
    pub fn is_following(&self) -> bool {
        self.held.is_none()
    }

    pub fn follow(&mut self) {
        self.held = None;
    }

    pub fn set_height(&mut self, height: u16) {
        self.height = height.into();
    }

    /// Returns the rows of the page that are in view.
    pub fn in_view(&self, page: &ConversationPage) -> Range<usize> {
        let last_top = page.length().saturating_sub(self.height);

        let held_top = self.held.as_ref().and_then(|held| {
            let block = page.blocks().get(page.place_of(held.top))?;

            Some(block.span().start + held.rows_above)
        });
        let top = held_top.map_or(last_top, |top| top.min(last_top));

        top..page.length().min(top + self.height)
    }

    /// Returns the place among the blocks of the one at the cursor. At the end, that passes over the lines that
    /// close a run.
    pub fn cursor(&self, page: &ConversationPage) -> usize {
        let blocks = page.blocks();
        let last = blocks.len().saturating_sub(1);

        if let Some(held) = &self.held {
            return page.place_of(held.cursor).min(last);
        }

        let mut latest = blocks.iter().enumerate().rev().take(MOST_CLOSING_LINES + 1);
        let spoken = latest.find(|(_, block)| block.entry.kind != ActivityKind::News);

        spoken.map_or(last, |(place, _)| place)
    }

    pub fn current<'a>(&self, page: &'a ConversationPage) -> Option<&'a Block> {
        page.blocks().get(self.cursor(page))
    }

    /// Stays with this entry, and with this row at the top.
    pub fn hold(&mut self, cursor: EntryId, top: usize, page: &ConversationPage) {
        self.held = page.block_at(top).map(|block| HeldPlace {
            cursor,
            top: block.id,
            rows_above: top.saturating_sub(block.span().start),
        });
    }

    /// Goes to an entry, and puts this row of it in the middle unless it is in view.
    pub fn go_to(&mut self, cursor: EntryId, row: usize, page: &ConversationPage) {
        let in_view = self.in_view(page);
        let top = if in_view.contains(&row) {
            in_view.start
        } else {
            row.saturating_sub(self.height / 2)
        };

        self.hold(cursor, top, page);
    }

    /// Goes to the start of the entry at the cursor, and from there to that of the entry before.
    pub fn step_up(&mut self, page: &ConversationPage) -> Stepped {
        let top = self.in_view(page).start;
        let cursor = self.cursor(page);

        let place = match self.current(page) {
            Some(block) if block.span().start < top => cursor,
            Some(_) if cursor > 0 => cursor - 1,
            Some(_) | None => return Stepped::AtStart,
        };

        let block = &page.blocks()[place];
        self.hold(block.id, block.span().start.min(top), page);

        Stepped::Moved
    }

    /// Goes down through the entry at the cursor, and then to the next. Past the last, it follows the end.
    pub fn step_down(&mut self, page: &ConversationPage) -> Stepped {
        let in_view = self.in_view(page);
        let cursor = self.cursor(page);

        let is_unread = self
            .current(page)
            .is_some_and(|it| it.span().end > in_view.end);
        let place = if is_unread { cursor } else { cursor + 1 };

        let Some(block) = page.blocks().get(place) else {
            return self.go_to_end();
        };

        let rows_below = block.span().end.saturating_sub(in_view.end);
        self.hold(
            block.id,
            in_view.start + rows_below.min(self.stride()),
            page,
        );

        Stepped::Moved
    }

    /// Scrolls by this many rows, and takes the cursor to the top one. At the end, it follows.
    pub fn scroll_by(&mut self, rows: isize, page: &ConversationPage) -> Stepped {
        let last_top = page.length().saturating_sub(self.height);
        let mut top = self.in_view(page).start;
        let stepped = step::take(&mut top, rows, last_top + 1);

        if rows > 0 && top == last_top {
            return self.go_to_end();
        }

        let Some(block) = page.block_at(top) else {
            return stepped;
        };
        let was_there = self.current(page).is_some_and(|it| it.id == block.id);
        self.hold(block.id, top, page);

        if was_there { stepped } else { Stepped::Moved }
    }

    /// Returns the step of one page.
    pub fn page_rows(&self) -> isize {
        step::page(self.height)
    }

    fn go_to_end(&mut self) -> Stepped {
        match self.held.take() {
            Some(_) => Stepped::Moved,
            None => Stepped::AtEnd,
        }
    }

    /// Returns the most rows by which one step scrolls through a long entry.
    fn stride(&self) -> usize {
        self.height.saturating_sub(2).max(1)
    }
}
