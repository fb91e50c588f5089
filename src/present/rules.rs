//! Standing rules in words: what each grants, and what it would have done.

use super::{entries, pauses};
use crate::api::{RuleEntry, RuleState};
use crate::engine::{Engine, RuleRefusal};
use crate::model::{
    Calendar, Decision, PauseRow, Problem, RuleId, RuleRow, RuleSource, RuleSubject, RuleTerms,
    Time, limits, words,
};
use crate::rules::{self, TrialResult};
use crate::text;

/// Returns every rule, and then those of the config that are not in force.
pub fn list(engine: &Engine) -> Vec<RuleEntry> {
    let rules = engine.rules();

    let stored = rules.all().map(|rule| stored_entry(rule, engine));
    let unconfirmed = rules.unconfirmed(engine.config());

    stored
        .chain(unconfirmed.map(|terms| unconfirmed_entry(terms, engine)))
        .collect()
}

pub fn entries_of(ids: &[RuleId], engine: &Engine) -> Vec<RuleEntry> {
    let rules = ids.iter().filter_map(|id| engine.rules().get(*id));

    rules.map(|rule| stored_entry(rule, engine)).collect()
}

pub fn stored_entry(rule: &RuleRow, engine: &Engine) -> RuleEntry {
    RuleEntry {
        id: Some(rule.id.to_string()),
        state: if rule.terms.has_ended(engine.now()) {
            RuleState::Ended
        } else {
            RuleState::Active
        },
        source: rule.source,
        added_by: Some(rule.added_by.clone()),
        added_at: Some(rule.added_at),
        uses: rule.uses,
        last_used_at: rule.last_used_at,
        ..unconfirmed_entry(&rule.terms, engine)
    }
}

fn unconfirmed_entry(terms: &RuleTerms, engine: &Engine) -> RuleEntry {
    let mut entry = RuleEntry {
        id: None,
        state: RuleState::Unconfirmed,
        decision: terms.decision,
        command: None,
        edit: None,
        tool: None,
        agents: terms.agents.clone(),
        until: terms.until,
        source: RuleSource::Config,
        added_by: None,
        added_at: None,
        uses: 0,
        last_used_at: None,
        text: grant(terms, &engine.config().calendar),
        caveats: caveats(terms, engine),
    };

    let subject = match terms.subject {
        RuleSubject::Command(_) => &mut entry.command,
        RuleSubject::Edit(_) => &mut entry.edit,
        RuleSubject::Tool(_) => &mut entry.tool,
    };
    *subject = Some(terms.subject.written());

    engine.masker().optional_text(subject);
    engine.masker().text(&mut entry.text);
    for caveat in &mut entry.caveats {
        engine.masker().text(caveat);
    }

    entry
}

/// Returns exactly what a rule grants: ``resume `cargo test` with any further arguments, for coder, with no expiry``.
pub fn grant(terms: &RuleTerms, calendar: &Calendar) -> String {
    let written = terms.subject.written();
    let what = match terms.subject {
        RuleSubject::Command(_) => format!("`{written}` with any further arguments"),
        RuleSubject::Edit(_) => format!("edits to `{written}` in the agent's folder"),
        RuleSubject::Tool(_) if terms.resumes() && !rules::is_resumable_tool(&written) => {
            format!("nothing (no rule resumes the tool `{written}` by its name alone)")
        }
        RuleSubject::Tool(_) => format!("the tool `{written}` with any input"),
    };

    let whom = if terms.agents.is_empty() {
        "every agent that dogwatch starts".to_owned()
    } else {
        terms.agents.join(", ")
    };

    let when = match terms.until {
        Some(until) => format!("until {}", calendar.date_and_time(until)),
        None => "with no expiry".to_owned(),
    };

    format!("{} {what}, for {whom}, {when}", terms.decision)
}

/// Returns a rule's number and what it grants, with any hidden characters spelt out.
pub fn numbered(entry: &RuleEntry) -> String {
    let id = entry.id.as_deref().unwrap_or("-");

    format!("rule {id}: {}", text::visible(&entry.text))
}

/// Tells of a rule that has just come from the config.
pub fn announcement(entry: &RuleEntry) -> String {
    let mut lines = vec![format!("new from the config, {}", numbered(entry))];
    lines.extend(
        entry
            .caveats
            .iter()
            .map(|it| format!("  {}", text::visible(it))),
    );

    lines.join("\n")
}

pub fn last_use(entry: &RuleEntry, now: Time) -> String {
    match entry.last_used_at {
        Some(at) => format!("{} ago", words::age(now - at)),
        None => "never".to_owned(),
    }
}

/// Returns what the operator may not expect of a rule.
pub fn caveats(terms: &RuleTerms, engine: &Engine) -> Vec<String> {
    let mut caveats = Vec::new();

    if terms.resumes() {
        caveats.extend(caveat_on_resuming(&terms.subject));
    }
    if terms.has_ended(engine.now()) {
        caveats.push("It has ended.".to_owned());
    }

    for name in &terms.agents {
        if engine.roster().get(name).is_none() && engine.config().agent(name).is_none() {
            caveats.push(format!("No agent is named `{name}` yet."));
        }
    }

    caveats
}

fn caveat_on_resuming(subject: &RuleSubject) -> Option<String> {
    match subject {
        RuleSubject::Command(words) if rules::runs_its_arguments(words) => Some(format!(
            "`{subject}` can be told to run anything, so this allows any command."
        )),
        RuleSubject::Tool(name) if !rules::is_resumable_tool(name) => {
            Some("Calls that run or edit take a command or an edit rule, and plans and questions take you.".to_owned())
        }
        RuleSubject::Tool(name) if name.starts_with("mcp") => Some(
            "dogwatch cannot tell what an MCP tool does: it may run commands, or edit any file.".to_owned(),
        ),
        RuleSubject::Command(_) | RuleSubject::Edit(_) | RuleSubject::Tool(_) => None,
    }
}

/// Says that a rule in force leaves a new one nothing to do, if one does.
pub fn redundancy(new: &RuleTerms, engine: &Engine) -> Option<String> {
    let as_cancel = RuleTerms {
        decision: Decision::Cancel,
        ..new.clone()
    };
    let covering = |narrow: &RuleTerms| {
        let mut in_force = engine.rules().in_force(engine.now());

        in_force
            .find(|(_, wide)| rules::covers(wide, narrow))
            .map(|(id, _)| id)
    };

    if let Some(id) = covering(new) {
        return Some(format!("Rule {id} does all of this already."));
    }

    covering(&as_cancel).map(|id| format!("Rule {id} cancels all of this, and a cancel wins."))
}

/// Returns what new rules with this decision would have done, a line for each fact.
pub fn trial_lines(result: &TrialResult, decision: Decision, engine: &Engine) -> Vec<String> {
    if result.pauses == 0 {
        return vec!["There were no pauses in the last week to try it on.".to_owned()];
    }

    let (did, contrary_did) = match decision {
        Decision::Resume => ("resumed", "cancelled"),
        Decision::Cancel => ("cancelled", "resumed"),
    };
    let latest = if result.pauses < limits::TRIED_PAUSES {
        ""
    } else {
        "latest "
    };
    let contrary = match result.contrary {
        0 => "and none".to_owned(),
        count => format!("including {count}"),
    };

    let mut lines = vec![format!(
        "It would have {did} {} of last week's {latest}{}, {contrary} that you {contrary_did}.",
        result.answered,
        words::count(result.pauses, "pause"),
    )];

    for pause in &result.contrary_examples {
        lines.push(format!("You {contrary_did} {}", name_pause(pause, engine)));
    }

    if result.edited > 0 {
        let edited = result.edited;
        lines.push(format!("You edited {edited} of them before you resumed."));
    }

    if !result.open.is_empty() {
        let ids: Vec<String> = result.open.iter().rev().map(ToString::to_string).collect();
        let noun = if ids.len() == 1 { "pause" } else { "pauses" };

        lines.push(format!(
            "It answers the open {noun} {} at once.",
            ids.join(", ")
        ));
    }

    lines
}

fn name_pause(pause: &PauseRow, engine: &Engine) -> String {
    let headline = entries::pause_headline(&pauses::entry(pause, engine));

    format!("pause {}: {} {headline}", pause.id, pause.agent)
}

/// Says how the rules in force fall short of the config, if they do.
pub fn difference_from_config(engine: &Engine) -> Option<String> {
    let rules = engine.rules();
    let config = engine.config();
    let mut differences = Vec::new();

    let unconfirmed = rules.unconfirmed(config).count();
    if unconfirmed > 0 {
        differences.push(format!("{} not added", words::count(unconfirmed, "rule")));
    }

    let left_behind = rules.left_behind(config).count();
    if left_behind > 0 {
        differences.push(format!("{} not removed", words::count(left_behind, "rule")));
    }

    match rules.withheld_from(config, engine.now()).as_slice() {
        [] => {}
        [agent] => differences.push(format!("no edit rule for {agent}, whose folder is new")),
        agents => differences.push(format!(
            "no edit rule for {} agents in new folders",
            agents.len()
        )),
    }

    if differences.is_empty() {
        return None;
    }

    Some(format!(
        "the config has changed ({}): look at it and at `dogwatch rules`, then run `dogwatch reload` yourself",
        differences.join("; ")
    ))
}

pub fn refusal(refusal: RuleRefusal, engine: &Engine) -> Problem {
    match refusal {
        RuleRefusal::NoSuchRule(id) => {
            Problem::new(format!("there is no rule {id}")).with_help("`dogwatch rules` lists them")
        }
        RuleRefusal::InConfig(id) => {
            let file = match &engine.config().path {
                Some(path) => path.display().to_string(),
                None => "the config".to_owned(),
            };

            Problem::new(format!("rule {id} is written in {file}"))
                .with_help("delete it there, then `dogwatch reload`")
        }
        RuleRefusal::TooMany => {
            Problem::new(format!("at most {} rules can be added", limits::RULES))
                .with_help("remove some with `dogwatch rules remove ID`")
        }
        RuleRefusal::HoldsSecret => Problem::new("the rule holds a secret, and rules are stored")
            .with_help("give only the words before it"),
        RuleRefusal::StoreFailing(error) => {
            Problem::new(format!("the rule cannot be stored ({error})"))
                .with_help("`dogwatch status` says what the store needs")
        }
    }
}
