//! `rules`: listing, adding and removing standing answers.

use super::operate::operator;
use crate::api::{Request, RuleEntry, RuleRequest, RuleState, TriedRules};
use crate::cli::args::{AddRuleArgs, RuleSubjectArgs, RulesArgs, RulesCommand};
use crate::cli::error::{CommandError, CommandResult};
use crate::cli::output::{self, Ink};
use crate::cli::places::Places;
use crate::cli::responder::{self, Responder};
use crate::cli::startup::launch;
use crate::cli::text_table::{Cell, TextTable};
use crate::cli::{connection, time};
use crate::model::{AgentName, Calendar, Decision, RuleSubject, RuleTerms, limits};
use crate::present;
use crate::text::visible;
use crate::{os, rules};

const RULES: TextTable<6> = TextTable {
    headings: ["ID", "STATE", "FROM", "USES", "LAST USE", "RULE"],
    when_empty: "No rules. `dogwatch rules add --help` says how to add one.",
};

pub fn rules(places: &Places, args: RulesArgs) -> CommandResult {
    match args.command {
        None if args.format.json => output::json(&list(places)?),
        None => RULES.print(list(places)?.iter().map(row)),
        Some(RulesCommand::Add(args)) => add(places, args),
        Some(RulesCommand::Remove { id }) => remove(places, id),
    }
}

fn list(places: &Places) -> CommandResult<Vec<RuleEntry>> {
    let reply = Responder::open(places)?.call(Request::Rules(RuleRequest::List))?;

    connection::expect_rules(reply)
}

fn row(rule: &RuleEntry) -> [Cell; 6] {
    let ink = match rule.state {
        RuleState::Active => Ink::Green,
        RuleState::Ended | RuleState::Unconfirmed => Ink::Yellow,
    };

    [
        Cell::optional(rule.id.as_deref()),
        Cell::new(rule.state, ink),
        Cell::plain(rule.source),
        Cell::plain(rule.uses),
        Cell::plain(present::rules::last_use(rule, os::now())),
        Cell::plain(visible(&rule.text)),
    ]
}

/// Says what a rule grants and would have done, and then adds it.
fn add(places: &Places, args: AddRuleArgs) -> CommandResult {
    let stored = responder::open_store(places)?;
    let rules = vec![terms(&args, stored.calendar())?];

    for tried in stored.try_rules(std::slice::from_ref(&rules))? {
        print_trial(&tried)?;
    }
    drop(stored);

    if args.dry_run {
        return output::line("Nothing was added.");
    }

    let via = operator(places, "cli");
    let mut client = launch::connect_or_start_bare(places)?;

    for rule in connection::about_rules(&mut client, RuleRequest::Add { rules, via })? {
        output::line(&format!("It is rule {}.", rule.id.unwrap_or_default()))?;
    }

    Ok(())
}

fn terms(args: &AddRuleArgs, calendar: &Calendar) -> CommandResult<RuleTerms> {
    if args.agents.len() > limits::RULE_AGENTS {
        return Err(CommandError::usage(
            format!("a rule names at most {} agents", limits::RULE_AGENTS),
            "leave out --agent for all that dogwatch starts",
        ));
    }

    let decision = if args.cancel {
        Decision::Cancel
    } else {
        Decision::Resume
    };
    let agents = args.agents.iter().map(AgentName::from).collect();
    let until = args.until.as_deref();
    let until = until.map(|text| time::parse_end(text, calendar));

    Ok(RuleTerms::new(
        decision,
        subject(&args.subject)?,
        agents,
        until.transpose()?,
    ))
}

fn subject(args: &RuleSubjectArgs) -> CommandResult<RuleSubject> {
    let read = match (&args.command, &args.edit, &args.tool) {
        (Some(words), _, _) => rules::read_command(words),
        (None, Some(glob), _) => rules::read_glob(glob),
        (None, None, name) => rules::read_tool(name.as_deref().unwrap_or_default()),
    };

    read.map_err(CommandError::Usage)
}

fn print_trial(tried: &TriedRules) -> CommandResult {
    for grant in &tried.grants {
        output::line(&visible(&format!("The rule: {grant}.")))?;
    }

    for line in tried.caveats.iter().chain(&tried.history) {
        output::line(&visible(line))?;
    }

    Ok(())
}

fn remove(places: &Places, id: String) -> CommandResult {
    let via = operator(places, "cli");
    let mut client = launch::connect_or_start_bare(places)?;

    for rule in connection::about_rules(&mut client, RuleRequest::Remove { id, via })? {
        output::line(&format!("removed {}", present::rules::numbered(&rule)))?;
    }

    Ok(())
}
