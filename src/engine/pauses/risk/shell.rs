//! Splits text into commands and words, roughly as a shell would.
//!
//! The text may be prose, SQL or a broken script, which a real parser would refuse. This never fails.

use std::mem;

/// Substitutions within substitutions are followed this far. Deeper ones are read as plain words.
const DEEPEST_SUBSTITUTION: usize = 16;
/// Stands in a word for the output of a substitution.
const SUBSTITUTED: &str = "$_";

/// One simple command.
#[derive(Debug, Default)]
pub struct SimpleCommand {
    /// Without their quotes, and without redirections.
    pub words: Vec<String>,
    /// The here-documents that it reads.
    pub documents: Vec<String>,
    /// Its output takes the place of a file's content.
    pub overwrites_file: bool,
    pub ending: Terminator,
}

/// What ends a command.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Terminator {
    /// A pipe into the next command.
    Pipe,
    LineBreak,
    #[default]
    Other,
}

/// Returns the text's commands in order, and then those in its substitutions.
pub fn commands(text: &str) -> Vec<SimpleCommand> {
    Splitter::new(text, 0).split().commands
}

/// What the word that is being read is for.
#[derive(Clone, Copy, Default)]
enum WordRole {
    #[default]
    Argument,
    OverwrittenFile,
    OtherFile,
    DocumentEnd,
}

/// A here-document that begins on the next line.
struct ComingDocument {
    last_line: String,
    /// The place of the command that reads it.
    reader: usize,
}

/// The commands of a text or of one substitution, and the text that follows them.
struct Split<'a> {
    commands: Vec<SimpleCommand>,
    rest: &'a str,
}

#[derive(Default)]
struct Splitter<'a> {
    rest: &'a str,
    /// How many substitutions this text is inside.
    depth: usize,
    open_brackets: usize,

    word: Option<String>,
    role: WordRole,
    command: SimpleCommand,
    coming_documents: Vec<ComingDocument>,

    finished: Vec<SimpleCommand>,
    substituted: Vec<SimpleCommand>,
}

impl<'a> Splitter<'a> {
    fn new(text: &'a str, depth: usize) -> Self {
        Self {
            rest: text,
            depth,
            ..Self::default()
        }
    }

    /// Reads to the end of the text, or to the bracket that closes its substitution.
    fn split(mut self) -> Split<'a> {
        while let Some(character) = self.next() {
            if character == ')' && self.open_brackets == 0 && self.depth > 0 {
                break;
            }

            self.read(character);
        }

        self.end_command(Terminator::Other);
        self.finished.append(&mut self.substituted);

        Split {
            commands: self.finished,
            rest: self.rest,
        }
    }

    fn read(&mut self, character: char) {
        match character {
            '\'' => {
                let quoted = self.take_until('\'');
                self.push(quoted);
            }
            '"' => self.read_double_quoted(),
            '\\' => self.read_escaped(),
            '$' | '`' => self.read_substitution(character),

            // A `#` with no space after it may be prose, as in "#12".
            '#' if self.word.is_none() && self.rest.starts_with(' ') => {
                self.take_until('\n');
                self.end_line();
            }
            '\n' => self.end_line(),

            '|' if self.skip("|") => self.end_command(Terminator::Other),
            '|' => {
                self.skip("&");
                self.end_command(Terminator::Pipe);
            }
            '&' if self.skip(">") => self.read_output(),
            ';' | '&' => self.end_command(Terminator::Other),
            '(' => {
                self.open_brackets += 1;
                self.end_command(Terminator::Other);
            }
            ')' => {
                self.open_brackets = self.open_brackets.saturating_sub(1);
                self.end_command(Terminator::Other);
            }

            '>' => self.read_output(),
            '<' => self.read_input(),

            _ if character.is_whitespace() => self.end_word(),
            _ => self.push_character(character),
        }
    }

    fn read_double_quoted(&mut self) {
        self.push("");

        while let Some(character) = self.next() {
            match character {
                '"' => return,
                '\\' if self.rest.starts_with(['"', '\\', '$', '`', '\n']) => self.read_escaped(),
                '$' | '`' => self.read_substitution(character),
                _ => self.push_character(character),
            }
        }
    }

    fn read_escaped(&mut self) {
        match self.next() {
            Some('\n') | None => {}
            Some(character) => self.push_character(character),
        }
    }

    /// Reads what follows a `$` or a backquote.
    fn read_substitution(&mut self, first: char) {
        if self.depth == DEEPEST_SUBSTITUTION {
            return self.end_word();
        }

        let split = if first == '`' {
            Splitter::new(self.take_until('`'), self.depth + 1).split()
        } else if self.skip("(") {
            let split = Splitter::new(self.rest, self.depth + 1).split();
            self.rest = split.rest;
            split
        } else {
            return self.push_character(first);
        };

        self.substituted.extend(split.commands);
        self.push(SUBSTITUTED);
    }

    /// Reads what follows a `>`.
    fn read_output(&mut self) {
        let is_descriptor = |word: &mut String| matches!(word.as_str(), "1" | "2");
        let descriptor = self.word.take_if(is_descriptor);
        self.end_word();

        self.role = if self.skip(">") || self.skip("&") || descriptor.as_deref() == Some("2") {
            WordRole::OtherFile
        } else {
            self.skip("|");
            WordRole::OverwrittenFile
        };
    }

    /// Reads what follows a `<`. A file or a here-string counts as an argument.
    fn read_input(&mut self) {
        self.end_word();

        if !self.skip("<<") && self.skip("<") {
            self.skip("-");
            self.role = WordRole::DocumentEnd;
        }
    }

    fn end_word(&mut self) {
        let Some(word) = self.word.take() else {
            return;
        };

        match mem::take(&mut self.role) {
            WordRole::Argument => self.command.words.push(word),
            WordRole::OverwrittenFile => self.command.overwrites_file |= !word.starts_with("/dev/"),
            WordRole::OtherFile => {}
            WordRole::DocumentEnd => self.coming_documents.push(ComingDocument {
                last_line: word,
                reader: self.finished.len(),
            }),
        }
    }

    fn end_command(&mut self, ending: Terminator) {
        self.end_word();
        self.role = WordRole::Argument;

        let command = mem::take(&mut self.command);

        // An empty command is dropped, so that a pipe reaches over a line break or a bracket.
        if !command.words.is_empty() || command.overwrites_file {
            self.finished.push(SimpleCommand { ending, ..command });
        }
    }

    fn end_line(&mut self) {
        self.end_command(Terminator::LineBreak);

        for coming in mem::take(&mut self.coming_documents) {
            let document = self.take_document(&coming.last_line);

            match self.finished.get_mut(coming.reader) {
                Some(reader) => reader.documents.push(document),
                None => self.command.words.push(document),
            }
        }
    }

    fn take_document(&mut self, last_line: &str) -> String {
        let mut document = String::new();

        while !self.rest.is_empty() {
            let line = self.take_until('\n');
            if line.trim() == last_line {
                break;
            }

            document += line;
            document.push('\n');
        }

        document
    }

    fn push(&mut self, text: &str) {
        self.word.get_or_insert_default().push_str(text);
    }

    fn push_character(&mut self, character: char) {
        self.word.get_or_insert_default().push(character);
    }

    fn next(&mut self) -> Option<char> {
        let character = self.rest.chars().next()?;
        self.rest = &self.rest[character.len_utf8()..];

        Some(character)
    }

    /// Passes over `text`, if it comes next.
    fn skip(&mut self, text: &str) -> bool {
        let after = self.rest.strip_prefix(text);
        self.rest = after.unwrap_or(self.rest);

        after.is_some()
    }

    /// Returns the text before `end`, or all that is left, and passes over both.
    fn take_until(&mut self, end: char) -> &'a str {
        let (taken, rest) = self.rest.split_once(end).unwrap_or((self.rest, ""));
        self.rest = rest;

        taken
    }
}
