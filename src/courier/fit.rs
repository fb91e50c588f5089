//! Escapes a text for a service, and shortens it to what that takes.

use serde_json::Value;

use crate::engine::LetterWording;
use crate::text;

/// What a service makes of a text.
pub struct TextRules {
    /// The most that it takes, once escaped.
    pub room: usize,
    pub unit: LengthUnit,
    /// Returns what is to be written for a character, if not that character.
    pub escape: fn(InText<'_>) -> Option<String>,
}

#[derive(Clone, Copy)]
pub enum LengthUnit {
    /// No way of counting characters gives more than this.
    Utf16Units,
    /// Bytes of the request, in which the text is a JSON string.
    JsonBytes,
}

/// A character, and the text on each side of it.
#[derive(Clone, Copy)]
pub struct InText<'a> {
    pub before: &'a str,
    pub character: char,
    pub after: &'a str,
}

/// A text as it is sent.
#[derive(Debug, PartialEq)]
pub enum Fitted {
    Whole(String),
    Shortened(String),
}

impl Fitted {
    pub fn into_text(self) -> String {
        match self {
            Self::Whole(text) | Self::Shortened(text) => text,
        }
    }
}

impl LengthUnit {
    pub fn count(self, text: &str) -> usize {
        match self {
            Self::Utf16Units => text.encode_utf16().count(),
            Self::JsonBytes => Value::from(text).to_string().len() - "\"\"".len(),
        }
    }
}

impl TextRules {
    /// Returns the text and its footer, with hidden characters spelt out. No escape is cut in half.
    pub fn fit(&self, wording: &LetterWording) -> Fitted {
        let footer: String = self.pieces(&wording.footer).collect();
        let cut_mark: String = self.pieces(&wording.cut_mark).collect();

        let room = self.room.saturating_sub(self.unit.count(&footer));
        let room_if_cut = room.saturating_sub(self.unit.count(&cut_mark));

        let mut kept = String::new();
        let mut length = 0;
        let mut end_if_cut = 0;

        for piece in self.pieces(&wording.text) {
            length += self.unit.count(&piece);

            if length > room {
                kept.truncate(end_if_cut);
                return Fitted::Shortened(kept + &cut_mark + &footer);
            }

            kept += &piece;
            if length <= room_if_cut {
                end_if_cut = kept.len();
            }
        }

        Fitted::Whole(kept + &footer)
    }

    /// Returns what is written for each character of a text.
    fn pieces<'a>(&'a self, text: &'a str) -> impl Iterator<Item = String> + 'a {
        in_text(text).map(|place| {
            let written = place.character.to_string();
            let shown = text::inert(&written);

            if shown == written {
                self.escaped(place)
            } else {
                in_text(&shown).map(|it| self.escaped(it)).collect()
            }
        })
    }

    fn escaped(&self, place: InText<'_>) -> String {
        (self.escape)(place).unwrap_or_else(|| place.character.to_string())
    }
}

fn in_text(text: &str) -> impl Iterator<Item = InText<'_>> {
    text.char_indices().map(|(index, character)| InText {
        before: &text[..index],
        character,
        after: &text[index + character.len_utf8()..],
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::Urgency;

    fn fitted(text: &str, room: usize, unit: LengthUnit) -> Fitted {
        let rules = TextRules {
            room,
            unit,
            escape: |it| (it.character == '&').then(|| "&amp;".to_owned()),
        };

        rules.fit(&LetterWording {
            title: String::new(),
            text: text.to_owned(),
            cut_mark: "~".to_owned(),
            footer: ".".to_owned(),
            urgency: Urgency::Ordinary,
        })
    }

    #[test]
    fn a_text_that_just_fits_is_whole() {
        let whole = Fitted::Whole("a&amp;b.".into());

        assert_eq!(fitted("a&b", 8, LengthUnit::Utf16Units), whole);
    }

    #[test]
    fn an_escape_is_never_cut_in_half() {
        let shortened = Fitted::Shortened("a~.".into());

        assert_eq!(fitted("a&b", 7, LengthUnit::Utf16Units), shortened);
        assert_eq!(fitted("a\u{202e}", 9, LengthUnit::Utf16Units), shortened);
    }

    #[test]
    fn a_length_is_counted_in_the_unit_of_the_service() {
        let shortened = |text: &str| Fitted::Shortened(text.into());

        assert_eq!(
            fitted("😀😀😀", 6, LengthUnit::Utf16Units),
            shortened("😀😀~.")
        );
        assert_eq!(
            fitted("😀😀😀", 6, LengthUnit::JsonBytes),
            shortened("😀~.")
        );
        assert_eq!(
            fitted("\"\"\"", 6, LengthUnit::JsonBytes),
            shortened("\"\"~.")
        );
    }
}
