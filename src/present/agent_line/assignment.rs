//! Where an agent works, and on what, in a few words.

use std::path::Path;

use crate::config::{AgentSpec, Command, Kind, Program, Prompt, Task};
use crate::engine::{Agent, Engine};
use crate::model::{limits, words};

/// A longer command is a script, whose start tells a reader nothing.
const LONGEST_COMMAND: usize = 60;

/// Returns the name of its repository's top folder, or else of its own folder, if it has one.
pub fn repository(agent: &Agent) -> Option<String> {
    let folder = match &agent.session().identity().cwd {
        Some(cwd) => Path::new(cwd),
        None if has_folder(agent.spec()) => &agent.spec().settings.cwd,
        None => return None,
    };

    match agent.probes().repository_name() {
        Some(name) => Some(name.to_owned()),
        None => last_part(folder),
    }
}

fn has_folder(spec: &AgentSpec) -> bool {
    match spec.kind {
        Kind::Process(_) | Kind::Loop { .. } => true,
        Kind::Subscription(_) | Kind::Observed => spec.has_anything_to_read(),
    }
}

/// Returns its session's task, or else what its spec tells of its work.
pub fn task(agent: &Agent, engine: &Engine) -> Option<String> {
    let mut text = match (&agent.spec().kind, &agent.session().identity().task) {
        // A work loop's session is only that of its latest action.
        (Kind::Loop { actions, .. }, _) => {
            let names: Vec<&str> = actions.keys().map(String::as_str).collect();
            names.join(", ").replace('_', " ")
        }
        (Kind::Process(_) | Kind::Subscription(_) | Kind::Observed, Some(task)) => {
            return Some(task.clone());
        }
        (Kind::Process(task), None) => describe_task(task)?,
        (Kind::Subscription(_) | Kind::Observed, None) => {
            last_part(&agent.spec().files.task_file()?.path)?
        }
    };

    engine.masker().text(&mut text);

    let line = words::line(&text, limits::TASK);
    if line.is_empty() { None } else { Some(line) }
}

fn describe_task(task: &Task) -> Option<String> {
    match (&task.prompt, &task.program) {
        (Some(Prompt::Text(text)), _) => Some(text.clone()),
        (Some(Prompt::File(path)), _) => last_part(path),
        (None, Program::Command(command)) => short_command(command),
        (None, Program::Stock(_) | Program::Http(_)) => None,
    }
}

/// Returns a command without the folder of its program, if that makes one short line.
fn short_command(command: &Command) -> Option<String> {
    let line = match command {
        Command::Shell(line) => line.trim().to_owned(),
        Command::Argv(argv) => {
            let (program, arguments) = argv.split_first()?;
            let program = Command::Argv(vec![last_part(Path::new(program))?]);

            program.followed_by(arguments.to_vec()).show()
        }
    };

    if line.len() > LONGEST_COMMAND || line.contains('\n') {
        return None;
    }

    Some(line)
}

fn last_part(path: &Path) -> Option<String> {
    Some(path.file_name()?.to_string_lossy().into_owned())
}
