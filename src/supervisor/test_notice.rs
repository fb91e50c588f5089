//! What `notify --test` does: it sends as a supervisor would, once, and says what came back.

use std::io::{Read, Seek, Write};
use std::path::Path;
use std::process::{Command, ExitStatus};
use std::time::{Duration, Instant};

use anyhow::{Context, anyhow, bail};

use super::children;
use crate::config::{self, Endpoint, Program, Recipient, Task};
use crate::courier::{self, TapStream};
use crate::engine::Letter;
use crate::model::{Environment, limits, words};
use crate::os::Helper;
use crate::present;

/// How often a command is asked whether it has ended.
const POLL_PERIOD: Duration = Duration::from_millis(20);

/// Of what a command printed, this much is shown.
const SHOWN_BYTES: usize = 2_000;

/// Sends a test notice. Returns the reply, or else why it failed. Neither is masked for the config.
pub async fn send_test_notice(
    recipient: &Recipient,
    env: &Environment,
    state: &Path,
) -> anyhow::Result<String> {
    let task = &recipient.task;
    let limit = task.settings.timeout.unwrap_or_default();
    let patience = limit.to_std()?;
    let timed_out = || anyhow!("timed out after {}", words::setting(limit));

    match (&task.program, present::test_letter(recipient.format)) {
        (Program::Http(endpoint), letter) => {
            check_variables(endpoint)?;

            let sent = tokio::time::timeout(patience, courier::send(endpoint, &letter)).await;
            match sent.map_err(|_elapsed| timed_out())? {
                Ok(accepted) => Ok(accepted.reply),
                Err(rejected) => bail!(rejected.why),
            }
        }
        (Program::Command(command), Letter::Json(input)) => {
            let mut process = process_of(command, task, env, state)?;
            let (status, printed) = run(&mut process, &input, patience)?.ok_or_else(timed_out)?;

            let reply = format!("{status} {}", words::line(&printed, SHOWN_BYTES));
            if !status.success() {
                bail!(reply.trim_end().to_owned());
            }

            Ok(reply.trim_end().to_owned())
        }
        (Program::Command(_) | Program::Stock(_), _) => bail!("a command only takes JSON"),
    }
}

/// Connects to the topic to which the buttons post, and hangs up.
pub async fn try_listening(replies: &Endpoint) -> anyhow::Result<String> {
    check_variables(replies)?;

    match TapStream::open(replies, None).await {
        Ok(_stream) => Ok("it can be listened to".to_owned()),
        Err(error) => bail!(TapStream::describe_failure(replies, &error)),
    }
}

fn check_variables(endpoint: &Endpoint) -> anyhow::Result<()> {
    match endpoint.unset.first() {
        Some(name) => bail!("the variable {name} is not set"),
        None => Ok(()),
    }
}

fn process_of(
    command: &config::Command,
    task: &Task,
    env: &Environment,
    state: &Path,
) -> anyhow::Result<Command> {
    let argv = command.argv();
    let (program, arguments) = argv.split_first().context("its command is empty")?;

    let mut process = Command::new(program);
    process
        .args(arguments)
        .current_dir(&task.settings.cwd)
        .env_clear()
        .envs(children::base_environment(task, None, env, state));

    Ok(process)
}

/// Returns how a process ended and all that it printed, or `None` if it had to be ended.
fn run(
    process: &mut Command,
    input: &str,
    patience: Duration,
) -> anyhow::Result<Option<(ExitStatus, String)>> {
    // Files, unlike pipes, hold up nothing.
    let mut stdin = tempfile::tempfile()?;
    stdin.write_all(input.as_bytes())?;
    stdin.rewind()?;

    let mut output = tempfile::tempfile()?;
    process
        .stdin(stdin)
        .stdout(output.try_clone()?)
        .stderr(output.try_clone()?);

    let failure = format!("could not start {}", process.get_program().display());
    let (mut helper, _no_pipes) = Helper::start(process).context(failure)?;
    let deadline = Instant::now() + patience;

    while Instant::now() < deadline {
        if let Some(status) = helper.try_wait()? {
            let mut printed = Vec::new();
            output.rewind()?;
            (output.take(limits::SERVICE_REPLY as u64)).read_to_end(&mut printed)?;

            return Ok(Some((
                status,
                String::from_utf8_lossy(&printed).into_owned(),
            )));
        }

        std::thread::sleep(POLL_PERIOD);
    }

    Ok(None)
}
