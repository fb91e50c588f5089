//! The demo's coding agents, which speak Claude Code's stream-json. No model is behind them, and they run no
//! command that they are given.

pub mod coder;
pub mod docs;
mod inbox;
mod meter;
pub mod night;
mod session;
mod tools;

use std::ffi::OsString;
use std::io;

use self::session::{Halt, StandInSession};

/// What a stand-in does with each prompt.
pub trait Script {
    /// Does a turn's work, and returns its final answer.
    fn take_turn(&mut self, prompt: &str, session: &mut StandInSession) -> Result<String, Halt>;
}

/// Takes turn after turn, until its stdin is closed. `arguments` may name a session to go on with.
pub fn serve(mut script: impl Script, arguments: &[OsString]) -> io::Result<()> {
    let mut after_option = arguments.iter().skip_while(|it| *it != "--resume").skip(1);
    let resumed = after_option
        .next()
        .map(|id| id.to_string_lossy().into_owned());

    let mut session = StandInSession::open(resumed)?;

    while let Some(prompt) = session.begin_turn()? {
        let answer = script.take_turn(&prompt, &mut session);

        match answer.and_then(|answer| session.end_turn(&answer)) {
            Ok(()) => {}
            Err(Halt::Interrupted) => session.end_interrupted_turn()?,
            Err(Halt::Failed(error)) => return Err(error),
        }
    }

    Ok(())
}
