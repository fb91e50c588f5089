//! Writes a document as Markdown that also reads well raw.

use super::document::{Document, DocumentBlock, LabelledField, Phrase, TextRole};
use crate::text::markdown;

const BOLD: &str = "**";
const ESCAPED_BOLD: &str = r"\*\*";
const BULLETS: [&str; 2] = ["- ", "* "];

pub fn to_markdown(document: &Document) -> String {
    let blocks: Vec<String> = document.blocks.iter().map(block).collect();

    blocks.join("\n")
}

fn block(block: &DocumentBlock) -> String {
    match block {
        DocumentBlock::Title(phrase) => format!("# {}\n", markdown(&phrase.text())),
        DocumentBlock::Heading(phrase) => format!("## {}\n", markdown(&phrase.text())),
        DocumentBlock::Paragraph(phrase) => format!("{}\n", inline(phrase)),
        DocumentBlock::List(items) => list(items, ""),
        DocumentBlock::Fields(fields) => fields.iter().map(field).collect(),
    }
}

fn list(items: &[Phrase], indent: &str) -> String {
    let line = |item| format!("{indent}- {}\n", inline(item));

    items.iter().map(line).collect()
}

fn field(field: &LabelledField) -> String {
    let first_line = format!("- {}: {}", field.label, inline(&field.line));
    let mut text = format!("{}\n", first_line.trim_end());

    text += &list(&field.items, "  ");

    for line in &field.quote {
        text += format!("  > {}", quoted(line)).trim_end();
        text.push('\n');
    }

    text
}

/// Agents answer in Markdown. Inside a quote their bullets and bold words do no harm, and stay.
fn quoted(line: &str) -> String {
    let escaped = match BULLETS.iter().find_map(|bullet| line.strip_prefix(bullet)) {
        Some(item) => format!("- {}", markdown(item)),
        None => markdown(line),
    };

    if escaped.matches(ESCAPED_BOLD).count().is_multiple_of(2) {
        escaped.replace(ESCAPED_BOLD, BOLD)
    } else {
        escaped
    }
}

/// Only a name that opens its line is marked. The rest is escaped in one piece, since two harmless
/// halves can make a link.
fn inline(phrase: &Phrase) -> String {
    let text = phrase.text();

    if let Some(first) = phrase.pieces().first()
        && first.role == TextRole::Name
    {
        let rest = &text[first.text.len()..];
        let gap = if rest.starts_with(' ') { " " } else { "" };

        return format!("**{}**{gap}{}", markdown(&first.text), markdown(rest));
    }

    markdown(&text)
}
