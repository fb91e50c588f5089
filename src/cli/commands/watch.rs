//! `watch`: a subscription, without a config.

use std::path::Path;

use super::new_agent::{self, Afterwards, name_after_file};
use crate::api::{Reply, Request, WatchRequest};
use crate::cli::args::WatchArgs;
use crate::cli::error::{CommandError, CommandResult};
use crate::cli::places::Places;
use crate::cli::{connection, output};
use crate::config::{self, Context, Subscription};
use crate::model::{Frames, Problem, Watch, WatchOptions};
use crate::text::Masker;

const SCHEMES: [&str; 4] = ["ws", "wss", "http", "https"];

/// What is to be watched.
struct WatchTarget {
    /// A URL, or a file's absolute path.
    source: String,
    /// The agent's name unless one is given: the URL's host, or the file's stem.
    default_name: String,
}

/// Subscribes to a WebSocket, server-sent events or a file.
pub fn watch(places: &Places, args: WatchArgs) -> CommandResult {
    let address = parse_address(&args.source)?;
    let headers = args.header.iter().map(|header| parse_header(header));
    let frames = Frames {
        resume: args.resume_frame,
        cancel: args.cancel_frame,
        say: args.say_frame,
        hello: args.hello_frame,
    };
    let watch = Watch {
        source: address.source,
        protocol: args.protocol,
        headers: headers.collect::<CommandResult<_>>()?,
        options: WatchOptions {
            jq: args.jq,
            answer_url: args.answer_url,
            frames,
            say: args.say,
        },
    };

    // A request that makes no sense is refused before a supervisor is started for it.
    Subscription::for_watch(&watch, &Context::of(places.env.clone()))
        .map_err(CommandError::Usage)?;

    let stored = config::storable(&watch, &places.env, &Masker::default());
    if config::has_lost_credential(&stored) {
        let what = "its credential is not stored, so this watch cannot outlast the supervisor";
        let help = "export it, and write '${NAME}' in its place";

        output::warn(Problem::new(what).with_help(help));
    }

    if watch.options.frames.drops_said_text() {
        let what =
            "--say-frame has no place for the text, so what is said will not reach the agent";
        let help = r#"make one whole value "{text}""#;

        output::warn(Problem::new(what).with_help(help));
    }

    let afterwards = if args.detach {
        Afterwards::Detach
    } else {
        Afterwards::OpenConsole
    };
    let mut client = new_agent::connect(places, afterwards)?;

    let request = Request::Watch(Box::new(WatchRequest {
        is_named: args.name.is_some(),
        name: args.name.unwrap_or(address.default_name).into(),
        watch,
        env: places.env.clone(),
    }));
    let reply = connection::call(&mut client, &request)?;
    let Reply::Started { agent } = reply else {
        return Err(CommandError::from_reply(reply));
    };

    new_agent::show(places, client, &agent, afterwards)
}

fn parse_address(text: &str) -> CommandResult<WatchTarget> {
    let Some((scheme, rest)) = text.split_once("://") else {
        return Ok(WatchTarget {
            source: std::path::absolute(text)?.display().to_string(),
            default_name: name_after_file(Path::new(text)),
        });
    };

    let has_host = !rest.is_empty() && !rest.starts_with('/');
    if !SCHEMES.contains(&scheme) || !has_host {
        return Err(CommandError::usage(
            "that is no address that can be watched",
            "give ws(s)://HOST, http(s)://HOST or a file's path",
        ));
    }

    // The host keeps its port, and loses any user and password.
    let authority = rest.split(['/', '?']).next().unwrap_or_default();
    let host = authority.rsplit('@').next().unwrap_or_default();

    Ok(WatchTarget {
        source: text.to_owned(),
        default_name: host.to_owned(),
    })
}

/// Returns a header's name and its value.
fn parse_header(text: &str) -> CommandResult<(String, String)> {
    let Some((name, value)) = text.split_once(':') else {
        return Err(CommandError::usage(
            "a --header has no colon",
            "write it like 'Name: value'",
        ));
    };

    Ok((name.trim().to_owned(), value.trim().to_owned()))
}
