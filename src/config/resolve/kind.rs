//! Works out which kind of agent a table describes.

use super::filter::source_filter;
use super::scope::Scope;
use super::task::task;
use super::work_loop::work_loop;
use crate::config::file::tables::{AgentTable, TaskTable};
use crate::config::file::values::KeyMeaning;
use crate::config::mistake::{Checked, KeyPath};
use crate::config::spec::agent::Kind;
use crate::config::spec::settings::Settings;
use crate::config::spec::subscription::{Feed, Subscription};
use crate::model::Frames;
use crate::protocol;

/// The schemes of a URL that can be subscribed to.
const FEED_SCHEMES: &[&str] = &["ws", "wss", "http", "https"];

/// Returns the names of those of these keys that the table sets, in the order given.
macro_rules! keys_set {
    ($table:expr, [$($key:ident),+]) => {{
        let mut names: Vec<&str> = Vec::new();
        $(
            if $table.$key.is_some() {
                names.push(stringify!($key));
            }
        )+
        names
    }};
}

/// Resolves the kind of the agent `at`, and refuses the keys that do not belong to it.
pub fn kind(table: &AgentTable, settings: &Settings, scope: &Scope, at: &KeyPath) -> Checked<Kind> {
    refuse_two_kinds(table, at)?;

    let kind = if let Some(url) = feed_url(table) {
        let endpoint = scope.endpoint(url, &table.headers, FEED_SCHEMES, at)?;
        subscription(Feed::at(endpoint), table, scope, at)?
    } else if let Some(file) = &table.file {
        let path = scope.context.path(&settings.cwd, file);
        subscription(Feed::File(path), table, scope, at)?
    } else if table.scanners.is_some() {
        work_loop(table, settings, scope, at)?
    } else if table.command.is_some() || table.protocol.is_some() {
        let task = task(&TaskTable::from(table), settings.clone(), scope, at)?;
        Kind::Process(Box::new(task))
    } else {
        Kind::Observed
    };

    refuse_idle_keys(table, &kind, at)?;
    Ok(kind)
}

/// Returns the `url` to subscribe to. For a protocol that is reached by URL, that key says what to run instead.
fn feed_url(table: &AgentTable) -> Option<&str> {
    let protocol = table.protocol.unwrap_or_default();
    if protocol::spec(protocol).is_reached_by_url() {
        return None;
    }

    table.url.as_deref()
}

fn subscription(feed: Feed, table: &AgentTable, scope: &Scope, at: &KeyPath) -> Checked<Kind> {
    let protocol = table.protocol.unwrap_or_default();
    let answer_url = table.answer_url.as_ref();
    let frames = Frames {
        resume: table.resume_frame.value(),
        cancel: table.cancel_frame.value(),
        say: table.say_frame.value(),
        hello: table.hello_frame.value(),
    };

    Ok(Kind::Subscription(Box::new(Subscription {
        feed,
        protocol,
        filter: source_filter(table.jq.as_deref(), protocol, at)?,
        answer_url: answer_url.map(|url| scope.context.expand(url).text),
        frames,
    })))
}

/// Refuses a table with more than one of the keys that decide its kind.
fn refuse_two_kinds(table: &AgentTable, at: &KeyPath) -> Checked<()> {
    let mut deciding = keys_set!(table, [command, url, file, scanners]);
    if feed_url(table).is_none() {
        deciding.retain(|key| *key != "url");
    }

    if let [first, second, ..] = deciding[..] {
        return Err(at.key(second).mistake(
            format!("`{first}` is set too"),
            "keep one of them, or make two agents",
        ));
    }

    Ok(())
}

/// Refuses a key that would do nothing on this kind of agent. That is a mistake, not something to pass over in silence.
fn refuse_idle_keys(table: &AgentTable, kind: &Kind, at: &KeyPath) -> Checked<()> {
    let is_process = matches!(kind, Kind::Process(_));
    let is_work_loop = matches!(kind, Kind::Loop { .. });

    if !is_process {
        let idle = keys_set!(table, [args, prompt, prompt_file, session, continue_after]);
        refuse_first(&idle, "a `command` or a `protocol`", at)?;
    }

    if !is_process && !is_work_loop {
        let idle = keys_set!(
            table,
            [
                every, cron, until, max_runs, pin, approve, before, after, reserve
            ]
        );
        refuse_first(&idle, "a `command` or `scanners`", at)?;
    }

    if !is_work_loop {
        refuse_first(&keys_set!(table, [actions]), "`scanners`", at)?;
    }

    if table.jq.is_some() {
        refuse_idle_filter(kind, at)?;
    }

    if table.url.is_none() {
        let idle = keys_set!(
            table,
            [
                headers,
                answer_url,
                resume_frame,
                cancel_frame,
                say_frame,
                hello_frame
            ]
        );
        refuse_first(&idle, "a `url`", at)?;
    }

    Ok(())
}

/// Refuses `jq` on an agent that has no frames of its own.
fn refuse_idle_filter(kind: &Kind, at: &KeyPath) -> Checked<()> {
    let help = match kind {
        Kind::Process(_) | Kind::Subscription(_) => return Ok(()),
        Kind::Loop { .. } => {
            "it is not inherited: move it to each scanner or action whose output it translates"
        }
        Kind::Observed => {
            "move it to a document, or give the agent a `command`, a `url` or a `file`"
        }
    };

    Err(at
        .key("jq")
        .mistake("this kind of agent has no use for it", help))
}

/// Refuses the first of these idle keys, if there is one. `needed` is what would give it a use.
fn refuse_first(idle_keys: &[&str], needed: &str, at: &KeyPath) -> Checked<()> {
    let Some(key) = idle_keys.first() else {
        return Ok(());
    };

    Err(at.key(key).mistake(
        "this kind of agent has no use for it",
        format!("remove it, or give the agent {needed}"),
    ))
}
