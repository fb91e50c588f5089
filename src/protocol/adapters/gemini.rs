//! Gemini CLI: the Agent Client Protocol, with a stock command.

use super::acp;
use crate::model::{Problem, Protocol, SessionId};
use crate::protocol::sessions::ProgramOption::{self, Switch, Valued};
use crate::protocol::sessions::{KnownProgram, ReopenedBy, SessionStore, Sessions, without};
use crate::protocol::spec::{ReachedBy, Spec, SpendUnits};
use crate::protocol::stock::{StockCommand, as_given, split_arguments};

pub const SPEC: Spec = Spec {
    name: Protocol::Gemini,
    reached_by: ReachedBy::Stock(StockCommand {
        program: "gemini",
        npm_package: "@google/gemini-cli",
        arguments: |_| split_arguments("--acp"),
        users_arguments: as_given,
    }),
    spend: SpendUnits::Tokens,
    sessions: Some(Sessions {
        reopened_by: ReopenedBy::Request,
        unsaved_option: None,
        program: Some(KnownProgram {
            store: SessionStore::Gemini,
            forgets_cancelled_turn: true,
            guesses_sessions: true,
            variable_prefixes: &["GEMINI_", "GOOGLE_"],
            terminal_arguments,
        }),
        forgets_refused_prompt: true,
    }),
    framing: acp::GEMINI_FRAMING,
    ..acp::SPEC
};

/// The options that make it speak ACP, or open another session.
const NOT_FOR_TERMINAL: &[ProgramOption] = &[
    Switch("--acp"),
    Switch("--experimental-acp"),
    Valued("--resume"),
    Valued("-r"),
    Valued("--session-id"),
    Valued("--session-file"),
];

fn terminal_arguments(session: &SessionId, args: &[String]) -> Result<Vec<String>, Problem> {
    let mut arguments = without(NOT_FOR_TERMINAL, args);
    arguments.extend(["--resume".into(), session.to_string()]);

    Ok(arguments)
}
