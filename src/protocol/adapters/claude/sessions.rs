//! How Claude Code goes on with a session.

use super::permission_mode;
use crate::model::{Problem, SessionId};
use crate::protocol::sessions::ProgramOption::{self, Switch, Valued};
use crate::protocol::sessions::{KnownProgram, ReopenedBy, SessionStore, Sessions, without};

pub const SESSIONS: Sessions = Sessions {
    reopened_by: ReopenedBy::Argument {
        option: "--resume",
        rivals: &[
            Valued("--resume"),
            Valued("-r"),
            Valued("--session-id"),
            Valued("--from-pr"),
            Switch("--continue"),
            Switch("-c"),
            Switch("--fork-session"),
        ],
    },
    unsaved_option: Some("--no-session-persistence"),
    program: Some(KnownProgram {
        store: SessionStore::Claude,
        forgets_cancelled_turn: false,
        guesses_sessions: false,
        variable_prefixes: &["ANTHROPIC_", "CLAUDE_"],
        terminal_arguments,
    }),
    forgets_refused_prompt: false,
};

/// The options that it takes only when it has no terminal.
const HEADLESS_OPTIONS: &[ProgramOption] = &[
    Switch("-p"),
    Switch("--print"),
    Switch("--verbose"),
    Switch("--include-partial-messages"),
    Switch("--include-hook-events"),
    Switch("--forward-subagent-text"),
    Switch("--replay-user-messages"),
    Valued("--input-format"),
    Valued("--output-format"),
    Valued("--permission-prompt-tool"),
    Valued("--permission-prompts"),
    Valued("--max-budget-usd"),
    Valued("--max-turns"),
    Valued("--json-schema"),
];

/// Left to itself, it would open in `auto` mode.
fn terminal_arguments(session: &SessionId, args: &[String]) -> Result<Vec<String>, Problem> {
    let mut settings = without(HEADLESS_OPTIONS, args);
    settings.extend(permission_mode(args));

    Ok(SESSIONS.arguments_to_continue(session, &settings))
}
