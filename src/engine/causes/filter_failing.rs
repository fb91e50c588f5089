//! The agent's filter failed on its last frame, so what that said is not known.

use super::case::Case;
use super::rule::Evidence;
use crate::model::Span;

/// Until this has passed it is only a warning, since an agent at work soon sends more.
const GRACE: Span = Span::minutes(1);

pub fn filter_failing(case: &Case) -> Vec<Evidence> {
    let Some(lost) = case.agent.skips().lost_frame() else {
        return Vec::new();
    };

    // The run of a process that has ended has failed already, if the frame could matter to it.
    if case.process().is_none() && case.agent.subscriber().subscribed().is_none() {
        return Vec::new();
    }

    let text = format!(
        "Its last frame was lost, and may have been a pause or a result: {}",
        lost.why
    );
    let evidence = Evidence::new(
        text,
        "Mend its jq filter, and check whether it waits for an answer.",
    );

    if case.has_lasted(lost.since, GRACE) {
        vec![evidence]
    } else {
        vec![evidence.into_warning()]
    }
}
