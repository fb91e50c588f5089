//! The texts of a feed that are still growing, and what has been said since the last result.

use super::entries::{EntryNumber, FeedContent, FeedEntries, FeedEntry};
use super::text::FeedText;
use crate::model::{SpokenPiece, ThreadId, Time};
use crate::protocol::Voice;

#[derive(Default)]
pub struct Speech {
    /// At most one for each thread.
    growing: Vec<GrowingText>,
    /// The entries before this belong to turns that have had their results.
    turn_start: EntryNumber,
}

struct GrowingText {
    number: EntryNumber,
    thread: Option<ThreadId>,
    voice: Voice,
    pieces: Pieces,
}

/// Where a text's pieces come from.
#[derive(Clone, Copy, PartialEq)]
enum Pieces {
    /// Each is an event, and they are all that there will be of the text.
    Logged,
    /// They only come ahead of a whole message, which takes their place.
    Live,
}

impl Speech {
    /// Adds a piece that is an event of its own.
    pub fn add_logged_piece(
        &mut self,
        voice: Voice,
        piece: &str,
        thread: Option<&ThreadId>,
        at: Time,
        entries: &mut FeedEntries,
    ) {
        if self.extend(voice, piece, thread, entries) || piece.trim().is_empty() {
            return;
        }

        self.end_message(thread, entries);
        self.growing.push(GrowingText {
            number: entries.push(
                FeedContent::Text(FeedText::growing(voice, piece)),
                thread,
                at,
            ),
            thread: thread.cloned(),
            voice,
            pieces: Pieces::Logged,
        });
    }

    pub fn add_live_piece(&mut self, piece: SpokenPiece, at: Time, entries: &mut FeedEntries) {
        let thread = piece.thread.as_ref();

        if piece.starts_over
            && let Some(given_up) = self.take(thread, Pieces::Live)
        {
            replace(given_up, FeedText::message(""), entries);
        }

        if self.extend(Voice::Speech, &piece.text, thread, entries) || piece.text.trim().is_empty()
        {
            return;
        }

        let text = FeedText::growing(Voice::Speech, &piece.text);
        self.growing.push(GrowingText {
            number: entries.push(FeedContent::Text(text), thread, at),
            thread: piece.thread,
            voice: Voice::Speech,
            pieces: Pieces::Live,
        });
    }

    /// Adds a whole message, in the place of its pieces if it had any.
    pub fn add_message(
        &mut self,
        text: &str,
        thread: Option<&ThreadId>,
        at: Time,
        entries: &mut FeedEntries,
    ) {
        let is_repeat = self.is_repeat_of_pieces(text, thread, entries);
        let live = self.take(thread, Pieces::Live);
        self.end_message(thread, entries);

        match live.filter(|number| entries.get(*number).is_some()) {
            Some(number) => replace(number, FeedText::message(text), entries),
            None if is_repeat || text.trim().is_empty() => {}
            None => {
                entries.push(FeedContent::Text(FeedText::message(text)), thread, at);
            }
        }
    }

    /// Adds the answer that ends a turn, unless the turn has said it already.
    pub fn add_answer(
        &mut self,
        text: &str,
        thread: Option<&ThreadId>,
        at: Time,
        entries: &mut FeedEntries,
    ) {
        let is_repeat = entries
            .latest_first()
            .take_while(|entry| entry.number >= self.turn_start)
            .any(|entry| says(entry, text, thread));

        if !is_repeat {
            self.add_message(text, thread, at, entries);
        }
    }

    /// Whether a whole message only repeats the pieces before it.
    pub fn is_repeat_of_pieces(
        &self,
        text: &str,
        thread: Option<&ThreadId>,
        entries: &FeedEntries,
    ) -> bool {
        let growing = self.growing.iter();

        growing
            .filter_map(|it| entries.get(it.number))
            .any(|entry| says(entry, text, thread))
    }

    /// Records that a thread's next logged piece begins another text.
    pub fn end_message(&mut self, thread: Option<&ThreadId>, entries: &mut FeedEntries) {
        if let Some(number) = self.take(thread, Pieces::Logged) {
            finish(number, entries);
        }
    }

    /// The same, for every thread.
    pub fn end_messages(&mut self, entries: &mut FeedEntries) {
        let is_logged = |text: &mut GrowingText| text.pieces == Pieces::Logged;

        for text in self.growing.extract_if(.., is_logged) {
            finish(text.number, entries);
        }
    }

    /// Records that a turn is over. Live pieces stay as far as they got, which may be half of a secret.
    pub fn end_turn(&mut self, entries: &mut FeedEntries) {
        self.end_messages(entries);
        self.growing.clear();
        self.turn_start = entries.next_number();
    }

    pub fn forget_dropped(&mut self, entries: &FeedEntries) {
        self.growing
            .retain(|text| entries.get(text.number).is_some());
    }

    /// Adds a piece to the thread's text, and returns whether it has one in this voice.
    fn extend(
        &self,
        voice: Voice,
        piece: &str,
        thread: Option<&ThreadId>,
        entries: &mut FeedEntries,
    ) -> bool {
        let is_its_text =
            |text: &&GrowingText| text.thread.as_ref() == thread && text.voice == voice;
        let Some(growing) = self.growing.iter().find(is_its_text) else {
            return false;
        };

        edit_text(growing.number, entries, |text| text.push(piece));

        true
    }

    fn take(&mut self, thread: Option<&ThreadId>, pieces: Pieces) -> Option<EntryNumber> {
        let is_wanted =
            |text: &GrowingText| text.thread.as_ref() == thread && text.pieces == pieces;
        let place = self.growing.iter().position(is_wanted)?;

        Some(self.growing.remove(place).number)
    }
}

fn says(entry: &FeedEntry, message: &str, thread: Option<&ThreadId>) -> bool {
    let FeedContent::Text(text) = &entry.content else {
        return false;
    };

    entry.thread.as_ref() == thread && text.is_repeated_by(message)
}

fn finish(number: EntryNumber, entries: &mut FeedEntries) {
    edit_text(number, entries, FeedText::finish);
}

fn replace(number: EntryNumber, new: FeedText, entries: &mut FeedEntries) {
    edit_text(number, entries, |text| *text = new);
}

fn edit_text(number: EntryNumber, entries: &mut FeedEntries, change: impl FnOnce(&mut FeedText)) {
    entries.edit(number, |content| {
        if let FeedContent::Text(text) = content {
            change(text);
        }
    });
}
