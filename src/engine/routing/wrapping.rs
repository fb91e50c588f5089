//! The runs of `exec`: what their start, their output and their end mean for their agent.

use crate::config::Kind;
use crate::engine::agent::{Agent, Depth};
use crate::engine::alarm::Alarm;
use crate::engine::effect::Effect;
use crate::engine::exit::WrappedExit;
use crate::engine::input::WrappedNews;
use crate::engine::outbox::Outbox;
use crate::engine::runs::{RunEnd, RunResult, Runs, Teller};
use crate::engine::uptime::Uptime;
use crate::model::{EndedBy, Failure, Misplaced, RunId, Span, Time, WrappedEnd, words};

/// The summary of a run that we stop watching before it ends.
const UNWATCHED: &str = "dogwatch stopped watching it, and left its command running";

/// The owners that a wrapped run bears on.
pub struct Wrapping<'a> {
    pub agent: &'a mut Agent,
    pub runs: &'a mut Runs,
    pub uptime: &'a Uptime,
    pub out: &'a mut Outbox,
}

impl Wrapping<'_> {
    /// Opens a run, live or from a log, beside any others of the agent's.
    pub fn open(&mut self, teller: Teller, at: Time) -> RunId {
        self.agent.health_mut().count_run();
        self.agent.health_mut().record_activity(at);
        self.agent.record_effort(at, self.uptime);
        self.agent.day_mut().record_work(at, self.out);

        self.runs
            .open_wrapped(self.agent.name(), teller, at, self.out)
    }

    pub fn hear(&mut self, id: RunId, news: WrappedNews) {
        let now = self.out.now();
        let Some(run) = self.runs.wrapped_mut().get_mut(id) else {
            return;
        };

        match news {
            WrappedNews::Printed => {
                run.record_output(now);
                self.agent.health_mut().record_activity(now);
            }
            WrappedNews::Sampled(sample) => run.record_sample(sample, now),
            WrappedNews::Ended(exit) => {
                self.runs.set_last_words(id, &exit.prose);
                self.end(id, end_of(&exit, now), exit.misplaced);
            }
        }
    }

    /// Ends a run, live or from a log, and records what that says of its agent.
    pub fn end(&mut self, id: RunId, end: RunEnd, misplaced: Option<Misplaced>) {
        match &end.result {
            RunResult::Succeeded => {
                self.record_success(id);
                self.record_end(end.at);
            }
            RunResult::Failed(what) => {
                self.agent.health_mut().record_failure(Failure {
                    at: end.at,
                    what: what.clone(),
                    misplaced,
                    ..Failure::default()
                });
                self.record_end(end.at);
            }
            RunResult::Refused(..) | RunResult::OutOfBudget | RunResult::Stopped => {}
        }

        self.runs.finish_wrapped(id, end, self.out);
    }

    /// A success makes up only for a failure that came before it began, and not for one beside it.
    fn record_success(&mut self, id: RunId) {
        let Some(started_at) = self.runs.get(id).map(|row| row.started_at) else {
            return;
        };

        let failure = self.agent.health().history().failure.as_ref();
        if failure.is_some_and(|failure| failure.at <= started_at) {
            self.agent.health_mut().clear_failure();
        }
    }

    /// Records that the command has gone, and has what it left in the agent's metrics read.
    fn record_end(&mut self, at: Time) {
        self.agent.health_mut().record_activity(at);
        self.agent.health_mut().end_report_tick();

        if self.agent.lifecycle().is_enabled() {
            self.agent.probes_mut().run_ended();
            self.agent.request_probe(Depth::FilesAndCommands);
        }
    }
}

/// Whether the agent's own open run was begun by events that this command emitted, and so ends with it.
pub fn has_begun_open_run(id: RunId, agent: &Agent, runs: &Runs) -> bool {
    let (Some(wrapped), Some(open)) = (runs.get(id), runs.current(agent.name())) else {
        return false;
    };

    agent.spec().kind == Kind::Observed
        && runs.wrapped().ids_of(agent.name()) == [id]
        && open.started_at() >= wrapped.started_at
}

/// Ends the agent's wrapped runs with no word of how they went, since nobody will hear that.
pub fn stop_watching(agent: &Agent, by: EndedBy, runs: &mut Runs, out: &mut Outbox) {
    for id in runs.wrapped().ids_of(agent.name()) {
        runs.finish_wrapped(id, unwatched(by, out.now()), out);
    }
}

/// The end of a wrapped run that we watch no longer.
pub fn unwatched(by: EndedBy, at: Time) -> RunEnd {
    RunEnd {
        summary: Some(UNWATCHED.to_owned()),
        ..RunEnd::unknown(by, at)
    }
}

/// Has the trees of the agent's wrapped runs sampled, where they have gone quiet.
pub fn sample_if_quiet(agent: &Agent, runs: &mut Runs, alarm: &Alarm, out: &mut Outbox) {
    for id in runs.wrapped().ids_of(agent.name()) {
        if let Some(run) = runs.wrapped_mut().get_mut(id)
            && let Some(process) = run.process()
            && alarm.has_passed(run.next_sample())
        {
            run.record_asking(alarm.now());
            out.effect(Effect::SampleWrapped(id, process));
        }
    }
}

/// The end of a run whose command has ended so.
pub fn end_of(exit: &WrappedExit, at: Time) -> RunEnd {
    let mut result = RunResult::Succeeded;
    let mut summary = None;
    if exit.end != WrappedEnd::Code(0) {
        let mut what = describe(&exit.end);
        if !exit.stderr.is_empty() {
            what = format!("{what}; stderr: {}", exit.stderr);
        }
        if let Some(folder) = &exit.folder {
            what = format!("{what}; cwd: {folder}");
        }

        result = RunResult::Failed(what.clone());
        summary = Some(what);
    }

    let mut exit_code = None;
    if let WrappedEnd::Code(code) = exit.end {
        exit_code = Some(code);
    }

    RunEnd {
        at,
        ok: Some(result == RunResult::Succeeded),
        outcome: result.outcome(None),
        result,
        ended_by: ended_by(&exit.end),
        exit_code,
        summary,
    }
}

fn ended_by(end: &WrappedEnd) -> EndedBy {
    match end {
        WrappedEnd::Code(_) | WrappedEnd::Signal(_) | WrappedEnd::OutputLost(_) => EndedBy::Exit,
        WrappedEnd::TimedOut(_) => EndedBy::Timeout,
        WrappedEnd::Unstarted(_) => EndedBy::SpawnError,
        WrappedEnd::Lost => EndedBy::Crash,
    }
}

/// How a command ended, for a sentence that begins with "its run".
fn describe(end: &WrappedEnd) -> String {
    match end {
        WrappedEnd::Code(code) => format!("exited with code {code}"),
        WrappedEnd::Signal(signal) => format!("was killed by signal {signal}"),
        WrappedEnd::TimedOut(timeout) => {
            let timeout = Span::from_std(*timeout).unwrap_or(Span::MAX);

            format!("timed out after {}", words::setting(timeout))
        }
        WrappedEnd::Unstarted(why) => format!("could not start: {why}"),
        WrappedEnd::OutputLost(why) => format!("lost its output: {why}"),
        WrappedEnd::Lost => "was lost: `exec` was killed before its command had ended".to_owned(),
    }
}
