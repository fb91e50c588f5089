//! The commands that protocols bring with them.

use crate::model::Protocol;

/// Makes Pi ask before it acts. The supervisor writes it to a file for `pi -e`.
pub const PI_EXTENSION: &str = include_str!("../../assets/pi-extension.js");

const CLAUDE: &str = "claude -p --input-format stream-json --output-format stream-json --verbose --permission-prompt-tool stdio";

/// The command line, and the npm package that provides it.
fn stock(protocol: Protocol) -> Option<(&'static str, &'static str)> {
    match protocol {
        Protocol::Claude => Some((CLAUDE, "@anthropic-ai/claude-code")),
        Protocol::Codex => Some(("codex app-server", "@openai/codex")),
        Protocol::CodexExec => Some(("codex exec --json", "@openai/codex")),
        Protocol::Gemini => Some(("gemini --acp", "@google/gemini-cli")),
        Protocol::Pi => Some(("pi --mode rpc", "@earendil-works/pi-coding-agent")),
        Protocol::Native | Protocol::Text | Protocol::Acp | Protocol::AgUi => None,
    }
}

pub fn stock_program(protocol: Protocol) -> Option<&'static str> {
    stock(protocol)?.0.split(' ').next()
}

pub fn install_hint(program: &str) -> Option<String> {
    let protocol = Protocol::ALL
        .iter()
        .find(|protocol| stock_program(**protocol) == Some(program))?;
    stock(*protocol).map(|(_, package)| format!("npm install -g {package}"))
}

/// The stock command with the user's `args`, which win over the options that we would add.
pub fn stock_argv(
    protocol: Protocol,
    args: &[String],
    pi_extension: &str,
    dollars_left: Option<String>,
) -> Vec<String> {
    let mut argv: Vec<String> = stock(protocol)
        .into_iter()
        .flat_map(|it| it.0.split(' '))
        .map(String::from)
        .collect();
    let mut unless_given = |names: &[&str], value: Option<String>| {
        if let Some(value) = value.filter(|_| {
            !args
                .iter()
                .any(|arg| names.iter().any(|name| arg.starts_with(name)))
        }) {
            argv.extend([names[0].to_owned(), value]);
        }
    };
    match protocol {
        Protocol::Claude => {
            unless_given(
                &["--permission-mode", "--dangerously-skip-permissions"],
                Some("default".into()),
            );
            unless_given(&["--max-budget-usd"], dollars_left);
        }
        Protocol::Pi => argv.extend(["-e".into(), pi_extension.into()]),
        _ => {}
    }
    argv.extend_from_slice(args);
    argv
}
