//! An unattended run ended by asking something, and nobody was there to answer.

use super::case::Case;
use super::rule::Evidence;
use crate::model::{Origin, Remedy};

pub fn asked_question(case: &Case) -> Vec<Evidence> {
    let agent = case.agent;
    let Some(asked) = &case.history().asked else {
        return Vec::new();
    };

    // A first question waits for the reading that may excuse it. A repeat must not flicker.
    let is_unread = agent.probes().lags_behind_run() || agent.goal().is_owed();
    let has_moved = agent.health().has_moved_since(asked.run_started_at);
    if (is_unread && !asked.is_repeated) || has_moved || case.is_excused() {
        return Vec::new();
    }

    let text = format!(
        "Its run of {} got nothing done, and ended by asking: {}",
        case.clock(asked.run_started_at),
        asked.question,
    );

    vec![Evidence::new(text, remedy(case))]
}

fn remedy(case: &Case) -> Remedy {
    let name = case.agent.name();
    let advice = "Answer that in its prompt, or tell it there to decide for itself";

    if case.agent.lifecycle().origin() == Origin::Run {
        Remedy::with_command(
            format!("{advice}, and run it again; or "),
            "forget",
            name,
            ".",
        )
    } else {
        Remedy::with_command(format!("{advice}. Then "), "start", name, ".")
    }
}
