//! Shares work among the processor's cores.

use std::num::NonZero;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use crate::model::limits;

/// Returns the results of two pieces of work.
pub fn in_parallel<A: Send, B>(first: impl Fn() -> A + Sync, second: impl FnOnce() -> B) -> (A, B) {
    thread::scope(|scope| {
        let helper = thread::Builder::new().spawn_scoped(scope, &first);
        let of_second = second();

        // The work of a thread that cannot be started falls to this one.
        let of_first = helper.ok().and_then(|helper| helper.join().ok());

        (of_first.unwrap_or_else(&first), of_second)
    })
}

/// Returns the result of `work` for each item, in the items' order.
pub fn map_in_parallel<T: Sync, R: Send + Sync>(
    items: &[T],
    work: impl Fn(&T) -> R + Sync,
) -> Vec<R> {
    let results: Vec<OnceLock<R>> = items.iter().map(|_| OnceLock::new()).collect();
    let next = AtomicUsize::new(0);

    let work_until_done = || {
        loop {
            let place = next.fetch_add(1, Ordering::Relaxed);
            let Some(item) = items.get(place) else {
                return;
            };

            results[place].get_or_init(|| work(item));
        }
    };

    let cores = thread::available_parallelism().map_or(1, NonZero::get);
    let threads = cores.min(limits::USAGE_THREADS).min(items.len());

    thread::scope(|scope| {
        for _ in 1..threads {
            // The share of a thread that cannot be started falls to the others.
            let _ = thread::Builder::new().spawn_scoped(scope, work_until_done);
        }

        work_until_done();
    });

    results
        .into_iter()
        .filter_map(OnceLock::into_inner)
        .collect()
}
