//! Reads pinned files.

use std::io::{self, Read};
use std::path::Path;

use sha2::{Digest, Sha256};
use tracing::debug;

use crate::model::{PinnedFile, limits, words};
use crate::{os, text};

/// Of a pinned file, this much is kept for its diff. The hash covers all of it.
const KEPT_BYTES: usize = 256 << 10;
const READ_BYTES: usize = 64 << 10;

/// Returns the hash and the start of a pinned file, or `None` if it is not a regular file that can be read.
pub fn read(path: &Path) -> Option<PinnedFile> {
    hash_and_keep_start(path)
        .inspect_err(|error| debug!(path = %path.display(), %error, "cannot read a pinned file"))
        .ok()
}

fn hash_and_keep_start(path: &Path) -> io::Result<PinnedFile> {
    let mut file = os::open_bounded(path, limits::PINNED_FILE)?;
    let mut hash = Sha256::new();
    let mut start = Vec::new();
    let mut block = vec![0; READ_BYTES];

    loop {
        let count = file.read(&mut block)?;
        if count == 0 {
            break;
        }

        hash.update(&block[..count]);

        let room = KEPT_BYTES - start.len();
        start.extend_from_slice(&block[..count.min(room)]);
    }

    let text =
        text::decode(&start).unwrap_or_else(|_| String::from_utf8_lossy(&start).into_owned());

    Ok(PinnedFile {
        path: path.display().to_string(),
        sha256: words::hex(&hash.finalize()),
        text,
    })
}
