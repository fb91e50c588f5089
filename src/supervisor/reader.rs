//! Requests that only read, answered by the same code whether or not a supervisor runs.

use crate::api::{Reply, Report, Request, RuleRequest, Snapshot, Tail, TailQuery};
use crate::engine::Engine;
use crate::model::{MilestoneKind, Period, Problem, RunId, TailLine};
use crate::present::{self, LastMilestones, ReportDraft};
use crate::store::Store;

/// An engine and its store, for reading.
#[derive(Clone, Copy)]
pub struct Reader<'a> {
    engine: &'a Engine,
    /// None in a folder that no supervisor has used.
    store: Option<&'a Store>,
    /// The supervisor's, if one runs.
    pid: Option<u32>,
}

impl<'a> Reader<'a> {
    /// Reads for the supervisor that this process is.
    pub fn live(engine: &'a Engine, store: &'a Store) -> Self {
        Self {
            engine,
            store: Some(store),
            pid: Some(std::process::id()),
        }
    }

    /// Reads where no supervisor runs.
    pub fn offline(engine: &'a Engine, store: Option<&'a Store>) -> Self {
        Self {
            engine,
            store,
            pid: None,
        }
    }

    /// Answers a request for a snapshot, a report or a stored tail, and refuses any other.
    pub fn answer(self, request: Request) -> Reply {
        if let Request::Snapshot = request {
            Reply::Snapshot(Box::new(present::snapshot(self.engine, self.pid)))
        } else if let Request::Summary = request {
            Reply::Snapshot(Box::new(present::summary(self.engine, self.pid)))
        } else if let Request::SnapshotForFleet { host } = request {
            for_fleet(present::snapshot(self.engine, self.pid), self.engine, &host)
        } else if let Request::SummaryForFleet { host } = request {
            for_fleet(present::summary(self.engine, self.pid), self.engine, &host)
        } else if let Request::PendingPauses(agent) = request {
            Reply::Snapshot(Box::new(present::pending_pauses(self.engine, &agent)))
        } else if let Request::ListedSessions = request {
            Reply::ListedSessions(present::listed_sessions(self.engine))
        } else if let Request::Rules(RuleRequest::List) = request {
            Reply::Rules(present::rules::list(self.engine))
        } else if let Request::Report(period) = request {
            match self.report(period) {
                Ok(report) => Reply::Report(Box::new(report)),
                Err(error) => store_unreadable(&error),
            }
        } else if let Request::Tail(query) | Request::FollowTail(query) = request {
            self.stored_tail(query)
        } else {
            Reply::Refused(not_possible_here())
        }
    }

    /// Returns the report of a period.
    pub fn report(self, period: Period) -> anyhow::Result<Report> {
        finish_report(self.draft_report(period)?, self.store)
    }

    /// Begins the report of a period, with its totals and all that it needs of the engine.
    pub fn draft_report(self, period: Period) -> anyhow::Result<ReportDraft> {
        let calendar = &self.engine.config().calendar;
        let totals = match self.store {
            Some(store) => store.totals(period, calendar, self.engine.now())?,
            None => Vec::new(),
        };

        Ok(ReportDraft::new(self.engine, period, &totals))
    }

    /// Fails if no agent has this name.
    pub fn check_agent(self, name: &str) -> Result<(), Problem> {
        match present::unknown_agent(self.engine, name) {
            Some(problem) => Err(problem),
            None => Ok(()),
        }
    }

    /// Returns the run under which the lines that `query` asks for are kept. The runs of one
    /// process share a tail.
    pub fn tail_run(self, query: &TailQuery) -> Option<RunId> {
        let run = query.run?;

        let row = self.engine.runs().get(run);

        Some(row.and_then(|row| row.tail).unwrap_or(run))
    }

    /// Answers a request for a tail from the store alone.
    pub fn stored_tail(self, query: TailQuery) -> Reply {
        if let Err(problem) = self.check_agent(&query.agent) {
            return Reply::Refused(problem);
        }

        let mut lines = match self.stored_lines(&query) {
            Ok(lines) => lines,
            Err(error) => return store_unreadable(&error),
        };
        let surplus = lines.len().saturating_sub(query.lines);
        lines.drain(..surplus);

        Reply::Tail(Tail {
            query,
            lines,
            cursor: 0,
        })
    }

    fn stored_lines(self, query: &TailQuery) -> anyhow::Result<Vec<TailLine>> {
        let Some(store) = self.store else {
            return Ok(Vec::new());
        };

        store.tail(&query.agent, self.tail_run(query))
    }
}

/// Gives a report what the store has of its period.
pub fn finish_report(mut draft: ReportDraft, store: Option<&Store>) -> anyhow::Result<Report> {
    let Some(store) = store else {
        return Ok(draft.finish());
    };
    let past = store.past(draft.stretch());

    let unread = past.visit_runs(|run| draft.add_run(run))?
        + past.visit_changes(|change| draft.add_change(change))?
        + past.visit_filings(|filing| draft.add_filing(filing))?;
    draft.count_unread(unread);

    for agent in draft.agents() {
        let last = LastMilestones {
            until: past.last(&agent, MilestoneKind::Until)?,
            verdict: past.last(&agent, MilestoneKind::Verdict)?,
        };
        draft.set_last_milestones(agent, last);
    }

    Ok(draft.finish())
}

/// Returns whether a request shows what has happened, so that a supervisor must commit first.
pub fn reads_committed_state(request: &Request) -> bool {
    matches!(
        request,
        Request::Snapshot
            | Request::Summary
            | Request::SnapshotForFleet { .. }
            | Request::SummaryForFleet { .. }
            | Request::PendingPauses(_)
            | Request::Report(_)
    )
}

/// Returns the refusal for a request that is meant for something else.
pub fn not_possible_here() -> Problem {
    Problem::new("that cannot be done here")
}

/// Replies with a snapshot that has each agent's day, and remedies as an operator of the fleet would type them.
fn for_fleet(mut snapshot: Snapshot, engine: &Engine, host: &str) -> Reply {
    snapshot.qualify_remedies(host);
    snapshot.days = present::agent_days(engine);

    Reply::Snapshot(Box::new(snapshot))
}

pub fn store_unreadable(error: &anyhow::Error) -> Reply {
    Reply::Refused(Problem::new(format!("the store cannot be read: {error:#}")))
}
