//! Which runs count against a loop, judged by what they left in a real repository.

use crate::support::*;

/// Without maintenance, git leaves no process behind in the run.
const COMMIT: &str = "git init -q .; echo more >> f; git add f; \
    git -c maintenance.auto=false -c user.name=t -c user.email=t@example.invalid commit -qm w";

#[test]
fn runs_that_time_out_after_committing_do_not_pause_the_loop() {
    require_program("git");
    let settings = "max_runs = 2\ntimeout = '3s'\npause_after.failures = 1";
    let home = Home::agent(&format!("{COMMIT}; exec sleep 600"), settings);

    home.wait("/runs/1/ended_by", "timeout");

    assert_eq!(home.json("pauses --all"), json!([]));
}
