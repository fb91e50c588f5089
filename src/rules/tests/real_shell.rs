//! Holds the reading of commands against what real shells run.

use std::collections::BTreeSet;
use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;
use std::process::{Command, Stdio};

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::rules::script::{Words, plain_commands};

const SHELLS: [&str; 2] = ["/bin/bash", "/bin/sh"];

/// The only programs on the shell's path. A rule allows the first two, and not `evil`.
const PROGRAMS: [&str; 3] = ["ok", "tool", "evil"];

/// Writes its name and arguments to a file of its own, and exits as it is told to.
const RECORDER: &str =
    "#!/bin/sh\nprintf '%s\\0' \"${0##*/}\" \"$@\" > \"$RECORDS/$$\"\nexit $STATUS\n";

const PLAIN: &[&str] = &[
    " a",
    " -b",
    " c=d",
    " 1",
    " 2",
    " 'e f'",
    " \"g h\"",
    " ''",
    " \\;",
    " 2>&1",
    "; ok",
    ";ok",
    " && ok",
    "||ok",
    " | ok",
    " && tool test",
    "|tool test",
];

#[rustfmt::skip]
const TRICKY: &[&str] = &[
    " ", "\t", "\n", "\r", "\u{a0}", "\u{b}", "\\", "\\\n", "\\ ", "\\\\", "\\\"", "\\$", "'", "\"",
    "`", "$", "$(", "${", "$x", "$'", "(", ")", "{", "}", "[", "]", "*", "?", "~", "#", "!", "=",
    ":", ",", "^", "%", "@", "&", ";", "|", ">", "<", "2>&1", "2", "-", "x", "é", "evil", " evil",
    "$(evil)", "`evil`", "'$(evil)'", "\"\\`evil\\`\"", "<<x", " test", "ok",
];

fn fragment() -> impl Strategy<Value = &'static str> {
    prop_oneof![prop::sample::select(PLAIN), prop::sample::select(TRICKY)]
}

fn rules() -> [RuleTerms; 2] {
    [allow_command("ok"), allow_command("tool test")]
}

/// Returns commands that are near the edge of the grammar, and that the rules resume.
fn resumed_command() -> impl Strategy<Value = String> {
    let start = prop::sample::select(&["ok", "tool test", "ok '", "ok \""][..]);
    let parts = (
        start,
        prop::collection::vec(fragment(), 1..7),
        any::<bool>(),
    );

    let command = parts.prop_map(|(start, rest, is_wrapped)| {
        let closing = start.trim_start_matches(|it: char| it.is_alphabetic() || it == ' ');
        let script = format!("{start}{}{closing}", rest.concat());

        if is_wrapped {
            format!("/bin/sh -c {}", shlex::try_quote(&script).unwrap())
        } else {
            script
        }
    });

    command.prop_filter("left to the operator", |it| {
        decision(&rules(), &to_run(it)).is_some()
    })
}

/// Returns what a shell runs for a command, if every program succeeds or if every one fails.
fn really_run(shell: &str, command: &str) -> BTreeSet<Words> {
    let root = tempfile::tempdir().unwrap();
    let [programs, records, work] = ["bin", "records", "work"].map(|it| root.path().join(it));

    for folder in [&programs, &records, &work] {
        fs::create_dir(folder).unwrap();
    }
    install_recorders(&programs);
    // Something for a wildcard to find.
    fs::write(work.join("x"), "").unwrap();

    for status in ["0", "1"] {
        let output = Command::new(shell)
            .args(["-c", command])
            .env_clear()
            .envs([("PATH", &programs), ("RECORDS", &records), ("HOME", &work)])
            .env("STATUS", status)
            .current_dir(&work)
            .stdin(Stdio::null())
            .output()
            .unwrap();

        assert_eq!(
            String::from_utf8_lossy(&output.stderr),
            "",
            "{shell}: {command:?}"
        );
    }
    assert_eq!(
        fs::read_dir(&work).unwrap().count(),
        1,
        "{command:?} wrote a file"
    );

    let read = |record: std::io::Result<fs::DirEntry>| {
        let text = fs::read_to_string(record.unwrap().path()).unwrap();

        text.split_terminator('\0').map(String::from).collect()
    };

    fs::read_dir(&records).unwrap().map(read).collect()
}

/// A child writes the script. One that we had open could be inherited by another test's child, and be busy.
fn install_recorders(folder: &Path) {
    let install = Command::new("sh")
        .args([
            "-c",
            "printf %s \"$0\" > .recorder && chmod +x .recorder",
            RECORDER,
        ])
        .current_dir(folder)
        .status();
    assert!(install.unwrap().success());

    for name in PROGRAMS {
        symlink(".recorder", folder.join(name)).unwrap();
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_local_rejects: u32::MAX,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_shell_runs_exactly_the_commands_that_the_rules_allowed(command in resumed_command()) {
        let read: BTreeSet<Words> = plain_commands(&command).unwrap().into_iter().collect();

        for shell in SHELLS {
            prop_assert_eq!(&really_run(shell, &command), &read, "{}", shell);
        }
    }
}

#[test]
fn the_recorders_see_a_command_that_is_smuggled_in() {
    let ran = really_run(SHELLS[0], "ok \"$(evil a)\"");

    assert_eq!(
        ran,
        [
            vec!["evil".into(), "a".into()],
            vec!["ok".into(), String::new()]
        ]
        .into()
    );
}
