//! Missing paths and bad credentials, as evidence.

use super::rule::Evidence;
use crate::engine::checks::Checks;
use crate::engine::mask::Mask;
use crate::model::{Cause, CauseCode, ConfigPart, Flaw, PathKind, Verdict, is_invisible};

/// The causes among `flaws` that bear on no agent.
pub fn stray_flaws(flaws: &[Flaw], checks: &Checks, mask: &Mask) -> Vec<Cause> {
    let bears_on_agent = |flaw| check_of(flaw).is_some_and(|it| checks.agent_of(it).is_some());
    let strays = flaws.iter().filter(|flaw| !bears_on_agent(flaw));

    strays
        .map(|flaw| evidence_of(flaw).into_cause(code_of(flaw), Verdict::Blocked, mask))
        .collect()
}

/// The check that the flaw is in, or in whose heal it is.
pub fn check_of(flaw: &Flaw) -> Option<&str> {
    let (Flaw::Missing { owner, .. } | Flaw::Credential { owner, .. }) = flaw;

    match owner {
        ConfigPart::Check(name) | ConfigPart::Heal(name) => Some(name),
        ConfigPart::Agent
        | ConfigPart::Action(_)
        | ConfigPart::Before(_)
        | ConfigPart::Until
        | ConfigPart::UntilScript
        | ConfigPart::Scanner(_)
        | ConfigPart::Other(_) => None,
    }
}

pub fn code_of(flaw: &Flaw) -> CauseCode {
    match flaw {
        Flaw::Missing { .. } => CauseCode::MissingPath,
        Flaw::Credential { .. } => CauseCode::PlaceholderSecret,
    }
}

pub fn evidence_of(flaw: &Flaw) -> Evidence {
    match flaw {
        Flaw::Missing {
            owner,
            kind,
            path,
            unusable: Some(why),
            ..
        } => Evidence::new(
            format!("The {kind} {path}{} cannot be used: {why}", whose(owner)),
            "Replace it, or correct the path.",
        ),
        Flaw::Missing {
            owner,
            kind,
            path,
            unusable: None,
            found_in,
            install,
        } => {
            let absence = absence(*kind, path);
            let text = format!("The {kind} {path}{} is {absence}", whose(owner));
            let remedy = match odd_space(path) {
                Some(space) if found_in.is_none() => format!(
                    "It holds U+{:04X}, which only looks like a space or like nothing. If that is a slip, type it again.",
                    u32::from(space)
                ),
                _ => remedy_for_path(*kind, found_in.as_deref(), install.as_deref()),
            };

            Evidence::new(text, remedy)
        }
        Flaw::Credential { owner, name, fault } => Evidence::new(
            format!("The credential {name}{} {fault}", whose(owner)),
            "Set it to the real value, then run `dogwatch up`.",
        ),
    }
}

/// The evidence that an `until` or a `before` cannot run, if the flaw shows that.
pub fn as_broken_check(flaw: &Flaw) -> Option<Evidence> {
    let check = flaw.broken_check()?;
    let Flaw::Missing { kind, path, .. } = flaw else {
        return None;
    };

    let text = format!("No run starts without the {kind} {path}{}", whose(check));
    let remedy = if *check == ConfigPart::UntilScript {
        "Put it there, or correct the command. If the agent is to write it, say so in the prompt."
    } else {
        "Put it there, or correct the command. It then goes on by itself."
    };

    Some(Evidence::new(text, remedy))
}

/// The words that follow a path or a credential, to say what needs it.
fn whose(owner: &ConfigPart) -> String {
    match owner {
        ConfigPart::Agent => String::new(),
        ConfigPart::Action(name) => format!(" of action {name}"),
        ConfigPart::Before(guarded) => format!(" of `before`{}", whose(guarded)),
        ConfigPart::Until | ConfigPart::UntilScript => " of `until`".to_owned(),
        ConfigPart::Scanner(name) => format!(" of scanner {name}"),
        ConfigPart::Check(name) => format!(" of check {name}"),
        ConfigPart::Heal(name) => format!(" that heals {name}"),
        ConfigPart::Other(name) => format!(" of {name}"),
    }
}

fn absence(kind: PathKind, path: &str) -> &'static str {
    if kind != PathKind::Program {
        "not there"
    } else if path.contains('/') {
        "not there, or not executable"
    } else {
        "not on the PATH"
    }
}

/// A no-break space or the like, which comes with pasted text and cannot be seen in the evidence.
fn odd_space(path: &str) -> Option<char> {
    path.chars()
        .find(|it| !it.is_ascii() && (it.is_whitespace() || is_invisible(*it)))
}

fn remedy_for_path(kind: PathKind, found_in: Option<&str>, install: Option<&str>) -> String {
    if let Some(folder) = found_in {
        format!("It is in {folder}: set cwd to that, or correct the path.")
    } else if let Some(command) = install {
        format!("Install it with `{command}`.")
    } else if kind == PathKind::Program {
        "Install it, make it executable, or give its full path.".to_owned()
    } else {
        "Create it, or correct the path.".to_owned()
    }
}
