//! Reading rules as they are written, and comparing them.

use super::*;
use crate::rules::covers;

#[test]
fn a_subject_that_would_mislead_is_refused_with_its_cause() {
    let too_long = "a".repeat(limits::RULE_SUBJECT + 1);

    for (read, cause) in [
        (read_command("cargo test *"), "has a wildcard"),
        (read_command("cargo test:*"), "has a wildcard"),
        (read_command("cargo test && ls"), "not one command"),
        (read_command("A=1 cargo test"), "not one command"),
        (read_command("cargo “test”"), "not one command"),
        (read_command(" "), "1 to 1024 bytes"),
        (read_command(&too_long), "1 to 1024 bytes"),
        (read_glob("/etc/**"), "not a path inside"),
        (read_glob("~/app/**"), "not a path inside"),
        (read_glob("src/../../x"), "not a path inside"),
        (read_glob("!src/**"), "cannot be negated"),
        (read_glob("src\\a"), "backslash"),
        (read_glob("src/[a"), "is no glob"),
        (read_tool("Bash(ls)"), "more than a tool's name"),
        (read_tool("mcp__*"), "more than a tool's name"),
    ] {
        let problem = read.unwrap_err();

        assert!(problem.what.contains(cause), "{problem}");
        assert!(problem.help.is_some(), "{problem}");
    }
}

#[test]
fn a_rule_covers_only_what_is_certainly_no_wider() {
    let day = |count| Some(Time::default() + Span::days(count));
    let until = |until| RuleTerms {
        until,
        ..allow_command("ls")
    };
    let for_agents = |names: &[&str]| RuleTerms {
        agents: names.iter().copied().map(AgentName::from).collect(),
        ..allow_command("ls")
    };

    for (wide, narrow) in [
        (allow_command("cargo"), allow_command("cargo test")),
        (allow_edit("**"), allow_edit("*.md")),
        (allow_edit("src/**"), allow_edit("src/a/*.rs")),
        (until(None), until(day(2))),
        (until(day(2)), until(day(1))),
        (for_agents(&["a", "b"]), for_agents(&["a"])),
    ] {
        assert!(covers(&wide, &narrow), "{wide:?}");
        assert!(!covers(&narrow, &wide), "{narrow:?}");
    }

    for (one, other) in [
        (allow_edit("src/**"), allow_edit("src2/a")),
        (allow_command("ls"), cancelling(allow_command("ls"))),
        (allow_command("ls"), for_agents(&["a"])),
    ] {
        assert!(!covers(&one, &other), "{one:?}");
        assert!(!covers(&other, &one), "{other:?}");
    }
}
