//! Names for this user, this machine and single occasions.

use std::hash::{BuildHasher, RandomState};

use chrono::Utc;
use nix::unistd::{User, geteuid, gethostname, getuid};

use crate::model::words;

/// Returns the id of the user whose rights this process has.
pub fn own_uid() -> u32 {
    geteuid().as_raw()
}

/// Returns the user's login name, or `uid N` for a user who has none.
pub fn user_name() -> String {
    let uid = getuid();

    match User::from_uid(uid) {
        Ok(Some(user)) => user.name,
        Ok(None) | Err(_) => format!("uid {uid}"),
    }
}

/// Returns this machine's name, without its domain.
pub fn host_name() -> String {
    let full_name = gethostname().unwrap_or_default();
    let full_name = full_name.to_string_lossy();

    match full_name.split_once('.') {
        Some((name, _domain)) => name.to_owned(),
        None => full_name.into_owned(),
    }
}

/// Returns a word that no other call, in any process, gives.
pub fn nonce() -> String {
    let randomly_keyed = RandomState::new();
    let hash = randomly_keyed.hash_one((std::process::id(), Utc::now()));

    format!("{hash:016x}")
}

/// Returns a word of 128 bits from the system's randomness, which nobody can guess.
pub fn secret_word() -> String {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).expect("no hash map could have been made without randomness");

    words::hex(&bytes)
}
