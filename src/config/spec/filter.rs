//! The filter of a source, whether the config or a flag gives it.

use crate::filter::Filter;
use crate::model::{Problem, Protocol};
use crate::protocol;

/// Checks the filter, if one is written, of a source that speaks this protocol.
pub fn filter_for(written: Option<&str>, protocol: Protocol) -> Result<Option<Filter>, Problem> {
    let Some(text) = written else {
        return Ok(None);
    };

    if protocol::spec(protocol).is_plain_text() {
        return Err(Problem::new(format!(
            "the {protocol} protocol reads no JSON, so it has no use for a filter"
        ))
        .with_help("remove the filter, or use the native protocol"));
    }

    Filter::parse(text).map(Some)
}

/// Checks the filter of a `--jq` flag.
pub fn filter_of_flag(
    written: Option<&str>,
    protocol: Protocol,
) -> Result<Option<Filter>, Problem> {
    filter_for(written, protocol).map_err(|problem| problem.within("--jq"))
}
