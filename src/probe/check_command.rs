//! What an `until` or a `before` needs in order to run at all, as against the code that it tests.

use std::path::{Path, PathBuf};

use super::command_line::CommandLine;
use crate::config::Command;
use crate::model::NotFound;

/// How a shell says that it cannot find a program, at the end of a line.
const NOT_ON_PATH: &[&str] = &[": command not found", ": not found"];

/// How shells and interpreters say that they cannot open or run a file, in lower case.
const CANNOT_OPEN: &[&str] = &[
    "not found",
    "no such file",
    "permission denied",
    "can't open",
    "cannot open",
    "cannot execute",
    "could not open",
    "cannot find module",
    "bad interpreter",
];

/// The punctuation that such messages, and shell lines, put around a name.
const DELIMITERS: &str = "'\"`‘’:,;&|()[]<>$!";

/// The command with which a check begins, and the folder in which it starts, relative to its `cwd`.
pub struct FirstCommand {
    pub folder: PathBuf,
    pub command_line: CommandLine,
}

/// Returns the command that a check is sure to need before anything else has run.
pub fn first_command(check: &Command) -> Option<FirstCommand> {
    let mut folder = PathBuf::new();

    let Command::Shell(line) = check else {
        let command_line = CommandLine::of(check)?;
        return Some(FirstCommand {
            folder,
            command_line,
        });
    };
    if has_fallback(line) {
        return None;
    }

    for step in line.split("&&") {
        let words = shlex::split(step)?;

        if let [cd, target] = words.as_slice()
            && cd == "cd"
        {
            folder.push(target);
        } else {
            let command_line = plain_step(step)?;
            return Some(FirstCommand {
                folder,
                command_line,
            });
        }
    }

    None
}

/// Returns what a check's last `lines` of output say that it could not find or run.
///
/// `code` is its exit code.
pub fn not_found(check: &Command, code: i32, lines: &[&str]) -> Option<NotFound> {
    let text = check.show();
    let steps = steps_of(check);

    for line in lines {
        let lacks_tool = program_not_found(line).is_some_and(|name| is_tool_of(name, &text));
        let lacking_step = steps.iter().position(|step| cannot_run(step, line));
        let lacks_file = code != 0 && lacking_step.is_some();

        if lacking_step.is_some_and(|index| index > 0 && may_be_built(&steps[index])) {
            return Some(NotFound::CodeUnderTest);
        }
        if !has_fallback(&text) && (lacks_tool || lacks_file) {
            return Some(NotFound::OwnProgram((*line).to_owned()));
        }
    }

    let last_complaint = lines.iter().rev().find(|line| is_complaint(line))?;
    if is_about_code_under_test(last_complaint, &text) {
        return Some(NotFound::CodeUnderTest);
    }

    None
}

/// Whether a step runs a file that is no script, so that an earlier step may have failed to build it.
fn may_be_built(step: &CommandLine) -> bool {
    let program = Path::new(step.program());
    let is_binary = program
        .extension()
        .is_none_or(|extension| extension == "out");

    step.program().contains('/') && step.script().is_none() && program.is_relative() && is_binary
}

/// Whether a shell line goes on to something else when a command fails.
fn has_fallback(line: &str) -> bool {
    line.contains("||")
}

/// The plain commands of a check. One in a pipe or a substitution may be the code under test.
pub fn steps_of(check: &Command) -> Vec<CommandLine> {
    let Command::Shell(line) = check else {
        return Vec::from_iter(CommandLine::of(check));
    };

    let steps = line.split("&&").flat_map(|part| part.split([';', '\n']));
    steps.filter_map(plain_step).collect()
}

/// Reads one step of a shell line, without the redirections at its end.
fn plain_step(step: &str) -> Option<CommandLine> {
    if step.contains('|') {
        return None;
    }

    let step = step.trim();
    let command = step.split(" 2>").next()?.split(" >").next()?;
    let command = command.strip_prefix("exec ").unwrap_or(command);

    CommandLine::of(&Command::Shell(command.to_owned()))
}

/// The name in a shell's complaint that it cannot find a program.
fn program_not_found(line: &str) -> Option<&str> {
    let (shell, _) = line.split_once(": ")?;
    if !shell.ends_with("sh") {
        return None;
    }

    let rest = NOT_ON_PATH.iter().find_map(|end| line.strip_suffix(end))?;
    rest.rsplit(": ").next()
}

/// Whether the check itself names this program, to be found on the `PATH`.
fn is_tool_of(name: &str, check: &str) -> bool {
    !name.contains('/') && words_of(check).any(|word| word == name)
}

/// Whether a line says that this command's program, script or module cannot be run.
fn cannot_run(step: &CommandLine, line: &str) -> bool {
    if let Some(module) = step.module()
        && line.ends_with(&format!(": No module named {module}"))
    {
        return true;
    }

    let file = step.script().unwrap_or(step.program());
    let is_file = step.script().is_some() || file.contains('/');

    is_file && subject_of(line).is_some_and(|subject| is_same_file(subject, file))
}

fn is_complaint(line: &str) -> bool {
    let line = line.to_lowercase();

    CANNOT_OPEN.iter().any(|phrase| line.contains(phrase))
}

/// The file that a shell or an interpreter says it cannot open or run.
///
/// It is the last that the line names, since a script that complains puts its own name first.
fn subject_of(line: &str) -> Option<&str> {
    if !is_complaint(line) {
        return None;
    }
    if let Some(name) = program_not_found(line) {
        return Some(name);
    }

    let (_speaker, complaint) = line.split_once(": ")?;
    words_of(complaint).rfind(|word| word.contains(['/', '.']))
}

fn is_same_file(named: &str, file: &str) -> bool {
    let file = file.trim_start_matches("./");

    named == file || named.ends_with(&format!("/{file}"))
}

/// Whether a complaint is of a file in the project which the check's own command does not name.
fn is_about_code_under_test(complaint: &str, check: &str) -> bool {
    let Some(subject) = subject_of(complaint) else {
        return false;
    };

    let is_file = subject.contains(['/', '.']);
    let is_system_program = subject.starts_with("/usr/") || subject.starts_with("/bin/");

    is_file && !is_system_program && words_of(check).all(|word| word != subject)
}

fn words_of(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    text.split(|c: char| c.is_whitespace() || DELIMITERS.contains(c))
        .filter(|word| !word.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(check: &str, code: i32, line: &str) -> Option<NotFound> {
        not_found(&Command::Shell(check.into()), code, &[line])
    }

    fn first_program(check: &str) -> Option<PathBuf> {
        let first = first_command(&Command::Shell(check.into()))?;

        Some(first.folder.join(first.command_line.program()))
    }

    #[test]
    fn a_check_that_lacks_its_own_program_script_or_module_is_told() {
        let no_script =
            "python3: can't open file '/p/t/check.py': [Errno 2] No such file or directory";

        for (check, code, line) in [
            ("true && pytets -q", 127, "sh: 1: pytets: not found"),
            ("pytets | tail", 0, "sh: line 1: pytets: command not found"),
            ("test $(cnt) = 0", 2, "sh: 1: cnt: not found"),
            (
                "true; ./check.sh",
                126,
                "sh: 1: ./check.sh: Permission denied",
            ),
            (
                "true && sh t.sh 2>&1",
                2,
                "sh: 0: cannot open t.sh: No such file",
            ),
            ("cd t && python3 check.py", 2, no_script),
            (
                "python3 -m pytest",
                1,
                "/usr/bin/python3: No module named pytest",
            ),
            (
                "true && node t.js",
                1,
                "Error: Cannot find module '/p/t.js'",
            ),
        ] {
            let expected = NotFound::OwnProgram(line.into());

            assert_eq!(read(check, code, line), Some(expected), "{check}");
        }
    }

    #[test]
    fn missing_code_under_test_is_no_fault_of_the_check() {
        for (check, code, line) in [
            ("sh t.sh", 127, "t.sh: 2: ./app: not found"),
            ("cc app.c -o app; ./app", 127, "sh: 1: ./app: not found"),
            (
                "./t.sh",
                127,
                "./t.sh: line 2: bin/app: No such file or directory",
            ),
            ("./t.sh", 126, "./t.sh: 2: ./app: Permission denied"),
            (
                "sh t.sh",
                2,
                "python3: can't open file '/p/app.py': No such file",
            ),
        ] {
            let found = read(check, code, line);

            assert_eq!(found, Some(NotFound::CodeUnderTest), "{line}");
        }
    }

    #[test]
    fn other_complaints_leave_it_to_the_exit_code() {
        for (check, code, line) in [
            ("./app | grep -q 42", 1, "sh: 1: ./app: not found"),
            (
                "grep -q ok out.txt",
                2,
                "grep: out.txt: No such file or directory",
            ),
            (
                "python3 -m pytest",
                2,
                "ModuleNotFoundError: No module named 'app'",
            ),
            ("fast || slow", 1, "sh: 1: fast: not found"),
            ("sh t.sh", 127, "t.sh: 2: pytest: not found"),
            ("sh t.sh", 1, "t.sh: config not found"),
        ] {
            assert_eq!(read(check, code, line), None, "{line}");
        }
    }

    #[test]
    fn only_the_first_command_of_a_line_is_known_beforehand() {
        assert_eq!(first_program("make && ./app"), Some("make".into()));
        assert_eq!(first_program("cd t && ./a >log"), Some("t/./a".into()));
        assert_eq!(first_program(". venv/bin/activate && pytest"), None);
        assert_eq!(first_program("fast || slow"), None);
        assert_eq!(first_program("./app | grep 42"), None);
    }
}
