//! The supervisor runs short of descriptors.

use std::os::unix::net::UnixStream;

use crate::support::*;

const LIMIT: usize = 128;

/// Returns a home whose supervisor has more agents than descriptors for them.
fn crowded_home() -> Home {
    let agents =
        (0..LIMIT / 2).map(|number| format!("[agents.a{number}]\ncommand = ['sleep', '600']\n"));
    let home = Home::with(&agents.collect::<String>());

    let up = Ran::from(home.spawn(&format!("ulimit -n {LIMIT} && exec dogwatch up")));
    assert_eq!(up.code, 0, "{up:?}");

    home
}

fn connect_many(home: &Home) -> Vec<UnixStream> {
    let socket = home.path("state/socket");

    (0..LIMIT / 2)
        .map(|_| UnixStream::connect(&socket).unwrap())
        .collect()
}

#[test]
fn an_agent_that_would_take_the_reserve_is_not_started_and_says_why() {
    let home = crowded_home();

    home.wait_until_it_contains("/agents", "limit of 128 open files");
    home.wait_until_it_contains("/agents", "ulimit -n");
}

#[test]
fn quick_commands_get_through_any_crowd_of_connections() {
    let home = crowded_home();
    let agent = home.wait_for_first_pid();
    let _crowd = connect_many(&home);

    home.ok("stop a0");
    home.ok("down");

    assert!(!is_alive(agent));
}
