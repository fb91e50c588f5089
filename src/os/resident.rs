//! Gives back the pages of this program's file that a start has brought into memory.

use std::thread;
use std::time::Duration;

/// A start is over once its first probes, samples and pruning, which come after a second, have been done.
pub const START_TAKES: Duration = Duration::from_millis(1_500);

/// Has another thread call [`release_start_up_code`] once the start is over.
pub fn release_start_up_code_later() {
    // Without a thread, the pages only stay.
    let _ = thread::Builder::new().spawn(|| {
        thread::sleep(START_TAKES);
        release_start_up_code();
    });
}

/// Unmaps our code and constants.
///
/// Most of what a start runs is never run again, and Linux is slow to evict code that is mapped. What is needed
/// again comes back from the page cache.
pub fn release_start_up_code() {
    // A debugger's breakpoints would go with the pages.
    if !cfg!(debug_assertions) {
        unmap_read_only_pages();
    }
}

#[cfg(target_os = "linux")]
fn unmap_read_only_pages() {
    // The linker puts these at the start of the file's pages, and at the end of its code.
    unsafe extern "C" {
        static __executable_start: u8;
        static etext: u8;
    }

    let start = &raw const __executable_start;
    let length = (&raw const etext).addr() - start.addr();

    // SAFETY: nothing writes to these pages, so each is read in again from the file just as it was.
    unsafe { libc::madvise(start.cast_mut().cast(), length, libc::MADV_DONTNEED) };
}

#[cfg(not(target_os = "linux"))]
fn unmap_read_only_pages() {}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;

    #[test]
    fn the_program_goes_on_with_its_constants_and_its_statics() {
        static WORDS: [&str; 2] = ["still", "here"];

        unmap_read_only_pages();

        assert_eq!(std::hint::black_box(&WORDS).join(" "), "still here");
    }
}
