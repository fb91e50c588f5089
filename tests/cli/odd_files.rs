//! A pipe, a device, a folder or a huge file, where a plain file is expected.

use std::fs::{self, File};
use std::os::unix::fs::symlink;

use nix::sys::stat::Mode;

use crate::support::{Home, Ran, Signal, signal};

/// Larger than any memory, and takes no room on the disk.
const HUGE_BYTES: u64 = 1 << 40;

#[derive(Clone, Copy, Debug)]
enum Odd {
    Pipe,
    Device,
    Folder,
    Huge,
}

const ALL: [Odd; 4] = [Odd::Pipe, Odd::Device, Odd::Folder, Odd::Huge];

impl Odd {
    /// Puts one in the place of a file.
    fn put(self, home: &Home, name: &str) {
        let path = home.path(name);

        if path.is_dir() {
            fs::remove_dir(&path).unwrap();
        } else if path.exists() {
            fs::remove_file(&path).unwrap();
        }

        match self {
            Self::Pipe => nix::unistd::mkfifo(&path, Mode::S_IRWXU).unwrap(),
            Self::Device => symlink("/dev/zero", path).unwrap(),
            Self::Folder => fs::create_dir(path).unwrap(),
            Self::Huge => File::create(path).unwrap().set_len(HUGE_BYTES).unwrap(),
        }
    }

    /// What dogwatch says of it.
    fn complaint(self) -> &'static str {
        match self {
            Self::Pipe => "it is a pipe, not a regular file",
            Self::Device => "it is a device, not a regular file",
            Self::Folder => "it is a folder, not a regular file",
            Self::Huge => "it is larger than",
        }
    }
}

/// Starts an agent `a` with these settings, beside one that must not be held up, with `odd` as the file `f`.
fn up_with(odd: Odd, settings: &str) -> Home {
    let home = Home::with(&format!(
        "[agents.a]\n{settings}\n[agents.b]\ncommand = 'echo >> ran'\n"
    ));
    odd.put(&home, "f");

    home.ok("up");
    home.lines("ran", 1);

    home
}

#[test]
fn an_odd_prompt_file_fails_only_its_own_run() {
    for odd in ALL {
        let home = up_with(odd, "command = 'true'\nprompt_file = 'f'");

        home.wait_until_it_contains("/agents/0", odd.complaint());
        home.ok("down");
    }
}

#[test]
fn an_odd_file_of_an_agent_is_named_and_holds_up_no_other() {
    let uses = [
        "command = 'true'\npin = ['f']",
        "metrics.m = { file = 'f', pointer = '/n' }",
        "documents = [{ file = 'f' }]",
        "tasks = 'f'",
    ];

    for odd in ALL {
        let config = uses.iter().enumerate();
        let config = config.map(|(place, it)| format!("[agents.u{place}]\n{it}\n"));
        let home = up_with(
            odd,
            &format!("command = 'true'\n{}", config.collect::<String>()),
        );

        for place in 1..=uses.len() {
            home.wait_until_it_contains(&format!("/agents/{place}/causes"), odd.complaint());
        }
        home.run("doctor").fails(1, odd.complaint());
        home.ok("down");
    }
}

#[test]
fn what_is_no_file_is_not_followed() {
    for odd in [Odd::Pipe, Odd::Device, Odd::Folder] {
        let home = up_with(odd, "log = 'f'\n[agents.followed]\nfile = 'f'");

        home.wait_until_it_contains("/agents/0/causes", odd.complaint());
        home.wait_until_it_contains("/agents/1/causes", odd.complaint());
        home.ok("down");
    }
}

#[test]
fn a_pipe_is_neither_a_folder_nor_a_program() {
    let settings = "command = 'true'\ncwd = 'f'\n[agents.program]\ncommand = ['./f']";
    let home = up_with(Odd::Pipe, settings);

    home.wait_until_it_contains("/agents/0/causes", "it is not a folder");
    home.wait_until_it_contains("/agents/1/causes", "not executable");
    home.ok("down");
}

#[test]
fn an_odd_file_in_the_spool_is_a_warning() {
    for odd in ALL {
        let home = Home::with("");
        fs::create_dir_all(home.path("state/spool")).unwrap();
        odd.put(&home, "state/spool/1-a.json");

        home.ok("up");
        home.wait_until_it_contains("/warnings", odd.complaint());
    }
}

#[test]
fn odd_credentials_of_the_fleet_are_a_warning() {
    for odd in ALL {
        let fleet = "[fleet]\nurl = 'nats://127.0.0.1:1'\ncredentials = 'f'";
        let home = up_with(odd, &format!("command = 'true'\n{fleet}"));

        home.wait_until_it_contains("/warnings", odd.complaint());
    }
}

#[test]
fn a_device_is_no_log_to_replay() {
    let replayed = Home::new().run("replay /dev/zero --json");

    replayed.fails(2, Odd::Device.complaint());
}

#[test]
fn an_odd_config_is_refused_and_the_last_one_stands() {
    let home = Home::agent("sleep 600", "");

    for odd in ALL {
        odd.put(&home, "dogwatch.toml");

        home.run("reload").fails(2, odd.complaint());
        home.run("up").fails(2, odd.complaint());

        signal(home.supervisor(), Signal::SIGHUP);
        home.wait_until_it_contains("/warnings", odd.complaint());
    }

    assert_eq!(home.json("status")["agents"][0]["name"], "a");
    home.ok("down");
}

#[test]
fn a_config_may_be_piped_to_a_command() {
    let home = Home::new();
    let piped = home.spawn("echo 'retension = 1' | dogwatch doctor --config /dev/stdin");

    Ran::from(piped).fails(2, "retension");
}
