//! Where a config holds secrets.

use crate::config::{AgentSpec, Config, Endpoint, Program, Task};
use crate::model::Environment;
use crate::text;

/// Returns the secrets of a config, and of the environment that it was read in.
pub fn of_config<'a>(config: &'a Config, env: &'a Environment) -> Vec<&'a str> {
    let mut secrets = text::secrets_in_variables(env, &config.secrets);

    for spec in &config.agents {
        secrets.extend(of_agent(spec, config));
    }

    for check in config.checks.values() {
        secrets.extend(of_task(&check.task, config));
    }

    for (_, task) in config.own_tasks() {
        secrets.extend(of_task(task, config));
    }

    secrets.extend(config.replies().into_iter().flat_map(of_endpoint));

    if let Some(fleet) = &config.fleet {
        secrets.extend(fleet.server.token.as_deref());
        secrets.extend(fleet.server.url.split(',').flat_map(text::secrets_in_url));
    }

    secrets
}

pub fn of_agent<'a>(spec: &'a AgentSpec, config: &Config) -> Vec<&'a str> {
    let mut secrets = Vec::new();

    for settings in spec.all_settings() {
        secrets.extend(text::secrets_in_variables(&settings.env, &config.secrets));

        if let Some(inherited) = settings.base_env.as_deref() {
            secrets.extend(text::secrets_in_variables(inherited, &config.secrets));
        }
    }

    for (_, task) in spec.work() {
        secrets.extend(of_task(task, config));
    }

    let Some(subscription) = spec.subscription() else {
        return secrets;
    };

    if let Some(endpoint) = subscription.endpoint() {
        secrets.extend(of_endpoint(endpoint));
    }

    if let Some(url) = &subscription.answer_url {
        secrets.extend(text::secrets_in_url(url));
    }

    secrets.extend(subscription.frames.all().flat_map(text::secrets_in_frame));
    secrets
}

fn of_task<'a>(task: &'a Task, config: &Config) -> Vec<&'a str> {
    let mut secrets = text::secrets_in_variables(&task.settings.env, &config.secrets);

    if let Program::Http(endpoint) = &task.program {
        secrets.extend(of_endpoint(endpoint));
    }

    secrets
}

fn of_endpoint(endpoint: &Endpoint) -> Vec<&str> {
    let mut secrets = Vec::new();

    for (name, value) in &endpoint.headers {
        secrets.extend(text::secrets_in_header(name, value));
    }
    secrets.extend(text::secrets_in_url(&endpoint.url));
    secrets.retain(|secret| !text::is_placeholder(secret));

    secrets
}
