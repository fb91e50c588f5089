//! What a launch needs of the disk. That may hang, so it is done away from the main thread.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use super::command;
use crate::config::{Config, Endpoint, Program, Prompt};
use crate::engine::{Input, Launch, ProcessNews};
use crate::model::{Environment, Problem};
use crate::os::keeper::Spawn;
use crate::probe::{self, Workplace};
use crate::supervisor::hub::{Hub, HubMessage};
use crate::supervisor::lane::Lane;

/// How long a launch waits for its folder, its program and its prompt file. A dead network mount never answers.
const PATIENCE: Duration = Duration::from_secs(10);

/// A launch that can be started at once.
pub struct Prepared {
    pub launch: Launch,
    /// What the user wrote, with placeholders filled in.
    written_prompt: Option<String>,
    pub prompt: Option<String>,
    pub start: Start,
}

pub enum Start {
    Process(Spawn),
    Request(Endpoint),
}

impl Prepared {
    /// Returns where its files are.
    pub fn workplace(&self, config: &Config, state: &Path) -> Workplace {
        match &self.start {
            Start::Process(order) => Workplace::Here {
                folder: Some(self.launch.task.settings.cwd.clone()),
                guarded: probe::guarded_places(config, state, &order.env),
            },
            Start::Request(_) => Workplace::Elsewhere,
        }
    }

    /// Returns what the engine should hear of its prompt file, if it has one.
    pub fn take_prompt_news(&mut self) -> Option<Input> {
        let Some(Prompt::File(path)) = &self.launch.task.prompt else {
            return None;
        };

        let news = ProcessNews::PromptRead {
            path: path.clone(),
            text: self.written_prompt.take()?,
        };

        Some(Input::Process(self.launch.id, news))
    }
}

/// Prepares a launch, and tells the main thread how that went.
pub async fn prepare(launch: Launch, env: Arc<Environment>, lane: Lane, hub: Arc<Hub>) {
    let id = launch.id;
    let too_slow = too_slow(&launch);

    let state = hub.state().to_owned();
    let work = move || {
        let written_prompt = command::written_prompt(&launch)?;
        let prompt = written_prompt
            .clone()
            .map(|text| command::prompt_of(&launch, text));

        let start = match &launch.task.program {
            Program::Http(endpoint) => Start::Request(endpoint.clone()),
            Program::Command(_) | Program::Stock(_) => {
                let order = command::spawn_order(&launch, prompt.as_deref(), &env, &state)?;
                wait_for_program(&order);

                Start::Process(order)
            }
        };

        Ok(Box::new(Prepared {
            launch,
            written_prompt,
            prompt,
            start,
        }))
    };

    let in_time = lane.run_within(PATIENCE, work).await;
    let prepared = in_time.and_then(|result| result.unwrap_or(Err(too_slow)));

    hub.send(HubMessage::Prepared(id, prepared));
}

/// Waits until the program's disk answers. The keeper starts one process at a time, and would hang for all.
fn wait_for_program(order: &Spawn) {
    if let Some(program) = order.argv.first() {
        let _ = order.cwd.join(program).metadata();
    }
}

fn too_slow(launch: &Launch) -> Problem {
    let folder = launch.task.settings.cwd.display();
    let seconds = PATIENCE.as_secs();

    let files = match &launch.task.prompt {
        Some(Prompt::File(path)) => {
            format!(
                "the folder {folder}, the program or the prompt file {}",
                path.display()
            )
        }
        Some(Prompt::Text(_)) | None => format!("the folder {folder} or the program"),
    };

    Problem::new(format!("{files} did not answer in {seconds}s"))
}
