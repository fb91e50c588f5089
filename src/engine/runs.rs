//! A run's life: opened by a launch or by a watched agent's first step, and closed with one of four endings.

use super::agent::Agent;
use super::process::Process;
use super::step_loop::StepWatch;
use super::world::World;
use super::{Effect, Exit, Mode, Status};
use crate::model::*;

/// EX_TEMPFAIL: a rate limit, not a failure.
const TRY_LATER: i32 = 75;
const SUMMARY_BYTES: usize = 500;

pub struct OpenRun {
    pub id: RunId,
    pub started_at: Time,
    pub heard_at: Time,
    pub outcome: Option<Outcome>,
    pub steps: StepWatch,
    pub pulse: Pulse,
    /// A replayed log will say when it ends.
    ends_by_fact: bool,
}

/// What a run was last seen doing.
#[derive(Clone, Debug, PartialEq)]
pub enum Pulse {
    /// A conversation that has not been given its first prompt.
    Unprompted,
    Started,
    InTool(String, Time),
    AfterTool(String, Time),
    Replied,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Ending {
    Succeeded,
    Failed(String),
    /// A rate limit or a spent budget: the work is owed, and nobody is at fault.
    Deferred(String),
    Stopped,
}

impl OpenRun {
    pub fn is_underway(&self) -> bool {
        self.outcome.is_none() && self.pulse != Pulse::Unprompted
    }

    pub fn last_step_in_words(&self, world: &World) -> String {
        match &self.pulse {
            Pulse::InTool(step, at) => {
                format!("`{step}` has been running since {}.", world.clock(*at))
            }
            Pulse::AfterTool(step, at) => format!(
                "There has been no model reply since the tool result of `{step}` at {}.",
                world.clock(*at)
            ),
            _ => format!("It was last heard at {}.", world.clock(self.heard_at)),
        }
    }
}

fn in_words(step: &Step) -> String {
    let input = step.input.get("command").unwrap_or(&step.input);
    format!("{} {}", step.tool, words::line(&lenient::prose(input), 60))
        .trim()
        .to_owned()
}

impl Agent {
    pub fn open_run(&mut self, run: RunRow, world: &mut World) -> RunId {
        let id = world.meta.last_run.next();
        world.meta.edit().last_run = id;
        let started = Fact::RunStarted {
            run: id,
            finding: run.finding.clone(),
            reserved: run.reserved.clone(),
        };
        world.fact_at(Some(&self.name), started, run.started_at);
        self.reopen_run(id, run.started_at);
        self.signs().effort.runs += 1;
        world.runs.insert(
            id,
            RunRow {
                id,
                agent: self.name.clone(),
                ..run
            },
        );
        id
    }

    fn reopen_run(&mut self, id: RunId, started_at: Time) {
        let steps = StepWatch::default();
        self.run = Some(OpenRun {
            id,
            started_at,
            heard_at: started_at,
            outcome: None,
            steps,
            pulse: Pulse::Started,
            ends_by_fact: false,
        });
    }

    /// A run that we did not launch: a watched agent's, or the next turn of a conversation.
    pub fn open_watched_run(&mut self, at: Time, world: &mut World) {
        let process = self.process.and_then(|id| world.processes.get(&id));
        let (pid, tail) = process.map_or((None, None), |process| (process.pid, process.first_run));
        let budgets = self.spec.settings.budgets.clone();
        self.open_run(
            RunRow {
                started_at: at,
                pid,
                tail,
                budgets,
                ..RunRow::default()
            },
            world,
        );
    }

    pub fn step_started(&mut self, step: &Step, at: Time) {
        self.model_replied();
        if let Some(run) = &mut self.run {
            run.pulse = Pulse::InTool(in_words(step), at);
        }
    }

    pub fn stepped(&mut self, step: &Step, at: Time, world: &World) {
        self.model_replied();
        self.signs().effort.steps += 1;
        self.exerted(at, world);
        if let Some(run) = &mut self.run {
            run.steps.see(step, at);
            run.pulse = Pulse::AfterTool(in_words(step), at);
        }
    }

    /// The model is answering, so the agent is logged in and not held back.
    pub fn model_replied(&mut self) {
        if let Some(run) = &mut self.run {
            run.pulse = Pulse::Replied;
        }
        let signs = self.signs();
        signs.auth = None;
        if let Some(limited) = &mut signs.rate_limit {
            limited.until = None;
        }
    }

    /// The agent retries by itself, which for a bad login can take minutes. The operator need not wait that long.
    pub fn model_error(&mut self, text: String, fault: Option<Fault>, at: Time) {
        let (signs, what) = (self.signs(), words::line(&text, SUMMARY_BYTES));
        let in_a_row = signs
            .rate_limit
            .as_ref()
            .map_or(0, |limited| limited.in_a_row);
        match fault {
            Some(Fault::Auth) => signs.auth = Some(what),
            Some(Fault::RateLimit) => {
                signs.rate_limit = Some(RateLimit {
                    until: Some(at + Span::minutes(1)),
                    what,
                    in_a_row,
                })
            }
            _ => {}
        }
    }

    /// The first result of a run stands, and is delivered now, whenever the process may exit.
    pub fn result(&mut self, outcome: Outcome, at: Time, world: &mut World) {
        let Some(run) = self.run.as_mut().filter(|run| run.outcome.is_none()) else {
            return;
        };
        let summary = outcome
            .summary
            .as_deref()
            .map(|summary| words::line(summary, SUMMARY_BYTES));
        if let Some(row) = world.runs.edit(&run.id) {
            (row.ok, row.summary) = (Some(outcome.ok), summary.clone());
        }
        run.outcome = Some(Outcome {
            summary,
            output: serde_json::Value::Null,
            denied: outcome.denied.clone(),
            ..outcome
        });
        world.effects.push(Effect::Finished {
            agent: self.name.clone(),
            run: run.id,
            outcome: Box::new(outcome),
        });
        let is_ending = |id: &ProcessId| {
            world
                .processes
                .get(id)
                .is_some_and(|process| !process.is_running())
        };
        match self
            .process
            .filter(|id| !self.spec.conversation || is_ending(id))
        {
            Some(process) => world.linger(process),
            None if run.ends_by_fact => {}
            None => {
                self.close_run(None, at, world);
                self.look(true);
            }
        }
    }

    /// Closes the open run, by its process's end or else by its result alone.
    pub fn close_run(
        &mut self,
        end: Option<(&Process, &Exit)>,
        at: Time,
        world: &mut World,
    ) -> Option<Ending> {
        let run = self.run.as_ref()?;
        let (id, outcome) = (run.id, run.outcome.clone());
        let ended_by = match end {
            Some((
                _,
                Exit {
                    status: Status::Unstarted(_),
                    ..
                },
            )) => EndedBy::SpawnError,
            Some((
                _,
                Exit {
                    status: Status::Lost,
                    ..
                },
            )) => EndedBy::Crash,
            Some((process, _))
                if outcome
                    .as_ref()
                    .is_none_or(|it| it.fault != Some(Fault::Budget)) =>
            {
                process.ended_by.unwrap_or(EndedBy::Exit)
            }
            Some(_) => EndedBy::Budget,
            None => EndedBy::Exit,
        };
        let exit_code = end.and_then(|(_, exit)| {
            if let Status::Code(code) = exit.status {
                Some(code)
            } else {
                None
            }
        });
        if ended_by != EndedBy::SpawnError {
            self.charge_reservation(ended_by == EndedBy::Crash, world);
        }
        let ending = self.ending(end, ended_by, at, world);
        let ok = ending == Ending::Succeeded;
        let summary = outcome
            .as_ref()
            .and_then(|it| it.summary.clone())
            .or(end.filter(|_| !ok).map(|(it, exit)| it.epitaph(exit)));
        if outcome.is_none() {
            let outcome = Box::new(Outcome {
                ok,
                summary: summary.clone(),
                ..Outcome::default()
            });
            world.effects.push(Effect::Finished {
                agent: self.name.clone(),
                run: id,
                outcome,
            });
        }
        self.row.edit().last_event_at = self.row.last_event_at.max(Some(at));
        let misplaced = end.and_then(|(_, exit)| exit.misplaced.clone());
        let finding = world.runs.get(&id).and_then(|row| row.finding.clone());
        self.remember(
            &ending,
            Failure {
                at,
                finding,
                what: String::new(),
                misplaced,
            },
        );
        let ended = RunRow {
            ok: Some(ok),
            ended_by: Some(ended_by),
            exit_code,
            summary,
            ..RunRow::default()
        };
        self.finish_run(ended, matches!(ending, Ending::Failed(_)), at, world);
        Some(ending)
    }

    fn ending(
        &mut self,
        end: Option<(&Process, &Exit)>,
        ended_by: EndedBy,
        at: Time,
        world: &World,
    ) -> Ending {
        let outcome = self.run.as_ref().and_then(|run| run.outcome.clone());
        let said = outcome.as_ref().and_then(|outcome| outcome.summary.clone());
        let epitaph = end.map(|(process, exit)| process.epitaph(exit));
        let fault = outcome.as_ref().and_then(|outcome| outcome.fault);
        let asked_to_wait = outcome
            .as_ref()
            .is_some_and(|outcome| outcome.retry_after.is_some())
            || fault == Some(Fault::RateLimit);
        let exited_to_wait = end.is_some_and(|(_, exit)| exit.status == Status::Code(TRY_LATER));
        let succeeded = match (&outcome, end) {
            (Some(outcome), _) => outcome.ok,
            (None, Some((process, exit))) => {
                process.succeeded(exit) && !process.protocol.owes_result()
            }
            (None, None) => false,
        };
        if asked_to_wait || (exited_to_wait && !succeeded) {
            let what = said
                .or(epitaph.filter(|_| !asked_to_wait))
                .unwrap_or("the agent asked to wait".into());
            self.rate_limited(outcome.as_ref(), what.clone(), at, world);
            return Ending::Deferred(format!("rate limited: {what}"));
        }
        match ended_by {
            _ if succeeded => Ending::Succeeded,
            EndedBy::Operator => Ending::Stopped,
            EndedBy::Budget if self.is_out_of_budget(world) => {
                Ending::Deferred("its budget is spent".into())
            }
            EndedBy::Exit if fault == Some(Fault::Interrupted) => Ending::Stopped,
            _ => Ending::Failed(match (outcome.is_some(), epitaph) {
                (true, Some(epitaph)) => {
                    format!(
                        "reported failure ({}) and {epitaph}",
                        said.as_deref().unwrap_or("no summary")
                    )
                }
                (false, Some(epitaph)) if end.is_some_and(|(_, exit)| exit.status.is_success()) => {
                    format!("gave no result and {epitaph}")
                }
                (false, Some(epitaph)) => epitaph,
                (_, None) => format!(
                    "reported failure ({})",
                    said.as_deref().unwrap_or("no summary")
                ),
            }),
        }
    }

    fn rate_limited(&mut self, outcome: Option<&Outcome>, what: String, at: Time, world: &World) {
        let in_a_row = self
            .row
            .health
            .rate_limit
            .as_ref()
            .map_or(0, |limited| limited.in_a_row)
            + 1;
        let asked = outcome.and_then(|it| {
            it.retry_after
                .map(|seconds| at + lenient::seconds(seconds))
                .or(it.resets_at)
        });
        let until = asked
            .filter(|until| *until >= at)
            .or_else(|| reset_time(&what, at, world.calendar()));
        let until = until.unwrap_or(at + self.settings_now().backoff_after(in_a_row));
        self.excuse_until(until, at);
        self.signs().rate_limit = Some(RateLimit {
            until: Some(until),
            what,
            in_a_row,
        });
    }

    /// Keeps what the verdict rules need to know of a run that is closing.
    fn remember(&mut self, ending: &Ending, failure: Failure) {
        let Some(run) = &self.run else { return };
        let (outcome, run_started_at) = (run.outcome.clone().unwrap_or_default(), run.started_at);
        self.looks.after_run = self.enabled;
        let signs = self.signs();
        match ending {
            Ending::Succeeded => {
                (signs.failure, signs.auth, signs.rate_limit) = (None, None, None);
                signs.denied = (!outcome.denied.is_empty()).then_some(Denied {
                    tools: outcome.denied,
                    run_started_at,
                });
            }
            Ending::Failed(what) => {
                signs.failure = Some(Failure {
                    what: what.clone(),
                    ..failure
                });
                signs.rate_limit = None;
                if outcome.fault == Some(Fault::Auth) {
                    signs.auth = outcome.summary.or(Some("the agent says so".into()));
                }
            }
            Ending::Deferred(_) => signs.failure = None,
            Ending::Stopped => {}
        }
    }

    fn finish_run(&mut self, ended: RunRow, failed: bool, at: Time, world: &mut World) {
        let Some(row) = self.run.take().and_then(|run| world.runs.edit(&run.id)) else {
            return;
        };
        self.signs().tick_began = None;
        let RunRow {
            ok,
            ended_by,
            exit_code,
            summary,
            ..
        } = ended;
        (
            row.ok,
            row.ended_by,
            row.exit_code,
            row.summary,
            row.ended_at,
        ) = (ok, ended_by, exit_code, summary.clone(), Some(at));
        let (run, spend, ended_by) = (row.id, row.spend.clone(), ended_by.unwrap_or(EndedBy::Exit));
        let ended = Fact::RunEnded {
            run,
            ok,
            ended_by,
            exit_code,
            summary,
            spend,
            failed,
        };
        world.fact_at(Some(&self.name), ended, at);
        let is_moot = |pause: &PauseRow| {
            *pause.agent == *self.name
                && matches!(pause.route, Route::Gate(Gate::Time | Gate::Loop))
        };
        world.close_pauses(is_moot, PauseState::Lost, "its run ended");
        world.wake_claimants();
    }

    /// Ends a run that we only watch, and cannot stop.
    pub fn abandon_run(&mut self, world: &mut World) {
        self.finish_run(
            RunRow {
                ended_by: Some(EndedBy::Operator),
                ..RunRow::default()
            },
            false,
            world.now,
            world,
        );
    }

    /// A watched run goes on through our restart. Our own did not.
    pub fn recover_runs(&mut self, world: &mut World) {
        let unended = world
            .runs
            .values()
            .filter(|run| *run.agent == *self.name && run.ended_at.is_none());
        for row in unended.cloned().collect::<Vec<_>>() {
            self.reopen_run(row.id, row.started_at);
            if let Some(run) = &mut self.run {
                run.heard_at = self
                    .row
                    .last_event_at
                    .unwrap_or(row.started_at)
                    .max(row.started_at)
            }
            if row.tail.is_some() {
                self.charge_reservation(true, world);
                let summary = row
                    .summary
                    .or(Some("cut off when the supervisor died".into()));
                let ended = RunRow {
                    ok: row.ok.or(Some(false)),
                    ended_by: Some(EndedBy::Crash),
                    summary,
                    ..RunRow::default()
                };
                self.finish_run(ended, false, world.now, world);
                // Its result was in, so the work was done.
                if let Some(id) = row.finding.filter(|_| row.ok == Some(true)) {
                    self.file_as_handled(&id, FindingState::Done, world);
                }
            }
        }
    }

    pub fn replay_run_started(&mut self, finding: Option<String>, at: Time, world: &mut World) {
        debug_assert_eq!(world.mode, Mode::Replay);
        self.finish_run(
            RunRow {
                ended_by: Some(EndedBy::Crash),
                ..RunRow::default()
            },
            false,
            at,
            world,
        );
        let budgets = self.spec.settings.budgets.clone();
        self.open_run(
            RunRow {
                started_at: at,
                finding: finding.map(Into::into),
                budgets,
                ..RunRow::default()
            },
            world,
        );
        if let Some(run) = &mut self.run {
            run.ends_by_fact = true;
        }
        self.exerted(at, world);
    }

    pub fn replay_run_ended(&mut self, ended: RunRow, failed: bool, at: Time, world: &mut World) {
        let what = ended.summary.clone().unwrap_or("failed".into());
        let outcome = self.run.as_ref().and_then(|run| run.outcome.clone());
        let ending = match ended.ok {
            Some(true) => Ending::Succeeded,
            _ if failed => Ending::Failed(what),
            _ if matches!(ended.ended_by, Some(EndedBy::Exit | EndedBy::Linger))
                && outcome
                    .as_ref()
                    .is_none_or(|it| it.fault != Some(Fault::Interrupted)) =>
            {
                self.rate_limited(outcome.as_ref(), what.clone(), at, world);
                Ending::Deferred(what)
            }
            _ => Ending::Stopped,
        };
        self.remember(
            &ending,
            Failure {
                at,
                ..Failure::default()
            },
        );
        self.finish_run(ended, failed, at, world);
    }
}

/// The time in "usage limit, resets 13:00", "resets 3pm (Europe/Paris)" or "try again at 3:05 PM".
fn reset_time(text: &str, now: Time, calendar: &Calendar) -> Option<Time> {
    let zone = text
        .split(['(', ')'])
        .find_map(|part| part.parse().ok())
        .unwrap_or(calendar.zone);
    let text = text.to_lowercase();
    let rest = ["resets at ", "reset at ", "resets ", "again at "]
        .iter()
        .find_map(|lead| Some(text.split_once(lead)?.1))?;
    let (digits, suffix) = rest.split_at(
        rest.find(|c: char| !c.is_ascii_digit() && c != ':')
            .unwrap_or(rest.len()),
    );
    let (hour, minute) = digits.split_once(':').unwrap_or((digits, "0"));
    let hour: u32 = match suffix.trim_start().get(..2) {
        Some("am") => hour.parse::<u32>().ok()? % 12,
        Some("pm") => hour.parse::<u32>().ok()? % 12 + 12,
        _ => hour.parse().ok().filter(|_| digits.contains(':'))?,
    };
    // A time that has only just passed is a limit that is late to lift, and not tomorrow's.
    let time = chrono::NaiveTime::from_hms_opt(hour, minute.parse().ok()?, 0)?;
    Some(Calendar { zone, ..*calendar }.next_at(time, now - Span::minutes(15)))
        .filter(|at| *at > now)
}
