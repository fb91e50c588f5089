//! Looks at files and repositories. A disk may hang, so the main thread never looks for itself.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use tokio::runtime::Handle;
use tokio::task::JoinHandle;

use super::caller::Caller;
use super::documents;
use super::hub::{Hub, HubMessage};
use super::looks::{self, LookOrder};
use crate::config::{AgentSpec, Config};
use crate::engine::{Engine, Input};
use crate::model::{AgentName, Environment, ProbeResult, TextVisitor, Time};
use crate::probe::{self, Inspector, Repositories, tasks};

const LONGEST_PRUNING_INTERVAL: Duration = Duration::from_secs(30);

/// How long a shutdown waits for its last looks.
const LAST_LOOK_PATIENCE: Duration = Duration::from_secs(3);

/// Runs probes on other threads, and counts those that have not reported yet.
pub struct Prober {
    hub: Arc<Hub>,
    runtime: Handle,
    repositories: Arc<Repositories>,
    under_way: usize,
    pruning: Option<JoinHandle<()>>,
    pruned_at: Instant,
}

impl Prober {
    pub fn new(hub: Arc<Hub>, runtime: Handle) -> Self {
        Self {
            hub,
            runtime,
            repositories: Arc::default(),
            under_way: 0,
            pruning: None,
            pruned_at: Instant::now(),
        }
    }

    pub fn is_busy(&self) -> bool {
        self.under_way > 0
    }

    /// Records that a probe's result has arrived.
    pub fn record_result(&mut self) {
        self.under_way -= 1;
    }

    /// Reads an agent's files, and the repository at `git` if one is given.
    pub fn probe_agent(
        &mut self,
        spec: Arc<AgentSpec>,
        git: Option<PathBuf>,
        past: Option<Range<Time>>,
        engine: &Engine,
        env: Arc<Environment>,
    ) {
        let config = engine.config().clone();
        let repositories = self.repositories.clone();
        let look = git.map(|cwd| (cwd, LookOrder::new(engine, &spec.name)));

        let agent = engine.roster().get(&spec.name);
        let stamps = agent.map(|it| it.documents().stamps().clone());
        let stamps = stamps.unwrap_or_default();

        self.spawn(move |hub| {
            // A success that a document tells of has then had its effect on the metrics that are read next.
            let masker = hub.secrets().masker();
            let documents = documents::read_changed(&spec.files.documents, &stamps, &masker);

            let mut result = ProbeResult {
                documents,
                ..probe::agent_files(&spec, &config, &env)
            };

            let look = look.and_then(|(cwd, order)| {
                tasks::work_folder(&cwd, &spec, &config).map(|folder| (folder, order))
            });

            if let Some((cwd, order)) = &look {
                let context = order.context(hub.state(), hub.secrets().as_ref());
                let progress = tasks::progress_files(&spec, cwd);

                match repositories.look(cwd, &progress, &context) {
                    Ok(change) => result.git = change,
                    Err(problem) => result.git_fault = Some(problem),
                }

                if result.git.is_some() {
                    result.branch = probe::git::branch_in(cwd);
                }
            }
            if let (Some((cwd, _)), Some(period), Some(_)) = (&look, &past, &result.git) {
                result.past = probe::git::past_commits(cwd, period);
            }
            mask(&mut result, hub.secrets().as_ref());

            Input::Probed(spec.name.clone(), Box::new(result))
        });
    }

    /// Looks for flaws in the parts of the config that belong to no agent.
    pub fn inspect_config(&mut self, config: Arc<Config>, env: Arc<Environment>) {
        self.spawn(move |_| {
            let flaws = Inspector::new(&config, &env).outside_agents();

            Input::Inspected(flaws)
        });
    }

    /// Notes what a run has changed since the last look, and then replies.
    pub fn preview_changes(&self, order: LookOrder, caller: Caller) {
        let hub = self.hub.clone();

        self.runtime.spawn_blocking(move || {
            caller.reply(order.preview(hub.state(), hub.secrets().as_ref()))
        });
    }

    /// Removes what is kept of these agents' changes.
    pub fn forget(&self, agents: &[AgentName]) {
        if agents.is_empty() {
            return;
        }

        for agent in agents {
            self.repositories.forget(agent);
        }

        let hub = self.hub.clone();
        let repositories = self.repositories.clone();
        self.runtime
            .spawn_blocking(move || repositories.remove_forgotten(hub.state()));
    }

    /// Prunes what is kept of the agents' changes, if that is due and the last pruning has ended.
    pub fn prune_if_due(&mut self, engine: &Engine) {
        let retention = engine.config().retention;
        let interval = retention.to_std().unwrap_or_default();

        let is_due = self.pruned_at.elapsed() >= interval.min(LONGEST_PRUNING_INTERVAL);
        if !is_due || self.pruning.as_ref().is_some_and(|it| !it.is_finished()) {
            return;
        }

        let hub = self.hub.clone();
        let repositories = self.repositories.clone();
        let cutoff = engine.uptime().retention_cutoff(retention, engine.now());
        let agents = looks::agent_states(engine);

        let prune = move || repositories.prune(hub.state(), cutoff, &agents);
        self.pruning = Some(self.runtime.spawn_blocking(prune));
        self.pruned_at = Instant::now();
    }

    /// Records the rest of the runs that a shutdown has ended, so that no later edit is taken for theirs.
    pub fn take_last_looks(&self, engine: &Engine) {
        let (done, all_done) = mpsc::channel::<()>();

        for agent in engine.roster().all() {
            if !self.repositories.has_looked_for(agent.name()) {
                continue;
            }

            let order = LookOrder::new(engine, agent.name());
            let hub = self.hub.clone();
            let repositories = self.repositories.clone();
            let done = done.clone();

            self.runtime.spawn_blocking(move || {
                repositories.take_last_look(&order.context(hub.state(), hub.secrets().as_ref()));
                drop(done);
            });
        }

        drop(done);
        let _ = all_done.recv_timeout(LAST_LOOK_PATIENCE);
    }

    fn spawn(&mut self, probe: impl FnOnce(&Hub) -> Input + Send + 'static) {
        let hub = self.hub.clone();

        self.under_way += 1;
        self.runtime
            .spawn_blocking(move || hub.send(HubMessage::Probed(probe(&hub))));
    }
}

fn mask(result: &mut ProbeResult, masker: &dyn TextVisitor) {
    for pin in &mut result.pins {
        masker.text(&mut pin.text);
    }

    masker.optional_text(&mut result.branch);
    masker.optional_text(&mut result.repository);

    if let Some(problem) = &mut result.git_fault {
        masker.text(&mut problem.what);
    }

    for reading in &mut result.readings {
        if let Err(problem) = &mut reading.value {
            masker.text(&mut problem.what);
        }
    }
}
