//! A state folder that no supervisor is serving.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;

use super::diffstats;
use super::looks::LookOrder;
use super::reader::Reader;
use super::secrets::masker_for;
use crate::api::{Reply, Request};
use crate::config::Config;
use crate::engine::{Engine, Input, Mode};
use crate::model::{Diagnosis, Environment, ProbeResult, Saved};
use crate::os;
use crate::present::{self, Viewer};
use crate::probe::Inspector;
use crate::store::Store;
use crate::text::Masker;

/// A store as a supervisor would find it. Nothing is started, and nothing written to it.
pub struct Offline {
    engine: Engine,
    store: Option<Store>,
    viewer: Viewer,
    state: PathBuf,
    masker: Arc<Masker>,
}

impl Offline {
    /// Reads a state folder. `load_config` is given the path of the config that the last
    /// supervisor ran.
    pub fn open(
        state: &Path,
        load_config: impl FnOnce(Option<&Path>) -> Result<Config>,
        env: &Environment,
    ) -> Result<Self> {
        let (store, saved) = Store::read_whole(state)?.unzip();
        let saved = saved.unwrap_or_default();

        let meta = saved.rows.meta.as_ref();
        let last_path = meta.and_then(|meta| meta.config_path.as_deref());
        let config = load_config(last_path.map(Path::new))?;

        let masker = Arc::new(masker_for(&config, env));

        Ok(Self {
            engine: offline_engine(config, saved, masker.clone()),
            state: state.to_owned(),
            masker,
            store,
            viewer: Viewer::default(),
        })
    }

    /// Returns the faults of a set-up, by the rules that a supervisor would apply.
    pub fn doctor(config: Config, env: &Environment) -> Vec<Diagnosis> {
        let masker = Arc::new(masker_for(&config, env));
        let mut engine = offline_engine(config, Saved::default(), masker);
        let now = engine.now();
        let config = engine.config().clone();
        let inspector = Inspector::new(&config, env);

        for spec in &config.agents {
            let result = ProbeResult {
                flaws: inspector.agent(spec),
                ..ProbeResult::default()
            };

            engine.step(Input::Probed(spec.name.clone(), result), now);
        }
        engine.step(Input::Inspected(inspector.outside_agents()), now);

        engine.doctor()
    }

    /// Answers a request that only reads, and refuses any other.
    pub fn answer(&mut self, request: Request) -> Reply {
        if let Request::FollowView(query) = &request {
            let view = present::view(&self.engine, query, &mut self.viewer);

            return Reply::View(Box::new(view));
        }

        if let Request::PreviewChanges(agent) = &request {
            return LookOrder::new(&self.engine, agent).preview(&self.state, self.masker.as_ref());
        }

        let mut reply = Reader::offline(&self.engine, self.store.as_ref()).answer(request);
        if let Reply::Report(report) = &mut reply {
            diffstats::add(report, &self.state, self.masker.as_ref());
        }

        reply
    }
}

fn offline_engine(config: Config, saved: Saved, masker: Arc<Masker>) -> Engine {
    let mut engine = Engine::new(Arc::new(config), saved, Mode::Offline, os::now());
    engine.mask_with(masker);

    engine
}
