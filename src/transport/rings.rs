//! An agent's stderr: a bounded ring of raw bytes for each writer. Lines are masked when they are read, so a
//! flood costs a copy and nothing more, and a secret that was split over reads is whole again by then.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::ring::{RawLine, Ring};
use crate::model::{RunId, TailLine, Time};
use crate::text::{Masker, Missing};

const MOST_CLOSED_RINGS: usize = 64;
/// This many closed rings are kept whatever their size, so that the latest run's stdout never pushes out its stderr.
const FEWEST_CLOSED_RINGS: usize = 2;

/// Names one writer's ring. A later ring has a greater id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct RingId(u64);

/// The rings of one agent.
#[derive(Default)]
pub struct Rings {
    rings: BTreeMap<RingId, LabelledRing>,
    /// Rises with every write and every new ring.
    order: u64,
}

/// A ring, and who writes to it.
struct LabelledRing {
    ring: Ring,
    source: String,
    run: Option<RunId>,
    /// Its writer has gone.
    is_closed: bool,
}

/// A line, and the name of its writer.
struct LabelledLine<'a> {
    line: RawLine<'a>,
    source: &'a str,
}

impl Rings {
    /// Adds a ring that keeps the last `capacity` bytes of one writer.
    pub fn open(&mut self, source: &str, run: Option<RunId>, capacity: usize) -> RingId {
        self.order += 1;
        let id = RingId(self.order);

        let labelled = LabelledRing {
            ring: Ring::new(capacity),
            source: source.into(),
            run,
            is_closed: false,
        };
        self.rings.insert(id, labelled);

        id
    }

    /// Adds the bytes of one write.
    pub fn push(&mut self, id: RingId, bytes: &[u8], at: Time) {
        self.order += 1;

        if let Some(labelled) = self.rings.get_mut(&id) {
            labelled.ring.push(bytes, self.order, at);
        }
    }

    /// Adds lines from a writer that has no process here. Such lines share a ring while they come in a row.
    pub fn push_lines(&mut self, source: &str, text: &str, capacity: usize, at: Time) {
        let id = match self.rings.last_key_value() {
            Some((id, last)) if last.is_closed && last.source == source && last.run.is_none() => {
                *id
            }
            Some(_) | None => self.open(source, None, capacity),
        };

        self.push(id, text.as_bytes(), at);
        self.close(id, at);
    }

    /// Ends the last line of a ring whose writer has gone, and drops older closed rings to make room for it.
    pub fn close(&mut self, id: RingId, at: Time) {
        let Some(labelled) = self.rings.get_mut(&id) else {
            return;
        };

        if labelled.ring.has_unfinished_line() {
            self.order += 1;
            labelled.ring.push(b"\n", self.order, at);
        }
        labelled.ring.release_spare();
        labelled.is_closed = true;

        let capacity = labelled.ring.capacity();
        let run = labelled.run;
        self.drop_closed_rings(capacity, run);
    }

    /// Returns the cursor after which only lines that are yet to be written will be read.
    pub fn cursor(&self) -> u64 {
        self.order
    }

    /// Whether this run still has a writer.
    pub fn has_run(&self, run: RunId) -> bool {
        self.rings
            .values()
            .any(|labelled| labelled.run == Some(run) && !labelled.is_closed)
    }

    /// Returns the last `count` lines of the agent, or of one run. After a cursor, only whole lines.
    pub fn lines(
        &mut self,
        run: Option<RunId>,
        after: Option<u64>,
        count: usize,
        masker: &Masker,
    ) -> Vec<TailLine> {
        self.trim();

        let rings = self.rings.values();
        let wanted = rings.filter(|labelled| run.is_none() || labelled.run == run);
        last_lines(wanted, after, count, masker)
    }

    /// Returns the last `count` lines of one ring.
    pub fn lines_of(&mut self, id: RingId, count: usize, masker: &Masker) -> Vec<TailLine> {
        self.trim();

        last_lines(self.rings.get(&id), None, count, masker)
    }

    fn trim(&mut self) {
        for labelled in self.rings.values_mut() {
            labelled.ring.trim();
        }
    }

    /// Keeps the newest closed rings while they fit in `capacity` together, and none that is empty.
    ///
    /// Runs' rings only crowd out each other, as do those of no `run`. So the output of an agent's commands
    /// never pushes out what its own process said of a failure.
    fn drop_closed_rings(&mut self, capacity: usize, run: Option<RunId>) {
        struct ClosedRing {
            id: RingId,
            newest_order: u64,
            bytes: usize,
        }

        let mut closed = Vec::new();
        self.rings.retain(|id, labelled| {
            if !labelled.is_closed || labelled.run.is_some() != run.is_some() {
                return true;
            }
            let Some(newest_order) = labelled.ring.newest_order() else {
                return false;
            };

            closed.push(ClosedRing {
                id: *id,
                newest_order,
                bytes: labelled.ring.bytes(),
            });
            true
        });
        closed.sort_unstable_by_key(|ring| Reverse(ring.newest_order));

        let mut newer_bytes = 0;
        for (newer_rings, ring) in closed.into_iter().enumerate() {
            let is_crowded_out = newer_bytes >= capacity && newer_rings >= FEWEST_CLOSED_RINGS;
            if is_crowded_out || newer_rings >= MOST_CLOSED_RINGS {
                self.rings.remove(&ring.id);
            }

            newer_bytes += ring.bytes;
        }
    }
}

/// Returns the last `count` lines of these rings together, masked and in the order written.
fn last_lines<'a>(
    rings: impl IntoIterator<Item = &'a LabelledRing>,
    after: Option<u64>,
    count: usize,
    masker: &Masker,
) -> Vec<TailLine> {
    let mut newest_first = Vec::new();
    for labelled in rings {
        let source = labelled.source.as_str();
        let lines = labelled.ring.newest_first(after).take(count);

        newest_first.extend(lines.map(|line| LabelledLine { line, source }));
    }

    // The sort is stable, so the lines of one write keep their order.
    newest_first.sort_by_key(|labelled| Reverse(labelled.line.order));
    newest_first.truncate(count);

    let oldest_first = newest_first.into_iter().rev();
    oldest_first.map(|line| masked(line, masker)).collect()
}

fn masked(labelled: LabelledLine<'_>, masker: &Masker) -> TailLine {
    let LabelledLine { line, source } = labelled;
    let missing = Missing {
        start: line.is_cut,
        end: line.is_unfinished,
    };

    TailLine {
        at: line.at,
        source: source.to_owned(),
        text: masker.tail_line(line.bytes, missing),
        dropped: line.dropped,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Returns what a ring of `capacity` shows after `text` has been written to it in pieces.
    fn shown(capacity: usize, text: &str, write_size: usize) -> Vec<TailLine> {
        let mut masker = Masker::default();
        masker.learn(["hunter2-secret"]);

        let mut tails = Rings::default();
        let ring = tails.open("", None, capacity);
        for piece in text.as_bytes().chunks(write_size) {
            tails.push(ring, piece, Time::default());
        }

        tails.lines(None, None, usize::MAX, &masker)
    }

    fn texts(lines: &[TailLine]) -> Vec<&str> {
        lines.iter().map(|line| line.text.as_str()).collect()
    }

    #[test]
    fn what_falls_out_is_counted() {
        let text: String = (0..100)
            .map(|number| format!("line {number:04}\n"))
            .collect();

        for write_size in [1, 7, 10, 64, 5000] {
            let lines = shown(35, &text, write_size);

            assert_eq!(texts(&lines), ["line 0097", "line 0098", "line 0099"]);
            assert_eq!(lines[0].dropped, 97);
        }
    }

    #[test]
    fn no_read_or_edge_exposes_a_secret() {
        let unfinished = "a hunter2-secret b hunter2-secret c";
        let whole = format!("{unfinished}\n");

        for text in [unfinished, &whole] {
            for capacity in 1..40 {
                for write_size in 1..9 {
                    let shown = texts(&shown(capacity, text, write_size)).concat();

                    assert!(!shown.contains("hunt"), "{shown}");
                    assert!(!shown.contains("cret"), "{shown}");
                }
            }
        }
    }

    #[test]
    fn writers_interleave_in_the_order_written() {
        let at = Time::default();
        let masker = Masker::default();
        let run_id = RunId::new(1);
        let mut tails = Rings::default();
        let scan = tails.open("scan", None, 100);
        let run = tails.open("", Some(run_id), 100);

        tails.push(scan, b"a\nb\n", at);
        let cursor = tails.cursor();
        tails.push(run, b"c\n", at);
        tails.push(scan, b"d\n", at);
        tails.push(run, b"unfinished", at);

        let of_agent = tails.lines(None, None, 9, &masker);
        assert_eq!(texts(&of_agent), ["a", "b", "c", "d", "unfinished"]);

        let of_run = tails.lines(Some(run_id), None, 9, &masker);
        assert_eq!(texts(&of_run), ["c", "unfinished"]);

        let after_cursor = tails.lines(None, Some(cursor), 9, &masker);
        assert_eq!(texts(&after_cursor), ["c", "d"]);
    }

    #[test]
    fn lines_of_no_run_never_push_out_a_runs_own() {
        let at = Time::default();
        let run = Some(RunId::new(1));
        let mut tails = Rings::default();

        let stderr = tails.open("", run, 7);
        tails.push(stderr, b"denied\n", at);
        for source in ["make", "ls", "cat"] {
            tails.push_lines(source, "a flood", 7, at);
        }
        tails.close(stderr, at);

        let of_run = tails.lines(run, None, 9, &Masker::default());
        assert_eq!(texts(&of_run), ["denied"]);
    }

    #[test]
    fn the_two_newest_closed_rings_outlast_the_capacity() {
        let at = Time::default();
        let mut tails = Rings::default();

        for source in ["older", "stderr", "stdout"] {
            tails.push_lines(source, source, 7, at);
        }

        let lines = tails.lines(None, None, 9, &Masker::default());
        assert_eq!(texts(&lines), ["stderr", "stdout"]);
    }
}
