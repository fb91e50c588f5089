//! Looks at files and repositories. A disk may hang, so the main thread never looks for itself.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use tokio::runtime::Handle;

use super::hub::{Hub, HubMessage};
use crate::config::{AgentSpec, Config};
use crate::engine::Input;
use crate::model::{Environment, ProbeResult, TextVisitor, Time};
use crate::probe::{self, Inspector, Repositories};

/// Runs probes on other threads, and counts those that have not reported yet.
pub struct Prober {
    hub: Arc<Hub>,
    runtime: Handle,
    repositories: Arc<Repositories>,
    under_way: usize,
}

impl Prober {
    pub fn new(hub: Arc<Hub>, runtime: Handle) -> Self {
        Self {
            hub,
            runtime,
            repositories: Arc::default(),
            under_way: 0,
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
        config: Arc<Config>,
        env: Arc<Environment>,
    ) {
        let repositories = self.repositories.clone();

        self.spawn(move |hub| {
            let mut result = probe::agent_files(&spec, &config, &env);
            result.git = git
                .as_ref()
                .and_then(|cwd| repositories.change(&spec.name, cwd, hub.state()));
            if let (Some(cwd), Some(period), Some(_)) = (&git, &past, &result.git) {
                result.past = probe::git::past_commits(cwd, period);
            }
            mask(&mut result, hub.secrets().as_ref());

            Input::Probed(spec.name.clone(), result)
        });
    }

    /// Looks for flaws in the parts of the config that belong to no agent.
    pub fn inspect_config(&mut self, config: Arc<Config>, env: Arc<Environment>) {
        self.spawn(move |_| {
            let flaws = Inspector::new(&config, &env).outside_agents();

            Input::Inspected(flaws)
        });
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

    for reading in &mut result.readings {
        if let Err(problem) = &mut reading.value {
            masker.text(&mut problem.what);
        }
    }
}
