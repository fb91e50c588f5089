//! Makes git's output safe to show: masked, with its controls spelt out, and coloured for a terminal.

use std::borrow::Cow;

use crate::cli::output::Ink;
use crate::probe::git::{DiffForm, DiffSection};
use crate::text::{self, Masker};

#[derive(Clone, Copy, PartialEq)]
pub enum DiffReader {
    /// It may be `git apply`, so every byte that can do no harm stays as it is.
    Pipe,
    Terminal,
    ColourTerminal,
}

pub struct Painter<'a> {
    masker: &'a Masker,
    form: DiffForm,
    reader: DiffReader,
}

impl<'a> Painter<'a> {
    pub fn new(masker: &'a Masker, form: DiffForm, reader: DiffReader) -> Self {
        Self {
            masker,
            form,
            reader,
        }
    }

    pub fn paint(&self, sections: &[DiffSection]) -> Vec<u8> {
        let mut shown = Vec::new();

        for section in sections {
            if let Some(place) = &section.place {
                let heading = format!("# In {}", text::plain(place));
                self.add_line(heading.as_bytes(), &heading, Ink::Yellow, &mut shown);
            }

            let text = section.text.strip_suffix(b"\n").unwrap_or(&section.text);
            let lines = Vec::from_iter(text.split(|&byte| byte == b'\n'));

            match self.form {
                DiffForm::Patch => self.add_patch(&lines, &mut shown),
                DiffForm::Stat { .. } => self.add_stat(&lines, &mut shown),
            }
        }

        shown
    }

    fn add_patch(&self, lines: &[&[u8]], shown: &mut Vec<u8>) {
        let texts = Vec::from_iter(lines.iter().map(|line| String::from_utf8_lossy(line)));
        let contents = Vec::from_iter(texts.iter().map(|text| split_mark(text).1));
        let hidden = text::hide_in_file(&contents);

        let mut is_in_heading = false;

        for ((line, text), content) in lines.iter().zip(&texts).zip(hidden) {
            if text.starts_with("diff --git ") {
                is_in_heading = true;
            } else if text.starts_with("@@") {
                is_in_heading = false;
            }

            let (mark, _) = split_mark(text);
            let ink = match mark {
                _ if is_in_heading => Ink::Bold,
                "+" => Ink::Green,
                "-" => Ink::Red,
                "@" => Ink::Cyan,
                _ => Ink::Plain,
            };

            self.add_line(line, &format!("{mark}{content}"), ink, shown);
        }
    }

    fn add_stat(&self, lines: &[&[u8]], shown: &mut Vec<u8>) {
        for line in lines {
            let text = String::from_utf8_lossy(line);
            let text = text::visible(&self.masker.mask(&text));

            // A row ends in its graph, as in `src/a.rs | 5 +++--`.
            let before_minuses = text.trim_end_matches('-');
            let before_graph = before_minuses.trim_end_matches('+');

            shown.extend(before_graph.bytes());
            shown.extend(
                self.inked(&before_minuses[before_graph.len()..], Ink::Green)
                    .bytes(),
            );
            shown.extend(self.inked(&text[before_minuses.len()..], Ink::Red).bytes());
            shown.push(b'\n');
        }
    }

    /// Adds `text`, which is the line `original` with some secrets hidden already.
    fn add_line(&self, original: &[u8], text: &str, ink: Ink, shown: &mut Vec<u8>) {
        let safe = self.harmless(&self.masker.mask(text));

        if self.reader == DiffReader::Pipe && safe == String::from_utf8_lossy(original) {
            shown.extend(original);
        } else {
            shown.extend(self.inked(&safe, ink).bytes());
        }

        shown.push(b'\n');
    }

    fn harmless(&self, line: &str) -> String {
        let body = line.strip_suffix('\r').unwrap_or(line);

        if self.reader != DiffReader::Pipe {
            let ending = if body.len() < line.len() { "^M" } else { "" };
            return text::visible(body) + ending;
        }

        let mut safe = String::with_capacity(line.len());
        for character in body.chars() {
            if character.is_control() && !matches!(character, '\t' | '\x0c') {
                safe += &text::visible(&character.to_string());
            } else {
                safe.push(character);
            }
        }

        safe + &line[body.len()..]
    }

    fn inked<'t>(&self, text: &'t str, ink: Ink) -> Cow<'t, str> {
        if self.reader == DiffReader::ColourTerminal && !text.is_empty() {
            ink.paint(text).into()
        } else {
            text.into()
        }
    }
}

/// Splits off the character that says whether a line was added, removed or left.
fn split_mark(line: &str) -> (&str, &str) {
    line.split_at_checked(1).unwrap_or(("", line))
}
