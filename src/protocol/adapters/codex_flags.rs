//! The flags of `codex` itself, most of which its app server refuses.

use std::slice::Iter;

use serde_json::Value;

use crate::model::{Problem, SessionId};
use crate::protocol::sessions::ProgramOption::{Switch, Valued};
use crate::protocol::sessions::without;

const SANDBOX_MODES: &[&str] = &["read-only", "workspace-write", "danger-full-access"];
const APPROVAL_POLICIES: &[&str] = &["untrusted", "on-request", "on-failure", "never"];

const WORKSPACE_WRITE: &str = "sandbox_mode=\"workspace-write\"";
const FULL_ACCESS: &str = "sandbox_mode=\"danger-full-access\"";
const ASK_ON_REQUEST: &str = "approval_policy=\"on-request\"";
const NEVER_ASK: &str = "approval_policy=\"never\"";
const AUTO_REVIEW: &str = "approvals_reviewer=\"auto_review\"";
const LIVE_SEARCH: &str = "web_search=\"live\"";

/// Returns `args` for the app server, with a `-c` setting in place of each flag that it lacks.
pub fn for_app_server(args: &[String]) -> Result<Vec<String>, Problem> {
    let mut words = args.iter();
    let mut kept = Vec::new();
    let mut settings = Vec::new();
    let mut added_folders = Vec::new();

    while let Some(word) = words.next() {
        let flag = Flag::of(word);

        if let Some(remedy) = remedy_for(flag.name) {
            let what = format!("Codex's app server has no {}", flag.name);

            return Err(Problem::new(what).with_help(remedy));
        }

        match flag.name {
            "-m" | "--model" => settings.push(setting("model", flag.value(&mut words)?)),
            "-s" | "--sandbox" => {
                let mode = flag.one_of(SANDBOX_MODES, &mut words)?;

                settings.push(setting("sandbox_mode", mode));
            }
            "-a" | "--ask-for-approval" => match flag.one_of(APPROVAL_POLICIES, &mut words)? {
                // It is our default, and Codex refuses it as a setting.
                "untrusted" => {}
                policy => settings.push(setting("approval_policy", policy)),
            },
            "--add-dir" => added_folders.push(flag.value(&mut words)?),
            name => match settings_of_switch(name) {
                Some(fixed) => settings.extend(fixed.iter().map(ToString::to_string)),
                None => kept.push(word.clone()),
            },
        }
    }

    if !added_folders.is_empty() {
        let key = "sandbox_workspace_write.writable_roots";

        settings.push(setting(key, added_folders));
    }

    // They go last, since in Codex a flag beats a `-c`.
    for setting in settings {
        kept.extend(["-c".into(), setting]);
    }

    Ok(kept)
}

/// Returns the arguments that open a session in Codex's terminal, with the settings in `args`.
pub fn for_terminal(session: &SessionId, args: &[String]) -> Result<Vec<String>, Problem> {
    let settings = without(&[Switch("app-server"), Valued("--listen")], args);

    // Its shared daemon would keep the thread after the terminal has gone.
    let mut arguments = vec!["resume".into(), session.to_string(), "--no-daemon".into()];
    arguments.extend(for_app_server(&settings)?);

    Ok(arguments)
}

/// Returns the model that `args` name, by flag or by setting.
pub fn model_in(args: &[String]) -> Option<&str> {
    let mut words = args.iter();
    let mut by_setting = None;

    while let Some(word) = words.next() {
        let flag = Flag::of(word);

        if matches!(flag.name, "-m" | "--model") {
            return flag.value(&mut words).ok();
        }

        if matches!(flag.name, "-c" | "--config")
            && let Some(model) = flag.value(&mut words).ok()?.strip_prefix("model=")
        {
            by_setting = Some(model.trim_matches(['"', '\'']));
        }
    }

    by_setting
}

/// A word of a command line, read as a flag.
struct Flag<'a> {
    name: &'a str,
    /// The value in `--name=value`, `-n=value` or `-nvalue`.
    attached: Option<&'a str>,
}

impl<'a> Flag<'a> {
    fn of(word: &'a str) -> Self {
        let is_short = word.starts_with('-') && !word.starts_with("--");
        let parts = if is_short {
            word.split_at_checked("-n".len())
        } else {
            word.find('=').map(|equals| word.split_at(equals))
        };

        match parts {
            Some((name, rest)) if !rest.is_empty() => Self {
                name,
                attached: Some(rest.strip_prefix('=').unwrap_or(rest)),
            },
            Some(_) | None => Self {
                name: word,
                attached: None,
            },
        }
    }

    /// Its value, which is the next of `words` unless it is attached.
    fn value(&self, words: &mut Iter<'a, String>) -> Result<&'a str, Problem> {
        let value = self.attached.or_else(|| words.next().map(String::as_str));

        match value {
            Some(value) if !value.is_empty() && !value.starts_with('-') => Ok(value),
            Some(_) | None => Err(Problem::new(format!("Codex's {} has no value", self.name))
                .with_help("give one after it")),
        }
    }

    fn one_of(&self, allowed: &[&str], words: &mut Iter<'a, String>) -> Result<&'a str, Problem> {
        let value = self.value(words)?;
        if allowed.contains(&value) {
            return Ok(value);
        }

        let what = format!("Codex's {} cannot be `{value}`", self.name);

        Err(Problem::new(what).with_help(format!("use one of: {}", allowed.join(", "))))
    }
}

/// A `-c` setting. A string, or a list of them, reads the same in JSON as in TOML.
fn setting(key: &str, value: impl Into<Value>) -> String {
    format!("{key}={}", value.into())
}

/// The settings that stand for a flag that takes no value.
fn settings_of_switch(name: &str) -> Option<&'static [&'static str]> {
    match name {
        "--full-auto" => Some(&[WORKSPACE_WRITE, ASK_ON_REQUEST]),
        "--approve-for-me" => Some(&[WORKSPACE_WRITE, ASK_ON_REQUEST, AUTO_REVIEW]),
        "--dangerously-bypass-approvals-and-sandbox" | "--yolo" => Some(&[FULL_ACCESS, NEVER_ASK]),
        "--search" => Some(&[LIVE_SEARCH]),
        // The app server behaves so in any case.
        "--skip-git-repo-check" | "--no-alt-screen" | "--no-daemon" | "--json" => Some(&[]),
        _ => None,
    }
}

/// What to do in place of a flag for which there is no setting.
fn remedy_for(name: &str) -> Option<&'static str> {
    match name {
        "-C" | "--cd" | "--worktree" => Some("start dogwatch in that folder, or set `cwd`"),
        "--oss" | "--local-provider" => {
            Some("name the provider and the model: -c model_provider=ollama --model NAME")
        }
        "-p" | "--profile" => {
            Some("give the profile's settings as `-c key=value`, or use the protocol codex-exec")
        }
        "-i" | "--image" => Some("name the file in the prompt, or use the protocol codex-exec"),
        "--cloud"
        | "--color"
        | "--dangerously-bypass-hook-trust"
        | "--env"
        | "--ephemeral"
        | "--ignore-rules"
        | "--ignore-user-config"
        | "-o"
        | "--output-last-message"
        | "--output-schema"
        | "--remote"
        | "--trust" => Some("leave it out, or use the protocol codex-exec"),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::protocol::stock::split_arguments;

    #[test]
    fn the_usual_flags_become_settings() {
        let cases = [
            ("--model x", r#"-c model="x""#),
            ("--model=x", r#"-c model="x""#),
            ("-mx --enable goals", r#"--enable goals -c model="x""#),
            ("-m x -c model=y", r#"-c model=y -c model="x""#),
            ("-s read-only", r#"-c sandbox_mode="read-only""#),
            ("-a never", r#"-c approval_policy="never""#),
            ("-a untrusted --skip-git-repo-check", ""),
            (
                "--full-auto",
                r#"-c sandbox_mode="workspace-write" -c approval_policy="on-request""#,
            ),
            (
                "--add-dir /a --add-dir=/b",
                r#"-c sandbox_workspace_write.writable_roots=["/a","/b"]"#,
            ),
        ];

        for (given, expected) in cases {
            let args = for_app_server(&split_arguments(given)).unwrap();

            assert_eq!(args.join(" "), expected);
        }
    }

    #[test]
    fn a_flag_that_cannot_work_is_refused_with_a_remedy() {
        let cases = [
            ("--profile work", "-c key=value"),
            ("-C /app", "set `cwd`"),
            ("--sandbox none", "read-only, workspace-write"),
            ("--model", "give one"),
            ("--model --search", "give one"),
        ];

        for (given, remedy) in cases {
            let problem = for_app_server(&split_arguments(given)).unwrap_err();

            assert!(problem.to_string().contains(remedy), "{given}: {problem}");
        }
    }

    #[test]
    fn the_model_is_read_from_a_flag_or_else_a_setting() {
        let cases = [
            ("resume --last -m x", Some("x")),
            ("-c model=\"y\" --model=x", Some("x")),
            ("-c model=\"y\" -c model_provider=z", Some("y")),
            ("--json", None),
        ];

        for (given, model) in cases {
            assert_eq!(model_in(&split_arguments(given)), model);
        }
    }
}
