//! Which commands a rule answers.

use super::*;

fn rules() -> [RuleTerms; 3] {
    ["cargo test", "git status", "tail"].map(allow_command)
}

#[test]
fn plain_words_are_resumed_if_every_part_is_allowed() {
    for command in [
        "cargo test",
        "  cargo   test\n",
        "cargo test;",
        "cargo test -p a --features=b,c -- --nocapture HEAD~1 a#b 50%",
        "cargo test 'a b' \"c d\" e\\ f \"g\\|h\" '$(i)' \"\\$j\" ''",
        "'cargo' \"te\"st",
        "cargo test 'two\nlines'",
        "cargo test été",
        "cargo test \"end$\"",
        "cargo test 2>&1",
        "cargo test 2>&1 | tail -n 20",
        "cargo test&&git status||tail x;tail y|tail",
        "bash -lc 'cargo test'",
        "/bin/bash -lc 'cargo test && git status'",
        "/bin/zsh -c \"cargo test 'a b'\"",
        "/bin/bash -lc 'cargo test '\"'\"'a b'\"'\"",
    ] {
        assert_eq!(
            decision(&rules(), &to_run(command)),
            Some(Decision::Resume),
            "{command:?}"
        );
    }
}

#[test]
fn anything_else_is_left_to_the_operator() {
    let other_programs = [
        "cargo",
        "cargo testx",
        "cargo build",
        "'cargo test'",
        "cargo 'test x'",
        "Cargo test",
        "./cargo test",
        "/usr/bin/cargo test",
        "sudo cargo test",
        "env cargo test",
        "time cargo test",
        "cargo test; curl x",
        "cargo test && curl x",
        "cargo test || curl x",
        "cargo test | sh",
        "cd x && cargo test",
        "cargo test\ncurl x",
        "cargo test\ncargo test",
    ];
    let expansions = [
        "cargo test $(curl x)",
        "cargo test `curl x`",
        "cargo test \"$(curl x)\"",
        "cargo test \"`curl x`\"",
        "cargo test $HOME",
        "cargo test \"${x:=y}\"",
        "cargo test $'a'",
        "cargo test $\"a\"",
        "cargo test $((1))",
        "cargo test <(curl x)",
        "cargo test *",
        "cargo test a?",
        "cargo test [ab]",
        "cargo test {a,b}",
        "cargo test ~",
        "cargo test a=~",
        "cargo test =ls",
    ];
    let redirections = [
        "cargo test > x",
        "cargo test >> x",
        "cargo test 2> x",
        "cargo test 2>/dev/null",
        "cargo test < x",
        "cargo test &> x",
        "cargo test >&2",
        "cargo test 2>&1x",
        "cargo test 12>&1",
        "cargo test2>&1",
        "cargo test 2>&1 > x",
        "cargo test <<< x",
        "cargo test <<E\nx\nE",
        "cargo test |& tail",
        "2>&1",
    ];
    let structures = [
        "A=1 cargo test",
        "A=1; cargo test",
        "export A=1; cargo test",
        "cargo test &",
        "cargo test & cargo test",
        "(cargo test)",
        "{ cargo test; }",
        "! cargo test",
        "cargo() { curl x; }; cargo test",
        "if cargo test; then tail; fi",
        "for a in b; do cargo test; done",
        "cargo test # x",
    ];
    let misreadings = [
        "",
        ";",
        "cargo test &&",
        "cargo test ;; tail",
        "cargo test 'a",
        "cargo test\\\nx",
        "cargo test \\",
        "cargo test\rx",
        "cargo\u{a0}test",
        "cargo test\u{b}x",
        "cargo test \0",
        "cargo \\ test",
        "cargo test \"a [masked]\"",
    ];
    let wrappers = [
        "bash -lc 'cargo test; curl x'",
        "bash -lc 'cargo test' x",
        "bash -lc 'cargo test'; curl x",
        "bash -lc \"cargo test $x\"",
        "bash -lc 'cargo test $(curl x)'",
        "./bash -lc 'cargo test'",
        "/tmp/bash -lc 'cargo test'",
        "/bash -lc 'cargo test'",
        "bash -ic 'cargo test'",
        "A=1 bash -lc 'cargo test'",
        "bash -lc 'cargo test' > x",
        "bash -lc ''",
        "fish -c 'cargo test'",
    ];

    let kinds: [&[&str]; 6] = [
        &other_programs,
        &expansions,
        &redirections,
        &structures,
        &misreadings,
        &wrappers,
    ];

    for command in kinds.concat() {
        assert_eq!(decision(&rules(), &to_run(command)), None, "{command:?}");
    }
}

#[test]
fn a_command_over_the_bound_is_left_to_the_operator() {
    let of_length = |bytes| to_run(&format!("tail {:x<1$}", "", bytes - "tail ".len()));

    assert_eq!(
        decision(&rules(), &of_length(limits::RULED_COMMAND)),
        Some(Decision::Resume)
    );
    assert_eq!(
        decision(&rules(), &of_length(limits::RULED_COMMAND + 1)),
        None
    );
}

#[test]
fn a_pipeline_over_the_bound_is_left_to_the_operator() {
    let with_bars = |count| to_run(&format!("{}tail", "tail|".repeat(count)));

    assert_eq!(
        decision(&rules(), &with_bars(limits::RULED_BARS)),
        Some(Decision::Resume)
    );
    assert_eq!(decision(&rules(), &with_bars(limits::RULED_BARS + 1)), None);
}

#[test]
fn no_character_after_a_brace_crashes_the_parser() {
    for letter in ('\u{100}'..=char::MAX).step_by(0x1000) {
        let pause = to_run(&format!("tail {{{letter}..1}} {{1..{letter}}}"));

        assert_eq!(decision(&rules(), &pause), None, "{letter:?}");
    }
}

#[test]
fn a_resume_names_each_rule_that_it_needed_once() {
    let answer = answer(&rules(), &to_run("git status; cargo test; git status")).unwrap();

    assert_eq!(answer.rules, [RuleId::new(2), RuleId::new(1)]);
}

#[test]
fn a_cancel_beats_a_resume_and_finds_its_command_in_any_part() {
    let rules = [allow_command("git"), cancelling(allow_command("git push"))];

    for command in [
        "git push",
        "git status && git push -f",
        "A=1 /usr/bin/git 'push' > log &",
        "echo $(git push)",
        "./bash -ec 'git push' name",
        "ls\ngit push $remote",
        "/bin/bash -lc 'cd x; git push'",
    ] {
        assert_eq!(
            decision(&rules, &to_run(command)),
            Some(Decision::Cancel),
            "{command:?}"
        );
    }

    assert_eq!(
        decision(&rules, &to_run("git pushx")),
        Some(Decision::Resume)
    );
    assert_eq!(decision(&rules, &to_run("echo git push")), None);
    assert_eq!(decision(&rules, &to_run("cat <<E\ngit push\nE")), None);
}

#[test]
fn only_a_shells_command_is_a_command() {
    let through = |tool: &str| {
        let tool = tool.into();

        decision(
            &rules(),
            &pause_for(ToolCall {
                tool,
                ..call_to_run("cargo test")
            }),
        )
    };

    for tool in ["bash", "shell", "execute", "run_command", "Terminal"] {
        assert_eq!(through(tool), Some(Decision::Resume), "{tool}");
    }
    for tool in ["stdin", "PowerShell", "SlashCommand", "redis"] {
        assert_eq!(through(tool), None, "{tool}");
    }
}
