//! One word of a command, if every shell takes it as it is written.

/// The punctuation that means nothing to bash, dash or zsh inside a word.
const PLAIN_PUNCTUATION: &str = "-_./:,+%@^=~#";

/// What a shell expands, or takes for a comment, at the start of a word. `=cargo` is zsh's.
const SPECIAL_AT_START: [char; 3] = ['~', '#', '='];

/// Where in a word a character stands.
#[derive(Clone, Copy, PartialEq)]
enum WordQuoting {
    Bare,
    Single,
    Double,
}

/// Returns what a program is given for this word, unless a shell might expand any of it.
pub fn literal(written: &str) -> Option<String> {
    if !is_literal(written) {
        return None;
    }

    let [word] = shlex::split(written)?.try_into().ok()?;

    Some(word)
}

fn is_literal(written: &str) -> bool {
    if written.starts_with(SPECIAL_AT_START) || written.contains('\0') {
        return false;
    }

    let mut quoting = WordQuoting::Bare;
    let mut previous = None;
    let mut letters = written.chars();

    while let Some(letter) = letters.next() {
        match (quoting, letter) {
            (WordQuoting::Single, '\'') | (WordQuoting::Double, '"') => quoting = WordQuoting::Bare,
            (WordQuoting::Single, _) => {}

            // A backslash before a line's end joins two lines.
            (WordQuoting::Bare | WordQuoting::Double, '\\') => {
                if letters.next().is_none_or(char::is_control) {
                    return false;
                }
            }

            // As in `grep "end$"`, it names nothing.
            (WordQuoting::Double, '$') if letters.as_str().starts_with('"') => {}
            (WordQuoting::Double, '$' | '`') => return false,
            (WordQuoting::Double, _) => {}

            (WordQuoting::Bare, '\'') => quoting = WordQuoting::Single,
            (WordQuoting::Bare, '"') => quoting = WordQuoting::Double,
            // bash expands it in `PATH=~/bin:~/sbin`, even as an argument.
            (WordQuoting::Bare, '~') if matches!(previous, Some('=' | ':')) => return false,
            (WordQuoting::Bare, _) if is_plain(letter) => {}
            (WordQuoting::Bare, _) => return false,
        }

        previous = Some(letter);
    }

    quoting == WordQuoting::Bare
}

fn is_plain(letter: char) -> bool {
    letter.is_alphanumeric() || PLAIN_PUNCTUATION.contains(letter)
}
