//! The prompt of a `run`, and the stdin that it does not pass on.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use crate::api::RunRequest;
use crate::cli::args::STDIN;
use crate::cli::error::{CommandError, CommandResult};
use crate::cli::output;
use crate::model::{Problem, Protocol, limits, words};
use crate::os::{self, PipedInput};
use crate::{protocol, text};

/// Reads a prompt from a file, or from stdin.
pub fn read(path: &Path) -> CommandResult<String> {
    read_text(path).map_err(|problem| {
        let path = path.display();

        CommandError::Usage(problem.within(format_args!("cannot read the prompt file {path}")))
    })
}

/// Returns the full path of a prompt file that another process can read again.
pub fn lasting_path(path: &Path) -> Option<PathBuf> {
    if path == Path::new(STDIN) {
        return None;
    }

    path.canonicalize().ok().filter(|it| it.is_file())
}

fn read_text(path: &Path) -> Result<String, Problem> {
    let bytes = read_start(path).map_err(|error| Problem::new(error.to_string()))?;
    if bytes.len() > limits::PROMPT_FILE {
        let limit = words::size(limits::PROMPT_FILE as u64);

        return Err(Problem::new(format!("it is larger than {limit}"))
            .with_help("name the file in a shorter prompt, for the agent to read"));
    }

    let prompt = text::decode(&bytes)?;
    if prompt.trim().is_empty() {
        return Err(Problem::new("it is empty"));
    }

    Ok(prompt)
}

/// Reads one byte past the bound at the most, so that a source with no end is refused too.
fn read_start(path: &Path) -> io::Result<Vec<u8>> {
    let most = limits::PROMPT_FILE as u64 + 1;
    let mut bytes = Vec::new();

    if path == Path::new(STDIN) {
        io::stdin().take(most).read_to_end(&mut bytes)?;
    } else {
        File::open(path)?.take(most).read_to_end(&mut bytes)?;
    }

    Ok(bytes)
}

/// Refuses a prompt that cannot reach its agent, and warns of one that reaches it only on stdin.
pub fn check(request: &RunRequest) -> CommandResult {
    let Some(prompt) = &request.prompt else {
        return Ok(());
    };
    let name = request.protocol;

    let fits_an_argument = prompt.len() <= limits::PROMPT_ARGUMENT && !prompt.contains('\0');
    if !protocol::spec(name).listens() && !fits_an_argument {
        let limit = limits::PROMPT_ARGUMENT;

        return Err(CommandError::usage(
            format!("{name} takes its prompt as an argument, which holds {limit} bytes and no NUL"),
            "name the file in a shorter prompt, or pipe it to `dogwatch exec -- CMD`",
        ));
    }

    let fits_a_variable = prompt.len() < limits::VARIABLE && !prompt.contains('\0');
    if name == Protocol::Native && !fits_a_variable {
        output::warn(
            "the prompt does not fit in DOGWATCH_PROMPT; it is sent only as `say`, on stdin",
        );
    }

    Ok(())
}

/// Stdin, where nobody has asked us to read it. Its bytes are left for whoever reads it next.
pub struct UnreadStdin {
    is_warned_of: bool,
}

impl UnreadStdin {
    /// Warns if something has been piped in already.
    pub fn check() -> Self {
        let is_warned_of = os::piped_input(io::stdin()) == PipedInput::Waiting;
        if is_warned_of {
            warn_of_stdin();
        }

        Self { is_warned_of }
    }

    /// Warns, as the command ends, if something has been piped in since or still may be.
    pub fn check_again(self) {
        if !self.is_warned_of && os::piped_input(io::stdin()) != PipedInput::Nothing {
            warn_of_stdin();
        }
    }
}

fn warn_of_stdin() {
    let help = "`--prompt-file -` makes it the prompt, and `dogwatch exec` passes it on";

    output::warn(Problem::new("stdin is not passed to the agent").with_help(help));
}
