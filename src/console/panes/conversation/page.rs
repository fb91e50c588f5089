//! A conversation laid out as one long page. An entry is laid out again only once it has changed.

use std::collections::{BTreeMap, BTreeSet};
use std::mem;
use std::ops::Range;

use super::rows::{self, Unfolding};
use crate::api::{Activity, ActivityKind, PauseEntry, Tone, View, contains};
use crate::console::selected;
use crate::console::widgets::row::Row;

const SECONDS_PER_HOUR: i64 = 3_600;

/// What an entry is known by, while others come and go before it.
pub type EntryId = u64;

#[derive(Default)]
pub struct ConversationPage {
    blocks: Vec<Block>,
}

/// One entry, and where it is on the page.
pub struct Block {
    pub id: EntryId,
    pub entry: Activity,
    /// Whether opening it would show more.
    pub has_more: bool,
    /// The place on the page of its first row.
    start: usize,
    rows: Vec<Row>,
    laid_out_for: BlockLook,
}

/// Everything beside its entry that a block's rows depend on.
#[derive(PartialEq)]
struct BlockLook {
    width: u16,
    unfolding: Unfolding,
    /// An entry's time becomes an age as it grows old.
    hour: i64,
}

impl Block {
    /// Returns the places of its rows on the page.
    pub fn span(&self) -> Range<usize> {
        self.start..self.start + self.rows.len()
    }

    /// Returns the place on the page of its first row that has this text, if its entry or its rows have it.
    pub fn find(&self, search: &str) -> Option<usize> {
        let row = self
            .rows
            .iter()
            .position(|row| contains(&row.text(), search));

        match row {
            Some(row) => Some(self.start + row),
            None if contains(&self.entry.text, search) || self.entry.has_in_parts(search) => {
                Some(self.start)
            }
            None => None,
        }
    }
}

impl ConversationPage {
    pub fn blocks(&self) -> &[Block] {
        &self.blocks
    }

    /// Returns how many rows it has.
    pub fn length(&self) -> usize {
        self.blocks.last().map_or(0, |block| block.span().end)
    }

    /// Returns the place among the blocks of the first with this id or a later one.
    pub fn place_of(&self, id: EntryId) -> usize {
        self.blocks.partition_point(|block| block.id < id)
    }

    /// Returns the block that has this row, or else the one after it.
    pub fn block_at(&self, row: usize) -> Option<&Block> {
        let place = self.blocks.partition_point(|block| block.span().end <= row);

        self.blocks.get(place)
    }

    /// Returns the row at this place. Those between blocks are blank.
    pub fn row(&self, place: usize) -> Row {
        let block = self.block_at(place);
        let row = block.and_then(|block| block.rows.get(place.checked_sub(block.start)?));

        row.cloned().unwrap_or_default()
    }

    /// Lays out the selected agent's feed.
    pub fn lay_out(
        &mut self,
        view: &View,
        opened: &BTreeSet<EntryId>,
        search: Option<&str>,
        width: u16,
    ) {
        let before = mem::take(&mut self.blocks).into_iter();
        let mut before: BTreeMap<EntryId, Block> = before.map(|it| (it.id, it)).collect();

        for (place, entry) in (0..).zip(selected::feed(view)) {
            if is_on_card(entry, view) {
                continue;
            }

            let id = entry.number.unwrap_or(place);
            let look = BlockLook {
                width,
                unfolding: if opened.contains(&id)
                    || search.is_some_and(|it| entry.has_in_parts(it))
                {
                    Unfolding::Open
                } else {
                    Unfolding::Closed
                },
                hour: view.now.timestamp() / SECONDS_PER_HOUR,
            };

            let unchanged = before
                .remove(&id)
                .filter(|it| it.laid_out_for == look && it.entry == *entry);
            let mut block = unchanged.unwrap_or_else(|| new_block(id, entry, look, view));

            // A blank row sets each turn apart from the last.
            let is_new_turn = entry.kind == ActivityKind::Prompt && place > 0;
            block.start = self.length() + usize::from(is_new_turn);

            if !block.rows.is_empty() {
                self.blocks.push(block);
            }
        }
    }
}

fn new_block(id: EntryId, entry: &Activity, look: BlockLook, view: &View) -> Block {
    let laid_out = rows::of(entry, look.unfolding, view, look.width);

    Block {
        id,
        entry: entry.clone(),
        has_more: laid_out.has_more,
        start: 0,
        rows: laid_out.rows,
        laid_out_for: look,
    }
}

/// Whether an entry only tells of the pause that the card shows in full.
fn is_on_card(entry: &Activity, view: &View) -> bool {
    let is_its_pause = |pause: &PauseEntry| pause.is_open() && pause.opened_at == entry.at;

    entry.kind == ActivityKind::News
        && entry.tone == Tone::Ask
        && selected::pause(view).is_some_and(is_its_pause)
}
