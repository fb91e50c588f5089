//! Where a config holds secrets.

use crate::config::{AgentSpec, Config, Endpoint, Program, Task};
use crate::model::Environment;
use crate::text;
use crate::transport::http;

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

/// Returns the logins of a config's URLs as they are sent, in base64. A server may quote that back.
pub fn logins_of_config(config: &Config) -> Vec<String> {
    let checks = config.checks.values().map(|check| &check.task);
    let tasks = checks.chain(config.own_tasks().map(|(_, task)| task));
    let endpoints = tasks.filter_map(endpoint_of).chain(config.replies());

    let mut logins: Vec<String> = endpoints.filter_map(login_of).collect();
    logins.extend(config.agents.iter().flat_map(|spec| logins_of_agent(spec)));

    logins
}

pub fn logins_of_agent(spec: &AgentSpec) -> Vec<String> {
    let of_work = spec.work().filter_map(|(_, task)| endpoint_of(task));
    let subscribed = spec.subscription().and_then(|it| it.endpoint());

    of_work.chain(subscribed).filter_map(login_of).collect()
}

fn endpoint_of(task: &Task) -> Option<&Endpoint> {
    match &task.program {
        Program::Http(endpoint) => Some(endpoint),
        Program::Command(_) | Program::Stock(_) => None,
    }
}

fn login_of(endpoint: &Endpoint) -> Option<String> {
    let (_url, headers) = http::as_sent(&endpoint.url, &[]).ok()?;
    let (name, value) = headers.first()?;

    text::secrets_in_header(name, value).map(String::from)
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
