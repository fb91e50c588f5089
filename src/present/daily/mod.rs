//! The report as a page: what needs the reader, and then each agent's work.

mod agent_page;
mod attention;
mod brief;
mod changes;
mod findings;
mod gaps;
mod headline;
mod last_words;
mod lists;
mod outcome;
mod rule_answers;
mod section;
#[cfg(test)]
mod tests;
mod told;

use self::agent_page::{AgentPage, Prominence};
use super::document::{Document, DocumentBlock, Phrase, TextRole};
use crate::api::Report;
use crate::model::words;

/// So many agents get a section. The others that did anything get a line.
const SECTIONS: usize = 20;

/// Returns the report as a page.
pub fn daily(report: &Report) -> Document {
    let attention = attention::of(report);
    let pages = AgentPage::all(report);

    let mut blocks = vec![
        DocumentBlock::Title(headline::of(report, &attention, &pages)),
        DocumentBlock::Paragraph(Phrase::new(TextRole::Aside, period_line(report))),
    ];

    let downtime = gaps::downtime_lines(report);
    blocks.extend(downtime.into_iter().map(DocumentBlock::Paragraph));
    blocks.extend(attention.blocks());

    let mut sections = 0;
    let mut in_brief = Vec::new();
    let mut quiet = Vec::new();

    for page in &pages {
        match page.prominence() {
            Prominence::Section if sections < SECTIONS => {
                blocks.extend(section::blocks(page, &mut attention.told_of(&page.name)));
                sections += 1;
            }
            Prominence::Section | Prominence::Line => in_brief.push(page),
            Prominence::NameOnly if attention.names(&page.name) => {}
            Prominence::NameOnly => quiet.push(page),
        }
    }

    if !in_brief.is_empty() {
        let heading = if sections > 0 {
            "Other agents"
        } else {
            "Agents"
        };

        blocks.push(DocumentBlock::Heading(Phrase::of_text(heading)));
        blocks.push(DocumentBlock::List(brief::lines(&in_brief)));
    }

    let closing = [
        brief::quiet_line(&quiet),
        total_line(report, &pages),
        gaps::records_line(report),
    ];
    blocks.extend(closing.into_iter().flatten().map(DocumentBlock::Paragraph));

    Document { blocks }
}

fn period_line(report: &Report) -> String {
    let since = report.calendar.date_and_time(report.since);
    let until = report.calendar.date_and_time(report.until);

    format!("{since} to {until} ({})", report.calendar.zone)
}

/// Adds up each metric that several agents moved, and the spend if several spent.
fn total_line(report: &Report, pages: &[AgentPage]) -> Option<Phrase> {
    let mut totals = headline::shared_changes(pages);

    if pages.iter().filter(|page| page.cost().is_some()).count() > 1 {
        let marks = report.spend_marks.values().copied().sum();
        totals.push(words::marked_spend(&report.total_spend, marks));
    }

    if totals.is_empty() {
        return None;
    }

    let totals = totals.join("; ");

    Some(Phrase::new(TextRole::Name, "In all").and_text(format!(": {totals}")))
}
