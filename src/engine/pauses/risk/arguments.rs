//! Questions about a program's arguments.

/// The words that follow a program or a subcommand.
#[derive(Clone, Copy)]
pub struct Arguments<'a> {
    words: &'a [&'a str],
}

impl<'a> Arguments<'a> {
    pub fn new(words: &'a [&'a str]) -> Self {
        Self { words }
    }

    pub fn words(self) -> &'a [&'a str] {
        self.words
    }

    /// Whether one of the options is `name`, alone or with `=` and a value.
    pub fn has(self, name: &str) -> bool {
        let is_named = |option: &str| option.split('=').next() == Some(name);

        self.options().any(is_named)
    }

    /// Whether it has the option `name`, or its `letter` in a group such as `-rf`.
    pub fn has_either(self, letter: char, name: &str) -> bool {
        self.has_letter(letter) || self.has(name)
    }

    pub fn has_letter(self, letter: char) -> bool {
        self.options()
            .any(|it| !it.starts_with("--") && it.contains(letter))
    }

    pub fn has_option_starting(self, start: &str) -> bool {
        self.options().any(|option| option.starts_with(start))
    }

    /// Whether the program is only asked to explain itself, or to say what it would do.
    pub fn is_rehearsal(self) -> bool {
        let is_dry_run = |option: &str| match option.split_once('=') {
            Some((name, how)) => name == "--dry-run" && !matches!(how, "none" | "false"),
            None => matches!(option, "--dry-run" | "--dryrun" | "--help" | "-help"),
        };

        self.options().any(is_dry_run)
    }

    /// The words that are no options. The values of options are among them.
    pub fn operands(self) -> impl Iterator<Item = &'a str> {
        self.words.iter().copied().filter(|it| !it.starts_with('-'))
    }

    /// Whether its subcommand is `path`, such as `volume rm`. Options and their values may come between.
    pub fn has_subcommand(self, path: &str) -> bool {
        let mut wanted = path.split(' ').peekable();
        let mut may_be_value = false;

        for word in self.words {
            if wanted.next_if_eq(word).is_some() {
                may_be_value = false;
            } else if word.starts_with('-') {
                may_be_value = !word.contains('=');
            } else if may_be_value {
                may_be_value = false;
            } else {
                break;
            }
        }

        wanted.next().is_none()
    }

    pub fn has_any_subcommand(self, paths: &[&str]) -> bool {
        paths.iter().any(|path| self.has_subcommand(path))
    }

    fn options(self) -> impl Iterator<Item = &'a str> {
        let before_operands = self.words.iter().copied().take_while(|word| *word != "--");

        before_operands.filter(|word| word.starts_with('-'))
    }
}
