//! A task as its file gives it, and the id that it gets.

use std::collections::HashMap;

use sha2::{Digest, Sha256};

use super::status::{TaskStatus, bare_word};
use crate::model::words;

/// Bytes that are kept of the name of a task's section.
pub const SECTION_BYTES: usize = 200;

/// Bytes that are kept of a file's own id for a task.
const KEY_BYTES: usize = 100;

/// Bytes of a hash that stand for a text.
const DIGEST_BYTES: usize = 4;

#[derive(Clone, Debug, PartialEq)]
pub struct TaskEntry {
    /// The file's own id for it.
    pub key: Option<String>,
    pub title: String,
    /// The heading, phase or category that it is under.
    pub section: String,
    pub status: TaskStatus,
    /// Lower comes first.
    pub priority: Option<f64>,
}

impl TaskEntry {
    fn plain_id(&self) -> String {
        if let Some(key) = &self.key {
            return words::line(key, KEY_BYTES);
        }

        // Emphasis, a full stop or a ✅ may come with the tick.
        digest(&bare_word(&self.title))
    }
}

/// Returns a distinct id for each entry. None rests on a place in the file, but among exact twins.
pub fn ids_of(entries: &[TaskEntry]) -> Vec<String> {
    let mut ids: Vec<String> = entries.iter().map(TaskEntry::plain_id).collect();

    let mut uses: HashMap<String, usize> = HashMap::new();
    for id in &ids {
        *uses.entry(id.clone()).or_default() += 1;
    }

    let mut twins: HashMap<String, usize> = HashMap::new();
    for (id, entry) in ids.iter_mut().zip(entries) {
        if uses[id.as_str()] == 1 {
            continue;
        }

        let setting = format!("{}\n{}", bare_word(&entry.section), entry.title);
        *id = format!("{id}-{}", digest(&setting));

        let count = twins.entry(id.clone()).or_default();
        *count += 1;
        if *count > 1 {
            *id = format!("{id}-{count}");
        }
    }

    ids
}

/// Returns a few hexadecimal digits that stand for a text.
pub fn digest(text: &str) -> String {
    words::hex(&Sha256::digest(text)[..DIGEST_BYTES])
}
