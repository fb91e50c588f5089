//! The lock by which a terminal shows that it has an agent's session.
//!
//! The terminal's program inherits it. So it outlasts an `attach` that is killed, and a supervisor that
//! starts later can still see it.

use std::fs::File;
use std::io;
use std::path::Path;

use sha2::{Digest, Sha256};

use crate::model::words;
use crate::os;

const FOLDER: &str = "attached";

/// Takes the lock on an agent's session. Returns `None` if another process has it.
pub fn claim_session(state: &Path, agent: &str) -> io::Result<Option<File>> {
    let folder = state.join(FOLDER);
    os::private_dir(&folder)?;

    // An agent's name may be anything.
    os::try_lock(&folder.join(words::hex(&Sha256::digest(agent))))
}
