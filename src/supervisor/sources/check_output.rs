//! The end of what an `until` or a `before` printed, and what that says of it.

use super::launched::Launched;
use crate::config::Program;
use crate::engine::{Captured, Exit, Launch, Purpose};
use crate::model::limits;
use crate::probe;
use crate::supervisor::tails::TailWriter;

/// Stands where the start of a stream has been left out.
const CUT_MARK: &str = "[…]";

/// The last lines of each stream that are searched for a program that could not be run.
const SEARCHED_LINES: usize = 20;

/// Whether a launch's output is kept for its result.
pub fn is_kept(launch: &Launch) -> bool {
    matches!(launch.purpose, Purpose::Until | Purpose::Before)
}

/// Returns the end of one stream, masked and with no controls, and more of it than will be kept.
pub fn end_of(stream: &TailWriter, launched: &Launched) -> String {
    // No line is shorter than its newline.
    let lines = limits::UNTIL_OUTPUT + 1;

    stream.last_text(lines, &launched.hub.secrets().masker())
}

/// Completes the exit of a check, which has only the end of its stdout so far.
pub fn add_stderr(exit: &mut Exit, errors: &TailWriter, launched: &Launched) {
    if !is_kept(&launched.launch) {
        return;
    }
    let Captured::Printed(stdout) = &exit.captured else {
        return;
    };
    let stderr = end_of(errors, launched);

    if let Program::Command(check) = &launched.launch.task.program
        && let Some(code) = exit.status.code()
    {
        let lines = [last_lines(stdout), last_lines(&stderr)].concat();
        exit.not_found = probe::not_found(check, code, &lines);
    }

    exit.captured = Captured::Printed(share(stdout, &stderr, limits::UNTIL_OUTPUT));
}

fn last_lines(text: &str) -> Vec<&str> {
    let mut lines: Vec<&str> = text.lines().rev().take(SEARCHED_LINES).collect();
    lines.reverse();

    lines
}

/// Returns the end of stdout and then that of stderr, in `room` bytes. Each is sure of half, so that
/// a flood on one cannot push out the failure on the other.
fn share(stdout: &str, stderr: &str, room: usize) -> String {
    let room = room - "\n".len();

    let stdout_room = room - stderr.len().min(room / 2);
    let stdout = keep_end(stdout, stdout_room);
    let stderr = keep_end(stderr, room - stdout.len());

    format!("{stdout}\n{stderr}").trim_matches('\n').to_owned()
}

fn keep_end(text: &str, room: usize) -> String {
    if text.len() <= room {
        return text.to_owned();
    }

    let kept = room.saturating_sub(CUT_MARK.len());
    let start = text.ceil_char_boundary(text.len() - kept);

    format!("{CUT_MARK}{}", &text[start..])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn output_that_fits_is_whole() {
        assert_eq!(share("1 failed", "warning", 100), "1 failed\nwarning");
        assert_eq!(share("", "warning", 100), "warning");
    }

    #[test]
    fn a_flood_on_one_stream_leaves_room_for_the_other() {
        let flood = format!("{}end", "é".repeat(500));

        assert_eq!(share(&flood, "why", 20), "[…]ééééend\nwhy");
        assert_eq!(share("why", &flood, 20), "why\n[…]ééééend");
    }
}
