//! How Pi goes on with a session.

use crate::model::{Problem, SessionId};
use crate::protocol::sessions::ProgramOption::{Switch, Valued};
use crate::protocol::sessions::{KnownProgram, ReopenedBy, SessionStore, Sessions, without};

pub const SESSIONS: Sessions = Sessions {
    reopened_by: ReopenedBy::Argument {
        option: "--session",
        rivals: &[
            Valued("--session"),
            Valued("--session-id"),
            Valued("--fork"),
            Switch("--continue"),
            Switch("-c"),
            Switch("--resume"),
            Switch("-r"),
        ],
    },
    unsaved_option: Some("--no-session"),
    program: Some(KnownProgram {
        store: SessionStore::Pi,
        forgets_cancelled_turn: false,
        guesses_sessions: true,
        // It serves many providers, any of whose keys may be there for some other program.
        variable_prefixes: &["PI_"],
        terminal_arguments,
    }),
    forgets_refused_prompt: false,
};

fn terminal_arguments(session: &SessionId, args: &[String]) -> Result<Vec<String>, Problem> {
    let settings = without(&[Valued("--mode")], args);

    Ok(SESSIONS.arguments_to_continue(session, &settings))
}
