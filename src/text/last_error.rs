//! Picks the lines of a failed program's stderr that say what went wrong.
//!
//! Whatever shows the result may cut its end off. So it begins with the error, or is short.

use std::sync::LazyLock;

use regex::Regex;

use crate::model::words;

/// The most lines that are quoted, and how much of each.
const MOST_LINES: usize = 3;
const LINE_BYTES: usize = 200;

/// Lines that only lead up to the last are quoted while all fit in this, as they do in the console's alert.
const WITH_LEAD_BYTES: usize = 100;

/// The line of a stack trace that names the error, in Python, JavaScript, Java, Ruby and Go.
const EXCEPTION: &str = r"^(Exception in thread .*|Caused by: .*|panic: .*|\S+:\d+:in .*|\[?[\w.$]*(Error|Exception)( \[\w+\])?(: .*)?)$";

/// What a runtime prints around the error, other than its indented frames.
const TRACE_FRAMING: &str = r"^(\}$|Node\.js v|goroutine \d|exit status \d|\S+\(.*\)$)";

/// Lines that say nothing of the error: blank ones, and where Rust and npm say to look for more.
const FILLER: &str = r"^(\s*$|note: run with `RUST_BACKTRACE|npm (error|ERR!)( \w+)?\s*$|npm (error|ERR!) .*(complete log|-debug(-\d+)?\.log))";

/// How Python closes the box that it draws around a group of exceptions.
const GROUP_END: &str = "+------------------------------------";

/// Returns the gist of these last lines of stderr, on one line. They must still have their indents.
pub fn last_error(lines: &[String]) -> String {
    let mut lines: Vec<&str> = lines.iter().map(|line| line.trim_end()).collect();
    lines.retain(|line| !is_filler(line));

    if lines.last().is_some_and(|line| line.ends_with(GROUP_END)) {
        lines = lines.into_iter().filter_map(without_box).collect();
    }

    let quoted = from_exception(&lines).unwrap_or_else(|| from_last_lines(&lines));

    quoted.join(" / ")
}

/// Returns a line of a group of exceptions as it would be outside one.
fn without_box(line: &str) -> Option<&str> {
    line.trim_start().strip_prefix("| ")
}

/// Returns the error of a stack trace and what followed it, unless the program went on to say much more.
fn from_exception(lines: &[&str]) -> Option<Vec<String>> {
    let place = (0..lines.len()).rfind(|place| names_exception(lines, *place))?;
    let is_detail = |line: &str| is_indented(line) || is_framing(line);

    let mut quoted = vec![shortened(lines[place])];
    for line in lines[place + 1..].iter().filter(|line| !is_detail(line)) {
        quoted.push(shortened(line));
    }

    let ends_in_its_details = lines.last().is_some_and(|line| is_detail(line));
    if quoted.len() > MOST_LINES && !ends_in_its_details {
        return None;
    }

    quoted.truncate(MOST_LINES);
    Some(quoted)
}

fn names_exception(lines: &[&str], place: usize) -> bool {
    static PATTERN: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(EXCEPTION).expect("the pattern is valid"));

    let line = lines[place];
    if is_indented(line) {
        return false;
    }

    // Python's is known by its place, whatever its name.
    let mut frames = lines[..place].iter().rev().take_while(|it| is_indented(it));
    let ends_python_trace = frames.any(|it| it.trim_start().starts_with("File \""));

    ends_python_trace || PATTERN.is_match(line)
}

/// Returns the last lines, and then the error of a stack trace that the program outlived.
fn from_last_lines(lines: &[&str]) -> Vec<String> {
    let mut quoted = last_lines(lines);

    let is_of_trace = |place: &usize| names_exception(lines, *place) && has_frames(lines, *place);
    if let Some(place) = (0..lines.len() - quoted.len()).rfind(is_of_trace) {
        quoted.push(format!("earlier: {}", shortened(lines[place])));
    }

    quoted
}

/// Whether the line above or below is indented, as the frames of a stack trace are.
fn has_frames(lines: &[&str], place: usize) -> bool {
    let neighbours = [lines[..place].last(), lines.get(place + 1)];

    neighbours.into_iter().flatten().any(|it| is_indented(it))
}

fn last_lines(lines: &[&str]) -> Vec<String> {
    let mut quoted = Vec::new();
    let mut bytes = 0;

    for line in lines.iter().rev().take(MOST_LINES) {
        let line = shortened(line);

        bytes += line.len();
        if bytes > WITH_LEAD_BYTES && !quoted.is_empty() {
            break;
        }

        quoted.insert(0, line);
    }

    quoted
}

fn is_indented(line: &str) -> bool {
    line.starts_with(char::is_whitespace)
}

fn is_framing(line: &str) -> bool {
    static PATTERN: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(TRACE_FRAMING).expect("the pattern is valid"));

    PATTERN.is_match(line)
}

fn is_filler(line: &str) -> bool {
    static PATTERN: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(FILLER).expect("the pattern is valid"));

    PATTERN.is_match(line)
}

/// Returns a line without its middle if it is long. An error begins with its kind, and ends with its path.
fn shortened(line: &str) -> String {
    let line = line.split_whitespace().collect::<Vec<_>>().join(" ");
    if line.len() <= LINE_BYTES {
        return line;
    }

    let end = &line[line.ceil_char_boundary(line.len() - LINE_BYTES / 2)..];

    words::clip(&line, LINE_BYTES / 2) + end
}

#[cfg(test)]
mod tests {
    use super::*;

    fn gist(stderr: &str) -> String {
        last_error(&stderr.lines().map(String::from).collect::<Vec<_>>())
    }

    #[test]
    fn of_a_stack_trace_only_the_error_is_quoted() {
        let traces = [
            (
                "Traceback (most recent call last):\n  File \"t.py\", line 1\n    open(x)\n    ^^^^^^^\n",
                "subprocess.TimeoutExpired: Command 'x' timed out",
                "",
            ),
            (
                "node:fs:448\n    return binding.open(\n    ^\n\n",
                "Error: ENOENT: no such file or directory, open 'a.json'",
                "\n    at Object.openSync (node:fs:448:20) {\n  errno: -2\n}\n\nNode.js v20.1.0",
            ),
            (
                "",
                "Exception in thread \"main\" java.io.FileNotFoundException: a.txt",
                "\n\tat A.b(A.java:3)\n\tat A.c(A.java:4)\n\tat A.main(A.java:5)",
            ),
            (
                "",
                "panic: open a.txt: no such file or directory",
                "\n\ngoroutine 1 [running]:\nmain.main()\n\t/a/main.go:8 +0x1d\nexit status 2",
            ),
            (
                "node:internal/process/promises:391\n    triggerUncaughtException(err);\n    ^\n\n",
                "[Error: ENOENT: no such file or directory, open 'a.json'] {",
                "\n  errno: -2,\n  path: 'a.json'\n}\n\nNode.js v20.1.0",
            ),
            (
                "  | ExceptionGroup: unhandled errors\n  +-+---- 1 ----\n    |   File \"t.py\", line 2\n    | ",
                "KeyError: 'title'",
                "\n    +------------------------------------",
            ),
            (
                "",
                "npm error Missing script: \"test\"",
                "\nnpm error\nnpm error A complete log of this run can be found in: /a/1-debug-0.log",
            ),
        ];

        for (before, error, after) in traces {
            assert_eq!(gist(&format!("{before}{error}{after}")), error);
        }
    }

    #[test]
    fn an_error_that_the_program_outlived_gives_way_to_its_last_lines() {
        assert_eq!(
            gist("ValueError: x\ngiving up"),
            "ValueError: x / giving up"
        );
        assert_eq!(gist("ValueError: x\na\nb\n\nc\nd"), "b / c / d");
    }

    #[test]
    fn a_stack_trace_that_the_program_outlived_follows_its_last_lines() {
        let trace = "Traceback (most recent call last):\n  File \"t.py\", line 1\nOSError: x";

        assert_eq!(
            gist(&format!("{trace}\na\nb\nc\nd")),
            "b / c / d / earlier: OSError: x"
        );
    }

    #[test]
    fn an_error_of_many_lines_is_quoted_from_its_start() {
        let fields = "title\n  required\nbody\n  required\nquiz\n  required\n";

        assert_eq!(
            gist(&format!("ValidationError: 3 errors\n{fields}")),
            "ValidationError: 3 errors / title / body"
        );
    }

    #[test]
    fn long_lines_never_push_the_last_one_out_of_sight() {
        let long = "word ".repeat(100);

        assert_eq!(gist(&format!("{long}\nno space left")), "no space left");

        let shortened = gist(&format!("OSError: {long} 'data/é.html'"));
        assert!(shortened.starts_with("OSError: word"), "{shortened}");
        assert!(shortened.ends_with("'data/é.html'"), "{shortened}");
        assert!(
            shortened.len() <= LINE_BYTES + '…'.len_utf8(),
            "{shortened}"
        );
    }
}
