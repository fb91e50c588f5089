//! Resolves `[[rules]]`.

use crate::config::file::tables::RuleTable;
use crate::config::file::values::KeyMeaning;
use crate::config::mistake::{Checked, KeyPath};
use crate::config::spec::agent::AgentSpec;
use crate::model::{AgentName, Calendar, Decision, Problem, RuleSubject, RuleTerms, Time, limits};
use crate::rules;

/// Resolves the rules. One that is written twice counts once.
pub fn rules(tables: &[RuleTable], calendar: &Calendar, at: &KeyPath) -> Checked<Vec<RuleTerms>> {
    if tables.len() > limits::RULES {
        return Err(at.mistake("too many rules", format!("keep to {}", limits::RULES)));
    }

    let mut all = Vec::new();
    for (index, table) in tables.iter().enumerate() {
        let terms = rule(table, calendar, &at.entry(index))?;

        if !all.contains(&terms) {
            all.push(terms);
        }
    }

    Ok(all)
}

fn rule(table: &RuleTable, calendar: &Calendar, at: &KeyPath) -> Checked<RuleTerms> {
    Ok(RuleTerms::new(
        decision(table, at)?,
        subject(table, at)?,
        agents(table, &at.key("agents"))?,
        until(table, calendar, &at.key("until"))?,
    ))
}

fn decision(table: &RuleTable, at: &KeyPath) -> Checked<Decision> {
    const HELP: &str = "write decision = \"resume\" or decision = \"cancel\"";

    let Some(written) = &table.decision else {
        return Err(at.mistake("the rule has no `decision`", HELP));
    };

    written
        .parse()
        .map_err(|problem: Problem| at.key("decision").mistake(problem.what, HELP))
}

fn subject(table: &RuleTable, at: &KeyPath) -> Checked<RuleSubject> {
    let (key, read) = match (&table.command, &table.edit, &table.tool) {
        (Some(words), None, None) => ("command", rules::read_command(words)),
        (None, Some(glob), None) => ("edit", rules::read_glob(glob)),
        (None, None, Some(name)) => ("tool", rules::read_tool(name)),
        (_, _, _) => {
            return Err(at.mistake(
                "a rule takes exactly one of `command`, `edit` and `tool`",
                "write a [[rules]] table for each, such as command = \"cargo test\"",
            ));
        }
    };

    read.map_err(|problem| {
        at.key(key)
            .mistake(problem.what, problem.help.unwrap_or_default())
    })
}

fn agents(table: &RuleTable, at: &KeyPath) -> Checked<Vec<AgentName>> {
    const HELP: &str = "name its agents, or leave it out for all that dogwatch starts";

    let Some(names) = &table.agents else {
        return Ok(Vec::new());
    };

    if names.is_empty() || names.len() > limits::RULE_AGENTS {
        let what = format!("it takes 1 to {} names", limits::RULE_AGENTS);

        return Err(at.mistake(what, HELP));
    }

    for name in names {
        AgentSpec::check_name(name).map_err(|problem| at.mistake(problem.what, HELP))?;
    }

    Ok(names.iter().map(AgentName::from).collect())
}

fn until(table: &RuleTable, calendar: &Calendar, at: &KeyPath) -> Checked<Option<Time>> {
    let Some(written) = table.until.value() else {
        return Ok(None);
    };

    match calendar.read_moment(written.trim()) {
        Some(until) => Ok(Some(until)),
        None => Err(at.mistake(
            format!("`{written}` is not a date or a time"),
            "write it like \"2027-01-31\" or \"2027-01-31 09:00\"",
        )),
    }
}
