//! How an agent program's session is taken up again: by a new process of ours, or in a terminal.

use crate::model::{Problem, Protocol, SessionId, named};

/// What a protocol's program can do with a session that it has kept on disk.
pub struct Sessions {
    pub reopened_by: ReopenedBy,
    /// The option with which the program keeps none.
    pub unsaved_option: Option<&'static str>,
    /// `None` if we do not know which program is behind the protocol.
    pub program: Option<KnownProgram>,
    /// Whether the program forgets a prompt that the model refused at once.
    pub forgets_refused_prompt: bool,
}

/// How a new process is told which session to go on with.
pub enum ReopenedBy {
    /// A request of the adapter's.
    Request,
    /// An option, which takes the place of the user's `rivals`.
    Argument {
        option: &'static str,
        rivals: &'static [ProgramOption],
    },
}

/// A program whose terminal and files we know.
pub struct KnownProgram {
    pub store: SessionStore,
    /// It drops a whole turn from its session if that is cancelled during a model call.
    pub forgets_cancelled_turn: bool,
    /// It takes a part of an id, or a word such as `latest`, for whichever session that then fits.
    pub guesses_sessions: bool,
    /// How the names of its environment variables begin.
    pub variable_prefixes: &'static [&'static str],
    pub(super) terminal_arguments: TerminalArguments,
}

/// Returns the arguments that open a session in a terminal, given the user's own.
type TerminalArguments = fn(&SessionId, &[String]) -> Result<Vec<String>, Problem>;

named! {
    /// The layout in which a program keeps its sessions, by the program's name.
    SessionStore {
        Claude = "claude",
        Codex = "codex",
        Gemini = "gemini",
        Pi = "pi",
    }
}

impl SessionStore {
    /// The protocol in which we would speak to its program.
    pub fn protocol(self) -> Protocol {
        match self {
            Self::Claude => Protocol::Claude,
            Self::Codex => Protocol::Codex,
            Self::Gemini => Protocol::Gemini,
            Self::Pi => Protocol::Pi,
        }
    }

    /// The part of a session's id that is in the name of its log.
    pub fn id_in_file_name(self, id: &str) -> &str {
        const GEMINI_ID_LENGTH: usize = 8;

        match self {
            Self::Gemini => id.get(..GEMINI_ID_LENGTH).unwrap_or(id),
            Self::Claude | Self::Codex | Self::Pi => id,
        }
    }
}

/// An option of an agent program's.
#[derive(Clone, Copy)]
pub enum ProgramOption {
    Switch(&'static str),
    /// The next word is its value, unless that is another option.
    Valued(&'static str),
}

impl Sessions {
    /// Whether a program that is given these arguments keeps its session.
    pub fn are_saved_with(&self, args: &[String]) -> bool {
        self.unsaved_option
            .is_none_or(|option| args.iter().all(|arg| arg != option))
    }

    /// Returns `args` as they must be for the program to go on with `session`.
    pub fn arguments_to_continue(&self, session: &SessionId, args: &[String]) -> Vec<String> {
        let ReopenedBy::Argument { option, rivals } = &self.reopened_by else {
            return args.to_vec();
        };

        let mut kept = without(rivals, args);
        kept.extend([option.to_string(), session.to_string()]);
        kept
    }
}

impl KnownProgram {
    /// Returns the arguments that open `session` in a terminal, with the settings in the user's `args`.
    pub fn terminal_arguments(
        &self,
        session: &SessionId,
        args: &[String],
    ) -> Result<Vec<String>, Problem> {
        (self.terminal_arguments)(session, args)
    }
}

/// Returns `args` without these options and their values.
pub(super) fn without(options: &[ProgramOption], args: &[String]) -> Vec<String> {
    let mut words = args.iter().peekable();
    let mut kept = Vec::new();

    while let Some(word) = words.next() {
        let written_name = word.split('=').next();
        let is_this = |option: &&ProgramOption| match option {
            ProgramOption::Switch(name) | ProgramOption::Valued(name) => {
                Some(*name) == written_name
            }
        };

        match options.iter().find(is_this) {
            None => kept.push(word.clone()),
            Some(ProgramOption::Valued(name)) if word == name => {
                words.next_if(|value| !value.starts_with('-'));
            }
            Some(ProgramOption::Valued(_) | ProgramOption::Switch(_)) => {}
        }
    }

    kept
}

#[cfg(test)]
mod tests {
    use crate::model::Protocol;
    use crate::protocol::spec;
    use crate::protocol::stock::split_arguments;

    fn continuing(protocol: Protocol, args: &str) -> String {
        let sessions = spec(protocol).sessions.as_ref().unwrap();

        sessions
            .arguments_to_continue(&"ID".into(), &split_arguments(args))
            .join(" ")
    }

    fn in_terminal(protocol: Protocol, args: &str) -> String {
        let program = spec(protocol).known_program().unwrap();
        let words = program.terminal_arguments(&"ID".into(), &split_arguments(args));

        words.unwrap().join(" ")
    }

    #[test]
    fn our_session_takes_the_place_of_the_one_that_the_user_began_with() {
        assert_eq!(
            continuing(Protocol::Claude, "-r old --fork-session --model opus -c"),
            "--model opus --resume ID"
        );
        assert_eq!(
            continuing(Protocol::Claude, "--resume --session-id=old --verbose"),
            "--verbose --resume ID"
        );
        assert_eq!(
            continuing(Protocol::Pi, "--fork old --session-dir here"),
            "--session-dir here --session ID"
        );
        assert_eq!(continuing(Protocol::Codex, "-c a=1"), "-c a=1");
    }

    #[test]
    fn a_terminal_gets_the_settings_and_none_of_the_plumbing() {
        assert_eq!(
            in_terminal(Protocol::Claude, "-p --output-format stream-json --model x"),
            "--model x --permission-mode default --resume ID"
        );
        assert_eq!(
            in_terminal(Protocol::Claude, "--permission-mode plan --max-turns 3"),
            "--permission-mode plan --resume ID"
        );
        assert_eq!(
            in_terminal(Protocol::Codex, "app-server -m x --skip-git-repo-check"),
            r#"resume ID --no-daemon -c model="x""#
        );
        assert_eq!(
            in_terminal(Protocol::Gemini, "--acp --model x"),
            "--model x --resume ID"
        );
        assert_eq!(
            in_terminal(Protocol::Pi, "--mode rpc --model x"),
            "--model x --session ID"
        );
    }
}
