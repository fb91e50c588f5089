//! `demo`: the real supervisor and console, in a folder that goes when the console does.

use super::service::{self, Role};
use super::{Outcome, Places, console, source};
use crate::api::{Emission, Request};
use crate::console::Options;
use crate::{demo, os};

pub fn demo() -> Outcome {
    console::require_terminal("run it in one")?;
    os::block_terminal_signals()?;
    let folder = tempfile::Builder::new()
        .prefix("dogwatch-demo-")
        .tempdir()?;
    let state = folder.path().canonicalize()?;
    let config = demo::set_up(&state, &std::env::current_exe()?)?;
    let places = &Places {
        state,
        config,
        is_config_named: true,
        fleet: None,
        env: os::environment(),
    };
    let supervisor = service::spawn(places, Role::Throwaway)?;
    let mut client = source::supervisor(places)?;
    let history = Emission {
        id: os::nonce(),
        agent: "demo".into(),
        lines: demo::history(os::now()),
        skipped: Vec::new(),
    };
    client.call(&Request::Emit(history)).map_err(source::lost)?;
    source::done(
        &mut client,
        &Request::Up {
            config: places.config_path(),
            env: places.env.clone(),
            refresh: false,
        },
    )?;
    let shown = console::open(
        places,
        Options {
            label: Some("demo"),
            ..console::options(places, &places.load_config()?, None)
        },
    );
    service::stop(client);
    supervisor
        .map(|mut supervisor| supervisor.wait())
        .transpose()?;
    shown
}
