//! Looks at paths, git, pins, metric files and credentials. It observes, and only the engine judges.

mod flaws;
mod git;
mod metric;
mod misplaced;

use std::io::Read;
use std::path::{Path, PathBuf};

pub use flaws::Inspector;
pub use git::Repositories;
pub use metric::number;
pub use misplaced::misplaced;
use sha2::{Digest, Sha256};

use crate::config::{AgentSpec, Config, MetricSource};
use crate::model::MetricProbe;
use crate::model::{Environment, PinnedFile, ProbeResult};

/// Of a pinned file, this much is kept for its diff. The hash covers all of it.
const PIN_TEXT_BYTES: usize = 256 << 10;

/// One look at an agent's files, but not at its repository.
pub fn look(spec: &AgentSpec, config: &Config, env: &Environment) -> ProbeResult {
    let read = |(name, metric): (&String, &crate::config::Metric)| match &metric.source {
        MetricSource::File { path, pointer } => Some(MetricProbe {
            name: name.clone(),
            value: metric::read_file(path, pointer),
        }),
        _ => None,
    };
    ProbeResult {
        flaws: Inspector { config, env }.agent(spec),
        pins: spec.pins.iter().filter_map(|path| pin(path)).collect(),
        readings: spec.metrics.iter().filter_map(read).collect(),
        git: None,
    }
}

fn pin(path: &Path) -> Option<PinnedFile> {
    let mut file = std::fs::File::open(Some(path).filter(|path| path.is_file())?).ok()?;
    let (mut hash, mut start, mut block) = (Sha256::new(), Vec::new(), vec![0; 64 << 10]);
    while let count @ 1.. = file.read(&mut block).ok()? {
        hash.update(&block[..count]);
        start.extend(block[..count].iter().take(PIN_TEXT_BYTES - start.len()));
    }
    let text = crate::text::decode(&start)
        .unwrap_or_else(|_| String::from_utf8_lossy(&start).into_owned());
    let sha256 = crate::model::words::hex(&hash.finalize());
    Some(PinnedFile {
        path: path.display().to_string(),
        sha256,
        text,
    })
}

/// The first folder of the config, other than `cwd`, that has this relative path.
fn found_elsewhere(relative: &Path, cwd: &Path, config: &Config) -> Option<String> {
    let of_agents = config
        .agents
        .iter()
        .flat_map(|spec| spec.all_settings().map(|settings| &settings.cwd));
    let of_checks = config.checks.values().map(|check| &check.task.settings.cwd);
    let mut folders = of_agents
        .chain(of_checks)
        .chain(config.path.is_some().then_some(&config.folder));
    let has_it = |folder: &&PathBuf| {
        relative.is_relative() && **folder != cwd && folder.join(relative).exists()
    };
    folders
        .find(has_it)
        .map(|folder| folder.display().to_string())
}
