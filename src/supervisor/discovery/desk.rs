//! The main thread's part in `discover`: it starts and stops the scout, and gives the engine its reports.

use std::mem;
use std::sync::Arc;
use std::sync::mpsc::{self, Sender};
use std::thread;

use tokio::runtime::Handle;

use super::daemon_link::DaemonLink;
use super::history::send_history;
use super::reports::{ScoutId, ScoutLine, ScoutReport, ScoutSubject, SessionUpdate, Stir};
use super::scout::{Scout, ScoutPlan};
use crate::engine::{Discovery, Engine, Input, Order};
use crate::model::{Environment, Liveness, SessionId, WarningTopic};
use crate::os;
use crate::probe::{ProgramFolders, Resumption};
use crate::protocol::SessionStore;
use crate::store::Store;
use crate::supervisor::caller::Caller;
use crate::supervisor::driver::Driver;
use crate::supervisor::hub::Hub;
use crate::supervisor::sources::SourceGone;

pub struct DiscoveryDesk {
    hub: Arc<Hub>,
    runtime: Handle,
    last_scout: ScoutId,
    scout: Option<ScoutHandle>,
    /// Those that asked for `discover`, and wait for the first look.
    callers: Vec<Caller>,
}

/// What a report may need of the supervisor's other parts.
pub struct DeskServices<'a> {
    pub driver: &'a mut Driver,
    pub store: &'a Store,
    /// Whether a process is part of one of our own runs.
    pub is_inside_run: &'a dyn Fn(i32) -> bool,
}

/// The scout stops when this is dropped.
struct ScoutHandle {
    plan: ScoutPlan,
    stirs: Sender<Stir>,
    daemon: DaemonLink,
    has_looked: bool,
}

impl Drop for ScoutHandle {
    fn drop(&mut self) {
        let _ = self.stirs.send(Stir::Stop);
    }
}

impl DiscoveryDesk {
    pub fn new(hub: Arc<Hub>, runtime: Handle) -> Self {
        Self {
            hub,
            runtime,
            last_scout: ScoutId::default(),
            scout: None,
            callers: Vec::new(),
        }
    }

    /// Starts, replaces or stops the scout, as the engine now calls for. `env` is the supervisor's own.
    pub fn keep_up(&mut self, driver: &mut Driver, env: &Environment) {
        let plan = plan_for(driver.engine(), env);
        if plan.is_some() && plan.as_ref() == self.scout.as_ref().map(|it| &it.plan) {
            return;
        }

        if self.scout.take().is_some() {
            driver.clear_warning(WarningTopic::Discover);
            driver.clear_warning(WarningTopic::CodexDaemon);
        }

        match plan {
            Some(plan) => {
                driver.step(Input::Discovery(Discovery::DaemonLost));
                self.start(plan, driver);
            }
            None => driver.step(Input::Discovery(Discovery::Stopped)),
        }
    }

    /// Keeps a caller until the sessions that are going on have been listed.
    pub fn await_first_look(&mut self, caller: Caller) {
        self.callers.push(caller);
    }

    /// Takes the callers that have no more to wait for.
    pub fn take_due_callers(&mut self) -> Vec<Caller> {
        if self.scout.as_ref().is_some_and(|scout| !scout.has_looked) {
            return Vec::new();
        }

        mem::take(&mut self.callers)
    }

    /// Passes an order to Codex's daemon.
    pub fn tell(&self, order: Order) -> Result<(), SourceGone> {
        self.scout.as_ref().ok_or(SourceGone)?.daemon.tell(order)
    }

    pub fn hear(&mut self, report: ScoutReport, services: DeskServices<'_>) {
        let Some(scout) = &mut self.scout else {
            return;
        };
        if report.scout != self.last_scout {
            return;
        }

        match report.subject {
            ScoutSubject::Offer {
                session,
                liveness,
                reply,
            } => _ = reply.send(resumption_of(&session, &liveness, &services)),
            ScoutSubject::Read(update, reply) => _ = reply.send(take(*update, services.driver)),
            ScoutSubject::Listed(sessions) => {
                scout.has_looked = true;
                services
                    .driver
                    .step(Input::Discovery(Discovery::Only(sessions)));

                if let Ok(supervised) = services.store.supervised_sessions() {
                    let line = ScoutLine::new(self.hub.clone(), self.last_scout);

                    send_history(scout.plan.clone(), supervised, line);
                }
            }
            ScoutSubject::News(news) => services.driver.step(Input::Discovery(news)),
            ScoutSubject::Warning(topic, text) => {
                services.driver.step(Input::Warning { topic, text });
            }
        }
    }

    fn start(&mut self, plan: ScoutPlan, driver: &mut Driver) {
        self.last_scout.0 += 1;

        let line = ScoutLine::new(self.hub.clone(), self.last_scout);
        let (stirs, inbox) = mpsc::channel();

        let codex = plan
            .folders
            .iter()
            .find(|it| it.store == SessionStore::Codex);
        let codex_home = codex.map(|it| it.home.clone()).unwrap_or_default();
        let daemon = DaemonLink::start(&codex_home, line.clone(), stirs.clone(), &self.runtime);

        let scout = Scout::new(plan.clone(), line, daemon.clone(), stirs.clone());
        let builder = thread::Builder::new().name("scout".into());

        if let Err(error) = builder.spawn(move || scout.run(&inbox)) {
            let text = format!("discover could not start: {error}");
            return driver.warn(WarningTopic::Discover, text);
        }

        self.scout = Some(ScoutHandle {
            plan,
            stirs,
            daemon,
            has_looked: false,
        });
    }
}

fn plan_for(engine: &Engine, own_env: &Environment) -> Option<ScoutPlan> {
    if !engine.is_discovering() {
        return None;
    }

    let env = engine.discoveries().asked_in().unwrap_or(own_env);
    let config = engine.config();

    Some(ScoutPlan {
        folders: ProgramFolders::all(&ProgramFolders::variables_in(env)),
        prices: config.prices.clone(),
        calendar: config.calendar,
    })
}

/// Says where to take a session up, unless it is one of our own agents'.
fn resumption_of(
    session: &SessionId,
    liveness: &Liveness,
    services: &DeskServices<'_>,
) -> Option<Resumption> {
    let engine = services.driver.engine();

    // A process that has ended since the scout saw it may have been ours.
    let may_be_ours = |pid: u32| (services.is_inside_run)(pid.cast_signed()) || !os::is_alive(pid);
    if liveness.pid().is_some_and(may_be_ours) || engine.is_supervised(session, liveness) {
        return None;
    }

    // The end of our last run may not be in the store yet.
    let runs = engine.runs().all();
    let own_runs = runs.filter(|run| run.pid.is_some() && run.session.as_ref() == Some(session));
    let last_end = own_runs.filter_map(|run| run.ended_at).max();

    Some(Resumption {
        positions: engine.discoveries().positions(session),
        supervised_until: services.store.supervised_until(session).ok()?.max(last_end),
    })
}

/// Returns whether the session has a row.
fn take(update: SessionUpdate, driver: &mut Driver) -> bool {
    let SessionUpdate {
        found,
        batch,
        positions,
    } = update;
    let session = found.id.clone();

    driver.step(Input::Discovery(Discovery::Found(Box::new(found))));
    driver.step(Input::Discovery(Discovery::Read(
        session.clone(),
        batch,
        Some(positions),
    )));

    driver.engine().discovered_agent(&session).is_some()
}
