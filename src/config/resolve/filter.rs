//! Resolves a `jq` key.

use crate::config::mistake::{Checked, KeyPath, Mistake};
use crate::filter::Filter;

/// Checks the `jq` key of the table `at`, if it has one.
pub fn filter(written: Option<&str>, at: &KeyPath) -> Checked<Option<Filter>> {
    let parsed = written.map(Filter::parse).transpose();

    parsed.map_err(|problem| Mistake {
        at: at.key("jq"),
        problem,
    })
}
