//! One probe of everything that an agent has on disk.

use super::inspector::Inspector;
use super::{commission, git, metric, pin, tasks};
use crate::config::{AgentSpec, Config, MetricSource};
use crate::model::{Environment, MetricProbe, ProbeResult};

/// Probes an agent's set-up, pinned files and metric files, but not its documents or what is in its repository.
pub fn agent_files(spec: &AgentSpec, config: &Config, env: &Environment) -> ProbeResult {
    let flaws = Inspector::new(config, env).agent(spec);
    let pins = spec.pins.iter().filter_map(|path| pin::read(path));

    ProbeResult {
        flaws,
        pins: pins.collect(),
        awaits_own_work: commission::awaited_file(spec).is_some(),
        readings: read_metric_files(spec),
        documents: Vec::new(),
        repository: repository_name(spec, config),
        log_fault: None,
    }
}

fn repository_name(spec: &AgentSpec, config: &Config) -> Option<String> {
    let cwd = &spec.settings.cwd;
    let folder = tasks::work_folder(cwd, spec, config);

    let top = git::root_around(folder.as_ref().unwrap_or(cwd))?;

    Some(top.file_name()?.to_string_lossy().into_owned())
}

fn read_metric_files(spec: &AgentSpec) -> Vec<MetricProbe> {
    let mut readings = Vec::new();

    for (name, declared) in &spec.metrics {
        if let MetricSource::File { path, pointer } = &declared.source {
            readings.push(MetricProbe {
                name: name.clone(),
                value: metric::metric_from_file(path, pointer),
                // Taken after the value, so that it is never older than that.
                written_at: metric::written_at(path),
            });
        }
    }

    readings
}
