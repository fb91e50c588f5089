//! Names, in the output of `cargo test`, the tests that it leaves out.

use std::process::Command;

#[test]
#[ignore = "it installs and runs the real agents and servers, as root on Debian; see tests/interop/run"]
fn the_real_agents_and_servers() {
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/interop/run");

    assert!(Command::new(script).status().unwrap().success());
}
