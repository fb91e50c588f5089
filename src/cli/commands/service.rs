//! `up`, `down` and `reload`.

use std::path::Path;
use std::time::{Duration, Instant};

use crate::api::{Reply, Request, RuleRequest, Snapshot, UpRequest};
use crate::cli::args::UpArgs;
use crate::cli::error::{CommandError, CommandResult};
use crate::cli::places::Places;
use crate::cli::startup::handshake::Role;
use crate::cli::startup::{launch, serve};
use crate::cli::{connection, output};
use crate::link::{self, Client};
use crate::model::{Problem, Verdict, WarningTopic};
use crate::present::{self, entries};
use crate::supervisor::{self, Leftovers};
use crate::text::plain;

/// How long `up` waits to learn whether the fleet was joined.
const FLEET_PATIENCE: Duration = Duration::from_secs(3);

const ASK_EVERY: Duration = Duration::from_millis(10);

/// Starts the supervisor and the configured agents, and warns of whatever is in their way.
pub fn up(places: &Places, args: UpArgs) -> CommandResult {
    // A bad config is refused before anything is started.
    let config = places.load_config()?;

    for warning in present::unattended_warnings(&config) {
        output::warn(warning);
    }

    if args.foreground {
        return serve::in_foreground(&places.state, config);
    }

    let mut client = launch::connect_or_start(places, Role::Up)?;
    let request = Request::Up(UpRequest {
        config: places.config.to_load(),
        env: places.env.clone(),
        refresh: true,
    });
    let agents = connection::perform(&mut client, &request)?;
    output::line(&format!("supervisor {} is up, with {agents}", client.pid()))?;
    print_new_rules(&mut client)?;

    wait_while_joining_fleet(&mut client);
    warn_of_trouble(&connection::summary(&mut client)?);

    Ok(())
}

fn print_new_rules(client: &mut Client) -> CommandResult {
    for rule in connection::about_rules(client, RuleRequest::TakeNew)? {
        output::line(&present::rules::announcement(&rule))?;
    }

    Ok(())
}

fn wait_while_joining_fleet(client: &mut Client) {
    let deadline = Instant::now() + FLEET_PATIENCE;

    while Instant::now() <= deadline && is_joining_fleet(client) {
        std::thread::sleep(ASK_EVERY);
    }
}

fn is_joining_fleet(client: &mut Client) -> bool {
    let reply = client.call(&Request::HasWarning(WarningTopic::FleetJoining));

    matches!(reply, Ok(Reply::HasWarning(true)))
}

fn warn_of_trouble(snapshot: &Snapshot) {
    for agent in &snapshot.agents {
        if agent.verdict == Verdict::Blocked
            && let Some(cause) = agent.causes.first()
        {
            output::warn(format!(
                "{} is blocked: {}",
                agent.name,
                entries::cause_sentence(cause)
            ));
        }
    }

    for warning in &snapshot.warnings {
        output::warn(warning);
    }
}

/// Stops the supervisor, of whatever version, and returns once its agents have gone.
pub fn down(places: &Places) -> CommandResult {
    let Some(client) = connection::connect_to_any_version(places)? else {
        end_leftovers(&places.state)?;

        return Err(connection::no_supervisor(places));
    };

    let pid = client.pid();
    let mut farewells = launch::stop(client);

    // One that is short of descriptors may have hung up before it heard.
    while link::is_folder_held(&places.state)
        && let Ok(Some(client)) = Client::connect(&places.state)
        && client.pid() == pid
    {
        farewells = launch::stop(client);
    }

    for farewell in farewells {
        output::line(&plain(&farewell))?;
    }

    output::line("the supervisor and its agents have stopped")
}

/// Sees off the runs of a supervisor that crashed, and tells of any that had outlived its keeper.
fn end_leftovers(state: &Path) -> CommandResult {
    match supervisor::end_leftovers(state)? {
        Leftovers::None => Ok(()),
        Leftovers::Ended => output::line("ended what the last supervisor had left running"),
        Leftovers::Surviving(count) => {
            let what = format!("KILL did not end {count} of the last supervisor's processes");
            let help = "`ps` shows them in state D, as when a disk or a mount does not answer";

            Err(CommandError::No(Problem::new(what).with_help(help)))
        }
    }
}

/// Has the supervisor read its config again.
pub fn reload(places: &Places) -> CommandResult {
    let mut client = connection::require(places)?;
    let request = Request::Reload(places.config.to_load());

    let reloaded = connection::perform(&mut client, &request);
    if let Err(CommandError::Usage(mistake)) = &reloaded {
        let what = format!("{mistake}\nThe last good config stays in force.");

        return Err(CommandError::Usage(Problem::new(what)));
    }

    output::line(&format!("reloaded: {}", reloaded?))?;
    print_new_rules(&mut client)
}
