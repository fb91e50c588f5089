//! The bytes of a log, which can be read any number of times.

use std::fs::File;
use std::io::{self, ErrorKind, Read, Seek, SeekFrom};
use std::ops::Range;

use crate::model::{limits, words};
use crate::os;

/// A piped log that is longer than this is kept in a file with no name.
const KEPT_IN_MEMORY: usize = 8 << 20;

trait Seekable: Read + Seek + Send {}

impl<T: Read + Seek + Send> Seekable for T {}

/// A log as long as it was when it was opened, so that each pass ends at the same place.
pub struct LogBytes {
    source: Box<dyn Seekable>,
    whole: Range<u64>,
    unread: u64,
}

impl LogBytes {
    /// Takes a regular file.
    pub fn of_file(file: File) -> io::Result<Self> {
        // A log that was truncated under its writer begins with a hole.
        let whole = os::end_of_hole(&file, 0)..file.metadata()?.len();

        Ok(Self::new(file, whole))
    }

    /// Reads a stream to its end, and keeps it.
    pub fn of_stream(stream: impl Read) -> io::Result<Self> {
        let mut kept = tempfile::spooled_tempfile(KEPT_IN_MEMORY);

        let length = io::copy(&mut stream.take(limits::PIPED_LOG + 1), &mut kept);
        let length = length.map_err(|error| {
            let what = format!("{error}, as it was being kept in TMPDIR; name a file instead");

            io::Error::new(error.kind(), what)
        })?;

        if length > limits::PIPED_LOG {
            let most = words::size(limits::PIPED_LOG);
            let what = format!("it is longer than {most}; name a file instead");

            return Err(io::Error::new(ErrorKind::FileTooLarge, what));
        }

        Ok(Self::new(kept, 0..length))
    }

    fn new(source: impl Seekable + 'static, whole: Range<u64>) -> Self {
        Self {
            source: Box::new(source),
            whole,
            unread: 0,
        }
    }

    /// Begins a pass.
    pub fn rewind(&mut self) -> io::Result<()> {
        self.source.seek(SeekFrom::Start(self.whole.start))?;
        self.unread = self.whole.end.saturating_sub(self.whole.start);

        Ok(())
    }
}

impl Read for LogBytes {
    /// Reads the next bytes of this pass.
    fn read(&mut self, block: &mut [u8]) -> io::Result<usize> {
        let count = (&mut self.source).take(self.unread).read(block)?;
        self.unread -= count as u64;

        Ok(count)
    }
}
