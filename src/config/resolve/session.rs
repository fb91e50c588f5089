//! Resolves `session`, `continue_after` and `reserve`.

use crate::config::file::tables::AgentTable;
use crate::config::file::values::KeyMeaning;
use crate::config::mistake::{Checked, KeyPath};
use crate::config::spec::agent::Kind;
use crate::config::spec::session::{Continuity, Reserve, SessionUse};
use crate::model::Amount;

const WHOLE_WINDOW: Amount = Amount::whole(100);

/// Resolves when the agent `at` goes on with a session, and refuses what its program cannot do.
pub fn continuity(table: &AgentTable, kind: &Kind, at: &KeyPath) -> Checked<Continuity> {
    let continuity = Continuity {
        session: table.session.unwrap_or_default(),
        continue_after: table.continue_after.iter().flatten().copied().collect(),
    };

    let key = if continuity.session == SessionUse::Same {
        "session"
    } else if !continuity.continue_after.is_empty() {
        "continue_after"
    } else {
        return Ok(continuity);
    };

    if let Kind::Process(task) = kind
        && let Err(problem) = task.check_can_continue()
    {
        let help = problem.help.unwrap_or_default();

        return Err(at.key(key).mistake(problem.what, help));
    }

    Ok(continuity)
}

pub fn reserve(table: &AgentTable, at: &KeyPath) -> Checked<Reserve> {
    let Some(written) = &table.reserve else {
        return Ok(Reserve::default());
    };

    let at = at.key("reserve");

    Ok(Reserve {
        five_hour: percent(written.five_hour.value(), &at.key("five_hour"))?,
        week: percent(written.week.value(), &at.key("week"))?,
    })
}

fn percent(written: Option<Amount>, at: &KeyPath) -> Checked<Option<Amount>> {
    let Some(share) = written.filter(|share| share.is_positive()) else {
        return Ok(None);
    };

    if share >= WHOLE_WINDOW {
        return Err(at.mistake(
            "that leaves the agent nothing",
            "give the percent that is kept for you, such as 20",
        ));
    }

    if share < Amount::whole(1) {
        return Err(at.mistake(
            "it is in percent, and this is less than one",
            "for a fifth of the window, write 20",
        ));
    }

    Ok(Some(share))
}
