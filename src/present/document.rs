//! A page as a structure, which is written out as Markdown or for a terminal.
//!
//! Text in it is never markup. Whoever writes it out makes it safe for that reader.

use crate::model::Verdict;
use crate::text::plain;

/// A page: blocks, with a gap between them.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Document {
    pub blocks: Vec<DocumentBlock>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum DocumentBlock {
    Title(Phrase),
    Heading(Phrase),
    Paragraph(Phrase),
    List(Vec<Phrase>),
    Fields(Vec<LabelledField>),
}

/// One thing that is told of a subject: a label, a line, and any lines that belong under it.
#[derive(Clone, Debug, PartialEq)]
pub struct LabelledField {
    pub label: &'static str,
    pub line: Phrase,
    pub items: Vec<Phrase>,
    /// An agent's own words, a line at a time.
    pub quote: Vec<String>,
}

impl LabelledField {
    pub fn new(label: &'static str, line: Phrase) -> Self {
        Self {
            label,
            line,
            items: Vec::new(),
            quote: Vec::new(),
        }
    }

    pub fn with_items(mut self, items: Vec<Phrase>) -> Self {
        self.items = items;
        self
    }
}

/// One line of text, in pieces that each have a role. It has no controls.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Phrase {
    pieces: Vec<PhrasePiece>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct PhrasePiece {
    pub role: TextRole,
    pub text: String,
}

/// What a piece of text is, for whoever gives it a style.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TextRole {
    Text,
    /// The subject of its line.
    Name,
    /// It matters less than the rest.
    Aside,
    Good,
    Bad,
    Verdict(Verdict),
}

impl Phrase {
    pub fn new(role: TextRole, text: impl AsRef<str>) -> Self {
        Self::default().and(role, text)
    }

    pub fn of_text(text: impl AsRef<str>) -> Self {
        Self::new(TextRole::Text, text)
    }

    /// Returns the phrases one after another, with `separator` between them.
    pub fn joined(phrases: impl IntoIterator<Item = Self>, separator: &str) -> Self {
        let mut whole = Self::default();

        for phrase in phrases {
            if !whole.is_empty() && !phrase.is_empty() {
                whole = whole.and_text(separator);
            }
            whole.pieces.extend(phrase.pieces);
        }

        whole
    }

    pub fn and(mut self, role: TextRole, text: impl AsRef<str>) -> Self {
        let text = plain(text.as_ref()).into_owned();

        if !text.is_empty() {
            self.pieces.push(PhrasePiece { role, text });
        }

        self
    }

    pub fn and_text(self, text: impl AsRef<str>) -> Self {
        self.and(TextRole::Text, text)
    }

    pub fn is_empty(&self) -> bool {
        self.pieces.is_empty()
    }

    pub fn pieces(&self) -> &[PhrasePiece] {
        &self.pieces
    }

    /// Returns its text, with no roles.
    pub fn text(&self) -> String {
        self.pieces.iter().map(|it| it.text.as_str()).collect()
    }
}
