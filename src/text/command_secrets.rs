//! Secrets that only their place in a command gives away.

use super::pattern::Pattern;
use super::secrets::{is_placeholder, is_secret_name};

/// A shorter value is more likely a switch or a number.
const SHORTEST_SECRET: usize = 6;

/// A name, and what joins it to its value: an option, a variable, a JSON field or a header.
static NAMINGS: [Pattern; 4] = [
    Pattern::any_of(&[r"(?P<name>--[\w-]+)\s+"]),
    Pattern::any_of(&[r"(?P<name>[\w.-]+)="]),
    Pattern::any_of(&[r#"(?P<name>[\w.-]+)\\?["']\s*:\s*"#]),
    Pattern::any_of(&[r"(?P<name>authorization|\w+-[\w-]+):\s*(?:(?:bearer|basic|token) )?"]),
];

static VALUE: Pattern = Pattern::any_of(&[r#"^\\?["']?(?P<value>[^\s"'\\,;}]+)"#]);

/// Returns the values in a command that are named like a key, token or password.
pub fn secrets_in_command(command: &str) -> Vec<&str> {
    let mut secrets = Vec::new();

    for naming in NAMINGS.iter().flat_map(|it| it.find_all(command)) {
        let rest = &command[naming.before().len() + naming.whole().len()..];
        let value = VALUE.find(rest).and_then(|it| it.group("value"));

        if naming.group("name").is_some_and(is_secret_name) {
            secrets.extend(value.filter(|it| may_be_secret(it)));
        }
    }

    secrets
}

/// It is none if it is an option, a path, or the name of a variable.
fn may_be_secret(value: &str) -> bool {
    let names_a_variable =
        value.contains('_') && value.chars().all(|it| it.is_ascii_uppercase() || it == '_');

    value.len() >= SHORTEST_SECRET
        && !value.starts_with(['$', '-', '/', '~', '.', '{', '`'])
        && !names_a_variable
        && !is_placeholder(value)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_is_found_by_the_name_before_it() {
        for command in [
            "env GITHUB_TOKEN=hunter2x claude",
            "PGPASSWORD='hunter2x' make check",
            "deploy --verbose --token hunter2x",
            "deploy --env=MY_SECRET=hunter2x",
            r#"--settings {"env":{"MY_API_KEY": "hunter2x"}}"#,
            "curl -H 'Authorization: Bearer hunter2x'",
            "curl -H 'x-api-key: hunter2x'",
        ] {
            assert_eq!(secrets_in_command(command), ["hunter2x"], "{command}");
        }
    }

    #[test]
    fn what_only_speaks_of_a_secret_is_none() {
        for command in [
            "-c model_providers.x.env_key=OPENAI_API_KEY",
            "-c requires_openai_auth=false",
            "deploy --token $DEPLOY_TOKEN --key ./id_rsa --auth --verbose",
            "--max-tokens 1000000",
            "echo the key: anything",
        ] {
            assert_eq!(secrets_in_command(command), [""; 0], "{command}");
        }
    }
}
