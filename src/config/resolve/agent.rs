//! Which kind of agent a table describes, and the agents that `run` and `watch` describe.

use super::*;
use crate::api::RunRequest;
use crate::model::Watch;
use crate::model::{AgentName, Problem};
use crate::protocol::{Frames, spec};

impl Resolver<'_> {
    pub(super) fn agent(&self, name: &str, raw: raw::Agent, at: &At) -> Checked<AgentSpec> {
        AgentSpec::check_name(name).map_err(|why| at.mistake(why, "rename the agent"))?;
        let settings = self.settings((&raw).into(), self.base_settings(), at)?;
        let kind = self.kind(&raw, &settings, at)?;
        refuse_idle_keys(&raw, &kind, at)?;
        let schedule = match (raw.every, raw.cron) {
            (Some(_), Some(_)) => {
                return Err(at
                    .key("cron")
                    .mistake("`every` is set too", "keep one of them"));
            }
            (Some(every), None) => Some(Schedule::Every(period(every.0, &at.key("every"))?)),
            (None, Some(cron)) => {
                let mistake = |error| {
                    at.key("cron").mistake(
                        format!("{error}"),
                        "write five fields, such as \"30 2 * * *\"",
                    )
                };
                Some(Schedule::Cron(Box::new(cron.parse().map_err(mistake)?)))
            }
            (None, None) => None,
        };
        if schedule.as_ref().is_some_and(|it| {
            it.next_after(Default::default(), &Default::default())
                .is_none()
        }) {
            return Err(at
                .key("cron")
                .mistake("no date ever matches it", "check the day and the month"));
        }
        if raw.max_runs.as_ref().is_some_and(|count| count.0 == 0) {
            return Err(at
                .key("max_runs")
                .mistake("with 0 nothing would ever run", "use 1 or more"));
        }
        Ok(AgentSpec {
            name: name.into(),
            kind,
            schedule,
            until: raw.until.map(|until| self.command(until)),
            max_runs: raw.max_runs.map(|count| count.0),
            pins: raw
                .pin
                .iter()
                .flatten()
                .map(|pin| self.context.path(&settings.cwd, pin))
                .collect(),
            metrics: each(raw.metrics, &at.key("metrics"), |_, raw, at| {
                self.metric(raw, &settings, at)
            })?,
            conversation: false,
            settings,
        })
    }

    fn kind(&self, raw: &raw::Agent, settings: &Settings, at: &At) -> Checked<Kind> {
        let protocol = raw.protocol.unwrap_or_default();
        let url = raw
            .url
            .as_ref()
            .filter(|_| !spec(protocol).is_reached_by_url());
        let given = [
            ("command", raw.command.is_some()),
            ("url", url.is_some()),
            ("file", raw.file.is_some()),
            ("scanners", raw.scanners.is_some()),
        ];
        if let [(first, _), (second, _), ..] = given
            .into_iter()
            .filter(|(_, set)| *set)
            .collect::<Vec<_>>()[..]
        {
            return Err(at.key(second).mistake(
                format!("`{first}` is set too"),
                "keep one of them, or make two agents",
            ));
        }
        let feed = match (url, &raw.file) {
            (Some(url), _) => Feed::at(self.endpoint(
                url,
                raw.headers.clone(),
                &["ws", "wss", "http", "https"],
                at,
            )?),
            (_, Some(file)) => Feed::File(self.context.path(&settings.cwd, file)),
            _ if raw.scanners.is_some() => {
                return Ok(Kind::Loop {
                    scanners: each(raw.scanners.clone(), &at.key("scanners"), |_, raw, at| {
                        self.scanner(&raw, settings, at)
                    })?,
                    actions: each(
                        raw.actions.clone(),
                        &at.key("actions"),
                        |name, action, at| {
                            self.action(name, &with_gates_of(raw, action), settings, at)
                        },
                    )?,
                });
            }
            _ if raw.command.is_some() || raw.protocol.is_some() => {
                return Ok(Kind::Process(Box::new(self.task(
                    raw.into(),
                    settings.clone(),
                    at,
                )?)));
            }
            _ => return Ok(Kind::Observed),
        };
        let [resume, cancel, say, hello] = [
            &raw.resume_frame,
            &raw.cancel_frame,
            &raw.say_frame,
            &raw.hello_frame,
        ]
        .map(|it| it.clone().map(|frame| frame.0));
        let answer_url = raw
            .answer_url
            .as_ref()
            .map(|url| self.context.expand(url, &mut Vec::new()));
        Ok(Kind::Subscription(Box::new(Subscription {
            feed,
            protocol,
            answer_url,
            frames: Frames {
                resume,
                cancel,
                say,
                hello,
            },
        })))
    }

    fn metric(&self, raw: raw::Metric, settings: &Settings, at: &At) -> Checked<Metric> {
        let source = match (raw.file, raw.command, raw.pointer) {
            (_, _, Some(pointer)) if !pointer.is_empty() && !pointer.starts_with('/') => {
                let help = format!("begin it with a slash: \"/{}\"", pointer.replace('.', "/"));
                return Err(at.key("pointer").mistake("not a JSON Pointer", help));
            }
            (Some(file), None, pointer) => MetricSource::File {
                path: self.context.path(&settings.cwd, &file),
                pointer: pointer.unwrap_or_default(),
            },
            (None, Some(command), None) => MetricSource::Command(self.command(command)),
            (None, None, None) => MetricSource::Events,
            _ => {
                return Err(at.mistake(
                    "a metric has one source",
                    "set `file` with `pointer`, or `command` alone",
                ));
            }
        };
        Ok(Metric {
            source,
            goal: raw.goal.map(|goal| goal.0),
            better: raw.better,
        })
    }
}

/// Gates set on a work loop apply to each action that sets none of its own.
fn with_gates_of(agent: &raw::Agent, action: raw::Action) -> raw::Action {
    raw::Action {
        approve: action.approve.or(agent.approve),
        before: action.before.or(agent.before.clone()),
        after: action.after.or(agent.after.clone()),
        moves: action.moves.or(agent.moves.clone()),
        ..action
    }
}

/// A key that would do nothing on this kind of agent is a mistake, not something to pass over in silence.
fn refuse_idle_keys(raw: &raw::Agent, kind: &Kind, at: &At) -> Checked<()> {
    macro_rules! only {
        ($allowed:expr, $needs:literal: $($key:ident),+) => {$(
            if raw.$key.is_some() && !$allowed {
                let help = concat!("remove it, or give the agent ", $needs);
                return Err(at.key(stringify!($key)).mistake("this kind of agent has no use for it", help));
            }
        )+};
    }
    let (process, work_loop) = (
        matches!(kind, Kind::Process(_)),
        matches!(kind, Kind::Loop { .. }),
    );
    only!(process, "a `command` or a `protocol`": args, prompt, prompt_file);
    only!(process || work_loop, "a `command` or `scanners`": every, cron, until, max_runs, pin, approve, before, after);
    only!(work_loop, "`scanners`": actions);
    only!(raw.url.is_some(), "a `url`": headers, answer_url, resume_frame, cancel_frame, say_frame, hello_frame);
    Ok(())
}

impl Feed {
    fn at(endpoint: Endpoint) -> Self {
        if endpoint.url.starts_with("ws") {
            Self::WebSocket(endpoint)
        } else {
            Self::EventStream(endpoint)
        }
    }
}

impl AgentSpec {
    pub fn check_name(name: &str) -> Result<(), Problem> {
        let usable = !name.trim().is_empty()
            && name.len() <= limits::NAME
            && !name.contains(char::is_control);
        let why = || {
            format!(
                "an agent's name takes 1 to {} bytes, and no control characters",
                limits::NAME
            )
        };
        usable.then_some(()).ok_or_else(|| Problem::new(why()))
    }

    pub fn observed(name: &str) -> Self {
        Self {
            name: name.into(),
            ..Self::default()
        }
    }

    pub fn for_run(name: AgentName, request: RunRequest) -> Result<Self, Problem> {
        Self::check_name(&name)?;
        let protocol = request.protocol;
        let program = match (request.url, request.command) {
            (Some(url), _) if spec(protocol).is_reached_by_url() => Program::Http(Endpoint {
                url,
                ..Endpoint::default()
            }),
            (Some(_), _) => {
                return Err(Problem::new("only ag-ui takes --url")
                    .with_help("subscribe to a stream with `dogwatch watch`"));
            }
            _ if spec(protocol).is_reached_by_url() => {
                return Err(Problem::new(format!(
                    "{protocol} needs --url, the agent's endpoint"
                )));
            }
            (_, command) if command.first().is_some_and(|word| !word.starts_with('-')) => {
                Program::Command(Command::Argv(command))
            }
            (_, options) if spec(protocol).stock_command().is_some() => Program::Stock(options),
            _ => {
                return Err(Problem::new(format!("{protocol} needs a command"))
                    .with_help("give it after `--`: dogwatch run -- python agent.py"));
            }
        };
        let takes_turns =
            spec(protocol).takes_turns() || (spec(protocol).listens() && request.prompt.is_some());
        let conversation = takes_turns && !request.wait;
        if request.prompt.is_none() && !conversation && !matches!(program, Program::Command(_)) {
            return Err(Problem::new(format!("{protocol} needs a prompt"))
                .with_help(format!("dogwatch run {protocol} \"fix the tests\"")));
        }
        let settings = Settings {
            cwd: request.cwd,
            base_env: Some(Arc::new(request.env)),
            ..Settings::default()
        };
        let task = Task {
            protocol,
            prompt: request.prompt.map(Prompt::Text),
            ..Task::new(program, settings.clone())
        };
        Ok(Self {
            name,
            kind: Kind::Process(Box::new(task)),
            settings,
            conversation,
            ..Self::default()
        })
    }

    pub fn for_watch(name: &str, watch: &Watch, context: &Context) -> Self {
        let feed = match watch.source.contains("://") {
            true => Feed::at(context.endpoint(&watch.source, &watch.headers)),
            false => Feed::File(watch.source.as_str().into()),
        };
        let subscription = Subscription {
            feed,
            protocol: watch.protocol,
            answer_url: None,
            frames: Frames::default(),
        };
        Self {
            kind: Kind::Subscription(Box::new(subscription)),
            ..Self::observed(name)
        }
    }
}
