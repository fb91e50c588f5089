//! Columns that hold 64-bit hashes, little-endian and end to end.

use rusqlite::Row;

pub fn hash_bytes(hashes: &[u64]) -> Vec<u8> {
    hashes.iter().flat_map(|hash| hash.to_le_bytes()).collect()
}

/// Reads what [`hash_bytes`] wrote.
pub fn get_hashes(row: &Row<'_>, column: &str) -> rusqlite::Result<Vec<u64>> {
    let bytes: Vec<u8> = row.get(column)?;
    let (chunks, _) = bytes.as_chunks();

    Ok(chunks.iter().copied().map(u64::from_le_bytes).collect())
}
