//! The agent's name for a command that is given none.

use std::ffi::{OsStr, OsString};
use std::path::{Component, Path, PathBuf};

use crate::config::AgentSpec;

/// Programs that only run another, and so would give many different jobs one name. A version may follow.
const LAUNCHERS: &[&str] = &[
    "bash", "bun", "chronic", "dash", "deno", "env", "flock", "ionice", "nice", "node", "nohup",
    "npx", "perl", "php", "poetry", "python", "ruby", "sh", "timeout", "uv", "zsh",
];
const SCRIPT_EXTENSIONS: &[&str] = &[
    "bash", "cjs", "js", "mjs", "php", "pl", "py", "rb", "sh", "ts",
];
/// Names of scripts and of folders that many jobs share.
const GENERIC_NAMES: &[&str] = &[
    "__main__", "agent", "app", "bin", "build", "cli", "cron", "current", "dist", "index", "main",
    "run", "script", "scripts", "src", "start",
];
/// The name where the command gives none that is fit to show.
const FALLBACK: &str = "exec";

/// Returns the script in `python3 -u agent.py`, or else the program, without its folder and extension.
/// A generic name gets its folder's before it: `shop-main`.
///
/// No other argument is used, since one may be a secret.
pub fn of(program: &OsString, arguments: &[OsString], cwd: &Path) -> String {
    let program_name = stem(program);
    let unversioned = program_name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');

    let name = if LAUNCHERS.contains(&unversioned)
        && let Some(script) = arguments.iter().find_map(script_in)
    {
        name_of_file(&cwd.join(script))
    } else if program.as_encoded_bytes().contains(&b'/') {
        name_of_file(&cwd.join(program))
    } else {
        program_name
    };

    match AgentSpec::check_name(&name) {
        Ok(()) => name,
        Err(_) => FALLBACK.to_owned(),
    }
}

fn name_of_file(file: &Path) -> String {
    let name = stem(file);
    if !GENERIC_NAMES.contains(&name.as_str()) {
        return name;
    }

    match file.parent().and_then(telling_folder) {
        Some(folder) => format!("{folder}-{name}"),
        None => name,
    }
}

/// The last name in a path that is not generic.
fn telling_folder(path: &Path) -> Option<String> {
    let mut names = Vec::new();

    for part in path.components() {
        if let Component::Normal(name) = part {
            names.push(name.to_string_lossy().into_owned());
        } else if part == Component::ParentDir {
            names.pop();
        }
    }

    names
        .into_iter()
        .rfind(|name| !GENERIC_NAMES.contains(&name.as_str()))
}

/// The first script in an argument, which may be a whole line for `sh -c`.
fn script_in(argument: &OsString) -> Option<PathBuf> {
    let is_script = |word: &&str| {
        let extension = Path::new(word).extension().and_then(OsStr::to_str);

        !word.contains([':', '=']) && extension.is_some_and(|it| SCRIPT_EXTENSIONS.contains(&it))
    };

    let line = argument.to_string_lossy();
    let mut words = line.split(|c: char| c.is_whitespace() || ";&|'\"".contains(c));

    words.find(is_script).map(PathBuf::from)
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

        of(&words[0], &words[1..], Path::new("/srv/shop"))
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

    #[test]
    fn a_script_with_a_generic_name_is_told_apart_by_its_folder() {
        assert_eq!(name_of(&["python3", "j1/main.py"]), "j1-main");
        assert_eq!(name_of(&["python3", "main.py"]), "shop-main");
        assert_eq!(name_of(&["node", "/srv/blog/dist/index.js"]), "blog-index");
        assert_eq!(name_of(&["../run.sh"]), "srv-run");
        assert_eq!(name_of(&["/run.sh"]), "run");
        assert_eq!(name_of(&["run"]), "run");
    }
}
