//! Passes what `discover` finds to the routes that it bears on.

use std::collections::BTreeSet;

use super::discovering;
use super::hearing::Hearing;
use crate::engine::agent::Attendance;
use crate::engine::input::{Batch, Discovery, Source};
use crate::model::{AgentName, FoundSession, LogPositions, Route, SessionId};

pub fn hear(mut hearing: Hearing<'_>, news: Discovery) {
    match news {
        Discovery::Switched(variables) => hearing.discoveries.switch(variables),
        Discovery::Found(session) => found(hearing, *session),
        Discovery::Read(session, batch, positions) => read(hearing, session, batch, positions),
        Discovery::Asked(session, batch) => {
            if let Some(name) = name_of(&session, &hearing) {
                hearing.hear(Source::Discovered(name), batch);
            }
        }
        Discovery::DaemonLost => {
            let why = "the connection to Codex's daemon was lost";

            hearing.pauses.lose_route(&Route::Daemon, why, hearing.out);
        }
        Discovery::Ended(session) => hearing.discovering().end(&session),
        Discovery::Only(sessions) => hearing.discovering().keep_only(&sessions),
        Discovery::History(history) => hearing.discoveries.set_history(history),
        Discovery::Stopped => hearing.discovering().stop(),
    }
}

fn found(mut hearing: Hearing<'_>, session: FoundSession) {
    let Some(name) = hearing.discovering().row_for(&session) else {
        return hearing.discovering().end(&session.id);
    };

    hearing.room().make_for(&BTreeSet::from([name.as_str()]));
    hearing.discovering().list(&name, session);
}

fn read(
    mut hearing: Hearing<'_>,
    session: SessionId,
    mut batch: Batch,
    positions: Option<LogPositions>,
) {
    let Some(name) = name_of(&session, &hearing) else {
        return;
    };

    let attendance = hearing.roster.get(&name).and_then(|it| it.attendance());
    if attendance.is_some_and(Attendance::is_hooked) {
        batch.events.retain(discovering::is_news_beside_hook);
    }

    hearing.hear(Source::Discovered(name), batch);

    if let Some(positions) = positions {
        let now = hearing.out.now();
        hearing.discoveries.set_positions(session, positions, now);
    }
}

fn name_of(session: &SessionId, hearing: &Hearing<'_>) -> Option<AgentName> {
    let agent = discovering::listed_agent(session, hearing.discoveries, hearing.roster)?;

    Some(agent.name().clone())
}
