//! The real store, in a folder of its own.

use tempfile::TempDir;

use crate::model::{Changes, Rows};
use crate::store::Store;

/// A store that is written only when it is about to be read, which most simulated weeks never do.
pub struct Disk {
    store: Store,
    /// The commits that are still owed, oldest first.
    unwritten: Vec<Changes>,
    _folder: TempDir,
}

impl Disk {
    pub fn empty() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let (store, _nothing_saved) = Store::open(folder.path(), "").unwrap();

        Self {
            store,
            unwritten: Vec::new(),
            _folder: folder,
        }
    }

    /// Takes in one commit.
    pub fn add(&mut self, mut changes: Changes) {
        // A mark of life alone is outdated by the next, so the two make one commit.
        let earlier = self.unwritten.pop_if(|last| holds_only_meta(last));

        if let Some(earlier) = earlier
            && changes.rows.meta.is_none()
        {
            changes.rows.meta = earlier.rows.meta;
        }

        self.unwritten.push(changes);
    }

    /// Returns the store, with every commit written but for its log, which only a start reads.
    pub fn store(&mut self) -> &mut Store {
        for changes in &mut self.unwritten {
            changes.log.clear();
        }

        self.store_with_log()
    }

    /// Returns the store, with every commit that is still owed written whole.
    pub fn store_with_log(&mut self) -> &mut Store {
        for mut changes in self.unwritten.drain(..) {
            // No power is cut.
            changes.durable = false;

            self.store.commit(&changes).unwrap();
        }

        &mut self.store
    }
}

fn holds_only_meta(changes: &Changes) -> bool {
    let rows = Rows {
        meta: changes.rows.meta.clone(),
        ..Rows::default()
    };
    let meta_alone = Changes {
        rows,
        ..Changes::default()
    };

    *changes == meta_alone
}
