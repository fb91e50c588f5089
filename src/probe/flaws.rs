//! What a config needs and the machine lacks. None of the user's commands is run.

use std::path::{Path, PathBuf};

use super::found_elsewhere;
use crate::config::{
    AgentSpec, Command, Config, Endpoint, MetricSource, Program, Prompt, Settings, Task,
};
use crate::model::{ConfigPart, CredentialFault, Environment, Flaw, PathKind};
use crate::{os, protocol, text};

const INTERPRETERS: &[&str] = &[
    "python", "node", "ruby", "perl", "php", "sh", "bash", "dash", "zsh", "Rscript", "lua", "tsx",
];
/// Options that take no value, so that the word after them may be the script.
const BARE_OPTIONS: &[&str] = &[
    "-u", "-B", "-O", "-I", "-x", "-eu", "-ex", "-eux", "-w", "--",
];
const SHELL_WORDS: &[&str] = &[
    "cd", "exit", "export", "set", "unset", "exec", "eval", "source", ".", ":", "read", "trap",
    "wait", "umask", "ulimit", "command", "type", "echo", "printf", "test", "true", "false",
    "kill", "pwd", "time",
];

pub struct Inspector<'a> {
    pub config: &'a Config,
    pub env: &'a Environment,
}

impl Inspector<'_> {
    pub fn agent(&self, spec: &AgentSpec) -> Vec<Flaw> {
        let mut flaws = self.credentials(&ConfigPart::Agent, &spec.settings, None);
        for (action, task) in spec.work() {
            flaws.extend(self.task(
                &action.map_or(ConfigPart::Agent, |name| ConfigPart::Action(name.into())),
                task,
                Some(&spec.settings),
            ));
        }
        for (name, task) in spec.scanners() {
            flaws.extend(self.task(
                &ConfigPart::Scanner(name.clone()),
                task,
                Some(&spec.settings),
            ));
        }
        let measures = spec
            .metrics
            .iter()
            .filter_map(|(name, metric)| match &metric.source {
                MetricSource::Command(command) => Some((format!("metric {name}"), command)),
                _ => None,
            });
        for (name, command) in
            measures.chain(spec.until.iter().map(|until| ("`until`".into(), until)))
        {
            flaws.extend(self.command(&ConfigPart::Other(name), command, &spec.settings));
        }
        let pins = spec.pins.iter().filter(|pin| !pin.is_file());
        flaws.extend(
            pins.map(|pin| {
                self.missing(&ConfigPart::Agent, PathKind::Pin, pin, &spec.settings.cwd)
            }),
        );
        flaws.extend(
            spec.subscription()
                .and_then(|it| it.endpoint())
                .into_iter()
                .flat_map(|it| endpoint(&ConfigPart::Agent, it)),
        );
        flaws
    }

    /// The checks, the notifier and the report command.
    pub fn rest(&self) -> Vec<Flaw> {
        let mut flaws = Vec::new();
        for (name, check) in &self.config.checks {
            flaws.extend(self.task(&ConfigPart::Check(name.clone()), &check.task, None));
            flaws.extend(check.heal.iter().filter_map(|heal| {
                self.command(&ConfigPart::Heal(name.clone()), heal, &check.task.settings)
            }));
        }
        flaws.extend(
            self.config
                .own_tasks()
                .flat_map(|(name, task)| self.task(&ConfigPart::Other(name.into()), task, None)),
        );
        let token = self
            .config
            .fleet
            .as_ref()
            .and_then(|fleet| fleet.server.token.as_deref());
        flaws.extend(token.and_then(fault_of).map(|fault| Flaw::Credential {
            owner: ConfigPart::Other("[fleet]".into()),
            name: "token".into(),
            fault,
        }));
        flaws
    }

    pub fn task(&self, owner: &ConfigPart, task: &Task, inherited: Option<&Settings>) -> Vec<Flaw> {
        let settings = &task.settings;
        let mut flaws = self.credentials(owner, settings, inherited);
        match &task.program {
            Program::Command(command) => flaws.extend(self.command(owner, command, settings)),
            Program::Stock(_) => {
                let program = protocol::spec(task.protocol)
                    .stock_command()
                    .map(protocol::StockCommand::program)
                    .map(|program| Command::Argv(vec![program.into()]));
                flaws.extend(program.and_then(|program| self.command(owner, &program, settings)));
            }
            Program::Http(target) => flaws.extend(endpoint(owner, target)),
        }
        if settings.cwd.is_dir() {
            flaws.extend(
                task.before
                    .iter()
                    .chain(&task.after)
                    .filter_map(|gate| self.command(owner, gate, settings)),
            );
            if let Some(Prompt::File(path)) = task
                .prompt
                .as_ref()
                .filter(|it| matches!(it, Prompt::File(path) if !path.exists()))
            {
                flaws.push(self.missing(owner, PathKind::Prompt, path, &settings.cwd));
            }
        }
        flaws
    }

    fn missing(&self, owner: &ConfigPart, kind: PathKind, path: &Path, cwd: &Path) -> Flaw {
        let found_in = found_elsewhere(path.strip_prefix(cwd).unwrap_or(path), cwd, self.config)
            .filter(|_| kind != PathKind::Folder);
        let path = path.components().collect::<PathBuf>().display().to_string();
        Flaw::Missing {
            owner: owner.clone(),
            kind,
            install: protocol::install_hint(&path),
            path,
            found_in,
        }
    }

    fn command(&self, owner: &ConfigPart, command: &Command, settings: &Settings) -> Option<Flaw> {
        let cwd = &settings.cwd;
        if !cwd.is_dir() {
            return Some(self.missing(owner, PathKind::Folder, cwd, cwd));
        }
        let argv = words_of(command)?;
        let program = argv.first()?;
        let inherited = settings.base_env.as_deref().unwrap_or(self.env);
        let search = settings
            .env
            .get("PATH")
            .or(inherited.get("PATH"))
            .map_or("/bin:/usr/bin", String::as_str);
        let is_there = match program.contains('/') {
            true => os::is_executable(&cwd.join(program)),
            false => search
                .split(':')
                .any(|folder| os::is_executable(&cwd.join(folder).join(program))),
        };
        if !is_there {
            let path = if program.contains('/') {
                cwd.join(program)
            } else {
                program.into()
            };
            return Some(self.missing(owner, PathKind::Program, &path, cwd));
        }
        let script = cwd.join(script_of(&argv)?);
        (!script.exists()).then(|| self.missing(owner, PathKind::Script, &script, cwd))
    }

    /// Those of `settings` that it has not merely inherited.
    fn credentials(
        &self,
        owner: &ConfigPart,
        settings: &Settings,
        inherited: Option<&Settings>,
    ) -> Vec<Flaw> {
        let unset = settings
            .unset
            .iter()
            .filter(|name| inherited.is_none_or(|it| !it.unset.contains(name)));
        let mut faults: Vec<(String, CredentialFault)> = unset
            .map(|name| (name.clone(), CredentialFault::Unset))
            .collect();
        for (name, value) in settings
            .env
            .iter()
            .filter(|(name, value)| inherited.is_none_or(|it| it.env.get(*name) != Some(value)))
        {
            let is_secret = text::is_secret_name(name) || self.config.secrets.contains(name);
            let is_explained = value.is_empty() && !settings.unset.is_empty();
            faults.extend(
                fault_of(value)
                    .filter(|_| is_secret && !is_explained)
                    .map(|fault| (name.clone(), fault)),
            );
        }
        faults
            .into_iter()
            .map(|(name, fault)| Flaw::Credential {
                owner: owner.clone(),
                name,
                fault,
            })
            .collect()
    }
}

fn fault_of(credential: &str) -> Option<CredentialFault> {
    text::is_placeholder(credential).then_some(if credential.trim().is_empty() {
        CredentialFault::Empty
    } else {
        CredentialFault::StandIn
    })
}

fn endpoint(owner: &ConfigPart, endpoint: &Endpoint) -> Vec<Flaw> {
    let flaw = |name: &str, fault: CredentialFault| Flaw::Credential {
        owner: owner.clone(),
        name: name.into(),
        fault,
    };
    if !endpoint.unset.is_empty() {
        return endpoint
            .unset
            .iter()
            .map(|name| flaw(name, CredentialFault::Unset))
            .collect();
    }
    let headers = endpoint.headers.iter().filter_map(|(name, value)| {
        Some(flaw(name, fault_of(text::secrets_in_header(name, value)?)?))
    });
    headers
        .chain(
            text::secrets_in_url(&endpoint.url)
                .into_iter()
                .filter_map(|secret| Some(flaw("in the URL", fault_of(secret)?))),
        )
        .collect()
}

/// A shell line is looked into only while it is one plain command: more would be a guess.
fn words_of(command: &Command) -> Option<Vec<String>> {
    match command {
        Command::Argv(argv) => Some(argv.clone()),
        Command::Shell(line) if line.contains(|c| ";&|$`(){}<>*?[~!#=\n".contains(c)) => None,
        Command::Shell(line) => shlex::split(line).filter(|words| {
            words
                .first()
                .is_some_and(|it| !SHELL_WORDS.contains(&it.as_str()))
        }),
    }
}

fn script_of(argv: &[String]) -> Option<&String> {
    let name = argv
        .first()?
        .rsplit('/')
        .next()?
        .trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
    let script = argv
        .iter()
        .skip(1)
        .find(|word| !BARE_OPTIONS.contains(&word.as_str()));
    // Node finds `app` as app.js, and a placeholder is not known yet.
    let is_path = |word: &&String| {
        !word.starts_with(['-', '+'])
            && !word.contains('{')
            && (name != "node" || word.contains(".js") || word.contains(".mjs"))
    };
    script
        .filter(|_| INTERPRETERS.contains(&name))
        .filter(is_path)
}
