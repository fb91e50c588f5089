//! Starting the diagnostic log.

use std::path::Path;

use crate::cli::error::{CommandError, CommandResult};
use crate::cli::output;
use crate::model::Problem;
use crate::os::{self, LogError};

/// Starts this process's log. Only a command that may start a supervisor does, so that reading
/// changes nothing.
pub fn start_log(state: &Path) -> CommandResult {
    match os::start_log(state) {
        Ok(()) => Ok(()),
        Err(error @ LogError::UnknownLevel(_)) => {
            Err(CommandError::Usage(Problem::new(error.to_string())))
        }
        Err(error @ LogError::CannotOpen { .. }) => {
            output::warn(error);

            Ok(())
        }
    }
}
