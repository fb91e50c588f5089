//! A report while the store's records of its period are being added to it.

use std::collections::BTreeMap;
use std::mem;

use chrono::SubsecRound;

use super::changes::ChangeSummary;
use super::commits::LastStreak;
use super::figures;
use super::filings::FilingSummary;
use super::room::ReportRoom;
use super::runs::RunSummary;
use super::standing::PresentStanding;
use crate::api::{AgentReport, Report, UntilReport, UntilTry};
use crate::engine::Engine;
use crate::model::{
    AgentName, Cause, CauseCode, Diagnosis, EndedBy, Fact, Milestone, PastFiling, PastRun, Period,
    RunId, RunRow, Span, Stretch, Tally, Verdict,
};

/// An agent's last milestones by the period's end.
#[derive(Default)]
pub struct LastMilestones {
    pub until: Option<Milestone>,
    pub verdict: Option<Milestone>,
}

/// A report that has all that it needs of the engine. Each kind of record is added from the latest
/// back.
pub struct ReportDraft {
    report: Report,
    stretch: Stretch,
    room: ReportRoom,
    /// The listed agents, in their usual order.
    standings: Vec<PresentStanding>,
    agents: BTreeMap<AgentName, AgentDraft>,
    /// The runs that a crash ended. The store has them as open until a supervisor starts on it.
    crashed: BTreeMap<RunId, RunRow>,
}

#[derive(Default)]
struct AgentDraft {
    runs: RunSummary,
    changes: ChangeSummary,
    filings: FilingSummary,
    last: LastMilestones,
}

impl ReportDraft {
    /// Begins the report of a period, given the store's `tallies` for it.
    pub fn new(engine: &Engine, period: Period, tallies: &[Tally]) -> Self {
        let report = figures::of_period(engine, period, tallies);
        let stretch = stretch_of(period, &report);

        let listed = engine.roster().listed();
        let standings: Vec<_> = listed.map(|it| PresentStanding::of(it, engine)).collect();

        let mut agents = BTreeMap::new();
        for standing in &standings {
            if !report.past || standing.first_seen < stretch.until {
                agents.insert(standing.name.clone(), AgentDraft::default());
            }
        }

        let runs = engine.runs().all();
        let crashed = runs.filter(|run| run.ended_by == Some(EndedBy::Crash));

        Self {
            crashed: crashed.map(|run| (run.id, run.clone())).collect(),
            report,
            stretch,
            room: ReportRoom::for_each_of(agents.len()),
            standings,
            agents,
        }
    }

    /// The seconds whose records it needs.
    pub fn stretch(&self) -> Stretch {
        self.stretch
    }

    /// The agents that it tells of, so far.
    pub fn agents(&self) -> Vec<AgentName> {
        self.agents.keys().cloned().collect()
    }

    pub fn add_run(&mut self, mut run: PastRun) {
        if let Some(row) = self.crashed.get(&run.id) {
            run.ended_at = row.ended_at;
            run.outcome = row.outcome;
        }

        // A run that is still under way may have spoken since that day.
        if self.report.past && run.ended_at.is_none() {
            run.last_words = None;
        }

        let agent = self.agents.entry(run.agent.clone()).or_default();

        agent.runs.add(run, self.stretch.until, self.room);
    }

    pub fn add_change(&mut self, change: Milestone) {
        let agent = self.agents.entry(change.agent).or_default();

        agent.changes.add(change.fact, self.room);
    }

    pub fn add_filing(&mut self, past: PastFiling) {
        let agent = self.agents.entry(past.filing.agent.clone()).or_default();

        agent.filings.add(past);
    }

    pub fn set_last_milestones(&mut self, agent: AgentName, last: LastMilestones) {
        self.agents.entry(agent).or_default().last = last;
    }

    /// Counts records of the period that were too many to read.
    pub fn count_unread(&mut self, records: usize) {
        self.report.unread += records as u64;
    }

    /// Returns the report, with its agents in their usual order and forgotten ones last.
    pub fn finish(mut self) -> Report {
        let mut drafts = mem::take(&mut self.agents);

        for standing in mem::take(&mut self.standings) {
            if let Some(draft) = drafts.remove(&standing.name) {
                self.add_agent(standing.name.clone(), draft, Some(standing));
            }
        }
        for (name, draft) in drafts {
            self.add_agent(name, draft, None);
        }

        let causes = &mut self.report.causes;
        causes.sort_by_key(|diagnosis| diagnosis.cause.rank());

        self.report
    }

    fn add_agent(&mut self, name: AgentName, draft: AgentDraft, now: Option<PresentStanding>) {
        let mut report = AgentReport {
            name,
            until: self.until_report(now.as_ref(), draft.last.until, &draft.runs),
            findings: draft.filings.finish(self.room),
            ..AgentReport::default()
        };
        draft.runs.write_into(&mut report);

        let causes = if self.report.past {
            judge_as_logged(&mut report, draft.last.verdict)
        } else {
            judge_as_now(&mut report, now)
        };

        // A crash logs no verdict, so the last one may be of work that it ended.
        let is_at_work = matches!(report.verdict, Some(Verdict::Working | Verdict::Active));
        if is_at_work && self.is_of_a_day_that_ended_unwatched() {
            report.verdict = None;
        }

        let last_streak = if causes.iter().any(|it| it.code == CauseCode::Busywork) {
            LastStreak::Busywork
        } else {
            LastStreak::ByItsLength
        };
        report.changes = draft.changes.finish(last_streak, self.room);

        for cause in causes {
            let agent = Some(report.name.clone());
            self.report.causes.push(Diagnosis { agent, cause });
        }
        self.report.agents.push(report);
    }

    fn is_of_a_day_that_ended_unwatched(&self) -> bool {
        let last = self.report.away.last();

        self.report.past && last.is_some_and(|away| away.until == self.report.until)
    }

    fn until_report(
        &self,
        now: Option<&PresentStanding>,
        logged: Option<Milestone>,
        runs: &RunSummary,
    ) -> Option<UntilReport> {
        let has_until = now.is_some_and(|now| now.has_until);

        let remembered = now.and_then(|now| now.latest_try.clone());
        let remembered = remembered.filter(|last| last.at < self.stretch.until);

        let Some(last) = logged.and_then(logged_try).or(remembered) else {
            // A try may have been pruned, and then nothing is known.
            let is_never_tried = has_until && self.report.kept_since.is_none();

            return is_never_tried.then(UntilReport::default);
        };

        if !has_until && last.at < self.stretch.since {
            return None;
        }

        // A milestone's time is cut to the millisecond, and a run may begin within that.
        let tried_at = last.at.trunc_subsecs(3);

        Some(UntilReport {
            outdated: runs.latest_start() >= Some(tried_at),
            last: Some(last),
        })
    }
}

/// Gives the report the agent's present verdict, and returns its causes.
fn judge_as_now(report: &mut AgentReport, now: Option<PresentStanding>) -> Vec<Cause> {
    let Some(now) = now else {
        return Vec::new();
    };

    report.verdict = Some(now.verdict);
    report.why_done = now.why_done;

    now.causes
}

/// Gives the report the verdict of the agent's `last` milestone, and returns its causes.
fn judge_as_logged(report: &mut AgentReport, last: Option<Milestone>) -> Vec<Cause> {
    let Some(Fact::Verdict { verdict, causes }) = last.map(|last| last.fact) else {
        return Vec::new();
    };
    report.verdict = Some(verdict);

    causes
}

/// A period that ends now includes this second, as its totals do.
fn stretch_of(period: Period, report: &Report) -> Stretch {
    let is_open = match period {
        Period::Today | Period::Day(_) => !report.past,
        Period::Between(_, until) => until.timestamp_subsec_nanos() > 0,
    };

    let mut until = report.until.trunc_subsecs(0);
    if is_open {
        until += Span::seconds(1);
    }

    Stretch {
        since: report.since.trunc_subsecs(0),
        until,
    }
}

fn logged_try(milestone: Milestone) -> Option<UntilTry> {
    let Fact::Until { state, how, output } = milestone.fact else {
        return None;
    };

    Some(UntilTry {
        at: milestone.at,
        state,
        how,
        output,
    })
}
