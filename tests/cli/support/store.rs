//! A supervisor's store, as another program sees it.

use rusqlite::Connection;

use super::home::Home;
use super::wait::PATIENCE;

/// Opens the store as another program would.
pub fn open_store(home: &Home) -> Connection {
    let db = Connection::open(home.path("state/dogwatch.db")).unwrap();
    db.busy_timeout(PATIENCE).unwrap();

    db
}

/// Holds the store's write lock until the connection is dropped.
pub fn lock_store(home: &Home) -> Connection {
    let db = open_store(home);
    db.execute_batch("BEGIN IMMEDIATE").unwrap();

    db
}
