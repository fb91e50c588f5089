//! The specs, and the command lines that they give.

use crate::model::Protocol;
use crate::protocol::{StockOptions, install_hint, spec};

fn command_line(protocol: Protocol, args: &[&str]) -> String {
    let args: Vec<String> = args.iter().map(ToString::to_string).collect();
    let options = StockOptions {
        args: &args,
        support_file: Some("/state/file"),
        dollars_left: Some("2.5".into()),
    };

    let command = spec(protocol).stock_command().unwrap();

    command.argv(&options).unwrap().join(" ")
}

#[test]
fn every_protocol_has_its_own_spec() {
    for &protocol in Protocol::ALL {
        assert_eq!(spec(protocol).name, protocol);
    }
}

#[test]
fn the_users_arguments_follow_the_stock_ones() {
    let expected = [
        (Protocol::Codex, "codex app-server -v"),
        (Protocol::CodexExec, "codex exec --json -v"),
        (Protocol::Gemini, "gemini --acp -v"),
        (Protocol::Pi, "pi --mode rpc -e /state/file -v"),
    ];

    for (protocol, line) in expected {
        assert_eq!(command_line(protocol, &["-v"]), line);
    }
}

#[test]
fn claude_gets_a_mode_and_a_budget_unless_the_user_gave_them() {
    let stock = "claude -p --input-format stream-json --output-format stream-json --verbose \
                 --permission-prompt-tool stdio --include-partial-messages";
    let given = ["--permission-mode=plan", "--max-budget-usd=9"];

    assert_eq!(
        command_line(Protocol::Claude, &[]),
        format!("{stock} --permission-mode default --max-budget-usd 2.5")
    );
    assert_eq!(
        command_line(Protocol::Claude, &given),
        format!("{stock} --permission-mode=plan --max-budget-usd=9")
    );
}

#[test]
fn only_a_stock_program_has_an_install_hint() {
    let hint = install_hint("codex");

    assert_eq!(hint.as_deref(), Some("npm install -g @openai/codex"));
    assert_eq!(install_hint("python"), None);
}
