//! A subscription's file. Its disk may hang, so each read is made away from the I/O thread.

use std::path::PathBuf;
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use tokio::task::spawn_blocking;
use tokio::time::{Instant, sleep, timeout, timeout_at};

use crate::model::Problem;
use crate::supervisor::filtered::HeldFrame;
use crate::transport::{ArrayFraming, FileRead, FollowedFile, Frame};

/// How often a file with nothing new is looked at again.
const POLL_INTERVAL: Duration = Duration::from_millis(150);

/// How long a disk may take before that is a fault. A dead network mount never answers.
const PATIENCE: Duration = Duration::from_secs(10);

/// Why a file is not followed. Its events would come again each time that it was rewritten.
const JSON_ARRAY: &str = "its file is one JSON array, and not one object to a line: \
                          name it under `documents` with jq = '.[]', or read it once with `dogwatch replay`";

pub struct FileFeed {
    arrays: ArrayFraming,
    /// It is kept here, so that a wait for it which is cancelled loses nothing.
    next_reading: BoxFuture<'static, FileReading>,
    /// When that reading is late, until that has been said.
    late_at: Option<Instant>,
    /// The place after the frames that have been given out.
    cursor: String,
    /// Why it cannot be read, while it cannot.
    fault: Option<Problem>,
}

/// One read, and the file for the next.
struct FileReading {
    file: FollowedFile,
    frames: Vec<HeldFrame>,
    cursor: String,
    result: Result<FileRead, Problem>,
}

impl FileFeed {
    /// Opens the file, and goes on from `cursor` if that still fits.
    pub async fn open(
        path: PathBuf,
        cursor: Option<String>,
        max_frame: usize,
        arrays: ArrayFraming,
    ) -> Result<Self, Problem> {
        let shown = path.display().to_string();
        let open = move || {
            let file = FollowedFile::open(&path, cursor.as_deref(), max_frame)?;

            Ok::<_, std::io::Error>((file.cursor(), file))
        };

        let (cursor, file) = match timeout(PATIENCE, elsewhere(open)).await {
            Ok(Ok(opened)) => opened,
            Ok(Err(error)) => return Err(Problem::new(format!("{shown}: {error}"))),
            Err(_late) => return Err(too_slow().within(shown)),
        };

        Ok(Self {
            arrays,
            next_reading: read_after(Duration::ZERO, file, arrays).boxed(),
            late_at: None,
            cursor,
            fault: None,
        })
    }

    pub fn cursor(&self) -> &str {
        &self.cursor
    }

    pub fn fault(&self) -> Option<&Problem> {
        self.fault.as_ref()
    }

    /// Gives the next frames to `receive`, after a rest if the last read found none.
    pub async fn read(&mut self, receive: &mut impl FnMut(Frame<'_>)) {
        let late_at = *self
            .late_at
            .get_or_insert_with(|| Instant::now() + PATIENCE);
        let reading = timeout_at(late_at, &mut self.next_reading).await;
        self.late_at = None;

        let Ok(reading) = reading else {
            self.fault = Some(too_slow().within("its file"));
            return;
        };

        for frame in &reading.frames {
            receive(frame.as_frame());
        }

        let rest = match reading.result {
            Ok(FileRead::Advanced) => Duration::ZERO,
            Ok(FileRead::CaughtUp) | Err(_) => POLL_INTERVAL,
        };

        self.cursor = reading.cursor;
        self.fault = reading.result.err();
        self.next_reading = read_after(rest, reading.file, self.arrays).boxed();
    }
}

async fn read_after(rest: Duration, file: FollowedFile, arrays: ArrayFraming) -> FileReading {
    if !rest.is_zero() {
        sleep(rest).await;
    }

    let first = elsewhere(move || read_once(file, Vec::new(), arrays)).await;
    if first.result.is_ok() {
        return first;
    }

    // Between a rotation's two steps the file is not there, and that is no fault.
    sleep(POLL_INTERVAL).await;
    elsewhere(move || read_once(first.file, first.frames, arrays)).await
}

/// Adds what is new in the file to `frames`. It blocks.
fn read_once(
    mut file: FollowedFile,
    mut frames: Vec<HeldFrame>,
    arrays: ArrayFraming,
) -> FileReading {
    let result = if file.is_json_array(arrays) {
        Err(Problem::new(JSON_ARRAY))
    } else {
        file.read(&mut |frame| frames.push(frame.into()))
            .map_err(|error| Problem::new(format!("its file: {error}")))
    };

    FileReading {
        cursor: file.cursor(),
        file,
        frames,
        result,
    }
}

async fn elsewhere<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    match spawn_blocking(work).await {
        Ok(result) => result,
        // It fails only as the supervisor ends.
        Err(_) => std::future::pending().await,
    }
}

fn too_slow() -> Problem {
    Problem::new(format!("it has not answered in {}s", PATIENCE.as_secs()))
}
