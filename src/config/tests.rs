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
    ];
    insta::assert_snapshot!(
        mistakes
            .map(|text| read(text).unwrap_err().to_string())
            .join("\n\n")
    );
}

#[test]
fn settings_are_inherited_and_paths_resolved() {
    let config = read("[agents.a]\ncwd = '~/edu'\ngrace = '1s'\nenv.T = '${KEY}'\nscanners.s.command = 'x'\nactions.fix = { command = 'y', cwd = '/srv' }").unwrap();
    let (scanner, action) = (
        &config.agents[0].scanners().next().unwrap().1.settings,
        &config.agents[0].action("fix").unwrap().settings,
    );
    assert_eq!(
        (scanner.cwd.to_str(), scanner.timeout),
        (Some("/home/me/edu"), Some(Span::minutes(5)))
    );
    assert_eq!(
        (action.cwd.to_str(), action.timeout, action.grace),
        (Some("/srv"), Some(Span::hours(1)), Span::seconds(1))
    );
    assert_eq!(action.env["T"], "k");
}

#[test]
fn a_findings_text_never_becomes_an_option() {
    let values = Placeholders(["id".into(), "--force".into(), "{id}".into()]);
    let fill = |words: &[&str]| {
        values.fill_arguments(&words.iter().map(|word| (*word).into()).collect::<Vec<_>>())
    };
    assert!(fill(&["rm", "{target}"]).is_err());
    assert_eq!(
        fill(&["rm", "--", "{target}", "{title}"]).unwrap(),
        ["rm", "--", "--force", "{id}"]
    );
}

#[test]
fn the_starter_is_valid_with_its_examples_switched_on() {
    let starter = include_str!("../../assets/starter.toml")
        .lines()
        .filter_map(|line| line.strip_prefix("# "));
    let settings: Vec<&str> = starter
        .filter(|line| line.starts_with('[') || line.contains(" = "))
        .collect();
    assert_eq!(read(&settings.join("\n")).unwrap().agents.len(), 3);
}

#[test]
fn the_shipped_schema_is_current() {
    let shipped: serde_json::Value =
        serde_json::from_str(include_str!("../../assets/dogwatch.schema.json")).unwrap();
    assert!(
        shipped == schema(),
        "run: cargo run -- schema > assets/dogwatch.schema.json"
    );
}
