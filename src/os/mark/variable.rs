//! Carries a mark in a variable, since macOS shows no process another's limits.
//!
//! `env -i` drops it, and the kernel hides the variables of restricted programs, as Apple's own may be.

#[cfg(target_os = "macos")]
use std::process::Command;

use super::MARK_VARIABLE;
#[cfg(target_os = "macos")]
use super::{Mark, Pid};

/// Has a command start with this mark.
#[cfg(target_os = "macos")]
pub fn give_mark(command: &mut Command, mark: Mark) {
    command.env(MARK_VARIABLE, mark.0.to_string());
}

/// Does nothing: neither the keeper nor a run inherits this process's variable.
#[cfg(target_os = "macos")]
pub fn shed_mark() {}

/// Returns the number that a process has in the place of a mark.
#[cfg(target_os = "macos")]
pub fn number_of(pid: Pid) -> Option<u64> {
    /// `ARG_MAX`. With less room than the strings take, the kernel gives only a part of them.
    const MOST_BYTES: usize = 1 << 20;

    let mut name = [libc::CTL_KERN, libc::KERN_PROCARGS2, pid];
    let mut block = Vec::<u8>::with_capacity(MOST_BYTES);
    let mut length = MOST_BYTES;

    // SAFETY: the name has that many parts, and the block has room for `length` bytes.
    let failed = unsafe {
        libc::sysctl(
            name.as_mut_ptr(),
            name.len() as libc::c_uint,
            block.as_mut_ptr().cast(),
            &raw mut length,
            std::ptr::null_mut(),
            0,
        )
    };
    if failed != 0 {
        return None;
    }

    // SAFETY: the kernel has written that many bytes.
    unsafe { block.set_len(length) };

    number_in(&block)
}

/// Finds the variable in what `KERN_PROCARGS2` gives: the count of arguments, the program's path, padding, the
/// arguments and the variables. Each string ends in a zero.
fn number_in(block: &[u8]) -> Option<u64> {
    let (count, strings) = block.split_first_chunk()?;
    let argument_count = usize::try_from(libc::c_int::from_ne_bytes(*count)).ok()?;

    let after_path = strings.split(|&byte| byte == 0).skip(1);
    let mut variables = after_path
        .skip_while(|padding| padding.is_empty())
        .skip(argument_count);

    let prefix = format!("{MARK_VARIABLE}=");
    let value = variables.find_map(|it| it.strip_prefix(prefix.as_bytes()))?;

    str::from_utf8(value).ok()?.parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn block(argument_count: libc::c_int, strings: &str) -> Vec<u8> {
        [&argument_count.to_ne_bytes(), strings.as_bytes()].concat()
    }

    #[test]
    fn the_mark_is_read_from_the_variables_and_not_from_the_arguments() {
        let arguments = "/usr/bin/grep\0\0\0grep\0\0DOGWATCH_MARK=1\0";
        let variables = "HOME=/\0MY_DOGWATCH_MARK=2\0DOGWATCH_MARK=3\0";

        assert_eq!(number_in(&block(3, arguments)), None);
        assert_eq!(
            number_in(&block(3, &[arguments, variables].concat())),
            Some(3)
        );
    }

    #[test]
    fn a_block_that_makes_no_sense_has_no_mark() {
        assert_eq!(number_in(&[1, 0]), None);
        assert_eq!(number_in(&block(-1, "/a\0a\0DOGWATCH_MARK=3\0")), None);
        assert_eq!(number_in(&block(1, "/a\0a\0DOGWATCH_MARK=x\0")), None);
    }
}
