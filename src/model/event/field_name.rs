//! The names under which an event keeps two fields that were called the same.

/// Goes before the name of a field of `data`, where the event or the log has another of that name.
pub const DATA_PREFIX: &str = "data.";

/// Returns a field's name as its agent wrote it, without any [`DATA_PREFIX`].
pub fn written_name(name: &str) -> &str {
    name.strip_prefix(DATA_PREFIX).unwrap_or(name)
}
