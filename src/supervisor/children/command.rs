//! What a child is started with: its prompt, its arguments and its variables. It reads the disk.

use std::path::Path;

use crate::config::{Program, Prompt, Task};
use crate::engine::{Launch, UntilFailure};
use crate::model::{Environment, Problem, Protocol, limits};
use crate::os::keeper::Spawn;
use crate::protocol::{self, StockOptions, SupportFile};
use crate::{os, text};

/// Returns a launch's prompt, given what the user wrote. A model is also told how its `until` last failed.
pub fn prompt_of(launch: &Launch, written: String) -> String {
    // Any other program may take its prompt as data, and has the variable.
    let is_model = !matches!(launch.task.protocol, Protocol::Native | Protocol::Text);

    match &launch.until_failure {
        Some(failure) if is_model => with_until_failure(&written, failure),
        Some(_) | None => written,
    }
}

fn with_until_failure(prompt: &str, failure: &UntilFailure) -> String {
    let UntilFailure {
        command,
        how,
        output,
    } = failure;

    let prompt = prompt.trim_end();
    let lead = format!("The work is done when `{command}` passes. After the last run it {how}");

    if output.is_empty() {
        return format!("{prompt}\n\n{lead}, and printed nothing.");
    }

    // The indent keeps any line of the output from passing for the prompt's own words.
    let quoted = output.replace('\n', "\n    ");
    format!("{prompt}\n\n{lead}. This is the end of its output:\n\n    {quoted}")
}

/// Returns the prompt that the user wrote. A file is read afresh, and its placeholders are filled in.
pub fn written_prompt(launch: &Launch) -> Result<Option<String>, Problem> {
    let path = match &launch.task.prompt {
        None => return Ok(None),
        Some(Prompt::Text(text)) => return Ok(Some(text.clone())),
        Some(Prompt::File(path)) => path,
    };

    let text = read_text(path).map_err(|problem| {
        problem.within(format_args!(
            "cannot read the prompt file {}",
            path.display()
        ))
    })?;

    match &launch.placeholders {
        Some(placeholders) => Ok(Some(placeholders.fill(&text))),
        None => Ok(Some(text)),
    }
}

/// Returns the keeper's order for a launch. `inherited` serves unless the task brings the
/// environment of its own caller.
pub fn spawn_order(
    launch: &Launch,
    prompt: Option<&str>,
    inherited: &Environment,
    state: &Path,
) -> Result<Spawn, Problem> {
    let settings = &launch.task.settings;
    if !settings.cwd.is_dir() {
        let cwd = settings.cwd.display();

        return Err(Problem::new(format!("the folder {cwd} is not there")));
    }

    let mut env = base_environment(&launch.task, launch.agent.as_deref(), inherited, state);
    set_run_variables(&mut env, launch, prompt);

    let mut support_path = None;
    if let Some(file) = &protocol::spec(launch.task.protocol).support_file {
        support_path = Some(install_support_file(file, state)?);
        set_variable(&mut env, file.variable, support_path.as_deref());
    }

    for (name, value) in protocol::spec(launch.task.protocol).variables {
        set_variable(&mut env, name, Some(value));
    }

    add_configured_variables(&mut env, &launch.task);

    Ok(Spawn {
        id: launch.id.get(),
        argv: arguments(launch, prompt, support_path.as_deref())?,
        cwd: settings.cwd.clone(),
        env,
        left_running: launch.purpose.is_left_running(),
    })
}

/// Returns the environment in which an agent's own program finds its settings and its sessions.
pub fn environment_of(
    task: &Task,
    agent: &str,
    inherited: &Environment,
    state: &Path,
) -> Environment {
    let mut env = base_environment(task, Some(agent), inherited, state);
    add_configured_variables(&mut env, task);

    env
}

fn read_text(path: &Path) -> Result<String, Problem> {
    let bytes = os::read_regular(path, limits::PROMPT_FILE as u64)
        .map_err(|error| Problem::new(error.to_string()))?;

    text::decode(&bytes)
}

/// Writes the file that a protocol's program loads, and returns its path.
fn install_support_file(file: &SupportFile, state: &Path) -> Result<String, Problem> {
    let path = state.join(file.name);
    let installed = os::read_regular(&path, file.contents.len() as u64);
    let is_current = installed.is_ok_and(|it| it == file.contents.as_bytes());

    if !is_current {
        os::write_atomically(&path, file.contents.as_bytes())
            .map_err(|error| Problem::new(format!("cannot write {}: {error}", path.display())))?;
    }

    Ok(path.display().to_string())
}

/// Returns the variables that every child gets.
pub fn base_environment(
    task: &Task,
    agent: Option<&str>,
    inherited: &Environment,
    state: &Path,
) -> Environment {
    let mut env = task
        .settings
        .base_env
        .as_deref()
        .unwrap_or(inherited)
        .clone();

    let cwd = task.settings.cwd.to_string_lossy();

    set_variable(&mut env, "PYTHONUNBUFFERED", Some("1"));
    set_variable(&mut env, "PWD", Some(&cwd));
    set_variable(
        &mut env,
        "DOGWATCH_STATE_DIR",
        Some(&state.to_string_lossy()),
    );
    set_variable(&mut env, "DOGWATCH_AGENT", agent);
    set_variable(&mut env, "DOGWATCH_PROTOCOL", Some(task.protocol.as_str()));

    env
}

fn add_configured_variables(env: &mut Environment, task: &Task) {
    for (name, value) in &task.settings.env {
        env.insert(name.clone(), value.replace('\0', ""));
    }
}

fn set_run_variables(env: &mut Environment, launch: &Launch, prompt: Option<&str>) {
    set_variable(env, "DOGWATCH_PROMPT", prompt);

    let until_output = launch.until_failure.as_ref().map(|it| it.output.as_str());
    set_variable(env, "DOGWATCH_UNTIL_OUTPUT", until_output);

    for file in protocol::specs().filter_map(|spec| spec.support_file.as_ref()) {
        env.remove(file.variable);
    }
}

/// Sets a variable. Without a value that the kernel would take, it is unset, so that an inherited
/// one cannot pass for ours.
fn set_variable(env: &mut Environment, name: &str, value: Option<&str>) {
    if let Some(value) = value
        && value.len() < limits::VARIABLE
        && !value.contains('\0')
    {
        env.insert(name.into(), value.into());
    } else {
        env.remove(name);
    }
}

fn arguments(
    launch: &Launch,
    prompt: Option<&str>,
    support_file: Option<&str>,
) -> Result<Vec<String>, Problem> {
    let spec = protocol::spec(launch.task.protocol);

    let in_session = |args: &[String]| match (&spec.sessions, &launch.session) {
        (Some(sessions), Some(session)) => sessions.arguments_to_continue(session, args),
        (None, _) | (_, None) => args.to_vec(),
    };

    let mut argv = match &launch.task.program {
        Program::Command(command) if launch.task.stock_program().is_some() => {
            in_session(&command.argv())
        }
        // Which of its words are the program's is not known, so none is taken out.
        Program::Command(command) => command.followed_by(in_session(&[])).argv(),
        Program::Stock(args) => {
            let options = StockOptions {
                args: &in_session(args),
                support_file,
                dollars_left: launch.dollars_left.map(|dollars| dollars.to_string()),
            };

            match spec.stock_command() {
                Some(stock) => stock.argv(&options)?,
                None => Vec::new(),
            }
        }
        Program::Http(_) => Vec::new(),
    };

    if let Some(prompt) = prompt
        && !spec.listens()
    {
        argv.push(prompt_as_argument(prompt));
    }

    Ok(argv)
}

/// A prompt that begins with a dash must not be read as an option.
fn prompt_as_argument(prompt: &str) -> String {
    if prompt.starts_with('-') {
        format!(" {prompt}")
    } else {
        prompt.to_owned()
    }
}
