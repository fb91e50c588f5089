//! A text that comes in pieces.

use crate::model::TextVisitor;

/// Pieces joined, up to a bound.
///
/// Each piece was masked alone, and a secret may lie across several. So the text can only be read
/// through a masker.
#[derive(Clone, Debug)]
pub struct FoldedText {
    unmasked: String,
    most_bytes: usize,
    is_cut: bool,
}

impl FoldedText {
    pub fn new(most_bytes: usize) -> Self {
        Self {
            unmasked: String::new(),
            most_bytes,
            is_cut: false,
        }
    }

    pub fn bytes(&self) -> usize {
        self.unmasked.len()
    }

    pub fn push(&mut self, piece: &str) {
        if self.is_cut {
            return;
        }

        let room = self.most_bytes - self.unmasked.len();
        let kept = &piece[..piece.floor_char_boundary(room)];

        self.unmasked.push_str(kept);
        self.is_cut = kept.len() < piece.len();
    }

    /// Whether a whole message only says again what the pieces have.
    pub fn is_repeated_by(&self, message: &str) -> bool {
        let text = self.unmasked.trim();

        if self.is_cut {
            message.trim_start().starts_with(text)
        } else {
            !text.is_empty() && message.trim() == text
        }
    }

    /// The text, once its last piece has come.
    pub fn finished(&self, masker: &dyn TextVisitor) -> String {
        if self.is_cut {
            return self.so_far(masker) + "…";
        }

        let mut text = self.unmasked.clone();
        masker.text(&mut text);

        text
    }

    /// The text, less an end that the next piece may turn into a secret.
    pub fn so_far(&self, masker: &dyn TextVisitor) -> String {
        let mut text = self.unmasked.clone();
        masker.unfinished_text(&mut text);

        text
    }
}
