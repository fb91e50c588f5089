//! Looks at files and repositories. A disk may hang, so the main thread never looks for itself.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::pin::pin;
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use tokio::runtime::Handle;
use tokio::sync::Semaphore;
use tokio::task::JoinHandle;
use tokio::time::{sleep, timeout};

use super::caller::Caller;
use super::hub::{Hub, HubMessage};
use super::lane::Lane;
use super::looks::{self, LookOrder};
use super::{descriptors, documents};
use crate::api::Reply;
use crate::config::{AgentSpec, Config};
use crate::engine::{Engine, Input};
use crate::model::{AgentName, Environment, ProbeResult, RepositoryLook, TextVisitor, Time};

use crate::probe::{self, Inspector, Repositories, tasks};

const LONGEST_PRUNING_INTERVAL: Duration = Duration::from_secs(30);

/// How long a shutdown waits for its last looks.
const LAST_LOOK_PATIENCE: Duration = Duration::from_secs(3);

/// The most looks at one folder at once. A team in a slow repository leaves room for the rest.
const LOOKS_AT_ONE_FOLDER: usize = 32;

/// The most looks at once. Each takes a git, with its pipes and their threads.
const LOOKS: usize = 256;

/// What the files say waits this long for the look, so that a ticked task shows together with its commit.
const FILES_WAIT_FOR_LOOK: Duration = Duration::from_secs(2);

/// How soon a probe is tried again that could not have a thread.
const RETRY_AFTER: Duration = Duration::from_secs(1);

/// Runs probes on other threads, and counts those that have not reported yet.
pub struct Prober {
    hub: Arc<Hub>,
    runtime: Handle,
    repositories: Arc<Repositories>,
    /// Files have a lane of their own, so that an agent outside git never queues behind it.
    file_lane: Lane,
    git_lane: Lane,
    look_places: Arc<Semaphore>,
    folder_places: BTreeMap<PathBuf, Arc<Semaphore>>,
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
            file_lane: Lane::new(),
            git_lane: Lane::new(),
            look_places: Arc::new(Semaphore::new(most_looks())),
            folder_places: BTreeMap::new(),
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

    /// Reads an agent's files, and then the repository at `git` if one is given. Each has its own result.
    pub fn probe_agent(
        &mut self,
        spec: Arc<AgentSpec>,
        git: Option<PathBuf>,
        past: Option<Range<Time>>,
        engine: &Engine,
        env: Arc<Environment>,
    ) {
        let config = engine.config().clone();
        let agent = engine.roster().get(&spec.name);
        let stamps = agent.map(|it| it.documents().stamps().clone());
        let stamps = stamps.unwrap_or_default();

        let look = git.map(|cwd| {
            let places = [self.places_of(&cwd), self.look_places.clone()];
            let look = Look {
                repositories: self.repositories.clone(),
                order: LookOrder::new(engine, &spec.name),
                spec: spec.clone(),
                config: config.clone(),
                cwd,
                past,
            };

            self.probe(self.git_lane.clone(), places.into(), move |hub| {
                look.take(hub)
            })
        });

        let files = self.probe(self.file_lane.clone(), Vec::new(), move |hub| {
            // A success that a document tells of has then had its effect on the metrics that are read next.
            let masker = hub.secrets().masker();
            let documents = documents::read_changed(&spec.files.documents, &stamps, &masker);

            let mut result = ProbeResult {
                documents,
                ..probe::agent_files(&spec, &config, &env)
            };
            mask(&mut result, hub.secrets().as_ref());

            Input::Probed(spec.name.clone(), Box::new(result))
        });

        self.runtime.spawn(report(files, look, self.hub.clone()));
    }

    /// Looks for flaws in the parts of the config that belong to no agent.
    pub fn inspect_config(&mut self, config: Arc<Config>, env: Arc<Environment>) {
        let inspection = self.probe(self.file_lane.clone(), Vec::new(), move |_| {
            let flaws = Inspector::new(&config, &env).outside_agents();

            Input::Inspected(flaws)
        });

        let hub = self.hub.clone();
        self.runtime
            .spawn(async move { hub.send(HubMessage::Probed(inspection.await)) });
    }

    /// Notes what a run has changed since the last look, and then replies.
    pub fn preview_changes(&self, order: LookOrder, caller: Caller) {
        let hub = self.hub.clone();
        let lane = self.git_lane.clone();
        let preview = move || order.preview(hub.state(), hub.secrets().as_ref());

        self.runtime.spawn(async move {
            caller.reply(lane.run(preview).await.unwrap_or_else(Reply::Refused));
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

        self.folder_places
            .retain(|_, places| Arc::strong_count(places) > 1);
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

            let look = move || {
                repositories.take_last_look(&order.context(hub.state(), hub.secrets().as_ref()));
                drop(done);
            };

            let lane = self.git_lane.clone();
            self.runtime.spawn(async move { lane.run(look).await });
        }

        drop(done);
        let _ = all_done.recv_timeout(LAST_LOOK_PATIENCE);
    }

    fn places_of(&mut self, folder: &Path) -> Arc<Semaphore> {
        let most = LOOKS_AT_ONE_FOLDER.min(most_looks() / 2);
        let places = self.folder_places.entry(folder.to_owned());

        places
            .or_insert_with(|| Arc::new(Semaphore::new(most)))
            .clone()
    }

    /// Counts a probe, and returns the task that waits for one of each of `places`, and runs it.
    fn probe<P: Fn(&Hub) -> Input + Send + Sync + 'static>(
        &mut self,
        lane: Lane,
        places: Vec<Arc<Semaphore>>,
        probe: P,
    ) -> impl Future<Output = Input> + use<P> {
        let hub = self.hub.clone();
        let probe = Arc::new(probe);
        self.under_way += 1;

        async move {
            let mut taken = Vec::new();
            for place in &places {
                taken.push(place.acquire().await);
            }

            loop {
                let (probe, its_hub) = (probe.clone(), hub.clone());

                match lane.run(move || probe(&its_hub)).await {
                    Ok(input) => return input,
                    Err(problem) => tracing::warn!(%problem, "a probe will be tried again"),
                }

                sleep(RETRY_AFTER).await;
            }
        }
    }
}

/// Reads the files, takes the look if there is one, and sends their results in that order.
async fn report(
    files: impl Future<Output = Input>,
    look: Option<impl Future<Output = Input>>,
    hub: Arc<Hub>,
) {
    let files = HubMessage::Probed(files.await);
    let Some(look) = look else {
        return hub.send(files);
    };

    let mut look = pin!(look);
    let in_time = timeout(FILES_WAIT_FOR_LOOK, &mut look).await;
    hub.send(files);

    let look = match in_time {
        Ok(look) => look,
        Err(_slow) => look.await,
    };
    hub.send(HubMessage::Probed(look));
}

/// All that one look at an agent's repository needs.
struct Look {
    repositories: Arc<Repositories>,
    order: LookOrder,
    spec: Arc<AgentSpec>,
    config: Arc<Config>,
    cwd: PathBuf,
    past: Option<Range<Time>>,
}

impl Look {
    /// Takes the look. It blocks.
    fn take(&self, hub: &Hub) -> Input {
        let folder = tasks::work_folder(&self.cwd, &self.spec, &self.config);
        let look = folder.map(|folder| self.take_at(&folder, hub));

        Input::Looked(self.spec.name.clone(), Box::new(look.unwrap_or_default()))
    }

    fn take_at(&self, folder: &Path, hub: &Hub) -> RepositoryLook {
        let masker = hub.secrets().as_ref();
        let context = self.order.context(hub.state(), masker);
        let progress = tasks::progress_files(&self.spec, folder);

        let mut look = RepositoryLook::default();
        match self.repositories.look(folder, &progress, &context) {
            Ok(change) => look.git = change,
            Err(mut problem) => {
                masker.text(&mut problem.what);
                look.git_fault = Some(problem);
            }
        }

        if look.git.is_some() {
            look.branch = probe::git::branch_in(folder);
            masker.optional_text(&mut look.branch);

            if let Some(period) = &self.past {
                look.past = probe::git::past_commits(folder, period);
            }
        }

        look
    }
}

fn most_looks() -> usize {
    LOOKS.min(descriptors::probes_at_once())
}

fn mask(result: &mut ProbeResult, masker: &dyn TextVisitor) {
    for pin in &mut result.pins {
        masker.text(&mut pin.text);
    }

    masker.optional_text(&mut result.repository);

    for reading in &mut result.readings {
        if let Err(problem) = &mut reading.value {
            masker.text(&mut problem.what);
        }
    }
}
