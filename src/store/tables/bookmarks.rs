//! The `bookmarks` table: how far each reader of the log has got.

use rusqlite::{Connection, OptionalExtension};

pub fn get(db: &Connection, name: &str) -> rusqlite::Result<Option<String>> {
    let sql = "SELECT value FROM bookmarks WHERE name = ?";

    db.query_row(sql, [name], |row| row.get("value")).optional()
}

pub fn put(db: &Connection, name: &str, value: &str) -> rusqlite::Result<()> {
    let sql = "INSERT OR REPLACE INTO bookmarks (name, value) VALUES (?, ?)";
    db.prepare_cached(sql)?.execute([name, value])?;

    Ok(())
}
