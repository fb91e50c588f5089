//! Finds what a config needs and the machine lacks. None of the user's commands is run.

use std::path::{Path, PathBuf};

use super::check_command::first_command;
use super::command_line::CommandLine;
use super::elsewhere::found_elsewhere;
use super::{commission, credentials, shebang};
use crate::config::{AgentSpec, Command, Config, MetricSource, Program, Prompt, Settings, Task};
use crate::model::{ConfigPart, Environment, Flaw, PathKind, limits};
use crate::os;
use crate::protocol::{self, StockCommand};

/// Where programs are looked for when `PATH` is not set, as `execvp` does.
const DEFAULT_PATH: &str = "/bin:/usr/bin";

/// Checks a config against the disk, and against the environment that its commands would get.
pub struct Inspector<'a> {
    config: &'a Config,
    env: &'a Environment,
}

impl<'a> Inspector<'a> {
    pub fn new(config: &'a Config, env: &'a Environment) -> Self {
        Self { config, env }
    }

    /// Returns the flaws of one agent, with those of its scanners and actions.
    pub fn agent(&self, spec: &AgentSpec) -> Vec<Flaw> {
        let owner = ConfigPart::Agent;
        let settings = &spec.settings;

        let mut flaws = credentials::in_settings(&owner, settings, None, &self.config.secrets);
        flaws.extend(self.tasks_of(spec));
        flaws.extend(self.helpers_of(spec));

        for pin in &spec.pins {
            flaws.extend(self.file(&owner, PathKind::Pin, pin, limits::PINNED_FILE, settings));
        }

        if let Some(subscription) = spec.subscription()
            && let Some(endpoint) = subscription.endpoint()
        {
            flaws.extend(credentials::in_endpoint(&owner, endpoint));
        }

        flaws
    }

    /// Returns the flaws of the checks, the notifier, the report command and the fleet.
    pub fn outside_agents(&self) -> Vec<Flaw> {
        let mut flaws = Vec::new();

        for (name, check) in &self.config.checks {
            flaws.extend(self.task(&ConfigPart::Check(name.clone()), &check.task, None));

            if let Some(heal) = &check.heal {
                let owner = ConfigPart::Heal(name.clone());
                flaws.extend(self.command(&owner, heal, &check.task.settings));
            }
        }

        for (name, task) in self.config.own_tasks() {
            flaws.extend(self.task(&ConfigPart::Other(name.into()), task, None));
        }

        if let Some(replies) = self.config.replies() {
            // Its headers are those of `[notify]`, which have been looked at.
            let mut url = replies.clone();
            url.headers.clear();

            let owner = ConfigPart::Other("[notify] reply_url".into());
            flaws.extend(credentials::in_endpoint(&owner, &url));
        }

        if let Some(fleet) = &self.config.fleet
            && let Some(token) = &fleet.server.token
        {
            let owner = ConfigPart::Other("[fleet]".into());
            flaws.extend(credentials::in_value(&owner, "token", token));
        }

        flaws
    }

    /// Returns the flaws of an agent's own task or its actions, then those of its scanners.
    fn tasks_of(&self, spec: &AgentSpec) -> Vec<Flaw> {
        let inherited = Some(&spec.settings);
        let mut flaws = Vec::new();

        for (action, task) in spec.work() {
            let owner = match action {
                Some(name) => ConfigPart::Action(name.into()),
                None => ConfigPart::Agent,
            };
            flaws.extend(self.task(&owner, task, inherited));
        }

        for (name, task) in spec.scanners() {
            flaws.extend(self.task(&ConfigPart::Scanner(name.clone()), task, inherited));
        }

        flaws
    }

    /// Returns the flaws of an agent's metric commands and its `until`.
    fn helpers_of(&self, spec: &AgentSpec) -> Vec<Flaw> {
        let mut flaws = Vec::new();

        for (name, metric) in &spec.metrics {
            if let MetricSource::Command(command) = &metric.source {
                let owner = ConfigPart::Other(format!("metric {name}"));
                flaws.extend(self.command(&owner, command, &spec.settings));
            }
        }

        flaws.extend(self.until_of(spec));
        flaws
    }

    /// Returns what an agent's `until` lacks, unless its prompt asks it to write that.
    fn until_of(&self, spec: &AgentSpec) -> Option<Flaw> {
        let mut flaw = self.check(&ConfigPart::Until, spec.until.as_ref()?, &spec.settings)?;

        if let Flaw::Missing {
            owner,
            path,
            found_in,
            ..
        } = &mut flaw
        {
            let path = Path::new(path);
            if commission::awaited_file(spec).is_some_and(|awaited| awaited == path) {
                return None;
            }

            let is_nowhere = found_in.is_none() && !path.exists();
            if is_nowhere && commission::is_writable_by_a_run(path, spec) {
                *owner = ConfigPart::UntilScript;
            }
        }

        Some(flaw)
    }

    fn task(&self, owner: &ConfigPart, task: &Task, inherited: Option<&Settings>) -> Vec<Flaw> {
        let settings = &task.settings;

        let mut flaws = credentials::in_settings(owner, settings, inherited, &self.config.secrets);
        flaws.extend(self.program_of(owner, task));

        // In a missing folder everything else is missing too, and saying so would add nothing.
        if !settings.cwd.is_dir() {
            return flaws;
        }

        if let Some(before) = &task.before {
            let owner = ConfigPart::Before(Box::new(owner.clone()));
            flaws.extend(self.check(&owner, before, settings));
        }
        if let Some(after) = &task.after {
            flaws.extend(self.command(owner, after, settings));
        }

        if let Some(Prompt::File(path)) = &task.prompt {
            let most = limits::PROMPT_FILE as u64;
            flaws.extend(self.file(owner, PathKind::Prompt, path, most, settings));
        }

        flaws
    }

    /// Returns the flaw of a file that dogwatch itself must read, and that may have `most` bytes.
    fn file(
        &self,
        owner: &ConfigPart,
        kind: PathKind,
        path: &Path,
        most: u64,
        settings: &Settings,
    ) -> Option<Flaw> {
        let error = os::open_bounded(path, most).err()?;

        if path.exists() {
            Some(unusable(owner, kind, path, error.to_string()))
        } else {
            Some(self.missing(owner, kind, path, &settings.cwd))
        }
    }

    fn program_of(&self, owner: &ConfigPart, task: &Task) -> Vec<Flaw> {
        match &task.program {
            Program::Command(command) => {
                Vec::from_iter(self.command(owner, command, &task.settings))
            }
            Program::Stock(_) => {
                let stock = protocol::spec(task.protocol).stock_command();
                let Some(program) = stock.map(StockCommand::program) else {
                    return Vec::new();
                };

                let command = Command::Argv(vec![program.into()]);
                Vec::from_iter(self.command(owner, &command, &task.settings))
            }
            Program::Http(endpoint) => credentials::in_endpoint(owner, endpoint),
        }
    }

    /// Returns the first thing that a command lacks: its folder, its program or its script.
    fn command(&self, owner: &ConfigPart, command: &Command, settings: &Settings) -> Option<Flaw> {
        let cwd = &settings.cwd;
        if !cwd.is_dir() {
            if cwd.exists() {
                let why = "it is not a folder".to_owned();
                return Some(unusable(owner, PathKind::Folder, cwd, why));
            }

            return Some(self.missing(owner, PathKind::Folder, cwd, cwd));
        }

        self.command_line(owner, &CommandLine::of(command)?, settings)
    }

    /// Returns the first thing that an `until` or a `before` lacks. No run is bought without it, so
    /// the start of a longer shell line is looked into too, and a script's `#!` line.
    fn check(&self, owner: &ConfigPart, check: &Command, settings: &Settings) -> Option<Flaw> {
        if let Some(flaw) = self.command(owner, check, settings) {
            return Some(flaw);
        }

        let first = first_command(check)?;
        let settings = Settings {
            cwd: settings.cwd.join(first.folder),
            ..settings.clone()
        };

        // A run may be what makes the folder.
        if !settings.cwd.is_dir() {
            return None;
        }

        self.command_line(owner, &first.command_line, &settings)
            .or_else(|| self.interpreter(owner, first.command_line.program(), &settings))
    }

    /// Returns the flaw of a script that is given by its path, if its `#!` line names a missing program.
    fn interpreter(&self, owner: &ConfigPart, program: &str, settings: &Settings) -> Option<Flaw> {
        if !program.contains('/') {
            return None;
        }

        let interpreter = shebang::interpreter_of(&settings.cwd.join(program))?;
        let path = self.missing_program(&interpreter, settings)?;

        Some(self.missing(owner, PathKind::Program, &path, &settings.cwd))
    }

    fn command_line(
        &self,
        owner: &ConfigPart,
        command_line: &CommandLine,
        settings: &Settings,
    ) -> Option<Flaw> {
        let cwd = &settings.cwd;

        if let Some(path) = self.missing_program(command_line.program(), settings) {
            return Some(self.missing(owner, PathKind::Program, &path, cwd));
        }

        let script = cwd.join(command_line.script()?);
        if !script.exists() {
            return Some(self.missing(owner, PathKind::Script, &script, cwd));
        }

        None
    }

    /// Returns the path or the bare name of a program if it cannot be run.
    fn missing_program(&self, program: &str, settings: &Settings) -> Option<PathBuf> {
        if program.contains('/') {
            let path = settings.cwd.join(program);
            return if os::is_executable(&path) {
                None
            } else {
                Some(path)
            };
        }

        for folder in self.search_path(settings).split(':') {
            if os::is_executable(&settings.cwd.join(folder).join(program)) {
                return None;
            }
        }

        Some(program.into())
    }

    /// Returns the `PATH` that a command with these settings would get.
    fn search_path<'s>(&'s self, settings: &'s Settings) -> &'s str {
        let base_env = settings.base_env.as_deref().unwrap_or(self.env);
        let path = settings.env.get("PATH").or(base_env.get("PATH"));

        path.map_or(DEFAULT_PATH, String::as_str)
    }

    /// Describes a missing path, with the folder that has it or the way to install it, where either is known.
    fn missing(&self, owner: &ConfigPart, kind: PathKind, path: &Path, cwd: &Path) -> Flaw {
        let found_in = if kind == PathKind::Folder {
            None
        } else {
            found_elsewhere(path.strip_prefix(cwd).unwrap_or(path), cwd, self.config)
        };

        let path = without_dots(path);

        Flaw::Missing {
            owner: owner.clone(),
            kind,
            install: protocol::install_hint(&path),
            path,
            unusable: None,
            found_in,
        }
    }
}

fn unusable(owner: &ConfigPart, kind: PathKind, path: &Path, why: String) -> Flaw {
    Flaw::Missing {
        owner: owner.clone(),
        kind,
        path: without_dots(path),
        unusable: Some(why),
        found_in: None,
        install: None,
    }
}

fn without_dots(path: &Path) -> String {
    let path: PathBuf = path.components().collect();

    path.display().to_string()
}
