use clap::Parser;

use super::*;
use crate::cli::args::CliCommand;
use crate::cli::dispatch::reach_of;
use crate::cli::places::Reach;

const COLUMNS: usize = 80;

/// One of these is all that each command requires.
const LEAST_ARGUMENTS: [&str; 5] = ["", "claude", "claude 1", "bash", "--test"];

/// These are sent to a fleet, but every host refuses them.
const REFUSED_BY_HOSTS: [&str; 4] = ["tick", "forget", "retry", "dismiss"];

const FLEET_FLAGS: &str = "--fleet nats://a --fleet-token t --fleet-credentials c \
                           --fleet-tls-ca a --fleet-tls-cert b --fleet-tls-key k";

fn visible_commands() -> Vec<String> {
    let mut dogwatch = Cli::command();
    dogwatch.build();

    let visible = dogwatch.get_subcommands().filter(|it| !it.is_hide_set());

    visible.map(|it| it.get_name().to_owned()).collect()
}

fn our_commands() -> Vec<String> {
    let mut names = visible_commands();
    names.retain(|name| name != "help");

    names
}

fn parse(line: &str) -> Result<Cli, clap::Error> {
    Cli::try_parse_from(format!("dogwatch {line}").split_whitespace())
}

fn least_arguments(name: &str) -> &'static str {
    let is_enough = |arguments: &&str| parse(&format!("{name} {arguments}")).is_ok();

    LEAST_ARGUMENTS.into_iter().find(is_enough).expect(name)
}

fn parse_least(name: &str) -> CliCommand {
    let line = format!("{name} {}", least_arguments(name));

    parse(&line).unwrap().command.unwrap()
}

fn page_at(columns: usize, line: &str) -> String {
    let line = format!("dogwatch {line}");
    let parser = laid_out().term_width(columns);

    let page = parser.try_get_matches_from(line.split(' ')).unwrap_err();
    assert_eq!(page.kind(), ErrorKind::DisplayHelp, "{line}");

    page.to_string()
}

fn page(line: &str) -> String {
    page_at(COLUMNS, line)
}

#[test]
fn every_visible_command_is_in_exactly_one_group() {
    let mut grouped: Vec<&str> = GROUPS.iter().flat_map(|it| it.commands).copied().collect();
    grouped.sort_unstable();

    let mut visible = visible_commands();
    visible.sort_unstable();

    assert_eq!(grouped, visible);
}

#[test]
fn the_first_page_lists_the_commands_by_job() {
    insta::assert_snapshot!(page("--help"));
}

#[test]
fn every_way_to_ask_gives_the_same_page() {
    assert_eq!(page("-h"), page("--help"));
    assert_eq!(page("help"), page("--help"));

    for name in ["status", "run", "rules", "rules add"] {
        let long = page(&format!("{name} --help"));

        assert_eq!(page(&format!("{name} -h")), long);
        assert_eq!(page(&format!("help {name}")), long);
    }
}

#[test]
fn a_command_keeps_its_summary_once_its_arguments_are_built() {
    for command in Cli::command().get_subcommands() {
        let page = page(&format!("help {}", command.get_name()));
        let summary = command.get_about().unwrap().to_string();

        assert_eq!(page.lines().next(), Some(summary.as_str()));
    }
}

#[test]
fn the_first_page_and_every_example_fit_in_80_columns() {
    let mut text = page("--help");

    for name in our_commands() {
        let unwrapped = page_at(usize::MAX, &format!("help {name}"));

        text += unwrapped.split_once("Examples:").expect(&name).1;
    }

    let too_wide: Vec<&str> = text.lines().filter(|it| it.len() > COLUMNS).collect();
    assert_eq!(too_wide, [""; 0]);
}

#[test]
fn the_fleet_flags_are_shown_only_where_they_can_work() {
    for name in our_commands() {
        let page = page(&format!("help {name}"));

        let expected = match reach_of(&parse_least(&name)) {
            Reach::Fleet if REFUSED_BY_HOSTS.contains(&name.as_str()) => 0,
            Reach::Fleet => FLEET_FLAGS.matches("--fleet").count(),
            Reach::ThisHost => 0,
        };

        assert_eq!(page.matches("--fleet").count(), expected, "{page}");
        assert_eq!(page.contains("\nFleet:\n"), expected > 0, "{page}");
    }

    assert_eq!(page("help rules add").matches("--fleet").count(), 0);
}

#[test]
fn the_fleet_flags_are_taken_before_and_after_every_command() {
    for name in our_commands() {
        let arguments = least_arguments(&name);
        let before = format!("{FLEET_FLAGS} {name} {arguments}");
        let after = format!("{name} {FLEET_FLAGS} {arguments}");

        for line in [before, after] {
            let places = parse(&line).unwrap().places;

            assert_eq!(places.fleet.as_deref(), Some("nats://a"), "{line}");
            assert_eq!(places.fleet_tls_key, Some("k".into()), "{line}");
        }

        let with_flags = page(&format!("{name} --fleet nats://a --help"));
        assert_eq!(with_flags, page(&format!("help {name}")));
    }
}
