//! Writes a document as plain text, for a chat message.

use super::document::{Document, DocumentBlock, LabelledField, Phrase};

pub fn to_plain_text(document: &Document) -> String {
    let blocks: Vec<String> = document.blocks.iter().map(block).collect();

    blocks.join("\n")
}

fn block(block: &DocumentBlock) -> String {
    match block {
        DocumentBlock::Title(phrase)
        | DocumentBlock::Heading(phrase)
        | DocumentBlock::Paragraph(phrase) => format!("{}\n", phrase.text()),
        DocumentBlock::List(items) => bullets(items, ""),
        DocumentBlock::Fields(fields) => fields.iter().map(field).collect(),
    }
}

fn bullets(items: &[Phrase], indent: &str) -> String {
    let lines = items.iter().map(|it| format!("{indent}• {}\n", it.text()));

    lines.collect()
}

fn field(field: &LabelledField) -> String {
    let quote = field.quote.iter().map(|line| format!("  │ {line}\n"));

    format!(
        "{}: {}\n{}{}",
        field.label,
        field.line.text(),
        bullets(&field.items, "  "),
        quote.collect::<String>()
    )
}
