//! The stretches of busywork in a repository's history.

use crate::api::BusyworkStretch;
use crate::engine::Engine;
use crate::model::Verdict;

/// More than a wide screen can show.
const FILES_NAMED: usize = 8;

/// Takes in the engine's word on an agent, just after the first `played` commits.
pub fn follow(stretches: &mut Vec<BusyworkStretch>, engine: &Engine, agent: &str, played: usize) {
    // Slow commits with nothing new are `no_progress` before they are enough for `busywork`.
    if engine.judgement(agent).verdict != Verdict::Spinning {
        return;
    }

    let history = engine.roster().get(agent).map(|it| it.health().history());
    let Some(barren) = history.and_then(|history| history.barren.as_ref()) else {
        return;
    };

    // It goes on from the last stretch, or from several if the work between them was thrown away.
    let mut first = played.saturating_sub(barren.changes as usize);
    while let Some(earlier) = stretches.pop_if(|earlier| earlier.commits.end > first) {
        first = first.min(earlier.commits.start);
    }

    let named = barren.most_changed().into_iter().take(FILES_NAMED);

    stretches.push(BusyworkStretch {
        from: barren.first_at,
        to: barren.last_at,
        commits: first..played,
        files: named.map(String::from).collect(),
    });
}
