//! `notify --test`.

use crate::cli::args::NotifyArgs;
use crate::cli::error::{CommandError, CommandResult};
use crate::cli::output;
use crate::cli::places::Places;
use crate::config::{Config, Recipient};
use crate::model::{Problem, WarningTopic};
use crate::supervisor::{masker_for, send_test_notice, try_listening};
use crate::text::plain;

/// Sends a test notice to `[notify]` or to `[report] url`, and shows the reply.
pub fn notify(places: &Places, args: NotifyArgs) -> CommandResult {
    let config = places.load_config()?;
    let masker = masker_for(&config, &places.env);
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()?;

    let show = |name: WarningTopic, outcome: anyhow::Result<String>| match outcome {
        Ok(reply) => output::line(&format!("{name}: {}", plain(&masker.mask(&reply)))),
        Err(error) => {
            let why = plain(&masker.mask(&format!("{error:#}"))).into_owned();
            let problem = Problem::new(format!("{name} failed: {why}"));

            Err(CommandError::No(problem.with_help(
                "check its settings in the config, and try again",
            )))
        }
    };

    let (name, recipient) = recipient(&config, &args)?;
    let sending = send_test_notice(recipient, &places.env, &places.state);
    show(name, runtime.block_on(sending))?;

    if !args.report
        && let Some(replies) = config.replies()
    {
        let listened = runtime.block_on(try_listening(replies));
        show(WarningTopic::ReplyUrl, listened)?;
    }

    Ok(())
}

/// Returns what is to be tried, with the name that its warnings have.
fn recipient<'a>(
    config: &'a Config,
    args: &NotifyArgs,
) -> CommandResult<(WarningTopic, &'a Recipient)> {
    let (name, recipient) = if args.report {
        (WarningTopic::ReportUrl, config.report_url.as_ref())
    } else {
        let notify = config.notify.as_ref();

        (WarningTopic::Notify, notify.map(|it| &it.recipient))
    };

    match recipient {
        Some(recipient) => Ok((name, recipient)),
        None => Err(CommandError::usage(
            format!("the config has no {name}"),
            "add it, or name another config with --config",
        )),
    }
}
