//! Resolves a `jq` key.

use crate::config::mistake::{Checked, KeyPath, Mistake};
use crate::config::spec::filter::filter_for;
use crate::filter::Filter;
use crate::model::Protocol;

/// Checks the `jq` key of the table `at`, if it has one.
pub fn filter(written: Option<&str>, at: &KeyPath) -> Checked<Option<Filter>> {
    let parsed = written.map(Filter::parse).transpose();

    parsed.map_err(|problem| Mistake {
        at: at.key("jq"),
        problem,
    })
}

/// Checks the `jq` key of the table `at`, whose source speaks this protocol.
pub fn source_filter(
    written: Option<&str>,
    protocol: Protocol,
    at: &KeyPath,
) -> Checked<Option<Filter>> {
    filter_for(written, protocol).map_err(|problem| Mistake {
        at: at.key("jq"),
        problem,
    })
}
