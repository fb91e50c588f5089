//! Reading commands, answered by the same code whether or not a supervisor runs.

use std::path::Path;

use anyhow::Result;

use super::*;
use crate::config::Config;
use crate::engine::Mode;
use crate::present::Viewer;
use crate::probe::Inspector;

/// A store as a supervisor would find it. Nothing is started, and nothing written.
pub struct Offline {
    engine: Engine,
    store: Option<Store>,
    viewer: Viewer,
}

impl Offline {
    /// `config` is given the path of the one that the last supervisor ran.
    pub fn open(
        state: &Path,
        config: impl FnOnce(Option<&Path>) -> Result<Config>,
        env: &Environment,
    ) -> Result<Self> {
        let (store, saved) = Store::read_whole(state)?.unzip();
        let saved = saved.unwrap_or_default();
        let last_path = saved
            .rows
            .meta
            .as_ref()
            .and_then(|meta| meta.config_path.clone());
        Ok(Self {
            store,
            ..Self::over(config(last_path.as_deref().map(Path::new))?, saved, env)
        })
    }

    fn over(config: Config, saved: Saved, env: &Environment) -> Self {
        let mut engine = Engine::new(Arc::new(config), saved, Mode::Offline, os::now());
        engine.mask_with(Arc::new(masker_for(engine.config(), env)));
        Self {
            engine,
            store: None,
            viewer: Viewer::default(),
        }
    }

    /// The faults of a set-up, by the rules that a supervisor would apply.
    pub fn doctor(config: Config, env: &Environment) -> Vec<Diagnosis> {
        let mut engine = Self::over(config, Saved::default(), env).engine;
        let (config, now) = (engine.config().clone(), engine.now());
        let inspector = Inspector::new(&config, env);
        for spec in &config.agents {
            engine.step(
                Input::Probed(
                    spec.name.clone(),
                    ProbeResult {
                        flaws: inspector.agent(spec),
                        ..ProbeResult::default()
                    },
                ),
                now,
            );
        }
        engine.step(Input::Inspected(inspector.outside_agents()), now);
        engine.doctor()
    }

    pub fn answer(&mut self, request: Request) -> Reply {
        match (request, &self.store) {
            (Request::FollowView(query), _) => Reply::View(Box::new(crate::present::view(
                &self.engine,
                &query,
                &mut self.viewer,
            ))),
            (request, Some(store)) => read(&self.engine, store, request, None),
            (Request::Report(period), None) => {
                Reply::Report(Box::new(crate::present::report(&self.engine, period, &[])))
            }
            (Request::Tail(query) | Request::FollowTail(query), None) => {
                crate::present::unknown_agent(&self.engine, &query.agent).map_or(
                    Reply::Tail(Tail {
                        query,
                        ..Tail::default()
                    }),
                    Reply::Refused,
                )
            }
            (_, None) => Reply::Snapshot(Box::new(crate::present::snapshot(&self.engine, None))),
        }
    }
}

pub fn read(engine: &Engine, store: &Store, request: Request, pid: Option<u32>) -> Reply {
    match request {
        Request::Snapshot => Reply::Snapshot(Box::new(crate::present::snapshot(engine, pid))),
        Request::Summary => Reply::Snapshot(Box::new(crate::present::summary(engine, pid))),
        Request::SnapshotForFleet { host } => {
            let mut snapshot = crate::present::snapshot(engine, pid);
            snapshot.qualify_remedies(&host);
            Reply::Snapshot(Box::new(snapshot))
        }
        Request::SummaryForFleet { host } => {
            let mut summary = crate::present::summary(engine, pid);
            summary.qualify_remedies(&host);
            Reply::Snapshot(Box::new(summary))
        }
        Request::Report(period) => report(engine, store, period)
            .map_or_else(unreadable, |report| Reply::Report(Box::new(report))),
        Request::Tail(query) | Request::FollowTail(query) => tail(engine, store, query),
        _ => Reply::Refused(crate::model::Problem::new("that cannot be done here")),
    }
}

fn unreadable(error: anyhow::Error) -> Reply {
    Reply::Refused(Problem::new(format!("the store cannot be read: {error:#}")))
}

pub fn report(engine: &Engine, store: &Store, period: Period) -> Result<Report> {
    Ok(crate::present::report(
        engine,
        period,
        &store.totals(period, &engine.config().calendar, engine.now())?,
    ))
}

pub fn tail(engine: &Engine, store: &Store, query: TailQuery) -> Reply {
    if let Some(why) = crate::present::unknown_agent(engine, &query.agent) {
        return Reply::Refused(why);
    }
    store
        .tail(
            &query.agent,
            query.run.map(|run| engine.tail_of(run).unwrap_or(run)),
        )
        .map_or_else(unreadable, |mut lines| {
            lines.drain(..lines.len().saturating_sub(query.lines));
            Reply::Tail(Tail {
                query,
                lines,
                cursor: 0,
            })
        })
}
