//! How a command ended.

use std::process::Child;

/// The `code` of a process that a signal ended.
const KILLED: i32 = -1;

/// A finished command's exit code, stdout and stderr.
#[derive(Debug)]
pub struct Ran {
    pub code: i32,
    pub out: String,
    pub err: String,
}

impl From<Child> for Ran {
    /// Closes the child's stdin, and waits for it.
    fn from(child: Child) -> Self {
        let output = child.wait_with_output().unwrap();

        Self {
            code: output.status.code().unwrap_or(KILLED),
            out: String::from_utf8_lossy(&output.stdout).into_owned(),
            err: String::from_utf8_lossy(&output.stderr).into_owned(),
        }
    }
}

impl Ran {
    /// Asserts that it exited with `code`, and said this on stdout or stderr.
    #[track_caller]
    pub fn fails(&self, code: i32, saying: &str) {
        assert_eq!(self.code, code, "{self:?}");

        let said_it = self.err.contains(saying) || self.out.contains(saying);
        assert!(said_it, "no `{saying}` in {self:?}");
    }
}
