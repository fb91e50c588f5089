//! The standing rules that are in force, and how they come and go.

use std::collections::BTreeMap;
use std::mem;
use std::path::PathBuf;
use std::sync::Arc;

use super::outbox::Outbox;
use super::refusal::RuleRefusal;
use super::table::Table;
use crate::config::{AgentSpec, Config};
use crate::model::{
    AgentName, Changes, Fact, PauseId, RuleChange, RuleId, RuleRow, RuleSource, RuleSubject,
    RuleTerms, Time, limits,
};
use crate::rules::{self, Rulebook, SubjectMatcher};

/// Who is said to have changed the config's rules.
const BY_CONFIG: &str = "the config";

/// The rules of the config and those that were added, under ids that are never used again.
///
/// An agent can write the config and have it read. So a config by itself only takes away, and what
/// it adds waits until an operator has [confirmed](Self::confirm) it.
pub struct StandingRules {
    rows: Table<RuleId, RuleRow>,
    /// One for each row.
    matchers: BTreeMap<RuleId, SubjectMatcher>,
    last_id: RuleId,
    /// The config that an operator last had read.
    confirmed: Option<Arc<Config>>,
    /// The guarded files of that config, and of every one since.
    guarded: Vec<PathBuf>,
    /// The rules that have come from the config, and that no operator has been shown.
    untold: Vec<RuleId>,
    /// The rules have been asked about the pauses up to this one.
    asked_until: PauseId,
}

impl StandingRules {
    pub fn load(stored: Vec<RuleRow>, last_id: RuleId, last_pause: PauseId) -> Self {
        let mut rows = Table::default();
        let mut matchers = BTreeMap::new();

        for row in stored {
            matchers.insert(row.id, SubjectMatcher::new(&row.terms.subject));
            rows.load(row.id, row);
        }

        Self {
            rows,
            matchers,
            last_id,
            confirmed: None,
            guarded: Vec::new(),
            untold: Vec::new(),
            asked_until: last_pause,
        }
    }

    pub fn get(&self, id: RuleId) -> Option<&RuleRow> {
        self.rows.get(&id)
    }

    /// Oldest first, with those that have ended.
    pub fn all(&self) -> impl Iterator<Item = &RuleRow> {
        self.rows.rows()
    }

    pub fn last_id(&self) -> RuleId {
        self.last_id
    }

    pub fn guarded(&self) -> &[PathBuf] {
        &self.guarded
    }

    pub fn in_force(&self, now: Time) -> impl Iterator<Item = (RuleId, &RuleTerms)> {
        let lasting = self.all().filter(move |rule| !rule.terms.has_ended(now));

        lasting.map(|rule| (rule.id, &rule.terms))
    }

    /// The rules that may answer a pause of this agent's.
    pub fn rulebook(&self, agent: Option<&AgentSpec>, now: Time) -> Rulebook<'_> {
        let has_moved = agent.is_some_and(|agent| self.has_moved(agent));

        let rules = self.in_force(now);
        let rules = rules.filter(|(_, terms)| !(has_moved && allows_edits(terms)));
        let rules = rules.map(|(id, terms)| (id, terms, &self.matchers[&id]));

        Rulebook::with_matchers(rules, &self.guarded)
    }

    /// The configured agents from which the edit rules are withheld until an operator confirms the config.
    pub fn withheld_from<'a>(&self, config: &'a Config, now: Time) -> Vec<&'a AgentName> {
        if !self.in_force(now).any(|(_, terms)| allows_edits(terms)) {
            return Vec::new();
        }

        let moved = config.agents.iter().filter(|agent| self.has_moved(agent));

        moved.map(|agent| &agent.name).collect()
    }

    /// Whether a configured agent works in a folder that the confirmed config does not give it.
    fn has_moved(&self, agent: &AgentSpec) -> bool {
        let confirmed = self.confirmed.as_ref().and_then(|it| it.agent(&agent.name));
        let Some(confirmed) = confirmed else {
            return true;
        };

        agent
            .all_settings()
            .any(|now| confirmed.all_settings().all(|then| then.cwd != now.cwd))
    }

    /// The config's rules that are not in force.
    pub fn unconfirmed<'a>(&self, config: &'a Config) -> impl Iterator<Item = &'a RuleTerms> {
        let is_listed = |terms: &RuleTerms| self.of_config().any(|rule| rule.terms == *terms);

        config.rules.iter().filter(move |terms| !is_listed(terms))
    }

    /// The rules that came from the config, and are no longer in it.
    pub fn left_behind(&self, config: &Config) -> impl Iterator<Item = &RuleRow> {
        self.of_config()
            .filter(|rule| !config.rules.contains(&rule.terms))
    }

    fn of_config(&self) -> impl Iterator<Item = &RuleRow> {
        self.all().filter(|rule| rule.source == RuleSource::Config)
    }

    /// Takes from a config whatever resumes less. Every cancel rule stays.
    pub fn narrow_to(&mut self, config: &Config, out: &mut Outbox) {
        self.guarded.extend(config.guarded_files());
        self.guarded.sort_unstable();
        self.guarded.dedup();

        let is_still_granted =
            |rule: &RuleRow| config.rules.iter().any(|it| rules::covers(it, &rule.terms));
        let withdrawn: Vec<RuleRow> = self
            .left_behind(config)
            .filter(|rule| rule.terms.resumes() && !is_still_granted(rule))
            .cloned()
            .collect();

        let was_granted =
            |terms: &&RuleTerms| withdrawn.iter().any(|it| rules::covers(&it.terms, terms));
        let narrower = self.unconfirmed(config).filter(was_granted).cloned();

        self.replace(&withdrawn, narrower.collect(), out);
    }

    /// Makes the config's rules exactly those of a config that an operator has had read.
    pub fn confirm(&mut self, config: Arc<Config>, out: &mut Outbox) {
        let gone: Vec<RuleRow> = self.left_behind(&config).cloned().collect();
        let new = self.unconfirmed(&config).cloned().collect();
        self.replace(&gone, new, out);

        self.guarded = config.guarded_files();
        self.confirmed = Some(config);
        self.ask_again();
    }

    fn replace(&mut self, gone: &[RuleRow], new: Vec<RuleTerms>, out: &mut Outbox) {
        for rule in gone {
            self.delete(rule, BY_CONFIG, out);
        }

        for terms in new {
            if !holds_secret(&terms, out) {
                let id = self.insert(terms, RuleSource::Config, BY_CONFIG, out);
                self.untold.push(id);
            }
        }
    }

    pub fn has_untold(&self) -> bool {
        !self.untold.is_empty()
    }

    /// Returns the rules that have come from the config since this was last asked.
    pub fn take_untold(&mut self) -> Vec<RuleId> {
        mem::take(&mut self.untold)
    }

    /// Adds all of an operator's rules, or none. One that is there already keeps its id.
    pub fn add(
        &mut self,
        new: Vec<RuleTerms>,
        by: &str,
        out: &mut Outbox,
    ) -> Result<Vec<RuleId>, RuleRefusal> {
        if new.iter().any(|terms| holds_secret(terms, out)) {
            return Err(RuleRefusal::HoldsSecret);
        }

        let added = self.rows.len() - self.of_config().count();
        if added + new.len() > limits::RULES {
            return Err(RuleRefusal::TooMany);
        }

        let mut ids = Vec::new();
        for terms in new {
            let twin = self.all().find(|rule| rule.terms == terms);

            ids.push(match twin {
                Some(twin) => twin.id,
                None => self.insert(terms, RuleSource::Added, by, out),
            });
        }

        Ok(ids)
    }

    /// Removes a rule that was added, and returns it.
    pub fn remove(
        &mut self,
        typed_id: &str,
        by: &str,
        out: &mut Outbox,
    ) -> Result<RuleRow, RuleRefusal> {
        let rule = typed_id.trim().parse().ok().and_then(|id| self.get(id));
        let rule = rule.ok_or_else(|| RuleRefusal::NoSuchRule(typed_id.to_owned()))?;

        if rule.source == RuleSource::Config {
            return Err(RuleRefusal::InConfig(rule.id));
        }

        let rule = rule.clone();
        self.delete(&rule, by, out);

        Ok(rule)
    }

    fn insert(
        &mut self,
        terms: RuleTerms,
        source: RuleSource,
        by: &str,
        out: &mut Outbox,
    ) -> RuleId {
        self.last_id = self.last_id.next();

        let rule = RuleRow {
            id: self.last_id,
            terms,
            source,
            added_by: by.to_owned(),
            added_at: out.now(),
            uses: 0,
            last_used_at: None,
        };
        log(&rule, RuleChange::Added, by, out);

        let matcher = SubjectMatcher::new(&rule.terms.subject);
        self.matchers.insert(rule.id, matcher);
        self.rows.insert(rule.id, rule);
        self.ask_again();

        self.last_id
    }

    fn delete(&mut self, rule: &RuleRow, by: &str, out: &mut Outbox) {
        self.rows.remove_all([rule.id]);
        self.matchers.remove(&rule.id);
        self.untold.retain(|id| *id != rule.id);

        log(rule, RuleChange::Removed, by, out);
    }

    /// Has the pauses that are open put to the rules once more, since those now answer more.
    fn ask_again(&mut self) {
        self.asked_until = PauseId::default();
    }

    /// Returns the pause after which the rules are still to be asked, and takes it that they are, up to `last`.
    pub fn begin_asking(&mut self, last: PauseId) -> Option<PauseId> {
        let asked_until = mem::replace(&mut self.asked_until, last);

        if asked_until < last && self.rows.len() > 0 {
            Some(asked_until)
        } else {
            None
        }
    }

    pub fn record_use(&mut self, id: RuleId, now: Time) {
        if let Some(rule) = self.rows.edit(&id) {
            rule.uses += 1;
            rule.last_used_at = Some(now);
        }
    }

    pub fn mark_all_changed(&mut self) {
        self.rows.mark_all_changed();
    }

    pub fn save(&mut self, changes: &mut Changes) {
        self.rows
            .save(&mut changes.rows.rules, &mut changes.removed.rules);
    }
}

fn allows_edits(terms: &RuleTerms) -> bool {
    terms.resumes() && matches!(terms.subject, RuleSubject::Edit(_))
}

/// A rule is stored and shown as it is. One with a secret would match nothing, since pauses are masked.
fn holds_secret(terms: &RuleTerms, out: &Outbox) -> bool {
    let written = terms.subject.written();

    out.mask().hide(written.clone()) != written
}

fn log(rule: &RuleRow, change: RuleChange, by: &str, out: &mut Outbox) {
    tracing::info!(rule = %rule.id, %change, "a rule changed");

    out.require_durable_commit();
    out.general_fact(Fact::Rule {
        id: rule.id.to_string(),
        change,
        decision: rule.terms.decision,
        subject: rule.terms.subject.to_string(),
        agents: rule.terms.agents.clone(),
        until: rule.terms.until,
        by: by.to_owned(),
    });
}
