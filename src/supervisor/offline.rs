//! A state folder that no supervisor is serving.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;

use super::diffstats;
use super::looks::LookOrder;
use super::reader::Reader;
use super::rule_trials;
use super::secrets::masker_for;
use crate::api::{Reply, Request, TriedRules};
use crate::config::Config;
use crate::engine::{Engine, Mode};
use crate::model::{Calendar, Environment, PauseId, Problem, RuleTerms};
use crate::os;
use crate::present::{self, Viewer};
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

        let mut engine = Engine::new(Arc::new(config), saved, Mode::Offline, os::now());
        engine.mask_with(masker.clone());

        Ok(Self {
            engine,
            state: state.to_owned(),
            masker,
            store,
            viewer: Viewer::default(),
        })
    }

    /// Returns what these rules grant, and what they would have done to the stored pauses.
    pub fn try_rules(&self, sets: &[Vec<RuleTerms>]) -> Result<Vec<TriedRules>> {
        rule_trials::try_rules(sets, &self.engine, self.store.as_ref())
    }

    /// Returns the sets of rules that would resume a pause, the narrowest first.
    pub fn propose_rules(&self, pause: PauseId) -> Result<Vec<Vec<RuleTerms>>, Problem> {
        rule_trials::propose(pause, &self.engine)
    }

    pub fn calendar(&self) -> &Calendar {
        &self.engine.config().calendar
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
