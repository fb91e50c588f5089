//! An agent's stderr: a bounded ring of raw bytes for each writer. Lines are masked when they are read, so a
//! flood costs a copy and nothing more, and a secret that was split over reads is whole again by then.

use std::collections::{BTreeMap, VecDeque};

use crate::model::{RunId, TailLine, Time};
use crate::text::{Masker, Missing};

/// A ring of many small writes is bounded by their number too.
const MOST_CHUNKS: usize = 8_192;
const MOST_CLOSED_RINGS: usize = 64;

pub type RingId = u64;

/// Whole lines that came in one read.
struct Chunk {
    order: u64,
    at: Time,
    bytes: Vec<u8>,
    /// The start of its first line was dropped.
    is_cut: bool,
}

#[derive(Default)]
struct Ring {
    source: String,
    run: Option<RunId>,
    capacity: usize,
    chunks: VecDeque<Chunk>,
    bytes: usize,
    unfinished: Option<Chunk>,
    /// Lines dropped in all, and the order of the last chunk that lost any.
    dropped: (u64, u64),
    is_closed: bool,
    /// The buffer of the last chunk that was dropped. A flood reuses it, and so touches no fresh memory.
    spare: Vec<u8>,
}

#[derive(Default)]
pub struct Tails {
    rings: BTreeMap<RingId, Ring>,
    /// Rises with every write.
    order: u64,
}

fn count_lines(bytes: &[u8]) -> u64 {
    memchr::memchr_iter(b'\n', bytes).count() as u64
}

impl Ring {
    fn push(&mut self, bytes: &[u8], order: u64, at: Time) {
        let (whole, rest) = bytes.split_at(memchr::memrchr(b'\n', bytes).map_or(0, |end| end + 1));
        let fresh = || Chunk {
            order,
            at,
            bytes: Vec::new(),
            is_cut: false,
        };
        if !whole.is_empty() {
            let mut chunk = Chunk {
                order,
                ..self.unfinished.take().unwrap_or_else(fresh)
            };
            if whole.len() > self.spare.capacity() / 4 {
                self.spare.clear();
                self.spare.append(&mut chunk.bytes);
                chunk.bytes = std::mem::take(&mut self.spare);
            }
            chunk.bytes.extend_from_slice(whole);
            self.bytes += chunk.bytes.len();
            self.chunks.push_back(chunk);
            self.drop_chunks();
        }
        if !rest.is_empty() {
            let line = self.unfinished.get_or_insert_with(fresh);
            line.order = order;
            line.bytes.extend_from_slice(rest);
            if line.bytes.len() > self.capacity.saturating_mul(2) {
                line.cut_to(self.capacity);
            }
        }
    }

    /// Drops chunks that lie wholly outside the capacity. The exact cut waits for a reader.
    fn drop_chunks(&mut self) {
        while let Some(old) = self.chunks.front() {
            if self.bytes - old.bytes.len() < self.capacity && self.chunks.len() <= MOST_CHUNKS {
                break;
            }
            self.bytes -= old.bytes.len();
            self.dropped = (self.dropped.0 + count_lines(&old.bytes), old.order);
            self.spare = self
                .chunks
                .pop_front()
                .map(|old| old.bytes)
                .unwrap_or_default();
        }
    }

    fn trim(&mut self) {
        if let Some(line) = &mut self.unfinished {
            line.cut_to(self.capacity);
        }
        let excess = self.bytes.saturating_sub(self.capacity);
        let is_only = self.chunks.len() == 1;
        let Some(first) = self.chunks.front_mut().filter(|_| excess > 0) else {
            return;
        };
        let line_start = memchr::memchr(b'\n', &first.bytes[excess - 1..]).map(|end| excess + end);
        // A single line longer than the ring keeps its end.
        let start = line_start.filter(|start| *start < first.bytes.len() || !is_only);
        let dropped = first.bytes.drain(..start.unwrap_or(excess));
        self.dropped = (
            self.dropped.0 + count_lines(dropped.as_slice()),
            first.order,
        );
        self.bytes -= dropped.len();
        drop(dropped);
        first.is_cut = start.is_none();
        self.chunks.pop_front_if(|first| first.bytes.is_empty());
    }

    /// Its lines from the last to the first, each with its order, not yet masked.
    fn backwards(&self, after: Option<u64>) -> impl Iterator<Item = RawLine<'_>> {
        let unfinished = self.unfinished.iter().filter(move |_| after.is_none());
        let chunks = unfinished
            .chain(self.chunks.iter().rev())
            .take_while(move |chunk| Some(chunk.order) > after);
        let has_lost = Some(self.dropped.1) > after;
        let oldest = self.chunks.front().filter(move |_| has_lost);
        chunks.flat_map(move |chunk| {
            let is_whole = chunk.bytes.ends_with(b"\n");
            let body = &chunk.bytes[..chunk.bytes.len() - usize::from(is_whole)];
            body.rsplit(|byte| *byte == b'\n').map(move |bytes| {
                let is_first = bytes.as_ptr() == body.as_ptr();
                let dropped = if is_first && oldest.is_some_and(|it| std::ptr::eq(it, chunk)) {
                    self.dropped.0
                } else {
                    0
                };
                RawLine {
                    ring: self,
                    chunk,
                    bytes,
                    is_cut: is_first && chunk.is_cut,
                    is_whole,
                    dropped,
                }
            })
        })
    }
}

impl Chunk {
    fn cut_to(&mut self, bytes: usize) {
        if self.bytes.len() > bytes {
            self.bytes.drain(..self.bytes.len() - bytes);
            self.is_cut = true;
        }
    }
}

struct RawLine<'a> {
    ring: &'a Ring,
    chunk: &'a Chunk,
    bytes: &'a [u8],
    is_cut: bool,
    is_whole: bool,
    dropped: u64,
}

impl Tails {
    pub fn open(&mut self, source: &str, run: Option<RunId>, capacity: usize) -> RingId {
        self.order += 1;
        self.rings.insert(
            self.order,
            Ring {
                source: source.into(),
                run,
                capacity: capacity.max(1),
                ..Ring::default()
            },
        );
        self.order
    }

    pub fn push(&mut self, ring: RingId, bytes: &[u8], at: Time) {
        self.order += 1;
        if let Some(ring) = self.rings.get_mut(&ring) {
            ring.push(bytes, self.order, at);
        }
    }

    /// Adds lines from a writer that has no process here.
    pub fn push_lines(&mut self, source: &str, text: &str, capacity: usize, at: Time) {
        let latest = self
            .rings
            .last_key_value()
            .filter(|(_, ring)| ring.is_closed && ring.source == source && ring.run.is_none());
        let ring = latest
            .map(|(id, _)| *id)
            .unwrap_or_else(|| self.open(source, None, capacity));
        self.push(ring, text.as_bytes(), at);
        self.close(ring, at);
    }

    /// Its writer has gone. Closed rings are kept while they fit in one capacity together.
    pub fn close(&mut self, id: RingId, at: Time) {
        if self
            .rings
            .get(&id)
            .is_some_and(|ring| ring.unfinished.is_some())
        {
            self.push(id, b"\n", at);
        }
        let Some(ring) = self.rings.get_mut(&id) else {
            return;
        };
        (ring.is_closed, ring.spare) = (true, Vec::new());
        let capacity = ring.capacity;
        self.rings
            .retain(|_, ring| !ring.is_closed || !ring.chunks.is_empty());
        let closed = self.rings.iter().filter(|(_, ring)| ring.is_closed);
        let mut closed: Vec<_> = closed
            .map(|(id, ring)| (ring.chunks.back().map(|last| last.order), *id, ring.bytes))
            .collect();
        closed.sort_unstable();
        let mut newer = 0;
        for (place, (_, id, bytes)) in closed.into_iter().rev().enumerate() {
            // The latest run's stdout must not push out its stderr.
            if place >= MOST_CLOSED_RINGS || (newer >= capacity && place >= 2) {
                self.rings.remove(&id);
            }
            newer += bytes;
        }
    }

    pub fn cursor(&self) -> u64 {
        self.order
    }

    pub fn has_run(&self, run: RunId) -> bool {
        self.rings
            .values()
            .any(|ring| ring.run == Some(run) && !ring.is_closed)
    }

    /// The last `count` lines of the agent or of one run. After a cursor, only whole lines.
    pub fn lines(
        &mut self,
        run: Option<RunId>,
        after: Option<u64>,
        count: usize,
        masker: &Masker,
    ) -> Vec<TailLine> {
        self.read(
            |_, ring| run.is_none() || ring.run == run,
            after,
            count,
            masker,
        )
    }

    pub fn lines_of(&mut self, ring: RingId, count: usize, masker: &Masker) -> Vec<TailLine> {
        self.read(|id, _| id == ring, None, count, masker)
    }

    fn read(
        &mut self,
        wanted: impl Fn(RingId, &Ring) -> bool,
        after: Option<u64>,
        count: usize,
        masker: &Masker,
    ) -> Vec<TailLine> {
        self.rings.values_mut().for_each(Ring::trim);
        let rings = self.rings.iter().filter(|(id, ring)| wanted(**id, ring));
        let mut lines: Vec<RawLine<'_>> = rings
            .flat_map(|(_, ring)| ring.backwards(after).take(count))
            .collect();
        lines.sort_by_key(|line| std::cmp::Reverse(line.chunk.order));
        let masked = |line: &RawLine<'_>| TailLine {
            at: line.chunk.at,
            source: line.ring.source.clone(),
            text: masker.tail_line(
                line.bytes,
                Missing {
                    start: line.is_cut,
                    end: !line.is_whole,
                },
            ),
            dropped: line.dropped,
        };
        lines.iter().take(count).rev().map(masked).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn filled(capacity: usize, bytes: &[u8], piece: usize) -> Vec<TailLine> {
        let (mut tails, mut masker) = (Tails::default(), Masker::default());
        masker.learn(["hunter2-secret"]);
        let ring = tails.open("", None, capacity);
        for piece in bytes.chunks(piece) {
            tails.push(ring, piece, Time::default());
        }
        tails.lines(None, None, usize::MAX, &masker)
    }

    #[test]
    fn what_falls_out_is_counted() {
        let text: String = (0..100)
            .map(|number| format!("line {number:04}\n"))
            .collect();
        for piece in [1, 7, 10, 64, 5000] {
            let lines = filled(35, text.as_bytes(), piece);
            assert_eq!(
                lines.iter().map(|line| &*line.text).collect::<Vec<_>>(),
                ["line 0097", "line 0098", "line 0099"]
            );
            assert_eq!(lines[0].dropped, 97);
        }
    }

    #[test]
    fn no_read_or_edge_exposes_a_secret() {
        for text in [
            "a hunter2-secret b hunter2-secret c",
            "a hunter2-secret b hunter2-secret c\n",
        ] {
            for (capacity, piece) in
                (1..40).flat_map(|capacity| (1..9).map(move |piece| (capacity, piece)))
            {
                let shown: String = filled(capacity, text.as_bytes(), piece)
                    .into_iter()
                    .map(|line| line.text)
                    .collect();
                assert!(
                    !shown.contains("hunt") && !shown.contains("cret"),
                    "{shown}"
                );
            }
        }
    }

    #[test]
    fn writers_interleave_in_the_order_written() {
        let (mut tails, at) = (Tails::default(), Time::default());
        let [scan, run] = [("scan", None), ("", Some(RunId::new(1)))]
            .map(|(source, run)| tails.open(source, run, 100));
        for (ring, text) in [
            (scan, "a\nb\n"),
            (run, "c\n"),
            (scan, "d\n"),
            (run, "unfinished"),
        ] {
            tails.push(ring, text.as_bytes(), at);
        }
        let mut texts = |run, after| {
            tails
                .lines(run, after, 9, &Masker::default())
                .into_iter()
                .map(|line| line.text)
                .collect::<Vec<_>>()
        };
        assert_eq!(texts(None, None), ["a", "b", "c", "d", "unfinished"]);
        assert_eq!(
            texts(Some(crate::model::RunId::new(1)), None),
            ["c", "unfinished"]
        );
        assert_eq!(texts(None, Some(3)), ["c", "d"]);
    }
}
