//! The parts that the dogwatch binary plays in the demo. Each is an ordinary subprocess.

use std::ffi::OsString;
use std::io;

use super::claude::coder::Coder;
use super::claude::docs::DocsWriter;
use super::claude::night::NightLoop;
use super::{claude, work_loops};

/// The hidden subcommand with which dogwatch plays one of the demo's roles.
pub const SUBCOMMAND: &str = "__demo";

/// Plays one of the roles that the demo's config names. Any other role, such as a `before` or a check, just succeeds.
pub fn act(role: &str, arguments: &[OsString]) -> io::Result<()> {
    match role {
        "coder" => claude::serve(Coder::default(), arguments),
        "night" => claude::serve(NightLoop, arguments),
        "docs" => claude::serve(DocsWriter, arguments),
        "coverage" => work_loops::scan_coverage(),
        "lint" => work_loops::scan_lint(),
        "inbox" => work_loops::scan_inbox(),
        "label" => work_loops::label_ticket(),
        _ => Ok(()),
    }
}
