//! What a filter may use for one text. A longer text is allowed more.

use std::time::Duration;

const MIB: usize = 1 << 20;

/// The longest filter, in bytes.
pub const FILTER_BYTES: usize = 16 << 10;

/// The processor time for a short text.
pub const TIME: Duration = Duration::from_secs(1);

/// The same, for a filter that keeps passing its bounds. A sound one needs a thousandth of it.
pub const TIME_ON_PROBATION: Duration = Duration::from_millis(100);

/// How many values a filter may give.
pub const VALUES: usize = 100_000;

/// How much of a filter's error is kept.
pub const ERROR_BYTES: usize = 8 << 10;

/// The stack on which a filter runs.
pub const STACK_BYTES: usize = 64 * MIB;

/// Returns the processor time for a text: `base`, and a second for each MiB.
pub fn time(base: Duration, text_bytes: usize) -> Duration {
    base + Duration::from_secs_f64(text_bytes as f64 / MIB as f64)
}

/// Returns the bytes of memory for a text. Parsed, one of many small objects is 30 times its size.
pub fn memory(text_bytes: usize) -> u64 {
    (256 * MIB + 40 * text_bytes) as u64
}

/// Returns the bytes of JSON that a filter may give for a text.
pub fn output(text_bytes: usize) -> usize {
    8 * MIB + 2 * text_bytes
}
