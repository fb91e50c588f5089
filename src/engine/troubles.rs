//! Trouble that belongs to no one agent.

use std::collections::BTreeMap;

use super::outbox::Outbox;
use crate::model::{Flaw, StoreFailure, WarningTopic, words};

/// The store cannot be written.
#[derive(Clone, Debug, PartialEq)]
pub struct StoreFault {
    pub error: StoreFailure,
    /// The log lines that it has cost so far.
    pub unstored: u64,
}

/// What is wrong with the supervisor's own surroundings.
#[derive(Default)]
pub struct Troubles {
    store_fault: Option<StoreFault>,
    warnings: BTreeMap<WarningTopic, String>,
    /// Flaws in the parts of the config that belong to no agent.
    flaws: Vec<Flaw>,
}

impl Troubles {
    pub fn store_fault(&self) -> Option<&StoreFault> {
        self.store_fault.as_ref()
    }

    pub fn flaws(&self) -> &[Flaw] {
        &self.flaws
    }

    pub fn warnings(&self) -> impl Iterator<Item = &String> {
        self.warnings.values()
    }

    pub fn has_warning(&self, topic: WarningTopic) -> bool {
        self.warnings.contains_key(&topic)
    }

    /// Sets the topic's warning, and logs it unless it stood already.
    pub fn warn(&mut self, topic: WarningTopic, text: String, out: &mut Outbox) {
        let text = out.mask().hide(text);
        if self.warnings.get(&topic) == Some(&text) {
            return;
        }

        self.warnings.insert(topic, text.clone());
        out.note(None, text);
    }

    pub fn clear_warning(&mut self, topic: WarningTopic) {
        self.warnings.remove(&topic);
    }

    pub fn set_flaws(&mut self, flaws: Vec<Flaw>) {
        self.flaws = flaws;
    }

    /// Records a failed commit, which lost `unstored` more lines of the log.
    pub fn store_failed(&mut self, error: StoreFailure, unstored: u64) {
        let before = self.store_fault.as_ref().map_or(0, |fault| fault.unstored);

        self.store_fault = Some(StoreFault {
            error,
            unstored: before + unstored,
        });
    }

    /// Clears the store's fault, and logs what it cost.
    pub fn store_recovered(&mut self, out: &mut Outbox) {
        let Some(StoreFault { error, unstored }) = self.store_fault.take() else {
            return;
        };

        let lost = words::count(unstored, "event");
        let text = format!("the store works again; {lost} could not be stored ({error})");
        out.note(None, text);
    }
}
