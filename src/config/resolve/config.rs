//! Resolves the top of the file.

use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::path::Path;
use std::sync::Arc;

use super::agent::agent;
use super::budget::budgets;
use super::check::checks;
use super::fleet::fleet;
use super::notify::{notify, report_command, report_url};
use super::price::prices;
use super::rule::rules;
use super::scope::Scope;
use crate::config::context::Context;
use crate::config::file::ordered::entries;
use crate::config::file::tables::ConfigFile;
use crate::config::file::values::KeyMeaning;
use crate::config::mistake::{Checked, KeyPath};
use crate::config::spec::agent::AgentSpec;
use crate::config::spec::config::Config;
use crate::model::{Calendar, Span, Zone, limits};

const DEFAULT_RETENTION: Span = Span::days(30);

/// Resolves a whole file, which was read from `path`.
pub fn config(file: &ConfigFile, path: Option<&Path>, context: &Context) -> Checked<Config> {
    let top = KeyPath::top();
    let folder = path.and_then(Path::parent).unwrap_or(&context.home);
    let budgets = budgets(&file.budgets, &top.key("budgets"))?;
    let scope = Scope {
        context,
        folder,
        budgets: &budgets,
    };

    let agents = agents(file, &scope, &top.key("agents"))?;
    let calendar = calendar(file, context, &top)?;
    let notify = match &file.notify {
        Some(table) => Some(notify(table, &scope, &top.key("notify"))?),
        None => None,
    };
    let report = file.report.clone().unwrap_or_default();
    let checks = checks(&file.checks, &agents, &scope, &top.key("checks"))?;
    let fleet = match &file.fleet {
        Some(table) => Some(fleet(table, &scope, &top.key("fleet"))?),
        None => None,
    };
    let prometheus = prometheus(file, &top.key("prometheus"))?;
    let rule_tables = file.rules.as_deref().unwrap_or_default();

    Ok(Config {
        path: path.map(Path::to_path_buf),
        folder: folder.to_path_buf(),
        calendar,
        retention: file.retention.value().unwrap_or(DEFAULT_RETENTION),
        secrets: file.secrets.clone().unwrap_or_default(),
        discover: file.discover.unwrap_or(false),
        report_at: report.at.value(),
        report_command: report_command(&report, &scope),
        report_url: report_url(&report, &scope, &top.key("report"))?,
        notify,
        budgets,
        prices: prices(&file.prices, &top.key("prices"))?,
        agents,
        checks,
        rules: rules(rule_tables, &calendar, &top.key("rules"))?,
        console: file.console.clone().unwrap_or_default(),
        keys: keys(file),
        fleet,
        prometheus,
    })
}

fn agents(file: &ConfigFile, scope: &Scope, at: &KeyPath) -> Checked<Vec<Arc<AgentSpec>>> {
    let mut agents = Vec::new();
    for (name, table) in entries(&file.agents) {
        agents.push(Arc::new(agent(name, table, scope, &at.key(name))?));
    }

    if agents.len() > limits::AGENTS {
        return Err(at.mistake("too many agents", format!("keep to {}", limits::AGENTS)));
    }

    Ok(agents)
}

fn calendar(file: &ConfigFile, context: &Context, top: &KeyPath) -> Checked<Calendar> {
    let zone = match &file.timezone {
        Some(name) => zone(name, &top.key("timezone"))?,
        None => context.zone,
    };

    Ok(Calendar {
        zone,
        day_starts: file.day_starts.value().unwrap_or_default(),
    })
}

fn zone(name: &str, at: &KeyPath) -> Checked<Zone> {
    if let Ok(zone) = name.parse() {
        return Ok(zone);
    }

    let known = Zone::names();
    Err(at.unknown_name(
        "time zone",
        name,
        known.iter().map(String::as_str),
        "use an IANA name such as \"Europe/Paris\"",
    ))
}

fn keys(file: &ConfigFile) -> BTreeMap<String, Vec<String>> {
    entries(&file.keys)
        .iter()
        .map(|(action, keys)| (action.clone(), keys.value()))
        .collect()
}

fn prometheus(file: &ConfigFile, at: &KeyPath) -> Checked<Option<SocketAddr>> {
    let table = file.prometheus.as_ref();
    let Some(listen) = table.and_then(|table| table.listen.as_ref()) else {
        return Ok(None);
    };

    match listen.parse() {
        Ok(address) => Ok(Some(address)),
        Err(_) => Err(at
            .key("listen")
            .mistake("not an address", "write it like \"127.0.0.1:9464\"")),
    }
}
