//! SQLite files at paths of any length.

use std::ffi::{CStr, c_char, c_int};
use std::fs::File;
use std::ops::Deref;
use std::os::fd::AsRawFd;
use std::path::Path;
use std::sync::Once;

use rusqlite::{Connection, OpenFlags, ffi};

/// SQLite's limit is 512 bytes, with room for its suffixes, and after it has followed every link.
const LONGEST_PATH: usize = 480;
/// The name of our file system for SQLite, which follows no links.
const VERBATIM: &CStr = c"unix-verbatim";

/// A connection, and whatever it needs in order to stay usable.
pub struct Database {
    pub db: Connection,
    /// For a long path, the folder through whose descriptor the files are reached. It must be dropped after `db`.
    _folder: Option<File>,
}

impl Deref for Database {
    type Target = Connection;

    fn deref(&self) -> &Connection {
        &self.db
    }
}

/// Opens the database `name` in `folder`. On Linux, the folder's path may be longer than SQLite allows.
pub fn open_database(folder: &Path, name: &str, flags: OpenFlags) -> anyhow::Result<Database> {
    let real_path = folder.canonicalize()?.join(name);
    let is_too_long = real_path.as_os_str().len() > LONGEST_PATH;

    let database = if is_too_long && cfg!(target_os = "linux") {
        open_through_descriptor(folder, name, flags)?
    } else {
        Database {
            db: Connection::open_with_flags(folder.join(name), flags)?,
            _folder: None,
        }
    };

    // On macOS a plain fsync leaves the data in the drive's cache. Elsewhere this changes nothing.
    database.pragma_update(None, "fullfsync", true)?;

    Ok(database)
}

/// Opens a database by the short path that /proc has for an open folder.
fn open_through_descriptor(
    folder: &Path,
    name: &str,
    flags: OpenFlags,
) -> anyhow::Result<Database> {
    static REGISTRATION: Once = Once::new();
    REGISTRATION.call_once(register_verbatim);

    let folder = File::open(folder)?;
    let short_path = format!("/proc/self/fd/{}/{name}", folder.as_raw_fd());

    Ok(Database {
        db: Connection::open_with_flags_and_vfs(short_path, flags, VERBATIM)?,
        _folder: Some(folder),
    })
}

/// Registers a file system that is SQLite's default one, except that it takes a path as it is given.
fn register_verbatim() {
    const NOT_AS_THE_DEFAULT: c_int = 0;

    // SAFETY: a null name asks for the default, which is null or a static struct.
    let default = unsafe { ffi::sqlite3_vfs_find(std::ptr::null()).as_ref() };
    let Some(default) = default else {
        return;
    };

    let verbatim = Box::leak(Box::new(ffi::sqlite3_vfs {
        zName: VERBATIM.as_ptr(),
        xFullPathname: Some(copy_path),
        ..*default
    }));

    // SAFETY: SQLite keeps the pointer, and neither the struct nor its name is ever freed.
    unsafe { ffi::sqlite3_vfs_register(verbatim, NOT_AS_THE_DEFAULT) };
}

/// Gives `path` back as its own full path.
///
/// # Safety
///
/// `path` must be a C string and `out` a buffer of `room` bytes, as SQLite promises.
unsafe extern "C" fn copy_path(
    _file_system: *mut ffi::sqlite3_vfs,
    path: *const c_char,
    room: c_int,
    out: *mut c_char,
) -> c_int {
    // SAFETY: the caller vouches for both pointers, and this writes no more than `room` bytes.
    unsafe { ffi::sqlite3_snprintf(room, out, c"%s".as_ptr(), path) };

    ffi::SQLITE_OK
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_connection_syncs_through_the_drives_cache() {
        let folder = tempfile::tempdir().unwrap();
        let db = open_database(folder.path(), "a.db", OpenFlags::default()).unwrap();

        let is_on = db.pragma_query_value(None, "fullfsync", |row| row.get(0));
        assert_eq!(is_on, Ok(true));
    }
}
