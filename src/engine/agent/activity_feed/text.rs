//! A message or a thought in a feed.

use crate::engine::agent::turn::FoldedText;
use crate::model::{TextVisitor, limits, words};
use crate::protocol::Voice;

pub struct FeedText {
    voice: Voice,
    words: TextBody,
}

enum TextBody {
    /// More pieces may come.
    Growing(FoldedText),
    /// Its last piece has come.
    Folded(FoldedText),
    /// It came as one, and was masked then.
    Whole(String),
}

impl FeedText {
    pub(super) fn message(text: &str) -> Self {
        Self {
            voice: Voice::Speech,
            words: TextBody::Whole(words::clip(text, limits::PROSE)),
        }
    }

    pub(super) fn growing(voice: Voice, piece: &str) -> Self {
        let mut text = FoldedText::new(limits::PROSE);
        text.push(piece);

        Self {
            voice,
            words: TextBody::Growing(text),
        }
    }

    pub fn voice(&self) -> Voice {
        self.voice
    }

    pub fn read(&self, masker: &dyn TextVisitor) -> String {
        match &self.words {
            TextBody::Growing(text) => text.so_far(masker),
            TextBody::Folded(text) => text.finished(masker),
            TextBody::Whole(text) => text.clone(),
        }
    }

    pub(super) fn bytes(&self) -> usize {
        match &self.words {
            TextBody::Growing(text) | TextBody::Folded(text) => text.bytes(),
            TextBody::Whole(text) => text.len(),
        }
    }

    pub(super) fn push(&mut self, piece: &str) {
        if let TextBody::Growing(text) = &mut self.words {
            text.push(piece);
        }
    }

    /// Records that its last piece has come.
    pub(super) fn finish(&mut self) {
        if let TextBody::Growing(text) = &self.words {
            self.words = TextBody::Folded(text.clone());
        }
    }

    /// Whether a whole message only says again what this has.
    pub(super) fn is_repeated_by(&self, message: &str) -> bool {
        if self.voice != Voice::Speech {
            return false;
        }

        match &self.words {
            TextBody::Growing(text) | TextBody::Folded(text) => text.is_repeated_by(message),
            TextBody::Whole(text) => {
                let message = words::clip(message, limits::PROSE);

                text.split_whitespace().eq(message.split_whitespace())
            }
        }
    }
}
