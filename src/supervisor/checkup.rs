//! What `doctor` finds in a config. It reads the agents' files, and runs none of their commands.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::documents;
use super::secrets::masker_for;
use crate::config::{AgentSpec, Config, DocumentSpec};
use crate::engine::{Engine, Input, Mode};
use crate::model::{
    CauseCode, Diagnosis, DocumentEntry, DocumentReading, Environment, FileFault, FileFaultKind,
    ProbeResult, Problem, Saved, SimilarNames, words,
};
use crate::os;
use crate::present;
use crate::probe::{self, Inspector};
use crate::text::Masker;
use crate::transport::{ArrayFraming, FollowedFile};

#[derive(Default)]
pub struct Checkup {
    /// By the rules that a supervisor would apply.
    pub problems: Vec<Diagnosis>,
    /// What came out of each file that goes through a filter.
    pub trials: Vec<String>,
    /// What may well be meant, or may come right by itself.
    pub warnings: Vec<String>,
}

impl Checkup {
    pub fn of(config: Config, env: &Environment) -> Self {
        let names: SimilarNames = config.agents.iter().map(|agent| &agent.name).collect();
        let mut warnings = names.warnings(|_| true);
        warnings.extend(present::unattended_warnings(&config));

        let mut checkup = Self {
            warnings,
            ..Self::default()
        };

        let now = os::now();
        let masker = Arc::new(masker_for(&config, env));
        let config = Arc::new(config);
        let inspector = Inspector::new(&config, env);

        let mut engine = Engine::new(config.clone(), Saved::default(), Mode::Offline, now);
        engine.mask_with(masker.clone());

        let mut sound_readings = Vec::new();

        for spec in &config.agents {
            let readings = checkup.try_documents(spec, &masker);
            let (sound, failed) = readings.into_iter().partition(|it| it.entries.is_ok());
            sound_readings.push((spec.name.clone(), sound));

            let result = ProbeResult {
                flaws: inspector.agent(spec),
                documents: failed,
                log_fault: checkup.try_log(spec),
                ..ProbeResult::default()
            };
            checkup.warnings.extend(say_frame_warning(spec));

            engine.step(Input::Probed(spec.name.clone(), Box::new(result)), now);
        }
        engine.step(Input::Inspected(inspector.outside_agents()), now);

        checkup.problems = engine.doctor();

        // What a sound document says is no problem of the set-up, so the engine hears it only now.
        for (agent, documents) in sound_readings {
            let result = ProbeResult {
                documents,
                ..ProbeResult::default()
            };

            engine.step(Input::Probed(agent, Box::new(result)), now);
        }
        checkup.warn_of_impossible_costs(engine.doctor());

        checkup
    }

    /// Warns of each finding in a document that costs more than its budget can ever allow.
    fn warn_of_impossible_costs(&mut self, diagnoses: Vec<Diagnosis>) {
        for diagnosis in diagnoses {
            let is_known = self.problems.contains(&diagnosis);
            if is_known || diagnosis.cause.code != CauseCode::CostExceedsLimit {
                continue;
            }

            if let Some(agent) = &diagnosis.agent {
                let sentence = present::entries::cause_sentence(&diagnosis.cause);
                self.warnings.push(format!("{agent}: {sentence}"));
            }
        }
    }

    /// Reads an agent's documents. A reading that would skip a value counts as failed.
    fn try_documents(&mut self, spec: &AgentSpec, masker: &Masker) -> Vec<DocumentReading> {
        let listed = &spec.files.documents;
        let readings = documents::read_changed(listed, &BTreeMap::new(), masker);
        let is_run_by_us = spec.is_run_by_us();

        let mut tried = Vec::new();

        for (document, mut reading) in listed.iter().zip(readings) {
            let fault = match &reading.entries {
                Ok(entries) => {
                    self.record_trial(&spec.name, document, entries, masker);

                    fault_in(entries)
                }
                Err(fault) if fault.kind == FileFaultKind::Absent && is_run_by_us => {
                    let what = &fault.problem.what;
                    let file = format!("{} {}", document.noun(), document.path.display());
                    self.warnings
                        .push(format!("{}: its {file}: {what}", spec.name));

                    continue;
                }
                Err(fault) => Some(fault.clone()),
            };

            if let Some(fault) = fault {
                reading.entries = Err(fault);
            }
            tried.push(reading);
        }

        tried
    }

    fn record_trial(
        &mut self,
        agent: &str,
        document: &DocumentSpec,
        entries: &[DocumentEntry],
        masker: &Masker,
    ) {
        let Some(list) = probe::task_list(document) else {
            let trial = present::describe_trial(agent, &document.path, entries);
            return self.trials.push(trial);
        };

        let lead = format!("{agent}: {}", document.path.display());
        self.trials.push(format!("{lead} has {}.", list.describe()));

        if let Some(doubt) = list.doubt() {
            let what = masker.mask(&doubt.what);
            self.warnings.push(format!("{lead}: {what}"));
        }
    }

    /// Opens the log as a supervisor would. That it is not there yet is only a warning.
    fn try_log(&mut self, spec: &AgentSpec) -> Option<FileFault> {
        let path = spec.files.log.as_ref()?;
        let opened = FollowedFile::open(path, None, spec.settings.max_frame);

        let doubt = match opened.map_err(|error| probe::file_fault(&error)) {
            Ok(file) if file.is_json_array(ArrayFraming::EachItem) => {
                "it is one JSON array, and has no lines to follow: name it under `documents`"
                    .to_owned()
            }
            Ok(_) => return None,
            Err(fault) if fault.kind == FileFaultKind::Absent => fault.problem.what,
            Err(fault) => return Some(fault),
        };

        self.warnings.push(format!(
            "{}: its log {}: {doubt}",
            spec.name,
            path.display()
        ));
        None
    }
}

/// Returns a fault if any of a reading's values would be skipped.
fn fault_in(entries: &[DocumentEntry]) -> Option<FileFault> {
    let mut skips = entries.iter().filter_map(|entry| entry.skipped.first());
    let first = skips.next()?;

    let what = format!(
        "{} of {} would be skipped, the first as {}",
        skips.count() + 1,
        words::count(entries.len(), "value"),
        first.why,
    );
    let problem = Problem::new(what).with_help("Have its `jq` correct those, or leave them out.");

    Some(FileFaultKind::Unusable.because(problem))
}

/// Warns of a `say_frame` that would send the same whatever is said.
fn say_frame_warning(spec: &AgentSpec) -> Option<String> {
    if !spec.subscription()?.frames.drops_said_text() {
        return None;
    }

    Some(format!(
        "{}: say_frame has no place for the text. Make one whole value \"{{text}}\".",
        spec.name
    ))
}
