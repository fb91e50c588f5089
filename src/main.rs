//! The `dogwatch` binary. All of its code is in the library.

use std::process::ExitCode;

fn main() -> ExitCode {
    dogwatch::main()
}
