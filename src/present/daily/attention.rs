//! What needs the reader: open pauses, faults, failing checks and dogwatch's own troubles.

use std::collections::BTreeSet;

use super::lists;
use super::told::Told;
use crate::api::{CheckEntry, PauseEntry, Report};
use crate::engine::token_of;
use crate::model::{AgentName, Cause, CauseCode, Diagnosis, Gate};
use crate::present::document::{DocumentBlock, Phrase, TextRole};
use crate::present::entries;

/// So many pauses are listed, and so many other things, so that neither hides the other.
const ITEMS: usize = 20;

/// Everything in a report that needs attention.
pub struct Attention {
    is_past: bool,
    pauses: Vec<AttentionItem>,
    faults: Vec<AttentionItem>,
}

struct AttentionItem {
    /// `None` for what is no agent's.
    agent: Option<AgentName>,
    line: Phrase,
}

/// Whether a cause calls for the reader. Any other is a note on its agent.
pub fn needs_the_reader(diagnosis: &Diagnosis) -> bool {
    diagnosis.agent.is_none() || diagnosis.cause.rank().needs_attention()
}

pub fn of(report: &Report) -> Attention {
    let mut faults = Vec::new();

    for diagnosis in report.causes.iter().filter(|it| needs_the_reader(it)) {
        if !is_told_by_a_pause(diagnosis, report) {
            faults.push(diagnosis_item(diagnosis, report));
        }
    }

    // A check that belongs to an agent is among that agent's causes. Only its latest result is kept.
    for check in &report.checks {
        if check.ok == Some(false) && check.agent.is_none() && !report.past {
            faults.push(failing_check_item(check));
        }
    }

    for warning in &report.warnings {
        faults.push(AttentionItem {
            agent: None,
            line: Phrase::new(TextRole::Name, "dogwatch").and_text(format!(": {warning}")),
        });
    }

    let pauses = report.pauses.iter();

    Attention {
        is_past: report.past,
        pauses: pauses.map(|pause| pause_item(pause, report)).collect(),
        faults,
    }
}

impl Attention {
    pub fn is_empty(&self) -> bool {
        self.pauses.is_empty() && self.faults.is_empty()
    }

    pub fn agents(&self) -> BTreeSet<&AgentName> {
        let items = self.pauses.iter().chain(&self.faults);

        items.filter_map(|item| item.agent.as_ref()).collect()
    }

    /// Whether one of the items that are shown is about this agent.
    pub fn names(&self, agent: &AgentName) -> bool {
        self.shown_of(agent).next().is_some()
    }

    pub fn told_of(&self, agent: &AgentName) -> Told {
        let mut told = Told::default();

        for item in self.shown_of(agent) {
            told.add(&item.line);
        }

        told
    }

    pub fn blocks(&self) -> Vec<DocumentBlock> {
        if self.is_empty() {
            return Vec::new();
        }

        let heading = if self.is_past {
            "Needed attention as the day ended"
        } else {
            "Needs attention"
        };

        let mut lines = Vec::new();
        for items in [&self.pauses, &self.faults] {
            let all = items.iter().map(|item| item.line.clone());
            lines.extend(lists::first_of(all, ITEMS));
        }

        vec![
            DocumentBlock::Heading(Phrase::new(TextRole::Bad, heading)),
            DocumentBlock::List(lines),
        ]
    }

    fn shown_of(&self, agent: &AgentName) -> impl Iterator<Item = &AttentionItem> {
        let pauses = self.pauses.iter().take(ITEMS);
        let shown = pauses.chain(self.faults.iter().take(ITEMS));

        shown.filter(move |item| item.agent.as_ref() == Some(agent))
    }
}

/// The pause that follows several failures says how the last of them went.
fn is_told_by_a_pause(diagnosis: &Diagnosis, report: &Report) -> bool {
    let is_for_its_failures = |pause: &PauseEntry| {
        diagnosis.agent.as_ref() == Some(&pause.agent)
            && pause.resume_token == token_of(&Gate::Failures)
    };

    diagnosis.cause.code == CauseCode::RunFailed && report.pauses.iter().any(is_for_its_failures)
}

fn pause_item(pause: &PauseEntry, report: &Report) -> AttentionItem {
    let since = report.calendar.clock(pause.opened_at, report.until);
    let asks = entries::pause_headline(pause);

    let line = Phrase::new(TextRole::Name, &pause.agent)
        .and_text(format!(" (pause {}, since {since}): {asks}", pause.id));

    AttentionItem {
        agent: Some(pause.agent.clone()),
        line,
    }
}

/// Returns a cause's evidence and remedy. A past day's remedy is left out, since it may no longer apply.
pub fn cause_sentence(cause: &Cause, report: &Report) -> String {
    if report.past {
        cause.evidence.clone()
    } else {
        entries::cause_sentence(cause)
    }
}

fn diagnosis_item(diagnosis: &Diagnosis, report: &Report) -> AttentionItem {
    let cause = &diagnosis.cause;
    let subject = diagnosis.agent.as_deref().unwrap_or("dogwatch");

    let sentence = cause_sentence(cause, report);

    let line = Phrase::new(TextRole::Name, subject)
        .and_text(" (")
        .and(TextRole::Verdict(cause.rank()), cause.code.as_str())
        .and_text(format!("): {sentence}"));

    AttentionItem {
        agent: diagnosis.agent.clone(),
        line,
    }
}

fn failing_check_item(check: &CheckEntry) -> AttentionItem {
    let detail = check.detail.as_deref().unwrap_or_default();

    AttentionItem {
        agent: None,
        line: Phrase::of_text(format!("check {} fails: {detail}", check.name)),
    }
}
