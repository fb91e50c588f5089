//! One probe of everything that an agent has on disk.

use super::inspector::Inspector;
use super::{commission, metric, pin};
use crate::config::{AgentSpec, Config, MetricSource};
use crate::model::{Environment, MetricProbe, ProbeResult};

/// Probes an agent's set-up, pinned files and metric files, but not its documents or its repository.
pub fn agent_files(spec: &AgentSpec, config: &Config, env: &Environment) -> ProbeResult {
    let flaws = Inspector::new(config, env).agent(spec);
    let pins = spec.pins.iter().filter_map(|path| pin::read(path));

    ProbeResult {
        flaws,
        pins: pins.collect(),
        awaits_own_work: commission::awaited_file(spec).is_some(),
        readings: read_metric_files(spec),
        documents: Vec::new(),
        git: None,
        branch: None,
        git_fault: None,
        log_fault: None,
        past: Vec::new(),
    }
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
