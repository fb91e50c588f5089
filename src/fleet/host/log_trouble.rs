//! Why the log is not being published. The shipper says, and the publisher tells the operator.

use std::cell::RefCell;

#[derive(Default)]
pub struct LogTrouble {
    why: RefCell<Option<String>>,
}

impl LogTrouble {
    pub fn set(&self, why: &anyhow::Error) {
        self.why.replace(Some(why.to_string()));
    }

    pub fn clear(&self) {
        self.why.take();
    }

    pub fn get(&self) -> Option<String> {
        self.why.borrow().clone()
    }
}
