//! `attach`: an agent's session in its own terminal program, and back again.

use std::fs::File;
use std::io::{self, IsTerminal, Write};
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, ExitStatus};
use std::time::{Duration, Instant};

use super::operate;
use crate::api::{AgentEntry, AttachRequest, Reply, Request, TerminalCommand};
use crate::cli::args::AttachArgs;
use crate::cli::error::{CommandError, CommandResult};
use crate::cli::places::Places;
use crate::cli::{connection, output};
use crate::link::{self, Client};
use crate::model::{AgentName, MidTurn, Problem, SessionId};
use crate::os;
use crate::text::plain;

/// The variables that describe this terminal, and not the one in which the agent was begun.
const TERMINAL_VARIABLES: &[&str] = &[
    "COLORTERM",
    "COLUMNS",
    "DISPLAY",
    "LINES",
    "NO_COLOR",
    "SSH_TTY",
    "STY",
    "TERM",
    "TERMINFO",
    "TERM_PROGRAM",
    "TERM_PROGRAM_VERSION",
    "TMUX",
    "TMUX_PANE",
    "WAYLAND_DISPLAY",
];

/// How long the supervisor has to take the session back.
const TAKE_BACK_PATIENCE: Duration = Duration::from_secs(10);
const ASK_EVERY: Duration = Duration::from_millis(20);

/// Opens the agent's session in this terminal, and returns once it has been handed back.
pub fn attach(places: &Places, args: AttachArgs) -> CommandResult {
    let agent = AgentName::from(args.agent);

    if !io::stdin().is_terminal() || !io::stdout().is_terminal() {
        return Err(CommandError::usage(
            "attach needs a terminal, and there is none",
            "`dogwatch say` sends a prompt from a script",
        ));
    }

    let mut request = AttachRequest {
        agent,
        mid_turn: if args.yes {
            MidTurn::Interrupt
        } else {
            MidTurn::Refuse
        },
        via: operate::operator(places, "cli"),
    };
    let mut visit = visit_session(places, &request)?;

    if visit.is_none() {
        confirm_interrupt(&request.agent)?;

        request.mid_turn = MidTurn::Interrupt;
        visit = visit_session(places, &request)?;
    }

    let visit = visit.ok_or_else(|| CommandError::from_reply(Reply::InTurn))?;
    if visit.status.is_ok() {
        output::line(&plain(&format!(
            "{}; `dogwatch say` goes on from here",
            visit.standing
        )))?;
    }

    visit.check()
}

/// A session that has been in this terminal, and has been handed back.
pub struct SessionVisit {
    /// How it now stands, in words.
    pub standing: String,
    command: TerminalCommand,
    status: io::Result<ExitStatus>,
}

impl SessionVisit {
    pub fn was_interrupted(&self) -> bool {
        self.status
            .as_ref()
            .is_ok_and(|status| status.signal() == Some(libc::SIGINT))
    }

    /// Fails if the program could not be run, or did not end well.
    pub fn check(&self) -> CommandResult {
        let program = self.command.argv.first().map_or("", String::as_str);
        let folder = self.command.cwd.display();

        match &self.status {
            Ok(status) if status.success() => Ok(()),
            Ok(status) => Err(CommandError::no(format!("`{program}` ended with {status}"))),
            Err(error) => Err(CommandError::no(format!(
                "cannot run `{program}` in {folder}: {error}"
            ))),
        }
    }
}

/// Runs the session's program until it ends. Returns `None`, having done nothing, if that would end a turn
/// which the request does not allow it to.
pub fn visit_session(
    places: &Places,
    request: &AttachRequest,
) -> CommandResult<Option<SessionVisit>> {
    let mut client = operate::connect_for_session(places, &request.agent)?;
    let claim = claim(places, &request.agent)?;

    let reply = connection::call(&mut client, &Request::Attach(request.clone()))?;
    if reply == Reply::InTurn {
        return Ok(None);
    }

    let Reply::Terminal(command) = reply else {
        return Err(CommandError::from_reply(reply));
    };
    drop(client);

    let status = run_in_terminal(&command, &claim, places);

    // Whatever the program has left running has the lock too.
    claim.unlock()?;

    Ok(Some(SessionVisit {
        standing: describe_return(places, &request.agent, &command.session)?,
        command: *command,
        status,
    }))
}

fn claim(places: &Places, agent: &AgentName) -> CommandResult<File> {
    link::claim_session(&places.state, agent)?.ok_or_else(|| {
        let problem = Problem::new(format!(
            "the session of {agent} is open in another terminal"
        ));

        CommandError::No(problem.with_help("quit that program first"))
    })
}

fn confirm_interrupt(agent: &AgentName) -> CommandResult {
    let question = format!("{agent} is in mid-turn. End the turn, and take over? [y/N] ");

    output::bytes(plain(&question).as_bytes())?;
    io::stdout().flush()?;

    let mut answer = String::new();
    io::stdin().read_line(&mut answer)?;

    if matches!(answer.trim().to_lowercase().as_str(), "y" | "yes") {
        Ok(())
    } else {
        Err(CommandError::no(format!("{agent} goes on as it was")))
    }
}

fn run_in_terminal(
    command: &TerminalCommand,
    claim: &File,
    places: &Places,
) -> io::Result<ExitStatus> {
    let (program, arguments) = command.argv.split_first().ok_or(io::ErrorKind::NotFound)?;

    let mut env = command.env.clone();
    for &name in TERMINAL_VARIABLES {
        match places.env.get(name) {
            Some(value) => env.insert(name.to_owned(), value.clone()),
            None => env.remove(name),
        };
    }

    os::pass_on_to_children(claim)?;

    let mut program = Command::new(program);
    program
        .args(arguments)
        .current_dir(&command.cwd)
        .env_clear()
        .envs(env);
    os::unblock_terminal_signals_in(&mut program);

    let mut child = program.spawn()?;

    os::block_interrupts()?;

    child.wait()
}

/// Waits for the supervisor to take the session back, and says how it now stands.
fn describe_return(places: &Places, name: &AgentName, opened: &SessionId) -> CommandResult<String> {
    let entry = match connection::connect(places)? {
        Some(client) => wait_for_take_back(client, name)?,
        None => None,
    };

    let text = match entry.and_then(|it| it.session) {
        Some(session) if session == *opened => format!("{name} is back, in session {session}"),
        Some(session) => {
            format!("{name} is back, in session {session}, which has followed {opened}")
        }
        None => format!("{name} is handed back"),
    };

    Ok(text)
}

fn wait_for_take_back(mut client: Client, name: &AgentName) -> CommandResult<Option<AgentEntry>> {
    let deadline = Instant::now() + TAKE_BACK_PATIENCE;

    while Instant::now() < deadline {
        let mut agents = connection::summary(&mut client)?.agents.into_iter();
        let entry = agents.find(|agent| agent.name == *name);

        if entry.as_ref().is_none_or(|it| !it.attached) {
            return Ok(entry);
        }

        std::thread::sleep(ASK_EVERY);
    }

    Ok(None)
}
