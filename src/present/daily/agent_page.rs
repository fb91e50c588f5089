//! Everything that a report has of one agent, from whichever of its lists.

use std::collections::BTreeMap;

use super::attention;
use crate::api::{AgentReport, ChangesReport, Count, Delta, FindingEntry, Report};
use crate::model::{
    AgentName, Amount, COMMITS, Cause, FILES_CHANGED, Spend, SpendMarks, Verdict, words,
};

/// How much room an agent's day deserves.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Prominence {
    Section,
    Line,
    NameOnly,
}

pub struct AgentPage<'a> {
    pub report: &'a Report,
    pub name: AgentName,
    /// A host of the first release sends none.
    pub work: Option<&'a AgentReport>,
    /// Those that are not zero.
    pub deltas: Vec<&'a Delta>,
    pub done: Vec<&'a Count>,
    pub failed: Vec<&'a Count>,
    pub resumed_by_rules: Vec<&'a Count>,
    pub cancelled_by_rules: Vec<&'a Count>,
    pub reported: Vec<&'a FindingEntry>,
    pub waiting: Vec<&'a FindingEntry>,
    /// Its causes that need no attention.
    pub notes: Vec<&'a Cause>,
    spend: Spend,
}

impl<'a> AgentPage<'a> {
    /// Returns a page for each agent, those that need attention first.
    pub fn all(report: &'a Report) -> Vec<Self> {
        let mut pages = PageIndex {
            report,
            pages: Vec::new(),
            places: BTreeMap::new(),
        };

        for work in &report.agents {
            pages.of(&work.name).work = Some(work);
        }

        for delta in &report.deltas {
            if delta.change != Amount::ZERO {
                pages.of(&delta.agent).deltas.push(delta);
            }
        }

        for count in &report.done {
            pages.of(&count.agent).done.push(count);
        }
        for count in &report.failed {
            pages.of(&count.agent).failed.push(count);
        }
        for count in &report.resumed_by_rules {
            pages.of(&count.agent).resumed_by_rules.push(count);
        }
        for count in &report.cancelled_by_rules {
            pages.of(&count.agent).cancelled_by_rules.push(count);
        }
        for finding in &report.reported {
            pages.of(&finding.agent).reported.push(finding);
        }

        // How the queue stood on a past day is not kept.
        if !report.past {
            for finding in &report.waiting {
                pages.of(&finding.agent).waiting.push(finding);
            }
        }

        for agent in report.spend_marks.keys() {
            pages.of(agent);
        }
        for spent in report.spent.iter().filter(|it| it.amount != Amount::ZERO) {
            let spend = &mut pages.of(&spent.agent).spend;
            spend.insert(spent.name.clone(), spent.amount);
        }

        for diagnosis in &report.causes {
            if let Some(agent) = &diagnosis.agent
                && !attention::needs_the_reader(diagnosis)
            {
                pages.of(agent).notes.push(&diagnosis.cause);
            }
        }

        let mut pages = pages.pages;
        pages.sort_by_key(|page| !page.verdict().is_some_and(Verdict::needs_attention));

        pages
    }

    pub fn verdict(&self) -> Option<Verdict> {
        self.work?.verdict
    }

    pub fn changes(&self) -> Option<&'a ChangesReport> {
        self.work?.changes.as_ref()
    }

    pub fn spend_marks(&self) -> SpendMarks {
        self.report.spend_marks_of(&self.name)
    }

    /// Returns what it spent, with its marks, if it spent anything.
    pub fn cost(&self) -> Option<String> {
        let cost = words::marked_spend(&self.spend, self.spend_marks());

        if cost.is_empty() { None } else { Some(cost) }
    }

    pub fn delta(&self, metric: &str) -> Option<&'a Delta> {
        self.deltas.iter().copied().find(|it| it.name == metric)
    }

    /// Returns its deltas, less the counts from git if its commits and files say the same.
    pub fn deltas_beside_changes(&self) -> Vec<&'a Delta> {
        let counted = self.delta(COMMITS).map_or(Amount::ZERO, |it| it.change);
        let is_told = |changes: &ChangesReport| Amount::count(changes.commits.total) == counted;

        let mut deltas = self.deltas.clone();
        if self.changes().is_some_and(is_told) {
            deltas.retain(|delta| !is_counted_from_git(delta));
        }

        deltas
    }

    pub fn prominence(&self) -> Prominence {
        let has_findings = !self.done.is_empty()
            || !self.failed.is_empty()
            || !self.reported.is_empty()
            || !self.waiting.is_empty();

        let has_rule_answers =
            !self.resumed_by_rules.is_empty() || !self.cancelled_by_rules.is_empty();

        if has_findings || has_rule_answers || self.work.is_some_and(has_worked) {
            return Prominence::Section;
        }

        let has_until = self.work.is_some_and(|work| work.until.is_some());
        let has_figures = !self.deltas.is_empty() || self.cost().is_some();

        if has_until || has_figures || !self.notes.is_empty() {
            Prominence::Line
        } else {
            Prominence::NameOnly
        }
    }
}

pub fn is_counted_from_git(delta: &Delta) -> bool {
    delta.name == COMMITS || delta.name == FILES_CHANGED
}

fn has_worked(work: &AgentReport) -> bool {
    let reported = work.findings.reported.total + work.findings.unchanged;

    !work.runs.is_empty() || work.changes.is_some() || reported > 0
}

/// Pages in the order in which their agents were first named.
struct PageIndex<'a> {
    report: &'a Report,
    pages: Vec<AgentPage<'a>>,
    places: BTreeMap<AgentName, usize>,
}

impl<'a> PageIndex<'a> {
    fn of(&mut self, name: &AgentName) -> &mut AgentPage<'a> {
        let next_place = self.pages.len();
        let place = *self.places.entry(name.clone()).or_insert(next_place);

        if place == next_place {
            self.pages.push(AgentPage {
                report: self.report,
                name: name.clone(),
                work: None,
                deltas: Vec::new(),
                done: Vec::new(),
                failed: Vec::new(),
                resumed_by_rules: Vec::new(),
                cancelled_by_rules: Vec::new(),
                reported: Vec::new(),
                waiting: Vec::new(),
                notes: Vec::new(),
                spend: Spend::new(),
            });
        }

        &mut self.pages[place]
    }
}
