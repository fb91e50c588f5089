//! Settings and their inheritance, and what a task runs.

use super::*;
use crate::model::{Cost, Spend};
use crate::protocol::spec;

impl Budget {
    /// A cost by unit. A bare number takes the one unit that these budgets share, or dollars if there are none.
    pub fn spend_of<'a>(cost: &Cost, budgets: impl Iterator<Item = &'a Self>) -> Option<Spend> {
        let mut units = budgets.map(|budget| budget.unit.as_str());
        let unit = units.next().unwrap_or("usd");
        match cost {
            Cost::ByUnit(spend) => Some(spend.clone()),
            Cost::Bare(amount) => units
                .all(|other| other == unit)
                .then(|| [(unit.to_owned(), *amount)].into()),
        }
    }
}

impl Resolver<'_> {
    pub(super) fn settings(
        &self,
        raw: raw::Settings,
        mut settings: Settings,
        at: &At,
    ) -> Checked<Settings> {
        macro_rules! set {
            ($($key:ident),+ => |$value:ident| $resolved:expr) => {
                $(if let Some($value) = raw.$key { settings.$key = $resolved; })+
            };
        }
        set!(linger, grace, cooldown, backoff, spin_after, silent_after, per_tick, max_attempts => |it| it.0);
        set!(timeout, pause_timeout, expect_every, max_output => |it| Some(it.0));
        set!(max_frame, max_tail => |it| usize::try_from(it.0).unwrap_or(usize::MAX));
        set!(restart, idempotent, audit, budgets => |it| it);
        set!(cwd => |it| self.context.path(&self.folder, &it));
        set!(price => |it| price(it, &at.key("price"))?);
        set!(pause_after => |it| PauseAfter {
            failures: it.failures.map_or(settings.pause_after.failures, |count| Some(count.0).filter(|&it| it > 0)),
            time: it.time.map(|span| span.0).or(settings.pause_after.time),
            step_loop: it.r#loop.unwrap_or(settings.pause_after.step_loop),
        });
        for (name, value) in entries(raw.env) {
            settings
                .env
                .insert(name, self.context.expand(&value.0, &mut settings.unset));
        }
        for (key, count) in [
            ("per_tick", settings.per_tick),
            ("max_attempts", settings.max_attempts),
        ] {
            if count == 0 {
                return Err(at
                    .key(key)
                    .mistake("with 0 nothing would ever run", "use 1 or more"));
            }
        }
        settings.budgets.sort();
        settings.budgets.dedup();
        if let Some(name) = settings
            .budgets
            .iter()
            .find(|name| !self.budgets.contains_key(*name))
        {
            let known = self.budgets.keys().map(String::as_str);
            return Err(unknown(
                &at.key("budgets"),
                "budget",
                name,
                known,
                &format!("add a [budgets.{name}] table"),
            ));
        }
        let budgets = settings
            .budgets
            .iter()
            .filter_map(|name| self.budgets.get(name));
        let in_doubt = || {
            at.key("cost").mistake(
                "its budgets have different units",
                "name the unit: cost = { calls = 6 }",
            )
        };
        let is_own_cost = raw.cost.is_some();
        set!(cost => |it| Budget::spend_of(&it.0, budgets.clone()).ok_or_else(in_doubt)?);
        // A slip in the unit would leave the budget with nothing to count.
        let uncounted = || {
            budgets
                .clone()
                .map(|budget| budget.unit.as_str())
                .filter(|unit| !settings.cost.contains_key(*unit))
        };
        let mut strays = settings.cost.keys().filter(|unit| {
            is_own_cost && self.budgets.values().all(|budget| budget.unit != **unit)
        });
        if let Some((stray, meant)) =
            strays.find_map(|unit| Some((unit, crate::model::words::nearest(unit, uncounted())?)))
        {
            return Err(at.key("cost").mistake(
                format!("no budget counts `{stray}`"),
                format!("did you mean `{meant}`?"),
            ));
        }
        Ok(settings)
    }

    pub(super) fn task(&self, raw: raw::Action, settings: Settings, at: &At) -> Checked<Task> {
        let protocol = raw.protocol.unwrap_or_default();
        let prompt = match (raw.prompt, raw.prompt_file) {
            (Some(_), Some(_)) => {
                return Err(at
                    .key("prompt_file")
                    .mistake("`prompt` is set too", "keep one of them"));
            }
            (text, file) => text
                .map(Prompt::Text)
                .or(file.map(|file| Prompt::File(self.context.path(&settings.cwd, &file)))),
        };
        let args = raw.args.unwrap_or_default();
        let program = match (raw.command.map(|command| self.command(command)), raw.url) {
            (None, Some(url)) if spec(protocol).is_reached_by_url() => {
                Program::Http(self.endpoint(&url, raw.headers, &["http", "https"], at)?)
            }
            _ if spec(protocol).is_reached_by_url() => {
                return Err(at.mistake(
                    format!("{protocol} is reached by `url` alone"),
                    "set url and prompt",
                ));
            }
            (_, Some(_)) => {
                return Err(at.key("url").mistake(
                    "only ag-ui takes a `url` here",
                    "remove it, or set protocol = \"ag-ui\"",
                ));
            }
            (Some(Command::Argv(argv)), None) => {
                Program::Command(Command::Argv([argv, args].concat()))
            }
            (Some(_), None) if !args.is_empty() => {
                return Err(at.key("args").mistake(
                    "a shell line takes no `args`",
                    "write `command` as an array",
                ));
            }
            (Some(shell), None) => Program::Command(shell),
            (None, None) if spec(protocol).stock_command().is_none() => {
                return Err(at.mistake(
                    "it has no `command`",
                    "set one, or a protocol that brings its own, such as \"claude\"",
                ));
            }
            (None, None) => Program::Stock(args),
        };
        if prompt.is_none() && !matches!(program, Program::Command(_)) {
            return Err(at.mistake(
                format!("{protocol} would have nothing to do"),
                "set `prompt` or `prompt_file`",
            ));
        }
        let [before, after] =
            [raw.before, raw.after].map(|gate| gate.map(|command| self.command(command)));
        let approve = raw.approve.unwrap_or(false);
        Ok(Task {
            program,
            protocol,
            prompt,
            settings,
            moves: raw.moves,
            approve,
            before,
            after,
        })
    }

    pub(super) fn action(
        &self,
        name: &str,
        raw: &raw::Action,
        agent: &Settings,
        at: &At,
    ) -> Checked<Task> {
        if name == crate::model::REPORT {
            return Err(at.mistake(
                "`report` is built in: it lists a finding in the daily report",
                "give this action another name",
            ));
        }
        let base = Settings {
            timeout: agent.timeout.or(Some(Span::hours(1))),
            ..agent.clone()
        };
        let task = self.task(raw.clone(), self.settings(raw.into(), base, at)?, at)?;
        let main = if let Program::Command(command) = &task.program {
            Some(command)
        } else {
            None
        };
        for (key, command) in [
            ("command", main),
            ("before", task.before.as_ref()),
            ("after", task.after.as_ref()),
        ] {
            if let Some(placeholder) = command.and_then(Command::unsafe_placeholder) {
                let help = "pass it as an argument of its own in an array, or read \"$DOGWATCH_TARGET\" or $DOGWATCH_FINDING";
                return Err(at
                    .key(key)
                    .mistake(format!("{placeholder} would be run as code"), help));
            }
        }
        Ok(task)
    }

    pub(super) fn scanner(&self, raw: &raw::Scanner, agent: &Settings, at: &At) -> Checked<Task> {
        let no_command = || {
            at.mistake(
                "it has no `command`",
                "set the command that prints its findings",
            )
        };
        let command = self.command(raw.command.clone().ok_or_else(no_command)?);
        // A quiet tick costs nothing, so the agent's `cost` is its actions' alone.
        let base = Settings {
            cost: Spend::new(),
            ..agent.for_helper()
        };
        Ok(Task::new(
            Program::Command(command),
            self.settings(raw.into(), base, at)?,
        ))
    }
}

fn price(raw: raw::Price, at: &At) -> Checked<Option<Price>> {
    let Some((input, output)) = raw.input.zip(raw.output) else {
        return Err(at.mistake(
            "a price needs `input` and `output`",
            "give both, in dollars per million tokens",
        ));
    };
    Ok(Some(Price {
        cached: raw.cached.map_or(input.0, |cached| cached.0),
        input: input.0,
        output: output.0,
    }))
}
