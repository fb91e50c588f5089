//! An agent as the snapshot lists it, and the few words that go beside its verdict.

use super::days::today;
use crate::api::{AgentEntry, SinceProgress};
use crate::config::Kind;
use crate::engine::{Agent, Engine, Judgement, LastActivity, Mode, ProbePart};
use crate::model::{CauseCode, Finish, Liveness, Origin, RunOutcome, Time, Verdict, words};

pub fn entry(agent: &Agent, engine: &Engine) -> AgentEntry {
    entry_judged(agent, engine.judgement(agent.name()), engine)
}

/// The agent's entry under a judgement that need not be its latest.
pub fn entry_judged(agent: &Agent, judgement: &Judgement, engine: &Engine) -> AgentEntry {
    let history = agent.health().history();
    let today = today(engine);

    AgentEntry {
        name: agent.name().clone(),
        verdict: judgement.verdict,
        causes: judgement.causes.clone(),
        spend_today: agent.tallies().spend_between(today, today),
        spend_marks: agent.tallies().spend_marks_between(today, today),
        skipped: agent.skips().count(),
        last_skip: agent.skips().last().map(|skip| skip.why.clone()),
        doing: doing(agent, judgement, engine),
        held: agent.lifecycle().is_held(),
        stopped: was_stopped(agent, judgement, engine),
        configured: agent.lifecycle().origin() == Origin::Config,
        measured: agent.metrics().has_any_value(),
        last_event_at: agent.health().last_event_at(),
        last_progress_at: history.moved_at,
        since_progress: SinceProgress {
            since: history.moved_at.unwrap_or(agent.lifecycle().first_seen()),
            runs: history.effort.runs,
            steps: history.effort.steps,
            spend: history.effort.spend.clone(),
            spend_marks: agent.effort_marks(&engine.config().calendar, engine.now()),
        },
        session: agent.session().id().cloned(),
        identity: agent.session().identity().clone(),
        your_turn: engine.is_your_turn(agent),
        last_message: agent.session().row().last_message.clone(),
        resumable: agent.resumable_session().is_some(),
        attached: agent.lifecycle().is_attached(),
        discovered: agent.attendance().is_some(),
    }
}

/// A few words beside the verdict. They are empty where there is nothing to add.
pub fn doing(agent: &Agent, judgement: &Judgement, engine: &Engine) -> String {
    if let Some(wait) = wait_for_probe(agent, judgement) {
        return wait;
    }

    let words = match judgement.verdict {
        Verdict::Waiting if judgement.is_waiting_on_a_pause() => longest_wait(agent, engine),
        Verdict::Held if agent.lifecycle().is_attached() => Some("in a terminal".to_owned()),
        Verdict::Held => Some("by the operator".to_owned()),
        Verdict::Active | Verdict::Idle if is_known_only_by_log(agent) => {
            Some(last_written(agent, engine))
        }
        Verdict::Working => latest_gain(agent, engine),
        Verdict::Active => present_work(agent, engine),
        Verdict::Idle if engine.is_your_turn(agent) => Some("your turn".to_owned()),
        Verdict::Idle => why_idle(agent, engine),
        Verdict::Done => why_done(agent, engine).map(str::to_owned),
        Verdict::Waiting
        | Verdict::Offline
        | Verdict::Blocked
        | Verdict::Failing
        | Verdict::Stalled
        | Verdict::Spinning
        | Verdict::Throttled => {
            let first = judgement.causes.first();
            first.map(|cause| cause.code.as_str().replace('_', " "))
        }
    };

    words.unwrap_or_default()
}

/// Whether the agent is `done` only because it was stopped, or its one run was.
pub fn was_stopped(agent: &Agent, judgement: &Judgement, engine: &Engine) -> bool {
    if judgement.verdict != Verdict::Done {
        return false;
    }

    match agent.lifecycle().finished() {
        Some(Finish::Stopped) => true,
        Some(Finish::Ran) => was_cut_short(agent, engine),
        Some(Finish::Until | Finish::MaxRuns) | None => false,
    }
}

fn clock(at: Time, engine: &Engine) -> String {
    engine.config().calendar.clock(at, engine.now())
}

fn is_known_only_by_log(agent: &Agent) -> bool {
    let attendance = agent.attendance();

    attendance.is_some_and(|it| *it.liveness() == Liveness::LastWritten)
}

fn last_written(agent: &Agent, engine: &Engine) -> String {
    let written_at = agent.health().last_event_at();
    let at = clock(written_at.unwrap_or(agent.lifecycle().first_seen()), engine);

    match engine.runs().current(agent.name()) {
        Some(_) => format!("last written {at}, in mid-turn"),
        None => format!("last written {at}"),
    }
}

/// What keeps the next run waiting, if that has lasted and nothing is wrong besides.
fn wait_for_probe(agent: &Agent, judgement: &Judgement) -> Option<String> {
    let is_well = matches!(
        judgement.verdict,
        Verdict::Working | Verdict::Active | Verdict::Idle
    );
    let mut codes = judgement.causes.iter().map(|cause| &cause.code);
    let has_lasted = codes.any(|code| *code == CauseCode::SlowProbe);

    if !is_well || !has_lasted || !agent.is_kept_waiting_by_probe() {
        return None;
    }

    Some(match agent.probes().parts_out().first_awaited()? {
        ProbePart::Files => "waits for its files".to_owned(),
        ProbePart::Repository => "waits for git".to_owned(),
        ProbePart::Command(metric) => format!("waits for metric {metric}"),
    })
}

fn longest_wait(agent: &Agent, engine: &Engine) -> Option<String> {
    let mut open = engine.pauses().open();
    let oldest = open.find(|pause| pause.agent == *agent.name())?;

    Some(words::age(engine.now() - oldest.opened_at))
}

fn latest_gain(agent: &Agent, engine: &Engine) -> Option<String> {
    let latest = agent.metrics().all().max_by_key(|row| row.changed_at)?;
    let changed_at = latest.changed_at?;

    match agent.tallies().change_on(&latest.name, today(engine)) {
        Some(change) => Some(format!("{} today", words::signed(change))),
        None => Some(format!(
            "moved {} ago",
            words::age(engine.now() - changed_at)
        )),
    }
}

fn present_work(agent: &Agent, engine: &Engine) -> Option<String> {
    if let Some(finding) = agent.job().finding() {
        return Some(finding.to_string());
    }

    if agent.is_busy()
        && let Some(helper) = engine.processes().helper_of(agent.name())
    {
        return Some(format!("in `{}`", helper.purpose().helper_name()?));
    }

    let Some(run) = engine.runs().current(agent.name()) else {
        let (oldest, _) = engine.runs().wrapped().of(agent.name()).next()?;
        let started_at = engine.runs().get(oldest)?.started_at;

        return Some(format!("since {}", clock(started_at, engine)));
    };

    match run.last_activity() {
        LastActivity::InTool { step, .. } | LastActivity::AfterTool { step, .. } => {
            Some(step.clone())
        }
        LastActivity::Unprompted
        | LastActivity::Started
        | LastActivity::Replied
        | LastActivity::BetweenTurns => Some(format!("since {}", clock(run.started_at(), engine))),
    }
}

fn why_idle(agent: &Agent, engine: &Engine) -> Option<String> {
    let spec = agent.spec();
    let could_be_started = spec.kind != Kind::Observed && engine.mode() != Mode::Replay;

    if agent.break_to_continue().is_some() && !agent.lifecycle().is_enabled() {
        return Some("goes on at `up`".to_owned());
    }
    if could_be_started && !agent.lifecycle().is_enabled() {
        return Some("not started".to_owned());
    }
    if agent.tick().is_scanning() {
        return Some("scanning".to_owned());
    }
    if engine.processes().work_of(agent.name()).is_some() {
        return Some("awaits a prompt".to_owned());
    }

    let calendar = &engine.config().calendar;
    if let Some(schedule) = &spec.schedule
        && let Some(at) = agent
            .timetable()
            .next_tick(schedule, calendar, engine.now())
    {
        return Some(format!("next {}", clock(at, engine)));
    }

    let latest = engine.runs().of_agent(agent.name()).next();
    if latest.is_some_and(|run| run.outcome == Some(RunOutcome::CutOff)) {
        return Some("its run was cut off".to_owned());
    }

    let heard_at = agent.health().last_event_at()?;
    Some(format!("heard {}", clock(heard_at, engine)))
}

fn why_done(agent: &Agent, engine: &Engine) -> Option<&'static str> {
    match agent.lifecycle().finished() {
        Some(Finish::Until) => Some("`until` holds"),
        Some(Finish::MaxRuns) => Some("max_runs reached"),
        Some(Finish::Stopped) => Some("stopped"),
        Some(Finish::Ran) if was_cut_short(agent, engine) => Some("its run was cut short"),
        None if agent.metrics().goals_met() == Some(true) => Some("goal met"),
        Some(Finish::Ran) | None => None,
    }
}

/// Whether its latest run was ended before it could succeed.
fn was_cut_short(agent: &Agent, engine: &Engine) -> bool {
    let latest = engine.runs().of_agent(agent.name()).next();

    latest.is_some_and(|run| run.ok == Some(false))
}
