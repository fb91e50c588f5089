//! Resolves `[notify]`, and where `[report]` goes.

use reqwest::Url;

use super::scope::{HTTP_SCHEMES, Scope};
use crate::config::file::tables::{NotifyTable, ReportTable};
use crate::config::file::values::KeyMeaning;
use crate::config::mistake::{Checked, KeyPath, Mistake};
use crate::config::spec::endpoint::Endpoint;
use crate::config::spec::notify::{NoticeFormat, Notify, Recipient};
use crate::config::spec::ntfy_topic::NtfyTopic;
use crate::config::spec::settings::Settings;
use crate::config::spec::task::{Program, Task};
use crate::model::Span;
use crate::text;

/// The time limit of one attempt to send a notice or a report.
const MESSENGER_TIMEOUT: Span = Span::minutes(1);

/// The parameters in which ntfy takes a credential.
const LOGIN_PARAMETERS: [&str; 2] = ["auth", "authorization"];

/// A proxy's login that has a part which is not named like a secret.
const ACCESS_PROXY_HEADERS: &str = "cf-access-";

pub fn notify(table: &NotifyTable, scope: &Scope, at: &KeyPath) -> Checked<Notify> {
    let program = scope.command_or_url(&table.command, &table.url, &table.headers, at)?;
    let recipient = recipient(program, table.format, scope, at)?;

    let replies = match &table.reply_url {
        Some(url) => Some(replies(url, &recipient, scope, &at.key("reply_url"))?),
        None => None,
    };

    Ok(Notify {
        recipient,
        replies,
        after: table.after.value().unwrap_or_default(),
    })
}

pub fn report_command(table: &ReportTable, scope: &Scope) -> Option<Task> {
    let command = scope.command(&table.command)?;

    Some(messenger(Program::Command(command), scope))
}

pub fn report_url(table: &ReportTable, scope: &Scope, at: &KeyPath) -> Checked<Option<Recipient>> {
    if let Some(url) = &table.url {
        let endpoint = scope.endpoint(url, &table.headers, HTTP_SCHEMES, at)?;

        return recipient(Program::Http(endpoint), table.format, scope, at).map(Some);
    }

    if table.format.is_some() {
        return Err(needs_url("format", at));
    }
    if table.headers.is_some() {
        return Err(needs_url("headers", at));
    }

    Ok(None)
}

fn recipient(
    program: Program,
    format: Option<NoticeFormat>,
    scope: &Scope,
    at: &KeyPath,
) -> Checked<Recipient> {
    let format = format.unwrap_or_default();

    match &program {
        Program::Http(endpoint) if format == NoticeFormat::Ntfy => {
            topic(endpoint, &at.key("url"))?;
        }
        Program::Command(_) if format != NoticeFormat::Json => return Err(needs_url("format", at)),
        Program::Http(_) | Program::Command(_) | Program::Stock(_) => {}
    }

    Ok(Recipient {
        task: messenger(program, scope),
        format,
    })
}

fn needs_url(key: &str, at: &KeyPath) -> Mistake {
    at.key(key).mistake(
        format!("`{key}` is only for a `url`"),
        format!("set `url`, or remove `{key}`"),
    )
}

/// Returns the task of a program that only passes a message on.
fn messenger(program: Program, scope: &Scope) -> Task {
    let settings = Settings {
        timeout: Some(MESSENGER_TIMEOUT),
        ..scope.default_settings()
    };

    Task::new(program, settings)
}

/// Returns the topic of a URL, unless that names a variable which is not set. A probe reports that.
fn topic(endpoint: &Endpoint, at: &KeyPath) -> Checked<Option<NtfyTopic>> {
    if !endpoint.unset.is_empty() {
        return Ok(None);
    }

    match NtfyTopic::parse(&endpoint.url) {
        Ok(topic) => Ok(Some(topic)),
        Err(problem) => Err(at.mistake(problem.what, problem.help.unwrap_or_default())),
    }
}

/// Resolves `reply_url`. Without a credential of its own, it has those of `url`.
fn replies(url: &str, recipient: &Recipient, scope: &Scope, at: &KeyPath) -> Checked<Endpoint> {
    let (Program::Http(notices), NoticeFormat::Ntfy) = (&recipient.task.program, recipient.format)
    else {
        return Err(at.mistake(
            "only ntfy has buttons",
            "set `url` to an ntfy topic and `format = \"ntfy\"`, or remove `reply_url`",
        ));
    };

    let mut replies = Endpoint::expanded(url, &[], scope.context);
    let Some(reply_topic) = topic(&replies, at)? else {
        return Ok(replies);
    };

    let mut reply_url = reply_topic.url("");
    if !HTTP_SCHEMES.contains(&reply_url.scheme()) {
        let help = "begin it with http:// or https://";
        return Err(at.mistake("not a URL that works here", help));
    }

    let notice_topic = NtfyTopic::parse(&notices.url).ok();
    if (notice_topic.as_ref()).is_some_and(|it| it.is_same_as(&reply_topic)) {
        return Err(at.mistake(
            "it is the same topic as `url`, so each tap would ring the phone",
            "give the replies a topic of their own",
        ));
    }

    if has_login(&reply_url) {
        return Ok(replies);
    }

    if let Some(notice_topic) = &notice_topic {
        copy_login(notice_topic.server(), &mut reply_url);
    }
    replies.url = reply_url.into();

    // Any other header is about the notice. To a listener, ntfy's `Priority` or `Tags` is a filter.
    replies.headers = notices.headers.clone();
    replies.headers.retain(|(name, _)| is_credential(name));

    Ok(replies)
}

fn has_login(url: &Url) -> bool {
    let mut parameters = url.query_pairs();

    !url.username().is_empty()
        || url.password().is_some()
        || parameters.any(|(name, _)| LOGIN_PARAMETERS.contains(&&*name))
}

fn copy_login(from: &Url, to: &mut Url) {
    // Only a URL with no host refuses these.
    let _ = to.set_username(from.username());
    let _ = to.set_password(from.password());

    for (name, value) in from.query_pairs() {
        if LOGIN_PARAMETERS.contains(&&*name) {
            to.query_pairs_mut().append_pair(&name, &value);
        }
    }
}

fn is_credential(header: &str) -> bool {
    text::is_secret_name(header) || header.to_lowercase().starts_with(ACCESS_PROXY_HEADERS)
}
