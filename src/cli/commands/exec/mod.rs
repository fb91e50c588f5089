//! `exec`: a command, run as if dogwatch were not there.
//!
//! With nothing to watch, this process becomes the command. Otherwise there are three:
//!
//! - This one, the front, is the command's parent. It passes signals on, and ends as the command did.
//! - The command, in its caller's process group and with its caller's stdin.
//! - The relay, which copies the command's output to the caller and tells the supervisor. It
//!   outlives the front for as long as anything that the command left running holds its pipes.

mod backlog;
mod front;
mod messages;
mod missing;
mod name;
mod pump;
mod relay;
mod relay_handle;
mod uplink;

use std::ffi::OsString;
use std::io;
use std::os::unix::process::CommandExt;
use std::path::Path;

use self::uplink::Uplink;
use crate::cli::args::{ExecArgs, PlaceArgs};
use crate::cli::output;
use crate::cli::places::{Places, Reach};
use crate::os::wrapper::Inheritance;

/// A shell's exit codes for a program that it cannot run, and for one that it cannot find.
const EXIT_CANNOT_RUN: i32 = 126;
const EXIT_NOT_FOUND: i32 = 127;

/// Runs the command, and ends as it does. No fault of dogwatch's set-up is a reason not to.
pub fn exec(places: PlaceArgs, args: ExecArgs) -> ! {
    let inheritance = Inheritance::note();
    let (program, arguments) = args
        .command
        .split_first()
        .expect("the parser requires a command");

    let cwd = std::env::current_dir().unwrap_or_default();
    let agent = args
        .agent
        .unwrap_or_else(|| name::of(program, arguments, &cwd));
    let places = Places::find(places, Reach::ThisHost).ok();
    let uplink = places.and_then(|places| Uplink::connect(places, agent.into()));
    let timeout = args.timeout.and_then(|timeout| timeout.to_std().ok());

    let unstarted = if uplink.is_none() && timeout.is_none() {
        let error = inheritance.command(program, arguments).exec();

        Unstarted::new(program, &error)
    } else {
        front::run(inheritance, program, arguments, timeout, uplink)
    };

    output::warn(unstarted.why);
    std::process::exit(unstarted.exit_code)
}

/// Why the command could not be started.
struct Unstarted {
    why: String,
    exit_code: i32,
}

impl Unstarted {
    fn new(program: &OsString, error: &io::Error) -> Self {
        if error.kind() == io::ErrorKind::NotFound {
            Self {
                why: missing::describe(Path::new(program)),
                exit_code: EXIT_NOT_FOUND,
            }
        } else {
            Self {
                why: format!("`{}`: {error}", program.display()),
                exit_code: EXIT_CANNOT_RUN,
            }
        }
    }
}
