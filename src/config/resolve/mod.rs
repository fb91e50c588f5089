//! From the file as written to a [`Config`], with the checks that span keys.

mod agent;
mod task;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::source::{At, Mistake};
use super::values::{CommandValue, Ordered, Text};
use super::*;
use crate::model::{Calendar, Span, limits, words};

type Checked<T> = Result<T, Mistake>;

struct Resolver<'a> {
    context: &'a Context,
    folder: PathBuf,
    budgets: BTreeMap<String, Budget>,
}

fn entries<T>(table: Option<Ordered<T>>) -> Vec<(String, T)> {
    table.unwrap_or_default().0
}

/// Resolves each entry of the table under `key`.
fn each<T, R, C: FromIterator<(String, R)>>(
    table: Option<Ordered<T>>,
    at: &At,
    resolve: impl Fn(&str, T, &At) -> Checked<R>,
) -> Checked<C> {
    let one =
        |(name, entry): (String, T)| Ok((name.clone(), resolve(&name, entry, &at.key(&name))?));
    entries(table).into_iter().map(one).collect()
}

fn unknown<'a>(
    at: &At,
    what: &str,
    name: &str,
    known: impl Iterator<Item = &'a str>,
    otherwise: &str,
) -> Mistake {
    let help = words::nearest(name, known).map_or(otherwise.into(), |nearest| {
        format!("did you mean `{nearest}`?")
    });
    at.mistake(format!("there is no {what} `{name}`"), help)
}

fn period(span: Span, at: &At) -> Checked<Span> {
    let enough = span >= Span::milliseconds(10);
    enough
        .then_some(span)
        .ok_or_else(|| at.mistake("the period is too short", "use \"10ms\" or more"))
}

pub fn config(file: raw::File, path: Option<&Path>, context: &Context) -> Checked<Config> {
    let top = At::default();
    let folder = path
        .and_then(Path::parent)
        .unwrap_or(&context.home)
        .to_path_buf();
    let budgets = each(file.budgets, &top.key("budgets"), |_, raw, at| {
        budget(raw, at)
    })?;
    let resolver = Resolver {
        context,
        folder,
        budgets,
    };
    let agents: Vec<(String, AgentSpec)> =
        each(file.agents, &top.key("agents"), |name, raw, at| {
            resolver.agent(name, raw, at)
        })?;
    if agents.len() > limits::AGENTS {
        return Err(top
            .key("agents")
            .mistake("too many agents", format!("keep to {}", limits::AGENTS)));
    }
    let agents: Vec<_> = agents
        .into_iter()
        .map(|(_, agent)| Arc::new(agent))
        .collect();
    let report = file.report.unwrap_or_default();
    let listen = |raw: raw::Prometheus| {
        let mistake = |_| {
            top.key("prometheus")
                .key("listen")
                .mistake("not an address", "write it like \"127.0.0.1:9464\"")
        };
        raw.listen
            .map(|listen| listen.parse().map_err(mistake))
            .transpose()
    };
    Ok(Config {
        path: path.map(Path::to_path_buf),
        calendar: Calendar {
            zone: file
                .timezone
                .map_or(Ok(context.zone), |name| zone(&name, &top.key("timezone")))?,
            day_starts: file.day_starts.map(|time| time.0).unwrap_or_default(),
        },
        retention: file.retention.map_or(Span::days(30), |span| span.0),
        secrets: file.secrets.unwrap_or_default(),
        report_at: report.at.map(|time| time.0),
        report_command: report
            .command
            .map(|it| resolver.messenger(Program::Command(resolver.command(it)))),
        notify: file
            .notify
            .map(|raw| resolver.notify(raw, &top.key("notify")))
            .transpose()?,
        checks: each(file.checks, &top.key("checks"), |_, raw, at| {
            resolver.check(raw, &agents, at)
        })?,
        console: file.console.unwrap_or_default(),
        keys: entries(file.keys)
            .into_iter()
            .map(|(action, keys)| (action, keys.0))
            .collect(),
        fleet: file
            .fleet
            .map(|raw| resolver.fleet(raw, &top.key("fleet")))
            .transpose()?,
        prometheus: file.prometheus.map(listen).transpose()?.flatten(),
        agents,
        budgets: resolver.budgets,
        folder: resolver.folder,
    })
}

fn zone(name: &str, at: &At) -> Checked<crate::model::Zone> {
    let names = crate::model::Zone::names();
    let known = names.iter().map(String::as_str);
    name.parse().map_err(|_| {
        unknown(
            at,
            "time zone",
            name,
            known,
            "use an IANA name such as \"Europe/Paris\"",
        )
    })
}

fn budget(raw: raw::Budget, at: &At) -> Checked<Budget> {
    let given =
        BudgetWindow::ALL
            .iter()
            .zip([raw.per_hour, raw.per_day, raw.per_month, raw.per_run]);
    let limits: BTreeMap<_, _> = given
        .filter_map(|(window, limit)| Some((*window, limit?.0)))
        .collect();
    if limits.is_empty() {
        return Err(at.mistake(
            "the budget has no limit",
            "set per_hour, per_day, per_month or per_run",
        ));
    }
    if raw.unit.as_ref().is_some_and(|unit| unit.trim().is_empty()) {
        return Err(at
            .key("unit")
            .mistake("it is empty", "write usd, tokens or a word of your own"));
    }
    Ok(Budget {
        unit: raw.unit.map_or("usd".into(), crate::model::lenient::unit),
        limits,
    })
}

impl Context {
    /// Replaces each `${VAR}`, and notes those that are not set.
    pub fn expand(&self, text: &str, unset: &mut Vec<String>) -> String {
        let (mut expanded, mut rest) = (String::new(), text);
        while let Some((before, (name, after))) = rest
            .split_once("${")
            .and_then(|(a, b)| Some((a, b.split_once('}')?)))
        {
            expanded.push_str(before);
            match self.env.get(name) {
                Some(value) => expanded.push_str(value),
                None => unset.push(name.to_owned()),
            }
            rest = after;
        }
        expanded + rest
    }

    pub fn endpoint(&self, url: &str, headers: &[(String, String)]) -> Endpoint {
        let mut unset = Vec::new();
        let headers = headers
            .iter()
            .map(|(name, value)| (name.clone(), self.expand(value, &mut unset)))
            .collect();
        Endpoint {
            url: self.expand(url, &mut unset),
            headers,
            unset,
        }
    }

    fn path(&self, base: &Path, path: &str) -> PathBuf {
        match path.strip_prefix('~') {
            Some(rest) if rest.is_empty() || rest.starts_with('/') => {
                self.home.join(rest.trim_start_matches('/'))
            }
            _ => base.join(path),
        }
        .components()
        .collect()
    }
}

impl Resolver<'_> {
    fn command(&self, command: CommandValue) -> Command {
        let home = |word: String| match word.starts_with("~/") {
            true => self
                .context
                .path(Path::new(""), &word)
                .display()
                .to_string(),
            false => word,
        };
        match command.0 {
            Command::Argv(argv) => Command::Argv(argv.into_iter().map(home).collect()),
            shell => shell,
        }
    }

    fn endpoint(
        &self,
        url: &str,
        headers: Option<Ordered<Text>>,
        schemes: &[&str],
        at: &At,
    ) -> Checked<Endpoint> {
        let headers: Vec<_> = entries(headers)
            .into_iter()
            .map(|(name, value)| (name, value.0))
            .collect();
        let endpoint = self.context.endpoint(url, &headers);
        let has_scheme = |scheme: &&str| endpoint.url.starts_with(&format!("{scheme}://"));
        if endpoint.unset.is_empty() && !schemes.iter().any(has_scheme) {
            return Err(at.key("url").mistake(
                "not a URL that works here",
                format!("begin it with {}://", schemes.join(":// or ")),
            ));
        }
        Ok(endpoint)
    }

    fn command_or_url(
        &self,
        command: Option<CommandValue>,
        url: Option<String>,
        headers: Option<Ordered<Text>>,
        at: &At,
    ) -> Checked<Program> {
        match (command, url) {
            (Some(command), None) => Ok(Program::Command(self.command(command))),
            (None, Some(url)) => self
                .endpoint(&url, headers, &["http", "https"], at)
                .map(Program::Http),
            _ => Err(at.mistake(
                "it needs either `command` or `url`",
                "set exactly one of them",
            )),
        }
    }

    fn base_settings(&self) -> Settings {
        Settings {
            cwd: self.folder.clone(),
            ..Settings::default()
        }
    }

    fn messenger(&self, program: Program) -> Task {
        Task::new(
            program,
            Settings {
                timeout: Some(Span::minutes(1)),
                ..self.base_settings()
            },
        )
    }

    fn notify(&self, raw: raw::Notify, at: &At) -> Checked<Task> {
        Ok(self.messenger(self.command_or_url(raw.command, raw.url, raw.headers, at)?))
    }

    fn check(&self, raw: raw::Check, agents: &[Arc<AgentSpec>], at: &At) -> Checked<Check> {
        let names = agents.iter().map(|agent| agent.name.as_str());
        if let Some(name) = raw
            .agent
            .as_deref()
            .filter(|name| !names.clone().any(|known| known == *name))
        {
            return Err(unknown(
                &at.key("agent"),
                "agent",
                name,
                names,
                "add it under [agents], even as an empty table",
            ));
        }
        let own = raw::Settings {
            cwd: raw.cwd,
            env: raw.env,
            timeout: raw.timeout,
            ..raw::Settings::default()
        };
        let base = Settings {
            timeout: Some(Span::seconds(10)),
            ..self.base_settings()
        };
        Ok(Check {
            task: Task::new(
                self.command_or_url(raw.command, raw.url, raw.headers, at)?,
                self.settings(own, base, at)?,
            ),
            every: period(
                raw.every.map_or(Span::minutes(1), |span| span.0),
                &at.key("every"),
            )?,
            agent: raw.agent.map(Into::into),
            heal: raw.heal.map(|heal| self.command(heal)),
        })
    }

    fn fleet(&self, raw: raw::Fleet, at: &At) -> Checked<Fleet> {
        let expand = |text: String| self.context.expand(&text, &mut Vec::new());
        let path = |path: Option<String>| path.map(|path| self.context.path(&self.folder, &path));
        if raw.host.as_deref().is_some_and(|host| !is_host_name(host)) {
            return Err(at
                .key("host")
                .mistake("not a host name", "use letters, digits, `-` and `_`"));
        }
        if raw.tls_cert.is_some() != raw.tls_key.is_some() {
            return Err(at.mistake(
                "a client certificate needs its key",
                "set both tls_cert and tls_key",
            ));
        }
        let replicas = raw.replicas.map_or(1, |count| count.0 as usize);
        if !(1..=5).contains(&replicas) {
            return Err(at
                .key("replicas")
                .mistake("JetStream keeps 1 to 5 copies", "use 1, or 3 on a cluster"));
        }
        let no_url = || at.mistake("it has no `url`", "set url = \"nats://host:4222\"");
        let server = FleetServer {
            url: raw.url.map(expand).ok_or_else(no_url)?,
            token: raw.token.map(expand),
            credentials: path(raw.credentials),
            tls_ca: path(raw.tls_ca),
            tls_identity: path(raw.tls_cert).zip(path(raw.tls_key)),
        };
        Ok(Fleet {
            server,
            host: raw.host,
            replicas,
            control: raw.control.unwrap_or(false),
        })
    }
}

/// A host's name is one token of a NATS subject.
fn is_host_name(name: &str) -> bool {
    !name.is_empty()
        && name
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "-_".contains(c))
}
