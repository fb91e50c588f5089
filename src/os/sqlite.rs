//! SQLite files at paths of any length.

use std::ffi::{CStr, c_char, c_int};
use std::fs::File;
use std::os::fd::AsRawFd;
use std::path::Path;
use std::sync::Once;

use rusqlite::{Connection, OpenFlags, ffi};

/// SQLite's limit is 512 bytes, with room for its suffixes, and after it has followed every link.
const LONGEST_PATH: usize = 480;
const VERBATIM: &CStr = c"unix-verbatim";

/// A connection, and for a long path the folder through whose descriptor it is reached.
pub struct Database {
    pub db: Connection,
    _folder: Option<File>,
}

pub fn open_database(folder: &Path, name: &str, flags: OpenFlags) -> anyhow::Result<Database> {
    if folder.canonicalize()?.join(name).as_os_str().len() <= LONGEST_PATH
        || !cfg!(target_os = "linux")
    {
        return Ok(Database {
            db: Connection::open_with_flags(folder.join(name), flags)?,
            _folder: None,
        });
    }
    static REGISTERED: Once = Once::new();
    REGISTERED.call_once(register_verbatim);
    let folder = File::open(folder)?;
    let path = format!("/proc/self/fd/{}/{name}", folder.as_raw_fd());
    Ok(Database {
        db: Connection::open_with_flags_and_vfs(path, flags, VERBATIM)?,
        _folder: Some(folder),
    })
}

/// The default file system, except that it takes a path as it is given.
fn register_verbatim() {
    unsafe extern "C" fn full_path(
        _: *mut ffi::sqlite3_vfs,
        path: *const c_char,
        room: c_int,
        out: *mut c_char,
    ) -> c_int {
        // SAFETY: SQLite passes a C string and a buffer of `room` bytes, and this writes no more than that.
        unsafe { ffi::sqlite3_snprintf(room, out, c"%s".as_ptr(), path) };
        ffi::SQLITE_OK
    }
    // SAFETY: the default is null or a static struct, and our copy and its name are never freed.
    unsafe {
        if let Some(default) = ffi::sqlite3_vfs_find(std::ptr::null()).as_ref() {
            let vfs = ffi::sqlite3_vfs {
                zName: VERBATIM.as_ptr(),
                xFullPathname: Some(full_path),
                ..*default
            };
            ffi::sqlite3_vfs_register(Box::leak(Box::new(vfs)), 0);
        }
    }
}

impl std::ops::Deref for Database {
    type Target = Connection;

    fn deref(&self) -> &Connection {
        &self.db
    }
}
