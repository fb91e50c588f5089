//! The latest output of one writer, as raw bytes, with a count of the lines that have fallen out.

use std::collections::VecDeque;

use crate::model::Time;

/// A ring of many small writes is bounded by their number too.
const MOST_CHUNKS: usize = 8_192;
/// An unfinished line may grow to this many capacities before it is cut, so that not every write moves it.
const UNFINISHED_SLACK: usize = 2;
/// A write takes the spare buffer only if it fills more than one part in this many, so small writes pin no large buffer.
const SPARE_SHARE: usize = 4;

pub struct Ring {
    capacity: usize,
    chunks: VecDeque<Chunk>,
    /// The size of all the chunks together.
    bytes: usize,
    /// The last line, while it has no newline.
    unfinished: Option<Chunk>,
    dropped_lines: u64,
    /// The order of the last chunk that lost anything.
    last_loss: Option<u64>,
    /// The buffer of the last chunk that was dropped. A flood reuses it, and so touches no fresh memory.
    spare: Vec<u8>,
}

/// A line as it was written, not yet masked.
pub struct RawLine<'a> {
    pub bytes: &'a [u8],
    /// The place of its write among all the writes to an agent's rings.
    pub order: u64,
    pub at: Time,
    /// Its start was dropped.
    pub is_cut: bool,
    /// Its end has not come yet.
    pub is_unfinished: bool,
    /// How many lines were dropped before it. Only the oldest line says so.
    pub dropped: u64,
}

impl Ring {
    /// Makes a ring that keeps the last `capacity` bytes, and one at the least.
    pub fn new(capacity: usize) -> Self {
        Self {
            capacity: capacity.max(1),
            chunks: VecDeque::new(),
            bytes: 0,
            unfinished: None,
            dropped_lines: 0,
            last_loss: None,
            spare: Vec::new(),
        }
    }

    pub fn capacity(&self) -> usize {
        self.capacity
    }

    /// Returns the size of its whole lines.
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// Returns the order of its newest whole line, if it has any.
    pub fn newest_order(&self) -> Option<u64> {
        self.chunks.back().map(|chunk| chunk.order)
    }

    pub fn has_unfinished_line(&self) -> bool {
        self.unfinished.is_some()
    }

    /// Adds the bytes of one write, whose place among all writes is `order`.
    pub fn push(&mut self, bytes: &[u8], order: u64, at: Time) {
        let end_of_lines = memchr::memrchr(b'\n', bytes).map_or(0, |newline| newline + 1);
        let (whole_lines, rest) = bytes.split_at(end_of_lines);

        if !whole_lines.is_empty() {
            self.push_whole_lines(whole_lines, order, at);
        }
        if !rest.is_empty() {
            self.push_unfinished(rest, order, at);
        }
    }

    /// Gives back the memory that was kept for more writes.
    pub fn release_spare(&mut self) {
        self.spare = Vec::new();
    }

    /// Cuts it down to exactly its capacity. Writes leave this to the reader, which comes far less often.
    pub fn trim(&mut self) {
        if let Some(line) = &mut self.unfinished {
            line.keep_last(self.capacity);
        }

        let excess = self.bytes.saturating_sub(self.capacity);
        if excess > 0 {
            self.trim_oldest_chunk(excess);
        }
    }

    /// Returns its lines from the last to the first. After a cursor, only the whole lines written since.
    pub fn newest_first(&self, after: Option<u64>) -> impl Iterator<Item = RawLine<'_>> {
        let unfinished = match after {
            Some(_) => None,
            None => self.unfinished.as_ref(),
        };

        unfinished
            .into_iter()
            .chain(self.chunks.iter().rev())
            .take_while(move |chunk| is_after(chunk.order, after))
            .flat_map(move |chunk| chunk.newest_first(self.dropped_before(chunk, after)))
    }

    /// Returns the dropped lines to report before `chunk`: none unless it is the oldest, and the reader missed a loss.
    fn dropped_before(&self, chunk: &Chunk, after: Option<u64>) -> u64 {
        let oldest = self.chunks.front();
        let is_oldest = oldest.is_some_and(|oldest| std::ptr::eq(oldest, chunk));
        let has_missed_loss = self.last_loss.is_some_and(|loss| is_after(loss, after));

        if is_oldest && has_missed_loss {
            self.dropped_lines
        } else {
            0
        }
    }

    fn push_whole_lines(&mut self, lines: &[u8], order: u64, at: Time) {
        let mut chunk = self.take_unfinished(order, at);

        if lines.len() > self.spare.capacity() / SPARE_SHARE {
            self.spare.clear();
            self.spare.append(&mut chunk.bytes);
            chunk.bytes = std::mem::take(&mut self.spare);
        }
        chunk.bytes.extend_from_slice(lines);

        self.bytes += chunk.bytes.len();
        self.chunks.push_back(chunk);
        self.drop_old_chunks();
    }

    fn push_unfinished(&mut self, bytes: &[u8], order: u64, at: Time) {
        let mut line = self.take_unfinished(order, at);
        line.bytes.extend_from_slice(bytes);

        if line.bytes.len() > self.capacity.saturating_mul(UNFINISHED_SLACK) {
            line.keep_last(self.capacity);
        }

        self.unfinished = Some(line);
    }

    /// Returns the chunk that a write goes into. A line that had begun keeps the time of its start.
    fn take_unfinished(&mut self, order: u64, at: Time) -> Chunk {
        match self.unfinished.take() {
            Some(line) => Chunk { order, ..line },
            None => Chunk::empty(order, at),
        }
    }

    /// Drops the chunks that lie wholly outside the capacity, or are too many.
    fn drop_old_chunks(&mut self) {
        loop {
            let are_too_many = self.chunks.len() > MOST_CHUNKS;
            let must_go = |oldest: &mut Chunk| {
                are_too_many || self.bytes - oldest.bytes.len() >= self.capacity
            };
            let Some(oldest) = self.chunks.pop_front_if(must_go) else {
                return;
            };

            self.bytes -= oldest.bytes.len();
            self.dropped_lines += count_lines(&oldest.bytes);
            self.last_loss = Some(oldest.order);
            self.spare = oldest.bytes;
        }
    }

    /// Drops at least `excess` bytes from the oldest chunk, up to the start of a line.
    fn trim_oldest_chunk(&mut self, excess: usize) {
        let is_only_chunk = self.chunks.len() == 1;
        let Some(oldest) = self.chunks.front_mut() else {
            return;
        };

        let next_line = memchr::memchr(b'\n', &oldest.bytes[excess - 1..]).map(|end| excess + end);
        let dropped_bytes = match next_line {
            Some(start) if start < oldest.bytes.len() || !is_only_chunk => {
                oldest.is_cut = false;
                start
            }
            // A single line longer than the ring keeps its end.
            Some(_) | None => {
                oldest.is_cut = true;
                excess
            }
        };

        self.bytes -= dropped_bytes;
        self.dropped_lines += count_lines(&oldest.bytes[..dropped_bytes]);
        self.last_loss = Some(oldest.order);

        oldest.bytes.drain(..dropped_bytes);
        if oldest.bytes.is_empty() {
            self.chunks.pop_front();
        }
    }
}

/// The whole lines that one write completed, or one unfinished line.
struct Chunk {
    order: u64,
    at: Time,
    bytes: Vec<u8>,
    /// The start of its first line was dropped.
    is_cut: bool,
}

impl Chunk {
    fn empty(order: u64, at: Time) -> Self {
        Self {
            order,
            at,
            bytes: Vec::new(),
            is_cut: false,
        }
    }

    fn keep_last(&mut self, count: usize) {
        if self.bytes.len() > count {
            self.bytes.drain(..self.bytes.len() - count);
            self.is_cut = true;
        }
    }

    /// Returns its lines from the last to the first, which reports the `dropped` lines before it.
    fn newest_first(&self, dropped: u64) -> impl Iterator<Item = RawLine<'_>> {
        let is_unfinished = !self.bytes.ends_with(b"\n");
        let body = self.bytes.strip_suffix(b"\n").unwrap_or(&self.bytes);

        body.rsplit(|byte| *byte == b'\n').map(move |bytes| {
            let is_first = bytes.as_ptr() == body.as_ptr();

            RawLine {
                bytes,
                order: self.order,
                at: self.at,
                is_cut: is_first && self.is_cut,
                is_unfinished,
                dropped: if is_first { dropped } else { 0 },
            }
        })
    }
}

/// Whether a write came after the reader's cursor. With no cursor, every write did.
fn is_after(order: u64, cursor: Option<u64>) -> bool {
    cursor.is_none_or(|cursor| order > cursor)
}

fn count_lines(bytes: &[u8]) -> u64 {
    memchr::memchr_iter(b'\n', bytes).count() as u64
}
