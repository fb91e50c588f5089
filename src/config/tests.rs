use std::path::Path;

use super::*;
use crate::model::Span;

fn read(text: &str) -> Result<Config, ConfigError> {
    let context = Context {
        env: [("KEY".into(), "k".into())].into(),
        home: "/home/me".into(),
        ..Context::default()
    };

    parse(text, Some(Path::new("/project/dogwatch.toml")), &context)
}

fn words(words: &[&str]) -> Vec<String> {
    words.iter().map(|word| word.to_string()).collect()
}

#[test]
fn a_mistake_gives_its_file_line_and_remedy() {
    let mistakes = [
        "[agents.a]\ncomand = 'x'",
        "[agents.a]\ncommand = 'x'\ntimeout = 'soon'",
        "[agents.a]\ncommand = 'x'\nbudgets = ['nigth']\n[budgets.night]\nunit = 'usd'\nper_day = 1",
        "[agents.a]\ncommand = 'x'\ncron = '61 * * * *'",
        "[agents.a]\ncommand = 'x'\nurl = 'ws://h'",
        "[agents.a]\nscanners.s.command = 'x'\nactions.fix.command = 'fix {target}'",
        "[agents.a]\nprotocol = 'claud'",
        "timezone = 'Europe/Pari'",
        "[agents.a]\ncommand = 'x'\nbudgets = ['b']\ncost = { call = 3 }\n[budgets.b]\nunit = 'calls'\nper_day = 1",
        "[agents.a]\ncommand = 'x'\nbudgets = ['b']\ncost = { calls = 3 }\n[budgets.b]\nunit = 'CALLS'\nper_day = 1",
        "[budgets.b]\nunit = ''\nper_day = 1",
        "[agents.a]\ncommand = 'x'\ncron = '0 0 31 2 *'",
        "[checks.c]\ncommand = 'x'\nagent = 'nobody'",
        "[agents.a\n",
        "[prices.m]\ninput = 3",
        "[prices.gpt-5.5]\ninput = 3\noutput = 15",
        "[agents.a]\ncommand = 'x'\nsession = 'same'",
        "[agents.a]\nprotocol = 'pi'\nprompt = 'p'\nargs = ['--no-session']\ncontinue_after = ['limit']",
        "[agents.a]\nprotocol = 'pi'\nprompt = 'p'\ncontinue_after = ['crash']",
        "[agents.a]\nprotocol = 'claude'\nprompt = 'p'\nreserve = { five_hour = 0.2 }",
        "[agents.a]\nprotocol = 'claude'\nprompt = 'p'\nreserve = { week = 100 }",
    ];

    let errors = mistakes.map(|text| read(text).unwrap_err().to_string());

    insta::assert_snapshot!(errors.join("\n\n"));
}

#[test]
fn a_value_keeps_its_remedy_apart_from_what_is_wrong() {
    let ConfigError(problem) = read("[report]\nat = 'late'").unwrap_err();

    assert_eq!(
        problem.what,
        "/project/dogwatch.toml:2:6: \"late\" is not a time of day"
    );
    assert_eq!(problem.help.as_deref(), Some("write it like \"21:00\""));
}

#[test]
fn settings_are_inherited_and_paths_resolved() {
    let config = read(
        "[agents.a]
         cwd = '~/edu'
         grace = '1s'
         env.T = '${KEY}'
         scanners.s.command = 'x'
         actions.fix = { command = 'y', cwd = '/srv' }",
    )
    .unwrap();
    let agent = &config.agents[0];

    let (_, scanner) = agent.scanners().next().unwrap();
    assert_eq!(scanner.settings.cwd, Path::new("/home/me/edu"));
    assert_eq!(scanner.settings.timeout, Some(Span::minutes(5)));

    let action = agent.action("fix").unwrap();
    assert_eq!(action.settings.cwd, Path::new("/srv"));
    assert_eq!(action.settings.timeout, Some(Span::hours(1)));
    assert_eq!(action.settings.grace, Span::seconds(1));
    assert_eq!(action.settings.env["T"], "k");
}

#[test]
fn a_findings_text_never_becomes_an_option() {
    let values = Placeholders(["id".into(), "--force".into(), "{id}".into()]);

    let refused = values.fill_arguments(&words(&["rm", "{target}"]));
    assert_eq!(
        refused.unwrap_err().what,
        "{target} would be read as an option; put \"--\" before it"
    );

    let filled = values.fill_arguments(&words(&["rm", "--", "{target}", "{title}"]));
    assert_eq!(filled.unwrap(), ["rm", "--", "--force", "{id}"]);
}

#[test]
fn the_starter_is_valid_with_its_examples_switched_on() {
    let examples: Vec<&str> = include_str!("../../assets/starter.toml")
        .lines()
        .filter_map(|line| line.strip_prefix("# "))
        .filter(|line| line.starts_with('[') || line.contains(" = "))
        .collect();

    let config = read(&examples.join("\n")).unwrap();

    assert_eq!(config.agents.len(), 4);
}

#[test]
fn the_shipped_schema_is_current() {
    let shipped = include_str!("../../assets/dogwatch.schema.json");
    let shipped: serde_json::Value = serde_json::from_str(shipped).unwrap();

    assert!(
        shipped == schema(),
        "run: cargo run -- schema > assets/dogwatch.schema.json"
    );
}

#[test]
fn progress_globs_are_read_as_gitignore_would() {
    let cases = [
        ("TODO.md", "notes/TODO.md", true),
        ("/TODO.md", "notes/TODO.md", false),
        ("./TODO.md", "TODO.md", true),
        ("notes/", "old/notes/a/b.md", true),
        ("src/*", "src/a/b.rs", true),
        ("src/*.rs", "src/a/b.rs", false),
        ("src/**", "lib/src/b.rs", false),
        ("*.{md,txt}", "a/b.txt", true),
        ("/project/src", "src/a.rs", true),
        (".", "a/b", true),
    ];

    for (glob, path, matches) in cases {
        let text = format!("[agents.a]\ncommand = 'x'\nprogress.count = ['{glob}']");
        let ruling = read(&text).unwrap().agents[0].progress.ruling(path);

        assert_eq!(ruling.is_some(), matches, "{glob} on {path}");
    }
}

#[test]
fn a_progress_glob_that_could_never_match_is_refused_with_its_line() {
    for glob in ["src/[", "", "!src", "../other", "~/notes", r"src\main"] {
        let text = format!("[agents.a]\ncommand = 'x'\nprogress.ignore = ['{glob}']");
        let ConfigError(problem) = read(&text).unwrap_err();

        assert!(problem.what.contains("dogwatch.toml:3:"), "{problem}");
        assert!(problem.help.is_some(), "{problem}");
    }
}
