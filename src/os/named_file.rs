//! Opens and reads a file that a user or an agent has named, and that may be anything.

use std::fs::{self, File, FileType};
use std::io::{self, ErrorKind, Read};
use std::os::unix::fs::{FileTypeExt, OpenOptionsExt};
use std::path::Path;

use crate::model::words;

/// The usual way to name an empty file.
const NULL_DEVICE: &str = "/dev/null";

/// Opens a regular file for reading. Anything else is refused with `InvalidInput`, and the error says what it is.
pub fn open_regular(path: &Path) -> io::Result<File> {
    // Merely opening a pipe or a device can block, or disturb whoever else has it open.
    check_regular(fs::metadata(path)?.file_type())?;

    // Something else may have taken its place since.
    let file = File::options()
        .read(true)
        .custom_flags(libc::O_NONBLOCK | libc::O_NOCTTY)
        .open(path)?;
    check_regular(file.metadata()?.file_type())?;

    Ok(file)
}

/// Opens a regular file of at most `most` bytes. /dev/null is an empty one.
pub fn open_bounded(path: &Path, most: u64) -> io::Result<File> {
    if fs::canonicalize(path).is_ok_and(|real| real == Path::new(NULL_DEVICE)) {
        return File::open(NULL_DEVICE);
    }

    let file = open_regular(path)?;
    if file.metadata()?.len() > most {
        return Err(too_large(most));
    }

    Ok(file)
}

/// Reads what [`open_bounded`] opens, and refuses it if it grows past the bound meanwhile.
pub fn read_regular(path: &Path, most: u64) -> io::Result<Vec<u8>> {
    read_at_most(open_bounded(path, most)?, most)
}

/// Reads a source to its end. One with more than `most` bytes is refused with `FileTooLarge`.
pub fn read_at_most(source: impl Read, most: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    source.take(most + 1).read_to_end(&mut bytes)?;

    if bytes.len() as u64 > most {
        return Err(too_large(most));
    }

    Ok(bytes)
}

fn check_regular(kind: FileType) -> io::Result<()> {
    if kind.is_file() {
        return Ok(());
    }

    let noun = if kind.is_dir() {
        "a folder"
    } else if kind.is_fifo() {
        "a pipe"
    } else if kind.is_socket() {
        "a socket"
    } else {
        "a device"
    };

    let what = format!("it is {noun}, not a regular file");
    Err(io::Error::new(ErrorKind::InvalidInput, what))
}

fn too_large(most: u64) -> io::Error {
    let what = format!("it is larger than {}", words::size(most));

    io::Error::new(ErrorKind::FileTooLarge, what)
}

#[cfg(test)]
mod tests {
    use nix::sys::stat::Mode;

    use super::*;

    fn refusal_of(path: &Path) -> String {
        read_regular(path, 4).unwrap_err().to_string()
    }

    #[test]
    fn what_is_no_regular_file_is_refused_by_its_kind() {
        let folder = tempfile::tempdir().unwrap();
        let pipe = folder.path().join("pipe");
        nix::unistd::mkfifo(&pipe, Mode::S_IRWXU).unwrap();

        assert_eq!(refusal_of(&pipe), "it is a pipe, not a regular file");
        assert_eq!(
            refusal_of(folder.path()),
            "it is a folder, not a regular file"
        );
        assert_eq!(
            refusal_of(Path::new("/dev/zero")),
            "it is a device, not a regular file"
        );
    }

    #[test]
    fn a_file_is_read_up_to_the_bound_and_refused_over_it() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("file");

        fs::write(&path, "1234").unwrap();
        assert_eq!(read_regular(&path, 4).unwrap(), b"1234");

        fs::write(&path, "12345").unwrap();
        assert_eq!(refusal_of(&path), "it is larger than 4 bytes");
    }

    #[test]
    fn the_null_device_is_an_empty_file() {
        assert_eq!(read_regular(Path::new(NULL_DEVICE), 4).unwrap(), b"");
    }

    #[test]
    fn a_source_with_no_end_is_refused() {
        let error = read_at_most(io::repeat(0), 4).unwrap_err();

        assert_eq!(error.kind(), ErrorKind::FileTooLarge);
    }
}
