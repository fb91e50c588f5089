//! The agent's name for a command that is given none.

use std::ffi::{OsStr, OsString};
use std::path::Path;

use crate::config::AgentSpec;

/// Programs that only run another, and so would give many different jobs one name. A version may follow.
const LAUNCHERS: &[&str] = &[
    "bash", "bun", "chronic", "dash", "deno", "env", "flock", "ionice", "nice", "node", "nohup",
    "npx", "perl", "php", "poetry", "python", "ruby", "sh", "timeout", "uv", "zsh",
];
const SCRIPT_EXTENSIONS: &[&str] = &[
    "bash", "cjs", "js", "mjs", "php", "pl", "py", "rb", "sh", "ts",
];
/// The name where the command gives none that is fit to show.
const FALLBACK: &str = "exec";

/// Returns the script in `python3 -u agent.py`, or else the program, without its folder and extension.
///
/// No other argument is used, since one may be a secret.
pub fn of(program: &OsString, arguments: &[OsString]) -> String {
    let program_name = stem(program);
    let unversioned = program_name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');

    let mut name = program_name.clone();
    if LAUNCHERS.contains(&unversioned)
        && let Some(script) = arguments.iter().find_map(script_in)
    {
        name = script;
    }

    match AgentSpec::check_name(&name) {
        Ok(()) => name,
        Err(_) => FALLBACK.to_owned(),
    }
}

/// The name of the first script in an argument, which may be a whole line for `sh -c`.
fn script_in(argument: &OsString) -> Option<String> {
    let is_script = |word: &&str| {
        let extension = Path::new(word).extension().and_then(OsStr::to_str);

        !word.contains([':', '=']) && extension.is_some_and(|it| SCRIPT_EXTENSIONS.contains(&it))
    };

    let line = argument.to_string_lossy();
    let mut words = line.split(|c: char| c.is_whitespace() || ";&|'\"".contains(c));

    words.find(is_script).map(stem)
}

fn stem(path: impl AsRef<Path>) -> String {
    let stem = path.as_ref().file_stem().unwrap_or_default();

    stem.to_string_lossy().into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn name_of(words: &[&str]) -> String {
        let words: Vec<OsString> = words.iter().map(OsString::from).collect();

        of(&words[0], &words[1..])
    }

    #[test]
    fn a_job_is_named_for_its_script_or_its_program() {
        assert_eq!(name_of(&["/srv/backup.sh", "a.py"]), "backup");
        assert_eq!(name_of(&["python3.12", "-u", "bin/tick.py"]), "tick");
        assert_eq!(name_of(&["sh", "-c", "cd /srv && ./sync.rb; date"]), "sync");
        assert_eq!(name_of(&["sleep", "0.5"]), "sleep");
        assert_eq!(name_of(&["sh", "-c", "curl https://u:p@get.sh"]), "sh");
        assert_eq!(name_of(&["a\tb"]), "exec");
    }
}
